"""Divergences D^pi(estimate || model). The estimate comes first, and enters through a sufficient statistic."""

from abc import ABC, abstractmethod
from collections import deque
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from lemmacheck.symbolic.syntax.plain import BadInput

from .mdps import MDPClass, read_policies
from .models import ModelClass, require_class
from .tables import (
    Array,
    Conversion,
    alike,
    arithmetic,
    as_floats,
    as_fractions,
    cleared,
    read_distributions,
    read_table,
    read_weights,
    refuse_where,
    require_kind,
    settled,
    square_roots,
    weighted_sum,
)
from .value_functions import (
    Discrepancy,
    bellman_residual,
    discrepancies,
    greedy_policies,
    optimal_q_index,
    predicted_values,
    read_q_functions,
)


@dataclass(frozen=True, eq=False)
class Divergence(ABC):
    """A divergence from finitely many statistics psi, by default the models themselves, to the models of a class."""

    models: ModelClass
    mixes: ClassVar[bool] = False  # whether it is defined from a mixture of statistics

    @abstractmethod
    def average(self, mu: Array) -> Array:
        """E_{psi ~ mu} D^pi(psi || M), as [model, decision]."""

    @abstractmethod
    def converted(self, convert: Conversion) -> Divergence:
        """The same divergence in another arithmetic."""

    @abstractmethod
    def flipped(self) -> Divergence:
        """The divergence between the class's own models, with its arguments swapped."""

    def from_mixture(self, weights: Array) -> Array:
        """D^pi(reference || M) for the reference that mixes the statistics' laws, as [model, decision]."""
        if np.count_nonzero(weights) > 1:
            raise BadInput("this divergence is not defined from a mixture: give one reference, or randomize over them")
        return self.average(weights)

    @cached_property
    def exact(self) -> Divergence:
        return self.converted(as_fractions)

    @cached_property
    def prepared(self) -> Divergence:
        """In floats, and quick to evaluate in each round of a run."""
        return self.converted(as_floats)

    @property
    def statistic_values(self) -> Array:
        """f^psi(pi), as [statistic, decision]."""
        return self.models.values

    @cached_property
    def optimal_values(self) -> Array:
        """f^psi(pi_psi)."""
        return self.statistic_values.max(axis=-1)

    @cached_property
    def optimal_decisions(self) -> Array:
        """pi_psi. Ties go to the first decision."""
        return self.statistic_values.argmax(axis=-1)

    def __len__(self) -> int:
        return len(self.optimal_values)

    @cached_property
    def table(self) -> Array:
        """D^pi(psi || M), as [statistic, model, decision]."""
        return np.stack(alike(*(self.average(read_weights(i, "statistic", len(self))) for i in range(len(self)))))


def _expectation(mu: Array, table: Array) -> Array:
    return weighted_sum(mu, table) if mu.dtype == float else weighted_sum(mu[mu > 0], table[mu > 0])


@dataclass(frozen=True, eq=False)
class Squared(Divergence):
    means: Array | None  # of the references; None if they are the models
    mixes = True

    @property
    def statistic_values(self) -> Array:
        return self.models.values if self.means is None else self.means

    def from_mixture(self, weights: Array) -> Array:
        return np.subtract(*alike(weighted_sum(weights, self.statistic_values), self.models.values)) ** 2

    def average(self, mu: Array) -> Array:
        variance = weighted_sum(
            mu, np.subtract(*alike(self.statistic_values, weighted_sum(mu, self.statistic_values))) ** 2
        )
        return np.add(*alike(self.from_mixture(mu), variance))

    def converted(self, convert: Conversion) -> Squared:
        return Squared(self.models.converted(convert), None if self.means is None else convert(self.means))

    def flipped(self) -> Divergence:
        return squared(self.models)


