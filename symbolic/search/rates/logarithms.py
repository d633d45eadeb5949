"""Facts that tie a logarithm to its argument. The search asks for one that rules out a point it is stuck at."""

from collections.abc import Iterator, Sequence
from math import exp, inf, isfinite
from math import log as ln
from typing import NamedTuple

import numpy as np
from flint import fmpq

from ...kernel.algebra import ONE, ZERO, Expr, add, lift
from ...kernel.context import Context
from ...kernel.functions import exp as exponential
from ...kernel.functions import log, magnitude
from ...kernel.signs import NONNEG, Fact
from ..plans import Plan
from ..samples import as_float
from .facts import Bound, Clause, Known, by_lemma, derived, sum_of
from .programme import TOLERANCE, Point, size_at
from .regime import Regime
from .rounding import above, below

EULER = exponential(Context(), ONE)
ROOTS = (1, 2, 3, 4, 6, 8, 12, 24, 100)
FAR_SMALLER = 3.0  # as a difference of logarithms
HUGE = 1e4  # the price of a power of another argument, so that as few are used as can be


class Logarithm(NamedTuple):
    """value = log(argument) >= 0, where both are monomials. For exp(x), the value is x."""

    value: Expr
    argument: Expr
    reasons: tuple[Known, ...] = ()

    @property
    def zero(self) -> Expr:
        return self.value - log(self.argument)

    def below_powers(self, context: Context) -> Iterator[Bound]:
        for k in ROOTS:
            root = magnitude(context, self.argument, fmpq(1, k))
            gap = root / EULER - log(root)
            plan = by_lemma("log(x) <= x/e", "x > 0", x=root).followed_by(sum_of(gap * k, -self.zero))
            yield derived(self.value, root * k / EULER, self.reasons, plan)


def excess_of(clause: Clause, point: Point) -> float:
    """By how much the point breaks the clause, as a logarithm."""
    if any(size_at(small, point) == -inf for small, _ in clause.options):
        return -inf
    margins = [size_at(large, point) - size_at(small, point) for small, large in clause.options]
    return -float(max(margins) if clause.last else np.logaddexp.reduce(margins))


def cuts(regime: Regime, failing: Bound, logs: Sequence[Logarithm], point: Point, eager: bool) -> Iterator[Clause]:
    """True clauses that the point breaks. Unless `eager`, only those that cost neither a case nor a constant."""
    logs = [item for item in logs if regime.is_positive(item.argument)]
    for source in (floors, ceilings, exponentials) if eager else (floors,):
        for clause in source(regime if source is floors else regime.adding(failing), logs, point):
            if excess_of(clause, point) > FAR_SMALLER / 2:
                yield clause


def as_clause(bound: Bound) -> Clause:
    return Clause(((bound.small, bound.large),), bound.known)


def floors(regime: Regime, logs: Sequence[Logarithm], point: Point) -> Iterator[Clause]:
    """An argument that stays away from 1 keeps its logarithm away from 0."""
    for item in logs:
        optimum = regime.maximum(ONE / item.argument) if size_at(item.value, point) < 0 else None
        if optimum and -inf < optimum.value < -TOLERANCE:
            product = regime.product(optimum, item.argument)
            plan = product.in_logs(sum_of(*product.parts(), item.zero))
            yield as_clause(derived(lift(below(-optimum.value)), item.value, (*product.parents, *item.reasons), plan))


def ceilings(regime: Regime, logs: Sequence[Logarithm], point: Point) -> Iterator[Clause]:
    """If u <= c * v^p * log(u)^q, then log(u) <= log(c) + p log(v) + q log(log(u)), and the last term is absorbed."""
    for item in sorted(logs, key=lambda item: -size_at(item.value, point)):
        if not regime.is_positive(item.value):
            continue
        others = [other for other in logs if size_at(other.value, point) < size_at(item.value, point) - FAR_SMALLER]
        extra = [*((other.argument, HUGE) for other in others), (item.value, 2 * HUGE)]
        optimum = regime.maximum(item.argument, extra)
        if not optimum or not isfinite(optimum.value):
            continue
        *powers, own = (optimum.weights.get(len(regime.active) + i, fmpq(0)) for i in range(len(extra)))
        used = [(other, power) for other, power in zip(others, powers, strict=True) if power]
        product = regime.product(optimum, item.argument, item.value, *(other.argument for other, _ in used))
        offset = optimum.value - HUGE * as_float(sum(powers) + 2 * own)
        parts = [*product.parts(), -item.zero, *(other.zero * power for other, power in used)]
        scale, plan = 1, sum_of(*parts)
        if own:
            x, scale = item.value / (2 * own), 2
            offset += as_float(own) * (ln(2 * as_float(own)) - 1)
            parts.append((x - 1 - log(x)) * own)
            plan = by_lemma("log(x) <= x - 1", "x > 0", x=x).followed_by(sum_of(*(part * 2 for part in parts)))
        larges = [other.value * power * scale for other, power in used]
        larges += [lift(above(offset * scale))] if offset > TOLERANCE else []
        parents = (*product.parents, *item.reasons, *(known for other, _ in used for known in other.reasons))
        known = Known(Fact(add(larges) - item.value, NONNEG), parents, product.in_logs(plan))
        yield Clause(tuple((item.value, large) for large in larges or [ZERO]), known)


def exponentials(regime: Regime, logs: Sequence[Logarithm], point: Point) -> Iterator[Clause]:
    """If log(u) <= c log(v), then u <= v^c."""
    for item in sorted(logs, key=lambda item: -size_at(item.argument, point)):
        for other in (Logarithm(ONE, EULER), *logs):
            if other is item or not regime.is_positive(item.value * other.value):
                continue
            optimum = regime.maximum(item.value / other.value)
            if optimum and abs(optimum.value) < ln(HUGE):
                c = above(exp(optimum.value))
                link = regime.bound(item.value, other.value * c, optimum)
                large = Expr({m.raised(c): fmpq(1) for m in other.argument.terms})
                large *= magnitude(Context(), lift(*other.argument.terms.values()), c)
                parts = sum_of(link.known.fact.expr, item.zero, -other.zero * c)
                parents = (link.known, *item.reasons, *other.reasons, *regime.why_positive(item.argument, large))
                plan = Plan("increasing", ("log", large, item.argument), {-1: parts})
                yield as_clause(derived(item.argument, large, parents, plan))
