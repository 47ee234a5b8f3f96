"""Plain text without labels, which a teacher reads for its student."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from lexshift.corpus.readers.decoding import decode, detect_encoding
from lexshift.text.errors import InputError
from lexshift.training.data.files import require

Paragraphs = list[str]  # of one document

_TEI = "{http://www.tei-c.org/ns/1.0}"

# Twelve novels of each ELTeC collection, by the ids that begin their file names.
ELTEC_NOVELS = {
    "eng": "ENG 18411 18500 18540 18552 18600 18630 18652 18702 18740 18770 18850 18900",
    "ita": "IT 18520 18620 18691 18701 18711 18751 18780 18831 18860 18880 18891 18892",
    "nor": "NOR 0001 0003 0006 0009 0011 0013 0018 0020 0023 0025 0027 0036",
    "pol": "POL 0001 0003 0005 0007 0009 0011 0014 0016 0019 0021 0023 0025",
    "por": "POR 0002 0006 0010 0013 0016 0018 0020 0022 0024 0027 0029 0031",
    "spa": "SPA 1002 1007 1012 1015 1017 1022 2001 2003 2005 2007 2009 2014",
    "swe": "SWE 11729834 1205720 13553440 1498004 1542694 1598607 1611719 1620755 1623997 "
    "1626787 1649001 1660065",
    "deu": "DEU 001 002 003 004 005 006 007 008 009 010 011 012",
}


def eltec_files(archive_path: Path, collection: str) -> Iterator[bytes]:
    """The TEI of the chosen novels, from a zip archive of their collection."""
    prefix, *numbers = ELTEC_NOVELS[collection].split()
    with zipfile.ZipFile(require(archive_path)) as archive:
        # A collection may hold a novel at several levels of markup. Level 2 tags every token.
        names = sorted(name for name in archive.namelist() if "level2/" not in name)
        by_id = {Path(name).stem.split("_")[0]: name for name in names if name.endswith(".xml")}
        for number in numbers:
            if prefix + number not in by_id:
                raise InputError(f"{archive_path} lacks the novel {prefix}{number}")
            yield archive.read(by_id[prefix + number])


def eltec(archive_path: str, collection: str, data: Path) -> Iterator[Paragraphs]:
    """Novels from about 1840 to 1920, in one language."""
    for content in eltec_files(data / archive_path, collection):
        paragraphs = ElementTree.fromstring(content).iterfind(f".//{_TEI}body//{_TEI}p")
        yield ["".join(paragraph.itertext()) for paragraph in paragraphs]


def text_files(path: Path) -> Iterator[Paragraphs]:
    """A text file, or each `.txt` file under a folder, with a paragraph on each line."""
    for file in sorted(path.rglob("*.[tT][xX][tT]")) if require(path).is_dir() else [path]:
        content = file.read_bytes()
        try:
            yield decode(content, detect_encoding(content)).splitlines()
        except InputError as error:
            raise InputError(f"{file}: {error}") from error


def ruslit(data: Path) -> Iterator[Paragraphs]:
    """Russian prose from 1827 to 1934."""
    return text_files(data / "ruslit" / "prose")
