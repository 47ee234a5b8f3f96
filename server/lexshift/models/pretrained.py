"""Fills an encoder from a transformers checkpoint, reading only the layers that it has."""

import re
from collections.abc import Sequence

import torch
from safetensors import SafetensorError, safe_open

from lexshift.models.backbone import WEIGHTS_FILE, Backbone
from lexshift.models.encoder import Transformer
from lexshift.text.errors import SetupError

# From a checkpoint's name for a tensor to ours, applied in order.
_RENAMES = (
    (r"^(roberta|bert)\.", ""),
    (r"\.gamma$", ".weight"),
    (r"\.beta$", ".bias"),
    (r"^embeddings\.word_embeddings\.weight", "words"),
    (r"^embeddings\.position_embeddings\.weight", "positions"),
    (r"^embeddings\.token_type_embeddings\.weight", "segments"),
    (r"^embeddings\.LayerNorm", "embedding_norm"),
    (r"^encoder\.layer\.", "layers."),
    (r"attention\.self\.", ""),
    (r"attention\.output\.dense", "mix"),
    (r"attention\.output\.LayerNorm", "attention_norm"),
    (r"intermediate\.dense", "expand"),
    (r"output\.dense", "contract"),
    (r"output\.LayerNorm", "output_norm"),
)


def load_encoder(
    backbone: Backbone, output_layers: Sequence[int], max_pooling: bool = False
) -> Transformer:
    """Loads the frozen backbone in fp32. Tensors are mapped from the file, and read on demand."""
    config = backbone.config()
    if max(output_layers) > config.num_hidden_layers:
        raise SetupError(
            f"layer {max(output_layers)} was asked for, "
            f"but the backbone has only {config.num_hidden_layers}"
        )
    with torch.device("meta"):
        encoder = Transformer(config, output_layers, max_pooling)
    try:
        with safe_open(backbone.file(WEIGHTS_FILE), framework="pt") as checkpoint:
            stored = {our_name(name): name for name in checkpoint.keys()}  # noqa: SIM118
            tensors = {
                name: checkpoint.get_tensor(stored[name]).float()
                for name in encoder.state_dict().keys() - {"words"}
            }
        # Mapped apart, so that the layers' pages go once serving has repacked them.
        with safe_open(backbone.file(WEIGHTS_FILE), framework="pt") as checkpoint:
            tensors["words"] = checkpoint.get_tensor(stored["words"]).float()
        encoder.load_state_dict(tensors, assign=True)
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise SetupError(
            f"the backbone's {WEIGHTS_FILE} is damaged or belongs to another model; "
            "delete it and fetch it again"
        ) from error
    return encoder.requires_grad_(False)


def our_name(name: str) -> str:
    """Translates a checkpoint's name for a tensor into the encoder's."""
    for pattern, replacement in _RENAMES:
        name = re.sub(pattern, replacement, name)
    return name
