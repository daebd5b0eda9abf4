"""Figures as files, and as SVG inside a page or a notebook."""

import io
import os
import re
import warnings
from pathlib import Path
from typing import Any, BinaryIO

from matplotlib.figure import Figure

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output import atomic_write
from rnastructure_markov.report.style import styled

# Without dates, the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
    "png": {},
}
PICTURE_FORMATS = tuple(_METADATA)
DPI = 300
MOST_PIXELS_A_SIDE = 8000
_MARKER_RUN = re.compile(
    r'<use xlink:href="(?P<marker>#\w+)" x="\S+" y="\S+"(?P<style> style="[^"]*"|)/>'
    r'(?:\s*<use xlink:href="(?P=marker)" x="\S+" y="\S+"(?P=style)/>)+'
)


class Picture(Figure):
    """A matplotlib figure that shows itself in a notebook, with no need for pyplot."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture as SVG, PDF or PNG, by the ending of the name."""
        save_figure(self, path)

    def _repr_svg_(self) -> str:
        return svg_text(self)


def picture_format(path: str | os.PathLike[str]) -> str:
    """Return the format that a file's name asks for. Standard output ("-") gets SVG."""
    kind = "svg" if os.fspath(path) == "-" else Path(path).suffix.lower().lstrip(".")
    if kind not in PICTURE_FORMATS:
        raise InputError("a picture's name must end in .svg, .pdf or .png", path)
    return kind


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write a figure as SVG, PDF or PNG, by the ending of the name. Its text stays editable."""
    kind = picture_format(path)
    with atomic_write(path, binary=True) as handle:
        write_figure(figure, handle, kind)


def svg_text(figure: Figure) -> str:
    """Return the figure as one <svg> element."""
    document = _svg_document(figure)
    # Inside a page this rule would restyle every element, and groups' names would repeat.
    document = document.replace("*{stroke-linejoin", "svg *{stroke-linejoin", 1)
    return re.sub(r'<g id="\w+_\d+"', "<g", document[document.index("<svg") :])


def write_figure(figure: Figure, handle: BinaryIO, kind: str) -> None:
    """Write a figure to an open file, in one of `PICTURE_FORMATS`."""
    if kind == "svg":
        handle.write(_svg_document(figure).encode())
    else:
        _render(figure, handle, kind)


def _svg_document(figure: Figure) -> str:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # SVG text is set by the viewer, with the viewer's fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        _render(figure, buffer, "svg")
    return _MARKER_RUN.sub(_compact_markers, buffer.getvalue().decode())


def _compact_markers(run: re.Match[str]) -> str:
    """State the markers' style once, and their places to a hundredth of a point."""
    uses = "".join(
        f'<use xlink:href="{run["marker"]}" x="{float(x):.2f}" y="{float(y):.2f}"/>'
        for x, y in re.findall(r' x="(\S+)" y="(\S+)"', run.group())
    )
    return f"<g{run['style']}>{uses}</g>"


@styled
def _render(figure: Figure, handle: BinaryIO, kind: str) -> None:
    dpi = min(DPI, MOST_PIXELS_A_SIDE / max(figure.get_size_inches()))
    figure.savefig(handle, format=kind, dpi=dpi, metadata=_METADATA[kind], facecolor="white")
