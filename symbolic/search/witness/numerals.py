"""Exact numbers that are near a given one, simplest first."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice

from flint import arb

from ...kernel.terms import Term, call, number
from .balls import ball, fraction, value_of
from .tidy import rational, tidy

PLAINEST = [Fraction(text) for text in ("0", "1", "-1", "2", "1/2", "-2", "-1/2", "3", "4", "1/4", "3/4", "10")]
MOST_DIGITS = 90
WIDEST = 700  # a number whose logarithm is larger is written as an exponential
MATCH = 1e-13


def near(value: arb) -> Iterator[Fraction | Term]:
    """The plainest numbers, powers of ten on the way out to the value, and then ever closer roundings."""
    yield from PLAINEST
    if value.contains(0):
        return
    logarithm, sign = abs(value).log(), 1 if value > 0 else -1
    yield from (sign * power for power in decades(logarithm))
    if abs(logarithm) < WIDEST:
        yield from _roundings(fraction(value))
    elif abs(logarithm) < 10**300:
        for rounded in islice(near(logarithm), len(PLAINEST), None):
            yield call("exp", written(rounded)) if sign > 0 else -call("exp", written(rounded))


def decades(logarithm: arb) -> Iterator[Fraction]:
    """Powers of ten from 1 towards exp(logarithm), and just past it."""
    step = Fraction(10) if logarithm > 0 else Fraction(1, 10)
    count = int(min(float(abs(logarithm)), WIDEST) / math.log(10)) + 1
    return (step**power for power in range(1, count + 1) if power < 30 or power % 10 == 0 or power == count)


def _roundings(value: Fraction) -> Iterator[Fraction]:
    magnitude = math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator))
    for digits in range(MOST_DIGITS):
        unit = Fraction(10) ** (magnitude - digits)
        yield from sorted({value // unit * unit, -(-value // unit) * unit}, key=lambda rounded: abs(rounded - value))
        if digits < 2 and magnitude < 1:
            yield value.limit_denominator(10 ** (digits + 1))


def written(value: Fraction | Term) -> Term:
    """The number as one would type it: a long fraction as a decimal, and a long run of zeros as a power of ten."""
    if isinstance(value, Term):
        return value if (ratio := rational(value)) is None else written(ratio)
    if value < 0:
        return -written(-value)
    if value.denominator > 1000 and 10**MOST_DIGITS % value.denominator == 0 and value > 1e-4:
        return Term("num", value=value)
    top, bottom = (_with_power(part) for part in value.as_integer_ratio())
    return top if value.denominator == 1 else top / bottom


def _with_power(whole: int) -> Term:
    zeros = 0
    while whole and whole % 10 ** (zeros + 1) == 0:
        zeros += 1
    if zeros < 7:
        return number(whole)
    power = number(10) ** zeros
    return power if whole == 10**zeros else number(whole // 10**zeros) * power


def recognised(value: arb, constants: Sequence[Term] = ()) -> Iterator[Fraction | Term]:
    """Closed forms that agree with the value to 13 digits. They may use the given constants."""
    if not 1e-30 < abs(value) < 1e30:
        yield Fraction(0)
        return
    if (ratio := _ratio(value, 100_000)) is not None:
        yield ratio
        return
    sign = 1 if value > 0 else -1
    for degree in (2, 3, 4):
        if ratio := _ratio(abs(value) ** degree):
            yield tidy(number(ratio) ** Fraction(1, degree) * sign)
    if ratio := _ratio(abs(value).log()):
        yield tidy(call("exp", ratio) * sign)
    if ratio := _ratio(value.exp()):
        yield call("log", ratio)
    for constant in (Term("pi"), Term("e"), *constants):
        known = value_of(constant)
        for form, rest in ((constant.__mul__, value / known), (constant.__add__, value - known)):
            if ratio := _ratio(rest):
                yield tidy(form(ratio))
        if ratio := _ratio(value * known):
            yield tidy(number(ratio) / constant)
    for centre in (Fraction(top, 12) for top in range(-36, 37)):
        if ratio := _ratio((value - ball(centre)) ** 2, 200):
            yield tidy(number(centre) + call("sqrt", ratio) * (1 if value > ball(centre) else -1))
            return


def _ratio(value: arb, largest: int = 1000) -> Fraction | None:
    if not 1e-6 < abs(value) < 1e6:
        return None
    guess = Fraction(float(value)).limit_denominator(largest)
    return guess if abs(float(guess) - float(value)) < MATCH * min(abs(float(value)), 10) else None
