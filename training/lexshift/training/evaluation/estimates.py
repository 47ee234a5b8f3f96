"""A model's agreement with people on a part of a benchmark, and its mean over the parts."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from lexshift.corpus.words import placed_words
from lexshift.scoring.sampling import DEFAULT_SAMPLE_SIZE, Numbers, sample_as_the_paper
from lexshift.text.usage import Usage
from lexshift.training.data.judged import JudgedPair
from lexshift.training.data.usage_graphs import GraphWord
from lexshift.training.evaluation.benchmarks import Part
from lexshift.training.evaluation.scorer import Row, Scorer
from lexshift.training.metrics import Estimate, estimate, sense_accuracy, spearman

_MIN_WORDS = 3


@dataclass(frozen=True)
class Scored:
    """A part of a benchmark with a model's scores for it."""

    part: Part
    pair_scores: dict[JudgedPair, float]  # empty if the usages were paired anew
    word_scores: dict[str, float]

    @property
    def words(self) -> list[GraphWord]:
        """Those that the model could score."""
        return [word for word in self.part.words if word.word in self.word_scores]


def score_annotated(part: Part, model: Scorer) -> Scored:
    """Score the pairs that people judged. A word gets the mean of those across its periods."""
    scores = dict(zip(part.pairs, model.score_pairs([p.usages for p in part.pairs]), strict=True))
    means = {word.word: fmean(scores[pair] for pair in word.across) for word in part.words}
    return Scored(part, scores, means)


def score_anew(part: Part, model: Scorer, scoring: str, as_the_paper: bool) -> Scored:
    """The corpus that the paper sampled from is not public, so the annotated usages stand in."""
    scores = {}
    for word in part.words:
        samples = [_as_the_paper(each) for each in word.samples] if as_the_paper else word.samples
        if (score := model.score_word(samples, scoring)) is not None:
            scores[word.word] = score
    return Scored(part, {}, scores)


def part_estimates(scored: Scored) -> Row:
    """Every measure that the part has gold for, with its interval."""
    row: Row = {}
    if len(words := scored.words) >= _MIN_WORDS:
        scores = np.array([scored.word_scores[word.word] for word in words])
        compare = np.array([word.compare for word in words])
        row |= {"words": len(words)} | estimate(spearman, scores, compare).fields("word_spearman")
        if all(word.graded_change is not None for word in words):
            graded = np.array([word.graded_change for word in words])
            row |= estimate(spearman, -scores, graded).fields("graded_spearman")
    if scored.pair_scores:
        pairs = scored.part.pairs
        predicted, labels = [scored.pair_scores[p] for p in pairs], [p.label for p in pairs]
        row["judged_pairs"] = len(pairs)
        if all(pair.binary for pair in pairs):
            row |= estimate(sense_accuracy, predicted, labels).fields("accuracy")
        else:
            row |= estimate(spearman, predicted, labels).fields("sentence_spearman")
        # Whether 2.5 lies where it should: both are high only then.
        for name, is_same in (("same_found", True), ("different_found", False)):
            own = [n for n, label in enumerate(labels) if (label >= 3 if is_same else label <= 2)]
            if own:
                row[name] = sense_accuracy(np.take(predicted, own), np.take(labels, own))
    return row


def mean_estimates(rows: Sequence[Row], parts: Sequence[Scored]) -> Row:
    """Parts that share their words get an interval too, from resampling the words together."""
    names = ("word_spearman", "sentence_spearman", "accuracy")
    mean: Row = {
        name: fmean(row[name] for row in rows)
        for name in names
        if all(row.get(name) is not None for row in rows)
    }
    listed = {tuple(word.word for word in scored.words) for scored in parts}
    if "word_spearman" in mean and len(listed) == 1:
        mean |= _mean_word_spearman(parts).fields("word_spearman")
    return mean


def sentence_lengths(usages: Sequence[Usage]) -> Numbers:
    """The length of each usage, in words and punctuation breaks."""
    return np.array([max((p for p, _, _ in placed_words(u.text, None)), default=0) for u in usages])


def _as_the_paper(usages: Sequence[Usage]) -> list[Usage]:
    def at_edge(usage: Usage) -> bool:
        sides = usage.text[: usage.start], usage.text[usage.end :]
        return not all(any(placed_words(side, None)) for side in sides)

    edges = np.array([at_edge(usage) for usage in usages])
    chosen = sample_as_the_paper(sentence_lengths(usages), edges, DEFAULT_SAMPLE_SIZE, seed=0)
    return [usages[position] for position in chosen]


def _mean_word_spearman(parts: Sequence[Scored]) -> Estimate:
    predicted = np.array([[each.word_scores[w.word] for w in each.words] for each in parts])
    gold = np.array([[word.compare for word in each.words] for each in parts])
    return estimate(
        lambda a, b: fmean(map(spearman, np.transpose(a), np.transpose(b))), predicted.T, gold.T
    )
