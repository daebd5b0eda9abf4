"""Checksums by which a rerun knows that its inputs and options are the same."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rnastructure_markov.formats.source import Source
from rnastructure_markov.inputs.catalogue import (
    SEQUENCE_ENDINGS,
    files_by_stem,
    profile_files,
)

_BLOCK = 1 << 20


class Content(NamedTuple):
    checksum: str
    records: int | None  # an estimate, if the format allows a quick one


def content_of(source: Source | Path, reagent: str | None = None) -> Content:
    """Read a file, or the files that would be read in a folder."""
    digest = hashlib.sha256()
    if isinstance(source, Path):
        sequences = files_by_stem(source, SEQUENCE_ENDINGS)
        profiles = profile_files(source, reagent)
        for name in sorted(names[0] for names in (*sequences.values(), *profiles.values())):
            digest.update(f"{name!r} {_file_checksum(source / name)}\n".encode())
        return Content(digest.hexdigest(), len(sequences.keys() | profiles.keys()))
    headers, last = 0, b"\n"
    with source.open() as file:
        while block := file.read(_BLOCK):
            digest.update(block)
            headers += (last + block).count(b"\n>")
            last = block[-1:]
    return Content(digest.hexdigest(), headers or None)


def _file_checksum(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # its record will fail, with the reason


def describe(value: object) -> Any:
    """Return a plain value as it is, and a checksum of any other, such as a model."""
    if value is None or isinstance(value, str | int | float):
        return value
    return hashlib.sha256(json.dumps(value, default=_plain).encode()).hexdigest()


def _plain(value: Any) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "to_dict"):
        return [type(value).__name__, value.to_dict()]
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return [type(value).__name__, fields]
    return repr(value)
