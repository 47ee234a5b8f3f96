"""DeepMistake's comparison with annotators (appendix A), and its error analysis (section 5)."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from scipy.stats import rankdata

from lexshift.text.usage import Usage
from lexshift.training.evaluation.benchmarks import Part
from lexshift.training.evaluation.estimates import Scored
from lexshift.training.evaluation.scorer import Row
from lexshift.training.metrics import spearman

_MIN_PAIRS = 30
_SERIOUS_RANKS = 25
_WORST_PAIRS = 7
_MIN_DISAGREEMENT = 1.5


def annotator_agreement(part: Part) -> Iterator[Row]:
    """Each annotator against the mean of the others, on pairs that nobody left undecided."""
    across = {pair for word in part.words for pair in word.across}
    decided = [
        pair
        for pair in part.pairs
        if len(pair.judgments) > 1 and all(value > 0 for value in pair.judgments.values())
    ]
    for annotator in sorted({name for pair in decided for name in pair.judgments}):
        by_pair, by_word = [], defaultdict(list)
        for pair in decided:
            others = dict(pair.judgments)
            if annotator in others:
                by_pair.append((others.pop(annotator), fmean(others.values())))
                if pair in across:
                    by_word[pair.word].append(by_pair[-1])
        if len(by_pair) < _MIN_PAIRS:
            continue
        row = {"scored_by": annotator, "judged_pairs": len(by_pair)}
        if len(by_word) > 2:
            means = [[*map(fmean, zip(*pairs, strict=True))] for pairs in by_word.values()]
            row |= {"words": len(means), "word_spearman": spearman(*zip(*means, strict=True))}
        yield row | {"sentence_spearman": spearman(*zip(*by_pair, strict=True))}


def serious_errors(scored: Scored) -> Iterator[Row]:
    """For each word that is ranked far from its gold rank, its worst pairs, or one bare row."""
    words = scored.words
    ranks = rankdata([scored.word_scores[word.word] for word in words])
    gold = rankdata([word.compare for word in words])
    for word, ours, theirs in sorted(
        zip(words, ranks, gold, strict=True), key=lambda each: -abs(each[1] - each[2])
    ):
        if abs(ours - theirs) < _SERIOUS_RANKS:
            break
        row = {"word": word.word, "rank": ours, "gold_rank": theirs, "rank_gap": ours - theirs}
        gaps = {pair: abs(scored.pair_scores[pair] - pair.label) for pair in word.across}
        worst = sorted(gaps, key=gaps.__getitem__, reverse=True)[:_WORST_PAIRS]
        details = [
            {
                "score": scored.pair_scores[pair],
                "judgment": pair.label,
                "judgments": " ".join(f"{value:g}" for value in pair.judgments.values()),
                "text1": _marked(pair.first),
                "text2": _marked(pair.second),
            }
            for pair in worst
            if gaps[pair] >= _MIN_DISAGREEMENT
        ]
        yield from (row | detail for detail in details or [{}])


def _marked(usage: Usage) -> str:
    text = usage.text
    return f"{text[: usage.start]}[{text[usage.start : usage.end]}]{text[usage.end :]}"
