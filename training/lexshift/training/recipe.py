"""A recipe: everything that decides a training run, as a TOML file."""

import tomllib
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from lexshift.models.bundle import shipped_bundles
from lexshift.models.manifest import (
    BackboneSource,
    ContextArchitecture,
    ModelName,
    PairArchitecture,
    Section,
    describe_problems,
    is_context_encoder,
)
from lexshift.scoring.blend import Blends
from lexshift.text.errors import InputError, NotFoundError
from lexshift.training.data.corpora import SENSE_CORPORA, TEXT_CORPORA
from lexshift.training.data.sets import DATA_SETS

_SHIPPED = Path(__file__).parent / "recipes"


def _set_or_path(sets: Collection[str], name: str) -> str:
    if name not in sets and not Path(name).is_absolute():
        raise ValueError(f"no such file or data set; the sets are {', '.join(sets)}")
    return name


SetName = Annotated[str, AfterValidator(partial(_set_or_path, DATA_SETS))]
SenseCorpusName = Annotated[str, AfterValidator(partial(_set_or_path, SENSE_CORPORA))]
TextCorpusName = Annotated[str, AfterValidator(partial(_set_or_path, TEXT_CORPORA))]
Count = PositiveInt | Literal["all"]
# How many pairs to draw from each set.
Draw = Annotated[dict[SetName, Count], Field(min_length=1)]
Share = Annotated[float, Field(ge=0, lt=1)]
StoppingMetric = Literal["en-acc", "nen-acc", "dev1-sentSpear", "dev2-sentSpear"]
STOPPING_SETS: dict[StoppingMetric, str] = {
    "en-acc": "mcl-wic-english-dev",
    "nen-acc": "mcl-wic-others-dev",
    "dev1-sentSpear": "rusemshift-dev1",
    "dev2-sentSpear": "rusemshift-dev2",
}


class Adapter(Section):
    """Low-rank adapters (LoRA) on every matrix of the upper layers."""

    first_layer: PositiveInt  # counted from 1; the layers below it stay frozen
    rank: PositiveInt
    scale: PositiveFloat


class Optimiser(Section):
    """AdamW, with a warm-up and a linear decay in each stage."""

    batch_pairs: int = Field(ge=2)  # over all processes
    learning_rate: PositiveFloat
    head_learning_rate: PositiveFloat | None = None
    betas: tuple[Share, Share] = (0.9, 0.98)
    warmup_share: Share = 0.05
    weight_decay: float = Field(0.01, ge=0)
    decay_biases_and_norms: bool = True  # whether weight decay applies to biases and layer norms
    epsilon: PositiveFloat = 1e-8
    max_gradient_norm: PositiveFloat = 1.0
    dropout: Share = 0.0
    int8: bool = False  # multiply by frozen matrices and run teachers in int8, on a processor


class Stopping(Section):
    """Ends a stage when a dev figure stops rising, and goes back to its best weights."""

    metric: StoppingMetric
    checks_per_epoch: PositiveInt = 1
    patience: PositiveInt = 5  # checks without a new best


class Distillation(Section):
    """Plain text on which the model learns how alike a teacher finds any two words."""

    teacher: str  # a shipped model's name, or a bundle's folder
    text: dict[TextCorpusName, Count] = Field(min_length=1)  # groups of excerpts from each corpus
    misread: Share = 0.0  # of the letters that the student reads, on average
    # The share of groups whose leading word the teacher reads in one form, so that the student
    # learns to look past inflection and spelling.
    one_form: Share = 0.0


class Stage(Section):
    """One run of the optimiser, whose steps on pairs, sense groups and plain text take turns."""

    data: dict[SetName, Count] = Field(default_factory=dict)  # judged pairs from each set
    senses: dict[SenseCorpusName, Count] = Field(default_factory=dict)  # groups from each corpus
    distillation: Distillation | None = None
    loss: Literal["ce", "mse", "mse+", "ranking"] = "ranking"
    epochs: PositiveInt = 1
    pair_repeats: PositiveInt = 1  # in each epoch, since judged pairs are scarcer than plain text
    swap: Literal["both", "random", "never"] = "random"  # the order of a pair's usages
    negatives: Literal["up-to-2", "below-3"] = "up-to-2"  # graded pairs under `ce`
    ranking_sharpness: PositiveFloat = 10.0
    stopping: Stopping | None = None

    @model_validator(mode="after")
    def _has_data(self) -> Self:
        if not (self.data or self.senses or self.distillation):
            raise ValueError("a stage needs data, senses or distillation")
        return self


class ThresholdFit(Section):
    """The words, with gold senses in two periods, on which the verdict's threshold is fitted."""

    data: Literal["dwug-en"]


class WordScoringFit(Section):
    """The words on which the ways of scoring a whole word are fitted."""

    data: SetName
    partners: tuple[str, ...] = ()  # for a regression over several models


class _Recipe(Section):
    name: ModelName
    description: str
    seed: NonNegativeInt
    backbone: BackboneSource


