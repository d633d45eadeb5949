"""Every reference value in tests/data/e2d/values.json."""

import json
from fractions import Fraction as F
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from flint import arb, ctx

from lemmacheck.spec import e2d
from lemmacheck.spec.e2d.algorithms import sampling_rule
from lemmacheck.spec.e2d.one_round import coin_round, path_sums
from lemmacheck.spec.e2d.tables import as_balls, as_fractions

VALUES = {
    row["id"]: row for row in json.loads((Path(__file__).parents[1] / "data/e2d/values.json").read_text())["values"]
}
COVERED = set()


def row(id):
    COVERED.add(id)
    return VALUES[id]


def cases(*ids):
    return [pytest.param(id, case, id=f"{id}-{i}") for id in ids for i, case in enumerate(row(id)["cases"])]


@pytest.fixture(autouse=True)
def many_digits():
    with ctx.workprec(300):
        yield


def agrees(balls, decimals, digits=29):
    return all(
        abs(b - arb(d)) < arb(10) ** -digits for b, d in zip(np.ravel(balls), np.ravel(decimals).tolist(), strict=True)
    )


def assert_game(solve, payoff, divergence, gamma, weights, expected):
    solution = solve(divergence, gamma, weights)
    assert solution.lower == solution.upper == F(expected["value"])
    if "nu" in expected:
        listed = e2d.certify(e2d.exact_payoff(payoff, divergence, gamma, weights), expected["p"], expected["nu"])
        assert listed.lower == listed.upper == solution.value


BANDITS = [row(id) for id in VALUES if id.startswith(("bandit", "bernoulli"))]


@pytest.mark.parametrize("expected", BANDITS, ids=lambda r: r["id"])
def test_bandits(expected):
    inputs = expected["inputs"]
    bandits = e2d.bernoulli_bandits(inputs["means"])
    divergence = e2d.squared(bandits) if inputs["D"] == "squared" else e2d.hellinger(bandits)
    if "mu" in inputs:
        optimistic = "odec" in expected["id"]
        game = (
            (e2d.optimistic_dec, e2d.optimistic_payoff) if optimistic else (e2d.randomized_dec, e2d.randomized_payoff)
        )
        return assert_game(*game, divergence, inputs["gamma"], inputs["mu"], expected)
    if "ref_weights" in inputs:
        assert_game(e2d.dec, e2d.dec_payoff, divergence, inputs["gamma"], inputs["ref_weights"], expected)
    if inputs["D"] == "squared":
        outside = e2d.squared(bandits, [inputs["ref"]])
    else:
        outside = e2d.hellinger(bandits, e2d.bernoulli_bandits([inputs["ref"]]).laws)
    assert_game(e2d.dec, e2d.dec_payoff, outside, inputs["gamma"], 0, expected)


@cache
def lock(horizon, prize, make, zero):
    return make(e2d.combination_lock(horizon, prize), np.zeros((1, horizon, 2, 2), int) if zero else None)


@pytest.mark.parametrize("make", [e2d.bilinear, e2d.squared_bellman])
@pytest.mark.parametrize(("id", "case"), cases("lock-dec", "lock-odec-zero", "lock-odec-uniform"))
def test_locks(id, case, make):
    divergence = lock(case["H"], case["Delta"], make, id != "lock-odec-uniform")
    solve = e2d.dec if id == "lock-dec" else e2d.optimistic_dec
    assert_game(solve, None, divergence, case["gamma"], [F(1, len(divergence))] * len(divergence), case)


@cache
def tree(horizon):
    return e2d.hellinger(e2d.revealing_tree(horizon))


@pytest.mark.parametrize(("id", "case"), cases("tree-odec-uniform", "tree-odec-skewed", "tree-dec-point"))
def test_trees(id, case):
    game = (e2d.dec, e2d.dec_payoff) if id == "tree-dec-point" else (e2d.optimistic_dec, e2d.optimistic_payoff)
    assert_game(*game, tree(case["H"]), case["gamma"], case["mu"], case)


def expected_sampling_regret(horizon, rounds, estimator):
    """Follows every path of the library's estimator. Paths merge if their weights agree up to the order of rivals."""
    divergence, rng = tree(horizon).prepared, np.random.default_rng(0)
    batches = [divergence.models.sample(0, np.array([leaf]), rng) for leaf in range(len(divergence))]
    states, regret = [(estimator, 1)], 0
    for _ in range(rounds):
        following = {}
        for state, chance in states:
            weights = state.weights
            assert np.allclose(sampling_rule(divergence, weights.astype(float)), [*weights.astype(float), 0])
            regret += chance * (1 - weights[0])
            for leaf in np.flatnonzero(weights.astype(float)):
                after = state.updated(batches[leaf])
                rounded = after.weights.astype(float).round(12)
                key = (rounded[0], *sorted(rounded[1:]))
                following[key] = after, following.get(key, (None, 0))[1] + chance * weights[leaf]
        states = following.values()
    return regret


