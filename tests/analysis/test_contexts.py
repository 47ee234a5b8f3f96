"""Two words in two contexts, with a tiny BERT."""

import csv
import io

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from transformers import AutoModel, PreTrainedTokenizerFast

from helpers.tiny_models import context_recipe, make_bundle
from helpers.usages import bank_pairs, context
from lexshift.backends.in_process import InProcessBackend
from lexshift.client import Client, Context, Error
from lexshift.gateway.server import GatewaySettings
from lexshift.local.private_gateway import private_gateway
from lexshift.models.heads import MeasureHead
from lexshift.text.errors import InputError
from lexshift.text.passage import Passage, passage_window
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train

FIRST = context("The old [bank] lent {money}, and failed.")
SECOND = context("No {money} on the river [banks].")


def compare(client, *items, model="bert", **options):
    return list(client.compare_contexts(items, model=model, **options))


@pytest.fixture(scope="module")
def tokenizer(tiny_bert):
    return tiny_bert.tokenizer()


def test_the_papers_measures_against_transformers(client, tiny_bert):
    folder = tiny_bert.manifest.backbone.name
    model = AutoModel.from_pretrained(folder)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=f"{folder}/tokenizer.json")

    def measures(passage):
        encoded = tokenizer(passage.text)
        states = model(torch.tensor([encoded.input_ids])).last_hidden_state[0].detach()
        one, two = (
            states[encoded.char_to_token(start) : encoded.char_to_token(end - 1) + 1].mean(0)
            for start, end in (passage.word1, passage.word2)
        )
        return np.array([one @ two / one.norm() / two.norm(), (one - two).norm()])

    cosine, distance = measures(SECOND) - measures(FIRST)
    spread = load_file(tiny_bert.folder / "weights.safetensors")["head.spread"][2].tolist()
    (result,) = compare(client, (FIRST, SECOND), blends=["cosine", "euclidean"])
    assert result.change == pytest.approx(cosine / spread[0], abs=1e-3)
    assert result.blends["euclidean"].change == pytest.approx(-distance / spread[1], abs=1e-3)


def test_every_measure_has_one_scale_and_one_direction():
    torch.manual_seed(0)
    vectors = torch.randn(300, 2, 3, 8) * torch.arange(1, 9) + 5
    head = MeasureHead.fit(vectors)
    deviation, mean = torch.std_mean(head(vectors), dim=0)
    assert mean.tolist() == pytest.approx([0] * 12, abs=1e-4)
    assert deviation.tolist() == pytest.approx([1] * 12, abs=1e-4)
    assert (head(vectors[:, [0, 0]]) > head(vectors)).all()


def test_a_blend_is_the_weighted_sum_of_its_terms_over_two_models(client):
    (result,) = compare(
        client, (FIRST, SECOND), blends=["default", "cosine", "euclidean", "partner"]
    )
    first = {name: similarities.first for name, similarities in result.blends.items()}
    expected = 0.375 * first["cosine"] + 0.375 * first["euclidean"] + 0.25 * first["partner"]
    assert result.first_similarity == pytest.approx(expected)
    assert result.change == result.second_similarity - result.first_similarity != 0


def test_a_blend_may_use_another_context_encoder(tiny, tiny_bert, data, tmp_path):
    term = (
        'weight = 1, model = "tiny"',
        'weight = 1, model = "bert", layers = [3], measures = ["cosine"]',
    )
    partners = [tiny.folder, tiny_bert.folder]
    recipe = context_recipe(tmp_path, tiny.manifest.backbone.name, partners, "both", term)
    both = train(load_recipe(recipe), lambda: data, tmp_path / "both").bundle
    with (
        private_gateway(GatewaySettings([both, tiny_bert], InProcessBackend)) as at,
        Client(at) as client,
    ):
        (borrowed,) = compare(client, (FIRST, SECOND), model="both", blends=["partner"])
        (own,) = compare(client, (FIRST, SECOND), blends=["cosine"])
    assert borrowed.change == own.change


def test_a_language_has_its_own_default_blend(client):
    plain, german, finnish = (
        compare(client, (FIRST, SECOND), language=tag)[0].change for tag in (None, "de", "FI-fi")
    )
    assert plain == german != finnish


def test_a_result_depends_neither_on_other_items_nor_on_the_order_of_the_words(client):
    others = [(context(f"[fish] {'old ' * n}{{cash}}"), FIRST) for n in range(35)]
    (alone,) = compare(client, (FIRST, SECOND))
    among = compare(client, *others, (FIRST, SECOND), *others)[35]
    turned, backwards = compare(
        client, (Context(FIRST.text, FIRST.word2, FIRST.word1), SECOND), (SECOND, FIRST)
    )
    assert [among.change, turned.change, -backwards.change] == pytest.approx(
        [alone.change] * 3, abs=1e-4
    )


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (Context("the riverbank", (4, 13), (9, 13)), "second.word1 and word2 overlap"),
        (Context("the bank", (4, 8), (4, 8)), "second.word1 and word2 overlap"),
        (context(f"[bank] {'old ' * 39}{{cash}}"), "second.word1 and word2 are too far apart"),
        (Context("the bank", (0, 3), (4, 9)), "second.word2.end (9) is past the end"),
        (Context("the bank", (3, 4), (4, 8)), "second.word1.start and end (3:4) mark only blank"),
        (Context("the bank", (0, 3), 4), "second.word2 must have two members"),
        ("the bank", "second is not a Context"),
    ],
)
def test_a_bad_item_gets_its_own_error(client, bad, message):
    before, failed, after = compare(client, (FIRST, SECOND), (FIRST, bad), (FIRST, SECOND))
    assert failed.error.startswith(message)
    assert failed.change is failed.first_similarity is None
    assert before == after
    assert after.error is None
    assert compare(client, (FIRST, bad)) == [failed]


