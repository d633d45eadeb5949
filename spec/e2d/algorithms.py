"""Algorithms 1 to 3, and posterior sampling: each turns an estimator's weights into a distribution over decisions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lemmacheck.symbolic.syntax.plain import BadInput

from .coefficients import Payoff, dec_payoff, optimistic_payoff, randomized_payoff, require_divergence
from .divergences import Divergence
from .estimators import Estimator, ExponentialWeights, TwoTimescale
from .games import GameSolver
from .tables import FLOAT_TOLERANCE, Array, as_floats, read_count, read_index, read_positive, require_generator

Sampler = Callable[[Array, int, np.random.Generator], Array]


def fresh_draws(p: Array, size: int, rng: np.random.Generator) -> Array:
    """A new decision for each episode, as Algorithm 3 is printed. Algorithm 4 is analysed with this sampler."""
    cumulative = p.cumsum()
    return cumulative.searchsorted(rng.random(size) * cumulative[-1], "right")


def one_draw(p: Array, size: int, rng: np.random.Generator) -> Array:
    """One decision for the whole epoch. Algorithm 6 needs this sampler: fresh draws let residuals cancel."""
    return fresh_draws(p, 1, rng).repeat(size)


@dataclass(frozen=True, eq=False)
class Run:
    """What happened in each epoch. Every sum below is an exact expectation over p^k and mu^k, in floats."""

    divergence: Divergence
    truth: int
    estimates: Array  # mu^k, as [epoch, statistic]
    distributions: Array  # p^k, as [epoch, decision]
    decisions: Array  # [epoch, episode]
    returns: Array  # [epoch, episode]

    @property
    def regrets(self) -> Array:
        """The regret of each epoch."""
        return self.decisions.shape[1] * self.distributions @ self.divergence.models.gaps[self.truth]

    @property
    def regret(self) -> float:
        return float(self.regrets.sum())

    def _errors(self, divergences: Callable[[Array], Array]) -> Array:
        return np.array(
            [divergences(mu)[self.truth] @ p for mu, p in zip(self.estimates, self.distributions, strict=True)]
        )

    def estimation_error(self) -> float:
        """(1), for the estimate that mixes the models with weights mu^k."""
        return float(self._errors(self.divergence.from_mixture).sum())

    def randomized_error(self) -> float:
        """(1), for an estimate drawn from mu^k."""
        return float(self._errors(self.divergence.average).sum())

    def optimistic_errors(self, gamma: Any) -> Array:
        """The terms of (13), which is (5) without batching."""
        shortfalls = self.divergence.models.optimal_values[self.truth] - self.estimates @ self.divergence.optimal_values
        return self._errors(self.divergence.average) + shortfalls / float(read_positive(gamma, "gamma"))

    def optimistic_error(self, gamma: Any) -> float:
        return float(self.optimistic_errors(gamma).sum())


Rule = Callable[[Divergence, Array], Array]


def interact(
    rule: Rule,
    divergence: Divergence,
    estimator: Estimator,
    truth: int,
    rounds: int,
    rng: np.random.Generator,
    batch_size: int = 1,
    sampler: Sampler = one_draw,
) -> Run:
    """The protocol that all the algorithms share. `truth` is the index of the model that generates the data."""
    require_divergence(divergence)
    truth = read_index(truth, "truth", len(divergence.models))
    epochs, remainder = divmod(read_count(rounds, "rounds"), read_count(batch_size, "batch_size"))
    if remainder:
        raise BadInput(f"batch_size {batch_size} does not divide rounds {rounds}")
    require_generator(rng)
    _require_estimator(estimator, len(divergence))
    if not callable(sampler):
        raise BadInput(f"sampler must be a function, such as one_draw or fresh_draws, not {sampler!r}")
    divergence = divergence.prepared
    history = []
    for _ in range(epochs):
        mu = as_floats(estimator.weights)
        p = _distribution(rule(divergence, mu), divergence.models.values.shape[1])
        batch = divergence.models.play(truth, sampler(p, batch_size, rng), rng)
        estimator = estimator.updated(batch)
        history.append((mu, p, batch.decisions, batch.returns))
    return Run(divergence, truth, *map(np.array, zip(*history, strict=True)))


def _require_estimator(estimator: Any, statistics: int) -> None:
    if isinstance(estimator, ExponentialWeights | TwoTimescale):
        raise BadInput("this learner takes losses, not batches: use LossEstimator or bellman_two_timescale")
    if not (hasattr(estimator, "weights") and hasattr(estimator, "updated")):
        raise BadInput(f"expected an estimator, such as posterior(models), not a {type(estimator).__name__}")
    if np.shape(estimator.weights) != (statistics,):
        found = np.size(estimator.weights)
        raise BadInput(f"the estimator weighs {found} hypotheses, but the divergence has {statistics} statistics")


def _distribution(answer: Any, decisions: int) -> Array:
    p = as_floats(answer)
    if not (p.shape == (decisions,) and p.min() >= 0 and abs(p.sum() - 1) <= FLOAT_TOLERANCE):
        raise BadInput(f"the rule must give probabilities for {decisions} decisions, but gave {p}")
    return p


def minimax_rule(payoff: Payoff, gamma: Any) -> Rule:
    """p = argmin_p max_M. Among several minimisers it keeps the last round's support for as long as that is optimal."""
    solver, scale = GameSolver(), float(read_positive(gamma, "gamma"))
    return lambda divergence, mu: solver.solve(payoff(divergence, scale, mu))[0]


def sampling_rule(divergence: Divergence, mu: Array) -> Array:
    """p(pi) = mu({psi : pi_psi = pi})."""
    return np.bincount(divergence.optimal_decisions, mu, minlength=divergence.models.values.shape[1])


def e2d(
    divergence: Divergence,
    estimator: Estimator,
    truth: int,
    *,
    gamma: Any,
    rounds: int,
    rng: np.random.Generator,
    randomized: bool = False,
) -> Run:
    """Algorithm 1. The estimate is the mixture with the estimator's weights or, if randomized, a draw from them."""
    rule = minimax_rule(randomized_payoff if randomized else dec_payoff, gamma)
    return interact(rule, divergence, estimator, truth, rounds, rng)


def optimistic_e2d(
    divergence: Divergence,
    estimator: Estimator,
    truth: int,
    *,
    gamma: Any,
    rounds: int,
    rng: np.random.Generator,
    batch_size: int = 1,
    sampler: Sampler = one_draw,
) -> Run:
    """Algorithm 2, and with a batch size Algorithm 3."""
    rule = minimax_rule(optimistic_payoff, gamma)
    return interact(rule, divergence, estimator, truth, rounds, rng, batch_size, sampler)


def posterior_sampling(
    divergence: Divergence, estimator: Estimator, truth: int, *, rounds: int, rng: np.random.Generator
) -> Run:
    """Play the optimal decision of a statistic drawn from mu. The divergence only names the statistics."""
    return interact(sampling_rule, divergence, estimator, truth, rounds, rng)
