import csv
import io
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from benchmarks.servers import LEXSHIFT, GatewayProcess, free_address
from helpers.calling import run_lexshift, scores_of
from helpers.usages import marked
from lexshift.client import Client

PERIODS = ("--periods", "1800-1899,1900-1999")


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text(
        "id,text1,start1,end1,text2,start2,end2\n"
        "=1+1,the river bank,10,14,the bank loan,4.0,8\n"
        "b,the bank,four,8,the bank,4,8\n"
        "c,the bank,4,99,the bank,4,8\n"
        "d,the bank,5,8,the \x1b[2Jbank,4,12\n"
    )
    return path


@pytest.mark.slow
def test_index_then_change_equals_change_on_the_folder(lexshift, texts, tiny, tmp_path, address):
    status, out, err = lexshift("index", texts, "--language", "en", "--out", tmp_path / "index")
    assert (status, out) == (0, "")
    assert "indexed 30 documents, 1700 to 1990" in err
    query = ("gramophone", "the", "bank", *PERIODS, "--format", "json")
    _, out, _ = lexshift("change", tmp_path / "index", *query, "--model", tiny.folder)
    assert out == lexshift("change", texts, *query, "--model", tiny.folder, "--language", "en")[1]
    assert out == lexshift("change", *query, "--model", "tiny", "--server", address)[1]
    first, second, missing = json.loads(out)["results"]
    assert first["shift"] > second["shift"]
    assert (missing["word"], missing["compare"], missing["later_found"]) == ("gramophone", None, 1)
    assert missing["reason"].startswith("too few usages")
    assert json.loads(out)["revision"] == tiny.revision


def test_the_table_quotes_each_period_and_csv_has_the_same_figures(lexshift, corpus, tiny):
    command = ("change", corpus, "bank", "absent", *PERIODS, "--model", tiny.folder)
    table = lexshift(*command)[1]
    bank, absent = csv.DictReader(io.StringIO(lexshift(*command, "--format", "csv")[1]))
    assert f"{float(bank['shift']):.3f}" in table.splitlines()[1]
    assert absent["shift"] == ""
    assert [line[:4] for line in table.splitlines() if "[bank]" in line] == ["  18", "  19"]


def test_score_answers_every_row(lexshift, pairs, tiny, client):
    status, out, err = lexshift("score", pairs, "--model", tiny.folder, "--format", "csv")
    good, unreadable, past_the_end, cut = csv.DictReader(io.StringIO(out))
    pair = marked("the river [bank]"), marked("the [bank] loan")
    assert [float(good["score"])] == pytest.approx(
        scores_of(client.score_pairs([pair], model="tiny"))
    )
    assert (good["id"], good["word1"], good["cuts_word"]) == ("'=1+1", "bank", "False")
    assert unreadable["error"] == "start1 must be a whole number, not 'four'"
    assert "past the end" in past_the_end["error"]
    assert (cut["word1"], cut["cuts_word"]) == ("ank", "True")
    assert status == 0
    assert "2 of 4 rows have an error, first on line 3" in err
    assert "\x1b" not in lexshift("score", pairs, "--model", tiny.folder)[1]


def test_score_finds_the_word_when_there_are_no_offsets(lexshift, tmp_path, tiny):
    (tmp_path / "p.tsv").write_text("word\ttext1\ttext2\nmouse\tTwo mice ran.\tA Mouse sat.\n")
    options = ("--model", tiny.folder, "--language", "en", "--format", "json")
    (row,) = json.loads(lexshift("score", tmp_path / "p.tsv", *options)[1])["results"]
    assert (row["word1"], row["word2"], row["error"]) == ("mice", "Mouse", None)


def test_offsets_are_never_ignored(lexshift, tmp_path, tiny):
    (tmp_path / "p.csv").write_text(
        "word,text1,start1,stop1,text2\nbank,bank or bank,8,12,a bank\n"
    )
    status, _, err = lexshift("score", tmp_path / "p.csv", "--model", tiny.folder)
    assert (status, "no column end1" in err) == (1, True)


def test_a_folder_named_like_a_shipped_model_is_not_passed_over(lexshift, pairs, tiny, monkeypatch):
    shutil.copytree(tiny.folder, pairs.with_name("base"))
    monkeypatch.chdir(pairs.parent)
    assert "write ./base" in lexshift("score", pairs, "--model", "base")[2]
    assert tiny.revision in lexshift("score", pairs, "--model", "./base")[1]


