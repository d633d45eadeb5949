"""Floating-point samples of a context. They steer the search and prune it, and decide nothing."""

from functools import lru_cache
from math import gamma

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from ..kernel.algebra import UNIT, Atom, Expr, Monomial, Rational, variable
from ..kernel.enclosures import Enclosure
from ..kernel.signs import NEG, NIL, NONZERO, POS, Fact
from ..kernel.terms import Rejected

Array = NDArray[np.float64]
Estimate = tuple[Array, Array]  # values, and bounds on their errors
ROUNDING, TINY = 1e-15, 1e-300
COUNT, ENOUGH = 256, 48
# Offsets from the end of a range, for a grid in one variable.
NEAR = np.concatenate([np.logspace(-200, -16, 12), np.logspace(-14, -2, 25)])
FAR = np.concatenate([NEAR, np.logspace(-1.9, 2, 120), np.logspace(2.2, 12, 40), np.logspace(13, 300, 60)])


def as_float(value: Rational) -> float:
    return float(arb(value))


class Samples:
    """Points, as one array for each variable. `on_wall` marks those that were put on a closed boundary."""

    def __init__(self, points: dict[str, Estimate], on_wall: NDArray[np.bool_]) -> None:
        self.points, self.on_wall, self.count = points, on_wall, len(on_wall)
        self.estimates: dict[Expr, Estimate] = {}
        self.sizes: dict[Monomial | tuple[Atom, Rational], Estimate] = {UNIT: (np.ones(self.count),) * 2}

    def select(self, which: NDArray[np.bool_] | NDArray[np.intp]) -> Samples:
        return Samples({x: (v[which], e[which]) for x, (v, e) in self.points.items()}, self.on_wall[which])

    def estimate(self, e: Expr) -> Estimate:
        if e not in self.estimates:
            weights = np.array([as_float(c) for c in e.terms.values()])
            rows = np.array([self.monomial(m) for m in e.terms]).reshape(len(weights), 2, self.count)
            slack = rows[:, 1] * (1 + ROUNDING) - np.abs(rows[:, 0])
            self.estimates[e] = np.einsum("i,ij", weights, rows[:, 0]), np.einsum("i,ij", np.abs(weights), slack)
        return self.estimates[e]

    def monomial(self, monomial: Monomial) -> Estimate:
        """The value, and an upper bound on its magnitude."""
        if monomial not in self.sizes:
            value, size = self.sizes[UNIT]
            for power in monomial.powers:
                if power not in self.sizes:
                    self.sizes[power] = self.power(*power)
                value, size = value * self.sizes[power][0], size * self.sizes[power][1]
            self.sizes[monomial] = value, size + TINY
        return self.sizes[monomial]

    def power(self, atom: Atom, exponent: Rational) -> Estimate:
        k = as_float(exponent)
        if atom.kind == "exp":
            value, error = self.estimate(atom.args[0])
            return np.exp(k * value), np.exp(k * value + abs(k) * error) * (1 + ROUNDING) + TINY
        value, error = self.atom(atom)
        if exponent.denominator != 1:
            value = np.where(value >= -error, np.abs(value), np.nan)
        size = np.abs(value) + error if k > 0 else np.maximum(np.abs(value) - error, 0)
        return (value, size) if k == 1 else (value**k, size**k * (1 + ROUNDING) + TINY)

    def atom(self, atom: Atom) -> Estimate:
        if atom.kind == "var":
            return self.points[atom.key]
        if atom.kind == "pi":
            return np.full(self.count, np.pi), np.full(self.count, ROUNDING)
        x, error = self.estimate(atom.args[0])
        match atom.kind:
            case "base":
                return x, error
            case "log":
                value, error = np.log(np.abs(x)), error / np.maximum(np.abs(x) - error, 0)
            case "floor":
                value, error = np.floor(x), np.floor(x + error) - np.floor(x - error)
            case "factorial":
                value = np.array([gamma(n + 1) if 0 <= n < 170 else np.nan for n in x])
                error = value * 1e-11
            case "pow":
                y, y_error = self.estimate(atom.args[1])
                value, drift = x**y, np.abs(y * error / x) + np.abs(np.log(np.abs(x)) * y_error)
                error = np.where(drift < 1e-6, np.abs(value) * 1e-5 + TINY, np.inf)
            case _:
                value = getattr(np, "arctan" if atom.kind == "atan" else atom.kind)(x)
        return value, error + np.abs(value) * ROUNDING

    def signs(self, e: Expr) -> NDArray[np.int8]:
        """1 or -1 at each point where the sign is clear, and 0 elsewhere."""
        value, error = self.estimate(e)
        return (value > 4 * error).astype(np.int8) - (value < -4 * error)

    def precise_signs(self, e: Expr) -> NDArray[np.int8]:
        """As `signs`, with a second look in ball arithmetic wherever floats cancel or overflow."""
        signs = self.signs(e)
        with ctx.workprec(400):
            for i in np.flatnonzero(signs == 0):
                try:
                    ball = Enclosure({x: arb(float(values[i])) for x, (values, _) in self.points.items()})(e)
                except Rejected:
                    continue
                signs[i] = int(ball > 0) - int(ball < 0)
        return signs

    def seen(self, e: Expr) -> int:
        """The strict signs that `e` is seen to take."""
        signs = self.signs(e)
        return (POS if (signs > 0).any() else 0) | (NEG if (signs < 0).any() else 0)

    def touches_zero(self, e: Expr) -> bool:
        """Whether `e` seems to vanish on a closed boundary, rather than merely to get lost in rounding."""
        lost = (self.signs(e) == 0) & np.isfinite(self.estimate(e)[1])
        on, off = lost[self.on_wall], lost[~self.on_wall]
        return bool(on.any() and (not off.size or on.mean() > 2 * off.mean()))

    def meets(self, facts: tuple[Fact, ...]) -> NDArray[np.bool_]:
        good = np.ones(self.count, bool)
        for e, allowed in facts:
            signs = self.signs(e)
            level = (
                (signs == 0) & np.isfinite(self.estimate(e)[1]) & (self.on_wall | e.kinked) if allowed & NIL else False
            )
            good &= level | (signs > 0) & bool(allowed & POS) | (signs < 0) & bool(allowed & NEG)
        return good


