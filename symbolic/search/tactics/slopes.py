"""Divide, differentiate, and go to where the expression is least."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from math import ceil, comb, prod
from typing import NamedTuple

from ...kernel.algebra import ONE, ZERO, Atom, Expr, Monomial, add, expand, factor, is_zero, lift, variable
from ...kernel.functions import conditions, derivative, rebuild
from ...kernel.limits import Eventually, T
from ...kernel.signs import NEG, NIL, NONNEG, NONPOS, NONZERO, POS, Fact, flipped
from ...kernel.terms import Rejected
from ..plans import Plan, Plans, View, atoms, cases, factors, size
from ..samples import affine_parts, as_float
from ..solving import Root, landmarks, roots
from .simplify import at, vanishes_at

MOST_TERMS, MOST_SPREAD = 400, 30_000


class Option(NamedTuple):
    """goal = divisor * quotient, and the quotient's derivative in x, whose factors of unknown sign are `doubtful`."""

    score: float
    x: str
    divisor: Expr
    quotient: Expr
    slope: Expr
    doubtful: list[Expr]


def part_with(e: Expr, x: str) -> Expr:
    return lift(Monomial((atom, k) for atom, k in factors(e) if x in atom.variables))


def divisors(e: Expr, x: str) -> list[Expr]:
    """What to divide by so that differentiating removes something: the coefficient of an atom's extreme power."""
    found = [ONE]
    own = [dict(monomial.powers) for monomial, _ in e.ordered]
    present = list(dict.fromkeys(atom for powers in own for atom in powers if x in atom.variables))
    for atom in present:
        exponents = sorted({powers.get(atom, 0) for powers in own})
        for k in exponents[-1:] if atom.kind in ("log", "atan") else exponents[:1] + exponents[1:][-3:]:
            coefficient = Expr({m: c for m, c in e.terms.items() if dict(m.powers).get(atom, 0) == k}) * atom**-k
            cofactor = part_with(coefficient, x) if len(coefficient.terms) < 40 else ONE
            if atom.kind not in ("log", "atan"):
                found += [atom**k, atom**k * cofactor]
            if atom.kind in ("log", "atan") or (atom.kind == "var" and k == exponents[-1]):
                found += [cofactor, *(cofactor * atom**j for j in exponents[1:-1][:1] if atom.kind == "var")]
    return list(dict.fromkeys(found))


@lru_cache(1 << 9)
def quotients(e: Expr, x: str) -> list[tuple[Expr, Expr, Expr]]:
    found = []
    for divisor in divisors(e, x)[:10]:
        groups: dict[Monomial, list[Expr]] = {}
        for monomial, c in e.ordered:
            logs = Monomial((a, k) for a, k in monomial.powers if a.kind in ("log", "atan") and x in a.variables)
            groups.setdefault(logs, []).append(Expr({monomial: c}) * lift(logs.raised(-1)))
        brackets = any(atom.kind == "base" for atom, _ in factors(divisor))
        quotient = add(factor(add(parts)) * lift(logs) for logs, parts in groups.items()) if brackets else e
        quotient = quotient / divisor
        found.append((divisor, quotient, derivative(quotient, x)))
    return found


def spread(e: Expr) -> int:
    """Roughly the number of products that putting `e` over a common denominator takes."""
    depths: dict[Atom, int] = {}
    for atom, k in (power for monomial in e.terms for power in monomial.powers if power[0].kind == "base"):
        depths[atom] = max(depths.get(atom, 0), ceil(abs(as_float(k))))
    return len(e.terms) * prod(comb(len(atom.value.terms) + k - 1, k) for atom, k in depths.items())


def options(view: View) -> list[Option]:
    found = []
    rough = {x for atom in atoms(view.expr, "abs", "floor", "factorial", "pow") for x in atom.variables}
    if view.signs not in (POS, NONNEG) or len(view.expr.terms) > MOST_TERMS:
        return []
    for x in sorted(view.expr.variables - rough):
        curved = sum(x in e.variables and not affine_parts(e, x) for e, _ in view.context.facts)
        # Each further wall doubles the cases on the way to an end.
        crowded = max(0, sum(x in e.variables for e, _ in view.context.facts) - 3)
        for divisor, quotient, slope in quotients(view.expr, x):
            if spread(slope) > MOST_SPREAD:
                continue
            with suppress(Rejected):
                doubtful = [a.value for a, k in factors(slope) if view.context.sign(a**k) & NONZERO == NONZERO]
                unsafe = sum(view.context.sign(a**k) not in (POS, NEG) for a, k in factors(divisor))
                score = sum(map(size, doubtful)) + 3 * unsafe + size(divisor) / 20 + 2 * curved + crowded
                found.append(Option(score, x, divisor, quotient, slope, doubtful))
    return sorted(found, key=lambda option: option.score)


def by_slope(view: View) -> Plans:
    if not view.samples.count:
        return
    for option in options(view):
        stalls = sum(map(size, option.doubtful)) >= size(view.expr) and not sheds_atom(view, option)
        with suppress(Rejected):
            yield from (plan.costing(stalls and not plan.settles) for plan in divided(view, option))


