"""RNAstructure's .seq: comments after ";", a title line, then the sequence, closed by 1."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.records import Record, one_line
from rnastructure_markov.formats.source import Readable, Source, as_source


def read_seq(path: Readable) -> Iterator[Profile]:
    """Yield each sequence (nearly always one), letter case kept."""
    return (record.as_sequence() for record in seq_records(as_source(path)))


def seq_records(source: Source) -> Iterator[Record]:
    """Yield each record."""
    lines = (line for line in source.lines() if not line[1].lstrip().startswith(";"))
    found = False
    for title_line, title in lines:
        pieces = []
        for _, text in lines:
            pieces.append("".join(text.split()))
            if pieces[-1].endswith("1"):
                break
        else:
            raise source.error(
                "a .seq file needs a title line, then the sequence with a 1 at its end", title_line
            )
        found = True
        sequence = "".join(pieces)[:-1]
        yield Record(title.strip(), source.name, title_line, sequence, case_matters=True)
    if not found:
        raise source.error("the file holds no sequence")


def write_seq(handle: TextIO, profiles: Iterable[Profile]) -> None:
    """Write each name and sequence."""
    for profile in profiles:
        title = one_line(profile.name).lstrip("; \t") or "untitled"
        handle.write(f";\n{title}\n{profile.sequence}1\n")
