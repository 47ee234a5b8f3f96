"""The files of a pretrained BERT or XLM-R, from a folder or from the Hugging Face hub."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import huggingface_hub  # which loads its parts on first use
from pydantic import BaseModel, ValidationError

from lexshift.models.manifest import BackboneSource, describe_problems
from lexshift.text.errors import SetupError, UnavailableError

CONFIG_FILE = "config.json"
TOKENIZER_FILE = "tokenizer.json"
WEIGHTS_FILE = "model.safetensors"


class BackboneConfig(BaseModel):
    """The part of a transformers `config.json` that the encoder needs."""

    model_type: Literal["bert", "xlm-roberta"]
    hidden_act: Literal["gelu"]
    position_embedding_type: Literal["absolute"] = "absolute"
    vocab_size: int
    type_vocab_size: int
    max_position_embeddings: int
    hidden_size: int
    intermediate_size: int
    num_attention_heads: int
    num_hidden_layers: int
    layer_norm_eps: float
    pad_token_id: int

    @property
    def first_position(self) -> int:
        """The position of a sequence's first token. RoBERTa starts just after the padding id."""
        return self.pad_token_id + 1 if self.model_type == "xlm-roberta" else 0

    @property
    def max_tokens(self) -> int:
        """The length of the longest sequence that the model can read."""
        return self.max_position_embeddings - self.first_position


@dataclass(frozen=True)
class Backbone:
    """A pretrained model's files. Each is fetched when first needed, as a gateway may need few."""

    source: BackboneSource

    def file(self, name: str) -> Path:
        """Gives the path of one file, and downloads it if need be."""
        folder = Path(self.source.name)
        if folder.is_absolute():
            if not (folder / name).is_file():
                raise SetupError(f"the backbone folder {folder.name!r} has no {name}")
            return folder / name
        try:
            return Path(
                huggingface_hub.hf_hub_download(
                    self.source.name, name, revision=self.source.revision
                )
            )
        except Exception as error:  # the hub raises its own errors, its HTTP client's and OSError
            raise UnavailableError(
                f"could not download {name} of {self.source.name} from Hugging Face "
                f"({type(error).__name__}); check the connection and the free disk space, or use "
                "a bundle from `lexshift export`, which needs no network"
            ) from error

    def files(self) -> dict[str, Path]:
        """Gives the paths of all the files that an encoder needs, by name."""
        return {name: self.file(name) for name in (CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE)}

    def config(self) -> BackboneConfig:
        """Reads the model's sizes, and checks that the encoder can run it."""
        try:
            return BackboneConfig.model_validate_json(self.file(CONFIG_FILE).read_bytes())
        except ValidationError as error:
            raise SetupError(
                f"the backbone is not a BERT or an XLM-R: {describe_problems(error)}"
            ) from error
