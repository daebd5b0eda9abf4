"""The page that shows a reproduction beside the paper's own numbers."""

import pandas as pd

from rnastructure_markov.analysis.benchmarking import BASELINE, COLUMNS
from rnastructure_markov.analysis.reproduction import Reproduction
from rnastructure_markov.analysis.tetraloops import tetraloop_starts
from rnastructure_markov.analysis.transitions import TEST_THRESHOLD
from rnastructure_markov.datasets.weeks import LICENCE, is_weeks_set
from rnastructure_markov.plots import paper_figures
from rnastructure_markov.report.page import render_page

# As printed in the paper. They are only ever shown beside the results.
PAPER_TABLE_1 = {
    "deigan": (83.28, 81.02, 86.41, 84.53),
    "markov": (84.72, 82.89, 88.17, 86.71),
    "dropend": (83.54, 81.58, 87.24, 85.34),
    "combined": (84.61, 82.51, 88.12, 86.33),
}
# For the positions 1–2, 1–3, 1–4, 2–3, 2–4 and 3–4.
PAPER_TABLE_2 = {
    "GAAA": (5.39e-3, 6.27e-2, 1.31e-2, 4.37e-2, 3.01e-1, 1.56e-1),
    "GCAA": (1.56e-2, 1.56e-2, 1.56e-2, 2.19e-1, 9.38e-1, 3.75e-1),
    "UUCG": (5.47e-2, 7.81e-3, 7.81e-3, 1.17e-2, 2.50e-1, 2.50e-1),
}
MODEL_LABELS = {
    "none": "No probing data",
    "deigan": "Deigan",
    "markov": "First-order",
    "dropend": "Dropend",
    "combined": "Combined",
    "stacks-only": "Stacks only",
    "likelihood-ratio": "Likelihood ratio instead of Deigan",
    "markov+pu": "First-order, loops under PU",
    "dropend+pu": "Dropend, loops under PU",
    "combined+pu": "Combined, loops under PU",
}


def paper_tables(results: Reproduction) -> dict[str, pd.DataFrame]:
    """Tables 1 and 2 with the paper's numbers, and then every table behind the page."""
    printed = pd.DataFrame(PAPER_TABLE_1, index=COLUMNS).T.add_prefix("paper_")
    tests = results.tables["tetraloop_tests"]
    table2 = pd.concat(
        tests[tests["loop"] == loop].assign(paper_p_value=p_values)
        for loop, p_values in PAPER_TABLE_2.items()
    )
    table1 = results.benchmark.summary.join(printed, on="model")
    return {"table1": table1, "table2": table2, **results.tables}


def paper_page(results: Reproduction) -> str:
    """Return one HTML page that needs no other file."""
    tables, scores, example = paper_tables(results), results.benchmark, results.example
    f1 = scores.families.pivot(index="family", columns="model", values="exact_nested")
    chosen = scores.parameters[scores.parameters["model"] == "markov"]
    schemes = ("in", "pu")
    return render_page(
        "paper.html",
        results=results,
        rows={name: table.to_dict("records") for name, table in tables.items()},
        families=chosen.join(f1[[BASELINE, "markov"]], on="family").to_dict("records"),
        nucleotides=sum(map(len, results.dataset)),
        licence=LICENCE if is_weeks_set(results.dataset) else None,
        threshold=TEST_THRESHOLD,
        columns=COLUMNS,
        models=MODEL_LABELS,
        classifiers=paper_figures.CLASSIFIER_LABELS,
        metrics=paper_figures.METRIC_LABELS,
        figure2=[paper_figures.transitions_figure(tables["transitions"], s) for s in schemes],
        positions=paper_figures.positions_figure(tables["positions"]),
        figure3=[paper_figures.classifier_figure(tables["classifier"], s) for s in schemes],
        figure4=paper_figures.tetraloops_figure(tables["tetraloop_profiles"]),
        figure5=paper_figures.beta_figure(tables["tetraloop_grid"]),
        figure6=paper_figures.example_figures(example) if example else [],
        tetraloop_starts=tetraloop_starts,
    )
