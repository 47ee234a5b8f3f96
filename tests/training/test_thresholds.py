"""Trials with real senses, and the threshold that a recipe fits on them."""

import random
import shutil
from collections import Counter

import pytest

from benchmarks.answers import judged, planted
from helpers.calling import serving
from helpers.corpora import topic_sentence
from helpers.tiny_models import pair_recipe
from helpers.usages import MONEY, RIVER
from lexshift.client import Client
from lexshift.models.bundle import THRESHOLDS_FILE, Bundle, find_bundle
from lexshift.scoring.verdict import Thresholds
from lexshift.text.errors import InputError, SetupError
from lexshift.text.usage import Usage
from lexshift.training import threshold_fit
from lexshift.training.data.diachronic import DIACHRONIC_SETS
from lexshift.training.data.usage_graphs import GraphWord
from lexshift.training.evaluation.planting import Planter
from lexshift.training.packaging import write_thresholds
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train


def texts(topic, count, seed=0):
    generator = random.Random(seed)
    return [topic_sentence(generator, "bank", topic) for _ in range(count)]


def graph_word(*counts, graded_change=0.0):
    """From each period's numbers of usages by the river and about money."""
    periods, senses = {}, {}
    for period, sizes in enumerate(counts):
        periods[str(period)] = own = {}
        for sense, topic, size in zip(("river", "money"), (RIVER, MONEY), sizes, strict=True):
            for number, text in enumerate(texts(topic, size, period)):
                name, start = f"{period} {sense} {number}", text.index("bank")
                own[name], senses[name] = Usage(text, start, start + 4, name), sense
    changed = graded_change > 0.5
    return GraphWord(
        "bank_nn", periods, [], [], None, graded_change, senses, changed, changed, changed
    )


def makeup(trials):
    """Counts each period's usages by their real period and sense."""
    (trial,) = trials
    return [Counter(usage.document.rpartition(" ")[0] for usage in own) for own in trial.samples]


def test_trials_keep_each_usage_in_its_period_and_have_the_stated_shares():
    planter = Planter(graph_word((70, 8), (50, 40)), seed=0)
    assert makeup(planter.one_sense()) == [{"0 river": 40}, {"1 river": 40}]
    assert makeup(planter.second_sense(0.3)) == [{"0 river": 40}, {"1 river": 28, "1 money": 12}]
    assert makeup(planter.equal_shares()) == [{f"{n} river": 8, f"{n} money": 8} for n in (0, 1)]
    assert [own["1 money"] for own in makeup(planter.step(4, 0.4))] == [0, 0, 0, 0, 8, 8]
    rare = Planter(graph_word((19, 0), (50, 3)), seed=0)
    assert not [
        *rare.one_sense(),
        *rare.second_sense(0.3),
        *rare.equal_shares(),
        *rare.step(2, 0.4),
    ]


def test_the_threshold_is_the_lowest_that_a_tenth_of_the_stable_trials_reach():
    drifts = [[0, 0, 0, 0, word / 100] for word in range(1, 21)]
    assert threshold_fit.lowest_sound_threshold(drifts) == 0.101
    with pytest.raises(InputError, match="need 20 words"):
        threshold_fit.lowest_sound_threshold([*drifts[1:], []])


@pytest.mark.slow
def test_a_recipe_stores_the_thresholds_that_it_fits(tmp_path, backbone, data, monkeypatch):
    monkeypatch.setitem(DIACHRONIC_SETS, "dwug-en", lambda _: [graph_word((20, 0), (20, 0))])
    monkeypatch.setattr(threshold_fit, "_MIN_WORDS", 1)
    edit = "seed = 0", "seed = 0\nthresholds = { data = 'dwug-en' }"
    recipe = load_recipe(pair_recipe(tmp_path, backbone, "bi-encoder", edit))
    bundle = train(recipe, lambda: data, tmp_path / "out").bundle
    assert (
        bundle.thresholds == Bundle.open(bundle.folder).thresholds == Thresholds(min_change=0.001)
    )


@pytest.mark.slow
def test_a_bundles_thresholds_decide_its_verdicts_but_not_its_revision(learnt, tmp_path):
    folder = shutil.copytree(learnt.folder, tmp_path / "strict")
    write_thresholds(Thresholds(min_change=0.9), folder)
    strict = Bundle.open(folder)
    assert (strict.revision, learnt.thresholds) == (learnt.revision, Thresholds())
    periods = {"a": texts(RIVER, 20), "b": texts(RIVER, 10, 1) + texts(MONEY, 10)}
    for bundle, verdict in ((learnt, "changed"), (strict, "ordinary drift")):
        with serving(bundle) as client:
            word = client.word_change("bank", periods, model="learnt")
        assert (word.verdict, word.method.change_threshold) == (
            verdict,
            bundle.thresholds.min_change,
        )
    (folder / THRESHOLDS_FILE).write_text('{"min_change": 7}')
    with pytest.raises(SetupError, match="damaged: min_change"):
        Bundle.open(folder)


def test_the_default_model_has_fitted_thresholds():
    assert (find_bundle("base").folder / THRESHOLDS_FILE).exists()


@pytest.mark.slow
def test_the_benchmark_finds_a_good_model_right(learnt, capsys, monkeypatch):
    monkeypatch.setattr(planted, "SEEDS", [0])
    words = [graph_word((80, 0), (50, 30), graded_change=0.6), graph_word((50, 30), (50, 30))]
    with (
        serving(learnt, cache_bytes=2**26) as served,
        Client(served._address, model="learnt") as client,
    ):
        judged.report_words(client, "made up", words)
        judged.report_examples(client, words)
        planted.report(client, words)
    printed = capsys.readouterr().out
    assert "change against graded change: 1.000" in printed
    assert "balanced accuracy 1.000, F1 1.000" in printed
    assert "on 2 words: balanced accuracy 1.000" in printed
    assert "one sense in both periods: changed in 0.0% of 2 trials" in printed
    assert "30% of one period: changed in 100.0% of 2 trials" in printed
