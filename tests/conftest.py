from functools import cache

import pytest

from lemmacheck.checks.runner import run
from lemmacheck.checks.targets import load


@pytest.fixture(scope="session")
def checked():
    """The outcomes of a whole bundled paper, by its name. The timeout leaves room for a slow machine."""
    return cache(lambda name: run(load(name), timeout=30, jobs=2, exhibits=True))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `--dist loadgroup`, one worker takes all the tests that need a paper, so each is checked once."""
    for item in items:
        if "checked" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.xdist_group("papers"))
