"""A batch that is spread over the cores gives what one pass gives."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.models.streams import Streams
from lexshift.text.batch import BATCH_TOKENS, Batch
from lexshift.text.tokens import TokenSequence


def batch_of(lengths):
    generator = np.random.default_rng(0)
    ids = (tuple(generator.integers(4, 90, length)) for length in lengths)
    return Batch.pack([TokenSequence(each, ((len(each) // 2, len(each)),)) for each in ids])


@pytest.fixture
def three_cores():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    with closing(Streams("cpu")) as streams:
        yield streams
    torch.set_num_threads(before)


@given(st.lists(st.integers(1, 300), min_size=1, max_size=40), st.integers(1, 50))
def test_a_split_batch_keeps_every_sequence_in_even_parts(lengths, count):
    batch = batch_of(lengths)
    parts = batch.split(count)
    assert len(parts) <= count
    assert all(part.fits(90, 300) for part in parts)
    assert max(len(part.input_ids) for part in parts) <= sum(lengths) / count + max(lengths)
    np.testing.assert_equal(vars(Batch.join(parts)), vars(batch))


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_streams_give_the_outputs_of_one_pass(three_cores, tiny, precision):
    network, batch = Network.load(tiny, Placement("cpu", precision)), batch_of(range(5, 60))
    assert len(three_cores.submit(network, batch)) == 3
    tolerance = 1e-5 if precision == "fp32" else 0.01
    outputs = three_cores.infer(network, batch)
    np.testing.assert_allclose(outputs, network.infer(batch), atol=tolerance)


def network_that_gives(figure):
    """Stands in for a network. Each row of a pass is `figure` of that pass's batch."""
    return SimpleNamespace(infer=lambda batch: np.full(len(batch.lengths), figure(batch)))


def test_each_stream_has_one_thread_and_other_threads_keep_theirs(three_cores):
    counting = network_that_gives(lambda _: torch.get_num_threads())
    assert three_cores.infer(counting, batch_of([50] * 30)).tolist() == [1] * 30
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3


def test_batches_and_passes_are_sized_by_the_device(three_cores, monkeypatch):
    sizing = network_that_gives(lambda batch: len(batch.input_ids))
    assert three_cores.batch_tokens == 3 * BATCH_TOKENS
    assert set(three_cores.infer(sizing, batch_of([32] * 2))) == {64}
    assert set(three_cores.infer(sizing, batch_of([32] * 12))) == {128}
    assert set(three_cores.infer(sizing, batch_of([32] * 256))) == {BATCH_TOKENS}
    t4 = SimpleNamespace(multi_processor_count=40)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: t4)
    with closing(Streams("cuda:0")) as gpu:
        assert gpu.batch_tokens == 5120
        assert set(gpu.infer(sizing, batch_of([32] * 320))) == {5120}


@contextmanager
def all_busy(streams):
    """Keeps every thread at work until the block ends."""
    started, free = threading.Semaphore(0), threading.Event()
    holding = network_that_gives(lambda _: started.release() or free.wait(60))
    for _ in range(streams.count):
        streams.submit(holding, batch_of([5]))
        assert started.acquire(timeout=60)
    try:
        yield
    finally:
        free.set()


def test_waiting_batches_of_one_network_are_joined_up_to_a_pass(three_cores):
    first, second = (network_that_gives(lambda batch: len(batch.input_ids)) for _ in range(2))
    with all_busy(three_cores):
        waiting = [three_cores.submit(each, batch_of([100]))[0] for each in [first, second] * 3]
        waiting += [three_cores.submit(first, batch_of([100]))[0] for _ in range(10)]
        waiting.pop(1).cancel()
    assert [each.result(60).item() for each in waiting] == [
        *(1000, 1000, 200, 1000, 200),
        *[1000] * 7,
        *[300] * 3,
    ]


def test_joined_batches_get_their_own_rows(three_cores, tiny):
    network = Network.load(tiny, Placement("cpu", "fp32"))
    small = [batch_of(range(n, 2 * n)) for n in range(2, 8)]
    with all_busy(three_cores):
        waiting = [three_cores.submit(network, batch)[0] for batch in small]
    for outputs, batch in zip(waiting, small, strict=True):
        np.testing.assert_allclose(outputs.result(60), network.infer(batch), atol=1e-5)


def test_a_failed_pass_fails_each_of_its_batches_and_no_later_one(three_cores):
    failing = network_that_gives(lambda _: 1 / 0)
    with all_busy(three_cores):
        waiting = [three_cores.submit(failing, batch_of([5]))[0] for _ in range(4)]
    assert all(isinstance(each.exception(60), ZeroDivisionError) for each in waiting)
    assert three_cores.infer(network_that_gives(lambda _: 7), batch_of([5])).tolist() == [7]


def test_batches_that_overlap_come_back_in_order(three_cores):
    echoing = SimpleNamespace(infer=lambda batch: batch.lengths)
    lengths = [[n] * n for n in range(1, 40)]
    outputs = three_cores.infer_each(echoing, map(batch_of, lengths))
    assert [each.tolist() for each in outputs] == lengths
