"""A pytest plugin with the marks by which `make test-fast` leaves tests out."""

import pytest

MARKS = {
    "slow": "takes more than a second, for example because it starts a process or trains",
    "downloads": "needs the backbone or the tokenizer of a shipped model from Hugging Face",
}
# A test that uses one of these fixtures, directly or through another, gets the mark by itself.
MARK_OF_FIXTURE = {"xlmr_tokenizer": "downloads", "public_data": "slow"}
# So does one that names one of these, itself or in a fixture. Each starts a new Python.
SLOW_NAMES = {"GatewayProcess", "ModelGateway", "run_lexshift", "LEXSHIFT"}


def pytest_configure(config):
    for name, meaning in MARKS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


@pytest.hookimpl(tryfirst=True)  # The marks must be there before `-m` selects by them.
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in MARK_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(MARK_OF_FIXTURE[fixture])
        fixtures = (each[-1].func for each in item._fixtureinfo.name2fixturedefs.values())
        if any(SLOW_NAMES & set(each.__code__.co_names) for each in (item.function, *fixtures)):
            item.add_marker("slow")
