"""MaxExpect, ProbKnot, ProbablePair, stochastic and EnsembleEnergy"""

import math
from dataclasses import replace

from rnastructure_markov.compat.arguments import Arguments, Flag, Program, count, number
from rnastructure_markov.compat.energy_flags import ALPHABET, TEMPERATURE, celsius
from rnastructure_markov.compat.files import write_structure_file
from rnastructure_markov.compat.partition import SEQUENCE, read_ensemble
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.folding.accuracy import most_accurate
from rnastructure_markov.formats.records import NamedStructure

_TO_CT = {"input": "input file", "output": "CT file"}
_PROBABLE_LEVELS = (0.99, 0.97, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5)


def _max_expect(arguments: Arguments) -> None:
    title, ensemble = read_ensemble(arguments)
    found = most_accurate(
        ensemble,
        gamma=arguments.gamma,
        count=arguments.structures,
        percent=arguments.percent,
        window=arguments.window,
    )
    # RNAstructure puts the whole part of the score where it keeps an energy in tenths.
    structures = (
        NamedStructure(title, ensemble.sequence, structure, math.floor(score + 1e-9) / 10)
        for structure, score in found
    )
    write_structure_file(arguments.output, structures)
    arguments.say("Calculation of maximum expected accuracy structures complete.")


def _prob_knot(arguments: Arguments) -> None:
    title, ensemble = read_ensemble(arguments)
    starts, ends, probabilities = ensemble.pairs
    must_pair = ensemble.task.restrictions.demands.astype(bool)
    kept = (probabilities >= arguments.threshold) | must_pair[starts] | must_pair[ends]
    likely = replace(ensemble, pairs=(starts[kept], ends[kept], probabilities[kept]))
    structure = likely.probknot(arguments.minimum, arguments.iterations).pairing
    write_structure_file(arguments.output, [NamedStructure(title, ensemble.sequence, structure)])
    arguments.say("Calculation of ProbKnot structure complete.")


def _probable_pair(arguments: Arguments) -> None:
    if 0 < arguments.threshold < 0.5:
        raise InputError("--threshold must be 0, or from 0.5 to 1: less likely pairs can conflict")
    title, ensemble = read_ensemble(arguments)
    starts, ends, probabilities = ensemble.pairs
    structures = []
    for level in [arguments.threshold] if arguments.threshold else _PROBABLE_LEVELS:
        kept = probabilities >= max(level - 1e-9, 0.5 + 1e-9)
        pairs = zip(starts[kept].tolist(), ends[kept].tolist(), strict=True)
        label = f" {'>' if level == 0.5 else '>='}{100 * level:g}% probable pairs "
        structures.append(
            NamedStructure(
                title if arguments.threshold else label + title,
                ensemble.sequence,
                Structure.from_pairs(len(ensemble.sequence), pairs),
            )
        )
    write_structure_file(arguments.output, structures)
    arguments.say("Calculation of probable structures complete.")


def _stochastic(arguments: Arguments) -> None:
    title, ensemble = read_ensemble(arguments)
    samples = ensemble.sample(arguments.ensemble, arguments.seed)
    structures = (NamedStructure(title, ensemble.sequence, sample.pairing) for sample in samples)
    write_structure_file(arguments.output, structures)
    arguments.say("Stochastic sampling complete.")


def _ensemble_energy(arguments: Arguments) -> None:
    kelvin = arguments.temperature
    if kelvin is not None and not arguments.sequence:
        raise InputError("--temperature needs --sequence; a .pfs file has that of its partition")
    arguments.quiet = arguments.quiet or arguments.silent
    _, ensemble = read_ensemble(arguments, celsius(kelvin or TEMPERATURE.default))
    # Clients take the energy from the fourth line.
    arguments.say("Calculating ensemble energy...done.\n")
    print(f"Ensemble energy for {arguments.input}: {ensemble.energy:g} kcal/mol")
    arguments.say("\nEnsemble energy calculation complete.")


MAX_EXPECT = Program(
    "Predict structures of maximum expected accuracy. Each ENERGY is a tenth of the score.",
    _TO_CT,
    (
        Flag("-g --gamma", "The weight of pairs.", number(0), 1),
        Flag("-s --structures", "The most structures to write.", count(1), 1000),
        Flag("-p --percent", "Their largest distance from the best score.", number(0), 50),
        Flag("-w --window", "How much they must differ.", count(0), 5),
        SEQUENCE,
        ALPHABET,
    ),
    _max_expect,
)
PROB_KNOT = Program(
    "Pair the nucleotides that are each other's likeliest partner. Pairs may cross.",
    _TO_CT,
    (
        Flag("-i --iterations", "Rounds among the nucleotides still unpaired.", count(1), 1),
        Flag("-m --minimum", "The shortest helix.", count(1), 3),
        Flag("-t --threshold", "The lowest probability of a pair.", number(0, 1), 0),
        SEQUENCE,
        ALPHABET,
    ),
    _prob_knot,
    {"--ensemble": "give the .pfs file, not structures sampled from it"},
)
PROBABLE_PAIR = Program(
    "Write the pairs whose probability reaches a threshold.",
    _TO_CT,
    (
        Flag("-t --threshold", "From 0.5 to 1; 0 gives eight, from 0.99 to 0.5.", number(0, 1), 0),
        SEQUENCE,
        ALPHABET,
    ),
    _probable_pair,
)
STOCHASTIC = Program(
    "Draw structures with their Boltzmann probabilities.",
    _TO_CT,
    (
        Flag("-e --ensemble", "The number of structures.", count(1), 1000),
        Flag("-s --seed", "The same seed gives the same structures.", count(0), 1234),
        SEQUENCE,
        ALPHABET,
    ),
    _stochastic,
)
ENSEMBLE_ENERGY = Program(
    "Print the ensemble free energy.",
    {"input": "input file"},
    (
        Flag("-s --silent", "Print the result alone."),
        SEQUENCE,
        TEMPERATURE._replace(help="In kelvin, with --sequence. [default: 310.15]", default=None),
        ALPHABET,
    ),
    _ensemble_energy,
)
