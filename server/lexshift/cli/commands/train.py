"""`lexshift train`"""

from argparse import Namespace
from functools import partial

from lexshift.cli.output.console import note
from lexshift.training.data.files import data_folder
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train


def run(arguments: Namespace) -> None:
    recipe = load_recipe(arguments.recipe)
    data = partial(data_folder, arguments.data)
    if trained := train(recipe, data, arguments.out, arguments.keep_stages):
        for name, figure in trained.figures.items():
            note(f"{name}, which calibrated it: {figure:.3f}")
        note(f"wrote {recipe.name}, revision {trained.bundle.revision}, to {arguments.out}")
