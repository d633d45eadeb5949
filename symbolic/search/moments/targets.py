"""A goal that is not linear in its moments, made so: some are frozen like parameters, and the rest get a tangent."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product
from typing import NamedTuple

from ...kernel.algebra import Expr, add, expand, variable
from ...kernel.functions import derivative, log, rebuild
from ...kernel.signs import NEG, NONZERO, POS
from ...kernel.terms import Rejected
from ..solving import roots
from .setting import Constraint, Point, Setting, is_linear, moments_in, substituted
from .touching import centres

MOST_BASIS, MOST_FROZEN_CHOICES = 4, 6


class Target(NamedTuple):
    """A function h whose mean should not be negative, and the constraints that may help to show it."""

    cost: int
    h: Expr
    basis: tuple[Constraint, ...]


def solved_forms(setting: Setting, moments: Sequence[str]) -> Iterator[Expr]:
    """The goal as a bound on one moment."""
    failing = setting.samples.signs(setting.goal.expr) < 0
    goal = rebuild(setting.interior, setting.goal.expr)
    logs = add(log(Expr({m: c})) * (1 if c > 0 else -1) for m, c in goal.terms.items() if len(goal.terms) == 2)
    for moment in reversed(moments):
        with suppress(Rejected):
            for root in roots(setting.interior, goal, moment) or roots(setting.interior, logs, moment):
                for form in (variable(moment) - root.value, root.value - variable(moment)):
                    if failing.any() and not (setting.samples.signs(form)[failing] > 0).any():
                        yield form


def tangent(setting: Setting, form: Expr, at: Point) -> Expr:
    """The tangent plane of a form at these values of the moments, with each moment's integrand in its place."""
    smooth = rebuild(setting.interior, form)
    steps = (
        substituted(setting.interior, derivative(smooth, moment), at) * (setting.integrand(moment) - value)
        for moment, value in at.items()
    )
    return substituted(setting.interior, smooth, at) + add(steps)


def linearised(setting: Setting, active: Sequence[str], basis: Sequence[Constraint]) -> Iterator[tuple[int, Expr]]:
    """Functions h with their costs. A concave goal is touched at its own moments, a convex one at a point mass."""
    goal, integrands = setting.goal.expr, {moment: setting.integrand(moment) for moment in active}
    if is_linear(goal, active):
        yield 0, substituted(setting.context, expand(goal), integrands)
        return
    forms = list(solved_forms(setting, active))
    if len(active) == 1:
        with suppress(Rejected):
            way = setting.guess(derivative(rebuild(setting.interior, goal), active[0]))
            forms = forms or [variable(active[0]) * sign for sign, seen in ((1, POS), (-1, NEG)) if way & seen]
        yield from ((0, substituted(setting.context, form, integrands)) for form in forms)
        return
    names = sorted(setting.random & add(integrands.values()).variables)
    masses = [dict(zip(names, p, strict=True)) for p in product(*(centres(setting, x, basis)[:2] for x in names))]
    for cost, form in ((0, goal), *((1, form) for form in forms)):
        with suppress(Rejected):
            yield cost, tangent(setting, form, {moment: variable(moment) for moment in active})
        for mass in masses[:3]:
            with suppress(Rejected):
                yield cost, tangent(setting, form, {m: setting.at(f, mass) for m, f in integrands.items()})


def targets(setting: Setting) -> Iterator[Target]:
    """Freezing the simplest moments comes first, and so does using every hypothesis."""
    own = sorted(moments_in(setting.goal.expr), key=setting.difficulty)
    plain = [m for x in sorted(setting.random) for m in moments_in(setting.mean(variable(x)))]
    given = [c for c in setting.constraints if setting.guess(c.centred) == NONZERO][:MOST_BASIS]
    ranked = list(dict.fromkeys([*plain, *own]))[:MOST_FROZEN_CHOICES]
    choices = [chosen for count in range(MOST_BASIS) for chosen in combinations(ranked, count)]
    for frozen in choices:
        active = [moment for moment in own if moment not in frozen]
        if not active:
            continue
        skipped = any(setting.difficulty(m)[0] > setting.difficulty(active[0])[0] for m in frozen)
        foreign = sum(moment not in own for moment in frozen)
        fixed = [Constraint(setting.integrand(moment), variable(moment)) for moment in frozen]
        spare = [c for c in given if all(c.function != other.function for other in fixed)]
        hs = list(linearised(setting, active, [*fixed, *spare]))
        for count in reversed(range(min(len(spare), MOST_BASIS - len(fixed)) + 1)):
            for used, (cost, h) in product(combinations(spare, count), hs):
                yield Target(cost + 2 * skipped + foreign + (count < len(spare)), h, (*fixed, *used))
