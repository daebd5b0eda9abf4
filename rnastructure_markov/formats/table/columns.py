"""Which column of a table holds what."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.table.cells import is_number, is_value

# Headings in lower case, letters and digits only; the earliest in each list wins.
_POSITIONS = (
    *("position", "pos", "seqpos", "fiveprimeoffset", "ntposition", "nucleotideposition"),
    *("nucleotide", "nt", "n", "number", "no", "index", "residue", "i"),
)
_LETTERS = ("base", "nucleotide", "sequence", "seq", "nt", "nuc", "letter", "residue")
_PLAIN_NAMES = ("name", "transcript", "transcriptid", "rna", "id", "gene")
_NAMES = (*_PLAIN_NAMES[:-1], "reference", "ref", "gene", "sequence")
_STRUCTURES = ("dotbracket", "structure")
_NORMALISED = (
    *("normprofile", "normalizedreactivity", "normalisedreactivity", "normreactivity"),
    *("reactivity", "reactivities", "shapereactivity", "dmsreactivity", "shape", "dms", "value"),
)
_RAW = (
    *("hqprofile", "reactivityprofile", "theta", "beta", "rho", "rawreactivity"),
    *("mutationrate", "mutrate", "rate", "mutated", "mutations"),
)
_COUNTS = ("mutated", "mutations")
_DEPTHS = ("informative", "effectivedepth", "depth", "coverage", "covered")
_ERRORS = ("standarderror", "stderr", "stderror", "error", "se", "sem", "reactivityerror")
_SHAPEMAPPER_ERRORS = {
    "normprofile": "normstderr",
    "hqprofile": "hqstderr",
    "reactivityprofile": "stderr",
}
_KNOWN = frozenset(_POSITIONS + _LETTERS + _NORMALISED + _RAW)


@dataclass(slots=True)
class Columns:
    """Column indices, from 0."""

    width: int
    value: int = 0
    position: int | None = None
    letter: int | None = None
    name: int | None = None
    error: int | None = None
    depth: int | None = None  # the value is a count, to be divided by this
    rates: int | None = None
    structure: int | None = None
    raw: bool = False
    reagent: str | None = None
    lower_case_primers: bool = False


def heading_key(heading: str) -> str:
    """Reduce a heading to what identifies it: no case, punctuation or unit in brackets."""
    return re.sub(r"\(.*\)|[^a-z0-9]", "", heading.lower())


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row has no numbers, and names a column that is known."""
    return not any(map(is_number, cells)) and not _KNOWN.isdisjoint(map(heading_key, cells))


def find_columns(header: list[str] | None, rows: list[list[str]], column: str | None) -> Columns:
    """Work out the columns from the header and some rows. `column` picks the values."""
    columns = list(zip_longest(*rows, fillvalue=""))
    if header is None:
        return _without_header(columns, column)
    columns += [()] * (len(header) - len(columns))
    keys = [heading_key(heading) for heading in header]
    kinds = [_kind(cells) for cells in columns]

    def find(headings: Sequence[str], *wanted: str) -> int | None:
        matches = (i for h in headings for i, key in enumerate(keys) if key == h)
        return next((i for i in matches if not wanted or kinds[i] in wanted), None)

    roles = Columns(len(header))
    roles.position = find(_POSITIONS, "whole", "number")
    roles.letter = find(_LETTERS, "letter")
    roles.name = find(_NAMES, "text")
    # Names such as "A" or "1017" look like letters or row numbers, but repeat from row to row.
    short = find(_PLAIN_NAMES, "letter", "whole")
    if roles.name is None and short is not None and _in_runs(columns[short]):
        roles.name = short
    roles.structure = find(_STRUCTURES)
    if roles.letter is None:
        letters = (i for i, kind in enumerate(kinds) if kind == "letter" and i != roles.name)
        roles.letter = next(letters, None)
    if roles.position is None:
        counting = [i for i in range(len(header)) if _counts_up(columns[i], kinds[i])]
        # A column with no heading may be the row index that R and pandas add, from 1 or from 0.
        from_one = (i for i in counting if columns[i][0] != "0")
        roles.position = next((i for i in counting if header[i]), next(from_one, None))

    known = find(_NORMALISED + _RAW)
    if column is not None:
        roles.value = _chosen(column, header)
    elif known is not None and keys.count(keys[known]) == 1:
        roles.value = known
    else:
        taken = (roles.position, roles.name, find(_ERRORS))
        numeric = [i for i in range(len(header)) if kinds[i] in ("whole", "number", "empty")]
        roles.value = _only([i for i in numeric if header[i] and i not in taken], header)
    if column is None and roles.value == roles.position and len(header) > 1:
        return _without_header(columns, None)  # a title such as "SHAPE data", above two columns
    key = keys[roles.value]
    roles.raw = key in _RAW or key.endswith(("rate", "mutations", "mods"))
    roles.reagent = "dms" if key in ("dms", "dmsreactivity") else None
    roles.depth = find(_DEPTHS) if key in _COUNTS else None
    if key in _SHAPEMAPPER_ERRORS:
        roles.error = find([_SHAPEMAPPER_ERRORS[key]])
    elif roles.value == known or known is None:
        roles.error = find(_ERRORS)
    roles.rates = find(["hqprofile"]) if key == "normprofile" else None
    roles.lower_case_primers = not set(keys).isdisjoint(_SHAPEMAPPER_ERRORS)
    return roles


