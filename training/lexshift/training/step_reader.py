"""Turns a step's text into tokens. No weights are needed, so other processes can do it ahead."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, combinations

import numpy as np
from numpy.typing import NDArray

from lexshift.models.manifest import PairArchitecture
from lexshift.text.batch import Batch
from lexshift.text.tokens import SpanTokenizer, Window
from lexshift.text.usage import Usage
from lexshift.training.data.judged import JudgedPair
from lexshift.training.excerpts import Excerpt, ExcerptGroup, in_one_form
from lexshift.training.misreading import misread
from lexshift.training.recipe import Distillation
from lexshift.training.sense_groups import SenseGroup, pairs_in


@dataclass(frozen=True)
class JudgedBatch:
    """Pairs with people's judgments."""

    batch: Batch
    pairs: list[JudgedPair]
    rows: list[int] | slice  # of the model's output, in the order of the pairs


@dataclass(frozen=True)
class WordBatch:
    """Sequences that each have several targets, of which some only fill a gap."""

    batch: Batch
    rows: NDArray[np.intp]  # of the targets that are words


@dataclass(frozen=True)
class TaughtWords:
    """Words whose likeness to each other a bi-encoder learns from its teacher."""

    student: WordBatch
    teacher: WordBatch
    lemmas: list[str]


@dataclass(frozen=True)
class TaughtPairs:
    """Pairs that a cross-encoder learns once its teacher has scored them."""

    student: Batch
    teacher: WordBatch
    pairs: list[JudgedPair]  # without labels


TokenisedStep = JudgedBatch | TaughtWords | TaughtPairs


class StepReader:
    """Reads pairs, sense groups and excerpts as one architecture does."""

    def __init__(self, architecture: PairArchitecture, tokenizer: SpanTokenizer) -> None:
        self._architecture = architecture
        self._tokenizer = tokenizer

    def pairs(self, pairs: list[JudgedPair]) -> JudgedBatch:
        """The sequences that the model reads for these pairs, each pair in the order given."""
        join = self._architecture.pairing(self._tokenizer).join
        sequences = [each for pair in pairs for each in join(*map(self._window, pair.usages))]
        return JudgedBatch(Batch.pack(sequences), pairs, slice(None))

    def senses(self, groups: list[SenseGroup]) -> JudgedBatch:
        """Every pair within each group. Each usage is encoded once."""
        windows = (self._window(each.usage) for group in groups for each in group)
        starts = accumulate(map(len, groups), initial=0)
        members = (
            range(start, start + len(group)) for start, group in zip(starts, groups, strict=False)
        )
        return JudgedBatch(
            Batch.pack([*map(self._tokenizer.sequence, windows)]),
            [pair for group in groups for pair in pairs_in(group)],
            [row for own in members for two in combinations(own, 2) for row in two],
        )

    def excerpts(
        self,
        groups: list[ExcerptGroup],
        lesson: Distillation,
        teacher: SpanTokenizer,
        chooser: random.Random,
    ) -> TaughtWords | TaughtPairs:
        """The teacher reads clean text, and the student the same text with slips."""
        if not self._architecture.has_vectors:
            groups = [group[: len(group) // 2 * 2] for group in groups]
        clean = [excerpt for group in groups for excerpt in group]
        # Half stay clean, so that the student does not come to expect slips.
        rates = (0, 2 * lesson.misread)
        spoilt = [misread(excerpt, chooser.choice(rates), chooser) for excerpt in clean]
        shown = [
            excerpt
            for group in groups
            for excerpt in (in_one_form(group) if chooser.random() < lesson.one_form else group)
        ]
        if self._architecture.has_vectors:
            lemmas = [lemma for excerpt in clean for lemma in excerpt.lemmas]
            return TaughtWords(_words(spoilt, self._tokenizer), _words(shown, teacher), lemmas)
        usages = [excerpt.usage for excerpt in spoilt]
        pairs = [
            JudgedPair("", *two, np.nan) for two in zip(usages[::2], usages[1::2], strict=True)
        ]
        leading = [replace(each, spans=(each.spans[each.leading],)) for each in shown]
        return TaughtPairs(self.pairs(pairs).batch, _words(leading, teacher), pairs)

    def _window(self, usage: Usage) -> Window:
        return self._tokenizer.window(usage, self._architecture.window_format)


def _words(excerpts: Sequence[Excerpt], tokenizer: SpanTokenizer) -> WordBatch:
    sequences = [tokenizer.sequence(tokenizer.whole(each.text, each.spans)) for each in excerpts]
    counts = np.array([len(each.targets) for each in sequences])
    most = int(counts.max())
    # A batch has as many targets in each sequence, so the opening token fills the gaps.
    filled = [
        each._replace(targets=each.targets + ((0, 1),) * (most - len(each.targets)))
        for each in sequences
    ]
    return WordBatch(Batch.pack(filled), np.flatnonzero(np.arange(most) < counts[:, None]))
