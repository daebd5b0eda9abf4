from dataclasses import replace

import numpy as np
import pytest
from transcriptome import random_sequence

import rnastructure_markov as rm
from rnastructure_markov.pipelines.folds import options_for
from rnastructure_markov.pipelines.short_folds import RNAS_IN_STEP, fold_short
from rnastructure_markov.probing.models import NAMED_MODELS

MARKOV = rm.resolve_model("markov")


def profiles(dms=()):
    generator = np.random.default_rng(3)
    for number in range(RNAS_IN_STEP + 12):
        length = number + 1 if number < 6 else generator.integers(10, 70)
        values = generator.gamma(0.8, 0.6, length)
        values[generator.random(length) < 0.1] = np.nan
        sequence = random_sequence(generator, length)
        yield rm.Profile(
            str(number),
            sequence[:3].lower() + sequence[3:].replace("U", "T"),
            None if number % 7 == 3 else values,
            reagent="dms" if number % 9 in dms else "shape",
            case_matters=number == 20,
        )


@pytest.mark.parametrize(
    "options",
    [
        *({"model": name} for name in NAMED_MODELS),
        {"model": replace(MARKOV, scale=3.0, loops="pu"), "isolated": True},
        {"model": replace(MARKOV, scale=3.0), "max_distance": 25, "celsius": 20, "slope": 2.6},
        {"model": replace(MARKOV, tetraloop=rm.TetraloopTerm())},
        {"constraints": rm.Constraints(unpaired=[0])},
    ],
)
def test_each_rna_folds_as_it_does_alone(options):
    given = list(profiles())
    alone = [rm.fold(p.sequence, p.reactivities, **options_for(p, options)) for p in given]
    assert fold_short(given, options) == alone


@pytest.mark.parametrize("options", [{}, {"model": "deigan"}])
def test_rnas_of_both_reagents_keep_their_order(options):
    given = list(profiles(dms=(1, 5)))
    alone = [rm.fold(p.sequence, p.reactivities, **options_for(p, options)) for p in given]
    assert fold_short(given, options) == alone
