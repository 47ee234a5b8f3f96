"""A text on each line after its id and a tab, as ParlaMint exports its speeches."""

import re
from collections.abc import Iterator

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.files import SourceFile
from lexshift.text.errors import InputError

# An id has a letter and a digit. Bare numbers before a tab count lines or verses.
_LINE = re.compile(r"((?=\S*\d)(?=\S*[^\W\d])\S{2,200})\t(.*)")
_TRANSCRIBERS_NOTE = re.compile(r" ?\[\[[^\[\]]*\]\]")


def _recognise(file: SourceFile, head: str) -> bool:
    lines = [line.rstrip("\t ") + "\t" for line in head.split("\n") if line.strip()]
    lines = lines[:-1] if len(lines) > 2 else lines  # the last may be cut short
    return bool(
        lines
        and all(_LINE.match(line) for line in lines)
        and any(" " in line.partition("\t")[2].strip() for line in lines)
        and len({line.partition("\t")[0] for line in lines}) == len(lines)
    )


def _speeches(file: SourceFile) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(file.lines(), start=1):
        if line.strip():
            if not (match := _LINE.match(f"{line.lstrip()}\t")):
                raise InputError(f"line {number} does not begin with an id and a tab, as others do")
            yield match[1], match[2].strip()


def _read(given: TextInput) -> Iterator[Text]:
    for speech_id, speech in _speeches(given.file):
        yield Text(_TRANSCRIBERS_NOTE.sub("", speech), id=speech_id)


FORMAT = TextFormat(
    recognise=_recognise,
    read=_read,
    ids=lambda file: (speech_id for speech_id, _ in _speeches(file)),
    max_bytes=limits.MAX_STREAM_BYTES,
)
