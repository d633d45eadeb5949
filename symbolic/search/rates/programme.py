"""Bounds between positive monomials are linear in the logarithms, so a linear programme finds their best product."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import NamedTuple

import numpy as np
from flint import fmpq
lazy import highspy

from ...kernel.algebra import Expr, Rational
from .facts import logarithm

Point = Mapping[str, float]  # the logarithm of each positive variable
Row = tuple[Expr, float]  # a monomial, and a limit on its logarithm
TOLERANCE, LARGEST_DENOMINATOR = 1e-7, 20_000


class Optimum(NamedTuple):
    """The logarithm of the maximum, a point that attains it, and the power of each row in a product that shows it."""

    value: float
    point: Point
    weights: dict[int, Rational]


def size_at(monomial: Expr, point: Point) -> float:
    """The logarithm of a monomial. A variable that the point lacks is zero."""
    if not monomial.terms or not monomial.variables <= point.keys():
        return -inf
    offset, exponents = logarithm(monomial)
    return offset + sum(k * point[name] for name, k in exponents.items())


def maximise(target: Expr, rows: Iterable[Row]) -> Optimum | None:
    """None if there is no maximum. Where the rows contradict each other, the value is -inf and the weights show it."""
    return _maximise(target, tuple(rows))


@lru_cache(1 << 12)
def _maximise(target: Expr, rows: tuple[Row, ...]) -> Optimum | None:
    offset, objective = logarithm(target)
    limits = [limit - logarithm(monomial)[0] for monomial, limit in rows]
    matrix = [logarithm(monomial)[1] for monomial, _ in rows]
    if best := _solve(objective, matrix, limits):
        return best._replace(value=best.value + offset)
    # The name "" is the room that every row has to spare, which is negative exactly if they cannot all hold.
    room = _solve({"": 1.0}, [*({**row, "": 1.0} for row in matrix), {"": 1.0}], [*limits, 0.0])
    return room._replace(value=-inf) if room and room.value < -TOLERANCE else None


def _solve(objective: Point, matrix: Sequence[Point], limits: Sequence[float]) -> Optimum | None:
    names = sorted({"", *objective, *(name for row in matrix for name in row)})
    column = {name: j for j, name in enumerate(names)}
    solver = highspy.Highs()
    for option, value in (("output_flag", False), ("presolve", "off"), ("threads", 1)):
        solver.setOptionValue(option, value)
    solver.addVars(len(names), np.full(len(names), -inf), np.full(len(names), inf))
    solver.changeColsCost(len(names), np.arange(len(names)), np.array([-objective.get(name, 0.0) for name in names]))
    indices = np.array([column[name] for row in matrix for name in row], np.int32)
    entries = np.array([k for row in matrix for k in row.values()])
    starts = np.cumsum([0, *map(len, matrix)])[:-1]
    solver.addRows(len(matrix), np.full(len(matrix), -inf), np.array(limits), len(entries), starts, indices, entries)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    solution = solver.getSolution()
    weights = {i: _fraction(-dual) for i, dual in enumerate(solution.row_dual) if -dual > TOLERANCE}
    return Optimum(-solver.getObjectiveValue(), dict(zip(names, solution.col_value, strict=True)), weights)


def _fraction(value: float) -> Rational:
    return fmpq(*Fraction(value).limit_denominator(LARGEST_DENOMINATOR).as_integer_ratio())
