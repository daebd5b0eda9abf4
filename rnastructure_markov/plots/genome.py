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
    """Plot a genome's median reactivity and entropy, its regions and its pairs.

    The reactivity is filled from the regions' threshold.

    Args:
        genome: What `fold_genome` returned.
        span: The stretch to show, as the two ends of a slice.
        title, first_position: The heading, and the number of the first nucleotide. By default the
            profile's name and start; with no profile, none and 1.

    Returns:
        A matplotlib figure, whose `save(path)` writes SVG, PDF or PNG.

    Raises:
        InputError: The span is outside the sequence.

    Example:
        >>> import rnastructure_markov as rm
        >>> rna = rm.Profile("hairpin", "GGGAAAUCCC", [0, 0, 0, 1, 1, 1, 1, 0, 0, 0])
        >>> picture = rm.plot_genome(rm.fold_genome(rna))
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
    return stack_tracks(tracks, rows, rna, keys)
