"""The recursions and solvers against brute force, written from the definitions with plain loops."""

import itertools
import math
from collections import Counter, defaultdict
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
from scipy.optimize import linprog

from lemmacheck.spec import e2d
from lemmacheck.spec.e2d.games import GameSolver
from lemmacheck.spec.e2d.mdps import read_policies
from lemmacheck.spec.e2d.one_round import Analysis, online_round

H, S, A = 3, 2, 2
INITIAL, PAYOUTS = [F(1, 3), F(2, 3)], [F(0), F(1, 3)]
SEEDS = pytest.mark.parametrize("seed", range(3))


def laws(rng, *shape):
    counts = rng.integers(0, 3, shape)
    counts[..., 0] += counts.sum(axis=-1) == 0
    return counts.astype(object) * F(1) / counts.sum(axis=-1, keepdims=True).astype(object)


def instance(seed):
    rng = np.random.default_rng(seed)
    tables = [(laws(rng, H - 1, S, A, S), laws(rng, H, S, A, 2)) for _ in range(2)]
    mdps = [e2d.tabular_mdp(INITIAL, *table, PAYOUTS) for table in tables]
    policies = laws(rng, 2, H, S, A)
    return tables, mdps, policies, rng.integers(0, 5, (2, H, S, A)).astype(object) * F(1, 4)


def brute_law(table, policy):
    transitions, rewards = table
    law = {}
    for path in itertools.product(itertools.product(range(S), range(A), range(2)), repeat=H):
        chance = INITIAL[path[0][0]]
        for h, (s, a, k) in enumerate(path):
            chance *= policy[h, s, a] * rewards[h, s, a, k] * (transitions[h, s, a, path[h + 1][0]] if h + 1 < H else 1)
        if chance:
            law[tuple((s, a, PAYOUTS[k]) for s, a, k in path)] = chance
    return law


def brute_value(law):
    return sum(chance * sum(r for _, _, r in path) for path, chance in law.items())


def residual(q, path, h):
    s, a, r = path[h]
    return q[h, s, a] - r - (max(q[h + 1, path[h + 1][0]]) if h + 1 < H else 0)


def brute_hellinger(first, second):
    return sum((math.sqrt(first.get(x, 0)) - math.sqrt(second.get(x, 0))) ** 2 for x in {*first, *second})


@SEEDS
def test_laws_and_values(seed):
    tables, mdps, policies, _ = instance(seed)
    models = e2d.mdp_class(mdps, policies)
    for (m, table), (d, policy) in itertools.product(enumerate(tables), enumerate(policies)):
        law = brute_law(table, policy)
        assert mdps[m].trajectory_law(policy) == law == models.mdps[m].trajectory_law(policy)
        assert models.values[m, d] == brute_value(law) == models.outcome_table.values[m, d]


@SEEDS
def test_optimal_q_gives_the_best_of_all_policies(seed):
    _, mdps, _, _ = instance(seed)
    models = e2d.mdp_class(mdps)
    divergence = e2d.bilinear(models)
    assert list(divergence.optimal_values) == list(models.optimal_values)
    assert not models.gaps[[0, 1], divergence.optimal_decisions].any()


