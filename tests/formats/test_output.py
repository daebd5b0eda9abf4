import io
import os
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.output import atomic_write, safe_file_names
from rnastructure_markov.formats.table.writing import write_tsv
from rnastructure_markov.formats.tracks import write_bed, write_bedgraph, write_bp, write_wig


def written(writer, *arguments, **options):
    handle = io.StringIO()
    writer(handle, *arguments, **options)
    return handle.getvalue()


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "out"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as handle:
        handle.write("new")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_links_and_permissions_survive(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    with atomic_write(link, binary=True) as handle:
        handle.write(b"new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_pipe_is_written_in_place(tmp_path):
    pipe, received = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    with atomic_write(pipe) as handle:
        handle.write("through")
    reader.join(5)
    assert received == ["through"]
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["missing/out", ".", "file/out"])
def test_an_unwritable_path_is_named(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="can't be written"), atomic_write(tmp_path / name):
        pass


@given(st.lists(st.text() | st.sampled_from(["a", "A", "a_2", "../x", "-rf", "CON", "é" * 400])))
def test_file_names_are_safe_and_distinct(names):
    stems = safe_file_names(names)
    assert len({stem.lower() for stem in stems}) == len(names)
    for stem in stems:
        assert Path(stem).name == stem
        assert stem[0] not in ".-"
        assert len(stem.encode()) < 200


def test_tables_keep_text_as_text_and_missing_as_missing():
    rows = [["=cmd()", -1.5, None], ["a\tb", np.nan, "-2"], [" @x", np.float32(0.5), 3]]
    assert written(write_tsv, ["+h", "b", "c"], rows) == (
        "'+h\tb\tc\n'=cmd()\t-1.5\tNA\na b\tNA\t-2\n' @x\t0.5\t3\n"
    )


def test_tracks_leave_out_missing_values_and_count_as_their_formats_do():
    values = np.array([0.5, np.nan, 0])
    assert written(write_wig, "x y", values, start=11) == "variableStep chrom=x\n11\t0.5\n13\t0\n"
    assert written(write_bedgraph, "=x", values) == "_x\t0\t1\t0.5\n_x\t2\t3\t0\n"
    assert written(write_bed, "x", [(0, 5, "low SHAPE")], start=11) == "x\t10\t15\tlow_SHAPE\n"
    arcs = written(write_bp, "x", [0, 1, 2], [9, 8, 7], [0.9, 0.01, 0.1]).splitlines()
    assert [line.split()[0] for line in arcs[:4]] == ["color:"] * 4
    assert arcs[4:] == ["x\t3\t3\t8\t8\t1", "x\t1\t1\t10\t10\t3"]
