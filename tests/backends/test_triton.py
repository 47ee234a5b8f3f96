"""A real tritonserver."""

import os
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numpy as np
import pytest
import torch
from tritonclient import grpc as triton

from benchmarks.servers import GatewayProcess, TritonProcess, wait_for
from helpers.calling import run_lexshift, scores_of, serving
from helpers.foreign_checkpoints import make_deepmistake, make_xl_lexeme
from helpers.tiny_models import make_bundle
from helpers.usages import bank_pairs, context, marked
from lexshift.client import Client, Error
from lexshift.models.bundle import find_bundle

pytestmark = pytest.mark.triton


@pytest.fixture(scope="module")
def server(tmp_path_factory, tiny_cross):
    """A Triton on an exported repository, with no hub and no hub cache to fall back on."""
    folder = tmp_path_factory.mktemp("triton")
    models = ("--model", "willgo-multi", "--model", tiny_cross.folder)  # and its partner, base
    assert run_lexshift("export", *models, "--out", folder / "models").returncode == 0
    assert not any(path.is_symlink() for path in folder.rglob("*"))
    with (
        patch.dict(os.environ, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(folder / "empty")),
        TritonProcess(folder / "models") as process,
    ):
        del os.environ["HF_HUB_OFFLINE"], os.environ["HF_HUB_CACHE"]  # for Triton alone
        yield process
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def through_triton(server, tiny, tiny_cross):
    bundles = ("--bundle", tiny_cross.folder, "--bundle", tiny.folder)
    # No canaries, which would count as requests.
    options = ("--triton", server.address, "--canary-seconds", 9999, *bundles)
    with GatewayProcess(*options) as gateway, Client(gateway.address) as client:
        yield client


def counts(server, model):
    return np.array(server.counts(model))


def test_concurrent_requests_share_executions_and_match_in_process(through_triton, server, client):
    same = marked("We sat on the [bank] of the river."), marked("The river burst its [banks].")
    different = marked("We sat on the [bank]."), marked("The [bank] raised its rates.")
    pairs = [same, different, *bank_pairs(30)]
    list(through_triton.score_pairs([same]))
    wait_for(lambda: counts(server, "base")[0] >= 2)  # the canary, and that pair
    before = counts(server, "base")

    with ThreadPoolExecutor(len(pairs)) as pool:
        served = list(pool.map(lambda pair: next(through_triton.score_pairs([pair])), pairs))

    wait_for(lambda: (counts(server, "base") - before)[0] == len(pairs))
    _, executions = counts(server, "base") - before
    assert executions <= len(pairs) / 2
    assert scores_of(served) == pytest.approx(scores_of(client.score_pairs(pairs)), abs=0.05)
    assert served[0].score > served[1].score


def test_a_cross_encoder_is_served_alike(through_triton, client):
    served, local = (
        scores_of(each.score_pairs(bank_pairs(100), model="cross"))
        for each in (through_triton, client)
    )
    assert served == pytest.approx(local, abs=1e-3)


def test_imported_models_and_the_papers_are_served_alike(lexshift, backbone, tmp_path):
    make_deepmistake(tmp_path / "a", backbone, "crossentropy_loss", "max", "concat", False)
    make_xl_lexeme(tmp_path / "b", backbone)
    for source, name in (("a/best", "classifier"), ("b", "marked")):
        assert lexshift("import", tmp_path / source, "--out", tmp_path / name)[0] == 0
    bundles = [*map(find_bundle, ("deepmistake", tmp_path / "classifier", tmp_path / "marked"))]
    options = [part for bundle in bundles for part in ("--bundle", bundle.folder)]
    pairs = [(marked("We sat on the [bank]."), marked("The [bank] failed.")), *bank_pairs(2)]
    with (
        GatewayProcess("--triton", "local", *options) as gateway,
        Client(gateway.address) as through_triton,
        serving(*bundles) as in_process,
    ):
        for bundle in bundles:
            served, local = (
                scores_of(each.score_pairs(pairs, model=bundle.name))
                for each in (through_triton, in_process)
            )
            assert served == pytest.approx(local, abs=1e-3)
            assert len(set(served)) == 3


