"""The properties have teeth: each planted fault, in a learner or in a bound, makes one of them fail."""

from dataclasses import replace

import numpy as np
import pytest

from lemmacheck.checks import e2d as checks
from lemmacheck.checks.properties import run_property
from lemmacheck.spec import e2d
from lemmacheck.spec.e2d import algorithms, coefficients, divergences, estimators
from lemmacheck.spec.e2d.estimators import BellmanTwoTimescale, ExponentialWeights, TwoTimescale
from lemmacheck.symbolic.syntax.plain import read_relation


def assert_caught(statement):
    """Caught means that the kernel confirmed a miss, and not that something crashed."""
    trials = (run_property(statement, property, seed=0) for property in statement.properties)
    assert any(trial.refutation and trial.refutation.verdict == "refuted" for trial in trials)


def changed(owner, name, change):
    """A replacement for a function or a method, which is given the original first."""
    original = getattr(owner, name)
    return owner, name, lambda *arguments, **keywords: change(original, *arguments, **keywords)


def unnormalised(_, self, losses):
    return ExponentialWeights(self.log_weights - self.eta * self.convert(losses), self.eta)


def frozen_inner(update, self, *outcome):
    updated = update(self, *outcome)
    frozen = np.broadcast_to(self.inner.log_weights, updated.inner.log_weights.shape)
    return replace(updated, inner=replace(self.inner, log_weights=frozen))


def first_episode_only(read, self, batch):
    return read(self, e2d.Episodes(*(table[[0] * len(table)] for table in vars(batch).values())))


def first_layer_only(average, self, layer, *arguments):
    return average(self, layer, *arguments) * (layer == 0)


LEARNER_FAULTS = {
    "the weights climb the loss": ("eq-18", changed(ExponentialWeights, "updated", lambda f, s, x: f(s, -np.array(x)))),
    "the normaliser is dropped": ("eq-23-repaired", changed(ExponentialWeights, "updated", unnormalised)),
    "optimistic E2D plays the plain DEC's minimiser": (
        "theorem-2.1",
        (algorithms, "optimistic_payoff", coefficients.randomized_payoff),
    ),
    "E2D samples from the posterior": (
        "theorem-1.1",
        (algorithms, "minimax_rule", lambda *_: algorithms.sampling_rule),
    ),
    "batching ignores gamma": (
        "theorem-B.1",
        changed(algorithms, "minimax_rule", lambda f, payoff, _: f(payoff, 1e-3)),
    ),
    "the payoff rewards information": (
        "proposition-2.2-on-policy",
        changed(coefficients, "_penalised", lambda f, gaps, gamma, information: f(gaps, -gamma, information)),
    ),
    "Hellinger distance has a factor 1/2": (
        "hellinger-distance",
        changed(divergences.Hellinger, "_from_roots", lambda f, *arguments: f(*arguments) / 2),
    ),
    "the bilinear divergence stops after one layer": (
        "section-3-lipschitz-repaired",
        changed(divergences.Bilinear, "_layer_average", first_layer_only),
    ),
    "the flip swaps nothing": ("eq-34", (divergences.Tabulated, "flipped", lambda self: self)),
    "Algorithm 6 gets a fresh policy in each episode": (
        "batch-means",
        changed(e2d, "optimistic_e2d", lambda f, *a, **k: f(*a, **k, sampler=e2d.fresh_draws)),
    ),
    "Algorithm 6 squares each residual": (
        "hoeffding-batches",
        changed(estimators, "discrepancies", lambda f, *arguments: abs(f(*arguments))),
    ),
    "Algorithm 6 is pessimistic": ("eq-25", changed(estimators, "predicted_values", lambda f, *a: -f(*a))),
    "Algorithm 5 drops the inner correction": (
        "eq-23-repaired",
        (TwoTimescale, "losses", lambda self, errors: errors.diagonal(axis1=-2, axis2=-1)),
    ),
    "Algorithm 5 never updates q": ("lemma-C.11-repaired", changed(TwoTimescale, "updated", frozen_inner)),
    "Algorithm 5 has the wrong sign on l_3": (
        "eq-23-repaired",
        changed(TwoTimescale, "updated", lambda f, self, first, second, third: f(self, first, second, -third)),
    ),
    "Algorithm 4 reads one episode for all layers": (
        "bellman-reduction",
        changed(BellmanTwoTimescale, "outcomes", first_episode_only),
    ),
    "Algorithm 4 takes targets from its own layer": (
        "bellman-reduction",
        changed(estimators, "bellman_targets", lambda f, q, layer, z: f(np.roll(q, 1, axis=1), layer, z)),
    ),
}
BOUND_FAULTS = {
    "theorem-B.1": "Reg <= odec*T + gamma*OptEst",
    "decoupling": "Gap <= H*d/(4*eta) + eta*Cross/2",
    "proposition-2.2-on-policy": "odec <= H*d/(8*gamma)",
    "eq-33": "odec <= flipped - L^2/(2*gamma)",
    "proposition-3.2": "dec <= rdec/2",
    "eq-18": "T*E[X] - best <= eta*T*E[X^2]/2",
    "lemma-C.6": "M <= exp(-c*(1 - c)*u)",
    "lemma-C.7": "D2 <= 13*u/10",
    "lemma-C.8": "Eg <= Z",
    "lemma-C.17": "Growth <= 16*eta*Zr",
    "direct-plain": "9*A0/2 + 12*beta*I0 <= 3*log(G)/eta + 6*beta^2*T + 48*log(1/delta)",
}


@pytest.mark.parametrize("fault", LEARNER_FAULTS)
def test_a_faulty_learner_is_caught(fault, monkeypatch):
    id, patch = LEARNER_FAULTS[fault]
    monkeypatch.setattr(*patch)
    assert_caught(checks.paper[id])


@pytest.mark.parametrize("id", BOUND_FAULTS)
def test_a_wrong_bound_is_caught(id):
    statement = checks.paper[id]
    assert_caught(replace(statement, claims=(statement.claims[0].with_goal(read_relation(BOUND_FAULTS[id])),)))