@lru_cache(1 << 12)
def affine_parts(e: Expr, x: str) -> tuple[Expr, Expr] | None:
    """(slope, rest) with e = slope * x + rest, if e mentions x and is affine in it."""
    (line,) = variable(x).terms
    parts = e.collect([x]) if x in e.variables else {}
    return (parts[line], parts.get(UNIT, Expr({}))) if line in parts and parts.keys() <= {line, UNIT} else None


def quadratic_parts(e: Expr, x: str) -> list[Expr] | None:
    (line,) = variable(x).terms
    parts, powers = e.collect([x]), (line.raised(2), line, UNIT)
    return [parts.get(m, Expr({})) for m in powers] if powers[0] in parts and parts.keys() <= set(powers) else None


def interval(samples: Samples, facts: list[Fact], x: str) -> tuple[Array, Array]:
    """The lower and upper ends of x at each point. Each has three rows: the end, its error, and 1 if it is closed."""
    ends = np.zeros((2, 3, samples.count))
    ends[0, 0], ends[1, 0] = -np.inf, np.inf
    for e, signs in facts:
        if signs != NONZERO and (parts := affine_parts(e, x)):
            (slope, slope_error), (rest, rest_error) = map(samples.estimate, parts)
            root = -rest / slope
            error = (rest_error + np.abs(root) * slope_error) / np.abs(slope)
            wall = np.array([root, error, np.full(samples.count, signs & NIL > 0)])
            below = (slope > 0) & (not signs & NEG) | (slope < 0) & (not signs & POS)
            above = (slope < 0) & (not signs & NEG) | (slope > 0) & (not signs & POS)
            ends[0] = np.where(below & (root > ends[0, 0]), wall, ends[0])
            ends[1] = np.where(above & (root < ends[1, 0]), wall, ends[1])
    return ends[0], ends[1]


@lru_cache(256)
def dice(seed: int, count: int) -> tuple[Array, Array, Array]:
    """A share of a bounded range, an offset into an unbounded one, and a uniform number, for each point."""
    rng = np.random.default_rng(seed)
    offset = np.exp(rng.normal(size=count) * np.where(rng.random(count) < 0.75, 1.4, 6.0 if count <= COUNT else 14.0))
    return np.where(rng.random(count) < 0.5, rng.random(count), offset / (1 + offset)), offset, rng.random(count)