def test_a_bert_bundle_shares_executions_and_matches_in_process(through_triton, server, client):
    def compare(each, item):
        (result,) = each.compare_contexts([item], blends=["paper"])
        return result.first_similarity, result.second_similarity

    first = context("The {river} rose over its [bank].")
    items = [(first, context(f"The [bank] by the {{river}} lent {n} pounds.")) for n in range(17)]
    served = [compare(through_triton, items[0])]
    wait_for(lambda: counts(server, "willgo-multi")[0] == 2)
    before = counts(server, "willgo-multi")

    with ThreadPoolExecutor(16) as pool:
        served += pool.map(lambda item: compare(through_triton, item), items[1:])

    wait_for(lambda: (counts(server, "willgo-multi") - before)[0] == 16)
    assert (counts(server, "willgo-multi") - before)[1] <= 8
    np.testing.assert_allclose(served, [compare(client, item) for item in items], atol=0.05)
    blended, local = (next(each.compare_contexts(items[:1])) for each in (through_triton, client))
    assert blended.change == pytest.approx(local.change, abs=0.05)


def test_words_of_one_sentence_share_its_tokens_and_match_in_process(through_triton, client):
    pairs = [
        (marked("The [bank] of the river gave way."), marked("The [bank] lent us money.")),
        (marked("The bank of the [river] gave way."), marked("The bank lent us [money].")),
    ]
    alone = [next(client.score_pairs([pair])).score for pair in pairs]
    assert scores_of(through_triton.score_pairs(pairs)) == pytest.approx(alone, abs=1e-3)


def test_a_malformed_request_is_refused_alone(through_triton, server):
    list(through_triton.score_pairs(bank_pairs(1), model="cross"))

    def request(token):
        arrays = {"input_ids": [0, token, 2], "lengths": [3], "targets": [1, 2, 1, 2]}
        return [
            triton.InferInput(name, [1, len(values)], "INT32").set_data_from_numpy(
                np.int32([values])
            )
            for name, values in arrays.items()
        ]

    answers = {}
    before = counts(server, "cross")
    with triton.InferenceServerClient(server.address) as client:

        def note(result, error):
            answers[len(answers)] = error.status() if error else result.as_numpy("outputs").shape

        for token in [5, 10**6] * 32:
            client.async_infer("cross", request(token), note)
        wait_for(lambda: len(answers) == 64)
    assert Counter(answers.values()) == {(1, 1, 1): 32, "StatusCode.INVALID_ARGUMENT": 32}
    wait_for(lambda: (counts(server, "cross") - before)[0] >= 64)
    assert (counts(server, "cross") - before)[1] < 64


def test_a_model_that_triton_lacks_is_named_without_its_paths(through_triton):
    with pytest.raises(Error, match="Triton could not run 'tiny'") as raised:
        list(through_triton.score_pairs(bank_pairs(1), model="tiny"))
    assert os.sep not in raised.value.message


def test_other_weights_under_the_same_name_are_refused(server, backbone, tmp_path):
    other = make_bundle(tmp_path / "cross", backbone, "cross-encoder", seed=1)
    options = ("--bundle", other.folder, "--preload", "cross", "--listen", "127.0.0.1:0")
    result = run_lexshift("serve", "--triton", server.address, *options)
    assert (result.returncode, "export the model again" in result.stderr) == (1, True)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_a_model_exported_for_gpus_does_not_fall_back_on_the_cpu(tiny, tmp_path):
    export = ("export", "--model", tiny.folder, "--out", tmp_path)
    with TritonProcess(tmp_path) as server:
        for options, is_ready in (((), True), (("--gpu",), False)):
            assert run_lexshift(*export, *options).returncode == 0
            server.ask("load_model", "tiny", seconds=120)
            assert server.ask("is_model_ready", "tiny") == is_ready
            server.ask("unload_model", "tiny")
            wait_for(lambda: not server.ask("is_model_ready", "tiny"))
