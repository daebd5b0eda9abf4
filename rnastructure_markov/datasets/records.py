"""A probed RNA with its known structure, and a collection of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError, naming
from rnastructure_markov.core.profile import as_reactivities, taken_as
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.core.structure import Structure, pairing_of


@dataclass(frozen=True, eq=False)
class ReferenceRna:
    """A probed RNA with its known structure.

    Args:
        name: Distinct within its dataset.
        family: Cross-validation leaves out the RNAs of a family together.
        sequence, reactivities, reagent: As in a `Profile`.
        reference: The known `Structure`, which may hold pseudoknots.
        nested: The same without them.

    Raises:
        InputError: The lengths differ, or `nested` has crossing pairs.

    Example:
        >>> import rnastructure_markov as rm
        >>> known = rm.Structure.from_dot_bracket("(((...)))")
        >>> rna = rm.ReferenceRna("a", "hairpins", "GGGAAACCC", [0.5] * 9, known, known)
        >>> len(rna)
        9
    """

    name: str
    family: str
    sequence: str
    reactivities: FloatArray
    reference: Structure
    nested: Structure
    reagent: str = "shape"

    def __post_init__(self) -> None:
        with naming(self.name):
            check_sequence(self.sequence)
            reactivities = as_reactivities(self.reactivities, len(self))
            for field in ("reference", "nested"):
                object.__setattr__(self, field, pairing_of(getattr(self, field), len(self)))
            if not self.nested.is_nested:
                raise InputError("the nested structure has crossing pairs")
        object.__setattr__(self, "sequence", self.sequence.upper().replace("T", "U"))
        object.__setattr__(self, "reactivities", reactivities)

    def __len__(self) -> int:
        return len(self.sequence)


class Dataset:
    """RNAs with distinct names, in order. Iterate over it, or index it by name.

    Args:
        rnas: `ReferenceRna` records.

    Raises:
        InputError: There are none, or two have one name.

    Example:
        >>> import rnastructure_markov as rm
        >>> known = rm.Structure.from_dot_bracket("(((...)))")
        >>> rna = rm.ReferenceRna("a", "hairpins", "GGGAAACCC", [0.5] * 9, known, known)
        >>> rm.Dataset([rna]).families
        ['hairpins']
    """

    def __init__(self, rnas: Iterable[ReferenceRna]) -> None:
        self._rnas: dict[str, ReferenceRna] = {}
        for rna in rnas:
            if self._rnas.setdefault(rna.name, rna) is not rna:
                raise InputError(f"{rna.name}: two RNAs of the dataset have this name")
        if not self._rnas:
            raise InputError("the dataset is empty")

    @property
    def families(self) -> list[str]:
        return sorted({rna.family for rna in self})

    def without(self, *families: str) -> Self:
        return type(self)(rna for rna in self if rna.family not in families)

    def only(self, *families: str) -> Self:
        return type(self)(rna for rna in self if rna.family in families)

    def __getitem__(self, name: str) -> ReferenceRna:
        return self._rnas[name]

    def __contains__(self, name: object) -> bool:
        return name in self._rnas

    def __iter__(self) -> Iterator[ReferenceRna]:
        return iter(self._rnas.values())

    def __len__(self) -> int:
        return len(self._rnas)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} RNAs in {len(self.families)} families>"


def check_reagents(dataset: Dataset, accepted: tuple[str, ...], user: str) -> None:
    """Refuse a dataset with data that `user`, a model or an analysis, doesn't take."""
    for rna in dataset:
        if (reagent := taken_as(rna.reagent, accepted)) not in accepted:
            raise InputError(f"{rna.name} has {reagent.upper()} data, which {user} doesn't take")


def shuffled(rna: ReferenceRna, seed: int) -> ReferenceRna:
    """A decoy with no known pairs. Each letter keeps its reactivity."""
    order = np.random.default_rng(seed).permutation(len(rna))
    letters, empty = (
        "".join(rna.sequence[k] for k in order),
        Structure.from_dot_bracket("." * len(rna)),
    )
    name = f"{rna.name}, shuffled {seed}"
    return ReferenceRna(
        name, rna.family, letters, rna.reactivities[order], empty, empty, rna.reagent
    )


def kin(family: str) -> str:
    """The domains of a ribosomal RNA are families, and all are homologous to the whole."""
    return family[:3] if family.startswith(("16S_", "23S_")) else family


def family_folds(dataset: Dataset, count: int) -> list[list[str]]:
    """Deal the families into folds of similar size, by their RNAs' number and length alone."""
    sizes: dict[str, float] = {}
    for rna in sorted(dataset, key=lambda rna: rna.family):
        sizes[kin(rna.family)] = sizes.get(kin(rna.family), 0) + len(rna) ** 0.5
    folds: list[list[str]] = [[] for _ in range(min(count, len(sizes)))]
    for family in sorted(sizes, key=lambda family: -sizes[family]):
        min(folds, key=lambda fold: sum(sizes[member] for member in fold)).append(family)
    return [[family for family in dataset.families if kin(family) in fold] for fold in folds]
