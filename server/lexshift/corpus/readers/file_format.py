"""What a format's module has to provide, and what it gives back."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lexshift.corpus.readers import limits
from lexshift.corpus.readers.document import TaggedSentence
from lexshift.corpus.readers.files import SourceFile
from lexshift.corpus.readers.folders import Listing
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.corpus.readers.rows import HeaderRating, Table
from lexshift.text.periods import Years


class Dating(NamedTuple):
    """A text's years, and the column or rule that gave them."""

    years: Years
    origin: str
    is_sure: bool = True  # if not, as with the date of a reprint, a year in the name comes first


@dataclass(frozen=True)
class Text:
    """A text as its file gives it, before metadata tables and names have their say."""

    content: str = ""
    sentences: Iterable[TaggedSentence] | None = None  # in place of `content`
    one_sentence_per_line: bool = False
    id: str = ""  # its name within a file that holds several
    fields: Mapping[str, str] = field(default_factory=dict)  # one of them may hold the date
    dating: Dating | None = None
    catalogue_number: int | None = None  # an id that its file may be named by, and so no year


@dataclass(frozen=True)
class TextInput:
    """The file that a text format is asked to read."""

    file: SourceFile
    companions: Sequence[SourceFile]
    options: ReaderOptions


@dataclass(frozen=True, kw_only=True)
class _Format:
    suffixes: tuple[str, ...] = ()  # in lower case, with the dot
    # Knows the format by `SourceFile.head()`, in a file with a vague suffix such as .xml or .txt.
    recognise: Callable[[SourceFile, str], object] | None = None
    max_bytes: int = limits.MAX_TREE_BYTES


@dataclass(frozen=True, kw_only=True)
class TextFormat(_Format):
    """A format whose files hold one text or several."""

    read: Callable[[TextInput], Iterator[Text]]
    # Other files that are read along with this one, and never on their own.
    companions: Callable[[SourceFile, Listing], Sequence[SourceFile]] | None = None
    # The `Text.id` of each text in a file, so that rows of a metadata table can name them.
    ids: Callable[[SourceFile], Iterable[str]] | None = None


@dataclass(frozen=True, kw_only=True)
class TableFormat(_Format):
    """A format whose files hold one table or several."""

    read: Callable[[SourceFile, HeaderRating], Iterator[Table]]
