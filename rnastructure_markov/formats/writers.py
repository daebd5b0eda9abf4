"""The writers, by the format's name, and the format that a file's name asks for."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import TextIO

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.formats.bpseq import write_bpseq
from rnastructure_markov.formats.ct import write_ct
from rnastructure_markov.formats.dot_bracket import write_dot_bracket
from rnastructure_markov.formats.fasta import write_fasta
from rnastructure_markov.formats.json_lines import write_json_lines
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.row_per_rna import write_icshape
from rnastructure_markov.formats.seq import write_seq
from rnastructure_markov.formats.shape import write_headed_shape, write_map, write_shape
from rnastructure_markov.formats.table.writing import write_tsv
from rnastructure_markov.formats.tracks import write_bedgraph, write_wig

ProfileWriter = Callable[[TextIO, Iterable[Profile]], None]


def _write_seq(handle: TextIO, profiles: Iterable[Profile]) -> None:
    """Here lower case would force a nucleotide to be unpaired, so it stays only if it did so."""
    write_seq(
        handle, (p if p.case_matters else Profile(p.name, p.sequence.upper()) for p in profiles)
    )


def _write_shape(handle: TextIO, profiles: Iterable[Profile]) -> None:
    """One profile is written as RNAstructure reads it; more need their names."""
    profiles = iter(profiles)
    head = list(islice(profiles, 2))
    if len(head) == 1:
        write_shape(handle, head[0].values_or_missing())
    else:
        write_headed_shape(handle, chain(head, profiles))


def _write_map(handle: TextIO, profiles: Iterable[Profile]) -> None:
    first, *others = islice(profiles, 2)
    if others:
        raise InputError("a .map file holds one RNA; choose it with --record, or write to FOLDER/")
    write_map(handle, first)


def _write_table(handle: TextIO, profiles: Iterable[Profile], separator: str) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for profile in profiles:
            errors = profile.standard_errors
            for i, value in enumerate(profile.values_or_missing().tolist()):
                error = None if errors is None else errors[i]
                yield profile.name, i + profile.start, profile.sequence[i], value, error

    header = ["name", "position", "base", "reactivity", "standard_error"]
    write_tsv(handle, header, rows(), separator=separator)


def _write_tracks(handle: TextIO, profiles: Iterable[Profile], write: Callable[..., None]) -> None:
    for index, profile in enumerate(profiles):
        title = None if index else "reactivity"
        write(handle, profile.name, profile.values_or_missing(), title, profile.start)


SEQUENCE_WRITERS: dict[str, ProfileWriter] = {"fasta": write_fasta, "seq": _write_seq}
PROFILE_WRITERS: dict[str, ProfileWriter] = {
    "shape": _write_shape,
    "map": _write_map,
    "tsv": partial(_write_table, separator="\t"),
    "csv": partial(_write_table, separator=","),
    "icshape": write_icshape,
    "wig": partial(_write_tracks, write=write_wig),
    "bedgraph": partial(_write_tracks, write=write_bedgraph),
}
STRUCTURE_WRITERS: dict[str, Callable[[TextIO, Iterable[NamedStructure]], None]] = {
    "dbn": write_dot_bracket,
    "ct": write_ct,
    "bpseq": write_bpseq,
    "json": write_json_lines,
}
_OTHER_NAMES = {
    **dict.fromkeys(["db", "dot", "bracket", "dot-bracket"], "dbn"),
    **dict.fromkeys(["fa", "fna"], "fasta"),
    **{"jsonl": "json", "bg": "bedgraph", "out": "icshape"},
}


def format_named(name: str | os.PathLike[str]) -> str:
    """Return the format that a format's name, or a file's extension, stands for."""
    last = os.fspath(name).lower().removesuffix(".gz").rpartition(".")[2]
    return _OTHER_NAMES.get(last, last)
