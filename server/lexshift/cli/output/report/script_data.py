"""What the report's script needs to know: the usages, their senses and their rows in a table."""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from lexshift.analysis.examples import usage_place
from lexshift.cli.output.console import one_line
from lexshift.cli.output.figures.markers import NO_SENSE, SENSE_MARKERS, period_markers
from lexshift.cli.output.figures.word_charts import mapped_usages, usages_of
from lexshift.cli.output.spreadsheet import Row, guarded_row
from lexshift.cli.output.usage_table import USAGE_COLUMNS, usage_rows
from lexshift.cli.output.wording import citation, sense_titles
from lexshift.cli.run_record import RunRecord, SenseLabel
from lexshift.client import WordChange
from lexshift.text.usage import Usage

Json = dict[str, Any]

_HASH_DIGITS = 24


def script_data(words: Sequence[WordChange], record: RunRecord) -> Json:
    """Plain data for the page's script, with the words in the page's order."""
    markers = {
        "senses": [*map(asdict, SENSE_MARKERS)],
        "periods": [*map(asdict, period_markers(len(words[0].periods)))],
        "none": asdict(NO_SENSE),
    }
    labels = record.settings.senses
    return {
        "columns": list(USAGE_COLUMNS),
        "markers": markers,
        "words": [_word(word, labels.get(word.word, ())) for word in words],
    }


def writing_direction(text: str) -> str:
    """That of most of the letters. A browser would go by the first, which may be a Latin name's."""
    kinds = Counter(map(unicodedata.bidirectional, "" if text.isascii() else text))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def _word(word: WordChange, labels: Sequence[SenseLabel]) -> Json:
    titles = sense_titles(word)
    usages = [
        _usage(row)
        | {"period": period, "year": usage.year, "source": one_line(citation(usage))}
        | {"sense": usage.sense, "byUser": usage.labelled_by == "user"}
        | {"confidence": None if usage.confidence is None else round(usage.confidence, 3)}
        for (period, usage), row in zip(usages_of(word), usage_rows(word), strict=True)
    ]
    # The saved table must hold these too, or the next run would be without them.
    for label in _labels_outside_samples(word, labels):
        if label.sense not in titles:  # a word with too few usages has no senses
            titles.append(label.sense)
        usages.append(
            _usage({"word": word.word, **label.model_dump()})
            | {"period": None, "year": None, "source": "an example from your table of senses"}
            | {"sense": titles.index(label.sense), "byUser": True, "confidence": None}
        )
    identity = [word.word, titles, [(each["context"], each["sense"]) for each in usages]]
    return {
        "word": one_line(word.word),
        "hash": hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:_HASH_DIGITS],
        "periods": [one_line(period.label) for period in word.periods],
        "senses": titles,
        "usages": usages,
        "mapped": mapped_usages(word),
    }


def _usage(row: Row) -> Json:
    text, start, end = row["text"], row["start"], row["end"]
    cells = guarded_row(row)
    return {
        "context": [one_line(part) for part in (text[:start], text[start:end], text[end:])],
        "direction": writing_direction(text),
        "cells": ["" if cells.get(name) is None else str(cells[name]) for name in USAGE_COLUMNS],
    }


def _labels_outside_samples(word: WordChange, labels: Sequence[SenseLabel]) -> Iterator[SenseLabel]:
    sampled = {usage_place(Usage(each.text, each.start, each.end)) for _, each in usages_of(word)}
    for label in labels:
        if usage_place(Usage(label.text, label.start, label.end)) not in sampled:
            yield label
