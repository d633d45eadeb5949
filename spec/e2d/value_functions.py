"""Classes of Q-functions, as [function, layer, state, action]: bilinear structure and Bellman completeness."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from lemmacheck.symbolic.syntax.plain import BadInput

from .mdps import MDP, Steps, read_policies
from .tables import (
    FLOAT_TOLERANCE,
    Array,
    alike,
    arithmetic,
    as_fractions,
    is_float,
    read_table,
    require_enumerable,
    sum_by,
    tolerance,
)

# l_h^est(Q; z_h): maps (q_functions, layer, steps) to [function, *shape of the steps].
Discrepancy = Callable[[Array, int, Steps], Array]


def read_q_functions(q_functions: Any, shape: Sequence[int | None] = (None, None, None)) -> Array:
    return read_table(q_functions, "q_functions", function=None, layer=shape[0], state=shape[1], action=shape[2])


def _read_for(mdp: MDP, q_functions: Any) -> Array:
    if not isinstance(mdp, MDP) or mdp.probabilities[0].ndim > 1:
        raise BadInput("mdp must be one MDP, such as tabular_mdp(...) or models.mdps[0]")
    return read_q_functions(q_functions, mdp.shape)


def greedy_policies(q_functions: Any) -> Array:
    """pi_Q, as actions [function, layer, state]. Ties go to the first action."""
    return read_q_functions(q_functions).argmax(axis=-1)


def predicted_values(q_functions: Array, initial: Array) -> Array:
    """f^Q(pi_Q)."""
    return np.matmul(*alike(q_functions[:, 0].max(axis=-1), initial))


def bellman_targets(q_functions: Array, layer: int, z: Steps) -> Array:
    """r_h + max_a Q_{h+1}(s_{h+1}, a), where Q_{H+1} = 0."""
    last = layer + 1 == q_functions.shape[1]
    future = 0 * q_functions[:, layer, :, 0] if last else q_functions[:, layer + 1].max(axis=-1)
    return np.add(*alike(z.reward, future[:, z.successor]))


def bellman_residual(q_functions: Array, layer: int, z: Steps) -> Array:
    return np.subtract(*alike(q_functions[:, layer, z.state, z.action], bellman_targets(q_functions, layer, z)))


def importance_weighted_residual(q_functions: Array, layer: int, z: Steps) -> Array:
    """The residual at Q's own action, from data whose action at this layer is uniform."""
    greedy = q_functions[:, layer].argmax(axis=-1)[:, z.state] == z.action
    return q_functions.shape[-1] * greedy * bellman_residual(q_functions, layer, z)


def discrepancies(discrepancy: Discrepancy, q_functions: Array, layer: int, z: Steps) -> Array:
    """A user's discrepancy function, with its answer checked."""
    answer = discrepancy(q_functions, layer, z)
    return read_table(answer, "discrepancy(...)", function=len(q_functions), step=len(z.state))


def uniform_policies(q_functions: Any) -> Array:
    """Estimation policies that pick each action with equal probability."""
    shape = read_q_functions(q_functions).shape
    return np.full(shape, Fraction(1, shape[-1]))


def _policy_pair(q_functions: Array, estimation_policies: Any) -> list[Array]:
    """pi_Q and pi_Q^est, as action probabilities."""
    greedy = read_policies(greedy_policies(q_functions), q_functions.shape[1:])
    estimation = greedy if estimation_policies is None else read_policies(estimation_policies, q_functions.shape[1:])
    if len(estimation) != len(greedy):
        raise BadInput(f"{len(greedy)} Q-functions need as many estimation policies, not {len(estimation)}")
    return alike(greedy, estimation)


def switched_policies(q_functions: Any, estimation_policies: Any, alpha: Any) -> tuple[Array, Array]:
    """pi_Q^alpha of Proposition 2.2, as a law over policies: each layer switches to pi_Q^est with chance alpha / H.

    Returns the policies as [function, pattern, layer, state, action], and the probability of each pattern.
    """
    greedy, estimation = _policy_pair(read_q_functions(q_functions), estimation_policies)
    horizon, alpha = greedy.shape[1], read_table(alpha, "alpha").item()
    if not 0 <= alpha <= 1:
        raise BadInput(f"alpha must lie in [0, 1], not {alpha}")
    require_enumerable(2**horizon * greedy.size, "the switch patterns")
    patterns = np.array(list(itertools.product((False, True), repeat=horizon)))
    policies = np.where(patterns[:, :, None, None], estimation[:, None], greedy[:, None])
    return policies, np.where(patterns, alpha / horizon, 1 - alpha / horizon).prod(axis=-1)


@dataclass(frozen=True)
class Finding:
    """True if an instance has a property. Otherwise `failure` says where it does not."""

    failure: str | None

    def __bool__(self) -> bool:
        return self.failure is None


