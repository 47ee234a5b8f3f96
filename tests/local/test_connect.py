import asyncio
import gc
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from benchmarks.servers import wait_for
from helpers.usages import bank_pairs
from lexshift.client import Error
from lexshift.local import connect
from lexshift.text.errors import InputError, NotFoundError

PERIODS = [(1800, 1899), (1900, 1999)]


@pytest.fixture
def temporary_folder(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp", prefix="é ") as folder:
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield Path(folder)


def test_a_source_gives_what_its_index_gives(corpus, texts, tiny):
    with connect(corpus, bundles=[tiny.folder]) as client:
        indexed = client.word_change("bank", PERIODS, model="tiny")
    with connect(corpus=str(texts), language="en", model=tiny.folder) as client:
        assert client.word_change("bank", PERIODS) == indexed
    with pytest.raises(Error, match="closed"):
        client.list_models()


def test_it_works_inside_a_running_event_loop_and_beside_another(tiny, caplog):
    async def notebook_cell():
        with connect(bundles=[tiny.folder]) as one, connect(bundles=[tiny.folder]) as other:
            return [list(each.score_pairs(bank_pairs(2), model="tiny")) for each in (one, other)]

    first, second = asyncio.run(notebook_cell())
    assert (first, len(first)) == (second, 2)
    assert not [record for record in caplog.records if record.name == "asyncio"]


def test_a_dropped_client_stops_its_gateway_and_leaves_no_file(texts, temporary_folder):
    client = connect(texts, language="en")
    assert "base" in [model.name for model in client.list_models()]
    assert len(list(temporary_folder.iterdir())) == 2
    del client
    gc.collect()
    wait_for(lambda: not any(temporary_folder.iterdir()), 10)


def test_a_temporary_folder_may_be_too_long_for_a_socket(temporary_folder, monkeypatch):
    folder = temporary_folder / ("x" * (99 - len(str(temporary_folder))))
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    with connect() as client:
        assert client.list_models()


def test_what_cannot_be_used_is_named(texts, tmp_path, caplog):
    with pytest.raises(NotFoundError, match="does not exist"):
        connect(tmp_path / "absent")
    with pytest.raises(InputError, match='language="en"'):
        connect(texts)
    for name in ("1850.txt", "undated.txt"):
        (tmp_path / name).write_text("The bank was closed.")
    connect(tmp_path, language="en", encoding="utf-8").close()
    assert "undated.txt" in caplog.text


@pytest.mark.slow
def test_a_script_may_end_without_closing_and_needs_no_torch_to_search(
    texts, tiny, temporary_folder
):
    script = f"""
import sys
from lexshift.local import connect
client = connect({str(texts)!r}, language="en", bundles=[{str(tiny.folder)!r}])
assert client.list_models() and "torch" not in sys.modules
assert client.word_change("bank", {PERIODS}, model="tiny").comparisons
"""
    environment = os.environ | {"TMPDIR": str(temporary_folder)}
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, env=environment, timeout=60
    )
    assert (ended.returncode, ended.stderr) == (0, b"")
    assert not any(temporary_folder.iterdir())
