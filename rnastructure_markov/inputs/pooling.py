"""One reagent for a file of several records, from a first pass over its start."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from rnastructure_markov.core.errors import InputError, InputWarning
from rnastructure_markov.formats.records import Record
from rnastructure_markov.formats.registry import Choices, read_records
from rnastructure_markov.formats.source import Readable, Source, shown
from rnastructure_markov.inputs.catalogue import FileCatalogue, peek
from rnastructure_markov.inputs.options import Reading
from rnastructure_markov.inputs.placing import Placed, place_on
from rnastructure_markov.inputs.settling import drop_missing_marks, reagent_in_values

_MOST_READ, _MOST_POOLED, _MOST_VALUES = 5000, 200, 100_000
_FILES_REMEMBERED = 64


def rereadable(path: Readable) -> Readable:
    """Return a pipe as a Source, which can be read twice; anything else as it is."""
    if isinstance(path, Source):
        return path
    file = Path(path)
    piped = path == "-" or (file.exists() and not file.is_file() and not file.is_dir())
    return Source(path) if piped else path


class Pools:
    """Tells each record of reactivities what the records of its file show together.

    The pool is always the file's first records, so that a record gets the same reagent whether
    it is read alone or with the rest.
    """

    def __init__(self, files: list[Readable], reading: Reading, choices: tuple[Choices, Choices]):
        """`files` are those that the user named, the input first; `choices` are as in `Reading`."""
        self._files = {shown(file): file for file in files}
        self._reading, self._choices = reading, choices
        self._reagent_of = lru_cache(_FILES_REMEMBERED)(self._pool)

    def inform(self, holder: Record, data: Record) -> None:
        """Set `pooled_reagent` in the rows of `data`, which lie on the sequence of `holder`."""
        if data.rows is None or data.rows.reagent or self._is_alone(data):
            return
        data.rows.pooled_reagent = self._reagent_of(
            data.path, None if holder is data else holder.path
        )

    def _is_alone(self, data: Record) -> bool:
        """Whether its name shows that it has a file to itself, which spares a second reading."""
        if not data.named:
            return self._reading.record is None
        return data.path not in self._files and Path(data.path).stem == data.name

    def _pool(self, data: str, sequences: str | None) -> str | None:
        pool: list[Placed] = []
        # Whatever is wrong with the files is told when they are read in earnest.
        with warnings.catch_warnings(), suppress(InputError):
            warnings.simplefilter("ignore", InputWarning)
            values = 0
            for placed in islice(self._placed(data, sequences), _MOST_POOLED):
                if self._reading.normalise != "none":
                    drop_missing_marks(placed)
                pool.append(placed)
                if (values := values + len(placed.values)) > _MOST_VALUES:
                    break
        return reagent_in_values(pool).value if pool else None

    def _placed(self, data: str, sequences: str | None) -> Iterator[Placed]:
        """Yield the first records that declare no reagent, unless the file has just one."""
        for_sequences, for_data = self._choices
        own_input = sequences is None and data == next(iter(self._files))
        choices = for_data | for_sequences if own_input else for_data
        only, records = peek(read_records(self._files.get(data, data), **choices))
        if only:
            return
        with ExitStack() as stack:
            holders = None
            if sequences:
                listed = read_records(self._files.get(sequences, sequences), **for_sequences)
                holders = stack.enter_context(closing(FileCatalogue(listed)))
            for record in islice(records, _MOST_READ):
                if record.fault or record.rows is None or record.rows.reagent:
                    continue
                with suppress(InputError):
                    holder: Record | None = record
                    if holders and not record.sequence:
                        holder = holders.only or holders.find(record.name)
                    if holder:
                        yield place_on(holder, record, self._reading.offset)
