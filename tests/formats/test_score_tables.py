import io

import numpy as np
import pytest

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.families import read_families
from rnastructure_markov.formats.score_tables import read_score_table, read_states, write_states
from rnastructure_markov.probing.states import HIGH, LOW, MISSING


@pytest.fixture
def file_of(tmp_path):
    def write(text):
        (tmp_path / "file").write_text(text, encoding="utf-8")
        return tmp_path / "file"

    return write


@pytest.mark.parametrize(
    "text", ["-1.5,0.25\n1,2\n", "\ufeff-1,5;0,25\r\n\r\n1;2\r\n", "low\thigh\n-1.5\t.25\n1\t2"]
)
def test_tables_read_as_people_save_them(file_of, text):
    assert read_score_table(file_of(text)).tolist() == [[-1.5, 0.25], [1, 2]]


@pytest.mark.parametrize("text", ["", "1,2\n", "1,2\n3,inf\n", "1,2\n3,\n", "1,2,3\n4,5,6\n"])
def test_bad_tables_are_refused(file_of, text):
    with pytest.raises(InputError, match="expected 2"):
        read_score_table(file_of(text))


def test_states_are_laid_out_like_a_shape_file(file_of):
    states, handle = np.array([HIGH, MISSING, LOW]), io.StringIO()
    write_states(handle, states)
    assert handle.getvalue() == "1\t1\n2\t-999\n3\t0\n"
    assert read_states(file_of(handle.getvalue()), 3).tolist() == states.tolist()
    with pytest.raises(InputError, match="line 2: a state is"):
        read_states(file_of("1\t1\n2\t0.4\n"), 2)


def test_families_read_under_a_title_in_any_case(file_of):
    text = "My RNAs\nFamily;Name\ntRNA;a\n\nTRNA;b\n"
    assert read_families(file_of(text)) == {"a": "tRNA", "b": "tRNA"}
    with pytest.raises(InputError, match="line 3: a is in both"):
        read_families(file_of("name\tfamily\na\tx\na\ty\n"))
