"""Properties of the learners on their own data, which hold for every data set."""

from collections.abc import Iterator

import numpy as np

from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl.logspace import Floats
from lemmacheck.spec.joint_kl.statements import paper

from .facts import Values, with_data
from .strategies import Problem, Switching, problems, switchings


def fit(problem: Problem, policy: jk.Policy) -> Floats:
    """The sample mean of the log ratio of the truth to the policy."""
    return (problem.truth.log_probability(problem.data) - policy.log_probability(problem.data)).mean(-1)


@paper.property("eq-2", instances=problems(samples=4, tokens=3), examples=60)
def erm_against_every_rival(problem: Problem) -> Iterator[Values]:
    for learner, rivals in [(jk.joint_erm, problem.policies), (jk.per_step_erm, jk.lifted(problem.policies))]:
        yield {"fit": fit(problem, learner(problem.policies, problem.data)), "fit_star": fit(problem, rivals)}


@paper.property("posterior-fit", instances=with_data, examples=60)
def posteriors_against_every_path(instance: tuple[Problem, float]) -> Iterator[Values]:
    problem, alpha = instance
    policies, data = problem.policies, np.array(problem.data)
    step_fits = (problem.truth.log_steps(data) - policies.log_steps(data)).mean(-1).T
    paths = jk.lifted(policies)
    rivals = {"fit_star": fit(problem, paths), "n": len(data)}
    for posterior, rate in [
        (jk.joint_posterior(policies, data), 0.0),
        (jk.per_step_posterior(policies, data), 1.0),
        (jk.fixed_share(policies, data, alpha), alpha),
    ]:
        yield rivals | {"fit": (posterior.weights * step_fits).sum(), "cost": -jk.log_induced_prior(paths, rate)}


@paper.property("eq-15", instances=problems(samples=5, tokens=3, zeros=True), examples=60)
def losses_at_each_step(problem: Problem) -> Values:
    data = np.array(problem.data)
    predictor = jk.per_step_posterior(problem.policies, data)
    return {
        "loss": -predictor.log_steps(data).sum(-1),
        "loss_pi": -problem.policies.log_steps(data).sum(-1),
        "N": len(problem.policies),
    }


@paper.property("eq-16", instances=problems(samples=5, tokens=3), examples=60)
def fit_of_the_per_step_posterior(problem: Problem) -> Values:
    predictor = jk.per_step_posterior(problem.policies, problem.data)
    fits = {"fit": fit(problem, predictor), "fit_r": fit(problem, jk.lifted(problem.policies))}
    return problem.sizes | fits | {"n": len(problem.data)}


# A learner that shares too little weight pays for every step after this switch.
ONE_CLEAR_SWITCH = Switching(
    Problem(6, 0, [[[1, 1]]], [[[[1, 99]]], [[[99, 1]]]], [[1, 1, 1, 0, 0, 0]]), [0, 0, 0, 1, 1, 1], 1 / 5
)


@paper.property("eq-18", instances=switchings(), examples=2000)
@paper.property("eq-18-repaired", "eq-19-repaired", instances=switchings(), examples=100, pinned=[ONE_CLEAR_SWITCH])
def fixed_share_against_a_path(case: Switching) -> Values:
    problem, path = case.problem, jk.Path(case.problem.policies, case.path)
    predictor = jk.fixed_share(problem.policies, problem.data, case.alpha)
    everyone = {"loss": predictor, "loss_pi": path, "loss_star": problem.truth}
    losses = {name: -policy.log_probability(problem.data).sum() for name, policy in everyone.items()}
    sizes = {"H": problem.horizon, "N": len(problem.policies), "n": len(problem.data), "K": path.switches}
    return losses | sizes | {"alpha": case.alpha}
