"""Measures a model on the dev suite, or the gap between two models.

Intervals come from resampling whole words, and both models get the same resamples.
"""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score, roc_auc_score
from tqdm import tqdm

from lexshift.scoring.pairing import Scores
from lexshift.scoring.senses import find_senses
from lexshift.training.evaluation.dev_sets import DevWord
from lexshift.training.evaluation.scorer import Row
from lexshift.training.inference import LocalModel
from lexshift.training.metrics import Estimate, spearman

_RESAMPLES = 1000


@dataclass(frozen=True)
class WordResult:
    """A model's answers about one word."""

    word: DevWord
    labels: Scores
    scores: Scores  # of the judged pairs
    misread_scores: Scores
    compare: float  # the mean score across the periods; NaN where it is not asked
    ari: float
    sense_auc: float


Results = Mapping[str, Sequence[WordResult]]  # by the set's name


@dataclass(frozen=True)
class _Measure:
    applies: Callable[[WordResult], bool]
    value: Callable[[Sequence[WordResult]], float]


def _by_pair(words: Sequence[WordResult], misread: bool = False) -> float:
    scores = [word.misread_scores if misread else word.scores for word in words]
    return spearman(np.concatenate(scores), np.concatenate([word.labels for word in words]))


def _by_word(words: Sequence[WordResult]) -> float:
    return spearman([w.compare for w in words], np.array([w.word.stability for w in words]))


_MEASURES = {
    "sentence_spearman": _Measure(lambda w: len(w.labels) > 0, _by_pair),
    "word_spearman": _Measure(lambda w: not np.isnan(w.compare), _by_word),
    "ari": _Measure(lambda w: not np.isnan(w.ari), lambda ws: float(np.mean([w.ari for w in ws]))),
    "sense_auc": _Measure(
        lambda w: not np.isnan(w.sense_auc), lambda ws: float(np.mean([w.sense_auc for w in ws]))
    ),
    "misread_loss": _Measure(
        lambda w: len(w.misread_scores) > 0, lambda ws: _by_pair(ws) - _by_pair(ws, misread=True)
    ),
}


def answer(sets: Mapping[str, Sequence[DevWord]], model: LocalModel) -> Results:
    """Ask the model about every word."""
    return {
        name: [_answer(word, model) for word in tqdm(words, name, leave=False, delay=1)]
        for name, words in sets.items()
    }


def dev_rows(results: Results, baseline: Results | None = None) -> Iterator[Row]:
    """A row for each measure on each set that has it, and one for its mean over those sets."""
    models = [results, baseline] if baseline else [results]
    for name, measure in _MEASURES.items():
        draws: dict[str, NDArray[np.float64]] = {}
        for part, words in results.items():
            # With a baseline, only what both models can answer is compared.
            kept = [
                n for n in range(len(words)) if all(measure.applies(m[part][n]) for m in models)
            ]
            if kept:
                answers = [[model[part][n] for n in kept] for model in models]
                draws[part] = _resampled(measure, answers, seed=len(draws))
                yield {"measure": name, "part": part, "words": len(kept)} | _fields(draws[part])
        if len(draws) > 1:
            mean = np.mean(list(draws.values()), axis=0)
            yield {"measure": name, "part": "mean", "words": None} | _fields(mean)


def _answer(word: DevWord, model: LocalModel) -> WordResult:
    compare = ari = auc = float("nan")
    if word.stability is not None:
        compare = model.scores(model.pairs_across(*word.samples)).mean()
    if word.senses and model.manifest.architecture.has_vectors:
        vectors, gold = model.vectors(list(word.senses)), np.array(list(word.senses.values()))
        ari = adjusted_rand_score(
            gold,
            find_senses(
                vectors, model.manifest.calibration, model.encoder.bundle.thresholds
            ).labels,
        )
        first, second = np.triu_indices(len(gold), k=1)
        if (same := gold[first] == gold[second]).any():
            auc = roc_auc_score(same, (vectors @ vectors.T)[first, second])
    return WordResult(
        word,
        np.array([pair.label for pair in word.pairs]),
        model.scores([pair.usages for pair in word.pairs]),
        model.scores(word.misread),
        compare,
        ari,
        auc,
    )


def _resampled(
    measure: _Measure, answers: Sequence[Sequence[WordResult]], seed: int
) -> NDArray[np.float64]:
    """[models, 1 + resamples]: the measure on the words themselves, then on each resample."""
    count = len(answers[0])
    resamples = np.random.default_rng(seed).integers(count, size=(_RESAMPLES, count))
    choices = [range(count), *resamples.tolist()]
    # A resample of a small set may be constant, and then has no correlation.
    with warnings.catch_warnings(action="ignore"):
        return np.array(
            [[measure.value([words[n] for n in chosen]) for chosen in choices] for words in answers]
        )


def _fields(draws: NDArray[np.float64]) -> Row:
    fields = Estimate.from_resamples(draws[0, 0], draws[0, 1:]).fields("value")
    if len(draws) == 1:
        return fields
    gaps = draws[0] - draws[1]
    baseline = None if np.isnan(draws[1, 0]) else float(draws[1, 0])
    return (
        fields | {"baseline": baseline} | Estimate.from_resamples(gaps[0], gaps[1:]).fields("gap")
    )