@dataclass(frozen=True, eq=False)
class Hellinger(Divergence):
    laws: Array | None  # of the references; None if they are the models
    mixes = True

    @property
    def _reference_laws(self) -> Array:
        return self.models.outcome_table.laws if self.laws is None else self.laws

    @property
    def statistic_values(self) -> Array:
        if self.laws is None:
            return self.models.values
        return np.multiply(*alike(self.laws, self.models.outcome_table.rewards)).sum(axis=-1)

    @cached_property
    def _roots(self) -> Array:
        return square_roots(self.models.outcome_table.laws)

    @cached_property
    def _reference_roots(self) -> Array:
        return self._roots if self.laws is None else square_roots(self.laws)

    def _from_roots(self, roots: Array) -> Array:
        return 2 - 2 * np.einsum("do,mdo->md", *alike(roots, self._roots))

    def from_mixture(self, weights: Array) -> Array:
        if np.count_nonzero(weights) == 1:
            return self.average(weights)
        return self._from_roots(square_roots(weighted_sum(weights, self._reference_laws)))

    def average(self, mu: Array) -> Array:
        if self.laws is None and isinstance(self.models, MDPClass):
            return _expectation(mu, self._between_mdps)
        return self._from_roots(weighted_sum(mu, self._reference_roots))

    @cached_property
    def _between_mdps(self) -> Array:
        """The affinity of two trajectory laws is the mass that survives steps of weight sqrt(P P'): linear in H."""
        assert isinstance(self.models, MDPClass)
        mdps, affinities = self.models.mdps, []
        roots = alike(*map(square_roots, mdps.probabilities))
        for reference in range(len(self.models)):
            overlap = mdps.with_probabilities([root[reference] * root for root in roots])
            ((surviving, unit),) = deque(overlap.cleared_flows(self.models.policies), maxlen=1)
            affinities.append(surviving.sum(axis=-1) * unit)
        return 2 - 2 * np.stack(affinities)

    def converted(self, convert: Conversion) -> Hellinger:
        return Hellinger(self.models.converted(convert), None if self.laws is None else settled(convert(self.laws)))

    def flipped(self) -> Divergence:
        return self if self.laws is None else hellinger(self.models)


@dataclass(frozen=True, eq=False)
class Tabulated(Divergence):
    entries: Array  # [statistic, model, decision]
    source: Divergence | None = None  # whose statistics these are; None for the models

    @cached_property
    def optimal_values(self) -> Array:
        return self.models.optimal_values if self.source is None else self.source.optimal_values

    @cached_property
    def optimal_decisions(self) -> Array:
        return self.models.optimal_decisions if self.source is None else self.source.optimal_decisions

    def average(self, mu: Array) -> Array:
        return _expectation(mu, self.entries)

    def converted(self, convert: Conversion) -> Divergence:
        if self.source is not None:
            return self.source.converted(convert)
        return Tabulated(self.models.converted(convert), convert(self.entries))

    def flipped(self) -> Divergence:
        return Tabulated(self.models, self.entries.swapaxes(0, 1)) if self.source is None else self.source.flipped()


@dataclass(frozen=True, eq=False)
class OnQFunctions(Divergence):
    """A divergence whose statistics are Q-functions, with psi(M) = Q*."""

    models: MDPClass
    q_functions: Array

    @cached_property
    def optimal_values(self) -> Array:
        return predicted_values(self.q_functions, self.models.mdps.initial)

    @cached_property
    def optimal_decisions(self) -> Array:
        known = {tuple(policy.flat): index for index, policy in reversed(list(enumerate(self.models.policies)))}
        greedy = read_policies(greedy_policies(self.q_functions), self.models.mdps.shape)
        found = np.array([known.get(tuple(policy.flat), -1) for policy in greedy])
        refuse_where(found < 0, "q_functions", "has a greedy policy that is not among the class's policies")
        return found

    def statistic_weights(self, mu: Any) -> Array:
        """Remark 2.2: the law of psi(M), for M drawn from mu."""
        mu = read_weights(mu, "mu", len(self.models))
        indices = [optimal_q_index(self.models.mdps[model], self.q_functions) for model in range(len(mu))]
        refuse_where(np.array([i is None for i in indices]), "mdps", "has a Q* that is not among the q_functions")
        return mu @ np.eye(len(self), dtype=int)[np.array(indices)]

    def converted(self, convert: Conversion) -> OnQFunctions:
        return replace(self, models=self.models.converted(convert), q_functions=convert(self.q_functions))

    @cached_property
    def prepared(self) -> Divergence:
        rounded = self.converted(as_floats)
        return Tabulated(rounded.models, rounded.table, rounded)

    def flipped(self) -> Divergence:
        return Tabulated(self.models, replace(self, q_functions=self.models.mdps.optimal_q).table.swapaxes(0, 1))

    @cached_property
    def _flows(self) -> list[tuple[Array, Any]]:
        return list(self.models.mdps.cleared_flows(self.models.policies))

    def average(self, mu: Array) -> Array:
        support = np.flatnonzero(mu > 0)
        weights = alike(mu[support], self.q_functions[:1])[0]
        layers = (self._layer_average(h, self.q_functions[support], weights) for h in range(len(self._flows)))
        return sum(layers, start=np.asarray(0))

    @abstractmethod
    def _layer_average(self, layer: int, q_functions: Array, weights: Array) -> Array: ...


