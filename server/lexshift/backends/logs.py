"""Log lines as JSON objects. They never hold users' text, a token or a path."""

import json
import logging
import traceback
from datetime import UTC, datetime

_logger = logging.getLogger("lexshift")


def log(event: str, **fields: object) -> None:
    """Logs an event, with fields that can be written as JSON."""
    _logger.info(event, extra={"fields": fields})


def log_bug(error: BaseException, **fields: object) -> None:
    """Logs an exception's type and stack, but not its message, which could quote anything."""
    stack = [
        f"{frame.f_globals.get('__name__')}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    fields |= {"exception": type(error).__name__, "stack": stack}
    _logger.error("internal error", extra={"fields": fields})


class JsonFormatter(logging.Formatter):
    """Writes each log record as one line of JSON."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
        }
        if record.name == _logger.name:
            return json.dumps(line | {"event": record.msg} | getattr(record, "fields", {}))
        # A library's message could quote anything too, so only its origin is kept.
        origin = {"event": "library message", "source": f"{record.name}:{record.lineno}"}
        if record.exc_info and record.exc_info[0]:
            origin["exception"] = record.exc_info[0].__name__
        return json.dumps(line | origin)


def log_to_stderr() -> None:
    """Sends all of this process's logging and warnings to standard error, as JSON."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    _logger.setLevel(logging.INFO)
