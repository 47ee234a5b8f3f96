import csv
import json
import shutil

import pytest

from helpers.tiny_models import context_recipe
from lexshift.training.evaluation import cosimlex
from lexshift.training.evaluation.analysis import annotator_agreement, serious_errors
from lexshift.training.evaluation.benchmarks import BENCHMARKS
from lexshift.training.evaluation.estimates import part_estimates, score_annotated
from lexshift.training.evaluation.plots import is_plot
from lexshift.training.metrics import estimate, spearman


def test_an_interval_surrounds_its_figure_and_repeats():
    predicted, gold = [1, 3, 2, 5, 4, 7, 6, 9, 8, 10], range(1, 11)
    result = estimate(spearman, predicted, gold)
    assert result.value == pytest.approx(1 - 6 * 8 / (10 * 99))
    assert result.low < result.value < result.high
    assert result == estimate(spearman, predicted, gold)


class Annotators:
    """A model that knows the judgments, but for the words that it is wrong about."""

    def __init__(self, part, wrong=()):
        self.scores = {p.usages: 5 - p.label if p.word in wrong else p.label for p in part.pairs}

    def score_pairs(self, pairs):
        return [self.scores[pair] for pair in pairs]


def rushifteval(public_data, part):
    return BENCHMARKS["rushifteval"].read(lambda: public_data, "test", part)


@pytest.mark.parametrize("name", ["p12", "p23", "p13"])
@pytest.mark.slow
def test_the_annotators_own_scores_rebuild_the_gold_ranking(public_data, name):
    part = rushifteval(public_data, name)
    row = part_estimates(score_annotated(part, Annotators(part)))
    assert (row["words"], row["same_found"], row["different_found"]) == (99, 1, 1)
    assert min(row["word_spearman"], row["sentence_spearman"]) > 0.99


def test_annotators_agree_as_in_the_papers_table_6(public_data):
    rows = list(annotator_agreement(rushifteval(public_data, "p13")))
    assert [row["word_spearman"] for row in rows] == pytest.approx([0.959, 0.948, 0.959], abs=0.005)
    pairs = [row["sentence_spearman"] for row in rows]
    assert pairs == pytest.approx([0.628, 0.605, 0.616], abs=0.005)


@pytest.mark.slow
def test_the_error_analysis_names_the_misranked_word_and_its_worst_pairs(public_data):
    part = rushifteval(public_data, "p13")
    stable = max(part.words, key=lambda word: word.compare).word
    rows = list(serious_errors(score_annotated(part, Annotators(part, {stable}))))
    assert [(row["word"], row["score"], row["judgment"]) for row in rows] == [(stable, 1, 4)] * 7
    assert rows[0]["rank_gap"] == -98


@pytest.mark.slow
def test_eval_reports_each_part_and_their_mean(lexshift, public_data, tiny):
    options = ("--split", "dev", "--data", public_data, "--model", tiny.folder, "--format", "json")
    *parts, mean = json.loads(lexshift("eval", "rushifteval", *options)[1])["results"]
    assert [(row["part"], row["words"]) for row in parts] == [("p12", 12), ("p23", 12), ("p13", 12)]
    assert mean["word_spearman"] == pytest.approx(sum(row["word_spearman"] for row in parts) / 3)
    assert mean["word_spearman_low"] < mean["word_spearman"] < mean["word_spearman_high"]


@pytest.mark.slow
def test_eval_reads_the_held_out_rows_of_mcl_wic(lexshift, public_data, tiny):
    options = ("--part", "fr", "--data", public_data, "--model", tiny.folder, "--format", "json")
    (row,) = json.loads(lexshift("eval", "mcl-wic", "--split", "dev", *options)[1])["results"]
    assert row["judged_pairs"] == 300
    assert row["different_found"] < row["accuracy"] < row["same_found"]  # it calls most pairs alike


@pytest.mark.slow
def test_eval_takes_any_usage_graphs_and_plots_their_curves(lexshift, graphs, tiny, tmp_path):
    modes = ("--pairs", "annotated", "--pairs", "anew", "--humans", "--curves", tmp_path)
    status, out, notes = lexshift(
        "eval", graphs, "--model", tiny.folder, *modes, "--format", "json"
    )
    annotated, anew, *humans = json.loads(out)["results"]
    assert (status, annotated["words"], len(humans)) == (0, 12, 2)
    assert min(annotated["word_spearman"], anew["word_spearman"], anew["graded_spearman"]) > 0.7
    assert "paired again" in notes
    points = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    sizes = [point for point in points if point["curve"] == "pairs"]
    assert float(sizes[0]["word_spearman"]) < float(sizes[-1]["word_spearman"])
    assert float(sizes[0]["spread"]) > float(sizes[-1]["spread"])
    assert {point["curve"] for point in points} == {"pairs", "shortest", "longest", "both"}
    assert is_plot((tmp_path / "curves.png").read_bytes())


@pytest.mark.slow
def test_eval_refuses_a_set_that_the_bundle_was_trained_on(lexshift, public_data):
    status, out, notes = lexshift("eval", "rusemshift", "--data", public_data)
    assert (status, out) == (1, "")
    assert "'base' was trained on 2,115 of the 2,115 pairs of rusemshift dev1" in notes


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


@pytest.mark.slow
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


def test_a_word_scoring_is_not_measured_where_it_was_fitted(lexshift, public_data):
    options = ("--part", "dev2", "--word-scoring", "linreg", "--data", public_data)
    assert "were fitted on rusemshift-dev2" in lexshift("eval", "rusemshift", *options)[2]


@pytest.mark.slow
def test_eval_replaces_its_own_error_table_and_no_other_file(lexshift, graphs, tiny, tmp_path):
    table = tmp_path / "errors.csv"
    command = ("eval", graphs, "--model", tiny.folder, "--pairs", "annotated", "--errors", table)
    assert [lexshift(*command)[0], lexshift(*command)[0]] == [0, 0]
    table.write_text("my,notes")
    assert "did not write it" in lexshift(*command)[2]
    assert table.read_text() == "my,notes"


def test_a_bad_span_in_a_graph_is_named(lexshift, graphs, tiny, tmp_path):
    uses = shutil.copytree(graphs, tmp_path / "graphs") / "data/word3/uses.csv"
    uses.write_text(uses.read_text() + "\n1\tlast\tA bank.\t2:60")
    assert (
        "word3: last.end (60) is past"
        in lexshift("eval", uses.parents[2], "--model", tiny.folder)[2]
    )