def sheds_atom(view: View, option: Option) -> bool:
    def hard(e: Expr) -> set[Atom]:
        return {atom for atom in atoms(e, "exp", "log", "sin", "cos", "atan") if option.x in atom.variables}

    return all(len(hard(e)) < len(hard(view.expr)) for e in option.doubtful)


def divided(view: View, option: Option) -> Plans:
    way = view.guess(option.divisor)
    if way not in (POS, NEG):
        unsettled = view.settle(option.divisor)
        yield from [unsettled] if unsettled and all(roots(view.context, option.divisor, option.x)[:1]) else []
        return
    if way == NEG:
        option = option._replace(divisor=-option.divisor, quotient=-option.quotient, slope=-option.slope)
    split = Plan("product", (Fact(option.divisor, POS), Fact(option.quotient, view.signs)))
    for plan in descents(view, option):
        direct = plan.rule in ("monotone", "concave", "infinite_end") and option.divisor != ONE
        yield (view.settle(option.divisor) or split.followed_by(plan)) if direct else plan


def descents(view: View, option: Option) -> Plans:
    x, slope = option.x, factor(option.slope)
    trend = view.guess(slope)
    if trend != NONZERO:
        yield from to_end(view, option, flipped(trend) or NEG)
        return
    mixed = [e for e in option.doubtful if view.guess(e) == NONZERO]
    if view.guess(derivative(option.slope, x)) in (0, NEG):
        yield from between_ends(view, option)
    pattern, fallback = view.samples.signs(slope), []
    critical = [root for e in mixed for root in roots(view.context, e, x)]
    for root in dict.fromkeys([*critical, *map(Root, landmarks(view, x))]):
        if any(view.guess(e) == NEG for e in root.positive):
            continue
        if unsettled := next(filter(None, map(view.settle, root.positive)), None):
            yield unsettled
            continue
        side = view.samples.signs(variable(x) - root.value)
        agreement = pattern * side
        if not (side > 0).any() or not (side < 0).any():
            continue
        if (agreement >= 0).all():
            yield from to_point(view, option, root.value)
        elif (agreement <= 0).all():
            yield cases(variable(x) - root.value, NONNEG, NONPOS)
        elif root in critical or (root.value.variables and vanishes_at(view, option.slope, x, root.value)):
            fallback.append(cases(variable(x) - root.value, NONNEG, NONPOS).costing(1))
    yield from fallback
    yield from (cases(e, NONNEG, NONPOS).costing(1) for e in mixed if x not in e.variables)


class End(NamedTuple):
    wall: Fact
    value: Expr


def ends(view: View, x: str, side: int) -> list[End]:
    """The walls below (NEG) or above (POS) x, without those that another always beats."""
    found = []
    for fact in view.context.facts:
        if fact.signs != NONZERO and (parts := affine_parts(fact.expr, x)):
            slope, rest = parts
            rising = view.guess(slope if fact.signs & POS else -slope)
            if fact.signs == NIL or rising & flipped(side):
                found.append(End(fact, factor(-factor(rest) / slope)))
    for end in sorted(found, key=lambda end: -size(end.value)):
        if any(other is not end and not view.guess(other.value - end.value) & side for other in found):
            found.remove(end)
    return found


def wall_slope_plan(view: View, x: str, found: list[End]) -> Plan | None:
    slopes = (parts[0] for end in found if (parts := affine_parts(end.wall.expr, x)))
    return next(filter(None, map(view.settle, slopes)), None)


def to_end(view: View, option: Option, side: int) -> Plans:
    x, found = option.x, ends(view, option.x, side)
    if unsettled := wall_slope_plan(view, x, found):
        yield unsettled
    elif not found:
        doubt = limit_doubt(view, option, T if side == POS else -T)
        yield from [doubt] if doubt else (Plan("infinite_end", (x, side == POS, strict)) for strict in strictness(view))
    elif len(found) == 1:
        yield from to_point(view, option, found[0].value)
    else:
        for kept in found:
            yield view.without([end.wall for end in found if end is not kept])
        yield cases(found[0].value - found[1].value, NONNEG, NONPOS)


def strictness(view: View) -> list[bool]:
    return [False, True] if view.signs == POS else [False]


def limit_doubt(view: View, option: Option, path: Expr) -> Plan | None:
    """A step that settles a sign on which the limit turns. Raises Rejected if there is no limit and no such sign."""
    far = Eventually(view.context)
    try:
        far.limit(rebuild(far, option.quotient, {Atom("var", name=option.x): path}))
    except Rejected:
        if plan := next(filter(None, map(view.settle, far.doubts)), None):
            return plan
        raise
    return None


def approach(view: View, option: Option, point: Expr) -> Plan | bool:
    """Whether the value at a point has to be a limit; or a step to take first."""
    gap = variable(option.x) - point
    for e, signs in conditions(option.quotient):
        there = at(view, e, option.x, point)
        if is_zero(there) and not signs & NIL:
            return view.settle(gap) or limit_doubt(view, option, point + T**-1 * way_of(view, gap)) or True
        if not signs & NIL and option.x in e.variables and (unsettled := view.settle(there)):
            return unsettled
    return False


