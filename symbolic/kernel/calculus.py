"""The rules that rest on the mean value theorem: monotonicity and concavity in one variable, and box enclosures."""

from contextlib import suppress

from flint import arb, ctx

from .algebra import UNIT, Atom, Expr, Rational, variable
from .context import Context, context_of
from .enclosures import PRECISIONS, Enclosure, ball_sign
from .functions import conditions, derivative, rebuild
from .limits import FAR, Eventually, T
from .rules import established
from .sequents import Sequent
from .signs import ANY, NEG, NIL, NONNEG, NONPOS, NONZERO, POS, Fact, within
from .terms import Rejected, require

Box = dict[str, tuple[Rational, Rational]]
MOST_ORDER = 6


def walls(context: Context, x: str) -> list[tuple[Fact, Expr]]:
    """The facts that are affine in x and so cut out an interval of it, each with its slope."""
    (line,) = variable(x).terms
    found = []
    for fact in context.facts:
        if x in fact.expr.variables and fact.signs != NONZERO:
            parts = fact.expr.collect([x])
            if parts.keys() <= {line, UNIT}:
                found.append((fact, parts[line]))
    return found


def along(s: Sequent, x: str, segment: list[Fact], slope: Fact, strict: bool) -> list[Sequent]:
    """Goals that make the expression smooth, and give a derivative its sign, inside an open segment of x.

    There only the walls and the facts without x are known, x need not be an integer, and a wall whose slope is not
    zero is not touched.
    """
    require(s.signs in (POS, NONNEG), "a derivative proves only inequalities")
    facts = [fact for fact in s.context.facts if x not in fact.expr.variables]
    for (e, signs), steepness in walls(s.context, x):
        facts.append(Fact(e, signs if s.context.sign(steepness) & NIL else signs & NONZERO))
    inside = context_of([*facts, *segment], s.context.integers - {x})
    smooth = [fact for fact in conditions(s.expr, True) if x in fact.expr.variables]
    goals, rest = established(Sequent(inside, Fact(slope.expr, slope.signs if strict else slope.signs | NIL)), smooth)
    return [*goals, rest]


def limit_along(s: Sequent, x: str, path: Expr) -> Expr:
    require(FAR not in s.expr.variables, "the limit's variable is in use")
    far = Eventually(s.context)
    return far.limit(rebuild(far, s.expr, {Atom("var", name=x): path}))


def at_end(s: Sequent, x: str, end: Expr, by_limit: bool, strict: bool) -> list[Sequent]:
    """Goals that put an end of a segment in the closure of the walls, and make the goal hold there.

    The open segment from x to that end then lies within the walls. The value there is a one-sided limit, or else the
    expression is defined there, and so continuous up to it. If `strict`, x is not the end, and the value may be zero.
    """
    require(end.variables.isdisjoint([x, FAR]), f"an end of the segment mentions {x}")
    at, gap = {Atom("var", name=x): end}, variable(x) - end
    goals = [s.toward(rebuild(s.context, e, at), signs | NIL) for (e, signs), _ in walls(s.context, x)]
    goals.append(s.toward(gap, NONZERO if strict else ANY))
    if by_limit:
        require(s.context.sign(gap) in (POS, NEG), f"{x} is not evidently on one side of the end")
        value = limit_along(s, x, end + T**-1 * (1 if s.context.sign(gap) == POS else -1))
    else:
        domain = [Fact(rebuild(s.context, e, at), signs) for e, signs in conditions(s.expr) if x in e.variables]
        expr = s.expr  # new facts may rewrite it into something that is equal at x only, and not at the end
        more, s = established(s, domain)
        goals, value = goals + more, rebuild(s.context, expr, at)
    return [*goals, s.toward(value, NONNEG if strict else s.signs)]


def monotone(s: Sequent, x: str, end: Expr, by_limit: bool, strict: bool) -> list[Sequent]:
    """The goal holds at x = end, and its expression grows from there to x: strictly, if `strict`."""
    gap, slope = variable(x) - end, derivative(s.expr, x)
    goals = at_end(s, x, end, by_limit, strict)
    for side in (POS, NEG):
        if s.context.sign(gap) & side:
            goals += along(s, x, [Fact(gap, side)], Fact(slope, side), strict)
    return goals


