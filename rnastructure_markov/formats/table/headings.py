"""What a column's heading says of it."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from rnastructure_markov.formats.records import reagent_kind
from rnastructure_markov.formats.table.cells import is_number

# Whole headings, as `heading_key` gives them. Where a list is searched, the earliest wins.
PLAIN_POSITIONS = ("position", "pos", "seqpos", "seqnum", "fiveprimeoffset")
LETTERS = ("base", "nucleotide", "sequence", "seq", "seqrna", "nt", "nuc", "letter", "residue")
PLAIN_NAMES = ("name", "transcript", "transcriptid", "rna", "id", "gene", "chrom", "chr")
NAMES = (
    *("name", "transcript", "transcriptid", "rna", "id", "reference", "ref", "gene", "sequence"),
    *("chrom", "chr", "chromosome", "seqname", "seqnames"),
)
TREATMENT = "treatment"  # may be any condition, so only a known reagent or control counts
REAGENTS = ("reagent", "modifier", "probe", "experimenttype", TREATMENT)
STRUCTURES = ("dotbracket", "structure")
COUNTS = ("mutated", "mutations")
DEPTHS = ("informative", "effectivedepth", "depth", "coverage", "covered")
ERRORS = ("standarderror", "stderr", "stderror", "error", "se", "sem", "reactivityerror")
# ShapeMapper's columns of values, the most finished first, each with that of its errors.
SHAPEMAPPER = {"normprofile": "normstderr", "hqprofile": "hqstderr", "reactivityprofile": "stderr"}
RAW_VALUES = (
    *("hqprofile", "reactivityprofile", "theta", "beta", "rho", "rawreactivity", "areadiff"),
    *("mutationrate", "mutrate", "rate", *COUNTS),
)
VALUES = (
    *("normprofile", "normdiff", "normalizedreactivity", "normalisedreactivity", "normreactivity"),
    *("reactivity", "reactivities", "shapereactivity", "dmsreactivity", "shape", "dms", "value"),
    *RAW_VALUES,
)
_KNOWN = frozenset(
    (*PLAIN_POSITIONS, *LETTERS, *VALUES, "ntposition", "nucleotideposition")
) | frozenset(("n", "number", "no", "index", "i"))


class Says(Enum):
    """What a column of numbers holds, to go by its heading."""

    INDEX = auto()  # the row labels that R and pandas add
    COUNTER = auto()  # numbers either the rows or the nucleotides
    POSITION = auto()
    START = auto()
    END = auto()
    RANK = auto()
    ERROR = auto()
    DEPTH = auto()
    STATISTIC = auto()
    CONTROL = auto()
    NORMALISED = auto()
    RAW = auto()
    REACTIVITY = auto()
    SAMPLE = auto()  # a replicate or a condition
    NOTHING = auto()


STAGES = (Says.NORMALISED, Says.REACTIVITY, Says.RAW)  # of the values, the most finished first
NEVER_VALUES = (Says.RANK, Says.ERROR, Says.DEPTH, Says.STATISTIC, Says.CONTROL)


def _any_word(words: str) -> str:
    return rf".*(?<![a-z])({'|'.join(words.split())})(?![a-z]).*"


_UNIT = "(nt|nuc|nucleotide|res|resi|residue|base|seq|sequence|rna|site)"
_SUBTRACTED = "(?!.*(subtract|correct| sub\\b))"
# Each is matched against a heading's words, in lower case. The first that fits decides.
_PATTERNS = {
    Says.INDEX: r"|x( ?1)?|unnamed.*|(row|line|obs)( ?(n|no|num|number|id|index|names?))?|level 0",
    Says.COUNTER: r"n|i|no|nr|num|number|index|idx|id|s no|serial( no| number)?",
    Says.START: r"(chrom ?|tx ?)?(start|begin|from)( ?pos(ition)?)?|pos(ition)? ?start",
    Says.END: r"(chrom ?|tx ?)?(end|stop|to)( ?pos(ition)?)?|pos(ition)? ?end",
    Says.RANK: _any_word("rank(ing)? order"),
    Says.ERROR: _any_word(
        r"(?<!\d)s\s?(d|e|e\s?m) st.?dev std std?.?err(or)? \w*errors? errs? \w*deviation dev "
        "sigma var variance ci cv uncertainty reactivity(sd|se|err)"
    ),
    Says.CONTROL: _SUBTRACTED
    + _any_word(
        r"\w*dmso\w* untreated\w* \w*untreated unmod(ified)? untr unt no.?(mod|reagent|probe|dms) "
        "non.?treated control ctrl background bkg bg areabg blank mock minus neg(ative)? "
        "denatured vehicle solvent etoh ethanol water"
    ),
    Says.STATISTIC: _any_word("p.?val(ue)? q.?val(ue)? padj fdr z.?score entropy shannon snr"),
    Says.POSITION: rf"{_UNIT}( ?(pos|n[or]?|num(ber(ing)?)?|index|idx|id))?|five ?prime ?offset|"
    + _any_word(r"\w*positions? pos coord(inate)?s?"),
    Says.DEPTH: r"(n|num|number of) .*|.+ mutations|"
    + _any_word(r"\w*depth cov \w*coverage covered informative n?reads \w*counts? mods stops"),
    Says.NORMALISED: _any_word(r"norm normali[sz]ed\w* norm(profile|diff|reactivity)"),
    Says.RAW: _any_word(r"raw\w* (un|non.?)normali[sz]ed \w*rates? theta beta rho")
    + "|mutated|mutations|hq ?profile|reactivity ?profile|area ?diff",
    Says.REACTIVITY: _any_word(
        r"\w*reactivit\w* react (ic)?shape dms values? 1m[67] nmia nai fai 2a3 5nia bzcn"
    ),
    Says.SAMPLE: _any_word(
        "rep(licate)?s? run trial exp(eriment)? sample mean average avg median treated modified "
        "plus vivo vitro cell"
    )
    + r"|r ?\d",
}
_RULES = [(says, re.compile(pattern)) for says, pattern in _PATTERNS.items()]
_REAGENT = re.compile(_any_word("dms dmsreactivity cmct edc kethoxal glyoxal"))
_MINUS_REAGENT = re.compile(r"\(\s*[-−]\s*\)|^[-−]\s*(1m7|nai|nmia|2a3|dms|shape)|[-−]$")
_CAMEL_HUMP = re.compile("(?<=[a-z]{2})(?=[A-Z])")
_FROM_3_PRIME = re.compile(
    r"(?<!\d)(3|three) (prime )?(end|(to )?(5|five))|from (the )?(3|three)\b"
)
_LONGEST_HEADING = 120


def heading_key(heading: str) -> str:
    """Reduce a heading to what identifies it: no case, punctuation or unit in brackets."""
    return re.sub(r"\(.*\)|[^a-z0-9]", "", heading.lower())


def words_of(heading: str) -> str:
    """A heading's words in lower case, those in brackets too, with a space between them."""
    return " ".join(re.findall(r"[^\W_]+", heading[:_LONGEST_HEADING].lower()))


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row has no numbers, and names a column that is known."""
    return not any(map(is_number, cells)) and not _KNOWN.isdisjoint(map(heading_key, cells))


@lru_cache(256)
def meaning(heading: str) -> Says:
    """What a column of numbers under this heading holds."""
    if _MINUS_REAGENT.search(heading.lower()):
        return Says.CONTROL
    # "reactivityStdev" is two words, but "normDiff" and "icSHAPE" are known as one.
    parted = _meaning_of(words_of(_CAMEL_HUMP.sub(" ", heading)))
    return parted if parted in NEVER_VALUES else _meaning_of(words_of(heading))


def _meaning_of(words: str) -> Says:
    return next((says for says, rule in _RULES if rule.fullmatch(words)), Says.NOTHING)


def counts_backwards(heading: str) -> bool:
    """Whether a heading says that its numbers run from the 3' end."""
    return bool(_FROM_3_PRIME.search(words_of(heading)))


def reagent_named(cell: str) -> str | None:
    """The reagent that a cell names, if it is a known one, or "none" for a control."""
    kind = reagent_kind(cell)
    return kind if kind in ("shape", "dms", "none") else reagent_in(cell)


def reagent_in(heading: str) -> str | None:
    """The reagent that a heading names, if it isn't SHAPE."""
    if not (found := _REAGENT.fullmatch(words_of(heading))):
        return None
    return "dms" if found[1].startswith("dms") else found[1].upper()
