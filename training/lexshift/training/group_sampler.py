"""Draws groups of usages of one word: with their senses, or as plain text for a teacher."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from lexshift.models.manifest import TrainingSource
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer
from lexshift.training.data.corpora import Corpus, find_sense_corpus, find_text_corpus
from lexshift.training.data.held_out import comparable, held_out_words
from lexshift.training.excerpts import ExcerptGroup, excerpt_groups
from lexshift.training.pair_sampler import is_readable
from lexshift.training.recipe import Count
from lexshift.training.sense_groups import SenseGroup, sense_groups

Group = TypeVar("Group", bound=Sized)


class GroupSampler:
    """Draws no group twice, and from a public corpus none about a word of a dev or test set."""

    def __init__(
        self, data: Callable[[], Path], seed: int, tokenizer: SpanTokenizer, held_out: Iterable[str]
    ) -> None:
        """`data` is asked for the public sets' folder only if one of them is used."""
        self._data = data
        self._seed = seed
        self._tokenizer = tokenizer
        self._held_out = set(map(comparable, held_out))
        self._unused_senses: dict[str, Iterator[SenseGroup]] = {}
        self._unused_excerpts: dict[str, Iterator[ExcerptGroup]] = {}
        self._sources: dict[str, TrainingSource] = {}
        self.own_senses: list[SenseGroup] = []  # all that were drawn from a user's tables

    def senses(self, counts: Mapping[str, Count]) -> list[SenseGroup]:
        """So many groups from each sense-tagged corpus."""
        drawn = []
        for name, count in counts.items():
            corpus = find_sense_corpus(name)
            unused = self._unused_senses.setdefault(name, self._sense_groups(name))
            groups = self._take(name, corpus, unused, count)
            drawn += groups
            self.own_senses += [] if corpus.language else groups
        return drawn

    def excerpts(self, counts: Mapping[str, Count]) -> list[list[ExcerptGroup]]:
        """So many groups from each corpus of plain text, in a list for each."""
        drawn = []
        for name, count in counts.items():
            corpus = find_text_corpus(name)
            unused = self._unused_excerpts.setdefault(name, self._excerpt_groups(name))
            drawn.append(self._take(name, corpus, unused, count))
        return drawn

    @property
    def sources(self) -> tuple[TrainingSource, ...]:
        """What was drawn, for the manifest. A group counts as the pairs of its usages."""
        return tuple(self._sources.values())

    def _sense_groups(self, name: str) -> Iterator[SenseGroup]:
        corpus = find_sense_corpus(name)
        barred = self._barred(corpus)
        tagged = (each for each in self._read(corpus) if comparable(each.word) not in barred)
        for group in sense_groups(tagged, self._chooser(name)):
            if is_readable((each.usage for each in group), self._tokenizer):
                yield group

    def _excerpt_groups(self, name: str) -> Iterator[ExcerptGroup]:
        corpus = find_text_corpus(name)
        yield from excerpt_groups(
            self._read(corpus), corpus.language, self._barred(corpus), self._chooser(name)
        )

    def _read(self, corpus: Corpus[Any]) -> Iterable[Any]:
        return corpus.read(self._data() if corpus.language else Path())

    def _barred(self, corpus: Corpus[Any]) -> set[str]:
        public = held_out_words(self._data(), corpus.language) if corpus.language else set()
        return self._held_out | public

    def _chooser(self, name: str) -> random.Random:
        return random.Random(f"{self._seed} {Path(name).name}")

    def _take(
        self, name: str, corpus: Corpus[Any], unused: Iterator[Group], count: Count
    ) -> list[Group]:
        groups = list(islice(unused, None if count == "all" else count))
        if not groups or count not in ("all", len(groups)):
            raise InputError(
                f"the recipe asks for {count} groups of {name}, but {len(groups)} are left; a "
                "group needs several usages of one word, and two of its senses if it is tagged"
            )
        earlier = self._sources[name].pairs if name in self._sources else 0
        self._sources[name] = TrainingSource(
            name=Path(name).name,
            use="training",
            pairs=earlier + sum(math.comb(len(group), 2) for group in groups),
            licence=corpus.licence,
            credit=corpus.credit,
        )
        return groups