def test_a_long_passage_is_cropped_and_says_so(client):
    long = context(f"{'old ' * 500}[bank] {'old ' * 38}{{cash}}{' old' * 500}")
    cropped, whole = compare(client, (FIRST, long), (FIRST, SECOND))
    assert (cropped.error, cropped.truncated, whole.truncated) == (None, True, False)


@given(st.integers(0, 60), st.integers(0, 28), st.integers(0, 60))
def test_cropping_keeps_both_words_and_as_much_else_as_fits(tokenizer, before, between, after):
    text = f"{'old ' * before}{{bank}} {'the ' * between}[cash]{' fish' * after}"
    window = passage_window(tokenizer, Passage(**vars(context(text))), 30)
    total = before + between + after + 2
    assert (len(window.ids), window.truncated) == (min(total, 30), total > 30)
    words = [window.ids[slice(*target)] for target in window.targets]
    assert words == [tokenizer.word("bank")[0], tokenizer.word("cash")[0]]
    left, right = window.targets[0][0], len(window.ids) - window.targets[1][1]
    assert abs(left - right) <= 1 or left == before or right == after


def test_control_tokens_in_a_passage_are_text(tokenizer):
    window = passage_window(tokenizer, Passage("bank [SEP] [CLS] cash", (0, 4), (17, 21)), 30)
    assert not {0, 2} & set(window.ids)


def test_a_call_for_the_wrong_model_blend_or_language(client):
    for options, message in [
        ({"model": "tiny"}, "'tiny' compares two usages of a word"),
        ({"blends": ["best"]}, "no blend 'best'; use one of cosine, euclidean, partner, default$"),
        ({"language": "English"}, "not a two-letter language code"),
    ]:
        with pytest.raises(Error, match=message):
            compare(client, (FIRST, SECOND), **options)
    with pytest.raises(Error, match="'bert' compares two words in two contexts"):
        list(client.score_pairs(bank_pairs(1), model="bert"))


def test_a_partner_with_other_weights_is_refused(tiny_bert, backbone, tmp_path):
    retrained = make_bundle(tmp_path / "tiny", backbone, seed=1)
    with (
        private_gateway(GatewaySettings([tiny_bert, retrained], InProcessBackend)) as address,
        Client(address) as client,
        pytest.raises(Error, match="of 'tiny', which is not on offer"),
    ):
        compare(client, (FIRST, SECOND))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("0.25", "0.5"), "weights must sum to 1"),
        (('["cosine"]', '["cosin"]'), "blends.cosine.0.measures"),
        (("layers = [3]", "layers = [4]"), "takes layers from 1 to 3"),
        (('"tiny"', '"huge"'), "'huge' is not among the partners"),
        (("default =", "other ="), "one blend must be called 'default'"),
    ],
)
def test_a_bad_blend_is_named(tiny, backbone, data, tmp_path, edit, message):
    recipe = context_recipe(tmp_path, backbone, [tiny.folder], edit=edit)
    with pytest.raises(InputError, match=message):
        train(load_recipe(recipe), lambda: data, tmp_path / "out")


@pytest.mark.parametrize(
    "table",
    [
        "word1\tword2\tcontext1\tcontext2\tword1_context1\tword2_context1\r\n"
        "x\ty\tThe old <strong>bank</strong> lent <strong>money</strong>, and failed.\t"
        "No <strong>money</strong> on the river <strong>banks</strong>.\tbank\tmoney\r\n",
        f"Word 1;Word 2;Text 1;Text 2\nbank;money;{FIRST.text};{SECOND.text}\n",
        "context1,context2,word1_start1,word1_end1,word2_start1,word2_end1,"
        "word1_start2,word1_end2,word2_start2,word2_end2\n"
        f'"{FIRST.text}",{SECOND.text},8,12,18,23,22,27,3,8\n',
    ],
    ids=["cosimlex", "words", "offsets"],
)
def test_the_command_reads_each_layout(lexshift, client, address, tmp_path, table):
    (tmp_path / "table").write_bytes(table.encode())
    options = ("--server", address, "--model", "bert", "--language", "en", "--format", "csv")
    (row,) = csv.DictReader(io.StringIO(lexshift("contexts", tmp_path / "table", *options)[1]))
    assert (row["word1"], row["word2"], row["error"]) == ("bank", "money", "")
    assert float(row["change"]) == pytest.approx(compare(client, (FIRST, SECOND))[0].change)
