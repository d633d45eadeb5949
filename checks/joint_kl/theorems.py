"""The repaired upper bounds, on the learners: exactly where the data sets can be listed, and by simulation beyond."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from lemmacheck.spec import Enumeration, Sample, Simulation
from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl.derivations import FIXED_SHARE
from lemmacheck.spec.joint_kl.learners import Learner
from lemmacheck.spec.joint_kl.statements import paper
from lemmacheck.symbolic.numeric import Law, evaluate
from lemmacheck.symbolic.syntax.fields import as_term

from .facts import Values
from .strategies import SMALLEST_G, Problem, Setting, Softmax, problems, settings, softmaxes

MOST_DATA_SETS = 600
RUNS = 200
BEST_RATE = as_term(FIXED_SHARE.best_rate)
EXAMPLES = 40
# Close coins bring the bounds near at a small sample size, and distant ones expose a wrong learner at a large one.
CLOSE, DISTANT = (Problem(1, 0, [[[1, 1]]], [[[rival]], [[[1, 1]]]], []) for rival in ([2, 3], [1, 9]))
Outcomes = Enumeration | Simulation


def outcomes(learner: Learner, truth: jk.Policy, policies: jk.PolicyClass, setting: Setting, known: Values) -> Outcomes:
    """The learner's KL on every data set if there are few, and otherwise on simulated ones."""
    experiment = jk.Experiment(learner, truth, policies, setting.n)
    bound = max(jk.log_ratio_bound(truth, policies), SMALLEST_G)
    values = {"H": truth.horizon, "N": len(policies), "G": bound, **asdict(setting), **known}
    if _multisets(truth, setting.n) <= MOST_DATA_SETS:
        risk = experiment.exact()
        return Enumeration(values | {"KL": risk.kl}, np.exp(risk.log_mass))
    return Simulation(values | {"KL": experiment.simulate(RUNS, setting.seed).kl})


def _multisets(truth: jk.Policy, n: int) -> int:
    return math.comb(n + truth.tokens**truth.horizon - 1, n)


def against_paths(learner: Learner, switches: int | None) -> Callable[[tuple[Problem, Setting]], Outcomes]:
    def kl_of_the_learner(instance: tuple[Problem, Setting]) -> Outcomes:
        problem, setting = instance
        least = jk.least_cost(jk.step_kl(problem.truth, problem.policies).T, switches)
        return outcomes(learner, problem.truth, problem.policies, setting, {"mu_star": least})

    return kl_of_the_learner


for id, learner, switches, realizable in [
    ("theorem-3.1-repaired", jk.joint_erm, 0, False),
    ("realizable-erm", jk.joint_erm, 0, True),
    ("remark-joint-posterior-repaired", jk.joint_posterior, 0, False),
    ("per-step-erm", jk.per_step_erm, None, False),
    ("theorem-3.3-repaired", jk.per_step_posterior, None, False),
]:
    instances = st.tuples(problems(horizons=(1, 4), sizes=(2, 4), realizable=realizable), settings)
    pinned = [(CLOSE, Setting(30, 0.25, 4, 0)), (DISTANT, Setting(500, 0.25, 1, 0))]
    paper.property(id, instances=instances, examples=EXAMPLES, pinned=pinned)(against_paths(learner, switches))


def on_a_cover(case: Softmax, setting: Setting, learn_on_cover: bool, learner: Learner) -> Outcomes:
    """A grid four times as fine as the cover, together with the cover, stands for the infinite class."""
    cover = case.family.cover(case.radius)
    fine = jk.PolicyClass([*cover, *case.family.cover(case.radius / 4)])
    known = {"N": len(cover), "r": case.radius, "mu_star": jk.joint_kl(case.truth, fine).min()}
    return outcomes(learner, case.truth, cover if learn_on_cover else fine, setting, known)


# Only a fine cover and a large sample bring these bounds near the approximation error.
FINE_COVER = [(Softmax([[1, 1]], radius=0.01, theta=0, true_theta=3), Setting(10**6, 0.25, 0.1, 0))]
covered = st.tuples(softmaxes, settings)


@paper.property("theorem-A.1-repaired", instances=covered, examples=EXAMPLES, pinned=FINE_COVER)
def erm_on_an_infinite_class(instance: tuple[Softmax, Setting]) -> Outcomes:
    return on_a_cover(*instance, learn_on_cover=False, learner=jk.joint_erm)


@paper.property("theorem-A.2-repaired", instances=covered, examples=EXAMPLES, pinned=FINE_COVER)
def posterior_on_a_cover(instance: tuple[Softmax, Setting]) -> Outcomes:
    return on_a_cover(*instance, learn_on_cover=True, learner=jk.per_step_posterior)


class Comparator(NamedTuple):
    """The best path with at most K switches, the paper's share rate for K, and the values that bounds mention."""

    path: jk.Path
    alpha: float
    values: Values

    @classmethod
    def best(cls, problem: Problem, switches: int) -> Comparator:
        most = min(switches, problem.horizon - 1)
        paths = jk.lifted(problem.policies, most)
        kl = jk.joint_kl(problem.truth, paths)
        path = jk.Path(problem.policies, paths.indices[kl.argmin()])
        alpha = float(evaluate(BEST_RATE, {"H": problem.horizon, "K": most})) if most else 0.0
        sizes = {"H": problem.horizon, "N": len(problem.policies), "K": most, "s": path.switches}
        return cls(path, alpha, sizes | {"mu_star": kl.min()})


