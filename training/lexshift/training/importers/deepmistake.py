"""A checkpoint of DeepMistake's own code."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, PositiveInt, ValidationError
from torch import Tensor

from lexshift.models.backbone import CONFIG_FILE, TOKENIZER_FILE, Backbone
from lexshift.models.manifest import BackboneSource, CrossHead, PairArchitecture, describe_problems
from lexshift.scoring.calibration import SENSE_BOUNDARY
from lexshift.text.errors import InputError
from lexshift.training.calibrate import own_scale
from lexshift.training.importers.foreign import ForeignModel, read_json, read_tensors

SETTINGS_FILE = "local_config.json"
_ARGUMENTS_FILE = "args.json"
_OUR_PARTS = {"bn1": "standardise", "dense": "hidden", "out_proj": "linear"}


class _Settings(BaseModel):
    """Those of its settings that decide a score, with the values that the paper has."""

    model_name: str
    loss: Literal["crossentropy_loss", "mse_loss", "mseplus_loss"]
    pool_type: Literal["mean", "first", "max"]
    target_embeddings: Literal["concat", "comb_dmn", "dist_l1", "dist_l1ndotn"] = "concat"
    head_batchnorm: Literal[0, 1] = 0
    linear_head: bool = False
    symmetric: bool = True
    mask_syns: Literal[False] = False
    max_seq_len: PositiveInt = 256


def find_beside(folder: Path, name: str) -> Path | None:
    """Its settings may lie one folder above the weights."""
    places = (folder / name, folder.resolve().parent / name)
    return next((path for path in places if path.is_file()), None)


def read_deepmistake(folder: Path) -> ForeignModel:
    """Read the weights, and the settings that decide a score."""
    fields: dict[str, object] = {}
    for name in (_ARGUMENTS_FILE, SETTINGS_FILE):
        if path := find_beside(folder, name):
            fields |= read_json(path)
    try:
        settings = _Settings.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{folder}: {SETTINGS_FILE}: {describe_problems(error)}") from error
    tensors = read_tensors(folder)
    is_classifier = settings.loss == "crossentropy_loss"
    head = _head(tensors, "syn_clf." if is_classifier else "syn_mse_clf.", settings, folder)

    def file(name: str) -> Path:
        """A checkpoint need not carry its backbone's configuration or tokenizer."""
        hub = Backbone(BackboneSource(name=settings.model_name))
        return find_beside(folder, name) or hub.file(name)

    config = file(CONFIG_FILE)
    usage_tokens = (settings.max_seq_len - 3) // 2
    return ForeignModel(
        description=f"DeepMistake checkpoint: {settings.pool_type}+{settings.target_embeddings}",
        config=config,
        tokenizer=file(TOKENIZER_FILE),
        encoder={name: each for name, each in tensors.items() if name.startswith("roberta.")},
        head=head,
        architecture=PairArchitecture(
            kind="cross-encoder",
            layers=read_json(config)["num_hidden_layers"],
            # Where its code cuts the end off a long pair, we keep both words in view.
            side_tokens=usage_tokens,
            max_tokens=usage_tokens,
            pooling=settings.pool_type,
            pool_word_start=True,
            both_orders=settings.symmetric,
            head=CrossHead(
                combination=settings.target_embeddings,
                batch_norm=bool(settings.head_batchnorm),
                hidden_size=0 if settings.linear_head else len(head["hidden.bias"]),
                probability=is_classifier,
            ),
        ),
        calibration=own_scale(is_classifier),
        # Its first code trains MSE+ on the 1 to 4 scale. Later code adds 2.5 inside the loss, and
        # saves the same settings.
        has_unknown_scale=settings.loss == "mseplus_loss",
    )


def _head(
    tensors: dict[str, Tensor], prefix: str, settings: _Settings, folder: Path
) -> dict[str, Tensor]:
    head = {}
    for name, tensor in tensors.items():
        part, _, field = name.removeprefix(prefix).partition(".")
        # `dense` is saved even where it is not used.
        if name.startswith(prefix) and not (part == "dense" and settings.linear_head):
            head[f"{_OUR_PARTS.get(part, part)}.{field}"] = tensor
    weight, bias = head.get("linear.weight"), head.get("linear.bias")
    if weight is None or bias is None or not (settings.linear_head or "hidden.bias" in head):
        raise InputError(f"{folder}: the weights lack the head {prefix}*, which its loss needs")
    if settings.loss == "crossentropy_loss":
        # A softmax over two classes is the sigmoid of their difference.
        head["linear.weight"], head["linear.bias"] = weight.diff(dim=0), bias.diff()
    elif settings.loss == "mse_loss":
        # Our outputs are the score less 2.5.
        head["linear.bias"] = bias - SENSE_BOUNDARY
    return head
