"""Nucleotide letters and their codes."""

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.errors import InputError

LETTERS = "ACGUN"
A, C, G, U, N = range(len(LETTERS))

# X and the IUPAC ambiguity letters are unknown nucleotides, which never pair.
_UNKNOWN = "NXRYSWKMBDHV"
_ACCEPTED = "ACGUT" + _UNKNOWN
_FOREIGN = len(LETTERS)
_CODE_OF = dict(zip(_ACCEPTED, [A, C, G, U, U] + [N] * len(_UNKNOWN), strict=True))
_CODES = bytes(_CODE_OF.get(chr(byte).upper(), _FOREIGN) for byte in range(256))

CAN_PAIR = np.array(
    [[a + b in ["AU", "UA", "CG", "GC", "GU", "UG"] for b in LETTERS] for a in LETTERS]
)


def check_sequence(sequence: str) -> bytes:
    """Refuse anything but a non-empty string of RNA or DNA letters, and return their codes."""
    if not isinstance(sequence, str):
        raise InputError(f"the sequence must be a string, not {type(sequence).__name__}")
    if not sequence:
        raise InputError("the sequence is empty")
    codes = sequence.encode("ascii", "replace").translate(_CODES)
    if _FOREIGN in codes:
        first = codes.index(_FOREIGN)
        raise InputError(
            f"{sequence[first]!r} at position {first + 1} of the sequence is not a nucleotide"
        )
    return codes


def encode(sequence: str) -> npt.NDArray[np.uint8]:
    """Return each nucleotide's index in `LETTERS`, in either case. T reads as U."""
    return np.frombuffer(check_sequence(sequence), np.uint8)
