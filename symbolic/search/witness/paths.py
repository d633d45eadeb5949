"""Hunts for a path along which left/right is unbounded.

On each axis of a chart, a path either stays put or has the coordinate log(t^a * log(t)^b * log(log(t))^c).
"""

import math
from collections.abc import Generator, Iterator, Sequence
from fractions import Fraction
from itertools import chain, combinations, pairwise
from random import Random

from flint import arb, ctx

from ...kernel.claims import Relation
from ...kernel.terms import Term, call, number, var
from .balls import ZERO, ball
from .chart import HIGH, LOW, Atlas, Chart, Pick, Span
from .faces import halves
from .landscape import Landscape, Outcome, Sample
from .optimise import Point, descend
from .points import Finds
from .simplest import Values
from .tidy import UNIT, is_integer, tidy

Exponents = tuple[Fraction, ...]
Move = Exponents | arb  # an arb is a coordinate that stays put
Path = Sequence[Move]
T = var("t")
SCALES = (T, call("log", T), call("log", call("log", T)))
# Values of log(t). The first are late enough to tell t^0.001 from log(t), and the second early enough for 1 - 1/t.
CLOCKS = ((10**5, 10**6, 10**7), (10, 40, 160))
ROUNDS, BATCH, MOST_CUTS = 40, 60, 12
DENOMINATORS = (1, 2, 3, 4, 6, 5, 8, 12, 15, 20, 24, 60, 1000)


def _exponents(*powers: int | str) -> Exponents:
    return tuple(map(Fraction, (*powers, 0, 0)[:3]))


UP, DOWN = _exponents(1), _exponents(-1)
MOVES = [UP, DOWN, _exponents(2), _exponents(-2), _exponents(0, 1), _exponents(0, -1)]
MOVES += map(_exponents, ("3", "-3", "1/2", "-1/2", "4", "6"))
MOVES += [_exponents(power, log) for power in (1, -1) for log in ("1", "-1", "1/2", "-1/2")]


