"""Malformed input gets an error that names the place and the cause."""

import re

import numpy as np
import pytest

from lemmacheck.spec import e2d
from lemmacheck.symbolic.syntax.plain import BadInput

BANDITS = e2d.bernoulli_bandits([[1, 0], [0, 1]])
SQUARED, POSTERIOR = e2d.squared(BANDITS), e2d.posterior(BANDITS)
LOCK = e2d.combination_lock(2)
ONE_STEP = e2d.deterministic_mdp([], [[[0, 1]]])


def run(divergence=SQUARED, estimator=POSTERIOR, truth=0, **changes):
    setting = {"gamma": 1, "rounds": 4, "rng": np.random.default_rng(0), **changes}
    return e2d.optimistic_e2d(divergence, estimator, truth, **setting)


def play(p):
    return e2d.interact(lambda *_: p, SQUARED, POSTERIOR, 0, 2, np.random.default_rng(0))


def from_state(start):
    return e2d.deterministic_mdp([], [[[0], [1]]], start)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: e2d.bernoulli_bandits([[0.5, 1.5]]), "means[0][1] lies outside [0, 1]"),
        (lambda: e2d.bernoulli_bandits([[0.5, 0.5], [0.5]]), "a full table means[model][arm]"),
        (lambda: e2d.bernoulli_bandits([]), "a full table"),
        (lambda: e2d.bernoulli_bandits([np.zeros((2, 2)), np.zeros((2, 3))]), "a full table"),
        (lambda: e2d.bernoulli_bandits([[0.5, "half"]]), "means[0][1] is not a number"),
        (lambda: e2d.bernoulli_bandits([["1/0", None]]), "means[0][0] is not a number"),
        (lambda: e2d.bernoulli_bandits([["1e999999999"]]), "means[0][0] is not a number"),
        (lambda: e2d.deterministic_bandits([[0], [np.nan]]), "means[1][0] is not finite"),
        (lambda: e2d.finite_class([[[0.5, 0.6]]], [0, 1]), "laws[0][0] does not sum to 1"),
        (lambda: e2d.finite_class([[[2, -1]]], [0, 1]), "laws[0][0][1] is a negative probability"),
        (lambda: e2d.finite_class([[[1, 0]]], [0, 1, 2]), "rewards has 3 entries along its outcome axis, where 2"),
        (lambda: e2d.tabular_mdp([1], [[[[1]]]], [[[0]]]), "transitions has 1 entries along its layer axis, where 0"),
        (lambda: e2d.tabular_mdp([1], [], [[[[1, 0]]]], [1, 1]), "payouts[1] repeats"),
        (lambda: e2d.deterministic_mdp([[[3]]], [[[0]], [[0]]]), "successors[0][0][0] is not among 0, ..., 0"),
        (lambda: e2d.mdp_class([ONE_STEP, from_state(0)]), "mdps[1] has (layers, states, actions) = (1, 2, 1)"),
        (lambda: e2d.mdp_class([from_state(0), from_state(1)]), "differ in their initial law"),
        (lambda: e2d.mdp_class(ONE_STEP), "a list of one or more MDPs"),
        (lambda: e2d.mdp_class([ONE_STEP], [[[0.5]]]), "policies[0][0][0] is not an integer"),
        (lambda: e2d.mdp_class([e2d.deterministic_mdp([], np.zeros((1, 99, 2)))]), "all deterministic policies"),
        (lambda: e2d.combination_lock(10**9), "more than 1,000,000"),
        (lambda: e2d.revealing_tree(1), "horizon must be an integer of at least 2"),
        (lambda: e2d.bilinear(BANDITS), "made by mdp_class"),
        (lambda: e2d.hellinger([[0.5]]), "not a list"),
        (lambda: e2d.bilinear(LOCK, np.zeros((1, 3, 2, 2))), "q_functions has 3 entries along its layer axis"),
        (lambda: e2d.bilinear(LOCK, discrepancy=lambda *_: 0).table, "discrepancy(...) must be a full table"),
        (lambda: e2d.tabulated(BANDITS, -np.ones((2, 2, 2))), "table[0][0][0] is negative"),
        (lambda: e2d.dec(BANDITS, 1, 0), "expected a divergence"),
        (lambda: e2d.dec(SQUARED, 0, 0), "gamma must be positive"),
        (lambda: e2d.dec(SQUARED, np.inf, 0), "gamma is not finite"),
        (lambda: e2d.dec(SQUARED, 1, -1), "is not among 0, ..., 1"),
        (lambda: e2d.optimistic_dec(SQUARED, 1, [0.5, 0.6]), "does not sum to 1"),
        (lambda: e2d.dec(e2d.bilinear(LOCK), 1, ["1/4"] * 4), "not defined from a mixture"),
        (lambda: e2d.bilinear(LOCK, np.ones((1, 2, 2, 2))).statistic_weights(0), "mdps[0] has a Q* that is not among"),
        (lambda: e2d.bilinear(LOCK, np.tile([0, 1], (1, 2, 2, 1))).optimal_decisions, "q_functions[0] has a greedy"),
        (lambda: run(batch_size=3), "batch_size 3 does not divide rounds 4"),
        (lambda: run(rounds=2.5), "rounds must be an integer"),
        (lambda: run(truth=2), "truth is not among 0, ..., 1"),
        (lambda: run(rng=0), "rng must be a generator"),
        (lambda: run(estimator=e2d.posterior(LOCK)), "weighs 4 hypotheses, but the divergence has 2"),
        (lambda: run(estimator=e2d.posterior(e2d.bernoulli_bandits([[0, 1]] * 2))), "rule out every hypothesis"),
        (lambda: run(estimator=e2d.optimistic_bilinear(np.zeros((2, 1, 1, 2)), [1], 1, 1)), "needs episodes"),
        (lambda: run(e2d.bilinear(LOCK), e2d.bellman_two_timescale(LOCK.mdps.optimal_q, 1, 1)), "where 2 are needed"),
        (lambda: run(estimator=e2d.posterior), "expected an estimator"),
        (lambda: run(estimator=e2d.exponential_weights(2, 1)), "takes losses, not batches"),
        (lambda: run(estimator=e2d.squared_loss_weights([[0], [1]], 1), rounds=40), "no entry for decision 1"),
        (lambda: run(sampler="fresh"), "sampler must be a function"),
        (lambda: play([2, -1]), "the rule must give probabilities for 2 decisions"),
        (lambda: play([0.2, 0.2]), "the rule must give probabilities"),
        (lambda: play([0.5, 0.25, 0.25]), "the rule must give probabilities"),
        (lambda: BANDITS.sample(-1, [0], np.random.default_rng(0)), "model is not among 0, ..., 1"),
        (lambda: LOCK.sample(0, [0, 4], np.random.default_rng(0)), "decisions[1] is not among 0, ..., 3"),
        (lambda: e2d.posterior(SQUARED), "models must be a class made by"),
        (lambda: e2d.mismatch_weights([[0.5]]), "not a list"),
        (lambda: e2d.check_bilinear(LOCK, LOCK.mdps.optimal_q), "mdp must be one MDP"),
        (lambda: e2d.check_complete(LOCK.mdps, LOCK.mdps.optimal_q), "mdp must be one MDP"),
        (lambda: e2d.solve_game([[1, 0], [0]]), "a full table payoff[model][decision]"),
        (lambda: e2d.search_supremum(e2d.dec_payoff, SQUARED, 1, 0), "rng must be a generator"),
        (lambda: e2d.exponential_weights(2, -1), "eta must be positive"),
        (lambda: e2d.exponential_weights(2, 1).updated([0]), "an axis of 2 hypotheses"),
        (lambda: e2d.exponential_weights(2, 1).updated([0, np.nan]), "a loss is not a number"),
        (lambda: e2d.two_timescale(2, 1, 1).updated([0, 1], [0, 1]), "[layer][hypothesis]"),
    ],
)
def test_the_error_names_the_cause(call, message):
    with pytest.raises(BadInput, match=re.escape(message)):
        call()


def test_a_rule_and_a_game_may_be_plain_lists():
    assert play([0.5, 0.5]).regret == 1
    assert e2d.solve_game([[1, 0], [0, 1]]).value == 0.5


def test_lists_arrays_text_and_floats_give_one_answer():
    means = [[0.9, 0.5], [0.4, 0.7]]
    forms = means, np.array(means), np.array(means, np.float32), np.array(means).astype(str), tuple(map(tuple, means))
    values = [e2d.dec(e2d.squared(e2d.bernoulli_bandits(form)), 2, [0.5, 0.5]).value for form in forms]
    assert len(set(values[:2] + values[3:])) == 1 and float(values[2]) == pytest.approx(float(values[0]))
