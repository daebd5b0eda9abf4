"""Measure accuracy and calibration on RNA families that were left out of training.

    pip install viennarna
    python benchmarks/accuracy.py DATA --page docs/accuracy.md

DATA is the folder of datasets that docs/accuracy.md describes.
"""

import argparse
import re
import warnings
import zlib
from dataclasses import replace
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

import numpy as np
import pandas as pd
from rivals import vienna
from scipy.stats import spearmanr

import rnastructure_markov as rm
from rnastructure_markov.analysis.calibration import (
    auc,
    calibration_error,
    fit_calibration,
    pair_examples,
)
from rnastructure_markov.analysis.held_out import FOLDS, held_out, predicted
from rnastructure_markov.analysis.learned_training import train_sequence
from rnastructure_markov.core.errors import InputWarning
from rnastructure_markov.core.statistics import bootstrap_interval
from rnastructure_markov.datasets.loading import load_collection, with_complete_references
from rnastructure_markov.datasets.records import Dataset, family_folds, kin, shuffled
from rnastructure_markov.datasets.structures import load_structures
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.interpret.scoring import score

DEFAULT, LONGEST = "the default", 700
LEARNED = {
    "`learned`, no pseudoknots": {"pseudoknots": False},
    "`learned`, no pseudoknots, `mfe`": {"pseudoknots": False, "method": "mfe"},
}
COLUMNS = {
    "SHAPE": "set == 'more' and short and reagent == 'shape'",
    "DMS": "set == 'more' and short and reagent == 'dms'",
    "no knot": "set == 'more' and short and reagent != 'dms4' and not knotted",
    "whole rRNAs": "set == 'more' and not short and reagent != 'dms4'",
    "`weeks`": "set == 'weeks'",
    "`shapeknots`": "set == 'shapeknots'",
    "`independent`": "set == 'independent'",
}
DAMAGE = {
    "as published": lambda values, _: values,
    "times 3": lambda values, _: 3 * values,
    "top fifth clipped": lambda values, _: np.clip(values, 0, np.percentile(values, 80)),
    "70% missing": lambda values, rng: np.where(rng.random(len(values)) < 0.7, np.nan, values),
    "shuffled": lambda values, rng: rng.permutation(values),
}
WINDOWS, SHARED_WORD = 500, 16


