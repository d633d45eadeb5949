"""Scripts for scalar goals, which follow from how those were found: mostly Rolle's theorem at the points of contact."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from time import monotonic

from ...kernel.algebra import Expr, factor, variable
from ...kernel.claims import Claim, Step
from ...kernel.functions import derivative
from ...kernel.sequents import Sequent
from ...kernel.signs import NEG, NIL, NONNEG, NONZERO, POS, Fact
from ...kernel.terms import Rejected
from ..plans import Plan, Plans, View, cases
from ..prover import Move, Node, Prover
from ..samples import affine_parts
from ..tactics.simplify import at

Tree = Move | Node | None


@dataclass(frozen=True)
class Flat:
    """The goal is least at this point, as its slope shows. The script goes on with the slope."""

    x: str
    point: Expr

    def plans(self, goal: Sequent) -> Plans:
        """Walls that the point may lie beyond are dropped: all that are in doubt, or those that it is seen to cross."""
        view = View(goal)
        if self.x not in goal.expr.variables or not self.point.variables <= goal.variables:
            return
        walls = [fact for fact in goal.context.facts if fact.signs != NONZERO and affine_parts(fact.expr, self.x)]
        there = {wall: Fact(at(view, wall.expr, self.x, self.point), wall.signs | NIL) for wall in walls}
        doubtful = [wall for wall in walls if not goal.context.shows(there[wall])]
        crossed = [wall for wall in doubtful if view.guess(there[wall].expr) & ~wall.signs]
        for dropped, by_limit in product((doubtful, crossed)[doubtful == crossed :], (False, True)):
            plan = Plan("monotone", (self.x, self.point, by_limit, False))
            yield view.without(dropped).followed_by(plan) if dropped else plan

    def leaves(self, goal: Sequent) -> Expr:
        return derivative(goal.expr, self.x)


@dataclass(frozen=True)
class Eliminate(Flat):
    """The goal is monotone in x, and the point is a bound on x. The script goes on with the value there."""

    def leaves(self, goal: Sequent) -> Expr:
        return at(View(goal), goal.expr, self.x, self.point)


@dataclass(frozen=True)
class Chord:
    """The goal is concave between two ends."""

    x: str
    low: Expr
    high: Expr

    def plans(self, goal: Sequent) -> Plans:
        for by_limit in product((False, True), repeat=2):
            yield Plan("concave", (self.x, self.low, self.high, *by_limit, False))

    def leaves(self, goal: Sequent) -> Expr:
        return derivative(derivative(goal.expr, self.x), self.x)


@dataclass(frozen=True)
class Divide:
    """Divide by something positive, or `perhaps_zero`. That pays only if all the rest of the script works."""

    divisor: Expr
    perhaps_zero: bool = False

    def plans(self, goal: Sequent) -> Plans:
        plan = Plan("product", (Fact(self.divisor, POS), Fact(self.leaves(goal), NONNEG)))
        apart = self.perhaps_zero and goal.context.sign(self.divisor) & NIL
        yield cases(self.divisor, NIL, NONZERO).followed_by(plan) if apart else plan

    def leaves(self, goal: Sequent) -> Expr:
        return goal.expr / self.divisor


@dataclass(frozen=True)
class Forget:
    """Drop the facts about those of `names` that the goal lacks, and any with a kink."""

    names: frozenset[str]

    def plans(self, goal: Sequent) -> Plans:
        facts, foreign = goal.context.facts, self.names - goal.expr.variables
        idle = [fact for fact in facts if fact.expr.variables & foreign]
        kinked = [fact for fact in facts if fact.expr.kinked or fact in idle]
        yield from (View(goal).without(dropped) for dropped in (kinked, idle)[kinked == idle :] if dropped)

    def leaves(self, goal: Sequent) -> Expr:
        return goal.expr


@dataclass(frozen=True)
class Opening:
    """A rule whose arguments are known. `scripts` go on from its last goals, one each; without any, this one does."""

    rule: str
    arguments: tuple[Fact | Expr, ...]
    scripts: tuple[Script, ...] = ()


Script = tuple[Flat | Chord | Divide | Forget | Opening, ...]


def rolle(x: str, point: Expr, order: int, end: Expr | None = None, side: int = POS) -> Script:
    """For a function with a zero of this order at the point, and perhaps a simple one at an end.

    What is left is the sign of the derivative whose order is the number of zeros.
    """
    taylor = (Flat(x, point),) * order
    if end is None:
        return taylor
    gap = factor(end_gap(x, end, side))
    return Divide(gap, True), *taylor, Divide(gap ** (-order - 1)), Flat(x, end)


def over_square(x: str, point: Expr, end: Expr, side: int) -> Script:
    """Between a double zero and an end, the function over the squared distance from the zero is least at the end."""
    gap, flat = factor(end_gap(x, point, NEG if side == POS else POS)), Flat(x, point)
    return Divide(gap**2), Flat(x, end), Divide(gap**-3), flat, flat


def end_gap(x: str, end: Expr, side: int) -> Expr:
    return variable(x) - end if side == NEG else end - variable(x)


def open_places(move: Move) -> Iterator[tuple[Move, int, Sequent]]:
    for index, child in enumerate(move.children):
        if isinstance(child, Move):
            yield from open_places(child)
        elif child and isinstance(child.goal, Sequent):
            yield move, index, child.goal


def followed(prover: Prover, node: Tree, script: Script, wholly: bool = False) -> Tree:
    """The script worked out from an open goal, as far as the rules and samples allow; or `wholly`, or else Rejected."""
    if not script or not isinstance(node, Node) or not isinstance(goal := node.goal, Sequent):
        return node
    first, rest = script[0], script[1:]
    with suppress(Rejected):
        for plan in [Plan(first.rule, first.arguments)] if isinstance(first, Opening) else first.plans(goal):
            with suppress(Rejected):
                move = prover.work_out(goal, plan)
                if any(map(prover.doubts, move.open_goals())):
                    continue
                if isinstance(first, Opening):
                    for index, later in enumerate(reversed(first.scripts or (rest,)), 1):
                        move.children[-index] = followed(prover, move.children[-index], later)
                    return move
                left, whole = first.leaves(goal), wholly or isinstance(first, Divide)
                for parent, index, child in list(open_places(move)):
                    if child.expr in (left, -left):
                        parent.children[index] = followed(prover, parent.children[index], rest, whole)
                return move
    if wholly:
        raise Rejected("the script does not apply")
    return followed(prover, node, rest) if isinstance(first, Forget | Eliminate) else node


class GuidedSearch:
    """Follows a script, and leaves a third of the time to the prover's own choices."""

    def __init__(self, claim: Claim, prover: Prover, script: Script) -> None:
        self.claim, self.prover, self.script = claim, prover, script

    @cached_property
    def move(self) -> Move | None:
        with suppress(Rejected):
            if self.script and (move := self.prover.first_move(self.prover.node(self.claim))) and move.children:
                return Move(move.plan, [*move.children[:-1], followed(self.prover, move.children[-1], self.script)])
        return None

    @property
    def guided(self) -> bool:
        return self.move is not None and not any(self.prover.gave_up(node.goal) for node in self.move.open_goals())

    @property
    def exhausted(self) -> bool:
        return self.prover.gave_up(self.claim) and not self.guided

    def prove(self, deadline: float) -> Step | None:
        if self.move and self.guided:
            share = deadline if self.prover.gave_up(self.claim) else deadline - (deadline - monotonic()) / 3
            if all(self.prover.prove(node.goal, share) for node in self.move.open_goals()):
                return self.move.step()
        return self.prover.prove(self.claim, deadline)
