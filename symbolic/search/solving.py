"""Solving an equation for one variable, where inverting functions will do."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq

from ..kernel.algebra import ONE, UNIT, Expr, Monomial, Rational, add, expand, factor, lift, times
from ..kernel.context import Context
from ..kernel.functions import exp, log, magnitude
from .plans import factors


class Root(NamedTuple):
    """A solution, which stands where all of `positive` are positive."""

    value: Expr
    positive: tuple[Expr, ...] = ()


def roots(context: Context, e: Expr, x: str, depth: int = 4) -> list[Root]:
    """Values of x, without x in them, at which `e` may vanish."""
    found = []
    for atom, k in factors(e) if depth else ():
        if x in atom.variables and k > 0 and atom.kind in ("var", "base", "log"):
            found += roots_of_sum(context, expand(atom.value), x, depth)
    return found


def roots_of_sum(context: Context, e: Expr, x: str, depth: int) -> list[Root]:
    groups = e.collect([x])
    if len(groups) == 1:
        groups = {**groups, UNIT: Expr({})}
    if len(groups) == 2:
        (low, b), (high, a) = sorted(groups.items(), key=lambda group: bool(group[0].powers))
        return inverted(context, times(high, low.raised(-1)), factor(-factor(b) / a), x, depth)
    if combined := combined_logs(groups):
        logs, scale = combined
        return roots(
            context, exp(context, logs) - exp(context, -factor(groups.get(UNIT, Expr({}))) / scale), x, depth - 1
        )
    for middle, b in groups.items():
        if groups.keys() == {UNIT, middle, middle.raised(2)}:
            a, c = groups[middle.raised(2)], groups[UNIT]
            discriminant = b * b - a * c * 4
            return [
                Root(root.value, (discriminant, *root.positive))
                for way in (1, -1)
                for root in inverted(
                    context, middle, (magnitude(context, discriminant, fmpq(1, 2)) * way - b) / (a * 2), x, depth
                )
            ]
    return []


def ratio(a: Expr, b: Expr) -> Rational | None:
    """a / b, if the two are proportional term by term."""
    if a.terms.keys() != b.terms.keys() or not a.terms:
        return None
    scale = a.ordered[0][1] / b.ordered[0][1]
    return scale if a == b * scale else None


def is_log(monomial: Monomial) -> bool:
    return len(monomial.powers) == 1 and monomial.powers[0][0].kind == "log" and monomial.powers[0][1] == 1


def combined_logs(groups: dict[Monomial, Expr]) -> tuple[Expr, Expr] | None:
    """(l, c), if the groups besides the constant one add up to c * l, with l a small rational sum of logarithms."""
    logs = {monomial: c for monomial, c in groups.items() if monomial is not UNIT}
    scale = next(iter(logs.values()), ONE)
    weights = {monomial: ratio(c, scale) for monomial, c in logs.items()}
    if logs and all(is_log(monomial) and k and k.height_bits() < 6 for monomial, k in weights.items()):
        return add(lift(monomial) * k for monomial, k in weights.items()), scale
    return None


def inverted(context: Context, monomial: Monomial, value: Expr, x: str, depth: int) -> list[Root]:
    """Solve monomial = value, where only the monomial mentions x."""

    def then(equation: Expr, *positive: Expr) -> list[Root]:
        return [Root(root.value, (*positive, *root.positive)) for root in roots(context, equation, x, depth - 1)]

    if all(atom.kind == "exp" for atom, _ in monomial.powers):
        return then(log(lift(monomial)) - log(value), value) if value.terms else []
    if len(monomial.powers) != 1:
        return []
    ((atom, k),) = monomial.powers
    positive: tuple[Expr, ...] = ()
    values = [value]
    if k != 1 and value.terms:
        positive, values = (value,), [magnitude(context, value, 1 / fmpq(k))]
        values += [-values[0]] if k.denominator == 1 and k % 2 == 0 else []
    if atom.kind == "var":
        return [Root(value, positive) for value in values]
    if atom.kind == "log":
        values = [exp(context, value) * way for value in values for way in (1, -1)]
    return [root for value in values for root in then(atom.args[0] - value, *positive)] * (atom.kind in ("base", "log"))
