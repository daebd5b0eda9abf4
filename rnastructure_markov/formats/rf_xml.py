"""RNA Framework's XML, from rf-norm and rf-combine."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.records import Record, Rows, reagent_kind
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.table.cells import parse_values

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_FIRST_TAG = re.compile(rb"<!--.*?-->|<([A-Za-z][\w:.-]*)", re.DOTALL)


def _is_rf_xml(sample: Sample) -> bool:
    if not sample.lines[0].startswith("<"):
        return False
    tags = (found[1].lower() for found in _FIRST_TAG.finditer(sample.source.head) if found[1])
    return next(tags, b"") == b"data" or b"<transcript" in sample.source.head.lower()


def rf_xml_records(source: Source) -> Iterator[Record]:
    """Yield each transcript."""
    settings: dict[str, str] = {}
    found = False
    for event, element in _events(source):
        tag = element.tag.lower()
        if event == "start" and tag == "data":
            settings = {key.lower(): value for key, value in element.attrib.items()}
        elif event == "end" and tag == "probe":  # in the meta-data of a published file
            settings["probe"] = element.text or ""
        elif event == "end" and tag == "transcript":
            found = True
            attributes = {key.lower(): value for key, value in element.attrib.items()}
            record = Record(attributes.get("id") or source.stem, source.name)
            try:
                _fill(record, element, settings)
            except InputError as error:
                record.fault = error
            element.clear()
            yield record
    if not found:
        raise source.error("this XML has no <transcript>, so it isn't from RNA Framework")


def _events(source: Source) -> Iterator[tuple[str, "Element"]]:
    from xml.etree import ElementTree

    parser: ElementTree.XMLPullParser[ElementTree.Element]
    parser = ElementTree.XMLPullParser(["start", "end"])
    started = False
    try:
        for _, text in source.lines(keep_blank=True):
            started = started or bool(text.strip())  # nothing may precede the declaration
            parser.feed(text + "\n" if started else "")
            yield from parser.read_events()  # type: ignore[misc]
        parser.close()
    except ElementTree.ParseError as error:
        raise source.error(f"the XML is damaged: {error}") from None


def _fill(record: Record, transcript: "Element", settings: dict[str, str]) -> None:
    texts = {child.tag.lower(): child.text or "" for child in transcript}
    record.sequence = "".join(texts.get("sequence", "").split()) or None
    if "reactivity" not in texts:
        raise InputError(f"{record.name!r} has no <reactivity>; run rf-norm first", record.path)

    def cells(text: str) -> list[str]:
        return text.replace(",", " ").split()

    rows = record.rows = Rows(
        record.path, parse_values(cells(texts["reactivity"]), record.path, ())
    )
    if errors := cells(texts.get("reactivity-error") or texts.get("error", "")):
        if len(errors) != len(rows.values):
            raise rows.error(f"there are {len(errors)} errors for {len(rows.values)} reactivities")
        rows.standard_errors = parse_values(errors, record.path, ())
    norm = settings.get("norm", "").strip().lower()
    rows.raw, rows.normalised = norm == "raw", norm not in ("raw", "none", "")
    rows.reagent = _reagent(settings)


def _reagent(settings: dict[str, str]) -> str | None:
    """The scoring method says nothing: each is used with SHAPE and with DMS."""
    reactive = set(settings.get("reactive", "").strip().upper() or "N")
    probe = reagent_kind(settings.get("probe", ""))
    if reactive <= set("GTUK"):
        return probe if probe not in (None, "shape", "dms") else "a reagent for G and U"
    # Mitchell's normalisation is the one for DMS on all four bases.
    is_dms = reactive <= set("ACM") or "mitchell" in settings.get("norm", "").lower()
    return probe or ("dms" if is_dms else None)


RNA_FRAMEWORK = Format(
    "rna-framework",
    Holds.REACTIVITIES,
    (".xml",),
    _is_rf_xml,
    rf_xml_records,
    preference=3,
)
