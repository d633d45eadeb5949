"""Turns a numeric point at which a goal fails, or all but ties, into a simple exact one."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from fractions import Fraction
from itertools import chain, islice

from flint import arb

from ...kernel.terms import Term
from .balls import ZERO, ball
from .chart import Pick, Place
from .landscape import Landscape, Outcome, Sample
from .numerals import PLAINEST, near, recognised, written
from .tidy import rational, size, tidy

Values = dict[str, Term]
TOUCHING = 1e-28
SHORT = 7  # the size of a value that needs no more work, such as 13/50


def exact(landscape: Landscape, sample: Sample) -> Values | None:
    """Exact values at which the goal fails as it does at the sample. Each is the simplest that leaves it so."""
    values: Values = {}
    for _ in range(2):  # The second pass finds the room that the first one made.
        values = {}
        for index, axis in enumerate(landscape.chart.axes):
            for pick, term in _candidates(sample.place, index, values):
                trial = landscape.at(_with(sample.place.picks, index, pick))
                if landscape.fails(trial) and (trial.outcome is sample.outcome or sample.outcome is Outcome.TIE):
                    sample, values[axis.name] = trial, term
                    break
            else:
                return None
    return landscape.chart.with_solved(values)


def _with(picks: list[Pick], index: int, pick: Pick) -> list[Pick]:
    return [*picks[:index], pick, *picks[index + 1 :]]


def _candidates(place: Place, index: int, earlier: Values) -> Iterator[tuple[Pick, Term]]:
    """Simple numbers, with the present value in its place among them if that is exact already."""
    pick, span, value = place.picks[index], place.spans[index], list(place.values.values())[index]
    present = None
    if not isinstance(pick, arb):
        present = written(pick)
    elif not pick.is_finite() and (end := span.low if pick < ZERO else span.high) and not end.bound.strict:
        present = tidy(end.bound.value.substitute(earlier))
        if (ratio := rational(present)) is not None:
            present = written(ratio)
    for count, candidate in enumerate(near(value)):
        if isinstance(candidate, Term) or span.holds(ball(candidate)):
            term = written(candidate)
            if present and count >= len(PLAINEST) and size(term) >= size(present):
                break
            yield candidate, term
    if present:
        yield pick, present


def is_short(values: Values) -> bool:
    return all(size(value) <= SHORT for value in values.values())


def touches(sample: Sample) -> bool:
    return sample.outcome is Outcome.TIE or (sample.outcome is Outcome.HOLDS and sample.score < TOUCHING)


def pinned(landscape: Landscape, sample: Sample) -> Generator[None, None, Sample]:
    """Slide along the set where the goal fails or ties, to a point of it with closed forms.

    Each variable in turn is pinned at a closed form, and the later ones descend to make up for it.
    """
    broken = sample.outcome is Outcome.BROKEN
    goal = landscape.goal
    nodes = chain(goal.left.subterms(), goal.right.subterms())
    constants = list(dict.fromkeys(node for node in nodes if not node.variables and rational(node) is None))[:8]
    axes = landscape.chart.axes
    for index, axis in enumerate(axes):
        pick, span, value = sample.place.picks[index], sample.place.spans[index], sample.place.values[axis.name]
        plain = [number for number in PLAINEST if span.holds(ball(number))][:3]
        rounded = islice(near(value), len(PLAINEST), len(PLAINEST) + 1)
        guesses: list[Fraction | Term] = [*plain, *rounded] if broken else [*recognised(value, constants), *plain]
        at_end = isinstance(pick, arb) and not pick.is_finite()
        for guess in guesses:
            trial = landscape.at(_with(sample.place.picks, index, guess))
            if not landscape.fails(trial) and not touches(trial) and index + 1 < len(axes):
                trial = yield from landscape.descend(trial, pinned=index + 1)
            if trial.outcome is Outcome.BROKEN or (not broken and touches(trial)):
                sample, broken = trial, trial.outcome is Outcome.BROKEN
                break
        else:
            if not (broken or at_end):
                break
    return sample
