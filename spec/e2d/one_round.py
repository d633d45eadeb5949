"""The quantities of Appendix C.3, for one round of Algorithm 5, summed exactly over the round's outcomes y."""

import itertools
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from .estimators import TwoTimescale
from .tables import Array, as_fractions, read_distributions, read_table, refuse_where, require_enumerable, tolerance


@dataclass(frozen=True, eq=False)
class Round:
    """What nature has fixed before y is drawn. Hypothesis 0 is f*."""

    predictions: Array  # l_{h,1}(x_h, g), as [layer, g]
    targets: Array  # l_{h,2}(y, f), as [layer, y, f]
    kernel: Array  # the law of y_h given x_h, as [layer, y]
    secondary: Array  # l_3(w, f)

    @cached_property
    def outcomes(self) -> Array:
        """Each (y_1, ..., y_H), as [outcome, layer]."""
        layers, symbols = self.kernel.shape
        require_enumerable(symbols**layers, "the outcomes of a round")
        return np.array(list(itertools.product(range(symbols), repeat=layers)))

    def at(self, table: Array, y: Any) -> Array:
        return table[np.arange(len(table)), y]

    @cached_property
    def chances(self) -> Array:
        return self.at(self.kernel, self.outcomes).prod(axis=-1)

    @cached_property
    def mean_targets(self) -> Array:
        return (self.kernel[:, :, None] * self.targets).sum(axis=1)

    @cached_property
    def errors(self) -> Array:
        """The mean over h of E_h(g, f, x_h)^2, as [f, g]."""
        return ((self.predictions[:, None, :] - self.mean_targets[:, :, None]) ** 2).mean(axis=0)

    @cached_property
    def backups(self) -> Array:
        """The index of Tf, for each f."""
        refuse_where(self.errors.min(axis=-1) > tolerance(self.errors) ** 2, "hypothesis", "has no backup in the class")
        return self.errors.argmin(axis=-1)

    def play(self, learner: TwoTimescale, y: Any) -> TwoTimescale:
        return learner.updated(self.predictions, self.at(self.targets, y), self.secondary)


def online_round(predictions: Any, targets: Any, kernel: Any, secondary: Any) -> Round:
    predictions = read_table(predictions, "predictions", layer=None, hypothesis=None)
    layers, size = predictions.shape
    kernel = read_distributions(kernel, "kernel", layer=layers, outcome=None)
    targets = read_table(targets, "targets", layer=layers, outcome=kernel.shape[1], hypothesis=size)
    return Round(predictions, targets, kernel, read_table(secondary, "secondary", hypothesis=size))


def coin_round() -> Round:
    """The target is a fair coin. f* predicts 1/2 and the other hypothesis predicts 1."""
    half = Fraction(1, 2)
    return Round(*map(as_fractions, ([[half, 1]], [[[0, 0], [1, 1]]], [[half, half]], [0, 0])))


@dataclass(frozen=True, eq=False)
class Analysis:
    """A round seen from a state of the learner. A table that depends on y has the outcome as its first axis.

    The learner's own leading axes come next.
    """

    round: Round
    learner: TwoTimescale

    @property
    def outcomes(self) -> Array:
        runs = self.learner.outer.log_weights.ndim - 1
        return np.expand_dims(self.round.outcomes, tuple(range(1, 1 + runs)))

    def mean(self, table: Array) -> Array:
        """E_{t-1}[. | x]."""
        return np.tensordot(self.learner.outer.convert(self.round.chances), table, 1)

    def under_p(self, table: Array) -> Array:
        return (self.learner.weights * table).sum(axis=-1)

    def under_q(self, table: Array) -> Array:
        return (self.learner.inner.weights * table).sum(axis=-1)

    @cached_property
    def errors(self) -> Array:
        return self.learner.outer.convert(self.round.errors)

    @cached_property
    def iota(self) -> Array:
        return self.learner.outer.convert(self.round.secondary - self.round.secondary[0])

    @cached_property
    def delta(self) -> Array:
        """delta(g, f), as [outcome, f, g]."""
        targets = self.round.at(self.round.targets, self.outcomes)
        noise = self.learner.outer.convert(((self.round.mean_targets - targets) ** 2).mean(axis=-2))
        return self.learner.squared_errors(self.round.predictions, targets) - noise[..., None]

    @cached_property
    def inner_z(self) -> Array:
        """Z(f), as [outcome, f]."""
        return self.learner.inner.mix_loss(self.delta)

    @cached_property
    def outer_losses(self) -> Array:
        """beta iota(f) + delta(f, f) - Z(f), as [outcome, f]."""
        return self.learner.beta * self.iota + self.delta.diagonal(axis1=-2, axis2=-1) - self.inner_z

    @cached_property
    def outer_z(self) -> Array:
        return self.learner.outer.mix_loss(self.outer_losses)

    @cached_property
    def following(self) -> TwoTimescale:
        return self.round.play(self.learner, self.outcomes)

    @cached_property
    def growth(self) -> Array:
        """p^{t+1}(f) / p^t(f) - 1, as [outcome, f], from the learner's own update."""
        return np.exp(self.following.outer.log_weights - self.learner.outer.log_weights) - 1

    @cached_property
    def surprise(self) -> Array:
        """log 1 / q(Tf | f), for each f."""
        backups = self.round.backups
        return -self.learner.inner.log_weights[..., np.arange(len(backups)), backups]

    def terms(self) -> dict[str, Any]:
        """This round's part of each sum in Lemmas C.4, C.5 and C.11."""
        return {
            "A": self.under_p(self.errors.diagonal()),
            "I": self.under_p(self.iota),
            "Z": self.mean(self.under_p(self.inner_z))[()],
            "T1": self.mean(self.under_p(self.growth * self.surprise))[()],
            "T2": self.mean(self.under_p(self.growth * self.inner_z))[()],
        }


def path_sums(round: Round, learner: TwoTimescale, path: Any) -> tuple[dict[str, Any], TwoTimescale]:
    """The sums of `Analysis.terms` along a path [time, layer] of outcomes, and the learner at its end."""
    sums: dict[str, Any] = {}
    for y in path:
        sums = {name: sums.get(name, 0) + term for name, term in Analysis(round, learner).terms().items()}
        learner = round.play(learner, y)
    return sums, learner
