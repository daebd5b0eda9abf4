from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from reference_sets import random_structure, rna_of

import rnastructure_markov as rm
from rnastructure_markov.probing.markov import VARIANTS, MarkovModel
from rnastructure_markov.probing.models import resolve_model
from rnastructure_markov.probing.states import HIGH, LOW, MISSING, discretise
from rnastructure_markov.probing.terms import Conditions
from rnastructure_markov.probing.tetraloop import TetraloopTerm

RT = 0.61633
CONDITIONS = Conditions(1.8, -0.6, RT, truncate=True)
NAMES = {"pu": "paired_unpaired", "in": "ipaired_nipaired"}


def plain_markov_energy(structure, values, fields, variant, loops):
    """The rules of docs/models.md, loop by loop."""

    def links(name, first, last):
        pairs = [values[k : k + 2] for k in range(first, last)]
        states = [(pair >= fields["threshold"]).astype(int) for pair in pairs if pair.sum() >= 0]
        return sum(fields[name][x][y] for x, y in states)

    def arm(left, right):
        unpaired = right - left - 1
        drop = variant == "dropend" or (variant == "combined" and unpaired > 4)
        trim = loops == "pu"
        name = NAMES[loops] + "_dropend" * drop
        return links(name, left + trim, right - trim - drop) if unpaired >= 3 else 0

    total = 0
    for i, j in structure.pairs:
        inside = [(p, q) for p, q in structure.pairs if i < p < j]
        branches = [(p, q) for p, q in inside if not any(a < p < b for a, b in inside)]
        gaps = list(pairwise([i, *(end for pair in branches for end in pair), j]))[::2]
        if branches == [(i + 1, j - 1)]:
            total += links(NAMES["pu"], i, i + 1) + links(NAMES["pu"], j - 1, j)
        elif variant in ("stacks-only", "likelihood-ratio"):
            continue
        elif len(branches) < 2:
            total -= sum(arm(left, right) for left, right in gaps)
        else:
            total -= sum(links(NAMES[loops], left + 1, right) for left, right in gaps)
    return fields["scale"] * RT * total


@pytest.mark.parametrize("loops", NAMES)
@pytest.mark.parametrize("variant", VARIANTS)
def test_energies_follow_the_written_rules(variant, loops):
    generator = np.random.default_rng(1)
    fields = {"threshold": 0.4, "scale": 1.0}
    for name in NAMES.values():
        fields[name], fields[f"{name}_dropend"] = generator.normal(size=(2, 2, 2)).tolist()
    model = MarkovModel.from_dict(fields, variant=variant, loops=loops)
    for _ in range(25):
        values = np.where(generator.random(60) < 0.1, np.nan, generator.random(60))
        rna = rna_of(random_structure(generator, 60), values)
        by_loop = rm.energy_by_loop(rna.sequence, rna.nested, values, model=model)
        expected = plain_markov_energy(rna.nested, values, fields, variant, loops)
        assert sum(loop.parts["markov"] for loop in by_loop) == pytest.approx(expected, abs=0.005)


def test_the_threshold_itself_is_high():
    values = np.array([-1, 0.29, 0.3, 50, np.nan])
    assert discretise(values, 0.3).tolist() == [LOW, LOW, HIGH, HIGH, MISSING]


def test_parts_are_named():
    def names(model):
        return list(model.parts("A", np.ones(1), CONDITIONS))

    model = resolve_model("markov")
    assert names(model) == ["deigan", "markov"]
    assert names(replace(model, tetraloop=TetraloopTerm())) == ["deigan", "markov", "tetraloop"]
    assert names(resolve_model("likelihood-ratio")) == ["markov"]


@pytest.mark.parametrize(
    ("loop", "values", "expected"),
    [
        ("GAAA", [0.2, 1.0, np.nan, 2.0], 0.5 - 2 * 1.3),
        ("GCAA", [-1.0, 9.0, 0.6, 0.3], 0.5 - 2 * 1.3),
        ("UUCG", [1.0, 2.0, 0.2, 0.4], 0.5 + 2 * 0.7),
        ("UUCG", [1.0, 2.0, np.nan, 0.4], 0),
        ("GAGA", [0.0, 1.0, 1.0, 1.0], 0),
        ("GAAAA", [0.0, 1.0, 1.0, 1.0, 1.0], 0),
    ],
)
def test_tetraloop_term(loop, values, expected):
    model = replace(resolve_model("markov"), tetraloop=TetraloopTerm(0.5, -2))
    marks = f"(({'.' * len(loop)}))"
    by_loop = rm.energy_by_loop(f"GG{loop}CC", marks, [0, 0, *values, 0, 0], model=model)
    assert sum(loop.parts["tetraloop"] for loop in by_loop) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {"scale": -1},
        {"scale": np.nan},
        {"threshold": np.nan},
        {"threshold": 0.6},
        {"variant": "third-order"},
        {"loops": "other"},
    ],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(rm.InputError):
        replace(resolve_model("markov"), **settings)
