"""Downloading the Weeks set, and cutting it into the paper's 34 RNAs."""

import os
import tomllib
import warnings
from pathlib import Path
from typing import Any

import pooch

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError, InputWarning, RnaMarkovError
from rnastructure_markov.core.progress import Progress, no_progress
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import Dataset, ReferenceRna
from rnastructure_markov.folding.nesting import nested_by_energy
from rnastructure_markov.formats.ct import read_ct
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.shape import read_shape

COMMIT = "18e5110e018a8efbba4d4d774bfd5fa18b23f9e4"
BASE_URL = f"https://raw.githubusercontent.com/AviranLab/RNAprob/{COMMIT}/"
LICENCE = (
    "The Weeks set is data from the Weeks lab, compiled by Deng, Ledda, Vaziri and Aviran 2016 "
    "(https://github.com/AviranLab/RNAprob). Its licence: free for non-commercial research; "
    "for commercial use, contact the authors."
)
_RETRIES = 2
_FOLDERS = {"ct": "Data/ct_sequence_file", "shape": "Data/shape_raw"}


def _sources() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("weeks.toml").read_text(encoding="utf-8"))


def weeks_lengths() -> dict[str, int]:
    """The length of each of the paper's RNAs, by name."""
    return {rna["name"]: rna["length"] for s in _sources().values() for rna in s["rnas"]}


def is_weeks_set(dataset: Dataset) -> bool:
    """Whether a dataset has the names and lengths of the paper's RNAs."""
    return {rna.name: len(rna) for rna in dataset} == weeks_lengths()


def default_cache() -> Path:
    return Path(pooch.os_cache("rnastructure-markov"))


def fetch_weeks(
    *,
    cache: str | os.PathLike[str] | None = None,
    base_url: str = BASE_URL,
    progress: Progress = no_progress,
) -> Dataset:
    """Download the paper's benchmark, the Weeks set. It is free for non-commercial research only.

    Args:
        cache: The folder that keeps the downloads; by default one in your cache folder.
        base_url: A mirror of the source repository.
        progress: A function that is given the fraction done.

    Returns:
        A `Dataset` of 34 RNAs.

    Raises:
        RnaMarkovError: A file can't be fetched, or has the wrong checksum.

    Example:
        >>> import rnastructure_markov as rm
        >>> weeks = rm.fetch_weeks()  # doctest: +SKIP
    """
    folder = Path(default_cache() if cache is None else cache, "weeks-source")
    sources = _sources()
    rnas = []
    for done, (source, entry) in enumerate(sources.items(), start=1):
        ct, shape = (
            _download(base_url, f"{place}/{source}.{suffix}", entry[suffix], folder)
            for suffix, place in _FOLDERS.items()
        )
        with warnings.catch_warnings():
            # The four pairs that these files list from one side only are known, and count.
            warnings.simplefilter("ignore", InputWarning)
            whole = next(read_ct(ct))
        reactivities = read_shape(shape, len(whole.sequence))
        rnas += [_cut(whole, reactivities, part) for part in entry["rnas"]]
        progress(done / len(sources))
    return Dataset(sorted(rnas, key=lambda rna: rna.name))


def _cut(whole: NamedStructure, reactivities: FloatArray, part: dict[str, Any]) -> ReferenceRna:
    """Pairs that leave the part are dropped."""
    start, length = part["start"] - 1, part["length"]
    stop = start + length
    sequence = whole.sequence[start:stop]
    reference = whole.structure.within(start, stop)
    tied = [(i - 1, j - 1) for i, j in part.get("tied", [])]
    nested = Structure.from_pairs(length, nested_by_energy(sequence, reference).pairs + tied)
    values = reactivities[start:stop]
    return ReferenceRna(part["name"], part["family"], sequence, values, reference, nested)


def _download(base_url: str, name: str, sha256: str, folder: Path) -> Path:
    url = f"{base_url.rstrip('/')}/{name}"
    pooch.get_logger().setLevel("WARNING")
    # A download appears only once its checksum is right, so someone else made a file that differs.
    if (target := folder / name).is_file() and pooch.file_hash(str(target)) != sha256:
        raise InputError("this isn't the file that was downloaded; move it away", target)
    source = pooch.create(
        folder, "", registry={name: f"sha256:{sha256}"}, urls={name: url}, retry_if_failed=_RETRIES
    )
    try:
        return Path(source.fetch(name))
    except (OSError, ValueError) as error:
        raise RnaMarkovError(f"{url} could not be fetched: {error}") from None
