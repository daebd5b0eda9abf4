"""Reading a dataset: three files for each RNA, or the authors' three files of records."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError, InputWarning
from rnastructure_markov.core.sequence import N, encode
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import Dataset, ReferenceRna
from rnastructure_markov.folding.nesting import nested_by_energy, nested_by_pairs
from rnastructure_markov.formats.ct import read_ct
from rnastructure_markov.formats.dot_bracket import is_structure_line, read_dot_bracket
from rnastructure_markov.formats.families import read_families
from rnastructure_markov.formats.fasta import headed_blocks, read_fasta
from rnastructure_markov.formats.placement import locate, spread
from rnastructure_markov.formats.records import NamedStructure, Rows
from rnastructure_markov.formats.shape import headed_shape_records, read_shape_rows
from rnastructure_markov.formats.source import Source

NESTINGS = ("energy", "pairs")
FAMILIES_FILE = "families.tsv"
NESTED_FOLDER = "nested"
_ROLES = {
    "sequence": (".fa", ".fasta"),
    "reactivities": (".shape",),
    "structure": (".ct", ".dot", ".dbn", ".db"),
}


@dataclass(frozen=True)
class _Entry:
    name: str
    sequence: str
    reactivities: FloatArray
    reference: Structure


def load_dataset(
    path: str | os.PathLike[str],
    *,
    families: str | os.PathLike[str] | None = None,
    nesting: str | None = None,
) -> Dataset:
    """Read a folder, or the FASTA file of the authors' layout; docs/datasets.md has both.

    `families` is a table to use instead of the folder's families.tsv. With neither, each RNA is a
    family of its own. `nesting` removes pseudoknots by "energy" or by most "pairs"; None takes
    the structures in nested/ where there are any, and goes by energy elsewhere.
    """
    if nesting not in (None, *NESTINGS):
        raise InputError(f"pseudoknots are removed by {' or '.join(NESTINGS)}, not {nesting!r}")
    path = Path(path)
    if not path.exists():
        hint = "; `rnamarkov data fetch weeks -o weeks` downloads it" * (path.name == "weeks")
        raise InputError(f"there is no such dataset{hint}", path)
    folder = path if path.is_dir() else path.parent
    trios = _find_trios(folder, None if path.is_dir() else path.stem)
    entries = [entry for stem, files in trios.items() for entry in _read_trio(stem, files)]
    if families is None and (folder / FAMILIES_FILE).exists():
        families = folder / FAMILIES_FILE
    names = [entry.name for entry in entries]
    family_of = _match_families(names, families, folder, complete=path.is_dir())
    return Dataset(
        ReferenceRna(
            entry.name,
            family_of[entry.name],
            entry.sequence,
            entry.reactivities,
            entry.reference,
            _nested(entry, folder, nesting),
        )
        for entry in entries
    )


def _find_trios(folder: Path, only: str | None) -> dict[str, dict[str, Path]]:
    """The files of each stem, by role."""
    trios: dict[str, dict[str, Path]] = {}
    files = [file for file in sorted(folder.iterdir()) if not file.name.startswith(".")]
    for role, suffixes in _ROLES.items():
        for suffix in suffixes:
            for file in files:
                if file.suffix.lower() == suffix and only in (None, file.stem):
                    trios.setdefault(file.stem, {}).setdefault(role, file)
    if not trios:
        raise InputError("no RNAs were found; each needs NAME.fa, NAME.shape and NAME.ct", folder)
    for stem, trio in trios.items():
        for role, suffixes in _ROLES.items():
            if role not in trio:
                raise InputError(f"{stem} has no {role}: {stem}{suffixes[0]} is missing", folder)
    return dict(sorted(trios.items()))


def _read_trio(stem: str, files: Mapping[str, Path]) -> Iterator[_Entry]:
    shape = Source(files["reactivities"])
    with _naming(stem):
        sequences = list(read_fasta(files["sequence"]))
        structures = list(_read_references(Source(files["structure"])))
        if next(headed_blocks(shape)).line is None:
            profiles: list[tuple[str, Rows | InputError | None]] = [(stem, read_shape_rows(shape))]
        else:
            profiles = [(r.name, r.fault or r.rows) for r in headed_shape_records(shape)]
    if len(sequences) == len(profiles) == 1:
        # Titles inside one RNA's files are free text; of several structures the first counts.
        names, sequence_of = [stem], {stem: sequences[0].sequence}
        rows_of, structure_of = {stem: profiles[0][1]}, {stem: structures[0]}
    else:
        listed = {
            "sequence": [record.name for record in sequences],
            "reactivities": [name for name, _ in profiles],
            "structure": [record.name for record in structures],
        }
        _check_same_records(listed, files)
        names, rows_of = listed["sequence"], dict(profiles)
        sequence_of = {record.name: record.sequence for record in sequences}
        structure_of = {record.name: record for record in structures}
    for name in names:
        sequence, structure = sequence_of[name], structure_of[name]
        with _naming(name):
            roles = f"structure ({files['structure']})", "sequence"
            check_same_rna(sequence, structure.sequence, roles)
            reactivities = _reactivities(rows_of[name], sequence, files["reactivities"])
        yield _Entry(name, sequence, reactivities, structure.structure)


def _read_references(source: Source) -> Iterator[NamedStructure]:
    """Beside a FASTA file, dot-bracket records need not repeat their sequences."""
    if source.name.lower().endswith(".ct"):
        yield from read_ct(source)
    elif not any(is_structure_line(text) for _, text in next(headed_blocks(source)).lines()[:1]):
        yield from read_dot_bracket(source)
    else:
        for block in headed_blocks(source):
            name, marks = block.record(source).name, "".join(block.text.split())
            try:
                yield NamedStructure(name, "N" * len(marks), Structure.from_dot_bracket(marks))
            except InputError as error:
                raise source.error(f"{name}: {error}", block.line) from None


def _check_same_records(listed: Mapping[str, list[str]], files: Mapping[str, Path]) -> None:
    everything = dict.fromkeys(name for names in listed.values() for name in names)
    for role, names in listed.items():
        present: set[str] = set()
        for name in names:
            if name in present:
                raise InputError(f"{name} has two records", files[role])
            present.add(name)
        for name in everything:
            if name not in present:
                raise InputError(f"{name} has no {role}: its record is missing", files[role])


def check_same_rna(sequence: str, other: str, roles: tuple[str, str]) -> None:
    """Refuse two sequences that differ. `roles` says what `other` and `sequence` are."""
    if len(other) != len(sequence):
        raise InputError(
            f"the lengths differ: the {roles[0]} has {len(other)} nucleotides, "
            f"and the {roles[1]} {len(sequence)}"
        )
    ours, theirs = encode(sequence), encode(other)
    if (differing := (ours != theirs) & (ours != N) & (theirs != N)).any():
        k = differing.argmax()
        raise InputError(
            f"position {k + 1} is {other[k]} in the {roles[0]}, but {sequence[k]} in the {roles[1]}"
        )


def _reactivities(rows: Rows | InputError | None, sequence: str, path: Path) -> FloatArray:
    if not isinstance(rows, Rows):
        raise rows or InputError("there are no reactivities", path)
    count = len(rows.values)
    # A sparse file is fine. One that lists every position and then stops has lost its end.
    listed_in_full = rows.positions is None or np.array_equal(rows.positions, range(1, count + 1))
    if listed_in_full and count != len(sequence):
        raise rows.error(
            f"the lengths differ: there are {count} reactivities for {len(sequence)} nucleotides"
            + "; write -999 for those without data" * (count < len(sequence)),
            count,
        )
    return spread(rows.values, locate(rows, sequence), len(sequence))


def _match_families(
    names: Iterable[str], table: str | os.PathLike[str] | None, folder: Path, complete: bool
) -> dict[str, str]:
    """A table may cover several folders, naming each RNA as FOLDER/NAME."""
    if table is None:
        return {name: name for name in names}
    listed = read_families(table)
    parts = folder.resolve().parts
    prefixes = ["", *("/".join(parts[start:]) + "/" for start in range(1, len(parts)))]
    families = {}
    for name in names:
        keys = [prefix + name for prefix in prefixes if prefix + name in listed]
        if not keys:
            raise InputError(f"{name} has no family here", table)
        families[name] = listed[keys[0]]
    if complete and Path(table) == folder / FAMILIES_FILE:
        for name in listed:
            if name not in families and "/" not in name:
                raise InputError(f"{name} is listed, but its files are missing", table)
    return families


def _nested(entry: _Entry, folder: Path, nesting: str | None) -> Structure:
    if nesting == "pairs":
        return nested_by_pairs(entry.reference)
    file = folder / NESTED_FOLDER / f"{entry.name}.ct"
    if nesting is None and file.parent == folder / NESTED_FOLDER and file.is_file():
        given = next(read_ct(file)).structure
        fits = len(given) == len(entry.reference) and set(given.pairs) <= set(entry.reference.pairs)
        if fits and given.is_nested:
            return given
        message = f"{file} isn't a nested part of {entry.name}'s reference, so it is not used"
        warnings.warn(message, InputWarning, stacklevel=2)
    return nested_by_energy(entry.sequence, entry.reference)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
