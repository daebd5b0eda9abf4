"""How much memory the kernel needs, and the refusal when there isn't that much."""

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.errors import TooLargeError
from rnastructure_markov.core.sequence import CAN_PAIR, LETTERS
from rnastructure_markov.folding.resources import available_memory

# Bytes for each (i, j) within reach, for each that can pair, and for each nucleotide.
_BYTES = {
    "fold": (4, 28, 2_000),
    "suboptimal": (19, 72, 3_300),
    "partition": (35, 112, 5_000),
}
_BYTES_A_THREAD_AND_COLUMN = 16_000
# Below this, finding the limit would cost more than the folding.
_ALWAYS_AVAILABLE = 64 << 20


def memory_needed(codes: npt.NDArray[np.uint8], span: int, job: str, threads: int = 1) -> int:
    """Return an upper estimate, in bytes, for "fold", "suboptimal" or "partition"."""
    return _total(len(codes), span, job, threads, _pairs_within(codes, span))


def check_memory(codes: npt.NDArray[np.uint8], span: int, job: str, threads: int) -> None:
    length = len(codes)
    if _total(length, span, job, threads, length * span) < _ALWAYS_AVAILABLE:
        return
    needed, available = memory_needed(codes, span, job, threads), available_memory()
    if needed > available:
        advice = "a smaller" if span < length else "a limit on how far pairs reach, such as"
        raise TooLargeError(
            f"{length:,} nucleotides need about {needed / 1e9:,.1f} GB of memory, and "
            f"{available / 1e9:,.1f} GB is available; give {advice} --max-distance"
            f"{' 600' * (span == length)} (max_distance in Python)"
        )


def _total(length: int, span: int, job: str, threads: int, pairs: int) -> int:
    per_cell, per_pair, per_nucleotide = _BYTES[job]
    cells = length * span - span * span // 2
    panels = min(threads, span // 96 + 1) * span * _BYTES_A_THREAD_AND_COLUMN
    return cells * per_cell + pairs * per_pair + length * per_nucleotide + panels


def _pairs_within(codes: npt.NDArray[np.uint8], span: int) -> int:
    """The number of (i, j) with 0 < j - i < span whose letters can pair."""
    stops = np.minimum(np.arange(len(codes)) + span, len(codes)) - 1
    total = 0
    for letter in range(len(LETTERS)):
        partners_so_far = np.cumsum(CAN_PAIR[letter][codes])
        total += int((partners_so_far[stops] - partners_so_far)[codes == letter].sum())
    return total
