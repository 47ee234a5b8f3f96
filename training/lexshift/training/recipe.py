"""A recipe: everything that decides a training run, as a TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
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
from lexshift.scoring.errors import InputError, NotFoundError
from lexshift.training.datasets import DATA_SETS

_SHIPPED = Path(__file__).parent / "recipes"


def _known_set(name: str) -> str:
    if name not in DATA_SETS:
        raise ValueError(f"unknown data set; use one of {', '.join(DATA_SETS)}")
    return name


# How many pairs to draw from each data set.
Draw = Annotated[dict[Annotated[str, AfterValidator(_known_set)], PositiveInt], Field(min_length=1)]


class Adapter(Section):
    first_layer: PositiveInt  # counted from 1; the layers below it stay frozen
    rank: PositiveInt
    scale: PositiveFloat


class Optimiser(Section):
    batch_pairs: int = Field(ge=2)
    learning_rate: PositiveFloat
    warmup_steps: NonNegativeInt
    weight_decay: float = Field(ge=0)
    max_gradient_norm: PositiveFloat
    ranking_sharpness: PositiveFloat


class _Recipe(Section):
    name: ModelName
    description: str
    seed: NonNegativeInt
    backbone: BackboneSource


class PairRecipe(_Recipe):
    architecture: PairArchitecture
    adapter: Adapter
    optimiser: Optimiser
    phases: tuple[Draw, ...] = Field(min_length=1)
    calibration: Draw


class ContextRecipe(_Recipe):
    architecture: ContextArchitecture
    reference: Draw  # the text that sets the measures' scale
    partners: tuple[str, ...] = ()  # shipped models' names, or bundles' folders
    blends: Blends


def load_recipe(name_or_file: str) -> PairRecipe | ContextRecipe:
    """A shipped recipe by its name, or else a recipe by its path."""
    shipped = {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}
    path = shipped.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise NotFoundError(
            f"unknown recipe {name_or_file!r}; use one of {', '.join(shipped)}, or a TOML file"
        )
    try:
        fields = tomllib.loads(path.read_text("utf-8-sig"))
        recipe = (ContextRecipe if is_context_encoder(fields) else PairRecipe).model_validate(
            fields
        )
    except ValidationError as error:
        raise InputError(f"{path}: {describe_problems(error)}") from error
    except ValueError as error:
        raise InputError(f"{path} is not TOML in UTF-8: {error}") from error
    if isinstance(recipe, PairRecipe) and recipe.adapter.first_layer > recipe.architecture.layers:
        raise InputError(f"{path}: adapter.first_layer is above architecture.layers")
    return recipe
