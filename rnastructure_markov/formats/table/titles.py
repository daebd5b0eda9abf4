"""Where a table starts: its titles, its header and its first row."""

import re

from rnastructure_markov.formats.source import Source, excerpt
from rnastructure_markov.formats.table.cells import (
    CellRow,
    Words,
    filled_length,
    is_number,
    is_value,
)
from rnastructure_markov.formats.table.headings import NEVER_VALUES, Says, is_header, meaning

_FAILED_CELL = re.compile(r"#.+[!?]|[+-]?inf(inity)?$", re.IGNORECASE)


def skip_titles(source: Source, head: list[CellRow]) -> tuple[list[str] | None, list[CellRow]]:
    """Return the header, if there is one, and the rows from the first with data."""
    for index, (_, cells) in enumerate(head):
        above = head[index - 1][1] if index else []
        has_number = any(map(is_number, cells))
        if index and is_header(above) and (has_number or len(cells) == len(above)):
            # Words that outnumber the columns are a title. R leaves its row names unheaded.
            width = max(len(cells) for _, cells in head[index:])
            unheaded = len(cells) - len(above)
            fits = unheaded <= 0 or (unheaded == 1 and all(is_header([cell]) for cell in above[:2]))
            parted = not isinstance(above, Words) and sum(is_header([c]) for c in above) > 1
            if fits and (parted or not any(above[width:])) and not is_header(cells):
                return [""] * unheaded * bool(cells[-1]) + above, head[index:]
        plain = any(cells) and all(is_value(cell) or len(cell) == 1 for cell in cells)
        # A first row with a slip in it is a fault to report, and no title.
        numbered = cells[0].isdigit() and any(len(c) == len(cells) for _, c in head[index + 1 :])
        if (
            (plain and (has_number or all(map(is_value, cells))))
            or numbered
            or _is_under_headings(cells, above)
            or _lost_its_position(cells, head[index + 1 : index + 2])
        ):
            return _unusual_header(source, head[:index], head[index:]), head[index:]
    if not head:
        raise source.error("the file is empty")
    if len(head[-1][1]) > 1 and is_header(head[-1][1]):
        raise source.error("the table has a header but no rows", head[-1][0])
    raise source.error(
        f"{excerpt(' '.join(head[0][1]))} starts no known format, and no rows of numbers follow",
        head[0][0],
    )


def _unusual_header(source: Source, titles: list[CellRow], rows: list[CellRow]) -> list[str] | None:
    """Return the last title, if it heads the columns though it names none that is usual."""
    if not titles or any(map(is_number, above := titles[-1][1])):
        return None
    if not isinstance(above, Words):
        above = above[: filled_length(above)]
    width = max(max(filled_length(cells), len(cells[: len(above)])) for _, cells in rows)
    barred = any(meaning(cell) in NEVER_VALUES for cell in above)
    if len(above) == width and all(above[1:]):
        # One word or two, over values or positions and values, are more often a title.
        numbered = rows[0][1][0].isdecimal() and rows[-1][1][0].isdecimal()
        spaced = isinstance(above, Words)
        return above if barred or width > 2 or (width == 2 and not (spaced and numbered)) else None
    if barred and len(above) > width and meaning(above[0]) in (Says.POSITION, Says.COUNTER):
        raise source.error(
            f"the header has {len(above)} cells, but the rows have {width}; "
            "save the table with tabs or commas between all its cells",
            titles[-1][0],
        )
    return None


def _is_under_headings(cells: list[str], above: list[str]) -> bool:
    """Whether a row is mostly numbers, each under a word, though it has a remark or a slip too."""
    if isinstance(cells, Words) or len(cells) != len(above) or any(map(is_number, above)):
        return False
    return all(above) and 2 * sum(map(is_number, cells)) > len(cells)


def _lost_its_position(cells: list[str], below: list[CellRow]) -> bool:
    """Whether a row has values, and stands where the row before a numbered one should."""
    if not below or len(cells) != len(next_cells := below[0][1]):
        return False
    if len(cells) == 1:
        return is_number(next_cells[0]) and bool(_FAILED_CELL.fullmatch(cells[0]))
    has_values = any(map(is_number, cells[1:])) and all(
        is_value(cell) or len(cell) == 1 for cell in cells[1:]
    )
    # Above row 0 or 1, "replicate 2" is a title. Above row 800 it may be, unlike "inf 0.3".
    return (
        has_values
        and next_cells[0].isdecimal()
        and next_cells[0] not in ("0", "1")
        and (next_cells[0] == "2" or not cells[0].isalpha() or bool(_FAILED_CELL.match(cells[0])))
    )
