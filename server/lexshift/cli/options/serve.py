"""The options of `lexshift serve`, each of which is also an environment variable."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter, Token, env_var_split, validators

from lexshift.cli.options.values import Count, Switch, option, read_with, repeatable
from lexshift.gateway.limits import DEFAULT_CACHE_MIB, Capacity


def _address(text: str) -> str:
    host, _, port = text.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise ValueError(f"{text!r} is not like 127.0.0.1:50051")
    return f"{host or '127.0.0.1'}:{port}"


def _tritons(_: object, tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(each.value if each.value == "local" else _address(each.value) for each in tokens)


def _at_commas(kind: Any, value: str) -> list[str]:
    """A blank variable counts as one that is not set."""
    return env_var_split(kind, value.strip(), delimiter=",") if value.strip() else []


def _variable(name: str) -> Parameter:
    # Named one by one: Kubernetes sets such variables as LEXSHIFT_TRITON_PORT for its services,
    # and a search by prefix would take them for options.
    return Parameter(env_var=f"LEXSHIFT_{name}", env_var_split=_at_commas)


Seconds = Annotated[float, Parameter(validator=validators.Number(gt=0, lte=86_400))]


@dataclass(frozen=True, kw_only=True)
class ServeOptions:
    """Run the gateway.

    Each option is also a variable. Commas separate repeated values, and a flag overrides its
    variable.
    """

    listen: Annotated[
        str, _variable("LISTEN"), read_with(_address), option("HOST:PORT", "the gRPC port")
    ] = "127.0.0.1:50051"
    corpus: Annotated[
        Path | None, _variable("CORPUS"), option("FILE", "an index to answer from")
    ] = None
    triton: Annotated[
        tuple[str, ...],
        _variable("TRITON"),
        repeatable(
            "HOST:PORT|dns:HOST:PORT|local", "run the encoders in Triton", converter=_tritons
        ),
    ] = ()
    bundle: Annotated[
        tuple[str, ...], _variable("BUNDLE"), repeatable("FOLDER", "offer this bundle too")
    ] = ()
    offer: Annotated[
        tuple[str, ...], _variable("OFFER"), repeatable("NAME", "offer only this model")
    ] = ()
    preload: Annotated[
        tuple[str, ...],
        _variable("PRELOAD"),
        repeatable("NAME", "load this model before listening"),
    ] = ()
    tls_cert: Annotated[
        Path | None, _variable("TLS_CERT"), option("FILE", "the gateway's PEM certificate chain")
    ] = None
    tls_key: Annotated[Path | None, _variable("TLS_KEY"), option("FILE", "its private key")] = None
    tls_client_ca: Annotated[
        Path | None,
        _variable("TLS_CLIENT_CA"),
        option("FILE", "require client certificates from this authority"),
    ] = None
    token_file: Annotated[
        Path | None,
        _variable("TOKEN_FILE"),
        option("FILE", "require one of these bearer tokens, one a line"),
    ] = None
    allow_insecure: Annotated[
        Switch,
        _variable("ALLOW_INSECURE"),
        option(None, "listen beyond loopback without both TLS and authentication"),
    ] = False
    metrics_listen: Annotated[
        str | None,
        _variable("METRICS_LISTEN"),
        read_with(_address),
        option("HOST:PORT", "serve /metrics and /ready over HTTP"),
    ] = None
    allow_open_metrics: Annotated[
        Switch, _variable("ALLOW_OPEN_METRICS"), option(None, "serve the metrics beyond loopback")
    ] = False
    max_streams: Annotated[
        Count, _variable("MAX_STREAMS"), option("N", "how many calls may be open")
    ] = Capacity.max_streams
    max_queued_tokens: Annotated[
        Count | None,
        _variable("MAX_QUEUED_TOKENS"),
        option("N", "how many tokens may be at the backend; by default, four of its batches"),
    ] = Capacity.max_queued_tokens
    cache_mib: Annotated[
        int,
        _variable("CACHE_MIB"),
        option("N", "memory for the encoders' latest outputs", validator=validators.Number(gte=0)),
    ] = DEFAULT_CACHE_MIB
    canary_seconds: Annotated[
        Seconds, _variable("CANARY_SECONDS"), option("S", "the time between health checks")
    ] = 5
    drain_seconds: Annotated[
        Seconds, _variable("DRAIN_SECONDS"), option("S", "the time for running calls after SIGTERM")
    ] = 300
