"""Compare every model and decoder with ViennaRNA and SQUARNA, cross-validated by family.

    pip install viennarna squarna
    python benchmarks/accuracy.py ../shared/data --results results.jsonl --page docs/accuracy.md

Predictions are kept in the results file, and a method that is complete there isn't run again.
After changing a model, delete the file, or name the model with --redo.
"""

import argparse
import json
import os
import re
import sys
import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from rivals import squarna, vienna

from rnastructure_markov.analysis.held_out import KNOTS, held_out
from rnastructure_markov.core.errors import InputWarning
from rnastructure_markov.core.statistics import RESAMPLES
from rnastructure_markov.datasets.loading import load_collection
from rnastructure_markov.datasets.records import Dataset, ReferenceRna, family_folds
from rnastructure_markov.folding.nesting import nested_by_pairs
from rnastructure_markov.folding.predict import METHODS
from rnastructure_markov.formats.ct import read_ct
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.shape import read_shape
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.probing.models import NAMED_MODELS

FOLDS = 5
# The Markov variants differ too little to be worth a pseudoknot penalty each.
WITH_KNOTS = ("none", "deigan", "markov", "learned")
SLOW_RIVAL = "SQUARNA"
RIVALS = {
    "ViennaRNA, no probing": partial(vienna, probing=False),
    "ViennaRNA, Deigan": vienna,
    "SQUARNA, fastest": partial(squarna, config="fastest"),
    SLOW_RIVAL: squarna,
}
BY_FAMILY = "weeks"
SETS = ("independent", "independent, DMS", BY_FAMILY, "shapeknots")
DAMAGE = {
    "times 0.3": lambda values, _: 0.3 * values,
    "times 3": lambda values, _: 3 * values,
    "top fifth clipped": lambda values, _: np.clip(values, 0, np.percentile(values, 80)),
    "two thirds zero": lambda values, _: np.maximum(values - np.percentile(values, 67), 0),
    "70% missing": lambda values, rng: np.where(rng.random(len(values)) < 0.7, np.nan, values),
    "noise added": lambda values, rng: rng.normal(
        values, np.ptp(np.percentile(values, [10, 90])) / 2
    ),
    "shuffled": lambda values, rng: rng.permutation(values),
}
DAMAGED_MODELS = ("deigan", "learned")
WHOLE = ("cdiff_16S", "ecoli_16S", "hvol_16S", "ecoli_23S")
WHOLE_MODELS = ("deigan", "markov", "learned")


def whole_rrnas(data):
    """The ribosomal RNAs whose domains are in the Weeks set."""
    source = Path(data, "weeks-source", "Data")
    for name in WHOLE:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            whole = next(read_ct(source / "ct_sequence_file" / f"{name}.ct"))
        sequence, reference = whole.sequence, whole.structure
        values = read_shape(source / "shape_raw" / f"{name}.shape", len(sequence))
        yield ReferenceRna(name, name[-3:], sequence, values, reference, nested_by_pairs(reference))


def damaged(rna, damage):
    values, measured = rna.reactivities.copy(), ~np.isnan(rna.reactivities)
    values[measured] = DAMAGE[damage](values[measured], np.random.default_rng(len(rna)))
    return replace(rna, reactivities=values)


def record(method, rna, structure, seconds):
    fields = {"structure": structure.dot_bracket, "seconds": round(seconds, 5)}
    return {"method": method, "name": rna.name} | fields


def own_records(model, dataset, threads):
    knots = model in WITH_KNOTS
    folds = family_folds(dataset, FOLDS)
    for rna, fitted in held_out(model, dataset, folds, knots=knots, threads=threads):
        for decoder in (*METHODS, *[KNOTS] * knots):
            yield record(f"{model}, {decoder}", rna, *fitted.predict(rna, decoder))
        for damage in DAMAGE if model in DAMAGED_MODELS else ():
            yield record(
                f"{model}, mfe: {damage}", rna, *fitted.predict(damaged(rna, damage), "mfe")
            )


def whole_records(model, dataset, wholes, threads):
    """No part of any 16S or 23S is in training."""
    both = Dataset([*dataset, *wholes])
    ribosomal = [family for family in both.families if family.startswith(("16S", "23S"))]
    for rna, fitted in held_out(model, both, [ribosomal], knots=True, threads=threads):
        for decoder in ("mfe", "mea", KNOTS) if rna.name in WHOLE else ():
            yield record(f"{model}, {decoder}", rna, *fitted.predict(rna, decoder))


def rival_record(method, rna):
    start = sum(os.times()[:4])  # children included
    structure = RIVALS[method](rna)
    return record(method, rna, structure, sum(os.times()[:4]) - start)


def predict(dataset, wholes, arguments):
    """Return the latest record of each method and RNA, computing those that are missing."""
    path = arguments.results
    records = [json.loads(line) for line in path.open()] if path.exists() else []
    done = {(each["method"], each["name"]) for each in records}

    def keep(new):
        records.extend(new)
        with path.open("a") as handle:
            handle.writelines(json.dumps(each) + "\n" for each in new)

    def due(model, rnas):
        return model in arguments.redo or any((f"{model}, mfe", r.name) not in done for r in rnas)

    for model in arguments.models:
        print(model, file=sys.stderr)
        if due(model, (rna for rna in dataset if rna.reagent == "shape")):
            keep(list(own_records(model, dataset, arguments.threads)))
        if model in WHOLE_MODELS and due(model, wholes):
            keep(list(whole_records(model, dataset, wholes, arguments.threads)))
    for method in RIVALS:
        print(method, file=sys.stderr)
        for rna in [*dataset, *wholes] if method == "ViennaRNA, Deigan" else dataset:
            affordable = method != SLOW_RIVAL or len(rna) <= arguments.squarna_longest
            if affordable and (method, rna.name) not in done:
                keep([rival_record(method, rna)])
    return pd.DataFrame(records).drop_duplicates(["method", "name"], keep="last")


