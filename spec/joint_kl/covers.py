"""Log-ratio covers, which reduce a large or infinite class to a finite one."""

import itertools
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .automata import Automaton
from .classes import PolicyClass, on_a_class
from .logspace import Floats, TooLarge, bayes_update, log_ratio
from .policies import FiniteStatePolicy, Policy, iid, on_one_automaton

MOST_GRID_POINTS = 100_000


def log_ratio_distance(policy: Policy, other: Policy, two_sided: bool = True) -> Floats:
    """The largest |log(policy / other)| over all steps, prefixes and tokens. One-sided, it is Definition A.1's."""
    uniform = iid(np.full(policy.tokens, 1 / policy.tokens), policy.horizon)
    if tables := on_one_automaton([policy, other, uniform]):
        reachable = tables[2].automaton.log_occupancy(tables[2].log_table)[:-1, :, None] > -np.inf
        ratios = np.where(reachable, log_ratio(tables[0].log_table, tables[1].log_table), 0.0)
    else:
        sequences = uniform.support()
        ratios = log_ratio(policy.along(sequences), other.along(sequences))
    return (abs(ratios) if two_sided else ratios).max((-3, -2, -1))


@on_a_class
def greedy_cover(policies: PolicyClass, radius: float, two_sided: bool = True) -> PolicyClass:
    """An r-cover of a finite class: each new member is the policy farthest from those before. It need not be least."""
    if not radius >= 0:
        raise ValueError(f"the radius of a cover must not be negative, but is {radius}")
    members: list[Policy] = []
    distance = np.full(len(policies), np.inf)
    while not members or distance.max() > radius:
        members.append(policies[int(distance.argmax())])
        distance = np.minimum(distance, log_ratio_distance(policies, members[-1], two_sided))
    return PolicyClass(members)


class ParametricClass:
    """The policies `member(theta)` for theta in the box from `low` to `high`.

    Moving coordinate k by x must change no log probability by more than `lipschitz[k] * |x|`.
    """

    def __init__(self, member: Callable[[Floats], Policy], low: ArrayLike, high: ArrayLike, lipschitz: ArrayLike):
        self.member = member
        box = np.array(np.broadcast_arrays(*map(np.atleast_1d, (low, high, lipschitz))), dtype=float)
        if box.ndim != 2 or not np.isfinite(box).all() or (box[0] > box[1]).any() or (box[2] < 0).any():
            raise ValueError("a parametric class needs finite vectors with low <= high and lipschitz >= 0")
        self.low, self.high, self.lipschitz = box

    def cover(self, radius: float) -> PolicyClass:
        """A two-sided r-cover: the centres of a grid of cells."""
        axes = self._grid(radius)
        return PolicyClass(self.member(np.array(theta)) for theta in itertools.product(*axes))

    def representative(self, theta: ArrayLike, radius: float) -> int:
        """The index in `cover(radius)` of a policy within that radius of `member(theta)`."""
        point = np.atleast_1d(np.asarray(theta, dtype=float))
        if point.shape != self.low.shape or not ((self.low <= point) & (point <= self.high)).all():
            raise ValueError(f"theta must lie between {self.low} and {self.high}, but is {point}")
        axes = self._grid(radius)
        nearest = [abs(axis - coordinate).argmin() for axis, coordinate in zip(axes, point, strict=True)]
        return int(np.ravel_multi_index(nearest, [len(axis) for axis in axes]))

    def _grid(self, radius: float) -> list[Floats]:
        if not radius > 0:
            raise ValueError(f"the radius of a cover must be positive, but is {radius}")
        spans = (self.high - self.low) * self.lipschitz
        # Each coordinate that matters gets an equal part of the radius, and a centre is half a cell from its edge.
        cells = np.maximum(np.ceil(spans * np.count_nonzero(spans) / (2 * radius)), 1)
        if np.log(cells).sum() > np.log(MOST_GRID_POINTS):
            raise TooLarge(f"a cover of radius {radius} would have more than {MOST_GRID_POINTS:,} policies")
        sides = zip(self.low, self.high, cells, strict=True)
        return [low + (high - low) * (np.arange(count) + 0.5) / count for low, high, count in sides]


def softmax_class(automaton: Automaton, features: ArrayLike, low: ArrayLike, high: ArrayLike) -> ParametricClass:
    """pi_h(token | state) proportional to exp(theta . features[h, state, token]), with one theta for all steps."""
    table = np.asarray(features, dtype=float)
    if table.ndim != 4 or table.shape[1:3] != automaton.successor.shape:
        raise ValueError(f"features must have shape (H, {automaton.states}, {automaton.tokens}, d), not {table.shape}")

    def member(theta: Floats) -> Policy:
        return FiniteStatePolicy(automaton, bayes_update(np.zeros(automaton.tokens), table @ theta))

    # The derivative of a log probability is a feature minus its mean, which is at most the feature's range.
    return ParametricClass(member, low, high, np.ptp(table, axis=2).max((0, 1)))
