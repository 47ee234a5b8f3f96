"""The options of the commands that score a user's table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from lexshift.cli.options.shared import (
    BlendOptions,
    FormatOptions,
    ModelOptions,
    RemoteOptions,
    TextOptions,
)
from lexshift.cli.options.values import option


@dataclass(frozen=True)
class ScoreOptions(RemoteOptions, TextOptions, FormatOptions, ModelOptions):
    """Score a table of usage pairs."""

    file: Annotated[Path, option("FILE", "a table with two usages in each row")]


@dataclass(frozen=True)
class ContextsOptions(RemoteOptions, TextOptions, BlendOptions, FormatOptions, ModelOptions):
    """Compare two words in two contexts, for each row of a table."""

    file: Annotated[Path, option("FILE", "a table, such as CoSimLex")]
