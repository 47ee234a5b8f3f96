import json

import pytest

PERIODS = ("--periods", "1800-1899,1900-1999")


@pytest.fixture
def record(study, tmp_path):
    assert study("bank", "--record", tmp_path / "run.json")[0] == 0
    return tmp_path / "run.json"


def edit(path, **parts):
    fields = json.loads(path.read_text())
    for name, value in parts.items():
        fields[name] = fields[name] | value if isinstance(value, dict) else value
    path.write_text(json.dumps(fields))


@pytest.mark.parametrize(
    "options",
    [
        (*PERIODS, "--seed", 7, "--sample-size", 6, "--where", "party=Whig", "--rank-by", "shift"),
        ("--compare", "party=Whig,Tory", "--sample-size", "all", "--attestations"),
    ],
)
def test_a_record_repeats_its_study_from_the_source(
    json_of, speeches, tiny, tmp_path, monkeypatch, options
):
    model, record, senses = ("--model", tiny.folder), tmp_path / "run.json", tmp_path / "senses.csv"
    senses.write_text("word,text,sense\nbank,The river bank.,shore\nbank,A bank loan.,money\n")
    files = ("--record", record, "--senses", senses)
    first = json_of("change", speeches, "bank", "l=lam*", *options, *files, *model)
    assert first["run"] == json.loads(record.read_text())
    senses.unlink()
    monkeypatch.setenv("LEXSHIFT_CACHE", str(tmp_path / "cold"))
    assert json_of("replay", record, speeches.with_name("speeches.csv"), *model) == first


@pytest.mark.slow
def test_a_scan_is_repeated_from_its_results(json_of, library, tiny, tmp_path):
    model = ("--model", tiny.folder)
    first = json_of("scan", library, *PERIODS, "--candidates", 3, "--sample-size", 6, *model)
    (tmp_path / "results.json").write_text(json.dumps(first))
    assert json_of("replay", tmp_path / "results.json", library, *model) == first
    assert (first["run"]["format_version"], first["run"]["settings"].pop("min_usages")) == (3, 9)
    # Format 2 had no such setting, and searched fewer words.
    (tmp_path / "old.json").write_text(json.dumps(first["run"] | {"format_version": 2}))
    repeated = json_of("replay", tmp_path / "old.json", library, *model)
    assert repeated["words"][0]["method"]["min_usages"] == 16


@pytest.mark.slow
@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_every_output_says_that_the_release_and_the_model_differ(
    lexshift, record, speeches, tiny, tmp_path, form
):
    edit(record, lexshift="0.0.9", model={"revision": "0123456789ab"})
    names = {"record": "r.json", "usages": "u.csv", "shares": "s.csv", "report": "r.html"}
    names |= {"durel": "durel", "figures": "figures"}
    out = tmp_path / "out"
    files = [f"--{flag}={out / name}" for flag, name in names.items() if form == "table"]
    command = ("replay", record, speeches, "--model", tiny.folder, "--format", form)
    status, results, notes = lexshift(*command, *files)
    written = [path for path in out.rglob("*.*") if path.suffix != ".pdf"]
    assert (status, len(written) > 5) == (0, form == "table")
    for output in (results, notes, *(path.read_text() for path in written)):
        assert all(part in output for part in ("0.0.9", "0123456789ab", tiny.revision))
    assert "The recorded ones are given by lexshift 0.0.9" in notes


def test_another_corpus_is_refused_unless_it_is_asked_for(
    lexshift, json_of, record, corpus, speeches, address, tiny
):
    model = ("--model", tiny.folder)
    for where in ((corpus, *model), ("--server", address)):
        status, _, notes = lexshift("replay", record, *where)
        assert (status, "was made with the corpus" in notes) == (1, True)
    repeated = json_of("replay", record, "--server", address, "--allow-other-corpus")
    assert "The record's corpus has the hash" in repeated["run"]["notices"][0]

    edit(record, corpus={"hash": "another"})
    assert lexshift("replay", record, speeches, *model)[0] == 1
    edit(record, lexshift="0.0.9")  # which hashed the same texts in another way
    assert "the hash another" in json_of("replay", record, speeches, *model)["run"]["notices"][1]


def test_a_record_that_cannot_be_repeated_says_why(lexshift, record, speeches):
    assert "give its bundle's folder" in lexshift("replay", record, speeches)[2]
    edit(record, settings={"rank_by": "luck"})
    assert "is damaged" in lexshift("replay", record, speeches)[2]
    edit(record, format_version=4)
    assert "newer lexshift" in lexshift("replay", record, speeches)[2]


@pytest.mark.parametrize("has_int8", [True, False])
def test_a_record_replays_in_its_precision_where_that_runs(
    json_of, record, speeches, tiny, monkeypatch, has_int8
):
    edit(record, model={"precision": "int8"})
    monkeypatch.delenv("LEXSHIFT_PRECISION")
    monkeypatch.setattr("torch.cpu.get_capabilities", lambda: {"avx2": has_int8})
    repeated = json_of("replay", record, speeches, "--model", tiny.folder)
    assert repeated["precision"] == ("int8" if has_int8 else "fp32")
    assert ("made in int8" in " ".join(repeated["run"]["notices"])) != has_int8
