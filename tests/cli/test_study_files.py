import csv
import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from lexshift.cli import study as study_module

FILES = {"--record": "r.json", "--usages": "u.csv", "--shares": "s.csv", "--report": "r.html"}


@pytest.fixture
def refused(study, monkeypatch):
    """Runs a study that has to be refused before it connects to a gateway, and gives the reason."""

    def run(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(study_module, "connect", lambda *_: pytest.fail("the work began"))
            status, out, notes = study("bank", *arguments)
        assert (status, out, len(notes.splitlines())) == (1, "", 1)
        return notes

    return run


@pytest.mark.parametrize(("flag", "name"), FILES.items())
def test_a_file_that_is_not_ours_is_never_replaced(refused, tmp_path, flag, name):
    (tmp_path / name).write_text('{"word": "<html>period,text"}')
    assert "lexshift did not write it" in refused(flag, tmp_path / name)
    assert (tmp_path / name).read_text() == '{"word": "<html>period,text"}'
    assert "must name a file that ends in" in refused(flag, tmp_path / "notes.txt")


@pytest.mark.parametrize("flag", [*FILES, "--figures", "--durel"])
def test_a_place_that_cannot_be_written_is_refused_before_the_work(refused, tmp_path, flag):
    name = FILES.get(flag, "folder")
    (tmp_path / "file").touch()
    assert "is a file, and not a folder" in refused(flag, tmp_path / "file" / name)
    if Path("/proc/self").exists():  # not even root may write there
        assert f"cannot write /proc/{name}" in refused(flag, f"/proc/{name}")


def test_two_outputs_cannot_share_a_file_nor_figures_a_folder_of_other_pictures(refused, tmp_path):
    assert "both --shares and --usages" in refused(
        "--usages", tmp_path / "a.csv", "--shares", tmp_path / "." / "a.csv"
    )
    (tmp_path / "ranking.svg").write_text("<svg/>")
    assert "did not draw" in refused("--figures", tmp_path)


@pytest.mark.slow
def test_our_own_files_are_replaced_but_not_an_input_or_a_corrected_table(
    study, refused, lexshift, speeches, tiny, tmp_path
):
    files = [part for flag, name in FILES.items() for part in (flag, tmp_path / name)]
    assert study("bank", *files)[0] == 0
    (tmp_path / "r.json").chmod(0o600)
    assert study("lamp", *files)[0] == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(FILES.values())
    assert all("lamp" in (tmp_path / name).read_text() for name in FILES.values())
    assert (tmp_path / "r.json").stat().st_mode & 0o777 == 0o600

    (tmp_path / "link.json").symlink_to(tmp_path / "r.json")
    for name in ("r.json", "link.json"):
        replay = ("replay", tmp_path / "r.json", speeches, "--model", tiny.folder)
        assert "is an input" in lexshift(*replay, "--record", tmp_path / name)[2]
    table = tmp_path / "u.csv"
    assert "is an input" in refused("lamp", "--senses", table, "--usages", table)
    table.write_text(table.read_text().replace(",sense 1,", ",light,", 1))
    assert "has been edited" in refused("--usages", table)


def test_a_full_disk_keeps_the_earlier_file_and_the_results(study, tmp_path, monkeypatch):
    files = ("--record", tmp_path / "r.json", "--usages", tmp_path / "u.csv")
    assert study("bank", *files)[0] == 0
    earlier = shutil.copy(tmp_path / "u.csv", tmp_path / "earlier.csv")

    def with_room_for_4_kib(descriptor):
        if os.fstat(descriptor).st_size > 4096:
            os.ftruncate(descriptor, 4096)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", with_room_for_4_kib)
    status, out, notes = study("lamp", *files, "--format", "json")
    assert status == 1
    assert notes.splitlines()[-1] == f"lexshift: cannot write {files[3]}: No space left on device"
    assert json.loads(out)["run"] == json.loads((tmp_path / "r.json").read_text())
    assert (tmp_path / "u.csv").read_bytes() == earlier.read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["earlier.csv", "r.json", "u.csv"]


def test_the_shares_agree_with_the_usages(study, tmp_path):
    files = ("--usages", tmp_path / "u.csv", "--shares", tmp_path / "s.csv")
    assert study("bank", "absent", *files, "--sample-size", "all", "--attestations")[0] == 0
    usages, shares = (
        list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        for name in ("u.csv", "s.csv")
    )
    assert sum(int(row["count"]) for row in shares) == len(usages) == 48
    for row in shares:
        own = [u for u in usages if (u["period"], u["sense"]) == (row["period"], row["sense"])]
        assert float(row["share"]) == pytest.approx(len(own) / 24)
        assert float(row["share_low"]) <= float(row["share"]) <= float(row["share_high"])
        assert row["copies"] == {"1800-1899": "0", "1900-1999": "1"}[row["period"]]
    assert any(row["first_attested"] for row in shares)
