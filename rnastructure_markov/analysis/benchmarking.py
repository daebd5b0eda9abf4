"""The accuracy of probing models on a dataset (Table 1)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from rnastructure_markov.analysis.cross_validation import Choice, Grid, choose_models
from rnastructure_markov.analysis.engine import Engine
from rnastructure_markov.analysis.held_out import FOLDS, held_out
from rnastructure_markov.core.errors import InputError, warn
from rnastructure_markov.core.progress import Progress, no_progress, stage
from rnastructure_markov.core.statistics import bootstrap_interval, signed_rank_p
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import Dataset, ReferenceRna, check_reagents, family_folds
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.probing.learned import NetworkModel
from rnastructure_markov.probing.models import NAMED_MODELS, adjust_model, as_markov, resolve_model
from rnastructure_markov.probing.terms import ProbingModel

COLUMNS = ["flexible", "exact", "flexible_nested", "exact_nested"]
BASELINE = "deigan"
PAPER_MODELS = (
    *("none", "deigan", "markov", "dropend", "combined", "stacks-only", "likelihood-ratio"),
    *("markov+pu", "dropend+pu", "combined+pu"),
)


@dataclass(frozen=True, eq=False)
class Benchmark:
    """F1 in percent, averaged within each family and then over families."""

    rnas: pd.DataFrame  # a row for each model and RNA, with the predicted structure
    choices: Mapping[str, Mapping[str, Choice]]  # by cross-validated model, and held-out family
    seed: int = 0
    retrained: tuple[str, ...] = ()  # the learned models that were cross-validated

    @cached_property
    def families(self) -> pd.DataFrame:
        return self.rnas.groupby(["model", "family"], sort=False)[COLUMNS].mean().reset_index()

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each model. Only a `cross_validated` one was trained here."""
        means = self.families.groupby("model", sort=False)[COLUMNS].mean().reset_index()
        return means.assign(cross_validated=means["model"].isin([*self.choices, *self.retrained]))

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """The λ and t that were chosen for each held-out family."""
        rows = [
            (name, family, choice.model.scale, choice.model.threshold, choice.training_f1)
            for name, choices in self.choices.items()
            for family, choice in choices.items()
        ]
        return pd.DataFrame(rows, columns=["model", "family", "scale", "threshold", "training_f1"])

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """Each score and its gain over Deigan, with 95% intervals and a one-sided Wilcoxon test."""
        rows = []
        for name in self.summary["model"]:
            for column in COLUMNS:
                by_model = self.families.pivot(index="family", columns="model", values=column)
                f1 = by_model[name].to_numpy()
                gains = (f1 - by_model[BASELINE].to_numpy()).round(9)
                rows.append(
                    (
                        *(name, column, f1.mean(), *bootstrap_interval(f1, self.seed)),
                        *(gains.mean(), *bootstrap_interval(gains, self.seed)),
                        *((gains > 0).sum(), (gains == 0).sum(), (gains < 0).sum()),
                        signed_rank_p(gains, "greater"),
                    )
                )
        columns = ["model", "scoring", "f1", "f1_low", "f1_high", "gain", "gain_low", "gain_high"]
        return pd.DataFrame(rows, columns=[*columns, "better", "same", "worse", "p_value"])

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        names = ("summary", "comparisons", "families", "parameters", "rnas")
        return {name: getattr(self, name) for name in names}


