"""The instances that separate the paper's notions, all in exact arithmetic."""

import itertools
from fractions import Fraction
from typing import Any

import numpy as np

from .mdps import MDPClass, deterministic_mdp, mdp_class
from .tables import Array, as_fractions, read_count, read_positive, read_table, require_enumerable

ON_TRACK, OFF_TRACK = 0, 1


def combination_lock(horizon: int, prize: Any = Fraction(1, 2)) -> MDPClass:
    """Proposition 3.3. Model i pays the prize for the i-th of the 2^H action sequences, which is decision i."""
    horizon, prize = read_count(horizon, "horizon"), read_positive(prize, "prize")
    require_enumerable(4 ** min(horizon, 64), "every lock under every code")
    codes = np.array(list(itertools.product((0, 1), repeat=horizon)))
    locks = []
    for code in codes:
        successors, rewards = np.full((horizon, 2, 2), OFF_TRACK), np.zeros((horizon, 2, 2), dtype=object)
        successors[np.arange(horizon), ON_TRACK, code] = ON_TRACK
        rewards[-1, ON_TRACK, code[-1]] = prize
        locks.append(deterministic_mdp(successors[:-1], rewards))
    # Off track every action is as good; the first is what the tie rule of a greedy policy picks.
    return mdp_class(locks, np.stack([codes, 0 * codes], axis=-1))


def revealing_tree(horizon: int) -> MDPClass:
    """Proposition 3.4, with N = 2^(H-2) models. Decision j < N walks to leaf j, which pays 1 in model j.

    Decision N pays nothing, and leads to a state that names the model. State 0 is the start, states 1 to 2N - 1 are
    the tree as a heap, and state 2N + i names model i.
    """
    horizon = read_count(horizon, "horizon", 2)
    require_enumerable(4 ** min(horizon, 64) * horizon, "every tree under every policy")
    leaves = 2 ** (horizon - 2)
    successors = np.repeat(np.arange(3 * leaves)[:, None], 2, axis=1)
    successors[1:leaves] = 2 * successors[1:leaves] + [0, 1]
    trees, policies = [], np.zeros((leaves + 1, horizon, 3 * leaves), dtype=int)
    for model in range(leaves):
        successors[0] = 2 * leaves + model, 1
        rewards = np.zeros((horizon, 3 * leaves, 2), dtype=int)
        rewards[-1, leaves + model] = 1
        trees.append(deterministic_mdp([successors] * (horizon - 1), rewards))
        for layer in range(horizon - 1):
            node = (leaves + model) >> (horizon - 2 - layer)  # on the way to the leaf, at the next layer
            policies[model, layer, node // 2] = node % 2
    return mdp_class(trees, policies)


def cancellation_bandit(tilts: Any = ("0", "1/2", "-1/2", "1/10000", "-1/10000")) -> tuple[MDPClass, Array]:
    """Three arms that pay (1/2 + t, 1/2 - t, 3/4), one model for each tilt t, and three Q-functions.

    The first model is the true one, and the last Q-function is its Q*. The other two err by +1/2 and -1/2 on the first
    two arms, so their mean residual vanishes under an even split. The small tilts force E2D to split evenly.
    """
    half, best = Fraction(1, 2), Fraction(3, 4)
    bandits = [deterministic_mdp([], [[[half + t, half - t, best]]]) for t in read_table(tilts, "tilts", model=None)]
    q_functions = as_fractions(np.array([[1, 0, best], [0, 1, best], [half, half, best]]))
    return mdp_class(bandits), q_functions[:, None, None]
