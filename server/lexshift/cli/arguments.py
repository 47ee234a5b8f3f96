"""The command line's grammar. Nothing here needs an extra."""

import argparse
import re
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from lexshift.cli.serve_options import add_serve_options, options_from_environment
from lexshift.scoring.periods import Years

_PERIOD = re.compile(r"(\d{1,4})(?:\s*(?:[-–—:]|\.\.)\s*(\d{1,4}))?")


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "lexshift", description="Which words changed meaning, and how alike two usages are."
    )
    parser.add_argument("--version", action="version", version=f"lexshift {version('lexshift')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(
        name: str, summary: str, *shared: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, parents=shared)

    results = _options()
    results.add_argument("--model", help="a model's name or a bundle's folder")
    results.add_argument(
        "--format", choices=("table", "csv", "json"), default="table", type=str.lower
    )
    remote = _options()
    remote.add_argument("--server", metavar="HOST:PORT", help="use this gateway, not a private one")
    remote.add_argument("--tls", action="store_true", help="encrypt, trusting public authorities")
    remote.add_argument("--tls-ca", type=Path, metavar="FILE", help="encrypt, trusting this one")
    remote.add_argument("--tls-cert", type=Path, metavar="FILE", help="a client certificate")
    remote.add_argument("--tls-key", type=Path, metavar="FILE", help="its private key")
    remote.add_argument("--token-file", type=Path, metavar="FILE", help="holds a bearer token")
    texts = _options()
    texts.add_argument("--language", metavar="L", help="the texts' ISO 639 code, such as en or ru")
    texts.add_argument("--encoding", help="the files' encoding (default: detected)")
    blends = _options()
    _repeatable(blends, "--blend", "NAME", "compute this blend, such as cosine or paper")
    data = _options()
    data.add_argument("--data", type=Path, help="the public data sets (default: $LEXSHIFT_DATA)")

    command("demo", "find changed words in the State of the Union addresses", results)

    index = command("index", "make a corpus index from a folder of dated texts", texts)
    index.add_argument(
        "source", type=Path, metavar="SOURCE", help="files named like 1863-speech.txt"
    )
    index.add_argument("--out", type=Path, metavar="FILE", required=True)

    change = command("change", "score how much words changed", results, remote, texts)
    change.add_argument(
        "corpus",
        metavar="CORPUS",
        help="an index or a folder of texts; with --server, the first word",
    )
    change.add_argument("words", nargs="*", metavar="WORD")
    change.add_argument("--periods", type=_periods, required=True, help="like 1790-1900,1950-2026")
    change.add_argument(
        "--sample-size", type=int, metavar="N", help="usages a period (default: 100)"
    )
    change.add_argument("--seed", type=int, default=0, help="decides the samples (default: 0)")

    score = command("score", "score a table of usage pairs", results, remote, texts)
    score.add_argument("file", type=Path, metavar="FILE", help="CSV or TSV")

    contexts = command(
        "contexts",
        "compare two words in two contexts, for each row of a table",
        results,
        remote,
        texts,
        blends,
    )
    contexts.add_argument("file", type=Path, metavar="FILE", help="CSV or TSV, such as CoSimLex")

    serve = command("serve", "run the gateway")
    add_serve_options(serve)

    train = command("train", "train a bundle, or resume a killed run", data)
    train.add_argument("recipe", metavar="RECIPE", help="a shipped recipe's name, or a TOML file")
    train.add_argument("--out", type=Path, metavar="FOLDER", required=True)

    evaluate = command(
        "eval", "measure a model on a public benchmark", results, remote, data, blends
    )
    evaluate.add_argument(
        "benchmark", nargs="?", choices=("rushifteval", "cosimlex"), default="rushifteval"
    )
    evaluate.add_argument("--split", choices=("dev", "test"), default="test")
    _repeatable(
        evaluate, "--part", "PART", "only this part: p12, p23 or p13, or a language of CoSimLex"
    )

    export = command("export", "write a Triton model repository")
    export.add_argument("--out", type=Path, metavar="FOLDER", required=True)
    _repeatable(export, "--model", "NAME|FOLDER", "export this model (default: every shipped one)")
    export.add_argument("--config-only", action="store_true", help="leave out the weights")

    given = list(sys.argv[1:] if argv is None else argv)
    if given[:1] == ["serve"]:
        given += options_from_environment(serve, given)
    return parser.parse_args(given)


def _options() -> argparse.ArgumentParser:
    return argparse.ArgumentParser(add_help=False)


def _repeatable(parser: argparse.ArgumentParser, flag: str, metavar: str, summary: str) -> None:
    parser.add_argument(
        flag, action="append", default=[], metavar=metavar, help=f"{summary}; may be repeated"
    )


def _periods(text: str) -> list[Years]:
    periods = []
    for part in filter(None, map(str.strip, re.split("[,;]", text))):
        match = _PERIOD.fullmatch(part)
        if not match:
            raise argparse.ArgumentTypeError(f"{part!r} is not a year or a range like 1790-1900")
        periods.append(Years(int(match[1]), int(match[2] or match[1])))
    if len(periods) < 2:
        raise argparse.ArgumentTypeError("give two or more, like 1790-1900,1950-2026")
    return periods
