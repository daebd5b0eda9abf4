"""What the installed launchers run: `python -m rnastructure_markov.compat PROGRAM MODEL ...`."""

import gc
import os
import sys

from rnastructure_markov.compat.programs import load, run

name, installed_model, *words = sys.argv[1:]

# Pipelines start these programs thousands of times, so start-up counts. Nothing here uses BLAS,
# whose threads would start with numpy, and nothing that the imports create is garbage.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.disable()
load(name)
gc.freeze()
gc.enable()

sys.exit(run(name, words, installed_model))
