"""The Decision-Estimation Coefficient and its randomized and optimistic variants."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from flint import ctx

from lemmacheck.symbolic.syntax.plain import BadInput

from .divergences import Divergence
from .games import GameSolver, Solution, solve_game
from .tables import Array, alike, as_fractions, read_count, read_positive, read_weights, require_generator, settled

BALL_PRECISION = 128


def _penalised(gaps: Array, gamma: Any, information: Array) -> Array:
    gaps, gamma, information = alike(gaps, gamma, information)
    return gaps - gamma * information


def dec_payoff(divergence: Divergence, gamma: Any, reference: Array) -> Array:
    """(2), as [model, decision]."""
    return _penalised(divergence.models.gaps, gamma, divergence.from_mixture(reference))


def randomized_payoff(divergence: Divergence, gamma: Any, mu: Array) -> Array:
    return _penalised(divergence.models.gaps, gamma, divergence.average(mu))


def optimistic_payoff(divergence: Divergence, gamma: Any, mu: Array) -> Array:
    """(6), as [model, decision]."""
    mu, predicted, values = alike(mu, divergence.optimal_values, divergence.models.values)
    return _penalised(mu @ predicted - values, gamma, divergence.average(mu))


Payoff = Callable[[Divergence, Any, Array], Array]


def require_divergence(divergence: Any) -> None:
    if not isinstance(divergence, Divergence):
        raise BadInput(f"expected a divergence, such as hellinger(models), not a {type(divergence).__name__}")


def exact_payoff(payoff: Payoff, divergence: Divergence, gamma: Any, weights: Any) -> Array:
    """In fractions, or in balls where a root is irrational."""
    require_divergence(divergence)
    weights = settled(as_fractions(read_weights(weights, "the reference", len(divergence))))
    with ctx.workprec(BALL_PRECISION):
        return payoff(divergence.exact, as_fractions(read_positive(gamma, "gamma")), weights)


def dec(divergence: Divergence, gamma: Any, reference: Any) -> Solution:
    """dec_gamma(M, reference). The reference is the index of a statistic, or weights that mix their laws."""
    return solve_game(exact_payoff(dec_payoff, divergence, gamma, reference))


def randomized_dec(divergence: Divergence, gamma: Any, mu: Any) -> Solution:
    """The DEC of Section 3 for a reference drawn from mu."""
    return solve_game(exact_payoff(randomized_payoff, divergence, gamma, mu))


def optimistic_dec(divergence: Divergence, gamma: Any, mu: Any) -> Solution:
    """o-dec_gamma(M, mu)."""
    return solve_game(exact_payoff(optimistic_payoff, divergence, gamma, mu))


@dataclass(frozen=True, eq=False)
class SearchedSupremum:
    """The best reference found. The outer supremum is not a concave problem, so this bounds it from below only."""

    weights: Array
    lower: Fraction


def search_supremum(
    payoff: Payoff, divergence: Divergence, gamma: Any, rng: np.random.Generator, tries: int = 200
) -> SearchedSupremum:
    """Try each single statistic and the uniform weights, then climb from the best by random steps."""
    require_divergence(divergence)
    require_generator(rng)
    rounded, solver, size = divergence.prepared, GameSolver(), len(divergence)
    scale = float(read_positive(gamma, "gamma"))

    def value(weights: Array) -> float:
        game = payoff(rounded, scale, weights)
        return float((game @ solver.solve(game)[0]).max())

    best = max(np.eye(size), key=value)
    if payoff is not dec_payoff or divergence.mixes:
        record = value(best)
        for attempt in range(read_count(tries, "tries", 0)):
            step = rng.random() ** 2 if attempt else 1
            candidate = (1 - step) * best + step * (rng.dirichlet([0.5] * size) if attempt else 1 / size)
            if (found := value(candidate)) > record:
                best, record = candidate, found
    weights = settled(as_fractions(best))
    return SearchedSupremum(weights, solve_game(exact_payoff(payoff, divergence, gamma, weights)).lower)
