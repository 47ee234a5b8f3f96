"""What can be known of the GPU path without a GPU. `benchmarks.speed.gpu` runs it on one."""

import importlib.util
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import scaled_dot_product_attention

from helpers.sequences import sharing_sequences
from lexshift.models import attention, kernels
from lexshift.models.graphs import graph_size
from lexshift.models.layout import Layout, Rows, Size
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.text.batch import Batch, in_sharing_order
from lexshift.text.tokens import TokenSequence

BATCH = Batch.pack(
    [
        TokenSequence((0, 5, 6, 7, 8, 2), ((1, 3), (4, 5))),
        TokenSequence((0, 5, 6, 7, 8, 2), ((2, 4), (4, 5))),
        TokenSequence((0, *range(10, 85), 2), ((50, 54), (2, 3))),
        TokenSequence((0, 9, 9, 2), ((1, 2), (2, 3))),
    ]
)


@pytest.fixture(scope="module")
def network(tiny_cross):
    return Network.load(tiny_cross, Placement("cpu", "fp32"))


def masked(queries, keys, values, rows, tokens, most_rows, most_tokens):
    """torch's batched kernels need a GPU, so a dense mask from their arguments stands in."""
    assert (rows.diff().max(), tokens.diff().max()) == (most_rows, most_tokens)
    assert rows.dtype == tokens.dtype == torch.int32
    assert len(rows) == len(tokens)
    own = [
        torch.bucketize(torch.arange(len(each)), offsets, right=True)
        for each, offsets in ((queries, rows), (keys, tokens))
    ]
    by_head = (each.transpose(0, 1) for each in (queries, keys, values))
    return scaled_dot_product_attention(*by_head, own[0][:, None] == own[1]).transpose(0, 1)


def masked_with_a_batch_axis(queries, keys, values, bias, *bounds, **_):
    return (masked(queries[0], keys[0], values[0], *bounds)[None],)


@pytest.mark.parametrize("kernel", ["flash", "efficient"])
def test_torchs_kernels_get_offsets_that_give_the_same_result(network, monkeypatch, kernel):
    expected = network.infer(BATCH)
    monkeypatch.setattr(attention, f"_has_{kernel}_kernel", lambda _: True)
    monkeypatch.setattr("torch.nn.attention.varlen.varlen_attn", masked)
    monkeypatch.setattr(torch.ops.aten, "_efficient_attention_forward", masked_with_a_batch_axis)
    monkeypatch.setattr(attention, "_one_by_one", None)
    np.testing.assert_allclose(network.infer(BATCH), expected, atol=1e-5)


@pytest.mark.parametrize(("kernel", "precision"), [("flash", "bf16"), ("efficient", "fp16")])
def test_a_pass_never_reads_a_value_back_from_its_device(
    tiny_cross, monkeypatch, kernel, precision
):
    """Tensors on the meta device have no values, so a read would raise."""
    network = Network.load(tiny_cross, Placement("meta", precision))
    monkeypatch.setattr(attention, f"_has_{kernel}_kernel", lambda _: True)
    with torch.inference_mode():
        assert network(BATCH).shape == (4, 1)


@settings(max_examples=30)
@given(sharing_sequences(targets=2), st.sampled_from([256, 640, 5120]))
def test_filling_a_pass_up_to_a_graphs_size_changes_no_vector(network, sequences, batch_tokens):
    layout, encoder = Layout.of(Batch.pack(in_sharing_order(sequences))), network.encoder
    size = graph_size(layout, batch_tokens)
    with torch.inference_mode():
        states = encoder.states(Rows.of(torch.from_numpy(layout.table(size)), layout, size))
        torch.testing.assert_close(encoder.pool(states, layout), encoder.vectors(layout))


def test_graphs_are_few_and_waste_little_on_a_large_pass():
    def size_for(tokens):
        sequence = TokenSequence((5,) * tokens, ((0, -(-tokens // 20)),))
        return graph_size(Layout.of(Batch.pack([sequence])), 5120)

    sizes = {tokens: size_for(tokens) for tokens in range(1, 5121, 13)}
    assert len(set(sizes.values())) == 11
    assert all(0 <= size.tokens - tokens < 5120 / 8 for tokens, size in sizes.items())
    assert (size_for(5120), size_for(5121)) == (Size(5120, 640), None)


def test_torchs_kernels_serve_with_a_note_where_ours_cannot_be_compiled(
    tiny_cross, network, monkeypatch, caplog
):
    monkeypatch.setattr(kernels, "is_half_on_ampere", lambda *_: True)
    monkeypatch.setitem(sys.modules, "triton", None)
    outputs = Network.load(tiny_cross, Placement("cpu", "fp32")).infer(BATCH)
    np.testing.assert_allclose(outputs, network.infer(BATCH))
    (note,) = caplog.messages
    assert "GPU kernels could not be compiled" in note


def compare_our_kernels_with_torchs():
    from lexshift.models import gpu_kernels

    torch.manual_seed(0)
    layout, size = Layout.of(BATCH), Size(100, 20)
    rows = Rows.of(torch.from_numpy(layout.table(size)), layout, size)
    keys, values, queries = torch.randn(size.tokens, 3 * 48).chunk(3, dim=1)
    for asking, groups in ((queries, rows.groups), (queries[rows.kept], rows.kept_groups)):
        ours, torchs = (
            attend(asking, keys, values, 3, groups, rows.groups)[: sum(groups.counts)]
            for attend in (gpu_kernels.attend, attention.attend)
        )
        torch.testing.assert_close(ours, torchs)
    norm = torch.nn.LayerNorm(48).requires_grad_(False)
    state, update, norm.weight[None], norm.bias[None] = 1 + torch.randn(4, 1, 48)
    torch.testing.assert_close(gpu_kernels.add_norm(state, update, norm), norm(state + update))


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("triton"), reason="needs the Triton language")
def test_our_kernels_equal_torchs_in_tritons_interpreter():
    check = "import test_gpu_path as t; t.compare_our_kernels_with_torchs()"
    environment = os.environ | {"TRITON_INTERPRET": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", check], env=environment).returncode == 0
