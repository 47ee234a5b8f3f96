"""Results with chosen values, for testing the outputs without a model."""

import random

from lexshift.cli.run_record import RunRecord
from lexshift.client import (
    Comparison,
    CorpusStamp,
    Interval,
    Method,
    ModelStamp,
    PeriodSummary,
    Quotation,
    Sense,
    WordChange,
)

MODEL = ModelStamp("tiny", "0123456789ab", "fp32")
CORPUS = CorpusStamp("c0ffee", "en", 200, 1_000_000, 0)
TOPICS = [("river", "reeds", "water"), ("money", "loan", "debt"), ("clouds", "fog", "sky")]
FEWEST_USAGES = 5


def made_up_word(
    word="bank",
    counts=((18, 2), (6, 14)),
    *,
    labels=None,
    over_time=True,
    verdict="changed",
    change=0.5,
    sentence="By the {near} {number} the [{word}] lay beside the {near}.",
    metadata=None,
):
    """A word whose periods have `counts[period][sense]` usages. It gains its last sense."""
    labels = labels or [f"{1800 + 20 * n}-{1819 + 20 * n}" for n in range(len(counts))]
    usages = _usages(word, counts, sentence, metadata)
    periods = tuple(_period(label, word, each) for label, each in zip(labels, usages, strict=True))
    senses = tuple(_sense(sense, counts, usages) for sense in range(len(counts[0])))
    comparisons = tuple(
        _comparison(earlier, later, verdict, change, len(senses))
        for position, earlier in enumerate(periods)
        for later in periods[position + 1 :]
    )
    lead = len(periods) - 2  # the first period against the last
    has_turn = over_time and verdict == "changed" and len(periods) > 2
    return WordChange(
        word=word,
        verdict=comparisons[lead].verdict,
        periods=periods,
        comparisons=comparisons,
        lead=lead,
        senses=senses,
        over_time=over_time,
        turning_point=labels[-1] if has_turn else None,
        drift=None,
        method=Method(
            sample_size=20,
            all_usages=False,
            group_by=None,
            change_threshold=0.2,
            permutations=999,
            bootstraps=500,
            tests=len(comparisons),
            searched_words=None,
            divided_documents=False,
        ),
        model=MODEL,
        corpus=CORPUS,
    )


def made_up_record(words, notices=(), **settings):
    settings = {"periods": [(1800, 1819), (1820, 1839)], **settings}
    return RunRecord(
        format_version=2,
        lexshift="0.2.0",
        corpus=CORPUS,
        model=MODEL,
        settings={"words": {word.word: () for word in words}, **settings},
        notices=notices,
    )


def _usages(word, counts, sentence, metadata):
    generator, periods, number = random.Random(0), [], 0
    for period, row in enumerate(counts):
        periods.append([])
        for sense in (sense for sense, count in enumerate(row) for _ in range(count)):
            number += 1
            near = TOPICS[sense % len(TOPICS)][number % 3]
            before, after = sentence.replace("{near}", near).split("[{word}]")
            before = before.replace("{number}", str(number))
            periods[-1].append(
                Quotation(
                    text=before + word + after,
                    start=len(before),
                    end=len(before) + len(word),
                    document=f"file-{number}.txt",
                    year=1800 + 20 * period + number % 20,
                    last_year=None,
                    metadata={"author": "Anon", "title": "Letters"}
                    if metadata is None
                    else metadata,
                    sense=sense,
                    confidence=generator.uniform(0.5, 1),
                    labelled_by="model",
                    x=(sense + 0.8 * generator.random()) / len(row),
                    y=generator.random(),
                )
            )
    return periods


def _around(value, reach, top=1):
    return None if value is None else Interval(max(value - reach, 0), min(value + reach, top))


def _period(label, word, usages):
    rate = 10.0 * len(usages)
    return PeriodSummary(
        label=label,
        found=len(usages),
        used=len(usages),
        documents=len(usages),
        forms={word: len(usages)},
        forms_not_taken={},
        copies=0,
        years=None,
        words=100_000,
        per_million=rate,
        per_million_interval=_around(rate, 30, rate + 30),
        left_out_count=0,
        left_out=(),
        name_share=0,
        phrase=None,
        phrase_share=0,
        usages=tuple(usages),
    )


def _sense(sense, counts, usages):
    own = [usage for period in usages for usage in period if usage.sense == sense]
    shares = tuple(row[sense] / sum(row) if sum(row) >= FEWEST_USAGES else None for row in counts)
    return Sense(
        name=None,
        collocates=TOPICS[sense % len(TOPICS)],
        counts=tuple(row[sense] for row in counts),
        shares=shares,
        share_intervals=tuple(_around(share, 0.1) for share in shares),
        quotations=tuple(sorted(own, key=lambda usage: -usage.confidence)[:3]),
        first_attestation=min(own, key=lambda usage: usage.year, default=None),
        last_attestation=max(own, key=lambda usage: usage.year, default=None),
    )


def _comparison(earlier, later, verdict, change, senses):
    is_scored = min(earlier.used, later.used) >= FEWEST_USAGES
    verdict = verdict if is_scored else "too few usages"
    values = {"change": change, "compare": 4 - 3 * change, "shift": change / 2}
    values |= {"within_earlier": 3.5, "within_later": 3.4}
    figures = values | {f"{name}_interval": _around(v, 0.1, 4) for name, v in values.items()}
    figures |= {"p_value": 0.001, "q_value": 0.002, "sense_change": change, "word_score": 2.0}
    figures |= {
        "earlier_quotation": next(iter(earlier.usages), None),
        "later_quotation": next(reversed(later.usages), None),
    }
    return Comparison(
        earlier=earlier.label,
        later=later.label,
        verdict=verdict,
        explanation="The explanation stands here.",
        gained=(senses - 1,) if verdict == "changed" else (),
        lost=(),
        drift=None,
        few_documents=False,
        flags=(),
        flag_causes=(),
        reason=None if is_scored else verdict,
        **(figures if is_scored else dict.fromkeys(figures)),
    )
