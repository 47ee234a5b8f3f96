"""Prints words ranked by their shift, with verdicts and evidence."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from lexshift.cli.output.console import Row, note, one_line, write_results
from lexshift.cli.run_record import RunRecord
from lexshift.client import Comparison, Drift, Quotation, WordChange
from lexshift.scoring.drift import REFERENCE_WORDS
from lexshift.scoring.word_scoring import MEAN

_COLUMNS = "word verdict earlier later shift interval line compare q_value usages turning_point"
_FIGURES = ("compare", "within_earlier", "within_later", "shift")
_LEGEND = """\
shift: how much more alike usages are within the periods than across them; about 0 if stable.
line: a shift above it stands out from the drift of ordinary words of like frequency.
compare: how alike usages are across the periods, from 1 (unrelated) to 4 (identical).
q_value: the false discovery rate. Most words drift enough to get a small one."""
_SHOWN_FORMS = 8
_QUOTED_WORDS = 6
_QUOTED_CHARACTERS = 90  # on each side of the word
_LINE_WIDTH = 100


def lead_comparison(change: WordChange) -> Comparison:
    return change.comparisons[change.lead]


def rank_words(changes: Sequence[WordChange]) -> list[WordChange]:
    return sorted(changes, key=lambda change: _by_shift(lead_comparison(change)))


def share_over_line(changes: Sequence[WordChange]) -> float | None:
    shares = [change.drift.share_over_line for change in changes if change.drift]
    return sum(shares) / len(shares) if shares else None


def excerpt(quotation: Quotation, side_characters: int) -> tuple[str, str, str]:
    """What comes before the word, the word, and what comes after it."""
    text, start, end = quotation.text, quotation.start, quotation.end
    before, after = one_line(text[:start]), one_line(text[end:])
    if len(before) > side_characters:
        before = "… " + before[-side_characters:].split(" ", 1)[-1]
    if len(after) > side_characters:
        after = after[:side_characters].rsplit(" ", 1)[0] + " …"
    return before, one_line(text[start:end]), after


def write_ranking(form: str, ranked: Sequence[WordChange], record: RunRecord) -> None:
    """CSV and JSON have every comparison, and the table each word's lead."""
    if form == "table":
        _write_table(ranked, record)
    else:
        pairs = [(change, comparison) for change in ranked for comparison in change.comparisons]
        rows = [_row(*pair, record) for pair in sorted(pairs, key=lambda pair: _by_shift(pair[1]))]
        more = {"words": [*map(_word, ranked)], "run": record.model_dump(mode="json")}
        write_results(form, rows, record.model, (), more)
    comparisons = [comparison for change in ranked for comparison in change.comparisons]
    if any(comparison.few_documents for comparison in comparisons):
        note("few documents: a period has under five of them, so its p-values are optimistic")
    if record.settings.drift and any(change.verdict is None for change in ranked):
        note(
            f"no verdict: it takes {REFERENCE_WORDS} other words that the periods use often enough"
        )
    if ranked[0].method.divided_documents:
        note("a period has too few documents to test on others than were chosen on; blocks served")
    if count := record.corpus.straddling_documents:
        note(f"left out {count:,} documents whose years reach both into a period and out of it")


def _by_shift(comparison: Comparison) -> tuple[bool, float]:
    return comparison.shift is None, -(comparison.shift or 0)


def _write_table(ranked: Sequence[WordChange], record: RunRecord) -> None:
    rows = []
    for change in ranked:
        lead = lead_comparison(change)
        row, interval = _row(change, lead, record), lead.shift_interval
        rows.append(
            {
                **row,
                "verdict": change.verdict,
                "interval": interval and f"{interval.low:.2f} to {interval.high:.2f}",
                "line": change.drift and change.drift.line,
                "usages": f"{row['earlier_used']}+{row['later_used']}",
            }
        )
    scoring = [] if record.settings.word_scoring == MEAN else ["word_score"]
    write_results("table", rows, record.model, [*_COLUMNS.split(), *scoring, "flags", "reason"])
    print(_LEGEND)
    if (share := share_over_line(ranked)) is not None:
        print(f"{share:.0%} of the ordinary words pass the line too.")
    if record.settings.words:
        print("\nForms found:")
        for change in ranked:
            forms = sum((Counter(period.forms) for period in change.periods), Counter[str]())
            print(one_line(f"{change.word}: {_listed(forms, _SHOWN_FORMS) or 'none'}"))
    for change in ranked[:_QUOTED_WORDS]:
        lead = lead_comparison(change)
        if lead.earlier_quotation and lead.later_quotation:
            senses = [
                f"; {event} a sense near: {', '.join(change.senses[number].collocates[:4])}"
                for event, numbers in (("gained", lead.gained), ("lost", lead.lost))
                for number in numbers
                if change.senses[number].collocates
            ]
            print("\n" + one_line(change.word + "".join(senses)))
            print(_quote(lead.earlier_quotation))
            print(_quote(lead.later_quotation))


def _row(change: WordChange, comparison: Comparison, record: RunRecord) -> Row:
    """Flat, but for quotations and forms, so that CSV has the same columns for every word."""
    row: dict[str, Any] = {"word": change.word, **asdict(comparison)}
    for name in _FIGURES:
        interval = row.pop(f"{name}_interval") or {}
        row |= {f"{name}_{end}": interval.get(end) for end in ("low", "high")}
    drift = row.pop("drift") or {}
    row |= {f"drift_{name}": drift.get(name) for name in Drift.__annotations__}
    row |= {"flags": ", ".join(comparison.flags), "word_verdict": change.verdict}
    row |= {"senses_gained": len(row["gained"]), "senses_lost": len(row["lost"])}
    periods = {period.label: period for period in change.periods}
    for side in ("earlier", "later"):
        period = periods[row[side]]
        row[f"{side}_quotation"] = row[f"{side}_quotation"] or {}
        for name in ("found", "used", "documents", "forms", "phrase"):
            row[f"{side}_{name}"] = getattr(period, name)
        row[f"{side}_matched"] = _listed(Counter(period.forms), None)
    run = {"corpus": record.corpus.hash, "seed": record.settings.seed}
    return row | {"turning_point": change.turning_point} | run


def _listed(forms: Counter[str], most: int | None) -> str:
    listed = ", ".join(f"{form} {count}" for form, count in forms.most_common(most))
    return listed + (", …" if len(forms) > (most or len(forms)) else "")


def _word(change: WordChange) -> Row:
    shared = ("comparisons", "model", "corpus")
    return {name: value for name, value in asdict(change).items() if name not in shared}


def _quote(quotation: Quotation) -> str:
    before, word, after = excerpt(quotation, _QUOTED_CHARACTERS)
    return textwrap.fill(
        one_line(f"{before}[{word}]{after} ({quotation.document})"),
        _LINE_WIDTH,
        initial_indent=f"  {quotation.year}  ",
        subsequent_indent=" " * 8,
        break_on_hyphens=False,
    )
