"""Online estimators. Each is immutable: `updated` returns the next one. Leading axes hold independent runs.

They compute in floats, or in balls if the learning rate is a ball (`flint.arb`).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Protocol

import numpy as np
from flint import arb

from lemmacheck.symbolic.syntax.plain import BadInput

from .mdps import Episodes
from .models import Batch, ModelClass, require_class
from .tables import (
    Array,
    Conversion,
    as_balls,
    as_floats,
    read_count,
    read_distributions,
    read_indices,
    read_positive,
    read_table,
)
from .value_functions import (
    Discrepancy,
    bellman_residual,
    bellman_targets,
    discrepancies,
    predicted_values,
    read_q_functions,
)


class Estimator(Protocol):
    @property
    def weights(self) -> Array:
        """The distribution mu over statistics."""

    def updated(self, batch: Any) -> Estimator: ...


def log_sum_exp(exponents: Array) -> Array:
    """Along the last axis, which is kept."""
    shift = as_floats(exponents).max(axis=-1, keepdims=True)
    return np.log(np.exp(exponents - shift).sum(axis=-1, keepdims=True)) + shift


@dataclass(frozen=True, eq=False)
class ExponentialWeights:
    """mu(g) is proportional to exp(-eta * the total loss of g), as in Lemma C.3."""

    log_weights: Array
    eta: Any

    @property
    def convert(self) -> Conversion:
        return as_balls if isinstance(self.eta, arb) else as_floats

    @property
    def weights(self) -> Array:
        return np.exp(self.log_weights)

    def _exponents(self, losses: Any) -> Array:
        losses = self.convert(losses)
        if losses.shape[-1:] != self.log_weights.shape[-1:]:
            raise BadInput(f"losses must end in an axis of {self.log_weights.shape[-1]} hypotheses, not {losses.shape}")
        # Runs lie next to each other in memory, because numpy is slow at sums along a short contiguous axis.
        exponents = np.subtract(self.log_weights, self.eta * losses, order="F")
        if not np.isfinite(as_floats(exponents).max(axis=-1)).all():
            raise BadInput("a loss is not a number, or the data rule out every hypothesis: is the class realizable?")
        return exponents

    def mix_loss(self, losses: Any) -> Array:
        """-log(E_mu exp(-eta * loss)) / eta."""
        return -log_sum_exp(self._exponents(losses))[..., 0] / self.eta

    def updated(self, losses: Any) -> ExponentialWeights:
        exponents = self._exponents(losses)
        return ExponentialWeights(exponents - log_sum_exp(exponents), self.eta)


def exponential_weights(size: int, eta: Any) -> ExponentialWeights:
    """Uniform weights on `size` hypotheses."""
    eta = read_positive(eta, "eta")
    zeros = np.zeros(read_count(size, "size"), dtype=int)
    start = ExponentialWeights(as_balls(zeros), eta) if isinstance(eta, arb) else ExponentialWeights(zeros, float(eta))
    return start.updated(zeros)


@dataclass(frozen=True, eq=False)
class LossEstimator:
    """Exponential weights on a loss that is computed from each batch."""

    learner: ExponentialWeights
    loss: Callable[[Any], Array]

    @property
    def weights(self) -> Array:
        return self.learner.weights

    def updated(self, batch: Batch) -> LossEstimator:
        return LossEstimator(self.learner.updated(self.loss(batch)), self.loss)


def posterior(models: ModelClass, eta: Any = 1) -> LossEstimator:
    """Exponential weights on the log loss: Bayes' rule from a uniform prior, tempered if eta < 1."""
    require_class(models)
    rounded = models.converted(as_floats)
    return LossEstimator(exponential_weights(len(models), eta), lambda batch: -rounded.log_likelihoods(batch).sum(-1))


def mismatch_weights(models: ModelClass, eta: Any = 1) -> LossEstimator:
    """The estimator of Proposition 3.4: a model loses 1 for each outcome that it cannot produce."""
    require_class(models)
    rounded = models.converted(as_floats)
    learner = exponential_weights(len(models), eta)
    return LossEstimator(learner, lambda batch: np.isneginf(rounded.log_likelihoods(batch)).sum(axis=-1))


def squared_loss_weights(means: Any, eta: Any, gamma: Any = None) -> LossEstimator:
    """Exponential weights on the squared error of means[statistic][decision]; with gamma, optimistic (Section 2.1)."""
    means = as_floats(read_table(means, "means", statistic=None, decision=None))
    bonus = 0 if gamma is None else means.max(axis=-1, keepdims=True) / float(read_positive(gamma, "gamma"))

    def loss(batch: Batch) -> Array:
        if batch.decisions.max() >= means.shape[1]:
            raise BadInput(f"means has no entry for decision {batch.decisions.max()}")
        return ((means[:, batch.decisions] - batch.returns) ** 2 - bonus).sum(axis=-1)

    return LossEstimator(exponential_weights(len(means), eta), loss)


def _require_fit(batch: Episodes, q_functions: Array, episodes: int | None = None) -> None:
    if not isinstance(batch, Episodes):
        raise BadInput("an estimator of Q-functions needs episodes: make the class with mdp_class")
    _, horizon, states, actions = q_functions.shape
    read_indices(batch.states, "states", states, episode=episodes, layer=horizon)
    read_indices(batch.actions, "actions", actions, episode=len(batch.states), layer=horizon)
    read_table(batch.rewards, "rewards", episode=len(batch.states), layer=horizon)


