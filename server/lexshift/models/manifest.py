"""What a bundle says about itself: the schema of `manifest.json`."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from lexshift.scoring.blend import Blends
from lexshift.scoring.calibration import Calibration
from lexshift.scoring.pairing import PAIRINGS, Pairing
from lexshift.scoring.word_scoring import MEAN, WordScoring
from lexshift.text.tokens import MAX_TARGET_TOKENS, SpanTokenizer, WindowFormat

FORMAT_VERSION = 2  # which adds `whole_if_it_fits`; a manifest without it is still written as 1
OWN_BACKBONE = "./backbone"  # every weight was trained, so the bundle holds them all

# The name becomes a folder in Triton's model repository.
ModelName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]


class Section(BaseModel):
    """A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class BackboneSource(Section):
    name: str  # on the Hugging Face hub, the absolute path of a folder, or `OWN_BACKBONE`
    # A hub commit, or the hash of an own backbone, so that weights cannot change under a bundle.
    revision: str | None = None


class CrossHead(Section):
    """From a cross-encoder's two word vectors to a number (DeepMistake, section 3.2.1)."""

    combination: Literal["concat", "comb_dmn", "dist_l1", "dist_l1ndotn"] = "dist_l1ndotn"
    batch_norm: bool = True
    hidden_size: NonNegativeInt = 0  # of a tanh layer; 0 leaves the head linear
    probability: bool = False  # the output passes through a sigmoid


class PairArchitecture(Section):
    """A word-in-context model, which compares two usages."""

    kind: Literal["bi-encoder", "cross-encoder"]
    layers: PositiveInt  # the word's vector comes from this layer; later ones are never loaded
    side_tokens: PositiveInt  # context kept on each side of the word
    max_tokens: PositiveInt | None = None  # of one usage, if the word counts against its sides
    whole_if_it_fits: bool = False  # crop a usage only if it is over max_tokens, as XL-LEXEME does
    pooling: Literal["mean", "first", "max", "all"] = "mean"  # "all" averages every token
    pool_word_start: bool = False  # count a bare word-start piece as part of the word
    markers: tuple[str, str] | None = None
    head: CrossHead = CrossHead()
    both_orders: bool = False  # score each pair swapped too, and average

    @model_validator(mode="after")
    def _settings_fit_the_kind(self) -> Self:
        if self.has_vectors and (self.both_orders or self.head != CrossHead()):
            raise ValueError("head and both_orders are for a cross-encoder")
        if not self.has_vectors and self.pooling == "all":
            raise ValueError("the pooling 'all' is for a bi-encoder")
        return self

    @property
    def window_format(self) -> WindowFormat:
        pooled = "word" if self.pooling == "mean" or self.pooling == "max" else self.pooling
        return WindowFormat(
            self.side_tokens,
            self.max_tokens,
            self.markers,
            pooled,
            self.pool_word_start,
            self.whole_if_it_fits,
        )

    def pairing(self, tokenizer: SpanTokenizer) -> Pairing:
        """Give the way in which this kind of model turns pairs into sequences, and back."""
        return PAIRINGS[self.kind](tokenizer, self.both_orders)

    @property
    def has_vectors(self) -> bool:
        """Whether the model gives each usage a vector, and not only each pair a score."""
        return PAIRINGS[self.kind].has_vectors

    @property
    def reads_every_word(self) -> bool:
        """Whether the model gives a word its vector without marking it, and apart from any pair."""
        return self.has_vectors and not self.markers and self.pooling == "mean"

    @property
    def targets(self) -> int:
        """How many words a sequence marks."""
        return PAIRINGS[self.kind].targets

    @property
    def longest_sequence(self) -> int:
        word = MAX_TARGET_TOKENS + len(self.markers or ())
        window = word + 2 * self.side_tokens
        return 1 + self.targets * (min(window, max(self.max_tokens or window, word)) + 1)


class ContextArchitecture(Section):
    """An encoder that compares two words of one passage, at each of its layers."""

    kind: Literal["context-encoder"]
    layers: PositiveInt
    passage_tokens: PositiveInt

    targets: ClassVar[int] = 2
    has_vectors: ClassVar[bool] = False

    @property
    def longest_sequence(self) -> int:
        return self.passage_tokens + 2


Architecture = PairArchitecture | ContextArchitecture


Use = Literal["training", "stopping", "calibration", "word scoring", "scale"]


class TrainingSource(Section):
    name: str
    use: Use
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
    format_version: Literal[1, 2]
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
    word_scorings: dict[str, WordScoring] = {}

    @property
    def scorings(self) -> dict[str, WordScoring]:
        """Every word scoring that a call may choose."""
        return {MEAN: WordScoring(), **self.word_scorings}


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
