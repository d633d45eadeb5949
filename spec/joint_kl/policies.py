"""Autoregressive policies. H is the horizon, V the number of tokens and S the number of states; steps count from 0."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from .automata import Automaton, product
from .logspace import Floats, Integers, log_laws, probability, require_kind, require_room, whole_number


class Policy(ABC):
    """A law on sequences of `horizon` tokens, or an array of such laws with the given `shape`.

    A subclass defines `laws`, and gets everything else from it.
    """

    def __init__(self, horizon: int, tokens: int, shape: tuple[int, ...] = ()) -> None:
        self.horizon = whole_number(horizon, "the horizon", 1)
        self.tokens = whole_number(tokens, "the number of tokens", 1)
        self.shape = shape

    @abstractmethod
    def laws(self, sequences: Integers) -> Iterator[Floats]:
        """For each step h, log pi_h(token | sequences[i, :h]) as an array [*shape, i, token].

        Column h may be read only after law h has been yielded, because the sampler fills it in between.
        """

    def finite_state(self) -> FiniteStatePolicy | None:
        """The same policy as a table, if it has that form. Exact divergences are then linear in H."""
        return None

    def along(self, sequences: Integers) -> Floats:
        """All of `laws` as one array [*shape, H, i, token]."""
        return np.stack(list(self.laws(sequences)), axis=-3)

    def log_steps(self, sequences: Integers) -> Floats:
        """log pi_h(u_h | u_<h) for the tokens of each sequence, as an array [*shape, H, i]."""
        return np.stack([chosen(law, sequences[:, step]) for step, law in enumerate(self.laws(sequences))], axis=-2)

    def log_probability(self, sequences: ArrayLike) -> Floats:
        """log P(S) for sequences [..., H], as an array [*shape, ...]."""
        checked = self.checked(sequences)
        return self.log_steps(checked.reshape(-1, self.horizon)).sum(-2).reshape(self.shape + checked.shape[:-1])

    def sample(self, size: int | tuple[int, ...], rng: np.random.Generator) -> Integers:
        """Independent sequences, as an array [*size, H]."""
        self.require_single("sampling")
        require_kind(rng, np.random.Generator, "rng")
        sizes = [whole_number(each, "the sample size") for each in (size if isinstance(size, tuple) else [size])]
        sequences = np.zeros((self.horizon, math.prod(sizes)), dtype=np.intp).T
        for step, thresholds in enumerate(self._thresholds(sequences)):
            (rng.random(len(sequences)) >= thresholds).sum(0, out=sequences[:, step])
        return sequences.reshape(*sizes, self.horizon, order="F")

    def _thresholds(self, sequences: Integers) -> Iterator[Floats]:
        return map(_distribution_function, self.laws(sequences))

    def support(self) -> Integers:
        """Every sequence of positive probability, in lexicographic order."""
        self.require_single("listing the sequences")
        sequences = np.zeros((1, self.horizon), dtype=np.intp)
        for step in range(self.horizon):
            parents, tokens = np.nonzero(next(islice(self.laws(sequences), step, None)) > -np.inf)
            cells = len(parents) * self.horizon * self.tokens
            require_room(cells, "listing the sequences", "use finite-state policies, or estimated_kl")
            sequences = sequences[parents]
            sequences[:, step] = tokens
        return sequences

    def checked(self, sequences: ArrayLike) -> Integers:
        """The sequences as an array [..., H] of this policy's tokens."""
        try:
            array = np.asarray(sequences)
        except ValueError as error:
            raise ValueError(f"every sequence must have {self.horizon} tokens, but their lengths differ") from error
        if array.shape == (0,):
            array = array.reshape(0, self.horizon)
        if array.shape[-1:] != (self.horizon,):
            raise ValueError(f"every sequence must have {self.horizon} tokens, but the data have shape {array.shape}")
        if array.dtype.kind not in "biuf":
            raise ValueError(f"tokens must be integers, not {array.dtype.name}")
        valid = (array >= 0) & (array < self.tokens)
        if array.dtype.kind == "f":
            valid &= array == np.floor(array)
        if not valid.all():
            place = np.argwhere(~valid)[0].tolist()
            raise ValueError(f"data{place} is {array[tuple(place)]}, but tokens are integers in 0..{self.tokens - 1}")
        return array.astype(np.intp, copy=False)

    def require_single(self, purpose: str) -> None:
        if self.shape:
            raise ValueError(f"{purpose} needs one policy, not an array of shape {self.shape}")


