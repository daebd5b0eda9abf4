"""No command replaces what it read, or a file in its folder that it didn't write."""

import json
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from command_line import rnamarkov
from compat_programs import call, succeed
from example import FASTA, SHAPE
from reference_sets import simulated_dataset

from rnastructure_markov.analysis import reproduction
from rnastructure_markov.cli.main import COMMANDS
from rnastructure_markov.compat.programs import PROGRAMS, load
from rnastructure_markov.datasets import weeks
from rnastructure_markov.datasets.saving import save_dataset
from rnastructure_markov.formats.output_folder import OutputFolder
from rnastructure_markov.probing.models import save_model

DATASET = simulated_dataset()
DATASET_FILE = f"{next(iter(DATASET)).name}.shape"
RNA = "x.fa --shape x.shape"
FOLDER_COMMANDS = [
    f"analyze {RNA} --reference x.ct -o out",
    f"genome {RNA} -o out",
    f"batch {RNA} --probabilities --entropy -o out",
    f"convert {RNA} --format shape -o out/",
    f"export {RNA} -o out",
    "reproduce set --quick -o out",
    "data fetch weeks --cache cache -o out",
    "compat install out",
    "score x.ct x.ct -o out",
    "benchmark set --pretrained -o out",
    "stats set --permutations 2 -o out",
    "classify set --folds 2 --threshold 0.3 -o out",
    "tetraloops set --alpha 0 --beta 0 -o out",
]
FOLDING = f"{RNA} --replicate y.shape --model x.json"
FILE_COMMANDS = [
    *(f"{name} {FOLDING} --constraints x.con --format json" for name in ("fold", "partition")),
    *(f"{name} {FOLDING} --format json" for name in ("suboptimal", "sample")),
    f"support {FOLDING}",
    f"energy {FOLDING} --structure x.ct --format json",
    f"convert {RNA} --format shape",
    "inspect x.shape --sequence x.fa --reference x.ct",
    "plot comparison x.svg --shape y.svg",
    "train set --families set/families.tsv",
]
PROGRAM_LINES = {
    "Fold": "x.fa OUT -sh x.shape -c x.con --model x.json -dso y.shape",
    "partition": "x.fa OUT -sh x.shape -c x.con",
    **dict.fromkeys(("ProbabilityPlot", "MaxExpect", "ProbKnot"), "x.pfs OUT"),
    **dict.fromkeys(("ProbablePair", "stochastic"), "x.pfs OUT"),
    "efn2": "x.ct OUT -sh x.shape",
    "RemovePseudoknots": "x.ct OUT",
    "ct2dot": "x.ct 1 OUT",
    "dot2ct": "x.dbn OUT",
    "scorer": "x.ct x.dbn OUT",
}


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source, names in ((FASTA, "x.fa x.svg"), (SHAPE, "x.shape y.shape y.svg")):
        for name in names.split():
            shutil.copy(source, name)
    Path("x.con").write_text("SS:\n3\n-1\n")
    save_model("markov", "x.json")
    save_dataset(DATASET, "set")
    for name in ("x.ct", "x.dbn"):
        assert run(f"fold x.fa -o {name}").status == 0
    monkeypatch.setattr(weeks, "fetch_weeks", lambda **_: DATASET)
    monkeypatch.setattr(weeks, "weeks_lengths", lambda: {rna.name: len(rna) for rna in DATASET})


def run(line):
    return rnamarkov(*shlex.split(line))


