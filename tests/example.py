"""The example that the README folds."""

from pathlib import Path

from rnastructure_markov.inputs.loading import load_profile

FOLDER = Path(__file__).resolve().parents[1] / "examples"
FASTA, SHAPE, DBN = FOLDER / "5S.fa", FOLDER / "5S_simulated.shape", FOLDER / "5S.dbn"
ARGUMENTS = (FASTA, "--shape", SHAPE)
_profile = load_profile(FASTA, SHAPE)
SEQUENCE, REACTIVITIES = _profile.sequence, _profile.reactivities
STRUCTURE = DBN.read_text().split()[2]
