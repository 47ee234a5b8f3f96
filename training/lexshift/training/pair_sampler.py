"""Draws judged pairs from the data sets."""

import random
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal

from lexshift.models.manifest import TrainingSource, Use
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer
from lexshift.text.usage import Usage, word_span
from lexshift.training.data.held_out import comparable
from lexshift.training.data.judged import JudgedPair
from lexshift.training.data.russian import rushifteval_gold
from lexshift.training.data.sets import DATA_SETS, find_set
from lexshift.training.data.usage_graphs import GraphWord

_WORDS_FOR_A_REGRESSION = 10

Drawn = dict[str, list[JudgedPair]]  # by the set's name


class PairSampler:
    """Draws no pair twice, and no public pair about a RuShiftEval test word."""

    def __init__(self, data: Callable[[], Path], seed: int, tokenizer: SpanTokenizer) -> None:
        """`data` is asked for the public sets' folder only if one of them is used."""
        self._data = data
        self._seed = seed
        self._tokenizer = tokenizer
        self._unused: Drawn = {}
        self._counts: dict[tuple[str, Use], int] = {}

    def draw(self, counts: Mapping[str, int | Literal["all"]], use: Use) -> Drawn:
        """So many pairs from each set, none of which was drawn before."""
        drawn = {}
        for name, wanted in counts.items():
            if name not in self._unused:
                self._unused[name] = self._read(name)
                random.Random(f"{self._seed} {Path(name).name}").shuffle(self._unused[name])
            unused = self._unused[name]
            count = len(unused) if wanted == "all" else wanted
            if not 0 < count <= len(unused):
                raise InputError(
                    f"the recipe asks for {wanted} pairs of {name}, but {len(unused)} are left"
                )
            drawn[name], self._unused[name] = unused[:count], unused[count:]
            self._count(name, use, count)
        return drawn

    def whole(self, name: str, use: Use) -> list[JudgedPair]:
        """All pairs of a set, whether or not they were drawn before."""
        pairs = self._read(name)
        self._counts[name, use] = len(pairs)
        return pairs

    def words(self, name: str) -> list[GraphWord]:
        """A set's words that have judged pairs across two periods."""
        read = find_set(name).read_words
        if read is None:
            raise InputError(f"word_scoring.data: {name} has no words with usages of two periods")
        words = [
            each for each in read(self._folder(name)) if each.across and len(each.periods) == 2
        ]
        if len(words) < _WORDS_FOR_A_REGRESSION:
            raise InputError(f"word_scoring.data: {name} has under {_WORDS_FOR_A_REGRESSION} words")
        self._count(name, "word scoring", sum(len(word.across) for word in words))
        return words

    @property
    def sources(self) -> tuple[TrainingSource, ...]:
        """What was drawn and for what, for the manifest."""
        return tuple(
            TrainingSource(
                name=Path(name).name,  # a bundle may be published, but not its maker's folders
                use=use,
                pairs=count,
                licence=find_set(name).licence,
                credit=find_set(name).credit,
            )
            for (name, use), count in self._counts.items()
        )

    def _folder(self, name: str) -> Path:
        return self._data() if name in DATA_SETS else Path()

    def _count(self, name: str, use: Use, count: int) -> None:
        self._counts[name, use] = self._counts.get((name, use), 0) + count

    def _read(self, name: str) -> list[JudgedPair]:
        pairs = find_set(name).read(self._folder(name))
        barred = rushifteval_gold(self._data(), "test", "p13") if name in DATA_SETS else {}
        return [
            pair
            for pair in pairs
            if comparable(pair.word) not in barred and is_readable(pair.usages, self._tokenizer)
        ]


def is_readable(usages: Iterable[Usage], tokenizer: SpanTokenizer) -> bool:
    """A span that marks nothing, or a whole clause, must not end a run hours later."""
    try:
        for usage in usages:
            start, end = word_span(usage.text, usage.start, usage.end)
            tokenizer.word(usage.text[start:end])
    except InputError:
        return False
    return True


def pooled(drawn: Drawn) -> list[JudgedPair]:
    """The pairs of all sets in one list."""
    return [pair for pairs in drawn.values() for pair in pairs]
