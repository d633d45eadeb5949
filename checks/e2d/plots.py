"""The pictures of the report."""

import math

import numpy as np

from lemmacheck.spec import Curve, Plot, e2d
from lemmacheck.spec.e2d.games import GameSolver
from lemmacheck.spec.e2d.statements import paper
from lemmacheck.spec.e2d.tables import Array
from lemmacheck.symbolic.numeric import evaluate

from .separations import from_zero, tree


@paper.plot("proposition-3.4-repaired")
def sampling_against_optimism_on_the_tree() -> Plot:
    divergence, rounds, runs, rng = tree(7), 80, 12, np.random.default_rng(0)
    estimator, time = e2d.mismatch_weights(divergence.models), np.arange(1, rounds + 1)
    truths = rng.integers(len(divergence), size=runs).tolist()
    sampling = [e2d.posterior_sampling(divergence, estimator, truth, rounds=rounds, rng=rng) for truth in truths]
    optimistic = [e2d.optimistic_e2d(divergence, estimator, truth, gamma=1, rounds=rounds, rng=rng) for truth in truths]
    floor = evaluate(paper["proposition-3.4-sampling-repaired"].left, {"T": time, "N": len(divergence)})
    curves = [
        Curve("posterior sampling", time, np.mean([run.regrets.cumsum() for run in sampling], axis=0)),
        Curve("optimistic E2D, γ = 1", time, np.mean([run.regrets.cumsum() for run in optimistic], axis=0)),
        Curve("lower bound for posterior sampling", time, floor, dashed=True),
    ]
    caption = f"The tree with {len(divergence)} models. Each curve is the mean of {runs} runs, with one estimator."
    return Plot("Regret on the revealing tree", "round", "regret", curves, caption=caption)


def _value(payoff: Array) -> float:
    return float((payoff @ GameSolver().solve(payoff)[0]).max())


@paper.plot("proposition-3.3")
def both_coefficients_on_the_lock() -> Plot:
    gamma, horizons, plain, optimistic = 256.0, range(2, 8), [], []
    for horizon in horizons:
        zero = from_zero(e2d.combination_lock(horizon, 2**horizon / (4 * gamma)))
        plain.append(_value(e2d.dec_payoff(zero, gamma, np.ones(1))))
        own = e2d.bilinear(e2d.combination_lock(horizon, 1 / (2 * gamma)))
        optimistic.append(_value(e2d.optimistic_payoff(own, gamma, np.full(len(own), 1 / len(own)))))
    upper, lower = (claim.goal for claim in paper["proposition-3.3"].claims)
    sizes = {"H": np.arange(2, 11), "gamma": gamma}
    curves = [
        Curve("DEC at the reference that pays nothing", list(horizons), plain),
        Curve("optimistic DEC at the uniform law", list(horizons), optimistic),
        Curve("lower bound on the DEC", sizes["H"], evaluate(lower.left, sizes), dashed=True),
        Curve("upper bound on the optimistic DEC", sizes["H"], evaluate(upper.right, sizes), dashed=True),
    ]
    caption = (
        "At `gamma = 256`. The DEC has the proof's prize, and the optimistic DEC the prize `1/(2*gamma)`, which "
        "makes it largest. Each solid curve is at one reference, so it bounds its supremum from below."
    )
    title = "The two coefficients on the combination lock"
    return Plot(title, "horizon H", "value", curves, log_y=True, caption=caption)


@paper.plot("corollary-2.1")
def both_samplers_on_the_cancellation_bandit() -> Plot:
    (models, q_functions), n, delta = e2d.cancellation_bandit(), 1000, 0.05
    gamma = math.sqrt(3 * n / math.log(3 * n * n / delta))
    estimator = e2d.optimistic_bilinear(q_functions, [1], gamma, e2d.bilinear_learning_rate(3, n, 1, gamma))
    divergence, rng, curves = e2d.bilinear(models, q_functions), np.random.default_rng(0), []
    for label, sampler in (
        ("a fresh policy each episode, as printed", e2d.fresh_draws),
        ("one policy an epoch", e2d.one_draw),
    ):
        run = e2d.optimistic_e2d(
            divergence, estimator, 0, gamma=gamma, rounds=n * n, rng=rng, batch_size=n, sampler=sampler
        )
        curves.append(Curve(label, n * np.arange(1, n + 1), run.regrets.cumsum()))
    caption = (
        "One run of Algorithm 3 with Algorithm 6 for each sampler, at `T = 10^6` and the proof's tuning. Both explore "
        "at first. With one policy an epoch the wrong Q-functions then lose their weight, and regret flattens."
    )
    return Plot("The two samplers on the cancellation bandit", "round", "regret", curves, caption=caption)
