"""The types of kernel/bindings.cpp. Positions count from 0, and energies are in kcal/mol."""

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from rnastructure_markov.core.arrays import FloatArray, IndexArray

_Codes: TypeAlias = npt.NDArray[np.uint8]
# Starts, ends and a value for each pair, in order of start, then end.
_PairValues: TypeAlias = tuple[IndexArray, IndexArray, FloatArray]
# Is told what fraction of the work is done, and may raise to stop it.
_Progress: TypeAlias = Callable[[float], None] | None

class Kernel(ModuleType):
    """The module of any instruction set. It is a class so that a function can return it."""

    has_asserts: bool

    class Parameters:
        def __init__(self, arrays: Mapping[str, FloatArray], /) -> None: ...

    class Problem:
        def __init__(
            self,
            parameters: Kernel.Parameters,
            rules: int,
            letters: _Codes,
            terms: FloatArray,
            span: int,
            max_loop: int,
            isolated: bool,
            partners: IndexArray,
            demands: _Codes,
            forbidden: Sequence[tuple[int, int]],
            /,
        ) -> None: ...
        @property
        def magnitudes(self) -> tuple[int, float, float, int]:
            """The largest term's position and size, the largest unpaired one, and steps a kcal."""

    class BestByPair:
        """The best structure that holds any given pair."""

        def __init__(self, problem: Kernel.Problem, threads: int, progress: _Progress) -> None: ...
        def minimum(self) -> float: ...
        def pairs_within(self, kcal: float, /) -> _PairValues:
            """The pairs that cost at most this much above the minimum, and what each costs."""
        def best(self) -> IndexArray: ...
        def best_with(self, i: int, j: int, /) -> IndexArray: ...

    @staticmethod
    def usable_instruction_sets() -> list[str]: ...
    @staticmethod
    def constants() -> dict[str, int]:
        """The numbers that Python has its own copies of, by their C++ names."""
    @staticmethod
    def minimise(
        problem: Kernel.Problem, with_loops: bool, threads: int, progress: _Progress
    ) -> tuple[IndexArray, FloatArray]:
        """The best structure's partners, empty if the constraints allow no structure.

        With them comes what `evaluate` gives if `with_loops`, or else each suffix's minimum energy.
        """
    @staticmethod
    def sum_ensemble(
        problem: Kernel.Problem,
        shifts: FloatArray | None,
        probabilities: bool,
        samples: int,
        seed: int,
        threads: int,
        progress: _Progress,
    ) -> tuple[FloatArray, _PairValues, IndexArray] | None:
        """Each suffix's ensemble energy, the pair probabilities, and the samples end to end.

        None if the shifts let a weight out of range. Without shifts, the sums run in log space.
        """
    @staticmethod
    def evaluate(problem: Kernel.Problem, partners: IndexArray, /) -> FloatArray:
        """Each loop's energy at its closing pair's start, then the exterior loop's."""
    @staticmethod
    def heaviest_nested(
        length: int, starts: IndexArray, ends: IndexArray, values: FloatArray, /
    ) -> IndexArray:
        """The partners of the nested subset of the pairs that has the largest sum of values."""
