"""Run unmodified arnie on the programs in a folder, and compare with the library's results.

Usage: use_arnie.py DIR, with arnie and this package installed, in a scratch folder.
"""

import os
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_equal

import rnastructure_markov as rm

Path("arnie.txt").write_text(f"rnastructure: {sys.argv[1]}\n")
os.environ["ARNIEFILE"] = "arnie.txt"  # read as arnie is imported

from arnie.bpps import bpps  # noqa: E402
from arnie.free_energy import free_energy  # noqa: E402
from arnie.mfe import mfe  # noqa: E402
from arnie.mfe_bootstrap import mfe_bootstrap  # noqa: E402

examples = Path(__file__).resolve().parents[2] / "examples"
sequence = "".join((examples / "5S.fa").read_text().splitlines()[1:])
written = np.loadtxt(examples / "5S_simulated.shape")[:, 1]
reactivities = np.where(written < 0, np.nan, written)  # arnie leaves negative values out
package = {"package": "rnastructure"}


def check_minimum(structure, *profile, **options):
    found = rm.evaluate(sequence, structure, *profile, **options)
    assert_equal(found, rm.fold(sequence, *profile, **options).energy)


check_minimum(mfe(sequence, **package))
check_minimum(mfe(sequence, shape_signal=written, **package), reactivities, model="deigan")
with_dms = mfe(sequence, dms_signal=written, **package)
check_minimum(with_dms, reactivities, reagent="dms", model="learned-1")

marks = ".(.x".ljust(117, ".") + ")".ljust(len(sequence) - 117, ".")
constraints = rm.Constraints(unpaired=[3], pairs=[(1, 117)])
check_minimum(mfe(sequence, constraint=marks, **package), constraints=constraints)

# For ensembles arnie asks for 310 K.
ensemble = rm.partition(sequence, celsius=310 - 273.15, constraints=constraints)
upper = ensemble.probabilities.toarray()
assert_allclose(bpps(sequence, constraint=marks, **package), upper + upper.T, atol=1e-5)
expected = rm.partition(sequence, celsius=310 - 273.15).energy
assert_allclose(free_energy(sequence, **package), expected, atol=1e-3)

np.random.seed(1)
structure, support = mfe_bootstrap(sequence, 2, shape_signal=written, **package)
check_minimum(structure, reactivities, model="deigan")
assert_equal(support.max(), 1)

print(f"arnie {version('arnie')}: mfe, bpps, free_energy and mfe_bootstrap agree with the library")
