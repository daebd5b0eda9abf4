"""Any model with any decoder, on families that none of its fitting has seen."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rnastructure_markov.analysis.knot_training import (
    KnotExample,
    fit_penalty,
    knot_examples,
)
from rnastructure_markov.analysis.learned_training import train_learned
from rnastructure_markov.analysis.training import train_tables
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import taken_as
from rnastructure_markov.core.structure import Prediction, Structure
from rnastructure_markov.datasets.records import Dataset, ReferenceRna
from rnastructure_markov.folding.predict import fold
from rnastructure_markov.probing.learned import NetworkModel
from rnastructure_markov.probing.linear import LearnedModel
from rnastructure_markov.probing.models import as_markov, resolve_model
from rnastructure_markov.probing.penalty import KnotPenalty
from rnastructure_markov.probing.terms import ProbingModel

KNOTS = "pseudoknots"
FOLDS = 5
_LONGEST_UNLIMITED, _MAX_DISTANCE = 700, 600


def predicted(rna: ReferenceRna, model: ProbingModel | str, **options: Any) -> Prediction:
    """By the model's defaults on one thread, with the usual limit on distance in a long RNA."""
    limit = _MAX_DISTANCE if len(rna) > _LONGEST_UNLIMITED else None
    options = {"reagent": rna.reagent, "max_distance": limit, "threads": 1} | options
    return fold(rna.sequence, rna.reactivities, model=model, **options)


@dataclass(frozen=True)
class Fitted:
    """A model, and its pseudoknot penalty if that was asked for. True is the model's own."""

    model: ProbingModel
    penalty: KnotPenalty | bool | None = None

    def predict(self, rna: ReferenceRna, decoder: str) -> tuple[Structure, float]:
        """The structure by a method of `fold`, or by KNOTS, and its seconds of CPU."""
        if decoder == KNOTS and self.penalty is None:
            raise ValueError("no pseudoknot penalty was fitted")
        start = time.thread_time()
        method, knots = ("mfe", self.penalty) if decoder == KNOTS else (decoder, False)
        prediction = predicted(rna, self.model, method=method, pseudoknots=knots, max_distance=None)
        return prediction.pairing, time.thread_time() - start


def refitted(model: ProbingModel, training: Dataset, threads: int | None = None) -> ProbingModel:
    """Replace all that a model has learned from data. A Markov model keeps its λ and t."""
    if isinstance(model, NetworkModel):
        # The reagents of the RNAs that are left out may be missing from the others.
        return replace(
            train_learned(training, base=model, threads=threads), reagents=model.reagents
        )
    if isinstance(model, LearnedModel):
        raise InputError("learned-1 can't be fitted again, so no family can be held out of it")
    if markov := as_markov(model):
        return replace(markov, tables=train_tables(training, [markov.threshold]))
    return model


def held_out(
    name: str | ProbingModel,
    dataset: Dataset,
    folds: Sequence[Sequence[str]],
    *,
    knots: bool = False,
    threads: int | None = None,
) -> Iterator[tuple[ReferenceRna, Fitted]]:
    """Yield each RNA that the model takes, with the model as fitted without the RNA's fold."""
    template = resolve_model(name)
    usable = Dataset(
        rna for rna in dataset if taken_as(rna.reagent, template.reagents) in template.reagents
    )
    # A model that learns nothing has the same pseudoknot candidates in every fold.
    reusable: dict[str, KnotExample] = {}
    for families in folds:
        training = usable.without(*families)
        model = refitted(template, training, threads)
        penalty: KnotPenalty | bool | None = None
        if knots and isinstance(model, NetworkModel):
            penalty = True
        elif knots:
            penalty = _penalty(model, training, reusable if model is template else {}, threads)
        yield from ((rna, Fitted(model, penalty)) for rna in usable if rna.family in families)


def _penalty(
    model: ProbingModel, training: Dataset, examples: dict[str, KnotExample], threads: int | None
) -> KnotPenalty:
    """Adds what it computes to `examples`."""
    missing = [rna for rna in training if rna.name not in examples]
    examples.update(
        zip((rna.name for rna in missing), knot_examples(missing, model, threads), strict=True)
    )
    return fit_penalty([examples[rna.name] for rna in training])
