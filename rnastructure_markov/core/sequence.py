"""Nucleotide letters and their codes."""

import re

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.errors import InputError

LETTERS = "ACGUN"
A, C, G, U, N = range(len(LETTERS))

# X and the IUPAC ambiguity letters are unknown nucleotides, which never pair.
_UNKNOWN = "NXRYSWKMBDHV"
_ACCEPTED = "ACGUT" + _UNKNOWN
_FOREIGN = re.compile(f"[^{_ACCEPTED}{_ACCEPTED.lower()}]")
_CODES = bytes.maketrans(
    (_ACCEPTED + _ACCEPTED.lower()).encode(), bytes([A, C, G, U, U] + [N] * len(_UNKNOWN)) * 2
)

CAN_PAIR = np.array(
    [[a + b in ["AU", "UA", "CG", "GC", "GU", "UG"] for b in LETTERS] for a in LETTERS]
)


def check_sequence(sequence: str) -> None:
    """Refuse anything but a non-empty string of RNA or DNA letters, in either case."""
    if not isinstance(sequence, str):
        raise InputError(f"the sequence must be a string, not {type(sequence).__name__}")
    if not sequence:
        raise InputError("the sequence is empty")
    if foreign := _FOREIGN.search(sequence):
        raise InputError(
            f"{foreign.group()!r} at position {foreign.start() + 1} of the sequence "
            "is not a nucleotide"
        )


def encode(sequence: str) -> npt.NDArray[np.uint8]:
    """Return each nucleotide's index in `LETTERS`. T reads as U."""
    check_sequence(sequence)
    return np.frombuffer(sequence.encode("ascii").translate(_CODES), dtype=np.uint8)
