"""Correcting senses in the report, in a real browser."""

import csv
import json
from collections import Counter
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from helpers.made_up_results import made_up_word
from lexshift.cli.sense_table import read_senses

pytestmark = pytest.mark.slow

THREE_SENSES = ((12, 2, 2), (4, 8, 2))


def open_concordance(page):
    page.get_by_text("Concordance:").first.press("Enter")
    page.locator(".usages li").first.wait_for()
    return page


def rename(page, number, name):
    field = page.get_by_label(f"Name of sense {number}")
    field.fill(name)
    field.press("Enter")


def senses(page):
    """Each sense's name and count, as the list of senses has them."""
    rows = page.locator(".sense-list li").all()
    return {row.locator("input").input_value(): row.locator("small").inner_text() for row in rows}


def save(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the table").press("Enter")
    download.value.save_as(path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_correction_in_the_page_is_in_the_next_run(lexshift, corpus, learnt, visit, tmp_path):
    report, table = tmp_path / "report.html", tmp_path / "senses.csv"
    command = ("change", corpus, "bank", "--periods", "1800-1899,1900-1999", "--report", report)
    command += ("--model", learnt.folder, "--format", "json")
    status, output, _ = lexshift(*command)
    assert status == 0
    counts = sorted(sense["counts"] for sense in json.loads(output)["words"][0]["senses"])
    assert counts == [[0, 30], [30, 0]]

    page = open_concordance(visit(report))
    first = page.locator(".usages li").first
    sentence = first.locator(".context").text_content()
    river = int(first.get_by_label("Sense of this usage").input_value()) + 1
    rename(page, river, "shore")
    rename(page, 3 - river, "=money; -lender")
    first.get_by_label("Sense of this usage").select_option(label="=money; -lender")
    save(page, table)

    status, output, _ = lexshift(*command, "--senses", table)
    assert status == 0
    counts = {sense["name"]: sense["counts"] for sense in json.loads(output)["words"][0]["senses"]}
    assert counts == {"shore": [29, 0], "=money; -lender": [1, 30]}
    page = open_concordance(visit(report))
    corrected = page.locator(".usages li", has_text=sentence)
    assert corrected.locator("option:checked").inner_text() == "=money; -lender"
    assert "your label" in corrected.inner_text()
    assert page.locator(".ranking .flag").last.inner_text() == "‡ the user’s senses"
    assert "We supplied the senses of 11 usages" in page.locator("#methods p").inner_text()
    expect(page.locator("#saving")).to_be_hidden()  # the old edits are not applied again


def test_senses_are_split_merged_and_restored(show, tmp_path):
    page = open_concordance(show(made_up_word(counts=THREE_SENSES)))
    page.get_by_label("Words or source").fill("RÉEDS")
    page.get_by_label("Select all 5").press("Space")
    page.get_by_role("button", name="Split off").press("Enter")
    page.get_by_label("Sense to merge", exact=True).select_option(label="sense 3")
    page.get_by_label("Sense to merge it into").select_option(label="sense 2")
    page.get_by_role("button", name="Merge").press("Enter")
    rename(page, 4, "marsh")
    rename(page, 1, "Marsh")
    assert "Another sense is called" in page.locator("#saving").inner_text()
    edited = {
        "sense 1": "11 usages",
        "sense 2": "14 usages, 4 by you",
        "marsh": "5 usages, 5 by you",
    }
    assert senses(page) == edited

    page.get_by_role("button", name="Discard edits").click()
    assert [*senses(page).values()] == ["16 usages", "10 usages", "4 usages"]
    page.get_by_role("button", name="Undo").click()
    page.reload()
    assert senses(open_concordance(page)) == edited
    assert page.locator(".legend li").all_inner_texts() == [*edited]
    expect(page.get_by_text("You have edited this word")).to_be_visible()
    assert "1 word with unsaved edits" in page.locator("#saving").inner_text()

    rows = save(page, tmp_path / "examples.csv")
    assert Counter((row["sense"], row["labelled_by"]) for row in rows) == {
        ("sense 1", "model"): 5,
        ("sense 2", "model"): 5,
        ("sense 2", "user"): 4,
        ("marsh", "user"): 5,
        ("", ""): 11,
    }
    assert "among your downloads" in page.locator("#saving").inner_text()
    page.locator("#saving select").select_option("all")
    rows = save(page, tmp_path / "all.csv")
    assert Counter(row["sense"] for row in rows) == {"sense 1": 11, "sense 2": 14, "marsh": 5}


def test_the_saved_table_keeps_text_offsets_and_earlier_labels(show, tmp_path):
    sentence = '=1+1 😀 "{near}";@x\n{number} [{word}] ist'
    word = made_up_word("bänk", sentence=sentence)
    word = replace(word, senses=(replace(word.senses[0], name="shore"), word.senses[1]))
    example = {"text": "A steep bänk.", "start": 8, "end": 12, "sense": "shore"}
    page = open_concordance(show(word, made_up_word("mouse"), senses={"bänk": [example]}))
    rename(page, 1, '+edge, "Ufer";=2')
    rows = save(page, tmp_path / "senses.csv")
    parts = [part for row in rows for cell in row.values() for part in cell.split(";")]
    assert not any(part.startswith(tuple("=+-@")) for part in parts)

    labels = read_senses(tmp_path / "senses.csv", {"bänk": (), "mouse": ()}, "de")
    assert [*labels] == ["bänk"]
    assert {label.text[label.start : label.end] for label in labels["bänk"]} == {"bänk"}
    by_text = {label.text: label.sense for label in labels["bänk"]}
    assert by_text.pop("A steep bänk.") == '+edge, "Ufer";=2'
    assert by_text.keys() < {u.text.replace("\n", " ") for p in word.periods for u in p.usages}


def test_the_map_and_the_filters_choose_usages(show):
    page = show(made_up_word(counts=THREE_SENSES))
    points, rows = page.locator(".map .role-mark path"), page.locator(".usages li")
    points.nth(13).click(force=True)
    assert [each.split()[3] for each in rows.locator(".context").all_text_contents()] == ["14"]
    page.locator(".map .drawing").scroll_into_view_if_needed()
    area = page.locator(".map .drawing svg").bounding_box()
    page.mouse.move(area["x"] + 0.63 * area["width"], area["y"] + 1)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"], area["y"] + area["height"])
    page.mouse.up()
    assert rows.locator("option:checked").all_inner_texts() == ["sense 3"] * 4
    assert page.locator(".map .faded").count() == 26

    page.get_by_role("button", name="show all again").click()
    page.get_by_role("combobox", name="Period").select_option(label="1820-1839")
    page.get_by_role("combobox", name="Order").select_option("after")
    last_words = [each.split()[-1] for each in rows.locator(".context").all_text_contents()]
    assert (len(last_words), last_words) == (14, sorted(last_words))
    page.get_by_role("radio", name="period").check()
    assert page.locator(".legend li").all_inner_texts() == ["1800-1819", "1820-1839"]
    shapes = Counter(points.evaluate_all("all => all.map(each => each.getAttribute('d'))"))
    assert sorted(shapes.values()) == [14, 16]


def test_a_second_tab_follows_and_a_full_store_is_reported(show, visit, tmp_path):
    page = open_concordance(show(made_up_word()))
    other = visit(tmp_path / "report.html")
    rename(page, 1, "shore")
    expect(other.locator(".legend li").first).to_have_text("shore")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    rename(page, 2, "lender")
    assert "save before you close the page" in page.locator("#saving").inner_text()
