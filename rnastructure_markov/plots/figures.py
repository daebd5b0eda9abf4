"""Figures as files, and as SVG inside a page or a notebook."""

import io
import os
import re
import warnings
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rnastructure_markov.core.arrays import FloatArray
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
# The one marker that is drawn for a line, after its definition.
_LONE_MARKER = re.compile(
    r'<g id="markers_(?P<line>\d+)">(?P<before>(?:(?!<g id=).)*?)'
    r'<use xlink:href="(?P<marker>#\w+)" x="(?P<x>\S+)" y="(?P<y>\S+)"(?P<style>[^>]*)/>',
    re.DOTALL,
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
    """matplotlib is slow to write markers, and repeats their style. It draws one of each line."""
    lines = _lines_of_markers(figure)
    try:
        for number, (line, shown) in enumerate(lines):
            line.set(markevery=[shown], gid=f"markers_{number}")
        document = _rendered_svg(figure)
    finally:
        for line, _ in lines:
            line.set(markevery=None, gid=None)

    def with_the_others(lone: re.Match[str]) -> str:
        line, shown = lines[int(lone["line"])]
        places = _places(line) * (72 / figure.dpi, -72 / figure.dpi)
        places += (float(lone["x"]), float(lone["y"])) - places[shown]
        marker = lone["marker"]
        uses = "".join(
            f'<use xlink:href="{marker}" x="{x:.2f}" y="{y:.2f}"/>'
            for x, y in places[np.isfinite(places).all(axis=1)].tolist()
        )
        return f'<g id="markers_{lone["line"]}">{lone["before"]}<g{lone["style"]}>{uses}</g>'

    document, completed = _LONE_MARKER.subn(with_the_others, document)
    # A caller may have restyled a line so that it is drawn in another way, as with path effects.
    return document if completed == len(lines) else _rendered_svg(figure)


def _rendered_svg(figure: Figure) -> str:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # SVG text is set by the viewer, with the viewer's fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        _render(figure, buffer, "svg")
    return buffer.getvalue().decode()


def _lines_of_markers(figure: Figure) -> list[tuple[Line2D, int]]:
    """Each plain line that is several markers and no more, with the index of one in view."""
    found = []
    for axes in figure.axes:
        for line in axes.lines:
            plain = line.get_markevery() is None and line.get_gid() is None
            if plain and line.get_linestyle() == "None" and line.get_fillstyle() == "full":
                places, box = _places(line), axes.bbox
                in_view = np.flatnonzero(((box.min <= places) & (places <= box.max)).all(axis=1))
                found += [(line, int(in_view[0]))] if len(in_view) > 1 else []
    return found


def _places(line: Line2D) -> FloatArray:
    """Of its points, in pixels."""
    return line.get_transform().transform(np.asarray(line.get_xydata()))


@styled
def _render(figure: Figure, handle: BinaryIO, kind: str) -> None:
    dpi = min(DPI, MOST_PIXELS_A_SIDE / max(figure.get_size_inches()))
    figure.savefig(handle, format=kind, dpi=dpi, metadata=_METADATA[kind], facecolor="white")
