import gzip
from dataclasses import replace

import numpy as np
import pytest
from command_line import rnamarkov
from reference_sets import random_structure, rna_of, simulated_dataset

import rnastructure_markov as rm
from rnastructure_markov.analysis import learned_training, likelihood
from rnastructure_markov.analysis.held_out import KNOTS, held_out
from rnastructure_markov.analysis.learned_training import train_learned, train_sequence
from rnastructure_markov.analysis.likelihood import Target
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.loading import load_collection
from rnastructure_markov.datasets.records import Dataset, family_folds
from rnastructure_markov.datasets.saving import save_dataset
from rnastructure_markov.datasets.structures import KnownStructure, load_structures
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.probing.linear import CONTEXTS, context_terms
from rnastructure_markov.probing.models import resolve_model
from rnastructure_markov.probing.network import Network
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


def test_the_slopes_are_those_of_the_likelihood(monkeypatch):
    monkeypatch.setattr(likelihood, "TEMPERING", 1.0)
    rna = DATASET["rna0_0"]

    def loss(energies):
        offsets = context_terms(energies.T.astype(float))
        reference = rm.evaluate(rna.sequence, rna.nested, offsets=offsets)
        return reference - rm.partition(rna.sequence, offsets=offsets).energy

    zeros = np.zeros((len(rna), len(CONTEXTS)), np.float32)
    slopes = Target.of(rna.sequence, rna.nested).slopes(zeros, 5000, seed=0)
    step = 0.002 * np.sign(slopes)
    assert (slopes * step).sum() == pytest.approx((loss(step) - loss(-step)) / 2, rel=0.05)


def test_a_networks_gradient_is_its_derivative():
    generator = np.random.default_rng(0)
    network, step = (
        Network(*(generator.normal(0, size, each.shape) for each in Network.start(5, 4, 3, 0)))
        for size in (1, 1e-7)
    )
    features, slopes = generator.normal(size=(20, 5)), generator.normal(size=(20, 3))
    change = Network(*map(np.add, network, step))(features) - network(features)
    gradient = network.gradient(features, slopes)
    expected = sum((slope * moved).sum() for slope, moved in zip(gradient, step, strict=True))
    assert (change * slopes).sum() == pytest.approx(expected, rel=1e-4)


def test_a_target_opens_lone_pairs_and_sets_aside_knots_and_pairs_that_leave_a_window():
    sequence = "GGGGAAGGAACCCCAAAACCAGAAAACA"
    target = Target.of(sequence, Structure.from_dot_bracket("((((..[[..))))....]].(....)."))
    assert Structure(target.partners).dot_bracket == "((((......))))" + "." * 14
    assert np.flatnonzero(target.aside).tolist() == [6, 7, 18, 19]
    window = target.window(slice(2, 16))
    assert Structure(window.partners).dot_bracket == "((......))...."
    assert np.flatnonzero(window.aside).tolist() == [4, 5, 10, 11]


def test_the_sequence_stage_learns_what_the_structures_show(monkeypatch):
    monkeypatch.setattr(learned_training, "_SEQUENCE_STEPS", 150)
    # Turner's energies prefer the GC hairpin, which excludes the known one.
    sequence, known = "GCGCGAAAGCGCAUAUAUAGAAAUAUAUAUGC", "..........(((((((((....)))))))))"
    known = max((known, "((((....))))" + "." * 20), key=lambda s: rm.evaluate(sequence, s))
    model = train_sequence([KnownStructure("a", "f", sequence, known, "3d")], threads=1)
    assert rm.fold(sequence).structure != known
    assert rm.fold(sequence, model=model).structure == known


def test_structures_homologous_to_probed_rnas_are_never_loaded(tmp_path):
    hairpin = "GGGGGAAAACCCCC" * 2, "(((((....)))))" * 2
    rows = [("name", "family", "sequence", "structure", "probed_family", "note")]
    rows += [("a", "f", *hairpin, "", "3d;Gene"), ("b", "g", *hairpin, "tRNA", "3d;Gene")]
    text = "".join("\t".join(row) + "\n" for row in rows)
    (tmp_path / "rfam_seed.tsv.gz").write_bytes(gzip.compress(text.encode()))
    assert list(load_structures(tmp_path)) == [KnownStructure("a", "f", *hairpin, "3d")]


def test_all_parts_of_a_ribosomal_rna_share_a_fold():
    names = ["16S_domain1", "16S_rRNA_all_domains", "23S_domain1", "tRNA"]
    dataset = Dataset(replace(DATASET["rna0_0"], name=name, family=name) for name in names)
    assert sorted(family_folds(dataset, 5)) == [names[:2], names[2:3], names[3:]]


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
    assert (
        train_learned([rna, copy, empty], threads=2).to_dict()
        == train_learned([rna], threads=1).to_dict()
    )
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
    collection = load_collection(shared / "data", "more")
    model, shipped = train_learned(collection), resolve_model("learned")
    assert model.training["families"] == shipped.training["families"]
    agreement = [
        score(
            *(
                rm.fold(rna.sequence, rna.reactivities, model=m, reagent=rna.reagent).pairing
                for m in (model, shipped)
            )
        ).f1
        for rna in list(collection)[::8]
        if len(rna) < 400
    ]
    assert np.mean(agreement) > 0.95
