"""The default model, method and pseudoknots are the same through Python and every command."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from command_line import rnamarkov
from example import FASTA, SHAPE

import rnastructure_markov as rm
from rnastructure_markov.folding import choices, confidence
from rnastructure_markov.folding.choices import choices_for

PROBED = (FASTA, "--shape", SHAPE)
LEARNED = {"model": "learned", "method": "mea", "gamma": 2, "pseudoknots": True}
NESTED = {"method": "mfe", "pseudoknots": False}


@pytest.fixture
def rna(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return rm.load_profile(FASTA, SHAPE)


def as_json(command, *arguments):
    outcome = rnamarkov(command, *arguments, "--format", "json")
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


@pytest.mark.parametrize(
    ("flags", "meaning"),
    [
        ("", LEARNED),
        ("--gamma 0.3", LEARNED | {"gamma": 0.3}),
        ("--no-pseudoknots", LEARNED | {"pseudoknots": False}),
        ("--method mfe", LEARNED | {"method": "mfe"}),
        ("--slope 2.6", NESTED | {"model": "markov", "slope": 2.6}),
        ("--intercept -0.6", NESTED | {"model": "markov"}),
        ("--lambda 0.05", NESTED | {"model": "markov"}),
        ("--model learned-1", NESTED | {"model": "learned-1"}),
        ("--reagent dms --slope 1.8", NESTED | {"model": "deigan", "reagent": "dms"}),
    ],
)
def test_what_the_options_stand_for(rna, flags, meaning):
    expected = rm.fold(rna.sequence, rna.reactivities, **meaning)
    (found,) = as_json("fold", *PROBED, *flags.split())
    assert (found["structure"], found["energy"]) == (expected.structure, round(expected.energy, 6))
    assert found["confidence"] == pytest.approx(expected.confidence, abs=1e-6)
    assert rnamarkov("batch", *PROBED, *flags.split(), "--format=json", "-o", "out").status == 0
    assert json.loads(Path("out/structures.json").read_text()) == found


def test_the_other_functions_and_commands_agree(rna):
    best = rm.fold(rna)
    assert best == rm.fold(rna, **LEARNED) == rm.helix_support(rna, replicates=1).prediction
    assert rm.evaluate(rna, best) == pytest.approx(best.energy)
    (scored,) = as_json("energy", *PROBED, "--structure", best.structure)
    assert scored["energy"] == pytest.approx(best.energy, abs=1e-5)
    assert rm.suboptimal(rna)[0].energy == rm.fold(rna, model="learned", **NESTED).energy
    assert as_json("partition", *PROBED)[0]["energy"] == rm.partition(rna, model="learned").energy


def test_crossing_pairs_are_scored_by_default_only_with_data(rna):
    sequence, knot = "GGGGAAACCCAAACCCCAAAGGG", "((((...[[[...))))...]]]"
    values = [1.0 + k / 50 if mark == "." else k / 100 for k, mark in enumerate(knot)]
    Path("knot.fa").write_text(f">knot\n{sequence}\n")
    Path("knot.shape").write_text("".join(f"{k} {v}\n" for k, v in enumerate(values, 1)))
    given = ("knot.fa", "--structure", knot)
    probed = (*given, "--shape", "knot.shape", "--reagent", "shape")
    (scored,) = as_json("energy", *probed)
    assert scored["energy"] == pytest.approx(rm.evaluate(sequence, knot, values), abs=1e-5)
    for arguments in (given, (*probed, "--no-pseudoknots"), (*probed, "--slope", 2)):
        assert "crosses another" in rnamarkov("energy", *arguments).err


def test_a_sequence_alone_gets_the_learned_terms_only_by_name(rna):
    plain = rm.fold(rna.sequence, model="none", **NESTED)
    assert as_json("fold", FASTA)[0]["energy"] == plain.energy
    named = rnamarkov("fold", FASTA, "--model", "learned", "--format", "json")
    assert json.loads(named.out)["energy"] != plain.energy and not named.err


@pytest.mark.parametrize("command", ["fold", "batch", "genome", "support"])
@pytest.mark.parametrize("given", [(FASTA,), (*PROBED, "--model", "markov")])
def test_gamma_is_refused_if_the_default_method_has_no_use_for_it(rna, command, given):
    outcome = rnamarkov(command, *given, "--gamma", 3, "-o", "out")
    assert outcome.status == 2 and "only to --method mea" in outcome.err


def test_no_scale_is_refused_unless_the_model_needs_one(rna):
    Path("high.shape").write_text(" ".join(map(str, 64 * rna.reactivities)))
    high = (FASTA, "--shape", "high.shape")
    assert as_json("fold", *high)[0]["structure"] == rm.fold(rna).structure
    with pytest.warns(rm.InputWarning, match="takes any scale"):
        assert rm.fold(rm.load_profile(FASTA, "high.shape")).structure == rm.fold(rna).structure
    for flags in ("--model markov", "--slope 2", "--lambda 0.1"):
        assert "--normalise" in (outcome := rnamarkov("fold", *high, *flags.split())).err
        assert outcome.status == 2


def test_only_json_of_fold_pays_for_confidence(rna, monkeypatch):
    monkeypatch.delattr(confidence, "pair_confidence")
    assert rnamarkov("fold", *PROBED).status == 0
    assert rnamarkov("batch", *PROBED, "-o", "out").status == 0
    for command in ("sample", "suboptimal"):
        assert "confidence" not in as_json(command, *PROBED, "--count", 2)[0]


def test_the_structure_is_written_if_confidence_doesnt_fit_in_memory(rna, monkeypatch):
    def too_large(*_):
        raise rm.TooLargeError("there is no room")

    monkeypatch.setattr(confidence, "pair_confidence", too_large)
    outcome = rnamarkov("fold", FASTA, "-o", "out.json")
    assert outcome.status == 0 and "confidence is null" in outcome.err
    pairs = rm.load_profile("out.json").structure.pairs
    assert json.loads(Path("out.json").read_text())["confidence"] == [None] * len(pairs)


def test_memory_is_reserved_for_what_each_record_needs(rna):
    assert choices_for(rna, {}).job == "partition"
    assert choices_for(rna, {}, **NESTED).job == choices_for(rna, {"slope": 2}).job == "fold"
    assert choices_for(replace(rna, reactivities=None), {}).job == "fold"


def test_a_batch_notes_an_rna_too_long_for_the_default(rna, monkeypatch):
    monkeypatch.setattr(choices, "WIDEST_BY_DEFAULT", 100)
    assert rnamarkov("batch", *PROBED, "-o", "out").status == 0
    assert "--max-distance 600" in Path("out/summary.tsv").read_text()
    assert rm.fold(rna, **NESTED).structure in Path("out/structures.dbn").read_text()
    assert choices_for(rna, {"max_distance": 100}) == ("mea", 2, True, None)
    assert choices_for(rna, {}, "mea", None, True) == ("mea", 2, True, None)


def test_an_rna_too_long_for_the_default_still_folds(rna, monkeypatch):
    monkeypatch.setattr(choices, "WIDEST_BY_DEFAULT", 100)
    with pytest.warns(rm.InputWarning, match="--max-distance 600"):
        assert rm.fold(rna) == rm.fold(rna, **NESTED)
    outcome = rnamarkov("fold", *PROBED)
    assert outcome.status == 0 and "--max-distance 600" in outcome.err


def write_dms(rna, path, at_g_and_u):
    marked = np.isin(list(rna.sequence), ["A", "C"])
    values = np.where(marked, rna.reactivities, at_g_and_u)
    Path(path).write_text("".join(f"{k} {v}\n" for k, v in enumerate(values, 1)))


@pytest.mark.filterwarnings("ignore::rnastructure_markov.InputWarning")
class TestFourBaseDms:
    @pytest.mark.parametrize(("filler", "reagent"), [(None, "dms4"), (-999, "dms"), (0, "dms")])
    def test_g_and_u_count_if_they_were_measured(self, rna, filler, reagent):
        write_dms(rna, "a.dms", rna.reactivities / 10 if filler is None else filler)
        profile = rm.load_profile(FASTA, "a.dms")
        assert profile.reagent == reagent
        described = json.loads(rnamarkov("inspect", "a.dms", "--sequence", FASTA, "--json").out)
        assert (described["reagent"], described["four_base"]) == ("dms", reagent == "dms4")
        expected = rm.fold(rna.sequence, profile.reactivities.tolist(), reagent=reagent)
        assert as_json("fold", FASTA, "--shape", "a.dms")[0]["energy"] == round(expected.energy, 6)
        assert rnamarkov("batch", FASTA, "--shape", "a.dms", "-o", "out").status == 0
        assert f"\t{reagent}\tlearned\t" in Path("out/summary.tsv").read_text()

    def test_the_option_decides(self, rna):
        write_dms(rna, "four.dms", rna.reactivities / 10)
        write_dms(rna, "two.dms", -999)
        four, two = ((FASTA, "--shape", name) for name in ("four.dms", "two.dms"))
        assert as_json("fold", *four, "--reagent", "dms") == as_json("fold", *two)
        assert as_json("fold", *four, "--reagent", "DMS4") == as_json("fold", *four)
        assert as_json("fold", *four) != as_json("fold", *two)
        assert "next to no data" in rnamarkov("fold", *two, "--reagent", "dms4").err
        profile = rm.load_profile(FASTA, "four.dms")
        assert rm.fold(profile, reagent="dms") == rm.fold(rm.load_profile(FASTA, "two.dms"))
        assert rm.load_profile(FASTA, "two.dms", replicates=["four.dms"]).reagent == "dms4"

    def test_other_models_take_it_as_dms(self, rna):
        four, two = replace(rna, reagent="dms4"), replace(rna, reagent="dms")
        for model in ("deigan", "learned-1", "none"):
            assert rm.fold(four, model=model) == rm.fold(two, model=model)
        with pytest.raises(rm.InputError, match="takes SHAPE data, not DMS;"):
            rm.fold(four, model="markov")

    def test_a_dataset_has_its_own_files_for_it(self, rna):
        for ending, source in (("fa", Path(FASTA)), ("dbn", Path(FASTA).with_suffix(".dbn"))):
            Path(f"a.{ending}").write_text(source.read_text())
        write_dms(rna, "a.shape", -999)
        write_dms(rna, "a.dms4", rna.reactivities / 10)
        (two,), (four,) = (rm.load_dataset(".", reagent=reagent) for reagent in (None, "dms4"))
        assert (two.reagent, four.reagent) == ("dms", "dms4")
        assert np.isnan(four.reactivities).sum() < np.isnan(two.reactivities).sum()
