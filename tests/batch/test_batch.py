import csv
import errno
import json
import os
import shutil
import tracemalloc

import pytest
from command_line import rnamarkov
from example import FASTA, SHAPE
from transcriptome import write_transcriptome

import rnastructure_markov as rm
from rnastructure_markov.batch.store import BatchStore, open_store
from rnastructure_markov.execution import tasks
from rnastructure_markov.probing.markov import SHIPPED_MARKOV

LENGTHS = [420, 60, 80, 50, 90, 70, 55, 65]


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(tasks, "MOST_IN_A_CHUNK", 2)


@pytest.fixture
def inputs(tmp_path):
    fasta, shape = write_transcriptome(tmp_path, LENGTHS)
    return [fasta, "--shape", shape]


def summary(folder):
    with (folder / "summary.tsv").open() as handle:
        return list(csv.DictReader(handle, delimiter="\t"))


def outputs(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def fail_after(monkeypatch, owner, method, calls, error):
    original, left = getattr(owner, method), iter(range(calls))

    def failing(*arguments):
        if next(left, None) is None:
            raise error
        return original(*arguments)

    monkeypatch.setattr(owner, method, failing)


@pytest.mark.parametrize(
    "flags", ["--format dbn", "--method mea --format ct", "--celsius 20 --format json"]
)
def test_structures_are_those_of_fold(tmp_path, inputs, flags):
    assert rnamarkov("batch", *inputs, "-o", tmp_path / "out", *flags.split()).status == 0
    (structures,) = tmp_path.glob("out/structures.*")
    assert structures.read_text() == rnamarkov("fold", *inputs, *flags.split()).out


def test_ensembles_are_those_of_partition_on_any_number_of_threads(tmp_path, inputs):
    inputs = (*inputs, "--model", "markov")  # the learned model's are adjusted to its predictions
    for threads in "13":
        flags = ("--probabilities", "--entropy", "--threads", threads)
        rnamarkov("batch", *inputs, "-o", tmp_path / threads, *flags)
    found = outputs(tmp_path / "1")
    assert found == outputs(tmp_path / "3")
    assert found["entropy.tsv"] == rnamarkov("partition", *inputs, "--format", "tsv").out
    pairs = rnamarkov("partition", *inputs, "--min-probability", 0.001).out
    assert found["probabilities.tsv"] == pairs


def test_every_record_is_accounted_for_in_order(tmp_path):
    values = "0.1 0.1 0.2 1.2 1.5 0.9 0.1 0.3 0.1"
    records = [
        ("../a:b c", "GGGAAACCC", values, "done"),
        ("unpairable", "AAAAAAAAA", values, "failed"),
        ("protein", "MKVLAAGIE", values, "failed"),
        ("unprobed", "GGGAAACCC", None, "skipped"),
        ("overlong", "GGGAAACCC", values + " 0.5", "failed"),
        ("blank", "GGGAAACCC", "nan " * 9, "skipped"),
        ("sparse", "GGGAAACCC", "0.1 nan nan 1.2 nan nan nan nan nan", "skipped"),
        ("long", "GGGAAACCC" * 2, f"{values} {values}", "skipped"),
        ("last", "GGGAAACCC", values, "done"),
    ]
    (tmp_path / "a.fa").write_text("".join(f">{n}\n{s}\n" for n, s, _, _ in records))
    (tmp_path / "a.shape").write_text("".join(f">{n}\n{v}\n" for n, _, v, _ in records if v))
    (tmp_path / "a.con").write_text("DS:\n1\n-1\n")
    for _run_and_rerun in range(2):
        status, _, err = rnamarkov(
            *("batch", tmp_path / "a.fa", "--shape", tmp_path / "a.shape", "-o", tmp_path / "out"),
            *("--constraints", tmp_path / "a.con", "--min-coverage", 0.5, "--max-length", 10),
        )
        assert status == 1 and "2 done, 4 skipped, 3 failed" in err
    rows = summary(tmp_path / "out")
    assert [(row["name"], row["status"]) for row in rows] == [(r[0], r[3]) for r in records]
    assert all(bool(row["reason"]) == (row["status"] != "done") for row in rows)
    titles = (tmp_path / "out/structures.dbn").read_text().splitlines()[::3]
    assert [title.partition(" ENERGY = ")[0] for title in titles] == [">../a:b c", ">last"]


def test_a_folder_of_files(tmp_path):
    (folder := tmp_path / "in").mkdir()
    shutil.copy(FASTA, folder / "a.fa")
    shutil.copy(SHAPE, folder / "a.shape")
    (folder / "b.fa").write_text("")
    assert rnamarkov("batch", folder, "-o", tmp_path / "out").status == 1
    assert [row["status"] for row in summary(tmp_path / "out")] == ["done", "failed"]
    expected = rm.fold(rm.load_profile(FASTA, SHAPE)).structure
    assert expected in outputs(tmp_path / "out")["structures.dbn"]
    assert "folder of input files" in rnamarkov("batch", folder, "-o", folder).err
    (folder / "b.fa").write_text(">b\nGGGAAACCC\n")
    assert "another input" in rnamarkov("batch", folder, "-o", tmp_path / "out").err


@pytest.mark.parametrize(
    ("method", "calls", "error", "status", "kept"),
    [
        ("save", 2, KeyboardInterrupt(), 130, 4),
        ("save", 3, OSError(errno.ENOSPC, "No space left on device"), 2, 6),
        ("join", 0, OSError(errno.EDQUOT, "Disk quota exceeded"), 2, 8),
    ],
)
def test_a_rerun_resumes(tmp_path, inputs, monkeypatch, method, calls, error, status, kept):
    with monkeypatch.context() as patch:
        fail_after(patch, BatchStore, method, calls, error)
        assert rnamarkov("batch", *inputs, "-o", tmp_path / "out").status == status
    assert outputs(tmp_path / "out") == {}
    with monkeypatch.context() as patch:
        fail_after(patch, rm.BatchJob, "run", (8 - kept) // 2, AssertionError("folded again"))
        resumed = rnamarkov("batch", *inputs, "-o", tmp_path / "out", "--threads", 1)
    assert resumed.status == 0 and f"({kept} from an earlier run)" in resumed.err
    rnamarkov("batch", *inputs, "-o", tmp_path / "whole")
    assert outputs(tmp_path / "out") == outputs(tmp_path / "whole")
    assert not (tmp_path / "out/.batch/chunks").exists()


def test_a_torn_chunk_or_a_deleted_output_is_made_again(tmp_path, inputs, monkeypatch):
    command = ("batch", *inputs, "-o", tmp_path / "out")
    rnamarkov(*command)
    expected = outputs(tmp_path / "out")
    (tmp_path / "out/structures.dbn").unlink()
    with monkeypatch.context() as patch:
        fail_after(patch, BatchStore, "join", 0, KeyboardInterrupt())
        rnamarkov(*command)
    os.truncate(tmp_path / "out/.batch/chunks/0000001.json", 50)
    assert "(6 from an earlier run)" in rnamarkov(*command).err
    assert outputs(tmp_path / "out") == expected


def test_a_record_that_lacked_memory_is_tried_again(tmp_path, inputs, monkeypatch):
    command = ("batch", *inputs, "-o", tmp_path / "out")
    with monkeypatch.context() as patch:
        fail_after(patch, tasks, "reserve_memory", 0, rm.TooLargeError("too long"))
        assert "7 done, 0 skipped, 1 failed" in rnamarkov(*command).err
    assert "8 done, 0 skipped, 0 failed (6 from" in rnamarkov(*command).err


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--celsius 30", "--celsius"),
        ("--lambda 0.06", "--model"),
        ("--entropy", "--entropy"),
        ("--format ct", "--format"),
        ("--method centroid", "--method"),
        ("--normalise 2-8", "--normalise"),
    ],
)
def test_a_rerun_refuses_other_options(tmp_path, inputs, flags, named):
    rnamarkov("batch", *inputs, "-o", tmp_path / "out", "--lambda", 0.05)
    before = outputs(tmp_path / "out")
    flags = ["--lambda", 0.05, *flags.split()]
    status, _, err = rnamarkov("batch", *inputs, "-o", tmp_path / "out", *flags)
    assert status == 2 and f"another {named};" in err
    assert outputs(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("transcripts.fa", "GA", "GC"),
        ("transcripts.shape", "0.1", "0.2"),
        ("model.json", '"scale": 0.05', '"scale": 0.06'),
        ("a.con", "3", "4"),
    ],
)
def test_a_rerun_refuses_an_edited_file(tmp_path, inputs, file, old, new):
    model = json.loads(SHIPPED_MARKOV.read_text()) | {"scale": 0.05}
    (tmp_path / "model.json").write_text(json.dumps(model))
    (tmp_path / "a.con").write_text("SS:\n3\n-1\n")
    files = ("--model", tmp_path / "model.json", "--constraints", tmp_path / "a.con")
    command = ("batch", *inputs, "-o", tmp_path / "out", *files)
    assert rnamarkov(*command).status == rnamarkov(*command).status == 0
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    status, _, err = rnamarkov(*command)
    assert status == 2 and "a batch with another" in err


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("summary.tsv", "mine", "no known batch"),
        (".batch/state.json", "{", "damaged"),
        (".batch/state.json", '{"format": 99}', "another version"),
    ],
)
def test_a_folder_with_foreign_files_is_left_alone(tmp_path, inputs, file, text, cause):
    (tmp_path / "out/.batch").mkdir(parents=True)
    (tmp_path / "out" / file).write_text(text)
    status, _, err = rnamarkov("batch", *inputs, "-o", tmp_path / "out")
    assert status == 2 and cause in err and (tmp_path / "out" / file).read_text() == text


