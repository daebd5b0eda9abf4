"""RNA Framework's XML, from rf-norm and rf-combine."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rnastructure_markov.core.errors import InputError
from rnastructure_markov.formats.description import Format, Holds
from rnastructure_markov.formats.records import Record, Rows
from rnastructure_markov.formats.source import Source
from rnastructure_markov.formats.table.cells import parse_values

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def rf_xml_records(source: Source) -> Iterator[Record]:
    """Yield each transcript."""
    settings: dict[str, str] = {}
    found = False
    for event, element in _events(source):
        tag = element.tag.lower()
        if event == "start" and tag == "data":
            settings = {key.lower(): value for key, value in element.attrib.items()}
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
    rows.raw = settings.get("norm", "").lower() == "raw"
    reactive = set(settings.get("reactive", "N").upper())
    if reactive <= set("ACM"):
        rows.reagent = "dms"
    elif reactive <= set("GTUK"):
        rows.reagent = "a reagent for G and U"


RNA_FRAMEWORK = Format(
    "rna-framework",
    Holds.REACTIVITIES,
    (".xml",),
    lambda sample: sample.lines[0].startswith("<"),
    rf_xml_records,
    preference=3,
)
