"""The options of the commands that make, measure and export models."""

from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Literal

from lexshift.cli.options.shared import (
    BlendOptions,
    FormatOptions,
    ModelOptions,
    RemoteOptions,
    TextOptions,
)
from lexshift.cli.options.values import Count, Switch, option, repeatable

Split = Literal["dev", "test"]


@dataclass(frozen=True, kw_only=True)
class PublicDataOptions:
    """Where the public data sets lie."""

    data: Annotated[
        Path | None, option("FOLDER", "the public data sets, if not in $LEXSHIFT_DATA")
    ] = None


@dataclass(frozen=True, kw_only=True)
class NewBundleOptions:
    """Where a new bundle goes, and what it is called."""

    out: Annotated[Path, option("FOLDER", "the new bundle")]
    name: Annotated[str | None, option("NAME", "the model's name, if not its folder's")] = None


@dataclass(frozen=True)
class DataOptions(PublicDataOptions):
    """Fetch the public data sets, and check their hashes."""

    sets: Annotated[
        tuple[str, ...], option("SET", "all that have an address, unless given", show_default=False)
    ] = ()
    _: KW_ONLY
    mirror: Annotated[str | None, option("URL", "fetch each file from URL/SET/FILE")] = None


@dataclass(frozen=True)
class TrainOptions(PublicDataOptions):
    """Train a bundle, or resume a killed run."""

    recipe: Annotated[str, option("RECIPE", "a shipped recipe's name, or a TOML file")]
    _: KW_ONLY
    out: Annotated[Path, option("FOLDER", "the new bundle")]
    keep_stages: Annotated[
        Path | None,
        option("FOLDER", "keep each finished stage here, and skip those that are already here"),
    ] = None


@dataclass(frozen=True)
class CalibrateOptions(TextOptions, FormatOptions, ModelOptions, NewBundleOptions):
    """Fit a model's scale to your own judgments."""

    file: Annotated[Path, option("FILE", "a table of about 100 judged pairs")]


@dataclass(frozen=True)
class ImportOptions(NewBundleOptions):
    """Make a bundle of a DeepMistake or XL-LEXEME checkpoint."""

    checkpoint: Annotated[Path, option("FOLDER", "the checkpoint")]
    _: KW_ONLY
    trained_on: Annotated[
        tuple[str, ...], repeatable("BENCHMARK", "a set that eval must refuse for this model")
    ] = ()
    output_scale: Annotated[
        Literal["1-4", "centred"] | None,
        option(None, "of an MSE+ checkpoint, if its outputs do not tell it"),
    ] = None


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    """Write a Triton model repository."""

    out: Annotated[Path, option("FOLDER", "the repository")]
    model: Annotated[
        tuple[str, ...], repeatable("NAME|FOLDER", "export this model, and not every shipped one")
    ] = ()
    gpu: Annotated[Switch, option(None, "never fall back on the CPU")] = False
    config_only: Annotated[Switch, option(None, "leave out the weights")] = False


@dataclass(frozen=True)
class EvalOptions(RemoteOptions, PublicDataOptions, BlendOptions, FormatOptions, ModelOptions):
    """Measure a model on a benchmark."""

    benchmark: Annotated[
        str,
        option(
            "BENCHMARK",
            "dev (the dev suite), rushifteval, rusemshift, mcl-wic, comedi, dwug-en, "
            "nordiachange-1, axolotl-fi, cosimlex, or a folder of word usage graphs",
        ),
    ] = "rushifteval"
    _: KW_ONLY
    split: Annotated[Split | None, option(None, "the benchmark's usual one unless given")] = None
    part: Annotated[
        tuple[str, ...], repeatable("PART", "only this part, such as p13 or a language")
    ] = ()
    pairs: Annotated[
        tuple[Literal["annotated", "anew"], ...], repeatable(None, "which pairs to score")
    ] = ()
    word_scoring: Annotated[
        tuple[str, ...], repeatable("NAME", "for usages paired anew, such as linreg")
    ] = ()
    sampling: Annotated[
        Literal["paper"] | None, option(None, "trim usages as DeepMistake does")
    ] = None
    baseline: Annotated[
        str | None, option("NAME|FOLDER", "in the dev suite, give each gap to this model")
    ] = None
    humans: Annotated[Switch, option(None, "add each annotator's figures")] = False
    errors: Annotated[Path | None, option("FILE", "list the worst words as CSV")] = None
    curves: Annotated[Path | None, option("FOLDER", "plot the effects of sampling")] = None


@dataclass(frozen=True, kw_only=True)
class AblateOptions(PublicDataOptions, FormatOptions, ModelOptions):
    """Rerun the comparisons of DeepMistake's figures."""

    out: Annotated[Path, option("FOLDER", "for the models and the plots")]
    figure: Annotated[tuple[Literal[1, 2, 3], ...], repeatable(None, "only this figure")] = ()
    backbone: Annotated[str, option("NAME|FOLDER", "the pretrained encoder")] = (
        "FacebookAI/xlm-roberta-large"
    )
    like: Annotated[
        str | None, option("RECIPE", "take this recipe's adapters, optimiser and window")
    ] = None
    max_pairs: Annotated[Count | None, option("N", "of each training set")] = None
    max_epochs: Annotated[Count | None, option("N", "of each stage")] = None
    split: Annotated[Split | None, option(None, "dev unless given, or test with --model")] = None
