"""A saved ensemble. This is the package's own format, under RNAstructure's file ending.

Line 1 is `rnastructure-markov pfs VERSION CRC32`, with the checksum of all that follows. Line 2 is
JSON. Then come four little-endian arrays: the probing terms and the probabilities as 64-bit
floats, and the pairs' 0-based starts and ends as 32-bit integers.
"""

import json
import zlib
from dataclasses import asdict
from typing import BinaryIO, NamedTuple

import numpy as np

from rnastructure_markov.core.arrays import FloatArray, IndexArray
from rnastructure_markov.core.constraints import Constraints
from rnastructure_markov.formats.source import Readable, as_source

MAGIC = b"rnastructure-markov pfs "
VERSION = 1
_TYPES = ("<f8", "<f8", "<i4", "<i4")


class SavedEnsemble(NamedTuple):
    """The probabilities, and all that sampling needs: no model or data file is read again."""

    name: str
    sequence: str  # lower case can't pair
    energy: float
    celsius: float
    max_distance: int | None
    max_loop: int | None
    isolated: bool
    constraints: Constraints
    terms: FloatArray  # a column a nucleotide
    pairs: tuple[IndexArray, IndexArray, FloatArray]


def write_pfs(handle: BinaryIO, saved: SavedEnsemble) -> None:
    starts, ends, probabilities = saved.pairs
    fields = saved._replace(constraints=asdict(saved.constraints))._asdict()  # type: ignore[arg-type]
    fields |= {"terms": len(saved.terms), "pairs": len(starts)}
    arrays = zip((saved.terms, probabilities, starts, ends), _TYPES, strict=True)
    pieces = [
        json.dumps(fields).encode() + b"\n",
        *(np.asarray(array, kind).tobytes() for array, kind in arrays),
    ]
    checksum = 0
    for piece in pieces:
        checksum = zlib.crc32(piece, checksum)
    handle.writelines([MAGIC + b"%d %08x\n" % (VERSION, checksum), *pieces])


def is_pfs(path: Readable) -> bool:
    return as_source(path).head.startswith(MAGIC)


def read_pfs(path: Readable) -> SavedEnsemble:
    source = as_source(path)
    if not is_pfs(source):
        raise source.error(
            "this binary file wasn't written by this package's partition. RNAstructure's own .pfs "
            "files can't be read; run partition again"
            if b"\0" in source.head
            else "this is not a .pfs file; make one with partition"
        )
    with source.open() as file:
        version, _, checksum = file.readline().removeprefix(MAGIC).strip().partition(b" ")
        header, body = file.readline(), file.read()
    if version != b"%d" % VERSION:
        raise source.error(
            f"this .pfs file has format version {version.decode(errors='replace')}, and this "
            f"release reads version {VERSION}; run partition again"
        )
    try:
        if checksum != b"%08x" % zlib.crc32(body, zlib.crc32(header)):
            raise ValueError("wrong checksum")
        return _unpack(header, body)
    except (ValueError, TypeError, KeyError):
        raise source.error("this .pfs file is damaged or incomplete; run partition again") from None


def _unpack(header: bytes, body: bytes) -> SavedEnsemble:
    fields = json.loads(header)
    length, arrays, offset = len(fields["sequence"]), [], 0
    for size, kind in zip([fields["terms"] * length, *[fields["pairs"]] * 3], _TYPES, strict=True):
        arrays.append(np.frombuffer(body, kind, size, offset).astype(kind[1:]))
        offset += arrays[-1].nbytes
    terms, probabilities, starts, ends = arrays
    # The kernel indexes with these.
    in_order = (np.diff(starts.astype(np.int64) * length + ends) > 0).all()
    if not (in_order and ((starts >= 0) & (starts < ends) & (ends < length)).all()):
        raise ValueError("impossible pairs")
    fields |= {
        "constraints": Constraints(**fields["constraints"]),
        "terms": terms.reshape(-1, length),
        "pairs": (starts, ends, probabilities),
    }
    return SavedEnsemble(**fields)
