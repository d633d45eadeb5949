"""The learners and divergences against brute force in exact fractions, zero probabilities included."""

import itertools
import math
import random
import re
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl import instances, logspace, risk

ALPHA = Fraction(1, 3)


class Case:
    """Random finite-state policies, each with its own automaton, also written out as laws on whole sequences."""

    def __init__(self, seed, by_prefix):
        rng = self.rng = random.Random(seed)
        self.horizon, self.tokens, self.size = rng.randint(1, 3), rng.randint(2, 3), rng.randint(1, 3)
        self.sequences = list(itertools.product(range(self.tokens), repeat=self.horizon))
        pairs = [self.random_policy(seed % 2, by_prefix) for _ in range(self.size + 1)]
        (self.true_step, *self.steps), (self.truth, *members) = zip(*pairs, strict=True)
        self.policies = jk.PolicyClass(members)
        self.data = [rng.choice(self.sequences) for _ in range(rng.randint(0, 3))]
        self.true_law = self.law(self.true_step)

    def random_policy(self, least, by_prefix):
        def law():
            weights = [self.rng.randint(least, 3) for _ in range(self.tokens)]
            weights[self.rng.randrange(self.tokens)] += 1
            return [Fraction(weight, sum(weights)) for weight in weights]

        def step(prefix):
            state = 0
            for token in prefix:
                state = successor[state][token]
            return table[len(prefix)][state]

        states = range(self.rng.randint(1, 3))
        successor = [[self.rng.choice(states) for _ in range(self.tokens)] for _ in states]
        table = [[law() for _ in states] for _ in range(self.horizon)]
        if by_prefix:
            return step, jk.PrefixPolicy(step, self.horizon, self.tokens)
        return step, jk.finite_state_policy(jk.Automaton(successor), table)

    def law(self, step):
        return {s: math.prod(step(s[:h])[s[h]] for h in range(self.horizon)) for s in self.sequences}

    def kl(self, law):
        return sum(p * math.log(p / law[s]) if law[s] else math.inf for s, p in self.true_law.items() if p)

    def likelihoods(self, data, h):
        return [math.prod(step(s[:h])[s[h]] for s in data) for step in self.steps]

    def path_law(self, path):
        return self.law(lambda prefix: self.steps[path[len(prefix)]](prefix))

    def step_mixture(self, weights):
        return self.law(lambda prefix: mix(weights[len(prefix)], [step(prefix) for step in self.steps]))

    def path_posterior(self, data, alpha):
        paths = list(itertools.product(range(self.size), repeat=self.horizon))
        prior = [path_prior(path, self.size, alpha) for path in paths]
        laws = [self.path_law(path) for path in paths]
        weights = posterior(prior, [math.prod(law[s] for s in data) for law in laws])
        return dict(zip(self.sequences, mix(weights, [law.values() for law in laws]), strict=True))

    def step_weights(self, data, alpha):
        prior, weights = [Fraction(1, self.size)] * self.size, []
        for h in range(self.horizon):
            weights.append(posterior(prior, self.likelihoods(data, h)))
            prior = [(1 - alpha) * weight + alpha / self.size for weight in weights[-1]]
        return weights

    def joint_erm(self, data):
        fits = [math.prod(self.law(step)[s] for s in data) for step in self.steps]
        return self.path_law([fits.index(max(fits))] * self.horizon)

    def per_step_erm(self, data):
        return self.path_law([(fits := self.likelihoods(data, h)).index(max(fits)) for h in range(self.horizon)])

    def averaged_paths(self, data, alpha):
        laws = [self.path_posterior(data[:t], alpha).values() for t in range(len(data) + 1)]
        return dict(zip(self.sequences, mean(laws), strict=True))

    def averaged_steps(self, data):
        runs = [self.step_weights(data[:t], Fraction(1)) for t in range(len(data) + 1)]
        return self.step_mixture([mean(weights) for weights in zip(*runs, strict=True)])


def mix(weights, vectors):
    return [sum(w * x for w, x in zip(weights, column, strict=True)) for column in zip(*vectors, strict=True)]


def mean(vectors):
    return mix([Fraction(1, len(vectors))] * len(vectors), vectors)


def posterior(prior, likelihoods):
    joint = [a * b for a, b in zip(prior, likelihoods, strict=True)]
    return [each / sum(joint) for each in joint] if any(joint) else prior


def path_prior(path, size, alpha):
    return Fraction(1, size) * math.prod((1 - alpha) * (a == b) + alpha / size for a, b in itertools.pairwise(path))


