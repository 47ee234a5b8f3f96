"""Plain text and Markdown."""

import re
from collections.abc import Iterator

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.formats.html import without_markup
from lexshift.corpus.readers.gutenberg import without_boilerplate
from lexshift.corpus.readers.markup import root_name
from lexshift.corpus.readers.word_tags import has_word_tags, tagged_lines
from lexshift.text.errors import InputError

_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(\w+:(?:[^\n]{0,1000}\n){1,100}?)---[ \t]*\r?\n")
_FRONT_FIELD = re.compile(r"^(\w+): *[\"']?([^\r\n]*?)[\"']?\r?$", re.MULTILINE)
_COHA_ID = re.compile(r"\s*(?:@@|##)\d+\s")


def _read(given: TextInput) -> Iterator[Text]:
    content, fields = given.file.text(limits.MAX_WHOLE_BYTES), {}
    if front := _FRONT_MATTER.match(content):
        content, fields = content[front.end() :], dict(_FRONT_FIELD.findall(front[1]))
    elif marker := _COHA_ID.match(content):
        content = content[marker.end() :]
    if has_word_tags(content, given.options.sentence_per_line):
        lines = (line[0] for line in re.finditer(r"[^\r\n]+", content))
        yield Text(sentences=tagged_lines(lines), fields=fields)
        return
    content = without_markup(content)
    root = root_name(content[:1000].lstrip())
    is_one_element = content[-100:].rstrip().lower().endswith(f"</{root}>")
    # Some corpora put <s> and </s> around each sentence, and are plain text otherwise.
    if content.startswith("<?xml") or (is_one_element and root != "s"):
        raise InputError(f"XML that begins with <{root}>; save its text without the markup")
    yield without_boilerplate(Text(content, fields=fields))


FORMAT = TextFormat(
    suffixes=(".txt", ".text", ".md", ""), read=_read, max_bytes=limits.MAX_WHOLE_BYTES
)
