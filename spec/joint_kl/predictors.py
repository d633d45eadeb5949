"""What learners return: policies built from the members of a class, one for each data set in a batch."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from .classes import PolicyClass
from .logspace import Floats, Integers, bayes_update, log, log_mix, log_sum, scaled
from .policies import FiniteStatePolicy, Policy, chosen


class Path(Policy):
    """A member of the lifted class: it follows policy `indices[..., h]` at step h."""

    def __init__(self, policies: PolicyClass, indices: ArrayLike) -> None:
        path = np.asarray(indices)
        fits = path.shape[-1:] == (policies.horizon,) and path.dtype.kind in "iu"
        if not fits or (path < 0).any() or (path >= len(policies)).any():
            raise ValueError(f"a path is a list of {policies.horizon} integers in 0..{len(policies) - 1}")
        super().__init__(policies.horizon, policies.tokens, path.shape[:-1])
        self.policies, self.indices = policies, path

    @property
    def switches(self) -> Integers:
        return (np.diff(self.indices) != 0).sum(-1)

    def laws(self, sequences: Integers) -> Iterator[Floats]:
        for step, laws in enumerate(self.policies.laws(sequences)):
            yield laws[self.indices[..., step]]

    def finite_state(self) -> FiniteStatePolicy | None:
        table = self.policies.finite_state()
        return table and FiniteStatePolicy(table.automaton, table.log_table[self.indices, np.arange(self.horizon)])


class Mixture(Policy):
    """A predictor with weights on the class, which lie along the last axis."""

    def __init__(self, policies: PolicyClass, log_weights: Floats, shape: tuple[int, ...]) -> None:
        super().__init__(policies.horizon, policies.tokens, shape)
        self.policies, self.log_weights = policies, log_weights

    @property
    def weights(self) -> Floats:
        return np.exp(self.log_weights)


class StepMixture(Mixture):
    """Mixes the class at step h with `weights[..., h, :]`, whatever the prefix."""

    def __init__(self, policies: PolicyClass, log_weights: Floats) -> None:
        super().__init__(policies, log_weights, log_weights.shape[:-2])

    def laws(self, sequences: Integers) -> Iterator[Floats]:
        for step, laws in enumerate(self.policies.laws(sequences)):
            yield _mixed_laws(self.log_weights[..., step, :, None], laws)

    def finite_state(self) -> FiniteStatePolicy | None:
        table = self.policies.finite_state()
        if not table:
            return None
        size, horizon, *row = table.log_table.shape
        by_step = self.log_weights.reshape(-1, horizon, size).swapaxes(0, 1)
        mixed = log_mix(by_step, table.log_table.reshape(size, horizon, -1).swapaxes(0, 1))
        return FiniteStatePolicy(table.automaton, mixed.swapaxes(0, 1).reshape(*self.shape, horizon, *row))


class SequenceMixture(Mixture):
    """P(S) = sum over the class of `weights[..., j]` * P_j(S). The prefix therefore updates the weights."""

    def __init__(self, policies: PolicyClass, log_weights: Floats) -> None:
        super().__init__(policies, log_weights, log_weights.shape[:-1])

    def laws(self, sequences: Integers) -> Iterator[Floats]:
        belief = self.log_weights[..., None]
        for step, laws in enumerate(self.policies.laws(sequences)):
            yield _mixed_laws(belief, laws)
            belief = bayes_update(belief, chosen(laws, sequences[:, step]), axis=-2)


def _mixed_laws(belief: Floats, laws: Floats) -> Floats:
    """From weights [..., j, i] for each sequence and the class's laws [j, i, token], the laws [..., i, token]."""
    size, count, tokens = laws.shape
    shape = belief.shape[:-2]
    by_sequence = np.broadcast_to(belief, (*shape, size, count)).reshape(math.prod(shape), size, count)
    mixed = log_mix(by_sequence.transpose(2, 0, 1), laws.swapaxes(0, 1))
    return mixed.swapaxes(0, 1).reshape(*shape, count, tokens)


def share(log_weights: Floats, alpha: float, axis: int = -1) -> Floats:
    """(1 - alpha) * weights + alpha * uniform. The matrix is symmetric, so backward messages take the same step."""
    if alpha == 0:  # with any other rate the uniform part keeps every weight clear of underflow
        return log_weights
    weights, peak = scaled(log_weights, axis)
    uniform = weights.sum(axis, keepdims=True) * (alpha / weights.shape[axis])
    weights *= 1 - alpha
    weights += uniform
    return np.add(log(weights), peak, out=weights)


class SwitchingMixture(Policy):
    """The mean of T posteriors over all N^H paths, under the Markov prior of `share`.

    Posterior t has seen data with `log_likelihoods[..., t, h, j]`. It is a Markov chain over the steps, so a backward
    pass stores what the data say from each step on, and the forward pass in `laws` adds earlier steps and the prefix.
    """

    def __init__(self, policies: PolicyClass, log_likelihoods: Floats, alpha: float) -> None:
        super().__init__(policies.horizon, policies.tokens, log_likelihoods.shape[:-3])
        self.policies, self.alpha = policies, alpha
        later = log_likelihoods.copy(order="F")
        for step in reversed(range(self.horizon - 1)):
            later[..., step, :] += share(later[..., step + 1, :], alpha)
        self.log_evidence = log_sum(later[..., 0, :]) - np.log(len(policies))
        if (impossible := self.log_evidence[..., None, None] == -np.inf).any():
            log_likelihoods, later = np.where(impossible, 0.0, log_likelihoods), np.where(impossible, 0.0, later)
        self._log_likelihoods, self._later = log_likelihoods, later

    def laws(self, sequences: Integers) -> Iterator[Floats]:
        # `earlier` has axes [..., t, j, i]. Dividing by the evidence gives each posterior the same total weight.
        earlier = np.empty((*self.log_evidence.shape, len(self.policies), len(sequences)), order="F")
        earlier[...] = -np.where(self.log_evidence > -np.inf, self.log_evidence, 0.0)[..., None, None]
        uniform = np.full((len(self.policies), 1), -np.log(len(self.policies)))
        for step, laws in enumerate(self.policies.laws(sequences)):
            if step:
                earlier = share(earlier, self.alpha, axis=-2)
            belief = log_sum(earlier + self._later[..., step, :, None], axis=-3)
            yield _mixed_laws(bayes_update(uniform, belief, axis=-2), laws)
            earlier += self._log_likelihoods[..., step, :, None]
            earlier += chosen(laws, sequences[:, step])
