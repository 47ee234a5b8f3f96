"""Training on a tiny backbone, and what the shipped recipe draws from the public data."""

import math
from statistics import fmean

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lexshift.client import Client
from lexshift.gateway.in_process import InProcessBackend
from lexshift.gateway.server import Settings, private_gateway
from lexshift.models.bundle import Bundle, find_bundle
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.scoring.batch import Batch
from lexshift.scoring.errors import InputError
from lexshift.scoring.tokens import TokenSequence
from lexshift.training import trainer
from lexshift.training.calibrate import fit_calibration
from lexshift.training.curriculum import draw_curriculum
from lexshift.training.datasets import RUSHIFTEVAL_PARTS, rushifteval_pairs
from lexshift.training.losses import ranking_loss
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train
from support import judged_pairs, scores_of

RECIPE = """
name = "learnt"
description = "a test"
seed = 0
backbone = {{ name = '{backbone}' }}
architecture = {{ kind = "{kind}", layers = 2, side_tokens = 8 }}
adapter = {{ first_layer = 1, rank = 4, scale = 2.0 }}
phases = [{{ mcl-wic-english = 480 }}]
calibration = {{ mcl-wic-english = 120 }}

[optimiser]
batch_pairs = 16
learning_rate = 1e-2
warmup_steps = 2
weight_decay = 0.0
max_gradient_norm = 1.0
ranking_sharpness = 10.0
"""


@pytest.fixture
def recipe_file(tmp_path, backbone):
    def write(kind="bi-encoder", edit=("", "")):
        path = tmp_path / "recipe.toml"
        path.write_text(RECIPE.format(backbone=backbone, kind=kind).replace(*edit))
        return str(path)

    return write


@pytest.mark.parametrize("kind", ["bi-encoder", "cross-encoder"])
def test_a_trained_bundle_serves_what_it_learnt(lexshift, recipe_file, data, tmp_path, kind):
    assert lexshift("train", recipe_file(kind), "--data", data, "--out", tmp_path / "out")[0] == 0
    offered = Settings([Bundle.open(tmp_path / "out")], InProcessBackend)
    with private_gateway(offered) as address, Client(address) as client:
        same, different = (
            scores_of(
                client.score_pairs(
                    [pair for *pair, label in judged_pairs(40, seed=7) if label == wanted],
                    model="learnt",
                )
            )
            for wanted in (True, False)
        )
    assert fmean(same) > 3
    assert fmean(different) < 2


def test_merged_adapters_give_what_training_gave(recipe_file, tmp_path):
    recipe = load_recipe(recipe_file())
    batch = Batch.pack([TokenSequence((0, 5 + n, 6, 7 + n, 2), ((2, 3),)) for n in range(8)])
    learner = trainer.Trainer(recipe, Placement("cpu", "fp32"))
    learner.fit([(batch, [1, 4, 2, 3])] * 10, tmp_path / "checkpoint")
    served = Network(trainer.Backbone(recipe.backbone), recipe.architecture).eval()
    assert np.abs(served.infer(batch) - learner.network.infer(batch)).max() > 0.1
    served.merge(learner.bundle_weights(), recipe.adapter.scale)
    np.testing.assert_allclose(served.infer(batch), learner.network.infer(batch), atol=5e-3)


def test_a_resumed_run_equals_an_unbroken_one(recipe_file, data, tmp_path, monkeypatch):
    recipe = load_recipe(recipe_file())
    unbroken = train(recipe, data, tmp_path / "unbroken")
    steps = []

    def interrupted_once(*arguments):
        steps.append(None)
        if len(steps) == 15:
            raise KeyboardInterrupt
        return ranking_loss(*arguments)

    monkeypatch.setattr(trainer, "ranking_loss", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train(recipe, data, tmp_path / "resumed")
    assert train(recipe, data, tmp_path / "resumed").revision == unbroken.revision
    assert len(steps) == 15 + 20
    with pytest.raises(InputError, match="already holds a bundle"):
        train(recipe, data, tmp_path / "resumed")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("learning_rate", "lerning_rate"), "optimiser.lerning_rate: Extra"),
        (("mcl-wic-english = 480", "rushifteval = 9"), "unknown data set"),
        (("480", "4800"), "asks for 4800 pairs of mcl-wic-english, but 600"),
        (("seed = 0", "seed ="), "not TOML"),
    ],
)
def test_a_bad_recipe_is_named(recipe_file, data, tmp_path, edit, message):
    with pytest.raises(InputError, match=message):
        train(load_recipe(recipe_file(edit=edit)), data, tmp_path / "out")


def test_the_ranking_loss_against_a_worked_value():
    loss = ranking_loss(torch.tensor([0.5, 0.6, 0.1]), torch.tensor([4.0, 2.0, 2.0]), 10)
    assert loss.item() == pytest.approx((math.log1p(math.exp(1)) + math.log1p(math.exp(-4))) / 2)
    assert ranking_loss(torch.tensor([0.5, 0.6]), torch.tensor([3.0, 3.0]), 10) == 0


@given(st.integers(0, 999), st.integers(200, 900))
def test_calibration_rises_and_recovers_a_line(seed, count):
    generator = np.random.default_rng(seed)
    similarities = generator.uniform(0, 1, count)
    labels = 1.5 + 2 * similarities + generator.uniform(-0.5, 0.5, count)
    calibration = fit_calibration(similarities, labels)
    assert (np.diff(calibration.scores) > 0).all()
    assert calibration.apply(np.array([0.3, 0.7])) == pytest.approx([2.1, 2.9], abs=0.2)


def test_base_comes_from_its_recipe_and_saw_nothing_of_the_test_set(public_data):
    recipe, manifest = load_recipe("base"), find_bundle("base").manifest
    curriculum = draw_curriculum(recipe, public_data)
    assert (manifest.backbone, manifest.architecture) == (recipe.backbone, recipe.architecture)
    assert manifest.training_data == curriculum.sources
    seen = curriculum.training + curriculum.calibration
    test = [p for part in RUSHIFTEVAL_PARTS for p in rushifteval_pairs(public_data, "test", part)]
    assert len({pair.word for pair in test}) == 99
    assert not {pair.word for pair in seen} & {pair.word for pair in test}
    assert not {(p.first, p.second) for p in seen} & {(p.first, p.second) for p in test}