def contents(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def refused(line, cause):
    before, outcome = contents(), run(line)
    assert (outcome.status, contents() == before) == (2, True), (line, outcome.err)
    assert cause in outcome.err


def test_every_command_and_program_is_tried():
    assert {line.split()[0] for line in FOLDER_COMMANDS + FILE_COMMANDS} == set(COMMANDS)
    writing = {name for name in PROGRAMS if "output" in load(name).positionals}
    assert {name.removesuffix("-smp") for name in writing} == set(PROGRAM_LINES)


@pytest.mark.parametrize("line", FOLDER_COMMANDS)
def test_a_users_file_of_any_name_that_is_written_stays(line, monkeypatch):
    outcome = run(line)
    assert outcome.status == 0, outcome.err
    written = [path for path in Path("out").rglob("*") if path.is_file() and path.name != "lock"]
    Path("out").rename("own")

    # A refusal comes before the work; but convert learns its names only as it goes.
    with monkeypatch.context() as patch:
        if not line.startswith("convert"):
            patch.setattr(OutputFolder, "write", None)
        patch.setattr(reproduction, "reproduce", None)
        for path in written:
            path.parent.mkdir(parents=True)
            path.write_text("mine")
            outcome = run(line)
            assert outcome.status == 2 and path.name in outcome.err, (path, outcome.err)
            assert {p: text for p, text in contents("out").items() if text} == {path: b"mine"}
            shutil.rmtree("out")

    Path("own").rename("out")
    Path("out/notes.txt").write_text("mine")
    changed = max(path for path in written if "/." not in str(path))
    original = changed.read_bytes()
    changed.write_bytes(original + b"\n")
    refused(line, f"{changed}: this file has changed")
    changed.write_bytes(original)
    assert run(line).status == 0
    assert Path("out/notes.txt").read_text() == "mine"


@pytest.mark.parametrize("line", FILE_COMMANDS)
def test_no_input_is_replaced_under_any_name(line):
    inputs = [word for word in line.split() if Path(word).is_file()]
    for number, name in enumerate(inputs + ["set/" + DATASET_FILE] * line.startswith("train")):
        (soft := Path(f"soft{number}.svg")).symlink_to(name)
        (hard := Path(f"hard{number}.svg")).hardlink_to(name)
        for output in (name, soft, hard):
            refused(f"{line} -o {output}", "would replace this input")


@pytest.mark.parametrize("name", [n for n in PROGRAMS if n != "EnsembleEnergy"])
def test_no_program_replaces_its_input(name):
    succeed("partition x.fa x.pfs")
    line = f"{name} {PROGRAM_LINES[name.removesuffix('-smp')]}"
    before = contents()
    for word in line.split():
        if Path(word).is_file():
            outcome = call(line.replace("OUT", word))
            assert outcome.status == 1 and "would replace this input" in outcome.err
    assert contents() == before
    Path("old").write_text("an earlier result")
    succeed(line.replace("OUT", "old"))


def test_files_inside_an_input_folder_are_inputs():
    assert run(f"convert {RNA} --format map -o p/").status == 0
    (own,) = Path("p").glob("*.map")
    refused("convert p --normalise box-plot --format map -o p/", "would replace this input")
    refused(f"fold p --format dbn -o {own}", "would replace this input")
    refused("convert set --normalise box-plot --format shape -o set/", "would replace this input")
    assert run("export -o tables").status == 0
    refused("export --model tables -o tables", "would replace this input")


def test_one_commands_files_are_not_anothers():
    assert run("convert x.dbn --format ct -o out/").status == 0
    refused("genome x.fa -o out", "no known genome run wrote")


def test_a_link_in_place_of_an_own_file_is_not_followed():
    run("score x.ct x.ct -o out")
    Path("out/scores.tsv").rename("kept.tsv")
    Path("out/scores.tsv").symlink_to("../kept.tsv")
    refused("score x.dbn x.ct -o out", "scores.tsv")


def test_a_record_from_a_later_version_is_refused():
    run("score x.ct x.ct -o out")
    Path("out/.rnamarkov-score.json").write_text('{"format": 2, "files": {}}')
    refused("score x.ct x.ct -o out", "later version")


def test_a_report_sweeps_only_its_unchanged_unread_files():
    run(f"analyze {RNA} --pictures svg -o out")
    Path("out/regions.bed").write_text("mine")
    refused("analyze x.fa --pictures pdf -o out", "regions.bed")
    Path("out/regions.bed").unlink()
    Path("out/arcs.svg").write_text("mine")
    assert run("analyze x.fa --pictures pdf -o out").status == 0
    assert [path.name for path in Path("out").glob("*.svg")] == ["arcs.svg"]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (f"analyze {RNA} --pictures svg -o out", "out/structure.ct"),
        ("compat install out", "out/Fold"),
        ("data fetch weeks --cache out", f"out/weeks/{DATASET_FILE}"),
    ],
)
def test_a_folder_from_before_the_record_is_known_by_its_files(line, name):
    assert run(line).status == 0
    next(Path("out").rglob(".rnamarkov-*")).unlink()
    original = Path(name).read_bytes()
    Path(name).write_bytes(original + b"# mine\n")
    os.utime(name, (0, time.time() + 86400))
    refused(line, name)
    Path(name).write_bytes(original)
    assert run(line).status == 0


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fold x.fa --shape absent --shape x.shape", "--replicate"),
        ("plot profile x.fa --reactivities=y.shape --shape x.shape -o a.svg", "--replicate"),
        ("fold x.fa --constraints x.con --constraints x.con", "--constraints was given 2 times"),
        ("stats set --families a --families set/families.tsv", "--families was given 2 times"),
    ],
)
def test_a_second_input_file_doesnt_displace_the_first(line, cause):
    refused(line, cause)