@pytest.mark.parametrize(("id", "case"), cases("tree-posterior-sampling-rational", "tree-posterior-sampling-printed"))
def test_posterior_sampling_on_the_tree(id, case):
    models, factor = tree(case["H"]).models, case.get("w")
    if factor == "0":
        regret = expected_sampling_regret(case["H"], case["T"], e2d.posterior(models))
        assert regret == pytest.approx(float(F(case["value"])), rel=1e-12)
    else:
        eta = -as_balls(F(factor)).item().log() if factor else arb(1)
        assert agrees(expected_sampling_regret(case["H"], case["T"], e2d.mismatch_weights(models, eta)), case["value"])


def episodes(batch):
    states, actions, rewards = np.array(batch, dtype=object).transpose(2, 0, 1)
    return e2d.Episodes(np.zeros(len(batch), int), states.astype(int), actions.astype(int), as_fractions(rewards))


def rate(text, in_balls):
    return as_balls(F(text)).item() if in_balls else text


ALGORITHM_6, ALGORITHM_4 = row("algorithm6-two-steps"), row("algorithm4-two-steps")
ARITHMETICS = pytest.mark.parametrize(("in_balls", "digits"), [(True, 29), (False, 14)])


@ARITHMETICS
def test_algorithm_6(in_balls, digits):
    inputs = ALGORITHM_6["inputs"]
    estimator = e2d.optimistic_bilinear(inputs["Q_class"], inputs["d1"], inputs["gamma"], rate(inputs["eta"], in_balls))
    for batch, step in zip(map(episodes, inputs["batches"]), ALGORITHM_6["steps"], strict=True):
        assert agrees(estimator.loss(batch), step["loss"], digits)
        estimator = estimator.updated(batch)
        assert agrees(estimator.weights, step["next_mu"], digits)


@ARITHMETICS
def test_algorithm_4(in_balls, digits):
    inputs = ALGORITHM_4["inputs"]
    estimator = e2d.bellman_two_timescale(
        inputs["Q_class"], rate(inputs["eta"], in_balls), inputs["beta"], inputs["lam"]
    )
    for batch, step in zip(map(episodes, inputs["batches"]), ALGORITHM_4["steps"], strict=True):
        predictions, targets, secondary = estimator.outcomes(batch)
        errors = estimator.learner.squared_errors(predictions, targets)
        assert agrees(errors, step["mean_sq_delta"], digits)
        assert list(-secondary) == [F(bonus) for bonus in step["bonus"]]
        assert agrees(estimator.learner.losses(errors), step["L"], digits)
        estimator = estimator.updated(batch)
        assert agrees(estimator.learner.inner.weights, step["next_q"], digits)
        assert agrees(estimator.weights, step["next_mu"], digits)


CANCELLATION = row("cancellation-bandit")


def test_cancellation_bandit():
    inputs = CANCELLATION["inputs"]
    models, q_functions = e2d.cancellation_bandit(["1/2", "-1/2", 0])
    assert (models.values == as_fractions(inputs["means"])).all()
    assert (q_functions[:, 0, 0] == as_fractions(inputs["Q_class"])).all()
    divergence, p, truth = e2d.bilinear(models, q_functions), as_fractions(inputs["p"]), inputs["true_model"]
    solution = e2d.optimistic_dec(divergence, inputs["gamma"], inputs["mu"])
    payoff = e2d.exact_payoff(e2d.optimistic_payoff, divergence, inputs["gamma"], inputs["mu"])
    assert e2d.certify(payoff, p, solution.nu).upper == solution.lower == F(CANCELLATION["value"])
    assert models.regret(truth, [p]) == F(CANCELLATION["regret_per_round"])
    assert list(divergence.table[:, truth] @ p) == list(map(F, CANCELLATION["E_p_D_bi"]))
    even_split = models.sample(truth, np.array([0, 1]), np.random.default_rng(0))
    loss = e2d.optimistic_bilinear(q_functions, [1], gamma="1/8", eta=1).loss(even_split)
    assert list(loss + divergence.optimal_values) == list(map(F, CANCELLATION["square_of_mean_residual"]))


@pytest.mark.parametrize(("id", "case"), cases("coin-paths"))
def test_coin_paths(id, case):
    log_2, beta = arb(2).log(), as_balls(F(case["beta"])).item()
    eta, zeros, blocks = (arb(2) ** -23, 0, 25) if case["lemma"] == "C.5" else (arb(1) / 24, 96, 6000)
    with ctx.workprec(1000):
        start, learner = path_sums(coin_round(), e2d.two_timescale(2, eta, beta), [[0]] * zeros)
        block, after = path_sums(coin_round(), learner, [[1], [1], [1], [0]])
    assert all(
        abs(x) < 1e-40
        for x in [*(after.weights - learner.weights), *(after.inner.weights - learner.inner.weights).flat]
    )
    sums, rounds = {name: start.get(name, 0) + blocks * block[name] for name in block}, zeros + 4 * blocks
    if case["lemma"] == "C.5":
        slow = (48 * eta**2 * beta**2 + 8 * eta * beta) * (2 * rounds * arb(2) ** 101).log() + 8 * eta * beta**2
        sides = sums["Z"], sums["A"] / 128 + slow * rounds + 16 * log_2
    else:
        sides = sums["A"] + 6 * beta * sums["I"], 64 * sums["Z"] + 18 * eta * beta**2 * rounds + 6 * log_2 / eta
    assert agrees(np.array(sides), [case["lhs"], case["rhs"]], digits=21)


def test_no_value_is_left_out():
    assert VALUES.keys() == COVERED
