"""Solving an equation for one variable, where inverting functions will do, and guessing solutions where not."""

from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from flint import fmpq

from ..kernel.algebra import ONE, PI, UNIT, ZERO, Expr, Monomial, Rational, add, expand, factor, lift, times, variable
from ..kernel.context import Context
from ..kernel.functions import exp, log, magnitude
from ..kernel.terms import Rejected
from .plans import View, atoms, factors, grouped
from .samples import affine_parts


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
    powers = grouped(e, lambda atom, _: atom.kind == "exp" and x in atom.variables)
    if len(powers) == 2 and atoms(add(map(lift, powers)), "log"):
        # Two powers such as u^(p - 1) and v^(p - 1) are worth solving where the exponent drops out.
        first, second = (log(c) + log(lift(part)) for part, c in powers.items())
        return [root for root in roots(context, first - second, x, depth - 1) if not atoms(root.value, "exp")]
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


def landmarks(view: View, x: str) -> list[Expr]:
    """Values of x at which tight inequalities tend to touch."""
    others = [variable(y) for y in sorted(view.expr.variables - {x})]
    points = [ZERO, ONE, *others, *(-y for y in others), ONE / 2]
    points += [PI * k / 2 for k in (1, 2, -1, -2)] if atoms(view.expr, "sin", "cos") else []
    logged = [expand(atom.args[0]) for atom in atoms(view.expr, "log") if x in atom.variables]
    for a, b in combinations([e for e in logged if affine_parts(e, x)][:4], 2):
        points += [root.value for way in (1, -1) for root in roots(view.context, a + b * way, x)]
    for atom in atoms(view.expr, "log"):
        with suppress(Rejected):
            points += [root.value for root in roots(view.context, atom**1, x) if not root.positive]
            groups = expand(atom.args[0]).collect([x])
            if len(groups) == 2 and atoms(atom.args[0], "exp"):
                # log(a + b exp(x)) is symmetric about where its terms balance, and so a zero at 0 has a mirror image.
                first, second = (c * lift(part) for part, c in groups.items())
                points += [root.value * k for root in roots(view.context, first - second, x) for k in (1, 2)]
    return list(dict.fromkeys(points))
