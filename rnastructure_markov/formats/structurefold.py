"""StructureFold's .react: a line with a transcript's name, then a line of its values."""

import re

from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.rna_lines import layout, named_records


def _is_structurefold(sample: Sample) -> bool:
    """Under another ending, one name over one row of values is as likely to be a title."""
    if sample.headed:
        return False
    kinds = layout(sample.lines)
    fewest = 1 if sample.source.ending == ".react" else 2
    return len(re.findall("[NL]V", kinds)) >= fewest and "VVV" not in kinds


STRUCTUREFOLD = Format(
    "structurefold", Holds.REACTIVITIES, (".react",), _is_structurefold, named_records
)
