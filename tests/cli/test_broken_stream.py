import csv
import io
from functools import partial

import pytest

from benchmarks.servers import GatewayProcess
from helpers.usages import bank_pairs
from lexshift.cli import connection, user_table
from lexshift.client import Client


@pytest.mark.slow
def test_score_keeps_its_rows_when_the_gateway_is_killed(lexshift, tiny, tmp_path, monkeypatch):
    rows = [f"{n},bank,{a.text},{b.text}" for n, (a, b) in enumerate(bank_pairs(400))]
    (tmp_path / "pairs.csv").write_text("\n".join(["id,word,text1,text2", *rows]))
    with GatewayProcess("--bundle", tiny.folder) as gateway:

        def killing_after_50(results, *_, **__):
            for number, result in enumerate(results):
                if number == 50:
                    gateway.kill()
                yield result

        monkeypatch.setattr(user_table, "tqdm", killing_after_50)
        monkeypatch.setattr(connection, "Client", partial(Client, resume_seconds=0.2))
        options = ("--server", gateway.address, "--model", "tiny", "--format", "csv")
        status, out, err = lexshift("score", tmp_path / "pairs.csv", *options)
    scored = list(csv.DictReader(io.StringIO(out)))
    assert status == 1
    assert 50 < len(scored) < 400
    assert [row["id"] for row in scored if row["score"]] == list(map(str, range(len(scored))))
    assert f"the stream broke after {len(scored)} results" in err
    assert f"from line {len(scored) + 2} on" in err
    assert "TLS" not in err
