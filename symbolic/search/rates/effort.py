"""Calls on the scalar prover, each with a limited share of the time."""

from collections import defaultdict
from collections.abc import Callable
from time import monotonic, process_time
from typing import NamedTuple

from ...kernel.algebra import Rational
from ...kernel.claims import Claim, Step
from ...kernel.replay import Goal
from ..plans import Plan
from ..proofs import Search, search_for
from ..prover import Move, Node, Prover

GRACE, FIRST_CALL = 0.005, 0.025  # seconds: the shortest call, and the first on a goal; later ones double


class OutOfTime(Exception):
    """The turn is over. What was proved is remembered, so the next turn can start again at little cost."""


class Outline(NamedTuple):
    """A plan for left <= C * right, at any C from `constant` on."""

    constant: Rational
    plan: Callable[[Rational], Plan]


class Effort:
    """No goal gets more than `patience` seconds of processor time. `wanting` tells whether one could have used more."""

    def __init__(self, prover: Prover) -> None:
        self.prover, self.deadline, self.patience, self.wanting = prover, 0.0, 0.0, False
        self.spent: dict[Node, float] = defaultdict(float)
        self.searches: dict[Claim, Search] = {}
        self.unfinished: dict[Node, Move] = {}
        self.outlines: dict[Claim, Outline] = {}

    def begin(self, deadline: float, patience: float) -> None:
        self.deadline, self.patience, self.wanting = deadline, patience, False

    def check_time(self) -> None:
        if monotonic() > self.deadline:
            raise OutOfTime

    def prove(self, goal: Goal) -> Step | None:
        node = self.prover.node(goal)
        if isinstance(goal, Claim) and not node.proof and goal not in self.searches:
            self.searches[goal] = search_for(goal, self.prover)
        while not node.proof:
            search = self.searches[goal] if isinstance(goal, Claim) else None
            if search.exhausted if search else self.prover.gave_up(goal):
                break
            if self.spent[node] >= self.patience:
                self.wanting = True
                break
            self.check_time()
            started, left = process_time(), min(FIRST_CALL + self.spent[node], self.patience - self.spent[node] + GRACE)
            end = min(self.deadline, monotonic() + left)
            node.proof = search.prove(end) if search else self.prover.prove(goal, end)
            # An overrun is not charged in full: it may be a pause to collect garbage, which is no fault of the goal.
            self.spent[node] += min(process_time() - started, 2 * left)
        return node.proof

    def follow(self, goal: Goal, plan: Plan) -> Step | None:
        """Carry out a plan, and prove what it leaves open."""
        node = self.prover.node(goal)
        if not node.proof:
            move = self.unfinished[node] = self.unfinished.get(node) or self.prover.work_out(goal, plan)
            if all(self.prove(child.goal) for child in move.open_goals()):
                node.proof = move.step()
            del self.unfinished[node]
        return node.proof
