"""families.tsv: the family of each RNA of a dataset."""

from rnastructure_markov.formats.source import Readable, as_source
from rnastructure_markov.formats.table.cells import splitter
from rnastructure_markov.formats.table.columns import heading_key
from rnastructure_markov.formats.table.writing import unguarded

_NAME_HEADINGS = ("name", "profile")


def read_families(path: Readable) -> dict[str, str]:
    """Return the family of each name, from the columns `name` (or `profile`) and `family`."""
    source = as_source(path)
    lines = [line for line in source.lines() if not line[1].startswith("#")]
    split = splitter([text for _, text in lines])
    rows = ((number, split(text)) for number, text in lines)
    for _, cells in rows:
        keys = [heading_key(cell) for cell in cells]
        if "family" in keys and (named := [key for key in _NAME_HEADINGS if key in keys]):
            columns = keys.index(named[0]), keys.index("family")
            break
    else:
        raise source.error("there is no header with the columns `name` and `family`")
    families: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for number, cells in rows:
        name, family = (unguarded(cells[k]) if k < len(cells) else "" for k in columns)
        if not name or not family:
            raise source.error(f"{name or family or 'this row'} lacks a name or a family", number)
        # "tRNA" and "trna" as two families would train each on the other.
        family = spellings.setdefault(family.casefold(), family)
        if families.setdefault(name, family) != family:
            raise source.error(f"{name} is in both {families[name]} and {family}", number)
    return families
