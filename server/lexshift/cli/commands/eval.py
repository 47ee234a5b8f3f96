"""`lexshift eval`"""

from argparse import Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

from tqdm import tqdm

from lexshift import client as sdk
from lexshift.cli.connection import connect
from lexshift.cli.output import stamp_fields, write_results
from lexshift.models.bundle import default_context_model
from lexshift.scoring.errors import InputError
from lexshift.scoring.usage import Usage
from lexshift.training import cosimlex
from lexshift.training.datasets import RUSHIFTEVAL_PARTS, data_folder
from lexshift.training.metrics import Estimate, estimate
from lexshift.training.rushifteval import evaluate_part

Result = TypeVar("Result", sdk.PairResult, sdk.ContextResult)
Row = dict[str, Any]


def run(arguments: Namespace) -> None:
    """Scores come through the gateway, so that the figures describe the code that serves."""
    data = data_folder(arguments.data)
    if arguments.benchmark == "cosimlex":
        if arguments.split == "dev":
            raise InputError("CoSimLex has no dev set")
        parts = _parts(arguments.part, cosimlex.LANGUAGES)
        rows = [row for part in parts for row in _cosimlex(arguments, data, part)]
        rows += _means(rows, "blend", ("subtask1", "subtask2"))
    else:
        if arguments.blend:
            raise InputError("--blend is for cosimlex")
        rows = _rushifteval(arguments, data, _parts(arguments.part, RUSHIFTEVAL_PARTS))
        rows += _means(rows, "split", ("word_spearman", "sentence_spearman"))
    write_results(arguments.format, rows, None, list(rows[0]))


def _rushifteval(arguments: Namespace, data: Path, parts: Sequence[str]) -> list[Row]:
    results: list[sdk.PairResult] = []
    rows = []

    def score(pairs: Sequence[tuple[Usage, Usage]]) -> list[float]:
        sent = ((sdk.Usage(**vars(first)), sdk.Usage(**vars(second))) for first, second in pairs)
        results[:] = _without_errors(client.score_pairs(sent, model=model), len(pairs))
        return [result.score for result in results if result.score is not None]

    with connect(arguments) as (client, model):
        for part in parts:
            figures = evaluate_part(data, arguments.split, part, score)
            rows.append(
                {"split": arguments.split, "part": part}
                | {"words": figures.words, "pairs": figures.pairs}
                | _with_interval("word_spearman", figures.word_spearman)
                | {"sentence_spearman": figures.sentence_spearman}
                | stamp_fields(results[0].model)
            )
    return rows


def _cosimlex(arguments: Namespace, data: Path, language: str) -> Iterable[Row]:
    gold = cosimlex.read_cosimlex(data, language)
    sent = [(sdk.Context(**vars(a)), sdk.Context(**vars(b))) for a, b in gold.contexts]
    default = default_context_model(language)
    with connect(arguments, default=default) as (client, model):
        stream = client.compare_contexts(
            sent, model=model, language=language, blends=arguments.blend
        )
        results = _without_errors(stream, len(sent))
    for blend in results[0].blends:
        predicted = [(each.blends[blend].first, each.blends[blend].second) for each in results]
        yield (
            {"blend": blend, "part": language, "items": len(sent)}
            | _with_interval("subtask1", estimate(cosimlex.subtask1, predicted, gold.similarities))
            | _with_interval("subtask2", estimate(cosimlex.subtask2, predicted, gold.similarities))
            | stamp_fields(results[0].model)
        )


def _parts(asked: Sequence[str], known: Sequence[str]) -> list[str]:
    if not set(asked) <= set(known):
        raise InputError(f"--part must be one of {', '.join(known)}")
    return list(dict.fromkeys(asked or known))


def _without_errors(stream: Iterable[Result], total: int) -> list[Result]:
    results = list(tqdm(stream, "scoring", total, leave=False, delay=1))
    for number, result in enumerate(results, start=1):
        if result.error:
            raise InputError(f"item {number} of the benchmark cannot be scored: {result.error}")
    return results


def _with_interval(name: str, figure: Estimate) -> Row:
    return {name: figure.value, f"{name}_low": figure.low, f"{name}_high": figure.high}


def _means(rows: Sequence[Row], group: str, figures: Sequence[str]) -> list[Row]:
    """For each value of `group`, the mean over its parts, if it has several."""
    means = []
    for value in dict.fromkeys(row[group] for row in rows):
        parts = [row for row in rows if row[group] == value]
        if len(parts) > 1:
            averages = {name: fmean(row[name] for row in parts) for name in figures}
            means.append(dict.fromkeys(rows[0]) | {group: value, "part": "mean"} | averages)
    return means
