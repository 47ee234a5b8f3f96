"""The files of a run: the report in a real browser, the record, CSV and the DURel tables."""

import csv
import json
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from helpers.usages import MONEY, RIVER, bank_usages
from lexshift.training.data.files import unquoted_table

MARKUP = "<img src=x onerror=document.title=1><script>document.title=2</script>"
PERIODS = ("--periods", "1800-1899,1900-1999")


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("LEXSHIFT_BROWSER") or shutil.which("chromium")
    if not path:
        pytest.skip("chromium is not on PATH, and LEXSHIFT_BROWSER names no browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    problems = []

    def visit(path, width):
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(path.as_uri())
        return page

    yield visit
    assert problems == []


def write_table(path, old, new, title="A letter"):
    rows = [(text, year, title) for year, texts in ((1850, old), (1950, new)) for text in texts]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "year", "title"), *rows])
    return path


@pytest.fixture
def hostile(tmp_path):
    old, new = ([f"=1+1 {MARKUP} {u.text}" for u in bank_usages(t, 6)] for t in (RIVER, MONEY))
    return write_table(tmp_path / "=cmd.csv", old, new, MARKUP)


def test_the_report_ranks_sorts_and_fits_a_phone(lexshift, library, learnt, visit, tmp_path):
    options = ("--model", learnt.folder, "--sample-size", 10, "--report", tmp_path / "r.html")
    words = ("bal", "bank", "zzz", "bench")
    status, out, _ = lexshift("change", library, *words, "--periods", "1700-1999/100", *options)
    assert status == 0
    assert out.splitlines()[1].split()[:2] == ["bank", "changed"]
    page = visit(tmp_path / "r.html", 1000)
    ranked = page.locator(".ranking tbody th")
    by_shift = ranked.all_inner_texts()
    assert (by_shift[0], by_shift[-1]) == ("bank", "zzz")
    page.get_by_role("button", name="Word").click()
    assert ranked.all_inner_texts() == sorted(words)
    page.get_by_role("button", name="Shift").click()
    assert ranked.all_inner_texts() == [*by_shift[2::-1], "zzz"]
    bank = page.locator("#word-1")
    assert bank.locator(".event").all_inner_texts() == ["lost", "gained"]
    assert bank.locator(".turn").inner_text() == "1900-1999"
    assert set(bank.locator("mark").all_text_contents()) == {"bank"}
    assert ".txt" in bank.locator("figcaption").first.inner_text()
    assert learnt.revision in page.locator("#methods > p").inner_text()

    phone = visit(tmp_path / "r.html", 340)
    phone.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert phone.evaluate("document.documentElement.scrollWidth") == 340
    phone.add_style_tag(content="* { letter-spacing: .3em !important }")  # wider than any font
    assert phone.evaluate("document.documentElement.scrollWidth") == 340


def test_markup_stays_text(lexshift, hostile, tiny, visit, tmp_path):
    options = ("--language", "en", "--model", tiny.folder, "--report", tmp_path / "r.html")
    assert lexshift("change", hostile, "<b>=bank", *PERIODS, *options)[0] == 0
    page = visit(tmp_path / "r.html", 1000)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert MARKUP in page.locator("blockquote").last.inner_text()
    assert MARKUP in page.locator("figcaption").last.inner_text()
    assert page.locator(".ranking tbody th").inner_text() == "<b>"


def test_right_to_left_text_starts_at_the_right(lexshift, tiny, visit, tmp_path):
    old, new = ([f"ذهب إلى bank في {'يوم ' * n}{end}." for n in range(5)] for end in "أب")
    options = ("--language", "none", "--model", tiny.folder, "--report", tmp_path / "r.html")
    lexshift("change", write_table(tmp_path / "a.csv", old, new), "bank", *PERIODS, *options)
    quotation = visit(tmp_path / "r.html", 1000).locator("blockquote").last
    assert quotation.evaluate("each => getComputedStyle(each).direction") == "rtl"
    assert quotation.locator("mark").bounding_box()["x"] > 700


def test_no_cell_is_a_formula_and_durel_offsets_hold(lexshift, hostile, tiny, tmp_path):
    options = ("--language", "en", "--model", tiny.folder, "--durel", tmp_path / "durel")
    out = lexshift("change", hostile, "=A1=bank", *PERIODS, *options, "--format", "csv")[1]
    assert next(csv.DictReader(out.splitlines()))["word"] == "'=A1"
    (table,) = (tmp_path / "durel").iterdir()
    rows = list(unquoted_table(table))
    assert [(row["date"], row["grouping"]) for row in rows] == [("1850", "1")] * 6 + [
        ("1950", "2")
    ] * 6
    assert len({row["identifier"] for row in rows}) == 12
    for row in rows:
        assert not any(cell.startswith("=") for cell in row.values())
        assert row["context"][slice(*map(int, row["indexes_target_token"].split(":")))] == "bank"
    assert "not empty" in lexshift("change", hostile, "bank", *PERIODS, *options)[2]


@pytest.mark.parametrize("command", [("change", "bank", "b=bal/bam"), ("scan", "--candidates", 3)])
def test_a_record_replays(lexshift, library, corpus, learnt, tiny, tmp_path, monkeypatch, command):
    model, record = ("--model", learnt.folder, "--format", "json"), tmp_path / "run.json"
    options = ("--seed", 7, "--sample-size", 6, "--record", record)
    first = lexshift(command[0], library, *command[1:], *PERIODS, *options, *model)[1]
    assert json.loads(first)["run"] == json.loads(record.read_text())
    (tmp_path / "results.json").write_text(first)
    monkeypatch.setenv("LEXSHIFT_CACHE", str(tmp_path / "cold"))
    assert lexshift("replay", record, library.with_name("texts"), *model)[1] == first
    assert "with the corpus" in lexshift("replay", tmp_path / "results.json", corpus, *model)[2]
    assert "with the model" in lexshift("replay", record, library, "--model", tiny.folder)[2]
    record.write_text(json.dumps({"format_version": 2}))
    assert "newer lexshift" in lexshift("replay", record, library)[2]


@pytest.mark.parametrize("has_int8", [True, False])
def test_a_record_replays_in_its_precision_where_that_runs(
    lexshift, library, learnt, tmp_path, monkeypatch, has_int8
):
    model, record = ("--model", learnt.folder, "--format", "json"), tmp_path / "run.json"
    monkeypatch.setenv("LEXSHIFT_PRECISION", "int8")
    lexshift("change", library, "bank", *PERIODS, "--no-drift", "--record", record, *model)
    monkeypatch.delenv("LEXSHIFT_PRECISION")
    monkeypatch.setattr("torch.cpu.get_capabilities", lambda: {"avx2": has_int8})
    _, output, notes = lexshift("replay", record, library, *model)
    assert json.loads(output)["precision"] == ("int8" if has_int8 else "fp32")
    assert ("made in int8" in notes) != has_int8


def test_a_report_never_replaces_another_kind_of_file(lexshift, library):
    status, _, notes = lexshift("change", library, "bank", *PERIODS, "--report", library)
    assert (status, notes) == (1, "lexshift: --report must name a file that ends in .html\n")
