"""How the routes to one claim share the time."""

from collections.abc import Iterator
from contextlib import suppress
from time import monotonic, process_time

import numpy as np

from ...kernel.claims import Claim, Step
from ...kernel.terms import Rejected
from ..proofs import Search
from ..prover import Prover
from .guides import GuidedSearch
from .planner import WAIT, Planner
from .routes import Attempt, Leaf, Route

FIRST_SLICE, HEAD_START = 0.1, 0.08  # seconds
MOST_DEPTH = 7


class MomentSearch:
    """`prove` returns by its deadline, and the next call goes on from there."""

    def __init__(self, claim: Claim, prover: Prover, depth: int = 0) -> None:
        self.claim, self.prover, self.depth = claim, prover, depth
        self.routes: Iterator[Route | None] | None = iter(Planner(claim))
        self.searches: dict[Leaf, Search] = {}
        self.spent: dict[Attempt, float] = {}
        self.tried: set[tuple[Leaf, ...]] = set()
        self.planning, self.waiting = 0.0, False
        self.proof: Step | None = None

    @property
    def exhausted(self) -> bool:
        return not self.proof and self.routes is None and not self.spent

    def prove(self, deadline: float) -> Step | None:
        """Attempts share the processor, early ones getting more of it. Finding further ones is one more such job."""
        with np.errstate(all="ignore"):
            while not self.proof and not self.exhausted and monotonic() < deadline:
                dues = {
                    each: (spent + HEAD_START) * (rank + 1) for rank, (each, spent) in enumerate(self.spent.items())
                }
                attempt, started = min(dues, key=dues.__getitem__, default=None), process_time()
                if attempt is None or (
                    self.routes and not self.waiting and self.planning + 2 * HEAD_START < dues[attempt]
                ):
                    self.plan()
                    self.planning += process_time() - started
                    continue
                self.proof = attempt.prove(min(deadline, monotonic() + max(FIRST_SLICE, abs(self.spent[attempt]) / 2)))
                self.spent[attempt] += process_time() - started
                if not self.proof and attempt.exhausted:
                    del self.spent[attempt]
        return self.proof

    def plan(self) -> None:
        for route in self.routes or ():
            self.waiting = route is WAIT
            if (
                route
                and not self.waiting
                and (self.depth < MOST_DEPTH or not (route.deep or any(link.deep for link in route.links)))
            ):
                with suppress(Rejected):
                    self.admit(Attempt(self.claim, route, self.search_for), route.credit)
            return
        self.routes = None

    def admit(self, attempt: Attempt, credit: float) -> None:
        leaves = tuple(attempt.leaves)
        if leaves not in self.tried and Leaf(self.claim, True) not in leaves:
            self.tried.add(leaves)
            self.spent[attempt] = -credit

    def search_for(self, leaf: Leaf) -> Search:
        if leaf not in self.searches:
            self.searches[leaf] = (
                MomentSearch(leaf.claim, self.prover, self.depth + 1)
                if leaf.deep
                else GuidedSearch(leaf.claim, self.prover, leaf.script)
            )
        return self.searches[leaf]
