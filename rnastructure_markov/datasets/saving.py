"""Writing a dataset in the folder layout."""

import os
from pathlib import Path

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.datasets.loading import FAMILIES_FILE, NESTED_FOLDER
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.formats.ct import write_ct
from rnastructure_markov.formats.fasta import write_fasta
from rnastructure_markov.formats.output import atomic_write, safe_file_names
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.shape import write_shape
from rnastructure_markov.formats.table.writing import write_tsv


def save_dataset(dataset: Dataset, folder: str | os.PathLike[str]) -> None:
    """Write each RNA's three files, its nested reference, and families.tsv."""
    folder = Path(folder)
    (folder / NESTED_FOLDER).mkdir(parents=True, exist_ok=True)
    stems = safe_file_names(rna.name for rna in dataset)
    # First, so that a folder left half written is refused for its missing RNAs.
    with atomic_write(folder / FAMILIES_FILE) as handle:
        families = (rna.family for rna in dataset)
        write_tsv(handle, ["name", "family"], zip(stems, families, strict=True))
    for stem, rna in zip(stems, dataset, strict=True):
        for place, structure in ((folder / NESTED_FOLDER, rna.nested), (folder, rna.reference)):
            with atomic_write(place / f"{stem}.ct") as handle:
                write_ct(handle, [NamedStructure(rna.name, rna.sequence, structure)])
        with atomic_write(folder / f"{stem}.fa") as handle:
            write_fasta(handle, [Profile(rna.name, rna.sequence)])
        with atomic_write(folder / f"{stem}.shape") as handle:
            write_shape(handle, rna.reactivities)
