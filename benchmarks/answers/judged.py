"""The ranking, the verdict and the senses of whole words, against what people judged."""

import random
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score, f1_score

from benchmarks.answers.planted import study
from lexshift.client import Client, WordChange
from lexshift.text.usage import Usage
from lexshift.training.data.usage_graphs import GraphWord
from lexshift.training.evaluation.planting import whole
from lexshift.training.metrics import estimate, spearman

# For `compare`, a lower figure means more change.
RANKINGS = {"change": 1, "compare": -1, "shift": 1, "sense_change": 1}
MIN_SENSE_SHARE = 0.05
EXAMPLES = 3
DRAWS = 3


def report_words(client: Client, name: str, words: Sequence[GraphWord]) -> None:
    results = [study(client, whole(word), include_usages=True) for word in words]
    comparisons, model = [result.comparisons[0] for result in results], results[0].model
    print(f"{name}, {len(words)} words; {model.name}, revision {model.revision}, {model.precision}")
    for measure, sign in RANKINGS.items():
        figures = [sign * getattr(each, measure) for each in comparisons]
        rank = estimate(spearman, figures, [word.graded_change or 0 for word in words])
        print(
            f"  {measure} against graded change: {rank.value:.3f} [{rank.low:.3f}, {rank.high:.3f}]"
        )
    gold, changed = [w.binary_change for w in words], [r.verdict == "changed" for r in results]
    print(
        f"  the verdict against binary change: balanced accuracy "
        f"{balanced_accuracy_score(gold, changed):.3f}, F1 {f1_score(gold, changed):.3f}"
    )
    gained = f1_score([w.binary_gain for w in words], [bool(c.gained) for c in comparisons])
    lost = f1_score([w.binary_loss for w in words], [bool(c.lost) for c in comparisons])
    print(f"  gained: F1 {gained:.3f}; lost: F1 {lost:.3f}")
    several = [(w, r) for w, r in zip(words, results, strict=True) if len(large_senses(w)) > 1]
    index = fmean(adjusted_rand_score(*zip(*labelled(w, r), strict=True)) for w, r in several)
    print(f"  senses of the {len(several)} words that have several: ARI {index:.3f}")


def report_examples(client: Client, words: Sequence[GraphWord]) -> None:
    """The examples themselves are not scored, and a usage that stays apart counts as wrong."""
    accuracies = []
    several = [word for word in words if len(large_senses(word)) > 1]
    for word in several:
        names = large_senses(word)
        for seed in range(DRAWS):
            senses = {name: _draw(word, name, seed) for name in names}
            result = study(client, whole(word), senses, include_usages=True)
            pairs = [(names.index(g), s) for g, s in labelled(word, result) if g in names]
            right = Counter(gold for gold, sense in pairs if gold == sense)
            sizes = Counter(gold for gold, _ in pairs)
            accuracies.append(fmean(right[gold] / size for gold, size in sizes.items()))
    print(
        f"with {EXAMPLES} examples of each sense, on {len(several)} words: "
        f"balanced accuracy {fmean(accuracies):.3f}"
    )


def large_senses(word: GraphWord) -> list[str]:
    counts = Counter(word.senses.values())
    floor = max(MIN_SENSE_SHARE * counts.total(), 2)
    return sorted(sense for sense, count in counts.items() if count >= floor)


def labelled(word: GraphWord, result: WordChange) -> list[tuple[str, int | None]]:
    """The gold sense and ours, of each usage that has both and that was not an example."""
    sides = zip(word.sample_senses, result.periods, strict=True)
    return [
        (gold, usage.sense)
        for senses, period in sides
        for gold, usage in zip(senses, period.usages, strict=True)
        if gold and usage.labelled_by == "model"
    ]


def _draw(word: GraphWord, sense: str, seed: int) -> list[Usage]:
    usages = {name: usage for period in word.periods.values() for name, usage in period.items()}
    own = [usage for name, usage in usages.items() if word.senses.get(name) == sense]
    return random.Random(seed).sample(own, EXAMPLES)