class PrefixPolicy(Policy):
    """`next_token(prefix)` gives the probabilities of the next token after a tuple of tokens."""

    def __init__(self, next_token: Callable[[tuple[int, ...]], ArrayLike], horizon: int, tokens: int = 2) -> None:
        super().__init__(horizon, tokens)
        if not callable(next_token):
            raise ValueError("a PrefixPolicy needs a function from a prefix to the next token's probabilities")
        self.next_token = next_token

    def laws(self, sequences: Integers) -> Iterator[Floats]:
        # Sequences with the same prefix share a node, so that each prefix is asked for once.
        prefixes: list[tuple[int, ...]] = [()]
        nodes = np.zeros(len(sequences), dtype=np.intp)
        for step in range(self.horizon):
            yield np.array([self._law(prefix) for prefix in prefixes]).reshape(-1, self.tokens)[nodes]
            edges, nodes = np.unique(nodes * self.tokens + sequences[:, step], return_inverse=True)
            prefixes = [(*prefixes[edge // self.tokens], edge % self.tokens) for edge in edges.tolist()]

    def _law(self, prefix: tuple[int, ...]) -> Floats:
        law = self.next_token(prefix)
        try:
            logs = log_laws(law, "the law")
            if logs.shape != (self.tokens,):
                raise ValueError(f"the law must have {self.tokens} probabilities, but has shape {logs.shape}")
        except ValueError as error:
            raise ValueError(f"after the prefix {prefix}, {error}") from None
        return logs


class FiniteStatePolicy(Policy):
    """`log_table[..., h, state, token]` is log pi_h(token | state). `finite_state_policy` builds one with checks."""

    def __init__(self, automaton: Automaton, log_table: Floats) -> None:
        super().__init__(log_table.shape[-3], automaton.tokens, log_table.shape[:-3])
        self.automaton, self.log_table = automaton, log_table

    def laws(self, sequences: Integers) -> Iterator[Floats]:
        return (self.log_table[..., step, :, :].take(states, axis=-2) for step, states in self._states(sequences))

    def _thresholds(self, sequences: Integers) -> Iterator[Floats]:
        table = _distribution_function(self.log_table)
        return (table[:, step].take(states, axis=1) for step, states in self._states(sequences))

    def _states(self, sequences: Integers) -> Iterator[tuple[int, Integers]]:
        states = np.zeros(len(sequences), dtype=np.intp)
        for step in range(self.horizon):
            yield step, states
            states = self.automaton.after(states, sequences[:, step])

    def finite_state(self) -> FiniteStatePolicy:
        return self

    def log_steps(self, sequences: Integers) -> Floats:
        cells = self.automaton.walk(sequences)
        cells += np.arange(self.horizon)[:, None] * self.automaton.states
        cells *= self.tokens
        cells += sequences.T
        return self.log_table.reshape(*self.shape, -1).take(cells, axis=-1)


def finite_state_policy(automaton: Automaton, table: ArrayLike, horizon: int | None = None) -> FiniteStatePolicy:
    """From probabilities `table[h][state][token]`, or `table[state][token]` at each of `horizon` steps."""
    require_kind(automaton, Automaton, "the automaton")
    logs = log_laws(table, "table")
    row = (automaton.states, automaton.tokens)
    if logs.shape == row and horizon is not None:
        logs = np.broadcast_to(logs, (whole_number(horizon, "the horizon", 1), *row))
    if logs.shape[1:] != row or horizon not in (None, len(logs)):
        raise ValueError(f"the table must have shape (H, {row[0]}, {row[1]}), or {row} and a horizon, not {logs.shape}")
    return FiniteStatePolicy(automaton, logs)


def iid(probabilities: ArrayLike, horizon: int = 1) -> FiniteStatePolicy:
    """Independent tokens with one law."""
    law = np.exp(log_laws(probabilities, "the law"))
    if law.ndim > 1:
        raise ValueError(f"the law must be one list of probabilities, but has shape {law.shape}")
    return finite_state_policy(Automaton.last_tokens(0, law.shape[-1]), [law], horizon)


def bernoulli(p: float, horizon: int = 1) -> FiniteStatePolicy:
    """Independent bits, each 1 with probability p."""
    p = probability(p, "the bias p")
    return iid([1 - p, p], horizon)


def chosen(laws: Floats, tokens: Integers) -> Floats:
    """From laws [..., i, token], the entry of each sequence's own token."""
    return laws[..., np.arange(len(tokens)), tokens]


def _distribution_function(laws: Floats) -> Floats:
    """From log laws [..., token], the chance [token, ...] of at most each token but the last."""
    cumulative = np.exp(np.moveaxis(laws, -1, 0), order="C")
    for token in range(1, len(cumulative)):
        cumulative[token] += cumulative[token - 1]
    return cumulative[:-1] / cumulative[-1]


def require_alike(policies: Sequence[Policy]) -> None:
    for index, policy in enumerate(policies):
        if not isinstance(policy, Policy):
            raise ValueError(f"policy {index} is a {type(policy).__name__}, not a Policy")
        if (policy.horizon, policy.tokens) != (policies[0].horizon, policies[0].tokens):
            raise ValueError(
                f"policy {index} has horizon {policy.horizon} and {policy.tokens} tokens, "
                f"but policy 0 has horizon {policies[0].horizon} and {policies[0].tokens} tokens"
            )


def on_one_automaton(policies: Sequence[Policy]) -> list[FiniteStatePolicy] | None:
    """The policies as tables over the same states, or None unless all of them are finite-state."""
    require_alike(policies)
    tables = [table for policy in policies if (table := policy.finite_state())]
    if len(tables) < len(policies):
        return None
    joint, parts = product([table.automaton for table in tables])
    grown = [table for table in tables if table.automaton.states < joint.states]
    cells = sum(table.log_table.size // table.automaton.states for table in grown) * joint.states
    require_room(cells, "a table over the policies' joint states", "use estimated_kl")
    return [
        table if table.automaton is joint else FiniteStatePolicy(joint, table.log_table.take(states, axis=-2))
        for table, states in zip(tables, parts, strict=True)
    ]
