"""Whatever is written reads back, with its format told by content alone."""

import contextlib
import io
import warnings

import numpy as np
import pytest
from constraint_files import write_constraints
from hypothesis import given, settings
from hypothesis import strategies as st

from rnastructure_markov.cli.convert import PROFILE_WRITERS, SEQUENCE_WRITERS
from rnastructure_markov.core.constraints import Constraints
from rnastructure_markov.core.errors import InputError
from rnastructure_markov.core.profile import Profile
from rnastructure_markov.core.structure import Structure
from rnastructure_markov.formats.constraints import read_constraints
from rnastructure_markov.formats.ct import read_ct, write_ct
from rnastructure_markov.formats.dp import read_dp, write_dp
from rnastructure_markov.formats.placement import locate, spread
from rnastructure_markov.formats.records import NamedStructure
from rnastructure_markov.formats.registry import STRUCTURE_WRITERS, read_records, read_structures
from rnastructure_markov.inputs.inspection import describe_file
from rnastructure_markov.inputs.loading import try_profiles

names = st.from_regex(r"r[a-z0-9_:/.]{0,6}", fullmatch=True)
sequences = st.text("ACGU", min_size=5, max_size=30)
few = settings(max_examples=25)


@st.composite
def structures(draw):
    sequence = draw(sequences)
    order = draw(st.permutations(range(len(sequence))))[: 2 * draw(st.integers(0, 6))]
    pairing = Structure.from_pairs(len(sequence), zip(order[::2], order[1::2], strict=False))
    energy = draw(st.none() | st.integers(-999, -1).map(lambda tenths: tenths / 10))
    return NamedStructure(draw(names) + " b", sequence, pairing, energy)


@st.composite
def profiles(draw):
    sequence = draw(sequences)
    value = st.just(np.nan) | st.integers(-900, 9000).map(lambda n: n / 1000)
    values = draw(st.lists(value, min_size=len(sequence) - 1, max_size=len(sequence) - 1))
    return Profile(draw(names), sequence, np.array([*values, 0.25]))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("round") / "file"


def save(file, writer, *arguments):
    with file.open("w") as handle:
        writer(handle, *arguments)
    return file


@pytest.mark.parametrize("kind", STRUCTURE_WRITERS)
@few
@given(st.lists(structures(), min_size=1, max_size=3))
def test_structures(file, kind, entries):
    def fields(entry):
        return entry.name, entry.sequence, entry.structure, entry.energy

    read = read_structures(save(file, STRUCTURE_WRITERS[kind], entries))
    assert list(map(fields, read)) == list(map(fields, entries))


@pytest.mark.parametrize("kind", SEQUENCE_WRITERS)
@few
@given(st.lists(profiles(), min_size=1, max_size=3))
def test_sequences(file, kind, entries):
    read = read_records(save(file, SEQUENCE_WRITERS[kind], entries))
    assert [(r.name, r.sequence) for r in read] == [(p.name, p.sequence) for p in entries]


@pytest.mark.parametrize("kind", PROFILE_WRITERS)
@few
@given(st.lists(profiles(), min_size=1, max_size=3, unique_by=lambda profile: profile.name))
def test_profiles(file, kind, entries):
    entries = entries[:1] if kind == "map" else entries
    read = read_records(save(file, PROFILE_WRITERS[kind], entries))
    for record, profile in zip(read, entries, strict=True):
        values = spread(record.rows.values, locate(record.rows, profile.sequence), len(profile))
        np.testing.assert_array_equal(values, profile.reactivities)
        assert record.name == profile.name or not record.named


positions = st.lists(st.integers(0, 99), max_size=4).map(tuple)
pairs = st.lists(st.tuples(st.integers(0, 40), st.integers(41, 99)), max_size=4, unique=True)


@few
@given(st.builds(Constraints, positions, positions, pairs.map(tuple), pairs.map(tuple), positions))
def test_constraints(file, constraints):
    assert read_constraints(save(file, write_constraints, constraints)) == constraints


