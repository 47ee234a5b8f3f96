"""Spans to token ids. Training and serving both go through here, so they cannot disagree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from tokenizers import Regex, Tokenizer, pre_tokenizers

from lexshift.text.errors import InputError, SetupError
from lexshift.text.usage import Usage, plain_spelling, plain_word, word_span

# Room for a long compound or a short phrase in any script.
MAX_TARGET_TOKENS = 32

# Twice SentencePiece's longest piece, so that cutting a context never changes the kept tokens.
_CHARACTERS_PER_TOKEN = 32
_WORD_START = "\u2581"
_REMEMBERED_WORDS = 2**17  # about 30 MB
_LONGEST_REMEMBERED_WORD = 32

Ids = tuple[int, ...]
Span = tuple[int, int]


# These two are tuples, which are made and hashed much faster than dataclasses.
class TokenSequence(NamedTuple):
    """What a backend sees: token ids, and the half-open ranges of them to pool."""

    ids: Ids
    targets: tuple[Span, ...]


class Window(NamedTuple):
    """The tokens around one or more words, without control tokens."""

    ids: Ids
    targets: tuple[Span, ...]
    truncated: bool


@dataclass(frozen=True)
class WindowFormat:
    """How a model wants a usage cut out and marked."""

    side_tokens: int
    max_tokens: int | None = None  # of the whole window: a long word leaves less for the sides
    markers: tuple[str, str] | None = None  # added tokens, set before and after the word
    pooled: Literal["word", "first", "all"] = "word"
    pool_word_start: bool = False
    whole_if_it_fits: bool = False  # in `max_tokens`, however far off-centre its word is


@dataclass(frozen=True)
class RunningText:
    """A text's tokens, each with the characters that it stands for."""

    text: str
    ids: Ids
    offsets: Sequence[Span]
    bare_word_start: int | None  # the id of the piece that holds none of a word's letters

    def target(self, start: int, end: int) -> Span:
        """The tokens that hold these characters."""
        own = [n for n, (first, last) in enumerate(self.offsets) if first < end and last > start]
        if not own:
            raise InputError(f"the model cannot read {self.text[start:end]!r}")
        skipped = len(own) > 1 and self.ids[own[0]] == self.bare_word_start
        return own[skipped], own[-1] + 1


