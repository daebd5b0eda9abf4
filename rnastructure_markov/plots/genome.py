"""Tracks of a long RNA: median reactivity, entropy, well-determined regions and arcs."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from rnastructure_markov.core.profile import as_profile
from rnastructure_markov.pipelines.genome import Genome
from rnastructure_markov.plots.arcs import arc_tracks, probability_groups, probability_keys
from rnastructure_markov.plots.figures import Picture
from rnastructure_markov.plots.style import BLUE, BROWN, MEDIAN_COLOURS, REGION, box_key, styled
from rnastructure_markov.plots.tracks import Rows, Track, area_track, draw_boxes, stack_tracks

WIDEST_ROW = 8000


@styled
def plot_genome(
    genome: Genome,
    *,
    span: tuple[int, int] | None = None,
    title: str | None = None,
    first_position: int | None = None,
) -> Picture:
    """Plot what `fold_genome` found. The reactivity is filled from the regions' threshold.

    `span` picks a stretch, as a slice does. `first_position` numbers the first nucleotide.
    """
    rows = Rows.of(len(genome.reactivities), span, WIDEST_ROW)
    ends = np.array([(r.start, r.end) for r in genome.regions]).reshape(-1, 2) - 0.5

    def draw_regions(axes: Axes, _shown: slice) -> None:
        draw_boxes(axes, ends[:, 0], ends[:, 1], 0, np.ones(len(ends)), BLUE)

    def shaded(track: Track) -> Track:
        def draw(axes: Axes, shown: slice) -> None:
            draw_boxes(axes, ends[:, 0], ends[:, 1], -10, np.full(len(ends), 10.0), REGION)
            track.draw(axes, shown)

        return replace(track, draw=draw)

    tracks = [area_track(genome.median_entropy, "Median\nentropy", 0, (BROWN, BROWN), rows)]
    keys = probability_keys()
    if not np.isnan(genome.reactivities).all():
        threshold = genome.scan.max_reactivity
        label = "Median\nreactivity"
        median = area_track(genome.median_reactivity, label, threshold, MEDIAN_COLOURS, rows)
        tracks = [shaded(median), shaded(tracks[0]), Track(0.07, draw_regions, "Regions")]
        keys.append(box_key("Low reactivity and low entropy", BLUE))
    tracks += arc_tracks([(probability_groups(genome.ensemble), "Pairs")], rows)
    rna = as_profile(genome.profile, name=title, start=first_position)
    return stack_tracks(tracks, rows, keys, rna.name, rna.start)
