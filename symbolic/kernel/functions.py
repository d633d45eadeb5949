"""The table of functions: the normal form, domain and derivative of each. All of it refines, as in `algebra`."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from flint import fmpq

from .algebra import (
    CACHE,
    ONE,
    PI,
    ZERO,
    Atom,
    Expr,
    Rational,
    add,
    expand,
    factor,
    lift,
    multiply,
    primes,
    rational_power,
)
from .enclosures import constant_floor
from .signs import NEG, NIL, NONNEG, NONPOS, NONZERO, POS, Fact, within
from .terms import require

if TYPE_CHECKING:
    from .context import Context

MOST_FACTORIAL, MOST_MULTIPLE_ANGLE, MOST_ANGLES = 5000, 8, 6


def is_integer(context: Context, e: Expr) -> bool:
    def whole(atom: Atom) -> bool:
        if atom.kind in ("base", "abs", "factorial"):
            return is_integer(context, atom.args[0])
        return atom.kind == "floor" or (atom.kind == "var" and atom.key in context.integers)

    return all(
        c.q == 1 and all(k > 0 and k.denominator == 1 and whole(atom) for atom, k in monomial.powers)
        for monomial, c in e.terms.items()
    )


def magnitude(context: Context, e: Expr, exponent: Rational = 1) -> Expr:
    """|e|^exponent, factor by factor."""
    for monomial, c in factor(e).terms.items():
        parts = [rational_power(abs(c), exponent)]
        for atom, k in monomial.powers:
            power, signs = k * exponent, context.sign(atom**1)
            if k.denominator != 1 or within(signs, NONNEG) or (power / fmpq(2)).q == 1:
                parts.append(atom**power)
            elif not within(signs, NONPOS):
                parts.append(Atom("abs", (atom**1,)) ** power)
            else:
                parts.append(-(atom**power) if power.denominator == 1 else Atom("base", (-atom.value,)) ** power)
        return multiply(parts)
    require(exponent > 0, "division by zero")
    return ZERO


def power(context: Context, base: Expr, exponent: Expr) -> Expr:
    k = factor(exponent).rational
    if k is not None:
        return base ** int(k) if k.q == 1 else magnitude(context, base, k)
    if context.sign(base) == POS:
        return exp(context, factor(exponent) * log(base))
    for odd in (0, 1) if context.sign(base) == NEG else ():
        if is_integer(context, expand((exponent - odd) / 2)):
            return exp(context, factor(exponent) * log(base)) * (-1) ** odd
    if context.sign(base) == NIL and context.sign(exponent) == POS:
        return ZERO
    return Atom("pow", (base, exponent)) ** 1


def exp(context: Context, e: Expr) -> Expr:
    parts = []
    for monomial, c in expand(e).ordered:
        atom, k = monomial.powers[0] if len(monomial.powers) == 1 else (None, 0)
        undoes_log = atom is not None and atom.kind == "log" and k == 1
        parts.append(
            magnitude(context, atom.args[0], c) if atom and undoes_log else Atom("exp", (lift(monomial),)) ** c
        )
    return multiply(parts)


@lru_cache(CACHE)
def log(e: Expr) -> Expr:
    """log|e|, as a sum over the factors of e. None of them is zero if e is not."""
    factored = factor(e)
    require(factored.terms, "the logarithm of zero")
    ((monomial, c),) = factored.terms.items()
    parts = []
    for atom, k in (*primes(abs(c)), *monomial.powers):
        if atom.kind == "exp":
            parts.append(atom.args[0] * k)
        elif atom.kind == "abs" or (atom.kind == "base" and atom.variables and atom.value.ordered[-1][1] < 0):
            parts.append(log(atom.args[0] if atom.kind == "abs" else -atom.value) * k)
        else:
            parts.append(Atom("log", (atom**1,)) ** 1 * k)
    return add(parts)


def sin_cos(e: Expr) -> tuple[Expr, Expr]:
    """Sine and cosine, by the addition formulas over the terms of `e` and over small whole multiples."""
    e, sin, cos = expand(e), ZERO, ONE
    if len(e.terms) > MOST_ANGLES:  # each would double the result
        return Atom("sin", (e,)) ** 1, Atom("cos", (e,)) ** 1
    for monomial, c in e.ordered:
        angle, count = lift(monomial) * abs(c), 1
        if lift(monomial) == PI and (12 * c).q == 1:
            root2, root6 = (rational_power(fmpq(n), fmpq(1, 2)) * fmpq(1, 4) for n in (2, 6))
            s, k, count = root6 - root2, root6 + root2, int(12 * abs(c)) % 24  # at pi/12
        else:
            if monomial.variables and c.q == 1 and abs(c) <= MOST_MULTIPLE_ANGLE:
                angle, count = lift(monomial), int(abs(c))
            s, k = Atom("sin", (angle,)) ** 1, Atom("cos", (angle,)) ** 1
        s = s if c > 0 else -s
        for _ in range(count):
            sin, cos = expand(sin * k + cos * s), expand(cos * k - sin * s)
    return sin, cos


def atan(e: Expr) -> Expr:
    e = expand(e)
    if e.terms and e.ordered[-1][1] < 0:
        return -atan(-e)
    return ZERO if e == ZERO else PI / 4 if e == ONE else Atom("atan", (e,)) ** 1


def floor(context: Context, e: Expr) -> Expr:
    e = expand(e if e.variables else factor(e))
    whole = Expr({m: c for m, c in e.terms.items() if is_integer(context, Expr({m: c}))})
    rest = e - whole
    if (value := rest.rational) is not None:
        return whole + value.floor()
    low = None if rest.variables else constant_floor(rest)
    return whole + (Atom("floor", (rest,)) ** 1 if low is None else low)


def factorial(e: Expr) -> Expr:
    """The atom stands for Gamma(e + 1) at any e >= 0."""
    n = expand(e).rational
    if n is not None and n.q == 1 and 0 <= n <= MOST_FACTORIAL:
        return lift(math.factorial(int(n)))
    return Atom("factorial", (expand(e),)) ** 1


def apply(context: Context, kind: str, *args: Expr) -> Expr:
    """The normal form of a kind of atom at these arguments."""
    if kind in ("sin", "cos"):
        return sin_cos(*args)[kind == "cos"]
    if kind in ("exp", "abs", "floor"):
        return {"exp": exp, "abs": magnitude, "floor": floor}[kind](context, args[0])
    if kind == "pow":
        return power(context, *args)
    return {"base": factor, "log": log, "atan": atan, "factorial": factorial}[kind](*args)  # type: ignore[operator]


def rebuild(context: Context, e: Expr, values: Mapping[Atom, Expr] | None = None) -> Expr:
    """`e` with atoms replaced by `values`, and with whatever the context's signs now resolve."""
    images = dict(values or {})
    if not images and not e.kinked:
        return e

    def image(e: Expr) -> Expr:
        return add(
            multiply([lift(c), *(power(context, images[a], lift(k)) if a in images else a**k for a, k in m.powers)])
            if any(atom in images for atom, _ in m.powers)
            else Expr({m: c})
            for m, c in e.terms.items()
        )

    for atom in dict.fromkeys(atom for atom, _ in e.powers):
        if atom not in images and atom.args:
            args = tuple(image(arg) for arg in atom.args)
            if args != atom.args or atom.kind in ("abs", "pow"):
                images[atom] = apply(context, atom.kind, *args)
    return image(e)


