"""Interval bisection where there is room, and cutting off the ends and touching points where there is none."""

from contextlib import suppress
from math import isfinite

import numpy as np
from flint import ctx, fmpq

from ...kernel.algebra import Rational, factor, is_zero, variable
from ...kernel.calculus import Box, box_of, box_sign, halves
from ...kernel.functions import conditions
from ...kernel.signs import NEG, NIL, NONNEG, NONPOS, POS, Fact, within
from ...kernel.terms import Rejected
from ..plans import Plan, Plans, View, atoms, cases, have
from ..samples import Samples
from .simplify import at
from .slopes import End, ends, options

PRECISION = 160


def simplest(low: Rational, high: Rational) -> Rational:
    """The rational of least denominator in [low, high]."""
    if low <= 0 <= high or high < 0:
        return -simplest(-high, -low) if high < 0 else fmpq(0)
    if low.ceil() <= high:
        step = 10 ** max(len(str((high - low).floor())) - 1, 0)
        return fmpq((low / step).ceil() * step)
    return low.floor() + 1 / simplest(1 / (high - low.floor()), 1 / (low - low.floor()))


def simplest_between(a: float, b: float) -> Rational:
    return simplest(*(fmpq(*float(v).as_integer_ratio()) for v in sorted((a, b))))


def cover(view: View, box: Box, most: int) -> list[str | int] | Box:
    """A plan for the rule `bisect`, or the box at which the search for one gave up."""
    inside = [(i, fact) for i, fact in enumerate(view.context.facts) if fact.expr.variables <= box.keys()]
    inside = [(i, fact) for i, fact in inside if len(fact.expr.terms) > 2 or len(fact.expr.powers) > 1]
    orders = (0, 2, 4) if len(box) == 1 else (0, 1, 2)
    plan: list[str | int] = []
    whole, pending = box, [box]
    with ctx.workprec(PRECISION):
        while pending:
            box = pending.pop()
            move = next((-1 - i for i, fact in inside if not box_sign(fact.expr, box, 0) & fact.signs), None)
            if move is None:
                move = next((k for k in orders if within(box_sign(view.expr, box, k), view.signs)), None)
            if move is not None:
                plan.append(move)
                continue
            shares = {x: (high - low) / ((whole[x][1] - whole[x][0]) or 1) for x, (low, high) in box.items()}
            widest = max(shares, key=shares.__getitem__)
            low, high = box[widest]
            if len(plan) > most or (high - low) * 2**70 <= min(
                abs(high) + abs(low) + fmpq(1, 2**60), whole[widest][1] - whole[widest][0]
            ):
                return box
            plan.append(widest)
            pending += reversed(halves(box, widest))
    return plan


def missing_bounds(view: View) -> list[Fact] | None:
    """Rational bounds to prove so that the goal's variables lie in a box; None if one seems unbounded."""
    bounds = []
    for x in sorted(view.expr.variables):
        values = view.samples.points[x][0]
        known = view.context.bounds.get(variable(x), {}).values()
        for side, signs, extreme in ((NEG, NONNEG, values.min()), (POS, NONPOS, values.max())):
            if not any(within(s, signs) for s in known):
                if abs(extreme) > 1e3 and len(view.sequent.variables) > 1 or not ends(view, x, side):
                    return None
                room = (
                    (values.max() - values.min())
                    * (1 if side == POS else -1)
                    / (10 if len(view.expr.variables) > 1 else 1e6)
                )
                bounds.append(Fact(variable(x) - simplest_between(extreme + room / 4, extreme + room), signs))
    return bounds


def is_hard(view: View, x: str, found: list[End]) -> bool:
    """Whether an end is infinite, or the goal is undefined or tight there."""
    with suppress(Rejected):
        for _, value in found[:1]:
            singular = any(is_zero(at(view, e, x, value)) for e, s in conditions(view.expr) if not s & NIL)
            return singular or is_zero(at(view, view.expr, x, value))
    return True


def by_bisection(view: View) -> Plans:
    names = view.expr.variables
    if not 0 < len(names) <= 4 or not view.samples.count or view.signs not in (POS, NONNEG):
        return
    if len(names) == 1:
        (x,) = names
        if any(is_hard(view, x, ends(view, x, side)) for side in (NEG, POS)):
            return
    elif not has_room(view):
        return
    bounds = missing_bounds(view)
    if bounds:
        yield have(*bounds)
    if bounds != []:
        return
    found = cover(view, box_of(view.context, names), 3000 if len(names) == 1 else 1200)
    if isinstance(found, list):
        yield Plan("bisect", (PRECISION, *found))
        return
    for x, (low, high) in found.items():
        room = max((high - low) * 4, (abs(low) + abs(high)) / 10**7)
        point = simplest(low - room, high + room)
        inner = view.context.sign(variable(x) - point) & POS and view.context.sign(variable(x) - point) & NEG
        if len(names) == 1 and inner and point.q < 10**4:
            yield cases(variable(x) - point, NONNEG, NONPOS)


def has_room(view: View) -> bool:
    """Whether the goal stays clear of zero, compared with its usual size, on the samples and near the least of them."""
    samples, typical = view.samples, np.median(view.samples.estimate(view.expr)[0])
    for shrink in (0.3, 0.1, 0.03, 0.01):
        best = np.nanargmin(np.append(samples.estimate(view.expr)[0], np.inf))
        if best == samples.count:
            return False
        nearer = {
            x: v * shrink + samples.points[x][0][best] * (1 - shrink) for x, (v, _) in view.samples.points.items()
        }
        samples = Samples({x: (v, np.zeros(len(v))) for x, v in nearer.items()}, view.samples.on_wall)
    return bool(samples.estimate(view.expr)[0].min() > 1e-4 * typical > 0)


def cut_off_end(view: View) -> Plans:
    """In one variable, split where a derivative has kept its sign all the way from a hard end."""
    if len(view.sequent.variables) != 1 or not view.expr.variables or view.samples.count < 20:
        return
    (x,) = view.expr.variables
    grid = view.samples.points[x][0]
    for side in (NEG, POS):
        found = ends(view, x, side)
        if not is_hard(view, x, found):
            continue
        way = 1 if side == NEG else -1
        if not found and atoms(view.expr, "sin", "cos"):
            start = grid[::-way][0] if ends(view, x, POS if side == NEG else NEG) else 0.0
            for reach in (2, 4, 10):
                yield cases(
                    variable(x) - simplest_between(start - way * reach, start - way * (reach + 1)), NONNEG, NONPOS
                )
        for option in options(view)[:3] if found or not atoms(view.expr, "sin", "cos") else ():
            changes = [
                first_change(view.samples.precise_signs(e)[::way]) for e in (factor(option.slope), option.divisor)
            ]
            if (first := min(changes, key=lambda i: (i is None, i))) is None:
                continue
            inward = grid[::way]
            if found:
                a, b = (inward[0] + (inward[first] - inward[0]) * share for share in (0.5, 0.95))
            else:
                a, b = (inward[first] - way * share * (abs(inward[first]) + 0.1) for share in (0.1, 1.0))
            if isfinite(a) and isfinite(b):
                yield cases(variable(x) - simplest_between(a, b), NONNEG, NONPOS)


def first_change(signs: np.ndarray) -> int | None:
    """The last index that has the first clear sign before the other sign is seen."""
    clear = np.flatnonzero(signs)
    other = np.flatnonzero(signs[clear] != signs[clear[:1]]) if clear.size else clear
    return int(clear[other[0] - 1]) if other.size else None
