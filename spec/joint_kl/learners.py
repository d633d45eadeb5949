"""Algorithms 1 to 3, and the averaged posteriors that the repaired theorems are about.

Each learner takes a class and data [..., n, H], and returns one predictor for each data set along the leading axes.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .classes import Data, PolicyClass, on_a_class
from .logspace import Floats, Integers, bayes_update, log_laws, mean_posterior, probability, running_sums
from .policies import Policy
from .predictors import Path, SequenceMixture, StepMixture, SwitchingMixture, share

Learner = Callable[[PolicyClass, Data], Policy]
Ties = Literal["first", "last"]

TIE_TOLERANCE = 1e-12  # equal losses differ by rounding when their terms are added in another order


@on_a_class
def joint_erm(policies: PolicyClass, data: Data, ties: Ties = "first") -> Path:
    """Algorithm 1 on the class itself."""
    best = _argmin(policies.losses(data).sum(-2), ties)
    return Path(policies, np.repeat(best[..., None], policies.horizon, axis=-1))


@on_a_class
def per_step_erm(policies: PolicyClass, data: Data, ties: Ties = "first") -> Path:
    """Algorithm 1 on the lifted class."""
    return Path(policies, _argmin(policies.losses(data), ties))


@on_a_class
def joint_posterior(policies: PolicyClass, data: Data, prior: ArrayLike | None = None) -> SequenceMixture:
    """Algorithm 2 on the class itself."""
    return SequenceMixture(policies, bayes_update(_log_prior(policies, prior), -policies.losses(data).sum(-2)))


@on_a_class
def per_step_posterior(policies: PolicyClass, data: Data, prior: ArrayLike | None = None) -> StepMixture:
    """Algorithm 2 on the lifted class."""
    return StepMixture(policies, bayes_update(_log_prior(policies, prior), -policies.losses(data)))


@on_a_class
def fixed_share(policies: PolicyClass, data: Data, alpha: float) -> StepMixture:
    """Algorithm 3 on the lifted class. On the class itself it is `joint_posterior`."""
    alpha = share_rate(alpha)
    losses = policies.losses(data)
    posterior = np.empty_like(losses)
    prior = _log_prior(policies)
    for step in range(policies.horizon):
        posterior[..., step, :] = bayes_update(prior, -losses[..., step, :])
        prior = share(posterior[..., step, :], alpha)
    return StepMixture(policies, posterior)


@on_a_class
def switching_posterior(policies: PolicyClass, data: Data, alpha: float) -> SwitchingMixture:
    """The sequence-level posterior over all paths, under the prior that Algorithm 3's update induces."""
    return SwitchingMixture(policies, -policies.losses(data)[..., None, :, :], share_rate(alpha))


@on_a_class
def averaged_joint_posterior(policies: PolicyClass, data: Data, prior: ArrayLike | None = None) -> SequenceMixture:
    """The mean of `joint_posterior` after 0, 1, ..., n sequences."""
    so_far = running_sums(policies.log_likelihoods(data).sum(-2), axis=-2)
    return SequenceMixture(policies, mean_posterior(_log_prior(policies, prior), so_far, axis=-2))


@on_a_class
def averaged_per_step_posterior(policies: PolicyClass, data: Data, prior: ArrayLike | None = None) -> StepMixture:
    """The mean of `per_step_posterior` after 0, 1, ..., n sequences, step by step."""
    so_far = running_sums(policies.log_likelihoods(data), axis=-3)
    return StepMixture(policies, mean_posterior(_log_prior(policies, prior), so_far, axis=-3))


@on_a_class
def averaged_switching_posterior(policies: PolicyClass, data: Data, alpha: float) -> SwitchingMixture:
    """The mean of `switching_posterior` after 0, 1, ..., n sequences."""
    return SwitchingMixture(policies, running_sums(policies.log_likelihoods(data), axis=-3), share_rate(alpha))


def ignores_order(learner: Learner) -> bool:
    """Whether this is one of the learners above, or a `functools.partial` of one, for which a Tally is enough."""
    unordered = (joint_erm, per_step_erm, joint_posterior, per_step_posterior, fixed_share, switching_posterior)
    return getattr(learner, "func", learner) in unordered


def share_rate(alpha: float) -> float:
    return probability(alpha, "the share rate alpha")


def _argmin(losses: Floats, ties: Ties) -> Integers:
    if ties not in ("first", "last"):
        raise ValueError(f'ties must be "first" or "last", not {ties!r}')
    best = losses <= losses.min(-1, keepdims=True) * (1 + TIE_TOLERANCE)
    return np.asarray(best.argmax(-1) if ties == "first" else best.shape[-1] - 1 - best[..., ::-1].argmax(-1))


def _log_prior(policies: PolicyClass, prior: ArrayLike | None = None) -> Floats:
    if prior is None:
        return np.full(len(policies), -np.log(len(policies)))
    logs = log_laws(prior, "the prior")
    if logs.shape != policies.shape:
        raise ValueError(f"the prior must have one weight for each of {len(policies)} policies, not shape {logs.shape}")
    return logs
