"""CoNLL-U, as Universal Dependencies, Stanza, spaCy and UDPipe write it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

import conllu
from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS

from lexshift.corpus.readers import columns, limits
from lexshift.corpus.readers.document import TaggedSentence
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.tagged import Analysis, WrittenWord, tagged_sentences
from lexshift.text.errors import InputError

_BEGINNING = re.compile(r"(?:#[^\n]*\n+)*+1(?:-\d+)?(?:\t[^\t\n]+){9}\s*\n")
_COLUMNS = re.compile(r"#\s*global\.columns\s*=\s*(\S.*)")  # CoNLL-U Plus
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b(?:[ _]id\s*=\s*(.*))?")
# Other comments speak of one sentence.
_DOCUMENT_KEY = re.compile(
    r"(?:meta::|newdoc[ _]|doc(?:ument)?_)(.+)|(author|title|genre|(?:\w+_)?(?:date|year)\w*)", re.I
)
_MAX_SENTENCE_LINES = 100_000
# We need none of these parsed, and parsing them takes most of the time.
_AS_WRITTEN = dict.fromkeys(("feats", "head", "deps", "misc"), lambda cells, at: cells[at])


@dataclass(eq=False)
class _Header:
    id: str = ""
    fields: dict[str, str] = field(default_factory=dict)


def _read(given: TextInput) -> Iterator[Text]:
    for header, group in groupby(_sentences(given.file, given.options), key=lambda each: each[0]):
        sentences = (piece for _, sentence in group for piece in _tagged(sentence))
        yield Text(sentences=sentences, id=header.id, fields=header.fields)


def _sentences(
    file: SourceFile, options: ReaderOptions
) -> Iterator[tuple[_Header, conllu.TokenList]]:
    """Each sentence, with its document's header. A sentence with a new date begins a document."""
    header, names, documents = _Header(), list(DEFAULT_FIELDS), 0
    is_new = True
    for line, block in _blocks(file):
        if declared := _COLUMNS.match(block[0]):
            names = declared[1].lower().split()
        try:
            sentence = conllu.parse_token_and_metadata("\n".join(block), names, _AS_WRITTEN)
            if any("form" not in token or len(token) < min(4, len(names)) for token in sentence):
                raise ParseException("a line has too few columns")
        except ParseException as error:
            raise InputError(
                f"the sentence at line {line} is not CoNLL-U: {error}"[:200]
            ) from error
        fields = _document_fields(sentence.metadata, options)
        if new := next(filter(None, map(_NEW_DOCUMENT.match, block)), None):
            documents += 1
            name = (new[1] or "").strip() or (f"document {documents}" if documents > 1 else "")
            header, is_new = _Header(name), True
        if is_new:
            header.fields |= fields
        elif any(header.fields.get(key) != value for key, value in fields.items()):
            header = _Header(f"from line {line}", header.fields | fields)
        if len(sentence):
            is_new = False
            yield header, sentence


def _blocks(file: SourceFile) -> Iterator[tuple[int, list[str]]]:
    block: list[str] = []
    number = 0
    for number, line in enumerate(file.lines(), start=1):
        if line.strip():
            block.append(line.strip())
            if len(block) > _MAX_SENTENCE_LINES:
                raise InputError(f"no empty line ends a sentence before line {number:,}")
        elif block:
            yield number - len(block), block
            block = []
    if block:
        yield number + 1 - len(block), block


def _document_fields(comments: Mapping[str, str], options: ReaderOptions) -> dict[str, str]:
    fields = {}
    for key, value in comments.items():
        if options.date_column and columns.named([key], options.date_column):
            fields[key] = value
        elif value and (match := _DOCUMENT_KEY.fullmatch(key)) and match[1] != "id":
            fields[match[1] or match[2]] = value
    return columns.short_fields(fields)


def _tagged(sentence: conllu.TokenList) -> Iterator[TaggedSentence]:
    words: list[WrittenWord] = []
    parts: list[Analysis] = []
    last_part, has_space = 0, True
    for token in sentence:
        number = token.get("id")
        if isinstance(number, tuple) and number[1] == ".":
            continue  # a word that the annotators supplied
        if isinstance(number, int) and number <= last_part:
            parts.append(_analysis(token))
            continue
        if isinstance(number, tuple):  # a contraction, whose parts follow
            parts, last_part = [], number[2]
        else:
            parts = [_analysis(token)]
        words.append(WrittenWord(token["form"], parts, has_space))
        has_space = "SpaceAfter=No" not in (token.get("misc") or "")
    return tagged_sentences(_spaced_as_in(sentence.metadata.get("text"), words))


def _spaced_as_in(text: str | None, words: list[WrittenWord]) -> list[WrittenWord]:
    """Some taggers write no SpaceAfter, but the sentence's text shows where spaces were."""
    if not text or "".join(text.split()) != "".join(word.form for word in words):
        return words
    spaced, position = [], 0
    for word in words:
        start = text.find(word.form, position)
        if start < 0:
            return words
        spaced.append(word._replace(space_before=start > position))
        position = start + len(word.form)
    return spaced


def _analysis(token: conllu.Token) -> Analysis:
    lemma, *tags = (token.get(name) for name in ("lemma", "upos", "xpos"))
    filled = (tag for tag in tags if tag and tag != "_")
    return Analysis(None if lemma == "_" else lemma, tuple(dict.fromkeys(filled)))


def _ids(file: SourceFile) -> Iterator[str]:
    return (new[1].strip() for new in map(_NEW_DOCUMENT.match, file.lines()) if new and new[1])


FORMAT = TextFormat(
    suffixes=(".conllu", ".conllup", ".conll"),
    recognise=lambda file, head: _BEGINNING.match(head),
    read=_read,
    ids=_ids,
    max_bytes=limits.MAX_STREAM_BYTES,
)
