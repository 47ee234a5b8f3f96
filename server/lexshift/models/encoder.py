"""The transformer: BERT's and XLM-R's layers over sequences laid end to end, without padding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lexshift.models.backbone import BackboneConfig
from lexshift.scoring.batch import Batch

# oneDNN keeps a bf16 kernel for every shape that it meets, which grows to gigabytes unless the
# row counts are few.
_BF16_ROW_STEP = 64


class Projection(nn.Linear):
    """Multiplies in its weight's precision. Everything between the products stays in fp32."""

    def forward(self, rows: Tensor) -> Tensor:
        count = len(rows)
        rows = rows.to(self.weight.dtype)
        if rows.dtype == torch.bfloat16:
            rows = functional.pad(rows, (0, 0, 0, -count % _BF16_ROW_STEP))
        return functional.linear(rows, self.weight, self.bias)[:count].float()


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

    def forward(
        self, rows: Tensor, row_counts: list[int], tokens: Tensor, token_counts: list[int]
    ) -> Tensor:
        """New states for `rows`, each of which attends to the `tokens` of its own sequence."""
        attended = [
            functional.scaled_dot_product_attention(query, key, value)[0].transpose(0, 1)
            for query, key, value in zip(
                self._by_sequence(self.query(rows), row_counts),
                self._by_sequence(self.key(tokens), token_counts),
                self._by_sequence(self.value(tokens), token_counts),
                strict=True,
            )
        ]
        rows = self.attention_norm(rows + self.mix(torch.cat(attended).flatten(1)))
        output: Tensor = self.output_norm(rows + self.contract(functional.gelu(self.expand(rows))))
        return output

    def _by_sequence(self, rows: Tensor, counts: list[int]) -> list[Tensor]:
        """[1, heads, rows, head width] for each sequence."""
        by_head = rows.view(1, len(rows), self.heads, -1)
        return [part.transpose(1, 2) for part in torch.split(by_head, counts, dim=1)]


class Encoder(nn.Module):
    """The mean vector of each target's pieces, at each of `output_layers` (counted from 1)."""

    def __init__(self, config: BackboneConfig, output_layers: Sequence[int]) -> None:
        super().__init__()
        width = config.hidden_size
        self.config = config
        self.output_layers = frozenset(output_layers)
        self.words = nn.Parameter(torch.empty(config.vocab_size, width))
        self.positions = nn.Parameter(torch.empty(config.max_position_embeddings, width))
        self.segments = nn.Parameter(torch.empty(config.type_vocab_size, width))
        self.embedding_norm = nn.LayerNorm(width, config.layer_norm_eps)
        self.layers = nn.ModuleList(Layer(config) for _ in range(max(output_layers)))

    def forward(self, batch: Batch) -> Tensor:
        """[sequences, targets, output layers, width], the layers in rising order."""
        device = self.words.device
        starts = np.cumsum(batch.lengths) - batch.lengths
        positions = np.arange(len(batch.input_ids)) - np.repeat(starts, batch.lengths)
        tokens = self.embedding_norm(
            self.words[torch.tensor(batch.input_ids, device=device)]
            + self.positions[torch.tensor(positions + self.config.first_position, device=device)]
            + self.segments[0]
        )

        spans = (batch.targets + starts[:, None, None]).reshape(-1, 2)
        pieces = torch.tensor(np.concatenate([np.arange(*span) for span in spans]), device=device)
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

        by_target = torch.split(torch.stack(states, dim=1), piece_counts.ravel().tolist())
        means = torch.stack([target.mean(0) for target in by_target])
        return means.view(*piece_counts.shape, *means.shape[1:])
