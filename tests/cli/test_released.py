"""What users stored with an earlier release. That release wrote the files in `released`."""

import json
from pathlib import Path

import pytest

from lexshift.cli.run_record import read_record
from lexshift.models.bundle import find_bundle, missing_partner
from lexshift.text.errors import NotFoundError

STORED = Path(__file__).parents[1] / "released"
REVISIONS = {
    "d333a1659818": "base",
    "755fdc590f68": "large",
    "4b3f64390f12": "deepmistake",
    "1024db1f49a1": "willgo-en",
    "bd438f3a4fdc": "willgo-multi",
}


@pytest.mark.slow
@pytest.mark.downloads
def test_a_stored_record_replays_on_a_stored_index(lexshift):
    stored = json.loads((STORED / "results-1.json").read_bytes())
    files = STORED / "results-1.json", STORED / "index-1.db"
    status, out, notes = lexshift("replay", *files, "--format", "json")
    assert status == 0, notes
    (replayed,), (recorded,) = json.loads(out)["results"], stored["results"]
    assert recorded.keys() <= replayed.keys()
    same = ["word", "earlier", "later", "earlier_found", "later_found", "later_used"]
    if json.loads(out)["revision"] == stored["revision"]:
        same += ["compare", "shift", "within_earlier", "within_later"]
    expected = {name: recorded[name] for name in same}
    assert {name: replayed[name] for name in same} == pytest.approx(expected, abs=1e-3)
    assert "The recorded ones are given by lexshift 0.1.0" in replayed["notice"]
    assert "hash" not in replayed["notice"]


def test_a_record_of_format_1_opens_whole():
    stored = json.loads((STORED / "results-1.json").read_bytes())["run"]
    opened = read_record(STORED / "results-1.json").model_dump(mode="json")
    for part in ("lexshift", "corpus", "model"):
        assert opened[part] == stored[part]
    # Then no grouping meant documents, and now it means authors.
    assert (stored["settings"] | {"group_by": "document"}).items() <= opened["settings"].items()


@pytest.mark.parametrize(("revision", "name"), REVISIONS.items())
def test_a_released_revision_is_shipped_or_the_error_says_where_it_is(revision, name):
    if find_bundle(name).revision == revision:
        assert find_bundle(revision).name == name
    else:
        with pytest.raises(NotFoundError, match=rf"bundles/(earlier/)?{name}.* lexshift 0\.1\.0"):
            find_bundle(revision)


def test_a_bundle_takes_a_partner_that_is_not_shipped_from_a_folder(
    lexshift, tiny, tiny_bert, tmp_path
):
    (tmp_path / "c.csv").write_text(
        "word1,word2,context1,context2\nbank,river,the bank of the river,the river bank\n"
    )
    command = ("contexts", tmp_path / "c.csv", "--model", tiny_bert.folder)
    for refused in (command, ("serve", "--bundle", tiny_bert.folder)):
        status, _, notes = lexshift(*refused)
        assert status == 1
        assert f"revision {tiny.revision} of 'tiny'" in notes
        assert "--partner (to `serve`, with --bundle)" in notes
    assert lexshift(*command, "--partner", tiny.folder)[0] == 0


def test_the_error_for_a_partner_that_was_once_shipped_names_its_folder():
    assert "bundles/earlier/large-755fdc590f68" in missing_partner("mine", "large", "755fdc590f68")
