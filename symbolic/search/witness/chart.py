"""A chart of a claim's domain: the variables in an order in which each is bounded by terms in the earlier ones.

An equation fixes one variable. Each other variable is an axis, with a coordinate that runs from -infinity at its lower
end to +infinity at its upper end. So the boundary of the domain is reached exactly, and approached on a log scale.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import NamedTuple

from flint import arb

from ...kernel.claims import Claim, Relation
from ...kernel.terms import Term, call, var
from .balls import INFINITY, NAN, ONE, ZERO, Program, Undefined, ball, ceil, floor, is_whole, nearest_integer, value_of
from .definedness import conditions
from .isolate import ABOVE, BELOW, Bound, isolate
from .ranges import Ranges
from .tidy import NAUGHT, size, tidy

# How a variable gets its value: an arb is a coordinate, and anything else is the value itself.
Pick = arb | Fraction | Term
LOW, HIGH = -INFINITY, INFINITY
FAR = arb(80)  # the coordinate that stands in for an end that is open or infinite
MOST_CONSEQUENCES, LONGEST_CONSEQUENCE = 6, 200


class End(NamedTuple):
    value: arb
    bound: Bound


class Span(NamedTuple):
    """The values open to a variable, once the earlier ones have theirs."""

    low: End | None
    high: End | None
    relative: bool  # distances from a lone lower end are measured in multiples of it

    def reached(self, coordinate: arb) -> End | None:
        """The closed end that an infinite coordinate stands for."""
        end = None if coordinate.is_finite() else self.low if coordinate < ZERO else self.high
        return end if end and not end.bound.strict else None

    def at(self, coordinate: arb) -> arb:
        low, high = self.low, self.high
        if not coordinate.is_finite():
            if end := self.reached(coordinate):
                return end.value
            coordinate = FAR * coordinate.sgn()
        if not low:
            return high.value - (-coordinate).exp() if high else 2 * coordinate.sinh()
        if high:
            return low.value + (high.value - low.value) / (ONE + (-coordinate).exp())
        return low.value + coordinate.exp() * (low.value if self.relative else ONE)

    def coordinate(self, value: arb) -> arb:
        """The inverse of `at`."""
        if not self.low and not self.high:
            return (value / 2).asinh().mid()
        below = value - self.low.value if self.low else ONE
        above = self.high.value - value if self.high else self.low.value if self.low and self.relative else ONE
        return LOW if not below > ZERO else HIGH if not above > ZERO else (below / above).log().mid()

    def holds(self, value: arb) -> bool:
        low, high = self.low, self.high
        if low and (not value > low.value if low.bound.strict else value < low.value):
            return False
        return not (high and (not value < high.value if high.bound.strict else value > high.value))


class Axis:
    def __init__(self, name: str, bounds: list[Bound], integer: bool, ranges: Ranges) -> None:
        self.name, self.integer, self.range = name, integer, ranges.of(var(name))
        self.bounds = [_rounded(bound) for bound in bounds] if integer else bounds
        self._programs = [Program([bound.value, bound.direction]) for bound in self.bounds]
        self._relative = any(bound.direction is ABOVE and ranges.of(bound.value)[0] > 0 for bound in self.bounds)

    def span(self, values: Mapping[str, arb]) -> Span:
        low = high = None
        for bound, program in zip(self.bounds, self._programs, strict=True):
            try:
                value, direction = program(values)
            except Undefined:
                continue  # as x >= log(y) does at y = 0, such a bound says all or nothing; the final check tells which
            if direction > ZERO and (not low or value > low.value):
                low = End(value, bound)
            elif direction < ZERO and (not high or value < high.value):
                high = End(value, bound)
        return Span(low, high, self._relative)


def _rounded(bound: Bound) -> Bound:
    """The same bound on an integer, with an end that is reached."""
    if bound.direction is ABOVE:
        return Bound(call("floor", bound.value) + 1 if bound.strict else call("ceil", bound.value), ABOVE, False)
    if bound.direction is BELOW:
        return Bound(call("ceil", bound.value) - 1 if bound.strict else call("floor", bound.value), BELOW, False)
    return bound


@dataclass(slots=True)
class Place:
    """Where some picks lead. `excess` is None inside the domain; outside, it says roughly how far."""

    picks: list[Pick]
    values: dict[str, arb]
    spans: list[Span]
    excess: arb | None

    def coordinates(self) -> list[arb]:
        return [
            pick if isinstance(pick, arb) else span.coordinate(value)
            for pick, span, value in zip(self.picks, self.spans, self.values.values(), strict=False)
        ]


class Chart:
    """Charts with another `variant` solve for other variables and follow other branches.

    Equations are solved for the `preferred` variables where they can be.
    """

    def __init__(self, claim: Claim, variant: int = 0, preferred: Sequence[str] = ()) -> None:
        self.ranges = Ranges(claim.given)
        self._variant, self._integers = variant, claim.integers
        self._solutions: dict[tuple[int, str], tuple[Relation, list[Bound] | None]] = {}
        names = sorted(claim.variables)
        if variant:
            Random(variant).shuffle(names)
        sides = [side for hypothesis in claim.given for side in (hypothesis.left, hypothesis.right)]
        needs = [need for need, case in conditions(sides) if not case and not self.ranges.shows(need)]
        pending = [*claim.given, *(need for need in needs if need.op != "==")]
        self.solved: list[tuple[str, Term]] = []
        pending = self._solve_equations(pending, names, preferred)
        self.axes = self._order([relation for relation in pending if relation.op not in ("==", "!=")], names)
        self._formulas = [(name, Program([formula])) for name, formula in self.solved]
        self._given = [relation for relation in claim.given if not self._enforces(relation)]
        self._check = Program([side for relation in self._given for side in (relation.left, relation.right)])

    def _isolate(self, relation: Relation, name: str) -> list[Bound] | None:
        key = (id(relation), name)
        if key not in self._solutions:  # The relation is kept so that its id stays its own.
            self._solutions[key] = relation, isolate(relation, name, self.ranges, self._variant)
        return self._solutions[key][1]

    def _solve_equations(self, pending: list[Relation], names: list[str], preferred: Sequence[str]) -> list[Relation]:
        while equations := [relation for relation in pending if relation.op == "=="]:
            equation = equations[0]
            pending = [relation for relation in pending if relation is not equation]
            alone = [side.name for side in (equation.left, equation.right) if side.op == "var" and not self._variant]
            order = sorted([*preferred, *alone, *names], key=self._integers.__contains__)
            for name in order:
                if name in equation.variables and (bounds := self._isolate(equation, name)):
                    formula = {name: bounds[0].value}
                    self.solved.insert(0, (name, bounds[0].value))
                    names.remove(name)
                    pending = [old.substitute(formula) if name in old.variables else old for old in pending]
                    break
        return pending

    def _order(self, pending: list[Relation], names: list[str]) -> list[Axis]:
        """Take out the variables, last first, as in Fourier-Motzkin elimination."""
        axes: list[Axis] = []
        about = {name: [relation for relation in pending if name in relation.variables] for name in names}
        costs: dict[str, tuple[int, ...]] = {}
        while about:
            for name in about.keys() - costs.keys():
                costs[name] = self._cost(name, about[name])
            name = min(reversed(about), key=costs.__getitem__)
            used = about.pop(name)
            bounds = [bound for relation in used for bound in self._isolate(relation, name) or ()]
            axes.insert(0, Axis(name, bounds, name in self._integers, self.ranges))
            implied = list(self._consequences(bounds))
            for other in about.keys() & set().union(*(relation.variables for relation in used)):
                kept = [relation for relation in about[other] if name not in relation.variables]
                about[other] = kept + [new for new in implied if other in new.variables and new not in kept]
                costs.pop(other, None)
        return axes

    def _cost(self, name: str, relations: list[Relation]) -> tuple[int, ...]:
        """Best is a variable that can be isolated everywhere, and has one bound on each side."""
        solutions = [self._isolate(relation, name) for relation in relations]
        bounds = [bound for solution in solutions for bound in solution or ()]
        lows, highs = (sum(bound.direction is way for bound in bounds) for way in (ABOVE, BELOW))
        shared = any(len(relation.variables) > 1 for relation in relations)
        unsolved = sum(
            not solution and len(old.variables) > 1 for solution, old in zip(solutions, relations, strict=True)
        )
        rivals = max(lows - 1, 0) + max(highs - 1, 0) if shared and self._variant % 3 != 2 else 0
        return unsolved, len(bounds) - lows - highs, name in self._integers, rivals

    def _consequences(self, bounds: list[Bound]) -> Iterable[Relation]:
        """What the earlier variables must meet to leave room between the bounds."""
        pairs = [(low, high) for low in bounds if low.direction is ABOVE for high in bounds if high.direction is BELOW]
        for low, high in [pair for pair in pairs if pair[0].value.variables | pair[1].value.variables][
            :MOST_CONSEQUENCES
        ]:
            room = high.value - low.value
            if size(room) < LONGEST_CONSEQUENCE:
                relation = Relation(tidy(room), ">" if low.strict or high.strict else ">=", NAUGHT)
                if len(relation.variables) == 1 or not self.ranges.shows(relation):
                    yield relation

    def _enforces(self, relation: Relation) -> bool:
        """Whether it compares an axis with a number, so that staying in the span is enough."""
        sides = {relation.left.op, relation.right.op}
        free = not any(name in relation.variables for name, _ in self.solved)
        return sides == {"var", "num"} and free and relation.op not in ("==", "!=")

    def locate(self, picks: Sequence[Pick], loose: bool = False) -> Place:
        """Follow the picks. If `loose`, a value that does not fit its span gives way to the middle of the span."""
        place = Place(list(picks), {}, [], None)
        values, excess = place.values, []
        for index, (axis, pick) in enumerate(zip(self.axes, picks, strict=True)):
            span = axis.span(values)
            value = (
                span.at(pick) if isinstance(pick, arb) else ball(pick) if isinstance(pick, Fraction) else value_of(pick)
            )
            if loose and not isinstance(pick, arb) and not span.holds(value):
                place.picks[index], value = ZERO, span.at(ZERO)
            if axis.integer:
                value = nearest_integer(value) if isinstance(place.picks[index], arb) or is_whole(value) else NAN
            if not (value.is_finite() and span.holds(value)):
                excess.append(_distance(span.low.value, span.high.value) if span.low and span.high else ONE)
            values[axis.name] = value
            place.spans.append(span)
        try:
            for name, formula in self._formulas:
                (value,) = formula(values)
                if name in self._integers and not is_whole(value):
                    excess.append((value - floor(value)).min(ceil(value) - value))
                values[name] = value
            sides = iter(self._check(values))
            for relation, left, right in zip(self._given, sides, sides, strict=False):
                if not meets(left - right, relation.op):
                    excess.append(_distance(left, right))
        except Undefined:
            excess.append(arb(len(self._given) + 1))
        place.excess = sum(excess, ZERO) if excess else None
        return place

    def with_solved(self, values: Mapping[str, Term]) -> dict[str, Term]:
        """Extend exact values of the axes to all the variables."""
        values = dict(values)
        for name, formula in self.solved:
            values[name] = tidy(formula.substitute(values))
        return values


class Atlas(dict[int, Chart]):
    """The charts of one domain by their variant, each made when it is first needed."""

    def __init__(self, claim: Claim, preferred: Sequence[str] = ()) -> None:
        self.claim, self.preferred, self.ranges = claim, preferred, Ranges(claim.given)

    def __missing__(self, variant: int) -> Chart:
        preferred = self.preferred if variant % 3 != 1 else ()
        self[variant] = Chart(self.claim, variant, preferred)
        return self[variant]

    def within(self, *more: Relation) -> Atlas:
        return Atlas(self.claim.assuming(*more), self.preferred) if more else self


def meets(difference: arb, op: str) -> bool:
    """Whether `difference op 0`, taking a ball around zero for zero."""
    if difference > ZERO:
        return op in (">", ">=", "!=")
    if difference < ZERO:
        return op in ("<", "<=", "!=")
    return op in ("<=", ">=", "==") and difference.is_finite()


def _distance(left: arb, right: arb) -> arb:
    gap = abs(left - right).mid()
    return (gap + ONE).log() if gap.is_finite() else ONE
