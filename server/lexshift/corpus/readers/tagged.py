"""Builds sentences from the tokens of a corpus that is already tokenised."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from lexshift.corpus.readers.document import TaggedSentence, TaggedToken

# A corpus that marks no sentences is cut into pieces of this length.
MAX_SENTENCE_TOKENS = 300
_NO_SPACE_BEFORE = re.compile(r"[.,;:!?…)\]}”%]+|['’](?:s|re|ve|ll|d|m)|n['’]t", re.IGNORECASE)
_NO_SPACE_AFTER = frozenset("([{¿¡„")


class Analysis(NamedTuple):
    """A lemma with its parts of speech."""

    lemma: str | None
    tags: tuple[str, ...] = ()


class WrittenWord(NamedTuple):
    """A token as it is written. A contraction has an analysis for each of its parts."""

    form: str
    analyses: Sequence[Analysis]
    space_before: bool | None = None  # None if the corpus does not say


def tagged_sentences(words: Iterable[WrittenWord]) -> Iterator[TaggedSentence]:
    """One sentence's words as text with offsets. A very long sentence comes in pieces."""
    unread = iter(words)
    while piece := list(islice(unread, MAX_SENTENCE_TOKENS)):
        parts, tokens, end, previous = [], [], 0, ""
        for form, analyses, has_space in piece:
            if has_space is None:
                has_space = previous not in _NO_SPACE_AFTER and not _NO_SPACE_BEFORE.fullmatch(form)
            start = end + bool(has_space and previous)
            parts.append(form if start == end else f" {form}")
            end, previous = start + len(form), form
            tokens += [TaggedToken(start, end, *analysis) for analysis in analyses]
        yield TaggedSentence("".join(parts), tokens)
