"""The transformer: BERT's and XLM-R's layers over sequences laid end to end, without padding."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from lexshift.models.backbone import BackboneConfig
from lexshift.scoring.batch import Batch

# oneDNN keeps a kernel for every shape that it meets, which grows to gigabytes unless the row
# counts are few. Filler rows follow the last sequence, and nothing attends to them.
_ROW_STEP = 32


class Projection(nn.Linear):
    """Multiplies in its weight's precision. The residual stream and the norms stay in fp32."""

    def forward(self, rows: Tensor) -> Tensor:
        return functional.linear(rows.to(self.weight.dtype), self.weight, self.bias)


class Layer(nn.Module):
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
        self, rows: Tensor, row_counts: list[int], tokens: Tensor, token_counts: list[int]
    ) -> Tensor:
        """New states for `rows`, each of which attends to the `tokens` of its own sequence."""
        *queries, filler = self._by_sequence(self.query(rows), row_counts)
        keys = self._by_sequence(self.key(tokens), token_counts)
        values = self._by_sequence(self.value(tokens), token_counts)
        # In fp32: at these lengths bf16 is no faster, and its backward pass is three times slower.
        with torch.autocast(rows.device.type, enabled=False):
            attended = [*map(functional.scaled_dot_product_attention, queries, keys, values)]
        parts = [part.transpose(1, 2) for part in (*attended, filler)]
        joined = torch.cat(parts, dim=1).view(rows.shape)
        rows = self.attention_norm(rows + self.dropout(self.mix(joined)))
        update = self.contract(functional.gelu(self.expand(rows)))
        output: Tensor = self.output_norm(rows + self.dropout(update))
        return output

    def _by_sequence(self, rows: Tensor, counts: list[int]) -> list[Tensor]:
        """[1, heads, rows, head width] for each sequence, and last for the filler."""
        by_head = rows.float().view(1, len(rows), self.heads, -1)
        parts = torch.split(by_head, [*counts, len(rows) - sum(counts)], dim=1)
        return [part.transpose(1, 2) for part in parts]


class Encoder(nn.Module):
    """Each target's pieces pooled into a vector, at each of `output_layers` (counted from 1)."""

    def __init__(
        self, config: BackboneConfig, output_layers: Sequence[int], max_pooling: bool = False
    ) -> None:
        super().__init__()
        width = config.hidden_size
        self.config = config
        self.output_layers = frozenset(output_layers)
        self.pool = torch.amax if max_pooling else torch.mean
        self.words = nn.Parameter(torch.empty(config.vocab_size, width))
        self.positions = nn.Parameter(torch.empty(config.max_position_embeddings, width))
        self.segments = nn.Parameter(torch.empty(config.type_vocab_size, width))
        self.embedding_norm = nn.LayerNorm(width, config.layer_norm_eps)
        self.layers = nn.ModuleList(Layer(config) for _ in range(max(output_layers)))

    def forward(self, batch: Batch) -> Tensor:
        """[sequences, targets, output layers, width], the layers in rising order."""
        starts = np.cumsum(batch.lengths) - batch.lengths
        positions = np.arange(len(batch.input_ids)) - np.repeat(starts, batch.lengths)
        tokens = self.embedding_norm(
            self.words[self._filled(batch.input_ids)]
            + self.positions[self._filled(positions + self.config.first_position)]
            + self.segments[0]
        )

        spans = (batch.targets + starts[:, None, None]).reshape(-1, 2)
        pieces = self._filled(np.concatenate([np.arange(*span) for span in spans]))
        piece_counts = batch.targets[..., 1] - batch.targets[..., 0]
        lengths = batch.lengths.tolist()

        states = []
        *inner_layers, last_layer = self.layers
        for number, layer in enumerate(inner_layers, start=1):
            tokens = layer(tokens, lengths, tokens, lengths)
            if number in self.output_layers:
                states.append(tokens[pieces])
        # Nothing reads the last layer's other rows, so they are not computed.
        states.append(last_layer(tokens[pieces], piece_counts.sum(1).tolist(), tokens, lengths))

        stacked = torch.stack(states, dim=1)[: piece_counts.sum()]
        by_target = torch.split(stacked, piece_counts.ravel().tolist())
        pooled = torch.stack([self.pool(target, 0) for target in by_target])
        return pooled.view(*piece_counts.shape, *pooled.shape[1:])

    def _filled(self, indexes: NDArray[Any]) -> Tensor:
        filled = np.pad(indexes, (0, -len(indexes) % _ROW_STEP))
        return torch.tensor(filled, device=self.words.device)