@dataclass(frozen=True, eq=False)
class Bilinear(OnQFunctions):
    discrepancy: Discrepancy

    def _layer_average(self, layer: int, q_functions: Array, weights: Array) -> Array:
        flow, flow_unit = self._flows[layer]
        losses = discrepancies(self.discrepancy, q_functions, layer, self.models.mdps.steps[layer])
        (losses, loss_unit), (weights, weight_unit) = map(cleared, alike(losses, weights))
        return (flow @ losses.T) ** 2 @ weights * ((flow_unit * loss_unit) ** 2 * weight_unit)


@dataclass(frozen=True, eq=False)
class SquaredBellman(OnQFunctions):
    def _layer_average(self, layer: int, q_functions: Array, weights: Array) -> Array:
        mdps, z = self.models.mdps, self.models.mdps.steps[layer]
        flow, flow_unit = self._flows[layer]
        errors = mdps.conditional_mean(layer, bellman_residual(q_functions, layer, z)[:, None])  # Q_h - T Q_{h+1}
        squares, square_unit = cleared(weighted_sum(weights, errors**2)[:, z.state, z.action])
        return (flow @ squares[:, :, None])[..., 0] * (flow_unit * square_unit)


def squared(models: ModelClass, means: Any = None) -> Squared:
    """(f^psi(pi) - f^M(pi))^2, from the models or from other mean rewards, means[statistic][decision]."""
    require_class(models)
    if means is not None:
        means = read_table(means, "means", statistic=None, decision=models.values.shape[1])
    return Squared(models, means)


def hellinger(models: ModelClass, laws: Any = None) -> Hellinger:
    """The sum of (sqrt P - sqrt Q)^2, from the models or from other laws[statistic][decision][outcome]."""
    require_class(models)
    if laws is not None:
        _, decisions, outcomes = models.outcome_table.laws.shape
        laws = read_distributions(laws, "laws", statistic=None, decision=decisions, outcome=outcomes)
    return Hellinger(models, laws)


def tabulated(models: ModelClass, table: Any) -> Tabulated:
    """Any divergence between the models, as table[estimate][model][decision]."""
    require_class(models)
    table = read_table(table, "table", estimate=len(models), model=len(models), decision=models.values.shape[1])
    refuse_where(table < 0, "table", "is negative")
    return Tabulated(models, table)


def _with_q_functions(models: MDPClass, q_functions: Any) -> tuple[MDPClass, Array]:
    require_kind(models, MDPClass, "models", "a class made by mdp_class")
    given = models.mdps.optimal_q if q_functions is None else read_q_functions(q_functions, models.mdps.shape)
    convert = arithmetic(given, models.policies)
    return models if convert is arithmetic(models.policies) else models.converted(convert), convert(given)


def bilinear(models: MDPClass, q_functions: Any = None, discrepancy: Discrepancy = bellman_residual) -> Bilinear:
    """(10): the sum over layers of the squared mean discrepancy. The Q-functions default to the models' own Q*."""
    return Bilinear(*_with_q_functions(models, q_functions), discrepancy)


def squared_bellman(models: MDPClass, q_functions: Any = None) -> SquaredBellman:
    """(14): the sum over layers of the mean squared Bellman error. The Q-functions default to the models' own Q*."""
    return SquaredBellman(*_with_q_functions(models, q_functions))
