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
from rnastructure_markov.plots.style import styled

# Without dates, the same figure gives the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    "pdf": {"CreationDate": None},
    "png": {},
}
PICTURE_FORMATS = tuple(_METADATA)
DPI = 300
MOST_PIXELS_A_SIDE = 8000
_MARKER = rb'<use xlink:href="#\w+" x="\S+" y="\S+"'
_LIKE_MARKERS = re.compile(rb'%s( style="[^"]*")/>(?:\s*%s\1/>)+' % (_MARKER, _MARKER))
_SURPLUS = re.compile(rb"(?<=\.\d\d)\d+|(?<=>)\s+")


class Picture(Figure):
    """A matplotlib figure that shows itself in a notebook, with no need for pyplot."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture as SVG, PDF or PNG, by the ending of the name. Text stays editable."""
        kind = picture_format(path)
        with atomic_write(path, binary=True) as handle:
            write_figure(self, handle, kind)

    def _repr_svg_(self) -> str:
        return svg_text(self)


def picture_format(path: str | os.PathLike[str]) -> str:
    """Return the format that a file's name asks for. Standard output ("-") gets SVG."""
    kind = "svg" if os.fspath(path) == "-" else Path(path).suffix.lower().lstrip(".")
    if kind not in PICTURE_FORMATS:
        raise InputError("a picture's name must end in .svg, .pdf or .png", path)
    return kind


def svg_text(figure: Figure) -> str:
    """Return the figure as one <svg> element."""
    buffer = io.BytesIO()
    write_figure(figure, buffer, "svg")
    document = buffer.getvalue().decode()
    # Inside a page this rule would restyle every element, and groups' names would repeat.
    document = document.replace("*{stroke-linejoin", "svg *{stroke-linejoin", 1)
    return re.sub(r'<g id="\w+_\d+"', "<g", document[document.index("<svg") :])


@styled
def write_figure(figure: Figure, handle: BinaryIO, kind: str) -> None:
    """Write a figure to an open file, in one of `PICTURE_FORMATS`."""
    dpi = min(DPI, MOST_PIXELS_A_SIDE / max(figure.get_size_inches()))
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        if kind == "svg":  # its text is set by the viewer, with the viewer's fonts
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(buffer, format=kind, dpi=dpi, metadata=_METADATA[kind], facecolor="white")
    written = buffer.getvalue()
    handle.write(_LIKE_MARKERS.sub(_grouped, written) if kind == "svg" else written)


def _grouped(markers: re.Match[bytes]) -> bytes:
    """Say the style once, and places to 0.01 pt: matplotlib's way adds half to a genome's page."""
    style = markers[1]
    return b"<g%s>%s</g>" % (style, _SURPLUS.sub(b"", markers[0].replace(style, b"")))
