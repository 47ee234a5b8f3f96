"""Which number format serves, and how far each may stray from fp32."""

import gc
import os
import re
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from lexshift.models import linear_layers
from lexshift.models.bundle import find_bundle
from lexshift.models.encoder import Projection
from lexshift.models.int8 import Int8Linear, to_int8
from lexshift.models.network import Network
from lexshift.models.precision import Placement, usable_device
from lexshift.text.batch import Batch
from lexshift.text.errors import SetupError
from lexshift.text.tokens import TokenSequence

AVX2 = {"avx2": True}
ZEN4 = AVX2 | {"avx512_bf16": True}
AMX = AVX2 | {"amx_bf16": True}


@pytest.mark.parametrize(
    ("capabilities", "base", "others"),
    [
        ({"neon": True}, "fp32", "fp32"),
        (AVX2, "int8", "fp32"),
        (ZEN4, "bf16", "bf16"),
        (AMX, "bf16", "bf16"),
    ],
)
def test_the_default_suits_the_processor_and_the_model(monkeypatch, capabilities, base, others):
    assert torch.cpu.get_capabilities().keys() >= (AMX | ZEN4).keys()
    monkeypatch.delenv("LEXSHIFT_PRECISION")
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    chosen = [
        Placement.for_serving(find_bundle(name).manifest, "cpu").precision
        for name in ("base", "deepmistake", "willgo-multi")
    ]
    assert chosen == [base, others, others]
    assert Placement.for_training("cpu").precision == others


def test_int8_never_trains_and_is_refused_where_it_cannot_run(monkeypatch, tiny):
    monkeypatch.setenv("LEXSHIFT_PRECISION", "INT8")
    assert Placement.for_serving(tiny.manifest) == Placement("cpu", "int8")
    assert Placement.for_training("cpu").precision in {"bf16", "fp32"}
    with pytest.raises(SetupError, match="int8 needs"):
        Placement.for_serving(tiny.manifest, "cuda:0")


@pytest.mark.parametrize("precision", ["bf16", "fp16", "int8"])
def test_a_cross_encoder_stays_close_to_fp32(tiny_cross, precision):
    batch = Batch.pack([TokenSequence((0, *range(10, n), 2), ((1, 3), (4, 5))) for n in (15, 70)])
    full, fast = (
        Network.load(tiny_cross, Placement("cpu", each)).infer(batch)
        for each in ("fp32", precision)
    )
    assert fast.dtype == np.float32
    assert 0 < np.abs(full - fast).max() < 0.03


@pytest.mark.parametrize("kernel", [linear_layers._byte_product, linear_layers._byte_convolution])
@settings(max_examples=30)
@given(*[st.sampled_from([1, 3, 32, 70, 257])] * 3)
def test_bytes_are_multiplied_exactly_in_any_shape(kernel, rows, inputs, outputs):
    torch.manual_seed(0)
    levels = torch.randint(-63, 64, (outputs, inputs), dtype=torch.int8)
    given_bytes = torch.randint(0, 256, (rows, inputs), dtype=torch.uint8)
    steps = 2.0 ** torch.randint(-4, 4, (outputs,))
    product = kernel(levels, steps)(given_bytes)
    assert torch.equal(product, (given_bytes.long() @ levels.long().T) * steps)
    assert product.is_contiguous()


def int8_layer(weight, bias, sample):
    return Int8Linear(to_int8(weight, bias, sample))


def layer_error(seed, width):
    """Relative to the outputs' spread, on inputs like XLM-R's: off centre, and a few huge."""
    torch.manual_seed(seed)
    weight, bias, centre = torch.randn(48, width), torch.randn(48), 20 * torch.randn(width)
    sizes = torch.ones(width).index_fill(0, torch.randperm(width)[:3], 300)
    weight /= sizes
    sample, rows = (centre + sizes * torch.randn(count, width) for count in (64, 32))
    layer, exact = int8_layer(weight, bias, sample), rows @ weight.T + bias
    beside_a_giant = layer(torch.cat([rows, 1e4 * rows]))[: len(rows)]
    torch.testing.assert_close(layer(rows), beside_a_giant)
    return ((layer(rows) - exact).abs().max() / exact.std(0).mean()).item()


