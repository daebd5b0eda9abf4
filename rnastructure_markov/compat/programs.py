"""The table of programs, and running one."""

import warnings
from collections.abc import Sequence
from importlib import import_module

from rnastructure_markov import __version__
from rnastructure_markov.cli.messages import BAD_INPUT, note, plain_messages
from rnastructure_markov.compat.arguments import Program
from rnastructure_markov.formats.protection import protecting_inputs, will_replace

FAILURE = 1  # RNAstructure's status for every kind of bad input
# Clients compare the first number that --version prints with the release that they need.
INTERFACE_VERSION = "6.5"

# Each name, and where its `Program` is. A run imports only its own module.
PROGRAMS = {
    "Fold": "fold.FOLD",
    "Fold-smp": "fold.FOLD",
    "partition": "partition.PARTITION",
    "partition-smp": "partition.PARTITION",
    "ProbabilityPlot": "probability_plot.PROBABILITY_PLOT",
    "MaxExpect": "ensembles.MAX_EXPECT",
    "ProbKnot": "ensembles.PROB_KNOT",
    "ProbablePair": "ensembles.PROBABLE_PAIR",
    "stochastic": "ensembles.STOCHASTIC",
    "EnsembleEnergy": "ensembles.ENSEMBLE_ENERGY",
    "efn2": "energies.EFN2",
    "RemovePseudoknots": "energies.REMOVE_PSEUDOKNOTS",
    "ct2dot": "conversions.CT2DOT",
    "dot2ct": "conversions.DOT2CT",
    "scorer": "scorer.SCORER",
}


def load(name: str) -> Program:
    module, attribute = PROGRAMS[name].split(".")
    program: Program = getattr(import_module(f"{__package__}.{module}"), attribute)
    return program


def run(name: str, words: Sequence[str], installed_model: str = "deigan") -> int:
    """Run one command line, and return its exit status."""
    program = load(name)
    if not words:
        note(program.usage(name))
        return FAILURE
    try:
        with plain_messages(), protecting_inputs():
            arguments = program.parse(name, words)
            if arguments.help:
                print(program.usage(name))
            elif arguments.version:
                print(
                    f"{name}: Version {INTERFACE_VERSION} interface.\n"
                    f"This is not RNAstructure. It is rnastructure-markov {__version__}, an "
                    "independent program that takes the same arguments.\n"
                    f"Model for SHAPE data: {installed_model}"
                )
            else:
                if getattr(arguments, "warnings", None) == "off":
                    warnings.simplefilter("ignore")
                arguments.installed_model = installed_model
                if (output := getattr(arguments, "output", "-")) != "-":
                    will_replace(output)
                program.action(arguments)
    except SystemExit as stop:
        return FAILURE if stop.code == BAD_INPUT else int(stop.code or 0)
    return 0
