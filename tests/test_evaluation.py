import json

import pytest

from lexshift.training.datasets import rushifteval_pairs
from lexshift.training.metrics import estimate, spearman
from lexshift.training.rushifteval import evaluate_part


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
