"""Runs a command, and turns every expected failure into one line."""

import importlib
import io
import keyword
import logging
import os
import signal
import sys
from collections.abc import Sequence

from lexshift.cli.arguments import parse_arguments
from lexshift.text.errors import LexshiftError

_OF_TRAINING = {"train", "ablate", "calibrate", "import", "matplotlib"}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse_arguments(argv)
    _set_up_process()
    from lexshift.client import Error  # gRPC reads its settings when it is imported

    try:
        # Imported late, so that `--help` is quick and works with the SDK alone installed.
        module = arguments.command + "_" * keyword.iskeyword(arguments.command)
        importlib.import_module(f"lexshift.cli.commands.{module}").run(arguments)
        sys.stdout.flush()
    except ModuleNotFoundError as error:
        extra = "training" if {arguments.command, error.name} & _OF_TRAINING else "server"
        return _fail(
            f"`{arguments.command}` needs the `{extra}` extra ({error.name} is missing): "
            f"pip install '.[{extra}]' in lexshift's folder"
        )
    except BrokenPipeError:
        # The reader has had enough, as with `| head`. Python would flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (LexshiftError, Error) as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 130
    return 0


def _set_up_process() -> None:
    # The same bytes in every locale.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Like Ctrl-C, so that temporary files and child processes are cleaned up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.basicConfig(format="lexshift: %(message)s")
    # These log every retry and every failed bind; our own line says once what went wrong.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def _fail(message: str) -> int:
    print("lexshift:", *message.splitlines(), file=sys.stderr)
    return 1
