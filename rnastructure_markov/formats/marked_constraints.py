"""Constraints in dot-bracket notation, as RNAfold -C takes them, under any title and sequence."""

import re
from contextlib import suppress

from rnastructure_markov.core.constraints import MarkedConstraints
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.blocks import refuse_data_above
from rnastructure_markov.formats.dot_bracket import read_sequence_lines, without_energy
from rnastructure_markov.formats.sequence_lines import bare, refuse_strands
from rnastructure_markov.formats.source import Line, Source, excerpt, is_comment

_MARKS = re.compile(r"[xX.|<>()\[\]{}_,:~&+-]+")
# Letters are further kinds of bracket, where they stand among the usual ones.
_MARKS_AND_LETTERS = re.compile(r"(?=.*\()(?=.*\.\.)[A-Za-z.|<>()\[\]{}_,:~&+-]+")
_LETTERS = re.compile(r"[ACGUTNXRYSWKMBDHV&+]+", re.IGNORECASE)


def _marks_in(text: str) -> str:
    """Return a line's marks, or nothing if it is another kind of line."""
    marks = "".join(without_energy(text).strip(' \t,;"').split())
    is_marks = _MARKS.fullmatch(marks) or (marks[:1] != ">" and _MARKS_AND_LETTERS.fullmatch(marks))
    return marks if is_marks else ""


def has_marks(source: Source) -> bool:
    """Whether any line is dot-bracket notation."""
    return any(_marks_in(text)[:1] not in ("", ">") for _, text in source.lines())


def read_marked_constraints(source: Source) -> MarkedConstraints:
    """Read the one constraint of a file. `fitted_to` checks it against an RNA."""
    letters, marked = _sort_lines(source)
    marks, line = "".join(_marks_in(text) for _, text in marked), marked[0][0]
    refuse_strands(source, letters)
    sequence = read_sequence_lines(source, letters) if letters else None
    if sequence and len(sequence) != len(marks):
        fault = f"the constraint has {len(marks)} marks for {len(sequence)} nucleotides"
        raise source.error(fault, line)
    try:
        pairs = _forced_pairs(marks)
    except InputError as error:
        raise source.error(error, line) from None
    ends = {k for pair in pairs for k in pair}

    def positions(wanted: str) -> list[int]:
        return [k for k, mark in enumerate(marks) if mark in wanted and k not in ends]

    return MarkedConstraints(
        unpaired=positions("xX"),
        paired=positions("|<>"),
        pairs=pairs,
        opening=tuple(positions("<")),
        closing=tuple(positions(">")),
        length=len(marks),
        sequence=sequence,
    )


def _sort_lines(source: Source) -> tuple[list[Line], list[Line]]:
    """Return the lines of the sequence, and those of the marks."""
    letters: list[Line] = []
    marked: list[Line] = []
    for number, text in source.lines():
        if is_comment(text.lstrip()):
            continue
        titled = text.lstrip().startswith(">")  # nothing lies upstream of the first nucleotide
        if _marks_in(text) and (marked or not titled):
            marked.append((number, text))
        elif not marked and _LETTERS.fullmatch(bare(text)):
            letters.append((number, text))
        elif marked or letters:
            raise source.error(
                f"{excerpt(text.strip())} is not made of the marks . x | < > ( ) [ ] {{ }}; "
                "a constraint file holds one constraint, under any title and sequence",
                number,
            )
        elif not titled:
            refuse_data_above(source, [(number, text)], "'>' line")
    return letters, marked


def _forced_pairs(marks: str) -> list[tuple[int, int]]:
    """< and > give only a partner's side, unless they draw a pseudoknot, as in ct2dot's files."""
    plain = Structure.from_dot_bracket(re.sub("[xX|<>]", ".", marks))
    with suppress(InputError):
        angled = Structure.from_dot_bracket(re.sub("[xX|]", ".", marks))
        if len(angled.layers) > max(1, len(plain.layers)):
            return angled.pairs
    return plain.pairs