def test_two_batches_cannot_share_a_folder(tmp_path, inputs):
    with open_store(tmp_path / "out", {}, {}):
        assert "another batch is" in rnamarkov("batch", *inputs, "-o", tmp_path / "out").err


@pytest.mark.parametrize(
    "flags", ["--celsius 310", "--model x", "--normalise x", "--model markov --reagent dms"]
)
def test_a_bad_option_is_refused_before_anything_is_written(tmp_path, inputs, flags):
    assert rnamarkov("batch", *inputs, "-o", tmp_path / "out", *flags.split()).status == 2
    assert not (tmp_path / "out").exists()


def test_a_run_that_saved_nothing_doesnt_claim_its_folder(tmp_path, inputs):
    command = ("batch", *inputs, "-o", tmp_path / "out")
    assert "address is empty" in rnamarkov(*command, "--scheduler", "").err
    assert rnamarkov(*command, "--celsius", 30).status == 0


def test_records_are_not_held_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(tasks, "MOST_IN_A_CHUNK", 20)

    def peak(count):
        fasta, _ = write_transcriptome(tmp_path, [20] * count)
        fasta.write_text(fasta.read_text().replace("rna", "a long name " * 200))
        batch = rm.Batch(fasta)
        tracemalloc.start()
        assert batch.run(tmp_path / str(count), threads=1).done == count
        largest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return largest

    assert peak(300) > peak(1200) / 1.4
