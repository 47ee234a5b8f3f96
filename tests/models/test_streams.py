"""A batch that is spread over the cores gives what one pass gives."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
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


def test_each_stream_has_one_thread_and_other_threads_keep_theirs(three_cores):
    counting = SimpleNamespace(infer=lambda _: [torch.get_num_threads()])
    assert three_cores.infer(counting, batch_of([50] * 30)).tolist() == [1, 1, 1]
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3


def test_batches_and_passes_are_sized_by_the_device(three_cores):
    sizing = SimpleNamespace(infer=lambda batch: [len(batch.input_ids)])
    assert three_cores.batch_tokens == 3 * BATCH_TOKENS
    assert three_cores.infer(sizing, batch_of([32] * 2)).tolist() == [64]
    assert three_cores.infer(sizing, batch_of([32] * 256)).tolist() == [BATCH_TOKENS] * 8
    with closing(Streams("cuda:0")) as gpu:
        assert gpu.batch_tokens == 8192
        assert gpu.infer(sizing, batch_of([32] * 256)).tolist() == [8192]
