"""Approximate values of terms: in floats with numpy, or to any precision with mpmath. These never decide a verdict."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import mpmath

from .kernel.claims import Relation
from .kernel.terms import Term

Floats = NDArray[np.float64]
Values = Mapping[str, Any]
COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Law(NamedTuple):
    """A finite law: each random variable is `atoms[name][..., i]` with probability `probs[..., i]`."""

    atoms: Values
    probs: Any


class Undefined(ArithmeticError):
    """A term has no real value at a point."""


_gamma = np.vectorize(lambda x: math.gamma(x) if 1 <= x < 171.5 else math.inf, otypes=[float])
_log_gamma = np.vectorize(lambda x: math.lgamma(x) if 1 <= x < 1e300 else math.inf, otypes=[float])


def _is_count(x: Floats) -> Any:
    return (x >= 0) & (x == np.floor(x))


def _binomial(n: Floats, k: Floats) -> Floats:
    value = np.round(np.exp(_log_gamma(n + 1) - _log_gamma(k + 1) - _log_gamma(n - k + 1)))
    return np.where(_is_count(k) & _is_count(n - k), value, np.nan)


_NUMPY: dict[str, Callable[..., Any]] = {
    **{op: getattr(np, op) for op in ("exp", "sqrt", "abs", "tanh", "cosh", "sinh", "sin", "cos", "floor", "ceil")},
    "e": lambda: np.float64(math.e),
    "pi": lambda: np.float64(math.pi),
    "atan": np.arctan,
    "neg": np.negative,
    "add": lambda *parts: reduce(np.add, parts),
    "mul": lambda *parts: reduce(np.multiply, parts),
    "min": lambda *parts: reduce(np.minimum, parts),
    "max": lambda *parts: reduce(np.maximum, parts),
    "div": lambda a, b: a / np.where(b == 0, np.nan, b),
    "log": lambda x: np.log(np.where(x == 0, np.nan, x)),
    "pow": lambda x, y: np.where(np.isnan(x) | np.isnan(y) | ((x == 0) & (y < 0)), np.nan, np.power(x, y)),
    "factorial": lambda n: np.where(_is_count(n), _gamma(n + 1), np.nan),
    "binomial": _binomial,
}


def _mean(x: Floats, probs: Floats) -> Floats:
    """An atom of probability zero does not count, even where x is undefined."""
    return np.where(probs > 0, probs * x, 0).sum(axis=-1, keepdims=True)


@lru_cache(maxsize=4096)
def _compile(term: Term) -> Callable[[Values, Any], Any]:
    if term.op == "num":
        constant = np.float64(term.value if term.value < 2**1023 else math.inf)
        return lambda values, probs: constant
    if term.op == "var":
        return lambda values, probs: values[term.name]
    parts = [_compile(arg) for arg in term.args]
    if term.op == "E":
        return lambda values, probs: _mean(parts[0](values, probs), probs)
    if term.op == "Var":
        return lambda values, probs: _mean(((x := parts[0](values, probs)) - _mean(x, probs)) ** 2, probs)
    function = _NUMPY[term.op]
    return lambda values, probs: function(*[part(values, probs) for part in parts])


def compile_term(term: Term) -> Callable[..., Floats]:
    """A function of `(values, law=None)`. Values broadcast, and nan stands for undefined.

    The result has the shape of the values. If a random variable occurs outside every expectation, it has the law's
    last axis too.
    """
    compiled, bare = _compile(term), term.unaveraged()

    def function(values: Values, law: Law | None = None) -> Floats:
        atoms, probs = law or ({}, [1.0])
        if missing := term.variables.difference(values, atoms):
            raise KeyError(f"no value for {', '.join(sorted(missing))}")
        arrays = {
            name: np.asarray(atoms[name], float) if name in atoms else np.asarray(values[name], float)[..., None]
            for name in term.variables
        }
        with np.errstate(all="ignore"):
            result = np.atleast_1d(compiled(arrays, np.asarray(probs, float)))
        return result[..., 0] if bare.isdisjoint(atoms) else result

    return function


def evaluate(term: Term, values: Values, law: Law | None = None) -> Floats:
    return compile_term(term)(values, law)


def holds(relation: Relation, values: Values, law: Law | None = None, tolerance: float = 0.0) -> NDArray[np.bool_]:
    """Where the relation is defined and true, or misses by at most `tolerance * max(1, |left|, |right|)`.

    A relation on a bare random variable must hold at every atom of positive probability.
    """
    sides = relation.left, relation.right
    left, right = (evaluate(side, values, law) for side in sides)
    bare = [law is not None and not side.unaveraged().isdisjoint(law.atoms) for side in sides]
    if any(bare):
        left, right = left if bare[0] else left[..., None], right if bare[1] else right[..., None]
    with np.errstate(all="ignore"):
        gap = abs(left - right)
        close = (left == right) | (
            np.isfinite(gap) & (gap <= tolerance * np.maximum(1, np.maximum(abs(left), abs(right))))
        )
    if relation.op in ("==", "!="):
        true = close if relation.op == "==" else gap > 0
    else:
        true = COMPARE[relation.op](left, right) | (close & (tolerance > 0))
    return np.asarray((true | (np.asarray(law.probs) <= 0)).all(axis=-1) if law and any(bare) else true)


def precise(term: Term, values: Values | None = None, law: Law | None = None, digits: int = 50) -> Any:
    """The value at one point as an mpmath number, worked out with `digits` digits. Raises Undefined.

    Values may be numbers or closed terms. Cancellation costs digits, so ask for more than you print.
    """

    def convert(x: Any) -> Any:
        if isinstance(x, Term):
            return walk(x, {})
        return mpmath.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else mpmath.mpmathify(x)

    def average(inner: Term, point: Values, variance: bool) -> Any:
        atoms, probs = law or ({}, [1])
        weighted = [
            (weight, walk(inner, {**point, **{name: convert(column[i]) for name, column in atoms.items()}}))
            for i, weight in enumerate(map(convert, probs))
            if weight > 0
        ]
        mean = mpmath.fdot(weighted)
        return mpmath.fsum(weight * (x - mean) ** 2 for weight, x in weighted) if variance else mean

    special: dict[str, Callable[..., Any]] = {
        **{"neg": operator.neg, "div": operator.truediv, "pow": operator.pow, "abs": abs, "min": min, "max": max},
        "add": lambda *parts: mpmath.fsum(parts),
        "mul": lambda *parts: mpmath.fprod(parts),
    }

    def walk(node: Term, point: Values) -> Any:
        if node.op in ("num", "var"):
            return point[node.name] if node.name else convert(node.value)
        if node.op in ("E", "Var"):
            return average(node.args[0], point, node.op == "Var")
        args = [walk(arg, point) for arg in node.args]
        if node.op in ("factorial", "binomial") and not (all(map(mpmath.isint, args)) and 0 <= args[-1] <= args[0]):
            raise Undefined(f"{node.op} needs integers 0 <= k <= n")
        try:
            result = (special.get(node.op) or getattr(mpmath, node.op))(*args)
        except ZeroDivisionError:
            raise Undefined("division by zero") from None
        if not isinstance(result, mpmath.mpf) or not mpmath.isfinite(result):
            raise Undefined(f"{node.op} is outside its domain")
        return result

    with mpmath.workdps(digits):
        return walk(term, {name: convert(value) for name, value in (values or {}).items()})
