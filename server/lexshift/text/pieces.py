"""Cuts sentences into pieces that all their words share, so that one pass reads them all."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

from lexshift.text.tokens import Ids, RunningText, SpanTokenizer, Window
from lexshift.text.usage import Usage, plain_word, word_span

# A cut moves by so many tokens to fall between words, and by more to fall between clauses.
_WORTH_OF_A_SPACE = 4
_WORTH_OF_PUNCTUATION = 6
_CLAUSE_MARKS = ",;:.!?、。،؛।"


@dataclass(frozen=True)
class _CutSentence:
    tokens: RunningText
    starts: list[int]  # of each piece, in tokens
    pieces: list[Ids]


class SentencePieces:
    """Gives each usage the piece of its text that holds its word.

    A text is tokenised once, and remembered for as long as this object lives. Its pieces depend on
    the text alone, so a usage is read alike whichever other words are asked for.
    """

    def __init__(self, tokenizer: SpanTokenizer, max_tokens: int) -> None:
        self._tokenizer = tokenizer
        self._max_tokens = max_tokens
        self._sentences: dict[str, _CutSentence] = {}

    def window(self, usage: Usage) -> Window:
        """Give a usage's piece, with its word as the target."""
        start, end = word_span(usage.text, usage.start, usage.end)
        sentence = self._sentences.get(usage.text) or self._cut(usage.text)
        if sentence.tokens.text != usage.text:
            letters = len(plain_word(usage.text[start:end]))
            end = len(plain_word(usage.text[:end]))
            start = end - letters
        first, last = sentence.tokens.target(start, end)
        number = bisect_right(sentence.starts, first) - 1
        ids, offset = sentence.pieces[number], sentence.starts[number]
        # Where no space was near, a cut may have gone through the word.
        target = first - offset, min(last - offset, len(ids))
        return Window(ids, (target,), truncated=len(sentence.pieces) > 1)

    def _cut(self, text: str) -> _CutSentence:
        # A word that a line's end has broken is joined wherever it stands.
        tokens = self._tokenizer.running(plain_word(text))
        starts = [0]
        while len(tokens.ids) - starts[-1] > self._max_tokens:
            starts.append(_next_cut(tokens, starts[-1], self._max_tokens))
        pieces = [tokens.ids[start:end] for start, end in pairwise([*starts, len(tokens.ids)])]
        self._sentences[text] = _CutSentence(tokens, starts, pieces)
        return self._sentences[text]


def _next_cut(tokens: RunningText, start: int, max_tokens: int) -> int:
    """Aim at pieces of equal length, so that none is a scrap without context."""
    left = len(tokens.ids) - start
    even = start + left / math.ceil(left / max_tokens)
    is_unspaced = " " not in tokens.text

    def merit(cut: int) -> float:
        # Some tokenizers count a space with the token after it, and some with neither.
        position = tokens.offsets[cut][0]
        before = tokens.text[max(position - 2, 0) : position + 1]
        follows_space = " " in before[-2:] and tokens.ids[cut - 1] != tokens.bare_word_start
        last_sign = before[:-1].rstrip()[-1:] or " "
        ends_clause = last_sign in _CLAUSE_MARKS and (follows_space or is_unspaced)
        worth = _WORTH_OF_A_SPACE * follows_space + _WORTH_OF_PUNCTUATION * ends_clause
        return worth - abs(cut - even)

    return max(range(start + 1, start + max_tokens + 1), key=merit)
