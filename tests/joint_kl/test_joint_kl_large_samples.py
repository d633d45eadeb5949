"""Failures that need large samples or binomial sums, and so are measured here and not given to the kernel."""

import math
from functools import partial

import numpy as np
import pytest
from scipy.stats import binom

from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl import instances, statements
from lemmacheck.symbolic.numeric import Law, evaluate


def right(id, **values):
    return evaluate(statements.paper[id].right, values)


def excess(learner, instance, n):
    risk = jk.Experiment(learner, *instance, n).exact()
    return jk.Risk(risk.log_mass, risk.kl - jk.joint_kl(*instance).min())


def test_eq_6_fails_through_its_variance_even_with_two_sided_log_ratios():
    n, delta, ones = 10**7, math.exp(-100), np.arange(190_000, 200_000)
    fit = (ones * math.log(2) + (n - ones) * math.log(98 / 99)) / n
    mu = jk.joint_kl(jk.bernoulli(1 / 50), jk.bernoulli(1 / 100))
    failing = ones[mu > right("eq-6", fit=fit, mu=mu, H=1, G=math.log(2), n=n, delta=delta)]
    assert binom.cdf(failing.max(), n, 1 / 50) / delta == pytest.approx(80.6, abs=0.05)


@pytest.mark.parametrize("bound", [0.01, 0.5, 2, 5, 30])
def test_the_third_moment_bound_fails_for_small_and_large_ranges(bound):
    p = 1e-6
    law = Law({"Y": [bound, math.log1p(-p) - math.log1p(-p * math.exp(-bound))]}, [p, 1 - p])
    printed, repaired = statements.paper["third-moment"], statements.paper["third-moment-repaired"]
    third, low, high = (evaluate(term, {"B": bound}, law) for term in (printed.left, printed.right, repaired.right))
    assert low < third == pytest.approx(high, rel=1e-4)


def test_theorem_3_3_fails_without_zero_probabilities():
    ratios = []
    for n in (10**4, 16 * 10**4):
        bound = n**-0.5
        risk = excess(jk.per_step_posterior, instances.two_coins(bound, instances.logistic(bound)), n)
        ratios.append(risk.quantile(0.3) / right("theorem-3.3", mu_star=0, logs=1, H=1, G=bound, N=2, delta=0.3, n=n))
    assert ratios[0] > 6
    assert ratios[1] / ratios[0] == pytest.approx(4, rel=0.05)


@pytest.mark.parametrize(("n", "scaled"), [(100, 0.0479), (1600, 0.0448), (10_000, 0.0446)])
def test_the_final_posterior_has_a_slow_rate(n, scaled):
    risk = excess(jk.joint_posterior, instances.two_coins(math.log(3), 1 / 2 + 5 / (8 * n**0.5)), n)
    assert risk.mean * n**0.5 == pytest.approx(scaled, abs=1e-4)


@pytest.mark.parametrize(("n", "scaled"), [(25, 0.0132), (400, 0.0138), (10_000, 0.0133)])
def test_the_printed_instance_of_proposition_1_has_a_fast_rate(n, scaled):
    instance = instances.two_coins(0.2 / n**0.5, instances.logistic(0.3 / n**0.5))
    risk = excess(partial(jk.joint_erm, ties="last"), instance, n)
    assert risk.mean * n == pytest.approx(scaled, abs=1e-4)


def test_the_best_selector_beats_the_printed_lower_bound():
    policies = instances.tilted_class(instances.sylvester(3)[1:5], 2 * math.sqrt(math.log(4) / 6))
    error = instances.identification(policies, 6)[1]
    assert error == pytest.approx(0.173, abs=1e-3)
    assert error * jk.joint_kl(policies[0], policies[1]) < right("theorem-3.2-short-horizon", H=8, G=1, N=4, n=6)


def test_erm_beats_the_printed_lower_bound_from_horizon_223():
    sizes = {"H": np.array([222, 223]), "G": 1, "N": 4, "n": 1}
    beaten = right("realizable-erm-risk", **sizes) < right("theorem-3.2-short-horizon", **sizes)
    assert beaten.tolist() == [False, True]
