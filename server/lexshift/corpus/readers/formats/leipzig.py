"""The Leipzig Corpora Collection: numbered sentences, beside word lists and tables of ids."""

import re
from collections.abc import Iterator

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.file_format import Text, TextFormat, TextInput
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.formats.html import without_markup
from lexshift.text.errors import InputError

_PART = re.compile(
    r"(?:^|[-_])(sentences(?:_tagged)?|words(?:_pos_base)?|sources|meta|inv_so|inv_w|co_[ns]|sim_w_co)$"
)
_NUMBER = re.compile(r'(?:^|(?<=\r)) *"?\d+(?:\.0)?"? *\t', re.MULTILINE)


def _recognise(file: SourceFile, head: str) -> bool:
    return bool(_PART.search(file.stem.lower())) and 2 * len(_NUMBER.findall(head)) >= max(
        1, head.strip().count("\n")
    )


def _read(given: TextInput) -> Iterator[Text]:
    if not given.file.stem.lower().endswith("sentences"):
        raise InputError("a word list or a table of ids of a Leipzig corpus, and no text")
    yield Text(
        without_markup(_NUMBER.sub("", given.file.text(limits.MAX_WHOLE_BYTES))),
        one_sentence_per_line=True,
    )


FORMAT = TextFormat(recognise=_recognise, read=_read, max_bytes=limits.MAX_WHOLE_BYTES)
