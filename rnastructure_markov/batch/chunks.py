"""Folding one chunk of a batch. This is all that runs on a worker, and it touches no file."""

import io
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import NamedTuple, TextIO, TypeAlias, cast

from rnastructure_markov.batch.migration import released_model
from rnastructure_markov.batch.store import SUMMARY, ChunkResult
from rnastructure_markov.core.errors import RnaMarkovError, TooLargeError
from rnastructure_markov.core.profile import Profile, chemical_of
from rnastructure_markov.core.structure import Prediction
from rnastructure_markov.execution.tasks import room_for, task_options
from rnastructure_markov.folding.choices import Choices, choices_for, model_for
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.folding.options import EnergyOptions, chosen_model
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.folding.task import Task
from rnastructure_markov.formats.dot_bracket import write_rnafold_layout
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.registry import STRUCTURE_WRITERS
from rnastructure_markov.formats.table.writing import write_tsv
from rnastructure_markov.pipelines import result_files
from rnastructure_markov.pipelines.folds import MethodOptions, fold_with_ensemble
from rnastructure_markov.pipelines.result_files import tsv_line
from rnastructure_markov.quality.assessment import Coverage
from rnastructure_markov.quality.signal import signal_of

DONE, SKIPPED, FAILED = "done", "skipped", "failed"
PROBABILITIES, ENTROPY = "probabilities.tsv", "entropy.tsv"

StructureWriter: TypeAlias = Callable[[TextIO, Iterable[NamedStructure]], None]


class Outcome(NamedTuple):
    """A row of the summary."""

    name: str
    status: str
    reason: str = ""
    length: int | None = None
    energy: float | None = None
    ensemble_energy: float | None = None
    notes: str = ""
    reagent: str | None = None
    model: str | None = None
    signal: str | None = None


class Chunk(NamedTuple):
    """Neighbouring records: each is to be folded, or has its outcome already."""

    number: int
    records: list[Profile | Outcome]


