"""Scores a list of words in a corpus, and prints them ranked, with evidence."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict

from tqdm import tqdm

from lexshift.cli.output import Row, note, one_line, write_results
from lexshift.client import Client, Comparison, Quotation, WordChange
from lexshift.scoring.periods import Years

_COLUMNS = (
    "word",
    "earlier",
    "later",
    "shift",
    "compare",
    "p_value",
    "earlier_used",
    "later_used",
    "few_documents",
    "reason",
)
_LEGEND = """\
shift: how much more alike usages are within the periods than across them; about 0 if stable.
compare: how alike they are across the periods, from 1 (unrelated) to 4 (identical).
p_value: most words drift enough for a small one; judge a shift beside those of stable words."""
_QUOTED_ROWS = 6
_QUOTED_CHARACTERS = 90  # on each side of the word
_LINE_WIDTH = 100


def score_words(
    client: Client,
    model: str | None,
    words: Sequence[str],
    periods: Sequence[Years],
    sample_size: int | None,
    seed: int,
) -> list[WordChange]:
    bar = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(total=len(words), bar_format=bar, leave=False, delay=1) as progress:
        changes: list[WordChange] = []

        def advance(done: int, total: int) -> None:
            progress.update(len(changes) + done / total - progress.n)

        for word in words:
            progress.set_description_str(f"scoring {one_line(word)}", refresh=False)
            changes.append(
                client.word_change(
                    word,
                    periods,
                    model=model,
                    sample_size=sample_size,
                    seed=seed,
                    on_progress=advance,
                )
            )
    return changes


def write_ranking(form: str, changes: Sequence[WordChange]) -> None:
    ranked = sorted(
        ((change, comparison) for change in changes for comparison in change.comparisons),
        key=lambda item: (item[1].shift is None, -(item[1].shift or 0)),
    )
    write_results(form, [_row(*item) for item in ranked], changes[0].model, _COLUMNS)
    if any(comparison.few_documents for _, comparison in ranked):
        note("few_documents: a period has under five documents, so its p-values are optimistic")
    if form != "table":
        return
    print(_LEGEND)
    for change, comparison in ranked[:_QUOTED_ROWS]:
        if comparison.earlier_quotation and comparison.later_quotation:
            print(f"\n{one_line(change.word)}")
            print(_quote(comparison.earlier_quotation))
            print(_quote(comparison.later_quotation))


def _row(change: WordChange, comparison: Comparison) -> Row:
    row = {"word": change.word, **asdict(comparison)}
    periods = {period.label: period for period in change.periods}
    for side in ("earlier", "later"):
        period = periods[row[side]]
        # Nested fields are always objects, so that CSV has the same columns for every word.
        row[f"{side}_quotation"] = row[f"{side}_quotation"] or {}
        row[f"{side}_found"] = period.found
        row[f"{side}_used"] = period.used
        row[f"{side}_documents"] = period.documents
        row[f"{side}_forms"] = dict(period.forms)
    return row


def _quote(quotation: Quotation) -> str:
    text, start, end = quotation.text, quotation.start, quotation.end
    before, after = one_line(text[:start]), one_line(text[end:])
    if len(before) > _QUOTED_CHARACTERS:
        before = "… " + before[-_QUOTED_CHARACTERS:].split(" ", 1)[-1]
    if len(after) > _QUOTED_CHARACTERS:
        after = after[:_QUOTED_CHARACTERS].rsplit(" ", 1)[0] + " …"
    return textwrap.fill(
        one_line(f"{before}[{text[start:end]}]{after} ({quotation.document})"),
        _LINE_WIDTH,
        initial_indent=f"  {quotation.year}  ",
        subsequent_indent=" " * 8,
        break_on_hyphens=False,
    )
