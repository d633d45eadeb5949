"""The choice of free parameters that makes a sum of powers of them least, up to a constant factor.

A sum is about its largest term, so this is a linear programme in the logarithms, and Fourier-Motzkin elimination
solves it in closed form: each term that grows with a parameter is balanced against each that falls.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from math import inf
from typing import NamedTuple

from flint import fmpq

from ..kernel.algebra import ONE, Atom, Expr, Rational, add, lift, multiply
from ..kernel.claims import Relation
from ..kernel.functions import magnitude, rebuild
from ..kernel.signs import POS
from ..kernel.terms import Term, call
from ..search.rates.facts import sides
from ..search.rates.orders import Orders
from ..syntax.plain import BadInput, show

MOST_TERMS = 60


class Stage(NamedTuple):
    """The terms of the bound before `name` is eliminated, and monomials that must be at most 1."""

    name: str
    terms: list[Expr]
    limits: list[Expr]


def exponent(monomial: Expr, name: str) -> Rational:
    return fmpq(dict(monomial.ordered[0][0].powers).get(Atom("var", name=name), 0))


def bare(monomial: Expr) -> Expr:
    return lift(next(iter(monomial.collect(monomial.variables))))


def by_slope(monomials: Sequence[Expr], name: str) -> tuple[list[Expr], list[Expr], list[Expr]]:
    """Those that fall as the parameter grows, those that stay level, and those that rise."""
    falling, rising = ([m for m in monomials if exponent(m, name) * way > 0] for way in (-1, 1))
    return falling, [m for m in monomials if not exponent(m, name)], rising


class Balance:
    """`rate` and `choices` are the answer. `needs` says when the limits leave any choice at all."""

    def __init__(
        self, bound: Term, free: Sequence[str], given: Sequence[Relation], integers: frozenset[str], seconds: float
    ) -> None:
        self.free, self.frozen = frozenset(free), False
        self.everywhere = Orders(bound, given, integers, seconds)
        if self.everywhere.is_empty():
            raise BadInput(f"the hypotheses leave no value for {', '.join(free)}, which must be positive")
        limits = [m for hypothesis in given if hypothesis.variables & self.free for m in self.limits_of(hypothesis)]
        limits += [ONE / Atom("var", name=name).value for name in free if name in integers]
        terms = self.everywhere.dominant(self.terms_of(self.everywhere.summands(bound)))
        self.stages: list[Stage] = []
        for name in free:
            self.stages.append(Stage(name, terms, list(dict.fromkeys(limits))))
            terms, limits = self.eliminated(self.stages[-1])
        if not terms:
            raise BadInput(f"the bound comes as near to 0 as one likes: give limits for {', '.join(free)}")
        self.rate = self.everywhere.dominant(terms)
        self.needs = limits
        self.values: dict[Atom, Expr] = {}
        self.choices: dict[str, Term] = {}
        for stage in reversed(self.stages):
            self.settle(stage, stage.name in integers)

    def moves(self, atom: Atom) -> bool:
        return any(self.everywhere.values[name].variables & self.free for name in atom.variables)

    def terms_of(self, e: Expr) -> list[Expr]:
        """Monomials in the free parameters whose sum is about `e`. Negative terms and logarithms are left out."""
        found = [bare(term) for monomial in sides(e)[1] for term in self.spread(monomial)]
        self.frozen |= bool(sides(e)[0])
        if len(found) > MOST_TERMS:
            raise BadInput(f"balancing this bound takes more than {MOST_TERMS} terms: tune fewer parameters at once")
        return found

    def spread(self, monomial: Expr) -> list[Expr]:
        orders = self.everywhere
        for atom, k in monomial.ordered[0][0].powers:
            if atom.key in self.free or not self.moves(atom):
                continue
            value, rest = orders.values[atom.key], monomial / atom**k
            if max(orders.ratio(atom.value, ONE), orders.ratio(ONE, atom.value)) < inf:
                return self.spread(rest)
            if value.op == "log":
                self.frozen = True
                return self.spread(rest)
            if value.op == ("max" if k > 0 else "min") or (value.op == "add" and k > 0):
                parts = [orders.summands(arg) for arg in value.args]
            elif value.op in ("ceil", "floor") and (k > 0 or orders.context.sign(atom.value) == POS):
                inner = orders.shape(value.args[0])
                parts = [inner, ONE] if value.op == "ceil" and k > 0 else [inner]
            else:
                raise BadInput(f"cannot tune through {show(value):.60}: the bound must be a sum of powers")
            return self.terms_of(add(rest * self.raised(m, k) for part in parts for m in sides(part)[1]))
        return [monomial]

    def limits_of(self, hypothesis: Relation) -> Iterator[Expr]:
        """A strict limit is tightened by half, and a sum shares its limit among its terms."""
        left, op, right = hypothesis.left, hypothesis.op, hypothesis.right
        for small, large in [(left, right)] * (op in ("<", "<=", "==")) + [(right, left)] * (op in (">", ">=", "==")):
            orders = self.everywhere
            parts = sides(orders.summands(small) if small.variables & self.free else orders.shape(small))[1]
            for part in parts:
                limit = part / orders.shape(large) * len(parts) * (1 if "=" in op else 2)
                if any(self.moves(atom) and atom.key not in self.free for atom, _ in limit.ordered[0][0].powers):
                    raise BadInput(f"cannot tune under {show(hypothesis):.60}: a limit must compare products of powers")
                yield limit

    def raised(self, monomial: Expr, k: Rational) -> Expr:
        return magnitude(self.everywhere.context, monomial, k)

    def cancelled(self, keep: Expr, other: Expr, name: str) -> Expr:
        """`keep` at the value of the parameter where `other` is 1."""
        return keep * self.raised(other, -exponent(keep, name) / exponent(other, name))

    def eliminated(self, stage: Stage) -> tuple[list[Expr], list[Expr]]:
        name = stage.name
        (falling, terms, rising), (lows, limits, highs) = by_slope(stage.terms, name), by_slope(stage.limits, name)
        for up in rising:
            for down in falling:
                share = exponent(up, name) / (exponent(up, name) - exponent(down, name))
                terms.append(self.raised(up, 1 - share) * self.raised(down, share))
        terms += [self.cancelled(up, low, name) for up in rising for low in lows]
        terms += [self.cancelled(down, high, name) for down in falling for high in highs]
        limits += [self.cancelled(low, high, name) for low in lows for high in highs]
        return self.everywhere.dominant(self.terms_of(add(terms))), [limit for limit in limits if limit != ONE]

    def settle(self, stage: Stage, whole: bool) -> None:
        """Take the simplest value that attains the rate, given the values of the parameters that went later."""
        orders, atom = self.everywhere, Atom("var", name=stage.name)
        terms, limits = (
            [rebuild(orders.context, m, self.values) for m in ms if exponent(m, stage.name)]
            for ms in (stage.terms, stage.limits)
        )
        rate = orders.total(add(self.rate))

        def serves(value: Expr) -> bool:
            if orders.context.sign(value) != POS:
                return False
            at = {atom: value}
            inside = (orders.ratio(rebuild(orders.context, limit, at), ONE) <= 1 + 1e-9 for limit in limits)
            return all(inside) and all(orders.ratio(rebuild(orders.context, term, at), rate) < inf for term in terms)

        value = next(filter(serves, self.candidates(Stage(stage.name, terms, limits), rate, serves)), None)
        if value is None:
            raise BadInput(f"no one formula for {stage.name} is best: say which coefficients are positive")
        self.values[atom], choice = value, orders.concrete(value)
        if whole and not orders.signs.is_integer(choice):
            choice = call("floor" if by_slope(limits, stage.name)[2] else "ceil", choice)
        self.choices[stage.name] = choice

    def candidates(self, stage: Stage, rate: Expr, serves: Callable[[Expr], bool]) -> Iterator[Expr]:
        name, orders = stage.name, self.everywhere
        (falling, _, rising), (lows, _, highs) = by_slope(stage.terms, name), by_slope(stage.limits, name)

        def root(monomial: Expr) -> Expr:
            return self.cancelled(Atom("var", name=name).value, monomial, name)

        def extreme(op: str, values: list[Expr]) -> Expr:
            return reduce(lambda a, b: orders.extreme(op, a, b), values)

        def clipped(values: list[Expr], kept: list[Expr]) -> Expr:
            capped = extreme("min", [*(root(high) for high in highs if high in kept), *values])
            return extreme("max", [*(root(low) for low in lows if low in kept), capped])

        def balanced(kept: list[Expr]) -> Expr:
            ups, downs = ([m for m in ms if m in kept] for ms in (rising, falling))
            return clipped([extreme("max", [root(up / down) for down in downs]) for up in ups], kept)

        def simplified(build: Callable[[list[Expr]], Expr], kept: list[Expr]) -> Expr:
            for part in list(kept):
                fewer = [m for m in kept if m != part]
                if [part] not in ([m for m in ms if m in kept] for ms in (rising, falling)) and serves(build(fewer)):
                    kept = fewer
            return build(kept)

        positive = all(orders.context.sign(term) == POS for term in stage.terms)
        yield from (root(up / down) for up in rising for down in falling if orders.context.sign(up * down) == POS)
        yield from map(root, stage.limits or [] if stage.terms or stage.limits else [Atom("var", name=name).value])
        if rising and falling and positive:
            yield simplified(balanced, [*stage.limits, *stage.terms])
        # A coefficient may be zero, or nothing pulls the other way: go just far enough to attain the rate.
        for op, terms in (("max", falling), ("min", rising)):
            if terms and orders.context.sign(multiply([rate, *terms])) == POS:
                enough = [extreme(op, [root(term / rate) for term in terms])]
                yield simplified(lambda kept: clipped(enough, kept), stage.limits)  # noqa: B023