@dataclass(frozen=True)
class BilinearStructure(Finding):
    """factors[h] = (X_h, W_h), each as [function, coordinate], and the bound L on the discrepancy.

    The dimension is the rank of the mean discrepancies. Flipping their signs may lower it, so it bounds d_bi above.
    """

    factors: tuple[tuple[Array, Array], ...]
    bound: Any

    @property
    def dimension(self) -> int:
        return max(1, *(x.shape[1] for x, _ in self.factors))


def check_bilinear(
    mdp: MDP, q_functions: Any, discrepancy: Discrepancy = bellman_residual, estimation_policies: Any = None
) -> BilinearStructure:
    """Definition 2.1. Estimation is on-policy unless `estimation_policies` gives one for each function."""
    q_functions = _read_for(mdp, q_functions)
    greedy, estimation = _policy_pair(q_functions, estimation_policies)
    convert = arithmetic(q_functions, estimation, mdp.initial)
    q_functions, mdp = convert(q_functions), mdp.converted(convert)
    slack = tolerance(q_functions)
    factors, failures, bound = [], [], convert(1).item()
    every_action = uniform_policies(q_functions[:1])
    layers = zip(mdp.steps, mdp.flows(greedy), mdp.flows(every_action), strict=True)
    for layer, (z, own_flow, (reachable,)) in enumerate(layers):
        visits = sum_by(own_flow, z.state, len(mdp.initial))[:, z.state]
        switched_flow = visits * convert(estimation[:, layer, z.state, z.action]) * mdp.probabilities[layer]
        losses = discrepancies(discrepancy, q_functions, layer, z)
        means = np.matmul(*alike(switched_flow, losses.T))  # (9), as [Q, Q']
        factors.append(_rank_factors(means))
        bound = max(bound, abs(losses[:, reachable > 0]).max())
        bellman_errors = (own_flow * bellman_residual(q_functions, layer, z)).sum(axis=-1)
        for index in np.flatnonzero(abs(bellman_errors) - abs(means.diagonal()) > slack):
            failures.append(f"(8) fails at layer {layer}: q_functions[{index}] has more Bellman error than discrepancy")
        bias = mdp.conditional_mean(layer, discrepancies(discrepancy, mdp.optimal_q[None], layer, z)[0])
        if (abs(bias[z.state, z.action][reachable > 0]) > slack).any():
            failures.append(f"the discrepancy of Q* has a mean other than 0 at layer {layer}, under some policy")
    return BilinearStructure(failures[0] if failures else None, tuple(factors), bound)


def _rank_factors(matrix: Array) -> tuple[Array, Array]:
    """X and W with matrix = X W^T, and as few columns as can be."""
    if is_float(matrix):
        left, singular, right = np.linalg.svd(matrix)
        kept = singular > FLOAT_TOLERANCE
        return left[:, kept] * singular[kept], right[kept].T
    echelon, rank = fmpq_mat([[fmpq(*x.as_integer_ratio()) for x in row] for row in matrix]).rref()
    rows = as_fractions(np.array(echelon.tolist(), dtype=object)[:rank])
    return matrix[:, (rows != 0).argmax(axis=1)], rows.T


def _distinct(tables: Array) -> Array:
    return np.stack(list({tuple(table.flat): table for table in tables}.values()))


def _is_among(table: Array, tables: Array) -> Array:
    table, tables = alike(table, tables)
    return np.all(np.reshape(abs(tables - table) <= tolerance(table), (len(tables), -1)), axis=1)


def optimal_q_index(mdp: MDP, q_functions: Any) -> int | None:
    """The sufficient statistic psi(M): where Q* stands in the class, or None if Assumption 2.2 fails."""
    q_functions = _read_for(mdp, q_functions)
    found = _is_among(mdp.optimal_q, q_functions)
    return int(found.argmax()) if found.any() else None


def check_complete(mdp: MDP, q_functions: Any) -> Finding:
    """Assumption B.1: the class is a product over layers, and is closed under the Bellman operator."""
    q_functions = _read_for(mdp, q_functions)
    layers = [_distinct(layer) for layer in q_functions.swapaxes(0, 1)]
    if math.prod(map(len, layers)) != len(_distinct(q_functions)):
        return Finding("the class is not the product of its layers")
    for layer, own in enumerate(layers):
        following = layers[layer + 1] if layer + 1 < len(layers) else [None]
        if not all(_is_among(mdp.backup(layer, next_q), own).any() for next_q in following):
            return Finding(f"layer {layer} lacks a Bellman backup of the next layer")
    return Finding(None)


def completion(mdp: MDP, q_functions: Any) -> Array:
    """The smallest complete class that holds the given functions, built backwards from the last layer."""
    q_functions = _read_for(mdp, q_functions)
    layers: list[Array] = []
    for layer in reversed(range(len(mdp.steps))):
        backups = [mdp.backup(layer, next_q) for next_q in (layers[0] if layers else [None])]
        layers.insert(0, _distinct(np.concatenate(alike(np.stack(backups), q_functions[:, layer]))))
        require_enumerable(math.prod(map(len, layers)) * q_functions[0].size, "the complete class")
    return np.array(list(itertools.product(*layers)))
