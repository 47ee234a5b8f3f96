"""Measures a model on RuShiftEval (Kutuzov and Pivovarova 2021), from its annotated pairs."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from lexshift.scoring.usage import Usage
from lexshift.training.datasets import rushifteval_gold, rushifteval_pairs
from lexshift.training.metrics import Estimate, estimate, spearman

ScorePairs = Callable[[Sequence[tuple[Usage, Usage]]], Sequence[float]]


@dataclass(frozen=True)
class PartResult:
    words: int
    pairs: int
    word_spearman: Estimate  # each word's mean score against its gold COMPARE
    sentence_spearman: float  # each pair's score against its mean judgment


def evaluate_part(data: Path, split: str, part: str, score: ScorePairs) -> PartResult:
    gold = rushifteval_gold(data, split, part)
    pairs = list(rushifteval_pairs(data, split, part))
    scores = score([pair.usages for pair in pairs])
    by_word = defaultdict(list)
    for pair, pair_score in zip(pairs, scores, strict=True):
        by_word[pair.word].append(pair_score)
    return PartResult(
        words=len(gold),
        pairs=len(pairs),
        word_spearman=estimate(spearman, [fmean(by_word[word]) for word in gold], [*gold.values()]),
        sentence_spearman=spearman(scores, [pair.label for pair in pairs]),
    )
