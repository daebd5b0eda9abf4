"""SHAPEwarp's queries: a line each for the name, the sequence and the values."""

import re

from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.rna_lines import (
    LONGEST_NAME_OF_LETTERS,
    Kind,
    kind_of,
    layout,
    named_records,
)


def _is_shapewarp(sample: Sample) -> bool:
    """A sequence may also be the title of a table, whose rows follow one another."""
    if sample.headed or not any(
        len(text) > LONGEST_NAME_OF_LETTERS and kind_of(text) is Kind.LETTERS
        for text in sample.lines
    ):
        return False
    kinds = layout(sample.lines)
    return bool(re.match("N*L+M*V", kinds)) and "VV" not in kinds


SHAPEWARP = Format("shapewarp", Holds.REACTIVITIES, test=_is_shapewarp, read=named_records)