@SEEDS
def test_divergences_and_flips(seed):
    tables, mdps, policies, q_functions = instance(seed)
    models = e2d.mdp_class(mdps, policies)
    bilinear, bellman = e2d.bilinear(models, q_functions), e2d.squared_bellman(models, q_functions)
    hellinger, squared = e2d.hellinger(models), e2d.squared(models)
    for d, policy in enumerate(policies):
        law = [brute_law(table, policy) for table in tables]
        mixture = {x: law[0].get(x, 0) / 4 + 3 * law[1].get(x, 0) / 4 for x in {*law[0], *law[1]}}
        for i, m in itertools.product(range(2), repeat=2):

            def mean_squares(q, law):
                return sum(sum(p * residual(q, x, h) for x, p in law.items()) ** 2 for h in range(H))

            assert bilinear.table[i, m, d] == mean_squares(q_functions[i], law[m])
            assert bilinear.flipped().table[i, m, d] == mean_squares(mdps[m].optimal_q, law[i])
            mass, total = defaultdict(F), defaultdict(F)
            for (x, p), h in itertools.product(law[m].items(), range(H)):
                mass[h, *x[h][:2]] += p
                total[h, *x[h][:2]] += p * residual(q_functions[i], x, h)
            assert bellman.table[i, m, d] == sum(total[cell] ** 2 / mass[cell] for cell in mass)
            assert squared.table[i, m, d] == (brute_value(law[i]) - brute_value(law[m])) ** 2
            assert float(hellinger.table[i, m, d]) == pytest.approx(brute_hellinger(law[i], law[m]), abs=1e-12)
            mixed = hellinger.from_mixture(np.array([F(1, 4), F(3, 4)]))
            assert float(mixed[m, d]) == pytest.approx(brute_hellinger(mixture, law[m]))
    mu = np.array([F(1, 3), F(2, 3)])
    for divergence in bilinear, bellman, squared, hellinger:
        expected = np.tensordot(mu.astype(float), divergence.table.astype(float), 1)
        assert np.allclose(divergence.average(mu).astype(float), expected)
        assert np.allclose(divergence.prepared.average(mu.astype(float)), expected)


def test_sampled_episodes_follow_the_law_and_have_its_likelihood():
    tables, mdps, policies, _ = instance(0)
    models, size = e2d.mdp_class(mdps, policies), 40_000
    batch = models.sample(1, np.zeros(size, int), np.random.default_rng(0))
    payouts = {float(payout): payout for payout in PAYOUTS}
    rows = zip(batch.states.tolist(), batch.actions.tolist(), batch.rewards.tolist(), strict=True)
    paths = [tuple(zip(s, a, map(payouts.get, r), strict=True)) for s, a, r in rows]
    counts, (other, law) = Counter(paths), (brute_law(table, policies[0]) for table in tables)
    assert counts.keys() <= law.keys()
    assert all(abs(counts[x] - size * p) <= 5 * math.sqrt(size * p) for x, p in law.items())
    first, second = models.log_likelihoods(batch)
    assert np.allclose(np.exp(first - second)[:500], [float(other.get(x, 0) / law[x]) for x in paths[:500]])


def test_a_long_horizon_needs_no_list_of_trajectories():
    def chain(stay):
        return e2d.tabular_mdp([0.5, 0.5], np.tile([stay, 1 - stay], (499, 2, 1, 1)), np.full((500, 2, 1), 0.001))

    models = e2d.mdp_class([chain(0.5), chain(0.52)], np.zeros((1, 500, 2), int))
    affinity = math.sqrt(0.5 * 0.52) + math.sqrt(0.5 * 0.48)
    assert e2d.hellinger(models).table[0, 1, 0] == pytest.approx(2 - 2 * affinity**499)
    assert np.allclose(models.values, 0.5)


def test_deterministic_bandits_show_their_means():
    bandits = e2d.deterministic_bandits([[1, "1/2"], [0, "1/2"], [1, "1/2"]])
    assert bandits.values.tolist() == [[1, F(1, 2)], [0, F(1, 2)], [1, F(1, 2)]]
    assert e2d.hellinger(bandits).table[0].tolist() == [[0, 0], [2, 0], [0, 0]]
    assert bandits.sample(1, np.array([0, 1]), np.random.default_rng(0)).returns.tolist() == [0, 0.5]


def linprog_value(payoff):
    rows, columns = payoff.shape
    constraints = {"A_ub": np.c_[payoff, -np.ones(rows)], "b_ub": np.zeros(rows), "A_eq": [[1] * columns + [0]]}
    return linprog([0] * columns + [1], **constraints, b_eq=[1], bounds=[(0, None)] * columns + [(None, None)]).fun


