"""RNAstructure's constraint files: sections of positions, each closed by -1."""

import re

from rnastructure_markov.core.constraints import Constraints
from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.source import Readable, Source, as_source, excerpt

SECTION_START = re.compile(r"\s*(DS|SS|Mod|Pairs|FMN|FMS|Forbids)\s*:", re.IGNORECASE)
# arnie writes no line end between a -1 and the next heading.
_TOKEN = re.compile(r"[A-Za-z][\w ]*:|-1(?=[A-Za-z]+:)|[^\s,;]+")
_PAIR_SECTIONS = ("pairs", "forbids")
_MICROARRAY = "microarray constraints:"  # SuperFold ends its files with a count of 0 for these


def read_constraint_sections(path: Readable) -> dict[str, list[int]]:
    """Return the positions under each heading (in lower case), counting from 1."""
    source = as_source(path)
    sections: dict[str, list[int]] = {}
    section, closed = None, False
    for number, text in source.lines():
        if text.lstrip().startswith("#") or (section is None and _is_title(text)):
            continue
        for token in _TOKEN.findall(text):
            if heading := SECTION_START.fullmatch(token):
                section, closed = heading[1].lower().replace("fms", "fmn"), False
                sections.setdefault(section, [])
            elif token.lower() == _MICROARRAY:
                section = _MICROARRAY
            elif section == _MICROARRAY:
                if token != "0":
                    raise source.error("Microarray Constraints aren't supported", number)
            elif section is None or not re.fullmatch(r"-1|0*[1-9]\d{0,8}", token, re.ASCII):
                raise source.error(
                    f"{excerpt(token)} is neither a position under a heading, nor one of "
                    "the headings DS: SS: Mod: Pairs: FMN: Forbids:",
                    number,
                )
            elif token == "-1":
                _check_pairs(source, section, sections[section], number)
                closed = True
            elif closed:
                raise source.error(f"{token} follows the -1 that closes its section", number)
            else:
                sections[section].append(int(token))
    if not sections:
        raise source.error(
            "no constraint heading was found (DS: SS: Mod: Pairs: FMN: Forbids:), "
            "nor a line of dot-bracket marks"
        )
    for section, positions in sections.items():
        _check_pairs(source, section, positions, None)
    return sections


def _is_title(text: str) -> bool:
    return not SECTION_START.match(text) and not re.match(r"\s*(-?\d+\b|\w+:\s*[\d\s-]*$)", text)


def _check_pairs(source: Source, section: str, positions: list[int], line: int | None) -> None:
    if section in _PAIR_SECTIONS and len(positions) % 2:
        raise source.error(f"{positions[-1]} under {section.title()}: has no partner", line)


def read_constraints(path: Readable) -> Constraints:
    """Read a constraint file, RNAstructure's or in dot-bracket notation.

    Positions under Mod: are refused, since they aren't modelled.
    """
    source = as_source(path)
    if not any(SECTION_START.match(text) for _, text in source.lines()):
        # Imported here, as the compatible programs start faster without the other readers.
        from rnastructure_markov.formats import marked_constraints

        if marked_constraints.has_marks(source):
            return marked_constraints.read_marked_constraints(source)
    sections = read_constraint_sections(source)
    if sections.get("mod"):
        raise source.error(
            "the Mod: section (chemical modification) isn't supported; "
            "give the data as reactivities, or list the positions under SS:"
        )

    def positions(section: str) -> tuple[int, ...]:
        return tuple(position - 1 for position in sections.get(section, ()))

    def pairs(section: str) -> tuple[tuple[int, int], ...]:
        ends = positions(section)
        return tuple((min(pair), max(pair)) for pair in zip(ends[::2], ends[1::2], strict=True))

    return Constraints(
        unpaired=positions("ss"),
        paired=positions("ds"),
        pairs=pairs("pairs"),
        forbidden=pairs("forbids"),
        wobble=positions("fmn"),
    )


CONSTRAINTS = Format(
    "constraints",
    Holds.OTHER,
    test=lambda sample: sample.announces(SECTION_START),
    refusal="this file holds constraints, not a sequence, profile or structure",
)
