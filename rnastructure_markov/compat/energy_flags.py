"""The flags that set energies and constraints, and the library's options for them."""

import os

import numpy as np

from rnastructure_markov.compat.arguments import Arguments, Flag, choice, count, input_file, number
from rnastructure_markov.compat.model_flags import MODEL_FLAGS, chosen_model
from rnastructure_markov.compat.restraints import Restraints
from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError, warn
from rnastructure_markov.folding.options import COLDEST, HOTTEST, LARGEST_MAX_LOOP, EnergyOptions
from rnastructure_markov.folding.parameters import ZERO_CELSIUS
from rnastructure_markov.folding.resources import available_cores
from rnastructure_markov.formats.constraints import read_constraints
from rnastructure_markov.formats.source import Source


def _kelvin(text: str) -> float:
    kelvin: float = number()(text)
    if not COLDEST <= celsius(kelvin) <= HOTTEST:
        hint = f"; if that is Celsius, give {kelvin + ZERO_CELSIUS:g}" * (0 <= kelvin <= 100)
        raise ValueError(
            f"kelvin, from {COLDEST + ZERO_CELSIUS:g} to {HOTTEST + ZERO_CELSIUS:g}{hint}"
        )
    return kelvin


def celsius(kelvin: float) -> float:
    return round(kelvin - ZERO_CELSIUS, 9)


TEMPERATURE = Flag("-t --temperature", "In kelvin.", _kelvin, 310.15)
ALPHABET = Flag("-a --alphabet", "Only rna is supported.", choice("rna"))
ENERGY_FLAGS = (
    TEMPERATURE,
    Flag("-sh --SHAPE", "A file of positions and normalised SHAPE reactivities.", input_file),
    Flag("-sm --SHAPEslope", "Deigan's slope, in kcal/mol.", number(), 1.8),
    Flag("-si --SHAPEintercept", "Deigan's intercept, in kcal/mol.", number(), -0.6),
    Flag("-usm --unpairedSHAPEslope", "The slope for unpaired nucleotides.", number(), 0.0),
    Flag("-usi --unpairedSHAPEintercept", "The intercept for them.", number(), 0.0),
    Flag("--DMS", "A file of DMS reactivities, for this package's DMS model.", input_file),
    Flag("-dso --doubleOffset", "A file of kcal/mol for nucleotides in stacks.", input_file),
    Flag("-sso --singleOffset", "A file of kcal/mol for unpaired nucleotides.", input_file),
    *MODEL_FLAGS,
    ALPHABET,
    Flag("--warn --warnings", "on, err (both to standard error), off.", choice("on", "err", "off")),
)
SEARCH_FLAGS = (
    Flag("-c --constraint", "A constraint file.", input_file),
    Flag("-md --maxdistance", "Pairs i, j need j - i below this.", count(1)),
    Flag("-l --loop", "The largest internal loop or bulge.", count(0, LARGEST_MAX_LOOP), 30),
    Flag("-i --isolated", "Allow isolated pairs."),
    Flag("--threads", "By default 1; under an -smp name, OMP_NUM_THREADS or all cores.", count(1)),
)
UNSUPPORTED = {
    "--disablecoax": "coaxial stacking is always on",
    "--DMSNT": "--DMS applies this package's DMS model",
    "-cmc --CMCT": "the reagents are SHAPE and DMS",
    "-dsh --DSHAPE": "there is no differential SHAPE term; -dso takes any energies",
    "-dsm --DSHAPEslope": "there is no differential SHAPE term; -dso takes any energies",
    "-xo -xs -x --experimentalPairBonus": "energies belong to nucleotides, not to pairs",
}


def energy_options(arguments: Arguments, sequence: str) -> tuple[FloatArray, EnergyOptions]:
    """Return the reactivities and the options for `ENERGY_FLAGS`."""
    if arguments.shape is not None and arguments.dms is not None:
        raise InputError("--SHAPE and --DMS can't be combined")
    reagent = "shape" if arguments.dms is None else "dms"
    path = arguments.shape if reagent == "shape" else arguments.dms
    layers = _read_layers(path, sequence)
    with np.errstate(invalid="ignore"):  # the mean of no values is missing
        reactivities = np.nansum(layers, axis=0) / np.isfinite(layers).sum(axis=0)
    if arguments.shape is not None:
        _warn_of_scale(reactivities, arguments.shape)
    model = chosen_model(arguments, reagent, len(sequence))
    unpaired_line = (arguments.unpairedshapeslope, arguments.unpairedshapeintercept)
    stacked, unpaired = (
        np.nansum(_read_layers(offsets, sequence), axis=0)
        for offsets in (arguments.doubleoffset, arguments.singleoffset)
    )
    if len(layers) > 1 or stacked.any() or unpaired.any() or any(unpaired_line):
        model = Restraints(model, layers, unpaired_line, stacked, unpaired)
    return reactivities, EnergyOptions(
        model=model,
        reagent=reagent,
        slope=arguments.shapeslope,
        intercept=arguments.shapeintercept,
        celsius=celsius(arguments.temperature),
    )


def search_options(arguments: Arguments) -> EnergyOptions:
    """Return the options for `SEARCH_FLAGS`."""
    path = arguments.constraint
    return EnergyOptions(
        constraints=None if path is None else read_constraints(path),
        max_distance=arguments.maxdistance,
        max_loop=arguments.loop,
        isolated=bool(arguments.isolated),
        lowercase_unpaired=True,
        threads=arguments.threads or _default_threads(arguments.program),
    )


def _default_threads(program: str) -> int:
    # Pipelines run the plain programs side by side, and count on one core for each.
    if not program.endswith("-smp"):
        return 1
    wanted = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    cores = available_cores()
    return min(int(wanted) or cores, cores) if wanted.isdecimal() else cores


def _read_layers(path: str | None, sequence: str) -> FloatArray:
    """Return a row with each position's first value, a row with its second value, and so on."""
    length = len(sequence)
    if path is None:
        return np.empty((0, length))
    from rnastructure_markov.formats.placement import first_mismatch
    from rnastructure_markov.formats.shape import read_shape_rows

    source = Source(path)
    if not any(source.lines()):  # clients leave out missing values, even if that is all of them
        warn(f"{source.name} is empty, so it adds no energy")
        return np.empty((0, length))
    rows = read_shape_rows(source)
    assert rows.positions is not None
    if (outside := (rows.positions < 1) | (rows.positions > length)).any():
        row = int(outside.argmax())
        raise rows.error(
            f"position {rows.positions[row]} is outside the sequence, "
            f"which runs from 1 to {length}",
            row,
        )
    if (wrong := first_mismatch(rows, rows.positions - 1, sequence)) is not None:
        position = rows.positions[wrong]
        raise rows.error(
            f"the letter at position {position} isn't the sequence's {sequence[position - 1]}",
            wrong,
        )
    present = np.flatnonzero(~np.isnan(rows.values))
    order = present[np.argsort(rows.positions[present], kind="stable")]
    indices = rows.positions[order] - 1
    earlier = np.arange(len(indices)) - np.searchsorted(indices, indices)
    layers = np.full((earlier.max(initial=0) + 1, length), np.nan)
    layers[earlier, indices] = rows.values[order]
    return layers


def _warn_of_scale(reactivities: FloatArray, path: str) -> None:
    from rnastructure_markov.quality.scale import Scale, ranked, scale_of

    if (scale := scale_of(ranked(reactivities))) in (Scale.TOO_LOW, Scale.TOO_HIGH):
        warn(
            f"{path}: the values are {scale} for normalised reactivities, and are used as given; "
            "`rnamarkov convert --normalise box-plot` rescales them"
        )