def _without_header(columns: list[tuple[str, ...]], column: str | None) -> Columns:
    roles = Columns(len(columns))
    if len(columns) == 2 and column is None and columns[0][0].isdigit():
        roles.position, roles.value = 0, 1
        return roles
    kinds = {i: _kind(cells[:200]) for i, cells in enumerate(columns) if any(cells)}
    roles.letter = next((i for i, kind in kinds.items() if kind == "letter"), None)
    others = [i for i in kinds if i != roles.letter]
    if len(others) > 1:
        roles.position = others.pop(0)
    if len(others) == 2 and roles.letter == others[1] + 1:  # ShapeMapper's .map
        roles.error, roles.lower_case_primers = others.pop(), True
    numbers = [str(i + 1) for i in range(len(columns))]
    if column is None and len(others) > 1 and kinds[others[-1]] == "whole":
        raise InputError(
            "there are more columns than a position and a value; if decimal commas are mixed "
            "with commas between cells, save the file with semicolons or tabs, or else use --column"
        )
    roles.value = _only(others, numbers) if column is None else _chosen(column, numbers)
    return roles


def _kind(cells: Sequence[str]) -> str:
    """What most of a column's cells are; a stray one is reported when the column is read."""
    filled = [cell for cell in cells if is_number(cell) or not is_value(cell)]
    if not filled:
        return "empty"
    if 2 * sum(map(is_number, filled)) >= len(filled):
        return "whole" if all(map(str.isdigit, filled)) else "number"
    letters = sum(len(cell) == 1 and cell in "ACGUTNacgutn" for cell in filled)
    return "letter" if 2 * letters > len(filled) else "text"


def _in_runs(cells: Sequence[str]) -> bool:
    """Whether equal cells are all neighbours, and most have an equal."""
    runs = sum(1 for _ in groupby(cells))
    return runs == len(set(cells)) and 2 * runs <= len(cells)


def _counts_up(cells: Sequence[str], kind: str) -> bool:
    if kind != "whole" or not all(cell.isdecimal() and len(cell) < 11 for cell in cells):
        return False
    return len(cells) > 1 and list(map(int, cells)) == sorted(set(map(int, cells)))


def _only(candidates: list[int], header: list[str]) -> int:
    if not candidates:
        raise InputError("no column holds reactivities")
    if len(candidates) > 1:
        listed = ", ".join(header[i] for i in candidates[:12])
        raise InputError(f"any of the columns {listed} could be the reactivities; use --column")
    return candidates[0]


def _chosen(column: str, header: list[str]) -> int:
    for same in (str, heading_key):
        matches = [i for i, heading in enumerate(header) if same(heading) == same(column)]
        if len(matches) == 1:
            return matches[0]
    if column in map(str, range(1, len(header) + 1)):
        return int(column) - 1
    raise InputError(f"--column {column} names no one column of: {', '.join(header[:40])}")
