"""Hunts for a point at which a scalar claim fails: first among simple numbers, then by descent from many starts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, product
from random import Random

from flint import arb, ctx

from ...kernel.claims import Claim, Relation
from ...kernel.terms import Term, call, number, var
from .balls import INFINITY, ZERO, is_moderate
from .chart import HIGH, LOW, Atlas, Axis, Chart, Pick, Place
from .faces import faces
from .landscape import Landscape, Outcome, Sample, scales
from .numerals import PLAINEST, written
from .optimise import finish
from .simplest import Values, pinned, simplest, touches
from .tidy import rational

# A hunt yields exact values for the kernel to judge, and None whenever it can be paused.
Finds = Iterator[Values | None]
ROUNDS, GLANCE, BATCH, MOST_FACES = 60, 40, 120, 10
SPREADS = (1, 1, 2, 2, 4, 8, 20, 60)
REMOTE = [call("exp", written(Fraction(sign * 10**power))) for power in (3, 5, 10, 100) for sign in (1, -1)]


class Hunt:
    def __init__(self, atlas: Atlas, goal: Relation) -> None:
        self.atlas, self.goal = atlas, goal
        self._random = Random(0)
        self._landscapes: dict[tuple[int, int], Landscape] = {}

    @property
    def slack(self) -> arb:
        return min((landscape.slack for landscape in self._landscapes.values()), default=INFINITY)

    def glance(self, count: int = GLANCE) -> Finds:
        """Try the simplest points."""
        landscape = self._landscape(0, -1)
        for picks in islice(self.simple(landscape.chart), count):
            yield from self._offer(landscape, landscape.at(picks, loose=True))

    def pursue(self, rounds: range = range(ROUNDS)) -> Finds:
        """Each round samples the domain and descends from the best samples, in another chart or at another scale."""
        for turn in rounds if self.atlas.claim.variables else ():
            variant = turn // 2 % 6
            landscape = self._landscape(variant, turn % len(self._scales))
            samples = []
            for picks in self.batch(landscape.chart, turn):
                samples.append(landscape.at(picks, loose=True))
                yield from self._offer(landscape, samples[-1])
            for start in _starts(samples, turn):
                end = yield from landscape.descend(start)
                if end.outcome is not Outcome.BROKEN and touches(end) and self._may_touch:
                    end = yield from pinned(landscape, end)
                yield from self._offer(landscape, end)
            if turn == 3:
                yield from self._faces()

    @cached_property
    def _scales(self) -> list[Term]:
        return scales(self.goal)

    @property
    def _may_touch(self) -> bool:
        return self.goal.op in ("<", ">", "!=")

    @cached_property
    def _numbers(self) -> list[Fraction]:
        """The numbers that the claim mentions."""
        relations = (self.goal, *self.atlas.claim.given)
        nodes = (node for relation in relations for side in (relation.left, relation.right) for node in side.subterms())
        return list(dict.fromkeys(value for node in nodes if (value := rational(node))))

    def _landscape(self, variant: int, scale: int) -> Landscape:
        if (variant, scale) not in self._landscapes:
            unit = self._scales[scale : scale + 1] if scale >= 0 else []
            self._landscapes[variant, scale] = Landscape(self.atlas[variant], self.goal, *unit)
        return self._landscapes[variant, scale]

    def _offer(self, landscape: Landscape, sample: Sample) -> Finds:
        """Yield exact values if the sample is a failure, and stays one under a closer look."""
        if sample.outcome is Outcome.TIE and not all(map(is_moderate, sample.place.values.values())):
            sample = replace(sample, outcome=Outcome.UNCLEAR)  # So far out, the sides only seem to be equal.
        if landscape.fails(sample) and sample.outcome is not Outcome.BROKEN:
            with ctx.workprec(8 * ctx.prec):
                sample = landscape.at(sample.place.picks)
        if landscape.fails(sample):
            yield from (yield from simplest(landscape, sample))
        yield None

    def _faces(self) -> Finds:
        """Hunt on each face whose equation can be solved for a variable."""
        claim = self.atlas.claim
        whole = "_" + "_".join(sorted(claim.variables))
        for face, name in islice(faces(self.goal, claim.given, var(whole)), MOST_FACES):
            narrowed = replace(claim.assuming(face), integers=claim.integers | {whole})
            hunt = Hunt(Atlas(narrowed, [*self.atlas.preferred, *filter(None, [name])]), self.goal)
            if len(hunt.atlas[0].solved) > len(self.atlas[0].solved):
                for values in chain(hunt.glance(), hunt.pursue(range(2))):
                    yield values and {name: values[name] for name in sorted(claim.variables)}
            yield None

    def simple(self, chart: Chart) -> Iterator[Sequence[Pick]]:
        """Corners and small numbers: all their combinations if those are few, and otherwise a selection."""
        menus = [_menu(axis) for axis in chart.axes]
        if len(menus) < 3:
            places = sorted(product(*(range(len(menu)) for menu in menus)), key=lambda place: max(place, default=0))
            yield from ([menu[index] for menu, index in zip(menus, place, strict=True)] for place in places)
            return
        yield from ([pick] * len(menus) for pick in (Fraction(1), LOW, HIGH, Fraction(0), Fraction(1, 2), Fraction(2)))
        while True:
            yield [menu[int(len(menu) * self._random.random() ** 2)] for menu in menus]

    def batch(self, chart: Chart, turn: int) -> Iterator[Sequence[Pick]]:
        axes, random = chart.axes, self._random
        if not axes:
            yield []
            return
        if len(axes) == 1 and axes[0].integer:
            first = max(axes[0].range[0], -BATCH // 2)
            yield from ([Fraction(int(min(first, 1e300)) + turn * BATCH + step)] for step in range(BATCH))
        menus = [_menu(axis) for axis in axes]
        for _ in range(BATCH):
            spread, exactness = random.choice(SPREADS), random.choice((0, 0, 0.3, 0.7, 1))
            shared = random.choice(
                [*PLAINEST[:5], *self._numbers, Fraction(random.randint(1, 24), random.randint(1, 12))]
            )
            picks: list[Pick] = []
            for menu in menus:
                kind = random.random()
                if random.random() >= exactness:
                    picks.append(arb(random.gauss(0, spread)))
                elif kind < 0.55:
                    picks.append(random.choice(menu if kind < 0.3 else (LOW, HIGH)))
                elif kind < 0.97 or turn < 2:
                    offset = Fraction(random.choice((-1, 1)), 10 ** random.choice((1, 2, 4, 8, 16, 32)))
                    picks.append(shared + offset if kind > 0.8 else shared)
                else:
                    picks.append(random.choice(REMOTE))
            yield picks


def _starts(samples: list[Sample], turn: int) -> list[Sample]:
    """The best sample, which is often far out, and the best of a few that are central."""
    scored = [sample for sample in samples if sample.score.is_finite() and sample.place.picks]
    central = [sample for sample in scored if all(abs(place) < 4 for place in sample.place.coordinates())]
    groups = [central[: 4 if turn % 3 == 2 else None], scored[: 10 if turn % 2 else None]]
    return [min(group, key=lambda sample: sample.score) for group in groups if group]


def minimum(claim: Claim, objective: Term, rounds: int = 4) -> tuple[Chart, Place] | None:
    """The point of a scalar claim's domain at which a term is least, as far as descent from many starts can tell.

    The least value has about `ctx.prec / 2` good bits, and the point half as many. Infinite coordinates mark the ends.
    """
    hunt = Hunt(Atlas(claim), Relation(objective, ">=", number(0)))
    chart = hunt.atlas[0]
    landscape = Landscape(chart, hunt.goal)
    ends = []
    for turn in range(rounds):
        samples = [landscape.at(picks, loose=True) for picks in hunt.batch(chart, turn)]
        ends += [finish(landscape.descend(start, enough=False)) for start in _starts(samples, turn)]
    best = min(ends, key=lambda sample: sample.score, default=None)
    if best is None or best.outcome is Outcome.OUTSIDE:
        return None
    return chart, finish(landscape.descend(best, tolerance=2.0 ** -(ctx.prec // 2), steps=ctx.prec, enough=False)).place


def _menu(axis: Axis) -> list[Pick]:
    """The ends of an axis and the plain numbers on it, those that are exact first."""
    low, high = axis.range
    numbers = [
        value for value in PLAINEST if low < float(value) < high and not (axis.integer and value.denominator > 1)
    ]
    return [*numbers[:2], LOW, HIGH, ZERO, *numbers[2:]]
