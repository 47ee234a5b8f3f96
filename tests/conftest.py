import os
import signal
from pathlib import Path

import pytest
import trustme
from hypothesis import settings

from lexshift.cli.main import main
from lexshift.client import Client
from lexshift.corpus.build import build_index
from lexshift.gateway.in_process import InProcessBackend
from lexshift.gateway.server import Settings, private_gateway
from lexshift.models.bundle import find_bundle, shipped_bundles
from support import TOKEN, write_judged_pairs, write_texts
from tiny import make_backbone, make_bundle, make_context_bundle

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests that compare scores closely mean fp32; those about bf16 ask for it.
os.environ["LEXSHIFT_PRECISION"] = "fp32"


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return make_backbone(tmp_path_factory.mktemp("backbone"))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, backbone):
    return make_bundle(tmp_path_factory.mktemp("bundles") / "tiny", backbone)


@pytest.fixture(scope="session")
def tiny_cross(tmp_path_factory, backbone):
    return make_bundle(tmp_path_factory.mktemp("bundles") / "cross", backbone, "cross-encoder")


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    return write_judged_pairs(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory, tiny, data):
    return make_context_bundle(tmp_path_factory.mktemp("bert"), tiny, data)


@pytest.fixture(scope="session")
def texts(tmp_path_factory):
    return write_texts(tmp_path_factory.mktemp("texts"))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("corpus") / "corpus.db"
    build_index(texts, "en", path)
    return path


@pytest.fixture(scope="session")
def address(tiny, tiny_cross, tiny_bert, corpus):
    offered = Settings([*shipped_bundles(), tiny, tiny_cross, tiny_bert], InProcessBackend, corpus)
    with private_gateway(offered) as address:
        yield address


@pytest.fixture(scope="session")
def client(address):
    with Client(address) as client:
        yield client


@pytest.fixture(scope="session")
def xlmr_tokenizer():
    return find_bundle("base").tokenizer()


@pytest.fixture(scope="session")
def public_data():
    folder = os.environ.get("LEXSHIFT_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("LEXSHIFT_DATA does not name a folder with the public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def secrets(tmp_path_factory):
    """An authority, a certificate from it for this machine, and a token."""
    folder = tmp_path_factory.mktemp("access")
    authority = trustme.CA()
    issued = authority.issue_cert("localhost", "127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.crt")
    issued.cert_chain_pems[0].write_to_path(folder / "tls.crt")
    issued.private_key_pem.write_to_path(folder / "tls.key")
    (folder / "tokens").write_text(f"{TOKEN}\n")
    return folder


@pytest.fixture
def lexshift(capsys):
    """Runs the command in this process, and gives its exit status, output and notes."""

    def run(*arguments):
        handler = signal.getsignal(signal.SIGTERM)
        status = main(list(map(str, arguments)))
        signal.signal(signal.SIGTERM, handler)
        return status, *capsys.readouterr()

    return run
