"""Readers for the expected results in ../shared/golden."""

import json

import numpy as np

import rnastructure_markov as rm


def read_cases(shared, name):
    return [json.loads(line) for line in (shared / "golden" / name).read_text().splitlines()]


def deigan_options(case):
    options = {key: case[key] for key in ("slope", "intercept", "max_distance") if key in case}
    if given := case.get("constraints"):
        zero_based = {key: (np.array(value, int) - 1).tolist() for key, value in given.items()}
        options["constraints"] = rm.Constraints(**zero_based)
    return options | {
        "reactivities": case.get("reactivities"),
        "celsius": case.get("kelvin", 310.15) - 273.15,
        "model": "deigan",
        "lowercase_unpaired": True,
    }


def read_rna(folder, name):
    """Return the sequence and the reactivities of NAME.fa and NAME.shape."""
    sequence = "".join((folder / f"{name}.fa").read_text().splitlines()[1:])
    rows = np.loadtxt(folder / f"{name}.shape")
    reactivities = np.full(len(sequence), np.nan)
    reactivities[rows[:, 0].astype(int) - 1] = np.where(rows[:, 1] > -500, rows[:, 1], np.nan)
    return sequence, reactivities
