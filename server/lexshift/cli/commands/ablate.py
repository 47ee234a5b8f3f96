"""`lexshift ablate`"""

import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from lexshift.cli.connection import connect
from lexshift.cli.gateway_scorer import GatewayScorer
from lexshift.cli.options.shared import ModelOptions
from lexshift.cli.options.training import AblateOptions
from lexshift.cli.output.console import note, stamp_fields, write_rows
from lexshift.cli.output.files import check_file, write_file
from lexshift.models.bundle import MANIFEST_FILE, Bundle, find_bundle
from lexshift.models.manifest import BackboneSource, PairManifest
from lexshift.text.errors import InputError
from lexshift.training.ablations import Scale, figure_recipes
from lexshift.training.data.files import data_folder
from lexshift.training.evaluation import estimates
from lexshift.training.evaluation.benchmarks import BENCHMARKS, Part, refuse_fitted, refuse_seen
from lexshift.training.evaluation.plots import is_plot, plot_comparison
from lexshift.training.evaluation.scorer import Row
from lexshift.training.recipe import PairRecipe
from lexshift.training.train import train

_RECIPE_FILE = "recipe.json"
_STAGES_FOLDER = ".stages"  # many of the schemes begin alike


def run(options: AblateOptions) -> None:
    """Train and measure the models behind each of the paper's figures, and plot them."""
    if options.model and options.figure != (3,):
        raise InputError("--model is for --figure 3 alone; the others train their own models")
    data = partial(data_folder, options.data)
    # A finished model has been fitted to the dev words.
    split = options.split or ("test" if options.model else "dev")
    name = "rushifteval" if split == "test" else "rusemshift"
    benchmark = BENCHMARKS[name]
    parts = {part: benchmark.read(data, split, part) for part in benchmark.parts}
    pictures = {n: options.out / f"figure{n}.png" for n in options.figure or (1, 2, 3)}
    for picture in pictures.values():
        check_file(picture, is_plot)
    rows = []
    for figure, picture in pictures.items():
        own: list[Row] = []
        for setting, bundle in _bundles(options, figure):
            for part in parts:
                refuse_seen(bundle, name, part, parts[part].pairs)
                if figure == 3:
                    refuse_fitted(bundle, parts[part])
            own += _measure(figure, setting, bundle, list(parts.values()), options.partner)
        write_file(picture, plot_comparison(own))
        rows += own
    shutil.rmtree(options.out / _STAGES_FOLDER, ignore_errors=True)
    write_rows(options.format, rows)


def _bundles(options: AblateOptions, figure: int) -> Iterator[tuple[str, Bundle]]:
    if options.model:
        yield options.model, find_bundle(options.model)
        return
    folder = Path(options.backbone)
    backbone = BackboneSource(name=str(folder.resolve()) if folder.is_dir() else options.backbone)
    scale = Scale(backbone, options.like, options.max_pairs, options.max_epochs)
    for setting, recipe in list(figure_recipes(figure, scale, partial(data_folder, options.data))):
        yield setting, _trained(recipe, options, options.out / f"figure{figure}" / setting)


def _trained(recipe: PairRecipe, options: AblateOptions, out: Path) -> Bundle:
    """What an earlier run finished is kept, if it had the same settings."""
    saved, settings = out / _RECIPE_FILE, recipe.model_dump_json(indent=2)
    if saved.exists() and saved.read_text("utf-8") != settings:
        raise InputError(f"{out} was made with other settings; choose another --out")
    if not (out / MANIFEST_FILE).exists():
        note(f"training {recipe.name}")
        out.mkdir(parents=True, exist_ok=True)
        saved.write_text(settings, "utf-8")
        train(recipe, partial(data_folder, options.data), out, options.out / _STAGES_FOLDER)
    return Bundle.open(out)


def _measure(
    figure: int, setting: str, bundle: Bundle, parts: Sequence[Part], partners: tuple[str, ...]
) -> Iterator[Row]:
    with connect(ModelOptions(model=str(bundle.folder), partner=partners)) as (client, name):
        model = GatewayScorer(client, name)
        for scoring in bundle.manifest_as(PairManifest).scorings if figure == 3 else [None]:
            scored = [
                estimates.score_anew(part, model, scoring, False)
                if scoring
                else estimates.score_annotated(part, model)
                for part in parts
            ]
            mean = estimates.mean_estimates(
                [estimates.part_estimates(each) for each in scored], scored
            )
            yield (
                {"figure": figure, "setting": scoring or setting} | mean | stamp_fields(model.stamp)
            )
