"""Spans to tokens, with XLM-R's real tokenizer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from helpers.usages import marked
from lexshift.models.bundle import find_bundle
from lexshift.text import tokens
from lexshift.text.batch import BATCH_TOKENS, batches
from lexshift.text.errors import InputError
from lexshift.text.tokens import MAX_TARGET_TOKENS, TokenSequence, WindowFormat
from lexshift.text.usage import Usage, plain_spelling


@pytest.fixture(scope="module")
def pieces(xlmr_tokenizer):
    vocabulary = Tokenizer.from_file(str(find_bundle("base").backbone.file("tokenizer.json")))

    def pieces(usage):
        window = xlmr_tokenizer.window(usage, WindowFormat(24))
        tokens = [vocabulary.id_to_token(token) for token in window.ids]
        return tokens, tokens[slice(*window.targets[0])]

    return pieces


@pytest.mark.parametrize(
    ("usage", "target"),
    [
        (Usage("The 😀 bank closed.", 6, 10), ["▁bank"]),
        (Usage("One witness is sufficient here.", 15, 25), ["sufficient"]),
        (Usage("我在银行工作。", 3, 4), ["行"]),
        (Usage("我在银行工作。", 2, 4), ["银行"]),
        (marked("a ([plane]), b"), ["▁plane"]),
        (marked("a [(plane),] b"), ["▁plane"]),
        (marked("a[ plane ]b"), ["▁plane"]),
        (marked("cats [&] dogs"), ["▁&"]),
    ],
)
def test_the_target_is_the_word_asked_for(pieces, usage, target):
    assert pieces(usage)[1] == target


def test_control_tokens_in_a_text_are_text(pieces):
    tokens, _ = pieces(marked("The price was <s>ten</s> <pad><unk> <mask> at the [bank]."))
    assert not {"<s>", "</s>", "<pad>", "<unk>", "<mask>"} & set(tokens)
    assert "<s>ten</s>" in "".join(tokens)


@pytest.mark.parametrize(
    ("printed", "plain"),
    [
        ("Die [Preſſe] iſt frey.", "Die [Presse] ist frey."),
        ("the [ﬁle] is ﬂat", "the [file] is flat"),
        ("the [rail\u00adway] sta\u00ad\ntion", "the [railway] station"),
        ("the [rail-\r\nway]\r\nstation", "the [railway] station"),
        ("un [cafe\u0301] tre\u0300s chaud", "un [café] très chaud"),
        ("un [cafe]\u0301 chaud", "un [café] chaud"),
        ("\ufeffthe\u00a0[ba\u200bnk]\t failed", "the [bank] failed"),
    ],
)
def test_typography_is_read_as_the_plain_spelling(xlmr_tokenizer, printed, plain):
    assert xlmr_tokenizer.window(marked(printed), WindowFormat(24)) == xlmr_tokenizer.window(
        marked(plain), WindowFormat(24)
    )


def test_the_window_is_centred_on_the_target(xlmr_tokenizer):
    window = xlmr_tokenizer.window(
        marked("word " * 600 + "the [bank] failed" + " word" * 600), WindowFormat(24)
    )
    assert (len(window.ids), window.targets, window.truncated) == (49, ((24, 25),), True)
    exact = xlmr_tokenizer.window(
        marked("word " * 23 + "the [bank] failed" + " word" * 23), WindowFormat(24)
    )
    assert (exact.ids, exact.truncated) == (window.ids, False)


@given(st.text(max_size=200), st.integers(-2, 60), st.integers(-2, 60))
def test_any_span_gives_a_window_or_names_its_fault(xlmr_tokenizer, text, start, end):
    try:
        window = xlmr_tokenizer.window(Usage(text, start, end), WindowFormat(8))
    except InputError as error:
        field = str(error).split()[0]
    else:
        field = "start"
        ((first, last),) = window.targets
        assert 0 <= first < last <= len(window.ids) <= 16 + MAX_TARGET_TOKENS
        assert not {0, 1, 2} & set(window.ids)
    assert field in {"start", "end"}


@pytest.mark.downloads
@pytest.mark.parametrize("model", ["base", "willgo-en"])
def test_words_that_are_looked_up_give_the_tokens_of_the_running_text(model, monkeypatch):
    monkeypatch.setattr(tokens, "_REMEMBERED_WORDS", 20)
    tokenizer = find_bundle(model).tokenizer()
    word = st.text(max_size=6) | st.sampled_from(["bank", "банк,", "<s>", "\u0301a", "▁", "a" * 40])

    @given(st.lists(word, max_size=12).map(" ".join), st.integers(0, 12))
    def check(text, limit):
        whole = tokenizer.running(plain_spelling(text)).ids
        assert tokenizer.head(text, 999) == tokenizer.tail(text, 999) == (whole, False)
        assert tokenizer.head(text, limit)[0] == whole[:limit]
        assert len(tokenizer._words) <= 20

    check()


@given(st.lists(st.integers(1, 512), max_size=20))
def test_batches_keep_order_and_budget(lengths):
    sequences = [TokenSequence((number,) * size, ((0, 1),)) for number, size in enumerate(lengths)]
    packed = list(batches(sequences))
    assert all(len(batch.input_ids) <= BATCH_TOKENS and batch.fits(20, 512) for batch in packed)
    assert [token for batch in packed for token in batch.input_ids] == [
        token for sequence in sequences for token in sequence.ids
    ]
