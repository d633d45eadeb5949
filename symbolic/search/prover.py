"""The search for a proof of a scalar claim: depth first, with a growing allowance for second choices."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from math import inf, isqrt, log2
from time import monotonic

import numpy as np

from ..kernel.claims import Claim, Step
from ..kernel.context import FALSE
from ..kernel.replay import Goal, reduce_goal
from ..kernel.sequents import Sequent
from ..kernel.terms import Rejected
from ..result import NO_HINTS, Hints
from .plans import Plan, Plans, View
from .tactics import boxes, contacts, cuts, integers, linear, simplify, slopes, splits, squares, transforms

Tactic = Callable[[View], Plans]
MOST_DEPTH, MOST_ALLOWANCE = 70, 20
FAIR_SHARE = 200  # in units of work, which are counted and not timed, so that a proof does not depend on the machine

# The first plan that one of these offers is the only one tried, unless it comes to a dead end.
SURE: list[Tactic] = [
    simplify.clash,
    linear.cancel_one_fact,
    linear.linear_combination,
    simplify.by_weights,
    simplify.eliminate_equality,
    linear.linear_contradiction,
    simplify.resolve_kink,
    simplify.resolve_kinked_fact,
    transforms.halve_angle,
    integers.name_floor,
    integers.align_factorials,
    integers.name_factorials,
    simplify.to_inequalities,
    simplify.by_factors,
    simplify.project,
]
# Each of these comes with the allowance that it takes.
CHOICES: list[tuple[int, Tactic]] = [
    (1, linear.monomial_multiples),  # these two finish a goal or fail at once, so they lead the second choices
    (1, squares.by_squares),
    (0, splits.by_components),
    (0, linear.bookkeeping),
    (0, linear.cancel_variables),
    (0, integers.round_goal),
    (0, linear.subtract_equation),
    (0, simplify.solve_equality),
    (0, splits.empty_domain),
    (0, splits.forget_facts),
    (0, integers.by_induction),
    (0, integers.by_stirling),
    (0, transforms.take_logs),
    (0, transforms.exponentiate),
    (0, transforms.raise_to_power),
    (0, cuts.by_means),
    (0, cuts.by_tangents),
    (0, cuts.by_amplitude),
    (0, cuts.on_circle),
    (0, splits.by_degrees),
    (0, contacts.between_contacts),
    (0, slopes.by_coefficients),
    (0, slopes.by_slope),
    (0, transforms.name_root),
    (0, transforms.wall_from_fact),
    (0, boxes.by_bisection),
    (0, contacts.by_order_of_contact),
    (0, boxes.cut_off_end),
    (0, integers.enumerate_range),
    (0, splits.either_side),
    (0, splits.contrapose),
    (1, cuts.by_bound),
    (1, linear.subtract_fact),
    (1, transforms.change_variable),
    (1, integers.peel_integers),
    (1, splits.split_domain),
    (2, linear.products_of_facts),
]


class Pause(Exception):
    """Back to the root, to look at the clock and weigh the choices again."""


class Move:
    """A plan as the kernel's rules work it out. A child is a further move, an open goal, or None if evident."""

    def __init__(self, plan: Plan, children: list[Move | Node | None]) -> None:
        self.plan, self.children = plan, children
        self.work = 0.0  # spent so far on its open goals
        self.weighed = (0.0, 0)  # the last pause at which that was looked at, and what it came to

    def burden(self, pause: float) -> int:
        """What the work adds to the cost. It changes only at a pause for work, so the clock cannot sway the search."""
        if self.weighed[0] != pause:
            self.weighed = pause, int(log2(1 + self.work / FAIR_SHARE))
        return self.weighed[1]

    def open_goals(self) -> Iterator[Node]:
        for child in self.children:
            yield from child.open_goals() if isinstance(child, Move) else [child] if child else []

    def step(self) -> Step:
        premises = (
            child.step() if isinstance(child, Move) else child.proof if child else None for child in self.children
        )
        return Step(self.plan.rule, self.plan.arguments, tuple(premises))


class Supply:
    """The viable moves of one tactic at one goal, worked out only as far as they are asked for."""

    def __init__(self, source: Iterator[Move]) -> None:
        self.source = source
        self.moves: list[Move] = []

    def get(self, rank: int) -> Move | None:
        if rank == len(self.moves) and (move := next(self.source, None)):
            self.moves.append(move)
        return self.moves[rank] if rank < len(self.moves) else None


class Node:
    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.view = View(goal) if isinstance(goal, Sequent) else None
        self.proof: Step | None = None
        self.failed_with: float = -1  # the largest allowance that did not suffice
        self.active = False
        self.doubted: bool | None = None
        self.supplies: dict[Tactic | None, Supply] = {}