class PathHunt:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self._random = Random(0)
        self._landscapes: dict[int, Landscape] = {}

    def _landscape(self, variant: int) -> Landscape:
        """The margin is log(right/left)."""
        if variant not in self._landscapes:
            goal = Relation(number(0), "<=", call("log", self._atlas.claim.goal.right / self._atlas.claim.goal.left))
            self._landscapes[variant] = Landscape(self._atlas[variant], goal)
        return self._landscapes[variant]

    def glance(self) -> Finds:
        """Move one variable at a time."""
        landscape = self._landscape(0)
        rest = _rest(landscape)
        for index in range(len(rest)):
            for move in (UP, DOWN):
                yield from self._offer(landscape, _with(rest, index, move))

    def pursue(self, rounds: range = range(ROUNDS)) -> Finds:
        for turn in rounds if self._landscape(0).chart.axes else ():
            landscape = self._landscape(turn // 2 % 4)
            rest = _rest(landscape)
            for _ in range(BATCH):
                share = self._random.choice((0.3, 0.6, 0.9))
                menu: list[Move] = [*MOVES[: self._random.choice((2, 4, 12, len(MOVES)))], LOW, HIGH]
                path = [self._random.choice(menu) if self._random.random() < share else move for move in rest]
                yield from self._offer(landscape, _closed(landscape, path))
            horizon = (300, 20000)[turn % 2]
            for guess in (yield from self._directions(landscape, horizon)):
                yield from self._offer(landscape, guess)

            if turn == 3:
                yield from self._halves()

    def _halves(self) -> Finds:
        """A path can only approach an end of its axis, so cut the domain where a part of the goal vanishes."""
        shows = self._atlas.ranges.shows
        cuts = [cut for cut in halves(self._atlas.claim.goal) if not shows(cut) and not shows(cut.negated())]
        pairs = [pair for pair in combinations(cuts[:MOST_CUTS], 2) if pair[0].left != pair[1].left]
        for chosen in [*zip(cuts[:MOST_CUTS]), *self._random.sample(pairs, min(len(pairs), MOST_CUTS))]:
            hunt = PathHunt(self._atlas.within(*chosen))
            yield from chain(hunt.glance(), hunt.pursue(range(1)))

    def _directions(self, landscape: Landscape, horizon: int) -> Generator[None, None, Iterator[Path]]:
        """Maximise left/right with coordinates up to `horizon`, and guess at paths through the best point."""

        def spread(point: Point) -> list[arb]:
            return [(horizon * (place / 4).tanh()).mid() for place in point]

        def score(point: Point) -> arb:
            return landscape.at(spread(point)).score

        starts = [[arb(self._random.gauss(0, 2)) for _ in landscape.chart.axes] for _ in range(8)]
        point, value = yield from descend(score, min(starts, key=score), steps=50)
        return _through(landscape, [float(place) for place in spread(point)]) if value < -1 else iter(())

    def _offer(self, landscape: Landscape, path: Path) -> Finds:
        if _escapes(landscape, path):
            path = _simplified(landscape, path)
            if late := _escapes(landscape, path):
                yield (values := _written(landscape.chart, path, late))
                if any(node.op in ("floor", "ceil") for node in landscape.goal.right.subterms()):
                    # At powers of two, the roundings of a doubling trick are exact.
                    yield {name: value.substitute({"t": number(2) ** T}) for name, value in values.items()}
        yield None


def _with(path: Path, index: int, move: Move) -> Path:
    return [*path[:index], move, *path[index + 1 :]]


def _is_reached(span: Span, move: arb) -> bool:
    return move.is_finite() or span.reached(move) is not None


def _rest(landscape: Landscape) -> list[arb]:
    """Each variable at a fixed end of its range, if it has one other than zero."""
    spans = landscape.chart.locate([ZERO] * len(landscape.chart.axes)).spans
    ends = [((LOW, span.low), (HIGH, span.high)) for span in spans]
    return [
        next((move for move, end in pair if end and not end.bound.strict and end.value != 0), ZERO) for pair in ends
    ]


def _closed(landscape: Landscape, path: Path) -> Path:
    """Approach the ends that cannot be reached."""
    spans = landscape.chart.locate([ZERO] * len(path)).spans
    return [
        move if isinstance(move, tuple) or _is_reached(span, move) else UP if move > ZERO else DOWN
        for move, span in zip(path, spans, strict=True)
    ]


def _picks(path: Path, clock: int) -> list[Pick]:
    logs = (arb(clock), arb(math.log(clock)), arb(math.log(math.log(clock))))
    return [
        sum((ball(power) * log for power, log in zip(move, logs, strict=True) if power), ZERO).mid()
        if isinstance(move, tuple)
        else move
        for move in path
    ]


def _escapes(landscape: Landscape, path: Path) -> Sample | None:
    """A late sample of the path, if left/right keeps up its growth."""
    for clocks in CLOCKS:
        samples = []
        for clock in clocks:
            with ctx.workprec(ctx.prec * (1 if clocks is CLOCKS[0] else 2)):
                samples.append(landscape.at(_picks(path, clock)))
            if samples[-1].outcome not in (Outcome.HOLDS, Outcome.BROKEN, Outcome.TIE):
                break
            if len(samples) > 1 and not samples[-2].margin - samples[-1].margin > 1e-3:
                return None
        else:
            early, late = (before.margin - after.margin for before, after in pairwise(samples))
            return samples[-1] if late > 0.6 * early else None
    return None


def _through(landscape: Landscape, point: list[float]) -> Iterator[Path]:
    """Paths with small rational exponents that pass near a point far out."""
    rest = _rest(landscape)
    kept = list(point)
    reached = landscape.at([arb(place) for place in point]).margin
    moves: list[Pick] = [arb(place) for place in point]
    fixed = {}
    for index in range(len(point)):  # A variable that has drifted without any gain goes back to rest.
        for move in (rest[index], LOW, HIGH):
            trial = landscape.at([*moves[:index], move, *moves[index + 1 :]])
            if _is_reached(trial.place.spans[index], move) and trial.margin < reached + 2 + abs(reached) / 50:
                moves[index], fixed[index], kept[index] = move, move, 0
                break
    clock = max(*map(abs, kept), 20)
    for denominator in DENOMINATORS:
        powers = [Fraction(round(place / clock * denominator), denominator) for place in kept]
        left = [(place - power * clock) / math.log(clock) for place, power in zip(kept, powers, strict=True)]
        for fineness in (0, 1, 2, 12):
            logs = [Fraction(round(place * fineness), fineness or 1) for place in left]
            if max(map(abs, logs)) < 12:
                exponents = [(power, log, Fraction(0)) for power, log in zip(powers, logs, strict=True)]
                yield [fixed.get(index, move if any(move) else ZERO) for index, move in enumerate(exponents)]


def _simplified(landscape: Landscape, path: Path) -> Path:
    """Bring variables to rest, drop logarithms and clear denominators, as far as the path still escapes."""
    for index, still in enumerate(_rest(landscape)):
        move = path[index]
        options: list[Move] = [still]
        if isinstance(move, tuple):
            options += [LOW, HIGH, ZERO, UP, DOWN, _exponents(round(move[0])), (move[0], Fraction(0), Fraction(0))]
        for option in options:
            trial = _closed(
                landscape, _with(path, index, option if not isinstance(option, tuple) or any(option) else ZERO)
            )
            if _escapes(landscape, trial):
                path = trial
                break
    common = math.lcm(*(move[0].denominator for move in path if isinstance(move, tuple)))
    whole = [(move[0] * common, *move[1:]) if isinstance(move, tuple) else move for move in path]
    return whole if common <= 60 and _escapes(landscape, whole) else path


def _written(chart: Chart, path: Path, late: Sample) -> Values:
    values: Values = {}
    for axis, move, span in zip(chart.axes, path, late.place.spans, strict=True):
        low, high = (end and end.bound.value.substitute(values) for end in (span.low, span.high))
        value = _whole(tidy(_position(low, high, span.relative, move)))
        if axis.integer:
            value = _whole(tidy(call("ceil" if low else "floor", value)))
        values[axis.name] = tidy(value)
    return chart.with_solved(values)


def _position(low: Term | None, high: Term | None, relative: bool, move: Move) -> Term:
    """The leading terms of `Span.at`."""
    if not isinstance(move, tuple):
        if not move.is_finite() and (end := low if move < ZERO else high):
            return end
        if low and high:
            return (low + high) / 2
        return (low * 2 if relative else low + 1) if low else high - 1 if high else number(0)
    odds = call("mul", *(scale**power for scale, power in zip(SCALES, move, strict=True)))
    rising = move > _exponents(0)
    if low and high:
        return high - (high - low) / odds if rising else low + (high - low) * odds
    if low:
        return low * (odds if rising else odds + 1) if relative else low + odds
    return high - UNIT / odds if high else odds if rising else -UNIT / odds


def _whole(term: Term) -> Term:
    """Drop the roundings of what is an integer anyway."""
    term = Term(term.op, tuple(map(_whole, term.args))) if term.args else term
    return term.args[0] if term.op in ("floor", "ceil") and is_integer(term.args[0], {"t"}) else term
