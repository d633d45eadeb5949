"""Planted faults in the learners and in the bounds. The paper's properties must catch each one."""

from dataclasses import replace

import hypothesis
import numpy as np
import pytest

from lemmacheck.checks import joint_kl, properties
from lemmacheck.spec.joint_kl import automata, covers, divergences, learners, predictors
from lemmacheck.symbolic.syntax.plain import read_term


def late_states(walk):
    return lambda self, sequences: (
        np.roll(walk(self, sequences), 1, axis=0) * (np.arange(sequences.shape[1]) > 0)[:, None]
    )


def peeking(running_sums):
    return lambda terms, axis: running_sums(terms, axis).take([-1], axis)


# Each fault is an attribute, a function from its right value to a wrong one, and the statement that must notice.
CODE_FAULTS = {
    "ERM maximises the loss": (learners, "_argmin", lambda _: lambda losses, ties: losses.argmax(-1), "eq-2"),
    "ERM ignores the data": (
        learners,
        "_argmin",
        lambda argmin: lambda losses, ties: argmin(0 * losses, ties),
        "theorem-3.1-repaired",
    ),
    "ERM on an infinite class ignores the data": (
        learners,
        "_argmin",
        lambda argmin: lambda losses, ties: argmin(0 * losses, ties),
        "theorem-A.1-repaired",
    ),
    "wrong sign in the posterior": (
        learners,
        "bayes_update",
        lambda update: lambda prior, likelihood: update(prior, -likelihood),
        "theorem-3.3-repaired",
    ),
    "the posterior on a cover ignores the data": (
        learners,
        "bayes_update",
        lambda update: lambda prior, likelihood: update(prior, 0 * likelihood),
        "theorem-A.2-repaired",
    ),
    "dropped normaliser": (learners, "bayes_update", lambda _: np.add, "eq-15"),
    "the posterior learns ten times too slowly": (
        learners,
        "bayes_update",
        lambda update: lambda prior, likelihood: update(prior, likelihood / 10),
        "posterior-fit",
    ),
    "prefix off by one": (automata.Automaton, "walk", late_states, "chain-rule"),
    "Fixed-Share never shares": (learners, "share", lambda _: lambda weights, alpha: weights, "eq-18-repaired"),
    "share rate reversed in the path mixture": (
        predictors,
        "share",
        lambda share: lambda weights, alpha, axis=-1: share(weights, 1 - alpha, axis),
        "mixture-regret",
    ),
    "the average keeps only the last posterior": (learners, "running_sums", peeking, "online-to-batch"),
    "the mean posterior favours the worst policy": (
        learners,
        "mean_posterior",
        lambda mean: lambda prior, likelihoods, axis: mean(prior, -likelihoods, axis),
        "online-to-batch",
    ),
    "the joint mixture ignores the prefix": (
        predictors,
        "bayes_update",
        lambda _: lambda belief, likelihood, axis: belief + 0 * np.isfinite(likelihood),
        "chain-rule",
    ),
    "KL with its arguments swapped": (divergences, "_kl", lambda kl: lambda p, q: kl(q, p), "sequence-log-ratio"),
    "a cover that is too coarse": (
        covers.ParametricClass,
        "_grid",
        lambda grid: lambda self, radius: grid(self, 3 * radius),
        "eq-5-repaired",
    ),
}

BOUND_FAULTS = {
    "halved Bernstein constant": ("bernstein-variance-repaired", "bound/2"),
    "the printed Bernstein constant": ("second-moment", "(2 + B^2/3)*E[Y]"),
    "wrong sign in the Hadamard identity": ("hadamard-kl-uniform", "eps*tanh(eps) + log(cosh(eps))"),
    "no union bound": ("chernoff", "log(E[exp(X)]) + (L - log(k) - 1)/n"),
    "no model count": ("eq-15", "loss_pi"),
    "halved model count": ("averaged-joint-posterior", "mu_star + log(N)/(2*(n + 1))"),
    "no factor H for the per-step average": ("averaged-per-step-posterior", "mu_star + log(N)/(n + 1)"),
    "switches for free": ("theorem-A.3-repaired", "mu_star + log(N)/(n + 1)"),
    "doubled lower bound": ("theorem-3.2-repaired", "2*bound"),
    "a rate of 1/n^2": ("theorem-3.1-repaired", "(1 + eps)*mu_star + (bound - (1 + eps)*mu_star)/n^2"),
}


@pytest.fixture(autouse=True)
def no_shrinking(monkeypatch):
    phases = set(properties._SETTINGS.phases) - {hypothesis.Phase.shrink}
    monkeypatch.setattr(properties, "_SETTINGS", hypothesis.settings(properties._SETTINGS, phases=phases))


def failure(statement):
    return properties.run_property(statement, statement.properties[0]).failure


@pytest.mark.parametrize("fault", CODE_FAULTS)
def test_a_fault_in_the_code_is_caught(fault, monkeypatch):
    owner, name, spoil, id = CODE_FAULTS[fault]
    monkeypatch.setattr(owner, name, spoil(getattr(owner, name)))
    assert "the bound fails" in failure(joint_kl.paper[id])


@pytest.mark.parametrize("fault", BOUND_FAULTS)
def test_a_fault_in_a_bound_is_caught(fault):
    id, wrong = BOUND_FAULTS[fault]
    (claim,) = joint_kl.paper[id].claims
    goal = replace(claim.goal, right=read_term(wrong).substitute({"bound": claim.goal.right}))
    assert "the bound fails" in failure(replace(joint_kl.paper[id], claims=(claim.with_goal(goal),)))
