"""Turns a finished encoder into the form that serves: fewer and faster linear layers."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from lexshift.models.attention import RowGroups, attend
from lexshift.models.encoder import Layer, Transformer
from lexshift.models.linear_layers import Int8Linear, LinearLayer, float_linear
from lexshift.models.precision import Placement
from lexshift.text.batch import Batch

# Makes one linear layer of several projections that read the same input.
_Join = Callable[..., LinearLayer]


class FusedLayer(nn.Module):
    """Computes what `Layer` does, with weights that are packed for speed and cannot be trained."""

    def __init__(self, layer: Layer, join: _Join) -> None:
        super().__init__()
        self.heads = layer.heads
        self.project = join(layer.key, layer.value, layer.query)
        self.mix = join(layer.mix)
        self.attention_norm = layer.attention_norm
        self.expand = join(layer.expand)
        self.contract = join(layer.contract)
        self.output_norm = layer.output_norm

    def forward(
        self, tokens: Tensor, groups: RowGroups, kept: Tensor | slice, kept_groups: RowGroups
    ) -> Tensor:
        keys, values, queries = self.project(tokens).chunk(3, dim=1)
        attended = attend(queries[kept], keys, values, self.heads, kept_groups, groups)
        rows = self.attention_norm(tokens[kept] + self.mix(attended))
        update = self.contract(torch.ops.aten.gelu_(self.expand(rows)))
        output: Tensor = self.output_norm(rows + update)
        return output


@torch.no_grad()
def fuse(encoder: Transformer, placement: Placement, sample: Batch) -> None:
    """Replaces the layers of an fp32 encoder on the CPU. int8 sizes its channels on `sample`."""
    inputs = inputs_of_projections(encoder, sample) if placement.precision == "int8" else {}

    def join(*projections: nn.Linear) -> LinearLayer:
        weight = torch.cat([each.weight for each in projections])
        bias = torch.cat([each.bias for each in projections])
        if inputs:
            return Int8Linear(weight, bias, inputs[projections[0]])
        return float_linear(*(t.to(placement.device, placement.dtype) for t in (weight, bias)))

    for number, layer in enumerate(encoder.layers):
        assert isinstance(layer, Layer)
        encoder.layers[number] = FusedLayer(layer, join)
    for parameter in encoder.parameters():
        if parameter is not encoder.words:
            parameter.data = parameter.data.clone()  # or it would keep the layers' file mapped


def inputs_of_projections(encoder: Transformer, sample: Batch) -> dict[nn.Module, Tensor]:
    """Runs `sample` through the encoder, and gives the rows that each projection read."""
    inputs = {}

    def record(projection: nn.Module, arguments: tuple[Tensor]) -> None:
        inputs[projection] = arguments[0][: len(sample.input_ids)]  # without the filler rows

    projections = (each for each in encoder.modules() if isinstance(each, nn.Linear))
    hooks = [each.register_forward_pre_hook(record) for each in projections]
    encoder(sample)
    for hook in hooks:
        hook.remove()  # or its cycle would keep the fp32 weights alive
    return inputs
