import json

import pytest

from lexshift.training import cosimlex
from lexshift.training.datasets import rushifteval_pairs
from lexshift.training.metrics import estimate, spearman
from lexshift.training.rushifteval import evaluate_part
from tiny import context_recipe


def test_an_interval_surrounds_its_figure_and_repeats():
    predicted, gold = [1, 3, 2, 5, 4, 7, 6, 9, 8, 10], range(1, 11)
    result = estimate(spearman, predicted, gold)
    assert result.value == pytest.approx(1 - 6 * 8 / (10 * 99))
    assert result.low < result.value < result.high
    assert result == estimate(spearman, predicted, gold)


@pytest.mark.parametrize("part", ["p12", "p23", "p13"])
def test_the_annotators_own_scores_rebuild_the_gold_ranking(public_data, part):
    labels = [pair.label for pair in rushifteval_pairs(public_data, "test", part)]
    result = evaluate_part(public_data, "test", part, lambda pairs: labels)
    assert (result.words, result.sentence_spearman) == (99, pytest.approx(1))
    assert result.word_spearman.value > 0.99


def test_eval_reports_each_part_and_their_mean(lexshift, public_data, tiny):
    options = ("--split", "dev", "--data", public_data, "--model", tiny.folder, "--format", "json")
    *parts, mean = json.loads(lexshift("eval", "rushifteval", *options)[1])["results"]
    assert [(row["part"], row["words"]) for row in parts] == [("p12", 12), ("p23", 12), ("p13", 12)]
    assert mean["word_spearman"] == pytest.approx(sum(row["word_spearman"] for row in parts) / 3)


def test_the_cosimlex_metrics_against_worked_values():
    gold = [(1, 2), (5, 3), (4, 6)]  # changes of 1, -2 and 2
    assert cosimlex.subtask1([(0, 2), (0, -1), (0, 2)], gold) == pytest.approx(8 / 9)
    assert cosimlex.subtask1([(0, 11), (0, 8), (0, 12)], gold) < 0.4  # Pearson's r would be 1
    pearson = 122.5 / (17.5 * 894.8333) ** 0.5
    squares = [(1, 4), (25, 9), (16, 36)]
    assert cosimlex.subtask2(squares, gold) == pytest.approx(2 * pearson / (pearson + 1))


def test_cosimlex_is_read_whole_with_each_word_in_its_place(public_data):
    sets = {name: cosimlex.read_cosimlex(public_data, name) for name in cosimlex.LANGUAGES}
    sizes = {name: len(each.contexts) for name, each in sets.items()}
    assert sizes == {"en": 340, "hr": 112, "fi": 24, "sl": 111}
    first, _ = sets["en"].contexts[0]
    assert first.word1 > first.word2
    assert first.text[slice(*first.word1)] == "absence"


def test_eval_gives_both_subtasks_for_each_blend(
    lexshift, public_data, tmp_path, data, tiny, tiny_bert
):
    wide = ("passage_tokens = 40", "passage_tokens = 998")
    recipe = context_recipe(tmp_path, tiny_bert.manifest.backbone.name, [tiny.folder], edit=wide)
    assert lexshift("train", recipe, "--data", data, "--out", tmp_path / "wide")[0] == 0
    options = ("--data", public_data, "--model", tmp_path / "wide", "--format", "json")
    blends = ("--blend", "cosine", "--blend", "euclidean")
    rows = json.loads(lexshift("eval", "cosimlex", "--part", "fi", *blends, *options)[1])["results"]
    assert [(row["blend"], row["items"]) for row in rows] == [("cosine", 24), ("euclidean", 24)]
    assert all(row["subtask1_low"] < row["subtask1"] < row["subtask1_high"] for row in rows)
    assert rows[0]["subtask2"] != rows[1]["subtask2"]
