"""`lexshift train`"""

from functools import partial

from lexshift.cli.options.training import TrainOptions
from lexshift.cli.output.console import note
from lexshift.training.data.files import data_folder
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train


def run(options: TrainOptions) -> None:
    """Train a bundle, and say how well it agrees with the pairs that calibrated it."""
    recipe = load_recipe(options.recipe)
    data = partial(data_folder, options.data)
    if trained := train(recipe, data, options.out, options.keep_stages):
        for name, value in trained.agreement.items():
            note(f"{name}, which calibrated it: {value:.3f}")
        note(f"wrote {recipe.name}, revision {trained.bundle.revision}, to {options.out}")
