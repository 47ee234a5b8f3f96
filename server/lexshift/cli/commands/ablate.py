"""`lexshift ablate`"""

import shutil
from argparse import Namespace
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from lexshift.cli.connection import connect
from lexshift.cli.output.console import note, stamp_fields, write_rows
from lexshift.cli.served import GatewayModel
from lexshift.models.bundle import MANIFEST_FILE, Bundle, find_bundle
from lexshift.models.manifest import BackboneSource, PairManifest
from lexshift.text.errors import InputError
from lexshift.training.ablations import Scale, figure_recipes
from lexshift.training.data.files import data_folder
from lexshift.training.evaluation import figures
from lexshift.training.evaluation.benchmarks import BENCHMARKS, Part, refuse_fitted, refuse_seen
from lexshift.training.evaluation.plots import plot_comparison
from lexshift.training.evaluation.served import Row
from lexshift.training.recipe import PairRecipe
from lexshift.training.train import train

_RECIPE_FILE = "recipe.json"
_STAGES_FOLDER = ".stages"  # many of the schemes begin alike


def run(arguments: Namespace) -> None:
    if arguments.model and arguments.figure != [3]:
        raise InputError("--model is for --figure 3 alone; the others train their own models")
    data = partial(data_folder, arguments.data)
    # A finished model has been fitted to the dev words.
    split = arguments.split or ("test" if arguments.model else "dev")
    name = "rushifteval" if split == "test" else "rusemshift"
    benchmark = BENCHMARKS[name]
    parts = {part: benchmark.read(data, split, part) for part in benchmark.parts}
    arguments.out.mkdir(parents=True, exist_ok=True)
    rows = []
    for figure in arguments.figure or (1, 2, 3):
        own: list[Row] = []
        for setting, bundle in _bundles(arguments, figure):
            for part in parts:
                refuse_seen(bundle, name, part, parts[part].pairs)
                if figure == 3:
                    refuse_fitted(bundle, parts[part])
            own += _measure(figure, setting, bundle, list(parts.values()), arguments.partner)
        plot_comparison(own, arguments.out / f"figure{figure}.png")
        rows += own
    shutil.rmtree(arguments.out / _STAGES_FOLDER, ignore_errors=True)
    write_rows(arguments.format, rows)


def _bundles(arguments: Namespace, figure: int) -> Iterator[tuple[str, Bundle]]:
    if arguments.model:
        yield arguments.model, find_bundle(arguments.model)
        return
    folder = Path(arguments.backbone)
    backbone = BackboneSource(name=str(folder.resolve()) if folder.is_dir() else arguments.backbone)
    scale = Scale(backbone, arguments.like, arguments.max_pairs, arguments.max_epochs)
    for setting, recipe in list(
        figure_recipes(figure, scale, partial(data_folder, arguments.data))
    ):
        yield setting, _trained(recipe, arguments, arguments.out / f"figure{figure}" / setting)


def _trained(recipe: PairRecipe, arguments: Namespace, out: Path) -> Bundle:
    """What an earlier run finished is kept, if it had the same settings."""
    saved, settings = out / _RECIPE_FILE, recipe.model_dump_json(indent=2)
    if saved.exists() and saved.read_text("utf-8") != settings:
        raise InputError(f"{out} was made with other settings; choose another --out")
    if not (out / MANIFEST_FILE).exists():
        note(f"training {recipe.name}")
        out.mkdir(parents=True, exist_ok=True)
        saved.write_text(settings, "utf-8")
        train(recipe, partial(data_folder, arguments.data), out, arguments.out / _STAGES_FOLDER)
    return Bundle.open(out)


def _measure(
    figure: int, setting: str, bundle: Bundle, parts: Sequence[Part], partners: list[str]
) -> Iterator[Row]:
    with connect(Namespace(model=str(bundle.folder), partner=partners)) as (client, name):
        model = GatewayModel(client, name)
        for scoring in bundle.manifest_as(PairManifest).scorings if figure == 3 else [None]:
            scored = [
                figures.score_anew(part, model, scoring, False)
                if scoring
                else figures.score_annotated(part, model)
                for part in parts
            ]
            mean = figures.mean_figures([figures.part_figures(each) for each in scored], scored)
            yield (
                {"figure": figure, "setting": scoring or setting} | mean | stamp_fields(model.stamp)
            )
