"""The learners' excess KL beside the printed and the repaired bounds, which are the statements' own terms."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from lemmacheck.spec import Curve, Plot
from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl import instances
from lemmacheck.spec.joint_kl.learners import Learner
from lemmacheck.spec.joint_kl.statements import paper
from lemmacheck.symbolic.kernel.terms import Term
from lemmacheck.symbolic.numeric import evaluate

from .hard_instances import erm_last

AXES = {"H": ("horizon H", [2, 4, 8, 16, 32, 64, 128]), "n": ("sample size n", [2, 4, 8, 16, 32, 64, 128])}
FIXED = {"H": 16, "n": 8, "N": 2, "m": 1, "G": 1, "K": 1, "s": 0, "mu_star": 0, "delta": 1 / 4, "eps": 1, "logs": 1}
RUNS = 200
SAMPLED_RUNS, SAMPLED_SEQUENCES = 24, 300  # for the mixture over paths, whose KL has no recursion


def with_one_switch(learner: Callable[..., jk.Policy]) -> Callable[[int], Learner]:
    return lambda horizon: partial(learner, alpha=1 / (horizon - 1))


def always(learner: Learner) -> Callable[[int], Learner]:
    return lambda horizon: learner


def excess(learner: Learner, horizon: int, n: int, mean: bool) -> float:
    sampled = getattr(learner, "func", None) is jk.averaged_switching_posterior
    truth, policies = instances.rare_contexts(horizon, n, FIXED["G"])
    risk = jk.Experiment(learner, truth, policies, n, SAMPLED_SEQUENCES if sampled else None).simulate(
        SAMPLED_RUNS if sampled else RUNS
    )
    return risk.mean if mean else risk.quantile(FIXED["delta"])


def compare(
    id: str, title: str, learners: Mapping[str, Callable[[int], Learner]], bounds: Mapping[str, Term], mean: bool
) -> None:
    """Attach two plots to a statement: against the horizon, and against the sample size."""

    def draw(variable: str) -> Plot:
        label, grid = AXES[variable]
        sizes = [(int(point["H"]), int(point["n"])) for point in (FIXED | {variable: x} for x in grid)]
        curves = [
            Curve(name, grid, [excess(make(horizon), horizon, n, mean) for horizon, n in sizes])
            for name, make in learners.items()
        ]
        values = FIXED | {variable: np.array(grid)}
        values["cost"] = evaluate(paper["fixed-share-prior"].right, values)
        for name, term in bounds.items():
            curves.append(Curve(name, grid, np.broadcast_to(evaluate(term, values), len(grid)), dashed=True))
        other = "n" if variable == "H" else "H"
        caption = (
            f"The class is the rare-context pair, with `G == 1` and `{other} == {FIXED[other]}`. Ties go to the wrong "
            "policy. Hidden constants and logarithms are set to 1, with `eps == 1` and `delta == 1/4`."
        )
        measure = "mean excess KL" if mean else "excess KL, 75% quantile"
        return Plot(f"{title} against {variable}", label, measure, curves, log_x=True, log_y=True, caption=caption)

    for variable in AXES:
        paper.plot(id)(partial(draw, variable))


compare(
    "theorem-3.1",
    "ERM",
    {"joint ERM": always(erm_last), "per-step ERM": always(partial(jk.per_step_erm, ties="last"))},
    {
        "printed bound": paper["theorem-3.1"].right,
        "repaired bound": paper["theorem-3.1-repaired"].right,
        "bound for per-step ERM": paper["per-step-erm"].right,
    },
    mean=False,
)
compare(
    "theorem-3.2",
    "Lower bounds",
    {"joint ERM": always(erm_last)},
    {
        "printed lower bound, c = 1/64": paper["theorem-3.2-short-horizon"].right,
        "repaired lower bound": paper["theorem-3.2-repaired"].right,
        "upper bound for ERM": paper["realizable-erm-risk"].right,
    },
    mean=True,
)
compare(
    "theorem-3.3",
    "Final posteriors",
    {"per-step posterior": always(jk.per_step_posterior), "joint posterior": always(jk.joint_posterior)},
    {"printed bound": paper["theorem-3.3"].right, "repaired bound": paper["theorem-3.3-repaired"].right},
    mean=False,
)
compare(
    "averaged-joint-posterior",
    "Averaged posteriors",
    {"per-step": always(jk.averaged_per_step_posterior), "joint": always(jk.averaged_joint_posterior)},
    {
        "bound, per-step": paper["averaged-per-step-posterior"].right,
        "bound, joint": paper["averaged-joint-posterior"].right,
    },
    mean=True,
)
compare(
    "theorem-A.3",
    "Learners for one switch",
    {
        "Fixed-Share": with_one_switch(jk.fixed_share),
        "averaged mixture over paths": with_one_switch(jk.averaged_switching_posterior),
    },
    {
        "printed bound": paper["theorem-A.3"].right,
        "repaired bound, Fixed-Share": paper["theorem-A.3-algorithm-3"].right,
        "repaired bound, averaged mixture": paper["theorem-A.3-repaired"].right,
    },
    mean=True,
)


@paper.plot("bernstein-variance")
def bernstein_constants() -> Plot:
    grid = np.linspace(0.01, 4, 200)
    printed, sharp = paper["bernstein-printed-fails"].left, paper["bernstein-printed-fails"].right
    terms = {"sharp": sharp, "printed": printed, "linear bound": paper["bernstein-linear"].right}
    curves = [Curve(name, grid, evaluate(term, {"B": grid}), dashed=name != "sharp") for name, term in terms.items()]
    caption = "The printed constant is too small until it crosses the sharp one, and needlessly large after that."
    return Plot("The Bernstein constant", "range B", "bound on Var Y / E Y", curves, caption=caption)
