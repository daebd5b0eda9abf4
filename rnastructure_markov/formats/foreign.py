"""Formats that are known but not read, so that a refusal can name them."""

import re
from codecs import BOM_UTF8

from rnastructure_markov.formats.description import Format, Holds, Sample
from rnastructure_markov.formats.source import Source

_FASTA = "give the sequence as FASTA"
_READS = "make reactivities from the reads first, as ShapeMapper and RNA Framework do"
_CT = "export the structure as CT or dot-bracket"
_TABLE = "save the table as CSV or .xlsx"
_TEXT = "give the data as plain text"
_UNPACK = "unpack it first"
_PROFILE = "it lists pairs, not reactivities; give ShapeMapper's profile"

_XML = rb"\s*(?:<[?!][^>]*>\s*)*<"
# Each row is a name, the advice, and the pattern with which such a file starts.
_TEXT_FORMATS = (
    ("a FASTQ file", _READS, rb"@.*\n[A-Za-z.\r\n]+\n\+"),
    ("a SAM file", _READS, rb"@(HD|SQ|RG|PG)\t|\S+\t\d+\t\S+\t\d+\t\d+\t(\d+[MIDNSHP=X])+\t"),
    ("a VCF file", _FASTA, rb"##fileformat=VCF|#CHROM\tPOS\tID\tREF"),
    (
        "a GFF or GTF file",
        _FASTA,
        rb"##gff-version|(#.*\n)*\S+\t[^\t\n]+\t\d?[A-Za-z]\S+\t\d+\t\d+\t\S+\t[-+.?]\t[012.]\t",
    ),
    (
        "a PDB file",
        _CT,
        rb"HEADER {4}.*\d\d-[A-Z]{3}-\d\d|([A-Z].*\n)*(ATOM  |HETATM)[ \d]{5} .{18}[ \d-]{4}\.\d",
    ),
    ("an mmCIF file", _CT, rb"(#.*\n)*data_\S*\s+(#\s+)*(_\w+\.\w|loop_)"),
    ("a NEXUS file", _FASTA, rb"#NEXUS\s"),
    ("a PAIR-MaP file", _PROFILE, rb"\d+\s+Window=\d+\s+Metric=PAIRMAPPER"),
    ("a RING-MaP file", _PROFILE, rb"\d+\s+Window=\d+\s+Metric="),
    ("a VARNA drawing", _CT, _XML + rb"VARNASession"),
    ("an XRNA drawing", _CT, _XML + rb"ComplexDocument"),
    ("a StructureEditor (NSD) drawing", _CT, rb"\s*\[\s*\{\s*Version:"),
    ("an RNAML file", _CT, _XML + rb"rnaml"),
    ("an SVG picture", _TEXT, _XML + rb"svg"),
    ("an Excel XML workbook", _TABLE, _XML + rb"Workbook"),
    ("an HTML page", "download the raw file", rb"(?i)\s*<!doctype html|" + _XML + rb"html"),
    ("a PDF file", _TEXT, rb"%PDF-"),
    ("a PostScript file", _TEXT, rb"%!PS"),
    ("an RTF file", _TEXT, rb"\{\\rtf"),
    ("a Python pickle", _TABLE, rb"\x80[\x02-\x05]"),
)
# Tried only on binary files: a table may well start with the name PAR1.
_BINARY_FORMATS = (
    ("a BAM file", _READS, rb"BAM\x01"),
    ("a CRAM file", _READS, rb"CRAM"),
    ("a BCF file", _FASTA, rb"BCF\x02"),
    ("a bigWig file", "convert it with bigWigToBedGraph", rb"\x26\xfc\x8f\x88|\x88\x8f\xfc\x26"),
    ("a bigBed file", "convert it with bigBedToBed", rb"\xeb\xf2\x89\x87|\x87\x89\xf2\xeb"),
    ("a 2bit file", "convert it with twoBitToFa", rb"\x43\x27\x41\x1a|\x1a\x41\x27\x43"),
    ("an ABI trace", "make reactivities from it first, as QuShape does", rb"ABIF"),
    ("a SnapGene file", _FASTA, rb"\t\0\0\0\x0eSnapGene"),
    ("an HDF5 file", _TABLE, rb"\x89HDF"),
    ("a Parquet file", _TABLE, rb"PAR1"),
    ("an Arrow (Feather) file", _TABLE, rb"ARROW1"),
    ("a NumPy file", _TABLE, rb"\x93NUMPY"),
    ("a MATLAB file", _TABLE, rb"MATLAB \d"),
    ("an R data file", _TABLE, rb"RDX\d\n|X\n\0\0\0"),
    ("an SQLite database", _TABLE, rb"SQLite format"),
    ("an old Excel (.xls) or Word (.doc) file, or a locked one", _TABLE, rb"\xd0\xcf\x11\xe0"),
    ("a PNG image", _TEXT, rb"\x89PNG"),
    ("a JPEG image", _TEXT, rb"\xff\xd8\xff"),
    ("a GIF image", _TEXT, rb"GIF8[79]a"),
    ("a TIFF image", _TEXT, rb"II\*\0|MM\0\*"),
    ("a tar archive", _UNPACK, rb"(?s).{257}ustar"),
    ("a 7-Zip or RAR archive", _UNPACK, rb"7z\xbc\xaf|Rar!"),
)
# These start with no signature.
_BINARY_ENDINGS = {
    ".rc": ("an RNA Framework RC file", "run rf-norm, and give its XML"),
    ".mm": ("an RNA Framework MM file", "run rf-norm on the RC file, and give its XML"),
    ".pfs": ("an RNAstructure partition save file (.pfs)", _FASTA),
    ".sav": ("an RNAstructure folding save file (.sav)", _FASTA),
}
# By the name of a member. An .xlsx workbook is a zip archive too.
_ZIPPED_FORMATS = (
    ("a binary Excel (.xlsb) workbook", _TABLE, r"xl/workbook\.bin"),
    ("a Word document", _TEXT, r"word/"),
    ("a PowerPoint file", _TEXT, r"ppt/"),
    ("an OpenDocument (.ods or .odt) file", _TABLE, r"content\.xml"),
    ("a Numbers or Pages file", _TABLE, r"Index/.*\.iwa"),
    ("a NumPy file", _TABLE, r".*\.npy$"),
)


def _identify(source: Source) -> tuple[str, str] | None:
    """Return the format's name, and what to do about it."""
    head = source.head[:8192].removeprefix(BOM_UTF8)
    if head.startswith(b"PK\x03\x04"):
        return _identify_zip(source)
    binary = b"\0" in head
    if head.startswith(b">") and not binary:  # the commonest files are spared the patterns
        return None
    for name, advice, start in _TEXT_FORMATS + _BINARY_FORMATS * binary:
        if re.match(start, head):
            return name, advice
    return _BINARY_ENDINGS.get(source.ending) if binary else None


def _identify_zip(source: Source) -> tuple[str, str] | None:
    import zipfile

    with source.open() as file:
        try:
            members = zipfile.ZipFile(file).namelist()
        except zipfile.BadZipFile:
            return None  # the workbook reader says that it is damaged
    for name, advice, member in _ZIPPED_FORMATS:
        if any(re.match(member, each) for each in members):
            return name, advice
    return None if "[Content_Types].xml" in members else ("a zip archive", _UNPACK)


def _refuse(sample: Sample) -> None:
    if found := _identify(sample.source):
        raise sample.source.error(f"this is {found[0]}, which isn't read; {found[1]}")


FOREIGN = Format("foreign", Holds.OTHER, test=_refuse, refusal="this format isn't read")
