"""Finds the points where a claim is nearest to failing, in floating point. It only nominates; exact.py decides."""

from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np
from scipy import special

from .formulas import Comparison, node, number, substituted

DRAWS, CHILDREN, PARENTS, ROUNDS = 600, 200, 8, 5
PLAIN = np.array([0, 0, 0, 1, 1, 1, -1, -1, 2, -2, 3, -3, 4, 5, 1 / 2, -1 / 2, 1 / 3, -1 / 3, 2 / 3, 3 / 2, 1 / 4, 10])
# Every value is worked out three times: once as it is, and twice with rounding errors put in. The spread is its noise.
NOISE = 1 + np.random.default_rng(0).normal(size=(61, 3, DRAWS)) * np.array([0, 1e-15, 1e-15])[:, None]
FUNCTIONS = {
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "pow": np.power, "atan": np.arctan},
    "div": lambda a, b: a / np.where(b == 0, np.nan, b),
    "log": lambda a: np.log(np.where(a == 0, np.nan, a)),
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
    "factorial": lambda n: np.where((n >= 0) & (n % 1 == 0), special.gamma(n + 1), np.nan),
    "binomial": lambda n, k: np.where((n >= k) & (k >= 0) & (n % 1 + k % 1 == 0), special.binom(n, k), np.nan),
    **{"e": lambda: np.e, "pi": lambda: np.pi},
}


def floats(term, known, noisy=False):
    """`known` holds the values of variables by name, and collects those of nodes. NaN stands for undefined."""
    if term.op in ("num", "var"):
        return known[term.value] if term.op == "var" else np.float64(term.value)
    if term not in known:
        args = [floats(arg, known, noisy and not (i and term.op == "pow")) for i, arg in enumerate(term.args)]
        value = (FUNCTIONS.get(term.op) or getattr(np, term.op))(*args)
        if term.op == "pow":
            value = np.where(np.isnan(args[0] + args[1]) | (args[0] == 0) & (args[1] < 0), np.nan, value)
        known[term] = value * NOISE[len(known) % 61, :, : value.shape[-1]] if noisy and term.variables else value
    return known[term]


@lru_cache(1 << 14)
def degree(term, name):
    """0 or 1 if the term is affine in the variable as it is written, and otherwise more."""
    if name not in term.variables or term.op == "var":
        return int(name in term.variables)
    inner = [degree(arg, name) for arg in term.args]
    if term.op in ("add", "sub", "mul"):
        return sum(inner) if term.op == "mul" else max(inner)
    return inner[0] if term.op == "div" and not inner[1] else 2


def opened(hypothesis):
    """c >= abs(x) as two walls."""
    bound, inner = hypothesis.gap.args if hypothesis.gap.op == "sub" else (None, hypothesis.gap)
    if inner.op == "abs" and bound and ">" in hypothesis.op:
        return [Comparison(node(op, bound, inner.args[0]), hypothesis.op) for op in ("add", "sub")]
    return [hypothesis]


