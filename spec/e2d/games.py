"""Matrix games min_p max_row (payoff p): a quick solver in floats, and certificates checked in exact arithmetic."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import highspy
import numpy as np
from flint import fmpq, fmpq_mat
from scipy.linalg.lapack import dgetrf, dgetrs

from .tables import (
    Array,
    as_floats,
    as_fractions,
    ends,
    normalised,
    read_distributions,
    read_table,
    settled,
    weighted_sum,
)

RELATIVE_GAP = 1e-10


class GameSolver:
    """Solves a sequence of games of one shape. Successive games of a run mostly share their optimal supports."""

    def __init__(self) -> None:
        self.rows = self.columns = np.zeros(0, dtype=int)
        self._highs: Any = highspy.Highs()
        self._basis: Any = None
        options: dict[str, Any] = {
            "output_flag": False,
            "presolve": "off",
            "threads": 1,
            "primal_feasibility_tolerance": RELATIVE_GAP,
            "dual_feasibility_tolerance": RELATIVE_GAP,
        }
        for option, value in options.items():
            self._highs.setOptionValue(option, value)

    def solve(self, payoff: Array) -> tuple[Array, Array]:
        """The minimiser's p over columns, and the maximiser's nu over rows."""
        low, high = payoff.min(), payoff.max()
        scaled = (payoff - low) / ((high - low) or 1) + 1  # in [1, 2], so the value is positive
        p, nu = self._on_last_support(scaled) or self._by_simplex(scaled)
        return normalised(np.maximum(p, 0)), normalised(np.maximum(nu, 0))

    def _on_last_support(self, payoff: Array) -> tuple[Array, Array] | None:
        """Make each side indifferent on the last supports, and accept the pair if neither can gain elsewhere."""
        if not len(self.rows):
            return None
        factors, pivots, singular = dgetrf(payoff[self.rows[:, None], self.columns])
        if singular:
            return None
        ones = np.ones(len(self.rows))
        nu, p = map(np.zeros, payoff.shape)
        p[self.columns] = dgetrs(factors, pivots, ones)[0]
        nu[self.rows] = dgetrs(factors, pivots, ones, trans=1)[0]
        violation = max(-p.min(), -nu.min(), (payoff @ p).max() - 1, 1 - (nu @ payoff).min())
        return (p, nu) if violation <= RELATIVE_GAP else None

    def _by_simplex(self, payoff: Array) -> tuple[Array, Array]:
        """Maximise sum(p) subject to payoff p <= 1 and p >= 0, from the last basis."""
        rows, columns = payoff.shape
        self._highs.passModel(
            *(columns, rows, payoff.size, highspy.MatrixFormat.kRowwise, highspy.ObjSense.kMinimize, 0.0),
            *(-np.ones(columns), np.zeros(columns), np.full(columns, np.inf), np.full(rows, -np.inf), np.ones(rows)),
            *(np.arange(rows, dtype=np.int32) * columns, np.tile(np.arange(columns, dtype=np.int32), rows)),
            *(payoff.ravel(), np.zeros(columns, dtype=np.int32)),
        )
        if self._basis is not None:
            self._highs.setBasis(self._basis)
        self._highs.run()
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise ArithmeticError(f"the LP solver stopped with status {self._highs.getModelStatus().name}")
        self._basis = self._highs.getBasis()
        basic = self._highs.getBasicVariables()[1]  # column j is j, and the slack of row i is -1 - i
        self.columns, self.rows = basic[basic >= 0], np.delete(np.arange(rows), -1 - basic[basic < 0])
        solution = self._highs.getSolution()
        return np.array(solution.col_value), -np.array(solution.row_dual)


@dataclass(frozen=True, eq=False)
class Solution:
    """Exact strategies and what they guarantee: p concedes at most `upper`, and nu earns at least `lower`."""

    p: Array
    nu: Array
    lower: Fraction
    upper: Fraction

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> Fraction | float:
        """A fraction if the two bounds meet, and otherwise a float between them."""
        return self.upper if self.is_exact else float((self.lower + self.upper) / 2)


def _read_payoff(payoff: Any) -> Array:
    """An array is taken as it is, since it may hold balls."""
    is_table = isinstance(payoff, np.ndarray) and payoff.ndim == 2
    return payoff if is_table else read_table(payoff, "payoff", model=None, decision=None)


def certify(payoff: Any, p: Any, nu: Any) -> Solution:
    """Weak duality, in exact arithmetic: the value of the game lies between what the two strategies guarantee."""
    payoff = _read_payoff(payoff)
    rows, columns = payoff.shape
    p = settled(as_fractions(read_distributions(p, "p", decision=columns)))
    nu = settled(as_fractions(read_distributions(nu, "nu", model=rows)))
    lower = weighted_sum(nu[nu > 0], ends(payoff[nu > 0])[0]).min()
    upper = weighted_sum(p[p > 0], ends(payoff.T[p > 0])[1]).max()
    return Solution(p, nu, lower, upper)


def solve_game(payoff: Any) -> Solution:
    """The solver only proposes supports and strategies. The bounds come from `certify`."""
    payoff, solver = _read_payoff(payoff), GameSolver()
    rounded = solver.solve(as_floats(payoff))
    if exact := _indifferent_pair(payoff, solver.rows, solver.columns):
        solution = certify(payoff, *exact)
        if solution.is_exact:
            return solution
        return min(solution, certify(payoff, *rounded), key=lambda found: found.upper - found.lower)
    return certify(payoff, *rounded)


def _indifferent_pair(payoff: Array, rows: Array, columns: Array) -> list[Array] | None:
    """The exact strategies on these supports that leave the other side indifferent, if there are any."""
    block = ends(payoff[rows[:, None], columns])[0]
    matrix = fmpq_mat([[fmpq(*entry.as_integer_ratio()) for entry in row] for row in block - block.min() + 1])
    if matrix.det() == 0:
        return None
    ones = fmpq_mat([[1]] * len(rows))
    nu, p = (np.full(size, Fraction(0)) for size in payoff.shape)
    p[columns] = as_fractions(np.array(matrix.solve(ones).entries()))
    nu[rows] = as_fractions(np.array(matrix.transpose().solve(ones).entries()))
    return None if min(*p, *nu) < 0 else [normalised(p), normalised(nu)]