@pytest.mark.slow
def test_serve_stops_during_a_download(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as stalled_hub:
        stalled_hub.settimeout(60)
        hub = f"http://127.0.0.1:{stalled_hub.getsockname()[1]}"
        command = [LEXSHIFT, "serve", "--listen", ":0", "--preload", "base"]
        empty = {"HF_ENDPOINT": hub, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_ETAG_TIMEOUT": "600"}
        process = subprocess.Popen(command, env=os.environ | empty)
        try:
            with stalled_hub.accept()[0]:
                process.terminate()
                assert process.wait(30) == 0
        finally:
            process.kill()


@pytest.mark.slow
def test_expected_failures_are_one_line(lexshift, pairs, corpus, texts, address, tiny):
    model = ("--model", tiny.folder)
    for message, command in {
        "unknown model 'huge'; use one of base": ("score", pairs, "--model", "huge"),
        "unknown model 'vast'": ("score", pairs, "--model", "vast", "--server", address),
        "cannot reach a gateway": ("score", pairs, "--server", free_address()),
        "No such file": ("score", pairs.with_name("absent.csv")),
        "is not a corpus index": ("change", pairs, "bank", *PERIODS, *model),
        "give the language": ("change", texts, "bank", *PERIODS),
        "one or more words": ("change", corpus, *PERIODS),
        "overlap": ("change", corpus, "bank", "--periods", "1800-1900,1900-1999"),
        "server's own corpus": ("change", corpus, "bank", *PERIODS, "--server", address),
        "unknown recipe": ("train", "huge", "--out", pairs.with_name("out")),
        "is missing": ("eval", "--data", texts, *model),
    }.items():
        status, out, err = lexshift(*command)
        assert (status, out, len(err.splitlines())) == (1, "", 1), err
        assert message in err


@pytest.mark.slow
def test_a_failed_download_is_one_line(pairs, tmp_path):
    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(403)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        empty = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path),
        }
        result = run_lexshift("score", pairs, env=os.environ | empty)
        hub.shutdown()
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert line.startswith(
        "lexshift: could not download tokenizer.json of FacebookAI/xlm-roberta-base"
    )


def test_the_sdk_needs_no_extra_and_a_command_names_the_one_it_lacks():
    script = """
import sys

class BaseInstallOnly:
    def find_spec(self, name, *_):
        base = {*sys.stdlib_module_names, "lexshift", "grpc", "google", "typing_extensions"}
        if name.split(".")[0] not in base:
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, BaseInstallOnly())
from lexshift.cli.main import main
sys.exit(main(["demo"]))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, "needs the `server` extra" in line) == (1, True)


@pytest.mark.slow
def test_cyrillic_words_and_paths_under_the_c_locale(tmp_path, tiny):
    (tmp_path / "тексты").mkdir()
    for year in (1850, 1950):
        text = " ".join(f"Пот стекал со лба {year} {n} раз." for n in range(5))
        (tmp_path / "тексты" / f"{year} повесть.txt").write_bytes(text.encode())
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    options = ("--language", "ru", "--model", tiny.folder, *PERIODS)
    result = run_lexshift("change", tmp_path / "тексты", "лоб", *options, env=ascii_only)
    assert "[лба]" in result.stdout, result.stderr
    assert "1850 повесть.txt" in result.stdout


@pytest.mark.slow
def test_serve_keeps_to_loopback_and_its_own_port(tiny, monkeypatch):
    with GatewayProcess("--bundle", tiny.folder, "--preload", "tiny", "--listen", ":0") as gateway:
        process, address = gateway.process, gateway.address
        sockets = psutil.Process(process.pid).net_connections()
        assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets} == {"127.0.0.1"}
        monkeypatch.setenv("http_proxy", f"http://{free_address()}")
        with Client(address) as client:
            devices = {model.name: model.device for model in client.list_models()}
        assert (devices["base"], bool(devices["tiny"])) == (None, True)
        second = run_lexshift("serve", "--listen", address)
        assert second.stderr == f"lexshift: cannot listen on {address}; is it in use?\n"


@pytest.mark.slow
def test_serve_without_its_triton_is_one_line():
    result = run_lexshift("serve", "--listen", ":0", "--triton", free_address())
    (line,) = result.stderr.splitlines()
    assert (result.returncode, "no Triton answers" in line) == (1, True)
