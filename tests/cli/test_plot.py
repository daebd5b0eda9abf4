import shutil
from pathlib import Path

import pytest
from command_line import rnamarkov

import rnastructure_markov as rm
from rnastructure_markov.formats.registry import read_structures
from rnastructure_markov.inputs.loading import load_profile
from rnastructure_markov.pipelines.genome import fold_genome

EXAMPLES = Path(__file__).parents[2] / "examples"
FASTA, SHAPE, KNOWN = (EXAMPLES / name for name in ("5S.fa", "5S_simulated.shape", "5S.dbn"))
PROFILE = load_profile(FASTA, SHAPE)
DATA = SEQUENCE, VALUES = PROFILE.sequence, PROFILE.reactivities
REFERENCE = next(read_structures(KNOWN)).structure


def predicted(**options):
    return rm.fold(*DATA, **options).pairing


def compared(first, second, labels, **options):
    return rm.plot_comparison(SEQUENCE, first, second, VALUES, labels=labels, **options)


CASES = {
    "predicted": (
        ["structure", FASTA, "--celsius", 70],
        lambda: rm.draw_structure(SEQUENCE, predicted(celsius=70), VALUES),
    ),
    "in the input": (["structure", KNOWN], lambda: rm.draw_structure(SEQUENCE, REFERENCE, VALUES)),
    "predicted anyway": (
        ["structure", KNOWN, "--predict", "--max-distance", 30],
        lambda: rm.draw_structure(SEQUENCE, predicted(max_distance=30), VALUES),
    ),
    "typed": (
        ["structure", FASTA, "--structure", REFERENCE.dot_bracket],
        lambda: rm.draw_structure(SEQUENCE, REFERENCE, VALUES),
    ),
    "profile": (
        ["profile", FASTA, "--region", "11-60", "--threshold", 0.3],
        lambda: rm.plot_profile(SEQUENCE[10:60], VALUES[10:60], threshold=0.3, first_position=11),
    ),
    "arcs": (
        ["arcs", FASTA, "--show", 11, 70],
        lambda: rm.plot_arcs(rm.partition(*DATA), VALUES, structure=rm.fold(*DATA), span=(10, 70)),
    ),
    "Markov arcs": (
        ["arcs", FASTA, "--model", "markov"],
        lambda: rm.plot_arcs(
            rm.partition(*DATA, model="markov"), VALUES, structure=predicted(model="markov")
        ),
    ),
    "against the paper's model, with its own defaults": (
        ["comparison", FASTA, "--method", "probknot"],
        lambda: compared(
            predicted(method="probknot"), predicted(model="markov"), ("learned", "Markov")
        ),
    ),
    "against Deigan": (
        ["comparison", FASTA, "--model", "markov"],
        lambda: compared(
            predicted(model="markov"), predicted(model="deigan"), ("Markov", "Deigan")
        ),
    ),
    "against no data": (
        ["comparison", FASTA, "--against", "none"],
        lambda: compared(predicted(), predicted(model="none"), ("learned", "unprobed")),
    ),
    "against a reference": (
        ["comparison", FASTA, "--reference", KNOWN, "--drawing"],
        lambda: compared(predicted(), REFERENCE, ("learned", "reference"), drawing=True),
    ),
    "given against predicted": (
        ["comparison", FASTA, "--structure", KNOWN],
        lambda: compared(REFERENCE, predicted(), ("given", "learned")),
    ),
    "tracks": (["tracks", FASTA], lambda: rm.plot_genome(fold_genome(*DATA))),
    "tracks of another method": (
        ["tracks", FASTA, "--method", "centroid"],
        lambda: rm.plot_genome(fold_genome(*DATA, method="centroid")),
    ),
}


@pytest.mark.parametrize(("arguments", "picture"), CASES.values(), ids=CASES)
def test_the_command_draws_what_the_library_does(tmp_path, arguments, picture):
    output, expected = tmp_path / "command.svg", tmp_path / "library.svg"
    outcome = rnamarkov("plot", *arguments, "--shape", SHAPE, "--title", "", "-o", output)
    assert outcome.status == 0, outcome.err
    picture().save(expected)
    assert output.read_bytes() == expected.read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["profile", FASTA], "--shape"),
        (["structure", FASTA, "--structure", "((..))"], "6 positions for 120"),
        (["structure", KNOWN, "--celsius", 20], "--predict"),
        (["structure", FASTA, "--structure", KNOWN, "--method", "mea"], "no effect"),
        (["arcs", FASTA, "--show", 100, 200], "from 1 to 120"),
        (["arcs", FASTA, "--gamma", 3], "only to --method mea"),
        (["comparison", FASTA], "nothing to compare"),
        (["comparison", FASTA, "--reference", KNOWN, "--against", "none"], "not both"),
    ],
)
def test_refusals(tmp_path, arguments, message):
    outcome = rnamarkov("plot", *arguments, "-o", tmp_path / "a.svg")
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err
    assert not list(tmp_path.iterdir())


def test_only_pictures_names_are_written_to(tmp_path):
    fasta = Path(shutil.copy(FASTA, tmp_path))
    for source, cause in ((FASTA, ".svg, .pdf or .png"), (fasta, "would replace")):
        outcome = rnamarkov("plot", "structure", source, "-o", fasta)
        assert (outcome.status, cause in outcome.err) == (2, True)
        assert fasta.read_bytes() == FASTA.read_bytes()
