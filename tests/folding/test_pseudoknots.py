"""Folding with pseudoknots."""

import itertools

import numpy as np
import pytest
from oracle import Oracle

import rnastructure_markov as rm
from rnastructure_markov.analysis.knot_training import crossing_pairs
from rnastructure_markov.datasets.loading import load_dataset
from rnastructure_markov.folding.predict import METHODS
from rnastructure_markov.folding.pseudoknots import refolding, search
from rnastructure_markov.folding.pseudoknots.candidates import promising_helices
from rnastructure_markov.folding.pseudoknots.energy import CrossingScorer
from rnastructure_markov.folding.pseudoknots.layers import Layers
from rnastructure_markov.folding.task import Task
from rnastructure_markov.interpret.scoring import score
from rnastructure_markov.probing import terms as rows
from rnastructure_markov.probing.models import NAMED_MODELS

KNOT = "GGCGCAAGUGGCAGCGCCAAAAAGCCACA"
MARKS = "(((((..[[[[[.))))).....]]]]]."
PAIRS = rm.Structure.from_dot_bracket(MARKS).pairs
# Low enough that random sequences get knots.
CHEAP = rm.KnotPenalty(helix=1, log_linkers=0.3)


def random_rna(seed, length, letters="ACGU"):
    rng = np.random.default_rng(seed)
    return "".join(rng.choice(list(letters), length)), rng.exponential(0.3, length)


def profile_of(marks):
    return [1.2 if mark == "." else 0.05 for mark in marks]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("model", NAMED_MODELS)
def test_a_plain_knot_is_found_by_every_model_and_method(model, method):
    options = {"model": model, "reagent": resolve_reagent(model), "pseudoknots": True}
    prediction = rm.fold(KNOT, profile_of(MARKS), method=method, **options)
    assert prediction.structure == MARKS
    assert prediction.energy == rm.evaluate(KNOT, MARKS, profile_of(MARKS), **options)


def resolve_reagent(model):
    return NAMED_MODELS[model]().reagents[0]


@pytest.mark.parametrize("model", ["markov", "deigan"])
def test_reactive_strands_prevent_a_knot(model):
    hairpin = MARKS.replace("[", ".").replace("]", ".")
    options = {"model": model, "pseudoknots": True}
    assert rm.fold(KNOT, profile_of(hairpin), **options).structure == hairpin


@pytest.mark.parametrize("sequence", ["A", "GC", "GGGAAAUCCC", "N" * 30, "A" * 800])
@pytest.mark.parametrize("method", METHODS)
def test_sequences_with_no_room_for_a_knot(sequence, method):
    assert rm.fold(sequence, method=method, pseudoknots=True) == rm.fold(sequence, method=method)


@pytest.mark.parametrize("method", METHODS)
def test_a_prohibitive_penalty_gives_the_nested_fold(method):
    sequence, profile = random_rna(0, 120)
    knotless = rm.fold(sequence, profile, method=method, pseudoknots=rm.KnotPenalty(helix=99))
    assert knotless.pairing == rm.fold(sequence, profile, method=method, pseudoknots=False).pairing


def test_the_search_against_every_nested_structure_with_one_more_helix():
    """The search is a heuristic, but it nearly always does as well as the enumeration."""
    penalty, exact, knotted = rm.KnotPenalty(helix=3), 0, 0
    planted = rm.Structure.from_dot_bracket("((((.[[[[))))...]]]].")
    for seed in range(15):
        letters = list(random_rna(seed, 21)[0])
        for i, j in planted.pairs:
            letters[j] = "UGCA"["ACGU".index(letters[i])]
        sequence = "".join(letters)
        oracle = Oracle(sequence, np.zeros((rows.ROWS, 21)))
        allowed = oracle.allowed_pairs(rm.Constraints())
        helices = [[(i + k, j - k) for k in range(n)] for i, j in allowed for n in range(3, 8)]
        scorer = CrossingScorer(Task.prepare(sequence, None))
        lowest = rm.fold(sequence).energy
        for helix in filter(allowed.issuperset, helices):
            free = rm.Constraints(unpaired=list(itertools.chain(*helix)))
            for pairs in oracle.structures(free):
                structure = rm.Structure.from_pairs(21, [*pairs, *helix])
                if len(pairs) >= 3 and not structure.is_nested:
                    lowest = min(lowest, scorer(structure).total(penalty))
        prediction = rm.fold(sequence, pseudoknots=penalty)
        exact += prediction.energy <= lowest + 1e-6
        knotted += not prediction.pairing.is_nested
    assert knotted >= 8 and exact >= 14


