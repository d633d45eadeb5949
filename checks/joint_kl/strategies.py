"""Hypothesis strategies for truths, classes and data. They know nothing of any particular counterexample."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from hypothesis import strategies as st

from lemmacheck.spec import joint_kl as jk
from lemmacheck.spec.joint_kl.logspace import Integers

Table = list[list[list[int]]]  # [step][state][token], in proportion to the probabilities; one step stands for all
SMALLEST_G = 0.01  # the theorems need G > 0, and Assumption 1 holds with any G above the least


@dataclass(frozen=True)
class Problem:
    """A truth and a class whose policies remember the last `order` tokens, and a sample from the truth's support."""

    horizon: int
    order: int
    true_table: Table
    tables: list[Table]
    data: list[list[int]]

    def _policy(self, table: Table) -> jk.Policy:
        weights = np.broadcast_to(table, (self.horizon, *np.shape(table)[1:]))
        automaton = jk.Automaton.last_tokens(self.order, weights.shape[-1])
        return jk.finite_state_policy(automaton, weights / weights.sum(-1, keepdims=True))

    @cached_property
    def truth(self) -> jk.Policy:
        return self._policy(self.true_table)

    @cached_property
    def policies(self) -> jk.PolicyClass:
        return jk.PolicyClass(map(self._policy, self.tables))

    @cached_property
    def sequences(self) -> Integers:
        return self.truth.support()

    @cached_property
    def sizes(self) -> dict[str, Any]:
        bound = max(jk.log_ratio_bound(self.truth, self.policies), SMALLEST_G)
        return {"H": self.horizon, "N": len(self.tables), "G": bound}


@st.composite
def problems(
    draw: st.DrawFn,
    horizons: tuple[int, int] = (1, 3),
    sizes: tuple[int, int] = (1, 3),
    samples: int = 0,
    tokens: int = 2,
    zeros: bool = False,
    realizable: bool = False,
    form: Literal["any", "stationary", "whole prefix"] = "any",
    weights: tuple[int, ...] = (1, 2, 3, 9, 99),
) -> Problem:
    """The truth may always have zero probabilities. The class has them only with `zeros`, as they make G infinite."""
    horizon, width = draw(st.integers(*horizons)), draw(st.integers(2, tokens))
    if form == "whole prefix":
        order, steps = horizon - 1, horizon
    else:
        order = draw(st.integers(0, min(horizon - 1, 2 if width == 2 and horizon <= 3 and form == "any" else 1)))
        steps = 1 if form == "stationary" else draw(st.sampled_from([1, horizon]))

    def table(choices: tuple[int, ...], model: Table | None = None) -> Table:
        """Policies that agree in some contexts make bounds tight, so a table may keep some laws of an earlier one."""

        def law(step: int, state: int) -> list[int]:
            if model and draw(st.booleans()):
                return model[step][state]
            drawn = [draw(st.sampled_from(choices)) for _ in range(width)]
            return drawn if any(drawn) else [1] * width

        return [[law(step, state) for state in range(width**order)] for step in range(steps)]

    tables = [table(weights + (0,) * zeros) for _ in range(draw(st.integers(*sizes)))]
    member = draw(st.sampled_from(tables))
    true_table = member if realizable else table((*weights, 0), member)

    def sequence() -> list[int]:
        emitted, state = [], 0
        for step in range(horizon):
            emitted.append(draw(st.sampled_from(np.flatnonzero(true_table[step % steps][state]).tolist())))
            state = (state * width + emitted[-1]) % width**order
        return emitted

    data = [sequence() for _ in range(draw(st.integers(min(samples, 1), samples)))]
    return Problem(horizon, order, true_table, tables, data)


@dataclass(frozen=True)
class Switching:
    """A problem, a path through its class, and a share rate."""

    problem: Problem
    path: list[int]
    alpha: float


@st.composite
def switchings(draw: st.DrawFn) -> Switching:
    """Either any rate and data, or the paper's rate for the path and the sequence that most favours the path."""
    problem = draw(problems(horizons=(2, 8), sizes=(2, 3), samples=2, form="stationary"))
    size, gaps = len(problem.tables), problem.horizon - 1
    switches = gaps - draw(st.integers(0, gaps))
    places = draw(st.permutations(range(gaps)))[:switches]
    path = [draw(st.integers(0, size - 1))]
    for gap in range(gaps):
        path.append((path[-1] + (draw(st.integers(1, size - 1)) if gap in places else 0)) % size)
    if draw(st.booleans()):
        return Switching(problem, path, draw(share_rates))
    logs = problem.policies.log_steps(problem.sequences)
    advantage = (logs[path, np.arange(problem.horizon)] - logs.mean(0)).sum(0)
    return Switching(replace(problem, data=[problem.sequences[advantage.argmax()].tolist()]), path, switches / gaps)


@dataclass(frozen=True)
class Setting:
    """The parameters of a high-probability bound, and the seed of its simulation."""

    n: int
    delta: float
    eps: float
    seed: int


@dataclass(frozen=True)
class Softmax:
    """An infinite class with a parameter in [-1, 1], a cover's radius, and the parameters of a member and a truth."""

    features: list[list[int]]  # [step][last token]: the log odds of a 1, for each unit of the parameter
    radius: float
    theta: float
    true_theta: float

    @cached_property
    def family(self) -> jk.ParametricClass:
        features = np.multiply.outer(self.features, [0, 1])[..., None]
        return jk.softmax_class(jk.Automaton.last_tokens(1), features, -1, 1)

    @cached_property
    def truth(self) -> jk.Policy:
        return self.family.member(np.array([self.true_theta]))


def steps_of(low: float, high: float, count: int) -> st.SearchStrategy[float]:
    return st.sampled_from(np.linspace(low, high, count + 1).round(12).tolist())


share_rates = steps_of(0, 1, 4)
settings = st.builds(
    Setting,
    n=st.sampled_from([1, 2, 4, 10, 30, 100, 1000, 10_000]),
    delta=st.sampled_from([0.5, 0.25, 0.05]),
    eps=st.sampled_from([1, 0.1, 4]),
    seed=st.integers(0, 2**16),
)
softmaxes = st.builds(
    Softmax,
    features=st.lists(st.lists(st.integers(-3, 3), min_size=2, max_size=2), min_size=1, max_size=3),
    radius=st.sampled_from([1, 0.5, 0.2]),
    theta=steps_of(-1, 1, 20),
    true_theta=steps_of(-1.5, 1.5, 30),
)
