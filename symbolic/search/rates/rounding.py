"""Short rationals that lie just above a float."""

from fractions import Fraction
from math import ceil, floor, log10

from flint import fmpq

from ...kernel.algebra import Rational

NOISE = 1e-11


def above(value: float, digits: int = 3) -> Rational:
    """A simple fraction that the float stands for, or else the float rounded up to this many digits."""
    simple = Fraction(value).limit_denominator(48)
    if abs(simple - value) <= NOISE * abs(value) < 1e-6:
        return fmpq(*simple.as_integer_ratio())
    step = fmpq(10) ** (floor(log10(abs(value))) + 1 - digits)
    return step * ceil(value / float(step) - NOISE)


def below(value: float) -> Rational:
    return -above(-value)


def reported(value: float) -> Rational:
    """A whole number with at most two significant digits, or three for a value that is whole already."""
    whole = max(1, ceil(value * (1 - NOISE)))
    step = 10 ** max(0, len(str(whole)) - 2 - (whole <= value * (1 + NOISE)))
    return fmpq(-(-whole // step) * step)
