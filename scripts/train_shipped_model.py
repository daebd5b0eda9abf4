"""Regenerate the shipped Markov model from the Weeks set.

rnamarkov data fetch weeks -o weeks
python scripts/train_shipped_model.py weeks
"""

import argparse

from rnastructure_markov.cli.main import main
from rnastructure_markov.probing.markov import SHIPPED_MARKOV

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weeks", help="the folder of the Weeks set")
    main(["train", parser.parse_args().weeks, "--output", str(SHIPPED_MARKOV)])
