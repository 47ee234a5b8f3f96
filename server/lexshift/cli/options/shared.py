"""Sets of options that several commands take. A command's options inherit from them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from lexshift.cli.options.values import ANY_CASE, Switch, option, repeatable

OutputFormat = Literal["table", "csv", "json"]

_SOURCE = Parameter(group=Group("Reading texts", sort_key=3))
_REMOTE = Parameter(group=Group("A running gateway", sort_key=4))


@dataclass(frozen=True, kw_only=True)
class FormatOptions:
    """How results are written to standard output."""

    format: Annotated[OutputFormat, ANY_CASE, option(None, "of standard output")] = "table"


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    """Which model scores."""

    model: Annotated[
        str | None, option("NAME|FOLDER", "a shipped model, or the folder of a bundle")
    ] = None
    partner: Annotated[
        tuple[str, ...], repeatable("FOLDER", "a bundle that the model blends in")
    ] = ()


@dataclass(frozen=True, kw_only=True)
class TextOptions:
    """What a user's texts are written in."""

    language: Annotated[
        str | None, _SOURCE, option("CODE", "the texts' ISO 639 code, such as en or ru")
    ] = None
    encoding: Annotated[
        str | None, _SOURCE, option("NAME", "the files' encoding, if it is not to be detected")
    ] = None


@dataclass(frozen=True, kw_only=True)
class SourceOptions(TextOptions):
    """How a source of dated texts is read."""

    text_column: Annotated[
        str | None, _SOURCE, option("NAME", "the column of texts, if it has no usual name")
    ] = None
    date_column: Annotated[
        str | None, _SOURCE, option("NAME", "the column of dates, if it has no usual name")
    ] = None
    file_column: Annotated[
        str | None, _SOURCE, option("NAME", "the column of a metadata table that names the files")
    ] = None
    metadata: Annotated[
        Path | None, _SOURCE, option("FILE", "a metadata table that lies outside the source")
    ] = None
    date_from: Annotated[
        Literal["name", "folder", "document"] | None,
        _SOURCE,
        option(None, "where to take a file's year from, if several places hold one"),
    ] = None
    date_pattern: Annotated[
        str | None,
        _SOURCE,
        option("PATTERN", "where a name or cell has its year, such as 'fic_%Y_*'"),
    ] = None
    sentence_per_line: Annotated[
        Switch, _SOURCE, option(None, "every line break ends a sentence")
    ] = False


@dataclass(frozen=True, kw_only=True)
class RemoteOptions:
    """How to reach a gateway that is already running."""

    server: Annotated[
        str | None, _REMOTE, option("HOST:PORT", "use this gateway, and not a private one")
    ] = None
    tls: Annotated[Switch, _REMOTE, option(None, "encrypt, trusting the public authorities")] = (
        False
    )
    tls_ca: Annotated[Path | None, _REMOTE, option("FILE", "encrypt, trusting this one")] = None
    tls_cert: Annotated[Path | None, _REMOTE, option("FILE", "a client certificate")] = None
    tls_key: Annotated[Path | None, _REMOTE, option("FILE", "its private key")] = None
    token_file: Annotated[Path | None, _REMOTE, option("FILE", "holds a bearer token")] = None


@dataclass(frozen=True, kw_only=True)
class BlendOptions:
    """Which blends of a context model are computed."""

    blend: Annotated[
        tuple[str, ...], repeatable("NAME", "compute this blend, such as cosine or paper")
    ] = ()
