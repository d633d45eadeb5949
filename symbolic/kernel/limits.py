"""Behaviour as the variable FAR tends to +infinity, every other variable staying fixed.

An expression is expanded over *scales*: positive monomials in FAR, its iterated logarithms, and exponentials of
unbounded multiples of scales. A series is a finite sum of coefficient * scale, plus O(scale) for each of its errors.
Nothing is assumed about a coefficient: where its sign matters it must be evident, and strict.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from .algebra import (
    CACHE,
    ONE,
    PI,
    UNIT,
    ZERO,
    Atom,
    Expr,
    Monomial,
    add,
    expand,
    factor,
    is_zero,
    lift,
    times,
    variable,
)
from .context import Context
from .functions import apply, derivative, exp, floor, log, power, rebuild, stirling
from .signs import ANY, NEG, NIL, NONPOS, POS, within
from .terms import Rejected, require

FAR = "t∞"  # no identifier, so no claim can mention it
SMALL = Atom("var", name="ε→0")
ORDERS = (1, 2, 4, 7)


class Series(NamedTuple):
    terms: dict[Monomial, Expr]
    errors: frozenset[Monomial] = frozenset()

    @property
    def scales(self) -> set[Monomial]:
        return {*self.terms, *self.errors}

    def about_constant(self) -> tuple[Expr, Series]:
        rest = {scale: c for scale, c in self.terms.items() if scale is not UNIT}
        return self.terms.get(UNIT, ZERO), Series(rest, self.errors)


BOUNDED = Series({}, frozenset([UNIT]))


def exact(e: Expr) -> Series:
    """An expression whose atoms in FAR are all scales already."""
    return Series({scale: c for scale, c in expand(e).collect([FAR]).items() if not is_zero(c)})


def log_depth(atom: Atom) -> int:
    return 0 if atom.kind == "var" else 1 + log_depth(atom.args[0].powers[-1][0])


@lru_cache(CACHE)
def taylor_coefficients(function: Expr, count: int) -> tuple[Expr, ...]:
    """The first `count` of them, at a centre that is still the variable SMALL."""
    coefficients = [function]
    for j in range(1, count):
        coefficients.append(derivative(coefficients[-1], SMALL.key) / j)
    return tuple(coefficients)


class Expansion:
    """Series to one order, in a context that speaks only of the other variables."""

    def __init__(self, context: Eventually, order: int) -> None:
        self.context, self.order = context, order
        self.seen: dict[Atom, Series] = {}
        self.growths: dict[Monomial, int] = {UNIT: NIL}

    def growth(self, scale: Monomial) -> int:
        """POS if the scale tends to infinity, NEG if to zero, NIL if it is 1, and ANY if that is not evident."""
        if scale not in self.growths:
            self.growths[scale] = ANY
            if all(atom.kind != "exp" for atom, _ in scale.powers):
                _, k = min(scale.powers, key=lambda power: log_depth(power[0]))
                self.growths[scale] = POS if k > 0 else NEG
            else:
                with suppress(Rejected):  # every term of a scale's logarithm is unbounded
                    self.growths[scale] = self.leading(exact(log(lift(scale))))[2]
        return self.growths[scale]

    def compare(self, a: Monomial, b: Monomial) -> int:
        return self.growth(times(a, b.raised(-1)))

    def leading(self, series: Series) -> tuple[Monomial, Expr, int]:
        """The scale that dominates all others, its coefficient, and that coefficient's strict sign."""
        for scale, c in series.terms.items():
            others = (series.terms.keys() - {scale}) | series.errors
            if all(self.compare(other, scale) == NEG for other in others):
                signs = self.context.sign(c)
                if signs in (POS, NEG):
                    return scale, c, signs
                self.context.doubts.append(c)
        raise Rejected("no leading term is evident")

    def sign(self, series: Series) -> int:
        return self.leading(series)[2] if series.scales else NIL

    def vanishes(self, series: Series) -> bool:
        return all(self.growth(scale) == NEG for scale in series.scales)

    def sum(self, *parts: Series) -> Series:
        """Add, and absorb whatever an error covers."""
        errors: list[Monomial] = []
        for error in sorted({error for part in parts for error in part.errors}, key=lambda scale: scale.key):
            if not any(within(self.compare(error, kept), NONPOS) for kept in errors):
                errors = [kept for kept in errors if self.compare(kept, error) != NEG] + [error]
        terms = {}
        for scale in sorted({scale for part in parts for scale in part.terms}, key=lambda scale: scale.key):
            if not any(within(self.compare(scale, error), NONPOS) for error in errors):
                c = add(part.terms.get(scale, ZERO) for part in parts)
                terms.update({} if is_zero(c) else {scale: c})
        return Series(terms, frozenset(errors))

    def product(self, a: Series, b: Series) -> Series:
        errors = {times(m, n) for x, y in ((a, b), (b, a)) for m in x.errors for n in y.scales}
        rows = (Series({times(m, n): c * d for n, d in b.terms.items()}) for m, c in a.terms.items())
        return self.sum(Series({}, frozenset(errors)), *rows)

    def taylor(self, function: Callable[[Expr], Expr], centre: Expr, small: Series) -> Series:
        """function(centre + small), for a function that is analytic at the centre."""
        require(self.vanishes(small), "a remainder is not evidently small")
        result = Series({}, frozenset(scale.raised(self.order) for scale in small.scales))
        raised = Series({UNIT: ONE})
        for c in taylor_coefficients(function(SMALL.value), self.order if small.scales else 1):
            result = self.sum(result, self.product(Series({UNIT: rebuild(self.context, c, {SMALL: centre})}), raised))
            raised = self.sum(Series({}, result.errors), self.product(raised, small))
        return result

    def relative(self, series: Series) -> tuple[Expr, Monomial, Series]:
        """(c, m, s) with series = c * m * (1 + s), and s tending to zero."""
        scale, c, _ = self.leading(series)
        rest = Series({m: d for m, d in series.terms.items() if m is not scale}, series.errors)
        return c, scale, self.product(rest, Series({scale.raised(-1): c**-1}))

    def power(self, series: Series, k: Expr) -> Series:
        if k == ONE:
            return series
        if k.rational in (2, 3, 4):
            return self.product(series, self.power(series, k - 1))
        c, scale, small = self.relative(series)
        correction = self.taylor(lambda u: SMALL**k.rational, ONE, small)
        return self.product(Series({scale.raised(k.rational): power(self.context, c, k)}), correction)

    def exp(self, series: Series) -> Series:
        large = {scale: c for scale, c in series.terms.items() if self.growth(scale) in (POS, NIL)}
        small = Series({scale: c for scale, c in series.terms.items() if scale not in large}, series.errors)
        front = exact(exp(self.context, add(lift(scale) * c for scale, c in large.items())))
        return self.product(front, self.taylor(lambda u: exp(self.context, u), ZERO, small))

    def floor(self, centre: Expr, rest: Series) -> Series | None:
        """floor(centre + rest), if it is evidently constant in the end."""
        if self.vanishes(rest):
            low = floor(self.context, centre)
            with suppress(Rejected):
                return exact(low - 1 if self.sign(self.sum(exact(centre - low), rest)) == NEG else low)
        return None

    def atom(self, atom: Atom) -> Series:
        if atom.kind == "var":
            return exact(atom.value)
        require(atom.kind != "pow", "a power whose base has no known sign has no expansion")
        inner = self(atom.args[0])
        if atom.kind == "base":
            return inner
        if atom.kind == "factorial":  # its argument is not negative, so Stirling's error is O(scale^-3)
            error = Series({}, frozenset([self.leading(inner)[0].raised(-3)]))
            return self.exp(self.sum(self(stirling(atom.args[0])), error))
        if atom.kind == "abs":
            return self.product(inner, exact(ONE if self.leading(inner)[2] == POS else -ONE))
        if atom.kind == "log":
            c, scale, small = self.relative(inner)
            return self.sum(exact(log(c) + log(lift(scale))), self.taylor(log, ONE, small))
        centre, rest = inner.about_constant()
        if atom.kind == "floor":
            return self.floor(centre, rest) or self.sum(inner, BOUNDED)
        # What is left is sin, cos or atan: analytic everywhere, and bounded.
        if self.vanishes(rest):
            return self.taylor(lambda u: apply(self.context, atom.kind, u), centre, rest)
        if atom.kind != "atan":
            return BOUNDED
        end = exact(PI / (2 if self.leading(inner)[2] == POS else -2))
        return self.sum(end, self.taylor(lambda u: -apply(self.context, "atan", u), ZERO, self.power(inner, -ONE)))

    def __call__(self, e: Expr) -> Series:
        parts = []
        for monomial, c in e.collect([FAR]).items():
            # Exponentials go together, so that their large parts can cancel.
            exponent = add(atom.args[0] * k for atom, k in monomial.powers if atom.kind == "exp")
            part = Series({UNIT: c})
            if exponent.terms:
                part = self.product(part, self.exp(self(exponent)))
            for atom, k in monomial.powers:
                if atom.kind != "exp":
                    if atom not in self.seen:
                        self.seen[atom] = self.atom(atom)
                    part = self.product(part, self.power(self.seen[atom], lift(k)))
            parts.append(part)
        return self.sum(*parts)


class Eventually(Context):
    """A context in which the sign of an expression in FAR is the one that it has for all large FAR."""

    def __init__(self, context: Context) -> None:
        require(all(FAR not in fact.expr.variables for fact in context.facts), "the limit's variable is in use")
        super().__init__(context.integers)
        self.bounds, self.absurd = context.bounds, context.absurd
        self.doubts: list[Expr] = []  # coefficients whose sign was wanted, for the search to settle

    def sign(self, e: Expr) -> int:
        if FAR in e.variables and e not in self.seen and factor(e).terms:
            for order in ORDERS:
                with suppress(Rejected):
                    expansion = Expansion(self, order)
                    self.seen[e] = expansion.sign(expansion(e))
                    break
        return super().sign(e)

    def limit(self, e: Expr) -> Expr:
        """The finite limit of an expression that is defined for all large FAR."""
        for order in ORDERS:
            with suppress(Rejected):
                expansion = Expansion(self, order)
                centre, rest = expansion(e).about_constant()
                if expansion.vanishes(rest):
                    return centre
        raise Rejected("no finite limit is evident")


T = variable(FAR)