def test_nor_does_it_in_the_programs():
    assert "--replicate" in call("Fold x.fa a.ct -sh y.shape --SHAPE x.shape").err
    assert "twice" in call("Fold x.fa a.ct -c x.con -c x.con").err


@pytest.mark.parametrize(
    "line",
    [
        "fold IN -o a.ct",
        "fold IN --format json -o a.json",
        "partition IN -o a.tsv.gz",
        "inspect IN -o a.txt",
        "analyze IN --pictures svg -o a",
        "genome IN -o a",
        "batch IN -o a",
        "batch in --format json -o a",
        "convert in --format tsv -o a/",
        "plot profile IN -o a.svg",
        "plot profile in -o a.svg",
    ],
)
def test_a_latin_1_file_name(line):
    Path("in").mkdir()
    name = os.fsdecode(b"in/caf\xe9.map")
    assert run(f"convert {RNA} --format map -o {name}").status == 0
    outcome = run(line.replace("IN", name))
    assert outcome.status == 0, outcome.err
    for path in Path().glob("a*/**/*"):
        if path.is_file():
            assert "\\udc" not in path.read_text(encoding="utf-8")
    if "a.json" in line:
        assert json.loads(Path("a.json").read_text())["name"] == "café"


def started(line, **options):
    command = [sys.executable, "-m", "rnastructure_markov", *line.split()]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize(
    ("line", "number"),
    [("fold many.fa -o out.ct", signal.SIGTERM), ("genome many.fa -o out", signal.SIGHUP)],
)
def test_a_stopped_command_leaves_nothing(line, number):
    Path("many.fa").write_text("".join(f">{k}\n{'GGGAAUCCCU' * 60}\n" for k in range(3000)))
    before = contents()
    with started(line, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        while process.poll() is None and not any(Path().rglob(".*.tmp")):
            time.sleep(0.02)
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, contents()) == (128 + number, before)


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("sample x.fa -o a.ct", "a.ct: "),
        ("sample x.fa -o a.ct.gz", "a.ct.gz: "),
        ("genome x.fa -o out", "out/"),
        ("sample x.fa", "standard output"),
    ],
)
def test_a_full_disk_is_reported_with_the_path(line, place):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    with Path("stdout").open("w") as out, started(line, stdout=out, preexec_fn=limit) as process:
        message = process.communicate()[1]
    assert process.returncode == 2 and message.startswith(f"error: {place}"), message
    assert message.count("\n") == 1 and not any(Path().rglob(".*.tmp"))
