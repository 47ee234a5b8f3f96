"""The serving network, made trainable."""

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.helpers import disable_input_dtype_casting
from safetensors.torch import load_file
from torch import Tensor, nn

from lexshift.models.backbone import TOKENIZER_FILE, Backbone
from lexshift.models.bundle import SEEN_TENSOR, WEIGHTS_FILE, Bundle
from lexshift.models.encoder import Projection
from lexshift.models.fusion import inputs_of_projections
from lexshift.models.manifest import PairManifest
from lexshift.models.network import Network, probe_batch
from lexshift.models.precision import Placement
from lexshift.text.batch import Batch
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer
from lexshift.training.distillation import each_target
from lexshift.training.frozen import FrozenLinear
from lexshift.training.packaging import make_probes
from lexshift.training.recipe import Adapter, PairRecipe

# Where a cosine starts out on the 1 to 4 scale, for the losses that need a scale.
_COSINE_SLOPE = 5.0
_COSINE_MIDDLE = 0.4


def stored_name(name: str) -> str:
    """A trained tensor's name in a bundle, which leaves out peft's name for the adapter."""
    return name.replace(".default.", ".")


class Learner(nn.Module):
    """A network with the adapters or weights that a recipe trains, new or taken from `start`."""

    def __init__(
        self, recipe: PairRecipe, placement: Placement, start: Bundle | None = None
    ) -> None:
        super().__init__()
        torch.manual_seed(recipe.seed)
        self._placement = placement
        self._has_vectors = recipe.architecture.has_vectors
        self._has_finished_head = False
        # A batch of one language, or of a few words, would skew the head's statistics.
        self.keeps_statistics = False
        self.network = Network(Backbone(recipe.backbone), recipe.architecture)
        if recipe.adapter:
            self._add_adapters(recipe.adapter)
            if start:
                self._continue_from(start, recipe)
            self.network.place(placement)
            if placement.device == "cpu" and placement.dtype == torch.float32:
                self._pack_frozen_matrices(recipe, placement.precision == "int8")
        else:
            # Copied out of the backbone's file, and kept in fp32: bf16 would lose small steps.
            for parameter in self.network.encoder.parameters():
                parameter.data = parameter.data.to(placement.device, copy=True)
            self.network.encoder.requires_grad_(True)
        self.network.head.requires_grad_(True).to(placement.device)
        for module in self.modules():
            if isinstance(module, nn.Dropout):
                module.p = recipe.optimiser.dropout

    def forward(self, batch: Batch) -> Tensor:
        """A cross-encoder's output for each sequence, or a bi-encoder's vector for each target."""
        device, dtype = torch.device(self._placement.device), self._placement.dtype
        with (
            torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16),
            disable_input_dtype_casting(self.network),
        ):
            vectors = self.network.encoder(batch)
        if self._has_finished_head or self.keeps_statistics:
            self.network.head.eval()
        outputs: Tensor = (
            each_target(self.network, vectors) if self._has_vectors else self.network.head(vectors)
        )
        return outputs

    def compare(self, outputs: Tensor, on_scale: bool) -> Tensor:
        """From `forward`'s rows for some pairs, one number a pair. Vectors give their cosine,
        unless `on_scale`."""
        if not self._has_vectors:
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
        """Take back weights that `learnt` gave."""
        self.network.load_state_dict(learnt, strict=False)

    def _continue_from(self, start: Bundle, recipe: PairRecipe) -> None:
        manifest, own = start.manifest_as(PairManifest), self.learnt()
        weights = load_file(start.folder / WEIGHTS_FILE)
        weights.pop(SEEN_TENSOR, None)
        self._has_finished_head = manifest.architecture.kind == recipe.architecture.kind
        if not self._has_finished_head:
            weights = {name: each for name, each in weights.items() if not name.startswith("head.")}
        given = {name: weights.pop(stored_name(name), None) for name in own}
        # Adapters that the bundle lacks start at zero, so a recipe may adapt more layers.
        found = {name: tensor for name, tensor in given.items() if tensor is not None}
        if (
            weights
            or any(tensor.shape != own[name].shape for name, tensor in found.items())
            or manifest.backbone != recipe.backbone
            or (recipe.adapter and manifest.adapter_scale != recipe.adapter.scale)
        ):
            raise InputError(
                f"start_from: the adapters of {start.name!r} do not fit this recipe; give it that "
                "model's backbone, architecture and adapter"
            )
        self.restore(found)

    def _pack_frozen_matrices(self, recipe: PairRecipe, in_int8: bool) -> None:
        encoder, inputs = self.network.encoder, {}
        if in_int8:
            tokenizer = SpanTokenizer(Backbone(recipe.backbone).file(TOKENIZER_FILE))
            with torch.no_grad():
                inputs = inputs_of_projections(encoder, probe_batch(make_probes(tokenizer)))
        for name, module in list(encoder.named_modules()):
            if isinstance(module, Projection):
                encoder.set_submodule(name, FrozenLinear(module, inputs.get(module)))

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
