"""A text on each line after its id and a tab, as ParlaMint exports its speeches."""

import re
from collections.abc import Iterator

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.files import SourceFile
from lexshift.text.errors import InputError

# An id has a letter and a digit. Bare numbers before a tab count lines or verses.
_LINE = re.compile(r" *+((?=\S*\d)(?=\S*[^\W\d])\S{2,200}) *+\t(.*)")
_HEADER = re.compile(r"\w{0,20}id\t(?:text|speech)\s*", re.IGNORECASE)
_TRANSCRIBERS_NOTE = re.compile(r" ?\[\[[^\[\]]*\]\]")


def _recognise(file: SourceFile, head: str) -> bool:
    lines = [line for line in head.split("\n") if line.strip() and not _HEADER.fullmatch(line)]
    speeches = {match[1]: match[2] for match in map(_LINE.match, lines) if match}
    return 2 * len(speeches) > len(lines) and any(" " in each.strip() for each in speeches.values())


def _speeches(file: SourceFile) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(file.lines(), start=1):
        if match := _LINE.match(line):
            yield match[1], match[2].strip()
        elif line.strip() and not _HEADER.fullmatch(line):
            raise InputError(f"line {number} does not begin with an id and a tab, as others do")


def _read(given: TextInput) -> Iterator[Text]:
    for speech_id, speech in _speeches(given.file):
        yield Text(_TRANSCRIBERS_NOTE.sub("", speech), id=speech_id)


FORMAT = TextFormat(
    recognise=_recognise,
    read=_read,
    ids=lambda file: (speech_id for speech_id, _ in _speeches(file)),
    max_bytes=limits.MAX_STREAM_BYTES,
)