class _TokensByWord(dict[str, Ids]):
    """No token spans a space, and most words have been met before, so they need only a look-up."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def __missing__(self, word: str) -> Ids:
        ids = tuple(self._tokenizer.encode(word, add_special_tokens=False).ids)
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        if len(word) <= _LONGEST_REMEMBERED_WORD:
            self[word] = ids
        return ids


class SpanTokenizer:
    """Tokenises a word apart from its context, so its pieces never depend on its neighbours."""

    def __init__(self, tokenizer_file: Path) -> None:
        try:
            self._tokenizer = Tokenizer.from_str(tokenizer_file.read_text("utf-8"))
        except Exception as error:  # tokenizers raises nothing narrower
            raise SetupError(
                f"the backbone's {tokenizer_file.name} is damaged; delete it and fetch it again"
            ) from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._opening, self._separator = self._tokenizer.encode("").ids
        self._bare_word_start = self._tokenizer.token_to_id(_WORD_START)
        self._read_control_tokens_as_text()
        self._words = _TokensByWord(self._tokenizer)

    def window(self, usage: Usage, form: WindowFormat) -> Window:
        """The tokens of a usage's word, and of as much context as `form` allows."""
        start, end = word_span(usage.text, usage.start, usage.end)
        word, skipped = self.word(usage.text[start:end])
        before, after = [self._marker(text) for text in form.markers] if form.markers else ((), ())
        marked = before + word + after
        side = form.side_tokens
        if form.max_tokens:
            room = max(form.max_tokens - len(marked), 0)
            is_whole = form.whole_if_it_fits and self._fit(
                usage.text[:start], usage.text[end:], room
            )
            side = min(side, room if is_whole else room // 2)
        left, left_cut = self.tail(usage.text[:start], side)
        right, right_cut = self.head(usage.text[end:], side)
        ids = left + marked + right
        first = len(left + before) + (0 if form.pool_word_start else skipped)
        target = {
            "word": (first, len(left + before + word)),
            "first": (first, first + 1),
            "all": (-1, len(ids) + 1),  # with the control tokens that `sequence` adds
        }[form.pooled]
        return Window(ids, (target,), left_cut or right_cut)

    def whole(self, text: str, spans: Sequence[Span]) -> Window:
        """All of a short text in plain spelling, with a target for each of several words.

        The words keep the pieces that they have in the running text.
        """
        running = self.running(text)
        return Window(running.ids, tuple(running.target(*span) for span in spans), truncated=False)

    def running(self, text: str) -> RunningText:
        """Tokenise a text in plain spelling as it runs, with no word set apart."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        return RunningText(text, tuple(encoding.ids), encoding.offsets, self._bare_word_start)

    def sequence(self, *windows: Window) -> TokenSequence:
        """Join windows as `<s> first </s> second </s>`."""
        ids: Ids = (self._opening,)
        targets: list[Span] = []
        for window in windows:
            for start, end in window.targets:
                targets.append((len(ids) + start, len(ids) + end))
            ids += (*window.ids, self._separator)
        return TokenSequence(ids, tuple(targets))

    def word(self, text: str) -> tuple[Ids, int]:
        """A word's pieces, and how many leading ones to leave out of its vector.

        A bare word-start piece holds none of the word's letters, so it counts as context.
        """
        ids = self._words[plain_word(text)]
        if len(ids) > MAX_TARGET_TOKENS:
            raise InputError(
                f"start and end mark {len(ids)} tokens, over the limit of {MAX_TARGET_TOKENS}; "
                "mark one word or a short phrase"
            )
        skipped = int(ids[:1] == (self._bare_word_start,))
        if len(ids) == skipped:
            raise InputError("start and end mark only characters that the model cannot read")
        return ids, skipped

    def head(self, text: str, limit: int) -> tuple[Ids, bool]:
        """The first `limit` tokens of a text, and whether there were more."""
        plain = plain_spelling(text)
        near = plain[: (limit + 1) * _CHARACTERS_PER_TOKEN]
        ids: Ids = ()
        for word in near.split():
            ids += self._words[word]
            if len(ids) > limit:
                return ids[:limit], True
        return ids, len(near) < len(plain)

    def tail(self, text: str, limit: int) -> tuple[Ids, bool]:
        """The last `limit` tokens of a text, and whether there were more."""
        plain = plain_spelling(text)
        near = plain[-(limit + 1) * _CHARACTERS_PER_TOKEN :]
        ids: Ids = ()
        for word in reversed(near.split()):
            ids = self._words[word] + ids
            if len(ids) > limit:
                return ids[len(ids) - limit :], True
        return ids, len(near) < len(plain)

    def _fit(self, before: str, after: str, room: int) -> bool:
        """Whether the text on both sides of a word has at most `room` tokens together."""
        (left, left_cut), (right, right_cut) = self.tail(before, room), self.head(after, room)
        return not (left_cut or right_cut) and len(left) + len(right) <= room

    def _marker(self, text: str) -> Ids:
        token = self._tokenizer.token_to_id(text)
        if token is None:
            raise SetupError(f"the backbone's tokenizer lacks the marker {text}")
        return (token,)

    def _read_control_tokens_as_text(self) -> None:
        added = self._tokenizer.get_added_tokens_decoder().values()
        controls = [token.content for token in added]
        self._tokenizer.add_special_tokens(controls)  # markers too
        self._tokenizer.encode_special_tokens = True
        # That is not enough for XLM-R, whose vocabulary also lists `<s>` as an ordinary piece.
        # A break after a control token's first character keeps it from being matched.
        pattern = "|".join(f"{re.escape(text[0])}(?={re.escape(text[1:])})" for text in controls)
        split = pre_tokenizers.Split(Regex(pattern), "merged_with_previous")
        self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [self._tokenizer.pre_tokenizer, split]
        )
