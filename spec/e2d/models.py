"""Decision making with structured observations (Section 1.1), on finite classes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from .tables import (
    Array,
    Conversion,
    alike,
    as_floats,
    draw,
    nested,
    read_distributions,
    read_index,
    read_indices,
    read_table,
    refuse_where,
    require_generator,
    require_kind,
    settled,
    sum_by,
)


class Batch(Protocol):
    """What the learner sees after playing some decisions."""

    @property
    def decisions(self) -> Array: ...

    @property
    def returns(self) -> Array: ...


@dataclass(frozen=True)
class Observations:
    decisions: Array
    outcomes: Array
    returns: Array


class ModelClass(ABC):
    """Finitely many models, each a map from the same decisions to laws of a reward and an observation."""

    @property
    @abstractmethod
    def values(self) -> Array:
        """The mean reward f^M(pi), as [model, decision]."""

    @property
    @abstractmethod
    def outcome_table(self) -> OutcomeTable:
        """The same class, with every outcome listed."""

    @abstractmethod
    def converted(self, convert: Conversion) -> ModelClass:
        """The same class in another arithmetic."""

    @abstractmethod
    def play(self, model: int, decisions: Array, rng: np.random.Generator) -> Batch:
        """`sample`, on arguments that are known to be valid."""

    @abstractmethod
    def log_likelihoods(self, batch: Any) -> Array:
        """As [model, draw], up to a term that all models share. An impossible outcome has -inf."""

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def optimal_values(self) -> Array:
        return self.values.max(axis=-1)

    @cached_property
    def optimal_decisions(self) -> Array:
        """Ties go to the first decision."""
        return self.values.argmax(axis=-1)

    @cached_property
    def gaps(self) -> Array:
        """f^M(pi_M) - f^M(pi), as [model, decision]."""
        return self.optimal_values[:, None] - self.values

    def sample(self, model: int, decisions: Any, rng: np.random.Generator) -> Batch:
        """Play each decision once in the model."""
        require_generator(rng)
        decisions = read_indices(decisions, "decisions", self.values.shape[1], draw=None)
        return self.play(read_index(model, "model", len(self)), decisions, rng)

    def regret(self, model: int, distributions: Any) -> Any:
        """The regret of playing one distribution over decisions in each round."""
        played = read_distributions(distributions, "distributions", round=None, decision=self.values.shape[1])
        played, gaps = alike(played, self.gaps[read_index(model, "model", len(self))])
        return (played @ gaps).sum()


def require_class(models: Any) -> None:
    makers = "finite_class, bernoulli_bandits, deterministic_bandits or mdp_class"
    require_kind(models, ModelClass, "models", f"a class made by {makers}")


@dataclass(frozen=True, eq=False)
class OutcomeTable(ModelClass):
    laws: Array  # [model, decision, outcome]
    rewards: Array  # [decision, outcome]

    @cached_property
    def values(self) -> Array:
        return (self.laws * self.rewards).sum(axis=-1)

    @property
    def outcome_table(self) -> OutcomeTable:
        return self

    def converted(self, convert: Conversion) -> OutcomeTable:
        return OutcomeTable(settled(convert(self.laws)), convert(self.rewards))

    def play(self, model: int, decisions: Array, rng: np.random.Generator) -> Observations:
        outcomes = draw(as_floats(self.laws[model, decisions]).cumsum(axis=-1), rng)
        return Observations(decisions, outcomes, as_floats(self.rewards[decisions, outcomes]))

    def log_likelihoods(self, batch: Observations) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(as_floats(self.laws[:, batch.decisions, batch.outcomes]))


def finite_class(laws: Any, rewards: Any) -> OutcomeTable:
    """Outcome o has probability laws[model][decision][o], and pays rewards[o] or rewards[decision][o]."""
    laws = read_distributions(laws, "laws", model=None, decision=None, outcome=None)
    _, decisions, outcomes = laws.shape
    axes = {"outcome": outcomes} if nested(rewards).ndim == 1 else {"decision": decisions, "outcome": outcomes}
    return OutcomeTable(*alike(laws, np.broadcast_to(read_table(rewards, "rewards", **axes), (decisions, outcomes))))


def bernoulli_bandits(means: Any) -> OutcomeTable:
    """An arm pays 1 with probability means[model][arm], and otherwise 0."""
    means = read_table(means, "means", model=None, arm=None)
    refuse_where((means < 0) | (means > 1), "means", "lies outside [0, 1]")
    return finite_class(np.stack([1 - means, means], axis=-1), [0, 1])


def deterministic_bandits(means: Any) -> OutcomeTable:
    """An arm pays exactly means[model][arm]."""
    means = read_table(means, "means", model=None, arm=None)
    payouts, outcomes = zip(*(np.unique(arm, return_inverse=True) for arm in means.T), strict=True)
    width = max(map(len, payouts))
    rewards = [sum_by(paid, np.arange(len(paid)), width) for paid in payouts]
    return OutcomeTable(*alike(np.eye(width, dtype=int)[np.transpose(outcomes)], np.stack(rewards)))
