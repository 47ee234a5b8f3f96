"""Training on a tiny backbone."""

import csv
import json
import os
import shutil
import socket
import subprocess
import sys
from statistics import fmean

import numpy as np
import pytest
import torch
from accelerate import Accelerator
from safetensors.torch import load_file, save_file

from helpers.calling import scores_of, serving
from helpers.tiny_models import pair_recipe
from helpers.usages import MONEY, RIVER, bank_usages, judged_pairs
from lexshift.models.backbone import TOKENIZER_FILE
from lexshift.models.bundle import Bundle
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer
from lexshift.text.usage import Usage
from lexshift.training import trainer
from lexshift.training.curriculum import draw_curriculum
from lexshift.training.data.judged import JudgedPair
from lexshift.training.export import export_model
from lexshift.training.losses import stage_loss
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train

FULL = [("adapter = ", "# "), ("1e-2", "2e-3, dropout = 0.05")]
UNCALIBRATED = ("calibration = ", "# ")
STOPPING = ('"ranking"', "'mse', epochs = 9, stopping = { metric = 'en-acc', patience = 2 }")
TWO_STAGES = (
    '{ loss = "ranking", data = { mcl-wic-english = 480 } }',
    "{ loss = 'ce', data = { mcl-wic-english = 240 }, swap = 'both' }, "
    "{ loss = 'mse+', data = { mcl-wic-english = 240 } }",
)
UNSEEN = judged_pairs(40, seed=7)


def served_scores(bundle):
    with serving(bundle) as client:
        return scores_of(client.score_pairs([pair[:2] for pair in UNSEEN], model=bundle.name))


def assert_has_learnt(folder):
    scores = list(zip(served_scores(Bundle.open(folder)), UNSEEN, strict=True))
    assert fmean(score for score, (*_, same) in scores if same) > 2.9
    assert fmean(score for score, (*_, same) in scores if not same) < 2.1


@pytest.mark.parametrize(
    ("kind", "edits"),
    [
        ("bi-encoder", []),
        ("bi-encoder", [("1e-2", "1e-2, int8 = true")]),
        ("bi-encoder", FULL),
        ("cross-encoder", [TWO_STAGES, UNCALIBRATED]),
        ("cross-encoder", [('"ranking"', '"ce", epochs = 3'), UNCALIBRATED]),
    ],
    ids=["adapters", "int8", "every weight", "two stages", "classifier"],
)
@pytest.mark.slow
def test_a_trained_bundle_serves_what_it_learnt(lexshift, backbone, data, tmp_path, kind, edits):
    recipe = pair_recipe(tmp_path, backbone, kind, *edits)
    assert lexshift("train", recipe, "--data", data, "--out", tmp_path / "out")[0] == 0
    assert_has_learnt(tmp_path / "out")


@pytest.mark.parametrize("edits", [[], FULL], ids=["adapters", "every weight"])
@pytest.mark.slow
def test_trained_exported_and_served_scores_agree(backbone, data, tmp_path, edits):
    both = ("side_tokens = 8", "side_tokens = 8, both_orders = true")
    recipe = load_recipe(pair_recipe(tmp_path, backbone, "cross-encoder", TWO_STAGES, both, *edits))
    tokenizer = SpanTokenizer(backbone / TOKENIZER_FILE)
    training = trainer.Trainer(recipe, tokenizer, Accelerator(cpu=True))
    (tmp_path / "out").mkdir()
    curriculum = draw_curriculum(recipe, lambda: data, tokenizer)
    training.fit(curriculum, tmp_path / "out/checkpoint.pt")
    pairs = [[Usage(**vars(usage)) for usage in pair[:2]] for pair in UNSEEN]
    with torch.no_grad():
        one, other = (
            training.learner(
                training.reader.pairs([JudgedPair("", *p[::order], 1) for p in pairs]).batch
            )[:, 0]
            for order in (1, -1)
        )

    bundle = train(recipe, lambda: data, tmp_path / "out").bundle  # from that checkpoint
    trained = bundle.manifest.calibration.apply(((one + other) / 2).numpy())
    export_model(bundle, tmp_path / "repository")
    exported = Bundle.open(tmp_path / "repository/learnt/1/bundle")
    assert np.ptp(trained) > 1
    assert served_scores(bundle) == pytest.approx(trained, abs=0.02)
    assert served_scores(exported) == served_scores(bundle)


@pytest.mark.slow
def test_a_resumed_run_equals_an_unbroken_one(backbone, data, tmp_path, monkeypatch):
    dropout = ("1e-2", "1e-2, dropout = 0.1")
    recipe = load_recipe(pair_recipe(tmp_path, backbone, "cross-encoder", TWO_STAGES, dropout))
    unbroken = train(recipe, lambda: data, tmp_path / "unbroken").bundle
    steps = []

    def interrupted(*arguments):
        steps.append(None)
        if len(steps) in (9, 38):
            raise KeyboardInterrupt
        return stage_loss(*arguments)

    monkeypatch.setattr(trainer, "stage_loss", interrupted)
    monkeypatch.setattr(trainer, "_SECONDS_PER_CHECKPOINT", 0)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            train(recipe, lambda: data, tmp_path / "resumed")
    with pytest.raises(InputError, match="another recipe"):
        train(recipe.model_copy(update={"seed": 1}), lambda: data, tmp_path / "resumed")
    assert train(recipe, lambda: data, tmp_path / "resumed").bundle.revision == unbroken.revision
    assert len(steps) == 30 + 15 + 2
    with pytest.raises(InputError, match="already holds a bundle"):
        train(recipe, lambda: data, tmp_path / "resumed")


