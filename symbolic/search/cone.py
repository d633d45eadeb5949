"""Exact membership in a cone: HiGHS picks the columns, and rational arithmetic finds their weights."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from flint import fmpq, fmpq_mat
lazy import highspy

from ..kernel.algebra import Rational
from .samples import as_float


def cone_weights[Row: Hashable](
    columns: Sequence[Mapping[Row, Rational]], target: Mapping[Row, Rational], strict: Sequence[bool] | None = None
) -> list[Rational] | None:
    """Weights, none negative, with which the columns add up to the target; with `strict`, one marked is positive."""
    rows: dict[Row | None, int] = {}
    vectors = [{rows.setdefault(row, len(rows)): c for row, c in column.items()} for column in (*columns, target)]
    goal = vectors.pop()
    costs = [1.0] * len(vectors)
    if strict is not None:
        # One more row: the marked weights, less a surplus, make up a share that is at most 1 and is maximised.
        share, cap = len(rows), len(rows) + 1
        vectors = [
            {**vector, share: fmpq(1)} if marked else vector for vector, marked in zip(vectors, strict, strict=True)
        ]
        vectors += [{share: fmpq(-1)}, {cap: fmpq(1)}, {share: fmpq(-1), cap: fmpq(1)}]
        goal, costs = {**goal, cap: fmpq(1)}, [0.0] * (len(vectors) - 1) + [-1.0]
    height = len(rows) + 2 * (strict is not None)
    basis = optimal_basis(vectors, goal, costs, height) if vectors else None
    if basis is None:
        return None
    system = fmpq_mat(height, len(basis) + 1)
    for j, vector in enumerate([*(vectors[i] for i in basis), goal]):
        for i, c in vector.items():
            system[i, j] = c
    echelon, rank = system.rref()
    weights, pivot = [fmpq(0)] * len(vectors), 0
    for i in range(rank):
        pivot = next(j for j in range(pivot, len(basis) + 1) if echelon[i, j])
        if pivot == len(basis) or echelon[i, len(basis)] < 0:
            return None
        weights[basis[pivot]] = echelon[i, len(basis)]
    return weights[: len(columns)] if strict is None or weights[-1] > 0 else None


def optimal_basis(
    vectors: list[dict[int, Rational]], goal: dict[int, Rational], costs: list[float], height: int
) -> list[int] | None:
    programme = highspy.HighsLp()
    programme.num_col_, programme.num_row_, programme.col_cost_ = len(vectors), height, np.array(costs)
    programme.col_lower_, programme.col_upper_ = np.zeros(len(vectors)), np.full(len(vectors), np.inf)
    programme.row_lower_ = programme.row_upper_ = np.array([as_float(goal.get(i, 0)) for i in range(height)])
    programme.a_matrix_.start_ = np.cumsum([0, *map(len, vectors)])
    programme.a_matrix_.index_ = np.array([i for vector in vectors for i in vector], np.int32)
    programme.a_matrix_.value_ = np.array([as_float(c) for vector in vectors for c in vector.values()])
    solver = highspy.Highs()
    for option, value in (
        ("output_flag", False),
        ("presolve", "off"),
        ("threads", 1),
        ("simplex_iteration_limit", 5000),
    ):
        solver.setOptionValue(option, value)
    solver.passModel(programme)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return [j for j, status in enumerate(solver.getBasis().col_status) if status == highspy.HighsBasisStatus.kBasic]