class Prover:
    """Remembers every goal that it has met, so that later calls go on where earlier ones stopped.

    With `trusting`, goals that samples show to be false are searched all the same, which tests the kernel.
    With `stubborn`, that is so only from the claim down to the first goals that look true.
    """

    def __init__(self, trusting: bool = False, hints: Hints = NO_HINTS, stubborn: bool = False) -> None:
        self.trusting, self.stubborn, self.deadline = trusting, stubborn, 0.0
        self.sure: list[Tactic] = [
            partial(transforms.hinted_change, hints.substitutions),
            partial(linear.hinted_sum, hints.lemmas),
            *SURE,
        ]
        self.work, self.next_pause = 0.0, 0.0
        self.nodes: dict[object, Node] = {}

    def prove(self, goal: Goal, deadline: float, most_allowance: float = inf) -> Step | None:
        """A proof, or None when the time, the allowance or the moves run out."""
        self.deadline = deadline
        node = self.node(goal)
        with np.errstate(all="ignore"):
            while not node.proof and node.failed_with < most_allowance and monotonic() < deadline:
                with suppress(Pause):
                    self.solve(node, int(node.failed_with) + 1, 0)
        return node.proof

    def looks_false(self, claim: Claim) -> bool:
        """Whether samples speak against a claim. This takes about a millisecond."""
        with np.errstate(all="ignore"):
            return self.first_move(self.node(claim)) is None

    def gave_up(self, goal: Goal) -> bool:
        return self.node(goal).failed_with == inf

    def open_goal(self, claim: Claim) -> Sequent | None:
        """The goal that is left after the steps that lose nothing."""
        node, seen = self.nodes.get(claim), []
        while node and node not in seen and not (node.view and node.view.sequent.goal == FALSE):
            seen.append(node)
            sure = node.supplies[None].moves[:1] if None in node.supplies else []
            node = next((goal for move in sure for goal in move.open_goals() if not goal.proof), None)
        return seen[-1].view.sequent if seen and seen[-1].view else None

    def node(self, goal: Goal) -> Node:
        key = goal.key if isinstance(goal, Sequent) else goal
        if key not in self.nodes:
            self.nodes[key] = Node(goal)
        return self.nodes[key]

    def solve(self, node: Node, allowance: int, depth: int) -> bool:
        if node.proof or node.active or allowance <= node.failed_with or depth > MOST_DEPTH:
            return node.proof is not None
        node.active = True
        try:
            hopeful, tried = False, set()
            for level in range(allowance + 1):
                for cost, move in self.moves(node, level):
                    # A choice grows dearer with the work that it has taken, so that it cannot starve the others.
                    if move is None or cost + (len(node.supplies) > 1) * move.burden(self.next_pause) > level:
                        hopeful |= level == allowance
                    elif move not in tried:
                        tried.add(move)
                        failed = self.first_failure(move, allowance - cost, depth)
                        if failed is None:
                            node.proof = move.step()
                            return True
                        hopeful |= failed.failed_with < inf
            node.failed_with = allowance if hopeful and allowance < MOST_ALLOWANCE else inf
            return False
        finally:
            node.active = False

    def first_failure(self, move: Move, allowance: int, depth: int) -> Node | None:
        """Those goals come first that have resisted longest, since one failure settles the move."""
        goals, before = sorted(move.open_goals(), key=lambda goal: -goal.failed_with), self.work
        try:
            return next((goal for goal in goals if not self.solve(goal, allowance, depth + 1)), None)
        finally:
            move.work += self.work - before

    def first_move(self, node: Node) -> Move | None:
        if None not in node.supplies:
            view = node.view
            whole = iter([Plan("given"), Plan("unfold")])
            plans = (plan for tactic in self.sure for plan in guarded(tactic, view)) if view else whole
            node.supplies[None] = Supply(self.viable(node, plans))
        return node.supplies[None].get(0)

    def moves(self, node: Node, allowance: int) -> Iterator[tuple[int, Move | None]]:
        """Moves with their costs. None stands for more of them, beyond the allowance."""
        self.take_stock()
        sure = self.first_move(node)
        if sure or not node.view:
            yield from [(0, sure)] if sure else []
            # Even a sure step can rest on a wrong guess, or lead where no tactic can go on.
            if sure and (sure.plan.otherwise or any(goal.failed_with == inf for goal in sure.open_goals())):
                yield from [(1, None)] if not allowance else [(1, m) for m in [node.supplies[None].get(1)] if m]
            return
        free_choice_made = False
        for price, tactic in CHOICES:
            base = max(price, free_choice_made)
            for rank in count():
                self.take_stock()
                cost = base + isqrt(2 * rank)
                if cost > allowance:
                    yield cost, None
                    break
                if tactic not in node.supplies:
                    self.work += 0.2 + len(node.view.expr.terms) / 50
                    node.supplies[tactic] = Supply(self.viable(node, guarded(tactic, node.view)))
                if not (move := node.supplies[tactic].get(rank)):
                    break
                cost = max(cost, price + isqrt(2 * rank) + move.plan.penalty)
                free_choice_made |= cost == 0 and not any(goal.active for goal in move.open_goals())
                yield cost, move

    def take_stock(self) -> None:
        if self.work > self.next_pause:
            self.next_pause = self.work + FAIR_SHARE / 2
            raise Pause
        if monotonic() > self.deadline:
            raise Pause

    def viable(self, node: Node, plans: Plans) -> Iterator[Move]:
        seen, believed = set(), self.stubborn and (not node.view or self.doubts(node))
        for plan in (choice for first in plans for choice in (first, first.otherwise) if choice):
            with suppress(Rejected):
                move = self.work_out(node.goal, plan)
                goals = tuple(move.open_goals())
                if node not in goals and goals not in seen and (believed or not any(map(self.doubts, goals))):
                    seen.add(goals)
                    yield move

    def doubts(self, node: Node) -> bool:
        if node.doubted is None:
            node.doubted = not self.trusting and node.view is not None and node.view.looks_false()
        return node.doubted

    def work_out(self, goal: Goal, plan: Plan) -> Move:
        goals = reduce_goal(goal, plan.rule, plan.arguments)
        self.work += 1 + sum(len(child.expr.terms) for child in goals if isinstance(child, Sequent)) / 20
        children: list[Move | Node | None] = []
        for index, child in enumerate(goals, -len(goals)):
            if isinstance(child, Sequent) and child.evident:
                children.append(None)
            else:
                children.append(self.work_out(child, plan.then[index]) if index in plan.then else self.node(child))
        return Move(plan, children)


def guarded(tactic: Tactic, view: View) -> Plans:
    """A tactic's plans, up to where its algebra meets a division by zero or a size limit."""
    with suppress(Rejected):
        yield from tactic(view)
