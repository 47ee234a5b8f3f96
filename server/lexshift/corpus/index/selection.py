"""Which documents of a corpus a study reads, and which of them depend on each other."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from lexshift.corpus.index.layout import Layout
from lexshift.corpus.readers.rows import column_name
from lexshift.scoring.sampling import Numbers, numbered
from lexshift.text.errors import InputError
from lexshift.text.periods import Years

OUTSIDE = -1
BY_DOCUMENT = "document"

# A scan chooses its words on one part in three, and tests them on the rest.
PARTS = 3
GROUPS_TO_SPLIT = 8  # which leaves five for the test
_SENTENCES_PER_BLOCK = 100

# The columns that say whose words a document holds, as `column_name` spells them, best first.
_AUTHOR_COLUMNS = (
    *("author", "authors", "authorname", "authorid", "metaauthor"),
    *("speaker", "speakername", "speakerid", "creator", "dccreator", "writer"),
    *("presidentfull", "president", "autor", "auteur", "verfasser", "автор"),
)
_FOLDER = "folder"
# The innermost folder has a year in its name, or is a month's or a batch's number.
_NUMBERED_FOLDER = re.compile(r"\d{4}[^/]*$|(^|/)[\d\W_]+$")
# Two anonymous texts are not by one hand.
_NO_VALUE = frozenset(["", "-", "?", "na", "n/a", "unknown", "anon", "anonymous"])
_LISTED = 30


@dataclass(frozen=True)
class Subcorpus:
    """The documents that lie within `years` and pass `where`.

    `where` pairs columns of the metadata with values. A document passes if, in each of these
    columns, it has any of the values. Case, spacing and a closing stop are ignored.
    """

    years: Years | None = None
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()

    def __str__(self) -> str:
        conditions = [f"{column}={','.join(values)}" for column, values in self.where]
        return " ".join([*([str(self.years)] if self.years else []), *conditions]) or "all"


@dataclass(frozen=True)
class Selection:
    """The subcorpora to compare.

    Documents that agree in the column `group_by` are one group, and are not independent evidence.
    None stands for the author's column or, failing that, for folders that may be authors'.
    "document" makes each document a group.
    A `fold` keeps only the part of each subcorpus on which a scan chooses words, or tests them.
    """

    subcorpora: tuple[Subcorpus, ...]
    group_by: str | None = None
    fold: Literal["choose", "test"] | None = None
    seed: int = 0


@dataclass(frozen=True)
class Selected:
    """What a selection holds. The tuples have an item for each subcorpus."""

    subcorpora: NDArray[np.int16]  # of each sentence, or OUTSIDE
    is_copy: NDArray[np.bool_]  # of each sentence: its subcorpus has printed it before
    groups: Numbers  # of each document
    group_by: str | None  # the column in force, or None if each document is a group
    word_counts: tuple[int, ...]  # with copies, and of both folds
    documents: tuple[Numbers, ...]
    group_counts: tuple[int, ...]
    straddling: int  # documents whose years reach both into a subcorpus and out of it

    @property
    def document_counts(self) -> tuple[int, ...]:
        """How many documents each subcorpus has."""
        return tuple(map(len, self.documents))


def select(layout: Layout, metadata: Sequence[Mapping[str, str]], selection: Selection) -> Selected:
    """Apply a selection to an index. `metadata` is that of each document, in the layout's order."""
    columns = _Columns(metadata)
    by_document, straddling = _assign_documents(layout, columns, selection.subcorpora)
    group_by = columns.grouping(selection.group_by, by_document)
    groups = np.arange(len(metadata))
    if group_by:
        values = enumerate(columns.values(group_by))
        groups = numbered(number if value in _NO_VALUE else value for number, value in values)

    subcorpora = by_document[layout.documents]
    first_prints = _first_prints(layout, subcorpora)
    if selection.fold:
        # A copy follows its first print, so that no sentence both chooses a word and tests it.
        is_choosing = _choosing_part(subcorpora, groups[layout.documents], selection.seed)
        subcorpora[is_choosing[first_prints] != (selection.fold == "choose")] = OUTSIDE
    is_copy = first_prints != np.arange(len(subcorpora))

    numbers = range(len(selection.subcorpora))
    with_own_text = [np.unique(layout.documents[(subcorpora == n) & ~is_copy]) for n in numbers]
    return Selected(
        subcorpora,
        is_copy,
        groups,
        group_by,
        word_counts=tuple(int(layout.words[by_document == n].sum()) for n in numbers),
        documents=tuple(np.unique(layout.documents[subcorpora == n]) for n in numbers),
        group_counts=tuple(len(np.unique(groups[own])) for own in with_own_text),
        straddling=straddling,
    )


