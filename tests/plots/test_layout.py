import json
import random
from dataclasses import replace

import numpy as np
import pytest
from report_geometry import faults

from rnastructure_markov.core.structure import Structure
from rnastructure_markov.plots.drawing import NUCLEOTIDE_DIAMETER
from rnastructure_markov.plots.geometry.layout import lay_out


def check(structure):
    if isinstance(structure, str):
        structure = Structure.from_dot_bracket(structure)
    layout = lay_out(structure)
    assert faults(layout, NUCLEOTIDE_DIAMETER) == [], structure
    assert sorted(layout.nested + layout.crossing) == structure.pairs
    # The backbone visits every nucleotide, in order.
    line = np.concatenate(layout.backbone)
    assert np.array_equal(line[np.isin(line, layout.points)], layout.points)
    return layout


def reference(path):
    rows = [line.split() for line in path.read_text().splitlines()[1:]]
    pairs = [(int(row[0]) - 1, int(row[4]) - 1) for row in rows if row[4] != "0"]
    return Structure.from_pairs(len(rows), pairs)


def random_structure(rng, size):
    """Harsher than a real RNA: lone pairs, empty loops and crowded junctions."""

    def gap():
        return "." * rng.choice([0, 0, 0, 1, 1, 2, 3, 6, 15])

    parts = []
    while size > 0:
        share, pairs = rng.randint(1, size), rng.choice([1, 1, 2, 2, 3, 7])
        parts += [gap(), "(" * pairs, random_structure(rng, share - 1), ")" * pairs]
        size -= share
    return "".join(parts) + gap()


def test_the_check_sees_each_kind_of_overlap():
    layout = check("((((....))))")
    points = layout.points
    crowded = replace(layout, points=np.append(points[:-1], points[0] + 0.5))
    assert "nucleotides overlap" in faults(crowded, NUCLEOTIDE_DIAMETER)
    assert "lines cross" in faults(replace(layout, nested=[(0, 10), (1, 11)]), NUCLEOTIDE_DIAMETER)
    through = replace(layout, nested=[(0, 2)])
    assert faults(through, NUCLEOTIDE_DIAMETER) == ["a line runs through a nucleotide"]


def test_no_weeks_reference_overlaps(shared):
    paths = sorted((shared / "data/weeks").glob("*.ct"))
    assert len(paths) == 34
    for path in paths:
        check(reference(path))


def test_no_weeks_prediction_overlaps(shared):
    cases = map(json.loads, (shared / "golden/weeks.jsonl").read_text().splitlines())
    predictions = {v["structure"] for case in cases for v in case.values() if isinstance(v, dict)}
    assert len(predictions) > 68
    for structure in sorted(predictions):
        check(structure)


def test_the_whole_23s_rrna_is_compact(shared):
    domains = sorted((shared / "data/weeks").glob("23S_ecoli_domain*.ct"))
    inner = "".join(reference(path).dot_bracket for path in domains)
    points = check("((((((((" + inner + "))))))))").points
    assert len(points) > 2800
    assert max(np.ptp(points.real), np.ptp(points.imag)) < 260


@pytest.mark.parametrize("seed", range(30))
def test_no_random_structure_overlaps(seed):
    check(random_structure(random.Random(seed), 1 + seed))


@pytest.mark.parametrize("structure", [".", "..", "()", "(.)", "()()", "(()())", "." * 500])
def test_degenerate_structures(structure):
    check(structure)


def test_deep_nesting_needs_no_recursion():
    lay_out(Structure.from_dot_bracket("((." * 1200 + "..." + "))" * 1200))


def test_a_genome_is_set_in_rows_that_fill_a_page():
    layout = check("..((((..((((....))))..((((....))))..))))..." * 90)
    assert len(layout.backbone) > 5
    assert 0.5 < np.ptp(layout.points.real) / np.ptp(layout.points.imag) < 2


def test_the_smaller_of_two_crossing_helices_becomes_lines():
    layout = check("((..[[[[..))..]]]]")
    assert layout.crossing == [(0, 11), (1, 10)]
