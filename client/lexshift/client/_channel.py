"""The connection: its encryption, its token, and how gRPC keeps it up."""

import json
import re
from dataclasses import dataclass, field

import grpc

from lexshift.client._errors import Error

# No call changes anything, so each may be tried again. A second in all rides out a dropped
# connection, and still reports a wrong address promptly.
_RETRIES = {
    "maxAttempts": 4,
    "initialBackoff": "0.15s",
    "maxBackoff": "1s",
    "backoffMultiplier": 2,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
_OPTIONS = [
    (
        "grpc.service_config",
        json.dumps({"methodConfig": [{"name": [{}], "retryPolicy": _RETRIES}]}),
    ),
    # A result quotes two usages for each pair of periods, which can pass 4 MiB.
    ("grpc.max_receive_message_length", -1),
    # Notices a gateway that vanished, and keeps proxies from closing a quiet call.
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
    # gRPC would wait for up to two minutes before it looked for a restarted gateway.
    ("grpc.max_reconnect_backoff_ms", 1000),
    # The gateway shares its time by connection, so each client has its own.
    ("grpc.use_local_subchannel_pool", 1),
]
_OCTET = r"(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_THIS_MACHINE = re.compile(
    rf"(?i:localhost|127(\.{_OCTET}){{3}}|\[::1\])(:\d+)?|unix:/.+", re.ASCII
)


@dataclass(frozen=True)
class Tls:
    """PEM data. `Tls()` trusts the public authorities. A certificate and key make it mutual TLS."""

    root_certificates: bytes | None = None
    certificate: bytes | None = None
    private_key: bytes | None = field(default=None, repr=False)


def open_channel(address: str, tls: Tls | None) -> grpc.Channel:
    # gRPC would send even a call to this machine, text and all, through `http_proxy`.
    options = [*_OPTIONS, ("grpc.enable_http_proxy", int(not _THIS_MACHINE.fullmatch(address)))]
    if tls is None:
        return grpc.insecure_channel(address, options)
    parts = (tls.root_certificates, tls.private_key, tls.certificate)
    if not all(
        part is None or (isinstance(part, bytes) and b"-----BEGIN" in part) for part in parts
    ):
        raise Error("INVALID_ARGUMENT", "certificates and keys must be the bytes of PEM files")
    if (tls.certificate is None) != (tls.private_key is None):
        raise Error("INVALID_ARGUMENT", "mutual TLS needs both a certificate and its key")
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(*parts), options)


def token_metadata(address: str, tls: Tls | None, token: str | None) -> tuple[tuple[str, str], ...]:
    if token is None:
        return ()
    if tls is None and not _THIS_MACHINE.fullmatch(address):
        raise Error(
            "INVALID_ARGUMENT", f"a token is never sent in the clear: use TLS for {address}"
        )
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise Error("INVALID_ARGUMENT", "a token is one line of ASCII characters without spaces")
    return (("authorization", f"Bearer {token.strip()}"),)