def _in_arithmetic_of(learner: ExponentialWeights, table: Array) -> Array:
    """Fractions stay exact for a learner that computes in balls."""
    return table if learner.convert is as_balls else as_floats(table)


def optimistic_bilinear(
    q_functions: Any, initial: Any, gamma: Any, eta: Any, discrepancy: Discrepancy = bellman_residual
) -> LossEstimator:
    """Algorithm 6. `initial` is the law of the first state."""
    q_functions = read_q_functions(q_functions)
    learner = exponential_weights(len(q_functions), eta)
    q_functions = _in_arithmetic_of(learner, q_functions)
    predicted = predicted_values(q_functions, read_distributions(initial, "initial", state=q_functions.shape[2]))
    bonus = learner.convert(predicted / (8 * read_positive(gamma, "gamma")))

    def loss(batch: Episodes) -> Array:
        _require_fit(batch, q_functions)
        layers = range(q_functions.shape[1])
        means = [discrepancies(discrepancy, q_functions, h, batch.steps(h)).mean(axis=-1) for h in layers]
        return learner.convert(np.square(means).sum(axis=0)) - bonus

    return LossEstimator(learner, loss)


def bilinear_learning_rate(size: int, epochs: int, horizon: int, gamma: Any, bound: Any = 1) -> float:
    """The rate that the proof of Proposition 2.1 chooses, for `size` functions and discrepancies up to `bound`."""
    alpha = 1 / (8 * float(read_positive(gamma, "gamma")))
    loss_range = read_count(horizon, "horizon") * float(read_positive(bound, "bound")) ** 2 + alpha
    # With one function every rate does the same.
    slow = math.sqrt(math.log(max(2, read_count(size, "size"))) / read_count(epochs, "epochs")) / alpha
    return min(slow, 1 / (16 * loss_range))


@dataclass(frozen=True, eq=False)
class TwoTimescale:
    """Algorithm 5. `outer` holds p(f), and `inner` holds q(g | f) as [f, g]."""

    outer: ExponentialWeights
    inner: ExponentialWeights
    beta: Any

    @property
    def weights(self) -> Array:
        return self.outer.weights

    def squared_errors(self, predictions: Any, targets: Any) -> Array:
        """The mean over h of Delta_h(g, f)^2 as [..., f, g], from l_{h,1}(x_h, g) and l_{h,2}(y_h, f)."""
        predictions, targets = self.outer.convert(predictions), self.outer.convert(targets)
        layout = (*predictions.shape[-2:-1], self.outer.log_weights.shape[-1])
        if not (len(layout) == 2 and predictions.shape[-2:] == targets.shape[-2:] == layout):
            raise BadInput(f"predictions and targets must both be [layer][hypothesis], for {layout[-1]} hypotheses")
        batched = targets.ndim > 2
        errors = np.subtract(predictions[..., None, :], targets[..., :, None], order="F" if batched else "C")
        errors *= errors
        return errors.sum(axis=-3) / layout[0]

    def losses(self, squared_errors: Array) -> Array:
        """L(f): how much worse f fits its own targets than the inner learner does."""
        return squared_errors.diagonal(axis1=-2, axis2=-1) - self.inner.mix_loss(squared_errors)

    def updated(self, predictions: Any, targets: Any, secondary: Any = 0) -> TwoTimescale:
        """One round. `secondary` is l_3(w, f)."""
        errors = self.squared_errors(predictions, targets)
        outer = self.outer.updated(self.beta * self.outer.convert(secondary) + self.losses(errors))
        return replace(self, outer=outer, inner=self.inner.updated(errors))


def two_timescale(size: int, eta: Any, beta: Any, lam: Any = Fraction(1, 8)) -> TwoTimescale:
    outer = exponential_weights(size, eta)
    inner = exponential_weights(size, outer.convert(read_positive(lam, "lam")).item())
    inner = replace(inner, log_weights=np.tile(inner.log_weights, (size, 1)))
    return TwoTimescale(outer, inner, outer.convert(read_positive(beta, "beta")).item())


@dataclass(frozen=True, eq=False)
class BellmanTwoTimescale:
    """Algorithm 4: Algorithm 5 on Q-functions, with batches of H episodes."""

    learner: TwoTimescale
    q_functions: Array

    @property
    def weights(self) -> Array:
        return self.learner.weights

    def outcomes(self, batch: Episodes) -> tuple[Array, Array, Array]:
        """The three losses of Algorithm 5. Layer h reads episode h alone, which makes the layers independent."""
        q, layers = self.q_functions, range(self.q_functions.shape[1])
        _require_fit(batch, q, episodes=len(layers))
        predictions = [q[:, h, batch.states[h, h], batch.actions[h, h]] for h in layers]
        targets = [bellman_targets(q, h, batch.steps(h))[:, h] for h in layers]
        return np.array(predictions), np.array(targets), -q[:, 0, batch.states[:, 0]].max(axis=-1).mean(axis=-1)

    def updated(self, batch: Episodes) -> BellmanTwoTimescale:
        return replace(self, learner=self.learner.updated(*self.outcomes(batch)))


def bellman_two_timescale(q_functions: Any, eta: Any, beta: Any, lam: Any = Fraction(1, 8)) -> BellmanTwoTimescale:
    """Proposition B.1 takes beta = 1 / (12 gamma H)."""
    q_functions = read_q_functions(q_functions)
    learner = two_timescale(len(q_functions), eta, beta, lam)
    return BellmanTwoTimescale(learner, _in_arithmetic_of(learner.outer, q_functions))
