"""The usages whose senses a user has named, and the sampled usages that they stand for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lexshift.analysis.pair_scorer import PairScorer
from lexshift.analysis.query import Example
from lexshift.analysis.samples import marked_usage
from lexshift.corpus.index.search import Term
from lexshift.scoring.sampling import Numbers, numbered
from lexshift.scoring.senses import UNLABELLED
from lexshift.text.errors import InputError
from lexshift.text.usage import Usage, plain_spelling, word_span

_SHOWN_CHARACTERS = 60


@dataclass(frozen=True)
class Examples:
    """One word's checked examples."""

    names: tuple[str, ...]  # of the senses, in the order in which they were first given
    usages: list[Usage]
    senses: Numbers  # of each usage, as a position in `names`

    def senses_of(self, usages: Sequence[Usage]) -> Numbers:
        """Give the user's sense for each usage that is also an example, and else `UNLABELLED`.

        The same sentence may stand in two documents with two senses. Then the document decides,
        and where it cannot, the order in which they were given.
        """
        met: Counter[tuple[tuple[str, int], str | None]] = Counter()
        found = []
        for usage in usages:
            place = usage_place(usage)
            labels = self._by_place.get(place, [(None, UNLABELLED)])
            own = [label for label in labels if label[0] == usage.document]
            labels, key = own or labels, (place, usage.document if own else None)
            found.append(labels[met[key] % len(labels)][1])
            met[key] += 1
        return np.array(found, np.intp)

    @cached_property
    def _by_place(self) -> dict[tuple[str, int], list[tuple[str | None, int]]]:
        by_place: dict[tuple[str, int], list[tuple[str | None, int]]] = {}
        for usage, sense in zip(self.usages, self.senses.tolist(), strict=True):
            by_place.setdefault(usage_place(usage), []).append((usage.document, sense))
        return by_place


def read_examples(
    term: Term, given: Sequence[Example], language: str | None, scorer: PairScorer
) -> Examples | None:
    """Find the word in each example. One that cannot be used is an error, before any long work."""
    if not given:
        return None
    usages = []
    for example in given:
        try:
            usages.append(marked_usage(example.given, term, language))
            scorer.window(usages[-1])
        except InputError as error:
            text = example.given if isinstance(example.given, str) else example.given.text
            raise InputError(
                f"the example {text[:_SHOWN_CHARACTERS]!r} of the sense {example.sense!r} of "
                f"{term.word!r} cannot be used: {error}"
            ) from error
    senses = [example.sense for example in given]
    return Examples(tuple(dict.fromkeys(senses)), usages, numbered(senses))


def usage_place(usage: Usage) -> tuple[str, int]:
    """Identify a usage in a way that survives a spreadsheet's changes to spaces and accents."""
    start, _ = word_span(usage.text, usage.start, usage.end)
    before, whole = (
        plain_spelling(text).replace(" ", "") for text in (usage.text[:start], usage.text)
    )
    return whole, len(before)
