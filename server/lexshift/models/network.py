"""An encoder with its head: the one model that training, evaluation and both backends run."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from lexshift.models.allocator import return_freed_memory
from lexshift.models.backbone import Backbone
from lexshift.models.bundle import WEIGHTS_FILE, Bundle
from lexshift.models.encoder import Projection
from lexshift.models.fusion import fuse
from lexshift.models.gpu_passes import GpuPasses
from lexshift.models.heads import MeasureHead, PairHead, VectorHead
from lexshift.models.int8 import Int8Weights
from lexshift.models.manifest import Architecture, ContextArchitecture, PairManifest, Probe
from lexshift.models.precision import Placement
from lexshift.models.pretrained import load_encoder
from lexshift.models.weight_cache import WeightCache
from lexshift.text.batch import Batch, Outputs
from lexshift.text.errors import SetupError
from lexshift.text.tokens import TokenSequence


class Network(nn.Module):
    """Turns a batch of token sequences into one row of outputs for each."""

    def __init__(self, backbone: Backbone, architecture: Architecture) -> None:
        super().__init__()
        config = backbone.config()
        if architecture.longest_sequence > config.max_tokens:
            raise SetupError(
                f"the architecture needs more than the backbone's {config.max_tokens} tokens"
            )
        self._on_gpu: GpuPasses | None = None
        self.head: VectorHead | PairHead | MeasureHead
        if isinstance(architecture, ContextArchitecture):
            self.head = MeasureHead(architecture.layers, config.hidden_size)
            self.encoder = load_encoder(backbone, range(1, architecture.layers + 1))
            return
        self.head = (
            VectorHead(config.hidden_size)
            if architecture.has_vectors
            else PairHead(config.hidden_size, architecture.head)
        )
        self.encoder = load_encoder(backbone, [architecture.layers], architecture.pooling == "max")

    @classmethod
    def load(cls, bundle: Bundle, placement: Placement, cache: WeightCache | None = None) -> Self:
        """Load a bundle in the form that serves. Its int8 weights are kept in `cache`."""
        manifest = bundle.manifest
        network = cls(bundle.backbone, manifest.architecture)
        stored = cache.get(bundle) if cache and placement.precision == "int8" else {}
        adapter_scale = manifest.adapter_scale if isinstance(manifest, PairManifest) else 0
        try:
            weights = load_file(bundle.folder / WEIGHTS_FILE)
            if stored:  # which have the adapters in them
                weights = {name: each for name, each in weights.items() if ".lora_" not in name}
            network.merge(weights, adapter_scale)
        except (SafetensorError, KeyError, AttributeError, RuntimeError) as error:
            raise SetupError(
                f"the {WEIGHTS_FILE} of {bundle.name!r} is damaged or does not fit its manifest"
            ) from error
        converted = dict(stored)
        network.prepare(placement, probe_batch(manifest.probes), converted)
        if cache and converted and not stored:
            cache.keep(bundle, converted)
        del converted
        return_freed_memory()
        return network

    def prepare(
        self, placement: Placement, sample: Batch, converted: dict[str, Int8Weights] | None = None
    ) -> Self:
        """Turn the network into the form that serves. `fuse` explains the arguments."""
        device = torch.device(placement.device)
        with torch.cuda.device(device) if device.type == "cuda" else nullcontext():
            kernels = fuse(self.encoder, placement, sample, converted)
            self.to(device).eval()
            if device.type == "cuda":
                self._on_gpu = GpuPasses(self.encoder, self.head, kernels.suit_graphs)
        return self

    def merge(self, weights: Mapping[str, Tensor], adapter_scale: float) -> None:
        """Take a bundle's head, and add its adapters into the backbone's matrices."""
        head = {}
        for name, tensor in weights.items():
            if name.startswith("head."):
                head[name.removeprefix("head.")] = tensor
            elif name.endswith(".lora_A.weight"):
                module = name.removesuffix(".lora_A.weight")
                update = weights[f"{module}.lora_B.weight"].float() @ tensor.float()
                matrix = self.get_parameter(f"{module}.weight")
                matrix.data = matrix.data + adapter_scale * update
        self.head.load_state_dict(head)

    def place(self, placement: Placement) -> Self:
        """Move a network that is to be trained to its device and number format."""
        for module in self.modules():
            if isinstance(module, Projection):
                module.to(placement.dtype)
        return self.to(placement.device)

    def forward(self, batch: Batch) -> Tensor:
        outputs: Tensor = self.head(self.encoder(batch))
        return outputs

    def infer(self, batch: Batch) -> Outputs:
        """Run one pass without gradients, on the calling thread."""
        if self._on_gpu:
            return self._on_gpu.infer(batch)
        with torch.inference_mode():
            return self.forward(batch).cpu().numpy()


def probe_batch(probes: Sequence[Probe]) -> Batch:
    """Packs a bundle's probes: text in several scripts, which needs no tokenizer."""
    ids = [probe.input_ids for probe in probes]
    return Batch.pack([TokenSequence(each, ((0, len(each)),)) for each in ids])
