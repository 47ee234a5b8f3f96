"""Writes a study's results to standard output."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from typing import Any

from lexshift.cli.output.console import note, write_results
from lexshift.cli.output.forms import listed_forms, note_straddling, set_aside
from lexshift.cli.output.ranking import ranking_key
from lexshift.cli.output.spreadsheet import Row, with_notices
from lexshift.cli.output.study_text import print_study
from lexshift.cli.output.turnover import print_turnover
from lexshift.cli.run_record import RunRecord
from lexshift.client import Comparison, Drift, WordChange, WordTurnover

_ESTIMATES = ("change", "compare", "within_earlier", "within_later", "shift")
_OF_A_PERIOD = ("found", "used", "copies", "per_million", "documents", "forms", "phrase")


def write_study(
    form: str,
    ranked: Sequence[WordChange],
    record: RunRecord,
    turnover: Sequence[WordTurnover] | None = None,
) -> None:
    """CSV and JSON have every comparison, and the table each word's lead.

    The new and gone words in `turnover` have other columns, so CSV leaves them to their own file.
    """
    if form == "table":
        print_study(ranked, record)
        if turnover is not None:
            print_turnover(turnover, ranked[0].over_time)
    else:
        pairs = [(change, comparison) for change in ranked for comparison in change.comparisons]
        pairs.sort(key=lambda pair: ranking_key(pair[1], record.settings.rank_by))
        rows = with_notices([_row(*pair, record) for pair in pairs], record.notices)
        more = {"words": [*map(_word, ranked)], "run": record.model_dump(mode="json")}
        if turnover is not None:
            more["new_and_gone"] = [*map(asdict, turnover)]
        write_results(form, rows, record.model, (), more)
        for change in ranked:
            if uncounted := set_aside(change.periods):
                note(f"{change.word}: {uncounted}")
    if ranked[0].method.divided_documents:
        note(
            "a period has too few documents to choose words on some and test them on others, so "
            "different parts of the same documents were used"
        )
    note_straddling(record.corpus)
    if record.notices:
        note(" ".join(record.notices))


def _row(change: WordChange, comparison: Comparison, record: RunRecord) -> Row:
    """Flat, but for quotations and forms, so that CSV has the same columns for every word."""
    row: dict[str, Any] = {"word": change.word, **asdict(comparison)}
    for name in _ESTIMATES:
        interval = row.pop(f"{name}_interval") or {}
        row |= {f"{name}_{end}": interval.get(end) for end in ("low", "high")}
    drift = row.pop("drift") or {}
    row |= {f"drift_{field.name}": drift.get(field.name) for field in fields(Drift)}
    row |= {"flags": ", ".join(comparison.flags), "flag_causes": " ".join(comparison.flag_causes)}
    row |= {"word_verdict": change.verdict}
    row |= {"senses_gained": len(row["gained"]), "senses_lost": len(row["lost"])}
    periods = {period.label: period for period in change.periods}
    for side in ("earlier", "later"):
        period = periods[row[side]]
        row[f"{side}_quotation"] = row[f"{side}_quotation"] or {}
        row |= {f"{side}_{name}": getattr(period, name) for name in _OF_A_PERIOD}
        row[f"{side}_matched"] = listed_forms(period.forms)
        row[f"{side}_not_taken"] = listed_forms(period.forms_not_taken)
    return row | {
        "turning_point": change.turning_point,
        "user_labels": len(record.settings.senses.get(change.word, ())),
        "corpus": record.corpus.hash,
        "seed": record.settings.seed,
    }


def _word(change: WordChange) -> Row:
    """Without the usages, so that the JSON is the same whichever files are written beside it."""
    periods = tuple(replace(period, usages=()) for period in change.periods)
    word = asdict(replace(change, periods=periods, comparisons=()))
    return {name: word[name] for name in word if name not in ("comparisons", "model", "corpus")}
