"""Folding any number of records in bounded memory, in a way that can be resumed."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np

from rnastructure_markov import __version__
from rnastructure_markov.batch.chunks import DONE, FAILED, SKIPPED, BatchJob, Chunk, Outcome
from rnastructure_markov.batch.identity import VERSION, as_options, resolved_choices
from rnastructure_markov.batch.migration import change_of_model
from rnastructure_markov.batch.store import SUMMARY, BatchStore, holds_old_batch, open_store
from rnastructure_markov.core.errors import InputError, RnaMarkovError, warn
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.execution.mapping import unordered_map
from rnastructure_markov.execution.tasks import chunks_of_work
from rnastructure_markov.folding.options import check_number, chosen_model
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.formats.output import NO_ROOM
from rnastructure_markov.formats.protection import protecting_inputs, will_read
from rnastructure_markov.formats.registry import STRUCTURE_WRITERS
from rnastructure_markov.formats.source import Source
from rnastructure_markov.inputs.catalogue import opened
from rnastructure_markov.inputs.fingerprints import content_of
from rnastructure_markov.inputs.loading import Unloaded, try_profiles
from rnastructure_markov.inputs.options import ReadOptions
from rnastructure_markov.pipelines.folds import refuse_idle_gamma, warn_of_idle_options
from rnastructure_markov.probing.models import (
    NAMED_MODELS,
    load_model,
    resolve_model,
    takes_any_scale,
)

InputPath = str | os.PathLike[str]


@dataclass(frozen=True)
class BatchSummary:
    """How many records ended in each way."""

    done: int
    skipped: int
    failed: int
    resumed: int  # of all those, how many an earlier run had finished


class Batch:
    """The records of a file or folder, and what to do with each. `run` does it, resumably.

    Args:
        input, shape: As for `load_profiles`.
        job: A `BatchJob`, with the options of folding and the files to write.
        replicates, input_format, record, column, position_column, sheet, offset, region, mask,
            normalise, reagent, any_scale, compared, keep_unit_scale, sequence_only, need_sequence,
            longest:
            As for `load_profiles`.

    Raises:
        InputError: An option or a whole file can't be used. A bad record only fails in the summary.

    Example:
        >>> import rnastructure_markov as rm
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "rnas.fa")
        ...     _ = path.write_text(">one\\nGGGAAAUCCC\\n>two\\nGCGCUUCGGCGC\\n")
        ...     rm.Batch(path).run(f"{folder}/results").done
        2
    """

    def __init__(
        self,
        input: InputPath,
        shape: InputPath | None = None,
        job: BatchJob | None = None,
        **reading: Unpack[ReadOptions],
    ) -> None:
        job = job or BatchJob()
        if reagent := job.options.get("reagent"):  # each profile's own reagent replaces the job's
            if reading.get("reagent") not in (None, reagent):
                raise InputError("the job and the batch name different reagents")
            reading["reagent"] = reagent
        self._job = _checked(job, reading.get("reagent"))
        self._input = opened(input)
        self._shape = None if shape is None else opened(shape)
        self._replicates = [opened(path) for path in reading.pop("replicates", ())]
        self._reading = reading
        # What follows from the model is no part of the identity, since the model is.
        if reading.get("any_scale") in (None, _any_scale(self._job)):
            reading.pop("any_scale", None)
        self._content = content_of(self._input, reading.get("reagent"))

    @property
    def expected_records(self) -> int | None:
        """An estimate for a progress bar, if the format allows a quick one."""
        return self._content.records

    def run(
        self,
        folder: InputPath,
        *,
        threads: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> BatchSummary:
        """Write the results to `folder`, or finish those that an earlier run left there.

        The work runs on threads, or on the workers of a Dask scheduler. `progress` is given the
        number of records finished.
        """
        with protecting_inputs():
            return self._run(Path(folder), threads, scheduler, progress)

    def _run(
        self,
        folder: Path,
        threads: int | None,
        scheduler: str | None,
        progress: Callable[[int], None] | None,
    ) -> BatchSummary:
        for source in (self._input, self._shape, *self._replicates):
            if isinstance(source, Source):
                will_read(source.name)  # it was opened before this run began
            elif source and folder.exists() and folder.samefile(source):
                # A rerun would take the results for input.
                raise InputError("the results can't go in a folder of input files", folder)
        job = replace(self._job, as_released=holds_old_batch(folder, self._job.headers))
        # Reading the first chunk finds a wrong file or option before anything is written.
        chunks = self._chunks(job)
        head = list(islice(chunks, 1))
        chunks = chain(head, chunks)
        if first := next((r for c in head for r in c.records if isinstance(r, Profile)), None):
            refuse_idle_gamma(first, job.options_for(first.reagent), job.choice)
            warn_of_idle_options(first, job.options)

        with _advice_if_full(folder), open_store(folder, self._identity(job), job.headers) as store:
            if job.as_released and (change := change_of_model(job.options.get("model"))):
                warn(f"{folder}: {change}")
            if store.finished is not None:
                return _summary(store.finished, resumed=store.finished.total())
            tally = _Tally(progress)
            results = unordered_map(
                job.run,
                tally.unsaved(chunks, store, job),
                if_lost=job.give_up,
                threads=threads,
                scheduler=scheduler,
            )
            with closing(results):
                for result in results:
                    store.save(result)
                    tally.add(sum(result.counts.values()))
            counts = store.join(tally.chunks)
        if len(store.reagents) > 1:
            shares = " and ".join(f"{n} as {r.upper()}" for r, n in sorted(store.reagents.items()))
            warn(
                f"the records got different reagents: {shares}; see the reagent column of "
                f"{SUMMARY}, or set one for all with --reagent"
            )
        return _summary(counts, tally.resumed)

    def _chunks(self, job: BatchJob) -> Iterator[Chunk]:
        derived = cast(ReadOptions, {"any_scale": _any_scale(job)})
        reading = derived | self._reading | {"replicates": self._replicates}
        records = map(_as_record, try_profiles(self._input, self._shape, **reading))
        groups = chunks_of_work(records, job.work_of, job.options)
        return (Chunk(number, group) for number, group in enumerate(groups))

    def _identity(self, job: BatchJob) -> dict[str, Any]:
        settings = {**job.options, **vars(job), **self._reading}
        for name in ("options", "choice", "model", "model_name", "as_released"):
            settings.pop(name, None)
        return {
            VERSION: __version__,
            "input": self._content.checksum,
            "--shape": self._shape
            and content_of(self._shape, self._reading.get("reagent")).checksum,
            "--replicate": [content_of(source).checksum for source in self._replicates],
            **as_options(settings),
            **resolved_choices(
                job.options_for,
                job.choice,
                self._reading.get("reagent"),
                confidence=job.gives_confidence,
                ensemble=(job.probabilities or job.entropy) and not job.as_released,
            ),
        }


class _Tally:
    """Counts chunks and finished records as they pass."""

    def __init__(self, progress: Callable[[int], None] | None) -> None:
        self.chunks = self.resumed = self._records = 0
        self._progress = progress

    def unsaved(self, chunks: Iterator[Chunk], store: BatchStore, job: BatchJob) -> Iterator[Chunk]:
        for chunk in chunks:
            self.chunks += 1
            if (saved := store.saved(chunk.number)) and job.can_reuse(saved, chunk):
                self.resumed += len(chunk.records)
                self.add(len(chunk.records))
            else:
                yield chunk

    def add(self, records: int) -> None:
        self._records += records
        if self._progress:
            self._progress(self._records)


def _any_scale(job: BatchJob) -> bool | None:
    """The reading option of that name, for the model that a probed record gets."""
    if job.as_released and job.options.get("model") is None:
        return None
    return takes_any_scale(chosen_model(job.options, np.zeros(1)))


def _summary(counts: Counter[str], resumed: int) -> BatchSummary:
    return BatchSummary(counts[DONE], counts[SKIPPED], counts[FAILED], resumed)


@contextmanager
def _advice_if_full(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, InputError) as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, OSError):  # closing the file may have failed too
            cause = cause.__context__
        if not (isinstance(cause, OSError) and cause.errno in NO_ROOM):
            raise
        raise RnaMarkovError(
            f"{folder}: {cause.strerror}. Saved results are kept: make room, and run the same "
            "command again"
        ) from None


def _as_record(loaded: Profile | Unloaded) -> Profile | Outcome:
    if isinstance(loaded, Profile):
        return loaded
    return Outcome(loaded.name, SKIPPED if loaded.skipped else FAILED, str(loaded.error))


def _checked(job: BatchJob, reagent: str | None) -> BatchJob:
    """Refuse a bad option once rather than for each record, and keep only what shapes results."""
    if job.format not in STRUCTURE_WRITERS:
        raise InputError(f"unknown format {job.format!r}; choose {', '.join(STRUCTURE_WRITERS)}")
    check_number("min_probability", job.min_probability, 0)
    check_number("min_coverage", job.min_coverage, 0)
    options = job.options.copy()
    options.pop("threads", None)
    options.pop("progress", None)
    model = options.get("model")
    if isinstance(model, str | os.PathLike) and str(model).lower() not in NAMED_MODELS:
        options["model"] = load_model(model)  # workers may not see the file, and it may change
        job = replace(job, model_name=job.model_name or Path(model).name)
    if reagent:
        resolve_model(options.get("model"), reagent)
    trial = options | {"model": "none", "constraints": None, "offsets": None}
    fold("GGGAAACCC", [0.0] * 9, **job.choice, **trial)
    return replace(job, options=options)