def redrawn(samples: Samples, facts: list[Fact], x: str, integer: bool, seed: int) -> Samples:
    """The samples with x drawn afresh between its walls."""
    low, high = interval(samples, facts, x)
    share, offset, luck = dice(seed, samples.count)
    start = np.where(np.isfinite(low[0]), low[0], high[0])
    way = np.where(np.isfinite(low[0]), 1, -1)
    value = np.where(np.isfinite(start), start + way * offset * np.maximum(1, np.abs(start) * (luck > 0.6)), 0)
    value = np.where(np.isfinite(start), value, offset * np.where(luck < 0.5, 1, -1))
    width = high[0] - low[0]
    value = np.where(np.isfinite(width) & ((luck < 0.8) | (value >= high[0])), low[0] + width * share, value)
    error, on_wall = np.abs(value) * ROUNDING, samples.on_wall
    for end, chosen in ((low, luck < 0.07), (high, luck > 0.93)):
        chosen = (chosen | (np.abs(width) <= low[1] + high[1])) & (end[2] > 0)
        value, error, on_wall = np.where(chosen, end[0], value), np.where(chosen, end[1], error), on_wall | chosen
    for a, b, c in filter(None, (quadratic_parts(e, x) for e, signs in facts if signs == NIL)):
        p, q = (samples.estimate(e)[0] / samples.estimate(a)[0] for e in (b, c))
        value = np.sqrt(p * p / 4 - q) * np.where(luck < 0.5, 1, -1) - p / 2
        error, on_wall = (np.abs(value) + np.abs(p)) * 1e-12, np.ones(samples.count, bool)
    if integer:
        value = np.rint(value)
        error, on_wall = np.zeros(samples.count), on_wall | (value == low[0]) | (value == high[0])
    return Samples({**samples.points, x: (value, error)}, on_wall)


def grid(facts: tuple[Fact, ...], x: str, integer: bool) -> Samples:
    """Increasing values of a lone variable, which crowd toward the ends of its range and toward zero."""
    low, high = (end[:, 0] for end in interval(Samples({}, np.zeros(1, bool)), list(facts), x))
    parts = [FAR, -FAR] if low[0] < 0 < high[0] else []
    if np.isfinite(high[0] - low[0]):
        parts += [low[0] + (high[0] - low[0]) * np.append(NEAR, np.linspace(0.01, 0.99, 120))]
        parts += [high[0] - (high[0] - low[0]) * NEAR, low[0] + FAR[FAR > 1]]
    else:
        parts += [end[0] + way * FAR for end, way in ((low, 1), (high, -1)) if np.isfinite(end[0])]
    closed = [end[0] for end in (low, high) if end[2]]
    values = np.concatenate([*parts, closed])
    values = np.unique(np.round(values) if integer else values)
    on_wall = np.isin(values, closed)
    errors = np.zeros(len(values)) if integer else np.abs(values) * ROUNDING + on_wall * max(low[1], high[1])
    return Samples({x: (values, errors)}, on_wall)


def drawing_order(facts: tuple[Fact, ...], names: list[str], attempt: int) -> list[tuple[str, list[Fact]]]:
    """Each variable with the facts that bound it once the earlier ones are drawn. The freest come last."""
    left, order = list(facts), []
    names = [str(x) for x in np.random.default_rng(attempt).permutation(names)] if attempt else list(names)

    def awkwardness(x: str) -> tuple[int, int]:
        own = [fact for fact in left if x in fact.expr.variables]
        curved = [fact for fact in own if not affine_parts(fact.expr, x)]
        return len(curved) + 5 * any(fact.signs == NIL for fact in curved), 0 if attempt else len(own)

    while names:
        x = min(names, key=awkwardness)
        names.remove(x)
        order.append((x, [fact for fact in left if x in fact.expr.variables]))
        left = [fact for fact in left if x not in fact.expr.variables]
    return order[::-1]


@lru_cache(1 << 7)
def sample(facts: tuple[Fact, ...], variables: frozenset[str], integers: frozenset[str]) -> Samples:
    """Points at which the facts hold; none, if they are hard to meet."""
    names = sorted(variables)
    if len(names) <= 1:
        drawn = grid(facts, names[0], bool(integers)) if names else Samples({}, np.ones(1, bool))
        return drawn.select(drawn.meets(facts))
    for attempt in range(4):
        drawn = Samples({}, np.zeros(COUNT * (8 if attempt else 1), bool))
        for i, (x, own) in enumerate(drawing_order(facts, names, attempt)):
            drawn = redrawn(drawn, own, x, x in integers, 100 * attempt + i)
        drawn = drawn.select(np.flatnonzero(drawn.meets(facts))[:COUNT])
        if drawn.count:
            break
    if 0 < drawn.count < ENOUGH:
        # A thin domain: walk from the few points found, one variable at a time.
        drawn = drawn.select(np.arange(COUNT) % drawn.count)
        for i, x in enumerate(names * 2):
            moved = redrawn(drawn, list(facts), x, x in integers, 500 + i)
            good = moved.meets(facts)
            value, error = (np.where(good, new, old) for new, old in zip(moved.points[x], drawn.points[x], strict=True))
            drawn = Samples({**drawn.points, x: (value, error)}, np.where(good, moved.on_wall, drawn.on_wall))
    return drawn
