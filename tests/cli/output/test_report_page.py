"""What the report shows, in a real browser."""

import io
import re
from dataclasses import replace

import pytest
from pypdf import PdfReader

from helpers.made_up_results import made_up_record, made_up_word
from lexshift.cli.output.report.page import is_report, render_report

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=document.title=1><!--{{7*7}}"
SIX_PERIODS = ((30, 2, 0), (25, 5, 1), (2, 1, 0), (14, 20, 6), (6, 24, 10), (2, 22, 16))
OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"


def with_lead(word, **fields):
    comparisons = list(word.comparisons)
    comparisons[word.lead] = replace(comparisons[word.lead], **fields)
    return replace(word, comparisons=tuple(comparisons))


def test_the_ranking_sorts_and_keeps_words_without_a_figure_last(show):
    page = show(
        made_up_word("mouse", change=0.7),
        made_up_word("zebra", change=0.1, verdict="ordinary drift"),
        made_up_word("apple", ((1, 0), (9, 0))),
    )
    words = page.locator(".ranking tbody th")
    assert "1 of 3" in page.locator(".lede").inner_text()
    assert page.locator(".ranking [role=img]").first.get_attribute("aria-label") == "0.60 to 0.80"
    page.get_by_role("button", name="Word").click()
    assert words.all_inner_texts() == ["apple", "mouse", "zebra"]
    page.get_by_role("button", name="Change").click()
    assert words.all_inner_texts() == ["zebra", "mouse", "apple"]
    assert [each.locator(".event").count() for each in page.locator("article").all()] == [1, 0, 0]


def test_another_measure_ranks_with_its_own_interval(show):
    page = show(made_up_word(change=0.5), made_up_word("shore"), rank_by="compare")
    assert page.locator("[aria-sort=ascending]").text_content() == "Compare"
    assert page.locator(".ranking [role=img]").first.get_attribute("aria-label") == "2.40 to 2.60"
    assert "ranked by COMPARE" in page.locator("#methods p").inner_text()


def test_a_word_shows_its_evidence(show):
    word = made_up_word(counts=SIX_PERIODS)
    word = replace(word, periods=(replace(word.periods[0], copies=19), *word.periods[1:]))
    word = with_lead(word, flags=("name",), flag_causes=("Half of the usages have a capital.",))
    notice = "The record was made by lexshift 0.1.0."
    page = show(word, made_up_word("shore", SIX_PERIODS, metadata={}), notices=(notice,))
    page.evaluate(OPEN_ALL)
    bank = page.locator("#word-1")
    assert page.locator("header .notices").inner_text() == notice
    assert page.locator(".flag").inner_text() == "† name"
    assert bank.locator("ul.cautions").inner_text() == "Half of the usages have a capital."
    assert "19 copies were set aside" in bank.locator(".summary").inner_text()
    assert bank.locator(".turn").inner_text() == "1900-1919"
    shares = bank.locator(".shares tr")
    assert shares.nth(1).locator("td").first.inner_text().split("\n") == ["94%", "84% to 100%"]
    assert shares.nth(3).locator("td").all_inner_texts() == ["too few usages"]
    assert bank.locator(".attestations figcaption").all_inner_texts()[-2:] == [
        "First sure attestation · Anon, Letters, 1823",
        "Last sure attestation · Anon, Letters, 1919",
    ]
    assert ".txt" not in bank.inner_text()
    assert re.fullmatch(r"file-\d+.txt, \d+", page.inner_text("#word-2 .sense figcaption"))


def test_usages_before_a_first_attestation_are_explained(show):
    word = made_up_word(metadata={"President_Full": "Anon"})
    sure = word.periods[1].usages[-1]
    later = replace(word.senses[1], first_attestation=sure, last_attestation=sure)
    never = replace(word.senses[0], first_attestation=None, last_attestation=None)
    page = show(replace(word, senses=(never, later)), attestations=True)
    assert "No usage has this sense surely" in page.locator(".attestations").first.inner_text()
    text = page.locator(".attestations").last.inner_text()
    assert "Only sure attestation · Anon, 1820" in text
    assert "also gave this sense to 2 earlier usages" in text


