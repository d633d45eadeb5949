"""Numerical multipliers for a claim without parameters, from a linear programme over the laws on a grid."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
from flint import fmpq

from ...kernel.algebra import ONE, Expr, add
from ...kernel.signs import NEG, NIL
from ..cone import optimal_basis
from ..samples import ROUNDING, Array, Samples, sample
from .setting import Constraint, Setting
from .touching import Candidate

ROUNDS, ZOOM, FARTHEST, TOLERANCE = 6, 30, 1e4, 1e-15


def improved(rows: Array, costs: Array, duals: Array, scale: float) -> Array | None:
    """The optimal duals. The solver sees only what the present ones leave, magnified, so accuracy builds up."""
    sizes = np.abs(rows).max(axis=0)
    columns, reduced = (rows / sizes).T, np.minimum((costs - duals @ rows) / sizes / scale, 1e6)
    basis = optimal_basis([dict(enumerate(column)) for column in columns.tolist()], {0: 1}, list(reduced), len(rows))
    return duals + scale * np.linalg.lstsq(columns[basis], reduced[basis], rcond=1e-15)[0] if basis else None


def zoomed(points: Array, gaps: Array) -> Array:
    """More points around the lowest dips of the gap."""
    padded = np.concatenate([[np.inf], gaps, [np.inf]])
    dips = np.flatnonzero((gaps <= padded[:-2]) & (gaps <= padded[2:]))
    lowest: list[int] = dips[np.argsort(gaps[dips])].tolist()
    apart = [i for n, i in enumerate(lowest) if all(abs(points[i] - points[j]) > 1e-4 for j in lowest[:n])]
    around = (np.linspace(points[max(i - 1, 0)], points[min(i + 1, len(points) - 1)], ZOOM) for i in apart[:4])
    return np.unique(np.concatenate([points, *around]))


def fitted(setting: Setting, h: Expr, basis: Sequence[Constraint]) -> Iterator[Candidate]:
    """h less the shortest multiples of the constraints that leave it above zero on the grid."""
    functions = [ONE, *(constraint.centred for constraint in basis), h]
    names = frozenset().union(*(f.variables for f in functions))
    if not basis or not names <= setting.random:
        return
    samples = sample(tuple(fact for fact in setting.given.facts if fact.expr.variables <= names), names, frozenset())
    # A hypothesis that is an inequality lets its mean go slack, at no cost.
    ways = [0, *(0 if c.signs == NIL else 1 if c.signs & NEG else -1 for c in basis), 0]
    slacks = np.diag(ways)[:, np.flatnonzero(ways)]
    duals, table = np.zeros(len(basis) + 1), np.zeros(0)
    for turn in range(ROUNDS if len(names) == 1 else 1):
        if turn:
            ((x, (points, _)),) = samples.points.items()
            points = zoomed(points, np.append(-duals, 1) @ table)
            samples = Samples({x: (points, np.abs(points) * ROUNDING)}, np.zeros(len(points), bool))
        table = np.array([samples.estimate(f)[0] for f in functions])
        usable = np.flatnonzero((np.abs(table) < FARTHEST).all(axis=0))
        samples, table = samples.select(usable), table[:, usable]
        whole = np.hstack([table, slacks])
        better = improved(whole[:-1], whole[-1], duals, 100.0 ** -min(turn, 4)) if usable.size else None
        if better is None and not turn:
            return
        duals = duals if better is None else better
        if duals[0] < -1e-6:
            return
    for digits in range(1, 17):
        short = [Fraction(value).limit_denominator(10**digits // 2) for value in duals[1:]]
        weights = np.array([0, *(-float(value) for value in short), 1])
        if (weights @ table >= -TOLERANCE * (np.abs(weights) @ np.abs(table))).all():
            multiples = (c.centred * fmpq(m.numerator, m.denominator) for c, m in zip(basis, short, strict=True))
            yield Candidate(h - add(multiples))
            return
