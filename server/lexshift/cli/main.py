"""Runs a command, and turns every expected failure into one line."""

import atexit
import gc
import importlib
import io
import keyword
import logging
import os
import signal
import sys
from collections.abc import Sequence

from lexshift.cli.errors import UsageError
from lexshift.text.errors import LexshiftError

_OF_TRAINING = {"train", "ablate", "calibrate", "import"}
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run `lexshift` with these arguments, or with the process's, and give its exit status."""
    arguments = sys.argv[1:] if argv is None else argv
    command = arguments[0] if arguments else "lexshift"
    _set_up_process()
    from lexshift.client import Error  # gRPC reads its settings when it is imported

    try:
        _run(command, arguments)
    except UsageError as error:
        return _fail(str(error), status=2)
    except ModuleNotFoundError as error:
        extra = "training" if command in _OF_TRAINING or error.name == "matplotlib" else "server"
        return _fail(
            f"`{command}` needs the `{extra}` extra ({error.name} is missing): "
            f"pip install '.[{extra}]' in lexshift's folder"
        )
    except BrokenPipeError:
        _discard_output()  # the reader has had enough, as with `| head`
        return 141
    except (LexshiftError, Error) as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(
            f"{error.filename}: {error.strerror}"
            if error.filename
            else error.strerror or str(error)
        )
    except KeyboardInterrupt:
        return 130
    return 0


def _run(command: str, arguments: Sequence[str]) -> None:
    # Both are imported late: the first so that a missing extra is one line, even with the SDK
    # alone installed, and the second so that `--help` is quick.
    from lexshift.cli.app import parse_options

    if options := parse_options(arguments):
        module = command + "_" * keyword.iskeyword(command)
        importlib.import_module(f"lexshift.cli.commands.{module}").run(options)
    sys.stdout.flush()


def _set_up_process() -> None:
    # The same bytes in every locale.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Imports and dictionaries make a great many objects that last, which the collector would
    # search again and again, and once more at exit.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Like Ctrl-C, so that temporary files and child processes are cleaned up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logging.basicConfig(format="lexshift: %(message)s")
    # These log every retry and every failed bind; our own line says once what went wrong.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def _discard_output() -> None:
    """Python would try again at exit to write what standard output has refused."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, status: int = 1) -> int:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    print("lexshift:", *message.splitlines(), file=sys.stderr)
    return status
