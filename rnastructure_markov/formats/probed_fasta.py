"""FASTA whose records also have a line of values, and perhaps a structure.

As in SQUARNA's alignments, such lines above the first ">" serve each record that has none.
"""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from rnastructure_markov.core.structure import UNPAIRED, Structure
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.rna_lines import PADDING, Entry, Kind, kind_of, layout
from rnastructure_markov.formats.source import Source, excerpt, is_comment
from rnastructure_markov.formats.table.cells import is_value
from rnastructure_markov.formats.whole_rna import GAPS, is_value_list

# The end of a sequence or structure, and the start of a line of numbers under it.
_VALUES_UNDER_LETTERS = re.compile(rb"[\r\n]([A-Za-z.()-]{5,})\s*[\r\n]([-\[\d][-\d.,;\sNAan]{20})")


def _is_probed_fasta(sample: Sample) -> bool:
    if not sample.headed:
        return False
    first = next(i for i, text in enumerate(sample.lines) if text.startswith(">"))
    above, below = layout(sample.lines[:first]), layout(sample.lines[first:])
    if re.search("LM*[V?]|NVM*L", below) or (re.search("[VM?]", above) and below[:2] == "NL"):
        return True
    return any(  # the sequence may be wrapped, or the first records may have no values
        kind_of(found[1].decode()) is not Kind.NAME and is_value_list(found[2].decode(), 3)
        for found in _VALUES_UNDER_LETTERS.finditer(sample.source.head)
    )


def probed_fasta_records(source: Source) -> Iterator[Record]:
    """Yield each record without its alignment gaps; a bad one carries its fault."""
    entries = _entries(source)
    shared = next(entries).parts
    shared.pop(Kind.NAME, None)  # titles
    for number, text in shared.get(Kind.LETTERS, ()):
        raise source.error(f"{excerpt(text)} has no '>' line above it", number)
    if (first := next(entries, None)) is None:
        raise source.error("no line starts with '>'")
    for entry in chain([first], entries):
        borrows = Kind.VALUES in shared and Kind.VALUES not in entry.parts
        entry.parts = shared | entry.parts
        record = entry.record(source)
        if record.sequence is None:
            record.fault = source.error(f"{record.name!r} has no sequence", entry.line)
        elif not record.fault:
            _drop_gaps(record, record.sequence)
        if borrows and entry is not first:
            record.notes = ("it takes the values above the first '>', column by column",)
        yield record


def _entries(source: Source) -> Iterator[Entry]:
    """Yield what precedes the first ">", then each record."""
    entry = Entry("", 1)
    for number, text in source.lines():
        if (bare := text.strip(PADDING)).startswith(">"):
            yield entry
            entry = Entry(bare[1:].strip(), number)
        elif bare and not is_comment(text) and not (text[0] == ";" and not is_value_list(text)):
            # The last line of wrapped values may have only one.
            ends_values = Kind.VALUES in entry.parts and is_value(bare) and bare not in GAPS
            entry.add(Kind.VALUES if ends_values else kind_of(text, 2), (number, text))
    yield entry


def _drop_gaps(record: Record, aligned: str) -> None:
    kept = np.flatnonzero([letter not in GAPS for letter in aligned])
    record.sequence = "".join(aligned[i] for i in kept.tolist())
    if record.rows is not None:
        record.rows.values = record.rows.values[kept]
    if record.structure is not None:
        renumbered = np.full(len(aligned), UNPAIRED, np.int32)
        renumbered[kept] = np.arange(len(kept))
        partners = record.structure.partners[kept]
        record.structure = Structure(np.where(partners == UNPAIRED, UNPAIRED, renumbered[partners]))


PROBED_FASTA = Format(
    "probed-fasta", Holds.REACTIVITIES, test=_is_probed_fasta, read=probed_fasta_records
)
