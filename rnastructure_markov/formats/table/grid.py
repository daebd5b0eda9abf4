"""A table's headings and cells, as columns to choose from."""

from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.table.cells import is_number, is_value, whole_number
from rnastructure_markov.formats.table.headings import Says, heading_key, meaning

_CELLS_TO_JUDGE = 200
_HEADINGS_SHOWN = 12


class Grid:
    """The columns, by their indices from 0. With no header, they go by their numbers."""

    def __init__(self, header: list[str] | None, rows: list[list[str]]) -> None:
        self.headed = header is not None
        self.columns: list[tuple[str, ...]] = list(zip_longest(*rows, fillvalue=""))
        self.header = header or [""] * len(self.columns)
        self.columns += [("",) * len(rows)] * (len(self.header) - len(self.columns))
        self.keys = [heading_key(heading) for heading in self.header]
        self.says = [meaning(heading) if header else Says.NOTHING for heading in self.header]
        self.kinds = [_kind(cells) for cells in self.columns[: len(self.header)]]

    def label(self, column: int) -> str:
        """The heading, or else the number."""
        return self.header[column] or str(column + 1)

    def listed(self, columns: Sequence[int]) -> str:
        """The first few labels, for a message."""
        more = ", …" * (len(columns) > _HEADINGS_SHOWN)
        return ", ".join(map(self.label, columns[:_HEADINGS_SHOWN])) + more

    def of_kind(self, *kinds: str) -> list[int]:
        """The columns whose cells are "whole", "number", "letter", "text" or "empty"."""
        return [i for i, kind in enumerate(self.kinds) if kind in kinds]

    def saying(self, columns: Iterable[int], *meanings: Says) -> list[int]:
        """Those of the columns whose headings have one of these meanings."""
        return [i for i in columns if self.says[i] in meanings]

    def find(self, keys: Iterable[str], *kinds: str) -> int | None:
        """The column with the earliest of these headings, of any kind unless some are given."""
        matches = (i for wanted in keys for i, key in enumerate(self.keys) if key == wanted)
        return next((i for i in matches if not kinds or self.kinds[i] in kinds), None)

    def chosen(self, option: str, choice: str) -> int:
        """The column that an option names, by its heading or its number."""
        for same in (str, _without_punctuation, heading_key):
            matches = [i for i, heading in enumerate(self.header) if same(heading) == same(choice)]
            if len(matches) == 1 and same(choice):
                return matches[0]
        everything = range(len(self.header))
        if choice in (str(i + 1) for i in everything):
            return int(choice) - 1
        labels = ", ".join(map(self.label, everything[:40]))
        raise InputError(f"{option} {choice} names no one column of: {labels}")


def _without_punctuation(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.lower()))


def _kind(cells: Sequence[str]) -> str:
    """What most of a column's cells are; a stray one is reported when the column is read."""
    filled = list(islice((c for c in cells if is_number(c) or not is_value(c)), _CELLS_TO_JUDGE))
    if not filled:
        return "empty"
    if 2 * len(numbers := list(filter(is_number, filled))) >= len(filled):
        whole = sum(whole_number(cell) is not None for cell in numbers)
        return "whole" if 10 * whole > 9 * len(numbers) else "number"
    letters = sum(len(cell) == 1 and cell in "ACGUTNacgutn" for cell in filled)
    return "letter" if 2 * letters > len(filled) else "text"
