"""Any other table with a row a nucleotide: ViennaRNA's, SEISMIC-RNA's, or a lab's own."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TextIO

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.table.reading import TABLE_CHOICES, table_records
from rnastructure_markov.formats.table.writing import write_tsv


def _write(handle: TextIO, profiles: Iterable[Profile], separator: str) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for profile in profiles:
            errors = profile.standard_errors
            for i, value in enumerate(profile.values_or_missing().tolist()):
                error = None if errors is None else errors[i]
                yield profile.name, i + profile.start, profile.sequence[i], value, error

    header = ["name", "position", "base", "reactivity", "standard_error"]
    write_tsv(handle, header, rows(), separator=separator)


_READ = Format("", Holds.REACTIVITIES, read=table_records, choices=TABLE_CHOICES, preference=5)
CSV = _READ._replace(name="csv", endings=(".csv",), write=partial(_write, separator=","))
TSV = _READ._replace(name="tsv", endings=(".tsv",), write=partial(_write, separator="\t"))
TABLE = _READ._replace(name="table", endings=(".dat", ".txt"), test=lambda _: True, preference=99)
