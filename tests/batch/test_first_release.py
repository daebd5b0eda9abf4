"""Batches that release 0.1.0 began go on under its defaults.

That release wrote first_release.json's files, from simulated SHAPE and DMS data in chunks of two
records: for each command line, a batch killed after one chunk, and the structures of a whole run.
"""

import csv
import json
from pathlib import Path

import pytest
from command_line import rnamarkov

from rnastructure_markov.batch.store import BatchStore
from rnastructure_markov.execution import tasks

WRITTEN = json.loads(Path(__file__).with_name("first_release.json").read_text())


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tasks, "MOST_IN_A_CHUNK", 2)


def restore(flags):
    for name, text in (WRITTEN["inputs"] | WRITTEN["batches"][flags]["killed"]).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def batch(flags):
    return rnamarkov("batch", "rnas", "-o", "out", *flags.split())


def models():
    with Path("out/summary.tsv").open() as handle:
        return [row["model"] for row in csv.DictReader(handle, delimiter="\t")]


def assert_finished_as_released(flags):
    for name, text in WRITTEN["batches"][flags]["finished"].items():
        assert Path(name).read_text() == text


@pytest.mark.parametrize("flags", WRITTEN["batches"])
def test_the_same_command_gives_what_that_release_would_have(flags):
    restore(flags)
    outcome = batch(flags)
    assert "4 done, 0 skipped, 0 failed (2 from an earlier run)" in outcome.err
    assert "an earlier release began this batch" in outcome.err
    assert_finished_as_released(flags)
    for_shape = "learned-1" if "learned" in flags else "markov"
    assert models() == ["NA", "NA", for_shape, "learned-1"]
    assert "(4 from an earlier run)" in batch(flags).err


def test_the_old_defaults_outlast_a_second_interruption(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    restore("")
    with monkeypatch.context() as patch:
        patch.setattr(BatchStore, "save", interrupt)
        assert batch("").status == 130
    assert "(2 from an earlier run)" in batch("").err
    assert_finished_as_released("")


@pytest.mark.parametrize("flags", ["--model learned", "--pseudoknots", "--method mea"])
def test_other_choices_dont_mix_in(flags):
    restore("")
    outcome = batch(flags)
    assert outcome.status == 2 and f"another {flags.split()[0]}" in outcome.err.replace(
        "--gamma, ", ""
    )


def test_a_batch_that_saved_nothing_gets_todays_defaults():
    restore("")
    Path("out/.batch/chunks/0000000.json").unlink()
    assert "earlier" not in batch("").err
    assert models() == ["learned"] * 4
