"""The kernel against RNAstructure's outputs, and against an independent Markov program."""

import json

import pytest
from golden import deigan_options, read_cases, read_rna

import rnastructure_markov as rm


def test_minimum_energies_are_rnastructures(shared, instruction_set):
    cases = read_cases(shared, "mfe.jsonl")
    assert len(cases) == 600
    for case in cases:
        options = deigan_options(case)
        found = rm.fold(case["sequence"], **options)
        assert found.energy == case["energy"], case["sequence"]
        assert rm.evaluate(case["sequence"], found.structure, **options) == found.energy
        assert rm.evaluate(case["sequence"], case["structure"], **options) == case["energy"]


def test_ensembles_are_rnastructures(shared, instruction_set):
    cases = read_cases(shared, "partition.jsonl")
    assert len(cases) == 120
    for case in cases:
        ensemble = rm.partition(case["sequence"], **deigan_options(case))
        assert ensemble.energy == pytest.approx(case["ensemble_energy"], abs=case["tolerance"])
        found = ensemble.probabilities.toarray()
        for i, j, probability in case["pairs"]:
            assert abs(found[i - 1, j - 1] - probability) <= case["tolerance"]
            found[i - 1, j - 1] = 0
        assert found.max() < 0.001 + case["tolerance"]


@pytest.fixture
def variants(shared):
    tables = json.loads((shared / "golden/markov-tables.json").read_text())
    return {
        "none": "none",
        "deigan": "deigan",
        "markov": rm.MarkovModel.from_dict(tables),
        "dropend": rm.MarkovModel.from_dict(tables, variant="dropend"),
        "combined": rm.MarkovModel.from_dict(tables, variant="combined"),
        "stacks_only": rm.MarkovModel.from_dict(tables, variant="stacks-only"),
        "markov_tetraloop": rm.MarkovModel.from_dict(tables, tetraloop=rm.TetraloopTerm()),
    }


def test_weeks_set_under_every_model(shared, variants, instruction_set):
    cases = read_cases(shared, "weeks.jsonl")
    assert len(cases) == 34
    for case in cases:
        sequence, profile = read_rna(shared / "data/weeks", case.pop("name"))
        for name, expected in case.items():
            model, exact = variants[name], name in ("none", "deigan")
            found = rm.fold(sequence, profile, model=model)
            assert abs(found.energy - expected["energy"]) <= (0 if exact else 0.005)
            assert rm.evaluate(sequence, found.structure, profile, model=model) == found.energy
            listed = rm.evaluate(sequence, expected["structure"], profile, model=model)
            assert abs(listed - expected["energy"]) <= (0 if exact else 0.005)
            if "ensemble_energy" in expected:
                ensemble = rm.partition(sequence, profile, model=model)
                assert ensemble.energy == pytest.approx(expected["ensemble_energy"], abs=0.005)


def test_efn2(shared):
    for case in read_cases(shared, "suboptimal.jsonl"):
        for listed in case["structures"]:
            found = rm.efn2(case["sequence"], listed["structure"], **deigan_options(case))
            assert found == listed["efn2"], listed["structure"]
