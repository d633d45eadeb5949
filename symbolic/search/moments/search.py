"""The order in which routes are tried, and how they share the time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import chain
from time import monotonic, process_time

import numpy as np

from ...kernel.algebra import Expr
from ...kernel.claims import ABSURD, Claim, Step
from ...kernel.signs import NIL, NONNEG, NONZERO, POS, Fact
from ...kernel.terms import Rejected
from ..plans import size
from ..proofs import Search
from ..prover import Prover
from . import classics, facts, pairs, reductions
from .guides import GuidedSearch, Script
from .programme import fitted
from .routes import Attempt, Known, Leaf, Route, in_order
from .setting import Setting
from .support import Pool, basics_for, elimination, support, vetted
from .targets import Target, targets
from .touching import Candidate, Pattern, levelled, patterns, touching

FIRST_SLICE, HEAD_START = 0.1, 0.08  # seconds
MOST_DEPTH, MOST_COST, MOST_COMBINATIONS, MOST_TERMS = 7, 5, 4, 80


class MomentSearch:
    """`prove` returns by its deadline, and the next call goes on from there."""

    def __init__(self, claim: Claim, prover: Prover, depth: int = 0) -> None:
        self.claim, self.prover, self.depth = claim, prover, depth
        self.routes: Iterator[Route | None] | None = iter(Planner(claim))
        self.searches: dict[Leaf, Search] = {}
        self.spent: dict[Attempt, float] = {}
        self.tried: set[tuple[Leaf, ...]] = set()
        self.planning = 0.0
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
                if attempt is None or (self.routes and self.planning + 2 * HEAD_START < dues[attempt]):
                    self.plan()
                    self.planning += process_time() - started
                    continue
                self.proof = attempt.prove(min(deadline, monotonic() + max(FIRST_SLICE, self.spent[attempt] / 2)))
                self.spent[attempt] += process_time() - started
                if not self.proof and attempt.exhausted:
                    del self.spent[attempt]
        return self.proof

    def plan(self) -> None:
        for route in self.routes or ():
            if route and (self.depth < MOST_DEPTH or not (route.deep or any(link.deep for link in route.links))):
                with suppress(Rejected):
                    self.admit(Attempt(self.claim, route, self.search_for))
            return
        self.routes = None

    def admit(self, attempt: Attempt) -> None:
        leaves = tuple(attempt.leaves)
        if leaves not in self.tried and Leaf(self.claim, True) not in leaves:
            self.tried.add(leaves)
            self.spent[attempt] = 0.0

    def search_for(self, leaf: Leaf) -> Search:
        if leaf not in self.searches:
            self.searches[leaf] = (
                MomentSearch(leaf.claim, self.prover, self.depth + 1)
                if leaf.deep
                else GuidedSearch(leaf.claim, self.prover, leaf.script)
            )
        return self.searches[leaf]


class Planner:
    """The routes that samples do not speak against, cheapest first. None marks a place to look at the clock."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.found: list[Known] = []
        self.seen: dict[tuple[Expr, Script], list[Route]] = {}

    @cached_property
    def setting(self) -> Setting:
        return Setting(self.claim)

    @cached_property
    def simple(self) -> list[Known]:
        return list(facts.simple_facts(self.setting))

    def simple_pool(self) -> list[Known]:
        return self.simple

    def __iter__(self) -> Iterator[Route | None]:
        with suppress(Rejected):
            yield from list(classics.derivation(self.claim)) or self.routes()

    def routes(self) -> Iterator[Route | None]:
        setting = self.setting
        if setting.context.absurd or not setting.samples.count:
            yield Route(tuple(known.link() for known in setting.basics))
        elif self.claim.goal != ABSURD:
            yield from self.finishing([], tuple)
        if setting.context.absurd:
            return
        for reduction in reductions.SURE:
            if route := next(reduction(setting), None):
                yield route
                return
        if self.claim.goal == ABSURD:
            yield from reductions.contradictions(setting)
        elif setting.goal.signs in (NIL, NONZERO):
            yield from reductions.other_relations(setting)
        else:
            yield from self.inequality()

    def inequality(self) -> Iterator[Route | None]:
        setting = self.setting
        for known in classics.classical_facts(setting):
            self.found.append(known)
            yield from self.finishing([known], tuple)
        options: dict[Target, list[Pattern]] = {}
        later: list[Iterator[Route | None]] = []
        for target in targets(setting):
            options[target] = []
            yield None
        for cost in range(MOST_COST + 1):
            for target in list(options):
                if target.cost == cost:
                    options[target] = patterns(setting, target.h, target.basis)
                routes = self.touching(target, options[target], cost - target.cost)
                for route in routes:
                    yield route
                    if route:
                        # Further contacts for the same target mostly say the same in a harder way.
                        later += [
                            routes,
                            *map(
                                partial(self.touching, target, options.pop(target)),
                                range(cost - target.cost + 1, MOST_COST),
                            ),
                        ]
                        break
            if cost == 0:
                for known in pairs.goal_in_pairs(setting):
                    yield from self.finishing([known], self.simple_pool)
                products = list(pairs.product_facts(setting))
                self.found += products
                yield from self.finishing([], [*self.simple, *products].copy)
            if cost == 1:
                for more in facts.convexity_facts(setting, self.simple_pool):
                    self.found += more
                    yield None
            if cost in (1, MOST_COST):
                yield from self.combining()
        yield from chain(*later, reductions.parameter_signs(setting))

    def touching(self, target: Target, found: list[Pattern], cost: int) -> Iterator[Route | None]:
        for variants in self.candidates(target, found, cost):
            with suppress(Rejected):
                yield from next(filter(None, (list(self.averaging(*each)) for each in variants)), [])
            yield None

    def combining(self) -> Iterator[Route]:
        """Several facts at once. Then others in place of the longest, which may be too hard to prove."""
        pool = [*self.simple, *self.found]
        for _ in range(MOST_COMBINATIONS):
            if not (used := support(self.setting, self.setting.goal, pool.copy)):
                return
            yield self.route(used)
            longest = max(used, key=lambda known: size(known.fact.expr)).fact.expr
            pool = [known for known in pool if size(known.fact.expr) < size(longest)]

    def route(self, used: list[Known]) -> Route:
        basics = basics_for(self.setting, self.setting.goal.expr, *(known.fact.expr for known in used))
        return Route(
            tuple(known.link() for known in in_order([*basics, *used])), False, elimination(self.setting, used)
        )

    def candidates(self, target: Target, found: list[Pattern], cost: int) -> Iterator[Iterable[Candidate]]:
        """Pointwise inequalities in groups, of which only the first that seems to serve is tried."""
        if cost == 0 and not target.basis:
            yield [Candidate(target.h)]
        yield from (touching(self.setting, target.h, target.basis, p) for p in found if p.cost == cost)
        if cost == 2 and len(target.basis) == 1:
            yield levelled(self.setting, target.h, target.basis[0])
        if cost == 1:
            yield fitted(self.setting, target.h, target.basis)

    def averaging(self, e: Expr, script: Script) -> Iterator[Route]:
        if (e, script) not in self.seen:
            self.seen[e, script] = (
                list(self.new_averaging(e, script)) if self.setting.is_random(e) and len(e.terms) <= MOST_TERMS else []
            )
        yield from self.seen[e, script]

    def new_averaging(self, e: Expr, script: Script) -> Iterator[Route]:
        strict = self.setting.goal.signs == POS and not self.setting.samples.touches_zero(e)
        for signs in [NONNEG, POS][: 1 + strict]:
            if known := vetted(self.setting, Fact(e, signs), self.simple_pool, script * (signs == NONNEG)):
                self.found += [known] * (signs == NONNEG)
                yield from self.finishing([known], self.simple_pool)

    def finishing(self, chosen: list[Known], pool: Pool) -> Iterator[Route]:
        """The route that proves these facts, and whichever others the goal seems to need."""
        setting = self.setting
        with suppress(Rejected):
            if (used := support(setting, setting.goal, pool, chosen)) is not None:
                yield self.route(used)
