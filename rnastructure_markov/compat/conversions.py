"""ct2dot and dot2ct. Titles pass through as text."""

from rnastructure_markov.compat.arguments import Arguments, Flag, Program, choice
from rnastructure_markov.compat.files import (
    BRACKET_LAYOUTS,
    read_structure_file,
    write_structure_file,
)
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.records import NamedStructure


def _layout(text: str) -> str:
    by_number = {str(number): name for number, name in enumerate(BRACKET_LAYOUTS, 1)}
    return str(choice(*BRACKET_LAYOUTS)(by_number.get(text, text)))


def _ct2dot(arguments: Arguments) -> None:
    structures = read_structure_file(arguments.input)
    if (wanted := arguments.number).lower() not in ("all", "-1"):
        if not (wanted.isdecimal() and 1 <= int(wanted) <= len(structures)):
            raise InputError(
                f"the structure number must be ALL or from 1 to {len(structures)}, not {wanted!r}",
                arguments.input,
            )
        structures = [structures[int(wanted) - 1]]
    # Up to two spaces part a CT file's title from the length.
    titles = [(entry.title or "").removeprefix(" ").removeprefix(" ") for entry in structures]
    retitled = (
        NamedStructure(title.lstrip("\t"), entry.sequence, entry.structure)
        for title, entry in zip(titles, structures, strict=True)
    )
    write_structure_file(arguments.output, retitled, arguments.format)
    arguments.say("CT file conversion complete.")


def _dot2ct(arguments: Arguments) -> None:
    structures = [
        NamedStructure(entry.title or "", entry.sequence, entry.structure)
        for entry in read_structure_file(arguments.input)
    ]
    write_structure_file(arguments.output, structures)
    arguments.say("Dot bracket file conversion complete.")


CT2DOT = Program(
    "Write a CT file's structure, or ALL of them, in dot-bracket notation.",
    {"input": "CT file", "number": "structure number", "output": "bracket file"},
    (Flag("-f --format", "For several: simple, side, multi or full (1 to 4).", _layout, "multi"),),
    _ct2dot,
)
DOT2CT = Program(
    "Write a dot-bracket file's structures as a CT file.",
    {"input": "bracket file", "output": "CT file"},
    (),
    _dot2ct,
)
