"""Evidence about Q-functions: Algorithms 4 and 6, decoupling, and the optimistic DEC of tabular MDPs."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import comb
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck.spec import Enumeration, e2d
from lemmacheck.spec.e2d.estimators import LossEstimator
from lemmacheck.spec.e2d.statements import paper
from lemmacheck.spec.e2d.tables import Array
from lemmacheck.spec.e2d.value_functions import predicted_values

from .games import Values
from .strategies import DELTAS, OVERCONFIDENT, SEEDS, Tabular, tabular


@dataclass(frozen=True)
class Recorded:
    """An estimator that keeps the batches that it is given."""

    estimator: LossEstimator
    batches: list[e2d.Episodes]

    @property
    def weights(self) -> Array:
        return self.estimator.weights

    def updated(self, batch: e2d.Episodes) -> Recorded:
        self.batches.append(batch)
        return replace(self, estimator=self.estimator.updated(batch))


def _algorithm_6(models: Any, q_functions: Array, gamma: float, epochs: int, n: int, seed: int) -> Iterator[Values]:
    """Algorithm 3 with Algorithm 6, in the first model, at the two largest rates that the steps allow."""
    divergence = e2d.bilinear(models, q_functions).prepared
    mdp, q_functions = divergence.models.mdps[0], q_functions.astype(float)  # type: ignore[attr-defined]
    layers, star = range(q_functions.shape[1]), e2d.optimal_q_index(mdp, q_functions)
    bound, alpha = e2d.check_bilinear(mdp, q_functions).bound, 1 / (8 * gamma)
    flows = mdp.flows(models.policies)
    expected = np.array([flow @ e2d.bellman_residual(q_functions, h, mdp.steps[h]).T for h, flow in enumerate(flows)])
    for caution in 2, 16:
        eta = 1 / (caution * (len(layers) * bound**2 + alpha))
        estimator = Recorded(e2d.optimistic_bilinear(q_functions, mdp.initial, gamma, eta), [])
        rng = np.random.default_rng(seed)
        run = e2d.optimistic_e2d(divergence, estimator, 0, gamma=gamma, rounds=epochs * n, rng=rng, batch_size=n)
        mu, batches = run.estimates, estimator.batches
        means = np.array([[e2d.bellman_residual(q_functions, h, b.steps(h)).mean(-1) for b in batches] for h in layers])
        played = expected[:, run.decisions]  # [layer, epoch, episode, function]
        yield {
            "Ah": (mu * means**2).sum(),
            "As": (means[..., star] ** 2).sum(),
            "A": (mu * (played**2).mean(axis=2)).sum(),
            "J": (divergence.optimal_values[star] - mu @ divergence.optimal_values).sum(),
            "S2": (mu * np.array([estimator.estimator.loss(batch) for batch in batches]) ** 2).sum(),
            "Dev2": ((means - played.mean(axis=2)) ** 2).max(),
            **{"G": len(q_functions), "H": len(layers), "K": epochs, "L": bound, "alpha": alpha, "eta": eta},
        }


# Every arm pays 1/4 on average and the rival predicts 0, so only the bonus tells them apart quickly.
PESSIMIST = replace(OVERCONFIDENT, pays=OVERCONFIDENT.pays + 1 / 4, q_functions=np.zeros((1, 1, 2, 2)), gamma=1 / 4)


@paper.property(
    "eq-25", "batch-means", instances=st.tuples(tabular(), st.just(4)), examples=20, pinned=[(PESSIMIST, 80)]
)
def runs_of_algorithm_6(instance: tuple[Tabular, int]) -> Iterator[Values]:
    case, epochs = instance
    q_functions = np.concatenate([case.q_functions, [case.mdps[0].optimal_q]])
    models = e2d.mdp_class(case.mdps, e2d.greedy_policies(q_functions))
    return _algorithm_6(models, q_functions, case.gamma, epochs, n=32, seed=case.seed)


@paper.property("batch-means", instances=SEEDS, examples=3)
def algorithm_6_on_the_cancellation_bandit(seed: int) -> Iterator[Values]:
    return _algorithm_6(*e2d.cancellation_bandit(), gamma=4, epochs=8, n=256, seed=seed)


def coin_batches(n: int, chance: float) -> tuple[Array, Array]:
    """Algorithm 6's squared batch mean for Q* on one Bernoulli arm, and its law. The discrepancy lies in [-1, 1]."""

    def scaled(*arguments: Any) -> Array:
        return e2d.bellman_residual(*arguments) / max(chance, 1 - chance)

    estimator = e2d.optimistic_bilinear([[[[chance]]]], [1], gamma=1, eta=1, discrepancy=scaled)
    zeros, heads = np.zeros((n, 1), dtype=int), range(n + 1)
    losses = [estimator.loss(e2d.Episodes(zeros[:, 0], zeros, zeros, np.arange(n)[:, None] < k))[0] for k in heads]
    return np.add(losses, chance / 8), np.array([comb(n, k) * chance**k * (1 - chance) ** (n - k) for k in heads])


@paper.property("hoeffding-batches", instances=st.tuples(st.integers(1, 24), st.integers(1, 7)), examples=20)
def every_batch_of_coin_flips(instance: tuple[int, int]) -> list[Enumeration]:
    squares, probs = coin_batches(instance[0], instance[1] / 8)
    sizes = {"G": 1, "K": 1, "H": 1, "L": 1, "n": instance[0]}
    return [Enumeration({"Dev2": squares, "delta": delta, **sizes}, probs) for delta in DELTAS]


