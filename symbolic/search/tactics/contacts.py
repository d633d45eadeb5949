"""Working outward from the points at which a goal is tight."""

from contextlib import suppress
from functools import cmp_to_key, reduce
from itertools import combinations

import numpy as np
from flint import fmpq

from ...kernel.algebra import PI, Expr, factor, is_zero, variable
from ...kernel.context import context_of
from ...kernel.functions import conditions, derivative
from ...kernel.sequents import Sequent
from ...kernel.signs import NEG, NIL, NONNEG, NONPOS, NONZERO, POS, Fact
from ...kernel.terms import Rejected
from ..plans import Plan, Plans, View, atoms, cases
from ..samples import ROUNDING, Samples
from ..solving import landmarks
from .boxes import PRECISION, cover, first_change, simplest_between
from .simplify import at, vanishes_at
from .slopes import MOST_TERMS, ends

MOST_ORDER, MOST_BOXES = 12, 300


def touching_angles(view: View, x: str) -> list[Expr]:
    """The multiples of pi/12, up to a full turn, at which a goal in one variable seems to vanish."""
    twelfths = np.arange(-24, 25)
    angles = Samples({x: (twelfths * np.pi / 12, np.abs(twelfths) * ROUNDING)}, np.zeros(len(twelfths), bool))
    return [PI * fmpq(int(k), 12) for k in twelfths[angles.signs(view.expr) == 0]]


def is_smooth(view: View) -> bool:
    rough = atoms(view.expr, "abs", "floor", "factorial", "pow")
    return view.signs in (POS, NONNEG) and view.samples.count >= 20 and not rough


def between_contacts(view: View) -> Plans:
    """Split a variable at every point where the goal touches zero, and at the summits halfway between them."""
    wavy = len(view.sequent.variables) == 1 and bool(atoms(view.expr, "sin", "cos"))
    usable = is_smooth(view) and len(view.sequent.variables) <= 3 and (wavy or atoms(view.expr, "log"))
    for x in sorted(view.expr.variables) if usable else ():
        marks = touching_angles(view, x) if wavy else dict.fromkeys(map(factor, landmarks(view, x)))
        inside = [point for point in marks if view.guess(variable(x) - point) == NONZERO]
        touching = [point for point in inside if vanishes_at(view, view.expr, x, point)]
        mirrored = (factor(centre * 2 - point) for point in touching[: not wavy] for centre in inside)
        touching += [p for p in mirrored if p not in touching and vanishes_at(view, view.expr, x, p)]
        middles = (factor((a + b) / 2) for a, b in combinations(touching, 2))
        summits = [point for point in middles if vanishes_at(view, derivative(view.expr, x), x, point)]
        if not (summits or (touching and wavy)):
            continue
        points = list(dict.fromkeys(touching + summits))
        gaps = [a - b for a, b in combinations(points, 2)]
        if tangled := next((gap for gap in gaps if view.guess(gap) == NONZERO), None):
            yield view.settle(tangled) or cases(tangled)
            continue
        points.sort(key=cmp_to_key(lambda a, b: 1 if view.guess(a - b) == POS else -1))
        splits = [cases(variable(x) - point, NONPOS, NONNEG) for point in points]
        yield reduce(lambda later, split: split.followed_by(later), reversed(splits))


def by_order_of_contact(view: View) -> Plans:
    """At an end where the goal and its first derivatives vanish, enclose the first derivative that does not."""
    if (
        len(view.sequent.variables) != 1
        or not is_smooth(view)
        or not atoms(view.expr, "exp", "log", "sin", "cos", "atan")
    ):
        return
    (x,) = view.expr.variables
    for side, way in ((NEG, 1), (POS, -1)):
        for _, end in ends(view, x, side)[:1]:
            with suppress(Rejected):
                yield from outward(view, x, end, way)


def outward(view: View, x: str, end: Expr, way: int) -> Plans:
    if any(is_zero(at(view, e, x, end)) for e, _ in conditions(view.expr, True)):
        return
    slope, order = view.expr, 0
    while is_zero(at(view, slope, x, end)):
        slope, order = derivative(slope, x) * way, order + 1
        if order > MOST_ORDER or len(slope.terms) > MOST_TERMS:
            return
    if not order or (view.signs == POS and view.context.sign(variable(x) - end) & NIL):
        return
    inward = view.samples.points[x][0][::way]
    start, change = view.samples.estimate(end)[0][0], first_change(view.samples.signs(slope)[::way])
    reach = np.clip(inward[-1 if change is None else change] - start, -2, 2)
    if not abs(reach) > 1e-6:
        return
    cut = simplest_between(start + 0.6 * reach, start + 0.9 * reach)
    near = simplest_between(start - 1e-6 * reach, start - 1e-5 * reach) if end.rational is None else end.rational
    low, high = sorted((near, cut))
    walls = Fact(variable(x) - low, NONNEG), Fact(variable(x) - high, NONPOS)
    boxes = cover(View(Sequent(context_of(walls, frozenset()), Fact(slope, POS))), {x: (low, high)}, MOST_BOXES)
    if isinstance(boxes, list):
        plan = Plan("weaken", walls).followed_by(Plan("bisect", (PRECISION, *boxes)))
        for _ in range(order):
            plan = Plan("monotone", (x, end, False, view.signs == POS)).followed_by(plan)
        yield cases((variable(x) - cut) * way, NONNEG, NONPOS).followed_by(plan)
