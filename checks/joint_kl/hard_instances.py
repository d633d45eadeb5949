"""Properties of the lower bounds, computed exactly on the families that their proofs construct."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from hypothesis import strategies as st

from lemmacheck.spec import Sample
from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl import instances
from lemmacheck.spec.joint_kl.logspace import Integers
from lemmacheck.spec.joint_kl.statements import paper
from lemmacheck.spec.joint_kl.statements.lower_bound import CHOICE
from lemmacheck.symbolic.numeric import Law, evaluate
from lemmacheck.symbolic.syntax.fields import as_term

from .facts import Values
from .strategies import steps_of

erm_last = partial(jk.joint_erm, ties="last")


@dataclass(frozen=True)
class Packing:
    """Some balanced rows of the Sylvester matrix of size 2^order, and the tilt."""

    order: int
    rows: list[int]
    eps: float

    @property
    def vectors(self) -> Integers:
        return instances.sylvester(self.order)[self.rows]

    @property
    def policies(self) -> jk.PolicyClass:
        return instances.tilted_class(self.vectors, self.eps)


@st.composite
def packings(draw: st.DrawFn, largest_order: int) -> Packing:
    order = draw(st.integers(2, largest_order))
    rows = draw(st.lists(st.integers(1, 2**order - 1), min_size=2, max_size=5, unique=True))
    return Packing(order, rows, draw(steps_of(0.125, 3, 23)))


def average_risk(policies: jk.PolicyClass, n: int) -> float:
    """ERM's risk for a uniformly drawn truth. On these families no selector does better, nor on its worst truth."""
    return float(np.mean([jk.Experiment(jk.joint_erm, truth, policies, n).exact().mean for truth in policies]))


@paper.property("hadamard-dimension-repaired", instances=st.integers(1, 8), examples=8)
def orthogonal_balanced_rows(order: int) -> Values:
    matrix = instances.sylvester(order)
    orthogonal = (matrix @ matrix.T != 0).sum(-1) == 1
    return {"N": (orthogonal & (matrix.sum(-1) == 0)).sum(), "d": len(matrix)}


@paper.property("hadamard-kl-pair", "hadamard-kl-uniform", instances=packings(7), examples=20)
def rows_of_a_hadamard_matrix(packing: Packing) -> Sample:
    first, *others = packing.vectors
    return Sample({"eps": packing.eps}, Law({"V": first, "W": others}, np.full(len(first), 1 / len(first))))


@paper.property("hadamard-average-repaired", instances=packings(6), examples=20)
def distance_of_the_class_average(packing: Packing) -> Values:
    tokens = np.arange(2**packing.order)[:, None]
    density = np.exp(jk.joint_posterior(packing.policies, []).log_probability(tokens)) * len(tokens)
    return {"distance": ((density - 1) ** 2).mean(), "eps": packing.eps, "N": len(packing.rows)}


@paper.property(
    "eq-12", "information-radius", "packing-risk", instances=st.tuples(packings(3), st.integers(1, 4)), examples=15
)
def identifying_a_member(instance: tuple[Packing, int]) -> Values:
    packing, n = instance
    information, error = instances.identification(packing.policies, n)
    sizes = {"N": len(packing.rows), "n": n, "eps": packing.eps}
    return sizes | {"I": information, "error": error, "risk": average_risk(packing.policies, n)}


@paper.property(
    "theorem-3.2-short-horizon",
    instances=st.tuples(st.integers(1, 2), steps_of(0.25, 1, 3), st.integers(2, 3)),
    examples=6,
)
def risk_at_the_printed_tilt(instance: tuple[int, float, int]) -> Values:
    values = dict(zip(("H", "G", "n"), instance, strict=True)) | {"N": 7}
    packing = Packing(3, list(range(1, 8)), float(evaluate(as_term(CHOICE["eps"]), values)))
    return values | {"risk": average_risk(packing.policies, instance[2])}


@paper.property(
    *("assouad", "rare-context-family", "theorem-3.2-repaired"),
    instances=st.tuples(st.integers(2, 3), st.integers(1, 3), steps_of(0.25, 3, 11), st.integers(1, 2)),
    examples=12,
)
def learning_rare_contexts(instance: tuple[int, int, float, int]) -> Values:
    truth, policies = instances.rare_contexts(*instance)
    n, neighbours = instance[1], jk.PolicyClass(policies.members[:2])
    overlap = 0.0
    for log_mass, data in jk.Experiment(jk.joint_erm, truth, neighbours, n).data_sets():
        losses = neighbours.losses(data).sum(-2)
        overlap += np.exp(log_mass + losses[:, 0] - losses.max(-1)).sum()
    values = dict(zip(("H", "n", "G", "m"), instance, strict=True))
    return values | {"cost": jk.joint_kl(*neighbours), "overlap": overlap, "risk": average_risk(policies, n)}


def erm_on_two_coins(a: float, bias: float, n: int) -> Values:
    def chance_of_second(truth: jk.Policy, policies: jk.PolicyClass) -> float:
        blocks = jk.Experiment(erm_last, truth, policies, n).data_sets()
        return sum(np.exp(log_mass) @ erm_last(policies, data).indices[:, 0] for log_mass, data in blocks)

    coins = instances.two_coins(a, bias)
    return {
        "a": a,
        "p": bias,
        "n": n,
        "risk": jk.Experiment(erm_last, *coins, n).exact().mean,
        "wrong": chance_of_second(*coins),
        "wrong_fair": chance_of_second(*instances.two_coins(a, 1 / 2)),
    }


@paper.property(
    "two-outcomes",
    "pinsker",
    instances=st.tuples(steps_of(0.25, 3, 11), steps_of(0.505, 0.7, 39), st.integers(1, 100)),
    examples=25,
)
def choosing_between_coins(instance: tuple[float, float, int]) -> Values:
    return erm_on_two_coins(*instance)


@paper.property("proposition-1-repaired", instances=st.integers(1, 2000), examples=20)
def erm_on_the_fixed_class(n: int) -> Values:
    return erm_on_two_coins(np.log(3), 1 / 2 + 1 / (8 * np.sqrt(n)), n)
