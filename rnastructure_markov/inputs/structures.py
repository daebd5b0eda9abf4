"""Profiles together with structures that the user supplies."""

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Unpack

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.sequence import encode
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.description import Holds
from rnastructure_markov.formats.dot_bracket import is_structure_line
from rnastructure_markov.formats.records import NamedStructure, structures_in
from rnastructure_markov.formats.registry import format_of, read_records
from rnastructure_markov.formats.source import Readable, Source, as_source
from rnastructure_markov.inputs.catalogue import opened, same_name, select
from rnastructure_markov.inputs.loading import load_profile, load_profiles
from rnastructure_markov.inputs.options import ReadOptions
from rnastructure_markov.inputs.preparation import cut_region


def with_structures(
    input: str,
    structure: str | Source | None,
    shape: Readable | None,
    **options: Unpack[ReadOptions],
) -> Iterator[tuple[Profile, Structure]]:
    """Yield each profile with each of its structures.

    `structure` is a file or dot-bracket text; without it, the structures are those in `input`.
    """
    source, shape = opened(input), shape and opened(shape)
    region = options.get("region")
    if structure and (pairing := structure_in_text(structure)):
        for whole in load_profiles(source, shape, **(options | {"region": None})):
            yield _cut(whole, pairing, region) if region else (whole, pairing)
        return
    wanted = options.get("record")
    if structure is not None:
        file, (profiles, wanted) = (
            as_source(structure),
            _profiles_and_choice(source, shape, options),
        )
        yield from _matched(profiles, file, bool(region), wanted)
        return
    profiles = load_profiles(source, shape, **options)
    holds = isinstance(source, Source) and format_of(source, options.get("input_format")).holds
    if holds is Holds.STRUCTURES and not str(wanted).isdecimal():
        # A profile keeps only one structure.
        yield from _matched(profiles, as_source(source), cut=bool(region))
    else:
        for profile in profiles:
            if profile.structure is None:
                raise InputError(f"{profile.name!r} has no structure; give --structure", input)
            yield profile, profile.structure


def _profiles_and_choice(
    input: Readable, shape: Readable | None, options: ReadOptions
) -> tuple[Iterator[Profile], str | None]:
    """With one RNA and one profile, `record` is left to choose among the structures."""
    if (wanted := options.get("record")) is not None:
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            load_profile(input, shape, **(options | {"record": None}))
            options, choice = options | {"record": None}, str(wanted)
            return load_profiles(input, shape, **options), choice
    return load_profiles(input, shape, **options), None


def profile_with_structure(
    input: str, structure: str | Source, shape: Readable | None, **options: Unpack[ReadOptions]
) -> tuple[Profile, Structure]:
    """Return the one profile of `input`, with the first of its structures in `structure`."""
    (profile, pairing), *others = with_structures(input, structure, shape, **options)
    if any(other is not profile for other, _ in others):
        raise InputError("there is more than one record; choose one with --record", input)
    return profile, pairing


def _cut(whole: Profile, pairing: Structure, region: str) -> tuple[Profile, Structure]:
    """The structure may be of the whole RNA, or of the region already."""
    part = cut_region(whole, region)
    begin = part.start - whole.start
    return part, pairing.within(begin, begin + len(part)) if len(pairing) == len(whole) else pairing


def structure_in_text(argument: str | Source) -> Structure | None:
    """Return the structure if an argument is dot-bracket text rather than a file's name."""
    if isinstance(argument, Source):
        return None
    # os.path, because a long dot-bracket string makes pathlib raise.
    if is_structure_line(argument) and not os.path.isfile(argument):  # noqa: PTH113
        return Structure.from_dot_bracket(argument.strip())
    return None


def read_reference(profile: Profile, path: Readable) -> Structure:
    """Return the first structure in a file that is of this RNA, cut to the profile's positions."""
    return next(_matched([profile], as_source(path), cut=True))[1]


def numbered_like(profile: Profile, file: Source) -> Profile:
    """Give an RNA that counts from 1 the numbering of its structure in a file, such as a CT's."""
    letters = encode(profile.sequence)
    starts = {
        record.start
        for record in read_records(file)
        if record.sequence and np.array_equal(encode(record.sequence), letters)
    }
    return replace(profile, start=starts.pop()) if profile.start == len(starts) == 1 else profile


def _matched(
    profiles: Iterable[Profile], file: Source, cut: bool = False, wanted: str | None = None
) -> Iterator[tuple[Profile, Structure]]:
    """Match by sequence, and among equal sequences by name.

    With `cut`, a profile of a region also matches a structure of the whole RNA.
    """
    by_sequence: dict[bytes, list[NamedStructure]] = {}
    records = read_records(file)
    for entry in structures_in(records if wanted is None else [select(records, wanted)]):
        by_sequence.setdefault(encode(entry.sequence).tobytes(), []).append(entry)
    for profile in profiles:
        letters = encode(profile.sequence).tobytes()
        found = [(entry.name, entry.structure) for entry in by_sequence.get(letters, ())]
        if cut and not found:
            found = [
                (entry.name, entry.structure.within(begin, begin + len(letters)))
                for whole, entries in by_sequence.items()
                for entry in entries
                if (begin := profile.start - entry.start) >= 0 and whole.startswith(letters, begin)
            ]
        if not found:
            raise file.error(_mismatch(profile, list(by_sequence)))
        namesakes = [match for match in found if same_name(match[0], profile.name)]
        yield from ((profile, structure) for _, structure in namesakes or found)


def _mismatch(profile: Profile, sequences: list[bytes]) -> str:
    message = f"no structure here has the sequence of {profile.name!r}"
    if len(sequences) != 1:
        return message
    other = np.frombuffer(sequences[0], dtype=np.uint8)
    if len(other) != len(profile):
        return f"{message}: it has {len(profile)} nucleotides, and the structure {len(other)}"
    return f"{message}: they first differ at {(other != encode(profile.sequence)).argmax() + 1}"
