"""Multipliers, from where a pointwise inequality touches.

An extremal law sits on a few points, and there h - sum(multiplier * constraint) takes its least value: with slope
zero inside the range, and with any slope at an end or a kink. These conditions are linear in the multipliers.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product
from typing import NamedTuple

from ...kernel.algebra import ONE, UNIT, ZERO, Expr, add, factor, is_zero, variable
from ...kernel.functions import derivative
from ...kernel.limits import T
from ...kernel.signs import NEG, NIL, NONNEG, NONZERO, POS, Fact
from ...kernel.terms import Rejected
from ..plans import atoms, size
from .guides import Chord, Flat, Opening, Script, over_square, rolle
from .setting import Constraint, Point, Setting, moments_in, substituted

MOST_CONTACTS = 3


class Contact(NamedTuple):
    """A point, with a condition on the value there and on each of `slopes`, a variable and an order."""

    cost: int
    point: Point
    slopes: tuple[tuple[str, int], ...] = ()
    infinite: bool = False


class TwoPoints(NamedTuple):
    """The law of x on an anchor and one other point that meets two constraints."""

    x: str
    anchor: Expr
    other: Expr
    basis: tuple[Constraint, ...]


class Pattern(NamedTuple):
    """Contacts that determine the multipliers, and unless `at_zero` the least value too."""

    cost: int
    contacts: tuple[Contact, ...]
    at_zero: bool = False
    law: TwoPoints | None = None


class Candidate(NamedTuple):
    """A function that may never be negative, and how to show it."""

    expr: Expr
    script: Script = ()
    law: TwoPoints | None = None


def centres(setting: Setting, x: str, constraints: Sequence[Constraint]) -> list[Expr]:
    """Where a law on one point would meet one of the constraints; and zero."""
    own = [c.centred for c in constraints if c.function.variables & setting.random == {x}]
    found = [value for e in own for value in setting.solutions(e, x)]
    return list(dict.fromkeys(found + [ZERO] * setting.is_possible(x, ZERO)))


def inner_points(setting: Setting, x: str, h: Expr, basis: Sequence[Constraint]) -> dict[Expr, int]:
    """Places inside the range at which to touch, with their costs."""
    own = [m for m in setting.moments if setting.integrand(m).variables & setting.random == {x}]
    means = [Constraint(setting.integrand(m), variable(m)) for m in own if m in moments_in(setting.goal.expr)]
    middles = [(low + high) / 2 for low in setting.ends(x, NEG) for high in setting.ends(x, POS)]
    ranked = [
        centres(setting, x, basis),
        centres(setting, x, [*setting.constraints, *means]),
        [ONE, *middles, *(variable(y) for y in sorted(h.variables & setting.parameters))],
        [variable(m) ** k for m in moments_in(h) for k in (1, -1)],
    ]
    found: dict[Expr, int] = {}
    for cost, points in enumerate(ranked):
        found |= {p: cost for p in points if p not in found and setting.is_possible(x, p)}
    return found


def partners(setting: Setting, x: str, anchor: Expr, basis: Sequence[Constraint]) -> list[Expr]:
    """The other point of a law on two points, one of them the anchor, that meets two constraints."""
    with suppress(Rejected):
        f, g = (constraint.centred for constraint in basis)
        balance = f * setting.at(g, {x: anchor}) - g * setting.at(f, {x: anchor})
        return [p for p in setting.solutions(balance, x) if not is_zero(p - anchor)]
    return []


def tangents_from(setting: Setting, x: str, anchor: Expr | None, h: Expr, g: Expr) -> list[Expr]:
    """Where a tangent of h, as a function of g, meets h again at the anchor; without one, where their ratio is flat."""
    with suppress(Rejected):
        rise, run = (f - (setting.at(f, {x: anchor}) if anchor else f.collect([x]).get(UNIT, ZERO)) for f in (h, g))
        balance = rise * derivative(g, x) - run * derivative(h, x)
        return [p for p in setting.solutions(balance, x) if anchor is None or not is_zero(p - anchor)]
    return []


def patterns_on_line(setting: Setting, x: str, h: Expr, basis: Sequence[Constraint]) -> Iterator[Pattern]:
    ends = [end for side in (NEG, POS) for end in setting.ends(x, side)]
    functions = add([h, *(constraint.function for constraint in basis)])
    kinks = [p for atom in atoms(functions, "abs") if x in atom.variables for p in setting.solutions(atom.args[0], x)]
    tangent, osculating = ((x, 1),), ((x, 1), (x, 2))
    contacts = [Contact(0, {x: p}) for p in dict.fromkeys(ends + kinks)]
    contacts += [Contact(1, {x: T * way}, (), True) for way, side in ((1, POS), (-1, NEG)) if not setting.ends(x, side)]
    for p, cost in (dict.fromkeys(ends, 1) | inner_points(setting, x, h, basis)).items():
        contacts += [Contact(cost, {x: p}, tangent), Contact(cost + 1, {x: p}, osculating)]
        contacts += [Contact(cost + 1, {x: p})] * (not basis and p not in ends)
    for count in range(1, min(len(basis) + 1, MOST_CONTACTS) + 1):
        for chosen in combinations(contacts, count):
            spare = len(basis) + 1 - sum(1 + len(contact.slopes) for contact in chosen)
            if spare in (0, 1) and len({contact.point[x] for contact in chosen}) == count:
                yield Pattern(sum(contact.cost for contact in chosen) + spare, chosen, bool(spare))
    for anchor in dict.fromkeys(ends + kinks) if len(basis) == 2 else ():
        for p in partners(setting, x, anchor, basis):
            law = TwoPoints(x, anchor, p, tuple(basis)) if moments_in(p) else None
            yield Pattern(1, (Contact(0, {x: anchor}), Contact(0, {x: p}, tangent)), law=law)
    for origin in (*ends, None) if len(basis) == 1 else ():
        for p in tangents_from(setting, x, origin, h, basis[0].function):
            yield Pattern(1, (Contact(0, {x: p}, tangent),))


def patterns_in_space(setting: Setting, names: list[str], h: Expr, basis: Sequence[Constraint]) -> Iterator[Pattern]:
    """Tangent planes, and planes through corners of the range."""
    moving = [x for x in names if any(x in constraint.function.variables for constraint in basis)]
    if len(moving) == len(basis):
        choices = [[(p, c) for p, c in inner_points(setting, x, h, basis).items() if c < 2] for x in names]
        for choice in product(*choices):
            point = {x: p for x, (p, _) in zip(names, choice, strict=True)}
            cost = max(cost for _, cost in choice)
            yield Pattern(cost, (Contact(0, point, tuple((x, 1) for x in moving)),))
    corners = list(product(*([end for side in (NEG, POS) for end in setting.ends(x, side)[:1]] for x in names)))
    for chosen in combinations(corners[:8], len(basis) + 1):
        yield Pattern(1, tuple(Contact(0, dict(zip(names, corner, strict=True))) for corner in chosen))


def patterns(setting: Setting, h: Expr, basis: Sequence[Constraint]) -> list[Pattern]:
    names = sorted(setting.random & h.variables.union(*(constraint.function.variables for constraint in basis)))
    if len(names) == 1:
        return list(patterns_on_line(setting, names[0], h, basis))
    return list(patterns_in_space(setting, names, h, basis)) if 0 < len(names) <= 4 else []


def solved(rows: list[list[Expr]]) -> list[Expr]:
    """The solution of a square linear system, whose right side is the last column. Raises Rejected if singular."""
    if not rows:
        return []
    pivot = min(rows, key=lambda row: (is_zero(row[0]), size(row[0])))
    rest = [factor(factor(entry) / pivot[0]) for entry in pivot[1:]]
    others = [row for row in rows if row is not pivot]
    later = solved([[a - factor(row[0]) * b for a, b in zip(row[1:], rest, strict=True)] for row in others])
    return [factor(rest[-1] - add(a * b for a, b in zip(rest, later, strict=False))), *later]


def tangent_script(setting: Setting, e: Expr, x: str, point: Expr, curved: Expr) -> Script:
    """For a double zero of `e`. On a side where it is not convex, it is compared with a parabola up to the end.

    `curved` is the part of `e` that comes from the constraints. Unless it is a parabola, it is first replaced by one.
    """
    taylor, gap, at = rolle(x, point, 2), variable(x) - point, {x: point}
    if e.kinked or (bend := derivative(derivative(e, x), x)).variables - setting.samples.points.keys():
        return taylor
    bent = setting.samples.signs(gap)[setting.samples.signs(bend) < 0]
    scripts = {POS: taylor, NEG: taylor}
    for side, way in ((POS, 1), (NEG, -1)):
        for end in setting.ends(x, side)[:1] if (bent == way).any() else ():
            scripts[side] = over_square(x, point, end, side)
            bowl = curved - setting.at(curved, at) - setting.slope(curved, x, at) * gap
            excess = setting.tidied(bowl - factor(setting.at(bowl, {x: end})) * (gap / (end - point)) ** 2)
            if excess.terms:
                parts = rolle(x, point, 2, end, side), scripts[side]
                scripts[side] = (Opening("sum", (Fact(excess, NONNEG),), parts),)
    both = Opening("cases", tuple(Fact(gap, side) for side in (NIL, POS, NEG)), (scripts[POS], scripts[NEG]))
    return (both,) if bent.any() else taylor


def script_for(setting: Setting, pattern: Pattern, e: Expr, curved: Expr) -> Script:
    """Rolle's theorem, for a chord or for one point of higher contact and at most one end."""
    if len(pattern.contacts) > 2 or any(len(contact.point) > 1 or contact.infinite for contact in pattern.contacts):
        return ()
    first, *others = sorted(pattern.contacts, key=lambda contact: -len(contact.slopes))
    ((x, point),) = first.point.items()
    if not others:
        with suppress(Rejected):
            if len(first.slopes) == 1:
                return tangent_script(setting, e, x, point, curved)
        return rolle(x, point, 1 + len(first.slopes))
    end = others[0].point[x]
    side = next((side for side in (NEG, POS) if end in setting.ends(x, side)), None)
    if side is None or others[0].slopes:
        return ()
    if first.slopes:
        return rolle(x, point, 1 + len(first.slopes), end, side)
    return (Chord(x, point, end) if side == POS else Chord(x, end, point),)


