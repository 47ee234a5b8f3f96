"""The transformer: BERT's and XLM-R's layers over sequences laid end to end, without padding."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from lexshift.models.attention import RowGroups, attend
from lexshift.models.backbone import BackboneConfig
from lexshift.models.layout import Indexes, Layout, Rows, offsets_of, staged
from lexshift.text.batch import Batch

# oneDNN keeps a kernel for every shape that it meets, which grows to gigabytes unless the row
# counts are few. Filler rows follow the last sequence, and nothing attends to them.
_ROW_STEP = 32


class Projection(nn.Linear):
    """A linear layer that multiplies in its weight's precision, while all else stays in fp32."""

    def forward(self, rows: Tensor) -> Tensor:
        return functional.linear(rows.to(self.weight.dtype), self.weight, self.bias)


class Layer(nn.Module):
    """One transformer layer, as checkpoints and adapters know it. Serving uses `FusedLayer`."""

    def __init__(self, config: BackboneConfig) -> None:
        super().__init__()
        width, inner = config.hidden_size, config.intermediate_size
        self.heads = config.num_attention_heads
        self.query = Projection(width, width)
        self.key = Projection(width, width)
        self.value = Projection(width, width)
        self.mix = Projection(width, width)
        self.attention_norm = nn.LayerNorm(width, config.layer_norm_eps)
        self.expand = Projection(width, inner)
        self.contract = Projection(inner, width)
        self.output_norm = nn.LayerNorm(width, config.layer_norm_eps)
        self.dropout = nn.Dropout(0)  # a recipe may raise it

    def forward(
        self, tokens: Tensor, groups: RowGroups, kept: Tensor | slice, kept_groups: RowGroups
    ) -> Tensor:
        """Gives new states for the `kept` tokens, which attend to all of their own sequence."""
        rows = tokens[kept]
        attended = attend(
            self.query(rows), self.key(tokens), self.value(tokens), self.heads, kept_groups, groups
        )
        rows = self.attention_norm(rows + self.dropout(self.mix(attended)))
        update = self.contract(functional.gelu(self.expand(rows)))
        output: Tensor = self.output_norm(rows + self.dropout(update))
        return output


class Transformer(nn.Module):
    """Pools each target's pieces into a vector, at each of `output_layers` (counted from 1)."""

    def __init__(
        self, config: BackboneConfig, output_layers: Sequence[int], max_pooling: bool = False
    ) -> None:
        super().__init__()
        width = config.hidden_size
        self.config = config
        self.output_layers = frozenset(output_layers)
        self.pooling = "max" if max_pooling else "mean"
        self.words = nn.Parameter(torch.empty(config.vocab_size, width))
        self.positions = nn.Parameter(torch.empty(config.max_position_embeddings, width))
        self.segments = nn.Parameter(torch.empty(config.type_vocab_size, width))
        self.embedding_norm = nn.LayerNorm(width, config.layer_norm_eps)
        self.layers = nn.ModuleList(Layer(config) for _ in range(max(output_layers)))

    def forward(self, batch: Batch) -> Tensor:
        """Gives [sequences, targets, output layers, width], with the layers in rising order.

        Every size comes from the batch's own arrays, so nothing here waits for a GPU.
        """
        return self.vectors(Layout.of(batch))

    def vectors(self, layout: Layout) -> Tensor:
        """Does what `forward` does, for a batch that has been laid out."""
        size = layout.size(_ROW_STEP if self.words.is_cpu else 1)
        rows = Rows.of(self._on_device(layout.table(size)), layout, size)
        return self.pool(self.states(rows), layout)

    def states(self, rows: Rows) -> Tensor:
        """Gives the kept rows, with their states at the output layers side by side."""
        positions = self.positions[self.config.first_position :]
        tokens = self.embedding_norm(
            functional.embedding(rows.ids, self.words)
            + functional.embedding(rows.positions, positions + self.segments[0])
        )
        states = []
        *inner_layers, last_layer = self.layers
        for number, layer in enumerate(inner_layers, start=1):
            tokens = layer(tokens, rows.groups, slice(None), rows.groups)
            if number in self.output_layers:
                states.append(tokens[rows.kept])
        # Nothing reads the last layer's other rows, so they are not computed.
        states.append(last_layer(tokens, rows.groups, rows.kept, rows.kept_groups))
        return torch.cat(states, dim=1)

    def pool(self, states: Tensor, layout: Layout) -> Tensor:
        """Pools the rows that `states` gave into a vector for each target and output layer."""
        pieces = self._on_device(layout.pieces)
        starts = self._on_device(offsets_of(layout.piece_counts.ravel())[:-1])
        pooled = functional.embedding_bag(pieces, states.float(), starts, mode=self.pooling)
        return pooled.view(*layout.piece_counts.shape, len(self.output_layers), -1)

    def _on_device(self, indexes: Indexes) -> Tensor:
        return staged(indexes, self.words.device).to(self.words.device, non_blocking=True)
