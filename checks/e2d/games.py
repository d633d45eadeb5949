"""Evidence for the regret decompositions and for Section 3. Every coefficient is a certified value of one game."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck.spec import Sample, e2d
from lemmacheck.spec.e2d.divergences import Divergence
from lemmacheck.spec.e2d.statements import paper
from lemmacheck.spec.e2d.tables import Array, as_floats, normalised
from lemmacheck.symbolic.numeric import Law

from .strategies import Bandits, Tabular, bandits, eighths, tabular, weights

Values = dict[str, Any]
SOLVER_TOLERANCE = 1e-7
TWO_ARMS = Bandits(np.array([[0.75, 0.25], [0.25, 0.75]]), np.array([0.75, 0.25]), np.zeros(0))
LOPSIDED = Bandits(np.array([[0.5, 0], [0.5, 1]]), np.array([1.0, 0]), np.tri(2, k=-1), "asymmetric", gamma=16)


def _games(case: Bandits) -> Iterator[tuple[e2d.Solution, Array, Array]]:
    """Each of the three games, solved, with the two parts of its payoff as [model, decision]."""
    divergence, mu = case.divergence, case.mu
    models, mean = divergence.models, np.tensordot(mu, divergence.table, 1)
    yield e2d.randomized_dec(divergence, case.gamma, mu), models.gaps, mean
    yield e2d.optimistic_dec(divergence, case.gamma, mu), mu @ models.optimal_values - models.values, mean
    if divergence.mixes:
        yield e2d.dec(divergence, case.gamma, mu), models.gaps, divergence.from_mixture(mu)


@paper.property("primal-optimal", instances=bandits(), examples=30, pinned=[TWO_ARMS])
def minimisers_against_every_model(case: Bandits) -> Iterator[Values]:
    for solution, gaps, information in _games(case):
        p = as_floats(solution.p)
        yield {"Gap": gaps @ p, "D": information @ p, "gamma": case.gamma, "value": solution.lower}


@paper.property("dual-optimal", instances=bandits(), examples=30, pinned=[TWO_ARMS])
def maximisers_against_every_decision(case: Bandits) -> Iterator[Values]:
    for solution, gaps, information in _games(case):
        nu = as_floats(solution.nu)
        yield {"Gap": nu @ gaps, "D": nu @ information, "gamma": case.gamma, "value": solution.upper}


def _values(coefficient: Any, divergence: Divergence, gamma: float, run: e2d.Run) -> Array:
    return as_floats([coefficient(divergence, gamma, mu).lower for mu in run.estimates])


@paper.property(
    "theorem-1.1", instances=bandits("squared", "hellinger"), examples=25, pinned=[TWO_ARMS], tolerance=SOLVER_TOLERANCE
)
def runs_of_e2d(case: Bandits) -> Sample:
    divergence, rng, rounds = case.divergence, np.random.default_rng(case.seed), 3
    run = e2d.e2d(divergence, e2d.posterior(divergence.models, eta=0.5), 0, gamma=case.gamma, rounds=rounds, rng=rng)
    values = _values(e2d.dec, divergence, case.gamma, run)
    errors = [divergence.from_mixture(mu)[0] @ p for mu, p in zip(run.estimates, run.distributions, strict=True)]
    sums = {"Reg": run.regret, "Est": run.estimation_error(), "dec": values.max(), "T": rounds, "gamma": case.gamma}
    return Sample(sums, Law({"Gap": run.regrets, "D": errors, "value": values}, np.full(rounds, 1 / rounds)))


def _optimistic_run(divergence: Divergence, estimator: Any, case: Bandits | Tabular, n: int, sampler: Any) -> Values:
    gamma, rounds, rng = case.gamma, 3 * n, np.random.default_rng(case.seed)
    run = e2d.optimistic_e2d(
        divergence, estimator, 0, gamma=gamma, rounds=rounds, rng=rng, batch_size=n, sampler=sampler
    )
    best, earned = 3 * divergence.models.optimal_values[0], (run.distributions @ divergence.models.values[0]).sum()
    return {
        **{"Reg": run.regret, "OptEst": run.optimistic_error(gamma), "D": run.randomized_error()},
        **{"best": best, "earned": earned, "predicted": (run.estimates @ divergence.optimal_values).sum()},
        **{"odec": _values(e2d.optimistic_dec, divergence, gamma, run).mean(), "T": rounds, "n": n, "gamma": gamma},
    }


@paper.property(
    "theorem-2.1", instances=bandits(), examples=25, pinned=[TWO_ARMS, LOPSIDED], tolerance=SOLVER_TOLERANCE
)
def runs_of_optimistic_e2d(case: Bandits) -> Values:
    estimator = e2d.squared_loss_weights(case.means, eta=1, gamma=case.gamma)
    return _optimistic_run(case.divergence, estimator, case, 1, e2d.one_draw)


TWO_ARMED_MDPS = Tabular(
    np.zeros((2, 0, 2, 2)), TWO_ARMS.means[:, None, None].repeat(2, axis=2), np.zeros((1, 1, 2, 2)), np.ones(1), gamma=4
)


@paper.property(
    "theorem-B.1", instances=tabular(models=2), examples=15, pinned=[TWO_ARMED_MDPS], tolerance=SOLVER_TOLERANCE
)
def batched_runs_with_algorithms_4_and_6(case: Tabular) -> Iterator[Values]:
    q_functions = np.concatenate([case.q_functions, [mdp.optimal_q for mdp in case.mdps]])
    models = e2d.mdp_class(case.mdps, e2d.greedy_policies(q_functions))
    sixth = e2d.optimistic_bilinear(q_functions, models.mdps.initial, case.gamma, eta=1)
    yield _optimistic_run(e2d.bilinear(models, q_functions), sixth, case, 2, e2d.one_draw)
    fourth = e2d.bellman_two_timescale(q_functions, eta=1, beta=0.5)
    yield _optimistic_run(e2d.squared_bellman(models, q_functions), fourth, case, case.horizon, e2d.fresh_draws)


def _exchanged(divergence: Divergence, estimates: Any, models: Any, p: Any) -> Values:
    """The parts of both payoffs, when the two laws over models swap their roles."""
    estimates, models, p = map(as_floats, (estimates, models, p))
    shift = (estimates - models) @ divergence.models.values @ p
    return {"Shift": shift, "D": models @ divergence.average(estimates) @ p, "L": 1}


@paper.property("eq-33", instances=bandits(), examples=30, pinned=[TWO_ARMS, LOPSIDED])
def optimistic_against_flipped(case: Bandits) -> Values:
    divergence = case.divergence
    smaller = e2d.optimistic_dec(divergence, case.gamma, case.mu)
    larger = e2d.randomized_dec(divergence.flipped(), case.gamma / 2, smaller.nu)
    parts = _exchanged(divergence, case.mu, smaller.nu, larger.p)
    return {"odec": smaller.upper, "flipped": larger.lower, "gamma": case.gamma, **parts}


@paper.property("eq-34", instances=bandits(), examples=30, pinned=[TWO_ARMS, LOPSIDED])
def flipped_against_optimistic(case: Bandits) -> Values:
    divergence = case.divergence
    smaller = e2d.randomized_dec(divergence.flipped(), 3 * case.gamma / 2, case.mu)
    larger = e2d.optimistic_dec(divergence, case.gamma, smaller.nu)
    parts = _exchanged(divergence, smaller.nu, case.mu, larger.p)
    return {"flipped": smaller.upper, "odec": larger.lower, "gamma": case.gamma, **parts}


@paper.property("section-3-convexity", instances=bandits("squared", "hellinger"), examples=25, pinned=[TWO_ARMS])
def a_draw_against_the_mixture(case: Bandits) -> Values:
    divergence = case.divergence
    smaller, larger = (game(divergence, case.gamma, case.mu) for game in (e2d.randomized_dec, e2d.dec))
    nu, p = as_floats(smaller.nu), as_floats(larger.p)
    parts = {"Dmix": nu @ divergence.from_mixture(case.mu) @ p, "Dmean": nu @ divergence.average(case.mu) @ p}
    return {"rdec": smaller.upper, "dec": larger.lower, "gamma": case.gamma, **parts}


@paper.property("proposition-3.2", instances=bandits("squared", "hellinger"), examples=30, pinned=[TWO_ARMS])
def the_mixture_against_a_draw(case: Bandits) -> Values:
    divergence, triangle = case.divergence, 2
    smaller = e2d.dec(divergence, case.gamma, case.mu)
    larger = e2d.randomized_dec(divergence, case.gamma / (2 * triangle), smaller.nu)
    nu, p = as_floats(smaller.nu), as_floats(larger.p)
    parts = {"Dref": nu @ divergence.from_mixture(case.mu) @ p, "Dpair": nu @ divergence.average(nu) @ p}
    return {"dec": smaller.upper, "rdec": larger.lower, "gamma": case.gamma, "C": triangle, **parts}


@paper.property("corollary-3.1", instances=bandits("hellinger"), examples=20)
def the_chain_of_optimal_laws(case: Bandits) -> Values:
    divergence, gamma = case.divergence, case.gamma
    large = e2d.optimistic_dec(divergence, 2 * gamma, case.mu)
    middle = e2d.dec(divergence, gamma, large.nu)
    small = e2d.optimistic_dec(divergence, gamma / 6, e2d.randomized_dec(divergence, gamma / 4, middle.nu).nu)
    return {"odec_large": large.upper, "dec": middle.value, "odec_small": small.lower, "gamma": gamma}


@paper.property("hellinger-distance", instances=st.tuples(weights(4, 1, 3), eighths(3), eighths(3)), examples=50)
def laws_on_three_outcomes(instance: tuple[Array, Array, Array]) -> Values:
    laws, rewards, mu = instance[0], instance[1], normalised(instance[2] + 1 / 8)
    models = e2d.finite_class(laws[1:], rewards)
    divergence, outside = e2d.hellinger(models), e2d.hellinger(models, laws[:1])
    return {
        **{"Shift": (laws[0] @ rewards - models.values), "D": outside.table[0]},
        **{"Dmix": divergence.from_mixture(mu), "Dmean": divergence.average(mu)},
        **{"Dpair": mu @ divergence.average(mu), "Dref": mu @ outside.table[0]},
    }
