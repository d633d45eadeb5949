"""Properties of the standard facts and of the variance bound, on the log ratios of real policies."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck.spec import Enumeration, Sample
from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl.logspace import Floats, expectation, log_ratio, log_sum
from lemmacheck.spec.joint_kl.statements import paper
from lemmacheck.symbolic.numeric import Law, evaluate

from .strategies import SMALLEST_G, Problem, Softmax, problems, share_rates, softmaxes, steps_of

Values = dict[str, Any]
with_data = st.tuples(problems(samples=3, tokens=3), share_rates)
pairs = problems(horizons=(2, 3), sizes=(1, 1), zeros=True, form="whole prefix")
coarse_pairs = problems(horizons=(2, 2), sizes=(1, 1), zeros=True, form="whole prefix", weights=(1, 9))


@paper.property("chain-rule", instances=st.tuples(problems(samples=3, tokens=3, zeros=True), share_rates), examples=60)
def kl_by_its_definition(instance: tuple[Problem, float]) -> Iterator[Values]:
    problem, alpha = instance
    policies, true_logs = problem.policies, problem.truth.log_probability(problem.sequences)
    for policy in (policies, jk.fixed_share(policies, problem.data, alpha), jk.joint_posterior(policies, problem.data)):
        defined = expectation(true_logs, log_ratio(true_logs, policy.log_probability(problem.sequences)))
        yield {"KL": [defined, jk.joint_kl(problem.truth, policy)], "steps": jk.step_kl(problem.truth, policy).sum(-1)}


@paper.property("sequence-log-ratio", instances=problems(samples=3, tokens=3), examples=60)
def log_ratio_of_a_sequence(problem: Problem) -> Sample:
    weights = jk.joint_posterior(problem.policies, problem.data).weights
    log_mass, ratios = jk.log_ratio_law(problem.truth, problem.policies)
    law = Law({"Y": ratios.ravel()}, np.outer(weights, np.exp(log_mass)).ravel())
    return Sample(problem.sizes | {"mu": weights @ jk.joint_kl(problem.truth, problem.policies)}, law)


@paper.property("step-log-ratio", instances=with_data, examples=60)
def log_ratio_of_a_step(instance: tuple[Problem, float]) -> Sample:
    problem, alpha = instance
    weights = jk.fixed_share(problem.policies, problem.data, alpha).weights.T
    true_steps = problem.truth.log_steps(problem.sequences)
    ratios = true_steps - problem.policies.log_steps(problem.sequences)
    law = Law({"Y": ratios.ravel()}, (weights[..., None] * np.exp(true_steps.sum(0))).ravel() / problem.horizon)
    return Sample(problem.sizes | {"mu": (weights * jk.step_kl(problem.truth, problem.policies)).sum()}, law)


@paper.property("convexity", instances=with_data, examples=60)
def kl_of_mixtures(instance: tuple[Problem, float]) -> Iterator[Values]:
    problem, alpha = instance
    costs = jk.step_kl(problem.truth, problem.policies).T
    for mixture in (
        jk.joint_posterior(problem.policies, problem.data),
        jk.fixed_share(problem.policies, problem.data, alpha),
    ):
        yield {"KL": jk.joint_kl(problem.truth, mixture), "mu": (mixture.weights * costs).sum()}


def all_fits(problem: Problem, n: int) -> tuple[Floats, Floats]:
    """The probability [data set] of every sample of size n, and each policy's mean log ratio [data set, policy]."""
    everyone = jk.PolicyClass([problem.truth, *problem.policies])
    blocks = list(jk.Experiment(jk.joint_erm, problem.truth, everyone, n).data_sets())
    losses = np.concatenate([everyone.losses(data).sum(-2) for _, data in blocks])
    return np.exp(np.concatenate([log_mass for log_mass, _ in blocks])), (losses[:, 1:] - losses[:, :1]) / n


tails = st.tuples(problems(horizons=(1, 2)), st.integers(1, 12), st.sampled_from([0.5, 0.1, 0.01]))