def touching(setting: Setting, h: Expr, basis: Sequence[Constraint], pattern: Pattern) -> Iterator[Candidate]:
    """h less the multiples of the constraints: first lowered until it touches zero, and then as it stands."""
    functions = [*[ONE] * (not pattern.at_zero), *(constraint.centred for constraint in basis), h]
    rows = []
    for _, point, slopes, infinite in pattern.contacts:
        if infinite:
            rows.append([setting.limit(f / functions[-2], point) for f in functions])
            continue
        rows.append([setting.at(f, point) for f in functions])
        rows += [[setting.slope(f, x, point, order) for f in functions] for x, order in slopes]
    parts = [multiplier * f for multiplier, f in zip(solved(rows), functions, strict=False)]
    e = setting.tidied(h - add(parts))
    if (seen := setting.guess(e)) != NONZERO or moments_in(e):
        way = -1 if seen == NEG else 1
        yield Candidate(e, script_for(setting, pattern, e * way, add(parts) * -way), pattern.law)
    if basis and not pattern.at_zero:
        yield Candidate(setting.tidied(h - add(parts[1:])))


def levelled(setting: Setting, h: Expr, constraint: Constraint) -> Iterator[Candidate]:
    """h less the multiple of a constraint that makes its least values on the two sides of a kink equal."""
    multiplier, names = "μ'", sorted(setting.random & (h.variables | constraint.function.variables))
    e = h - variable(multiplier) * constraint.centred
    pieces = setting.pieces(e, names)
    if len(names) != 1 or len(pieces) != 2:
        return
    (x,) = names
    kink = next(atom.args[0] for atom in atoms(e, "abs") if x in atom.variables)
    for places in product(*(setting.solutions(derivative(piece, x), x) for piece in pieces)):
        right, left = (substituted(setting.interior, f, {x: p}) for f, p in zip(pieces, places, strict=True))
        for value in setting.solutions(left - right, multiplier):
            scripts = tuple((Flat(x, substituted(setting.interior, p, {multiplier: value})),) for p in places)
            opening = Opening("cases", (Fact(kink, NONNEG), Fact(kink, NEG)), scripts)
            yield Candidate(setting.tidied(h - value * constraint.centred), (opening,))
