"""Compares a statement with the values that were measured on one instance."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from lemmacheck.spec import Enumeration, Sample, Simulation, Statement
from lemmacheck.symbolic.kernel.claims import Certificate, Claim, Relation, Witness
from lemmacheck.symbolic.kernel.terms import Rejected, number
from lemmacheck.symbolic.kernel.verdicts import check
from lemmacheck.symbolic.numeric import Floats, Law, evaluate, holds
from lemmacheck.symbolic.result import Result
from lemmacheck.symbolic.search.witness.refuter import sides
from lemmacheck.symbolic.syntax.fields import as_term

from .statistics import clopper_pearson


class Broken(Exception):
    """The instance breaks the statement. `refutation` is the kernel's confirmation, where there can be one."""

    def __init__(self, cause: str, link: int = 0, refutation: Result | None = None) -> None:
        super().__init__(cause)
        self.link, self.refutation = link, refutation


@dataclass(frozen=True)
class Closeness:
    ratio: float  # value / bound; -inf where that means nothing
    slack: float
    score: float  # in [-1, 1], and positive where the bound fails


@dataclass(frozen=True)
class _Table:
    """One row for each entry of the measured arrays."""

    values: dict[str, Floats]
    law: Law | None
    weights: Floats

    def rows(self, chosen: Any) -> _Table:
        law = self.law and Law({name: x[chosen] for name, x in self.law.atoms.items()}, self.law.probs[chosen])
        return _Table({name: x[chosen] for name, x in self.values.items()}, law, self.weights[chosen])

    def where(self, relation: Relation, tolerance: float) -> Any:
        return np.broadcast_to(holds(relation, self.values, self.law, tolerance), self.weights.shape)


def compare(statement: Statement, measured: Any, tolerance: float) -> Closeness | None:
    """How close the bound came, or None if the instance misses the hypotheses. Raises Broken."""
    table = _tabulate(statement, measured)
    first = statement.claims[0]
    inside = table.weights > 0
    for hypothesis in first.given:
        inside &= table.where(hypothesis, tolerance if hypothesis.op not in ("<", ">") else 0)
    for name in first.integers & table.values.keys():
        inside &= table.values[name] == np.round(table.values[name])
    if not inside.any():
        return None
    table = table.rows(inside)  # an outcome that misses the hypotheses is no failure, so weights are not rescaled
    if statement.probability is None:
        _require_sure(statement.claims, table, tolerance)
        return _closeness(statement.claims, table, 0, tolerance)
    allowed = float(1 - np.min(evaluate(statement.probability, table.values)))
    if np.isnan(allowed):
        raise Broken("the probability is undefined")
    if isinstance(measured, Simulation):
        _require_likely(statement.claims, table, allowed, inside.size, tolerance)
    else:
        _require_exact(statement.claims, table, allowed, tolerance)
    return _closeness(statement.claims, table, allowed, tolerance)


def _tabulate(statement: Statement, measured: Any) -> _Table:
    measured = Sample(measured) if isinstance(measured, Mapping) else measured
    if not isinstance(measured, Sample | Enumeration | Simulation):
        raise TypeError(f"a property returns a dict, Sample, Enumeration or Simulation, not {type(measured).__name__}")
    if isinstance(measured, Sample) and statement.probability is not None:
        raise TypeError(f"{statement.id} has a probability, so its property returns an Enumeration or a Simulation")
    law = measured.law
    names = {name for claim in statement.claims for name in claim.variables}
    random = names & statement.claims[0].random
    names = (names | (statement.probability.variables if statement.probability else set())) - random
    if missing := names.difference(measured.values) | random.difference(law.atoms if law else ()):
        raise TypeError(f"the property gives no value for {', '.join(sorted(missing))}")
    values = {name: np.asarray(measured.values[name], float) for name in sorted(names)}
    if unreal := [name for name, x in values.items() if np.isnan(x).any()]:
        raise Broken(f"the measured {', '.join(unreal)} is nan")
    shapes = [x.shape for x in values.values()]
    if isinstance(measured, Enumeration):
        shapes.append(np.shape(measured.probs))
    full = np.broadcast_shapes(*map(np.shape, (law.probs, *law.atoms.values()))) if law else (1,)
    shape = np.broadcast_shapes(full[:-1], *shapes)
    weights = np.broadcast_to(
        np.asarray(getattr(measured, "probs", 1 / max(math.prod(shape), 1)), float), shape
    ).ravel()
    if law:
        probs, *columns = (
            np.broadcast_to(np.asarray(x, float), (*shape, full[-1])).reshape(-1, full[-1])
            for x in (law.probs, *law.atoms.values())
        )
        law = Law(dict(zip(law.atoms, columns, strict=True)), probs)
    for probs in ([law.probs] if law else []) + [weights] * isinstance(measured, Enumeration):
        if not (np.all(probs >= 0) and np.all(abs(probs.sum(axis=-1) - 1) < 1e-6)):
            raise ValueError("probabilities must be nonnegative and sum to 1")
    return _Table({name: np.broadcast_to(x, shape).ravel() for name, x in values.items()}, law, weights)


