"""Where a claim asks most of its constant. All of this is numerical, and only proposes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from flint import arb, ctx

from ..kernel.claims import Claim, Relation
from ..kernel.terms import Term, number, var
from ..search.witness.balls import NAN, ONE, Program, value_of
from ..search.witness.chart import Chart, Place
from ..search.witness.isolate import isolate
from ..search.witness.landscape import Landscape, margin
from ..search.witness.laws import Laws
from ..search.witness.optimise import finish
from ..search.witness.points import minimum
from ..search.witness.ranges import Ranges

PRECISION = 448
ZERO = number(0)


@dataclass(frozen=True)
class Extreme:
    """The point that needs the constant `value`. Where the constant can be solved for, `threshold` is the solution."""

    value: arb
    chart: Chart
    place: Place
    threshold: Term | None = None
    laws: Laws | None = None


def with_constant_in_goal(claim: Claim, name: str) -> Iterator[Claim]:
    """A hypothesis such as x <= C is at its limit where the claim first fails, so put that limit in for x."""
    ranges = Ranges(claim.given)
    limits = [hypothesis for hypothesis in claim.given if name in hypothesis.variables]
    if name in claim.goal.variables:
        yield claim
    for limit in limits:
        for x in sorted(limit.variables - {name}):
            for branch in (0, 1):
                for bound in isolate(replace(limit, op="=="), x, ranges, branch) or ():
                    # Put into |x| <= C, the limit still says that C is not negative.
                    spent = limit.left.op == limit.right.op == "var"
                    rest = tuple(h.substitute({x: bound.value}) for h in claim.given if h is not limit or not spent)
                    yield Claim(claim.goal.substitute({x: bound.value}), rest, claim.integers)


def extreme(claim: Claim, atoms: int, rounds: int) -> Extreme | None:
    """The most demanding point that is found; for a moment claim, among laws on so many atoms."""
    name, way = str(claim.constant), -1 if claim.minimize else 1
    laws = Laws(claim, atoms) if claim.random & claim.variables else None
    found: list[Extreme] = []
    with ctx.workprec(PRECISION):
        for scalar in dict.fromkeys(with_constant_in_goal(laws.claim if laws else claim, name)):
            found += filter(None, [by_formula(scalar, name, way, rounds) or by_border(scalar, name, way, rounds)])
    best = min((one for one in found if one.value.is_finite()), key=lambda one: one.value * way, default=None)
    return best and replace(best, laws=laws)


def by_formula(claim: Claim, name: str, way: int, rounds: int) -> Extreme | None:
    """Solve the goal for the constant, and optimise the solution."""
    if any(name in hypothesis.variables for hypothesis in claim.given):
        return None
    ranges, given = Ranges(claim.given), claim.given
    bounds = isolate(claim.goal, name, ranges)
    if bounds and len(bounds) == 1:
        # The bound counts only where it is on the side that the constant is being pushed toward.
        given += (Relation(bounds[0].direction * -way, ">", ZERO),)
    else:
        bounds = isolate(replace(claim.goal, op="=="), name, ranges)
    best = bounds and minimum(
        Claim(Relation(bounds[0].value, ">=", ZERO), given, claim.integers), bounds[0].value * way, rounds
    )
    if not (bounds and best):
        return None
    with ctx.workprec(8 * PRECISION):
        return Extreme(value_of(bounds[0].value, best[0].locate(best[1].picks).values).mid(), *best, bounds[0].value)


def by_border(claim: Claim, name: str, way: int, rounds: int) -> Extreme | None:
    """Optimise the constant over the points where the goal fails. If that runs away, among positive constants."""
    for more in ((), (Relation(var(name), ">", ZERO),)):
        best = minimum(claim.assuming(claim.goal.negated(), *more), var(name) * way, rounds)
        if best and (more or best[1].values[name] > -(10**20)):
            return polished(claim, name, way, best[1].values)
    return None


class Crossing(Landscape):
    """Scores a point by the value of the constant at which the goal turns false there."""

    def __init__(self, chart: Chart, goal: Relation, name: str, way: int, guess: arb) -> None:
        super().__init__(chart, Relation(ZERO, ">=", ZERO))
        self.margin, self.name, self.way, self.guess = Program([margin(goal)]), name, way, guess
        self._program = lambda values: [self.root(values) * way, ONE]  # type: ignore[assignment]

    def root(self, values: Mapping[str, arb]) -> arb:
        """By the secant method, from the guess."""
        old, new = self.guess, (self.guess + (abs(self.guess) + 2**-20) * 2**-20).mid()
        before = self.margin({**values, self.name: old})[0]
        for _ in range(40):
            now = self.margin({**values, self.name: new})[0]
            if now.contains(0) or abs(new - old) < abs(new) * arb(2) ** (-3 * PRECISION // 4):
                return new
            old, new, before = new, (new - now * (new - old) / (now - before)).mid(), now
        return NAN


def polished(claim: Claim, name: str, way: int, rough: Mapping[str, arb]) -> Extreme:
    """Sharpen a point on the border of failure, where the constant has no formula."""
    others = tuple(hypothesis for hypothesis in claim.given if name not in hypothesis.variables)
    chart = Chart(Claim(claim.goal.substitute({name: ZERO}), others, claim.integers))
    crossing = Crossing(chart, claim.goal, name, way, rough[name].mid())
    picks: list[arb] = []
    for axis in chart.axes:
        earlier = chart.locate([*picks, *[arb(0)] * (len(chart.axes) - len(picks))]).values
        picks.append(axis.span(earlier).coordinate(rough[axis.name]))
    end = finish(crossing.descend(crossing.at(picks), tolerance=2.0 ** -(PRECISION // 2), steps=200, enough=False))
    value = end.margin * way
    close = abs(value - rough[name]) < (abs(rough[name]) + 1) / 20
    return Extreme(value.mid() if close else rough[name].mid(), chart, end.place)
