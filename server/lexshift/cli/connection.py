"""Connects a command to a gateway: the one that `--server` names, or a private one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexshift import local
from lexshift.cli.options.shared import ModelOptions, RemoteOptions
from lexshift.client import Client, CorpusStamp, Tls
from lexshift.models.bundle import DEFAULT_MODEL, find_bundle


@contextmanager
def connect(
    options: ModelOptions, corpus: Path | None = None, default: str = DEFAULT_MODEL
) -> Iterator[tuple[Client, str | None]]:
    """A client, and the name by which its gateway knows `--model`."""
    if client := remote_client(options):
        with client:
            yield client, options.model
        return
    bundle = find_bundle(options.model, default)
    with local.connect(corpus, bundles=[*options.partner, bundle.folder]) as client:
        yield client, bundle.name


def corpus_of_server(client: Client) -> CorpusStamp:
    """What a gateway's corpus is. Every count says so, and a word that no text has costs least."""
    return client.count_forms("lexshift", forms=["lexshift"])[0].corpus


def remote_client(options: object) -> Client | None:
    """A client of the gateway that `--server` names, if the command was given one."""
    if not (isinstance(options, RemoteOptions) and options.server):
        return None
    files = (options.tls_ca, options.tls_cert, options.tls_key)
    tls = None
    if options.tls or any(files):
        tls = Tls(*(path.read_bytes() if path else None for path in files))
    token = None
    if options.token_file:
        token = options.token_file.read_text("utf-8-sig", errors="replace")
    return Client(options.server, tls=tls, token=token)
