"""Sentences cut into pieces that their words share, with XLM-R's real tokenizer."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from helpers.usages import marked
from lexshift.models.bundle import find_bundle
from lexshift.text.pieces import SentencePieces
from lexshift.text.usage import Usage, plain_word

WORDS = ["the", "bank", "Quixotic", "ﬁnal", "ſtate", "cafe\u0301", "pro-\nvide", "inter\u00adfere"]
WORDS += ["дверь", "1000000"]
GAPS = [" ", "  ", ", ", ";\n", " \u200b", "\u00a0", " — ", " “"]


@pytest.fixture(scope="module")
def spelt(xlmr_tokenizer):
    vocabulary = Tokenizer.from_file(str(find_bundle("base").backbone.file("tokenizer.json")))
    return lambda ids: "".join(map(vocabulary.id_to_token, ids)).replace("▁", " ").strip()


@given(
    parts=st.lists(
        st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)), min_size=1, max_size=60
    ),
    limit=st.integers(16, 48),
    data=st.data(),
)
def test_a_word_is_the_target_of_a_piece_whatever_else_was_asked(
    xlmr_tokenizer, spelt, parts, limit, data
):
    text, usages = "".join(word + gap for word, gap in parts), []
    for word, _ in parts:
        start = text.index(word, usages[-1].end if usages else 0)
        usages.append(Usage(text, start, start + len(word)))
    together = SentencePieces(xlmr_tokenizer, limit)
    windows = [together.window(usage) for usage in usages]
    for (word, _), window in zip(parts, windows, strict=True):
        assert spelt(window.ids[slice(*window.targets[0])]) == plain_word(word)
        assert len(window.ids) <= limit
    one = data.draw(st.integers(0, len(parts) - 1))
    assert SentencePieces(xlmr_tokenizer, limit).window(usages[one]) == windows[one]


def test_a_short_sentence_is_one_piece_and_a_long_one_is_cut_between_clauses(xlmr_tokenizer, spelt):
    text = "The bank by the old river was steep and wet, and we had no money for the ferry to town."

    def pieces(limit):
        cutter = SentencePieces(xlmr_tokenizer, limit)
        windows = [cutter.window(Usage(text, *word.span())) for word in re.finditer(r"\w+", text)]
        return [*dict.fromkeys(spelt(window.ids) for window in windows)]

    assert pieces(32) == [text]
    assert pieces(16) == re.split("(?<=,) ", text)


def test_a_script_without_spaces_is_cut_too(xlmr_tokenizer, spelt):
    usage = marked("他们种植水稻和其他作物。" * 9 + "他们在[河]边建立了城市。")
    window = SentencePieces(xlmr_tokenizer, 16).window(Usage(usage.text, usage.start, usage.end))
    assert (window.truncated, len(window.ids) <= 16) == (True, True)
    assert "河" in spelt(window.ids[slice(*window.targets[0])])
