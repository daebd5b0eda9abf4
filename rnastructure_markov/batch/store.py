"""A batch's folder: finished chunks are saved one by one, and joined in order at the end.

DIR/summary.tsv ...         appear only when every chunk is there
DIR/.batch/state.json       the inputs and options, and the counts once finished
DIR/.batch/chunks/N.json    one chunk's share of each output
"""

import fcntl
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rnastructure_markov.batch import migration
from rnastructure_markov.batch.identity import MODEL, PSEUDOKNOTS, differences
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.output_folder import OutputFolder

FORMAT_VERSION = 2
SUMMARY = "summary.tsv"
_STATE, _CHUNKS = ".batch/state.json", ".batch/chunks"
_CHUNK_FILES = "[0-9]" * 7 + "*.json"


@dataclass(frozen=True)
class ChunkResult:
    """The outcome of a run of neighbouring records."""

    number: int
    texts: dict[str, str]  # by the name of the output file
    counts: dict[str, int]  # records, by status
    retry: bool = False  # something failed for want of memory, which another run may have
    reagents: dict[str, int] = field(default_factory=dict)  # folded profiles, by reagent
    format: int = FORMAT_VERSION  # in which it was saved


class BatchStore:
    """Use `open_store`.

    Attributes:
        finished: The records' count by status, if an earlier run finished the batch.
        old_layout: The batch began in format 1, so its structures keep that one's layout.
        reagents: After `join`, the count of folded profiles by reagent.
    """

    def __init__(self, folder: Path, identity: Mapping[str, Any], headers: Mapping[str, str]):
        self._folder = folder
        self._chunks = folder / _CHUNKS
        self._state_file = folder / _STATE
        self._identity = dict(identity)
        self._headers = headers
        self._output = OutputFolder(
            folder, "batch", unrecorded=self._outputs_of_format_1, drafts=self._chunks
        )
        self._was_finished = False
        self.finished: Counter[str] | None = None
        self.old_layout = False
        self.reagents: Counter[str] = Counter()

    def check(self) -> dict[str, int] | None:
        """Refuse a folder that this batch can't use; return the counts if it had finished."""
        counts = None
        if os.path.lexists(self._state_file):
            counts = self._read_state()
        elif stray := next(self._chunks.glob("*"), None):
            raise InputError("no known batch wrote this file; choose another folder", stray)
        self._output.claim(self._headers)
        return counts

    def start(self) -> None:
        """Begin or resume."""
        counts = self.check()
        if counts is not None and all((self._folder / name).exists() for name in self._headers):
            self.finished = Counter(counts)
            self._remove_chunks()
            return
        self._write_state(None)
        self._chunks.mkdir(exist_ok=True)
        self._remove(".*.tmp")

    def _read_state(self) -> dict[str, int] | None:
        try:
            state = json.loads(self._state_file.read_bytes())
            if state["format"] not in (1, FORMAT_VERSION):
                raise self._refusal("its batch was started by another version of this program")
            stored, counts = dict(state["identity"]), state["finished"]
            if counts is None and not _has_results(self._folder, self._headers):
                return None
            self._was_finished = counts is not None
            self.old_layout = _began_in_format_1(state)
            if state["format"] == 1:
                stored = migration.migrated_identity(stored, self._identity)
            counts = None if counts is None else dict(counts)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            raise self._refusal("its .batch/state.json is damaged") from None
        if changed := differences(stored, self._identity):
            reason = f"its results come from a batch with another {', '.join(changed)}"
            if self.old_layout:
                reason += "; an earlier release began it, and it needs the options given then"
            elif {MODEL, PSEUDOKNOTS}.intersection(changed):
                reason += "; an upgrade can change shipped weights and defaults too"
            raise self._refusal(reason)
        return counts

    def _outputs_of_format_1(self) -> Iterable[str]:
        """That format kept no record of its files. It wrote them all at once, the summary last."""
        if self.old_layout and not self._was_finished:
            with suppress(OSError), (self._folder / SUMMARY).open(errors="replace") as summary:
                return self._headers if summary.readline() == migration.SUMMARY_HEADER else ()
        return self._headers if self.old_layout and self._was_finished else ()

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{reason}; choose another folder", self._folder)

    def _write_state(self, finished: Counter[str] | None) -> None:
        state = {
            "format": FORMAT_VERSION,
            "identity": self._identity,
            "old_layout": self.old_layout,
            "finished": finished,
        }
        with atomic_write(self._state_file) as handle:
            json.dump(state, handle, indent=1)
            handle.flush()
            os.fsync(handle.fileno())

    def _remove(self, *patterns: str) -> None:
        for pattern in patterns:
            for path in self._chunks.glob(pattern):
                path.unlink()

    def _remove_chunks(self) -> None:
        # Format 1 drafted the outputs here, under their own names.
        self._remove(_CHUNK_FILES, ".*.tmp", *(self._headers if self.old_layout else ()))
        with suppress(OSError):
            self._chunks.rmdir()

    def _chunk_file(self, number: int) -> Path:
        return self._chunks / f"{number:07}.json"

    def _load(self, number: int) -> ChunkResult:
        result = ChunkResult(**{"format": 1} | json.loads(self._chunk_file(number).read_bytes()))
        if result.format == 1:
            result.texts[SUMMARY] = migration.migrated_summary_rows(result.texts[SUMMARY])
        return result

    def saved(self, number: int) -> ChunkResult | None:
        """Return a chunk, unless it is absent, to be retried, or torn by a power cut."""
        try:
            result = self._load(number)
        except (FileNotFoundError, ValueError, TypeError, KeyError):
            return None
        return None if result.retry else result

    def save(self, result: ChunkResult) -> None:
        with atomic_write(self._chunk_file(result.number)) as handle:
            handle.write(json.dumps(vars(result)))

    def join(self, chunk_count: int) -> Counter[str]:
        """Write the outputs, and return the records' count by status.

        The chunks go only once the outputs are safely on disk, and stay if any is to be retried.
        """
        counts: Counter[str] = Counter()
        retry = False
        with self._output, ExitStack() as stack:
            handles = {
                name: stack.enter_context(self._output.write(name)) for name in self._headers
            }
            for name, handle in handles.items():
                handle.write(self._headers[name])
            for result in map(self._load, range(chunk_count)):
                for name, text in result.texts.items():
                    handles[name].write(text)
                counts.update(result.counts)
                self.reagents.update(result.reagents)
                retry |= result.retry
            for handle in handles.values():
                handle.flush()
                os.fsync(handle.fileno())
        if not retry:
            self._write_state(counts)
            self._remove_chunks()
        return counts


