"""The command line's grammar. Nothing here needs an extra."""

import argparse
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from lexshift.cli.serve_options import add_serve_options, count, options_from_environment
from lexshift.cli.shared_options import (
    Parser,
    blends,
    comparison,
    data,
    files,
    remote,
    repeatable,
    results,
    sources,
    texts,
)

Options = Callable[[Parser], None]
Command = Callable[..., Parser]


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "lexshift", description="Which words changed meaning, and how alike two usages are."
    )
    parser.add_argument("--version", action="version", version=f"lexshift {version('lexshift')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *shared: Options) -> Parser:
        own = commands.add_parser(name, help=summary, description=summary)
        for add in shared:
            add(own)
        return own

    _add_corpus_commands(command)
    _add_table_commands(command)
    serve = command("serve", "run the gateway", add_serve_options)
    _add_model_commands(command)
    _add_measuring_commands(command)

    given = list(sys.argv[1:] if argv is None else argv)
    if given[:1] == ["serve"]:
        given += options_from_environment(serve, given)
    return parser.parse_args(given)


def _add_corpus_commands(command: Command) -> None:
    command("demo", "find changed words in the State of the Union addresses", results, files)

    index = command("index", "make or update a corpus index from dated texts", sources)
    index.add_argument("source", type=Path, metavar="SOURCE", help="a folder, a zip or a table")
    index.add_argument("--out", type=Path, metavar="FILE", required=True)

    shared = (results, files, sources, remote)
    change = command("change", "tell how much words changed", comparison, *shared)
    change.add_argument(
        "corpus", metavar="CORPUS", help="an index or a source; with --server, the first word"
    )
    change.add_argument(
        "words", nargs="*", metavar="WORD", help='a word, "a phrase", or name=form/form'
    )

    scan = command("scan", "find the words that changed", comparison, *shared)
    scan.add_argument("corpus", nargs="?", metavar="CORPUS", help="an index or a source")
    scan.add_argument("--candidates", type=count, metavar="N", help="words to test (default: 50)")

    replay = command("replay", "repeat a recorded run", *shared)
    replay.add_argument("file", type=Path, metavar="RECORD", help="from --record or --format json")
    replay.add_argument("corpus", nargs="?", metavar="CORPUS", help="an index or a source")


def _add_table_commands(command: Command) -> None:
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


def _add_model_commands(command: Command) -> None:
    fetch = command("data", "fetch the public data sets, and check their hashes", data)
    fetch.add_argument("sets", nargs="*", metavar="SET", help="default: all that have an address")
    fetch.add_argument("--mirror", metavar="URL", help="fetch each file from URL/SET/FILE")

    train = command("train", "train a bundle, or resume a killed run", data)
    train.add_argument("recipe", metavar="RECIPE", help="a shipped recipe's name, or a TOML file")
    train.add_argument("--out", type=Path, metavar="FOLDER", required=True)
    train.add_argument(
        "--keep-stages",
        type=Path,
        metavar="FOLDER",
        help="keep each finished stage here, and skip those that an earlier run left here",
    )

    calibrate = command("calibrate", "fit a model's scale to your own judgments", results, texts)
    calibrate.add_argument("file", type=Path, metavar="FILE", help="about 100 judged pairs")
    convert = command("import", "make a bundle of a DeepMistake or XL-LEXEME checkpoint")
    convert.add_argument("checkpoint", type=Path, metavar="FOLDER")
    repeatable(convert, "--trained-on", "BENCHMARK", "a set that `eval` must refuse for it")
    for each in (calibrate, convert):
        each.add_argument("--out", type=Path, metavar="FOLDER", required=True)
        each.add_argument("--name", help="the new model's name (default: that of its folder)")

    export = command("export", "write a Triton model repository")
    export.add_argument("--out", type=Path, metavar="FOLDER", required=True)
    repeatable(export, "--model", "NAME|FOLDER", "export this model (default: every shipped one)")
    export.add_argument("--gpu", action="store_true", help="never fall back on the CPU")
    export.add_argument("--config-only", action="store_true", help="leave out the weights")


def _add_measuring_commands(command: Command) -> None:
    evaluate = command("eval", "measure a model on a benchmark", results, remote, data, blends)
    evaluate.add_argument(
        "benchmark",
        nargs="?",
        default="rushifteval",
        metavar="BENCHMARK",
        help="rushifteval (the default), rusemshift, mcl-wic, comedi, dwug-en, cosimlex, or a "
        "folder of word usage graphs",
    )
    evaluate.add_argument("--split", choices=("dev", "test"), help="default: test, if it has one")
    repeatable(evaluate, "--part", "PART", "only this part, such as p13 or a language")
    repeatable(evaluate, "--pairs", "annotated|anew", "which pairs", choices=("annotated", "anew"))
    repeatable(evaluate, "--word-scoring", "NAME", "for usages paired anew, such as linreg")
    evaluate.add_argument("--sampling", choices=("paper",), help="trim usages as DeepMistake does")
    evaluate.add_argument("--humans", action="store_true", help="add each annotator's figures")
    evaluate.add_argument("--errors", type=Path, metavar="FILE", help="list the worst words as CSV")
    evaluate.add_argument("--curves", type=Path, metavar="FOLDER", help="plot sampling's effects")

    ablate = command("ablate", "rerun the comparisons of DeepMistake's figures", results, data)
    ablate.add_argument("--out", type=Path, metavar="FOLDER", required=True)
    repeatable(ablate, "--figure", "1|2|3", "only this figure", type=int, choices=(1, 2, 3))
    ablate.add_argument("--backbone", default="FacebookAI/xlm-roberta-large", help="or a folder")
    ablate.add_argument("--like", metavar="RECIPE", help="take its adapters, optimiser and window")
    ablate.add_argument("--max-pairs", type=count, metavar="N", help="of each training set")
    ablate.add_argument("--max-epochs", type=count, metavar="N")
    ablate.add_argument(
        "--split", choices=("dev", "test"), help="default: dev, or test for --model"
    )
