"""Exact positive semidefinite solutions of linear equations: an interior point in floats, then rational rounding."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpq_mat

from ..kernel.algebra import Rational
from .samples import Array

MOST_STEPS, ACCURACY = 40, 1e-9
Square = tuple[Rational, list[Rational]]  # w and v, for the matrix w * v * v^T


def central_solution(equations: Array, values: Array) -> Array | None:
    """X >= 0 with <equations[i], X> = values[i], of the largest rank: the end of the central path for no objective."""
    count, size, _ = equations.shape
    flat = equations.reshape(count, -1)
    x, z, y = np.eye(size) * 10, np.eye(size), np.zeros(count)
    with suppress(np.linalg.LinAlgError):
        for _ in range(MOST_STEPS):
            gap, missing = np.vdot(x, z) / size, values - flat @ x.ravel()
            if max(gap, np.abs(missing).max()) < ACCURACY or values @ y > 1e3:
                break
            inverse, slack = np.linalg.inv(z), -z - (y @ flat).reshape(size, size)
            aim = 0.15 * gap * inverse - x - x @ slack @ inverse
            schur = flat @ (x @ equations @ inverse).reshape(count, -1).T
            dy = np.linalg.solve(schur + np.diag(np.diag(schur)) * 1e-13, missing - flat @ aim.ravel())
            turn = (dy @ flat).reshape(size, size)
            dx, dz = aim + x @ turn @ inverse, slack - turn
            dx = (dx + dx.T) / 2
            step = min(longest_step(x, dx), longest_step(z, dz))
            x, y, z = x + step * dx, y + step * dy, z + step * dz
    return x if np.abs(values - flat @ x.ravel()).max() < 1e-6 else None


def longest_step(matrix: Array, direction: Array) -> float:
    root = np.linalg.inv(np.linalg.cholesky(matrix))
    return 0.9 / max(0.9, -np.linalg.eigvalsh(root @ direction @ root.T)[0])


def rounded(value: float, most_denominator: int) -> Rational:
    return fmpq(*Fraction(value).limit_denominator(most_denominator).as_integer_ratio())


def row_space(x: Array, floor: float) -> dict[int, list[Rational]]:
    """The rows of the echelon form, by pivot. Where a claim is tight X is singular, and rounding must keep it so."""
    eigenvalues, vectors = np.linalg.eigh(x)
    rows, pivots = vectors[:, eigenvalues > floor].T, list[int]()
    for j in range(len(x)):
        if (rank := len(pivots)) < len(rows) and np.abs(rows[rank:, j]).max() > 1e-2:
            best = rank + int(np.abs(rows[rank:, j]).argmax())
            rows[[rank, best]] = rows[[best, rank]]
            lead = rows[rank] / rows[rank, j]
            rows = rows - np.outer(rows[:, j], lead)
            rows[rank] = lead
            pivots.append(j)
    return {j: [rounded(entry, 36) for entry in row] for j, row in zip(pivots, rows, strict=False)}


def nearby_solutions(columns: fmpq_mat, guess: list[float]) -> Iterator[list[Rational]]:
    """Exact solutions of a system whose last column is its right side, the plainest first."""
    echelon, rank = columns.rref()
    rows: list[list[Rational]] = echelon.tolist()[:rank]
    pivots = [next(j for j, entry in enumerate(row) if entry) for row in rows]
    for most_denominator in (2, 30, 10**5) if len(guess) not in pivots else ():
        solution: list[Rational] = [
            fmpq(0) if j in pivots else rounded(value, most_denominator) for j, value in enumerate(guess)
        ]
        for pivot, row in zip(pivots, rows, strict=True):
            solution[pivot] = row[-1] - sum(a * b for a, b in zip(row, solution, strict=False) if a and b)
        yield solution


def completed_squares(matrix: list[list[Rational]]) -> list[Square] | None:
    """The LDL decomposition, or None if the matrix is not positive semidefinite."""
    squares = []
    for i in range(len(matrix)):
        row, weight = matrix[i], matrix[i][i]
        if weight < 0 or (not weight and any(row)):
            return None
        if weight:
            squares.append((weight, [entry / weight for entry in row]))
            matrix = [[a - line[i] * b / weight for a, b in zip(line, row, strict=True)] for line in matrix]
    return squares
