"""What would mend a claim that did not stand: a range for one variable, a sign, or a condition that it needs.

Variants are guessed from a cloud of points at which the claim holds or fails. Only those that get proved are kept.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, islice, pairwise, permutations
from time import monotonic

from flint import arb, ctx

from ..kernel.claims import Claim, Relation
from ..kernel.terms import Term, var
from ..result import Result
from .witness.balls import Program, Undefined, ball, fraction, nearest_integer, value_of
from .witness.chart import Atlas, Pick, meets
from .witness.definedness import conditions
from .witness.isolate import ABOVE, BELOW, isolate
from .witness.landscape import PRECISION, Landscape, Outcome, Sample
from .witness.laws import Laws
from .witness.numerals import near, recognised, written
from .witness.points import Hunt
from .witness.ranges import Ranges
from .witness.tidy import NAUGHT, UNIT, size, tidy

Extra = tuple[Relation, ...]  # hypotheses to add
MOST_MENDS, MOST_TRIES, MOST_VARIABLES, LONGEST = 2, 6, 8, 400
RETREATS = (0.06, 0.15, 0.3, 0.6)  # how far an end may give way to be simple; it grows each time a guess fails
FEWEST_KEPT = 3  # points of the cloud; a variant that keeps fewer is about a corner of the domain


def mends(result: Result, decide: Callable[[Claim, float], Result], seconds: float) -> tuple[Result, ...]:
    """Proved variants of the result's claim, each with a point of its domain. `decide` takes a claim and a timeout."""
    claim, deadline = result.claim, monotonic() + seconds
    terms = [side for relation in (claim.goal, *claim.given) for side in (relation.left, relation.right)]
    if result.verdict in ("proved", "vacuous") or claim.constant or seconds <= 0:
        return ()
    if not 0 < len(claim.variables) <= MOST_VARIABLES or sum(map(size, terms)) > LONGEST:
        return ()
    with ctx.workprec(PRECISION):
        cloud = _Cloud(claim)
    found: list[Result] = []
    tried: set[Extra] = set()
    while len(found) < MOST_MENDS and len(tried) < MOST_TRIES and monotonic() < deadline:
        with ctx.workprec(PRECISION):
            cloud.learn(result)
            taken = {name for mend in found for name in _added(claim, mend.claim)}
            fresh = (extra for extra in cloud.guesses() if extra not in tried)
            extra = next((extra for extra in fresh if all(taken.isdisjoint(new.variables) for new in extra)), None)
        if extra is None:
            break
        tried.add(extra)
        result = decide(_narrowed(claim, extra), min(seconds / 2, max(deadline - monotonic(), 0)))
        if result.judgement and result.verdict == "proved" and result.judgement.certificate.witness:
            found.append(result)
    return tuple(found)


def _added(claim: Claim, variant: Claim) -> set[str]:
    return {name for new in variant.given if new not in claim.given for name in new.variables}


def _narrowed(claim: Claim, extra: Extra) -> Claim:
    """The claim with the extra hypotheses, and without the bounds that they tighten."""
    ranges = Ranges(extra)
    return replace(claim, given=(*(old for old in claim.given if not ranges.shows(old)), *extra))


