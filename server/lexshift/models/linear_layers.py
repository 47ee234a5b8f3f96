"""Linear layers for serving, each with its weights laid out for one fast kernel."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from lexshift.text.batch import BATCH_TOKENS

LinearLayer = Callable[[Tensor], Tensor]

_UNSCALED = 1.0, 0  # a scale and a zero point
_NO_ACTIVATION = "none", (), ""
_POINTWISE = (1, 1), (0, 0), (1, 1), 1  # a convolution's stride, padding, dilation and groups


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


def byte_linear(levels: Tensor, steps: Tensor) -> LinearLayer:
    """Makes a layer without a bias, from bytes to fp32. Its weights are `levels` times `steps`."""
    capabilities = torch.cpu.get_capabilities()
    # With AVX2 alone, oneDNN's matrix product lays the weights out again in every call. With more,
    # its convolution may do so, since the layout that it wants then depends on the input's size.
    has_more_than_avx2 = capabilities.get("avx512_f") or capabilities.get("avx_vnni")
    return (_byte_product if has_more_than_avx2 else _byte_convolution)(levels, steps)


def _byte_product(levels: Tensor, steps: Tensor) -> LinearLayer:
    packed = torch.ops.onednn.qlinear_prepack(levels, [BATCH_TOKENS, levels.shape[1]])
    weights = packed, steps, torch.zeros(len(levels), dtype=torch.int64)
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows, *_UNSCALED, *weights, None, *_UNSCALED, torch.float32, *_NO_ACTIVATION
    )


def _byte_convolution(levels: Tensor, steps: Tensor) -> LinearLayer:
    """The same product, as a 1×1 convolution over an image that has a pixel for each row."""
    usual_image = [1, levels.shape[1], 1, BATCH_TOKENS]
    packed = torch.ops.onednn.qconv_prepack(
        levels[:, :, None, None], steps, *_UNSCALED, *_POINTWISE, usual_image
    )
    weights = packed, steps, torch.zeros(len(levels), dtype=torch.int64)

    def multiply(rows: Tensor) -> Tensor:
        image = rows[None, None].permute(0, 3, 1, 2)  # channels last, so nothing is copied
        outputs: Tensor = torch.ops.onednn.qconv_pointwise(
            *(image, *_UNSCALED, *weights, None, *_POINTWISE),
            *(*_UNSCALED, torch.float32, *_NO_ACTIVATION),
        )
        return outputs[0, :, 0].T.detach()  # in training, a view could not be changed in place

    return multiply
