"""Calls on the scalar prover, each with a limited share of the time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from time import monotonic
from typing import NamedTuple

from ...kernel.algebra import Rational
from ...kernel.claims import Claim, Step
from ...kernel.replay import Goal
from ..plans import Plan
from ..proofs import Search, search_for
from ..prover import Move, Node, Prover


class OutOfTime(Exception):
    """The turn is over. What was proved is remembered, so the next turn can start again at little cost."""


class Outline(NamedTuple):
    """A plan for left <= C * right, at any C from `constant` on."""

    constant: Rational
    plan: Callable[[Rational], Plan]


class Effort:
    """No goal gets more than `patience` seconds in all. `wanting` tells whether one could have used more."""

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
        node, started = self.prover.node(goal), monotonic()
        if node.proof:
            return node.proof
        end = min(self.deadline, started + self.patience - self.spent[node])
        if isinstance(goal, Claim):
            search = self.searches[goal] = self.searches.get(goal) or search_for(goal, self.prover)
            node.proof, exhausted = search.prove(end), search.exhausted
        else:
            exhausted = not self.prover.prove(goal, end) and self.prover.gave_up(goal)
        self.spent[node] += monotonic() - started
        if not node.proof and not exhausted:
            self.check_time()
            self.wanting = True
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