ORACLES = {
    jk.joint_erm: Case.joint_erm,
    jk.per_step_erm: Case.per_step_erm,
    jk.joint_posterior: lambda case, data: case.path_posterior(data, Fraction(0)),
    jk.per_step_posterior: lambda case, data: case.step_mixture(case.step_weights(data, Fraction(1))),
    partial(jk.fixed_share, alpha=ALPHA): lambda case, data: case.step_mixture(case.step_weights(data, ALPHA)),
    partial(jk.switching_posterior, alpha=ALPHA): lambda case, data: case.path_posterior(data, ALPHA),
    jk.averaged_joint_posterior: lambda case, data: case.averaged_paths(data, Fraction(0)),
    jk.averaged_per_step_posterior: Case.averaged_steps,
    partial(jk.averaged_switching_posterior, alpha=ALPHA): lambda case, data: case.averaged_paths(data, ALPHA),
}
each_learner = pytest.mark.parametrize("learner", ORACLES, ids=lambda f: getattr(f, "func", f).__name__)
each_form = pytest.mark.parametrize("by_prefix", [False, True], ids=["finite-state", "prefix"])
close = partial(np.testing.assert_allclose, rtol=1e-9, atol=1e-12)
pytestmark = pytest.mark.filterwarnings("error")


@each_form
@each_learner
def test_predictor_and_its_kl(learner, by_prefix):
    for case in (Case(seed, by_prefix) for seed in range(24)):
        predictor, law = learner(case.policies, case.data), ORACLES[learner](case, case.data)
        close(np.exp(predictor.log_probability(case.sequences)), np.array(list(law.values()), dtype=float))
        close(jk.joint_kl(case.truth, predictor), case.kl(law))
        close(jk.step_kl(case.truth, predictor).sum(), case.kl(law))


@each_form
@each_learner
def test_exact_risk_sums_over_every_data_set(learner, by_prefix):
    for case in (case for seed in range(12) if len((case := Case(seed, by_prefix)).sequences) <= 4):
        for n in (0, 2):
            sets = itertools.product([s for s in case.sequences if case.true_law[s]], repeat=n)
            expected = sum(math.prod(map(case.true_law.get, d)) * case.kl(ORACLES[learner](case, d)) for d in sets)
            close(jk.Experiment(learner, case.truth, case.policies, n).exact().mean, expected)


@each_form
@each_learner
def test_a_batch_equals_a_loop(learner, by_prefix):
    case = Case(5, by_prefix)
    data = case.truth.sample((2, 3, 4), np.random.default_rng(0))
    looped = [[jk.joint_kl(case.truth, learner(case.policies, each)) for each in row] for row in data]
    close(jk.joint_kl(case.truth, learner(case.policies, data)), looped)


@each_form
@each_learner
def test_simulation_agrees_with_enumeration(learner, by_prefix):
    case = Case(7, by_prefix)
    experiment = jk.Experiment(learner, case.truth, case.policies, 2)
    simulated = experiment.simulate(2000, seed=1)
    assert simulated.kl.std() > 0
    assert abs(simulated.mean - experiment.exact().mean) < 5 * simulated.kl.std() / math.sqrt(2000)


@each_learner
def test_a_wide_batch_equals_a_loop_on_impossible_data(learner):
    policies = jk.PolicyClass([jk.iid([0, 0.5, 0.5], 2), jk.iid([0.3, 0, 0.7], 2)])
    data = np.random.default_rng(0).integers(3, size=(logspace.LONG_SLICE, 3, 2))
    assert np.isinf(policies.losses(data[:20])).all(-1).any()
    sequences = list(itertools.product(range(3), repeat=2))
    looped = [learner(policies, each).log_probability(sequences) for each in data[:20]]
    close(learner(policies, data).log_probability(sequences)[:20], looped)


def test_simulation_does_not_depend_on_the_workers(monkeypatch):
    monkeypatch.setattr(risk, "BLOCK_CELLS", 2000)
    experiment = jk.Experiment(jk.per_step_posterior, *instances.rare_contexts(10, 5, 1.0), 5)
    with ThreadPoolExecutor(2) as executor:
        assert (experiment.simulate(100, 3, executor).kl == experiment.simulate(100, 3).kl).all()


@each_form
def test_hellinger_and_the_law_of_the_log_ratio(by_prefix):
    for case in (Case(seed, by_prefix) for seed in range(24)):
        laws = [case.law(step) for step in case.steps]
        affinities = [sum(math.sqrt(p * law[s]) for s, p in case.true_law.items()) for law in laws]
        close(1 - jk.squared_hellinger(case.truth, case.policies), affinities)
        log_mass, ratios = jk.log_ratio_law(case.truth, case.policies)
        close(np.exp(-ratios / 2) @ np.exp(log_mass), affinities)


