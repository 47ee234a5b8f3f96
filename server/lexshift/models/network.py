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
from lexshift.models.manifest import Architecture, ContextArchitecture, PairManifest, Probe
from lexshift.models.precision import Placement
from lexshift.models.pretrained import load_encoder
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
    def load(cls, bundle: Bundle, placement: Placement) -> Self:
        """Load a bundle in the form that serves."""
        manifest = bundle.manifest
        network = cls(bundle.backbone, manifest.architecture)
        adapter_scale = manifest.adapter_scale if isinstance(manifest, PairManifest) else 0
        try:
            network.merge(load_file(bundle.folder / WEIGHTS_FILE), adapter_scale)
        except (SafetensorError, KeyError, AttributeError, RuntimeError) as error:
            raise SetupError(
                f"the {WEIGHTS_FILE} of {bundle.name!r} is damaged or does not fit its manifest"
            ) from error
        return network.prepare(placement, probe_batch(manifest.probes))

    def prepare(self, placement: Placement, sample: Batch) -> Self:
        """Turn the network into the form that serves. int8 sizes its channels on `sample`."""
        device = torch.device(placement.device)
        with torch.cuda.device(device) if device.type == "cuda" else nullcontext():
            kernels = fuse(self.encoder, placement, sample)
            self.to(device).eval()
            if device.type == "cuda":
                self._on_gpu = GpuPasses(self.encoder, self.head, kernels.suit_graphs)
        return_freed_memory()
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
