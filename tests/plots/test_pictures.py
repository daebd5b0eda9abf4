import io
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.patheffects import withStroke

import rnastructure_markov as rm
from rnastructure_markov.pipelines.genome import fold_genome
from rnastructure_markov.plots import style
from rnastructure_markov.plots.figures import Picture, svg_text
from rnastructure_markov.plots.style import PROBABILITY, REACTIVITY

HAIRPIN, STRUCTURE = "GGGGAAAACCCC", "((((....))))"
VALUES = [0.0, 0.39, 0.4, 0.84, 0.85, 9.0, np.nan, -0.2, 0.1, 0.14, 0.15, 0.1]
LOW, MEDIUM, HIGH = REACTIVITY.colours
COLOURS = [LOW, LOW, MEDIUM, MEDIUM, HIGH, HIGH, None, LOW, LOW, LOW, LOW, LOW]
SVG = "{http://www.w3.org/2000/svg}"


def pixels(picture):
    """Return a function from data coordinates on some axes to the colour rendered there."""
    picture.set_dpi(200)
    canvas = FigureCanvasAgg(picture)
    canvas.draw()
    image = np.asarray(canvas.buffer_rgba())

    def colour(axes, x, y):
        column, row = axes.transData.transform((x, y))
        return to_hex(image[-int(row) - 1, int(column)] / 255)

    return colour


def texts(picture):
    return [text.text for text in ElementTree.fromstring(svg_text(picture)).iter(f"{SVG}text")]


def test_the_breaks_belong_to_the_class_above():
    assert REACTIVITY.classes([0.399, 0.4, 0.849, 0.85, np.nan]).tolist() == [0, 1, 1, 2, -1]
    chances = [0.029, 0.03, 0.1, 0.3, 0.799, 0.8]
    assert PROBABILITY.classes(chances).tolist() == [0, 1, 2, 3, 3, 4]


def test_the_svg_has_a_disc_of_the_right_colour_at_each_place():
    drawing = rm.draw_structure(HAIRPIN, STRUCTURE, VALUES, title="hairpin")
    fills = {}
    for group in ElementTree.fromstring(svg_text(drawing)).iter(f"{SVG}g"):
        for use in group.findall(f"{SVG}use"):
            look = use.get("style") or group.get("style") or ""
            distances = abs(drawing.places - complex(float(use.get("x")), float(use.get("y"))))
            if "stroke:" in look and distances.min() < 0.02:
                fills[distances.argmin()] = look.split(";")[0].removeprefix("fill: ")
    assert [fills[k] for k in range(12)] == [colour or "#ffffff" for colour in COLOURS]


def test_numbers_that_are_far_apart_in_the_sequence_keep_apart_on_the_page():
    rna = rm.load_profile(Path(__file__).parents[2] / "examples/5S.dbn")
    picture = rm.draw_structure(rna.sequence, rna.structure)
    renderer = FigureCanvasAgg(picture).get_renderer()
    boxes = [text.get_window_extent(renderer).padded(1) for text in picture.axes[0].texts]
    assert len(boxes) > 10
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_numbers_follow_the_first_position():
    labels = texts(rm.draw_structure("A" * 30, "." * 30, first_position=1005))
    assert sorted(labels) == ["1010", "1020", "1030", "3′", "5′"]


def test_bars_and_states_are_at_their_positions():
    picture = rm.plot_profile(HAIRPIN, VALUES)
    bars, states, _letters = picture.axes
    colour = pixels(picture)
    for k in (1, 2, 3, 4, 5, 7):
        assert colour(bars, k, min(VALUES[k], 3) / 2) == COLOURS[k]
    assert colour(bars, 6, 1) == style.NO_DATA
    low, high = style.STATE_COLOURS
    expected = [low, *[high] * 5, "#ffffff", low, low, low, high, low]
    assert [colour(states, k, 0.5) for k in range(12)] == expected


def test_arcs_have_the_colour_of_their_probability():
    ensemble = rm.partition("GGCGAAAAGCCAAAAGGC")
    picture = rm.plot_arcs(ensemble)
    colour = pixels(picture)
    # The likeliest pairs are drawn last, so nothing covers their tops.
    i, j, chances = ensemble.pairs
    level = PROBABILITY.classes(chances).max()
    assert level > 0
    for k in np.flatnonzero(PROBABILITY.classes(chances) == level):
        top = (i[k] + j[k]) / 2, (j[k] - i[k]) / 2
        assert colour(picture.axes[0], *top) == PROBABILITY.colours[level]


@pytest.mark.parametrize("padding", [0, 400], ids=["single arcs", "ribbons"])
def test_a_comparison_tells_shared_pairs_from_the_others(padding):
    first, second = "(" * 8 + "." * 14 + ")" * 8, "...." + "(" * 8 + "." * 6 + ")" * 8 + "...."
    tail = "." * padding
    picture = rm.plot_comparison("A" * (30 + padding), first + tail, second + tail, labels="ab")
    assert {"In both (4)", "Only in a (4)", "Only in b (4)"} <= set(texts(picture))
    above, below, colour = picture.axes[0], picture.axes[-1], pixels(picture)
    heights = (13.5, 9.5, 5.5)
    assert [colour(above, 14.5, y) for y in heights] == [style.BLUE, style.SHARED, "#ffffff"]
    assert [colour(below, 14.5, y) for y in heights] == ["#ffffff", style.SHARED, style.MAGENTA]