class PairRecipe(_Recipe):
    """How to train a word-in-context model."""

    architecture: PairArchitecture
    adapter: Adapter | None = None  # without it, every weight is trained
    start_from: str | None = None  # a bundle whose adapters and head are trained further
    held_out: tuple[str, ...] = ()  # words to keep out of sense groups and distillation
    optimiser: Optimiser
    stages: tuple[Stage, ...] = Field(min_length=1)
    calibration: Draw | None = None
    word_scoring: WordScoringFit | None = None
    thresholds: ThresholdFit | None = None  # without it, the bundle has the default ones

    @property
    def teachers(self) -> list[str]:
        """The teacher of each stage that distils."""
        return [stage.distillation.teacher for stage in self.stages if stage.distillation]

    @property
    def ancestors(self) -> list[str]:
        """The finished models that this one starts from or is taught by."""
        return [name for name in dict.fromkeys((self.start_from, *self.teachers)) if name]

    @property
    def served_architecture(self) -> PairArchitecture:
        """The paper averages a classifier's probabilities, not its logits."""
        if self.architecture.has_vectors or self.stages[-1].loss != "ce":
            return self.architecture
        head = self.architecture.head.model_copy(update={"probability": True})
        return self.architecture.model_copy(update={"head": head})

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.adapter and self.adapter.first_layer > self.architecture.layers:
            raise ValueError("adapter.first_layer is above architecture.layers")
        if self.architecture.head.probability:
            raise ValueError("architecture.head.probability follows from the last stage's loss")
        if not self.adapter and (self.start_from or self.optimiser.int8):
            raise ValueError("start_from and optimiser.int8 need [adapter]")
        if any(stage.senses for stage in self.stages) and not self.architecture.has_vectors:
            raise ValueError("senses are for a bi-encoder")
        can_be_taught = self.architecture.reads_every_word or not self.architecture.has_vectors
        if any(stage.distillation for stage in self.stages) and not can_be_taught:
            raise ValueError("distillation into a bi-encoder needs mean pooling and no markers")
        trained_on = {name for stage in self.stages for name in stage.data}
        for stage in self.stages:
            if stage.distillation and stage.loss == "ce" and not self.architecture.has_vectors:
                raise ValueError("a teacher's scores are graded, so give the stage another loss")
            if stage.stopping and STOPPING_SETS[stage.stopping.metric] in trained_on:
                raise ValueError(f"{stage.stopping.metric} is measured on a set that is trained on")
            if stage.stopping and stage.loss == "ranking" and "acc" in stage.stopping.metric:
                raise ValueError("a ranking loss learns no threshold, so stop it on a sentSpear")
        has_scale = not self.architecture.has_vectors and self.stages[-1].loss != "ranking"
        if not has_scale and not self.calibration:
            raise ValueError("a bi-encoder, or a ranking loss, needs [calibration]")
        return self


class ContextRecipe(_Recipe):
    """How to set up a model that compares two words in two contexts."""

    architecture: ContextArchitecture
    reference: Draw  # the text that sets the measures' scale
    partners: tuple[str, ...] = ()  # shipped models' names, or bundles' folders
    blends: Blends


def shipped_recipes() -> dict[str, Path]:
    """The file of each recipe that comes with lexshift, by its name."""
    paths = sorted(_SHIPPED.rglob("*.toml"))
    return {path.relative_to(_SHIPPED).with_suffix("").as_posix(): path for path in paths}


def load_recipe(
    name_or_file: str, overrides: dict[str, Any] | None = None
) -> PairRecipe | ContextRecipe:
    """A shipped recipe by its name, or else a recipe by its path."""
    path = _find(name_or_file, Path())
    fields = _overlay(_read(path, ()), overrides or {})
    schema = ContextRecipe if is_context_encoder(fields) else PairRecipe
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{path}: {describe_problems(error)}") from error


def _find(name_or_file: str, folder: Path) -> Path:
    shipped = shipped_recipes()
    path = shipped.get(name_or_file, folder / name_or_file)
    if not path.is_file():
        raise NotFoundError(
            f"unknown recipe {name_or_file!r}; use a TOML file, or one of {', '.join(shipped)}"
        )
    return path.resolve()


def _read(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    if path in children:
        raise InputError(f"{path} extends itself")
    try:
        fields = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from error
    _anchor_paths(fields, path.parent)
    if "extends" not in fields:
        return fields
    parent = _find(str(fields.pop("extends")), path.parent)
    return _overlay(_read(parent, (*children, path)), fields)


def _anchor_paths(fields: dict[str, Any], folder: Path) -> None:
    """A user's own data lies where the file that names it says, also when another extends it."""
    public = {*DATA_SETS, *SENSE_CORPORA, *TEXT_CORPORA, *(each.name for each in shipped_bundles())}

    def anchored(name: object) -> object:
        is_path = isinstance(name, str) and name not in public and (folder / name).exists()
        return str((folder / str(name)).resolve()) if is_path else name

    stages = fields["stages"] if isinstance(fields.get("stages"), list) else []
    places = [(table, "data") for table in (*stages, fields.get("word_scoring"))]
    places.append((fields, "start_from"))
    for stage in (each for each in stages if isinstance(each, dict)):
        places.append((stage.get("distillation"), "teacher"))
        places += [(stage, "senses"), (stage.get("distillation"), "text")]
    for table, key in (*places, (fields, "calibration"), (fields, "reference")):
        if isinstance(table, dict) and isinstance(table.get(key), dict):
            table[key] = {anchored(name): count for name, count in table[key].items()}
        elif isinstance(table, dict) and key in table:
            table[key] = anchored(table[key])


def _overlay(fields: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables of settings merge key by key, anything else is replaced, and `false` removes."""
    merged = fields | changes
    for table in ("architecture", "adapter", "optimiser"):
        if isinstance(fields.get(table), dict) and isinstance(changes.get(table), dict):
            merged[table] = fields[table] | changes[table]
    return {key: value for key, value in merged.items() if value is not False}
