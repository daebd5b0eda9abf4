"""Folding and the partition function: beside peers, by length, by threads, by instruction set."""

import math
from itertools import pairwise

from rnastructure_markov.folding import native
from timing.bench import GENOME_DISTANCE, LONGEST_UNLIMITED, Bench
from timing.rnas import SIMULATED
from timing.tables import NOT_RUN, Results, Table, Target, duration, ratio, shown, significant

LENGTHS = (30, 100, 300, 1_000, 2_904, 9_173, 29_903)
SIMULATED_LENGTHS = {"fold": (100, 1_000, 2_904, 29_903), "partition": (100, 1_000, 2_904)}
LINEAR = {"fold": "LinearFold", "partition": "LinearPartition"}
# How many times faster than ViennaRNA. Past the last of these lengths, peers take too long to run.
AIMS = {
    "fold": {100: 12, 300: 12, 1_000: 25, 2_904: 25, 9_173: 25},
    "partition": {100: 12, 300: 12, 1_000: 25, 2_904: 25},
}
TWO_THREADS_AIM, TWO_THREADS_LENGTH = 1.7, 2_904


def _label(function: str, length: int) -> str:
    limited = length > LONGEST_UNLIMITED[function]
    return f"{length:,}" + f" (pairs within {GENOME_DISTANCE})" * limited


def _beside_peers(bench: Bench, function: str) -> Results:
    linear_name, aims = LINEAR[function], AIMS[function]
    table = Table(
        f"`rm.{function}` beside its peers",
        f"One thread. `rm.{function}` has the Markov model and ViennaRNA has Deigan's terms. "
        f"{linear_name} is approximate (beam 100) and has no probing data. Growth is the power "
        "of the length n that leads from the row above.",
        ["RNA", "nt", f"`rm.{function}`", "ViennaRNA", linear_name, "ViennaRNA ÷ ours"],
    )
    table.columns.extend([f"{linear_name} ÷ ours", "growth"])
    cases = [bench.rnas(length) for length in bench.lengths(*LENGTHS)]
    lengths = (300,) if bench.quick else SIMULATED_LENGTHS[function]
    cases += [bench.rnas(length, kind) for kind in SIMULATED for length in lengths]
    for before, rnas in pairwise([None, *cases]):
        length, real = rnas.length, rnas.kind == "real"
        ours = bench.ours(function, rnas)
        with_peers = length <= (max(aims) if real else 1_000)
        vienna = bench.vienna(function, rnas) if with_peers else None
        linear = bench.linear(function, rnas) if with_peers else None
        growth, longest = NOT_RUN, LONGEST_UNLIMITED[function]
        if before and before.kind == rnas.kind and (before.length > longest) == (length > longest):
            slower = ours.seconds / bench.ours(function, before).seconds
            growth = f"n^{math.log(slower, length / before.length):.1f}"
        table.rows.append(
            [
                rnas.kind,
                _label(function, length),
                *map(shown, (ours, vienna, linear)),
                ratio(vienna, ours),
                ratio(linear, ours),
                growth,
            ]
        )
        if real and vienna and linear:
            what = f"`rm.{function}` at {length:,} nt, faster than"
            if length in aims:
                yield Target(f"{what} ViennaRNA", vienna.seconds / ours.seconds, aims[length])
            yield Target(f"{what} {linear_name}", linear.seconds / ours.seconds, 1)
    yield table


def fold(bench: Bench) -> Results:
    return _beside_peers(bench, "fold")


def partition(bench: Bench) -> Results:
    return _beside_peers(bench, "partition")


def threads(bench: Bench) -> Results:
    table = Table(
        "Two threads on one RNA",
        "Real profiles and the Markov model, by the wall clock.",
        ["function", "nt", "one thread", "two threads", "gain"],
    )
    for function in AIMS:
        for length in bench.lengths(1_000, 2_904):
            costs = (bench.ours(function, bench.rnas(length), count) for count in (1, 2))
            one, two = (cost.wall_seconds for cost in costs)
            cells = [duration(one), duration(two), f"{significant(one / two)}×"]
            table.rows.append([f"`rm.{function}`", _label(function, length), *cells])
            if length == TWO_THREADS_LENGTH:
                what = f"`rm.{function}` at {length:,} nt, gain from two threads"
                yield Target(what, one / two, TWO_THREADS_AIM)
    yield table


def instruction_sets(bench: Bench) -> Results:
    names = native.usable_instruction_sets()
    table = Table(
        "Instruction sets",
        "Real profiles, the Markov model, one thread; each set that this processor can run.",
        ["function", "nt", *names],
    )
    for function in AIMS:
        for length in bench.lengths(100, 1_000, 2_904):
            costs = [bench.ours(function, bench.rnas(length), instruction_set=n) for n in names]
            cells = [duration(cost.seconds) for cost in costs]
            table.rows.append([f"`rm.{function}`", f"{length:,}", *cells])
    yield table


def genome(bench: Bench) -> Results:
    table = Table(
        "Whole genomes",
        f"`rm.fold_genome` with pairs within {GENOME_DISTANCE} nt, one thread: structure, "
        "probabilities, entropy and regions. The RNAs are a tenth of SARS-CoV-2's length, and "
        "SARS-CoV-2.",
        ["nt", "markov", "learned, the default"],
    )
    costs = {
        length: bench.ours("fold_genome", bench.rnas(length), max_distance=GENOME_DISTANCE)
        for length in ((2_990,) if bench.quick else (2_990, 29_903))
    }
    for length, cost in costs.items():
        rnas = bench.rnas(length)
        learned = bench.ours("fold_genome", rnas, model="learned", max_distance=GENOME_DISTANCE)
        table.rows.append([f"{length:,}", shown(cost), shown(learned)])
    yield table
    if whole := costs.get(29_903):
        vienna = bench.vienna("partition", bench.rnas(2_904))
        yield Target("SARS-CoV-2, peak memory", whole.peak_megabytes, 2_000, True, " MB")
        what = "SARS-CoV-2, faster than ViennaRNA's partition function of 2,904 nt"
        yield Target(what, vienna.seconds / whole.seconds, 1)
        what = "SARS-CoV-2, time over that for a tenth of the length"
        yield Target(what, whole.seconds / costs[2_990].seconds, 12, True)


def tenfold(bench: Bench) -> Results:
    """Ten copies of SARS-CoV-2 end to end, which need ten times the memory."""
    one, ten = (
        bench.ours("fold_genome", bench.rnas(length), max_distance=GENOME_DISTANCE)
        for length in (29_903, 299_030)
    )
    yield Target("Ten SARS-CoV-2, time over that for one", ten.seconds / one.seconds, 12, True)
