"""All that decides a run's figures, in a form that can be stored and replayed."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError

from lexshift.cli.options.corpus import ComparisonOptions
from lexshift.client import CorpusStamp, ModelStamp, WordChange
from lexshift.models.manifest import Section, describe_problems
from lexshift.scoring.word_scoring import MEAN
from lexshift.text.errors import InputError, SetupError
from lexshift.text.periods import Years, check_periods

FORMAT_VERSION = 1


class Settings(Section):
    periods: tuple[Years, ...]
    words: dict[str, tuple[str, ...]] | None = None  # with their listed forms; None in a scan
    candidates: int | None = None
    sample_size: int | None = None
    seed: int = 0
    group_by: str | None = None
    sampling: str = "documents"
    word_scoring: str = MEAN
    drift: bool = True

    @classmethod
    def from_options(cls, options: ComparisonOptions, **own: Any) -> Self:
        check_periods(options.periods)
        shared = ("periods", "sample_size", "seed", "group_by", "sampling", "word_scoring")
        return cls(
            **{name: getattr(options, name) for name in shared}, drift=not options.no_drift, **own
        )


class RunRecord(Section):
    format_version: Literal[1]
    lexshift: str
    corpus: CorpusStamp
    model: ModelStamp
    settings: Settings

    @classmethod
    def of(cls, settings: Settings, changes: list[WordChange]) -> Self:
        """With the server's defaults filled in, since a later release may have others."""
        first = changes[0]
        assert first.corpus, "a run searches a corpus"
        filled = {"sample_size": first.method.sample_size}
        if settings.words is None:
            filled["candidates"] = len(changes)
        return cls(
            format_version=1,
            lexshift=version("lexshift"),
            corpus=first.corpus,
            model=first.model,
            settings=settings.model_copy(update=filled),
        )


def read_record(path: Path) -> RunRecord:
    """From a file of its own, or from results in JSON."""
    try:
        fields = json.loads(path.read_bytes())
        fields = fields.get("run", fields)
        if fields["format_version"] > FORMAT_VERSION:
            raise SetupError(f"{path} was made by a newer lexshift; upgrade to use it")
        return RunRecord.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {describe_problems(error)}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is no run record; --record or --format json writes one"
        ) from error
