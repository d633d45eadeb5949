"""Finite-horizon tabular MDPs (Section 2.3). Layers, states and actions count from 0."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lemmacheck.symbolic.syntax.plain import BadInput

from .models import ModelClass, OutcomeTable
from .tables import (
    Array,
    Conversion,
    alike,
    arithmetic,
    as_floats,
    cleared,
    draw,
    nested,
    read_distributions,
    read_index,
    read_indices,
    read_table,
    refuse_where,
    require_enumerable,
    settled,
    sum_by,
    tolerance,
)


class Steps(NamedTuple):
    """Tuples z_h = (s_h, a_h, r_h, s_{h+1}) of one layer, as four parallel arrays."""

    state: Array
    action: Array
    reward: Array
    successor: Array


@dataclass(frozen=True)
class Episodes:
    """Trajectories, as [episode, layer], and the decision that each was played with."""

    decisions: Array
    states: Array
    actions: Array
    rewards: Array

    @property
    def returns(self) -> Array:
        return self.rewards.sum(axis=-1)

    def steps(self, layer: int) -> Steps:
        last = layer + 1 == self.states.shape[-1]
        successor = np.zeros_like(self.states[..., 0]) if last else self.states[..., layer + 1]
        return Steps(self.states[..., layer], self.actions[..., layer], self.rewards[..., layer], successor)


@dataclass(frozen=True, eq=False)
class MDP:
    """Each layer lists its possible steps, sorted by state and action, with their conditional probabilities.

    Leading axes of the probabilities index several MDPs at once. After the last layer comes the terminal state 0.
    """

    initial: Array
    actions: int
    steps: tuple[Steps, ...]
    probabilities: tuple[Array, ...]

    @property
    def shape(self) -> tuple[int, int, int]:
        """(H, |S|, |A|)."""
        return len(self.steps), len(self.initial), self.actions

    def with_probabilities(self, probabilities: Sequence[Array]) -> MDP:
        return MDP(self.initial, self.actions, self.steps, tuple(probabilities))

    def __getitem__(self, model: int) -> MDP:
        return self.with_probabilities([layer[model] for layer in self.probabilities])

    def cells(self, layer: int) -> Array:
        """The state and action of each step, as one index."""
        return self.steps[layer].state * self.actions + self.steps[layer].action

    def converted(self, convert: Conversion) -> MDP:
        probabilities = [settled(convert(table), self.cells(h)) for h, table in enumerate(self.probabilities)]
        steps = tuple(z._replace(reward=convert(z.reward)) for z in self.steps)
        return MDP(settled(convert(self.initial)), self.actions, steps, tuple(probabilities))

    def conditional_mean(self, layer: int, per_step: Array) -> Array:
        """E[. | s_h, a_h], as [..., state, action]."""
        probabilities, per_step = alike(self.probabilities[layer], per_step)
        means = sum_by(probabilities * per_step, self.cells(layer), len(self.initial) * self.actions)
        return means.reshape(*means.shape[:-1], *self.shape[1:])

    def backup(self, layer: int, next_q: Array | None = None) -> Array:
        """The Bellman operator (35), applied to Q_{h+1} as [..., state, action]. None stands for Q_{H+1} = 0."""
        z = self.steps[layer]
        future = 0 if next_q is None else next_q.max(axis=-1)[..., z.successor]
        return self.conditional_mean(layer, np.add(*alike(z.reward, future)))

    @cached_property
    def optimal_q(self) -> Array:
        """Q*, as [..., layer, state, action]."""
        layers: list[Array] = []
        for layer in reversed(range(len(self.steps))):
            layers.append(self.backup(layer, layers[-1] if layers else None))
        return np.stack(layers[::-1], axis=-3)

    def cleared_flows(self, policies: Array) -> Iterator[tuple[Array, Any]]:
        """For each layer, the probability of each step as [..., policy, step], in the form that `cleared` gives."""
        convert = arithmetic(policies, self.initial, *self.probabilities)
        (policies, policy_unit), (occupancy, unit) = cleared(convert(policies)), cleared(convert(self.initial))
        for layer, z in enumerate(self.steps):
            probabilities, step_unit = cleared(convert(self.probabilities[layer]))
            flow = occupancy[..., z.state] * policies[:, layer, z.state, z.action] * probabilities[..., None, :]
            unit *= policy_unit * step_unit
            yield flow, unit
            occupancy = sum_by(flow, z.successor, len(self.initial))

    def flows(self, policies: Array) -> Iterator[Array]:
        return (flow * unit for flow, unit in self.cleared_flows(policies))

    def values(self, policies: Any) -> Array:
        """f^M(pi), as [..., policy]."""
        policies, earned = read_policies(policies, self.shape), []
        convert = arithmetic(policies, self.initial)
        for (flow, flow_unit), z in zip(self.cleared_flows(policies), self.steps, strict=True):
            rewards, reward_unit = cleared(convert(z.reward))
            earned.append(flow @ rewards * (flow_unit * reward_unit))
        return np.sum(earned, axis=0)

    def trajectory_law(self, policy: Any) -> dict[tuple[tuple[int, int, Any], ...], Any]:
        """The probability of each possible ((s_1, a_1, r_1), ..., (s_H, a_H, r_H))."""
        paths, probabilities = self.paths(read_policies([policy], self.shape)[0])
        return {
            tuple((int(z.state[i]), int(z.action[i]), z.reward[i]) for z, i in zip(self.steps, path, strict=True)): p
            for path, p in zip(paths, probabilities.T, strict=True)
        }

    def paths(self, policy: Array) -> tuple[Array, Array]:
        """The trajectories that are possible, as [path, layer] of step indices, and their laws [..., path]."""
        convert = arithmetic(policy, self.initial)
        states = np.flatnonzero(self.initial > 0)
        paths, laws = np.zeros((len(states), 0), dtype=int), convert(self.initial[states])
        for layer, z in enumerate(self.steps):
            played = np.flatnonzero(policy[layer, z.state, z.action] > 0)
            first, after = (np.searchsorted(z.state[played], states, side) for side in ("left", "right"))
            require_enumerable(int((after - first).sum()), "the trajectories")
            parent = np.repeat(np.arange(len(states)), after - first)
            step = played[first[parent] + np.arange(len(parent)) - np.searchsorted(parent, parent)]
            chances = convert(self.probabilities[layer][..., step]) * convert(policy[layer, z.state, z.action][step])
            laws = laws[..., parent] * chances
            possible = (laws > 0).reshape(-1, len(step)).any(axis=0)
            paths, laws = np.column_stack([paths[parent], step])[possible], laws[..., possible]
            states = z.successor[step[possible]]
        return paths, laws

    def play(self, policies: Array, decisions: Array, rng: np.random.Generator) -> Episodes:
        """One episode for each decision, all at once."""
        state = rng.choice(len(self.initial), size=len(decisions), p=as_floats(self.initial))
        visited = []
        for layer, z in enumerate(self.steps):
            action = draw(as_floats(policies[decisions, layer, state]).cumsum(axis=-1), rng)
            # The steps of cell c carry the mass between c and c + 1.
            possible = np.flatnonzero(self.probabilities[layer] > 0)
            mass, cell = as_floats(self.probabilities[layer][possible]).cumsum(), state * self.actions + action
            first, after = (np.searchsorted(self.cells(layer)[possible], cell, side) for side in ("left", "right"))
            step = possible[np.searchsorted(mass, cell + rng.random(len(cell)), "right").clip(first, after - 1)]
            visited.append((state, action, as_floats(z.reward)[step]))
            state = z.successor[step]
        return Episodes(decisions, *(np.stack(column, axis=-1) for column in zip(*visited, strict=True)))


def tabular_mdp(initial: Any, transitions: Any, rewards: Any, payouts: Any = None) -> MDP:
    """An MDP from initial[s], transitions[h][s][a][s'] for every layer but the last, and rewards[h][s][a].

    With `payouts`, rewards are random: rewards[h][s][a][k] is the probability of earning payouts[k].
    """
    initial = read_distributions(initial, "initial", state=None)
    axes = {"layer": None, "state": len(initial), "action": None}
    if payouts is None:
        paid = read_table(rewards, "rewards", **axes)[..., None]
        chances = np.ones(paid.shape, dtype=int)
    else:
        payouts = read_table(payouts, "payouts", payout=None)
        refuse_where(np.triu(payouts[:, None] == payouts, 1).any(axis=0), "payouts", "repeats an earlier payout")
        chances = read_distributions(rewards, "rewards", **axes, payout=len(payouts))
        paid = np.broadcast_to(payouts, chances.shape)
    horizon, states, actions, _ = paid.shape
    kernels = [np.ones((states, actions, 1), dtype=int)]
    if horizon > 1 or nested(transitions).size:
        axes = {"layer": horizon - 1, "state": states, "action": actions, "successor": states}
        kernels[:0] = read_distributions(transitions, "transitions", **axes)
    convert = arithmetic(initial, paid, chances, *kernels)
    steps, probabilities = [], []
    for layer, kernel in enumerate(kernels):
        s, a, k, successor = np.nonzero((chances[layer] > 0)[..., None] & (kernel > 0)[:, :, None])
        steps.append(Steps(s, a, convert(paid[layer, s, a, k]), successor))
        probabilities.append(convert(chances[layer, s, a, k]) * convert(kernel[s, a, successor]))
    return MDP(convert(initial), actions, tuple(steps), tuple(probabilities))


def deterministic_mdp(successors: Any, rewards: Any, start: int = 0) -> MDP:
    """An MDP from successors[h][s][a] for every layer but the last, and rewards[h][s][a]."""
    rewards = read_table(rewards, "rewards", layer=None, state=None, action=None)
    horizon, states, actions = rewards.shape
    moves = [np.zeros((states, actions), dtype=int)]
    if horizon > 1 or nested(successors).size:
        moves[:0] = read_indices(successors, "successors", states, layer=horizon - 1, state=states, action=actions)
    convert = arithmetic(rewards)
    s, a = np.indices((states, actions)).reshape(2, -1)
    steps = tuple(Steps(s, a, paid.ravel(), move.ravel()) for paid, move in zip(rewards, moves, strict=True))
    initial = convert((np.arange(states) == read_index(start, "start", states)).astype(int))
    return MDP(initial, actions, steps, (convert(np.ones(len(s), dtype=int)),) * horizon)


def read_policies(policies: Any, shape: tuple[int, int, int]) -> Array:
    """Action probabilities [policy, layer, state, action], from those or from actions [policy, layer, state]."""
    horizon, states, actions = shape
    axes = {"policy": None, "layer": horizon, "state": states}
    if nested(policies).ndim == 4:
        return read_distributions(policies, "policies", **axes, action=actions)
    return np.eye(actions, dtype=int)[read_indices(policies, "policies", actions, **axes)]


def deterministic_policies(shape: tuple[int, int, int]) -> Array:
    horizon, states, actions = shape
    require_enumerable(actions ** min(horizon * states, 64) * horizon * states, "all deterministic policies")
    return np.reshape(list(itertools.product(range(actions), repeat=horizon * states)), (-1, horizon, states))


@dataclass(frozen=True, eq=False)
class MDPClass(ModelClass):
    """The decisions are policies, the reward is an episode's total, and the observation is its trajectory."""

    mdps: MDP  # batched along one axis
    policies: Array

    def __len__(self) -> int:
        return len(self.mdps.probabilities[0])

    @cached_property
    def values(self) -> Array:
        return self.mdps.values(self.policies)

    @cached_property
    def outcome_table(self) -> OutcomeTable:
        listed = [self.mdps.paths(policy) for policy in self.policies]
        width = max(len(paths) for paths, _ in listed)
        laws, rewards = [], []
        for paths, law in listed:
            totals = np.sum([z.reward[paths[:, layer]] for layer, z in enumerate(self.mdps.steps)], axis=0)
            laws.append(sum_by(law, np.arange(len(paths)), width))
            rewards.append(sum_by(totals, np.arange(len(paths)), width))
        return OutcomeTable(np.stack(laws, axis=1), np.stack(rewards))

    def converted(self, convert: Conversion) -> MDPClass:
        return MDPClass(self.mdps.converted(convert), settled(convert(self.policies)))

    def play(self, model: int, decisions: Array, rng: np.random.Generator) -> Episodes:
        return self.mdps[model].play(self.policies, decisions, rng)

    @cached_property
    def _step_indices(self) -> list[dict[tuple[float, ...], int]]:
        return [{step: i for i, step in enumerate(_rows(z))} for z in self.mdps.steps]

    def log_likelihoods(self, batch: Episodes) -> Array:
        total = np.zeros((len(self), len(batch.states)))
        for layer, indices in enumerate(self._step_indices):
            taken = np.array([indices.get(step, -1) for step in _rows(batch.steps(layer))])
            with np.errstate(divide="ignore"):
                total += np.log(as_floats(self.mdps.probabilities[layer][:, taken]) * (taken >= 0))
        return total


def _rows(steps: Steps) -> Iterator[tuple[float, ...]]:
    return zip(*(as_floats(column).tolist() for column in steps), strict=True)


def mdp_class(mdps: Sequence[MDP], policies: Any = None) -> MDPClass:
    """MDPs of one shape and one initial law, with the given policies or else all deterministic ones."""
    if isinstance(mdps, MDP) or not len(mdps) or not all(isinstance(mdp, MDP) for mdp in mdps):
        raise BadInput("mdps must be a list of one or more MDPs, made by tabular_mdp or deterministic_mdp")
    shape = mdps[0].shape
    policies = read_policies(deterministic_policies(shape) if policies is None else policies, shape)
    convert = arithmetic(policies, *(mdp.initial for mdp in mdps))
    initial = convert(mdps[0].initial)
    for index, mdp in enumerate(mdps):
        if mdp.shape != shape:
            raise BadInput(f"mdps[{index}] has (layers, states, actions) = {mdp.shape}, but mdps[0] has {shape}")
        if (abs(convert(mdp.initial) - initial) > tolerance(initial)).any():
            raise BadInput(f"mdps[{index}] and mdps[0] differ in their initial law, which a class must share")
    steps, probabilities = zip(*(_merged_layer(mdps, layer, convert) for layer in range(shape[0])), strict=True)
    return MDPClass(MDP(initial, shape[2], steps, probabilities), convert(policies))


def _merged_layer(mdps: Sequence[MDP], layer: int, convert: Conversion) -> tuple[Steps, Array]:
    """The steps of all the MDPs, each once, and their probabilities as [model, step]."""
    state, action, reward, successor = map(np.concatenate, zip(*(mdp.steps[layer] for mdp in mdps), strict=True))
    reward = convert(reward)
    _, first, payout = np.unique(cleared(reward)[0], return_index=True, return_inverse=True)
    payouts = reward[first]
    sizes = (*mdps[0].shape[1:], len(payouts), mdps[0].shape[1])
    keys, position = np.unique(np.ravel_multi_index((state, action, payout, successor), sizes), return_inverse=True)
    positions = np.split(position, np.cumsum([len(mdp.steps[layer].state) for mdp in mdps[:-1]], dtype=int))
    rows = [sum_by(convert(m.probabilities[layer]), at, len(keys)) for m, at in zip(mdps, positions, strict=True)]
    state, action, payout, successor = np.unravel_index(keys, sizes)
    return Steps(state, action, payouts[payout], successor), np.stack(rows)