@paper.property(
    "theorem-A.3-algorithm-3",
    instances=st.tuples(problems(horizons=(2, 5), sizes=(2, 3)), settings, st.integers(1, 4)),
    examples=EXAMPLES,
)
def kl_of_fixed_share(instance: tuple[Problem, Setting, int]) -> Outcomes:
    problem, setting, switches = instance
    best = Comparator.best(problem, switches)
    return outcomes(partial(jk.fixed_share, alpha=best.alpha), problem.truth, problem.policies, setting, best.values)


small_realizable = st.tuples(problems(horizons=(1, 2), sizes=(2, 4), realizable=True), st.integers(1, 500))


@paper.property(
    "realizable-erm-risk",
    "realizable-erm-two-sided",
    instances=small_realizable,
    examples=EXAMPLES,
    pinned=[(CLOSE, 50)],
)
def exact_risk_of_erm(instance: tuple[Problem, int]) -> Values:
    problem, n = instance
    while _multisets(problem.truth, n) > MOST_DATA_SETS:
        n //= 2
    between_members = max(jk.log_ratio_bound(member, problem.policies) for member in problem.policies)
    risk = jk.Experiment(jk.joint_erm, problem.truth, problem.policies, n).exact().mean
    return problem.sizes | {"G": max(between_members, SMALLEST_G), "n": n, "risk": risk}


def listable(problem: Problem, n: int) -> int:
    """The largest sample size up to n for which one more sequence still leaves few ordered data sets."""
    return max(size for size in range(n + 1) if len(problem.sequences) ** (size + 1) <= MOST_DATA_SETS)


def averaged_risk(learner: Learner, problem: Problem, n: int) -> Values:
    return {"n": n, "risk": jk.Experiment(learner, problem.truth, problem.policies, n).exact().mean}


averaging = st.tuples(problems(sizes=(2, 3), zeros=True), st.integers(0, 8), st.integers(1, 2))


@paper.property("averaged-joint-posterior", instances=averaging, examples=60)
def risk_of_the_averaged_joint_posterior(instance: tuple[Problem, int, int]) -> Values:
    problem, n, _ = instance
    return Comparator.best(problem, 0).values | averaged_risk(
        jk.averaged_joint_posterior, problem, listable(problem, n)
    )


@paper.property("averaged-per-step-posterior", instances=averaging, examples=60)
def risk_of_the_averaged_per_step_posterior(instance: tuple[Problem, int, int]) -> Values:
    problem, n, _ = instance
    best = Comparator.best(problem, problem.horizon)
    return best.values | averaged_risk(jk.averaged_per_step_posterior, problem, listable(problem, n))


@paper.property("theorem-A.3-repaired", instances=averaging, examples=60)
def risk_of_the_averaged_switching_posterior(instance: tuple[Problem, int, int]) -> Values:
    problem, n, switches = instance
    best = Comparator.best(problem, switches)
    learner = partial(jk.averaged_switching_posterior, alpha=best.alpha)
    return best.values | averaged_risk(learner, problem, listable(problem, n))


@paper.property(
    *("mixture-regret", "online-to-batch"),
    instances=st.tuples(problems(sizes=(2, 3)), st.integers(0, 3), st.integers(1, 2)),
    examples=15,
    pinned=[(Problem(2, 0, [[[1, 9]], [[9, 1]]], [[[[1, 99]]], [[[99, 1]]]], []), 3, 1)],  # the truth switches
)
def regret_of_predicting_in_turn(instance: tuple[Problem, int, int]) -> Iterator[Sample]:
    problem, n, switches = instance
    n, sequences = listable(problem, n), problem.sequences
    picks = np.indices((len(sequences),) * (n + 1)).reshape(n + 1, -1).T
    probs = np.exp(problem.truth.log_probability(sequences)[picks].sum(-1))
    fixed, free, few = (Comparator.best(problem, most) for most in (0, problem.horizon, switches))
    final_paths, averaged_paths = (
        partial(learner, alpha=few.alpha) for learner in (jk.switching_posterior, jk.averaged_switching_posterior)
    )
    cases: list[tuple[Learner, Learner, Comparator, float]] = [
        (jk.joint_posterior, jk.averaged_joint_posterior, fixed, 0.0),
        (jk.per_step_posterior, jk.averaged_per_step_posterior, free, 1.0),
        (final_paths, averaged_paths, few, few.alpha),
    ]
    for final, averaged, best, alpha in cases:
        regret = best.path.log_probability(sequences)[picks].sum(-1)
        for seen in range(n + 1):
            predicted = final(problem.policies, sequences[picks[:, :seen]]).log_probability(sequences)
            regret -= predicted[np.arange(len(picks)), picks[:, seen]]
        values = best.values | averaged_risk(averaged, problem, n) | {"cost": -jk.log_induced_prior(best.path, alpha)}
        yield Sample(values, Law({"R": regret}, probs))
