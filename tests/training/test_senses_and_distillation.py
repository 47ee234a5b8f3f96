"""Training on sense groups and from a teacher, and training a finished bundle further."""

import csv
import random
import re
from collections import Counter
from itertools import islice

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file
from torch import nn

from helpers.tiny_models import pair_recipe
from helpers.usages import MONEY, RIVER, bank_usages, judged_pairs
from lexshift.models.backbone import TOKENIZER_FILE
from lexshift.models.precision import Placement, can_run
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer
from lexshift.text.usage import Usage
from lexshift.training.curriculum import StageData
from lexshift.training.data.held_out import held_out_words
from lexshift.training.data.senses import TaggedUsage, noad_senses, read_own_senses
from lexshift.training.data.texts import text_files
from lexshift.training.distillation import Teacher, distillation_loss
from lexshift.training.excerpts import Excerpt, excerpt_groups, in_one_form
from lexshift.training.frozen import FrozenLinear
from lexshift.training.group_sampler import GroupSampler
from lexshift.training.inference import LocalModel
from lexshift.training.learner import Learner, stored_name
from lexshift.training.misreading import misread
from lexshift.training.recipe import load_recipe
from lexshift.training.schedule import plan_stage
from lexshift.training.sense_groups import pairs_in, sense_groups
from lexshift.training.step_reader import StepReader
from lexshift.training.train import train

PAIR_STAGE = '{ loss = "ranking", data = { mcl-wic-english = 480 } }'
UNSEEN = [[Usage(**vars(usage)) for usage in pair[:2]] for pair in judged_pairs(40, seed=7)]
SAME = np.array([same for *_, same in judged_pairs(40, seed=7)])


def word_of(usage):
    return usage.text[usage.start : usage.end]


def write_senses(path):
    rows = [("Word", "Text", "Sense"), ("bank", "A bank without a sense.", "")]
    for sense, topic in (("shore", RIVER[:2]), ("firm", MONEY[:2])):
        rows += [("bank", usage.text, sense) for usage in bank_usages(topic, 450, seed=3)]
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)


@pytest.fixture(scope="module")
def from_senses(tmp_path_factory, backbone, data):
    folder = tmp_path_factory.mktemp("senses")
    write_senses(folder / "senses.csv")
    stage = (PAIR_STAGE, "{ senses = { 'senses.csv' = 'all' } }")
    recipe = load_recipe(pair_recipe(folder, backbone, "bi-encoder", stage))
    return train(recipe, lambda: data, folder / "out").bundle


@pytest.mark.slow
def test_a_table_of_senses_alone_teaches_them(from_senses):
    scores = LocalModel(from_senses).scores(UNSEEN)
    assert scores[SAME].mean() > 2.9
    assert scores[~SAME].mean() < 2.1
    assert {each.name: each.pairs for each in from_senses.manifest.training_data}[
        "senses.csv"
    ] == 150 * 15


def taught_stage(teacher, folder, groups, loss="ranking"):
    usages = bank_usages(RIVER[:2], 400, 20) + bank_usages(MONEY[:2], 400, 21)
    (folder / "text.txt").write_text("\n".join(usage.text for usage in usages))
    lesson = f"teacher = '{teacher.folder}', text = {{ 'text.txt' = {groups} }}, misread = 0.01"
    return PAIR_STAGE, f"{{ loss = '{loss}', distillation = {{ {lesson}, one_form = 0.5 }} }}"


@pytest.mark.slow
def test_plain_text_alone_passes_on_what_the_teacher_knows(from_senses, backbone, data, tmp_path):
    stage = taught_stage(from_senses, tmp_path, 120)
    theirs, errors = LocalModel(from_senses).similarities(UNSEEN), []
    for rate in ("1e-9", "1e-2"):
        recipe = load_recipe(pair_recipe(tmp_path, backbone, "bi-encoder", stage, ("1e-2", rate)))
        student = train(recipe, lambda: data, tmp_path / rate).bundle
        errors.append(np.abs(LocalModel(student).similarities(UNSEEN) - theirs).mean())
    assert errors[1] < 0.6 * errors[0]
    assert student.seen_pairs() == from_senses.seen_pairs()
    assert {"senses.csv", "text.txt"} <= {each.name for each in student.manifest.training_data}


@pytest.mark.slow
def test_a_cross_encoder_learns_from_pairs_that_a_teacher_scores(
    from_senses, backbone, data, tmp_path
):
    stage = taught_stage(from_senses, tmp_path, 130, "mse")
    others = set(re.findall(r"\w+", (tmp_path / "text.txt").read_text())) - {"bank"}
    only_bank = ("seed = 0", f"seed = 0\nheld_out = {sorted(others)}")
    longer = ("loss = 'mse'", "loss = 'mse', epochs = 3")
    recipe = load_recipe(pair_recipe(tmp_path, backbone, "cross-encoder", stage, only_bank, longer))
    scores = LocalModel(train(recipe, lambda: data, tmp_path / "out").bundle).scores(UNSEEN)
    assert scores[SAME].mean() - scores[~SAME].mean() > 0.8


