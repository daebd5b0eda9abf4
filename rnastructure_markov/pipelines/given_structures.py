"""Profiles together with structures that the user supplies."""

import os
from collections.abc import Iterator
from typing import Unpack

import numpy as np

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.sequence import encode
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.detect import STRUCTURE_READERS, detect_format, read_structures
from rnastructure_markov.formats.dot_bracket import is_structure_line
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.source import Readable, Source
from rnastructure_markov.pipelines.catalogue import is_folder, same_name
from rnastructure_markov.pipelines.inputs import ReadOptions, load_profiles


def with_structures(
    input: str, structure: str | None, shape: Readable | None, **options: Unpack[ReadOptions]
) -> Iterator[tuple[Profile, Structure]]:
    """Yield each profile with each of its structures.

    `structure` is a file or dot-bracket text; without it, the structures are those in `input`.
    """
    source = input if is_folder(input) else Source(input)
    profiles = load_profiles(source, shape, **options)
    # os.path, because a long dot-bracket string makes pathlib raise.
    if structure and not os.path.isfile(structure) and is_structure_line(structure):  # noqa: PTH113
        pairing = Structure.from_dot_bracket(structure.strip())
        yield from ((profile, pairing) for profile in profiles)
    elif structure is not None:
        yield from _matched(profiles, Source(structure))
    elif (
        isinstance(source, Source)
        and detect_format(source) in STRUCTURE_READERS
        and not options.get("region")
    ):
        yield from _matched(profiles, source)  # a profile keeps only its first structure
    else:
        for profile in profiles:
            if profile.structure is None:
                raise InputError(f"{profile.name!r} has no structure; give --structure", input)
            yield profile, profile.structure


def _matched(profiles: Iterator[Profile], file: Source) -> Iterator[tuple[Profile, Structure]]:
    """Match by sequence, and among equal sequences by name."""
    by_sequence: dict[bytes, list[NamedStructure]] = {}
    for entry in read_structures(file):
        by_sequence.setdefault(encode(entry.sequence).tobytes(), []).append(entry)
    for profile in profiles:
        entries = by_sequence.get(encode(profile.sequence).tobytes())
        if not entries:
            raise file.error(_mismatch(profile, list(by_sequence)))
        namesakes = [entry for entry in entries if same_name(entry.name, profile.name)]
        yield from ((profile, entry.structure) for entry in namesakes or entries)


def _mismatch(profile: Profile, sequences: list[bytes]) -> str:
    message = f"no structure here has the sequence of {profile.name!r}"
    if len(sequences) != 1:
        return message
    other = np.frombuffer(sequences[0], dtype=np.uint8)
    if len(other) != len(profile):
        return f"{message}: it has {len(profile)} nucleotides, and the structure {len(other)}"
    return f"{message}: they first differ at {(other != encode(profile.sequence)).argmax() + 1}"
