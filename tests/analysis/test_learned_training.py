from dataclasses import replace

import numpy as np
import pytest
from command_line import rnamarkov
from reference_sets import random_structure, rna_of, simulated_dataset
from rnastructure_markov.analysis.learned_design import SPREADS, Example, as_weights

import rnastructure_markov as rm
from rnastructure_markov.analysis import learned_design
from rnastructure_markov.analysis.held_out import KNOTS, held_out
from rnastructure_markov.analysis.learned_training import train_learned
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.loading import load_collection
from rnastructure_markov.datasets.records import Dataset, family_folds
from rnastructure_markov.datasets.saving import save_dataset
from rnastructure_markov.folding.parameters import thermal_energy
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.probing.linear import CONTEXTS, LearnedModel, context_terms
from rnastructure_markov.probing.models import resolve_model
from rnastructure_markov.probing.paid_terms import times_paid

DATASET = simulated_dataset(families=6)


def test_context_counts_agree_with_the_kernel():
    generator = np.random.default_rng(0)
    rnas = [rna_of(random_structure(generator, 90)) for _ in range(40)]
    counts = times_paid(np.array([rna.nested.partners for rna in rnas]), short_arms_too=True)
    assert [CONTEXTS[k] for k in np.flatnonzero(~counts.any(axis=(1, 2)))] == [
        "hairpin of 1",
        "hairpin of 2",
    ]
    energies = generator.normal(0, 0.1, (len(CONTEXTS), 90))
    open_chain = energies[CONTEXTS.index("exterior")].sum()
    for row, rna in enumerate(rnas):
        added = rm.evaluate(rna.sequence, rna.nested, offsets=context_terms(energies))
        added -= rm.evaluate(rna.sequence, rna.nested)
        assert added == pytest.approx((counts[:, row] * energies).sum() - open_chain)


@pytest.mark.parametrize("reagent", ["shape", "dms"])
def test_the_gradient_is_that_of_the_saved_models_likelihood(monkeypatch, reagent):
    monkeypatch.setattr(learned_design, "TEMPERING", 1.0)
    rna = replace(DATASET["rna0_0"], reagent=reagent)

    def loss(values):
        options = {"model": LearnedModel(as_weights(values, [reagent])), "reagent": reagent}
        reference = rm.evaluate(rna.sequence, rna.nested, rna.reactivities, **options)
        ensemble = rm.partition(rna.sequence, rna.reactivities, **options)
        return (reference - ensemble.energy) / thermal_energy(37)

    gradient = Example.of(rna, 1).slope(np.zeros(len(SPREADS)), 5000, seed=0).gradient
    direction = 0.001 * np.sign(gradient)
    assert gradient @ direction == pytest.approx((loss(direction) - loss(-direction)) / 2, rel=0.05)


def test_the_tempered_ensemble_is_wider(monkeypatch):
    def spread():
        slope = Example.of(DATASET["rna0_0"], 1).slope(np.zeros(len(SPREADS)), 500, seed=0)
        return (slope.roots**2).sum()

    tempered = spread()
    tempering = learned_design.TEMPERING
    monkeypatch.setattr(learned_design, "TEMPERING", 1.0)
    # Slopes are in units of the tempered RT.
    assert tempered * tempering**2 > 1.5 * spread()


def test_the_fit_learns_which_way_a_reagent_reacts():
    generator = np.random.default_rng(0)

    def probed(rna, sign):
        unpaired = sign * (rna.nested.partners < 0)
        return replace(rna, reactivities=np.exp(unpaired + generator.normal(0, 0.5, len(rna))))

    for sign in (1, -1):
        model = train_learned([probed(rna, sign) for rna in DATASET], threads=1)
        new = simulated_dataset(seed=1)["rna2_0"]
        fitting, opposed = (
            rm.evaluate(new.sequence, new.nested, probed(new, s).reactivities, model=model)
            for s in (sign, -sign)
        )
        assert fitting < opposed - 5


@pytest.mark.parametrize("name", ["learned", "markov", "deigan"])
def test_a_held_out_family_changes_nothing_in_its_model(name):
    def fitted_for(family, dataset):
        (_, fitted), *_ = held_out(name, dataset, [[family]], knots=True, threads=1)
        return getattr(fitted.model, "to_dict", dict)(), fitted.penalty

    def scrambled(rna):
        knot = Structure.from_pairs(len(rna), rna.nested.pairs[:2])
        return replace(rna, reference=knot, nested=knot, reactivities=rna.reactivities[::-1])

    altered = Dataset(scrambled(rna) if rna.family == "family1" else rna for rna in DATASET)
    assert fitted_for("family1", altered) == fitted_for("family1", DATASET)
    if name != "deigan":
        assert fitted_for("family0", altered) != fitted_for("family0", DATASET)


def test_held_out_covers_each_rna_once():
    results = list(held_out("deigan", DATASET, family_folds(DATASET, 4), threads=1))
    assert sorted(rna.name for rna, _ in results) == sorted(rna.name for rna in DATASET)
    rna, fitted = results[0]
    expected = rm.fold(rna.sequence, rna.reactivities, model="deigan", method="mea").pairing
    assert fitted.predict(rna, "mea")[0] == expected
    with pytest.raises(ValueError, match="no pseudoknot penalty"):
        fitted.predict(rna, KNOTS)


def test_train_command_takes_any_scale_and_either_reagent(tmp_path):
    def rates(rna):
        is_a_or_c = np.array([letter in "AC" for letter in rna.sequence])
        return replace(rna, reactivities=np.where(is_a_or_c, rna.reactivities / 100, np.nan))

    save_dataset(Dataset(map(rates, DATASET)), tmp_path / "data")
    path = tmp_path / "model.json"
    outcome = rnamarkov("train", tmp_path / "data", "--model", "learned", "-o", path)
    assert outcome.status == 0, outcome.err
    model = resolve_model(path, "dms")
    assert (model.reagents, model.training["profiles"]) == (("dms",), len(DATASET))
    refused = rnamarkov("train", tmp_path / "data", "--model", "learned", "--threshold", 0.3)
    assert (refused.status, "need --model markov" in refused.err) == (2, True)


def test_repeated_and_empty_profiles_are_left_out():
    rna = DATASET["rna0_0"]
    empty = replace(rna, reactivities=np.full(len(rna), np.nan))
    copy = replace(rna, reactivities=2 * rna.reactivities)
    assert train_learned([rna, copy, empty], threads=2) == train_learned([rna], threads=1)
    with pytest.raises(InputError, match="nothing to train on in rna0_0"):
        train_learned([empty])


def test_the_collection_has_every_profile_and_its_reagent(shared):
    collection = load_collection(shared / "data")
    assert len(collection) == 127
    assert all((rna.reagent == "dms") == ("_dms/" in rna.name) for rna in collection)
    assert sorted(f for fold in family_folds(collection, 5) for f in fold) == collection.families


@pytest.mark.slow
def test_the_shipped_model_is_what_training_gives(shared):
    """Samples differ between machines, so predictions are compared, not weights."""
    collection = load_collection(shared / "data")
    model, shipped = train_learned(collection), resolve_model("learned")
    assert model.training["families"] == shipped.training["families"]
    agreement = [
        score(
            *(
                rm.fold(rna.sequence, rna.reactivities, model=m, reagent=rna.reagent).pairing
                for m in (model, shipped)
            )
        ).f1
        for rna in collection
    ]
    assert np.mean(agreement) > 0.95
