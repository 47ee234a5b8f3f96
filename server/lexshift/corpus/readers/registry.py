"""Every format that we read, and how a file's format is told."""

import re
from importlib import import_module

from lexshift.corpus.readers.file_format import TableFormat, TextFormat
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.formats import separated
from lexshift.text.errors import InputError

# The modules under `formats`, in the order in which they are asked whether a file is theirs.
_MODULES = (
    "tei",
    "alto",
    "page_xml",
    "html",
    "rtf",
    "docx",
    "epub",
    "pdf",
    "json_records",
    "parquet",
    "xlsx",
    "other_workbooks",
    "leipzig",
    "semeval",
    "conllu",
    "separated",
    "speeches",
    "vertical",
    "plain_text",
)
FORMATS: list[TextFormat | TableFormat] = [
    import_module(f"lexshift.corpus.readers.formats.{name}").FORMAT for name in _MODULES
]

# Files with these suffixes may hold anything, so their content decides.
_VAGUE_SUFFIXES = (".txt", ".text", ".xml", ".data", ".dat", "")
_XML_ROOT = re.compile(r"<([A-Za-z][\w:.-]*)")


def format_of(file: SourceFile) -> TextFormat | TableFormat:
    """The format of a file in a corpus. An unknown one is refused."""
    if found := _known_format(file):
        return found
    if file.suffix == ".xml" and (root := _XML_ROOT.search(file.head())):
        raise InputError(
            f"XML that begins with <{root[1][:40]}>: not TEI, ALTO, PAGE or vertical text"
        )
    raise InputError("not of a format that lexshift reads; save it as plain text (.txt)")


def table_format_of(file: SourceFile) -> TableFormat:
    """The format of a file that is known to be a table. Unless it is another, it is CSV."""
    found = _known_format(file)
    return found if isinstance(found, TableFormat) else separated.FORMAT


def _known_format(file: SourceFile) -> TextFormat | TableFormat | None:
    if file.suffix in _VAGUE_SUFFIXES:
        head = file.head()
        for candidate in FORMATS:
            if candidate.recognise and candidate.recognise(file, head):
                return candidate
    return next((each for each in FORMATS if file.suffix in each.suffixes), None)