@lru_cache(CACHE)
def conditions(e: Expr, smooth: bool = False) -> tuple[Fact, ...]:
    """What makes `e` defined, inner conditions first. If `smooth`, roots must also stay away from zero.

    The domain of a "pow" atom is no such list, and callers must deal with those atoms themselves.
    """
    found = []
    for atom, k in e.powers:
        if atom.kind in ("log", "factorial"):
            found.append(Fact(atom.args[0], NONZERO if atom.kind == "log" else NONNEG))
        if atom.kind != "exp" and (k < 0 or k.denominator != 1):
            found.append(Fact(atom**1, NONZERO if k.denominator == 1 else POS if k < 0 or smooth else NONNEG))
    return tuple(dict.fromkeys(found))


@lru_cache(CACHE)
def derivative(e: Expr, x: str) -> Expr:
    """The partial derivative, valid on any interval of x where `conditions(e, smooth=True)` hold."""
    return add(
        Expr({monomial: c * k}) * atom**-1 * atom_derivative(atom, x)
        for monomial, c in e.terms.items()
        for atom, k in monomial.powers
        if x in atom.variables
    )


@lru_cache(CACHE)
def atom_derivative(atom: Atom, x: str) -> Expr:
    if atom.kind == "var":
        return ONE
    require(atom.kind not in ("abs", "floor", "factorial", "pow"), f"{atom.kind} has no derivative in {x}")
    (u,) = atom.args
    outer = {
        "base": lambda: ONE,
        "exp": lambda: atom**1,
        "log": lambda: u**-1,
        "sin": lambda: Atom("cos", (u,)) ** 1,
        "cos": lambda: -(Atom("sin", (u,)) ** 1),
        "atan": lambda: (u * u + 1) ** -1,
    }
    return outer[atom.kind]() * derivative(u, x)


def stirling(u: Expr) -> Expr:
    """For u > 0, this exceeds log Gamma(u + 1) by less than 1/(360 u^3), and by more than zero (DLMF 5.11(ii))."""
    return (u + fmpq(1, 2)) * log(u) - u + log(PI * 2) / 2 + (u * 12) ** -1


def listed_facts(context: Context, atom: Atom) -> list[Fact]:
    """The facts about a function that the rules cannot derive, for an atom that is defined."""
    require(atom.kind in ("floor", "factorial"), f"nothing is listed for {atom.kind}")
    u, value = atom.args[0], atom**1
    if atom.kind == "floor":
        return [Fact(u - value, NONNEG), Fact(value + 1 - u, POS)]
    facts = [Fact(factorial(u + 1) - value * factor(u + 1), NIL)]
    if context.sign(u) == POS:
        excess = log(value) - stirling(u)
        facts += [Fact(-excess, POS), Fact(excess + u**-3 / 360, POS)]
    return facts
