"""A batch's folder: finished chunks are saved one by one, and joined in order at the end.

DIR/summary.tsv ...         appear only when every chunk is there
DIR/.batch/state.json       the inputs and options, and the counts once finished
DIR/.batch/chunks/N.json    one chunk's share of each output
"""

import fcntl
import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output import atomic_write

FORMAT_VERSION = 1


@dataclass(frozen=True)
class ChunkResult:
    """The outcome of a run of neighbouring records."""

    number: int
    texts: dict[str, str]  # by the name of the output file
    counts: dict[str, int]  # records, by status
    retry: bool = False  # something failed for want of memory, which another run may have


class BatchStore:
    """Use `open_store`."""

    def __init__(self, folder: Path, identity: Mapping[str, Any], headers: Mapping[str, str]):
        self._folder = folder
        self._chunks = folder / ".batch" / "chunks"
        self._state_file = folder / ".batch" / "state.json"
        self._identity = dict(identity)
        self._headers = headers
        self.finished: Counter[str] | None = None

    def start(self) -> None:
        """Begin or resume, refusing a folder that holds anything but this batch's results."""
        present = [name for name in self._headers if (self._folder / name).exists()]
        if self._state_file.exists():
            counts = self._checked_state()["finished"]
            if counts is not None and len(present) == len(self._headers):
                self.finished = Counter(counts)
                shutil.rmtree(self._chunks, ignore_errors=True)
                return
        elif present:
            raise self._refusal(f"it has a {present[0]} that no known batch wrote")
        else:
            shutil.rmtree(self._chunks, ignore_errors=True)
        self._write_state(None)
        self._chunks.mkdir(exist_ok=True)
        for leftover in self._chunks.iterdir():
            if not leftover.stem.isdecimal():
                leftover.unlink()

    def _checked_state(self) -> dict[str, Any]:
        try:
            state: dict[str, Any] = json.loads(self._state_file.read_bytes())
            if state["format"] != FORMAT_VERSION:
                raise self._refusal("its batch was started by another version of this program")
            stored, _ = dict(state["identity"]), state["finished"]
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            raise self._refusal("its .batch/state.json is damaged") from None
        if state["finished"] is None and not self._has_results():
            return state
        keys = sorted(stored.keys() | self._identity.keys())
        if changed := [key for key in keys if stored.get(key) != self._identity.get(key)]:
            raise self._refusal(f"its results come from a batch with another {', '.join(changed)}")
        return state

    def _has_results(self) -> bool:
        outputs = any((self._folder / name).exists() for name in self._headers)
        return outputs or any(self._chunks.glob("[0-9]*.json"))

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{reason}; choose another folder, or delete this one", self._folder)

    def _write_state(self, finished: Counter[str] | None) -> None:
        state = {"format": FORMAT_VERSION, "identity": self._identity, "finished": finished}
        with atomic_write(self._state_file) as handle:
            json.dump(state, handle, indent=1)
            handle.flush()
            os.fsync(handle.fileno())

    def _chunk_file(self, number: int) -> Path:
        return self._chunks / f"{number:07}.json"

    def _load(self, number: int) -> ChunkResult:
        return ChunkResult(**json.loads(self._chunk_file(number).read_bytes()))

    def has(self, number: int) -> bool:
        """Whether a chunk is saved. One that a power cut left torn doesn't count."""
        try:
            return not self._load(number).retry
        except (FileNotFoundError, ValueError, TypeError):
            return False

    def save(self, result: ChunkResult) -> None:
        with atomic_write(self._chunk_file(result.number)) as handle:
            handle.write(json.dumps(vars(result)))

    def join(self, chunk_count: int) -> Counter[str]:
        """Write the outputs, and return the records' count by status.

        The chunks go only once the outputs are safely on disk, and stay if any is to be retried.
        """
        counts: Counter[str] = Counter()
        retry = False
        drafts = {name: self._chunks / name for name in self._headers}
        try:
            with ExitStack() as stack:
                handles = {
                    name: stack.enter_context(draft.open("w", encoding="utf-8", newline=""))
                    for name, draft in drafts.items()
                }
                for name, handle in handles.items():
                    handle.write(self._headers[name])
                for result in map(self._load, range(chunk_count)):
                    for name, text in result.texts.items():
                        handles[name].write(text)
                    counts.update(result.counts)
                    retry |= result.retry
                for handle in handles.values():
                    handle.flush()
                    os.fsync(handle.fileno())
            for name, draft in drafts.items():
                draft.replace(self._folder / name)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
        if not retry:
            self._write_state(counts)
            shutil.rmtree(self._chunks)
        return counts


@contextmanager
def open_store(
    folder: Path, identity: Mapping[str, Any], headers: Mapping[str, str]
) -> Iterator[BatchStore]:
    """Lock a folder for one batch.

    `identity` is all that the results depend on, as JSON values. `headers` has each output's name
    and first line, in the order in which the files are to appear.
    """
    (folder / ".batch").mkdir(parents=True, exist_ok=True)
    with (folder / ".batch" / "lock").open("a") as lock:
        # Some cluster file systems have no locks.
        with suppress(OSError):
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError("another batch is writing to this folder", folder) from None
        store = BatchStore(folder, identity, headers)
        store.start()
        yield store
