"""Whether the lines under a title are one RNA: not a list, two strands, or a constraint too."""

import re
from itertools import pairwise

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.sequence import check_sequence
from rnastructure_markov.formats.records import Record, strands_refusal
from rnastructure_markov.formats.source import Line, Source, excerpt

_MARKS_ONLY = re.compile(r"[x.|<>()\[\]{}_,:~&+\s-]+", re.IGNORECASE)
# X is also an unknown nucleotide, and a dot an alignment gap, but no sequence has them together.
_CONSTRAINT_SIGN = re.compile(r"[|<>()\[\]{}]|x[._,:~-]|[._,:~-]x", re.IGNORECASE)
_MARKS_AFTER_LETTERS = re.compile(r"\s[x.]*(x\.|\.x)[x.]*\s*$", re.IGNORECASE)
_RUNNING_COUNT = re.compile(r"\s*(\d{1,12})\s")  # starts a line copied from GenBank
_STRAND_BREAK = re.compile(r"(?<=[A-Za-z])\s*[&+/|,;]\s*(?=[A-Za-z])")
_NO_LETTERS = re.compile(r"[^A-Za-z]")
_USUAL_WIDTHS = (50, 60, 70, 80, 100, 120)
# A sequence is spaced for the eye in tens, or in short groups such as codons.
_GROUP, _SHORT_GROUP = 10, 5


def is_sequence(text: str) -> bool:
    """Whether text is nucleotides and nothing else."""
    try:
        check_sequence(text)
    except InputError:
        return False
    return True


def checked_letters(
    source: Source, lines: list[Line], pieces: list[str], record: Record | None = None
) -> str:
    """Join the letters of each line, or raise with the first line that has a foreign one."""
    sequence = "".join(pieces)
    try:
        check_sequence(sequence)
    except InputError as error:
        numbered = zip(lines, pieces, strict=True)
        faulty = (line[0] for line, piece in numbered if piece and not is_sequence(piece))
        fault = f"{record.name!r}: {error}" if record else error
        raise source.error(fault, next(faulty, record.line if record else None)) from None
    return sequence


def constraint_refusal(text: str) -> str:
    """What to say of a constraint that is written under its sequence."""
    return (
        f"{excerpt(text.strip())} is a constraint or structure line, not sequence; take it out, "
        "and give it in a file of its own with --constraints (-c in the compatible programs)"
    )


def is_marks(text: str) -> bool:
    """Whether a line is a constraint or structure, whatever stands around it."""
    return bool(_MARKS_ONLY.fullmatch(text) and _CONSTRAINT_SIGN.search(text))


def refuse_constraint(source: Source, lines: list[Line]) -> None:
    """Raise if any of a sequence's lines is a constraint, as RNAfold -C takes one."""
    marked = [line for line in lines if _MARKS_ONLY.fullmatch(line[1])]
    marks = "".join(bare(text) for _, text in marked)
    one_for_each = 2 * marks.lower().count("x") == sum(len(bare(text)) for _, text in lines)
    if not (one_for_each or _CONSTRAINT_SIGN.search(marks)):
        marked = [line for line in lines if _MARKS_AFTER_LETTERS.search(line[1])]
    for number, text in marked:
        raise source.error(constraint_refusal(text), number)


def bare(text: str) -> str:
    """Return a line's letters and gaps, without spaces, a running count or empty cells."""
    return "".join(_groups(text))


def _groups(text: str) -> list[str]:
    count = _RUNNING_COUNT.match(text)
    return text[count.end() if count else 0 :].rstrip(",; \t").split()


def strand_lengths(text: str) -> tuple[int, ...]:
    """Return the length of each strand, if a mark or an irregular space parts a line's letters."""
    groups = _groups(text)
    pieces = [piece.replace(" ", "") for piece in _STRAND_BREAK.split(" ".join(groups))]
    if len(pieces) > 1:
        return tuple(map(len, pieces))
    sizes = tuple(map(len, groups))
    if len(sizes) < 2 or max(sizes) <= _SHORT_GROUP:
        return ()
    return () if set(sizes[:-1]) == {_GROUP} and sizes[-1] <= _GROUP else sizes


def refuse_strands(source: Source, lines: list[Line]) -> None:
    """Raise if a line holds more than one strand."""
    for number, text in lines:
        lengths = strand_lengths(text)
        if lengths and is_sequence(_NO_LETTERS.sub("", text)):  # and is no prose
            raise source.error(f"{excerpt(text.strip())} {strands_refusal(lengths)}", number)


def is_wrapped(widths: list[int]) -> bool:
    """Whether all lines are as long as the first, but for a last one that may be shorter."""
    return len(set(widths[:-1])) <= 1 and widths[-1] <= widths[0]


def refuse_list(source: Source, lines: list[Line], headed: bool) -> None:
    """Raise unless the lines are plainly one sequence that was wrapped."""
    widths = [len(bare(text)) for _, text in lines]
    if len(widths) < 2:
        return
    counts = [int(found[1]) for _, text in lines if (found := _RUNNING_COUNT.match(text))]
    if len(counts) == len(lines):
        wrapped = [after - before for before, after in pairwise(counts)] == widths[:-1]
    else:
        usual = widths[0] in _USUAL_WIDTHS and widths[-1] < widths[0]
        wrapped = is_wrapped(widths) and (headed or usual)
    if not wrapped:
        odd = next((k for k in range(1, len(widths)) if widths[k] != widths[0]), 1)
        shown = ", ".join(map(str, widths[max(0, odd - 2) : odd + 2]))
        raise source.error(
            f"lines of {shown} letters could be one RNA or an RNA each; put a '>name' line above "
            "each RNA, and keep its letters on one line, or on lines of equal length",
            lines[odd][0],
        )