def concave(
    s: Sequent, x: str, low: Expr, high: Expr, low_limit: bool, high_limit: bool, strict: bool
) -> list[Sequent]:
    """The goal holds at two ends with x between them, and its expression is concave: strictly, if `strict`."""
    gaps = variable(x) - low, high - variable(x)
    return [
        *(s.toward(gap, NONNEG) for gap in gaps),
        *at_end(s, x, low, low_limit, strict),
        *at_end(s, x, high, high_limit, strict),
        *along(s, x, [Fact(gap, POS) for gap in gaps], Fact(derivative(derivative(s.expr, x), x), NEG), strict),
    ]


def infinite_end(s: Sequent, x: str, upward: bool, strict: bool) -> list[Sequent]:
    """The goal holds in the limit at an infinite end, and its expression falls along the ray from x to that end.

    No wall may close the ray: each one's slope must lead away from it.
    """
    way = 1 if upward else -1
    return [
        *(s.toward(slope * way, fact.signs | NIL) for fact, slope in walls(s.context, x)),
        s.toward(limit_along(s, x, T * way), NONNEG if strict else s.signs),
        *along(s, x, [], Fact(derivative(s.expr, x) * way, NEG), strict),
    ]


def box_of(context: Context, names: frozenset[str]) -> Box:
    box = {}
    for name in sorted(names):
        shifts = context.bounds.get(variable(name), {})
        lows, highs = ([r for r, signs in shifts.items() if within(signs, side)] for side in (NONNEG, NONPOS))
        require(lows and highs, f"{name} has no rational bounds")
        box[name] = max(lows), min(highs)
    return box


def halves(box: Box, name: str) -> tuple[Box, Box]:
    require(name in box, f"{name} is not a side of the box")
    low, high = box[name]
    return {**box, name: (low, (low + high) / 2)}, {**box, name: ((low + high) / 2, high)}


def box_sign(e: Expr, box: Box, order: int) -> int:
    """The sign of `e` on a box, from its plain enclosure or from the mean value form nested up to `order` times."""
    balls = {name: arb(low).union(arb(high)) for name, (low, high) in box.items()}
    middle = {name: arb((low + high) / 2) for name, (low, high) in box.items()}
    whole, centre = Enclosure(balls, smooth=order > 0), Enclosure(middle)

    def form(f: Expr, depth: int) -> arb:
        plain = whole(f)
        if not depth or not f.variables:
            return plain
        steps = (form(derivative(f, x), depth - 1) * (balls[x] - middle[x]) for x in sorted(f.variables))
        return sum(steps, centre(f)).intersection(plain)

    with suppress(Rejected):
        return ball_sign(form(e, order))
    return ANY


def bisect(s: Sequent, precision: int, *plan: str | int) -> list[Sequent]:
    """Cover the box that the variables' bounds make with smaller ones, on each of which the goal's sign is enclosed.

    The plan lists the boxes depth first. A name halves the box in that variable, an order n >= 0 closes it with
    `box_sign`, and -1 - i closes it because fact number i is false all over it.
    """
    require(2 <= precision <= PRECISIONS[-1], "the precision is out of range")
    pending = [box_of(s.context, s.expr.variables)]
    with ctx.workprec(precision):
        for move in plan:
            require(pending, "the plan goes on after the last box")
            box = pending.pop()
            if isinstance(move, str):
                pending += reversed(halves(box, move))
            elif move >= 0:
                require(move <= MOST_ORDER and within(box_sign(s.expr, box, move), s.signs), "a box is not enclosed")
            else:
                require(-move <= len(s.context.facts), "there is no such fact")
                e, signs = s.context.facts[-1 - move]
                require(not box_sign(e, box, 0) & signs, "a box is not outside the domain")
    require(not pending, "the plan leaves a box out")
    return []
