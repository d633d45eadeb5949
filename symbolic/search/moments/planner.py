"""The order in which routes are proposed."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import chain

from ...kernel.claims import ABSURD, Claim
from ...kernel.signs import NIL, NONNEG, NONZERO, POS, Fact
from ...kernel.terms import Rejected
from ..plans import size
from . import classics, facts, pairs, reductions
from .programme import fitted
from .routes import Known, Route, in_order
from .setting import Setting
from .support import Pool, basics_for, elimination, needs_no_basics, support, vetted
from .targets import Target, targets
from .touching import Candidate, Pattern, levelled, patterns, touching
from .two_points import by_extremal_law

MOST_COST, MOST_COMBINATIONS, MOST_TERMS = 5, 4, 80
CREDIT = 0.6  # a classical lemma seldom fails, so it need not share the time
WAIT = Route(())  # no route, but a sign to look no further until those found have failed


class Planner:
    """The routes that samples do not speak against, cheapest first. None marks a place to look at the clock."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.found: list[Known] = []
        self.targets: dict[Target, list[Pattern]] = {}
        self.deferred: list[Iterator[Route | None]] = []
        self.routes_for = cache(lambda candidate: list(self.averaging(candidate)))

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
            credit = CREDIT if self.claim in classics.LEMMAS else 0
            for route in list(classics.derivation(self.claim)) or self.routes():
                yield route._replace(credit=credit) if credit and route and route is not WAIT else route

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
                yield WAIT
        if self.claim.goal == ABSURD:
            yield from reductions.contradictions(setting)
        elif setting.goal.signs in (NIL, NONZERO):
            yield from reductions.other_relations(setting)
        else:
            yield from self.inequality()

    def inequality(self) -> Iterator[Route | None]:
        for known in classics.classical_facts(self.setting):
            self.found.append(known)
            yield from (route._replace(credit=CREDIT) for route in self.finishing([known], tuple))
        for target in targets(self.setting):
            self.targets[target] = []
            yield None
        yield from chain(self.at_cost(0), self.with_products(), self.at_cost(1), self.with_convexity())
        for cost in range(2, MOST_COST + 1):
            yield from self.at_cost(cost)
        yield from chain(self.combining(), *self.deferred, reductions.parameter_signs(self.setting))

    def at_cost(self, cost: int) -> Iterator[Route | None]:
        """One route for each target. Further ones mostly say the same in a harder way, and are deferred."""
        for target in list(self.targets):
            if target.cost == cost:
                self.targets[target] = patterns(self.setting, target.h, target.basis)
            at_cost = partial(self.touching, target, self.targets[target])
            for route in (routes := at_cost(cost - target.cost)):
                yield route
                if route:
                    self.deferred += [routes, *map(at_cost, range(cost - target.cost + 1, MOST_COST))]
                    del self.targets[target]
                    break

    def with_products(self) -> Iterator[Route]:
        for known in pairs.goal_in_pairs(self.setting):
            yield from self.finishing([known], self.simple_pool)
        products = list(pairs.product_facts(self.setting))
        self.found += products
        yield from self.finishing([], [*self.simple, *products].copy)

    def with_convexity(self) -> Iterator[Route | None]:
        for more in facts.convexity_facts(self.setting, self.simple_pool):
            self.found += more
            yield None
        yield from self.combining()

    def touching(self, target: Target, found: list[Pattern], cost: int) -> Iterator[Route | None]:
        for variants in self.candidates(target, found, cost):
            with suppress(Rejected):
                yield from next(filter(None, map(self.routes_for, variants)), [])
            yield None

    def combining(self) -> Iterator[Route]:
        """Several facts at once. Then others in place of the longest, which may be too hard to prove."""
        pool = sorted([*self.simple, *self.found], key=lambda known: size(known.fact.expr))
        for _ in range(MOST_COMBINATIONS):
            if not (used := support(self.setting, self.setting.goal, pool.copy)):
                return
            yield self.route(used)
            longest = max(used, key=lambda known: size(known.fact.expr)).fact.expr
            pool = [known for known in pool if size(known.fact.expr) < size(longest)]

    def route(self, used: list[Known]) -> Route:
        relevant = (self.setting.goal, *self.setting.hypotheses, *(known.fact for known in used))
        basics = basics_for(self.setting, *(fact.expr for fact in relevant))
        links = tuple(known.link() for known in in_order([*basics, *used]))
        return Route(links, script=elimination(self.setting, used))

    def candidates(self, target: Target, found: list[Pattern], cost: int) -> Iterator[Iterable[Candidate]]:
        """Pointwise inequalities in groups, of which only the first that seems to serve is tried."""
        if cost == 0 and not target.basis:
            yield [Candidate(target.h)]
        yield from (touching(self.setting, target.h, target.basis, p) for p in found if p.cost == cost)
        if cost == 2 and len(target.basis) == 1:
            yield levelled(self.setting, target.h, target.basis[0])
        if cost == 1:
            yield fitted(self.setting, target.h, target.basis)

    def averaging(self, candidate: Candidate) -> Iterator[Route]:
        setting, (e, script, law) = self.setting, candidate
        if not setting.is_random(e) or len(e.terms) > MOST_TERMS:
            return
        strict = setting.goal.signs == POS and not setting.samples.touches_zero(e)
        for signs in [NONNEG, POS][: 1 + strict]:
            if known := vetted(setting, Fact(e, signs), self.simple_pool, script * (signs == NONNEG)):
                self.found += [known] * (signs == NONNEG)
                routes = list(self.finishing([known], self.simple_pool))
                for goal in by_extremal_law(setting, known, law, self.simple_pool) if law and routes else ():
                    yield self.route([goal])._replace(script=())
                yield from routes

    def finishing(self, chosen: list[Known], pool: Pool) -> Iterator[Route]:
        """The route that proves these facts, and whichever others the goal seems to need."""
        setting = self.setting
        with suppress(Rejected):
            if (used := support(setting, setting.goal, pool, chosen)) is not None:
                if needs_no_basics(setting, used):
                    yield Route(tuple(known.link() for known in in_order([*basics_for(setting), *used])))
                yield self.route(used)
