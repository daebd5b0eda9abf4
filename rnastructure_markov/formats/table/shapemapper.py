"""What the endings and the content of ShapeMapper's files say of their reagent."""

import numpy as np

from rnastructure_markov.formats.records import Rows

N7_G = "N7-G"
REAGENT_BY_ENDING = {".dms": "dms", ".mapga": N7_G, ".txtga": N7_G}
_FEWEST_VALUES = 5


def holds_n7_g(rows: Rows) -> bool:
    """Whether only G has data, and on a log scale, which puts many values below zero."""
    measured = np.flatnonzero(~np.isnan(rows.values))
    return (
        len(measured) >= _FEWEST_VALUES
        and all((rows.letters or "N")[row] in "Gg" for row in measured.tolist())
        and (rows.normalised or bool((rows.values < 0).any()))
    )
