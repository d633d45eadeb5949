"""The lifted class, in which each step picks its own policy, and its subsets with at most K switches."""

import numpy as np
from numpy.typing import ArrayLike

from .classes import PolicyClass, on_a_class
from .learners import share_rate
from .logspace import Floats, Integers, log, require_room, whole_number
from .predictors import Path


@on_a_class
def lifted(policies: PolicyClass, switches: int | None = None) -> Path:
    """Every path with at most that many switches, as one array of policies. No learner needs this list."""
    most = policies.horizon if switches is None else whole_number(switches, "the number of switches")
    members = np.arange(len(policies))
    paths, used = members[:, None], np.zeros_like(members)
    for _ in range(policies.horizon - 1):
        after = used[:, None] + (paths[:, -1:] != members)
        parents, following = np.nonzero(after <= most)
        require_room(len(parents) * policies.horizon, "listing the lifted class", "use least_cost")
        paths, used = np.column_stack([paths[parents], following]), after[parents, following]
    return Path(policies, paths)


def least_cost(costs: ArrayLike, switches: int | None = None) -> Floats:
    """The least sum of `costs[..., h, j]` along a path with at most that many switches, in time H * K * N."""
    costs = np.asarray(costs, dtype=float)
    if costs.ndim < 2:
        raise ValueError(f"the costs need an axis of steps and one of policies, but have shape {costs.shape}")
    horizon, size = costs.shape[-2:]
    if switches is None or whole_number(switches, "the number of switches") >= horizon - 1:
        return costs.min(-1).sum(-1)
    best = np.zeros((*costs.shape[:-2], switches + 1, size))  # [..., switches allowed, current policy]
    for step in range(horizon):
        best[..., 1:, :] = np.minimum(best[..., 1:, :], best[..., :-1, :].min(-1, keepdims=True))
        best += costs[..., step, None, :]
    return best[..., -1, :].min(-1)


def log_induced_prior(path: Path, alpha: float) -> Floats:
    """The probability of a path when each step redraws its policy uniformly with probability alpha."""
    move = share_rate(alpha) / len(path.policies)
    steps: Integers = np.diff(path.indices)
    return log(np.where(steps == 0, 1 - alpha + move, move)).sum(-1) - np.log(len(path.policies))
