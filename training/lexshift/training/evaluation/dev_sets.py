"""The dev suite's words: a fixed sample of five public sets, small enough to score in minutes."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from lexshift.text.usage import Usage
from lexshift.training.data.diachronic import DIACHRONIC_SETS
from lexshift.training.data.judged import JudgedPair
from lexshift.training.data.russian import RUSHIFTEVAL_PARTS, rushifteval
from lexshift.training.data.usage_graphs import GraphWord
from lexshift.training.data.word_in_context import COMEDI_LANGUAGES, comedi

MISREAD_SHARE = 0.05  # of the letters

_USAGES_PER_PERIOD = 20
_RUSSIAN_PAIRS = 15  # of each word in each pair of periods
_FINNISH_WORDS = 30
_FINNISH_USAGES_PER_PERIOD = 10
_MISREAD_STEP = 4  # every fourth word is scored a second time, misread
# A word has several senses if two of them each have this share of its usages, and two usages.
_SENSE_SHARE = 0.05


@dataclass(frozen=True)
class DevWord:
    """What a model is asked about one word, with the answers. What a set lacks stays empty."""

    pairs: list[JudgedPair]
    samples: list[list[Usage]] = field(default_factory=list)  # of the two periods
    stability: float | None = None  # the gold by which words are ranked; high means little change
    senses: dict[Usage, str] = field(default_factory=dict)  # only if it has several
    misread: list[tuple[Usage, Usage]] = field(default_factory=list)  # `pairs`, with slips


def misread_usage(usage: Usage) -> Usage:
    """One letter in twenty becomes another letter of the same text, in the word too.

    The slips are seeded by the text, so every model reads the same ones.
    """
    chooser, letters = random.Random(usage.text), sorted(filter(str.isalpha, set(usage.text)))

    def read(character: str) -> str:
        if character.isalpha() and chooser.random() < MISREAD_SHARE:
            return chooser.choice([each for each in letters if each != character] or letters)
        return character

    return replace(usage, text="".join(map(read, usage.text)))


def graph_words(words: Iterable[GraphWord], size: int = _USAGES_PER_PERIOD) -> list[DevWord]:
    """Up to `size` usages of each period, with the judgments and senses that concern them."""
    sampled = []
    for word in words:
        chooser = random.Random(word.word)
        periods = [
            dict(chooser.sample(list(usages.items()), min(size, len(usages))))
            for usages in word.periods.values()
        ]
        kept = {name: usage for period in periods for name, usage in period.items()}
        usages = set(kept.values())
        senses = {kept[name]: word.senses[name] for name in kept if name in word.senses}
        is_ambiguous = _has_senses(word.senses.values()) and len(set(senses.values())) > 1
        sampled.append(
            DevWord(
                [pair for pair in word.pairs if usages.issuperset(pair.usages)],
                [list(period.values()) for period in periods],
                None if word.graded_change is None else -word.graded_change,
                senses if is_ambiguous else {},
            )
        )
    return sampled


def with_misreading(words: list[DevWord]) -> list[DevWord]:
    """The words, some of which are also asked with misread letters."""
    return [
        replace(
            word, misread=[(misread_usage(p.first), misread_usage(p.second)) for p in word.pairs]
        )
        if number % _MISREAD_STEP == 0
        else word
        for number, word in enumerate(words)
    ]


def _has_senses(senses: Iterable[str]) -> bool:
    counts = Counter(senses)
    return sum(count >= max(_SENSE_SHARE * counts.total(), 2) for count in counts.values()) > 1


def _graphs(name: str, data: Path) -> list[DevWord]:
    return with_misreading(graph_words(DIACHRONIC_SETS[name](data)))


def _russian(data: Path) -> list[DevWord]:
    """The three pairs of periods are pooled, because each has only twelve words."""
    words = []
    for part in RUSHIFTEVAL_PARTS:
        for word in rushifteval(data, "dev", part):
            pairs = random.Random(word.word).sample(
                word.across, min(_RUSSIAN_PAIRS, len(word.across))
            )
            usages = {usage for pair in pairs for usage in pair.usages}
            samples = [[usage for usage in sample if usage in usages] for sample in word.samples]
            words.append(DevWord(pairs, samples, word.compare))
    return with_misreading(words)


def _comedi(language: str, data: Path) -> list[DevWord]:
    by_word = defaultdict(list)
    for pair in comedi(data, "dev", language):
        by_word[pair.word].append(pair)
    return [DevWord(pairs) for pairs in by_word.values()]


def _finnish(data: Path) -> list[DevWord]:
    words = graph_words(DIACHRONIC_SETS["axolotl-fi"](data), _FINNISH_USAGES_PER_PERIOD)
    full = [word for word in words if len(word.senses) == 2 * _FINNISH_USAGES_PER_PERIOD]
    return random.Random(0).sample(full, _FINNISH_WORDS)


# Each reader takes the folder of the public sets.
DEV_SETS: dict[str, Callable[[Path], list[DevWord]]] = {
    "dwug-en": partial(_graphs, "dwug-en"),
    "nordiachange-1": partial(_graphs, "nordiachange-1"),
    "rushifteval": _russian,
    **{f"comedi-{code}": partial(_comedi, code) for code in COMEDI_LANGUAGES},
    "axolotl-fi": _finnish,
}
