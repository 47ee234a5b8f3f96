"""Turns a finished encoder into the form that serves: fewer and faster linear layers."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from lexshift.models.attention import RowGroups
from lexshift.models.encoder import Layer, Transformer
from lexshift.models.int8 import Int8Linear, Int8Weights, to_int8
from lexshift.models.kernels import Kernels, fastest_kernels
from lexshift.models.linear_layers import LinearLayer, float_linear
from lexshift.models.precision import Placement
from lexshift.text.batch import Batch

# Makes one linear layer of several projections that read the same input, with or without `gelu`.
_Join = Callable[..., LinearLayer]


class FusedLayer(nn.Module):
    """Computes what `Layer` does, with weights that are packed for speed and cannot be trained."""

    def __init__(self, layer: Layer, join: _Join, kernels: Kernels, is_last: bool) -> None:
        super().__init__()
        self.heads = layer.heads
        self.kernels = kernels
        # The last layer needs queries only for the few rows that it keeps.
        self.project = join(layer.key, layer.value, *([] if is_last else [layer.query]))
        self.query = join(layer.query) if is_last else None
        self.mix = join(layer.mix)
        self.attention_norm = layer.attention_norm
        self.expand = join(layer.expand, gelu=True)
        self.contract = join(layer.contract)
        self.output_norm = layer.output_norm

    def forward(
        self, tokens: Tensor, groups: RowGroups, kept: Tensor | slice, kept_groups: RowGroups
    ) -> Tensor:
        rows = tokens[kept]
        keys, values, *rest = torch.split(self.project(tokens), tokens.shape[1], dim=1)
        queries = self.query(rows) if self.query else rest[0][kept]
        attended = self.kernels.attend(queries, keys, values, self.heads, kept_groups, groups)
        rows = self.kernels.add_norm(rows, self.mix(attended), self.attention_norm)
        return self.kernels.add_norm(rows, self.contract(self.expand(rows)), self.output_norm)


@torch.no_grad()
def fuse(
    encoder: Transformer,
    placement: Placement,
    sample: Batch,
    converted: dict[str, Int8Weights] | None = None,
) -> Kernels:
    """Replaces the layers of an fp32 encoder on the CPU, and tells which kernels they now use.

    int8 takes its layers from `converted`. If that is empty, it is filled with layers whose
    channels are sized on `sample`.
    """
    in_int8, converted = placement.precision == "int8", {} if converted is None else converted
    inputs = inputs_of_projections(encoder, sample) if in_int8 and not converted else {}
    names = {id(module): name for name, module in encoder.named_modules()}
    kernels = fastest_kernels(encoder.config, placement)

    def join(*projections: nn.Linear, gelu: bool = False) -> LinearLayer:
        name = names[id(projections[0])]
        if name not in converted:
            weight = torch.cat([each.weight for each in projections])
            bias = torch.cat([each.bias for each in projections])
            if not in_int8:
                where = placement.device, placement.dtype
                return float_linear(weight.to(*where), bias.to(*where), gelu)
            converted[name] = to_int8(weight, bias, inputs[projections[0]])
        return Int8Linear(converted[name], gelu)

    for number, layer in enumerate(encoder.layers):
        assert isinstance(layer, Layer)
        encoder.layers[number] = FusedLayer(layer, join, kernels, layer is encoder.layers[-1])
    for parameter in encoder.parameters():
        if parameter is not encoder.words:
            parameter.data = parameter.data.clone()  # or it would keep the layers' file mapped
    return kernels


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
