"""Rough ranges of terms, in floats. They only steer the search, so rounding is ignored."""

import math
from collections.abc import Callable, Iterable
from functools import reduce

from ...kernel.claims import Relation
from ...kernel.terms import Term

Range = tuple[float, float]
LINE: Range = (-math.inf, math.inf)
LARGE = 10**300


def _exp(value: float) -> float:
    return math.exp(value) if value < 700 else math.inf


RISING: dict[str, Callable[[float], float]] = {
    "exp": _exp,
    "log": lambda value: math.log(value) if value > 0 else -math.inf,
    "sqrt": lambda value: math.sqrt(max(value, 0)),
    "sinh": lambda value: (_exp(value) - _exp(-value)) / 2,
    "tanh": math.tanh,
    "atan": math.atan,
    "floor": lambda value: float(math.floor(value)) if math.isfinite(value) else value,
    "ceil": lambda value: float(math.ceil(value)) if math.isfinite(value) else value,
}
COMBINE: dict[str, Callable[[Iterable[float]], float]] = {"add": sum, "min": min, "max": max}
KNOWN: dict[str, Range] = {
    **{"e": (math.e, math.e), "pi": (math.pi, math.pi), "sin": (-1, 1), "cos": (-1, 1)},
    **dict.fromkeys(("cosh", "factorial", "binomial"), (1, math.inf)),
}


class Ranges:
    """What hypotheses of the form `variable op term` and `abs(variable) op term` say about each term."""

    def __init__(self, given: Iterable[Relation]) -> None:
        self.box: dict[str, Range] = {}
        pairs = []
        for hypothesis in given:
            if hypothesis.op in ("<", "<=", "=="):
                pairs.append((hypothesis.left, hypothesis.right, hypothesis.op == "<"))
            if hypothesis.op in (">", ">=", "=="):
                pairs.append((hypothesis.right, hypothesis.left, hypothesis.op == ">"))
        for small, large, strict in pairs + pairs[::-1]:
            if large.op == "var":
                self._narrow(large.name, _inward(self.of(small)[0], strict), math.inf)
            if small.op == "var":
                self._narrow(small.name, -math.inf, -_inward(-self.of(large)[1], strict))
            if small.op == "abs" and small.args[0].op == "var":
                low = _inward(-self.of(large)[1], strict)
                self._narrow(small.args[0].name, low, -low)

    def _narrow(self, name: str, low: float, high: float) -> None:
        old = self.box.get(name, LINE)
        self.box[name] = (max(old[0], low), min(old[1], high))

    def sign(self, term: Term) -> int:
        """1 if the term is never negative, -1 if it is never positive, and 0 if that is not evident."""
        low, high = self.of(term)
        return 1 if low >= 0 else -1 if high <= 0 else 0

    def shows(self, relation: Relation) -> bool:
        low, high = self.of(relation.right - relation.left)
        return {"<": low > 0, "<=": low >= 0, ">": high < 0, ">=": high <= 0, "!=": low > 0 or high < 0}.get(
            relation.op, False
        )

    def of(self, term: Term) -> Range:
        op = term.op
        if op == "var":
            return self.box.get(term.name, LINE)
        if op == "num":
            value = float(term.value) if term.value.numerator < LARGE or term.value < LARGE else float(LARGE)
            return value, value
        if op in KNOWN:
            return KNOWN[op]
        parts = [self.of(arg) for arg in term.args]
        low, high = parts[0]
        if op in RISING:
            return RISING[op](low), RISING[op](high)
        if op == "neg":
            return -high, -low
        if op == "abs":
            return _absolute(parts[0])
        if op in COMBINE:
            low, high = (COMBINE[op](ends) for ends in zip(*parts, strict=True))
            return (low, high) if low <= high else LINE
        if op == "mul":
            return reduce(_times, parts)
        if op == "div":
            return _times(parts[0], _inverse(parts[1]))
        return _power(*parts) if op == "pow" else LINE


def _inward(low: float, strict: bool) -> float:
    """Step just inside an open end, so that `p < 1` shows `1 - p > 0`."""
    return low + max(abs(low) * 1e-13, 1e-30) if strict and math.isfinite(low) else low


def _absolute(part: Range) -> Range:
    return max(part[0], -part[1], 0), max(-part[0], part[1])


def _times(first: Range, second: Range) -> Range:
    corners = [one * other if one and other else 0 for one in first for other in second]
    return min(corners), max(corners)


def _inverse(part: Range) -> Range:
    low, high = part
    if low >= 0 and high > 0:
        return 1 / min(high, 1e30), 1 / low if low else math.inf
    if high <= 0 and low < 0:
        return 1 / high if high else -math.inf, 1 / max(low, -1e30)
    return LINE


def _power(base: Range, exponent: Range) -> Range:
    constant = exponent[0] == exponent[1]
    if constant and exponent[0] % 2 == 0:
        base = _absolute(base)
    if base[0] < 0 and not (constant and exponent[0] % 1):
        return LINE
    low, high = _times((RISING["log"](base[0]), RISING["log"](base[1])), exponent)
    return max(_exp(low), 1e-30 if base[0] > 0 else 0), _exp(high)