def scored(records, dataset):
    rnas = [dataset[name] for name in records["name"]]
    return records.assign(
        f1=[
            100 * score(s, r.reference).f1 for s, r in zip(records["structure"], rnas, strict=True)
        ],
        family=[rna.family for rna in rnas],
        length=[len(rna) for rna in rnas],
        knotted=[not rna.reference.is_nested for rna in rnas],
        set=[rna.name.split("/")[0] + ", DMS" * (rna.reagent == "dms") for rna in rnas],
    )


def interval(rows, sign=""):
    """The mean F1, and its 95% interval from resampling whole families."""
    if rows.empty:
        return ""
    families = rows.groupby("family")["f1"]
    means, sizes = families.mean().to_numpy(), families.size().to_numpy()
    if set(rows["set"]) == {BY_FAMILY}:
        sizes = np.ones(len(means))
    drawn = np.random.default_rng(0).integers(len(means), size=(RESAMPLES, len(means)))
    low, high = np.percentile(np.average(means[drawn], 1, sizes[drawn]), [2.5, 97.5])
    return f"{np.average(means, weights=sizes):{sign}.1f} ({low:{sign}.1f}, {high:{sign}.1f})"


def markdown(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def tables(results, squarna_longest):
    """Each of the page's tables, by the name of its marker."""
    is_whole = results["name"].isin(WHOLE)
    whole = results[is_whole].set_index("name").groupby("method")
    of = {method: rows.set_index("name") for method, rows in results[~is_whole].groupby("method")}
    names = [f"{model}, {decoder}" for model in NAMED_MODELS for decoder in (*METHODS, KNOTS)]
    complete = [method for method in (*RIVALS, *names) if method in of and method != SLOW_RIVAL]

    def by_set(rows, sign=""):
        return [interval(rows[rows["set"] == name], sign) for name in SETS]

    def gain(method, baseline):
        return of[method].assign(f1=of[method]["f1"] - of[baseline]["f1"]).dropna()

    def seconds(rows):
        return f"{rows['seconds'].sum():.2f}"

    def short(method):
        return of[method][of[method]["length"] <= squarna_longest]

    contrasts = [
        ("learned, mfe", "deigan, mfe"),
        ("learned, mfe", "markov, mfe"),
        ("learned, mfe", "ViennaRNA, Deigan"),
        (f"learned, {KNOTS}", f"deigan, {KNOTS}"),
        (f"learned, {KNOTS}", f"markov, {KNOTS}"),
    ]
    knots = {m: gain(f"{m}, {KNOTS}", f"{m}, mfe") for m in WITH_KNOTS if f"{m}, mfe" in of}
    against_squarna = [*RIVALS, f"deigan, {KNOTS}", "learned, mfe", f"learned, {KNOTS}"]
    damaged_models = [model for model in DAMAGED_MODELS if f"{model}, mfe" in of]
    return {
        "accuracy": markdown(
            ["method", *SETS, "seconds"],
            [[m, *by_set(of[m]), seconds(of[m][of[m]["set"] == "shapeknots"])] for m in complete],
        ),
        "differences": markdown(
            ["method", "less", *SETS],
            [[a, b, *by_set(gain(a, b), "+")] for a, b in contrasts if a in of and b in of],
        ),
        "knots": markdown(
            ["model", "reference has a pseudoknot", "reference has none"],
            [
                [model, *(interval(rows[rows["knotted"] == has], "+") for has in (True, False))]
                for model, rows in knots.items()
            ],
        ),
        "squarna": markdown(
            ["method", "profiles", f"F1, up to {squarna_longest} nt", "seconds"],
            [
                [m, str(len(short(m))), interval(short(m)), seconds(short(m))]
                for m in against_squarna
                if m in of
            ],
        ),
        "whole": markdown(
            ["method", *WHOLE, "mean", "seconds"],
            [
                [
                    m,
                    *(f"{f:.1f}" for f in (*rows["f1"][list(WHOLE)], rows["f1"].mean())),
                    seconds(rows),
                ]
                for m, rows in whole
            ],
        ),
        "damage": markdown(
            ["profile", *damaged_models],
            [
                [damage or "as published"]
                + [
                    f"{of[f'{model}, mfe' + f': {damage}' * bool(damage)]['f1'].mean():.1f}"
                    for model in damaged_models
                ]
                for damage in ("", *DAMAGE)
            ],
        ),
    }


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", help="the folder whose families.tsv lists every profile")
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--page", type=Path, help="a Markdown page whose tables to replace")
    parser.add_argument("--models", nargs="*", choices=NAMED_MODELS, default=list(NAMED_MODELS))
    parser.add_argument("--redo", nargs="*", choices=NAMED_MODELS, default=[])
    parser.add_argument(
        "--squarna-longest", type=int, default=120, help="its default settings are very slow"
    )
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()

    dataset = load_collection(arguments.data)
    wholes = list(whole_rrnas(arguments.data))
    results = scored(predict(dataset, wholes, arguments), Dataset([*dataset, *wholes]))
    texts = tables(results, arguments.squarna_longest)
    print(*texts.values(), sep="\n\n")
    if arguments.page:
        page = re.sub(
            r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)",
            lambda match: f"{match[1]}{texts[match[2]]}\n{match[3]}",
            arguments.page.read_text("utf-8"),
            flags=re.DOTALL,
        )
        with atomic_write(arguments.page) as handle:
            handle.write(page)


if __name__ == "__main__":
    main()
