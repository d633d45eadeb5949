"""Turns a numeric point at which a goal fails, or all but ties, into a simple exact one."""

from collections.abc import Generator, Iterator
from fractions import Fraction
from itertools import chain

from flint import arb

from ...kernel.terms import Term
from .balls import ZERO, ball
from .chart import FAR, Pick, Place
from .landscape import Landscape, Outcome, Sample
from .numerals import PLAINEST, decades, near, recognised, written
from .tidy import rational, size, tidy

Values = dict[str, Term]
TOUCHING = 1e-28
REACHES = (0, 1, 2, 3, 5, 7, 10, 14, 20, 30, 50, 100, 300, 10**3, 3 * 10**3, 10**4, 10**5)
MOST_PINNED = 8
SHORT = 7  # the size of a value that needs no more work, such as 13/50


def simplest(landscape: Landscape, sample: Sample) -> Generator[None, None, list[Values]]:
    """Exact points at which the goal fails, found from a sample at which it does. The shortest comes first."""
    found = [(yield from _exact(landscape, sample))]

    def unfinished() -> bool:
        return not any(
            values is not None and all(_length(value) <= SHORT for value in values.values()) for values in found
        )

    if sample.outcome is not Outcome.TIE and unfinished():
        sample = _inward(landscape, sample)
        found.append((yield from _exact(landscape, sample)))
    if sample.outcome is Outcome.BROKEN and unfinished() and 1 < len(landscape.chart.axes) <= MOST_PINNED:
        sample = yield from pinned(landscape, sample)
        found.append((yield from _exact(landscape, _inward(landscape, sample))))
    points = [values for values in found if values is not None]
    return sorted(points, key=lambda values: sum(map(_length, values.values())))


def _length(value: Term) -> int:
    """Its size with the powers of ten written out."""
    return size(tidy(value))


def _inward(landscape: Landscape, sample: Sample) -> Sample:
    """Pull extreme coordinates towards the middle, first together and then singly, while the goal still fails."""
    count = len(sample.place.picks)
    for group in (range(count), *([index] for index in range(count)), range(count)):
        place = sample.place
        extremes = {
            index: coordinate if coordinate.is_finite() else FAR * coordinate.sgn()
            for index, coordinate in enumerate(place.coordinates())
            if index in group and abs(coordinate) > 3 and not place.spans[index].reached(coordinate)
        }
        farthest = max(map(abs, extremes.values()), default=ZERO)
        for share in (reach / farthest for reach in REACHES if reach < farthest):
            picks = [
                (extremes[index] * share).mid() if index in extremes else pick for index, pick in enumerate(place.picks)
            ]
            if (trial := landscape.at(picks)).outcome is sample.outcome:
                sample = trial
                break
    return sample


def _exact(landscape: Landscape, sample: Sample) -> Generator[None, None, Values | None]:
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
            yield
    return {name: written(value) for name, value in landscape.chart.with_solved(values).items()}


def _with(picks: list[Pick], index: int, pick: Pick) -> list[Pick]:
    return [*picks[:index], pick, *picks[index + 1 :]]


def _candidates(place: Place, index: int, earlier: Values) -> Iterator[tuple[Pick, Term]]:
    """Simple numbers, with the present value in its place among them if that is exact already."""
    pick, span, value = place.picks[index], place.spans[index], list(place.values.values())[index]
    present = None
    if not isinstance(pick, arb):
        present = written(pick)
    elif end := span.reached(pick):
        present = written(tidy(end.bound.value.substitute(earlier)))
    for count, candidate in enumerate(near(value)):
        if isinstance(candidate, Term) or span.holds(ball(candidate)):
            term = written(candidate)
            if present and count >= len(PLAINEST) and _length(term) >= _length(present):
                break
            yield candidate, term
    if present:
        yield pick, present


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
        outward = [power if value > 0 else -power for power in decades(abs(value).log())] if value != 0 else []
        rough = [number for number in outward[:4] if span.holds(ball(number)) and number not in plain]
        guesses: list[Fraction | Term] = [*plain, *rough] if broken else [*recognised(value, constants), *plain]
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
