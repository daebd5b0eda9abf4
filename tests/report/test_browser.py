"""The report of `rnamarkov analyze`, opened in headless Chromium."""

import csv
import os
import re
import shutil
from contextlib import contextmanager

import pytest
from command_line import rnamarkov
from playwright.sync_api import expect, sync_playwright

from rnastructure_markov.formats.registry import read_structures

# Finds a nucleotide on the screen by the discs of the drawing, and not by the page's own table.
DISC_NEAREST = """k => {
  const data = JSON.parse(document.getElementById("data").textContent);
  const part = data.parts.findLast((part) => part.start <= k);
  const svg = document.querySelector("#drawing svg");
  const [x, y] = [part.x[k - part.start], part.y[k - part.start]];
  const disc = [...svg.querySelectorAll("use")].find(
    (use) => Math.hypot(use.x.baseVal.value - x, use.y.baseVal.value - y) < 0.1);
  const box = disc.getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""
# Scrolling hides the box, and its event comes with the next frame.
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
COLOURED_PIXELS = """() => {
  const canvas = document.querySelector("canvas");
  const bytes = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  return bytes.filter((value, k) => k % 4 === 3 && value).length;
}"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def analyze(folder, stem, *options):
    fasta, shape = stem.with_suffix(".fa"), stem.with_suffix(".shape")
    outcome = rnamarkov(
        "analyze", fasta, "--shape", shape, "-o", folder, "--pictures", "svg", *options
    )
    assert outcome.status == 0, outcome.err
    return folder


@contextmanager
def opened(browser, folder, width=1200):
    """Open a copy of the page with no file beside it; fail on any message, dialog or request."""
    alone = folder / "alone" / "report.html"
    alone.parent.mkdir(exist_ok=True)
    shutil.copy(folder / "report.html", alone)
    page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
    faults, requests = [], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(alone.as_uri())
    expect(page.locator("#span")).not_to_have_value("")
    yield page
    page.close()
    assert faults == []
    assert requests == [alone.as_uri()]


