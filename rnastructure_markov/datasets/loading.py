"""Reading a dataset: three files for each RNA, or the authors' three files of records."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from rnastructure_markov.core.errors import InputError, naming, warn
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.sequence import N, encode
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import Dataset, ReferenceRna
from rnastructure_markov.folding.nesting import nested_by_energy, nested_by_pairs
from rnastructure_markov.formats.blocks import headed_blocks
from rnastructure_markov.formats.ct import read_ct
from rnastructure_markov.formats.dot_bracket import is_structure_line
from rnastructure_markov.formats.families import read_families
from rnastructure_markov.formats.records import Record, structures_in
from rnastructure_markov.formats.registry import read_records
from rnastructure_markov.formats.shape import read_shape
from rnastructure_markov.formats.source import Source
from rnastructure_markov.inputs.loading import Reporter
from rnastructure_markov.inputs.options import Reading
from rnastructure_markov.inputs.preparation import prepare
from rnastructure_markov.quality.reagent import Likely, likely_reagent

NESTINGS = ("energy", "pairs")
FAMILIES_FILE = "families.tsv"
NESTED_FOLDER = "nested"
# Each such file starts an RNA, so only the usual endings count: a stray genome.fna does no harm.
_ROLES = {
    "sequence": (".fa", ".fasta"),
    "reactivities": (".shape",),
    "structure": (".ct", ".dot", ".dbn", ".db"),
}


def load_dataset(
    path: str | os.PathLike[str],
    *,
    families: str | os.PathLike[str] | None = None,
    nesting: str | None = None,
    normalise: str = "none",
    reagent: str | None = "shape",
    any_scale: bool | None = None,
    compared: bool = False,
) -> Dataset:
    """Read RNAs with reactivities and known structures, for `train` and `benchmark`.

    Args:
        path: A folder with NAME.fa, NAME.shape and NAME.ct for each RNA, or a FASTA file beside
            .dot and .shape files of the same records.
        families: A table of name and family, in place of the folder's families.tsv. With neither,
            each RNA is a family of its own.
        nesting: Remove pseudoknots by "energy" or by most "pairs". None takes the structures in
            nested/ where there are any, and goes by energy elsewhere.
        normalise, reagent: As for `load_profiles`, but by default the values stay as they are and
            count as SHAPE. The commands use "auto" and None. With "dms4", NAME.dms4 is read in
            place of NAME.shape where there is one.
        any_scale, compared: As for `load_profiles`, but by default SHAPE needs its usual scale.

    Returns:
        A `Dataset`.

    Raises:
        InputError: An RNA lacks a file, or its files disagree.

    Example:
        >>> import rnastructure_markov as rm
        >>> import pathlib, tempfile
        >>> files = {"a.fa": ">a\\nGGGAAACCC", "a.shape": "4 1.5", "a.dbn": "GGGAAACCC\\n(((...)))"}
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     _ = [pathlib.Path(folder, name).write_text(text) for name, text in files.items()]
        ...     rm.load_dataset(folder)
        <Dataset of 1 RNAs in 1 families>
    """
    if nesting not in (None, *NESTINGS):
        raise InputError(f"pseudoknots are removed by {' or '.join(NESTINGS)}, not {nesting!r}")
    path = Path(path)
    if not path.exists():
        hint = "; `rnamarkov data fetch weeks -o weeks` downloads it" * (path.name == "weeks")
        raise InputError(f"there is no such dataset{hint}", path)
    folder = path if path.is_dir() else path.parent
    trios = _find_trios(folder, None if path.is_dir() else path.stem, reagent)
    reading = Reading(normalise=normalise, reagent=reagent, any_scale=any_scale, compared=compared)
    profiles = [each for stem, files in trios.items() for each in _read_trio(stem, files, reading)]
    if (normalise, reagent) != ("none", "shape"):
        reporter = Reporter()
        for profile in profiles:
            reporter.tell(profile)
        reporter.finish()
    if families is None and (folder / FAMILIES_FILE).exists():
        families = folder / FAMILIES_FILE
    family_of = _match_families([p.name for p in profiles], families, folder, path.is_dir())
    return Dataset(_reference_rna(p, family_of[p.name], folder, nesting) for p in profiles)


def _reference_rna(
    profile: Profile, family: str, folder: Path, nesting: str | None
) -> ReferenceRna:
    assert profile.structure is not None
    name, sequence, known = profile.name, profile.sequence, profile.structure
    nested = nested_by_pairs(known) if nesting == "pairs" else None
    file = folder / NESTED_FOLDER / f"{name}.ct"
    if nesting is None and file.parent == folder / NESTED_FOLDER and file.is_file():
        nested = next(read_ct(file)).structure
        if not (
            len(nested) == len(known) and set(nested.pairs) <= set(known.pairs) and nested.is_nested
        ):
            warn(f"{file} isn't a nested part of {name}'s reference, so it is not used")
            nested = None
    nested = nested or nested_by_energy(sequence, known)
    return ReferenceRna(
        name, family, sequence, profile.values_or_missing(), known, nested, profile.reagent
    )


def _find_trios(folder: Path, only: str | None, reagent: str | None) -> dict[str, dict[str, Path]]:
    """The files of each stem, by role."""
    trios: dict[str, dict[str, Path]] = {}
    files = [file for file in sorted(folder.iterdir()) if not file.name.startswith(".")]
    roles = _ROLES | ({"reactivities": (".dms4", ".shape")} if reagent == "dms4" else {})
    for role, suffixes in roles.items():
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


def _read_trio(stem: str, files: Mapping[str, Path], reading: Reading) -> Iterator[Profile]:
    with naming(stem):
        records = {
            "sequence": list(read_records(files["sequence"])),
            "reactivities": list(read_records(files["reactivities"], format="shape")),
            "structure": list(_read_references(Source(files["structure"]))),
        }
    if len(records["sequence"]) == len(records["reactivities"]) == 1:
        # Titles inside one RNA's files are free text; of several structures the first counts.
        records = {role: [replace(found[0], name=stem)] for role, found in records.items()}
    _check_same_records({role: [r.name for r in found] for role, found in records.items()}, files)
    data, structures = (
        {r.name: r for r in records[role]} for role in ("reactivities", "structure")
    )
    for record in records["sequence"]:
        with naming(record.name):
            (known,) = structures_in([structures[record.name]])
            roles = f"structure ({files['structure']})", "sequence"
            check_same_rna(record.checked_sequence(), known.sequence, roles)
            _check_complete(data[record.name], len(known.sequence))
            yield prepare(replace(record, structure=known.structure), [data[record.name]], reading)


def _read_references(source: Source) -> Iterator[Record]:
    """Beside a FASTA file, dot-bracket records need not repeat their sequences."""
    if not any(is_structure_line(text) for _, text in next(headed_blocks(source)).lines()[:1]):
        yield from read_records(source)
        return
    for block in headed_blocks(source):
        record, marks = block.record(source), "".join(block.text.split())
        try:
            record.sequence, record.structure = "N" * len(marks), Structure.from_dot_bracket(marks)
        except InputError as error:
            raise source.error(f"{record.name}: {error}", block.line) from None
        yield record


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


def _check_complete(data: Record, length: int) -> None:
    if (rows := data.rows) is None or data.fault:
        raise data.fault or InputError("there are no reactivities", data.path)
    count = len(rows.values)
    # A sparse file is fine. One that lists every position and then stops has lost its end.
    listed_in_full = rows.positions is None or np.array_equal(rows.positions, range(1, count + 1))
    if listed_in_full and count != length:
        raise rows.error(
            f"the lengths differ: there are {count} reactivities for {length} nucleotides"
            + "; write -999 for those without data" * (count < length),
            count,
        )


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


def load_collection(folder: str | os.PathLike[str], *further: str) -> Dataset:
    """Read several datasets under one folder, whose families.tsv names each RNA as FOLDER/NAME.

    `further` are subfolders with a table of their own. Profiles stay as published, and reagents are
    told. A NAME.dms4 file is a profile of its own.
    """
    rnas = []
    for root in ("", *further):
        table = Path(folder, root, FAMILIES_FILE)
        for part in dict.fromkeys(
            PurePosixPath(root, name).parent for name in read_families(table)
        ):
            for rna in load_dataset(Path(folder, part), families=table, any_scale=True):
                is_dms = likely_reagent(rna.sequence, rna.reactivities) is Likely.DMS
                name = str(part / rna.name)
                rnas.append(replace(rna, name=name, reagent="dms" if is_dms else "shape"))
                if (path := Path(folder, f"{name}.dms4")).exists():
                    values = read_shape(path, len(rna))
                    rnas.append(
                        replace(rna, name=f"{name}.dms4", reactivities=values, reagent="dms4")
                    )
    return Dataset(rnas)


def with_complete_references(rnas: Dataset, folder: str | os.PathLike[str]) -> Dataset:
    """Of a collection, drop those that an INDEX.tsv traces to a source which omits real pairs."""
    import pandas as pd

    partial = set()
    for path in Path(folder).glob("*/INDEX.tsv"):
        for row in pd.read_csv(path, sep="\t", dtype=str).to_dict("records"):
            if row.get("reference") in ("pseudobase", "rfam_computed"):
                partial.add(f"{path.parent.name}/{row['set']}/{row['name']}")
    return Dataset(rna for rna in rnas if rna.name.removesuffix(".dms4") not in partial)