class _Cloud:
    """Points at which the claim holds or fails; for a moment claim, laws on two atoms. A rate has neither."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.ranges = claim, Ranges(claim.given)
        self.laws = Laws(claim, 2) if claim.random & claim.variables else None
        self.good: list[Sample] = []
        self.bad: list[Sample] = []
        self.setbacks = 0
        if claim.kind == "rate":
            return
        scalar = self.laws.claim if self.laws else claim
        hunt = Hunt(Atlas(scalar, self.laws.weights if self.laws else ()), scalar.goal)
        chart = hunt.atlas[0]
        self.landscape = Landscape(chart, scalar.goal)
        for picks in chain(islice(hunt.simple(chart), 30), hunt.batch(chart, 0)):
            self._file(self.landscape.at(picks, loose=True))

    def _file(self, sample: Sample) -> None:
        if self.landscape.fails(sample):
            self.bad.append(sample)
        elif sample.outcome in (Outcome.HOLDS, Outcome.TIE):
            self.good.append(sample)

    def learn(self, result: Result) -> None:
        """Add the witness against the claim or a variant."""
        self.setbacks += result.claim is not self.claim and result.verdict != "proved"
        witness = result.judgement.certificate.witness if result.judgement else None
        if witness and result.verdict in ("refuted", "undefined") and self.claim.kind != "rate":
            values = self.laws.point(witness) if self.laws else witness.values
            if values:
                self._file(self.landscape.at([values[axis.name] for axis in self.landscape.chart.axes]))

    def guesses(self) -> Iterator[Extra]:
        """Those that shut out every failure, starting with the one that gives up least."""
        if not self.bad:
            yield from chain(self._signs(), self._cuts())
            return
        guesses = dict.fromkeys(chain(self._signs(), self._cuts(), self._ranges(), self._conditions()))
        kept = {extra: self._count(extra, self.good) for extra in guesses if not self._count(extra, self.bad)}
        yield from sorted((extra for extra in kept if kept[extra] >= FEWEST_KEPT), key=lambda extra: -kept[extra])

    def _count(self, extra: Extra, samples: Sequence[Sample]) -> int:
        """How many samples meet the hypotheses. Those that agree on the variables concerned count once."""
        relations = [one for new in extra for one in (self.laws.instances(new) if self.laws else [new])]
        program = Program([relation.left - relation.right for relation in relations])
        names, inside = sorted({name for relation in relations for name in relation.variables}), set()
        for sample in samples:
            try:
                gaps = program(sample.place.values)
            except Undefined:
                continue
            if all(meets(gap, relation.op) for gap, relation in zip(gaps, relations, strict=True)):
                inside.add(tuple(float(sample.place.values[name]) for name in names))
        return len(inside)

    def _divides(self, relation: Relation) -> bool:
        """Whether it is new, and leaves more than an end point."""
        strict = Relation(relation.left, relation.op[0], relation.right)
        return not self.ranges.shows(relation) and not self.ranges.shows(strict.negated())

    def _signs(self) -> Iterator[Extra]:
        for op in (">=", ">", "<=", "<"):
            signs = [Relation(var(name), op, NAUGHT) for name in sorted(self.claim.variables)]
            signs = [sign for sign in signs if self._divides(sign)]
            yield from zip(signs)
            if len(signs) > 1:
                yield tuple(signs)

    def _cuts(self) -> Iterator[Extra]:
        """Compare the variables with 1 and with each other."""
        names = [var(name) for name in sorted(self.claim.goal.variables)]
        cuts = [Relation(name, op, UNIT) for name in names for op in ("<=", ">=")]
        if self.bad or self.claim.kind == "rate":
            cuts += [Relation(small, "<=", large) for small, large in permutations(names, 2)]
        for cut in filter(self._divides, cuts):
            if Relation(cut.right, ">=", cut.left) not in self.claim.given and cut not in self.claim.given:
                yield (cut,)

    def _conditions(self) -> Iterator[Extra]:
        """Whatever the goal needs to be defined, and lacks at some point."""
        gaps = [sample for sample in self.bad if sample.outcome is Outcome.UNDEFINED]
        needs: list[Relation] = []
        for need, case in conditions([self.claim.goal.left, self.claim.goal.right]):
            broken = (*needs, need.negated())
            if not case and self._count(broken, gaps):
                needs.append(self._plainly(need))
        if needs:
            yield tuple(needs)

    def _plainly(self, need: Relation) -> Relation:
        """`x - 1 != 0` as `x != 1`."""
        averages = any(node.op in ("E", "Var") for node in need.left.subterms())
        for name in () if averages else sorted(need.variables):
            bounds = isolate(need, name, self.ranges) or []
            if len(bounds) == 1 and bounds[0].direction in (ABOVE, BELOW):
                end = tidy(bounds[0].value)
                op = need.op if bounds[0].direction is ABOVE else need.op.replace(">", "<")
                if not end.variables:
                    return Relation(var(name), op, written(end))
        return need

    def _ranges(self) -> Iterator[Extra]:
        """For each variable, the two stretches between failures that hold the most good points."""
        for index, axis in enumerate(self.landscape.chart.axes):
            if axis.name not in self.claim.variables:
                continue
            marks = [(sample.place.values[axis.name].mid(), False, sample) for sample in self.bad]
            marks += [(sample.place.values[axis.name].mid(), True, sample) for sample in self.good]
            marks.sort(key=lambda mark: mark[:2])
            walls = [-1, *(at for at, mark in enumerate(marks) if not mark[1]), len(marks)]
            for low, high in sorted(pairwise(walls), key=lambda pair: pair[0] - pair[1])[:2]:
                if high - low > FEWEST_KEPT:
                    ends = [
                        (low, marks[low + 1 + (high - low) // 4][0], ">"),
                        (high, marks[high - 1 - (high - low) // 4][0], "<"),
                    ]
                    yield tuple(
                        self._end(index, marks[at][2], inside, op) for at, inside, op in ends if 0 <= at < len(marks)
                    )

    def _end(self, index: int, failure: Sample, inside: arb, op: str) -> Relation:
        """A simple bound that shuts out the failure. It is found by moving the failure along one axis."""
        axis, picks = self.landscape.chart.axes[index], failure.place.picks

        def fails(pick: Pick) -> bool:
            return self.landscape.fails(self.landscape.at([*picks[:index], pick, *picks[index + 1 :]]))

        span, edge = failure.place.spans[index], failure.place.values[axis.name]
        outer, inner = edge.asinh().mid(), inside.asinh().mid()
        for _ in range(50):
            middle = ((outer + inner) / 2).mid()
            if fails(coordinate := span.coordinate(middle.sinh())):
                outer, edge = middle, span.at(coordinate)
            else:
                inner = middle
        if axis.integer and abs(edge) < 1e15:
            return Relation(
                var(axis.name), op + "=", written(fraction(nearest_integer(edge)) + (1 if op == ">" else -1))
            )
        for candidate in () if self.setbacks else recognised(edge):
            if abs(edge) < 1e30 and size(written(candidate)) < 8:
                return Relation(var(axis.name), op if fails(candidate) else op + "=", written(candidate))
        room = (abs(edge) * RETREATS[min(self.setbacks, len(RETREATS) - 1)]).min(abs(inside - edge))
        return Relation(var(axis.name), op + "=", _round(edge, op, room))


def _round(edge: arb, op: str, room: arb) -> Term:
    """The simplest number that is `op` the edge, and within `room` of it."""
    for candidate in near(edge):
        value = ball(candidate) if isinstance(candidate, Fraction) else value_of(candidate)
        recurring = isinstance(candidate, Fraction) and candidate.denominator > 4 and 10**90 % candidate.denominator
        if not recurring and meets(value - edge, op) and abs(value - edge) < room:
            break
    if isinstance(candidate, Fraction) and 4 < candidate.denominator <= 10**6:
        decimal = Term("num", value=abs(candidate))
        return decimal if candidate > 0 else -decimal
    return written(candidate)
