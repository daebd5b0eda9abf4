import csv
import io
import json

import numpy as np
import pytest
from command_line import rnamarkov
from example import ARGUMENTS, FASTA, REACTIVITIES, SEQUENCE
from transcriptome import write_transcriptome

import rnastructure_markov as rm
from rnastructure_markov.formats.dp import read_dp
from rnastructure_markov.formats.registry import read_structures
from rnastructure_markov.pipelines import genome
from rnastructure_markov.pipelines.folds import fold_with_ensemble


def table(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def wig(path):
    rows = (line.split() for line in path.read_text().splitlines() if line[0].isdigit())
    return {int(position): float(value) for position, value in rows}


def test_one_run_writes_every_format(tmp_path):
    names = ["a.dp", "a.bp", "a.wig", "a.tsv", "a.pairs.tsv", "a.json"]
    outputs = [word for name in names for word in ("-o", tmp_path / name)]
    status, out, err = rnamarkov("partition", *ARGUMENTS, *outputs)
    ensemble = rm.partition(SEQUENCE, REACTIVITIES)
    assert (status, out) == (0, "") and f"{ensemble.energy:.2f} kcal/mol" in err

    expected = {(i + 1, j + 1): p for i, j, p in zip(*ensemble.pairs, strict=True) if p >= 1e-5}
    dp, fields = read_dp(tmp_path / "a.dp"), json.loads((tmp_path / "a.json").read_text())
    rows = table((tmp_path / "a.pairs.tsv").read_text())
    for found in (
        zip(dp.i + 1, dp.j + 1, dp.probabilities, strict=True),
        fields["pairs"],
        [(int(row["i"]), int(row["j"]), float(row["probability"])) for row in rows],
    ):
        assert {(i, j): p for i, j, p in found} == pytest.approx(expected, rel=1e-4)
    assert "5S_rRNA\t2\t2\t118\t118\t3\n" in (tmp_path / "a.bp").read_text()
    assert list(wig(tmp_path / "a.wig").values()) == pytest.approx(ensemble.entropy)
    rows = table((tmp_path / "a.tsv").read_text())
    assert [float(row["unpaired"]) for row in rows] == pytest.approx(ensemble.unpaired, rel=1e-5)
    assert [row["reactivity"] == "NA" for row in rows] == np.isnan(REACTIVITIES).tolist()


def test_a_region_keeps_its_numbering():
    out = rnamarkov("partition", *ARGUMENTS, "--region", "71-105", "--min-probability", 0.9).out
    assert ("81", "95") in [(row["i"], row["j"]) for row in table(out)]


def test_many_records_share_a_header_but_not_a_dot_plot(tmp_path):
    fasta = tmp_path / "two.fa"
    fasta.write_text(">=cmd()\nGGGAAACCC\n>nan\nGGGGAAACCCC\n")
    rows = table(rnamarkov("partition", fasta, "--format", "tsv").out)
    assert [row["name"] for row in rows] == ["'=cmd()"] * 9 + ["nan"] * 11
    status, _, err = rnamarkov("partition", fasta, "-o", tmp_path / "a.dp")
    assert status == 2 and "--record" in err and not (tmp_path / "a.dp").exists()


def structures(*arguments):
    out = rnamarkov(*arguments, "--format", "json").out
    return [json.loads(line)["structure"] for line in out.splitlines()]


def test_suboptimal_options():
    expected = rm.suboptimal(SEQUENCE, count=30, percent=4, window=0)
    found = structures("suboptimal", FASTA, "--count", 30, "--percent", 4, "--window", 0)
    assert found == [each.structure for each in expected] != structures("suboptimal", FASTA)


def test_samples_follow_the_seed():
    expected = rm.partition(SEQUENCE).sample(8, seed=5)
    found = structures("sample", FASTA, "--count", 8, "--seed", 5)
    assert found == [each.structure for each in expected]
    assert found != structures("sample", FASTA, "--count", 8)


def test_support_counts_from_one_and_says_what_it_assumed():
    status, out, err = rnamarkov("support", *ARGUMENTS, "--count", 5, "--model=markov")
    assert status == 0 and "117 reactivities have no standard error" in err
    assert [(row["i"], row["j"], row["length"]) for row in table(out)][-1] == ("79", "97", "8")
    assert rnamarkov("support", FASTA).status == 2


def test_support_uses_the_files_standard_errors(tmp_path):
    def supports(error):
        rows = enumerate(zip(np.nan_to_num(REACTIVITIES), SEQUENCE, strict=True), 1)
        (tmp_path / "a.map").write_text("".join(f"{k}\t{r}\t{error}\t{n}\n" for k, (r, n) in rows))
        _, out, err = rnamarkov("support", tmp_path / "a.map", "--count", 20)
        assert err == ""
        return [float(row["support"]) for row in table(out)]

    assert min(supports(0.0001)) == 1 > 0.7 > min(supports(3))


@pytest.mark.parametrize("method", ["mfe", "mea", "centroid", "probknot"])
def test_a_structure_with_its_ensemble_is_what_each_gives_alone(method):
    seen = []
    prediction, ensemble = fold_with_ensemble(
        SEQUENCE, method=method, gamma=6, celsius=50, progress=seen.append
    )
    assert prediction == rm.fold(SEQUENCE, method=method, gamma=6, celsius=50)
    assert ensemble.energy == rm.partition(SEQUENCE, celsius=50).energy
    assert seen == sorted(seen)


def test_only_long_rnas_get_a_maximum_distance(monkeypatch):
    assert rm.fold_genome(SEQUENCE).max_distance is None
    monkeypatch.setattr(genome, "LONGEST_WITHOUT_LIMIT", 100)
    monkeypatch.setattr(genome, "GENOME_MAX_DISTANCE", 40)
    limited = rm.fold_genome(SEQUENCE)
    assert limited.max_distance == 40 and limited.prediction == rm.fold(SEQUENCE, max_distance=40)
    assert rm.fold_genome(SEQUENCE, max_distance=60).max_distance == 60


def test_genome_finds_a_planted_hairpin_and_leaves_missing_data_out(tmp_path):
    arm = "GGCGACGGUCGCAGGCCUGCGAGCCGUCGGACGGC"
    hairpin = arm + "GAAA" + arm[::-1].translate(str.maketrans("ACGU", "UGCA"))
    sequence = "A" * 100 + hairpin + "A" * 126
    values = np.tile([0.5, 1.0, 1.6], 100)
    values[100:174], values[220:280] = 0.02, -999
    (tmp_path / "a.fa").write_text(f">../v:1 isolate\n{sequence}\n")
    (tmp_path / "a.shape").write_text("".join(f"{k} {v}\n" for k, v in enumerate(values, 1)))
    status, _, err = rnamarkov(
        *("genome", tmp_path / "a.fa", "--shape", tmp_path / "a.shape", "-o", tmp_path / "out"),
        *("--max-reactivity", 0.3, "--max-entropy", 0.04, "--reagent", "shape"),
    )
    assert status == 0, err
    stem = tmp_path / "out" / "v_1"
    assert stem.with_suffix(".regions.bed").read_text() == "../v:1\t100\t174\t../v:1:101-174\n"
    (region,) = read_structures(stem.with_suffix(".regions.dbn"))
    assert (region.sequence, region.structure.dot_bracket) == (
        hairpin,
        "(" * 35 + "...." + ")" * 35,
    )
    measured = [k for k in range(1, 301) if not 221 <= k <= 280]
    for track in ("reactivity", "median_reactivity"):
        assert list(wig(stem.with_suffix(f".{track}.wig"))) == measured
    row = table(stem.with_suffix(".nucleotides.tsv").read_text())[250]
    assert (row["reactivity"], row["median_reactivity"], row["entropy"]) == ("NA", "NA", "0")


def test_each_segment_of_a_genome_gets_its_own_files(tmp_path):
    fasta, _ = write_transcriptome(tmp_path, [60, 70])
    fasta.write_text(fasta.read_text().replace("rna2", "RNA1"))
    status, _, err = rnamarkov("genome", fasta, "-o", tmp_path / "out")
    assert status == 0 and "no reactivities" in err
    assert sorted(path.name for path in tmp_path.glob("out/*.ct")) == ["RNA1_2.ct", "rna1.ct"]
