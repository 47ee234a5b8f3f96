import json

import pytest

from helpers.corpora import write_speeches
from lexshift.corpus.index.build import build_index
from lexshift.corpus.readers.options import ReaderOptions


@pytest.fixture(scope="session")
def speeches(tmp_path_factory):
    """An index, beside its source `speeches.csv`."""
    folder = tmp_path_factory.mktemp("speeches")
    build_index(write_speeches(folder / "speeches.csv"), "en", folder / "index", ReaderOptions())
    return folder / "index"


@pytest.fixture
def study(lexshift, speeches, tiny):
    """Runs `change` on the speeches' two centuries."""

    def run(*arguments):
        periods = ("--periods", "1800-1899,1900-1999")
        return lexshift("change", speeches, *periods, "--model", tiny.folder, *arguments)

    return run


@pytest.fixture
def json_of(lexshift):
    """Runs a command that has to succeed, and gives its JSON."""

    def run(*arguments):
        status, out, notes = lexshift(*arguments, "--format", "json")
        assert status == 0, notes
        return json.loads(out)

    return run
