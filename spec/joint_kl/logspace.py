"""Arithmetic on logarithms of probabilities, where a probability of zero is -inf and raises no warning."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

MOST_CELLS = 2**25  # the largest table that an exact computation may build: 256 MB of floats
BLOCK_CELLS = 2**18  # long batches are cut into blocks of about this many entries
LONG_SLICE = 500  # from this many entries on, a call to numpy costs less than its arithmetic
WIDE_BATCH = 8  # this many floats fill a cache line
UNDERFLOW = 1e-280  # a sum below this may have lost terms, and is taken again in log space
SUM_TOLERANCE = 1e-6  # wide enough for probabilities that were stored in single precision


class TooLarge(ValueError):
    """An exact computation would need a table of more than MOST_CELLS entries."""


def require_room(cells: float, what: str, advice: str) -> None:
    if cells > MOST_CELLS:
        raise TooLarge(f"{what} would take more than {MOST_CELLS:,} table entries: {advice}")


def whole_number(value: int, name: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")
    return int(value)


def probability(value: float, name: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must lie in [0, 1], not {value!r}")
    return float(value)


def require_kind(value: object, kind: type, name: str) -> None:
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be of type {kind.__name__}, not {type(value).__name__}")


def log(values: ArrayLike) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(values, dtype=float))


def scaled(logs: Floats, axis: int, out: Floats | None = None) -> tuple[Floats, Floats]:
    """exp(logs - peak) and the peak, which is chosen so that the largest term along the axis is 1."""
    peak = logs.max(axis, keepdims=True)
    peak[~np.isfinite(peak)] = 0.0
    shifted = np.subtract(logs, peak, out=out)
    return np.exp(shifted, out=shifted), peak


def log_sum(logs: Floats, axis: int = -1, keepdims: bool = False) -> Floats:
    terms, peak = scaled(logs, axis)
    total = log(terms.sum(axis, keepdims=True)) + peak
    return total if keepdims else total.squeeze(axis)


def log_mix(log_weights: Floats, logs: Floats) -> Floats:
    """The matrix product of weights [..., row, j] and values [..., j, column], which have the same leading axes."""
    terms, peak = scaled(logs, -2)
    sums = np.exp(log_weights) @ terms
    mixed = log(sums) + peak
    if sums.min(initial=1) < UNDERFLOW:
        *leading, rows, columns = np.nonzero(sums < UNDERFLOW)
        mixed[*leading, rows, columns] = log_sum(log_weights[*leading, rows] + logs.swapaxes(-1, -2)[*leading, columns])
    return mixed


def bayes_update(log_prior: Floats, log_likelihood: Floats, axis: int = -1) -> Floats:
    """The posterior, or the prior where the observation is impossible under every hypothesis that has weight."""
    joint = log_prior + log_likelihood
    evidence = log_sum(joint, axis, keepdims=True)
    impossible = evidence == -np.inf
    joint -= np.where(impossible, 0.0, evidence)
    return np.where(impossible, log_prior, joint) if impossible.any() else joint


def mean_posterior(log_prior: Floats, log_likelihoods: Floats, axis: int) -> Floats:
    """The mean of `bayes_update` along an axis. One of the posteriors must be the prior: then it cannot underflow."""
    joint = log_prior + log_likelihoods
    weights = scaled(joint, -1, out=joint)[0]
    evidence = weights.sum(-1, keepdims=True)
    if not evidence.all():
        weights += (evidence == 0) * np.exp(log_prior)
        evidence[evidence == 0] = 1.0
    weights /= evidence
    return log(weights.mean(axis))


def running_sums(terms: Floats, axis: int) -> Floats:
    """The sums of the first 0, 1, ..., n terms along an axis. The first axis runs fastest in memory."""
    shape = list(terms.shape)
    shape[axis] += 1
    sums = np.empty(shape, order="F")
    source, target = terms.swapaxes(0, axis), sums.swapaxes(0, axis)
    target[0] = 0.0
    if target[0].size < LONG_SLICE or math.prod(shape[:axis]) < WIDE_BATCH:
        np.cumsum(source, axis=0, out=target[1:])
    else:  # cumsum adds one number at a time, and this adds a whole batch
        for before, term, after in zip(target[:-1], source, target[1:], strict=True):
            np.add(before, term, out=after)
    return sums


def expectation(log_mass: Floats, values: Floats) -> Floats:
    """The sum of mass * value. A mass of zero hides an infinite value, and one that merely underflows does not."""
    values = np.where(log_mass > -np.inf, values, 0.0)
    return (np.maximum(np.exp(log_mass), np.finfo(float).tiny) * values).sum(-1)


def log_ratio(log_p: Floats, log_q: Floats) -> Floats:
    """log(p/q), with 0/0 read as 1."""
    with np.errstate(invalid="ignore"):
        return np.where(log_p == log_q, 0.0, log_p - log_q)


def log_laws(probabilities: ArrayLike, name: str) -> Floats:
    """The logarithms of probability vectors along the last axis, after checking that this is what they are."""
    try:
        laws = np.asarray(probabilities, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers") from error
    if laws.ndim == 0 or laws.size == 0:
        raise ValueError(f"{name} must hold at least one list of probabilities")
    sums = laws.sum(-1, keepdims=True)
    wrong = ~((laws >= 0).all(-1) & (abs(sums[..., 0] - 1) <= SUM_TOLERANCE))
    if wrong.any():
        place = tuple(np.argwhere(wrong)[0].tolist())
        raise ValueError(f"{name}{list(place) or ''} must be non-negative and sum to 1, but is {laws[place]}")
    return log(laws / sums)
