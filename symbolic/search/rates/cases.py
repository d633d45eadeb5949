"""Bounds one monomial by another. A sum is about its largest term, so the search splits on which term that is.

It splits only where it must: the linear programme either proves the bound, or gives a point at which the ratio is
huge, and the clause that this point breaks most is the next to be split.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, permutations
from math import exp, inf
from typing import NamedTuple

from flint import fmpq

from ...kernel.algebra import ONE, Expr, Rational, add
from ...kernel.signs import NEG, NONNEG, NONPOS, POS, Fact
from ..plans import Plan, cases
from ..samples import as_float
from .facts import Bound, Clause, Known, after, ancestry, derived, sum_of
from .logarithms import FAR_SMALLER, Logarithm, cuts, excess_of
from .programme import TOLERANCE, Optimum, Point, size_at
from .regime import Regime
from .rounding import above

UNBOUNDED = 400.0  # the logarithm of a ratio that no constant will cover
MOST_REGIMES, MOST_DEPTH = 600, 40


class Argument(NamedTuple):
    """A plan for any constant from `constant` on, and the facts that it rests on."""

    constant: float
    uses: frozenset[Known]
    plan: Callable[[Rational], Plan | None]


def leaf(constant: float, knowns: Sequence[Known], plan: Callable[[Rational], Plan | None]) -> Argument:
    return Argument(constant, frozenset(ancestry(knowns)), lambda c: after(knowns, plan(c)))


def either(e: Expr, signs: tuple[int, int], first: Argument, second: Argument) -> Argument:
    def plan(c: Rational) -> Plan:
        plans = {-2: first.plan(c), -1: second.plan(c)}
        return Plan("cases", cases(e, *signs).arguments, {i: plan for i, plan in plans.items() if plan})

    return Argument(max(first.constant, second.constant), first.uses | second.uses, plan)


class Comparison:
    """The search for left <= C * right. It may assume that the left side exceeds `threshold` times the right."""

    def __init__(
        self, left: Expr, right: Expr, logs: Sequence[Logarithm], threshold: Rational, check_time: Callable[[], None]
    ) -> None:
        self.left, self.right, self.logs, self.threshold, self.check_time = left, right, logs, threshold, check_time
        self.failing = derived(right * threshold, left, (), None)
        self.budget = MOST_REGIMES

    def argue(self, regime: Regime) -> Argument | None:
        positive = Known(Fact(self.left, POS))
        found = self.search(regime.supposing(positive), 0)
        if found and self.failing.known in found.uses:
            gap = self.right * self.threshold - self.left
            holds = leaf(as_float(self.threshold), [], lambda _: sum_of(gap))
            found = either(gap, (NONNEG, NEG), holds, found)
        if found and positive in found.uses:
            found = either(self.left, (POS, NONPOS), found, leaf(0, [], lambda _: sum_of(-self.left)))
        return found

    def search(self, regime: Regime, depth: int) -> Argument | None:
        self.check_time()
        self.budget -= 1
        if self.budget < 0 or depth > MOST_DEPTH:
            return None
        for bound in regime.active:
            if not bound.large.terms:
                return leaf(0, [*regime.why_positive(bound.small), bound.known], lambda _: None)
        comparable = regime.is_positive(self.right)
        ratio = self.left / self.right if comparable else ONE
        optimum = regime.maximum(ratio, [(ratio, UNBOUNDED)])
        if optimum is None:
            return None
        if optimum.value == -inf:
            return contradiction(regime)
        if comparable and optimum.value < UNBOUNDED - 1:
            product = regime.product(optimum, self.left, self.right)
            return leaf(exp(optimum.value), product.parents, lambda c: product.showing(self.left, self.right * c))
        for point in self.points(regime, ratio, optimum):
            broken = max(regime.clauses, key=lambda clause: urgency(clause, excess_of(clause, point)), default=None)
            excess = excess_of(broken, point) if broken else 0
            if clause := next(cuts(regime, self.failing, self.logs, point, excess < FAR_SMALLER), None):
                return self.search(regime.adding(clause), depth + 1)
            if broken and excess > TOLERANCE:
                if merged := dominated(regime, broken, point):
                    return self.search(regime.adding(merged, without=broken), depth + 1)
                return self.split(regime, broken, depth)
        return None

    def points(self, regime: Regime, ratio: Expr, optimum: Optimum) -> Iterator[Point]:
        """Where the ratio is huge. If the first point breaks nothing, one where two logarithms are far apart may."""
        values = [item.value for item in self.logs if regime.is_positive(item.value)]
        level = [(ratio, UNBOUNDED), (ONE / ratio, -UNBOUNDED / 2)] if ratio != ONE else []
        others = (regime.maximum(a / b, [*level, (a / b, UNBOUNDED)]) for a, b in permutations([ONE, *values], 2))
        for found in chain([optimum], others):
            self.check_time()
            if found and found.value > -inf:
                yield {name: found.point.get(name, 0.0) for name in regime.positive}

    def split(self, regime: Regime, clause: Clause, depth: int) -> Argument | None:
        weights = [fmpq(1)] * len(clause.options) if clause.last else shares(regime, clause)
        options = [(small * weight, large) for (small, large), weight in zip(clause.options, weights, strict=True)]
        gaps = [large - small for small, large in options]
        whole_gap = add(large for _, large in options) - clause.options[0][0]
        last = clause.last or sum_of(whole_gap, *(-gap for gap in gaps[:-1]))
        bounds = [derived(*option, (), None) for option in options[:-1]] + [derived(*options[-1], [clause.known], last)]
        arguments = []
        for bound in bounds:
            found = self.search(regime.adding(bound, without=clause), depth + 1)
            if not found or bound.known not in found.uses:
                return found
            arguments.append(found)
        whole = arguments.pop()
        for gap, argument in reversed(list(zip(gaps, arguments, strict=False))):
            whole = either(gap, (NONNEG, NEG), argument, whole)
        return whole


def urgency(clause: Clause, excess: float) -> float:
    return excess / len(clause.options) if excess < FAR_SMALLER else FAR_SMALLER + excess / len(clause.options)


def contradiction(regime: Regime) -> Argument | None:
    optimum = regime.maximum()
    if not optimum or optimum.value > -inf:
        return None
    product = regime.product(optimum)
    return leaf(0, product.parents, lambda _: product.absurd())


def dominated(regime: Regime, clause: Clause, point: Point) -> Bound | None:
    """A sum needs no cases if one of its terms is never much less than the others, nor always less than the whole."""
    small, leader = max(clause.options, key=lambda option: size_at(option[1], point))
    if clause.last or not all(regime.is_positive(large) for _, large in clause.options):
        return None
    if (reach := regime.maximum(leader / small)) and reach.value < 0:
        return None
    links = []
    for large in (large for _, large in clause.options if large is not leader):
        optimum = regime.maximum(large / leader)
        if not optimum or not abs(optimum.value) < FAR_SMALLER:
            return None
        links.append(regime.bound(large, leader * above(exp(optimum.value)), optimum))
    plan = sum_of(add(large for _, large in clause.options) - small, *(link.known.fact.expr for link in links))
    parents = [clause.known, *(link.known for link in links)]
    return derived(small, leader + add(link.large for link in links), parents, plan)


def shares(regime: Regime, clause: Clause) -> list[Rational]:
    """Weights that add up to 1. A term that never reaches a share of the small side gets just that, and so no case."""
    left, weights = fmpq(1), {}
    reach = {}
    for i, (small, large) in enumerate(clause.options):
        optimum = regime.supposing(Known(Fact(large, POS))).maximum(large / small)
        if optimum and optimum.value < 0:
            reach[i] = exp(max(optimum.value, -5))
    for i in sorted(reach, key=reach.__getitem__)[: len(clause.options) - 1]:
        share = above(reach[i] + min(reach[i], as_float(left) - reach[i]) / 20, 3) if reach[i] < as_float(left) else 1
        if share < left:
            weights[i], left = share, left - share
    return [weights.get(i, left / (len(clause.options) - len(weights))) for i in range(len(clause.options))]