def predicted_pairs(folder):
    with (folder / "confidence.tsv").open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def check_details(page, folder, index):
    """The box agrees with the files."""
    expect(page.locator("#tip")).to_be_visible()
    with (folder / "nucleotides.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    row, lines = rows[index], page.locator("#tip").inner_text().splitlines()
    assert lines[0] == row["nucleotide"] + row["position"]
    if row["reactivity"] == "NA":
        assert lines[1] == "No data"
    else:
        assert float(lines[1].split()[1]) == pytest.approx(float(row["reactivity"]), abs=0.006)
    partner = next(read_structures(folder / "structure.ct")).structure.partners[index]
    paired = f"Paired with {rows[partner]['nucleotide']}{rows[partner]['position']}:"
    assert lines[2].startswith(paired if partner >= 0 else "Unpaired:")
    if partner >= 0:
        ends = sorted(int(rows[k]["position"]) for k in (index, partner))
        [pair] = [row for row in predicted_pairs(folder) if [int(row["i"]), int(row["j"])] == ends]
        shown = int(re.search(r"confidence \D*(\d+)%", lines[2])[1])
        assert shown == pytest.approx(100 * float(pair["confidence"]), abs=1)
        assert lines[2].endswith("(crossing)") == (pair["crossing"] == "1")
    entropy = next(line for line in lines if line.startswith("Entropy"))
    assert float(entropy.split()[1]) == pytest.approx(float(row["entropy"]), abs=0.0006)


def point_in_drawing(page, index):
    page.locator("#drawing").scroll_into_view_if_needed()
    page.evaluate(TWO_FRAMES)
    page.mouse.move(*page.evaluate(DISC_NEAREST, index))


def point_in_tracks(page, position):
    page.locator("#span").fill(str(position))
    page.locator("#span").press("Enter")
    page.locator("canvas").scroll_into_view_if_needed()
    page.evaluate(TWO_FRAMES)
    box = page.locator("canvas").bounding_box()
    page.mouse.move(box["x"] + (box["width"] + 112 - 22) / 2, box["y"] + 60)


def view_width(page):
    return page.locator("#drawing svg").evaluate("svg => svg.viewBox.baseVal.width")


def check_regions(page, folder):
    spans = [line.split("\t")[1:3] for line in (folder / "regions.bed").read_text().splitlines()]
    rows = page.locator("#regions tbody tr")
    assert rows.count() == len(spans) > 3
    start, end = map(int, spans[-2])
    rows.nth(len(spans) - 2).get_by_text("tracks").click()
    expect(page.locator("#span")).to_have_value(f"{start - 19:,}–{end + 20:,}")
    rows.nth(len(spans) - 2).get_by_text("structure").click()
    point_in_drawing(page, start + 10)
    check_details(page, folder, start + 10)
    expect(page.locator("#tip")).to_contain_text(f"In region {len(spans) - 1}")


@pytest.mark.parametrize("model", ["learned", "markov"])
def test_tpp_riboswitch(browser, shared, tmp_path, model):
    stem = shared / "data/weeks/TPP_riboswitch"
    analyze(tmp_path, stem, "--model", model, "--reference", stem.with_suffix(".ct"))
    with opened(browser, tmp_path) as page:
        expect(page.locator(".notice.warning")).to_contain_text("out of register")
        expect(page.locator(".notice.warning code")).to_have_text("--offset -1")
        expect(page.locator("#comparison")).to_contain_text("Sensitivity")
        for index in (0, 20, 40):
            point_in_drawing(page, index)
            check_details(page, tmp_path, index)

        whole = view_width(page)
        page.mouse.dblclick(*page.evaluate(DISC_NEAREST, 40))
        assert view_width(page) == pytest.approx(whole / 2)
        x, y = page.evaluate(DISC_NEAREST, 40)
        page.mouse.down()
        page.mouse.move(x + 30, y + 20)
        page.mouse.up()
        assert page.evaluate(DISC_NEAREST, 40) == pytest.approx([x + 30, y + 20], abs=2)
        point_in_drawing(page, 41)
        check_details(page, tmp_path, 41)
        page.locator("#structure").get_by_text("Show all").click()
        assert view_width(page) == pytest.approx(whole)

        assert page.evaluate(COLOURED_PIXELS) > 20_000
        page.locator("#tracks").get_by_label("Zoom in").click()
        expect(page.locator("#span")).to_have_value("21–59")
    with opened(browser, tmp_path, width=390) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_pseudoknot_has_its_confidence(browser, shared, tmp_path):
    stem = shared / "data/shapeknots/SARS_corona_virus_pseudoknot"
    analyze(tmp_path, stem, "--model", "markov", "--pseudoknots")
    pairs = predicted_pairs(tmp_path)
    crossing = [int(row["i"]) for row in pairs if row["crossing"] == "1"]
    with opened(browser, tmp_path) as page:
        expect(page.locator(".tiles")).to_contain_text(f"{len(crossing)} crossing")
        point_in_drawing(page, crossing[0] - 1)
        check_details(page, tmp_path, crossing[0] - 1)
        rows = page.locator("#helices tbody tr")
        assert sum(map(int, rows.locator("td.number:nth-child(3)").all_inner_texts())) == len(pairs)
        rows.filter(has_text="crossing").first.get_by_text("structure").click()
        assert page.locator("#drawing svg > path").first.get_attribute("d")


def test_23s_rrna(browser, shared, tmp_path):
    analyze(tmp_path, shared / "data/long/ecoli_23S")
    with opened(browser, tmp_path) as page:
        assert page.locator("#drawing use").count() >= 2 * 2904  # a disc and a letter each
        point_in_tracks(page, 1500)
        check_details(page, tmp_path, 1499)
        check_regions(page, tmp_path)


@pytest.mark.parametrize("length", [3600, pytest.param(29903, marks=pytest.mark.slow)])
def test_sars_cov_2(browser, shared, tmp_path, length):
    analyze(tmp_path, shared / "data/long/sars_cov_2", "--region", f"1-{length}")
    assert (tmp_path / "report.html").stat().st_size < 8_000_000
    with opened(browser, tmp_path) as page:
        expect(page.locator("header")).to_contain_text("pairs were limited to 600 nt")
        # It opens quickly because only one part of the drawing is in the document.
        assert page.locator("*").count() < 8000
        ends = [
            text.replace(",", "").split("–") for text in page.locator("option").all_inner_texts()
        ]
        assert [int(first) for first, _ in ends] + [length + 1] == [1] + [
            int(n) + 1 for _, n in ends
        ]
        point_in_tracks(page, 3480)
        check_details(page, tmp_path, 3479)
        check_regions(page, tmp_path)
        page.locator("#part").select_option(index=2)
        page.get_by_label("Next part").click()
        point_in_drawing(page, int(ends[3][0]) + 20)
        check_details(page, tmp_path, int(ends[3][0]) + 20)


@pytest.mark.parametrize("sequence", ["A", "GGGGAAAACCCC"])
def test_a_sequence_without_data_and_with_markup_for_a_name(browser, tmp_path, sequence):
    name = "</title></script><script>alert(1)</script><img src=x onerror=alert(2)> {{ 7*7 }}"
    (tmp_path / "<b>.fa").write_text(f">{name}\n{sequence}\n")
    assert rnamarkov("analyze", tmp_path / "<b>.fa", "-o", tmp_path).status == 0
    with opened(browser, tmp_path) as page:
        assert page.locator("h1").inner_text() == name
        assert page.title().startswith(name)
        assert name in page.locator("#drawing text").all_text_contents()
        assert page.locator("img").count() == 0
        expect(page.locator("#record")).to_contain_text("<b>.fa")
        point_in_drawing(page, 0)
        expect(page.locator("#tip")).to_contain_text(f"{sequence[0]}1")
        expect(page.locator("#tip")).not_to_contain_text("Reactivity")
