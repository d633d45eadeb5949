"""Finite policy classes, and their log losses on data. N is the size of the class and n that of the sample."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from .automata import Automaton, product
from .logspace import Floats, Integers, TooLarge, require_kind
from .policies import FiniteStatePolicy, Policy, on_one_automaton, require_alike


@dataclass(frozen=True)
class Tally:
    """Data without their order: `counts[..., h, state, token]` sequences emit that token from that state at step h."""

    automaton: Automaton
    counts: Floats


Data = ArrayLike | Tally  # sequences [..., n, H], where the leading axes run over data sets


class PolicyClass(Policy):
    """A list of policies, which is also an array of policies with shape (N,)."""

    def __init__(self, members: Iterable[Policy]) -> None:
        require_kind(members, Iterable, "the members of a class")
        self.members = tuple(members)
        if not self.members:
            raise ValueError("a policy class needs at least one policy")
        require_alike(self.members)
        for member in self.members:
            member.require_single("a member of a class")
        super().__init__(self.members[0].horizon, self.members[0].tokens, (len(self.members),))

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, index: int) -> Policy:
        return self.members[index]

    def __iter__(self) -> Iterator[Policy]:
        return iter(self.members)

    @cached_property
    def _table(self) -> FiniteStatePolicy | None:
        try:
            tables = on_one_automaton(self.members)
        except TooLarge:  # learning needs no joint table, so the members go on alone
            return None
        return FiniteStatePolicy(tables[0].automaton, np.stack([each.log_table for each in tables])) if tables else None

    def finite_state(self) -> FiniteStatePolicy | None:
        return self._table

    def laws(self, sequences: Integers) -> Iterator[Floats]:
        if self._table:
            return self._table.laws(sequences)
        return map(np.stack, zip(*(member.laws(sequences) for member in self), strict=True))

    def log_steps(self, sequences: Integers) -> Floats:
        if self._table:
            return self._table.log_steps(sequences)
        return np.stack([member.log_steps(sequences) for member in self])

    def losses(self, data: Data) -> Floats:
        """l_h(pi), the log loss at each step summed over the sample, as an array [..., H, N].

        Data sets lie next to each other in memory, because numpy is slow at sums along a short contiguous axis.
        """
        return self._tallied_losses(data) if isinstance(data, Tally) else -self.log_likelihoods(data).sum(-3)

    def log_likelihoods(self, data: Data) -> Floats:
        """log pi_h(u_h | u_<h) for each token of the data, as an array [..., n, H, N]."""
        if isinstance(data, Tally):
            raise ValueError("an averaged posterior needs the sequences in their order, not a Tally")
        sequences = self.checked(data)
        if sequences.ndim < 2:
            raise ValueError("a data set is a list of sequences: put a single sequence in a list")
        logs = self.log_steps(sequences.reshape(-1, self.horizon, order="F"))
        return logs.T.reshape(*sequences.shape, len(self), order="F")

    def _tallied_losses(self, tally: Tally) -> Floats:
        if not self._table:
            raise ValueError("a Tally needs a class of finite-state policies")
        joint, (tallied, own) = product([tally.automaton, self._table.automaton])
        if len(set(tallied.tolist())) < joint.states:
            raise ValueError("the Tally's automaton forgets something that the class's policies depend on")
        logs = self._table.log_table[:, :, own].reshape(len(self), self.horizon, -1).swapaxes(0, 1)
        counts = tally.counts[..., tallied, :].reshape(-1, self.horizon, logs.shape[2]).transpose(1, 2, 0)
        impossible = logs == -np.inf
        losses = np.where(impossible, 0.0, -logs) @ counts
        if impossible.any():
            losses[impossible.astype(float) @ counts > 0] = np.inf
        return losses.transpose(2, 0, 1).reshape(*tally.counts.shape[:-2], len(self))


def on_a_class[Function: Callable[..., Any]](function: Function) -> Function:
    """Refuses a first argument that is not a PolicyClass, such as a plain list of policies."""

    @wraps(function)
    def checked(policies: PolicyClass, *arguments: Any, **options: Any) -> Any:
        require_kind(policies, PolicyClass, "the class")
        return function(policies, *arguments, **options)

    return cast(Function, checked)
