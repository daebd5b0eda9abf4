"""Files in which each record starts with a ">" line: FASTA, dot-bracket and many profiles."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.source import Line, Source, excerpt, is_comment, numbered_lines
from rnastructure_markov.formats.table.cells import is_number, is_value, split_row

_HEADER_MARK = re.compile(r"\n[ \t]*>")
_LETTERS_OR_MARKS = re.compile(
    r"^[ACGUTNX\s.|<>()\[\]{}&-]+$|[ACGUTN]{12}|[.()]{4}[.()x|]*[()]|[()][.()]{4}", re.IGNORECASE
)


class Block(NamedTuple):
    """A ">" line and the text under it."""

    line: int | None  # that of the ">", if the file has one
    title: str
    text: str

    @property
    def first_line(self) -> int:
        """The number of the first line of `text`."""
        return (self.line or 0) + 1

    def lines(self) -> list[Line]:
        """The lines under the title, comments left out."""
        lines = numbered_lines(self.text, self.first_line)
        return [line for line in lines if line[1][0] != ";" and not is_comment(line[1])]

    def record(self, source: Source) -> Record:
        """Start this block's record; one with no name takes the file's."""
        name = self.title.strip(" \t,;")  # a spreadsheet pads the line with empty cells
        return Record(name or source.stem, source.name, self.line or 1, named=bool(name))


def headed_blocks(source: Source) -> Iterator[Block]:
    """Yield each block. A file with no ">" line is one block with no title."""
    texts = _split_at_headers(source)
    preamble = Block(None, "", next(texts))
    line = preamble.text.count("\n")
    preamble = preamble._replace(text=preamble.text[1:])
    headed = False
    for text in texts:
        if not headed:
            refuse_data_above(source, preamble.lines(), "'>' line")
        headed = True
        title, _, body = text.partition("\n")
        yield Block(line + 1, title, body)
        line += text.count("\n") + 1
    if not headed:
        if not preamble.lines():
            raise source.error("the file is empty")
        yield preamble


def refuse_data_above(source: Source, lines: list[Line], header: str) -> None:
    """Raise if lines outside any record hold letters, marks or values, and so are no title."""
    for number, text in lines:
        cells = split_row(text)
        numbers = sum(map(is_number, cells))
        words = sum(len(cell) > 1 and not is_value(cell) for cell in cells)
        if _LETTERS_OR_MARKS.search(text.strip(' \t,;"')) or numbers > 2 * words:
            raise source.error(
                f"{excerpt(text)} has no {header} above it, and is no title; "
                "move it or take it out (reactivities go in a file of their own, with --shape)",
                number,
            )


def _split_at_headers(source: Source) -> Iterator[str]:
    """Yield a line end with what precedes the first ">", then what follows each ">"."""
    pieces: list[str] = []
    for chunk in source.chunks():
        first, *others = _HEADER_MARK.split("\n" + chunk.removesuffix("\n"))
        pieces.append(first)
        for text in others:
            yield "".join(pieces)
            pieces = [text]
    yield "".join(pieces)
