"""The law of a learner's KL over data sets: exactly by enumeration, or by simulation."""

import itertools
import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..simulation import simulate
from .classes import Data, PolicyClass, Tally
from .divergences import estimated_kl, joint_kl
from .learners import Learner, ignores_order
from .logspace import BLOCK_CELLS, Floats, Integers, expectation, probability, require_kind, require_room, whole_number
from .policies import FiniteStatePolicy, Policy, on_one_automaton, require_alike
from .predictors import SequenceMixture


@dataclass(frozen=True)
class Risk:
    """KL(truth || predictor) is `kl[i]` with probability `exp(log_mass[i])`."""

    log_mass: Floats
    kl: Floats

    @property
    def mean(self) -> float:
        return float(expectation(self.log_mass, self.kl))

    def chance_above(self, level: float) -> float:
        return float(np.exp(self.log_mass[self.kl > level]).sum())

    def quantile(self, delta: float) -> float:
        """The least bound that holds with probability at least 1 - delta."""
        delta, order = probability(delta, "delta"), np.argsort(-self.kl)
        beyond = int(np.searchsorted(np.exp(self.log_mass[order]).cumsum(), delta, side="right"))
        return float(self.kl[order[min(beyond, len(order) - 1)]])


@dataclass(frozen=True)
class Experiment:
    """A learner is given the class and n independent sequences from the truth.

    With `kl_sequences`, a simulation estimates each KL from that many fresh sequences instead of computing it.
    """

    learner: Learner
    truth: Policy
    policies: PolicyClass
    n: int
    kl_sequences: int | None = None

    def __post_init__(self) -> None:
        require_kind(self.policies, PolicyClass, "the class")
        require_alike([self.truth, self.policies])
        self.truth.require_single("the truth")
        whole_number(self.n, "the sample size n")

    def exact(self) -> Risk:
        """Sums over all data sets, or only over multisets if the learner ignores the order."""
        blocks = [(mass, joint_kl(self.truth, self.learner(self.policies, data))) for mass, data in self.data_sets()]
        return Risk(*(np.concatenate(column) for column in zip(*blocks, strict=True)))

    def simulate(self, trials: int, seed: int = 0, executor: Executor | None = None) -> Risk:
        """Draws `trials` data sets. Each block has its own seed, so the result does not depend on the executor."""
        kl = simulate(self.draw, whole_number(trials, "the number of trials", 1), seed, executor, self._block)
        return Risk(np.full(trials, -np.log(trials)), kl)

    def draw(self, rng: np.random.Generator, trials: int) -> Floats:
        """The KL on each of `trials` fresh data sets, in one batch."""
        table = self._tallied_truth
        data = sample_tally(table, self.n, trials, rng) if table else self.truth.sample((trials, self.n), rng)
        predictor = self.learner(self.policies, data)
        if self.kl_sequences is None:
            return joint_kl(self.truth, predictor)
        return estimated_kl(self.truth, predictor, self.kl_sequences, rng)

    def data_sets(self) -> Iterator[tuple[Floats, Data]]:
        """All data sets with their log probabilities, in blocks."""
        sequences = self.truth.support() if self.n else np.zeros((1, self.truth.horizon), dtype=np.intp)
        logs = self.truth.log_probability(sequences) if self.n else np.zeros(1)
        return (self._multisets if ignores_order(self.learner) else self._tuples)(sequences, logs)

    def _tuples(self, sequences: Integers, logs: Floats) -> Iterator[tuple[Floats, Data]]:
        require_room(len(logs) ** min(self.n, 64) * self.n, "listing the data sets", "simulate instead")
        places = len(logs) ** np.arange(self.n)
        for start in range(0, len(logs) ** self.n, self._block):
            picks = np.arange(start, min(start + self._block, len(logs) ** self.n))[:, None] // places % len(logs)
            yield logs[picks].sum(-1), sequences[picks]

    def _multisets(self, sequences: Integers, logs: Floats) -> Iterator[tuple[Floats, Data]]:
        kinds, table = len(logs), self._tallied_truth
        count = math.comb(self.n + kinds - 1, min(self.n, kinds - 1, 64))
        require_room(max(count * kinds, self.n), "listing the data sets", "simulate instead")
        log_factorial = np.array([math.lgamma(k + 1) for k in range(self.n + 1)])
        # Stars and bars: the gaps between the bars say how often each sequence occurs.
        bars = itertools.combinations(range(self.n + kinds - 1), kinds - 1)
        while block := list(itertools.islice(bars, self._block)):
            times = np.diff(np.array(block), prepend=-1, append=self.n + kinds - 1).astype(np.intp) - 1
            log_mass = log_factorial[-1] - log_factorial[times].sum(-1) + times @ logs
            if table:
                yield log_mass, _tally(table, sequences, times)
            else:
                picks = np.repeat(np.tile(np.arange(kinds), len(times)), times.ravel())
                yield log_mass, sequences[picks.reshape(len(times), self.n)]

    @cached_property
    def _tallied_truth(self) -> FiniteStatePolicy | None:
        """The truth over the states that it and the class depend on, if counts in those states are enough."""
        tables = ignores_order(self.learner) and on_one_automaton([self.truth, self.policies])
        return tables[0] if tables else None

    @cached_property
    def _block(self) -> int:
        """How many data sets to handle at once, from the size of the arrays that one of them needs."""
        predictor = self.learner(self.policies, np.zeros((0, self.truth.horizon), dtype=np.intp))
        tables = on_one_automaton([self.truth, self.policies])
        width = 1 if self._tallied_truth else self.n + 1
        if tables and (predictor.finite_state() or isinstance(predictor, SequenceMixture)):
            width += tables[0].automaton.successor.size
        else:
            sequences = self.kl_sequences or len(self.truth.support())
            # A mixture over paths carries its posteriors along each sequence, but only for one step at a time.
            width += sequences * (width // self.truth.horizon + self.truth.tokens)
        # Every block loops over the steps, so long horizons get larger blocks to pay for that.
        room = BLOCK_CELLS * min(4 + self.truth.horizon // 16, 16)
        return max(1, room // (width * self.truth.horizon * len(self.policies)))


def sample_tally(truth: FiniteStatePolicy, n: int, trials: int, rng: np.random.Generator) -> Tally:
    """The counts of `trials` data sets of size n, drawn state by state in a time that does not grow with n."""
    automaton = truth.automaton
    counts = np.empty((trials, *truth.log_table.shape))
    visits = np.zeros((automaton.states, trials), dtype=np.intp)
    visits[0] = n
    for step, laws in enumerate(np.exp(truth.log_table)):
        # The sampler gives its last token whatever rounding leaves over, so the likeliest token goes last.
        order, states = laws.argsort(-1), np.arange(automaton.states)[:, None]
        drawn = rng.multinomial(visits.T, laws[states, order])
        counts[:, step, states, order] = drawn
        visits = np.zeros_like(visits)
        np.add.at(visits, automaton.successor[states, order], drawn.transpose(1, 2, 0))
    return Tally(automaton, counts)


def _tally(truth: FiniteStatePolicy, sequences: Integers, times: Integers) -> Tally:
    """The counts of the data sets in which sequence i occurs `times[d, i]` times."""
    counts = np.zeros((*truth.log_table.shape, len(times)))
    np.add.at(counts, (np.arange(truth.horizon)[:, None], truth.automaton.walk(sequences), sequences.T), times.T[None])
    return Tally(truth.automaton, np.moveaxis(counts, -1, 0))