def test_missing_data_is_a_gap_in_the_genome_tracks():
    values = np.concatenate([np.full(100, 0.1), np.full(100, np.nan), np.full(60, 1.0)])
    picture = rm.plot_genome(fold_genome("A" * 260, values))
    colour = pixels(picture)
    assert colour(picture.axes[0], 230, 0.5) == style.MEDIAN_COLOURS[1]
    assert {colour(picture.axes[0], 150, y) for y in (0.05, 0.1, 0.5)} == {"#ffffff"}


@pytest.mark.parametrize("sequence", ["A", "AAAAAA"])
def test_every_picture_copes_with_no_pairs_and_no_data(sequence):
    dots, missing = "." * len(sequence), [None] * len(sequence)
    genome = fold_genome(sequence)
    for picture in (
        rm.draw_structure(sequence, dots, missing, title="t"),
        rm.plot_arcs(genome.ensemble, missing, structure=dots, title="t"),
        rm.plot_comparison(sequence, dots, dots, title="t"),
        rm.plot_genome(genome, title="t"),
    ):
        assert "t" in texts(picture)


@pytest.mark.parametrize(
    ("ending", "start"), [("svg", b"<?xml"), ("PDF", b"%PDF"), ("png", b"\x89PNG")]
)
def test_each_format_is_written_the_same_every_time(tmp_path, ending, start):
    paths = [tmp_path / f"{name}.{ending}" for name in "ab"]
    for path in paths:
        rm.draw_structure(HAIRPIN, STRUCTURE, VALUES).save(path)
    assert paths[0].read_bytes().startswith(start)
    assert paths[0].read_bytes() == paths[1].read_bytes()


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", r"$\frac$ & 100%", '<g id="a_1"'])
def test_a_title_stays_text(name):
    assert name in texts(rm.draw_structure(HAIRPIN, STRUCTURE, title=name))
    assert name in texts(rm.plot_profile(HAIRPIN, VALUES, title=name))


def test_control_characters_leave_the_svg_well_formed():
    assert "a b c" in texts(rm.plot_profile(HAIRPIN, VALUES, title="a\x01b\tc"))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: rm.draw_structure(HAIRPIN, "(...)"), "5 positions for 12"),
        (lambda: rm.draw_structure("", ""), "empty"),
        (lambda: rm.draw_structure("A A", "..."), "not a nucleotide"),
        (lambda: rm.draw_structure(HAIRPIN, STRUCTURE, [1]), "1 reactivities for 12"),
        (lambda: rm.plot_profile("AA", [None, None]), "no reactivities"),
        (lambda: rm.plot_profile(HAIRPIN, VALUES, span=(5, 40)), "not a stretch"),
        (lambda: rm.plot_profile(HAIRPIN, VALUES).save("a.jpg"), r"\.svg, \.pdf or \.png"),
    ],
)
def test_bad_input_is_named(draw, message):
    with pytest.raises(rm.InputError, match=message):
        draw()


def test_the_callers_matplotlib_settings_are_kept():
    with mpl.rc_context({"font.size": 21}):
        svg_text(rm.plot_profile(HAIRPIN, VALUES))
        assert mpl.rcParams["font.size"] == 21


def test_results_show_themselves_in_a_notebook():
    profile = rm.Profile("hairpin", HAIRPIN, VALUES)
    picture = rm.draw_structure(HAIRPIN, STRUCTURE)
    for result in (profile, rm.fold(HAIRPIN), rm.partition(HAIRPIN), picture):
        assert ElementTree.fromstring(result._repr_svg_()).tag == f"{SVG}svg"
    assert rm.Profile("unprobed", HAIRPIN)._repr_svg_() is None
    assert rm.Profile("genome", "A" * 6000, np.ones(6000))._repr_svg_() is None


def test_folding_does_not_import_matplotlib():
    code = (
        "import sys, rnastructure_markov as rm; rm.fold('GC'); print('matplotlib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("restyled", [{}, {"path_effects": [withStroke()]}, {"markevery": 2}])
@pytest.mark.parametrize("bbox", ["standard", "tight"])
def test_svg_has_every_marker_where_matplotlib_puts_it(restyled, bbox):
    picture = Picture(layout="constrained")
    axes = picture.add_subplot(xlim=(0.9, 5), yscale="log")
    axes.plot([0.8, 1, 2, 3, 4], [1, 30, np.nan, 2, 7], "o", **restyled)
    axes.plot([1, 2], [3, 4], "s")

    def marks(text):
        root = ElementTree.fromstring(text)
        places = [(float(use.get("x")), float(use.get("y"))) for use in root.iter(f"{SVG}use")]
        return np.array(places), len(list(root.iter(f"{SVG}path")))

    with mpl.rc_context({"savefig.bbox": bbox}):
        svg_text(picture)  # the layout settles
        ours, plain = marks(svg_text(picture)), io.StringIO()
        style.styled(picture.savefig)(plain, format="svg")
    expected = marks(plain.getvalue())
    assert ours[0] == pytest.approx(expected[0], abs=0.011) and ours[1] == expected[1]


def test_like_markers_state_their_style_once():
    picture = Picture()
    picture.add_subplot().plot(np.arange(50), "o", mfc="#123456")
    text = svg_text(picture)
    assert text.count("<use") > 50 and text.count("#123456") == 1
