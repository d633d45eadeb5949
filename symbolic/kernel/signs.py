"""Sets of possible signs, and their arithmetic."""

from typing import NamedTuple

from .algebra import Expr, Rational

NEG, NIL, POS = 1, 2, 4
NONPOS, NONZERO, NONNEG, ANY = NEG | NIL, NEG | POS, NIL | POS, NEG | NIL | POS
SIGNS = {"<": NEG, "<=": NONPOS, "==": NIL, "!=": NONZERO, ">=": NONNEG, ">": POS}


class Fact(NamedTuple):
    """The sign of `expr` is one of `signs`."""

    expr: Expr
    signs: int


def within(signs: int, allowed: int) -> bool:
    return not signs & ~allowed


def sign_of(value: Rational) -> int:
    return POS if value > 0 else NEG if value < 0 else NIL


def flipped(signs: int) -> int:
    return signs & NIL | (POS if signs & NEG else 0) | (NEG if signs & POS else 0)


def sign_of_sum(a: int, b: int) -> int:
    cancels = a & flipped(b)
    return (a | b) & NONZERO | (NIL if cancels else 0)


def sign_of_product(a: int, b: int) -> int:
    return (a | b) & NIL | (POS if a & b & NONZERO else 0) | (NEG if a & flipped(b) & NONZERO else 0)


def sign_of_power(signs: int, exponent: Rational) -> int:
    """Where the power is defined."""
    if exponent < 0:
        signs &= NONZERO
    if exponent.denominator != 1:
        return signs & NONNEG
    return signs if exponent.numerator % 2 else signs & NIL | (POS if signs & NONZERO else 0)
