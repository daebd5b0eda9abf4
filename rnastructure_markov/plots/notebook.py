"""How results show themselves in a notebook. None leaves the notebook to print the text form."""

import numpy as np

from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Prediction
from rnastructure_markov.folding.ensemble import Ensemble
from rnastructure_markov.plots.arcs import plot_arcs
from rnastructure_markov.plots.drawing import draw_structure
from rnastructure_markov.plots.figures import svg_text
from rnastructure_markov.plots.profile import plot_profile

# Merely naming a genome in a cell shouldn't add megabytes to the notebook.
LONGEST_SHOWN = 5000


def prediction_svg(prediction: Prediction) -> str | None:
    """The drawing of the structure, headed by its energy."""
    if len(prediction.sequence) > LONGEST_SHOWN:
        return None
    title = f"{prediction.energy:.2f} kcal/mol"
    return svg_text(draw_structure(prediction.sequence, prediction.pairing, title=title))


def profile_svg(profile: Profile) -> str | None:
    """The reactivities, with their states if they are SHAPE."""
    if len(profile) > LONGEST_SHOWN or np.isnan(profile.values_or_missing()).all():
        return None
    return svg_text(plot_profile(profile))


def ensemble_svg(ensemble: Ensemble) -> str | None:
    """The arcs of pair probabilities, headed by the ensemble's energy."""
    if len(ensemble.sequence) > LONGEST_SHOWN:
        return None
    return svg_text(plot_arcs(ensemble, title=f"Ensemble energy {ensemble.energy:.2f} kcal/mol"))
