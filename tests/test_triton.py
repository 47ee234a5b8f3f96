"""A real tritonserver."""

import os
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec

import numpy as np
import psutil
import pytest
from tritonclient import grpc as triton
from tritonclient.utils import InferenceServerException

from lexshift.client import Client, Error
from lexshift.gateway.local_triton import start_tritonserver, stop_tritonserver
from support import (
    bank_pairs,
    context,
    free_address,
    marked,
    run_lexshift,
    scores_of,
    serving,
    wait_for,
)
from tiny import make_bundle

pytestmark = [
    pytest.mark.triton,
    pytest.mark.skipif(not find_spec("pytriton"), reason="`make test-triton` installs Triton"),
]


@pytest.fixture(scope="module")
def triton_address(tmp_path_factory, tiny_cross):
    """A Triton on an exported repository, with no hub and no hub cache to fall back on."""
    folder = tmp_path_factory.mktemp("triton")
    models = ("--model", "willgo-multi", "--model", tiny_cross.folder)  # and its partner, base
    assert run_lexshift("export", *models, "--out", folder / "models").returncode == 0
    assert not any(path.is_symlink() for path in folder.rglob("*"))
    address = free_address()
    flags = ["--grpc-address=127.0.0.1", f"--grpc-port={address.split(':')[1]}"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_HUB_CACHE", str(folder / "empty"))
        process = start_tritonserver(folder / "models", folder, flags)

    def is_live():
        with suppress(InferenceServerException), triton.InferenceServerClient(address) as client:
            return client.is_server_live()

    try:
        wait_for(is_live)
        yield address
    finally:
        stop_tritonserver(process)
        shutil.rmtree(folder)


@pytest.fixture(scope="module")
def through_triton(triton_address, tiny, tiny_cross):
    bundles = ("--bundle", tiny_cross.folder, "--bundle", tiny.folder)
    with serving("--triton", triton_address, *bundles) as (_, address), Client(address) as client:
        yield client


def counts(address, model):
    with triton.InferenceServerClient(address) as client:
        (statistics,) = client.get_inference_statistics(model).model_stats
    return np.array([statistics.inference_count, statistics.execution_count])


def test_concurrent_requests_share_executions_and_match_in_process(
    through_triton, triton_address, client
):
    same = marked("We sat on the [bank] of the river."), marked("The river burst its [banks].")
    different = marked("We sat on the [bank]."), marked("The [bank] raised its rates.")
    pairs = [same, different, *bank_pairs(30)]
    list(through_triton.score_pairs([same]))
    wait_for(lambda: counts(triton_address, "base")[0] >= 2)  # the canary, and that pair
    before = counts(triton_address, "base")

    with ThreadPoolExecutor(len(pairs)) as pool:
        served = list(pool.map(lambda pair: next(through_triton.score_pairs([pair])), pairs))

    wait_for(lambda: (counts(triton_address, "base") - before)[0] == len(pairs))
    _, executions = counts(triton_address, "base") - before
    assert executions <= len(pairs) / 2
    assert scores_of(served) == pytest.approx(scores_of(client.score_pairs(pairs)), abs=0.05)
    assert served[0].score > served[1].score


def test_a_cross_encoder_is_served_alike(through_triton, client):
    served, local = (
        scores_of(each.score_pairs(bank_pairs(100), model="cross"))
        for each in (through_triton, client)
    )
    assert served == pytest.approx(local, abs=1e-3)


def test_a_bert_bundle_shares_executions_and_matches_in_process(
    through_triton, triton_address, client
):
    def compare(each, item):
        (result,) = each.compare_contexts([item], blends=["paper"])
        return result.first_similarity, result.second_similarity

    first = context("The {river} rose over its [bank].")
    items = [(first, context(f"The [bank] by the {{river}} lent {n} pounds.")) for n in range(17)]
    served = [compare(through_triton, items[0])]
    wait_for(lambda: counts(triton_address, "willgo-multi")[0] == 2)
    before = counts(triton_address, "willgo-multi")

    with ThreadPoolExecutor(16) as pool:
        served += pool.map(lambda item: compare(through_triton, item), items[1:])

    wait_for(lambda: (counts(triton_address, "willgo-multi") - before)[0] == 16)
    assert (counts(triton_address, "willgo-multi") - before)[1] <= 8
    np.testing.assert_allclose(served, [compare(client, item) for item in items], atol=0.05)
    blended, local = (next(each.compare_contexts(items[:1])) for each in (through_triton, client))
    assert blended.change == pytest.approx(local.change, abs=0.05)


def test_a_malformed_request_is_refused_alone(through_triton, triton_address):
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
    before = counts(triton_address, "cross")
    with triton.InferenceServerClient(triton_address) as client:

        def note(result, error):
            answers[len(answers)] = error.status() if error else result.as_numpy("outputs").shape

        for token in [5, 10**6] * 32:
            client.async_infer("cross", request(token), note)
        wait_for(lambda: len(answers) == 64)
    assert Counter(answers.values()) == {(1, 1, 1): 32, "StatusCode.INVALID_ARGUMENT": 32}
    wait_for(lambda: (counts(triton_address, "cross") - before)[0] >= 64)
    assert (counts(triton_address, "cross") - before)[1] < 64


def test_a_model_that_triton_lacks_is_named_without_its_paths(through_triton):
    with pytest.raises(Error, match="Triton could not run 'tiny'") as raised:
        list(through_triton.score_pairs(bank_pairs(1), model="tiny"))
    assert os.sep not in raised.value.message


def test_other_weights_under_the_same_name_are_refused(triton_address, backbone, tmp_path):
    other = make_bundle(tmp_path / "cross", backbone, "cross-encoder", seed=1)
    options = ("--bundle", other.folder, "--preload", "cross", "--listen", "127.0.0.1:0")
    result = run_lexshift("serve", "--triton", triton_address, *options)
    assert (result.returncode, "export the model again" in result.stderr) == (1, True)


def test_triton_local_exports_starts_and_stops(tiny, corpus, client, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("t")
    options = ("--triton", "local", "--bundle", tiny.folder, "--corpus", corpus)
    with serving(*options, env=os.environ | {"TMPDIR": str(scratch)}) as (process, address):
        with Client(address) as remote:
            served, local = (
                each.word_change("bank", [(1800, 1899), (1900, 1999)], model="tiny").comparisons[0]
                for each in (remote, client)
            )
        assert served.shift == pytest.approx(local.shift, abs=1e-3)
        children = psutil.Process(process.pid).children(recursive=True)
        assert "tritonserver" in {child.name() for child in children}
        assert not any(child.net_connections("inet") for child in children)
    assert process.returncode == 0
    assert not psutil.wait_procs(children, timeout=10)[1]
    assert not list(scratch.glob("lexshift-*"))


def test_a_killed_gateway_leaves_no_triton(tmp_path_factory):
    environment = os.environ | {"TMPDIR": str(tmp_path_factory.mktemp("t"))}
    with serving("--triton", "local", env=environment) as (process, _):
        (child,) = psutil.Process(process.pid).children()
        assert os.getpgid(child.pid) != os.getpgid(process.pid)  # out of the reach of Ctrl-C
        process.kill()

    def has_ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(has_ended)
