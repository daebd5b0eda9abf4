"""Models of a user's own, and what the package asks of any model."""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from example import FASTA, SHAPE

import rnastructure_markov as rm
from rnastructure_markov.compat.restraints import Restraints
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.deigan import deigan_terms
from rnastructure_markov.probing.penalty import shipped_penalty

KNOT = "GGCGCAAGUGGCAGCGCCAAAAAGCCACA"
VALUES = np.array([0.9 * (letter == "A") for letter in KNOT])
NOTHING = np.zeros(len(KNOT))


class Bare:
    reagents = ("shape",)

    def __init__(self, name="mine"):
        self.name = name

    def parts(self, sequence, reactivities, conditions):
        return {self.name: deigan_terms(reactivities, conditions)}


class Knotted(Bare, rm.ProbingModel):
    pseudoknots = True

    def knot_penalty(self, sequence, reactivities, conditions):
        return rm.KnotPenalty(helix=1.25)


def _restrained(model, stacked=NOTHING, unpaired=NOTHING):
    return Restraints(rm.resolve_model(model), VALUES[None], (0, 0), stacked, unpaired)


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        *((VALUES, {"model": m}, "deigan") for m in ("deigan", "markov", "dropend", "stacks-only")),
        *((VALUES, {"model": m}, "learned") for m in ("learned-1", "likelihood-ratio")),
        (VALUES, {"model": "none"}, "none"),
        (VALUES, {"model": "markov", "slope": 0, "intercept": 0}, "learned"),
        (VALUES, {"model": "deigan", "slope": 0, "intercept": 0}, "none"),
        (None, {"model": "markov"}, "none"),
        (VALUES * np.nan, {"model": "learned-1"}, "none"),
        (VALUES, {"model": "none", "offsets": rm.EnergyTerms.unpaired(VALUES)}, "none"),
        (VALUES, {"model": _restrained("markov")}, "deigan"),
        (VALUES, {"model": _restrained("none", stacked=VALUES)}, "deigan"),
        (VALUES, {"model": _restrained("none", unpaired=VALUES)}, "learned"),
        *((VALUES, {"model": Bare(name)}, "learned") for name in ("deigan", "mine", "offsets")),
    ],
)
def test_the_penalty_of_each_model(values, options, expected):
    assert Task.prepare(KNOT, values, **options).penalty() == shipped_penalty(expected)


def test_an_object_with_reagents_and_parts_gets_the_defaults():
    assert rm.fold(KNOT, VALUES, model=Bare()) == rm.fold(KNOT, VALUES, model="deigan")
    model = rm.resolve_model(Bare())
    assert (model.pseudoknots, model.threshold, model.report_settings()) == (False, None, {})
    with pytest.raises(rm.InputError, match="takes SHAPE data"):
        rm.fold(KNOT, VALUES, model=Bare(), reagent="dms")


def test_a_model_brings_its_own_penalty_and_default():
    best = rm.fold(KNOT, VALUES, model=Knotted())
    assert best == rm.fold(KNOT, VALUES, model="deigan", pseudoknots=rm.KnotPenalty(helix=1.25))
    assert not best.pairing.is_nested
    assert rm.evaluate(KNOT, best, VALUES, model=Knotted()) == best.energy
    assert not rm.fold_genome(
        KNOT, VALUES, model=Knotted(), method="mea"
    ).prediction.pairing.is_nested
    assert rm.fold(KNOT, VALUES, model=Knotted(), pseudoknots=False).pairing.is_nested


def test_a_model_that_could_not_be_read_back_is_not_saved(tmp_path):
    class Changed(rm.MarkovModel):
        pass

    for model in (Bare(), Knotted(), Changed(rm.resolve_model("markov").tables)):
        with pytest.raises(rm.InputError, match=f"a {type(model).__name__} can't be saved"):
            rm.save_model(model, tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_a_markov_model_refuses_tables_that_its_variant_lacks():
    model = rm.resolve_model("markov")
    scores = {key: table for key, table in model.tables.scores.items() if key[1] != "dropend"}
    model = replace(model, tables=replace(model.tables, scores=scores))
    with pytest.raises(rm.InputError, match="no dropend table"):
        replace(model, variant="combined")


NEW_FILE = """
from dataclasses import dataclass

import numpy as np

from rnastructure_markov.probing.terms import EnergyTerms, ProbingModel


@dataclass(frozen=True)
class LinearModel(ProbingModel):
    kind = "linear"

    weight: float = 1.0

    def parts(self, sequence, reactivities, conditions):
        return {"linear": EnergyTerms.unpaired(-self.weight * np.nan_to_num(reactivities))}
"""
USE_IT = """
import sys
from dataclasses import replace
import rnastructure_markov as rm
from rnastructure_markov.cli.main import main

model = replace(rm.resolve_model("linear"), weight=0.5)
rm.save_model(model, "half.json")
assert rm.resolve_model("half.json") == model
rna = rm.load_profile(*sys.argv[1:])
assert rm.fold(rna, model="linear").energy < rm.fold(rna, model="half.json").energy
main(["fold", sys.argv[1], "--shape", sys.argv[2], "--model", "linear", "--pseudoknots"])
"""


def test_a_new_kind_takes_one_file_and_one_line(tmp_path):
    probing = shutil.copytree(Path(rm.__file__).parent, tmp_path / rm.__name__) / "probing"
    (probing / "simple.py").write_text(NEW_FILE)
    listing = (probing / "models.py").read_text(encoding="utf-8")
    listing = listing.replace("_CLASSES = (\n", '_CLASSES = (\n    ("simple", "LinearModel"),\n')
    (probing / "models.py").write_text(listing, encoding="utf-8")
    # An editable install's import hook would win over the copy.
    prelude = f"""
import sys
sys.meta_path[:] = [f for f in sys.meta_path if "editable" not in type(f).__module__]
import rnastructure_markov.folding.native as native
native.__path__.extend({_kernel_folders()!r})
"""
    command = [sys.executable, "-c", prelude + USE_IT, FASTA, SHAPE]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "((((" in done.stdout


def _kernel_folders():
    from rnastructure_markov.folding import native

    return [str(Path(native.kernel().__file__).parent)]
