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
    """Read each RNA of a file or folder, checked and normalised as the commands do.

    Whatever is done to the data is told in an `InputWarning`, and kept in `Profile.notes`.

    Args:
        input: A file of sequences or structures, a file with both sequences and reactivities, a
            folder of such files, or "-" for standard input.
        shape: A file of reactivities, or a folder of them that are named after the RNAs.
        replicates: More files of reactivities. Each is normalised, and then they are averaged.
        input_format: The name of the format, such as "ct", if it isn't told rightly by the content.
        record: One record of many, by name or by number from 1.
        column: The column of a table that has the values, by heading or by number from 1.
        position_column: Likewise, the column that has the positions.
        sheet: The sheet of a workbook, by name or by number from 1.
        offset: Is added to the positions of the reactivities.
        region: "START-END", counting from 1. Only these positions are kept.
        mask: "START-END", or a list of them. The reactivities there count as missing.
        normalise: "auto", "none", "box-plot", "2-8" or "winsorise".
        reagent: "shape", "dms" (A and C) or "dms4" (all four letters). By default the file and
            its values tell.
        any_scale: True, the default, refuses no scale, since the default model takes any. Give
            False for a Markov or Deigan model.
        compared: Normalise a scale that `any_scale` lets pass, since another model needs that.
        keep_unit_scale: Leave winsorised values from 0 to 1, as for writing them out.
        sequence_only: Leave out the reactivities that `input` holds.
        need_sequence: If False, values with no sequence get one of N.
        longest: Refuse an RNA of more nucleotides.

    Yields:
        A `Profile` for each RNA, in order.

    Raises:
        InputError: At the first record that can't be used, with its file and line.

    Example:
        >>> import rnastructure_markov as rm
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "rnas.fa")
        ...     _ = path.write_text(">one\\nGGGAAAUCCC\\n>two\\nGCGCUUCGGCGC\\n")
        ...     [profile.name for profile in rm.load_profiles(path)]
        ['one', 'two']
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
    """Read one RNA, checked and normalised as the commands do.

    Args:
        input: A file of sequences or structures, a file with both sequences and reactivities, a
            folder of such files, or "-" for standard input.
        shape: A file of reactivities, or a folder of them that are named after the RNAs.
        replicates: More files of reactivities. Each is normalised, and then they are averaged.
        input_format: The name of the format, such as "ct", if it isn't told rightly by the content.
        record: One record of many, by name or by number from 1.
        column: The column of a table that has the values, by heading or by number from 1.
        position_column: Likewise, the column that has the positions.
        sheet: The sheet of a workbook, by name or by number from 1.
        offset: Is added to the positions of the reactivities.
        region: "START-END", counting from 1. Only these positions are kept.
        mask: "START-END", or a list of them. The reactivities there count as missing.
        normalise: "auto", "none", "box-plot", "2-8" or "winsorise".
        reagent: "shape", "dms" (A and C) or "dms4" (all four letters). By default the file and
            its values tell.
        any_scale: True, the default, refuses no scale, since the default model takes any. Give
            False for a Markov or Deigan model.
        compared: Normalise a scale that `any_scale` lets pass, since another model needs that.
        keep_unit_scale: Leave winsorised values from 0 to 1, as for writing them out.
        sequence_only: Leave out the reactivities that `input` holds.
        need_sequence: If False, values with no sequence get one of N.
        longest: Refuse an RNA of more nucleotides.

    Returns:
        Its `Profile`, which every folding and drawing function takes.

    Raises:
        InputError: A file can't be used, or holds several RNAs and no `record` is given.

    Example:
        >>> import rnastructure_markov as rm
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "rnas.fa")
        ...     _ = path.write_text(">one\\nGGGAAAUCCC\\n>two\\nGCGCUUCGGCGC\\n")
        ...     rm.fold(rm.load_profile(path, record="two")).structure
        '((((....))))'
    """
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