def way_of(view: View, e: Expr) -> int:
    return 1 if view.context.sign(e) == POS else -1


def to_point(view: View, option: Option, point: Expr) -> Plans:
    x = option.x
    walls = [fact for fact in view.context.facts if fact.signs != NONZERO and affine_parts(fact.expr, x)]
    crossed = [fact for fact in walls if view.guess(at(view, fact.expr, x, point)) & ~fact.signs]
    if crossed:
        yield view.without(crossed)
        yield cases(at(view, crossed[0].expr, x, point), crossed[0].signs | NIL, flipped(crossed[0].signs & NONZERO))
        return
    by_limit = approach(view, option, point)
    if isinstance(by_limit, Plan):
        yield by_limit
        return
    for strict in strictness(view):
        touching = strict and view.context.sign(variable(x) - point) & NIL
        yield cases(variable(x) - point, NIL, NONZERO) if touching else Plan("monotone", (x, point, by_limit, strict))


def between_ends(view: View, option: Option) -> Plans:
    x = option.x
    low, high = ends(view, x, NEG), ends(view, x, POS)
    if not low or not high:
        return
    if unsettled := wall_slope_plan(view, x, low + high):
        yield unsettled
    elif len(low) + len(high) > 2:
        a, b, *_ = low if len(low) > 1 else high
        yield cases(a.value - b.value, NONNEG, NONPOS).costing(1)
    else:
        ways = [approach(view, option, end.value) for end in low + high]
        first = [way for way in ways if isinstance(way, Plan)][:1]
        yield from first or (Plan("concave", (x, low[0].value, high[0].value, *ways, s)) for s in strictness(view))


def polynomial_in(e: Expr, x: str) -> list[Expr] | None:
    """The coefficients of 1, x, x^2 and so on."""
    atom, coefficients = Atom("var", name=x), {}
    for monomial, c in expand(e).collect([x]).items():
        k = dict(monomial.powers).get(atom, 0)
        if len(monomial.powers) > (k != 0) or k.denominator != 1 or not 0 <= k <= 24:
            return None
        coefficients[k] = c
    return [coefficients.get(k, ZERO) for k in range(max(coefficients, default=0) + 1)]


def by_coefficients(view: View) -> Plans:
    """Write a polynomial in x in powers of its distances from the walls, and show that no coefficient is negative."""
    if view.signs not in (POS, NONNEG) or not view.samples.count:
        return
    for x in sorted(view.expr.variables):
        coefficients = polynomial_in(view.expr, x)
        if coefficients and len(coefficients) > 2:
            for terms in wall_expansions(view, x, coefficients):
                terms = [(c, basis) for c, basis in terms if not is_zero(c)]
                if not any(view.guess(c) & NEG for c, _ in terms):
                    yield from coefficient_plans(view, terms)


def wall_expansions(view: View, x: str, coefficients: list[Expr]) -> Iterator[list[tuple[Expr, Expr]]]:
    low, high = ends(view, x, NEG)[:1], ends(view, x, POS)[:1]
    if wall_slope_plan(view, x, low + high):
        return
    for end, way in [(end.value, 1) for end in low] + [(end.value, -1) for end in high]:
        shifted = list(coefficients)
        for i in range(len(shifted)):  # Horner's shift
            for j in range(len(shifted) - 2, i - 1, -1):
                shifted[j] = shifted[j] + shifted[j + 1] * end
        distance = factor((variable(x) - end) * way)
        yield [(c * way**k, distance**k) for k, c in enumerate(shifted)]
        if way == 1 and high and view.context.sign(width := factor(high[0].value - end)) == POS:
            # The Bernstein basis: multiply each term by a power of 1 = (distance + remaining) / width.
            degree, remaining = len(shifted) - 1, factor(high[0].value - variable(x))
            scaled = [c * width**k for k, c in enumerate(shifted)]
            for i in range(degree, 0, -1):
                for j in range(1, i + 1):
                    scaled[j] = scaled[j] + scaled[j - 1]
            yield [(c, distance**k * remaining ** (degree - k) / width**degree) for k, c in enumerate(scaled)]


def coefficient_plans(view: View, terms: list[tuple[Expr, Expr]]) -> Plans:
    candidates = [i for i, (c, basis) in enumerate(terms) if view.context.sign(basis) == POS]
    candidates.sort(key=lambda i: (view.context.sign(terms[i][0]) != POS, view.samples.touches_zero(terms[i][0])))
    for strict in candidates[:1] if view.signs == POS else [-1]:
        signs = [POS if i == strict else NONNEG for i in range(len(terms))]
        parts = tuple(Fact(factor(c) * basis, s) for (c, basis), s in zip(terms, signs, strict=True))
        products = [Plan("product", (Fact(c, s), Fact(basis, s))) for (c, basis), s in zip(terms, signs, strict=True)]
        yield Plan("sum", parts, {i - len(parts) - 1: plan for i, plan in enumerate(products)})
