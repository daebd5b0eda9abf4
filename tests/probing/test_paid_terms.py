import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference_sets import random_structure, rna_of

from rnastructure_markov.core.loops import Loops
from rnastructure_markov.folding.task import Task
from rnastructure_markov.probing.paid_terms import paid_by_loop, times_paid
from rnastructure_markov.probing.terms import ROWS, EnergyTerms


@settings(deadline=None)
@given(st.integers(0, 2**32), st.integers(1, 150))
def test_paid_terms_are_those_that_the_kernel_adds(seed, length):
    generator = np.random.default_rng(seed)
    rnas = [rna_of(random_structure(generator, length)) for _ in range(3)]
    terms = generator.normal(size=(ROWS, length))
    counts = times_paid(np.array([rna.nested.partners for rna in rnas]))
    for k, rna in enumerate(rnas):
        added = Task.prepare(rna.sequence, None, offsets=EnergyTerms(terms)).loop_energies(
            rna.nested
        )
        added -= Task.prepare(rna.sequence, None).loop_energies(rna.nested)
        loops = Loops(rna.nested)
        by_loop = paid_by_loop(terms, rna.nested, loops.loop_of, loops.kinds)
        assert by_loop == pytest.approx(added, abs=1e-9)
        assert (counts[:, k] * terms).sum() == pytest.approx(added.sum(), abs=1e-9)
