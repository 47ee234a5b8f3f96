import json
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from lexshift.cli.main import main
from lexshift.client import Client
from lexshift.corpus.build import build_index
from lexshift.gateway.in_process import InProcessBackend
from lexshift.gateway.server import Settings, private_gateway
from lexshift.models.bundle import find_bundle, shipped_bundles
from lexshift.training.recipe import load_recipe
from lexshift.training.train import train
from support import MONEY, RIVER, bank_usages, judged_pairs
from tiny import context_recipe, make_backbone, make_bundle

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
    """A made-up set in MCL-WiC's layout."""
    folder = tmp_path_factory.mktemp("data")
    (folder / "rushifteval").mkdir()
    (folder / "rushifteval/annotated_testset.tsv").write_text("word\t1\t2\t3\n")
    rows, tags = [], []
    for number, (*usages, same) in enumerate(judged_pairs(600, seed=0)):
        rows.append({"id": number, "lemma": "bank"})
        for side, u in enumerate(usages, start=1):
            rows[-1] |= {f"sentence{side}": u.text, f"start{side}": u.start, f"end{side}": u.end}
        tags.append({"id": number, "tag": "T" if same else "F"})
    training = folder / "mcl-wic/MCL-WiC/training"
    training.mkdir(parents=True)
    (training / "training.en-en.data").write_text(json.dumps(rows))
    (training / "training.en-en.gold").write_text(json.dumps(tags))
    return folder


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory, tiny, data):
    """A context encoder, with `tiny` as its partner."""
    folder = tmp_path_factory.mktemp("bert")
    recipe = context_recipe(folder, make_backbone(folder / "backbone", "bert"), [tiny.folder])
    return train(load_recipe(recipe), data, folder / "bundle")


@pytest.fixture(scope="session")
def texts(tmp_path_factory):
    """Ten documents a century. `bank` is by the river until 1899, and about money after."""
    folder = tmp_path_factory.mktemp("texts")
    for year in range(1700, 2000, 10):
        usages = bank_usages(RIVER if year < 1900 else MONEY, 3, seed=year)
        rare = " A gramophone played." if year == 1900 else ""
        (folder / f"{year}-paper.txt").write_text(" ".join(u.text for u in usages) + rare)
    return folder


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


@pytest.fixture
def lexshift(capsys):
    """Runs the command in this process, and gives its exit status, output and notes."""

    def run(*arguments):
        handler = signal.getsignal(signal.SIGTERM)
        status = main(list(map(str, arguments)))
        signal.signal(signal.SIGTERM, handler)
        return status, *capsys.readouterr()

    return run
