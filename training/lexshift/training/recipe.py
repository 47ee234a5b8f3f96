"""A recipe: everything that decides a training run, as a TOML file."""

import tomllib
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
from lexshift.training.data.sets import DATA_SETS

_SHIPPED = Path(__file__).parent / "recipes"


def _set_or_path(name: str) -> str:
    if name not in DATA_SETS and not Path(name).is_absolute():
        raise ValueError(f"no such file or data set; the sets are {', '.join(DATA_SETS)}")
    return name


SetName = Annotated[str, AfterValidator(_set_or_path)]
# How many pairs to draw from each set.
Draw = Annotated[dict[SetName, PositiveInt | Literal["all"]], Field(min_length=1)]
Share = Annotated[float, Field(ge=0, lt=1)]
StoppingMetric = Literal["en-acc", "nen-acc", "dev1-sentSpear", "dev2-sentSpear"]
STOPPING_SETS: dict[StoppingMetric, str] = {
    "en-acc": "mcl-wic-english-dev",
    "nen-acc": "mcl-wic-others-dev",
    "dev1-sentSpear": "rusemshift-dev1",
    "dev2-sentSpear": "rusemshift-dev2",
}


class Adapter(Section):
    first_layer: PositiveInt  # counted from 1; the layers below it stay frozen
    rank: PositiveInt
    scale: PositiveFloat


class Optimiser(Section):
    batch_pairs: int = Field(ge=2)  # over all processes
    learning_rate: PositiveFloat
    head_learning_rate: PositiveFloat | None = None
    betas: tuple[Share, Share] = (0.9, 0.98)
    warmup_share: Share = 0.05
    weight_decay: float = Field(0.01, ge=0)
    max_gradient_norm: PositiveFloat = 1.0
    dropout: Share = 0.0


class Stopping(Section):
    metric: StoppingMetric
    checks_per_epoch: PositiveInt = 1
    patience: PositiveInt = 5  # checks without a new best


class Stage(Section):
    data: Draw
    loss: Literal["ce", "mse", "mse+", "ranking"]
    epochs: PositiveInt = 1
    swap: Literal["both", "random", "never"] = "random"  # the order of a pair's usages
    negatives: Literal["up-to-2", "below-3"] = "up-to-2"  # graded pairs under `ce`
    ranking_sharpness: PositiveFloat = 10.0
    stopping: Stopping | None = None


class WordScoringFit(Section):
    data: SetName
    partners: tuple[str, ...] = ()  # for a regression over several models


class _Recipe(Section):
    name: ModelName
    description: str
    seed: NonNegativeInt
    backbone: BackboneSource


class PairRecipe(_Recipe):
    architecture: PairArchitecture
    adapter: Adapter | None = None  # without it, every weight is trained
    optimiser: Optimiser
    stages: tuple[Stage, ...] = Field(min_length=1)
    calibration: Draw | None = None
    word_scoring: WordScoringFit | None = None

    @property
    def served_architecture(self) -> PairArchitecture:
        """The paper averages a classifier's probabilities, not its logits."""
        if self.architecture.kind == "bi-encoder" or self.stages[-1].loss != "ce":
            return self.architecture
        head = self.architecture.head.model_copy(update={"probability": True})
        return self.architecture.model_copy(update={"head": head})

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if self.adapter and self.adapter.first_layer > self.architecture.layers:
            raise ValueError("adapter.first_layer is above architecture.layers")
        if self.architecture.head.probability:
            raise ValueError("architecture.head.probability follows from the last stage's loss")
        trained_on = {name for stage in self.stages for name in stage.data}
        for stage in self.stages:
            if stage.stopping and STOPPING_SETS[stage.stopping.metric] in trained_on:
                raise ValueError(f"{stage.stopping.metric} is measured on a set that is trained on")
            if stage.stopping and stage.loss == "ranking" and "acc" in stage.stopping.metric:
                raise ValueError("a ranking loss learns no threshold, so stop it on a sentSpear")
        has_scale = self.architecture.kind == "cross-encoder" and self.stages[-1].loss != "ranking"
        if not has_scale and not self.calibration:
            raise ValueError("a bi-encoder, or a ranking loss, needs [calibration]")
        return self


class ContextRecipe(_Recipe):
    architecture: ContextArchitecture
    reference: Draw  # the text that sets the measures' scale
    partners: tuple[str, ...] = ()  # shipped models' names, or bundles' folders
    blends: Blends


def shipped_recipes() -> dict[str, Path]:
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

    def anchored(name: object) -> object:
        is_path = isinstance(name, str) and name not in DATA_SETS and (folder / name).exists()
        return str((folder / str(name)).resolve()) if is_path else name

    stages = fields["stages"] if isinstance(fields.get("stages"), list) else []
    places = [(table, "data") for table in (*stages, fields.get("word_scoring"))]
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