@settings(max_examples=20)
@given(st.integers(0, 1000), st.sampled_from([8, 64, 200]))
def test_int8_survives_huge_channels_and_ignores_batch_mates(seed, width):
    assert layer_error(seed, width) < 0.08


@pytest.mark.slow
def test_int8_does_not_overflow_on_a_processor_without_vnni():
    check = "import test_precision as t; assert t.layer_error(0, 200) < 0.08"
    environment = os.environ | {
        "ONEDNN_MAX_CPU_ISA": "AVX2",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    assert subprocess.run([sys.executable, "-c", check], env=environment).returncode == 0


def test_loading_in_int8_frees_the_fp32_weights_at_once(tiny):
    def projections():
        return sum(type(each) is Projection for each in gc.get_objects())

    gc.collect()
    gc.disable()  # a gateway freezes whatever garbage is left
    try:
        before = projections()
        Network.load(tiny, Placement("cpu", "int8"))
        assert projections() == before
    finally:
        gc.enable()


def test_int8_takes_constant_inputs_and_empty_weights():
    rows = torch.ones(32, 64)
    for weight in (torch.zeros(4, 64), torch.ones(4, 64)):
        layer = int8_layer(weight, torch.ones(4), rows)
        torch.testing.assert_close(layer(rows), rows @ weight.T + 1)


@pytest.mark.parametrize("size", [1, 1e-9])
def test_int8_is_as_exact_on_inputs_as_small_as_gradients(size):
    torch.manual_seed(0)
    weight, rows = torch.randn(48, 200), size * torch.randn(32, 200)
    layer = int8_layer(weight, torch.zeros(48), torch.tensor([[1.0], [-1.0]]).expand(2, 200))
    assert (layer(rows) - rows @ weight.T).norm() < 0.03 * (rows @ weight.T).norm()


def test_int8_does_not_hide_a_nan():
    layer, rows = int8_layer(torch.ones(4, 64), torch.ones(4), torch.rand(8, 64)), torch.eye(64)
    assert layer(rows.masked_fill(rows == 1, torch.nan)).isnan().all()


CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90", "sm_100", "sm_120", "compute_120"]


def pretend_gpu(monkeypatch, capability, built_for):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "Tesla V100")
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: built_for)


@pytest.mark.parametrize(
    ("capability", "built_for", "device"),
    [
        ((6, 0), CUDA_13, "cpu"),
        ((7, 0), CUDA_13, "cpu"),
        ((7, 5), CUDA_13, "cuda"),
        ((8, 9), CUDA_13, "cuda"),
        ((13, 0), CUDA_13, "cuda"),
        ((7, 0), ["sm_70", "sm_90a"], "cuda"),
        ((12, 0), ["sm_70", "sm_90a"], "cpu"),
        ((9, 4), ["gfx90a", "gfx942"], "cuda"),
    ],
)
def test_a_card_is_used_only_if_torch_was_built_for_it(monkeypatch, capability, built_for, device):
    pretend_gpu(monkeypatch, capability, built_for)
    assert usable_device("cuda") == device


@pytest.mark.parametrize(
    ("capability", "serving", "training"),
    [((6, 0), "fp32", "fp32"), ((7, 5), "fp16", "fp32"), ((8, 0), "bf16", "bf16")],
)
def test_the_default_suits_the_card(monkeypatch, tiny, capability, serving, training):
    pretend_gpu(monkeypatch, capability, ["sm_60", *CUDA_13])
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: capability >= (8, 0))
    monkeypatch.delenv("LEXSHIFT_PRECISION")
    assert Placement.for_serving(tiny.manifest) == Placement("cuda", serving)
    assert Placement.for_training() == Placement("cuda", training)
    monkeypatch.setenv("LEXSHIFT_PRECISION", "fp16")
    assert Placement.for_serving(tiny.manifest).precision == "fp16"
    assert Placement.for_training().precision == training


def test_an_unsupported_card_is_named_once_or_refused(monkeypatch, caplog, tiny):
    pretend_gpu(monkeypatch, (7, 2), CUDA_13)
    assert Placement.for_serving(tiny.manifest).device == Placement.for_training().device == "cpu"
    (note,) = caplog.messages
    assert re.search(r"V100 has compute capability 7\.2.* built for 7\.5.* processor", note)
    with pytest.raises(SetupError, match=r"compute capability 7\.2"):
        usable_device("cuda:0", required=True)
