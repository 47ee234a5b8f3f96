import os
import signal
from contextlib import closing
from pathlib import Path

import pytest
import trustme
from hypothesis import settings

from helpers.calling import TOKEN
from helpers.corpora import write_library, write_texts
from helpers.data_sets import write_graphs, write_judged_pairs, write_topic_pairs
from helpers.tiny_models import make_backbone, make_bundle, make_context_bundle, pair_recipe
from lexshift.backends.in_process import InProcessBackend
from lexshift.cli.main import main
from lexshift.client import Client
from lexshift.corpus.index.build import build_index
from lexshift.corpus.index.corpus_index import CorpusIndex
from lexshift.corpus.index.search import Term
from lexshift.corpus.index.selection import Selection, Subcorpus
from lexshift.corpus.readers.options import ReaderOptions
from lexshift.gateway.server import GatewaySettings
from lexshift.local.private_gateway import private_gateway
from lexshift.models.bundle import find_bundle, shipped_bundles
from lexshift.text.periods import Years
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train

pytest_plugins = ["helpers.marks"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests that compare scores closely mean fp32; those about other formats ask for them.
os.environ["LEXSHIFT_PRECISION"] = "fp32"
# Tests of batching and of faults must reach the encoder each time.
os.environ["LEXSHIFT_CACHE_MIB"] = "0"


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Never the user's own."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("LEXSHIFT_CACHE", str(folder))
    return folder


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
def learnt(tmp_path_factory, backbone):
    """A tiny model that tells the river from money, around any word of the library."""
    folder = tmp_path_factory.mktemp("learnt")
    write_topic_pairs(folder / "pairs.csv")
    edits = ("mcl-wic-english", "'pairs.csv'"), ("480", "2400")
    return train(
        load_recipe(pair_recipe(folder, backbone, "bi-encoder", *edits)), None, folder
    ).bundle


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory, tiny, data):
    return make_context_bundle(tmp_path_factory.mktemp("bert"), tiny, data)


@pytest.fixture(scope="session")
def texts(tmp_path_factory):
    return write_texts(tmp_path_factory.mktemp("texts"))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("corpus") / "corpus.db"
    build_index(texts, "en", path, ReaderOptions())
    return path


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """A corpus with enough ordinary words for a verdict."""
    folder = tmp_path_factory.mktemp("library")
    build_index(write_library(folder / "texts"), "none", folder / "index", ReaderOptions())
    return folder / "index"


@pytest.fixture(scope="session")
def graphs(tmp_path_factory):
    return write_graphs(tmp_path_factory.mktemp("graphs"))


@pytest.fixture(scope="session")
def address(tiny, tiny_cross, tiny_bert, corpus):
    offered = GatewaySettings(
        [*shipped_bundles(), tiny, tiny_cross, tiny_bert], InProcessBackend, corpus
    )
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


@pytest.fixture
def index(tmp_path):
    """Adds files to a source, and indexes it."""

    def index(files, language="en", **reading):
        for name, content in files.items():
            path = tmp_path / "texts" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return build_index(
            tmp_path / "texts", language, tmp_path / "index ?#%", ReaderOptions(**reading)
        )

    return index


@pytest.fixture
def find(tmp_path):
    """Searches what `index` made."""

    def find(word, periods=((1, 2099),), forms=(), sampling="documents", size=100, **selection):
        selected = Selection(tuple(Subcorpus(Years(*period)) for period in periods), **selection)
        with closing(CorpusIndex(tmp_path / "index ?#%")) as corpus:
            return corpus.find(Term(word, forms), selected, size, sampling)

    return find
