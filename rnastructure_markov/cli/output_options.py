"""Where results go, and in which format."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Prediction
from rnastructure_markov.formats.dot_bracket import write_rnafold_layout
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.registry import STRUCTURE_WRITERS, usual_ending
from rnastructure_markov.formats.source import without_compression
from rnastructure_markov.pipelines.result_files import named

OutputOption = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="FILE", help="[default: standard output]"),
]
FolderOption = Annotated[
    Path, typer.Option("--output", "-o", metavar="DIR", help="The folder for the results.")
]
LeastProbabilityOption = Annotated[
    float, typer.Option(min=0, max=1, metavar="P", help="Leave out pairs that are less likely.")
]

StructureFormat = StrEnum("StructureFormat", [*STRUCTURE_WRITERS])  # type: ignore[misc]

_TELLING_ENDINGS = (
    *STRUCTURE_WRITERS,
    *("dp", "bp", "pfs", "wig", "bed", "bedgraph", "shape", "map", "csv", "xlsx"),
    *("svg", "pdf", "png", "ps", "html"),
)


def ending(path: str | None, formats: Iterable[str]) -> str:
    """The format that an output's extension names. One that promises other content is refused."""
    name = Path(path or "").name
    kind = usual_ending(name) if "." in without_compression(name) else ""
    if kind in _TELLING_ENDINGS and kind not in (known := list(formats)):
        advice = f"choose another name, or --format {'|'.join(known)}"
        raise InputError(f"this command doesn't write {kind}; {advice}", path)
    return kind


@dataclass(frozen=True)
class StructureOutput:
    """A file of structures."""

    output: OutputOption = None
    format: Annotated[
        StructureFormat | None,
        typer.Option(case_sensitive=False, help="[default: by the output's extension, or dbn]"),
    ] = None

    @property
    def kind(self) -> str:
        """The format that is named, or else the output's ending."""
        return self.format or ending(self.output, STRUCTURE_WRITERS)

    def write(self, results: Iterable[tuple[Profile, list[Prediction]]]) -> None:
        """Write each profile's structures as they come."""
        self.write_named([named(profile, each) for each in found] for profile, found in results)

    def write_named(self, results: Iterable[list[NamedStructure]]) -> None:
        """The same, for structures that have their names."""
        write = STRUCTURE_WRITERS.get(self.kind, STRUCTURE_WRITERS["dbn"])
        if not self.format and self.output in (None, "-"):  # scripts parse it as RNAfold's
            write = write_rnafold_layout
        with atomic_write(self.output) as handle:
            for structures in results:
                write(handle, structures)
