"""What a finite-state policy remembers of its prefix."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .logspace import Floats, Integers, TooLarge, require_room, whole_number

MOST_JOINT_STATES = 2**17


class Automaton:
    """Starts in state 0, and goes to `successor[state, token]` on reading a token."""

    def __init__(self, successor: ArrayLike) -> None:
        table = np.array(successor)
        if table.ndim != 2 or table.size == 0 or table.dtype.kind not in "iu":
            raise ValueError("an automaton needs a table of integers, with a row a state and a column a token")
        if table.min() < 0 or table.max() >= len(table):
            raise ValueError(f"the successors in an automaton of {len(table)} states must lie in 0..{len(table) - 1}")
        self.successor: Integers = table.astype(np.intp)
        self.states, self.tokens = table.shape

    @classmethod
    def last_tokens(cls, order: int, tokens: int = 2) -> Automaton:
        """The state is the last `order` tokens as a number in base `tokens`. Tokens before the first count as 0."""
        whole_number(tokens, "the number of tokens", 1)
        require_room(tokens ** min(whole_number(order, "the order") + 1, 64), "this automaton", "use a PrefixPolicy")
        states = tokens**order
        return cls((np.arange(states)[:, None] * tokens + np.arange(tokens)) % states)

    def __repr__(self) -> str:
        return f"Automaton({self.successor.tolist()})"

    def after(self, states: Integers, tokens: Integers) -> Integers:
        return self.successor.take(states * self.tokens + tokens)

    def walk(self, sequences: Integers) -> Integers:
        """states[h, i]: the state in which token h of sequence i is read."""
        states = np.zeros(sequences.shape[::-1], dtype=np.intp)
        if self.states > 1:
            for step, tokens in enumerate(sequences.T[:-1]):
                states[step + 1] = self.after(states[step], tokens)
        return states

    def log_occupancy(self, log_weights: Floats) -> Floats:
        """The forward recursion: from weights [..., H, S, V] on edges, the total weight [..., H + 1, S] of paths."""
        edges = np.moveaxis(log_weights, (-3, -2, -1), (0, 1, 2))
        mass = np.full((len(edges) + 1, self.states, *edges.shape[3:]), -np.inf)
        mass[0, 0] = 0.0
        for step, weights in enumerate(edges):
            np.logaddexp.at(mass[step + 1], self.successor, mass[step][:, None] + weights)
        return np.moveaxis(mass, (0, 1), (-2, -1))


def product(automata: Sequence[Automaton]) -> tuple[Automaton, list[Integers]]:
    """One automaton that tracks all the given ones, and for each of those its state as a function of the joint one."""
    distinct = {automaton.successor.tobytes(): automaton for automaton in automata if automaton.states > 1}
    if len(distinct) <= 1:
        joint = next(iter(distinct.values()), automata[0])
        return joint, [np.arange(joint.states) % automaton.states for automaton in automata]

    tables = [automaton.successor.tolist() for automaton in distinct.values()]
    reached = [(0,) * len(tables)]
    number = {reached[0]: 0}
    successor = []
    for states in reached:
        targets = list(zip(*(table[state] for table, state in zip(tables, states, strict=True)), strict=True))
        for target in targets:
            if target not in number:
                number[target] = len(reached)
                reached.append(target)
        successor.append([number[target] for target in targets])
        if len(reached) > MOST_JOINT_STATES:
            raise TooLarge(f"the policies' automata have more than {MOST_JOINT_STATES:,} joint states")
    parts = dict(zip(distinct, np.array(reached).T, strict=True))
    constant = np.zeros(len(reached), dtype=np.intp)
    return Automaton(successor), [parts.get(automaton.successor.tobytes(), constant) for automaton in automata]
