"""The serving network, made trainable."""

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.helpers import disable_input_dtype_casting
from torch import Tensor, nn

from lexshift.models.backbone import Backbone
from lexshift.models.encoder import Projection
from lexshift.models.network import Network
from lexshift.models.precision import Placement
from lexshift.text.batch import Batch
from lexshift.training.recipe import Adapter, PairRecipe

# Where a cosine starts out on the 1 to 4 scale, for the losses that need a scale.
_COSINE_SLOPE = 5.0
_COSINE_MIDDLE = 0.4


class Learner(nn.Module):
    def __init__(self, recipe: PairRecipe, placement: Placement) -> None:
        super().__init__()
        torch.manual_seed(recipe.seed)
        self._placement = placement
        self._is_bi_encoder = recipe.architecture.kind == "bi-encoder"
        self.network = Network(Backbone(recipe.backbone), recipe.architecture)
        if recipe.adapter:
            self._add_adapters(recipe.adapter)
            self.network.place(placement)
        else:
            # Copied out of the backbone's file, and kept in fp32: bf16 would lose small steps.
            for parameter in self.network.encoder.parameters():
                parameter.data = parameter.data.to(placement.device, copy=True)
            self.network.encoder.requires_grad_(True)
        self.network.head.requires_grad_(True).to(placement.device)
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = recipe.optimiser.dropout

    def forward(self, batch: Batch, on_scale: bool) -> Tensor:
        """One output for each pair. A bi-encoder's is its cosine, unless `on_scale`."""
        device, dtype = torch.device(self._placement.device), self._placement.dtype
        with (
            torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16),
            disable_input_dtype_casting(self.network),
        ):
            vectors = self.network.encoder(batch)
        outputs: Tensor = self.network.head(vectors)
        if not self._is_bi_encoder:
            return outputs[:, 0]
        cosines = (outputs[0::2] * outputs[1::2]).sum(1)
        return _COSINE_SLOPE * (cosines - _COSINE_MIDDLE) if on_scale else cosines

    def learnt(self) -> dict[str, Tensor]:
        """A copy of what training changes, named as in the network."""
        trained = {name for name, each in self.network.named_parameters() if each.requires_grad}
        return {
            name: tensor.to("cpu", copy=True)
            for name, tensor in self.network.state_dict().items()
            if name in trained or name.startswith("head.")
        }

    def restore(self, learnt: dict[str, Tensor]) -> None:
        self.network.load_state_dict(learnt, strict=False)

    def _add_adapters(self, adapter: Adapter) -> None:
        adapted = [
            f"encoder.layers.{index}.{name}"
            for index, layer in enumerate(self.network.encoder.layers)
            if index + 1 >= adapter.first_layer
            for name, module in layer.named_children()
            if isinstance(module, Projection)
        ]
        alpha = adapter.rank * adapter.scale
        config = LoraConfig(r=adapter.rank, lora_alpha=alpha, target_modules=adapted)
        inject_adapter_in_model(config, self.network)