@pytest.mark.slow
def test_runs_share_the_stages_that_they_have_in_common(
    lexshift, backbone, data, tmp_path, monkeypatch
):
    steps, backbone = [], shutil.copytree(backbone, tmp_path / "backbone")

    def counted(*arguments):
        steps.append(None)
        return stage_loss(*arguments)

    def run(name, *edits, flags=("--keep-stages", tmp_path / "stages")):
        steps.clear()
        recipe = pair_recipe(tmp_path, backbone, "cross-encoder", TWO_STAGES, *edits)
        assert lexshift("train", recipe, "--data", data, "--out", tmp_path / name, *flags)[0] == 0
        return len(steps), Bundle.open(tmp_path / name).revision

    monkeypatch.setattr(trainer, "stage_loss", counted)
    other_loss = ("mse+", "mse")
    assert run("first")[0] == 30 + 15
    assert run("both", ("side_tokens = 8", "side_tokens = 8, both_orders = true"))[0] == 0
    assert run("other-start", ("1e-2", "2e-2"))[0] == 30 + 15
    shared_steps, shared_revision = run("other-end", other_loss)
    assert shared_steps == 15
    assert run("alone", other_loss, flags=()) == (30 + 15, shared_revision)
    weights = load_file(backbone / "model.safetensors")
    save_file({name: 0.9 * each for name, each in weights.items()}, backbone / "model.safetensors")
    assert run("other-backbone")[0] == 30 + 15


@pytest.mark.parametrize(
    ("swap", "as_given", "swapped"),
    [
        ("swap = 'never'", [480], [0]),
        ("swap = 'never', pair_repeats = 2", [960], [0]),
        ("swap = 'both'", [480], [480]),
        ("swap = 'random'", range(200, 280), range(200, 280)),
    ],
)
@pytest.mark.slow
def test_a_stage_swaps_its_pairs(backbone, data, tmp_path, monkeypatch, swap, as_given, swapped):
    edit = ('"ranking"', f"'ce', {swap}")
    recipe = load_recipe(pair_recipe(tmp_path, backbone, "cross-encoder", edit))
    tokenizer, seen = SpanTokenizer(backbone / TOKENIZER_FILE), []
    curriculum = draw_curriculum(recipe, lambda: data, tokenizer)

    def watched(outputs, pairs, stage):
        seen.extend(pair.usages for pair in pairs)
        return stage_loss(outputs, pairs, stage)

    monkeypatch.setattr(trainer, "stage_loss", watched)
    trainer.Trainer(recipe, tokenizer, Accelerator(cpu=True)).fit(curriculum, tmp_path / "state")
    given = {pair.usages for pair in curriculum.training}
    assert sum(usages in given for usages in seen) in as_given
    assert sum(usages[::-1] in given for usages in seen) in swapped


@pytest.mark.slow
def test_early_stopping_keeps_the_best_weights(backbone, data, tmp_path, monkeypatch):
    figures, weights = iter([0.6, 0.9, 0.7, 0.8]), []

    def measure(self, dev):
        weights.append(self.learner.learnt()["head.standardise.running_mean"])
        return next(figures)

    monkeypatch.setattr(trainer.Trainer, "_measure", measure)
    recipe = load_recipe(pair_recipe(tmp_path, backbone, "bi-encoder", STOPPING))
    bundle = train(recipe, lambda: data, tmp_path / "out").bundle
    kept = load_file(bundle.folder / "weights.safetensors")["head.standardise.running_mean"]
    assert [torch.equal(each, kept) for each in weights] == [False, True, False, False]


