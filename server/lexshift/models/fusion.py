"""Turns a finished encoder into the form that serves: fewer and faster products, no training."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from lexshift.models.attention import Runs, attend
from lexshift.models.encoder import Encoder, Layer
from lexshift.models.precision import Placement
from lexshift.models.products import Int8Product, Product, float_product
from lexshift.text.batch import Batch

# From the projections that read one input, to their joint product.
_Join = Callable[..., Product]


class FusedLayer(nn.Module):
    def __init__(self, layer: Layer, join: _Join) -> None:
        super().__init__()
        self.heads = layer.heads
        self.project = join(layer.key, layer.value, layer.query)
        self.mix = join(layer.mix)
        self.attention_norm = layer.attention_norm
        self.expand = join(layer.expand)
        self.contract = join(layer.contract)
        self.output_norm = layer.output_norm

    def forward(self, tokens: Tensor, runs: Runs, kept: Tensor | slice, kept_runs: Runs) -> Tensor:
        keys, values, queries = self.project(tokens).chunk(3, dim=1)
        attended = attend(queries[kept], keys, values, self.heads, kept_runs, runs)
        rows = self.attention_norm(tokens[kept] + self.mix(attended))
        update = self.contract(torch.ops.aten.gelu_(self.expand(rows)))
        output: Tensor = self.output_norm(rows + update)
        return output


@torch.no_grad()
def fuse(encoder: Encoder, placement: Placement, sample: Batch) -> None:
    """`encoder` is in fp32 on the CPU. int8 learns the channels' sizes from `sample`."""
    inputs = _inputs_of_projections(encoder, sample) if placement.precision == "int8" else {}

    def join(*projections: nn.Linear) -> Product:
        weight = torch.cat([each.weight for each in projections])
        bias = torch.cat([each.bias for each in projections])
        if inputs:
            return Int8Product(weight, bias, inputs[projections[0]])
        return float_product(*(t.to(placement.device, placement.dtype) for t in (weight, bias)))

    for number, layer in enumerate(encoder.layers):
        assert isinstance(layer, Layer)
        encoder.layers[number] = FusedLayer(layer, join)
    for parameter in encoder.parameters():
        if parameter is not encoder.words:
            parameter.data = parameter.data.clone()  # or it would keep the layers' file mapped


def _inputs_of_projections(encoder: Encoder, sample: Batch) -> dict[nn.Module, Tensor]:
    inputs = {}

    def record(projection: nn.Module, arguments: tuple[Tensor]) -> None:
        inputs[projection] = arguments[0][: len(sample.input_ids)]  # less the filler

    projections = (each for each in encoder.modules() if isinstance(each, nn.Linear))
    hooks = [each.register_forward_pre_hook(record) for each in projections]
    encoder(sample)
    for hook in hooks:
        hook.remove()  # or its cycle would keep the fp32 weights alive
    return inputs
