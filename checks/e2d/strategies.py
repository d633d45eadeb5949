"""Small instances. Entries are whole eighths, so that ties and extremes are common and failures shrink well."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from lemmacheck.spec import e2d
from lemmacheck.spec.e2d.estimators import TwoTimescale
from lemmacheck.spec.e2d.mdps import MDP
from lemmacheck.spec.e2d.one_round import Round, online_round
from lemmacheck.spec.e2d.tables import Array, normalised

GAMMAS = st.sampled_from([1.0, 0.25, 4.0, 16.0])
SEEDS = st.integers(0, 2**16)
DELTAS = (0.99, 0.5, 0.1)


def eighths(*shape: int) -> st.SearchStrategy[Array]:
    size = int(np.prod(shape))
    return st.lists(st.integers(0, 8), min_size=size, max_size=size).map(lambda x: np.reshape(x, shape) / 8)


def weights(*shape: int) -> st.SearchStrategy[Array]:
    return eighths(*shape).map(lambda x: normalised(x + (x.sum(axis=-1, keepdims=True) == 0)))


@dataclass(frozen=True)
class Bandits:
    means: Array
    mu: Array
    extra: Array  # makes a divergence asymmetric
    kind: str = "squared"
    gamma: float = 1.0
    seed: int = 0

    @property
    def divergence(self) -> Any:
        models = e2d.bernoulli_bandits(self.means)
        if self.kind == "asymmetric":
            return e2d.tabulated(models, e2d.squared(models).table + self.extra[:, :, None])
        return getattr(e2d, self.kind)(models)


@st.composite
def bandits(draw: st.DrawFn, *kinds: str) -> Bandits:
    """Each divergence meets Assumption 3.1 with L = 1."""
    models, arms = draw(st.integers(2, 3)), draw(st.integers(2, 3))
    kind = draw(st.sampled_from(kinds or ("squared", "hellinger", "asymmetric")))
    extra = draw(eighths(models, models)) if kind == "asymmetric" else np.zeros(0)
    return Bandits(draw(eighths(models, arms)), draw(weights(models)), extra, kind, draw(GAMMAS), draw(SEEDS))


@dataclass(frozen=True)
class Tabular:
    """MDPs with two states and two actions, whose returns lie in [0, 1], and Q-functions with a law over them."""

    moves: Array  # the chance of state 1, as [model, layer, state, action]
    pays: Array  # the chance of the reward 1/H
    q_functions: Array
    mu: Array
    gamma: float = 1.0
    seed: int = 0

    @property
    def horizon(self) -> int:
        return self.pays.shape[1]

    @property
    def mdps(self) -> list[MDP]:
        transitions, rewards = (np.stack([1 - chance, chance], axis=-1) for chance in (self.moves, self.pays))
        payouts = [0, 1 / self.horizon]
        return [e2d.tabular_mdp([0.75, 0.25], *pair, payouts) for pair in zip(transitions, rewards, strict=True)]


@st.composite
def tabular(draw: st.DrawFn, models: int = 1, longest: int = 2) -> Tabular:
    horizon, size = draw(st.integers(1, longest)), draw(st.integers(1, 2))
    tables = eighths(models, horizon - 1, 2, 2), eighths(models, horizon, 2, 2), eighths(size, horizon, 2, 2)
    moves, pays, q_functions = map(draw, tables)
    return Tabular(moves, pays, q_functions, draw(weights(size)), draw(GAMMAS), draw(SEEDS))


# One layer pays nothing, and the only Q-function predicts 1.
OVERCONFIDENT = Tabular(np.zeros((1, 0, 2, 2)), np.zeros((1, 1, 2, 2)), np.ones((1, 1, 2, 2)), np.ones(1), gamma=0.5)


@dataclass(frozen=True)
class Online:
    """An instance of Appendix C.3 that is realizable and complete, with two-point targets between 0 and `reach`."""

    predictions: Array  # [layer, g]
    backups: list[int]  # Tf for each f; the first is 0
    chances: Array  # of y_h = 1
    noise: Array  # [layer, f]: how far the targets spread, from the most one way at 0 to the most the other way at 1
    secondary: Array
    outer_losses: Array  # set the weights p and q of a learner in mid-run
    inner_losses: Array
    eta: float = 1 / 240
    beta: float = 0.5
    lam: float = 1 / 8
    reach: int = 1
    rounds: int = 3

    @property
    def parameters(self) -> dict[str, float]:
        return {"eta": self.eta, "beta": self.beta, "lam": self.lam, "H": len(self.predictions)}

    @property
    def round(self) -> Round:
        means, chance = self.predictions[:, self.backups], self.chances[:, None]
        if not self.chances.any():
            return online_round(self.predictions, means[:, None], np.ones((len(means), 1)), self.secondary)
        with np.errstate(divide="ignore", invalid="ignore"):
            upward = np.fmin(means / chance, (self.reach - means) / (1 - chance))
            downward = np.fmin(means / (1 - chance), (self.reach - means) / chance)
        spread = self.noise * upward - (1 - self.noise) * downward
        targets = np.stack([means - chance * spread, means + (1 - chance) * spread], axis=1)
        return online_round(self.predictions, targets, np.column_stack([1 - chance, chance]), self.secondary)

    @property
    def start(self) -> TwoTimescale:
        return e2d.two_timescale(len(self.backups), self.eta, self.beta, self.lam)

    @property
    def learner(self) -> TwoTimescale:
        start = self.start
        outer = start.outer.updated(8 * self.outer_losses / self.eta)
        return replace(start, outer=outer, inner=start.inner.updated(8 * self.inner_losses / self.lam))


@st.composite
def online(
    draw: st.DrawFn, etas: tuple[float, ...] = (1 / 240, 1 / 1000), reach: int = 1, from_start: bool = False
) -> Online:
    layers, size = draw(st.integers(1, 2 if from_start else 3)), draw(st.integers(2, 3))
    backups = [0, *(draw(st.integers(0, size - 1)) for _ in range(size - 1))]
    chances = draw(eighths(layers))
    outer, inner = (np.zeros(0),) * 2 if from_start else (draw(eighths(size)), draw(eighths(size, size)))
    return Online(
        predictions=draw(eighths(layers, size)),
        backups=backups,
        chances=chances,
        noise=draw(eighths(layers, size)),
        secondary=draw(eighths(size)),
        outer_losses=outer,
        inner_losses=inner,
        eta=draw(st.sampled_from(etas)),
        beta=draw(st.sampled_from([0.5, 0.01, 0.99])),
        lam=draw(st.sampled_from([1 / 8, 1 / 64])),
        reach=draw(st.integers(1, reach)),
        rounds=draw(st.integers(1, 6 // layers if chances.any() else 20)) if from_start else 1,
    )


def two_hypotheses(truth: float, rival: float, chance: float, **changes: Any) -> Online:
    """f* predicts the mean target, and a rival with the same targets predicts something else."""
    tables = np.array([[truth, rival]]), [0, 0], np.array([chance]), np.ones((1, 2))
    return replace(Online(*tables, np.array([0.0, 1.0]), np.zeros(2), np.zeros((2, 2))), **changes)
