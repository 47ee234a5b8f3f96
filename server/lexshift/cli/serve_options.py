"""The options of `lexshift serve`, each of which is also an environment variable."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lexshift.gateway.limits import DEFAULT_CACHE_MIB, Capacity


def _address(text: str) -> str:
    host, _, port = text.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not like 127.0.0.1:50051")
    return f"{host or '127.0.0.1'}:{port}"


def _triton(text: str) -> str:
    return text if text == "local" else _address(text)


def count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _size(text: str) -> int:
    return 0 if text == "0" else count(text)


def _seconds(text: str) -> float:
    if not text.replace(".", "", 1).isdecimal() or not 0 < float(text) <= 86_400:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a number of seconds, above 0 and up to a day"
        )
    return float(text)


def _value(metavar: str, kind: Any, summary: str, default: object = None) -> dict[str, Any]:
    shown = "" if default is None else f" (default: {default})"
    return {"metavar": metavar, "type": kind, "default": default, "help": summary + shown}


def _values(metavar: str, kind: Any, summary: str) -> dict[str, Any]:
    return _value(metavar, kind, f"{summary}; may be repeated") | {
        "action": "append",
        "default": [],
    }


def _switch(summary: str) -> dict[str, Any]:
    return {"action": "store_true", "help": summary}


_OPTIONS = {
    "--listen": _value("HOST:PORT", _address, "the gRPC port", "127.0.0.1:50051"),
    "--corpus": _value("FILE", Path, "an index to answer from"),
    "--triton": _values("HOST:PORT|dns:HOST:PORT|local", _triton, "run the encoders in Triton"),
    "--bundle": _values("FOLDER", str, "offer this bundle, or shipped revision, too"),
    "--offer": _values("NAME", str, "offer only this model"),
    "--preload": _values("NAME", str, "load this model before listening"),
    "--tls-cert": _value("FILE", Path, "the gateway's PEM certificate chain"),
    "--tls-key": _value("FILE", Path, "its private key"),
    "--tls-client-ca": _value("FILE", Path, "require client certificates from this authority"),
    "--token-file": _value("FILE", Path, "require one of these bearer tokens, one a line"),
    "--allow-insecure": _switch("listen beyond loopback without both TLS and authentication"),
    "--metrics-listen": _value("HOST:PORT", _address, "serve /metrics and /ready over HTTP"),
    "--allow-open-metrics": _switch("serve those beyond loopback"),
    "--max-streams": _value("N", count, "open calls", Capacity.max_streams),
    "--max-queued-tokens": _value("N", count, "tokens at the backend", Capacity.max_queued_tokens),
    "--cache-mib": _value("N", _size, "for the encoders' latest outputs", DEFAULT_CACHE_MIB),
    "--canary-seconds": _value("S", _seconds, "between health checks", 5),
    "--drain-seconds": _value("S", _seconds, "for running calls after SIGTERM", 300),
}
_SWITCH_VALUES = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def add_serve_options(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False
    parser.epilog = (
        "Each option is also a variable: LEXSHIFT_TLS_CERT for --tls-cert. Commas separate "
        "repeated values, and a flag overrides its variable."
    )
    for flag, option in _OPTIONS.items():
        parser.add_argument(flag, **option)


def options_from_environment(parser: argparse.ArgumentParser, given: Sequence[str]) -> list[str]:
    """The variables as flags, so that both are checked alike."""
    typed = {argument.partition("=")[0] for argument in given}
    flags = []
    for flag, option in _OPTIONS.items():
        variable = "LEXSHIFT_" + flag.removeprefix("--").replace("-", "_").upper()
        value = os.environ.get(variable, "").strip()
        if not value or flag in typed:
            continue
        if option.get("action") == "store_true":
            if value.lower() not in _SWITCH_VALUES:
                parser.error(f"{variable} must be true or false")
            flags += [flag] if _SWITCH_VALUES[value.lower()] else []
        else:
            values = value.split(",") if option.get("action") == "append" else [value]
            flags += [f"{flag}={each.strip()}" for each in values]
    return flags
