"""Formats that are known but not read, so that a refusal can name them."""

import re

from rnastructure_markov.formats.description import Format, Holds


def _foreign(name: str, start: bytes, advice: str = "give the sequence as FASTA") -> Format:
    return Format(
        name.lower(),
        Holds.OTHER,
        test=lambda sample: re.match(start, sample.source.head),
        refusal=f"this is a {name} file; {advice}",
    )


FASTQ = _foreign("FASTQ", rb"@.*\r?\n[A-Za-z]+\r?\n\+")
GENBANK = _foreign("GenBank", rb"LOCUS +\S+ +\d+ bp")
STOCKHOLM = _foreign("Stockholm", rb"# STOCKHOLM")
