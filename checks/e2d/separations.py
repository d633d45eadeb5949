"""Evidence on the combination lock and the revealing tree."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck.spec import Enumeration, e2d
from lemmacheck.spec.e2d.algorithms import Rule, minimax_rule, sampling_rule
from lemmacheck.spec.e2d.divergences import Divergence
from lemmacheck.spec.e2d.estimators import Estimator
from lemmacheck.spec.e2d.statements import paper
from lemmacheck.spec.e2d.tables import Array, as_floats

from .games import Values
from .strategies import DELTAS, GAMMAS, weights

PRIZES = st.sampled_from([1.0, 0.5, 0.125])
LOCK_POLICIES = st.integers(1, 3).flatmap(lambda horizon: weights(1, horizon, 2, 2))


def from_zero(locks: Any) -> Divergence:
    """The bilinear divergence from the model that pays nothing."""
    return e2d.bilinear(locks, np.zeros((1, *locks.mdps.shape), dtype=int))


@paper.property("lock-symmetry", instances=st.tuples(LOCK_POLICIES, PRIZES), examples=25)
def a_randomized_policy_on_a_random_lock(instance: tuple[Array, float]) -> Values:
    policy, prize = instance
    locks = e2d.combination_lock(policy.shape[1], prize)
    played = e2d.mdp_class([locks.mdps[code] for code in range(len(locks))], policy)
    gap = (locks.optimal_values - played.values[:, 0]).mean()
    return {"Gap": gap, "D": from_zero(played).table.mean(), "N": len(locks), "Delta": prize}


@paper.property("proposition-3.3", instances=st.tuples(st.integers(1, 4), GAMMAS), examples=12)
def both_coefficients_of_the_locks(instance: tuple[int, float]) -> Values:
    horizon, gamma = instance
    locks = e2d.combination_lock(horizon, min(1, 2**horizon / (4 * gamma)))
    optimistic = e2d.optimistic_dec(e2d.bilinear(locks), gamma, np.full(len(locks), 2**-horizon))
    return {"dec": e2d.dec(from_zero(locks), gamma, 0).lower, "odec": optimistic.upper, "H": horizon, "gamma": gamma}


@cache
def tree(horizon: int) -> Divergence:
    return e2d.hellinger(e2d.revealing_tree(horizon))


def every_run(rule: Rule, divergence: Divergence, estimator: Estimator, rounds: int) -> tuple[list[e2d.Run], Array]:
    """All that can happen in the first model of a deterministic class, with the probabilities."""
    divergence, rng = divergence.prepared, np.random.default_rng(0)
    batches = [divergence.models.sample(0, np.array([d]), rng) for d in range(divergence.models.values.shape[1])]
    branches: list[tuple[Estimator, float, list[Any]]] = [(estimator, 1.0, [])]
    for _ in range(rounds):
        branches = [
            (state.updated(batches[d]), chance * p[d], [*history, (state.weights, p, [d], batches[d].returns)])
            for state, chance, history in branches
            for p in [rule(divergence, state.weights)]
            for d in np.flatnonzero(p > 1e-12)
        ]
    runs = [e2d.Run(divergence, 0, *map(np.array, zip(*history, strict=True))) for _, _, history in branches]
    return runs, np.array([chance for _, chance, _ in branches])


# (horizon, rounds, gamma), where no gamma stands for posterior sampling.
TREE_RUNS = st.tuples(st.integers(3, 4), st.integers(1, 3), st.sampled_from([None, 1, 4]))


def _tree_paths(instance: tuple[int, int, Any]) -> tuple[Values, Array]:
    horizon, rounds, gamma = instance
    divergence = tree(horizon)
    rule = sampling_rule if gamma is None else minimax_rule(e2d.optimistic_payoff, gamma)
    runs, probs = every_run(rule, divergence, e2d.mismatch_weights(divergence.models), rounds)
    mismatches = divergence.prepared.table[:, 0] / 2
    values = {
        "Draws": [(run.estimates * mismatches[:, run.decisions[:, 0]].T).sum() for run in runs],
        "Means": [run.randomized_error() / 2 for run in runs],
        "OptEst": [run.optimistic_error(gamma or 1) for run in runs],
        "Reg": [run.regret for run in runs],
    }
    return {**values, "B": 1, "N": len(divergence), "T": rounds, "gamma": gamma or 0}, probs


@paper.property("mismatches", instances=TREE_RUNS, examples=12, pinned=[(4, 12, 4)])
def every_run_on_the_tree(instance: tuple[int, int, Any]) -> Values:
    return _tree_paths(instance)[0]


@paper.property(
    "freedman",
    "proposition-3.4-oracle-repaired",
    "proposition-3.4-regret",
    instances=TREE_RUNS,
    examples=12,
    pinned=[(4, 3, 1)],
)
def the_law_of_the_runs_on_the_tree(instance: tuple[int, int, Any]) -> list[Enumeration]:
    values, probs = _tree_paths(instance)
    return [Enumeration({**values, "delta": delta}, probs) for delta in DELTAS]


@paper.property("leaf-search", instances=st.tuples(st.integers(3, 4), st.integers(1, 3)), examples=6)
def expected_regret_of_posterior_sampling(instance: tuple[int, int]) -> Iterator[Values]:
    divergence, rounds = tree(instance[0]), instance[1]
    for estimator in e2d.posterior(divergence.models), e2d.mismatch_weights(divergence.models):
        runs, probs = every_run(sampling_rule, divergence, estimator, rounds)
        regret = probs @ [run.regret for run in runs]
        yield {"Reg": regret, "N": len(divergence), "T": rounds, "m": np.arange(1, rounds + 1)}


@paper.property("tree-exploration", instances=st.tuples(weights(4), GAMMAS), examples=25)
def revealing_and_sampling_in_every_model(instance: tuple[Array, float]) -> Values:
    mu, eps, divergence = instance[0], min(1, 1 / instance[1]), tree(4).prepared
    p = (1 - eps) * sampling_rule(divergence, mu) + eps * np.eye(5)[-1]
    gap = mu @ divergence.optimal_values - as_floats(divergence.models.values) @ p
    return {"Gap": gap, "D": divergence.average(mu) @ p, "miss": 1 - mu, "eps": eps}


@paper.property(
    "proposition-3.4-coefficient-sharp", instances=st.tuples(weights(4), st.sampled_from([1, 2, 8])), examples=25
)
def optimistic_dec_of_the_tree(instance: tuple[Array, int]) -> Values:
    return {"odec": e2d.optimistic_dec(tree(4), instance[1], instance[0]).upper, "gamma": instance[1]}
