"""The instances that the paper's proofs, the counterexamples and the repairs are built on."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .automata import Automaton
from .classes import PolicyClass
from .learners import joint_posterior
from .logspace import Floats, Integers, bayes_update, require_room, whole_number
from .policies import FiniteStatePolicy, Policy, bernoulli, finite_state_policy, iid
from .risk import Experiment


class Instance(NamedTuple):
    truth: Policy
    policies: PolicyClass


def logistic(x: float) -> float:
    return float((1 + np.tanh(x / 2)) / 2)


def sylvester(order: int) -> Integers:
    """The Hadamard matrix with 2^order rows. Every row but the first is balanced."""
    require_room(4 ** min(whole_number(order, "the order"), 32), "this Hadamard matrix", "take a smaller order")
    matrix = np.ones((1, 1), dtype=np.intp)
    for _ in range(order):
        matrix = np.kron([[1, 1], [1, -1]], matrix)
    return matrix


def tilted_class(vectors: ArrayLike, eps: float) -> PolicyClass:
    """The packing in the proof of Theorem 3.2: one token s, with P_v(s) proportional to exp(eps * v[s])."""
    tilts = eps * np.asarray(vectors, dtype=float)
    memoryless = Automaton.last_tokens(0, tilts.shape[-1])
    return PolicyClass(FiniteStatePolicy(memoryless, law[None, None]) for law in bayes_update(np.zeros(1), tilts))


def two_coins(a: float, truth: float, horizon: int = 1) -> Instance:
    """The class of Proposition 1, coins with log odds a and -a, and a truth that is a coin of the given bias."""
    return Instance(bernoulli(truth, horizon), PolicyClass(bernoulli(logistic(x), horizon) for x in (a, -a)))


def sure_and_nearly_sure(bound: float) -> Instance:
    """The truth always emits 0. The class holds it, and a coin that emits 0 with probability e^-bound."""
    policies = PolicyClass([bernoulli(0), bernoulli(-np.expm1(-bound))])
    return Instance(policies[0], policies)


def after_first_token(first: ArrayLike, later: ArrayLike, horizon: int) -> FiniteStatePolicy:
    """The first token has law `first`. If it is j, the others are independent with law `later[j]`."""
    laws = np.vstack([first, later])
    tokens = laws.shape[1]
    successor = np.repeat(np.arange(tokens + 1)[:, None], tokens, axis=1)
    successor[0] = 1 + np.arange(tokens)
    return finite_state_policy(Automaton(successor), laws, horizon)


def rare_contexts(horizon: int, n: int, bound: float, contexts: int = 1) -> Instance:
    """A class of 2^contexts policies that differ only after first tokens of probability 1/(n + 1) each.

    After such a token j the rest are bits with log odds +-`bound`, by the policy's j-th sign. After a 0 they are fair.
    Assumption 1 holds with G = `bound` between any two members, and the truth is the first.
    """
    if not 1 <= contexts <= min(whole_number(n, "n") + 1, 16):
        raise ValueError(f"the number of contexts must lie between 1 and min(n + 1, 16), not {contexts}")
    first = np.array([n + 1 - contexts] + [1] * contexts) / (n + 1)

    def bits(signs: tuple[int, ...]) -> Floats:
        ones = np.array([logistic(sign * bound) for sign in (0, *signs)])
        return np.pad(np.column_stack([1 - ones, ones]), ((0, 0), (0, contexts - 1)))

    patterns = itertools.product((1, -1), repeat=contexts)
    policies = PolicyClass(after_first_token(first, bits(signs), horizon) for signs in patterns)
    return Instance(policies[0], policies)


def rare_evidence(horizon: int, rho: float) -> Instance:
    """The first token is 0, 1 or 2 with probability 1/2 - rho, rho and 1/2, and the truth then emits only 0.

    Policy 0 errs after the rare token and policy 1 after the common one, by emitting 0 with probability 1/e.
    """
    first, sure, unsure = [1 / 2 - rho, rho, 1 / 2], [1.0, 0.0, 0.0], [math.exp(-1), 1 - math.exp(-1), 0.0]
    tails = ([sure, sure, sure], [sure, unsure, sure], [sure, sure, unsure])
    truth, *members = (after_first_token(first, later, horizon) for later in tails)
    return Instance(truth, PolicyClass(members))


def half_tilt(half: ArrayLike, bound: float) -> FiniteStatePolicy:
    """One token, which is e^-bound times as likely as under the uniform law unless `half` marks it."""
    marked = np.asarray(half, dtype=bool)
    return iid(np.where(marked, 2 - np.exp(-bound), np.exp(-bound)) / len(marked))


def half_tilts(n: int, bound: float) -> Instance:
    """The uniform truth on 2n tokens, with the class that holds it and the tilt towards every half."""
    require_room(4 ** min(whole_number(n, "n", 1), 32) * 2 * n, "the class of all halves", "take a smaller n")
    uniform = iid(np.full(2 * n, 1 / (2 * n)))
    halves = (np.isin(np.arange(2 * n), half) for half in itertools.combinations(range(2 * n), n))
    return Instance(uniform, PolicyClass([uniform, *(half_tilt(half, bound) for half in halves)]))


def identification(policies: PolicyClass, n: int) -> tuple[float, float]:
    """For a truth drawn uniformly from the class: the information in n sequences, and the least chance of error."""
    information = error = 0.0
    for index, truth in enumerate(policies):
        for log_mass, data in Experiment(joint_posterior, truth, policies, n).data_sets():
            posterior = joint_posterior(policies, data).log_weights
            information += np.exp(log_mass) @ (posterior[:, index] + np.log(len(policies)))
            error += np.exp(log_mass) @ (1 - np.exp(posterior.max(-1)))
    return information / len(policies), error / len(policies)