@paper.property("chernoff", instances=st.tuples(tails, steps_of(-2, 2, 8)), examples=60)
def the_policy_that_deviates_most(instance: tuple[tuple[Problem, int, float], float]) -> Enumeration:
    (problem, n, delta), lam = instance
    probs, fits = all_fits(problem, n)
    log_mass, ratios = jk.log_ratio_law(problem.truth, problem.policies)
    worst = (lam * fits - log_sum(log_mass + lam * ratios)).argmax(-1)
    values = {"average": lam * fits[np.arange(len(fits)), worst], "n": n, "k": len(ratios)}
    return Enumeration(
        values | {"L": np.log(len(ratios) / delta)}, probs, Law({"X": lam * ratios[worst]}, np.exp(log_mass))
    )


@paper.property("eq-6-repaired", "eq-6-reversed", instances=tails, examples=20)
def sample_mean_of_a_log_ratio(instance: tuple[Problem, int, float]) -> Iterator[Enumeration]:
    problem, n, delta = instance
    probs, fits = all_fits(problem, n)
    log_mass, ratios = jk.log_ratio_law(problem.truth, problem.policies)
    for fit, ratio in zip(fits.T, ratios, strict=True):
        values = {"fit": fit, "B": ratio.max(), "n": n, "k": 1, "L": np.log(1 / delta)}
        yield Enumeration(values, probs, Law({"Y": ratio}, np.exp(log_mass)))


@paper.property(
    *("bernstein-variance-repaired", "second-moment", "mgf-lower", "mgf-upper"),
    instances=problems(tokens=3),
    examples=60,
)
def moments_of_real_log_ratios(problem: Problem) -> Sample:
    log_mass, ratios = jk.log_ratio_law(problem.truth, problem.policies)
    values = {"B": np.maximum(ratios.max(-1), SMALLEST_G), "lam": np.array([[0.05], [0.3], [1]])}
    values["C"] = evaluate(paper["bernstein-printed-fails"].right, values)  # the sharp constant
    return Sample(values, Law({"Y": ratios}, np.exp(log_mass)))


@paper.property("eq-5-repaired", instances=softmaxes, examples=60)
def a_member_and_its_representative(case: Softmax) -> Iterator[Values]:
    member = case.family.member(np.array([case.theta]))
    pair = jk.PolicyClass([member, case.family.cover(case.radius)[case.family.representative(case.theta, case.radius)]])
    sizes = {"H": member.horizon, "r": case.radius}
    sequences = case.truth.support()
    for means in (
        jk.joint_kl(case.truth, pair),
        case.truth.log_probability(sequences) - pair.log_probability(sequences),
    ):
        yield sizes | {"mu": means[0], "mu_r": means[1]}


@paper.property("hellinger-chain-right", instances=coarse_pairs, examples=4000)
@paper.property("hellinger-chain-left", "hellinger-chain-right-repaired", instances=pairs, examples=60)
def hellinger_distances(problem: Problem) -> Values:
    pair = problem.truth, problem.policies[0]
    return {"H": problem.horizon, "D": jk.squared_hellinger(*pair), "steps": jk.step_hellinger(*pair).sum()}


@paper.property("hellinger-marginals", instances=pairs, examples=60)
def hellinger_prefixes(problem: Problem) -> Sample:
    pair = jk.PolicyClass([problem.truth, problem.policies[0]])
    sequences = jk.bernoulli(1 / 2, problem.horizon).support()
    # Against the uniform law each token doubles the density. Row h describes the prefix before step h + 1.
    densities = np.exp(pair.log_steps(sequences) + np.log(2)).cumprod(-2)[:, :-1]
    affinities = np.exp(pair.along(sequences).mean(0)).sum(-1)[1:]
    atoms = {"P": densities[0].ravel(), "Q": densities[1].ravel(), "R": affinities.ravel()}
    values = hellinger_distances(problem) | {"first": jk.step_hellinger(*pair)[0]}
    return Sample(values, Law(atoms, np.full(affinities.size, 1 / affinities.size)))
