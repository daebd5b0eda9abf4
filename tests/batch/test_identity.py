"""What a batch says of its records, and which earlier results it goes on from."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest
from command_line import rnamarkov
from example import FASTA, SHAPE
from transcriptome import write_transcriptome

import rnastructure_markov as rm
from rnastructure_markov.batch import identity, migration, runner
from rnastructure_markov.batch.store import BatchStore
from rnastructure_markov.cli import input_options
from rnastructure_markov.execution import tasks
from rnastructure_markov.folding import resources
from rnastructure_markov.probing import models

STATE = Path("out/.batch/state.json")


@pytest.fixture
def batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tasks, "MOST_IN_A_CHUNK", 2)
    fasta, shape = write_transcriptome(tmp_path, [60, 50, 70, 55])
    return lambda *flags: rnamarkov("batch", fasta, "--shape", shape, "-o", "out", *flags)


def column(name):
    with Path("out/summary.tsv").open() as handle:
        return [row[name] for row in csv.DictReader(handle, delimiter="\t")]


def interrupt(*_):
    raise KeyboardInterrupt


def leave_in_format_1(batch, monkeypatch, *flags, model=None):
    with monkeypatch.context() as patch:
        patch.setattr(BatchStore, "join", interrupt)
        assert batch(*flags).status == 130
    old = json.loads(STATE.read_text())["identity"]
    old |= {"--model": model, "--pseudoknots": "--pseudoknots" in flags, "program version": "0"}
    STATE.write_text(json.dumps({"format": 1, "identity": old, "finished": None}))
    for path in Path("out/.batch/chunks").iterdir():
        chunk = json.loads(path.read_text())
        del chunk["format"], chunk["reagents"]
        rows = chunk["texts"]["summary.tsv"].splitlines()
        chunk["texts"]["summary.tsv"] = "".join(row.rsplit("\t", 3)[0] + "\n" for row in rows)
        path.write_text(json.dumps(chunk))


def retrain_learned(monkeypatch):
    shipped = models._named_model
    other = replace(shipped("learned"), weights={g: {"paired": {}} for g in ("shape", "dms")})
    monkeypatch.setattr(models, "_named_model", lambda n: other if n == "learned" else shipped(n))


def test_the_summary_gives_reagent_and_model(batch):
    assert "different reagents" not in batch("--reagent", "dms").err
    header = Path("out/summary.tsv").read_text().partition("\n")[0]
    assert header == migration.SUMMARY_HEADER.strip() + "\treagent\tmodel\tsignal"
    assert (column("reagent"), column("model")) == (["dms"] * 4, ["learned"] * 4)


def test_different_reagents_are_announced(batch, monkeypatch):
    def mixed(*arguments, **options):
        for number, profile in enumerate(rm.load_profiles(*arguments, **options)):
            yield replace(profile, reagent="shape" if number else "dms")

    monkeypatch.setattr(runner, "try_profiles", mixed)
    assert "different reagents: 1 as DMS and 3 as SHAPE" in batch().err


def test_a_batch_that_folds_nothing_fails(batch):
    for _run_and_rerun in range(2):
        outcome = batch("--max-length", 10)
        assert outcome.status == 1 and "no record was folded" in outcome.err


def test_a_retrained_model_doesnt_mix_in(batch, monkeypatch):
    assert batch().status == 0
    retrain_learned(monkeypatch)
    outcome = batch()
    assert outcome.status == 2 and "another --model" in outcome.err
    assert "delete" not in outcome.err


def test_a_default_counts_as_the_model_that_it_stood_for(batch, monkeypatch):
    assert batch("--reagent", "shape").status == 0
    was = models.DEFAULT_MODELS["shape"]
    monkeypatch.setitem(models.DEFAULT_MODELS, "shape", "deigan")
    assert "another --model" in batch("--reagent", "shape").err
    assert "4 from an earlier run" in batch("--reagent", "shape", "--model", was).err


@pytest.mark.parametrize(("flags", "status"), [((), 0), (("--pseudoknots",), 2)])
def test_penalties_count_only_if_knots_are_on(batch, monkeypatch, flags, status):
    assert batch(*flags).status == 0
    monkeypatch.setattr(identity, "shipped_penalty", lambda _: rm.KnotPenalty(helix=1))
    assert batch(*flags).status == status


@pytest.mark.parametrize(
    ("flags", "model"),
    [((), None), (("--pseudoknots",), None), *((("--model", m), m) for m in models.NAMED_MODELS)],
)
def test_format_1_resumes_under_the_released_weights(batch, monkeypatch, flags, model):
    leave_in_format_1(batch, monkeypatch, *flags, model=model)
    assert "(4 from an earlier run)" in batch(*flags).err
    assert column("reagent") == column("model") == column("signal") == ["NA"] * 4
    state = json.loads(STATE.read_text())
    assert (state["format"], state["old_layout"]) == (2, True)


def test_format_1_refuses_retrained_weights(batch, monkeypatch):
    leave_in_format_1(batch, monkeypatch)
    retrain_learned(monkeypatch)
    assert "another --model" in batch().err


@pytest.mark.parametrize(("old", "new"), [("\tdone", "x\tdone"), ("\tdone", "\tfailed")])
def test_a_chunk_of_other_records_is_folded_again_in_the_old_layout(batch, monkeypatch, old, new):
    leave_in_format_1(batch, monkeypatch)
    path = Path("out/.batch/chunks/0000001.json")
    path.write_text(path.read_text().replace(json.dumps(old)[1:-1], json.dumps(new)[1:-1], 1))
    assert "(2 from an earlier run)" in batch().err
    assert column("reagent") == ["NA", "NA", "shape", "shape"]
    refolded = Path("out/structures.dbn").read_text().splitlines()[-6:]
    assert not any("ENERGY" in title for title in refolded[::3])
    assert all(" (" in structure for structure in refolded[2::3])


def test_a_users_file_beside_an_unfinished_old_batch_stays(batch, monkeypatch):
    leave_in_format_1(batch, monkeypatch)
    Path("out/structures.dbn").write_text("mine")
    assert "structures.dbn: no known batch" in batch().err


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", None),
        ("--model learned", True),
        ("--model NONE", True),
        ("--model own.json", True),
        ("--model deigan", False),
        ("--lambda 0.1", False),
    ],
)
def test_the_named_model_says_whether_any_scale_will_do(batch, monkeypatch, flags, expected):
    rm.save_model("learned", "own.json")
    seen = []

    def spy(*_, any_scale, **__):
        seen.append(any_scale)
        return iter(())

    monkeypatch.setattr(input_options, "load_profiles", spy)
    monkeypatch.setattr(runner, "try_profiles", spy)
    rnamarkov("fold", FASTA, "--shape", SHAPE, *flags.split())
    batch(*flags.split())
    assert seen == [expected] * 2
    assert "--any-scale" not in STATE.read_text()


@pytest.mark.parametrize("limit", ["MEM_PER_NODE", "MEM_PER_CPU"])
def test_a_slurm_jobs_limits_hold(monkeypatch, limit):
    monkeypatch.delenv("SLURM_MEM_PER_NODE", raising=False)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    monkeypatch.setenv(f"SLURM_{limit}", "500")
    assert resources.available_cores() == 1
    assert resources.available_memory() < 500 << 20
    monkeypatch.setenv(f"SLURM_{limit}", "0")  # the whole node
    assert resources.available_memory() > 0
