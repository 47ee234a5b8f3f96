"""A pytest plugin with the marks by which `make test-fast` leaves tests out."""

import pytest

MARKS = {
    "slow": "takes more than a second, for example because it starts a process or trains",
    "downloads": "needs the backbone or the tokenizer of a shipped model from Hugging Face",
}
# A test that uses one of these fixtures, directly or through another, gets the mark by itself.
MARK_OF_FIXTURE = {"xlmr_tokenizer": "downloads", "public_data": "slow"}
# So does a test that names one of these, which each start a new Python.
SLOW_NAMES = {"GatewayProcess", "ModelGateway", "run_lexshift", "LEXSHIFT"}


def pytest_configure(config):
    for name, meaning in MARKS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


@pytest.hookimpl(tryfirst=True)  # The marks must be there before `-m` selects by them.
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in MARK_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(MARK_OF_FIXTURE[fixture])
        if SLOW_NAMES.intersection(item.function.__code__.co_names):
            item.add_marker("slow")