@each_form
def test_samples_follow_the_law(by_prefix):
    for case in (Case(seed, by_prefix) for seed in range(6)):
        sample = case.truth.sample(4000, np.random.default_rng(0))
        for sequence, p in case.true_law.items():
            assert abs((sample == sequence).all(-1).mean() - p) <= 5 * math.sqrt(p * (1 - p) / 4000)


def test_the_lifted_class_and_its_best_path():
    policies = jk.PolicyClass(jk.bernoulli(p, 5) for p in (0.2, 0.5, 0.7))
    costs = np.random.default_rng(0).random((4, 5, 3))
    for switches in (0, 1, 3, 4, None):
        paths = jk.lifted(policies, switches).indices
        assert len(paths) == sum(3 * math.comb(4, k) * 2**k for k in range((4 if switches is None else switches) + 1))
        close(jk.least_cost(costs, switches), costs[:, np.arange(5), paths].sum(-1).min(-1))
    everything = jk.lifted(policies)
    priors = [float(path_prior(path, 3, ALPHA)) for path in everything.indices.tolist()]
    close(np.exp(jk.log_induced_prior(everything, ALPHA)), priors)


def test_ties_survive_rounding():
    policies = jk.PolicyClass([jk.iid([0.1, 0.2, 0.7]), jk.iid([0.7, 0.1, 0.2]), jk.iid([0.2, 0.7, 0.1])])
    for order in itertools.permutations([[0], [1], [2]]):
        assert jk.joint_erm(policies, order * 7).indices == [0]
        assert jk.joint_erm(policies, order * 7, ties="last").indices == [2]


def test_ten_thousand_steps():
    truth, policies = instances.rare_contexts(10_000, 9, math.log(3))
    close(jk.joint_kl(truth, policies), [0, 9999 * math.log(3) / 2 / 10])
    unseen = jk.fixed_share(policies, np.zeros((9, 10_000), dtype=int), 0.25)
    close(jk.joint_kl(truth, unseen), 9999 * (0.75 * math.log(3) - math.log(2)) / 10)


def test_a_probability_that_underflows_still_counts():
    survive = jk.Automaton([[0, 1], [1, 1]])
    table = np.full((2000, 2, 2), 0.5)
    table[-1, 0] = [1, 0]
    assert jk.joint_kl(jk.bernoulli(0.5, 2000), jk.finite_state_policy(survive, table)) == np.inf
    predictor = jk.per_step_posterior(jk.PolicyClass([jk.bernoulli(0), jk.bernoulli(0.5)]), [[0]] * 2000)
    close(jk.joint_kl(jk.bernoulli(1), predictor), 2001 * math.log(2))


def test_a_policy_of_ones_own_over_a_long_horizon():
    class Laplace(jk.Policy):
        def laws(self, sequences):
            counts = np.ones((len(sequences), 2))
            for step in range(self.horizon):
                yield np.log(counts / (step + 2))
                counts[np.arange(len(sequences)), sequences[:, step]] += 1

    truth, rng = Laplace(60, 2), np.random.default_rng(0)
    policies = jk.PolicyClass([jk.bernoulli(0.5, 60), truth])
    assert (jk.joint_erm(policies, truth.sample(20, rng)).indices == 1).all()
    exact = 60 * math.log(2) - sum(math.log(61 * math.comb(60, k)) for k in range(61)) / 61
    assert jk.estimated_kl(truth, policies, 4000, rng) == pytest.approx([exact, 0], rel=0.08)


def test_quantiles_and_tail_chances():
    law = jk.Risk(np.log([0.5, 0.25, 0.25]), np.array([1.0, 3.0, 2.0]))
    assert [law.quantile(delta) for delta in (0.1, 0.3, 0.6)] == [3, 2, 1]
    assert (law.chance_above(2), law.mean) == (0.25, 1.75)


def test_a_grid_covers_an_infinite_class():
    rng = np.random.default_rng(0)
    family = jk.softmax_class(jk.Automaton.last_tokens(1, 3), rng.normal(size=(4, 3, 3, 2)), -1, [1, 0.5])
    cover = family.cover(0.8)
    thetas = rng.uniform(family.low, family.high, (50, 2))
    distances = [jk.log_ratio_distance(family.member(t), cover[family.representative(t, 0.8)]) for t in thetas]
    assert 0.3 < max(distances) <= 0.8


