import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from helpers.made_up_results import made_up_record
from lexshift.cli.output.report.page import render_report


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("LEXSHIFT_BROWSER") or shutil.which("chromium")
    if not path:
        pytest.skip("chromium is not on PATH, and LEXSHIFT_BROWSER names no browser")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page asks for anything else, or logs any error."""
    context, problems = browser.new_context(), []

    def visit(path, width=1000):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request))
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert problems == []


@pytest.fixture
def show(visit, tmp_path):
    """Opens the report of made-up words, under the record's other fields and settings."""

    def show(*words, width=1000, **record):
        path = tmp_path / "report.html"
        path.write_text(render_report(words, made_up_record(words, **record)), "utf-8")
        return visit(path, width)

    return show
