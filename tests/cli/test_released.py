"""What users stored with an earlier release. That release wrote the files in `released`."""

import json
import shutil
from pathlib import Path

import pytest

from benchmarks.servers import GatewayProcess
from helpers.tiny_models import make_bundle
from helpers.usages import context
from lexshift.cli.connection import connect
from lexshift.cli.options.shared import ModelOptions
from lexshift.client import Client
from lexshift.models import bundle as bundles
from lexshift.models.bundle import find_bundle

STORED = Path(__file__).parents[1] / "released"
REVISIONS = {
    "d333a1659818": "base",
    "755fdc590f68": "large",
    "4b3f64390f12": "deepmistake",
    "1024db1f49a1": "willgo-en",
    "bd438f3a4fdc": "willgo-multi",
}


def test_a_stored_record_replays_on_a_stored_index(lexshift):
    stored = json.loads((STORED / "results-1.json").read_bytes())
    files = STORED / "results-1.json", STORED / "index-1.db"
    (replayed,) = json.loads(lexshift("replay", *files, "--format", "json")[1])["results"]
    for name, value in stored["results"][0].items():
        expected = pytest.approx(value, abs=1e-3) if isinstance(value, float) else value
        assert replayed[name] == expected, name


@pytest.mark.parametrize(("revision", "name"), REVISIONS.items())
def test_every_released_model_is_found_by_its_revision(revision, name):
    found = find_bundle(revision)
    assert (found.name, found.revision) == (name, revision)


@pytest.fixture
def retrained(tiny, backbone, tmp_path, monkeypatch):
    """A release that ships `tiny` with new weights, and keeps the old."""
    shutil.copytree(tiny.folder, tmp_path / "earlier" / "tiny-old")
    monkeypatch.setattr(bundles, "_SHIPPED", tmp_path / "shipped")
    monkeypatch.setattr(bundles, "_EARLIER", tmp_path / "earlier")
    return make_bundle(tmp_path / "shipped" / "tiny", backbone, seed=1)


def test_a_record_replays_after_its_model_was_retrained(lexshift, tiny, retrained, tmp_path):
    index, record = STORED / "index-1.db", tmp_path / "run.json"
    change = ("change", index, "bank", "--periods", "1800-1899,1900-1999", "--no-drift")
    before = lexshift(*change, "--model", tiny.folder, "--record", record, "--format", "json")[1]
    assert retrained.revision in lexshift(*change, "--model", "tiny", "--format", "json")[1]
    assert tiny.revision in before
    assert lexshift("replay", record, index, "--format", "json")[1] == before


def test_a_bundle_keeps_its_partner_after_that_was_retrained(tiny, tiny_bert, retrained):
    item = context("the [bank] of the {river}"), context("the [bank] lent {money}")
    changes = []
    for partners in ([], [str(tiny.folder)]):
        with connect(ModelOptions(model=str(tiny_bert.folder), partner=partners)) as (client, name):
            changes.append(next(client.compare_contexts([item], model=name)).change)
    assert changes[0] == changes[1] != 0


def test_a_gateway_offers_an_earlier_revision_in_place_of_the_present_one():
    options = ("--bundle", "755fdc590f68", "--offer", "large")
    with GatewayProcess(*options) as gateway, Client(gateway.address) as client:
        assert [(m.name, m.revision) for m in client.list_models()] == [("large", "755fdc590f68")]


def test_a_server_with_another_revision_is_refused_before_any_work(lexshift, address, tmp_path):
    record = json.loads((STORED / "results-1.json").read_bytes())["run"]
    record["model"]["name"] = "tiny"
    record["settings"]["periods"] = record["settings"]["periods"][:1]  # which a run would refuse
    (tmp_path / "run.json").write_text(json.dumps(record))
    notes = lexshift("replay", tmp_path / "run.json", "--server", address)[2]
    assert "made with the model d333a1659818" in notes