@pytest.mark.parametrize("seed", range(24))
def test_random_options_are_honoured(seed):
    sequence, profile = random_rna(seed, 90, "ACGU" * 8 + "N")
    rng = np.random.default_rng(seed)
    unconstrained = rm.fold(sequence, profile, model="markov", pseudoknots=CHEAP).pairing
    a, b, c = rng.permutation(sorted(crossing_pairs(unconstrained)))[:3].tolist()
    constraints = rm.Constraints(unpaired=[a[0]], paired=[b[1]], forbidden=[tuple(c)])
    options = {"constraints": constraints, "celsius": float(rng.uniform(10, 50))}
    options["model"] = "markov" if seed < 12 else "learned-1"
    options |= [{"max_distance": 40}, {"max_loop": 1}, {"isolated": True}][seed % 3]
    method = METHODS[seed % 4]
    prediction = rm.fold(sequence, profile, method=method, pseudoknots=CHEAP, **options)
    # `evaluate` refuses a structure that breaks a constraint or the distance.
    energy = rm.evaluate(sequence, prediction.structure, profile, pseudoknots=CHEAP, **options)
    assert prediction.energy == energy
    if method == "mfe":
        nested = rm.fold(sequence, profile, method="mfe", pseudoknots=False, **options)
        assert energy <= nested.energy
        layers = Layers(Task.prepare(sequence, None).codes, prediction.pairing)
        assert layers.largest_internal_loop <= options.get("max_loop", 28)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("forced", [PAIRS, [PAIRS[2], PAIRS[7]]])
def test_forced_pairs_may_cross(forced, method):
    options = {"constraints": rm.Constraints(pairs=forced), "pseudoknots": True}
    prediction = rm.fold(KNOT, method=method, **options)
    assert prediction.structure == MARKS
    assert prediction.energy == rm.evaluate(KNOT, MARKS, **options)


def test_three_forced_pairs_may_all_cross_one_another():
    forced = [(0, 15), (5, 20), (10, 25)]
    constraints = rm.Constraints(pairs=forced)
    sequence = "GAAAA" * 3 + "CAAAA" * 3
    assert rm.fold(sequence, constraints=constraints, pseudoknots=True).pairs == forced


@pytest.mark.parametrize(
    ("constraints", "message"),
    [
        (rm.Constraints(pairs=PAIRS, unpaired=[8]), "both paired and unpaired"),
        (rm.Constraints(pairs=PAIRS, forbidden=[PAIRS[-1]]), "both forced and forbidden"),
        (rm.Constraints(pairs=[*PAIRS, (5, 19)]), "impossible"),
        (rm.Constraints(pairs=[*PAIRS, (5, 99)]), "position 100"),
        (
            rm.Constraints(paired=[19, 20]),
            "no structure was found",
        ),
    ],
)
def test_impossible_constraints_are_refused(constraints, message):
    with pytest.raises(rm.ConstraintError, match=message):
        rm.fold(KNOT, constraints=constraints, pseudoknots=True)


@pytest.mark.parametrize("method", METHODS)
def test_demands_that_only_a_knot_can_meet(method):
    constraints = rm.Constraints(paired=list(itertools.chain(*PAIRS)))
    with pytest.raises(rm.ConstraintError):
        rm.fold(KNOT, constraints=constraints)
    prediction = rm.fold(KNOT, constraints=constraints, method=method, pseudoknots=True)
    assert prediction.structure == MARKS


