"""Proofs of pointwise inequalities that follow from how they were found: Rolle's theorem at the points of contact."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from time import monotonic

from ...kernel.algebra import Expr, factor, variable
from ...kernel.claims import Claim, Step
from ...kernel.context import context_of
from ...kernel.functions import derivative
from ...kernel.sequents import Sequent
from ...kernel.signs import NEG, NIL, NONNEG, NONZERO, POS, Fact
from ...kernel.terms import Rejected
from ..plans import Plan, Plans, View, cases
from ..prover import Move, Node, Prover
from ..samples import affine_parts
from ..tactics.simplify import at


@dataclass(frozen=True)
class Flat:
    """The goal is least at this point, as its slope shows."""

    x: str
    point: Expr

    def plans(self, goal: Sequent) -> Plans:
        view = View(goal)
        walls = [fact for fact in goal.context.facts if fact.signs != NONZERO and affine_parts(fact.expr, self.x)]
        crossed = [wall for wall in walls if view.guess(at(view, wall.expr, self.x, self.point)) & ~wall.signs]
        for by_limit in (False, True):
            plan = Plan("monotone", (self.x, self.point, by_limit, False))
            yield view.without(crossed).followed_by(plan) if crossed else plan

    def leaves(self, goal: Sequent) -> Expr:
        return derivative(goal.expr, self.x)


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
    """Divide by a power of the distance from an end."""

    gap: Expr
    exponent: int

    def plans(self, goal: Sequent) -> Plans:
        plan = Plan("product", (Fact(self.gap**self.exponent, POS), Fact(self.leaves(goal), NONNEG)))
        yield cases(self.gap, NIL, NONZERO).followed_by(plan) if goal.context.sign(self.gap) & NIL else plan

    def leaves(self, goal: Sequent) -> Expr:
        return goal.expr * self.gap**-self.exponent


@dataclass(frozen=True)
class Eliminate(Flat):
    """The goal is monotone in x, so it is enough to prove it at this bound on x."""

    def leaves(self, goal: Sequent) -> Expr:
        return at(View(goal), goal.expr, self.x, self.point)


@dataclass(frozen=True)
class Forget:
    """Drop the facts about those of `names` that the goal lacks, and any with a kink, if samples agree."""

    names: frozenset[str]

    def plans(self, goal: Sequent) -> Plans:
        facts, foreign = goal.context.facts, self.names - goal.expr.variables
        idle = [fact for fact in facts if fact.expr.variables & foreign]
        kinked = [fact for fact in facts if fact.expr.kinked or fact in idle]
        for dropped in (kinked, idle)[kinked == idle :]:
            kept = context_of([fact for fact in facts if fact not in dropped], goal.context.integers)
            if not View(Sequent(kept, goal.goal)).looks_false():
                yield View(goal).without(dropped)
        yield View(goal).without([])

    def leaves(self, goal: Sequent) -> Expr:
        return goal.expr


@dataclass(frozen=True)
class Opening:
    """A plan that is known beforehand. `scripts` go on from its last goals, one each; without any, this script does."""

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
    gap = factor(variable(x) - end if side == NEG else end - variable(x))
    return Divide(gap, 1), *taylor, Divide(gap, -order - 1), Flat(x, end)


def shortened(script: Script) -> Script:
    """What to try if a script leads to a false goal. A division pays only if all that follows it works."""
    return script[: next((index for index, move in enumerate(script) if isinstance(move, Divide)), -1)]


def open_places(move: Move) -> Iterator[tuple[Move, int, Sequent]]:
    for index, child in enumerate(move.children):
        if isinstance(child, Move):
            yield from open_places(child)
        elif child and isinstance(child.goal, Sequent):
            yield move, index, child.goal


def followed(prover: Prover, node: Move | Node | None, script: Script) -> Move | Node | None:
    """The script worked out from an open goal. Raises Rejected if the kernel's rules do not allow it."""
    if not script or not isinstance(node, Node) or not isinstance(goal := node.goal, Sequent):
        return node
    first, *rest = script
    if isinstance(first, Opening):
        move = prover.work_out(goal, Plan(first.rule, first.arguments))
        scripts = first.scripts or (tuple(rest),)
        for index, later in enumerate(scripts, -len(scripts)):
            move.children[index] = followed(prover, move.children[index], later)
        return move
    for plan in first.plans(goal):
        with suppress(Rejected):
            move, left = prover.work_out(goal, plan), first.leaves(goal)
            for parent, index, child in list(open_places(move)):
                if child.expr in (left, -left):
                    parent.children[index] = followed(prover, parent.children[index], tuple(rest))
            return move
    raise Rejected("the script does not apply")


class GuidedSearch:
    """Follows a script where samples allow it, and shares the time with the prover's own search."""

    def __init__(self, claim: Claim, prover: Prover, script: Script) -> None:
        self.claim, self.prover, self.script = claim, prover, script
        self.move: Move | None = None
        self.goals: Sequence[Node] = ()

    @property
    def guided(self) -> bool:
        return self.move is not None and not any(self.prover.gave_up(node.goal) for node in self.goals)

    @property
    def exhausted(self) -> bool:
        return (bool(self.move) or not self.script) and not self.guided and self.prover.gave_up(self.claim)

    def prove(self, deadline: float) -> Step | None:
        while self.script and not self.move:
            script, self.script = self.script, shortened(self.script)
            with suppress(Rejected):
                move = self.prover.work_out(self.claim, Plan("unfold"))
                move.children[-1] = followed(self.prover, move.children[-1], script)
                self.goals = list(move.open_goals())
                self.move = None if any(map(self.prover.doubts, self.goals)) else move
        share = deadline - (deadline - monotonic()) / 3
        if self.move and self.guided and all(self.prover.prove(node.goal, share) for node in self.goals):
            return self.move.step()
        return self.prover.prove(self.claim, deadline)
