"""Exact algebra: sums of monomials in atoms, with rational coefficients and rational exponents.

An expression is defined where all of its atoms are, no zero has a negative exponent, and no negative number has a
fractional one. Every operation here *refines*: where the operands and the operation are defined, the result is
defined and has the right value. It may be defined in more places (x/x is 1), so the rules check domains themselves.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from math import lcm
from typing import Any
from weakref import WeakValueDictionary

from flint import fmpq, fmpq_mpoly_ctx

from .terms import require

Rational = Any  # an int or an fmpq; python-flint's annotations do not mix the two
MOST_PRODUCTS, MOST_BITS, MOST_DEGREE, MOST_FACTORED_TERMS = 400_000, 200_000, 160, 4000
MOST_KEY = 1_000_000  # characters in the formula of one atom, which nesting can double at each level
CACHE = 1 << 12

# What each kind of atom means, as a formula in its arguments. "base" is a bracket that is kept closed, and "log" is
# the logarithm of the magnitude, so that it splits over any product of nonzero factors.
FORMULAS = {
    **{"var": "", "pi": "pi", "base": "({})", "log": "log(abs({}))", "pow": "(({})^({}))"},
    **{kind: kind + "({})" for kind in ("exp", "abs", "sin", "cos", "atan", "floor", "factorial")},
}


class Atom:
    """A variable, or a function of expressions. Equal atoms are one object, and `key` is a formula for the value."""

    known: WeakValueDictionary[tuple[str, tuple[Expr, ...], str], Atom] = WeakValueDictionary()
    kind: str
    args: tuple[Expr, ...]
    key: str
    variables: frozenset[str]
    kinked: bool  # holds an abs or a power that a known sign would resolve

    def __new__(cls, kind: str, args: tuple[Expr, ...] = (), name: str = "") -> Atom:
        atom = cls.known.get((kind, args, name))
        if atom is None:
            require(kind in FORMULAS and len(args) == FORMULAS[kind].count("{}"), f"malformed atom {kind!r}")
            require(bool(name) == (kind == "var"), "only a variable has a name")
            require(sum(len(arg.key) for arg in args) <= MOST_KEY, "an expression is too large to write out")
            atom = super().__new__(cls)
            atom.kind, atom.args, atom.key = kind, args, name or FORMULAS[kind].format(*(arg.key for arg in args))
            atom.variables = frozenset([name] if name else ()).union(*(arg.variables for arg in args))
            atom.kinked = kind in ("abs", "pow") or any(arg.kinked for arg in args)
            cls.known[kind, args, name] = atom
        return atom

    def __reduce__(self) -> tuple[Any, ...]:
        return Atom, (self.kind, self.args, self.key if self.kind == "var" else "")

    def __pow__(self, exponent: Rational) -> Expr:
        return alone(self) if exponent == 1 else lift(Monomial([(self, exponent)]))

    @property
    def value(self) -> Expr:
        return self.args[0] if self.kind == "base" else self**1


class Monomial:
    """A product of powers of distinct atoms. Equal monomials are one object."""

    known: WeakValueDictionary[tuple[tuple[Atom, Rational], ...], Monomial] = WeakValueDictionary()
    powers: tuple[tuple[Atom, Rational], ...]
    variables: frozenset[str]

    def __new__(cls, factors: Iterable[tuple[Atom, Rational]] = ()) -> Monomial:
        exponents: dict[Atom, Rational] = {}
        for atom, k in factors:
            exponents[atom] = exponents.get(atom, 0) + k
        nonzero = ((atom, int(k) if k.denominator == 1 else k) for atom, k in exponents.items() if k)
        powers = tuple(sorted(nonzero, key=lambda power: power[0].key))
        key = tuple([(atom, k if isinstance(k, int) else (int(k.p), int(k.q))) for atom, k in powers])  # quick to hash
        monomial = cls.known.get(key)
        if monomial is None:
            # A certificate can name a variable "pi". With a tie in the order, one product would have two forms.
            require(len({atom.key for atom, _ in powers}) == len(powers), "two different atoms are written alike")
            monomial = cls.known[key] = super().__new__(cls)
            monomial.powers, monomial.variables = powers, frozenset().union(*(atom.variables for atom, _ in powers))
        return monomial

    def __reduce__(self) -> tuple[Any, ...]:
        return Monomial, (self.powers,)

    @cached_property
    def key(self) -> str:
        return "*".join(atom.key if k == 1 else f"{atom.key}^({fmpq(k)})" for atom, k in self.powers) or "1"

    def raised(self, exponent: Rational) -> Monomial:
        """Scale every exponent. For a fractional `exponent` this is the power only if no atom is negative."""
        return Monomial((atom, k * exponent) for atom, k in self.powers)

    def split(self, names: Iterable[str]) -> tuple[Monomial, Monomial]:
        """The part that mentions any of `names`, and the rest."""
        inside = [power for power in self.powers if not power[0].variables.isdisjoint(names)]
        if len(inside) in (0, len(self.powers)):
            return (self, UNIT) if inside else (UNIT, self)
        return Monomial(inside), Monomial(power for power in self.powers if power[0].variables.isdisjoint(names))


UNIT = Monomial()


@lru_cache(CACHE)
def alone(atom: Atom) -> Expr:
    """Not kept on the atom, which the table of monomials would then keep alive for ever."""
    return lift(Monomial([(atom, 1)]))


@lru_cache(2 * CACHE)
def times(a: Monomial, b: Monomial) -> Monomial:
    return Monomial(a.powers + b.powers)


class Expr:
    """An immutable sum of monomials with nonzero coefficients. `==` compares the form; `factor` can find a zero."""

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms

    def __reduce__(self) -> tuple[Any, ...]:
        return Expr, (self.terms,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.terms == other.terms  # the name Expr is gone at shutdown

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset((monomial, int(c.p), int(c.q)) for monomial, c in self.terms.items()))

    @cached_property
    def ordered(self) -> list[tuple[Monomial, Rational]]:
        """The terms in an order that is the same in every process, which a replay relies on."""
        return sorted(self.terms.items(), key=lambda term: term[0].key)

    @cached_property
    def key(self) -> str:
        return " + ".join(m.key if c == 1 else f"({c})*{m.key}" for m, c in self.ordered) or "0"

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset().union(*(monomial.variables for monomial in self.terms))

    @cached_property
    def size(self) -> int:
        """The number of terms, a long coefficient counting as several."""
        return sum(1 + c.height_bits() // 4096 for c in self.terms.values())

    @cached_property
    def kinked(self) -> bool:
        return any(atom.kinked for monomial in self.terms for atom, _ in monomial.powers)

    @cached_property
    def powers(self) -> tuple[tuple[Atom, Rational], ...]:
        """Every power of an atom that occurs, at any depth, inner ones first."""
        found: dict[tuple[Atom, Rational], None] = {}
        for monomial, _ in self.ordered:
            for atom, k in monomial.powers:
                found.update(dict.fromkeys([*(power for arg in atom.args for power in arg.powers), (atom, k)]))
        return tuple(found)

    @cached_property
    def rational(self) -> Rational | None:
        return self.terms.get(UNIT, fmpq(0)) if self.terms.keys() <= {UNIT} else None

    def collect(self, names: Iterable[str]) -> dict[Monomial, Expr]:
        """Group the terms by their part that mentions `names`; the values are the coefficients of those parts."""
        groups: dict[Monomial, dict[Monomial, Rational]] = {}
        for monomial, c in self.ordered:
            inside, outside = monomial.split(names)
            groups.setdefault(inside, {})[outside] = c
        return {inside: Expr(terms) for inside, terms in groups.items()}

    def __add__(self, other: Expr | Rational) -> Expr:
        return add([self, lift(other)])

    def __sub__(self, other: Expr | Rational) -> Expr:
        return self + -other

    def __neg__(self) -> Expr:
        return Expr({monomial: -c for monomial, c in self.terms.items()})

    def __mul__(self, other: Expr | Rational) -> Expr:
        terms = lift(other).terms
        if len(terms) == 1:
            ((n, d),) = terms.items()
            return Expr({m if n is UNIT else times(m, n): c * d for m, c in self.terms.items()})
        require(self.size * lift(other).size <= MOST_PRODUCTS, "an expression is too large to expand")
        return gather((times(m, n), c * d) for m, c in self.terms.items() for n, d in terms.items())

    def __truediv__(self, other: Expr | Rational) -> Expr:
        return self * lift(other) ** -1

    def __pow__(self, exponent: int) -> Expr:
        """An integer power, with its brackets kept closed."""
        factored = factor(self)
        if not factored.terms:
            require(exponent >= 0, "division by zero")
            return ZERO if exponent else ONE
        ((monomial, c),) = factored.terms.items()
        sign = -1 if c < 0 and exponent % 2 else 1
        return Expr({monomial.raised(exponent): fmpq(sign)}) * rational_power(abs(c), exponent)


def lift(value: Expr | Monomial | Rational) -> Expr:
    if isinstance(value, Expr):
        return value
    return Expr({value: fmpq(1)} if isinstance(value, Monomial) else {UNIT: fmpq(value)} if value else {})


ZERO, ONE, PI = lift(0), lift(1), Atom("pi") ** 1


def variable(name: str) -> Expr:
    return Atom("var", name=name).value


def gather(terms: Iterable[tuple[Monomial, Rational]]) -> Expr:
    sums: dict[Monomial, Rational] = {}
    for monomial, c in terms:
        sums[monomial] = sums[monomial] + c if monomial in sums else c
    require(len(sums) <= MOST_PRODUCTS, "an expression has too many terms")
    return Expr({monomial: c for monomial, c in sums.items() if c})


def add(parts: Iterable[Expr]) -> Expr:
    return gather(term for part in parts for term in part.terms.items())


def multiply(parts: Iterable[Expr]) -> Expr:
    product = ONE
    for part in parts:
        product = part if product is ONE else product * part
    return product


def primes(value: Rational) -> Iterator[tuple[Atom, int]]:
    """A positive rational as powers of integers: primes, and at most a large cofactor above and below the line."""
    for whole, side in ((value.p, 1), (value.q, -1)):
        for prime, k in whole.factor() if whole.bit_length() < 48 else whole.factor_smooth(10, 0):
            yield Atom("base", (lift(prime),)), side * int(k)


def rational_power(value: Rational, exponent: Rational) -> Expr:
    """A power of a positive rational. One that is irrational, or too long to write out, stays a monomial."""
    if exponent.denominator == 1 and value.height_bits() * abs(exponent) <= MOST_BITS:
        return lift(value ** int(exponent))
    return expansion(Monomial(primes(value)).raised(exponent))


def reduction(atom: Atom, k: Rational) -> tuple[Expr, int, Rational] | None:
    """(p, n, r) with atom^k = p^n * atom^r, where a bracket can be opened or a square rewritten."""
    whole = int(k.numerator // k.denominator)
    if atom.kind == "base" and (value := atom.args[0].rational):
        fits = whole and value.height_bits() * abs(whole) <= MOST_BITS
        return (lift(value**whole), 1, k - whole) if fits else None
    if atom.kind == "base" and 1 <= whole <= MOST_DEGREE:
        return atom.args[0], whole, k - whole
    if atom.kind in ("abs", "cos") and 2 <= whole <= MOST_DEGREE:
        square = atom.args[0] * atom.args[0] if atom.kind == "abs" else ONE - Atom("sin", atom.args) ** 2
        return square, whole // 2, k - whole // 2 * 2
    return None


@lru_cache(CACHE)
def expansion(monomial: Monomial) -> Expr:
    for atom, k in monomial.powers:
        if found := reduction(atom, k):
            inner, count, rest = found
            return expand(multiply([inner] * count) * lift(times(monomial, Monomial([(atom, rest - k)]))))
    return lift(monomial)


def expand(e: Expr) -> Expr:
    """Open every bracket that is not under a root or in a denominator."""
    return gather((n, c * d) for m, c in e.terms.items() for n, d in expansion(m).terms.items())


def content(e: Expr) -> Monomial:
    """The monomial that leaves every atom with least exponent zero."""
    exponents: dict[Atom, list[Rational]] = {}
    for monomial in e.terms:
        for atom, k in monomial.powers:
            exponents.setdefault(atom, []).append(k)
    return Monomial((atom, min(ks if len(ks) == len(e.terms) else [0, *ks])) for atom, ks in exponents.items())


def bracket(p: Expr) -> Expr:
    """A sum as a single term, with its bracket scaled in one standard way."""
    scale = fmpq(1, lcm(*(int(c.q) for c in p.terms.values()))) * (1 if p.ordered[-1][1] > 0 else -1)
    return Atom("base", (p * (1 / scale),)) ** 1 * scale


def factor(e: Expr) -> Expr:
    """`e` as zero or as a single term, in which each bracket is irreducible as a polynomial in its atoms."""
    factored = _factor(e) if len(e.terms) > 1 else e
    for monomial, c in factored.terms.items():
        if any(atom.kind == "base" and not atom.variables for atom, _ in monomial.powers):
            numbers = Monomial((a, k) for a, k in monomial.powers if a.kind == "base" and a.args[0].rational)
            return expansion(numbers) * Expr({times(monomial, numbers.raised(-1)): c})
    return factored


@lru_cache(CACHE)
def _factor(e: Expr) -> Expr:
    common = content(e)
    polynomial = expand(e * lift(common.raised(-1)))
    if polynomial != e:
        return factor(polynomial) * lift(common)
    # FLINT needs whole exponents, so its generator for an atom is the atom's root of this order.
    orders: dict[Atom, int] = {}
    for monomial, _ in e.ordered:
        for atom, k in monomial.powers:
            orders[atom] = lcm(orders.get(atom, 1), int(k.denominator))
    rows = {}
    for monomial, c in e.terms.items():
        exponents = dict(monomial.powers)
        rows[tuple(int(exponents.get(atom, 0) * order) for atom, order in orders.items())] = c
    if len(rows) > MOST_FACTORED_TERMS or max(map(max, rows)) > MOST_DEGREE:
        return bracket(e)
    unit, factors = fmpq_mpoly_ctx.get(("x", len(orders)), "lex").from_dict(rows).factor()
    result = lift(unit)
    for part, multiplicity in factors:
        terms = {
            Monomial((atom, fmpq(k, order)) for (atom, order), k in zip(orders.items(), row, strict=True) if k): c
            for row, c in part.terms()
        }
        result *= bracket(Expr(terms)) ** int(multiplicity)
    return result


def is_zero(e: Expr) -> bool:
    return not factor(e).terms
