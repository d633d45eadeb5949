"""The learners' excess KL beside the printed and the repaired bounds, which are the statements' own terms."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from lemmacheck.spec import Curve, Plot
from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl import instances
from lemmacheck.spec.joint_kl.statements import paper
from lemmacheck.symbolic.numeric import evaluate

from .facts import Values
from .hard_instances import erm_last

Learner = Callable[..., jk.Policy]
LABELS = {"H": "horizon H", "n": "sample size n"}
FIXED: Values = {"H": 16, "n": 8, "N": 2, "m": 1, "G": 1, "K": 1, "mu_star": 0, "delta": 1 / 4, "eps": 1, "logs": 1}
RUNS = 200
SAMPLED_RUNS, SAMPLED_SEQUENCES = 48, 300  # for the mixture over paths, whose KL has no recursion


def with_one_switch(learner: Learner, horizon: int) -> Learner:
    """Give the paper's share rate for K = 1 to the learners that take one."""
    shares = learner in (jk.fixed_share, jk.averaged_switching_posterior)
    return partial(learner, alpha=1 / (horizon - 1)) if shares else learner


@dataclass(frozen=True)
class Comparison:
    """Learners on the rare-context pair, and the ids of statements that bound their mean or else their quantile."""

    title: str
    learners: Mapping[str, Learner]
    bounds: Mapping[str, str]
    mean: bool
    finding: str
    longest_horizon: int = 128

    def excess(self, learner: Learner, sizes: Values) -> float:
        sampled = learner is jk.averaged_switching_posterior
        instance = instances.rare_contexts(sizes["H"], sizes["n"], sizes["G"])
        experiment = jk.Experiment(
            with_one_switch(learner, sizes["H"]), *instance, sizes["n"], SAMPLED_SEQUENCES if sampled else None
        )
        risk = experiment.simulate(SAMPLED_RUNS if sampled else RUNS)
        return risk.mean if self.mean else risk.quantile(sizes["delta"])

    def against(self, variable: str) -> Plot:
        grid = np.geomspace(2, self.longest_horizon if variable == "H" else 128, 7).round().astype(int)
        curves = [
            Curve(name, grid, [self.excess(learner, FIXED | {variable: x}) for x in grid.tolist()])
            for name, learner in self.learners.items()
        ]
        values = FIXED | {variable: grid}
        values["cost"] = evaluate(paper["fixed-share-prior"].right, values)
        curves += [
            Curve(name, grid, evaluate(paper[id].right, values), dashed=True) for name, id in self.bounds.items()
        ]
        other = "n" if variable == "H" else "H"
        caption = f"The rare-context pair with `G == 1` and `{other} == {FIXED[other]}`. "
        if not self.mean:
            caption += "The bounds have `eps == 1` and `delta == 1/4`, with hidden factors set to 1. "
        caption += (
            self.finding if variable == "H" else "Every curve falls as `1/n`, as the context gets rarer with `n`."
        )
        measure = "mean excess KL" if self.mean else "excess KL, 75% quantile"
        return Plot(f"{self.title}, against {variable}", LABELS[variable], measure, curves, True, True, caption)


COMPARISONS = {
    "theorem-3.1": Comparison(
        "ERM",
        {"joint ERM": erm_last, "per-step ERM": partial(jk.per_step_erm, ties="last")},
        {"printed bound": "theorem-3.1", "repaired bound": "theorem-3.1-repaired", "per-step bound": "per-step-erm"},
        mean=False,
        finding="The two learners coincide, as both break ties towards the wrong policy. They grow linearly, like the "
        "repaired bound, while the printed one is quadratic.",
        longest_horizon=1024,
    ),
    "theorem-3.2": Comparison(
        "Lower bounds",
        {"joint ERM": erm_last},
        {
            "printed lower bound, c = 1/64": "theorem-3.2-short-horizon",
            "repaired lower bound": "theorem-3.2-repaired",
            "upper bound for ERM": "realizable-erm-risk",
        },
        mean=True,
        finding="The printed lower bound passes an upper bound that holds for every class.",
        longest_horizon=2048,
    ),
    "theorem-3.3": Comparison(
        "Final posteriors",
        {"per-step posterior": jk.per_step_posterior, "joint posterior": jk.joint_posterior},
        {
            "printed bound": "theorem-3.3",
            "repaired bound, per-step": "theorem-3.3-repaired",
            "repaired bound, joint": "remark-joint-posterior-repaired",
        },
        mean=False,
        finding="At this `G` the printed bound holds. The joint posterior levels off, as it learns from the prefix.",
    ),
    "theorem-A.3": Comparison(
        "Fixed-Share with K = 1",
        {"Fixed-Share": jk.fixed_share},
        {"printed bound": "theorem-A.3", "repaired bound": "theorem-A.3-algorithm-3"},
        mean=False,
        finding="Fixed-Share grows linearly, and passes the printed bound, which grows with the logarithm.",
        longest_horizon=2048,
    ),
    "theorem-A.3-repaired": Comparison(
        "Averaged posteriors",
        {
            "per-step": jk.averaged_per_step_posterior,
            "joint": jk.averaged_joint_posterior,
            "over paths, K = 1": jk.averaged_switching_posterior,
        },
        {
            "bound, per-step": "averaged-per-step-posterior",
            "bound, joint": "averaged-joint-posterior",
            "bound, over paths": "theorem-A.3-repaired",
        },
        mean=True,
        finding="The two mixtures that condition on the prefix do not pay the factor `H`. The KL of the one over "
        "paths is estimated from sampled sequences.",
    ),
}
for id, comparison in COMPARISONS.items():
    for variable in LABELS:
        paper.plot(id)(partial(comparison.against, variable))


@paper.plot("theorem-3.3")
def small_log_ratios() -> Plot:
    sizes = 4 ** np.arange(7)
    kl = []
    for n in sizes.tolist():
        instance = instances.sure_and_nearly_sure(1 / n)
        kl.append(jk.Experiment(jk.per_step_posterior, *instance, n).exact().mean)
    values = FIXED | {"H": 1, "n": sizes, "G": 1 / sizes}
    bounds = {"printed bound": "theorem-3.3", "repaired bound": "theorem-3.3-repaired"}
    curves = [Curve(name, 1 / sizes, evaluate(paper[id].right, values), dashed=True) for name, id in bounds.items()]
    caption = "The counterexample, with `n == 1/G`. As `G` falls, the printed bound drops below the learner's sure KL."
    measured = Curve("per-step posterior", 1 / sizes, kl)
    return Plot("The per-step posterior, against G", "bound G", "excess KL", [measured, *curves], True, True, caption)


@paper.plot("bernstein-variance")
def bernstein_constants() -> Plot:
    grid = np.linspace(0.01, 4, 200)
    printed, sharp = paper["bernstein-printed-fails"].left, paper["bernstein-printed-fails"].right
    terms = {"sharp": sharp, "printed": printed, "linear bound": paper["bernstein-linear"].right}
    curves = [Curve(name, grid, evaluate(term, {"B": grid}), dashed=name != "sharp") for name, term in terms.items()]
    caption = "The printed constant is too small until it crosses the sharp one, and needlessly large after that."
    return Plot("The Bernstein constant", "range B", "bound on Var Y / E Y", curves, caption=caption)