def _misses(claims: Sequence[Claim], table: _Table, tolerance: float) -> Any:
    """Indexed by link, then by row."""
    return ~np.array([table.where(claim.goal, tolerance) for claim in claims])


def _require_sure(claims: Sequence[Claim], table: _Table, tolerance: float) -> None:
    for link, row in np.argwhere(_misses(claims, table, tolerance)).tolist():
        if refutation := _confirm(claims[link], table.rows(row), link):
            raise Broken("the bound fails", link, refutation)


def _require_exact(claims: Sequence[Claim], table: _Table, allowed: float, tolerance: float) -> None:
    misses = _misses(claims, table, tolerance)
    rows = np.flatnonzero(misses.any(axis=0))
    needed, chance = allowed * (1 + tolerance) + 1e-15, 0.0
    if table.weights[rows].sum() <= needed:
        return
    for row in rows[np.argsort(-table.weights[rows], kind="stable")]:
        link = int(misses[:, row].argmax())
        refutation = _confirm(claims[link], table.rows(row), link)
        chance += table.weights[row] if refutation else 0
        if refutation and chance > needed:
            cause = f"the bound fails with probability at least {chance:.6g}, where {allowed:.6g} is allowed"
            raise Broken(cause, link, refutation)


def _require_likely(claims: Sequence[Claim], table: _Table, allowed: float, runs: int, tolerance: float) -> None:
    misses = _misses(claims, table, tolerance)
    failures = int(misses.any(axis=0).sum())
    if failures > allowed * runs and clopper_pearson(failures, runs)[0] > allowed:
        cause = f"the bound fails in {failures} of {runs} simulated runs, where a share of {allowed:.6g} is allowed"
        raise Broken(cause, int(misses.sum(axis=1).argmax()))


def _confirm(claim: Claim, row: _Table, link: int) -> Result | None:
    """Ask the kernel whether the goal really fails at the measured values, so that rounding in it does not count."""
    names = sorted(claim.variables - claim.random)
    kept: Any = np.flatnonzero(row.law.probs > 0) if row.law and claim.kind == "moment" else []
    atoms = [{name: row.law.atoms[name][i] for name in sorted(claim.variables & claim.random)} for i in kept if row.law]
    points = [{name: row.values[name] for name in names}, *atoms]
    if unreal := {name for point in points for name, x in point.items() if not np.isfinite(x)}:
        raise Broken(f"the bound fails, and the measured {', '.join(sorted(unreal))} is not finite", link)
    weights = [Fraction(str(row.law.probs[i])) for i in kept if row.law]
    mass = sum(weights)
    probs = tuple(number(weight / mass) for weight in weights)
    # Rounded values may miss a hypothesis such as E[exp(-Y)] == 1, which they met up to the tolerance.
    for target in (claim, replace(claim, given=())):
        values, *exact = (
            {name: as_term(int(x) if x == int(x) else x) for name, x in point.items() if name in target.variables}
            for point in points
        )
        witness = Witness(values, tuple(exact), probs) if target.kind == "moment" else Witness(values)
        for verdict in ("refuted", "undefined"):
            try:
                return refute_at(target, witness, verdict)
            except Rejected:
                continue
    return None


def refute_at(claim: Claim, witness: Witness, verdict: str = "refuted") -> Result:
    """The kernel's judgement on a witness. Raises Rejected."""
    return Result(claim, check(Certificate(claim, verdict, witness=witness)), sides=sides(claim, witness))


def _closeness(claims: Sequence[Claim], table: _Table, allowed: float, tolerance: float) -> Closeness:
    """The worst case, after setting aside the worst outcomes up to the allowed probability."""
    measures = np.max([_measures(claim.goal, table, tolerance) for claim in claims], axis=0)
    worst = []
    for measure in measures:
        order = np.argsort(-measure)
        skipped = int(np.searchsorted(np.cumsum(table.weights[order]), allowed, side="right"))
        worst.append(float(measure[order[min(skipped, len(order) - 1)]]))
    return Closeness(worst[0], 0 - worst[1], max(worst[2], -1))


def _measures(goal: Relation, table: _Table, tolerance: float) -> Floats:
    """For each row: the ratio, the excess of value over bound, and that excess relative to their size."""
    value, bound = (
        evaluate(side, table.values, table.law) for side in (goal.left, goal.right)[:: -1 if ">" in goal.op else 1]
    )
    value, bound = (x.reshape(-1, 1) if x.ndim < 2 else x for x in (value, bound))
    with np.errstate(all="ignore"):
        excess = {"==": abs, "!=": lambda x: -abs(x)}.get(goal.op, np.positive)(value - bound)
        # Near zero, a ratio is rounding noise.
        meaningful = (abs(bound) > 1000 * tolerance) & (goal.op not in ("==", "!="))
        ratio = np.where(meaningful, np.where(bound > 0, value / bound, bound / value), np.nan)
        measures = np.array([ratio, excess, excess / (abs(value) + abs(bound) + 1000 * tolerance)])
    possible = table.law.probs > 0 if table.law and measures.shape[-1] > 1 else True
    return np.broadcast_to(
        np.where(possible & ~np.isnan(measures), measures, -np.inf).max(axis=-1), (3, len(table.weights))
    )
