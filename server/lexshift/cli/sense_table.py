"""Reads the senses that a user gives: a corrected table of usages, or examples of each sense."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from lexshift.analysis.query import MAX_LABEL_CHARACTERS
from lexshift.cli.output.console import note
from lexshift.cli.output.spreadsheet import Span, unguard_usage
from lexshift.cli.output.wording import counted, listed
from lexshift.cli.run_record import SenseLabel
from lexshift.cli.terms import Terms
from lexshift.cli.user_table import cuts_a_word
from lexshift.corpus.index.search import without_tag
from lexshift.corpus.locate import locate
from lexshift.corpus.readers.pair_table import read_offsets
from lexshift.corpus.readers.table import TableRow, read_table
from lexshift.text.errors import InputError
from lexshift.text.usage import check_length, word_span

_COLUMNS = ("word", "text", "sense")
_ALIASES = {"lemma": "word", "sentence": "text", "context": "text", "example": "text"}
_NAMED_ROWS = 20
# Offsets are trusted if they mark a whole word that shares this much of its letters with the word.
_LEAST_LIKENESS = 0.6


@dataclass(frozen=True)
class _LabelledRow:
    line: int
    text: str
    sense: str
    document: str
    spans: Sequence[Span]  # the one that its offsets mark, or else every place of the word
    is_marked: bool


def read_senses(
    path: Path, terms: Terms, language: str | None
) -> dict[str, tuple[SenseLabel, ...]]:
    """Each word's labelled usages. If any row cannot be used, an error names them all.

    A row whose sense is blank is left to the model.
    """
    table = read_table(path, [_COLUMNS], _ALIASES)
    rows = [row for row in table if row.problem or row.cells["sense"].strip()]
    problems: dict[int, str] = {}
    by_word: dict[str, list[_LabelledRow]] = defaultdict(list)
    of_other_words = []
    for row in rows:
        try:
            if row.problem:
                raise InputError(row.problem)
            if (word := _word_of(row, terms, language)) is None:
                of_other_words.append(row)
            else:
                by_word[word].append(_read_row(row, word, terms[word], language))
        except InputError as error:
            problems[row.line] = str(error)
    labels = {word: _labels(by_word[word], problems) for word in terms if word in by_word}
    if problems:
        named = [f"line {line}: {problems[line]}" for line in sorted(problems)[:_NAMED_ROWS]]
        raise InputError(
            f"{path}: {counted(len(problems), 'row')} cannot be used. Mend each, or clear its "
            f"sense. {'; '.join(named)}{'; …' * (len(problems) > _NAMED_ROWS)}"
        )
    if of_other_words:
        others = listed(
            [*dict.fromkeys(_cell(row, "word") for row in of_other_words)][:_NAMED_ROWS]
        )
        if not labels:
            raise InputError(f"{path} gives senses of {others}, but of no word of this run")
        note(
            f"{path}: passed over {counted(len(of_other_words), 'row')} about {others}, first on "
            f"line {of_other_words[0].line}, since this run is about other words"
        )
    if not rows:
        note(f"{path} gives no sense in any row, so all senses are the model's")
    for word, own in labels.items():
        _note_lookalike_names(word, own)
    return labels


def _word_of(row: TableRow, terms: Terms, language: str | None) -> str | None:
    """The run's word that a row is about; None if it is about another."""
    word = _cell(row, "word")
    if word in terms:
        return word
    if word:
        fitting = [each for each in terms if _folded(each) == _folded(word)]
        if not fitting:
            return None
    elif len(fitting := [*terms]) > 1:
        text = _cell(row, "text")
        fitting = [each for each in terms if any(_places(each, terms[each], text, language))]
    if len(fitting) != 1:
        raise InputError("the column word does not tell which word it is about")
    return fitting[0]


def _read_row(row: TableRow, word: str, forms: Sequence[str], language: str | None) -> _LabelledRow:
    sense, form = _cell(row, "sense"), _cell(row, "form")
    if len(sense) > MAX_LABEL_CHARACTERS:
        raise InputError(f"a sense's name may have {MAX_LABEL_CHARACTERS} characters")
    offsets = None
    with suppress(InputError):  # the word is then found by its spelling
        offsets = read_offsets(row, ("start", "end"))
    text, span = unguard_usage(row.cells["text"], (offsets[0], offsets[1]) if offsets else (0, 0))
    if not text.strip():
        raise InputError("the text is empty")
    check_length(text)
    if offsets and _marks_the_word(text, span, word, form):
        spans = [span]
    else:
        spans = [*_places(word, forms, text, language)]
        if form:
            spans = [*_places(word, [form], text, language)] or spans
        if not spans:
            raise InputError(f"the text does not contain {word!r}")
        if offsets:  # the text was edited, or the offsets were
            spans = [min(spans, key=lambda each: abs(each[0] - span[0]))]
    word_span(text, *spans[0])
    return _LabelledRow(
        row.line, text, sense, _cell(row, "document"), spans, is_marked=bool(offsets)
    )


def _marks_the_word(text: str, span: Span, word: str, form: str) -> bool:
    start, end = span
    marked = text[start:end]
    if not 0 <= start < end <= len(text) or marked != marked.strip():
        return False
    if form:
        return marked == form
    likeness = SequenceMatcher(None, _folded(marked), _folded(without_tag(word))).ratio()
    return likeness >= _LEAST_LIKENESS and not cuts_a_word(text, start, end)


def _places(word: str, forms: Sequence[str], text: str, language: str | None) -> Iterator[Span]:
    """Every occurrence of the word in the text."""
    passed = 0
    with suppress(InputError):
        while True:
            start, end = locate(word, text[passed:], language, forms)
            yield passed + start, passed + end
            passed += end


def _labels(rows: Sequence[_LabelledRow], problems: dict[int, str]) -> tuple[SenseLabel, ...]:
    """One label for each usage, in an order that does not depend on how the rows were sorted."""
    owners: dict[tuple[str, Span, str], _LabelledRow] = {}
    for row in sorted(rows, key=lambda row: not row.is_marked):
        places = [(row.text, span, row.document) for span in row.spans]
        others = [owners[place] for place in places if place in owners]
        if len(others) == len(places) and all(other.sense != row.sense for other in others):
            problems[row.line] = f"line {others[0].line} gives the same usage another sense"
            if len(places) > 1:
                problems[row.line] += ", and only start and end can tell its occurrences apart"
        for place in places:
            owners.setdefault(place, row)
    labels = sorted((row.sense, *place) for place, row in owners.items())
    return tuple(
        SenseLabel(text=text, start=start, end=end, sense=sense, document=document or None)
        for sense, text, (start, end), document in labels
    )


def _note_lookalike_names(word: str, labels: Sequence[SenseLabel]) -> None:
    spellings = defaultdict(list)
    for name in dict.fromkeys(label.sense for label in labels):
        spellings[_folded(name)].append(repr(name))
    for names in spellings.values():
        if len(names) > 1:
            note(f"{word}: {listed(names)} are kept as different senses; spell alike what is one")


def _cell(row: TableRow, column: str) -> str:
    return unicodedata.normalize("NFC", unguard_usage(row.cells.get(column, ""))[0].strip())


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
