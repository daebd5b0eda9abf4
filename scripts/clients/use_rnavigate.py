"""Load the programs' output in unmodified RNAvigate, and draw it.

Usage: use_rnavigate.py, in a scratch folder, with RNAvigate installed and the programs on PATH.
"""

import subprocess
from pathlib import Path

import rnavigate
from numpy.testing import assert_allclose, assert_equal

examples = Path(__file__).resolve().parents[2] / "examples"
sequence, profile = examples / "5S.fa", ["-sh", examples / "5S_simulated.shape"]
for command in (
    ["Fold", sequence, "rna.ct", *profile],
    ["partition", sequence, "rna.pfs", *profile],
    ["ProbabilityPlot", "rna.pfs", "rna.dp", "-t"],
    ["ct2dot", "rna.ct", "1", "rna.dbn"],
):
    subprocess.run([*command, "-q"], check=True)

sample = rnavigate.Sample("5S", ss="rna.ct", pairprob={"pairprob": "rna.dp", "sequence": "ss"})
assert_equal(sample.get_data("ss").get_dotbracket(), Path("rna.dbn").read_text().split()[-1])
logs = [float(row.split()[2]) for row in Path("rna.dp").read_text().splitlines()[2:]]
assert_allclose(sample.get_data("pairprob").data["Probability"].sum(), sum(10**-x for x in logs))

plot = rnavigate.plot_arcs([sample], sequence="ss", structure="ss", interactions="pairprob")
plot.save("arcs.png")
print(f"RNAvigate {rnavigate.__version__}: read the structure and {len(logs)} pairs, and drew them")