@pytest.mark.parametrize("scale", [1e-8, 1, 1e8])
def test_the_warm_solver_agrees_with_linprog_along_a_drifting_game(scale):
    rng, solver = np.random.default_rng(0), GameSolver()
    payoff = rng.integers(-2, 3, (9, 6)).astype(float)
    for step in range(40):
        payoff = payoff.round() if step % 10 == 0 else payoff + 0.1 * rng.normal(size=payoff.shape)
        p, nu = solver.solve(scale * payoff)
        assert (payoff @ p).max() == pytest.approx(linprog_value(payoff), abs=1e-8) == (nu @ payoff).min()


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (5, 5), (12, 7)])
def test_degenerate_games_are_solved_exactly(shape):
    rng = np.random.default_rng(0)
    for spread in 0, 1, 1, 1, 5:
        payoff = rng.integers(-spread, spread + 1, shape)
        solution = e2d.solve_game(payoff.astype(object) * F(1))
        assert solution.is_exact
        assert float(solution.value) == pytest.approx(linprog_value(payoff), abs=1e-9)


def test_poor_strategies_give_loose_but_true_bounds():
    loose = e2d.certify(np.array([[F(1), F(0)], [F(0), F(1)]]), ["1/4", "3/4"], ["1/3", "2/3"])
    assert (loose.lower, loose.upper, loose.is_exact) == (F(1, 3), F(3, 4), False)


@pytest.mark.parametrize("means", [[["0.7", "0.2"], ["0.2", "0.7"]], [[0.7, 0.2], [0.2, 0.7]]])
def test_an_irrational_value_is_enclosed(means):
    solution = e2d.dec(e2d.hellinger(e2d.bernoulli_bandits(means)), 0.5, [0.5, 0.5])
    with mpmath.workdps(60):
        arms = [mpmath.mpf(k) / 100 for k in (70, 20)]
        distance = sum(2 - 2 * mpmath.sqrt(45 * m / 100) - 2 * mpmath.sqrt(55 * (1 - m) / 100) for m in arms) / 2
        value = F(str(0.25 - distance / 2))
    assert solution.lower < value < solution.upper < solution.lower + F(1, 10**30)


def test_the_outer_supremum_is_not_concave_and_a_search_only_bounds_it_below():
    divergence = e2d.squared(e2d.bernoulli_bandits([[1, 0], [0, 1]]))
    points = [[1, 0], ["1/2", "1/2"], [0, 1]]
    assert [e2d.optimistic_dec(divergence, 4, mu).value for mu in points] == [0, F(-3, 2), 0]
    assert [e2d.dec(divergence, 4, mu).value for mu in points] == [0, F(-1, 2), 0]
    found = e2d.search_supremum(e2d.dec_payoff, divergence, "1/4", np.random.default_rng(0))
    assert found.lower == e2d.dec(divergence, "1/4", found.weights).value >= F(7, 16)
    assert not hasattr(found, "upper")


@SEEDS
def test_tabular_mdps_are_bilinear_on_and_off_policy(seed):
    tables, mdps, _, q_functions = instance(seed)
    on = e2d.check_bilinear(mdps[0], q_functions)
    uniform = e2d.uniform_policies(q_functions)
    off = e2d.check_bilinear(mdps[0], q_functions, e2d.importance_weighted_residual, uniform)
    assert on and off and on.dimension <= S * A and off.dimension <= S
    greedy = read_policies(e2d.greedy_policies(q_functions), (H, S, A))
    for h, i, j in itertools.product(range(H), range(2), range(2)):
        for structure, policy in (on, greedy[i]), (off, np.concatenate([greedy[i, :h], greedy[j, h:]])):
            x, w = structure.factors[h]
            assert x[i] @ w[j] == sum(
                p * residual(q_functions[j], z, h) for z, p in brute_law(tables[0], policy).items()
            )
    rounded = e2d.check_bilinear(mdps[0], q_functions.astype(float))
    assert rounded and rounded.dimension == on.dimension


