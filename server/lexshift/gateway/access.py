"""Who may call the gateway: TLS, mutual TLS and bearer tokens."""

import hashlib
import ipaddress
import ssl
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import grpc

from lexshift.text.errors import SetupError

# Too long to guess, if it is random.
_MIN_TOKEN_CHARACTERS = 16


@dataclass(frozen=True)
class Access:
    """By default anyone who reaches the port, in the clear."""

    credentials: grpc.ServerCredentials | None = None
    checks_certificates: bool = False
    token_digests: frozenset[bytes] = field(default=frozenset(), repr=False)

    @property
    def is_secure(self) -> bool:
        """Whether calls are both encrypted and authenticated."""
        return self.credentials is not None and bool(self.checks_certificates or self.token_digests)

    def admits(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        # Comparing digests gives away nothing of a token through timing.
        return not self.token_digests or (
            scheme.lower() == "bearer" and _digest(token.strip()) in self.token_digests
        )


def load_access(
    certificate: Path | None, key: Path | None, client_ca: Path | None, token_file: Path | None
) -> Access:
    credentials = None
    if certificate and key:
        _check_pem(certificate, key, client_ca)
        credentials = grpc.ssl_server_credentials(
            [(key.read_bytes(), certificate.read_bytes())],
            client_ca.read_bytes() if client_ca else None,
            require_client_auth=client_ca is not None,
        )
    elif certificate or key or client_ca:
        raise SetupError("TLS needs both --tls-cert and --tls-key")
    tokens = _read_tokens(token_file) if token_file else ()
    return Access(credentials, client_ca is not None, frozenset(map(_digest, tokens)))


def is_loopback(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _check_pem(certificate: Path, key: Path, client_ca: Path | None) -> None:
    """gRPC would only say that it cannot bind the port."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise SetupError(
            f"{certificate} and {key} must be a PEM certificate and its unencrypted key"
        ) from error
    try:
        if client_ca:
            context.load_verify_locations(client_ca)
    except OSError as error:
        raise SetupError(f"{client_ca} must hold PEM certificates") from error


def _read_tokens(path: Path) -> Sequence[str]:
    lines = map(str.strip, path.read_text("utf-8-sig", errors="replace").splitlines())
    tokens = [line for line in lines if line and not line.startswith("#")]
    if not tokens or not all(
        len(token) >= _MIN_TOKEN_CHARACTERS and all("!" <= letter <= "~" for letter in token)
        for token in tokens
    ):
        raise SetupError(
            f"{path} must hold one token a line, each of {_MIN_TOKEN_CHARACTERS} or more ASCII "
            "characters without spaces; `openssl rand -hex 32` makes one"
        )
    return tokens


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
