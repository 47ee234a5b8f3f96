"""Vertical text, as CWB, Sketch Engine, Korp and TreeTagger have it: a token on each line."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, islice

from lexshift.corpus.readers import columns, limits
from lexshift.corpus.readers.document import TaggedSentence
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.tagged import (
    MAX_SENTENCE_TOKENS,
    WrittenWord,
    tagged_sentences,
)
from lexshift.corpus.readers.token_columns import TokenColumns

_TAG = re.compile(r"<(/?)([A-Za-z_][\w:.-]*+)((?:\s.*)?/?)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++) ?= ?(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_DECLARATION = re.compile(r"<!-- *#vrt positional-attributes:([^>]*)-->")
_DOCUMENTS = {"text", "doc", "document", "article", "speech", "file", "letter"}
_SENTENCES = {"s", "sentence", "seg"}
_BLOCKS = {"p", "paragraph", "head", "div", "caption", "item", "u", "sp", *_SENTENCES}
_SAMPLE_LINES = 5000


@dataclass(frozen=True, eq=False)
class _Header:
    id: str
    fields: dict[str, str]


def _recognise(file: SourceFile, head: str) -> bool:
    lines = [line.strip() for line in head.split("\n")]
    tokens = [line.split("\t") for line in lines if line and not line.startswith("<")]
    single = [cells for cells in tokens if " " not in cells[0]]
    if not tokens or len(single) < 0.9 * len(tokens):
        return False
    if _element_names(lines) & (_DOCUMENTS | _SENTENCES):
        # In other XML, words stand between tags on one line.
        return not any(line.startswith("<") and "</" in line[1:] for line in lines)
    tagged = [cells for cells in single if len(cells) > 1]
    return len(tagged) >= 0.9 * len(tokens) and TokenColumns.guessed(tagged).is_convincing


def _read(given: TextInput) -> Iterator[Text]:
    return vertical_texts(given.file.lines())


def vertical_texts(lines: Iterable[str]) -> Iterator[Text]:
    """The texts in the lines of a vertical file. Each has to be read before the next."""
    unread = (line.strip() for line in lines)
    sample = list(islice(unread, _SAMPLE_LINES))
    if declared := next(filter(None, map(_DECLARATION.match, sample)), None):
        layout = TokenColumns.named(declared[1].split())
    else:
        layout = TokenColumns.guessed([line.split("\t") for line in sample if _is_token(line)])
    sentences = _sentences(chain(sample, unread), layout, _element_names(sample))
    for header, group in groupby(sentences, key=lambda each: each[0]):
        yield Text(sentences=(each for _, each in group), id=header.id, fields=header.fields)


def _element_names(sample: Sequence[str]) -> set[str]:
    """The names of the elements in these lines."""
    return {tag[2].lower() for tag in map(_TAG.fullmatch, sample) if tag}


def _is_token(line: str) -> bool:
    return bool(line) and not (_TAG.fullmatch(line) or line.startswith(("<?", "<!")))


def _sentences(
    lines: Iterable[str], layout: TokenColumns, structures: set[str]
) -> Iterator[tuple[_Header, TaggedSentence]]:
    """Each sentence, with the header of the innermost document around it."""
    has_sentences, has_glue = bool(structures & _SENTENCES), "g" in structures
    headers = [("", _Header("", {}))]  # the open documents, each with its element's name
    words: list[WrittenWord] = []
    is_glued, documents = False, 0

    def finished() -> Iterator[tuple[_Header, TaggedSentence]]:
        yield from ((headers[-1][1], sentence) for sentence in tagged_sentences(words))
        words.clear()

    for line in lines:
        if not (tag := _TAG.fullmatch(line) if line.startswith("<") else None):
            if _is_token(line):
                cells = [_unescaped(cell).strip() for cell in line.split("\t")]
                analyses = (layout.analysis(cells),)
                words.append(
                    WrittenWord(layout.form(cells), analyses, not is_glued if has_glue else None)
                )
                is_glued = False
            ends = not has_sentences and (not line or line.partition("\t")[0] in (".", "!", "?"))
            if ends or len(words) >= MAX_SENTENCE_TOKENS:
                yield from finished()
            continue
        name, is_end = tag[2].lower(), bool(tag[1])
        is_glued |= name == "g"
        if name in _SENTENCES or name in _DOCUMENTS or (name in _BLOCKS and not has_sentences):
            yield from finished()
        if name in _DOCUMENTS:
            # A new <doc> ends the last one, even if its end tag is missing.
            names = [each for each, _ in headers]
            del headers[names.index(name) if name in names else len(names) :]
            if not is_end and not tag[3].endswith("/"):
                documents += 1
                headers.append((name, _header(tag[3], headers[-1][1], documents)))
    yield from finished()


def _header(attributes: str, outer: _Header, number: int) -> _Header:
    fields = _attributes(attributes)
    name = fields.pop("id", "") or fields.pop("xml:id", "") or outer.id
    return _Header(name or (f"text {number}" if number > 1 else ""), outer.fields | fields)


def _attributes(text: str) -> dict[str, str]:
    found = _ATTRIBUTE.findall(text)
    return columns.short_fields({key: _unescaped("".join(value)) for key, *value in found})


def _unescaped(cell: str) -> str:
    return html.unescape(cell) if "&" in cell and ";" in cell else cell


def _ids(file: SourceFile) -> Iterator[str]:
    for line in file.lines():
        if (tag := _TAG.fullmatch(line.strip())) and tag[2].lower() in _DOCUMENTS:
            yield from filter(None, [_header(tag[3], _Header("", {}), 0).id])


FORMAT = TextFormat(
    suffixes=(".vrt", ".vert", ".vertical", ".tt"),
    recognise=_recognise,
    read=_read,
    ids=_ids,
    max_bytes=limits.MAX_STREAM_BYTES,
)