def test_the_bilinear_check_can_fail():
    _, mdps, _, q_functions = instance(0)
    assert "(8) fails" in e2d.check_bilinear(mdps[0], q_functions, lambda *z: e2d.bellman_residual(*z) / 2).failure
    assert "Q*" in e2d.check_bilinear(mdps[0], q_functions, lambda *z: e2d.bellman_residual(*z) + 9).failure


def test_completion_is_complete_and_nothing_smaller_is():
    _, mdps, _, q_functions = instance(0)
    complete = e2d.completion(mdps[0], q_functions[:1])
    assert len(complete) == 2 * 3 * 4 and e2d.check_complete(mdps[0], complete)
    assert e2d.check_complete(mdps[0], complete.astype(float))
    assert "product" in e2d.check_complete(mdps[0], complete[1:]).failure
    assert "backup" in e2d.check_complete(mdps[0], complete[6:]).failure
    assert not e2d.check_complete(mdps[1], complete)
    assert e2d.optimal_q_index(mdps[0], complete) == 0 and e2d.optimal_q_index(mdps[1], complete) is None


def test_a_distribution_over_models_and_its_statistics_have_one_optimistic_dec():
    _, mdps, policies, _ = instance(1)
    models = e2d.mdp_class([*mdps, mdps[0]], policies)
    mu, on_statistics = ["1/6", "1/3", "1/2"], e2d.bilinear(models, [mdps[1].optimal_q, mdps[0].optimal_q])
    nu = on_statistics.statistic_weights(mu)
    assert list(nu) == [F(1, 3), F(2, 3)]
    assert e2d.optimistic_dec(on_statistics, 2, nu).value == e2d.optimistic_dec(e2d.bilinear(models), 2, mu).value


def test_switch_patterns_average_to_the_randomized_policy():
    q_functions = instance(0)[3]
    policies, chances = e2d.switched_policies(q_functions, e2d.uniform_policies(q_functions), "1/2")
    greedy = read_policies(e2d.greedy_policies(q_functions), (H, S, A))
    assert (np.tensordot(chances, policies, (0, 1)) == F(5, 6) * greedy + F(1, 12)).all()


def test_two_timescale_weights_match_their_closed_form_in_every_run_of_a_batch():
    rng, eta, beta, lam = np.random.default_rng(0), 0.7, 0.3, 0.125
    predictions, targets, secondary = rng.random((30, 4, 2, 3)), rng.random((30, 4, 2, 3)), rng.random((30, 4, 3))
    learner = e2d.two_timescale(3, eta, beta, lam)
    for outcome in zip(predictions, targets, secondary, strict=True):
        learner = learner.updated(*outcome)
    for run in range(4):
        losses = [
            [((predictions[:, run, :, g] - targets[:, run, :, f]) ** 2).sum() / 2 for g in range(3)] for f in range(3)
        ]
        q = np.exp(-lam * np.array(losses))
        q /= q.sum(axis=1, keepdims=True)
        p = q.diagonal() ** (eta / lam) * np.exp(-eta * beta * secondary[:, run].sum(axis=0))
        assert np.allclose(learner.inner.weights[run], q) and np.allclose(learner.weights[run], p / p.sum())


def test_the_analysis_describes_the_update_that_the_learner_makes():
    rng = np.random.default_rng(0)
    round = online_round(rng.random((2, 3)), rng.random((2, 2, 3)), rng.dirichlet([1, 1], 2), rng.random(3))
    seen = Analysis(round, round.play(e2d.two_timescale(3, 0.5, 0.5), [0, 1]))
    assert np.allclose(seen.mean(seen.delta), seen.errors)
    assert np.allclose(seen.growth + 1, np.exp(-0.5 * (seen.outer_losses - seen.outer_z[:, None])))


def test_weights_survive_huge_losses():
    assert np.allclose(e2d.exponential_weights(2, 1).updated([1e6, 1e6 + math.log(3)]).weights, [0.75, 0.25])


