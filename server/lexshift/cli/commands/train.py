"""`lexshift train`"""

from functools import partial

from lexshift.cli.options.training import TrainOptions
from lexshift.cli.output.console import note
from lexshift.training.data.files import data_folder
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train


def run(options: TrainOptions) -> None:
    recipe = load_recipe(options.recipe)
    data = partial(data_folder, options.data)
    if trained := train(recipe, data, options.out, options.keep_stages):
        for name, figure in trained.figures.items():
            note(f"{name}, which calibrated it: {figure:.3f}")
        note(f"wrote {recipe.name}, revision {trained.bundle.revision}, to {options.out}")