def markdown(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def is_untouched(family):
    """A sixth of the families, kept out of the search for a design."""
    return kin(family) == family and zlib.crc32(family.encode()) % 6 == 0


def row(method, rna, structure):
    return {
        "method": method,
        "name": rna.name,
        "family": rna.family,
        "set": rna.name.split("/")[0],
        "reagent": rna.reagent,
        "short": len(rna) <= LONGEST,
        "knotted": not rna.reference.is_nested,
        "untouched": is_untouched(rna.family),
        "f1": 100 * score(structure, rna.reference).f1,
    }


def mean_f1(rows):
    """Over families. The whole rRNAs are only two families, so they count one by one."""
    if rows.empty:
        return ""
    return f"{rows.groupby('family' if rows['short'].all() else 'name')['f1'].mean().mean():.1f}"


def on_usual_scale(rna):
    """Some profiles run from 0 to 1, which is unfair to the models that expect more."""
    return replace(
        rna, reactivities=rna.reactivities * (1.4 if np.nanmax(rna.reactivities) <= 1 else 1)
    )


def damaged(rna, damage):
    values, measured = rna.reactivities.copy(), ~np.isnan(rna.reactivities)
    values[measured] = DAMAGE[damage](values[measured], np.random.default_rng(len(rna)))
    return replace(rna, reactivities=values)


def other_methods(dataset, folds):
    usual = Dataset(on_usual_scale(rna) for rna in dataset if rna.reagent != "dms4")
    for name in ("none", "deigan", "markov"):
        for rna, fitted in held_out(name, usual, folds):
            yield row(f"`{name}`", rna, predicted(rna, fitted.model).pairing)
    for rna in usual:
        if len(rna) <= LONGEST:
            yield row("ViennaRNA, Deigan", rna, vienna(rna))
        if rna.name.startswith("more/"):  # it was trained on the other sets
            yield row(
                "`learned-1`, pseudoknots",
                rna,
                predicted(rna, "learned-1", pseudoknots=True).pairing,
            )


def probed(data, threads):
    dataset = load_collection(data, "more")
    folds = family_folds(dataset, FOLDS)
    rows, examples, knots, hurt = [], {}, [], []
    for rna, fitted in held_out("learned", dataset, folds, threads=threads):
        prediction = predicted(rna, fitted.model)
        rows.append(row(DEFAULT, rna, prediction.pairing))
        examples[rna] = pair_examples(prediction, rna.reference)
        for method, options in LEARNED.items():
            rows.append(row(method, rna, predicted(rna, fitted.model, **options).pairing))
        if len(rna) <= LONGEST and rna.reagent != "dms4":
            decoy = predicted(shuffled(rna, len(knots)), fitted.model)
            knots.append(not decoy.pairing.is_nested)
        for damage in DAMAGE if rna.name.startswith("weeks/") else ():
            for name, model in (("`deigan`", "deigan"), (DEFAULT, fitted.model)):
                structure = predicted(damaged(rna, damage), model).pairing
                hurt.append(row(name, rna, structure) | {"damage": damage})
    results, hurt = pd.DataFrame([*rows, *other_methods(dataset, folds)]), pd.DataFrame(hurt)

    def table(rows):
        cells = [
            [method, *(mean_f1(own.query(query)) for query in COLUMNS.values())]
            for method, own in rows.groupby("method", sort=False)
        ]
        return markdown(["method", *COLUMNS], cells)

    default = results[results["method"] == DEFAULT].set_index("name")
    four = default.query("reagent == 'dms4' and short")
    two = default.loc[four.index.str.removesuffix(".dms4")]
    main = results[~results["method"].isin(list(LEARNED))]
    return {
        "accuracy": table(results),
        "untouched": table(main[main["untouched"]]),
        "gains": markdown(
            ["the default, less", "SHAPE", "DMS", "no knot"], gains(results, default)
        ),
        "dms4": markdown(
            ["profiles", "A and C", "all four"], [[str(len(four)), mean_f1(two), mean_f1(four)]]
        ),
        "shuffled": markdown(
            ["shuffled RNAs", "with a knot"], [[str(len(knots)), f"{np.mean(knots):.1%}"]]
        ),
        "calibration": calibration(data, examples, folds),
        "damage": markdown(
            ["profile", "`deigan`", DEFAULT],
            [
                [damage, *(mean_f1(own) for _, own in both.groupby("method", sort=False))]
                for damage, both in hurt.groupby("damage", sort=False)
            ],
        ),
    }


def gains(results, default):
    def interval(rows):
        if rows.empty:
            return ""
        means = rows.groupby("family")["f1"].mean().to_numpy()
        low, high = bootstrap_interval(means, 0)
        return f"{means.mean():+.1f} ({low:+.1f}, {high:+.1f})"

    for method in (
        "ViennaRNA, Deigan",
        "`markov`",
        "`learned-1`, pseudoknots",
        next(iter(LEARNED)),
    ):
        other = results[results["method"] == method].set_index("name")
        gain = other.assign(f1=default["f1"] - other["f1"])
        yield [method, *(interval(gain.query(COLUMNS[c])) for c in ("SHAPE", "DMS", "no knot"))]


def calibration(data, examples, folds):
    """The regression is fitted without each fold too."""
    complete = with_complete_references(Dataset(examples), data)
    confidence = {}
    for families in folds:
        training = [rna for rna in complete if rna.family not in families]
        fit = fit_calibration([examples[rna] for rna in training], [rna.family for rna in training])
        confidence |= {r: fit(examples[r].features) for r in complete if r.family in families}
    groups = {
        "all": complete,
        f"up to {LONGEST} nt": [rna for rna in complete if len(rna) <= LONGEST],
        "whole rRNAs": [rna for rna in complete if len(rna) > LONGEST],
        "the untouched families": [rna for rna in complete if is_untouched(rna.family)],
    }
    cells = []
    for name, rnas in groups.items():
        given = np.concatenate([confidence[rna] for rna in rnas])
        right = np.concatenate([examples[rna].right for rna in rnas])
        scores = calibration_error(given, right), auc(given, right)
        cells.append([name, f"{len(right):,}", *(f"{each:.3f}" for each in scores)])
    return markdown(["RNAs", "pairs", "calibration error", "AUC"], cells)


def unprobed(data, threads):
    """Only Rfam is trained on here, since a PDB chain may be homologous to a family left out."""
    known = [each for each in load_structures(Path(data, "structures")) if each.family[:2] == "RF"]
    tested = sorted(
        (s for s in known if s.evidence in ("3d", "published")), key=attrgetter("family")
    )
    rnas = [
        s.as_reference()
        for _, same in groupby(tested, attrgetter("family"))
        for s in islice(same, 3)
    ]

    def fold_of(each):
        return zlib.crc32(each.family.partition("_")[0].encode()) % FOLDS

    rows = []
    for fold in range(FOLDS):
        model = train_sequence([each for each in known if fold_of(each) != fold], threads=threads)
        for rna in (rna for rna in rnas if fold_of(rna) == fold):
            rows.append(row("`none`", rna, rm.fold(rna.sequence).pairing))
            rows.append(row("ViennaRNA", rna, vienna(rna, probing=False)))
            rows.append(row("`learned`", rna, rm.fold(rna.sequence, model=model).pairing))
    methods = pd.DataFrame(rows).groupby("method", sort=False)
    cells = [[method, str(own["family"].nunique()), mean_f1(own)] for method, own in methods]
    return {"unprobed": markdown(["method", "families", "F1"], cells)}


def viral(data, threads):
    """No window is trained on. Those that share a word with a probed RNA are left out as well."""

    def words(sequence):
        return {sequence[k : k + SHARED_WORD] for k in range(len(sequence) - SHARED_WORD + 1)}

    seen = set().union(*(words(rna.sequence) for rna in load_collection(data, "more")))
    path = Path(data, "unreferenced", "ribonanza_viral_windows", "profiles.tsv.gz")
    both = (
        pd.read_csv(path, sep="\t").pivot_table("values", "sequence", "reagent", "first").dropna()
    )
    results = {"`learned-1`": [], "`learned`": []}
    for sequence, texts in both.sample(frac=1, random_state=0).iterrows():
        shape, dms = (np.array(texts[reagent].split(","), float) for reagent in ("2A3", "DMS"))
        shape[shape == -999] = np.nan
        first, last = np.flatnonzero(dms != -999)[[0, -1]]
        if words(sequence[first : last + 1]) & seen:
            continue
        judged = (dms != -999) & np.isin(list(sequence), ["A", "C"])
        for name, found in results.items():
            options = {"model": name.strip("`"), "threads": threads}
            unpaired = rm.partition(sequence, shape, **options).unpaired
            structure = rm.fold(sequence, shape, pseudoknots=True, **options).pairing
            found.append((spearmanr(unpaired[judged], dms[judged])[0], not structure.is_nested))
        if len(results["`learned`"]) == WINDOWS:
            break
    cells = [
        [name, str(len(found)), f"{rho:.4f}", f"{knots:.0%}"]
        for name, found in results.items()
        for rho, knots in [np.mean(found, axis=0)]
    ]
    return {"viral": markdown(["model", "windows", "Spearman's rho", "with a knot"], cells)}


def main():
    parts = {part.__name__: part for part in (probed, unprobed, viral)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data")
    parser.add_argument("--page", type=Path, help="a Markdown page whose tables to replace")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()

    warnings.simplefilter("ignore", InputWarning)
    texts = {}
    for part in arguments.parts:
        texts |= parts[part](arguments.data, arguments.threads)
    print(*(f"{name}\n{text}" for name, text in texts.items()), sep="\n\n")
    if arguments.page:
        page = re.sub(
            r"(<!-- table: (\w+) -->\n)(.*?)(<!-- end -->)",
            lambda m: f"{m[1]}{texts[m[2]]}\n{m[4]}" if m[2] in texts else m[0],
            arguments.page.read_text("utf-8"),
            flags=re.DOTALL,
        )
        with atomic_write(arguments.page) as handle:
            handle.write(page)


if __name__ == "__main__":
    main()
