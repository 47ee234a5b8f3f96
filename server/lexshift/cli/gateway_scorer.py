"""A gateway's model, as evaluation and calibration need it."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from tqdm import tqdm

from lexshift import client as sdk
from lexshift.text.errors import InputError
from lexshift.text.usage import Usage

Result = TypeVar("Result", sdk.PairResult, sdk.ContextResult)


class GatewayScorer:
    """Scores come through the gateway, so that results describe the code that serves."""

    stamp: sdk.ModelStamp  # of the latest answer

    def __init__(self, client: sdk.Client, name: str | None) -> None:
        self._client = client
        self._name = name

    def score_pairs(self, pairs: Sequence[tuple[Usage, Usage]]) -> list[float]:
        """Each pair's score from 1 to 4."""
        sent = ((sdk.Usage(**vars(first)), sdk.Usage(**vars(second))) for first, second in pairs)
        results = without_errors(self._client.score_pairs(sent, model=self._name), len(pairs))
        self.stamp = results[0].model
        return [result.score for result in results if result.score is not None]

    def score_word(self, samples: Sequence[Sequence[Usage]], scoring: str) -> float | None:
        """The word's score between two samples, or None if they are too small."""
        periods = {str(n): [sdk.Usage(**vars(u)) for u in each] for n, each in enumerate(samples)}
        change = self._client.word_change("", periods, model=self._name, word_scoring=scoring)
        self.stamp = change.model
        return change.comparisons[0].word_score


def without_errors(stream: Iterable[Result], total: int) -> list[Result]:
    """Collect a stream's results. A benchmark with a missing item has no result, so one raises."""
    results = list(tqdm(stream, "scoring", total, leave=False, delay=1))
    for number, result in enumerate(results, start=1):
        if result.error:
            raise InputError(f"item {number} cannot be scored: {result.error}")
    return results
