"""Evidence about whole runs of exponential weights and of Algorithm 5, summed exactly over every path."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from lemmacheck.spec import Enumeration, Sample, e2d
from lemmacheck.spec.e2d.estimators import ExponentialWeights
from lemmacheck.spec.e2d.one_round import Analysis
from lemmacheck.spec.e2d.statements import paper
from lemmacheck.spec.e2d.tables import Array
from lemmacheck.symbolic.numeric import Law

from .games import Values
from .one_round import outer_moments
from .strategies import DELTAS, Online, eighths, online, two_hypotheses

LOSS_TABLES = st.tuples(st.integers(1, 6), st.integers(1, 3)).flatmap(lambda shape: eighths(*shape))
ONE_GOOD_EXPERT = np.tile([0.0, 1.0, 1.0], (40, 1))


@paper.property(
    *("eq-20", "eq-18", "eq-19"),
    instances=st.tuples(LOSS_TABLES, st.sampled_from([0.5, 4.0, 0.1]), st.sampled_from([0.0, 0.5])),
    examples=30,
    pinned=[(ONE_GOOD_EXPERT, 0.5, 0.0)],
)
def exponential_weights_on_loss_tables(instance: tuple[Array, float, float]) -> Sample:
    losses, eta = instance[0] - instance[2], instance[1]
    learner, weights = e2d.exponential_weights(losses.shape[1], eta), []
    for loss in losses:
        weights.append(learner.weights)
        learner = learner.updated(loss)
    means = np.broadcast_to((losses * weights).sum(axis=1, keepdims=True), losses.shape)
    values = {
        "best": losses.sum(axis=0).min(),
        "L": abs(losses).max(),
        "T": len(losses),
        "G": losses.shape[1],
        "eta": eta,
    }
    return Sample(values, Law({"X": losses.ravel(), "M": means.ravel()}, np.ravel(weights) / len(losses)))


def _merged(learner: ExponentialWeights, axes: int) -> ExponentialWeights:
    """With the leading axes joined into one."""
    return replace(learner, log_weights=learner.log_weights.reshape(-1, *learner.log_weights.shape[-axes:]))


def every_path(case: Online) -> tuple[Values, Array]:
    """The sums and peaks of Appendix C.3 on each path of outcomes, and the probabilities of the paths."""
    round, start = case.round, case.start
    learner = replace(start, outer=_merged(start.outer, 1), inner=_merged(start.inner, 2))
    plain, size = learner.outer, len(case.backups)
    probs, offsets = np.ones(1), np.zeros((1, size, size))
    sums: Values = {}
    peaks = {"b": np.log([size]), "Peak": np.array([size**2])}

    def spread(table: Array) -> Array:
        return np.broadcast_to(table, (len(round.chances), len(probs))).ravel()

    for _ in range(case.rounds):
        seen = Analysis(round, learner)
        losses = seen.delta.diagonal(axis1=-2, axis2=-1) + case.beta * seen.iota
        mix = plain.mix_loss(losses)
        terms = {"W": mix, "Drift": -np.log(seen.mean(np.exp(-mix / 4))), **outer_moments(seen, 3 * case.eta)}
        terms |= {"A0": plain.weights @ seen.errors.diagonal(), "I0": plain.weights @ seen.iota}
        sums = {name: spread(sums.get(name, 0) + term) for name, term in terms.items()}
        offsets = (offsets + seen.delta).reshape(-1, size, size)
        learner = replace(learner, outer=_merged(seen.following.outer, 1), inner=_merged(seen.following.inner, 2))
        latest = {"b": Analysis(round, learner).surprise.max(axis=-1), "Peak": np.exp(-case.lam * offsets).sum((1, 2))}
        peaks = {name: np.maximum(spread(peaks[name]), latest[name]) for name in peaks}
        plain, probs = _merged(plain.updated(losses), 1), np.outer(round.chances, probs).ravel()
    return {**sums, **peaks, **case.parameters, "G": size, "T": case.rounds}, probs


# The direct proof needs a tiny learning rate only at its end, so its steps are tested where the weights move.
BRISK = online(etas=(1 / 4, 1 / 24), reach=2, from_start=True)
LONG = two_hypotheses(0, 1, 0, eta=1 / 4, beta=0.01, rounds=60)
NOISY = two_hypotheses(1 / 2, 1, 1 / 2, eta=1 / 4, beta=0.01, rounds=8)


@paper.property("tilt", "mix-loss", "drift", instances=BRISK, examples=20, pinned=[LONG, NOISY])
def the_direct_proof_on_every_path(case: Online) -> Values:
    values, _ = every_path(case)
    return {**values, "kappa": case.eta * values["b"] / case.lam}


@paper.property(
    "supermartingale", "direct-plain", "ville", "lemma-C.14", instances=BRISK, examples=15, pinned=[LONG, NOISY]
)
def the_law_of_the_paths(case: Online) -> Iterator[Enumeration]:
    values, probs = every_path(case)
    for delta in DELTAS:
        yield Enumeration({**values, "delta": delta, "Lam": np.log(values["G"] * case.rounds / delta)}, probs)


def _expectations(case: Online) -> Values:
    values, probs = every_path(case)
    return {name: probs @ value if np.ndim(value) else value for name, value in values.items()}


SLOW = online(etas=(1 / 24, 1 / 240), from_start=True)


@paper.property(
    "outer-potential", "lemma-C.4-repaired", instances=SLOW, examples=15, pinned=[replace(LONG, eta=1 / 24)]
)
def means_over_paths_and_rounds(case: Online) -> Values:
    sums = _expectations(case)
    return {**sums, **{name: sums[name] / case.rounds for name in ("A", "I", "Z", "Z2", "M")}}


@paper.property("lemma-C.11-repaired", instances=BRISK, examples=15, pinned=[LONG, NOISY])
def means_over_paths(case: Online) -> Values:
    return _expectations(case)
