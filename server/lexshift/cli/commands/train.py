"""`lexshift train`"""

from argparse import Namespace

from lexshift.cli.output import note
from lexshift.training.datasets import data_folder
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train


def run(arguments: Namespace) -> None:
    bundle = train(load_recipe(arguments.recipe), data_folder(arguments.data), arguments.out)
    note(f"wrote {bundle.name}, revision {bundle.revision}, to {arguments.out}")
