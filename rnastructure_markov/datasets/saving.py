"""Writing a dataset in the folder layout."""

import io
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.datasets.loading import FAMILIES_FILE, NESTED_FOLDER
from rnastructure_markov.datasets.records import Dataset, ReferenceRna
from rnastructure_markov.formats.ct import write_ct
from rnastructure_markov.formats.fasta import write_fasta
from rnastructure_markov.formats.output import safe_file_names
from rnastructure_markov.formats.output_folder import OutputFolder, Writers
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.shape import write_shape
from rnastructure_markov.formats.table.writing import write_tsv

COMMAND = "data fetch"


def dataset_file_names(names: Iterable[str]) -> list[str]:
    """Return the files of a dataset with these RNAs."""
    return [FAMILIES_FILE, *(name for stem in safe_file_names(names) for name in _names_of(stem))]


def save_dataset(dataset: Dataset, folder: str | os.PathLike[str]) -> None:
    """Write each RNA's three files, its nested reference, and families.tsv."""
    writers = _writers(dataset)

    def same_already() -> Iterator[str]:
        """The first release kept no record, but wrote these very bytes."""
        for name, write in writers.items():
            write(text := io.StringIO())
            path = Path(folder, name)
            if path.is_file() and path.read_bytes() == text.getvalue().encode(errors="replace"):
                yield name

    with OutputFolder(folder, COMMAND, unrecorded=same_already).claim(writers) as output:
        output.write_each(writers)


def _names_of(stem: str) -> tuple[str, ...]:
    return f"{NESTED_FOLDER}/{stem}.ct", f"{stem}.ct", f"{stem}.fa", f"{stem}.shape"


def _writers(dataset: Dataset) -> Writers:
    stems = safe_file_names(rna.name for rna in dataset)
    families = list(zip(stems, (rna.family for rna in dataset), strict=True))
    # First, so that a folder left half written is refused for its missing RNAs.
    writers: dict[str, Callable[[TextIO], object]] = {
        FAMILIES_FILE: lambda out: write_tsv(out, ["name", "family"], families)
    }
    for stem, rna in zip(stems, dataset, strict=True):
        writers |= _of_rna(stem, rna)
    return writers


def _of_rna(stem: str, rna: ReferenceRna) -> Writers:
    nested, reference, fasta, shape = _names_of(stem)
    return {
        nested: lambda out: write_ct(out, [NamedStructure(rna.name, rna.sequence, rna.nested)]),
        reference: lambda out: write_ct(
            out, [NamedStructure(rna.name, rna.sequence, rna.reference)]
        ),
        fasta: lambda out: write_fasta(out, [Profile(rna.name, rna.sequence)]),
        shape: lambda out: write_shape(out, rna.reactivities),
    }