class _Columns:
    """The documents' metadata, read by column."""

    def __init__(self, metadata: Sequence[Mapping[str, str]]) -> None:
        self._metadata = metadata
        headings = sorted({heading for fields in metadata for heading in fields})
        self._headings: dict[str, list[str]] = {}
        for heading in headings:
            self._headings.setdefault(column_name(heading), []).append(heading)

    def grouping(self, asked: str | None, subcorpora: NDArray[np.int16]) -> str | None:
        """The column that groups the documents, if any does."""
        if asked is None:
            asked = next((name for name in _AUTHOR_COLUMNS if name in self._headings), None)
        if asked is None:
            asked = _FOLDER if self._folders_may_be_authors(subcorpora) else BY_DOCUMENT
        return None if column_name(asked) == BY_DOCUMENT else self._spellings(asked)[0]

    def values(self, column: str) -> list[str]:
        """Each document's value, in the spelling in which values are compared."""
        return [_comparable(cell) for cell in self._cells(column)]

    def matches(self, column: str, wanted: Iterable[str]) -> NDArray[np.bool_]:
        """Whether each document has one of the wanted values."""
        values = self.values(column)
        known, accepted = set(values), set()
        for value in wanted:
            if _comparable(value) not in known:
                there_are = _listed({cell.strip() for cell in self._cells(column)} - {""})
                raise InputError(
                    f"no document has {value[:60]!r} in the column {column!r}; it has {there_are}"
                )
            accepted.add(_comparable(value))
        if not accepted:
            raise InputError(f"give at least one value for the column {column!r}")
        return np.array([value in accepted for value in values])

    def _folders_may_be_authors(self, subcorpora: NDArray[np.int16]) -> bool:
        """Whether there are several folders of several documents, and they are not dates.

        Folders that every subcorpus draws on, as with genres, cannot explain a difference.
        """
        if _FOLDER not in self._headings:
            return False
        folders = self.values(_FOLDER)
        names = set(folders) - {""}
        held = {
            pair for pair in zip(folders, subcorpora.tolist(), strict=True) if pair[1] != OUTSIDE
        }
        used_folders, used_subcorpora = ({pair[side] for pair in held} for side in (0, 1))
        are_in_all = len(used_subcorpora) > 1 and len(held) == len(used_folders) * len(
            used_subcorpora
        )
        are_dates = 2 * sum(bool(_NUMBERED_FOLDER.search(name)) for name in names) > len(names)
        return 2 <= len(names) <= len(folders) / 2 and not are_dates and not are_in_all

    def _cells(self, column: str) -> list[str]:
        spellings = self._spellings(column)
        return [next(filter(None, map(fields.get, spellings)), "") for fields in self._metadata]

    def _spellings(self, column: str) -> list[str]:
        if spellings := self._headings.get(column_name(column)):
            return spellings
        known = _listed(spellings[0] for spellings in self._headings.values())
        advice = f"it has {known}" if known else "index it with a metadata table"
        raise InputError(f"the corpus has no column {column[:40]!r}; {advice}")


def _assign_documents(
    layout: Layout, columns: _Columns, subcorpora: Sequence[Subcorpus]
) -> tuple[NDArray[np.int16], int]:
    """Each document's subcorpus, and how many documents lie only in part within one's years."""
    assigned = np.full(len(layout.ids), OUTSIDE, np.int16)
    touches_any = np.zeros(len(layout.ids), bool)
    for number, subcorpus in enumerate(subcorpora):
        is_inside = np.ones(len(layout.ids), bool)
        for column, values in subcorpus.where:
            is_inside &= columns.matches(column, values)
        if subcorpus.years:
            first, last = subcorpus.years
            touches_any |= is_inside & (first <= layout.last_years) & (layout.first_years <= last)
            is_inside &= (first <= layout.first_years) & (layout.last_years <= last)
        shared = assigned[is_inside & (assigned != OUTSIDE)]
        if len(shared):
            raise InputError(
                f"the subcorpora ({subcorpora[shared[0]]}) and ({subcorpus}) overlap; "
                "a document may belong to only one of them"
            )
        assigned[is_inside] = number
    return assigned, int((touches_any & (assigned == OUTSIDE)).sum())


def _first_prints(layout: Layout, subcorpora: NDArray[np.int16]) -> Numbers:
    """For each sentence, the first in its subcorpus of which it is a copy, or else itself."""
    keys = (subcorpora.astype(np.intp) + 1) * len(subcorpora) + layout.originals
    _, firsts, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[kinds]


def _choosing_part(subcorpora: NDArray[np.int16], groups: Numbers, seed: int) -> NDArray[np.bool_]:
    """Whole groups or, in a subcorpus that has few, blocks of sentences."""
    generator, is_chosen = np.random.default_rng(seed), np.zeros(len(subcorpora), bool)
    for number in range(subcorpora.max() + 1):
        sentences = np.flatnonzero(subcorpora == number)
        names, units = np.unique(groups[sentences], return_inverse=True)
        if len(names) < GROUPS_TO_SPLIT:
            units = np.arange(len(sentences)) // _SENTENCES_PER_BLOCK
        permutation = generator.permutation(units.max(initial=0) + 1)
        is_chosen[sentences] = permutation[units] % PARTS == 0
    return is_chosen


def _comparable(value: str) -> str:
    """A value without its letter case, extra spaces and closing punctuation, which vary."""
    return " ".join(unicodedata.normalize("NFC", value).split()).casefold().rstrip(".,; ")


def _listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    rest = f" and {len(ordered) - _LISTED:,} more" if len(ordered) > _LISTED else ""
    return ", ".join(name[:60] for name in ordered[:_LISTED]) + rest
