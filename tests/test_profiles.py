"""A Profile stands for a sequence and its reactivities, and gives what the commands give."""

import copy
import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from command_line import rnamarkov
from example import ARGUMENTS, FASTA, REACTIVITIES, SEQUENCE, SHAPE

import rnastructure_markov as rm
from rnastructure_markov.formats.constraints import read_constraints
from rnastructure_markov.plots.figures import svg_text

DMS = rm.Profile("rna", SEQUENCE, REACTIVITIES, reagent="dms")
OPEN = "." * len(SEQUENCE)
CALLS = {
    "fold": rm.fold,
    "mea": lambda *rna, **kw: rm.fold(*rna, method="mea", **kw),
    "pseudoknots": lambda *rna, **kw: rm.fold(*rna, pseudoknots=True, **kw),
    "partition": lambda *rna, **kw: rm.partition(*rna, **kw).energy,
    "suboptimal": rm.suboptimal,
    "helix_support": lambda *rna, **kw: rm.helix_support(*rna, replicates=3, **kw),
    "fold_genome": lambda *rna, **kw: rm.fold_genome(*rna, **kw).prediction,
    **{
        f.__name__: lambda rna, *values, f=f, **kw: f(rna, rm.fold(DMS_PART), *values, **kw)
        for f in (rm.evaluate, rm.energy_by_loop, rm.efn2)
    },
}
DMS_PART = replace(DMS, sequence=SEQUENCE[:4].lower() + SEQUENCE[4:], case_matters=True, start=101)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_profile_brings_its_reagent_case_and_numbering(call):
    spelled_out = call(
        DMS_PART.sequence,
        REACTIVITIES,
        reagent="dms",
        lowercase_unpaired=True,
        constraints=rm.Constraints(unpaired=[1], forbidden=[(5, 50)]),
    )
    constraints = rm.Constraints(unpaired=[101], forbidden=[(105, 150)])
    assert call(DMS_PART, constraints=constraints) == spelled_out
    with pytest.raises(rm.ConstraintError, match="runs from 101 to 220"):
        call(DMS_PART, constraints=rm.Constraints(unpaired=[1]))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_profile_is_not_contradicted(call):
    with pytest.raises(rm.InputError, match="its own reactivities"):
        call(DMS_PART, REACTIVITIES)
    with pytest.raises(rm.InputError, match="holds DMS data"):
        call(DMS_PART, reagent="shape")
    assert call(DMS_PART, reagent="DMS") == call(DMS_PART)


def test_a_region_folds_as_the_command_folds_it(tmp_path):
    (path := tmp_path / "rna.con").write_text("DS:\n-1\nSS:\n16\n17\n-1\nMod:\n-1\nPairs:\n-1 -1\n")
    options = ("--region", "11-110", "--constraints", path, "--format", "json")
    printed = json.loads(rnamarkov("fold", *ARGUMENTS, *options).out)
    with pytest.warns(rm.InputWarning, match="only positions"):
        rna = rm.load_profile(FASTA, SHAPE, region="11-110")
    best = rm.fold(rna, constraints=read_constraints(path))
    assert (best.structure, round(best.energy, 6)) == (printed["structure"], printed["energy"])
    assert best.structure[5:7] == ".." and best != rm.fold(rna)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"pairs": [(1000, 1003)]}, "GA pair 1001-1004 is not"),
        ({"pairs": [(1000, 1009), (1000, 1008)]}, "1001 pairs with both 1010 and 1009"),
        ({"pairs": [(1000, 1007), (1001, 1009)]}, "pair (1001-1008|1002-1010) crosses"),
        ({"pairs": [(1000, 1009)], "forbidden": [(1000, 1009)]}, "pair 1001-1010 is both"),
        ({"pairs": [(1006, 1003)]}, "AU pair 1004-1007 encloses"),
        ({"wobble": [1003]}, "position 1004 must be a U"),
    ],
)
def test_a_constraint_is_refused_by_the_profiles_numbers(fields, message):
    rna = rm.Profile("part", "GGGAAAUCCC", start=1001)
    with pytest.raises(rm.ConstraintError, match=message):
        rm.fold(rna, constraints=rm.Constraints(**fields))


def test_a_broken_constraint_is_named_by_the_profiles_numbers():
    rna = rm.Profile("part", "GGGAAAUCCC", start=1001)
    with pytest.raises(rm.ConstraintError, match=r"position 1002$"):
        rm.evaluate(rna, "(((....)))", constraints=rm.Constraints(unpaired=[1001]))


@pytest.mark.parametrize("command", ["fold", "partition", "support", "genome", "analyze"])
@pytest.mark.parametrize("text", ["Pairs:\n16 18\n-1 -1\n", ".....(.)" + "." * 92])
def test_a_command_refuses_a_constraint_by_the_users_numbers(tmp_path, command, text):
    (path := tmp_path / "rna.con").write_text(text)
    options = ("--region", "11-110", "--constraints", path, "-o", tmp_path / "out")
    assert "pair 16-18" in rnamarkov(command, *ARGUMENTS, *options).err


def test_support_takes_the_standard_errors():
    rna = replace(DMS, standard_errors=np.full(len(DMS), 0.1))
    assert rm.helix_support(rna, replicates=1).assumed_errors == 0


@pytest.mark.parametrize(
    "handled",
    [lambda v: v, copy.deepcopy, lambda v: pickle.loads(pickle.dumps(v)), lambda v: 1.0 * v[:]],
)
def test_dms_values_remember_their_reagent(handled):
    assert rm.fold(SEQUENCE, handled(DMS.reactivities)) == rm.fold(DMS)
    assert rm.fold(DMS) != rm.fold(SEQUENCE, REACTIVITIES)


def test_the_caller_may_say_otherwise():
    as_shape = rm.fold(SEQUENCE, REACTIVITIES)
    assert rm.fold(SEQUENCE, DMS.reactivities, reagent="shape") == as_shape
    assert rm.fold(SEQUENCE, replace(DMS, reagent="shape").reactivities) == as_shape
    with pytest.raises(rm.InputError, match="not DMS"):
        rm.fold(SEQUENCE, DMS.reactivities, model="markov")


def test_dms_values_are_otherwise_an_ordinary_array():
    values = DMS.reactivities
    assert type(np.nanmax(values)) is type(values.sum()) is type(np.nanmedian(values)) is np.float64
    assert type(values > 0) is np.ndarray
    assert not values.flags.writeable
    doubled = same = values.copy()
    doubled *= 2
    assert doubled is same


@pytest.mark.parametrize(
    "plot",
    [
        lambda rna, *values, **kw: rm.draw_structure(rna, OPEN, *values, **kw),
        lambda rna, *values, **kw: rm.plot_comparison(rna, OPEN, OPEN, *values, **kw),
        lambda *rna, **kw: rm.plot_profile(*rna, **kw),
        lambda *rna, **kw: rm.plot_arcs(rm.partition(*rna), rna[-1], **kw),
        lambda *rna, **kw: rm.plot_genome(rm.fold_genome(*rna), **kw),
    ],
)
def test_plots_take_the_title_and_numbering(plot):
    rna = replace(DMS, start=101)
    spelled_out = plot(rna.sequence, rna.reactivities, title="rna", first_position=101)
    assert svg_text(plot(rna)) == svg_text(spelled_out)