def test_a_run_plays_minimisers_and_accounts_for_them():
    rng = np.random.default_rng(0)
    bandits = e2d.bernoulli_bandits(rng.random((5, 4)))
    means, estimator = bandits.values, e2d.squared_loss_weights(bandits.values, eta=0.5, gamma=3)
    run = e2d.optimistic_e2d(e2d.squared(bandits), estimator, 2, gamma=3, rounds=24, rng=rng, batch_size=3)
    losses, regret, error = np.zeros(5), 0, 0
    for mu, p, arms, rewards in zip(run.estimates, run.distributions, run.decisions, run.returns, strict=True):
        assert np.allclose(mu, np.exp(-0.5 * losses) / np.exp(-0.5 * losses).sum()) and len(set(arms)) == 1
        payoff = sum(w * (row.max() - means - 3 * (row - means) ** 2) for w, row in zip(mu, means, strict=True))
        assert (payoff @ p).max() == pytest.approx(linprog_value(payoff), abs=1e-8)
        regret += 3 * (means[2].max() - means[2] @ p)
        error += mu @ ((means - means[2]) ** 2 @ p + (means[2].max() - means.max(axis=1)) / 3)
        losses += sum(
            (means[:, arm] - reward) ** 2 - means.max(axis=1) / 3 for arm, reward in zip(arms, rewards, strict=True)
        )
    assert (run.regret, run.optimistic_error(3)) == pytest.approx((regret, error))


def test_only_fresh_draws_let_the_residuals_cancel():
    models, q_functions = e2d.cancellation_bandit()
    estimator = e2d.optimistic_bilinear(q_functions, [1], gamma=16, eta=1)
    setting = {"gamma": 16, "rounds": 10_000, "batch_size": 100, "rng": np.random.default_rng(0)}
    fresh, one = (
        e2d.optimistic_e2d(e2d.bilinear(models, q_functions), estimator, 0, sampler=sampler, **setting)
        for sampler in (e2d.fresh_draws, e2d.one_draw)
    )
    assert fresh.regret == pytest.approx(2500) and one.regret < 750


def test_two_timescale_estimation_finds_q_star():
    mdp = e2d.tabular_mdp([1, 0], [[[[0.5, 0.5], [0, 1]]] * 2], [[[0, 0.25]] * 2, [[0.5, 0], [0, 0.125]]])
    q_functions = e2d.completion(mdp, [[[[0.9, 0]] * 2, [[0, 0.9]] * 2]])
    divergence = e2d.squared_bellman(e2d.mdp_class([mdp]), q_functions)
    estimator = e2d.bellman_two_timescale(q_functions, eta=2, beta=0.01)
    setting = {"gamma": 4, "rounds": 400, "batch_size": 2, "sampler": e2d.fresh_draws}
    run = e2d.optimistic_e2d(divergence, estimator, 0, rng=np.random.default_rng(0), **setting)
    assert run.estimates[-1].argmax() == e2d.optimal_q_index(mdp, q_functions)


def test_floats_become_fractions_with_one_short_denominator():
    """Dividing each row by its own sum would make a certificate for a class of floats take minutes."""
    rng = np.random.default_rng(0)
    tables = [(rng.dirichlet([1] * 4, (2, 4, 2)), rng.dirichlet([1, 1], (3, 4, 2))) for _ in range(8)]
    models = e2d.mdp_class([e2d.tabular_mdp([0.25] * 4, *t, [0, 1 / 3]) for t in tables], rng.integers(0, 2, (4, 3, 4)))
    exact = e2d.squared(models).exact.models
    assert math.lcm(*(value.denominator for value in exact.values.flat)).bit_length() < 300
    assert sum(exact.mdps[0].trajectory_law(exact.policies[0]).values()) == 1
    assert np.allclose(exact.values.astype(float), models.values, rtol=1e-14, atol=0)
