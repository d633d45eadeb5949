import time

import pytest

from lemmacheck.symbolic.search.witness.refuter import Refuter


@pytest.fixture
def refute():
    """The judgement that the search comes to, or None. The deadline only keeps a failing test from hanging."""

    def search(claim):
        refuter = Refuter(claim)
        return refuter.quick() or refuter.search(time.monotonic() + 60)

    return search