def test_groups_differ_and_do_not_change(show):
    parties = ["Whig", "Tory", "Radical"]
    word = made_up_word(counts=((18, 2), (9, 9), (6, 14)), labels=parties, over_time=False)
    page = show(
        word, periods=[], compare={"column": "party", "values": parties}, where={"sex": ("F",)}
    )
    page.evaluate(OPEN_ALL.replace("'details'", "'article details'"))
    text = page.title() + page.locator("body").inner_text()
    assert page.title() == "Difference of meaning between 3 groups"
    assert page.locator(".event").inner_text() == "belongs to Radical"
    assert "Only documents whose sex is F were used" in page.locator(".lede").inner_text()
    assert not re.findall(r"(?i)chang|period|gained|likeliest turn|earlier|later", text)


def test_markup_stays_text(show):
    word = made_up_word(
        MARKUP,
        labels=[MARKUP, "b"],
        sentence=MARKUP + " {number} [{word}]",
        metadata={"title": MARKUP},
    )
    page = show(replace(word, senses=(replace(word.senses[0], name=MARKUP), word.senses[1])))
    page.evaluate(OPEN_ALL)
    page.locator(".usages li").first.wait_for()
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    for place in ("h1", ".ranking tbody th", "blockquote", "cite", ".context", ".legend", ".about"):
        assert MARKUP in page.locator(place).first.text_content()


def test_right_to_left_text_runs_from_the_right_even_after_a_latin_name(show):
    page = show(made_up_word("مصرف", sentence="NATO ذهب الرجل إلى [{word}] في يوم {number}"))
    page.evaluate(OPEN_ALL)
    assert page.locator("blockquote mark").first.bounding_box()["x"] > 600
    line = page.locator(".context").first
    before, word, after = (line.locator(f"> :nth-child({n})").bounding_box() for n in (1, 2, 3))
    assert before["x"] > word["x"] > after["x"]


def test_the_page_fits_a_phone_in_any_font(show):
    long = "Donaudampfschifffahrtsgesellschaftskapitän"
    word = made_up_word(long, SIX_PERIODS, metadata={"title": long})
    word = replace(word, senses=(replace(word.senses[0], name=long), *word.senses[1:]))
    page = show(word, made_up_word("shore", verdict="no evidence of change"), width=340)
    page.evaluate(OPEN_ALL)
    page.get_by_role("button", name="confirm").first.click()  # which brings up the saving bar
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.add_style_tag(content=":not(svg *) { letter-spacing: .3em !important }")
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_print_has_every_sense_and_no_controls(show):
    page = show(made_up_word(verdict="ordinary drift"))
    text = " ".join(each.extract_text() for each in PdfReader(io.BytesIO(page.pdf())).pages)
    assert text.count("Last sure attestation") == 2
    assert "Per million" in text
    assert "Colour by" not in text
    assert page.locator("details[open]").count() == 0


def test_a_concordance_is_built_only_when_it_is_read(show):
    page = show(made_up_word(counts=((900, 100), (100, 900))), made_up_word("shore"))
    assert page.locator(".usages li").count() == 0
    assert page.locator("#word-1 .map .role-mark path").count() == 1000
    assert "1,000 of the 2,000 usages" in page.locator(".map figcaption").first.inner_text()
    page.get_by_text("Concordance:").first.click()
    page.get_by_role("button", name="Show more").click()
    assert page.locator(".usages li").count() == 120


@pytest.mark.parametrize(
    ("command", "model", "described"),
    [
        (("change", "bank", "zzz", "--rank-by", "shift"), "tiny_cross", "interval lay above 0"),
        (("change", "bank", "--drift"), "tiny", "40 reference words"),
        (("scan", "--candidates", 2, "--rank-by", "sense_change"), "tiny", "A first pass"),
    ],
)
def test_every_kind_of_study_has_a_report(
    lexshift, library, visit, tmp_path, request, command, model, described
):
    options = ("--periods", "1800-1899,1900-1999", "--model", request.getfixturevalue(model).folder)
    options += ("--sample-size", 6)
    files = ("--report", tmp_path / "r.html", "--figures", tmp_path / "figures")
    assert lexshift(command[0], library, *command[1:], *options, *files)[0] == 0
    page = visit(tmp_path / "r.html")
    page.get_by_text("Concordance:").first.click()
    page.locator(".usages li").first.wait_for()
    assert described in page.locator("#methods p").inner_text()
    assert (tmp_path / "figures" / "ranking.pdf").exists()


def test_a_report_is_told_from_other_pages():
    words = [made_up_word()]
    assert is_report(render_report(words, made_up_record(words)).encode()[:4096])
    assert not is_report(b"<!doctype html><title>Change of meaning, an essay</title>")