@pytest.mark.slow
def test_a_cross_encoder_starts_from_the_adapters_of_a_bi_encoder(from_senses, backbone, tmp_path):
    recipe = load_recipe(pair_recipe(tmp_path, backbone, "cross-encoder"))
    learnt = Learner(recipe, Placement("cpu", "fp32"), from_senses).learnt()
    stored = load_file(from_senses.folder / "weights.safetensors")
    adapters = [name for name in learnt if "lora_B" in name]
    assert adapters
    assert all(torch.equal(learnt[n].half(), stored[stored_name(n)]) for n in adapters)


@pytest.mark.slow
def test_a_continued_model_starts_where_the_other_ended(from_senses, backbone, data, tmp_path):
    start = ("seed = 0", f"seed = 5\nstart_from = '{from_senses.folder}'")
    idle = [start, ("1e-2", "1e-9"), ("480", "16")]
    recipe = load_recipe(pair_recipe(tmp_path, backbone, "bi-encoder", *idle))
    bundle = train(recipe, lambda: data, tmp_path / "out").bundle
    ours, theirs = (LocalModel(each).similarities(UNSEEN) for each in (bundle, from_senses))
    assert ours == pytest.approx(theirs, abs=1e-4)
    assert bundle.seen_pairs() > from_senses.seen_pairs()
    other_rank = pair_recipe(tmp_path, backbone, "bi-encoder", start, ("rank = 4", "rank = 2"))
    with pytest.raises(InputError, match="do not fit this recipe"):
        train(load_recipe(other_rank), lambda: data, tmp_path / "other")


@pytest.mark.parametrize(
    ("kind", "stage", "message"),
    [
        ("cross-encoder", "{ senses = { noad-senses = 9 } }", "senses are for a bi-encoder"),
        (
            "cross-encoder",
            "{ loss = 'ce', distillation = { teacher = 'large', text = { ruslit = 9 } } }",
            "give the stage another loss",
        ),
        ("bi-encoder", "{ senses = { wic = 9 } }", "the sets are noad-senses"),
        ("bi-encoder", "{ epochs = 2 }", "needs data, senses or distillation"),
    ],
)
def test_a_stage_that_cannot_work_is_named(backbone, tmp_path, kind, stage, message):
    with pytest.raises(InputError, match=message):
        load_recipe(pair_recipe(tmp_path, backbone, kind, (PAIR_STAGE, stage)))


def test_a_few_senses_make_one_step_under_the_recipe_of_base(tmp_path):
    (tmp_path / "mine.toml").write_text("extends = 'base'\nstages = [{ senses.noad-senses = 9 }]")
    tagged = [TaggedUsage("bank", str(n % 2), Usage(f"x {n}", 0, 1)) for n in range(54)]
    groups = list(sense_groups(tagged, random.Random(0)))
    (step,) = plan_stage(
        load_recipe(str(tmp_path / "mine.toml")), 0, StageData([], groups, [], []), 1
    )
    assert Counter(step.groups) == Counter(groups)


def test_a_cross_encoder_cannot_teach(tiny_cross):
    with pytest.raises(InputError, match="cannot teach"):
        Teacher(tiny_cross, Placement("cpu", "fp32"))


def test_a_bad_row_of_a_sense_table_is_named(tmp_path):
    (tmp_path / "senses.csv").write_text("word,text,sense\nbank,The bank.,a\nbank,A shore.,b\n")
    with pytest.raises(InputError, match="line 3"):
        list(read_own_senses(tmp_path / "senses.csv"))


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("wxyz")), max_size=80))
def test_every_sense_group_has_something_to_rank_and_shares_no_usage(tags):
    tagged = [TaggedUsage(*tag, Usage(f"x {n}", 0, 1)) for n, tag in enumerate(tags)]
    groups = list(sense_groups(tagged, random.Random(0)))
    assert all(count == 1 for count in Counter(sum(groups, ())).values())
    for group in groups:
        assert len({each.word for each in group}) == 1
        assert len(group) <= 6
        assert {pair.label for pair in pairs_in(group)} == {1.5, 3.5}
    counts = Counter(tags)
    words = {
        a for (a, b), n in counts.items() if n > 1 and any(c == a and d != b for c, d in counts)
    }
    assert {group[0].word for group in groups[: len(words)]} == words


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_folder_of_texts_is_read_in_any_encoding(tmp_path, encoding):
    lines = [
        "Он повернул ключ в замке и вошёл в тёмную комнату.",
        "Из-под камня бил холодный ключ.",
    ]
    (tmp_path / "LETTER.TXT").write_bytes("\r\n".join(lines * 9).encode(encoding))
    assert list(text_files(tmp_path)) == [lines * 9]