def _has_results(folder: Path, outputs: Iterable[str]) -> bool:
    written = any((folder / name).exists() for name in outputs)
    return written or any((folder / _CHUNKS).glob(_CHUNK_FILES))


def _began_in_format_1(state: Mapping[str, Any]) -> bool:
    return bool(state["format"] == 1 or state["old_layout"])


def holds_old_batch(folder: Path, outputs: Iterable[str]) -> bool:
    """Whether a batch that began in format 1 has got anywhere in this folder."""
    try:
        state = json.loads((folder / _STATE).read_bytes())
        begun = state["finished"] is not None or _has_results(folder, outputs)
        return begun and _began_in_format_1(state)
    except (OSError, ValueError, KeyError, TypeError):  # `open_store` says what is wrong
        return False


@contextmanager
def open_store(
    folder: Path, identity: Mapping[str, Any], headers: Mapping[str, str]
) -> Iterator[BatchStore]:
    """Lock a folder for one batch.

    `identity` is all that the results depend on, as JSON values. `headers` has each output's name
    and first line, in the order in which the files are to appear.
    """
    store = BatchStore(folder, identity, headers)
    store.check()  # a folder that is refused gets no lock file
    (folder / ".batch").mkdir(parents=True, exist_ok=True)
    with (folder / ".batch" / "lock").open("a") as lock:
        # Some cluster file systems have no locks.
        with suppress(OSError):
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError("another batch is writing to this folder", folder) from None
        store.start()
        yield store
