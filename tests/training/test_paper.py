"""DeepMistake's parts against worked values, and what the shipped models were trained on."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from helpers.tiny_models import pair_recipe
from lexshift.models.backbone import Backbone
from lexshift.models.bundle import find_bundle
from lexshift.models.heads import PairHead
from lexshift.models.manifest import BackboneSource, CrossHead
from lexshift.models.network import Network
from lexshift.scoring.calibration import Calibration
from lexshift.scoring.word_scoring import WordScoring
from lexshift.text.usage import Usage
from lexshift.training.ablations import Scale, figure_recipes
from lexshift.training.calibrate import calibrate, fit_calibration
from lexshift.training.curriculum import draw_curriculum
from lexshift.training.data.corpora import TEXT_CORPORA
from lexshift.training.data.judged import JudgedPair
from lexshift.training.data.sets import DATA_SETS
from lexshift.training.evaluation.benchmarks import BENCHMARKS
from lexshift.training.losses import has_target, stage_loss
from lexshift.training.optimiser import make_optimiser
from lexshift.training.pair_sampler import pooled
from lexshift.training.recipe import Stage, load_recipe, shipped_recipes

USAGE = Usage("bank", 0, 4)


def judged(*labels):
    return [
        JudgedPair.same_or_not("", USAGE, USAGE, label)
        if isinstance(label, bool)
        else JudgedPair("", USAGE, USAGE, label)
        for label in labels
    ]


def stage(loss, **more):
    return Stage(data={"wic": 1}, loss=loss, **more)


@pytest.mark.parametrize(
    ("combination", "expected"),
    [
        ("concat", [3, 4, 0, 2]),
        ("comb_dmn", [3, 2, 0, 0.8]),
        ("dist_l1", [5]),
        ("dist_l1ndotn", [0.8, 0.8]),
    ],
)
def test_the_combinations(combination, expected):
    head = PairHead(2, CrossHead(combination=combination))
    combined = head.combine(torch.tensor([[3.0, 4]]), torch.tensor([[0.0, 2]]))
    assert combined[0].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("loss", "scores", "labels", "expected"),
    [
        ("mse", [2, 3], [1, 3.5], (1 + 0.25) / 2),
        ("mse+", [1.2, 2.5, 2.0, 4.5, 2], [False, False, True, True, 3], (0.25 + 1 + 0.25 + 1) / 5),
        ("ce", [2.5 + math.log(3)] * 2, [3, 2.9], (math.log(4 / 3) + math.log(4)) / 2),
        ("ranking", [0.5, 0.6, 0.1], [4, 2, 2], math.log((1 + math.e) * (1 + math.exp(-4))) / 2),
        ("ranking", [0.9, 0.1, 0.5], [True, 4, True], 0),  # "same" may be a 4
    ],
)
def test_the_losses(loss, scores, labels, expected):
    value = stage_loss(torch.tensor(scores) - 2.5, judged(*labels), stage(loss))
    assert value.item() == pytest.approx(expected, abs=1e-5)


def test_the_two_binarisations():
    pairs = judged(2, 2.2, 2.8, 3)
    assert [has_target(pair, stage("ce")) for pair in pairs] == [True, False, False, True]
    assert all(has_target(pair, stage("ce", negatives="below-3")) for pair in pairs)


def test_the_word_scorings():
    scores = np.array([1.0, 2, 2, 3, 4])
    features = ("mean", "lower-quartile", "median", "upper-quartile")
    assert WordScoring().apply([scores]) == 2.4
    linear = WordScoring(features=features, weights=(1, 10, 100, 1000), intercept=0.5)
    assert linear.apply([scores]) == pytest.approx(2.4 + 20 + 200 + 3000 + 0.5)
    steps = Calibration(similarities=(2, 3), scores=(1, 4))
    assert WordScoring(remap=steps).apply([scores]) == pytest.approx(11 / 5)
    two = WordScoring(partners={"b": "r"}, features=("mean", "median"), weights=(1, 0, 0, 10))
    assert two.apply([scores, np.array([4.0, 3, 1])]) == pytest.approx(32.4)


@given(st.integers(0, 999), st.integers(200, 900))
def test_calibration_rises_and_recovers_a_line(seed, count):
    generator = np.random.default_rng(seed)
    similarities = generator.uniform(0, 1, count)
    labels = 1.5 + 2 * similarities + generator.uniform(-0.5, 0.5, count)
    calibration = fit_calibration(similarities, labels)
    assert (np.diff(calibration.scores) > 0).all()
    assert calibration.apply(np.array([0.3, 0.7])) == pytest.approx([2.1, 2.9], abs=0.2)


def test_binary_pairs_decide_where_the_scale_crosses_its_middle():
    graded, binary = np.linspace(0, 1, 400), np.linspace(0.4, 1, 400)
    pairs = judged(*(1 + 3 * graded), *(binary > 0.7).tolist())
    line = calibrate(np.concatenate([graded, binary]), pairs, is_cosine=True)
    assert line.apply(np.array([-1, 0.35, 0.7, 1])) == pytest.approx([1, 1.75, 2.5, 4], abs=0.01)


@pytest.mark.slow
def test_the_splits_have_the_papers_sizes(public_data):
    sizes = {name: len(list(each.read(public_data))) for name, each in DATA_SETS.items()}
    parts = ("english", "others", "trial", "russian", "english-dev", "others-dev")
    assert [sizes[f"mcl-wic-{part}"] for part in parts] == [8000, 2800, 72, 1708, 1000, 1200]
    assert len(DATA_SETS["rusemshift-train"].read_words(public_data)) == 70


def test_every_scheme_of_table_1_is_a_recipe():
    def letters(stage):
        sets = {"mcl-wic-others": "MCL", "rusemshift-train": "RSS", "mcl-wic-russian": "ru"}
        return "+".join(sets[name] for name in stage.data if name in sets) or "en"

    recipes = {name: load_recipe(name) for name in shipped_recipes()}
    schemes = {
        " ".join(f"{letters(each)}:{each.loss}" for each in recipe.stages)
        for name, recipe in recipes.items()
        if name.startswith("paper/")
    }
    second = ("ru:ce", "RSS:mse", "RSS:ce", "RSS+ru:mse+", "RSS+ru:ce")
    assert schemes == {"MCL:ce", "en:ce", "ru:ce", "RSS:mse", *(f"MCL:ce {s}" for s in second)}


def test_the_papers_optimiser_is_that_of_its_code(backbone):
    """Which exempts every tensor whose name holds "bias" or "LayerNorm.weight"."""
    recipe = load_recipe("paper/best", {"architecture": {"layers": 2}})
    network = Network(Backbone(BackboneSource(name=str(backbone))), recipe.architecture)
    groups = make_optimiser(network.requires_grad_(True), recipe.optimiser).param_groups
    decay = {id(each): group["weight_decay"] for group in groups for each in group["params"]}
    for name, parameter in network.named_parameters():
        assert decay[id(parameter)] == (0 if name.endswith(("bias", "_norm.weight")) else 0.1), name
    assert {group["eps"] for group in groups} == {1e-6}
    schemes = [name for name in shipped_recipes() if name.startswith("paper/")]
    assert {load_recipe(name).optimiser for name in schemes} == {recipe.optimiser}


@pytest.mark.slow
def test_ablate_trains_and_measures_on_any_backbone(lexshift, public_data, backbone, tmp_path):
    like = pair_recipe(tmp_path, backbone)
    scale = Scale(BackboneSource(name=str(backbone)), like, None, 1)
    for figure, count in ((1, 10), (2, 9)):
        recipes = dict(figure_recipes(figure, scale, lambda: public_data))
        assert len({(each.architecture, str(each.stages)) for each in recipes.values()}) == count
    options = ("--like", like, "--max-pairs", 32, "--max-epochs", 1, "--data", public_data)
    options += ("--figure", 3, "--backbone", backbone, "--format", "json")
    rows = json.loads(lexshift("ablate", "--out", tmp_path / "out", *options)[1])["results"]
    assert (
        " ".join(row["setting"] for row in rows) == "mean isoreg linreg linreg-star linreg-sampled"
    )
    assert len({row["word_spearman"] for row in rows}) > 2
    assert (tmp_path / "out/figure3.png").exists()


@pytest.fixture(scope="module")
def test_pairs(public_data):
    return {
        name: [
            pair
            for part in BENCHMARKS[name].parts
            for pair in BENCHMARKS[name].read(lambda: public_data, "test", part).pairs
        ]
        for name in ("rushifteval", "mcl-wic", "dwug-en")
    }


@pytest.fixture(scope="module")
def test_prints(test_pairs):
    return {pair.fingerprint for pairs in test_pairs.values() for pair in pairs}


@pytest.mark.parametrize("name", ["base", "large", "deepmistake"])
@pytest.mark.slow
def test_a_shipped_model_comes_from_its_recipe_and_saw_no_test_data(
    public_data, xlmr_tokenizer, test_pairs, test_prints, name
):
    recipe, bundle = load_recipe(name), find_bundle(name)
    manifest, texts = bundle.manifest, {}
    for stage in recipe.stages:
        texts |= stage.distillation.text if stage.distillation else {}
    # Cutting the excerpts takes minutes, and they have no judgments, so they are only counted.
    read = {each.name: each.pairs for each in manifest.training_data if each.name in TEXT_CORPORA}
    assert read == pytest.approx({text: 15 * groups for text, groups in texts.items()}, rel=1e-3)
    stages = [stage.model_copy(update={"distillation": None}) for stage in recipe.stages]
    ancestor = next(iter(recipe.ancestors), None)
    judged = recipe.model_copy(update={"stages": stages, "start_from": ancestor})
    curriculum = draw_curriculum(judged, lambda: public_data, xlmr_tokenizer)
    assert manifest.backbone == recipe.backbone
    assert manifest.architecture == recipe.served_architecture
    assert tuple(s for s in manifest.training_data if s.name not in texts) == curriculum.sources
    inherited = set().union(*(find_bundle(each).seen_pairs() for each in recipe.ancestors))
    assert bundle.seen_pairs() == inherited | {pair.fingerprint for pair in curriculum.training}

    used = curriculum.training + pooled(curriculum.calibration)
    used += [pair for word in curriculum.words for pair in word.pairs]
    test_words = {pair.word for pair in test_pairs["rushifteval"]}
    assert len(test_words) == 99
    assert not {pair.word.lower().replace("ё", "е") for pair in used} & test_words
    assert not {pair.fingerprint for pair in used} & test_prints
    assert (bundle.folder / "README.md").read_text().count(bundle.revision) == 1


def test_a_pair_is_known_again_when_swapped_or_respelt():
    pair = JudgedPair("", Usage("The ﬁle  is here", 4, 7), Usage("a file", 2, 6), 4)
    again = JudgedPair("x", Usage("A file", 2, 6), Usage("The file is here", 4, 8), 1)
    assert pair.fingerprint == again.fingerprint
    assert pair.fingerprint != replace(again, first=Usage("A file", 0, 1)).fingerprint


def test_a_cross_encoders_scale_has_no_ties_at_its_ends():
    outputs = np.linspace(-1, 1, 100)
    line = calibrate(outputs, judged(*(2.5 + outputs)), is_cosine=False)
    assert line.apply(outputs) == pytest.approx(2.5 + outputs, abs=1e-4)
