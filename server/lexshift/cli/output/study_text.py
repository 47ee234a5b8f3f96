"""Prints a study for a person: the ranking, and under it the evidence."""

import textwrap
from collections import Counter
from collections.abc import Sequence

from lexshift.cli.output.console import one_line, write_results, write_table
from lexshift.cli.output.forms import forms_found, set_aside
from lexshift.cli.output.ranking import excerpt, lead_comparison, share_over_line
from lexshift.cli.output.spreadsheet import Row
from lexshift.cli.output.wording import citation, counted, sense_titles, verdict_words
from lexshift.cli.run_record import RunRecord, SenseLabel
from lexshift.client import Quotation, WordChange
from lexshift.scoring.word_scoring import MEAN

_LEGEND = {
    "change": "how far the periods' senses lie apart, from 0 to 1; about 0 for a stable word.",
    "difference": "how far the groups' senses lie apart, from 0 to 1; about 0 if they agree.",
    "q_value": "the false discovery rate of the test behind the verdict.",
    "sense_change": "the distance between the shares of the senses, from 0 to 1.",
    "shift": "how much more alike usages are within each side than across the two.",
    "line": "a shift above it stands out from those of ordinary words of like frequency.",
    "compare": "how alike usages are across the two sides, from 1 (unrelated) to 4 (identical).",
    "turning_point": "the first period after the likeliest turn, for a word that changed.",
    "word_score": "compare, under the chosen word scoring.",
}
_QUOTED_WORDS = 6
_QUOTED_CHARACTERS = 90  # on each side of the word
_SHOWN_COLLOCATES = 4
_LINE_WIDTH = 100


def print_study(ranked: Sequence[WordChange], record: RunRecord) -> None:
    """Print each word's lead comparison, and the senses and quotations of the first words."""
    settings = record.settings
    rows = [_row(change, record) for change in ranked]
    write_results("table", rows, record.model, list(rows[0]))
    if record.notices:
        _print_wrapped(" ".join(record.notices))
    for name in rows[0]:
        if name in _LEGEND and any(row[name] is not None for row in rows):
            print(f"{name}: {_LEGEND[name]}")
    if (share := share_over_line(ranked)) is not None:
        print(f"{share:.0%} of the ordinary words pass the line too.")
    _print_forms(ranked, of_every_word=settings.words is not None)
    for rank, change in enumerate(ranked):
        labels = settings.senses.get(change.word, ())
        in_full = bool(rank < _QUOTED_WORDS or settings.attestations or labels)
        if in_full or _needs_explaining(change):
            _print_verdict(change)
        if in_full:
            _print_senses(change, labels)


def _row(change: WordChange, record: RunRecord) -> Row:
    lead, settings = lead_comparison(change), record.settings
    used = {period.label: period.used for period in change.periods}
    earlier, later, measure = (
        ("earlier", "later", "change") if change.over_time else ("first", "second", "difference")
    )
    interval = lead.change_interval
    return {
        "word": change.word,
        "verdict": verdict_words(change.verdict, change.over_time),
        earlier: lead.earlier,
        later: lead.later,
        measure: lead.change,
        "interval": interval and f"{interval.low:.2f} to {interval.high:.2f}",
        "q_value": lead.q_value,
        **({"sense_change": lead.sense_change} if settings.rank_by == "sense_change" else {}),
        "shift": lead.shift,
        **({"line": change.drift and change.drift.line} if settings.drift else {}),
        "compare": lead.compare,
        **({"word_score": lead.word_score} if settings.word_scoring != MEAN else {}),
        "usages": f"{used[lead.earlier]}+{used[lead.later]}",
        "turning_point": change.turning_point,
        "flags": ", ".join(lead.flags),
        "reason": lead.reason,
    }


def _print_forms(ranked: Sequence[WordChange], of_every_word: bool) -> None:
    shown = [change for change in ranked if of_every_word or set_aside(change.periods)]
    if shown:
        print("\nForms found:")
    for change in shown:
        parts = filter(None, [forms_found(change.periods), set_aside(change.periods)])
        print(one_line(f"{change.word}: {'; '.join(parts)}"))


def _needs_explaining(change: WordChange) -> bool:
    """Whether the word has a flag, or its figure alone would suggest another verdict."""
    lead = lead_comparison(change)
    is_large = (lead.change or 0) >= change.method.change_threshold
    return bool(lead.flags) or is_large != (change.verdict == "changed")


def _print_verdict(change: WordChange) -> None:
    lead = lead_comparison(change)
    verdict = verdict_words(change.verdict, change.over_time)
    # A reason opens with the verdict's own words.
    sentences = [f"{lead.reason}."] if lead.reason else [f"{verdict}.", lead.explanation]
    print()
    _print_wrapped(" ".join([f"{change.word}:", *sentences, *lead.flag_causes]))


def _print_senses(change: WordChange, labels: Sequence[SenseLabel]) -> None:
    """Each sense's share of each period's sample, and the usages that show the difference."""
    lead, titles = lead_comparison(change), sense_titles(change)
    gained, lost = ("gained", "lost")
    if not change.over_time:
        gained, lost = f"more in {lead.later}", f"more in {lead.earlier}"
    events = dict.fromkeys(lead.gained, gained) | dict.fromkeys(lead.lost, lost)
    label_counts = Counter(label.sense for label in labels)
    rows: list[Row] = []
    for number, (title, sense) in enumerate(zip(titles, change.senses, strict=True)):
        shares = {
            f"in {period.label}": "–" if share is None else f"{share:.0%}"
            for period, share in zip(change.periods, sense.shares, strict=True)
        }
        own = sense.name and f"you, with {counted(label_counts[sense.name], 'label')}"
        rows.append(
            {"sense": title, **shares, "": events.get(number), "given by": own or "the model"}
            | {"near": ", ".join(sense.collocates[:_SHOWN_COLLOCATES])}
        )
    if rows:
        write_table(rows, list(rows[0]), indent="  ")
    for side, quotation in (
        (lead.earlier, lead.earlier_quotation),
        (lead.later, lead.later_quotation),
    ):
        if quotation:
            _print_quotation(quotation, "" if change.over_time else f"{side}: ")
    for title, sense in zip(titles, change.senses, strict=True):
        for which, usage in (("first", sense.first_attestation), ("last", sense.last_attestation)):
            if usage:
                _print_quotation(usage, f"{which} of {title}: ")


def _print_quotation(quotation: Quotation, heading: str) -> None:
    before, word, after = excerpt(quotation, _QUOTED_CHARACTERS)
    text = f"{heading}{before}[{word}]{after} ({citation(quotation)})"
    _print_wrapped(text, initial_indent=f"  {quotation.year}  ", subsequent_indent=" " * 8)


def _print_wrapped(text: str, initial_indent: str = "", subsequent_indent: str = "") -> None:
    wrapper = textwrap.TextWrapper(
        _LINE_WIDTH, initial_indent, subsequent_indent, break_on_hyphens=False
    )
    print(wrapper.fill(one_line(text)))
