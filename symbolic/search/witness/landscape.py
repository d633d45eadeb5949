"""Scores the points of a chart by how near the goal comes to failing there."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction

from flint import arb, ctx

from ...kernel.claims import Relation
from ...kernel.terms import Term, call, total
from .balls import INFINITY, NAN, ZERO, Program, Undefined
from .chart import Chart, Pick, Place, meets
from .optimise import Point, descend
from .tidy import NAUGHT, UNIT, size, summands

PRECISION = 256
OUTSIDE_SCORE = arb(2) ** 40  # above that of any point of the domain


class Outcome(Enum):
    OUTSIDE = auto()
    UNCLEAR = auto()
    HOLDS = auto()
    TIE = auto()
    BROKEN = auto()
    UNDEFINED = auto()


@dataclass(slots=True)
class Sample:
    place: Place
    outcome: Outcome
    score: arb = INFINITY
    margin: arb = NAN


class Landscape:
    """The score is the goal's margin over `scale`, a term that is not negative. It is negative where the goal fails."""

    def __init__(self, chart: Chart, goal: Relation, scale: Term = UNIT) -> None:
        self.chart, self.goal = chart, goal
        self._strict = goal.op in ("<", ">", "!=")
        self._program = Program([margin(goal), scale])
        self.slack = INFINITY

    def at(self, picks: Sequence[Pick], loose: bool = False) -> Sample:
        """The sample there, taken again with more bits if cancellation ate too many."""
        sample = self._sample(self.chart.locate(picks, loose))
        if sample.outcome is not Outcome.OUTSIDE and sample.margin.rel_accuracy_bits() < ctx.prec // 2:
            with ctx.workprec(4 * ctx.prec):
                sample = self._sample(self.chart.locate(sample.place.picks))
        if sample.margin < self.slack:
            self.slack = sample.margin.mid()
        return sample

    def _sample(self, place: Place) -> Sample:
        if place.excess is not None:
            return Sample(place, Outcome.OUTSIDE, (OUTSIDE_SCORE + place.excess).mid())
        try:
            gap, scale = self._program(place.values)
        except Undefined:
            return Sample(place, Outcome.UNDEFINED)
        if gap.contains(ZERO):
            tied = gap.rad() < arb(2) ** (-ctx.prec // 2) and meets(gap, "==")
            return (
                Sample(place, Outcome.TIE, INFINITY, ZERO if gap.is_zero() else gap)
                if tied
                else Sample(place, Outcome.UNCLEAR)
            )
        ratio = (gap / scale).asinh()
        score = ratio.mid().min(OUTSIDE_SCORE).mid() if ratio != ZERO else INFINITY
        return Sample(place, Outcome.HOLDS if gap > ZERO else Outcome.BROKEN, score, gap)

    def fails(self, sample: Sample) -> bool:
        return sample.outcome in (Outcome.BROKEN, Outcome.UNDEFINED) or (self._strict and sample.outcome is Outcome.TIE)

    def descend(
        self, start: Sample, pinned: int = 0, tolerance: float = 1e-4, steps: int = 80, enough: bool = True
    ) -> Generator[None, None, Sample]:
        """The best sample near `start` with the same first `pinned` picks. A broken one is `enough` to stop at."""
        fixed, best = start.place.picks[:pinned], start

        def objective(point: Point) -> arb:
            nonlocal best
            sample = self.at([*fixed, *point])
            if sample.score < best.score or (sample.outcome is Outcome.BROKEN and best.outcome is not Outcome.BROKEN):
                best = sample
            return sample.score

        coarse = [index for index, axis in enumerate(self.chart.axes[pinned:]) if axis.integer]
        for _ in descend(objective, start.place.coordinates()[pinned:], tolerance, steps, coarse):
            if enough and best.outcome is Outcome.BROKEN:
                break
            yield
        return best


def margin(goal: Relation) -> Term:
    """A term that is negative where the goal fails, and zero where its sides tie."""
    difference = goal.left - goal.right if goal.op in (">", ">=") else goal.right - goal.left
    if goal.op == "!=":
        return call("mul", difference, difference)
    return -call("abs", difference) if goal.op == "==" else difference


def scales(goal: Relation) -> list[Term]:
    """Units to measure the margin in.

    A tight inequality has no margin at many points where it is in no danger, and descent is drawn to those. Over its
    sensitivity to a constant, the margin says how far that constant is from sharp, and is least at the extremal point.
    """
    difference = goal.right - goal.left
    parts = [call("abs", part) for part in summands(difference) if part != NAUGHT]
    numbers = [node for node in difference.subterms() if node.op in ("num", "e", "pi") and node != NAUGHT]
    exponents = {id(node.args[1]) for node in difference.subterms() if node.op == "pow"}
    suspects = sorted(
        (node for node in numbers if id(node) not in exponents), key=lambda node: (-size(node), node == UNIT)
    )
    sensitivities = [call("abs", _nudged(difference, node) - difference) * 2**64 for node in suspects[:5]]
    singles = sorted(parts, key=size, reverse=True)[:4] if len(parts) > 1 else []
    return [total(parts) if len(parts) > 1 else UNIT, *sensitivities[:1], UNIT, *singles, *sensitivities[1:]]


def _nudged(term: Term, target: Term) -> Term:
    if term is target:
        return term * Fraction(2**64 + 1, 2**64)
    args = tuple(_nudged(arg, target) for arg in term.args)
    return term if all(new is old for new, old in zip(args, term.args, strict=True)) else Term(term.op, args)