def test_candidates_respect_a_wobble_demand():
    task = Task.prepare(KNOT, None, constraints=rm.Constraints(wobble=[8]))
    pairs = set(itertools.chain(*promising_helices(task, np.ones(len(KNOT)), 99)))
    assert (10, 24) in pairs and (8, 26) not in pairs


def test_several_knots_in_a_long_rna():
    spacer = "A" * 300
    sequence, marks = spacer.join([KNOT] * 4), ("." * 300).join([MARKS] * 4)
    fractions = []
    options = {"model": "markov", "pseudoknots": True, "max_distance": 200}
    prediction = rm.fold(sequence, profile_of(marks), progress=fractions.append, **options)
    assert prediction.structure == marks
    assert fractions == sorted(fractions) and len(set(fractions)) > 5 and fractions[-1] == 1
    assert rm.fold(sequence, profile_of(marks), threads=2, **options) == prediction


@pytest.mark.parametrize("seed", range(6))
def test_a_local_refold_lies_between_dropping_pairs_and_a_whole_refold(seed, monkeypatch):
    sequence, profile = random_rna(seed, 260)
    forbidden = rm.fold(sequence, profile, model="markov").pairs[::9]
    constraints = rm.Constraints(forbidden=forbidden)
    task = Task.prepare(sequence, profile, model="markov", constraints=constraints)
    nested = task.minimise()[0]
    monkeypatch.setattr(refolding, "NEAR", 25)
    for helix in promising_helices(
        task, rm.partition(sequence, profile, model="markov").unpaired, 5
    ):
        rest, taken = refolding.set_aside(task, frozenset(helix)), set(itertools.chain(*helix))
        local = refolding.refold_near(rest, nested, helix)
        rest.restrictions.check(local, task.codes)
        dropped = rm.Structure.from_pairs(260, [p for p in nested.pairs if not taken & set(p)])
        assert local.is_nested
        assert rest.energy(rest.minimise()[0]) - 1e-3 <= rest.energy(local)
        assert rest.energy(local) <= rest.energy(dropped) + 1e-3


def test_progress_can_stop_the_search():
    def stop(fraction):
        if fraction > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rm.fold(*random_rna(0, 100), pseudoknots=True, progress=stop)


def test_the_limit_is_on_the_reach_of_pairs():
    with pytest.raises(rm.TooLargeError, match=r"up to 10,000 nucleotides.*--max-distance 600"):
        rm.fold("A" * (search.WIDEST + 1), pseudoknots=True)


def genome_of_knots(count):
    return ("A" * 500).join([KNOT] * count), ("." * 500).join([MARKS] * count)


@pytest.mark.parametrize("method", ["mfe", "mea"])
def test_knots_all_along_a_genome(method):
    sequence, marks = genome_of_knots(21)
    assert len(sequence) > search.WIDEST
    fractions = []
    options = {"model": "markov", "pseudoknots": CHEAP, "max_distance": 40}
    profile = profile_of(marks)
    prediction = rm.fold(sequence, profile, method=method, progress=fractions.append, **options)
    assert prediction.structure == marks
    assert prediction.energy == rm.evaluate(sequence, marks, profile, **options)
    assert fractions == sorted(fractions) and len(set(fractions)) > 21 and fractions[-1] == 1


def test_a_trial_costs_the_same_in_a_longer_genome(monkeypatch):
    sizes, call = [], CrossingScorer.__call__

    def counted(scorer, structure):
        sizes.append(len(structure))
        return call(scorer, structure)

    monkeypatch.setattr(CrossingScorer, "__call__", counted)
    for count in (7, 28):
        sizes.clear()
        sequence = genome_of_knots(count)[0]
        search.KnotSearch(Task.prepare(sequence, None, max_distance=40)).best(CHEAP)
        assert sizes[0] == len(sequence) and len(sizes) > count and max(sizes[1:]) < 400