def test_a_word_that_is_held_out_is_taught_in_none_of_its_forms():
    documents = [["The mice ate 12 apples.", "A mouse saw an apple and a cat."] * 6] * 3
    groups = list(excerpt_groups(documents, "en", {"mouse"}, random.Random(0)))
    taught = {e.text[a:b] for group in groups for e in group for a, b in e.spans}
    assert {"apples", "apple", "cat"} <= taught
    assert not taught & {"mice", "mouse", "12"}
    assert all(set.intersection(*(set(each.lemmas) for each in group)) for group in groups)


def test_a_group_can_be_read_with_its_leading_word_in_one_form():
    documents = [["Old mice ate apples here.", "A mouse, a cat and one apple."] * 12] * 3
    groups = list(excerpt_groups(documents, "en", (), random.Random(0)))
    assert any(len({word_of(each.usage) for each in group}) > 1 for group in groups)
    for group in groups:
        for before, after in zip(group, in_one_form(group), strict=True):
            words = [before.text[a:b] for a, b in before.spans]
            words[before.leading] = word_of(group[0].usage)
            assert [after.text[a:b] for a, b in after.spans] == words


def test_the_rows_of_sense_groups_follow_their_pairs(backbone, tmp_path):
    usages = bank_usages(RIVER, 9, seed=1)
    tagged = [TaggedUsage("bank", str(n % 2), Usage(**vars(u))) for n, u in enumerate(usages)]
    architecture = load_recipe(pair_recipe(tmp_path, backbone, "bi-encoder")).architecture
    reader = StepReader(architecture, SpanTokenizer(backbone / TOKENIZER_FILE))
    read = reader.senses([tuple(tagged[:4]), tuple(tagged[4:])])
    assert len(read.pairs) == 6 + 10
    assert [tagged[row].usage for row in read.rows] == [u for p in read.pairs for u in p.usages]


@settings(derandomize=True, max_examples=50)
@given(st.integers(), st.lists(st.text("amnuåешт", min_size=1, max_size=9), min_size=1, max_size=6))
def test_misread_words_keep_their_places(seed, words):
    ends = np.cumsum([len(word) + 1 for word in words]) - 1
    spans = tuple((end - len(word), end) for word, end in zip(words, ends, strict=True))
    clean = Excerpt(" ".join(words), spans, tuple(words))
    spoilt = misread(clean, 0.5, random.Random(seed))
    assert [spoilt.text[a:b] for a, b in spoilt.spans] == spoilt.text.split(" ")
    assert misread(clean, 0, random.Random(seed)) == clean


def test_the_loss_compares_cosines_and_not_coordinates():
    torch.manual_seed(0)
    teacher = nn.functional.normalize(torch.randn(6, 8))
    turned, lemmas = teacher @ torch.linalg.qr(torch.randn(8, 8)).Q, list("aabbcd")
    assert distillation_loss(turned, teacher, lemmas) == pytest.approx(0, abs=1e-9)
    assert distillation_loss(turned.roll(1, 0), teacher, lemmas) > 0.1


def test_each_word_of_a_whole_text_gets_its_own_pieces(backbone):
    window = SpanTokenizer(backbone / TOKENIZER_FILE).whole("the ox, bank", [(4, 6), (8, 12)])
    assert window.targets == ((2, 4), (5, 6))  # the, a bare word start, o, x, the comma, bank


@pytest.mark.parametrize("in_int8", [False, True])
def test_a_frozen_matrix_gives_the_output_and_gradient_of_a_plain_one(in_int8):
    if in_int8 and not can_run("int8"):
        pytest.skip("this processor has no int8")
    torch.manual_seed(0)
    linear, rows, slope = nn.Linear(64, 96), torch.randn(32, 64), torch.randn(32, 96)
    results = []
    for layer in (linear, FrozenLinear(linear, rows if in_int8 else None)):
        output = layer(rows.requires_grad_())
        results.append((output.detach(), *torch.autograd.grad(output, rows, slope)))
        rows = rows.detach()
    for exact, ours in zip(*results, strict=True):
        assert (ours - exact).norm() / exact.norm() < (0.02 if in_int8 else 1e-5)


def test_the_tags_of_the_public_corpus_mark_their_words(public_data):
    tagged = list(islice(noad_senses(public_data), 2000))
    forms = [each.usage.text[each.usage.start : each.usage.end].lower() for each in tagged]
    alike = sum(form[:2] == each.word[:2] for form, each in zip(forms, tagged, strict=True))
    assert alike > 0.85 * len(tagged)


@pytest.mark.slow
def test_a_public_text_teaches_no_dev_word(public_data, backbone):
    held_out = held_out_words(public_data, "no")
    assert {"mening", "tro"} <= held_out
    tokenizer = SpanTokenizer(backbone / TOKENIZER_FILE)
    sampler = GroupSampler(lambda: public_data, 0, tokenizer, ["Hjem"])
    (groups,) = sampler.excerpts({"eltec-no": 300})
    taught = {e.text[a:b].lower() for group in groups for e in group for a, b in e.spans}
    assert "hus" in taught
    assert not taught & {*held_out, "hjem", "meningen"}