def _posterior_sampling(case: Tabular, off_policy: bool) -> Values:
    """What sampling a Q-function and playing greedily loses, against what its bilinear form can see."""
    (mdp,), q_functions, mu = case.mdps, case.q_functions, case.mu
    greedy = e2d.mdp_class([mdp], e2d.greedy_policies(q_functions))
    gap = mu @ (predicted_values(q_functions, mdp.initial) - greedy.values[0])
    if off_policy:
        uniform = e2d.uniform_policies(q_functions)
        structure = e2d.check_bilinear(mdp, q_functions, e2d.importance_weighted_residual, uniform)
        cross = sum(mu @ (x @ w.T) ** 2 @ mu for x, w in structure.factors)
    else:
        structure = e2d.check_bilinear(mdp, q_functions)
        cross = e2d.bilinear(greedy, q_functions).average(mu)[0] @ mu
    if not structure:
        raise ValueError(structure.failure)
    return {"Gap": gap, "Cross": cross, "H": case.horizon, "d": structure.dimension}


@paper.property("decoupling", "tabular-rank", instances=tabular(longest=3), examples=30, pinned=[OVERCONFIDENT])
def posterior_sampling_on_tabular_mdps(case: Tabular) -> list[Values]:
    others = {"eta": np.geomspace(1 / 4, 64, 17), "S": 2, "A": 2}
    return [{**_posterior_sampling(case, off_policy), **others} for off_policy in (False, True)]


@paper.property("switching", instances=st.tuples(tabular(), st.sampled_from([0.5, 0.1])), examples=25)
def switches_drawn_as_part_of_p(instance: tuple[Tabular, float]) -> Values:
    case, alpha = instance
    policies, chances = e2d.switched_policies(case.q_functions, e2d.uniform_policies(case.q_functions), alpha)
    models, p = e2d.mdp_class(case.mdps, np.concatenate(policies)), np.outer(case.mu, chances).ravel()
    divergence = e2d.bilinear(models, case.q_functions, e2d.importance_weighted_residual)
    switched = {"SwitchedGap": case.mu @ divergence.optimal_values - models.values[0] @ p, "alpha": alpha}
    return {**_posterior_sampling(case, off_policy=True), **switched, "D": divergence.average(case.mu)[0] @ p}


@paper.property("proposition-2.2-on-policy", instances=tabular(models=2), examples=20, pinned=[OVERCONFIDENT])
def optimistic_dec_of_tabular_mdps(case: Tabular) -> Values:
    divergence = e2d.bilinear(e2d.mdp_class(case.mdps, e2d.greedy_policies(case.q_functions)), case.q_functions)
    dimension = max(e2d.check_bilinear(mdp, case.q_functions).dimension for mdp in case.mdps)
    value = e2d.optimistic_dec(divergence, case.gamma, case.mu).upper
    return {"odec": value, "H": case.horizon, "d": dimension, "gamma": case.gamma}


@paper.property("bellman-jensen", instances=tabular(), examples=25, pinned=[OVERCONFIDENT])
def both_divergences_under_every_policy(case: Tabular) -> Values:
    models = e2d.mdp_class(case.mdps)
    return {
        "Dbi": e2d.bilinear(models, case.q_functions).table,
        "Dsbe": e2d.squared_bellman(models, case.q_functions).table,
    }


@paper.property("sufficient-statistic-repaired", "section-3-lipschitz-repaired", instances=tabular(2), examples=25)
def models_at_the_first_ones_optimal_policy(case: Tabular) -> Values:
    models = e2d.mdp_class(case.mdps)
    divergence = e2d.bilinear(models)
    own = divergence.optimal_decisions[0]
    shift = {"Shift": models.values[0, own] - models.values[1, own], "D": divergence.table[0, 1, own]}
    return {"f_psi": divergence.optimal_values, "f_M": models.optimal_values, "H": case.horizon, **shift}


@paper.property("bellman-reduction", instances=tabular(), examples=20)
def what_algorithm_4_reads_from_a_batch(case: Tabular) -> Values:
    """Sums over the law of each episode in turn. The other episodes of the batch must not enter its layer."""
    (mdp,), horizon = case.mdps, case.horizon
    q_functions = np.concatenate([case.q_functions, [mdp.optimal_q]])
    models = e2d.mdp_class([mdp], e2d.greedy_policies(q_functions)[[0, -1]])
    estimator = e2d.bellman_two_timescale(q_functions, eta=1, beta=1 / (12 * case.gamma * horizon))
    rng = np.random.default_rng(case.seed)
    run = e2d.interact(
        lambda *_: np.array([1.0, 0.0]), e2d.squared_bellman(models, q_functions), estimator, 0, horizon, rng, horizon
    )
    law, mu = mdp.trajectory_law(models.policies[0]), run.estimates[0]
    other, mass, errors, iota = next(iter(law)), defaultdict[Any, Any](int), defaultdict[Any, Any](int), 0.0
    for path, chance in law.items():
        for h in range(horizon):
            predictions, targets, _ = estimator.outcomes(_episodes([other] * h + [path] + [other] * (horizon - h - 1)))
            mass[h, *path[h][:2]] += chance
            errors[h, *path[h][:2]] += chance * (predictions[h] - targets[h])
        secondary = estimator.outcomes(_episodes([path] * horizon))[2]
        iota += chance * (mu @ secondary - secondary[-1])
    squared = sum(mu @ errors[x] ** 2 / mass[x] for x in mass) / horizon
    return {"OptEst": run.optimistic_error(case.gamma), "A": squared, "I": iota, "H": horizon, "gamma": case.gamma}


def _episodes(paths: list[Any]) -> e2d.Episodes:
    states, actions, rewards = np.transpose(paths, (2, 0, 1))
    return e2d.Episodes(np.zeros(len(paths), dtype=int), states.astype(int), actions.astype(int), rewards)
