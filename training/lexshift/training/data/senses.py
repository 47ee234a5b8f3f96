"""Usages that are tagged with a sense: a public corpus, or a user's own table."""

import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from lexshift.corpus.locate import locate
from lexshift.corpus.readers.pair_table import read_offsets
from lexshift.corpus.readers.table import TableRow, read_table
from lexshift.text.errors import InputError
from lexshift.text.usage import Usage, word_span
from lexshift.training.data.files import require
from lexshift.training.data.texts import Paragraphs

NOAD_ARCHIVE = "word_sense_disambigation_corpora.zip"  # as its authors spell it

_ENDS_A_SENTENCE = ("SENTENCE_BREAK", "PARAGRAPH_BREAK")
_ALIASES = {"lemma": "word", "sentence": "text", "context": "text"}


@dataclass(frozen=True)
class TaggedUsage:
    """A usage with the name of its sense. Senses are compared only within one word."""

    word: str
    sense: str
    usage: Usage
    part_of_speech: str = ""


def noad_files(folder: Path) -> Iterator[bytes]:
    """The XML of each document."""
    with zipfile.ZipFile(require(folder / NOAD_ARCHIVE)) as archive:
        yield from (archive.read(n) for n in sorted(archive.namelist()) if n.endswith(".xml"))


def noad_senses(data: Path) -> Iterator[TaggedUsage]:
    """SemCor and MASC, tagged with the senses of the New Oxford American Dictionary."""
    for content in noad_files(data / "noad-senses"):
        for _, tagged in _sentences(content):
            yield from tagged


def noad_text(data: Path) -> Iterator[Paragraphs]:
    """The same documents without their tags: American English of many genres, from 1961 on."""
    for content in noad_files(data / "noad-senses"):
        yield [text for text, _ in _sentences(content)]


def _sentences(content: bytes) -> Iterator[tuple[str, list[TaggedUsage]]]:
    sentence: list[ElementTree.Element] = []
    for token in ElementTree.fromstring(content):
        if token.get("break_level") in _ENDS_A_SENTENCE:
            yield _joined(sentence)
            sentence = []
        sentence.append(token)
    yield _joined(sentence)


def _joined(sentence: list[ElementTree.Element]) -> tuple[str, list[TaggedUsage]]:
    text, tagged = "", []
    for token in sentence:
        if text and token.get("break_level") != "NO_BREAK":
            text += " "
        start, text = len(text), text + token.attrib["text"]
        if "sense" in token.attrib:
            tagged.append((token.attrib, start, len(text)))
    return text, [
        TaggedUsage(tag["lemma"], tag["sense"], Usage(text, start, end), tag["pos"])
        for tag, start, end in tagged
    ]


def read_own_senses(path: Path) -> Iterator[TaggedUsage]:
    """A table of `word`, `text` and `sense`. Rows without a sense are left out."""
    for row in read_table(path, [("word", "text", "sense")], _ALIASES):
        try:
            if row.problem:
                raise InputError(row.problem)
            if row.cells["sense"].strip():
                yield _read_row(row)
        except InputError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from error


def _read_row(row: TableRow) -> TaggedUsage:
    word, text = row.cells["word"].strip(), row.cells["text"]
    start, end = read_offsets(row, ("start", "end")) or locate(word, text, None)
    sense = row.cells["sense"].strip().casefold()
    return TaggedUsage(word.casefold(), sense, Usage(text, *word_span(text, start, end)))
