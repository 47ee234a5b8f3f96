"""What the shipped models make of real language."""

import json

import numpy as np
import pytest
import torch

from helpers.calling import scores_of, serving
from helpers.usages import context, marked
from lexshift.cli.commands import demo
from lexshift.models.bundle import find_bundle
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.text.batch import Batch
from lexshift.text.tokens import WindowFormat
from lexshift.training.recipe import load_recipe

pytestmark = pytest.mark.downloads
TRIPLES = [
    (
        "The [bank] raised its interest rates.",
        "She got a loan from the [bank].",
        "We fished from the muddy [bank] of the river.",
    ),
    (
        "Он повернул [ключ] в замке.",
        "Я потерял [ключ] от двери.",
        "Из-под земли бил холодный [ключ].",
    ),
    (
        "L'[avocat] a plaidé devant le juge.",
        "Son [avocat] a fait appel.",
        "Je mange un [avocat] en salade.",
    ),
]


@pytest.mark.parametrize("triple", TRIPLES, ids=["en", "ru", "fr"])
def test_base_tells_senses_apart(client, triple):
    anchor, same, other = map(marked, triple)
    itself, alike, unlike = scores_of(
        client.score_pairs([(anchor, u) for u in (anchor, same, other)])
    )
    assert itself == pytest.approx(4, abs=1e-3)
    assert alike > 3
    assert alike - 0.25 > unlike >= 1


def test_base_scores_a_word_after_600_others(client):
    before = (
        "It had been a hard winter, and the farmers of the valley had little left to sell. "
        "Their sons went to the city to look for work, and few came back. "
    ) * 20
    endings = "Then the [bank] failed.", "Then the [bank] of the river gave way."
    firm, shore = client.score_pairs(
        (marked(before + each), marked("The [bank] went bankrupt.")) for each in endings
    )
    assert firm.truncated
    assert firm.score > 2.5 > shore.score


@pytest.mark.parametrize("precision", ["bf16", "int8"])
def test_base_stays_close_to_fp32_in_any_batch(xlmr_tokenizer, precision):
    bundle = find_bundle("base")
    sequences = [
        xlmr_tokenizer.sequence(xlmr_tokenizer.window(marked(text), WindowFormat(24)))
        for triple in TRIPLES
        for text in triple
    ]
    full, fast = (Network.load(bundle, Placement("cpu", name)) for name in ("fp32", precision))

    def scores(network, groups):
        vectors = np.concatenate([network.infer(Batch.pack(group)) for group in groups])
        return bundle.manifest.calibration.apply(vectors @ vectors.T)

    together = scores(fast, [sequences])
    assert 0 < np.abs(together - scores(full, [sequences])).mean() < 0.05
    assert together == pytest.approx(scores(fast, [[each] for each in sequences]), abs=0.05)


def test_a_blend_names_each_precision_that_made_it(monkeypatch):
    monkeypatch.delenv("LEXSHIFT_PRECISION")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    item = (context("The {river} rose over its [bank]."),) * 2
    with serving(find_bundle("base"), find_bundle("willgo-multi")) as client:
        results = [next(client.compare_contexts([item], blends=b)) for b in ("paper", "default")]
    assert [result.model.precision for result in results] == ["fp32", "fp32+int8"]


def test_the_demo_ranks_changed_words_above_stable_ones(lexshift, monkeypatch):
    # The real command, addresses and precision, on fewer words and usages to keep the suite short.
    monkeypatch.delenv("LEXSHIFT_PRECISION")
    monkeypatch.setattr(demo, "CHANGED", ("care", "space"))
    monkeypatch.setattr(demo, "STABLE", ("soldier", "peace"))
    monkeypatch.setattr(demo, "_SAMPLE_SIZE", 15)
    results = json.loads(lexshift("demo", "--format", "json")[1])["results"]
    assert {row["word"] for row in results[:2]} == {"care", "space"}
    assert all(
        r["earlier_quotation"]["year"] <= 1900 < r["later_quotation"]["year"] for r in results
    )


@pytest.mark.parametrize(("language", "model"), [("en", "willgo-en"), (None, "willgo-multi")])
def test_context_draws_two_words_together(client, language, model):
    apart = context("The [bank] refused him a loan, so he went for a walk along the {shore}.")
    close = context("The boat drifted from the left [bank] of the river to the far {shore}.")
    (result,) = client.compare_contexts([(apart, close)], language=language)
    assert result.model.name == model
    assert result.change > 0.5


@pytest.mark.parametrize("name", ["willgo-en", "willgo-multi"])
def test_a_context_model_has_the_blends_of_its_recipe(name):
    recipe, manifest = load_recipe(name), find_bundle(name).manifest
    assert (manifest.blends, manifest.architecture) == (recipe.blends, recipe.architecture)
    assert manifest.partners["base"].revision == find_bundle("base").revision
