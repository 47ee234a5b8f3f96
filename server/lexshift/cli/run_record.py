"""All that decides a run's figures, in a form that can be stored and replayed."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError

from lexshift.cli.errors import UsageError
from lexshift.cli.options.corpus import ComparisonOptions, Measure
from lexshift.cli.scope import Scope
from lexshift.client import CorpusStamp, ModelStamp, WordChange
from lexshift.corpus.index.selection import BY_DOCUMENT
from lexshift.models.manifest import Section, describe_problems
from lexshift.scoring.word_scoring import MEAN
from lexshift.text.errors import InputError, SetupError

FORMAT_VERSION = 3  # which adds `min_usages`; a record without it is still written as 2
_MIN_USAGES_OF_FORMAT_2 = 16


class SenseLabel(Section):
    """A usage whose sense the user has given."""

    text: str
    start: int
    end: int
    sense: str
    document: str | None = None  # tells apart two documents that have the same sentence


class StudySettings(Scope):
    """The question that a run answers."""

    words: dict[str, tuple[str, ...]] | None = None  # with their listed forms; None in a scan
    candidates: int | None = None
    min_usages: int | None = Field(default=None, exclude_if=lambda value: value is None)
    sample_size: int | Literal["all"] | None = None
    seed: int = 0
    group_by: str | None = None
    sampling: str = "documents"
    word_scoring: str = MEAN
    drift: bool = False
    rank_by: Measure = "change"
    attestations: bool = False
    senses: dict[str, tuple[SenseLabel, ...]] = Field(default_factory=dict)  # by word

    @classmethod
    def of_comparison(cls, options: ComparisonOptions, **more: Any) -> Self:
        """The settings that a command's options ask for, with `more` that it adds itself."""
        scope = Scope.from_options(options)
        if len(scope.subcorpora()) < 2:
            raise UsageError(
                "say what to compare: give two or more --periods, like 1790-1900,1950-2026 or "
                "1800-2020/20, or groups, like --compare party=Whig,Republican"
            )
        names = ("sample_size", "seed", "group_by", "sampling", "word_scoring", "drift")
        return cls(**dict(scope), **{name: getattr(options, name) for name in names}, **more)


class RunRecord(Section):
    """A run's settings, and the release, corpus and model that gave its figures."""

    format_version: Literal[2, 3]
    lexshift: str
    corpus: CorpusStamp
    model: ModelStamp
    settings: StudySettings
    notices: tuple[str, ...] = ()  # of a replay: how it differs from the run that it repeats

    @classmethod
    def of(cls, settings: StudySettings, changes: Sequence[WordChange]) -> Self:
        """With the server's defaults filled in, since a later release may have others."""
        first = changes[0]
        assert first.corpus, "a run searches a corpus"
        filled: dict[str, object] = {
            "sample_size": settings.sample_size or first.method.sample_size
        }
        if settings.words is None:
            filled["candidates"] = settings.candidates or len(changes)
            filled["min_usages"] = first.method.min_usages
        return cls(
            format_version=3 if filled.get("min_usages") else 2,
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
        return RunRecord.model_validate(_migrated(fields))
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {describe_problems(error)}") from error
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is no run record; --record or --format json writes one"
        ) from error


def is_record(content: bytes) -> bool:
    """Whether a file with this content is a run record, and nothing else."""
    try:
        RunRecord.model_validate(_migrated(json.loads(content)))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return False
    return True


def _migrated(fields: dict[str, Any]) -> dict[str, Any]:
    """Spell out the defaults of earlier formats."""
    number, settings = fields["format_version"], {**fields["settings"]}
    if number == 1:
        number, settings = 2, {"drift": True, **settings}
        settings["group_by"] = settings.get("group_by") or BY_DOCUMENT
    if number == 2 and settings.get("words") is None:
        number, settings["min_usages"] = 3, _MIN_USAGES_OF_FORMAT_2
    return fields | {"format_version": number, "settings": settings}