def benchmark(
    dataset: Dataset,
    models: Iterable[str] | Mapping[str, ProbingModel] = ("markov",),
    *,
    grid: Grid | None = None,
    pretrained: bool = False,
    engine: Engine | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Benchmark:
    """Fold and score every RNA under each model, and under Deigan's as the baseline.

    Args:
        dataset: RNAs of known structure, as from `load_dataset` or `fetch_weeks`.
        models: Names or files, or model objects by name. A name may end in "+pu" (loops under the
            PU scheme) or "+tetraloop"; "all" is the paper's models.
        grid: The `Grid` of λ and t to choose from.
        pretrained: Use the models as they are. Otherwise a Markov model's tables, λ and t come from
            the other families alone, and so do the learned model's profile network and
            pseudoknot penalty, in five folds. Each model predicts with its own defaults.
        engine: An `Engine`, to say what folds and where.
        seed: Of the bootstrap intervals.
        progress: A function that is given the fraction done.

    Returns:
        F1 in percent, in the pandas tables `summary`, `comparisons`, `families`, `parameters` and
        `rnas`.

    Raises:
        InputError: A model doesn't take the data, or there is no other family to train on.

    Example:
        >>> import rnastructure_markov as rm
        >>> known = rm.Structure.from_dot_bracket("((((....))))" * 2)
        >>> values = [0, 0, 0, 0.2, 1, 1, 0.1, 1, 0, 0, 0, 0] * 2
        >>> dataset = rm.Dataset(
        ...     rm.ReferenceRna(name, f"family {name}", "GGGCGAAAGCCC" * 2, values, known, known)
        ...     for name in "ab"
        ... )
        >>> rm.benchmark(dataset, ["markov"], pretrained=True).summary["exact"].tolist()
        [100.0, 100.0]
    """
    if seed < 0:
        raise InputError("the seed can't be negative")
    engine = engine or Engine()
    if not isinstance(models, Mapping):
        reagent = next(iter(dataset)).reagent
        names = [name for m in models for name in (PAPER_MODELS if m == "all" else [m])]
        models = {name: _model_named(name, reagent) for name in names}
    if BASELINE not in models:
        models = {BASELINE: resolve_model(BASELINE), **models}
    for name, model in models.items():
        check_reagents(dataset, model.reagents, f"the model {name}")
        if resolve_model(model, model.reagents[0]).kind == "learned" and not pretrained:
            warn(
                f"the model {name} is used as it is, so its score isn't held out for RNAs of the "
                "families that it was fitted on, which its file lists"
            )
    templates = {name: markov for name, m in models.items() if (markov := as_markov(m))}
    learned = {
        name: m for name, m in models.items() if isinstance(m, NetworkModel) and not pretrained
    }
    choices, tuning = {}, 0.0
    if (templates or learned) and not pretrained:
        if len(dataset) > 1 and all(rna.family == rna.name for rna in dataset):
            warn(
                "each RNA is a family of its own; if any are related, training on one flatters "
                "the score of the other, so group them in families.tsv"
            )
        tuning = 0.9 if learned else 0.97
    between = tuning * len(templates) / max(len(templates) + len(learned), 1)
    if templates and not pretrained:
        choices = choose_models(
            dataset, templates, grid or Grid(), engine, stage(progress, 0, between)
        )
    fitted: dict[tuple[str, str], ProbingModel] = {
        (name, family): c.model for name in choices for family, c in choices[name].items()
    }
    fitted |= _retrain(dataset, learned, engine, stage(progress, between, tuning))

    cases = [(name, rna) for name in models for rna in dataset]
    jobs = ((rna, [fitted.get((name, rna.family), models[name])]) for name, rna in cases)
    rows = []
    for (structure,), (name, rna) in zip(engine.fold_all(jobs), cases, strict=True):
        rows.append(
            {"model": name, "name": rna.name, "family": rna.family}
            | f1_columns(structure, rna)
            | {"structure": structure.dot_bracket}
        )
        stage(progress, tuning, 1)(len(rows) / len(cases))
    return Benchmark(pd.DataFrame(rows), choices, seed, tuple(learned))


def _retrain(
    dataset: Dataset, models: Mapping[str, NetworkModel], engine: Engine, progress: Progress
) -> dict[tuple[str, str], ProbingModel]:
    """By name and family, the model as trained without that family's fold."""
    fitted: dict[tuple[str, str], ProbingModel] = {}
    for name, model in models.items():
        if len(folds := family_folds(dataset, FOLDS)) < 2:
            raise InputError(
                f"cross-validating {name} needs two unrelated families or more; "
                "--pretrained scores the model as it is"
            )
        for rna, each in held_out(model, dataset, folds, threads=engine.threads):
            fitted[name, rna.family] = each.model
            progress(len(fitted) / len(models) / len(dataset.families))
    return fitted


def f1_columns(predicted: Structure, rna: ReferenceRna) -> dict[str, float]:
    """F1 in percent, under the four settings of Table 1."""
    scores = [
        100 * score(predicted, reference, flexible=flexible).f1
        for reference in (rna.reference, rna.nested)
        for flexible in (True, False)
    ]
    return dict(zip(COLUMNS, scores, strict=True))


def _model_named(name: str, reagent: str) -> ProbingModel:
    base, *extras = name.split("+")
    if not extras or base not in NAMED_MODELS or not {"pu", "tetraloop"}.issuperset(extras):
        return resolve_model(name, reagent)
    loops = "pu" if "pu" in extras else None
    return adjust_model(base, loops=loops, tetraloop="tetraloop" in extras)
