"""Floating-point linear layers for serving, each with its weights laid out for one fast kernel."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from lexshift.text.batch import BATCH_TOKENS

LinearLayer = Callable[[Tensor], Tensor]


def float_linear(weight: Tensor, bias: Tensor, gelu: bool = False) -> LinearLayer:
    """Makes a layer that multiplies in the floating-point format of `weight`, then applies GELU."""
    dtype = weight.dtype
    if weight.is_cpu and _onednn_has(dtype):
        # torch would choose MKL, which runs at less than half the speed on AMD's processors.
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, BATCH_TOKENS)
        activation, approximation = ("gelu", "none") if gelu else ("none", "")
        return lambda rows: torch.ops.mkldnn._linear_pointwise(
            rows.to(dtype), packed, bias, activation, [], approximation
        )
    if gelu and weight.is_cuda and dtype != torch.float32:
        # cuBLAS applies GELU as it writes, by a formula that is within 0.0005 of the exact one.
        return lambda rows: torch._addmm_activation(bias, rows.to(dtype), weight.T, use_gelu=True)
    if gelu:
        return lambda rows: functional.gelu(functional.linear(rows.to(dtype), weight, bias))
    return lambda rows: functional.linear(rows.to(dtype), weight, bias)


def _onednn_has(dtype: torch.dtype) -> bool:
    if dtype == torch.float16 or not torch.cpu.get_capabilities().get("avx2"):
        return False
    return bool(dtype == torch.float32 or torch.ops.mkldnn._is_mkldnn_bf16_supported())