def test_a_one_sided_cover_can_be_far_smaller():
    policies = instances.half_tilts(2, 5.0).policies
    assert len(jk.greedy_cover(policies, math.log(2), two_sided=False)) == 1
    assert len(jk.greedy_cover(policies, math.log(2))) == len(policies) == 7


COINS = jk.PolicyClass([jk.bernoulli(0.25, 2), jk.bernoulli(0.75, 2)])


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: jk.PolicyClass([]), "at least one policy"),
        (lambda: jk.PolicyClass([jk.bernoulli(0.5, 2), jk.bernoulli(0.5, 3)]), "policy 1 has horizon 3"),
        (lambda: jk.PolicyClass([jk.bernoulli(0.5), [0.5, 0.5]]), "policy 1 is a list"),
        (lambda: jk.bernoulli(1.5), "the bias p must lie in [0, 1], not 1.5"),
        (lambda: jk.bernoulli([0.2, 0.3]), "the bias p must lie in [0, 1]"),
        (lambda: jk.iid([math.nan, 1]), "must be non-negative and sum to 1"),
        (lambda: jk.iid([[0.5, 0.5]]), "one list of probabilities"),
        (lambda: jk.PolicyClass(COINS[0]), "the members of a class"),
        (lambda: jk.PrefixPolicy([0.5, 0.5], 2), "needs a function"),
        (lambda: jk.finite_state_policy([[0, 0]], [[0.5, 0.5]], 2), "of type Automaton, not list"),
        (lambda: COINS[0].sample(3, 0), "rng must be of type Generator, not int"),
        *((partial(learner, list(COINS), []), "of type PolicyClass, not list") for learner in ORACLES),
        (lambda: jk.Experiment(jk.joint_erm, COINS[0], COINS[0], 1), "of type PolicyClass"),
        (lambda: jk.Experiment(jk.joint_erm, COINS[0], COINS, 1).exact().quantile(95), "delta must lie in [0, 1]"),
        (lambda: jk.fixed_share(COINS, [], None), "alpha must lie in [0, 1], not None"),
        (lambda: jk.joint_kl([0.5, 0.5], COINS), "the truth must be of type Policy"),
        (lambda: jk.least_cost([1, 2]), "an axis of steps"),
        (lambda: jk.bernoulli(0.5, 0), "the horizon must be an integer of at least 1"),
        (lambda: jk.Automaton([[0, 2], [1, 1]]), "must lie in 0..1"),
        (lambda: jk.finite_state_policy(jk.Automaton([[0, 0]]), [[[0.5, 0.5]], [[0.5, 0.6]]]), "table[1, 0]"),
        (lambda: jk.finite_state_policy(jk.Automaton([[0, 0]]), [[0.5, 0.5]]), "and a horizon"),
        (lambda: jk.PrefixPolicy(lambda prefix: [1, len(prefix)], 2).support(), "after the prefix (0,)"),
        (lambda: jk.joint_erm(COINS, [[0, 1], [1]]), "their lengths differ"),
        (lambda: jk.joint_erm(COINS, [[0, 1, 1]]), "must have 2 tokens"),
        (lambda: jk.joint_erm(COINS, [[0, 1], [-1, 0]]), "data[1, 0] is -1"),
        (lambda: jk.joint_erm(COINS, [[0, 0.5]]), "data[0, 1] is 0.5"),
        (lambda: jk.joint_erm(COINS, [["0", "1"]]), "tokens must be integers"),
        (lambda: jk.joint_erm(COINS, [0, 1]), "a list of sequences"),
        (lambda: jk.joint_erm(COINS, [], ties="random"), '"first" or "last"'),
        (lambda: jk.joint_posterior(COINS, [], prior=[1]), "each of 2 policies"),
        (lambda: jk.fixed_share(COINS, [], 1.5), "alpha must lie in [0, 1]"),
        (lambda: jk.Path(COINS, [0, 2]), "integers in 0..1"),
        (lambda: jk.joint_kl(COINS, COINS), "needs one policy"),
        (lambda: jk.Experiment(jk.joint_erm, COINS[0], COINS, -1), "the sample size n"),
        (lambda: jk.Experiment(jk.averaged_joint_posterior, COINS[0], COINS, 40).exact(), "simulate instead"),
        (lambda: jk.Experiment(jk.joint_erm, COINS[0], COINS, 10**6).exact(), "simulate instead"),
        (lambda: jk.Automaton.last_tokens(10**9), "use a PrefixPolicy"),
        (lambda: jk.ParametricClass(jk.iid, 0, 1, 1).cover(1e-9), "more than 100,000 policies"),
    ],
)
def test_malformed_input(attempt, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        attempt()
