"""The one way in: `matching` finds each RNA's data, and `preparation` makes them a profile."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Unpack

from rnastructure_markov.core.errors import InputError, NoDataError, NotFoldableError, warn
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.source import Readable, shown
from rnastructure_markov.inputs.matching import check_length, matches
from rnastructure_markov.inputs.options import Reading, ReadOptions
from rnastructure_markov.inputs.pooling import Pools, rereadable
from rnastructure_markov.inputs.preparation import prepare

_WARNINGS_OF_A_KIND = 3


@dataclass(frozen=True)
class Unloaded:
    """A record that gave no profile."""

    name: str
    error: InputError

    @property
    def skipped(self) -> bool:
        """Whether it merely has no usable data, as against being faulty."""
        return isinstance(self.error, NoDataError)


def load_profiles(
    input: Readable, shape: Readable | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Profile]:
    """Yield a profile for each RNA of `input`, ready for folding; raise at the first bad one.

    `input` is a sequence or structure file, a file with both sequences and reactivities, a folder
    of these, or "-". `shape` is a reactivity file, or a folder of them named after the RNAs.
    Whatever is done to the data is told in an InputWarning, and kept in `Profile.notes`.
    """
    passed_over, loaded = None, False
    for result in try_profiles(input, shape, **options):
        if isinstance(result, Profile):
            loaded = True
            yield result
        elif isinstance(result.error, NotFoldableError):
            if passed_over:
                warn(f"left out: {passed_over}")
            passed_over = result.error
        else:
            raise result.error
    if passed_over and not loaded:
        raise passed_over
    if passed_over:
        warn(f"left out: {passed_over}")


def load_profile(
    input: Readable, shape: Readable | None = None, **options: Unpack[ReadOptions]
) -> Profile:
    """Return the one profile of `input`; if it has more, `record` must choose."""
    profiles = load_profiles(input, shape, **options)
    first, second = next(profiles), next(profiles, None)
    if second is not None:
        raise InputError(
            f"there is more than one record ({first.name!r}, {second.name!r}, …); "
            "choose one with --record NAME or --record NUMBER",
            shown(input),
        )
    return first


def try_profiles(
    input: Readable, shape: Readable | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Profile | Unloaded]:
    """As `load_profiles`, but yield an Unloaded for a bad record and go on.

    A fault of a whole file, or of an option, still raises.
    """
    reading, reporter = Reading(**options), Reporter()
    files = [input, *([] if shape is None else [shape]), *reading.replicates]
    if files.count("-") <= 1:  # more are refused below
        files = [rereadable(file) for file in files]
        input, shape = files[0], None if shape is None else files[1]
        reading = replace(reading, replicates=files[1 if shape is None else 2 :])
    pools = Pools(files, reading, reading.choices(apart=shape is not None))
    for record, data in matches(input, shape, reading):
        try:
            for each in data:
                pools.inform(record, each)
            profile = prepare(record, data, reading)
            check_length(profile.name, len(profile), reading.longest)
        except InputError as error:
            yield Unloaded(record.name, error)
        else:
            reporter.tell(profile)
            yield profile
    reporter.finish()


class Reporter:
    """Warns of the first few notes of each kind, and counts the rest."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def tell(self, profile: Profile) -> None:
        for note in profile.notes:
            kind = " ".join(note.split(None, 3)[:3])
            self._counts[kind] += 1
            self._examples[kind] = re.sub(r" \(.*|;.*", "", note)
            if self._counts[kind] <= _WARNINGS_OF_A_KIND:
                warn(f"{profile.name}: {note}")

    def finish(self) -> None:
        for kind, count in self._counts.items():
            if count > _WARNINGS_OF_A_KIND:
                warn(f"likewise {count - _WARNINGS_OF_A_KIND} more: {self._examples[kind]}")
