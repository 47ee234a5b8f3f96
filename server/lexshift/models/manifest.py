"""What a bundle says about itself: the schema of `manifest.json`."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from lexshift.scoring.calibration import Calibration

FORMAT_VERSION = 1

# The name becomes a folder in Triton's model repository.
ModelName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]


class Section(BaseModel):
    """A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class BackboneSource(Section):
    name: str  # on the Hugging Face hub, or the absolute path of a folder
    revision: str | None = None  # a hub commit, so that the weights cannot change under a bundle


class Architecture(Section):
    kind: Literal["bi-encoder", "cross-encoder"]
    layers: PositiveInt  # the word's vector comes from this layer; later ones are never loaded
    side_tokens: PositiveInt  # context kept on each side of the word

    @property
    def targets(self) -> int:
        """How many words a sequence marks."""
        return 1 if self.kind == "bi-encoder" else 2


class TrainingSource(Section):
    name: str
    use: Literal["training", "calibration"]
    pairs: int
    licence: str
    credit: str


class Probe(Section):
    """A usage with the tokens that it had in training."""

    text: str
    start: int
    end: int
    input_ids: tuple[int, ...]
    target: tuple[int, int]


class Manifest(Section):
    format_version: Literal[1]
    name: ModelName
    description: str
    backbone: BackboneSource
    architecture: Architecture
    adapter_scale: float  # a merged matrix is W + adapter_scale * B @ A
    calibration: Calibration
    training_data: tuple[TrainingSource, ...]
    probes: tuple[Probe, ...]


def describe_problems(error: ValidationError) -> str:
    """Pydantic's findings on one line, each under the key that it concerns."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'the file'}: {problem['msg']}"
        for problem in error.errors()
    )