@pytest.mark.slow
def test_two_processes_train_one_bundle(backbone, data, tmp_path):
    recipe = pair_recipe(
        tmp_path, backbone, "cross-encoder", STOPPING, ("epochs = 9", "epochs = 4")
    )
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu"]
    command += ["--num_processes", "2", "--main_process_ip", "127.0.0.1"]
    command += ["--main_process_port", str(port), "--module", "lexshift.cli", "train", recipe]
    run = subprocess.run(
        [*command, "--data", data, "--out", tmp_path / "out", "--keep-stages", tmp_path / "kept"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert run.returncode == 0, run.stderr
    assert run.stderr.count("wrote learnt") == 1
    assert "in 2 processes" in run.stderr
    assert len([*(tmp_path / "kept").iterdir()]) == 1
    assert_has_learnt(tmp_path / "out")


def write_judgments(path, pairs, same, different):
    with path.open("w", newline="") as file:
        rows = [("bank", a.text, b.text, same if alike else different) for a, b, alike in pairs]
        csv.writer(file, delimiter=";").writerows([("Word", "Text 1", "Text 2", "Label"), *rows])
    return path


@pytest.mark.slow
def test_own_pairs_need_no_public_data(lexshift, backbone, tmp_path, monkeypatch):
    monkeypatch.delenv("LEXSHIFT_DATA", raising=False)
    write_judgments(tmp_path / "mine.csv", judged_pairs(600, 0), "3,5", "1")
    recipe = pair_recipe(tmp_path, backbone, "bi-encoder", ("mcl-wic-english", "'mine.csv'"))
    child = tmp_path / "elsewhere/child.toml"
    child.parent.mkdir()
    child.write_text(f"extends = '{recipe}'")
    assert lexshift("train", child, "--out", tmp_path / "out")[0] == 0
    assert_has_learnt(tmp_path / "out")
    assert {each.name for each in Bundle.open(tmp_path / "out").manifest.training_data} == {
        "mine.csv"
    }


@pytest.mark.slow
def test_word_scorings_are_fitted_stored_and_chosen_by_the_call(
    lexshift, backbone, data, graphs, tiny, tmp_path
):
    fit = f"word_scoring = {{ data = '{graphs}', partners = ['{tiny.folder}'] }}\nstages"
    recipe = load_recipe(pair_recipe(tmp_path, backbone, "bi-encoder", ("stages", fit)))
    bundle = train(recipe, lambda: data, tmp_path / "out").bundle
    old, new = bank_usages(RIVER[:2], 12, 70), bank_usages(MONEY[:2], 6, 71)
    new += bank_usages(RIVER[:2], 6, 72)
    with serving(tiny, bundle) as client:
        names = client.list_models()[1].word_scorings
        changes = [
            client.word_change("bank", {"a": old, "b": new}, model="learnt", word_scoring=name)
            for name in names
        ]
        across = [(a, b) for a in old for b in new]
        own, other = (scores_of(client.score_pairs(across, model=m)) for m in ("learnt", "tiny"))
    scores = {name: c.comparisons[0].word_score for name, c in zip(names, changes, strict=True)}
    assert " ".join(names) == "mean isoreg linreg linreg-star linreg-sampled linreg-models"
    assert scores["mean"] == changes[0].comparisons[0].compare
    assert len(set(scores.values())) == 6
    # Half of the later usages are new, which its annotators would have put at about 2.6.
    assert list(scores.values()) == pytest.approx([2.6] * 6, abs=0.35)
    stored = bundle.manifest.word_scorings["linreg-models"]
    assert scores["linreg-models"] == pytest.approx(stored.apply(np.array([own, other])), abs=1e-3)


@pytest.mark.slow
def test_calibrate_moves_the_scale_and_reports_the_gain(lexshift, tiny, tmp_path):
    table = write_judgments(tmp_path / "judged.csv", judged_pairs(100, 3), 3, 1)
    options = ("--model", tiny.folder, "--out", tmp_path / "mine", "--format", "json")
    (row,) = json.loads(lexshift("calibrate", table, *options)[1])["results"]
    assert 0 < row["gain_low"] < row["error_before"] - row["error_after"] < row["gain_high"]
    before, after = served_scores(tiny), served_scores(Bundle.open(tmp_path / "mine"))
    assert fmean(after) < fmean(before) - 0.5
    assert np.argsort(before).tolist() == np.argsort(after).tolist()


@pytest.mark.parametrize(
    ("same", "different", "count", "message"),
    [(5, 1, 40, "line 2: judgment must be"), (1, 0, 40, "write T and F"), (4, 1, 9, "30 or more")],
)
def test_bad_judgments_are_named(lexshift, tiny, tmp_path, same, different, count, message):
    table = write_judgments(tmp_path / "judged.csv", judged_pairs(count, 3), same, different)
    status, _, notes = lexshift("calibrate", table, "--model", tiny.folder, "--out", tmp_path / "a")
    assert status == 1
    assert message in notes


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("learning_rate", "lerning_rate"), "optimiser.lerning_rate: Extra"),
        (("mcl-wic-english = 480", "rushifteval = 9"), "no such file or data set"),
        (("480", "4800"), "asks for 4800 pairs of mcl-wic-english, but 600"),
        (("seed = 0", "seed ="), "not TOML"),
        (('"ranking"', '"hinge"'), "stages.0.loss"),
        (("480 }", "480 }, stopping = { metric = 'en-acc' }"), "learns no threshold"),
        (("120", "3"), "calibration needs 30"),
        (UNCALIBRATED, r"needs \[calibration\]"),
        (("seed = 0", "extends = 'recipe.toml'"), "extends itself"),
        (("480 } }", "99 } }, { loss = 'ce', data = { mcl-wic-english = 1 } }"), "stage 2 has 1"),
    ],
)
def test_a_bad_recipe_is_named(backbone, data, tmp_path, edit, message):
    recipe = pair_recipe(tmp_path, backbone, "bi-encoder", edit)
    with pytest.raises(InputError, match=message):
        train(load_recipe(recipe), lambda: data, tmp_path / "out")
