"""What a bundle says about itself: the schema of `manifest.json`."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from lexshift.scoring.blend import Blends
from lexshift.scoring.calibration import Calibration
from lexshift.scoring.tokens import MAX_TARGET_TOKENS

FORMAT_VERSION = 1

# The name becomes a folder in Triton's model repository.
ModelName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]


class Section(BaseModel):
    """A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class BackboneSource(Section):
    name: str  # on the Hugging Face hub, or the absolute path of a folder
    revision: str | None = None  # a hub commit, so that the weights cannot change under a bundle


class PairArchitecture(Section):
    """A word-in-context model, which compares two usages."""

    kind: Literal["bi-encoder", "cross-encoder"]
    layers: PositiveInt  # the word's vector comes from this layer; later ones are never loaded
    side_tokens: PositiveInt  # context kept on each side of the word

    @property
    def targets(self) -> int:
        """How many words a sequence marks."""
        return 1 if self.kind == "bi-encoder" else 2

    @property
    def longest_sequence(self) -> int:
        return 1 + self.targets * (2 * self.side_tokens + MAX_TARGET_TOKENS + 1)


class ContextArchitecture(Section):
    """An encoder that compares two words of one passage, at each of its layers."""

    kind: Literal["context-encoder"]
    layers: PositiveInt
    passage_tokens: PositiveInt

    targets: ClassVar[int] = 2

    @property
    def longest_sequence(self) -> int:
        return self.passage_tokens + 2


Architecture = PairArchitecture | ContextArchitecture


class TrainingSource(Section):
    name: str
    use: Literal["training", "calibration", "scale"]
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


class Partner(Section):
    """Another model in a blend, and the mean and deviation of its output in ordinary text."""

    revision: str
    centre: FiniteFloat
    spread: PositiveFloat


class _Identity(Section):
    format_version: Literal[1]
    name: ModelName
    description: str
    backbone: BackboneSource
    training_data: tuple[TrainingSource, ...]
    probes: tuple[Probe, ...]


class PairManifest(_Identity):
    purpose: ClassVar[str] = "two usages of a word"

    architecture: PairArchitecture
    adapter_scale: float  # a merged matrix is W + adapter_scale * B @ A
    calibration: Calibration


class ContextManifest(_Identity):
    purpose: ClassVar[str] = "two words in two contexts"

    architecture: ContextArchitecture
    partners: dict[ModelName, Partner]
    blends: Blends

    @property
    def blend_names(self) -> list[str]:
        """Without the variants for single languages."""
        return [name for name in self.blends if "." not in name]

    @model_validator(mode="after")
    def _terms_can_be_served(self) -> Self:
        for name, blend in self.blends.items():
            for term in blend:
                if term.model is None and max(term.layers) > self.architecture.layers:
                    raise ValueError(f"the blend {name!r} is deeper than the encoder")
                if term.model is not None and term.model not in self.partners:
                    raise ValueError(f"the blend {name!r} names a model that is no partner")
        return self


Manifest = PairManifest | ContextManifest


def is_context_encoder(fields: Mapping[str, Any]) -> bool:
    """Which schema a manifest or a recipe follows."""
    architecture = fields.get("architecture")
    return isinstance(architecture, dict) and architecture.get("kind") == "context-encoder"


def describe_problems(error: ValidationError) -> str:
    """Pydantic's findings on one line, each under the key that it concerns."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc'])) or 'the file'}: {problem['msg']}"
        for problem in error.errors()
    )
