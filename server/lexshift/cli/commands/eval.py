"""`lexshift eval`"""

from argparse import Namespace
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from tqdm import tqdm

from lexshift import client as sdk
from lexshift.cli.connection import connect
from lexshift.cli.output import write_results
from lexshift.scoring.errors import InputError
from lexshift.scoring.usage import Usage
from lexshift.training.datasets import RUSHIFTEVAL_PARTS, data_folder
from lexshift.training.rushifteval import evaluate_part


def run(arguments: Namespace) -> None:
    data = data_folder(arguments.data)
    parts = list(dict.fromkeys(arguments.part or RUSHIFTEVAL_PARTS))
    if not set(parts) <= set(RUSHIFTEVAL_PARTS):
        raise InputError(f"--part must be one of {', '.join(RUSHIFTEVAL_PARTS)}")
    rows: list[dict[str, Any]] = []
    with connect(arguments.server, arguments.model) as (client, model):
        scorer = _Scorer(client, model)
        for part in parts:
            result = evaluate_part(data, arguments.split, part, scorer)
            rows.append(
                {
                    "split": arguments.split,
                    "part": part,
                    "words": result.words,
                    "pairs": result.pairs,
                    "word_spearman": result.word_spearman.value,
                    "low": result.word_spearman.low,
                    "high": result.word_spearman.high,
                    "sentence_spearman": result.sentence_spearman,
                }
            )
    if len(rows) > 1:
        means = {n: fmean(row[n] for row in rows) for n in ("word_spearman", "sentence_spearman")}
        rows.append(dict.fromkeys(rows[0]) | {"split": arguments.split, "part": "mean"} | means)
    write_results(arguments.format, rows, scorer.stamp, list(rows[0]))


class _Scorer:
    """Scores through the gateway, so that the figures describe the code that serves."""

    stamp: sdk.ModelStamp

    def __init__(self, client: sdk.Client, model: str | None) -> None:
        self._client = client
        self._model = model

    def __call__(self, pairs: Sequence[tuple[Usage, Usage]]) -> list[float]:
        sent = ((sdk.Usage(**vars(first)), sdk.Usage(**vars(second))) for first, second in pairs)
        scores = []
        for result in tqdm(
            self._client.score_pairs(sent, model=self._model), "scoring", len(pairs)
        ):
            if result.score is None:
                raise InputError(f"a pair of the benchmark cannot be scored: {result.error}")
            scores.append(result.score)
            self.stamp = result.model
        return scores
