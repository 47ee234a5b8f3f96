"""The models behind DeepMistake's Figures 1 to 3, as recipes for any backbone."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lexshift.models.backbone import TOKENIZER_FILE, Backbone
from lexshift.models.manifest import BackboneSource
from lexshift.text.errors import InputError
from lexshift.text.tokens import SpanTokenizer
from lexshift.training.pair_sampler import PairSampler
from lexshift.training.recipe import PairRecipe, Stage, Stopping, load_recipe, shipped_recipes

_BEST = "paper/best"
_PAPER_HIDDEN_SIZE = 300


@dataclass(frozen=True)
class Scale:
    """How to bring the paper's runs down to the machine at hand."""

    backbone: BackboneSource
    like: str | None = None  # a recipe whose adapters, optimiser and window are used
    max_pairs: int | None = None  # of each set
    max_epochs: int | None = None


def figure_recipes(
    figure: int, scale: Scale, data: Callable[[], Path]
) -> Iterator[tuple[str, PairRecipe]]:
    """Each recipe, under the name of its setting."""
    backbone = Backbone(scale.backbone)
    config = backbone.config()
    sampler = PairSampler(data, 0, SpanTokenizer(backbone.file(TOKENIZER_FILE)))
    for scheme, head in _settings(figure, config.hidden_size):
        name = f"{head['combination']}-hs{head['hidden_size']}-{scheme.removeprefix('paper/')}"
        architecture = {"layers": config.num_hidden_layers, "head": head}
        changes = {
            "name": name,
            "backbone": scale.backbone.model_dump(),
            "architecture": architecture,
        }
        if scale.like:
            like = _pair_recipe(scale.like, {}).model_dump()
            architecture |= {
                key: like["architecture"][key] for key in ("side_tokens", "max_tokens")
            }
            changes |= {key: like[key] for key in ("adapter", "optimiser")}
        recipe = _pair_recipe(scheme, changes)
        stages = [_scaled(stage, scale, sampler) for stage in recipe.stages]
        if figure == 2:  # where every scheme stops on the same metric
            stages[-1] = stages[-1].model_copy(
                update={"stopping": Stopping(metric="dev2-sentSpear")}
            )
        scoring = recipe.word_scoring if figure == 3 else None
        yield name, recipe.model_copy(update={"stages": tuple(stages), "word_scoring": scoring})


def _settings(figure: int, width: int) -> list[tuple[str, dict[str, Any]]]:
    def head(combination: str, hidden_size: int) -> dict[str, Any]:
        return {"combination": combination, "hidden_size": hidden_size}

    if figure == 1:
        heads = [head("concat", width), head("comb_dmn", width), head("dist_l1", 0)]
        heads += [head("dist_l1ndotn", size) for size in (_PAPER_HIDDEN_SIZE, 0)]
        return [(scheme, each) for each in heads for scheme in ("paper/mcl", _BEST)]
    if figure == 2:
        schemes = [name for name in shipped_recipes() if name.startswith("paper/")]
        return [(scheme, head("concat", width)) for scheme in schemes]
    return [("paper/mcl-then-both-mseplus", head("dist_l1ndotn", 0))]


def _pair_recipe(name: str, changes: dict[str, Any]) -> PairRecipe:
    recipe = load_recipe(name, changes)
    if not isinstance(recipe, PairRecipe):
        raise InputError(f"{name} is not a recipe for a word-in-context model")
    return recipe


def _scaled(stage: Stage, scale: Scale, sampler: PairSampler) -> Stage:
    data = dict(stage.data)
    if scale.max_pairs:
        for name in data:
            data[name] = min(scale.max_pairs, len(sampler.whole(name, "training")))
    epochs = min(stage.epochs, scale.max_epochs or stage.epochs)
    return stage.model_copy(update={"data": data, "epochs": epochs})
