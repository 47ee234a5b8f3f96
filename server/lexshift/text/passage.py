"""Two words in one passage, as the tokens that a context encoder reads."""

from dataclasses import dataclass

from lexshift.text.errors import InputError, naming_field
from lexshift.text.tokens import Span, SpanTokenizer, Window
from lexshift.text.usage import Usage, check_length, word_span

_FIELDS = ("word1", "word2")


@dataclass(frozen=True)
class Passage:
    """`word1` and `word2` are half-open spans of `text`, in either order."""

    text: str
    word1: Span
    word2: Span

    @property
    def usages(self) -> tuple[Usage, Usage]:
        return Usage(self.text, *self.word1), Usage(self.text, *self.word2)


def passage_window(tokenizer: SpanTokenizer, passage: Passage, max_tokens: int) -> Window:
    """The whole passage if it fits; else both words, all between them, and what fits around.

    The targets are in the order of the text. Each error starts with the field at fault.
    """
    text = passage.text
    check_length(text)
    words = []
    for field, span in zip(_FIELDS, (passage.word1, passage.word2), strict=True):
        with naming_field(field):
            start, end = word_span(text, *span)
            words.append((start, end, *tokenizer.word(text[start:end])))
    (start, gap_start, opening, opening_skip), (gap_end, end, closing, closing_skip) = sorted(words)
    if gap_end < gap_start:
        raise InputError("word1 and word2 overlap; mark two separate words")

    room = max(max_tokens - len(opening) - len(closing), 0)
    between, too_far = tokenizer.head(text[gap_start:gap_end], room)
    core = opening + between + closing
    if too_far or len(core) > max_tokens:
        raise InputError(
            f"word1 and word2 are too far apart: the model sees {max_tokens} tokens at once"
        )
    room = max_tokens - len(core)
    after, _ = tokenizer.head(text[end:], room)
    # Each side gets half of the room, and whatever the other does not need.
    left, left_cut = tokenizer.tail(text[:start], max(room // 2, room - len(after)))
    right, right_cut = tokenizer.head(text[end:], room - len(left))
    core_end = len(left) + len(core)
    targets = (
        (len(left) + opening_skip, len(left) + len(opening)),
        (core_end - len(closing) + closing_skip, core_end),
    )
    return Window(left + core + right, targets, left_cut or right_cut)
