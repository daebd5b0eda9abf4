"""What the tetraloop term does to predictions, over a grid of α and β (Figure 5)."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product

import pandas as pd

from rnastructure_markov.analysis.benchmarking import COLUMNS, f1_columns
from rnastructure_markov.analysis.engine import Engine
from rnastructure_markov.analysis.tetraloops import SIZE, tetraloop_starts
from rnastructure_markov.core.progress import Progress, no_progress
from rnastructure_markov.datasets.records import Dataset
from rnastructure_markov.probing.markov import MarkovModel
from rnastructure_markov.probing.tetraloop import REACTIVE_POSITIONS, TetraloopTerm

ALPHAS = (-1.0, -0.5, 0.0, 0.5, 1.0)
BETAS = (-3.0, -2.5, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0)


def tetraloop_grid(
    dataset: Dataset,
    model: MarkovModel,
    alphas: Iterable[float] = ALPHAS,
    betas: Iterable[float] = BETAS,
    *,
    engine: Engine | None = None,
    progress: Progress = no_progress,
) -> pd.DataFrame:
    """Mean F1 (%) over families at each α and β, and how many of the target loops are found.

    As in the paper, no family is held out: the best row is a fit, not a test.
    """
    terms = [TetraloopTerm(alpha, beta) for alpha, beta in product(alphas, list(betas))]
    models = [replace(model, tetraloop=term) for term in terms]
    folded = (engine or Engine()).fold_all((rna, models) for rna in dataset)
    rows = []
    for done, (structures, rna) in enumerate(zip(folded, dataset, strict=True), start=1):
        starts = tetraloop_starts(rna.nested)
        targets = {k for k in starts if rna.sequence[k : k + SIZE] in REACTIVE_POSITIONS}
        rows += [
            {"alpha": term.alpha, "beta": term.beta, "family": rna.family}
            | f1_columns(structure, rna)
            | {"loops": len(targets), "found": len(targets & set(tetraloop_starts(structure)))}
            for term, structure in dict(zip(terms, structures, strict=True)).items()
        ]
        progress(done / len(dataset))
    how = dict.fromkeys(COLUMNS, "mean") | dict.fromkeys(["loops", "found"], "sum")
    families = pd.DataFrame(rows).groupby(["alpha", "beta", "family"]).agg(how)
    return families.groupby(["alpha", "beta"]).agg(how).reset_index()
