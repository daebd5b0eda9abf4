"""Reading a batch of format 1, which named its model, and had other defaults and fewer columns."""

from collections.abc import Mapping
from typing import Any

from rnastructure_markov.batch.identity import (
    GAMMA,
    METHOD,
    MODEL,
    NO_PROFILE,
    PSEUDOKNOTS,
    VERSION,
)
from rnastructure_markov.core.profile import REAGENTS, chemical_of
from rnastructure_markov.probing.models import ModelLike

SUMMARY_HEADER = "name\tstatus\treason\tlength\tenergy\tensemble_energy\tnotes\n"
_NEW_CELLS = "\tNA\tNA\tNA"  # reagent, model and signal

# What the one release that wrote format 1 shipped. These never change.
_DEFAULTS = {"shape": "markov", "dms": "learned"}
_TAKE_DMS = ("none", "deigan", "learned")
_WEIGHTS = {
    "none": "c438be0ca52a8791d13b67169d86cce928247c46050a1e46bdb8e5e24b4d3ec7",
    "deigan": "6976be9c61e0529744505584fbbb5b8160adede850b3481150617cc3f6b19225",
    "markov": "fcc0ae6b5edd0f5b18607bce90857727955d5a2ff7e95136ed445029f2b51820",
    "dropend": "eb3e079a3e28c0ed44e2225e75811e7c6d7647b849d69edd409ffe562b0bd5ed",
    "combined": "98baf01b3c95427d8ffc9c701eb3371fb9e45221745d0a74e717dd35e256e446",
    "stacks-only": "c114c17f777d8ae7623848edd729adff3150b1edc338787731a99be59965e4b7",
    "likelihood-ratio": "926f1ea84e96144cefab744082a8e519e4decb3213294ee9284cc7f79c1bcb3e",
    "learned": "35d9f4bde043e01e030e5ff59cfbcb1c408d61663e52cb7363e895d6fad5c442",
}
_PENALTIES = "20bc2722aa5ccd5555e824f316c3f429f42da843c450d48037695a263a947682"


def released_model(model: ModelLike | None, reagent: str) -> ModelLike:
    """Return today's name for what a `model` option meant in that release."""
    model = _DEFAULTS[chemical_of(reagent)] if model is None else model
    return "learned-1" if isinstance(model, str) and model.lower() == "learned" else model


def change_of_model(model: ModelLike | None) -> str | None:
    """What to tell a user whose `model` option means something else in a new batch."""
    if model is None:
        kept = "its default models, markov for SHAPE and learned-1 for DMS"
    elif released_model(model, "shape") is not model:
        kept = "its learned model, which is now called learned-1"
    else:
        return None
    return (
        f"an earlier release began this batch, so it goes on with {kept}, and with that "
        "release's defaults for --method and --pseudoknots; a new folder gets today's"
    )


def migrated_identity(old: Mapping[str, Any], current: Mapping[str, Any]) -> dict[str, Any]:
    """Return the identity that format 2 gives the same batch."""
    model = str(old.get(MODEL) or "").lower()
    reagents = [old["--reagent"]] if old.get("--reagent") else REAGENTS
    if not model:
        weights = {each: _WEIGHTS[_DEFAULTS[chemical_of(each)]] for each in reagents}
    elif model in _WEIGHTS:
        taken = (each for each in reagents if each == "shape" or model in _TAKE_DMS)
        weights = dict.fromkeys(taken, _WEIGHTS[model])
    else:  # a checksum already; if the current model has it, it takes the same reagents
        weights = dict.fromkeys(current[MODEL], model)
    kinds = [*weights, NO_PROFILE]
    method, knots = str(old.get(METHOD, "mfe")).lower(), old.get(PSEUDOKNOTS) or False
    return {
        **old,
        VERSION: current[VERSION],
        MODEL: weights,
        METHOD: dict.fromkeys(kinds, method),
        GAMMA: dict.fromkeys(kinds, old.get(GAMMA, 1.0) if method == "mea" else None),
        PSEUDOKNOTS: dict.fromkeys(kinds, _PENALTIES if knots is True else knots),
    }


def migrated_summary_rows(rows: str) -> str:
    """Return a saved chunk's rows with the new columns."""
    return rows.replace("\n", f"{_NEW_CELLS}\n")  # no cell holds a line end