@few
@given(pairs.map(sorted), st.floats(1e-9, 1))
def test_probabilities(file, listed, chance):
    i, j = [pair[0] for pair in listed], [pair[1] for pair in listed]
    plot = read_dp(save(file, write_dp, 100, i, j, [chance] * len(i)))
    assert (plot.length, plot.i.tolist(), plot.j.tolist()) == (100, i, j)
    np.testing.assert_allclose(plot.probabilities, chance, rtol=1e-4)


@pytest.mark.parametrize("name", ["Fold_without_options_OK.ct", "ProbKnot_without_options_OK.ct"])
def test_ct_layout_is_that_of_rnastructure(shared, name):
    path, handle = shared / "rnastructure/cases" / name, io.StringIO()
    write_ct(handle, read_ct(path))
    assert handle.getvalue() == path.read_text()


def test_ct_columns_stay_apart_in_a_genome(file):
    entry = NamedStructure("g", "A" * 10_001, Structure.from_pairs(10_001, [(0, 10_000)]))
    assert next(read_ct(save(file, write_ct, [entry]))).structure == entry.structure


SEEDS = [
    ">a\nGGGAAACCC\n>b\nACGU\n",
    ";\nt\nGGGAAACCC1\n",
    "1\t0.5\n2\t-999\n3\t1.5\n",
    "1 0.5 0.1 G\n2 0.1 0.1 A\n",
    ">a\n0.1 0.2 nan 0.4 1.5\n>b\n1\t0.2\n2\t0.3\n",
    "name,Position,Base,Mutated,Informative,Dotbracket\nx,1,A,5,100,(\nx,2,U,7,100,)\n",
    "2 ENERGY = -1.0 t\n1 G 0 2 2 1\n2 C 1 0 1 2\n",
    "# t\n1 G 2\n2 C 1\n",
    ">t\nGGAAACC\n((...)) (-1.0)\n",
    '{"name": "a", "sequence": "GC", "structure": "()", "energy": 1}\n',
    "DS:\n1\n-1\nPairs:\n1 9\n-1 -1\n",
    "9\ni\tj\t-log10(Probability)\n1\t9\t0.5\n",
    "fixedStep chrom=a start=1 step=2\n0.5\nvariableStep chrom=b span=2\n1 0.5\n",
    "a\t0\t2\t0.5\na\t2\t3\t1\n",
    "a\t5\t*\tNULL\t0.1\t1\t0\t0.5\n",
    "sequence_id,sequence,reactivity_0001,reactivity_0002\na,GA,0.5,\n",
    '<data reactive="AC"><transcript id="a"><sequence>GA</sequence>\n'
    "<reactivity>NaN,1</reactivity></transcript></data>\n",
    "RDAT_VERSION 0.34\nNAME a\nSEQUENCE GAC\nSTRUCTURE (.)\nOFFSET 0\nSEQPOS G1 A2\n"
    "ANNOTATION_DATA:1 mutation:G1C\nREACTIVITY:1 0.5 1\nREACTIVITY_ERROR:1 0.1 0.1\n",
]
SCRAPS = [*'\n\t ,;">#*-0²é(:=', "", "", "1e999", "1e308", "9" * 30, "-5", "nan", "\r", "\x1c"]


def test_garbage_gives_messages_and_no_tracebacks(file):
    random = np.random.default_rng(0)
    refused = 0
    for seed in SEEDS * 50:
        text = seed
        for _ in range(random.integers(1, 4)):
            at = random.integers(len(text) + 1)
            end = at + random.choice([0, 1, 1, 3, 12, 999])
            text = text[:at] + SCRAPS[random.integers(len(SCRAPS))] + text[end:]
        file.write_text(text)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            warnings.simplefilter("error", RuntimeWarning)
            with contextlib.suppress(InputError):
                list(try_profiles(file))
            try:
                list(describe_file(file, fold=False))
            except InputError:
                refused += 1
    assert 0 < refused < len(SEEDS) * 50


@given(st.sampled_from([b"", b"\x1f\x8b", b"PK\x03\x04", b">", b"<"]), st.binary(max_size=60))
def test_random_bytes_give_no_tracebacks(file, start, noise):
    file.write_bytes(start + noise)
    with contextlib.suppress(InputError):
        assert all(entry["name"] for entry in describe_file(file, fold=False))
