"""Evidence for the one-round lemmas of Appendix C.3, on Algorithm 5 in an arbitrary state."""

import numpy as np

from lemmacheck.spec.e2d.one_round import Analysis
from lemmacheck.spec.e2d.statements import paper

from .games import Values
from .strategies import Online, online, two_hypotheses

EXTREMES = [
    two_hypotheses(1 / 2, 1, 1 / 2),
    two_hypotheses(1 / 3, 1, 1 / 3, outer_losses=np.array([1.0, 0.0]), beta=0.01),
    two_hypotheses(0, 1, 0, inner_losses=np.array([[0.0, 1.0], [1.0, 0.0]]), beta=0.01),
]
WIDE_TARGETS = two_hypotheses(1, 7 / 8, 1 / 2, reach=2)


@paper.property(
    "hoeffding-lemma", "lemma-C.6", "lemma-C.6-averaged", instances=online(reach=2), examples=30, pinned=[WIDE_TARGETS]
)
def exponential_moments_of_every_pair(case: Online) -> Values:
    seen, c = Analysis(case.round, case.start), np.array([-2, -1 / 40, 1 / 8, 1 / 4, 2])[:, None, None]
    moments = seen.mean(np.exp(-c * seen.delta[:, None]))
    return {"M": moments, "u": seen.errors, "c": c, "r": case.reach, "H": len(case.predictions)}


@paper.property("noise-variance", "lemma-C.7", instances=online(), examples=30, pinned=EXTREMES)
def squares_of_every_pair(case: Online) -> Values:
    seen = Analysis(case.round, case.start)
    return {"D2": seen.mean(seen.delta**2), "U2": seen.errors**2, "u": seen.errors, "H": len(case.predictions)}


@paper.property("eq-23-repaired", instances=online(), examples=20)
def both_updates(case: Online) -> Values:
    seen = Analysis(case.round, case.learner)
    inner = {"q": case.learner.inner.weights, "q_next": seen.following.inner.weights, "offset": seen.delta}
    outer = {"p": case.learner.weights, "p_next": seen.following.weights, "iota": seen.iota, "Z": seen.inner_z}
    outer |= {"own": seen.delta.diagonal(axis1=-2, axis2=-1), "W": seen.outer_z[:, None]}
    return {**inner, **{name: table[..., None] for name, table in outer.items()}, **case.parameters}


@paper.property(
    "inner-jensen", "lemma-C.8", "lemma-C.9-averaged", "lemma-C.15", instances=online(), examples=30, pinned=EXTREMES
)
def the_inner_mix_loss_of_every_hypothesis(case: Online) -> Values:
    seen = Analysis(case.round, case.learner)
    return {
        "Z": seen.mean(seen.inner_z),
        "Z2": seen.mean(seen.inner_z**2),
        "Eg": seen.under_q(seen.errors),
        "Dg2": seen.mean(seen.under_q(seen.delta**2)),
        "Mq": seen.mean(seen.under_q(np.exp(-case.lam * seen.delta))),
        **case.parameters,
    }


def outer_moments(seen: Analysis, c: float) -> Values:
    """The means under the outer weights, with `M` at this c."""
    diagonal = seen.delta.diagonal(axis1=-2, axis2=-1)
    return {
        **seen.terms(),
        "M": seen.mean(seen.under_p(np.exp(-c * diagonal))),
        "Df2": seen.mean(seen.under_p(diagonal**2)),
        "Z2": seen.mean(seen.under_p(seen.inner_z**2)),
        "W2": seen.mean(seen.outer_z**2),
    }


@paper.property(
    *("lemma-C.16-averaged", "lemma-C.16", "lemma-C.13-averaged", "lemma-C.13", "lemma-C.17-averaged", "lemma-C.17"),
    instances=online(),
    examples=30,
    pinned=EXTREMES,
)
def the_outer_update(case: Online) -> Values:
    seen, c = Analysis(case.round, case.learner), 6 * case.eta
    moments = outer_moments(seen, -c)
    return {
        "Growth": seen.mean(seen.growth),
        "Zr": seen.mean(seen.inner_z),
        "Mb": seen.mean(np.exp(-c * seen.delta.diagonal(axis1=-2, axis2=-1))),
        "Mc": seen.mean(seen.under_q(np.exp(c * seen.delta))),
        "Me": moments["M"],
        **moments,
        **case.parameters,
    }


@paper.property("lemma-C.12-weighted", instances=online(), examples=20, pinned=EXTREMES)
def term_one(case: Online) -> Values:
    seen = Analysis(case.round, case.learner)
    mean = seen.under_p(seen.surprise)
    tilted = case.learner.weights * seen.surprise / mean
    weighted = {"Growth": tilted @ seen.mean(seen.growth), "Zr": tilted @ seen.mean(seen.inner_z)}
    return {"bmean": mean, "b": seen.surprise.max(), **weighted, **seen.terms(), **case.parameters}
