"""Training the learned model; see docs/learned.md."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from operator import attrgetter

import numpy as np

from rnastructure_markov.analysis.knot_training import fit_penalty, knot_examples
from rnastructure_markov.analysis.likelihood import TEMPERING, Target
from rnastructure_markov.analysis.network_fitting import Example, fit_network
from rnastructure_markov.core.arrays import FloatArray
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.progress import Progress, no_progress
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.datasets.records import ReferenceRna, shuffled
from rnastructure_markov.datasets.structures import KnownStructure
from rnastructure_markov.execution.mapping import ordered_map
from rnastructure_markov.probing.learned import (
    LONGEST_FOR_KNOTS,
    REAGENTS,
    NetworkModel,
    shipped_learned,
)
from rnastructure_markov.probing.learned_features import (
    PROFILE_FEATURES,
    profile_features,
    sequence_features,
)
from rnastructure_markov.probing.linear_features import usable_values
from rnastructure_markov.probing.network import Network
from rnastructure_markov.probing.penalty import KnotPenalty
from rnastructure_markov.probing.terms import ROWS

# The networks and Deigan's term go wrong on different RNAs, so the two are blended.
FITTED_SHARE, DEIGAN_SHARE = 0.75, 0.3
_SEQUENCE_UNITS, _SEQUENCE_STEPS = 8, 1600
# Several networks are averaged. Few profiles get few steps, or they would be learned by heart.
_PROFILE_UNITS, _PROFILE_STEPS, _STEPS_A_PROFILE = (16, 8), 600, 4
# How far each kind of reference is trusted. Folding programs made the "predicted" ones.
_EVIDENCE = {"3d": 4.0, "published": 2.0, "pdb": 1.5, "predicted": 0.4, "bpRNA_NF15": 0.2}
_TRUSTED = 1.0
# The knot search is costly, so the penalty is fitted on a part of the RNAs.
_KNOT_PROFILES_A_FAMILY = 12
_FEWEST_KNOT_FAMILIES = 10
_SAME_PROFILE = 0.97  # correlation


def train_sequence(
    structures: Iterable[KnownStructure], *, threads: int | None = None
) -> NetworkModel:
    """The first stage: a model that corrects Turner's energies, and ignores reactivities."""
    known = sorted((s for s in structures if s.evidence in _EVIDENCE), key=attrgetter("family"))
    sizes = Counter(each.family for each in known)
    weights = [
        _EVIDENCE[s.evidence] * min(sizes[s.family], 8) ** 0.3 / sizes[s.family] for s in known
    ]

    def example(k: int) -> Example:
        sequence = known[k].sequence
        target = Target.of(sequence, Structure.from_dot_bracket(known[k].dot_bracket))
        return Example(target, sequence_features(sequence), np.zeros((len(sequence), ROWS), "f"))

    network = fit_network(example, weights, _SEQUENCE_UNITS, _SEQUENCE_STEPS, seed=0)
    model = NetworkModel(
        Network.blend([network], FITTED_SHARE),
        Network.start(PROFILE_FEATURES, 1, ROWS, 0),
        0.0,
        TEMPERING,
        KnotPenalty(),
        KnotPenalty(),
        training={"structures": len(known), "structure_families": len(sizes)},
    )
    trusted = (each for each in known if _EVIDENCE[each.evidence] >= _TRUSTED)
    rnas = [next(same).as_reference() for _, same in groupby(trusted, attrgetter("family"))]
    decoys = [shuffled(rna, seed) for seed, rna in enumerate(rnas[::3])]
    penalty = fit_penalty(knot_examples([*rnas, *decoys], model, threads))
    return replace(model, penalty=penalty, unprobed_penalty=penalty)


def train_learned(
    rnas: Iterable[ReferenceRna],
    *,
    base: NetworkModel | None = None,
    threads: int | None = None,
    progress: Progress = no_progress,
) -> NetworkModel:
    """Fit all that reads reactivities, for the reagents of these RNAs. It is repeatable.

    Of `base`, by default the shipped model, only what came from structures without probing is kept.
    """
    base, rnas = base or shipped_learned(), list(rnas)
    examples = dict(_examples(rnas, base.sequence))
    if not examples:
        names = ", ".join(rna.name for rna in rnas)
        raise InputError(f"nothing to train on in {names}: no RNA has both reactivities and pairs")
    # Large families and long RNAs count for more, but less than in proportion.
    sizes = Counter(rna.family for rna in examples)
    weights = [sizes[rna.family] ** -0.6 * len(rna) ** 0.25 for rna in examples]
    listed, steps = list(examples.values()), min(_PROFILE_STEPS, _STEPS_A_PROFILE * len(examples))

    def fit(seed: int) -> Network:
        return fit_network(listed.__getitem__, weights, _PROFILE_UNITS[seed], steps, seed)

    networks = []
    for network in ordered_map(fit, range(len(_PROFILE_UNITS)), threads=threads):
        networks.append(network)
        progress(0.6 * len(networks) / len(_PROFILE_UNITS))
    reagents = tuple(r for r in REAGENTS if any(rna.reagent == r for rna in examples))
    training = {k: v for k, v in base.training.items() if k.startswith("structure")} | {
        "profiles": len(examples),
        "nucleotides": sum(map(len, examples)),
        "families": sorted(sizes),
    }
    model = replace(
        base,
        profile=Network.blend(networks, FITTED_SHARE),
        deigan=DEIGAN_SHARE,
        penalty=base.unprobed_penalty,
        reagents=reagents,
        training=training,
        reagent=reagents[0],
    )
    if len(sizes) >= _FEWEST_KNOT_FAMILIES and (chosen := list(_for_knots(list(examples)))):
        model = replace(model, penalty=fit_penalty(knot_examples(chosen, model, threads)))
    progress(1.0)
    return model


def _examples(
    rnas: Sequence[ReferenceRna], corrections: Network
) -> Iterator[tuple[ReferenceRna, Example]]:
    for rna in _distinct_profiles(rnas):
        features = profile_features(rna.sequence, rna.reactivities, rna.reagent)
        if features and rna.nested.pairs:
            fixed = corrections(sequence_features(rna.sequence)) / np.float32(FITTED_SHARE)
            yield rna, Example(Target.of(rna.sequence, rna.reference), features.matrix, fixed)


def _distinct_profiles(rnas: Iterable[ReferenceRna]) -> Iterator[ReferenceRna]:
    """Collections republish each other's profiles. Those without data are left out too."""
    seen: dict[tuple[str, str], list[FloatArray]] = {}
    for rna in rnas:
        values = np.nan_to_num(usable_values(rna.sequence, rna.reactivities, rna.reagent))
        if values.std() > 0:
            values = (values - values.mean()) / values.std()
            earlier = seen.setdefault((rna.sequence, rna.reagent), [])
            if all((values * other).mean() < _SAME_PROFILE for other in earlier):
                earlier.append(values)
                yield rna


def _for_knots(rnas: Sequence[ReferenceRna]) -> Iterator[ReferenceRna]:
    short = (rnas[k] for k in np.random.default_rng(0).permutation(len(rnas)))
    chosen = sorted((r for r in short if len(r) <= LONGEST_FOR_KNOTS), key=attrgetter("family"))
    for _, same in groupby(chosen, attrgetter("family")):
        yield from islice(same, _KNOT_PROFILES_A_FAMILY)
