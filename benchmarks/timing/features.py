"""Each feature through Python, `rnamarkov` and the programs that stand in for RNAstructure's."""

import sys
from collections.abc import Iterator

from rnastructure_markov.probing.models import NAMED_MODELS
from timing.bench import GENOME_DISTANCE, LONGEST_UNLIMITED, Bench, Cost
from timing.rnas import RnaSet
from timing.tables import Results, Table, Target, duration, ratio, shown

SAMPLES = 1_000
LONGEST_WITH_PSEUDOKNOTS = 1_000


def models(bench: Bench) -> Results:
    lengths = bench.lengths(100, 1_000)
    table = Table(
        "`rm.fold` under each model",
        "Real profiles, one thread. Each model has its own method, and only `learned`, the "
        "default, seeks pseudoknots.",
        ["model", *(f"{length:,} nt" for length in lengths)],
    )
    for model in NAMED_MODELS:
        costs = [bench.ours("fold", bench.rnas(length), model=model) for length in lengths]
        table.rows.append([model, *(duration(cost.seconds) for cost in costs)])
    yield table


def _each_feature(
    bench: Bench, rnas: RnaSet
) -> Iterator[tuple[str, Cost | None, Cost, Cost | None]]:
    fasta, shape = rnas.files
    out = bench.folder / f"out{rnas.length}"
    genome = rnas.length > LONGEST_UNLIMITED["fold"]
    distance = GENOME_DISTANCE if genome else None
    budget = 0.3 if rnas.length < 1_000 else 0  # shorter RNAs have warmed the caches

    def command(name: str, *flags: object, output: str = "dbn", model: str = "markov") -> Cost:
        flags += ("--max-distance", distance) * genome + ("--model", model, "-o", f"{out}.{output}")
        return bench.rnamarkov(name, fasta, "--shape", shape, "--threads", 1, *flags, budget=budget)

    def program(name: str, output: str, *flags: object) -> Cost:
        flags += ("-md", distance) * genome + ("-sh", shape, "--markov")
        return bench.program(name, fasta, f"{out}.{output}", *flags, budget=budget)

    def from_pfs(name: str) -> Cost:
        return bench.program(name, f"{out}.pfs", f"{out}.ct", budget=budget)

    yield "fold", bench.ours("fold", rnas), command("fold"), program("Fold", "ct", "--MFE")
    yield (
        "partition",
        bench.ours("partition", rnas),
        command("partition", output="dp"),
        program("partition", "pfs"),
    )
    yield "report", None, command("analyze", output="report"), None
    learned = bench.ours("fold", rnas, model="learned")
    yield "default fold", learned, command("fold", model="learned"), None
    yield (
        "default fold, with confidence",
        None,
        command("fold", output="json", model="learned"),
        None,
    )
    yield "default report", None, command("analyze", output="report", model="learned"), None
    if genome:
        return
    yield (
        "MEA",
        bench.ours("fold", rnas, method="mea"),
        command("fold", "--method", "mea"),
        from_pfs("MaxExpect"),
    )
    yield (
        "20 suboptimals",
        bench.ours("suboptimal", rnas),
        command("suboptimal"),
        program("Fold", "ct"),
    )
    yield (
        f"{SAMPLES:,} samples",
        bench.cost(
            "sample", budget=budget, rnas=rnas.json, count=SAMPLES, model="markov", threads=1
        ),
        command("sample", "--count", SAMPLES),
        from_pfs("stochastic"),
    )
    if rnas.length <= LONGEST_WITH_PSEUDOKNOTS:
        knotted = bench.ours("fold", rnas, pseudoknots=True)
        yield "pseudoknots", knotted, command("fold", "--pseudoknots"), None


def interfaces(bench: Bench) -> Results:
    table = Table(
        "Each feature through each interface",
        "Real profiles and one thread, with the Markov model except in the rows marked default. "
        "Commands and programs are timed as whole "
        "processes, files included. The programs are `Fold --MFE`, `partition`, `MaxExpect`, "
        "`Fold` and `stochastic`; `MaxExpect` and `stochastic` start from a saved ensemble. The "
        f"report is `rnamarkov analyze`. At 29,903 nt, pairs are within {GENOME_DISTANCE} nt.",
        ["feature", "nt", "Python", "`rnamarkov`", "compatible program"],
    )
    rows: dict[str, list[list[str]]] = {}
    for length in bench.lengths(100, 1_000, 29_903):
        for feature, *costs in _each_feature(bench, bench.rnas(length)):
            rows.setdefault(feature, []).append([feature, f"{length:,}", *map(shown, costs)])
    table.rows.extend(row for group in rows.values() for row in group)
    yield table


def startup(bench: Bench) -> Results:
    table = Table(
        "Start-up",
        "Whole processes on a real profile of 100 nt, from compiled bytecode.",
        ["command", "cost", "÷ importing numpy"],
    )
    fasta, shape = bench.rnas(100).files
    ct, budget = bench.folder / "startup.ct", 1.5
    numpy = bench.process(sys.executable, "-c", "import numpy", budget=budget)
    table.rows.append(['`python -c "import numpy"`', shown(numpy), ratio(numpy, numpy)])

    def command(name: str, *flags: str) -> Cost:
        return bench.rnamarkov(name, fasta, "--shape", shape, *flags, budget=budget)

    for label, cost, limit in (
        ("rnamarkov fold", command("fold"), None),
        ("rnamarkov fold --model markov", command("fold", "--model", "markov"), 2.5),
        ("rnamarkov partition --model markov", command("partition", "--model", "markov"), None),
        ("Fold", bench.program("Fold", fasta, ct, budget=budget), 2),
        ("Fold -sh", bench.program("Fold", fasta, ct, "-sh", shape, budget=budget), 2),
        (
            "Fold -sh --markov",
            bench.program("Fold", fasta, ct, "-sh", shape, "--markov", budget=budget),
            2,
        ),
    ):
        table.rows.append([f"`{label}`", shown(cost), ratio(cost, numpy)])
        if limit:
            what = f"`{label}` on 100 nt, time over that of importing numpy"
            yield Target(what, cost.seconds / numpy.seconds, limit, at_most=True)
    yield table


def datasets(bench: Bench) -> Results:
    weeks = bench.data / "weeks"
    rnas = bench.dataset_rnas(weeks)
    one_pass = bench.vienna("fold", rnas).seconds * len(rnas.sequences)
    model = bench.folder / "model.json"
    costs = {
        "`rm.train`": bench.cost("train", dataset=str(weeks)),
        "`rnamarkov train`": bench.rnamarkov("train", weeks, "-o", model),
    }
    if not bench.quick:
        costs["`rnamarkov train --model learned`"] = bench.rnamarkov(
            "train", weeks, "--model", "learned", "-o", model
        )
        cost = costs["`rnamarkov benchmark`, two threads"] = bench.rnamarkov(
            "benchmark", weeks, "--threads", 2
        )
        what = "`rnamarkov benchmark` on two threads, in ViennaRNA passes"
        yield Target(what, cost.seconds / one_pass, 50, at_most=True)
    yield Table(
        "Training and benchmarking",
        f"On the {len(rnas.sequences)} RNAs of the Weeks set. `benchmark` cross-validates Deigan's "
        "and the Markov model on the default grid. A pass, in which ViennaRNA folds each RNA once "
        f"on one thread, takes {duration(one_pass)}.",
        ["what", "cost", "passes"],
        [[what, shown(cost), f"{cost.seconds / one_pass:.2f}"] for what, cost in costs.items()],
    )