@pytest.mark.parametrize("seed", range(4))
def test_trials_on_stretches_agree_with_trials_on_the_whole(seed, monkeypatch):
    sequence, profile = random_rna(seed, 1200)
    options = {"model": "markov", "max_distance": 70, "max_loop": [None, 8][seed % 2]}
    penalty = CHEAP._replace(helix=4, log_length=0.5, exterior_strands=-1, host_loop_energy=0.2)
    free = rm.fold(sequence, profile, pseudoknots=penalty, **options).pairing
    crossing = sorted(crossing_pairs(free))
    constraints = rm.Constraints(
        pairs=[pair for pair in crossing if pair[0] > 900],
        forbidden=crossing[:20:7],
        unpaired=[crossing[21][0]],
        paired=[crossing[25][1]],
    )
    task = Task.prepare(sequence, profile, crossing=True, constraints=constraints, **options)
    whole = search.KnotSearch(task)
    expected = whole.best(penalty)
    monkeypatch.setattr(search, "SCORED_WHOLE", 0)
    local = search.KnotSearch(task)
    assert local.start.aside and len(expected.aside) > len(local.start.aside) + 6
    for (_, trial), (_, same) in zip(local.trials, whole.trials, strict=True):
        assert len(trial.part) < len(sequence) and trial.structure == same.structure
        assert trial.rise(penalty) == pytest.approx(same.rise(penalty))
        assert trial.energy.total(penalty) == same.energy.total(penalty)
    assert local.best(penalty).structure == expected.structure


def test_a_stretch_stays_short_in_a_row_of_hairpins():
    sequence = "GGGGAAAACCCC" * 300
    start = search.KnotSearch(Task.prepare(sequence, None, max_distance=12)).start
    assert start.structure.dot_bracket == "((((....))))" * 300
    first, stop = start.around(1800, 1810)
    assert first < 1800 and 1810 < stop < first + 1000 and first % 12 == stop % 12 == 0


def test_a_demand_that_only_a_knot_can_meet_in_a_genome():
    sequence, marks = genome_of_knots(7)
    last = len(sequence) - len(KNOT)
    options = {"pseudoknots": rm.KnotPenalty(helix=50), "max_distance": 40}
    paired = [last + k for k in itertools.chain(*PAIRS)]
    found = rm.fold(sequence, constraints=rm.Constraints(paired=paired), **options).structure
    assert found[last:] == marks[last:] and "[" not in found[:last]
    with pytest.raises(rm.ConstraintError, match="no structure was found"):
        rm.fold(sequence, constraints=rm.Constraints(paired=[19, 20, *paired]), **options)


@pytest.mark.parametrize(("helix", "sums"), [(99, 1), (1, 2)])
def test_the_nested_ensemble_is_summed_once(helix, sums, monkeypatch):
    expected, tasks, of = rm.partition(KNOT).energy, [], rm.Ensemble.of
    monkeypatch.setattr(rm.Ensemble, "of", lambda task: tasks.append(task) or of(task))
    prediction = rm.fold(KNOT, method="mea", pseudoknots=rm.KnotPenalty(helix=helix))
    assert Task.behind(prediction).ensemble().energy == expected
    assert len(tasks) == sums


@pytest.mark.parametrize("model", ["markov", "none"])
def test_rnas_without_a_knot_lose_under_a_point(model, shared):
    """The shipped penalties were fitted on these too: a guard, and no measure of accuracy."""
    rnas = [
        r for r in load_dataset(shared / "data/weeks") if r.reference.is_nested and len(r) < 300
    ]
    gains = [
        sign
        * score(
            rm.fold(r.sequence, r.reactivities, model=model, pseudoknots=on).pairing, r.reference
        ).f1
        for r in rnas
        for sign, on in ((1, True), (-1, False))
    ]
    assert sum(gains) / len(rnas) > -0.01
