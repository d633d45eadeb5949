"""Exact divergences of a policy, or an array of policies, from one truth.

Between finite-state policies they take a forward recursion, linear in H. Otherwise the truth's sequences are listed.
"""

import math

import numpy as np

from .classes import PolicyClass
from .logspace import (
    BLOCK_CELLS,
    Floats,
    Integers,
    expectation,
    log_mix,
    log_ratio,
    log_sum,
    require_kind,
    require_room,
    whole_number,
)
from .policies import Policy, on_one_automaton, require_alike
from .predictors import Path, SequenceMixture

MERGE_DIGITS = 11  # log ratios that agree to this many decimals count as one value


def joint_kl(truth: Policy, policy: Policy) -> Floats:
    """KL(P^truth || P^policy), with the shape of `policy`."""
    if isinstance(policy, SequenceMixture):
        log_mass, ratios = log_ratio_law(truth, policy.policies)
        weights = policy.log_weights.reshape(-1, len(ratios))
        blocks = np.array_split(weights, 1 + min(len(weights), len(weights) * ratios.size // BLOCK_CELLS))
        kl = np.concatenate([expectation(log_mass, -log_mix(block, -ratios)) for block in blocks])
        return np.maximum(kl.reshape(policy.shape), 0.0)
    return step_kl(truth, policy).sum(-1)


def step_kl(truth: Policy, policy: Policy) -> Floats:
    """The terms [..., H] of the chain rule: the expected KL between the next-token laws at each step."""
    if isinstance(policy, Path):
        return step_kl(truth, policy.policies)[policy.indices, np.arange(policy.horizon)]
    if isinstance(policy, PolicyClass) and not policy.finite_state():
        return np.stack([step_kl(truth, member) for member in policy])
    log_mass, true_laws, laws = _contexts(truth, policy)
    return expectation(log_mass, _kl(true_laws, laws))


def estimated_kl(truth: Policy, policy: Policy, sequences: int, rng: np.random.Generator) -> Floats:
    """An unbiased estimate of `joint_kl` for any policies: the chain rule along sampled sequences, linear in H."""
    require_alike([truth, policy])
    sample = truth.sample(whole_number(sequences, "the number of sequences", 1), rng)
    steps = zip(truth.laws(sample), policy.laws(sample), strict=True)
    return np.sum([_kl(true_laws, laws).mean(-1) for true_laws, laws in steps], axis=0)


def squared_hellinger(truth: Policy, policy: Policy) -> Floats:
    """1 - sum of sqrt(P^truth(S) * P^policy(S)) over all sequences."""
    _require_truth(truth)
    if tables := on_one_automaton([truth, policy]):
        log_roots = tables[0].automaton.log_occupancy((tables[0].log_table + tables[1].log_table) / 2)[..., -1, :]
    else:
        sequences = _listed(truth, policy)
        log_roots = (truth.log_probability(sequences) + policy.log_probability(sequences)) / 2
    return np.maximum(-np.expm1(log_sum(log_roots)), 0.0)


def step_hellinger(truth: Policy, policy: Policy) -> Floats:
    """The expected squared Hellinger distance [..., H] between the next-token laws at each step."""
    log_mass, true_laws, laws = _contexts(truth, policy)
    return expectation(log_mass, ((np.exp(true_laws / 2) - np.exp(laws / 2)) ** 2).sum(-1) / 2)


def log_ratio_bound(truth: Policy, policy: Policy) -> float:
    """The smallest G of Assumption 1, over the prefixes that the truth can produce."""
    log_mass, true_laws, laws = _contexts(truth, policy)
    return float(np.where(log_mass[..., None] > -np.inf, log_ratio(true_laws, laws), 0.0).max(initial=0.0))


def log_ratio_law(truth: Policy, policies: PolicyClass) -> tuple[Floats, Floats]:
    """The joint law under the truth of Y_j = log P^truth(S) / P_j(S): log masses [atom] and values [j, atom].

    Prefixes with the same state and the same ratios merge, so policies that reuse a few probabilities have few atoms.
    """
    _require_truth(truth)
    tables = on_one_automaton([truth, policies])
    if not tables:
        sequences = _listed(truth, policies)
        log_mass = truth.log_probability(sequences)
        return log_mass, log_mass - policies.log_probability(sequences)

    true_table, successor = tables[0].log_table, tables[0].automaton.successor
    step_ratios = log_ratio(true_table, tables[1].log_table)
    states, log_mass, ratios = np.zeros(1, dtype=np.intp), np.zeros(1), np.zeros((len(policies), 1))
    for step, laws in enumerate(true_table):
        cells = len(states) * truth.tokens * (len(policies) + 2) * 4  # sorting holds several copies
        require_room(cells, "the law of the log ratios", "use estimated_kl")
        parents, tokens = np.nonzero(laws[states] > -np.inf)
        states = states[parents]
        log_mass = log_mass[parents] + laws[states, tokens]
        ratios = ratios[:, parents] + step_ratios[:, step, states, tokens]
        states = successor[states, tokens]

        keys = np.vstack([states, ratios.round(MERGE_DIGITS)])
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.append(True, (keys[:, order[1:]] != keys[:, order[:-1]]).any(0)))
        log_mass = np.logaddexp.reduceat(log_mass[order], starts)
        states, ratios = states[order[starts]], ratios[:, order[starts]]
    return log_mass, ratios


def _require_truth(truth: Policy) -> None:
    require_kind(truth, Policy, "the truth")
    truth.require_single("a divergence's first argument")


def _contexts(truth: Policy, policy: Policy) -> tuple[Floats, Floats, Floats]:
    """The truth's log mass [H, c] on each context, and both next-token laws [..., H, c, V] there."""
    _require_truth(truth)
    if tables := on_one_automaton([truth, policy]):
        return tables[0].automaton.log_occupancy(tables[0].log_table)[:-1], tables[0].log_table, tables[1].log_table
    sequences = _listed(truth, policy)
    return truth.log_probability(sequences)[None], truth.along(sequences), policy.along(sequences)


def _listed(truth: Policy, policy: Policy) -> Integers:
    sequences = truth.support()
    cells = sequences.size * policy.tokens * math.prod(policy.shape)
    require_room(cells, "a sum over all sequences", "use finite-state policies, or estimated_kl")
    return sequences


def _kl(log_p: Floats, log_q: Floats) -> Floats:
    return np.maximum(expectation(log_p, log_ratio(log_p, log_q)), 0.0)