class Scout:
    """Variables are drawn in turn, each between the walls that the earlier ones set for it, and often on one."""

    def __init__(self, problem, rng):
        self.problem, self.rng, self.walls = problem, rng, {}
        left = [part for hypothesis in problem.given for part in opened(hypothesis)]
        names = [str(name) for name in rng.permutation(sorted(problem.variables))]

        def awkwardness(name):
            own = [h for h in left if name in h.gap.variables]
            return sum((degree(h.gap, name) > 1) * (1 + 9 * (h.op == "==")) for h in own), len(own)

        while names:
            names.remove(name := min(names, key=awkwardness))
            self.walls = {name: [self.wall(h, name) for h in left if degree(h.gap, name) == 1], **self.walls}
            left = [h for h in left if name not in h.gap.variables]

    def wall(self, hypothesis, name):
        at_zero, at_one = (substituted(hypothesis.gap, {name: number(k)}) for k in (0, 1))
        fall = node("sub", at_zero, at_one)
        return node("div", at_zero, fall), fall, hypothesis.op

    def fresh(self, low, high):
        luck, share, way, spread = self.rng.random((4, DRAWS))
        plain = self.rng.choice(PLAIN, DRAWS)
        offset = np.exp(self.rng.normal(size=DRAWS) * np.where(spread < 0.6, 1.5, np.where(spread < 0.9, 7, 25)))
        up = np.isfinite(low) & ((way < 0.5) | ~np.isfinite(high))
        end = np.where(up, low, high)
        offset = np.where(np.isfinite(high - low), (high - low) * np.where(luck < 0.7, share, 1 / (1 + offset)), offset)
        free = offset * np.where(share < 0.5, 1, -1)
        value = np.where(np.isfinite(end), end + np.where(up, offset, -offset) * (luck > 0.15), free)
        value = np.where((luck > 0.85) & (low < free) & (free < high), free, value)
        # In the first draws every variable is special at once: an end, the middle or a plain number.
        chosen = (np.arange(DRAWS) < DRAWS // 3) | (luck > 0.1) & (luck < 0.3)
        notable = np.choose(self.rng.integers(5, size=DRAWS), [low, high, (low + high) / 2, plain, plain])
        notable = np.where(np.isfinite(notable) & (low <= notable) & (notable <= high), notable, plain)
        return np.where(chosen & (low <= notable) & (notable <= high), notable, value)

    def moved(self, old, turn):
        step = self.rng.normal(size=CHILDREN) * 10 ** self.rng.uniform(-2 - 1.5 * turn, 0.7, CHILDREN)
        luck = self.rng.random(CHILDREN)
        return np.where(luck < 0.25, old, np.where(luck < 0.65, old * np.exp(step), old + step))

    def points(self, parents, turn):
        known, count = {}, CHILDREN if parents else DRAWS
        for name, walls in self.walls.items():
            low, high, fixed = np.full(count, -np.inf), np.full(count, np.inf), None
            for root, fall, op in walls:
                at, falling = floats(root, known), floats(fall, known)
                if op == "==":
                    fixed = at + np.zeros(count)
                elif op != "!=":
                    low, high = (
                        np.where((falling < 0) & (at > low), at, low),
                        np.where((falling > 0) & (at < high), at, high),
                    )
            value = (
                np.clip(self.moved(np.resize(parents[name], count), turn), low, high)
                if parents
                else self.fresh(low, high)
            )
            if not parents and (
                earlier := [key for key in self.walls if key in known]
            ):  # Much goes wrong on a diagonal.
                twin = known[self.rng.choice(earlier)]
                value = np.where(self.rng.random(count) < 0.08, twin, value)
            value = value if fixed is None else np.where(np.isfinite(fixed), fixed, value)
            known[name] = np.round(value) if name in self.problem.integers else value
        return {name: known[name] for name in self.walls}

    def scored(self, points, count):
        """For each point: whether it seems inside, the goal's gap as a share of its sides, and the noise in that."""
        known, inside = dict(points), np.ones(count, bool)

        def measured(term):
            values = np.broadcast_to(floats(term, known, True), (3, count))
            return values[0], 30 * np.nan_to_num(np.abs(values[1:] - values[0]).sum(axis=0), nan=np.inf)

        for value in points.values():
            inside &= np.isfinite(value)
        for term, op in self.problem.given:
            gap, noise = measured(term)
            inside &= (
                np.abs(gap) <= noise
                if op == "=="
                else gap >= -noise
                if op == ">="
                else gap > 0
                if op == ">"
                else gap != 0
            )
        term, op = self.problem.goal
        gap, noise = measured(term)
        size = sum(np.abs(np.broadcast_to(floats(side, known, True), (3, count))[0]) for side in term.args) + 1e-300
        gap = -np.abs(gap) if op == "==" else np.abs(gap) if op == "!=" else gap
        return inside, gap / size, noise / size

    def nominees(self):
        """Points as exact assignments: clear failures, undefined ones, ties, the closest calls, and one at random."""
        parents, found = None, []
        for turn in range(ROUNDS if self.walls else 1):
            points = self.points(parents, turn)
            inside, gap, noise = self.scored(points, CHILDREN if parents else DRAWS)
            score = np.where(inside & np.isfinite(gap + noise), gap + noise, np.inf)
            best = [i for i in np.argsort(score)[:PARENTS] if np.isfinite(score[i])]
            chosen = best[: 3 if best and score[best[0]] < 0 else int(turn in (0, ROUNDS - 1))]
            if turn == 0:
                oddness = sum((self.oddness(value) for value in points.values()), np.zeros(DRAWS))
                for group, most in ((np.isnan(gap), 3), (np.abs(gap) <= noise + 1e-9, 6), (inside, 2)):
                    members = np.flatnonzero(inside & group)
                    members = members[np.unique(sum(points.values(), oddness)[members], return_index=True)[1]]
                    chosen += list(members[np.argsort(oddness[members] + self.rng.random(len(members)))[:most]])
            found += [{name: value[i] for name, value in points.items()} for i in chosen]
            if not best or score[best[0]] < 0:
                break
            parents = {name: value[best] for name, value in points.items()}
        if parents:  # A strict claim may fail at one plain point, which floats only approach.
            found.append({name: np.round(value[0] * 60) / 60 for name, value in parents.items()})
        return [self.exactly(dict(point)) for point in dict.fromkeys(tuple(point.items()) for point in found)]

    def oddness(self, value):
        return (value * 12 % 1 != 0) * 2 + np.abs(np.log10(np.abs(value) + (value == 0))) / 2

    def exactly(self, point):
        """A value on a wall becomes the wall's formula, and one that is next to a plain fraction becomes that."""
        known, assignments = dict(point), []
        for name, walls in self.walls.items():
            value = point[name]
            on = [
                root
                for root, _, op in sorted(walls, key=lambda wall: wall[2] != "==")
                if abs(floats(root, known) - value) <= 1e-15 * abs(value)
            ]
            plain = Fraction(round(Fraction(value) * 60), 60)
            assignments.append((name, on[0] if on else number(plain if float(plain) == value else value)))
        return assignments


def nominees(problem, seed=0):
    with np.errstate(all="ignore"):
        return Scout(problem, np.random.default_rng(seed)).nominees()
