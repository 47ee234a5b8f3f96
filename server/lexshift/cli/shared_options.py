"""Groups of options that several commands take."""

import argparse
import re
from pathlib import Path
from typing import Any

from lexshift.text.periods import Years

Parser = argparse.ArgumentParser

_PERIOD = re.compile(r"(\d{1,4})(?:\s*(?:[-–—:]|\.\.)\s*(\d{1,4}))?(?:\s*/\s*(\d{1,4}))?")


def repeatable(parser: Parser, flag: str, metavar: str, summary: str, **more: Any) -> None:
    summary += "; may be repeated"
    parser.add_argument(flag, action="append", default=[], metavar=metavar, help=summary, **more)


def results(parser: Parser) -> None:
    parser.add_argument("--model", help="a model's name or revision, or a bundle's folder")
    repeatable(parser, "--partner", "FOLDER", "a bundle of your own that the model blends in")
    parser.add_argument(
        "--format", choices=("table", "csv", "json"), default="table", type=str.lower
    )


def files(parser: Parser) -> None:
    add = parser.add_argument_group("files to write").add_argument
    add("--report", type=Path, metavar="FILE.html", help="a page with all the evidence")
    add("--record", type=Path, metavar="FILE.json", help="what `replay` needs to repeat the run")
    add("--durel", type=Path, metavar="FOLDER", help="the sampled usages, for human annotation")


def comparison(parser: Parser) -> None:
    add = parser.add_argument_group("the comparison").add_argument
    add("--periods", type=_periods, required=True, help="like 1790-1900,1950-2026 or 1800-2020/20")
    add("--sample-size", type=int, metavar="N", help="usages a period (default: 100; in a scan 50)")
    add("--seed", type=int, default=0, help="decides the samples (default: 0)")
    add("--group-by", metavar="COLUMN", help="resample its groups, such as authors, not documents")
    add("--sampling", choices=("documents", "paper"), default="documents", type=str.lower)
    add("--word-scoring", default="mean", metavar="NAME", type=str.lower, help="such as linreg")
    add("--no-drift", dest="drift", action="store_false", help="skip reference words and verdicts")


def texts(parser: Parser) -> None:
    parser.add_argument("--language", metavar="L", help="the texts' ISO 639 code, such as en or ru")
    parser.add_argument("--encoding", help="the files' encoding (default: detected)")


def sources(parser: Parser) -> None:
    texts(parser)
    add = parser.add_argument_group("reading a source").add_argument
    add("--text-column", metavar="NAME", help="of a table, if it has no usual name")
    add("--date-column", metavar="NAME", help="likewise")
    add("--metadata", type=Path, metavar="FILE", help="a table of files, outside the source")
    add("--date-from", choices=("name", "folder"), help="where both hold a year")
    add("--sentence-per-line", action="store_true", help="every line break ends a sentence")


def remote(parser: Parser) -> None:
    add = parser.add_argument_group("a running gateway").add_argument
    add("--server", metavar="HOST:PORT", help="use this gateway, not a private one")
    add("--tls", action="store_true", help="encrypt, trusting public authorities")
    add("--tls-ca", type=Path, metavar="FILE", help="encrypt, trusting this one")
    add("--tls-cert", type=Path, metavar="FILE", help="a client certificate")
    add("--tls-key", type=Path, metavar="FILE", help="its private key")
    add("--token-file", type=Path, metavar="FILE", help="holds a bearer token")


def blends(parser: Parser) -> None:
    repeatable(parser, "--blend", "NAME", "compute this blend, such as cosine or paper")


def data(parser: Parser) -> None:
    parser.add_argument("--data", type=Path, help="the public data sets (default: $LEXSHIFT_DATA)")


def _periods(text: str) -> list[Years]:
    periods = []
    for part in filter(None, map(str.strip, re.split("[,;]", text))):
        match = _PERIOD.fullmatch(part)
        if not match:
            raise argparse.ArgumentTypeError(f"{part!r} is not a year or a range like 1790-1900")
        whole, step = Years(int(match[1]), int(match[2] or match[1])), int(match[3] or 0)
        periods += whole.divided(step) if step and whole.first < whole.last else [whole]
    if len(periods) < 2:
        raise argparse.ArgumentTypeError(
            "give two or more, like 1790-1900,1950-2026 or 1800-2020/20"
        )
    return periods
