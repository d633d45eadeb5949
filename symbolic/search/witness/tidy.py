"""Shortens the terms that the search builds: folds numbers and collects like terms and factors.

The result has the same value wherever the input is defined. It may be defined in more places.
"""

import math
from collections.abc import Container
from fractions import Fraction

from flint import fmpz

from ...kernel.terms import Term, call, number, total
from .balls import value_of

LONGEST_POWER = 400  # in bits; a longer number reads better as a power
NAUGHT, UNIT = number(0), number(1)
AT_ZERO = {"exp": 1, "cosh": 1, "cos": 1, "sinh": 0, "sin": 0, "tanh": 0, "atan": 0}
ON_RATIONALS = {"abs": abs, "floor": math.floor, "ceil": math.ceil, "min": min, "max": max}


def rational(term: Term) -> Fraction | None:
    """The value of a number, a quotient of numbers or their negative."""
    if term.op == "num":
        return term.value
    if term.op == "neg" and not term.variables:
        inner = rational(term.args[0])
        return None if inner is None else -inner
    if term.op == "div" and not term.variables:
        top, bottom = map(rational, term.args)
        return top / bottom if top is not None and bottom else None
    return None


def is_integer(term: Term, integers: Container[str]) -> bool:
    """Whether its form shows it."""
    if not term.args:
        return term.name in integers or (term.op == "num" and term.value.denominator == 1)
    if term.op == "pow" and (rational(term.args[1]) or -1) < 0:
        return False
    if term.op in ("add", "neg", "mul", "pow", "abs", "min", "max"):
        return all(is_integer(arg, integers) for arg in term.args)
    return term.op in ("floor", "ceil", "factorial", "binomial")


def size(term: Term) -> int:
    """About the number of characters that it takes to type."""
    if term.op == "num":
        return 1 + (term.value.numerator * term.value.denominator).bit_length() * 3 // 10
    return 1 + sum(map(size, term.args))


def tidy(term: Term) -> Term:
    if not term.args:
        return term
    term = Term(term.op, tuple(map(tidy, term.args)))
    if term.op in ("add", "neg"):
        return _sum(term)
    if term.op in ("mul", "div", "pow", "sqrt"):
        return _product(*_factors(term))
    return _function(term)


def summands(term: Term) -> list[Term]:
    """The parts of a sum, without their signs."""
    return [part for arg in term.args for part in summands(arg)] if term.op in ("add", "neg") else [term]


def _function(term: Term) -> Term:
    inner = term.args[0]
    values = [value for value in map(rational, term.args) if value is not None]
    if len(values) == len(term.args) and term.op in ON_RATIONALS:
        return number(ON_RATIONALS[term.op](*values))  # type: ignore[operator]
    if term.op in ("min", "max") and not term.variables:
        for arg in term.args:
            gaps = (value_of(arg - other if term.op == "max" else other - arg) for other in term.args if other != arg)
            if all(gap > 0 for gap in gaps):
                return arg
    if values == [0] and term.op in AT_ZERO:
        return number(AT_ZERO[term.op])
    if term.op == "log" and (values == [1] or inner.op == "e"):
        return NAUGHT if values else UNIT
    if {term.op, inner.op} == {"exp", "log"}:
        return inner.args[0]
    return Term("e") if term.op == "exp" and values == [1] else term


def _sum(term: Term) -> Term:
    weights: dict[Term, Fraction] = {}

    def collect(part: Term, weight: Fraction) -> None:
        if part.op in ("add", "neg"):
            for arg in part.args:
                collect(arg, -weight if part.op == "neg" else weight)
            return
        coefficient, powers = _factors(part)
        rest = _product(Fraction(1), powers)
        if rest.op == "add":
            collect(rest, weight * coefficient)
        else:
            weights[rest] = weights.get(rest, 0) + weight * coefficient

    collect(term, Fraction(1))
    parts = sorted(((weight, rest) for rest, weight in weights.items() if weight), key=lambda part: part[0] < 0)
    return total([_product(weight, _factors(rest)[1]) for weight, rest in parts])


def _factors(term: Term) -> tuple[Fraction, dict[Term, Fraction]]:
    """A coefficient, and each other factor with its exponent."""
    if term.op == "num":
        return term.value, {}
    if term.op == "neg":
        coefficient, powers = _factors(term.args[0])
        return -coefficient, powers
    if term.op in ("mul", "div"):
        coefficient, powers = Fraction(1), {}
        for place, arg in enumerate(term.args):
            sign = -1 if term.op == "div" and place else 1
            factor, more = _factors(arg)
            if not factor and sign < 0:
                return Fraction(1), {term: Fraction(1)}
            coefficient *= factor**sign
            for base, power in more.items():
                powers[base] = powers.get(base, 0) + sign * power
        return coefficient, powers
    exponent = Fraction(1, 2) if term.op == "sqrt" else rational(term.args[1]) if term.op == "pow" else None
    if exponent is None:
        return Fraction(1), {term: Fraction(1)}
    coefficient, powers = _factors(term.args[0])
    raised = _raise(coefficient, exponent)
    if raised is None or (powers and exponent.denominator > 1):
        return Fraction(1), {term.args[0]: exponent}
    return raised, {base: power * exponent for base, power in powers.items()}


def _raise(base: Fraction, exponent: Fraction) -> Fraction | None:
    """The power, if it is a short rational."""
    length = (base.numerator * base.denominator).bit_length() - 1
    if length * abs(exponent) > LONGEST_POWER or (not base and exponent < 0):
        return None
    if exponent.denominator == 1:
        return base**exponent.numerator
    if base < 0 or exponent.denominator > LONGEST_POWER:
        return None
    root = Fraction(*(int(fmpz(part).root(exponent.denominator)) for part in base.as_integer_ratio()))
    return root**exponent.numerator if root**exponent.denominator == base else None


def _product(coefficient: Fraction, powers: dict[Term, Fraction]) -> Term:
    if coefficient <= 0:
        return -_product(-coefficient, powers) if coefficient else NAUGHT

    def side(whole: int, sign: int) -> Term:
        parts = [] if whole == 1 else [number(whole)]
        parts += [_power(base, power * sign) for base, power in powers.items() if power * sign > 0]
        return call("mul", *parts) if len(parts) > 1 else parts[0] if parts else UNIT

    top, bottom = side(coefficient.numerator, 1), side(coefficient.denominator, -1)
    return top if bottom is UNIT else top / bottom


def _power(base: Term, exponent: Fraction) -> Term:
    return base if exponent == 1 else call("sqrt", base) if exponent == Fraction(1, 2) else base**exponent