@dataclass(frozen=True)
class BatchJob:
    """What a `Batch` does with each record.

    Args:
        options: The options of every folding function, as a dict; `help(fold)` lists them.
        choice: A dict of `fold`'s `method`, `gamma` and `pseudoknots`.
        format: Of the structures: "dbn", "ct", "bpseq" or "json", which has each pair's confidence.
        probabilities, entropy: Whether to write probabilities.tsv, and entropy.tsv.
        min_probability: Less likely pairs aren't written.
        min_coverage: Skip a probed RNA with data for less than this share of its nucleotides.
        max_length: Skip longer RNAs.
        model_name: What the summary calls a model that is given as an object.
        as_released: Go on as release 0.1.0 did, with its models and layouts. `Batch` sets this for
            a folder that that release began.

    Example:
        >>> import rnastructure_markov as rm
        >>> job = rm.BatchJob({"model": "deigan"}, {"method": "mea"}, format="ct", entropy=True)
        >>> job.structures_file
        'structures.ct'
    """

    options: EnergyOptions = field(default_factory=EnergyOptions)
    choice: MethodOptions = field(default_factory=MethodOptions)
    format: str = "dbn"
    probabilities: bool = False
    entropy: bool = False
    min_probability: float = 0.001
    min_coverage: float = 0.0
    max_length: int | None = None
    model_name: str | None = None
    as_released: bool = False

    def options_for(self, reagent: str) -> EnergyOptions:
        """The options of folding for the records of one reagent."""
        options = self.options | {"reagent": reagent}
        if self.as_released:
            options["model"] = released_model(options.get("model"), reagent)
        return options

    def work_of(self, record: Profile | Outcome) -> tuple[str, int]:
        """A record's costliest job, and its length."""
        if isinstance(record, Outcome):
            return "fold", 0
        needs_ensemble = self.probabilities or self.entropy or self.gives_confidence
        return "partition" if needs_ensemble else self._choices_for(record).job, len(record)

    @property
    def gives_confidence(self) -> bool:
        """Whether the structures are written with their pairs' confidence."""
        return self.format == "json" and not self.as_released

    def _choices_for(self, profile: Profile) -> Choices:
        return choices_for(profile, self.options_for(profile.reagent), **self.choice)

    @property
    def structures_file(self) -> str:
        return f"structures.{self.format}"

    @property
    def headers(self) -> dict[str, str]:
        """Each output's first line. The summary comes last, so it marks a finished batch."""
        headers = {self.structures_file: ""}
        if self.probabilities:
            headers[PROBABILITIES] = tsv_line(result_files.PAIR_COLUMNS)
        if self.entropy:
            headers[ENTROPY] = tsv_line(result_files.NUCLEOTIDE_COLUMNS)
        return headers | {SUMMARY: tsv_line(Outcome._fields)}

    def run(self, chunk: Chunk) -> ChunkResult:
        """Fold the chunk. A record that fails is accounted for, and the rest go on."""
        texts = {name: io.StringIO() for name in self.headers}
        writer: StructureWriter = STRUCTURE_WRITERS[self.format]
        if self.as_released and self.format == "dbn":  # the file must go on as it began
            writer = write_rnafold_layout
        outcomes, retry = [], False
        for record in map(self._screened, chunk.records):
            if isinstance(record, Outcome):
                outcomes.append(record)
                continue
            try:
                with room_for(self.work_of(record)[0], record.sequence, self.options):
                    outcomes.append(self._write(texts, writer, record, *self._fold(record)))
            except CancelledError:
                raise
            except Exception as error:
                retry |= isinstance(error, TooLargeError | MemoryError)
                outcomes.append(_failure(record, error))
        return _result(chunk, outcomes, texts, retry)

    def give_up(self, chunk: Chunk, error: Exception) -> ChunkResult:
        """Account for a chunk that no worker could finish."""
        outcomes = [r if isinstance(r, Outcome) else _failure(r, error) for r in chunk.records]
        return _result(chunk, outcomes, {SUMMARY: io.StringIO()}, retry=True)

    def can_reuse(self, saved: ChunkResult, chunk: Chunk) -> bool:
        """Whether a saved result is of these records. Other rules of reading group them anew."""
        rows = [row.split("\t", 2)[:2] for row in saved.texts[SUMMARY].split("\n")[:-1]]
        names = [tsv_line([record.name, DONE]).partition("\t")[0] for record in chunk.records]
        if [name for name, _ in rows] != names:
            return False
        # The release that wrote format 1 also folded some records that are now refused.
        return saved.format != 1 or all(
            (status == DONE) == isinstance(self._screened(record), Profile)
            for (_, status), record in zip(rows, chunk.records, strict=True)
        )

    def _model_for(self, profile: Profile) -> str:
        options = self.options_for(profile.reagent)
        if profile.reactivities is None and model_for(profile, options).needs_profile:
            return "none"
        model = chosen_model(options, profile.reactivities)
        if isinstance(model, str):
            return model.lower()
        return self.model_name or getattr(model, "kind", "") or type(model).__name__

    def _screened(self, record: Profile | Outcome) -> Profile | Outcome:
        if isinstance(record, Outcome):
            return record
        length, reason = len(record), None
        if self.max_length is not None and length > self.max_length:
            reason = f"longer than --max-length {self.max_length}"
        elif record.reactivities is not None:
            coverage = Coverage.of(record)
            measured, probed = coverage.measured, len(coverage.values)
            if measured == 0 or measured < self.min_coverage * probed:
                reason = f"only {measured} of {probed} {coverage.counted} have data"
        return _outcome(record, SKIPPED, reason) if reason else record

    def _fold(self, profile: Profile) -> tuple[Prediction, Ensemble | None]:
        options = task_options(self.options_for(profile.reagent))
        method, gamma, pseudoknots, _ = self._choices_for(profile)
        choice = cast(MethodOptions, {"method": method, "gamma": gamma, "pseudoknots": pseudoknots})
        if self.probabilities or self.entropy:
            prediction, ensemble = fold_with_ensemble(profile, **choice, **options)
            # The chunks that were saved before have probabilities that nothing adjusted.
            return prediction, Task.behind(prediction).ensemble() if self.as_released else ensemble
        return fold(profile, **choice, **options), None

    def _write(
        self,
        texts: dict[str, io.StringIO],
        writer: StructureWriter,
        profile: Profile,
        prediction: Prediction,
        ensemble: Ensemble | None,
    ) -> Outcome:
        if self.gives_confidence:
            structure, lack = result_files.with_confidence(profile, prediction)
        else:
            structure, lack = result_files.named(profile, prediction), None
        notes = (*profile.notes, self._choices_for(profile).note, lack)
        writer(texts[self.structures_file], [structure])
        if ensemble and self.probabilities:
            least = self.min_probability
            result_files.write_pair_rows(texts[PROBABILITIES], profile, ensemble, least)
        if ensemble and self.entropy:
            result_files.write_nucleotide_rows(texts[ENTROPY], profile, ensemble)
        return _outcome(profile, DONE)._replace(
            energy=prediction.energy,
            ensemble_energy=ensemble.energy if ensemble else None,
            notes="; ".join(filter(None, notes)),
            model=self._model_for(profile),
            signal=None if profile.reactivities is None else signal_of(profile),
        )


def _outcome(profile: Profile, status: str, reason: str = "") -> Outcome:
    reagent = None if profile.reactivities is None else profile.reagent
    return Outcome(profile.name, status, reason, len(profile), reagent=reagent)


def _failure(profile: Profile, error: Exception) -> Outcome:
    reason = str(error) if isinstance(error, RnaMarkovError) else repr(error)
    return _outcome(profile, FAILED, reason)


def _result(
    chunk: Chunk, outcomes: list[Outcome], texts: dict[str, io.StringIO], retry: bool
) -> ChunkResult:
    write_tsv(texts[SUMMARY], None, outcomes)
    counts = dict(Counter(outcome.status for outcome in outcomes))
    folded = (each.reagent for each in outcomes if each.reagent and each.status == DONE)
    reagents = dict(Counter(map(chemical_of, folded)))
    written = {name: text.getvalue() for name, text in texts.items()}
    return ChunkResult(chunk.number, written, counts, retry, reagents)
