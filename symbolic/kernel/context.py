"""Hypotheses, and the signs that are evident from them without any search."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property, lru_cache
from math import gcd, lcm

from flint import fmpq

from .algebra import CACHE, ONE, UNIT, ZERO, Atom, Expr, Monomial, Rational, expand, factor, lift
from .enclosures import constant_sign
from .functions import is_integer, rebuild
from .signs import (
    ANY,
    NEG,
    NIL,
    NONNEG,
    NONPOS,
    NONZERO,
    POS,
    Fact,
    flipped,
    sign_of,
    sign_of_power,
    sign_of_product,
    sign_of_sum,
    within,
)


@lru_cache(CACHE)
def offset_form(e: Expr) -> tuple[Rational, Expr, Rational]:
    """(s, q, r) with e = s * (q - r), where q has no constant term and is the same for all multiples and shifts."""
    rest = [c for monomial, c in e.ordered if monomial is not UNIT]
    scale = fmpq(gcd(*(int(c.p) for c in rest)), lcm(*(int(c.q) for c in rest))) * (1 if rest[-1] > 0 else -1)
    shift = e.terms.get(UNIT, fmpq(0))
    return scale, (e - shift) * (1 / scale), -shift / scale


@lru_cache(CACHE)
def with_constants_grouped(e: Expr) -> dict[Monomial, Expr]:
    return e.collect(e.variables)


class Context:
    """An immutable set of facts, each defined and true at the point under discussion.

    `bounds[q][r]` holds the possible signs of q - r. A context that has met a contradiction is `absurd`.
    """

    def __init__(self, integers: frozenset[str] = frozenset()) -> None:
        self.integers, self.absurd = integers, False
        self.bounds: dict[Expr, dict[Rational, int]] = {}
        self.seen: dict[Expr | Atom, int] = {}

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        found = (Fact(q - r, signs) for q, shifts in self.bounds.items() for r, signs in shifts.items())
        return tuple(sorted(found, key=lambda fact: (len(fact.expr.key), fact.expr.key)))

    def changed(self, **attributes: object) -> Context:
        other = copy(self)
        vars(other).pop("facts", None)
        vars(other).update(attributes, seen={})
        return other

    def shows(self, fact: Fact) -> bool:
        return self.absurd or within(self.sign(fact.expr), fact.signs)

    def sign(self, e: Expr) -> int:
        """The signs that `e` can have where it is defined."""
        if (value := e.rational) is not None:
            return sign_of(value)
        if e not in self.seen:
            signs = self.termwise(e) & self.recorded(e)
            if signs not in (POS, NEG, NIL, 0):
                unit, core = self.core(e)
                signs &= sign_of_product(unit, self.termwise(core) & self.recorded(core))
            self.seen[e] = signs
        return self.seen[e]

    def termwise(self, e: Expr) -> int:
        signs = NIL
        for monomial, coefficient in with_constants_grouped(e).items():
            value = coefficient.rational
            term = constant_sign(coefficient) if value is None else sign_of(value)
            for atom, k in monomial.powers:
                term = sign_of_product(term, sign_of_power(self.atom_sign(atom), k))
            signs = sign_of_sum(signs, term)
            if signs == ANY:
                break
        return signs

    def recorded(self, e: Expr) -> int:
        """What the facts say about `e`, up to a multiple and a shift: x >= 2 shows that 3*x - 1 > 0."""
        if e.rational is not None:
            return ANY
        scale, q, r = offset_form(e)
        signs = ANY
        wave = q.powers[-1][0].kind in ("sin", "cos") and q == q.powers[-1][0] ** 1
        for known, known_signs in (*self.bounds.get(q, {}).items(), *[(-1, NONNEG), (1, NONPOS)] * wave):
            signs &= sign_of_sum(known_signs, sign_of(known - r))
        return signs if scale > 0 else flipped(signs)

    def atom_sign(self, atom: Atom) -> int:
        if atom not in self.seen:
            signs = ANY
            if atom.kind in ("exp", "pi", "factorial"):
                signs = POS
            elif atom.kind == "base":
                signs = self.termwise(atom.value)
            elif atom.kind == "abs":
                signs = sign_of_power(self.sign(atom.args[0]), 2)
            elif atom.kind == "atan":
                signs = self.sign(atom.args[0])
            elif excess := self.above_one(atom):
                signs = self.sign(excess)
            elif not atom.variables:
                signs = constant_sign(atom.value)
            self.seen[atom] = signs & self.recorded(atom.value)
        return self.seen[atom]

    def above_one(self, atom: Atom) -> Expr | None:
        """For log|p|, the expression |p| - 1, which has the same sign, if the sign of p is known."""
        inner = self.sign(atom.args[0]) & NONZERO if atom.kind == "log" else NONZERO
        return None if inner == NONZERO else (atom.args[0] if inner == POS else -atom.args[0]) - 1

    def core(self, e: Expr) -> tuple[int, Expr]:
        """A strict sign and an expression whose product has the sign of `e`: its factors of unknown sign."""
        for monomial, c in factor(e).terms.items():
            unit, kept = sign_of(c), []
            for atom, k in monomial.powers:
                signs = sign_of_power(self.atom_sign(atom), k)
                if signs in (POS, NEG):
                    unit = sign_of_product(unit, signs)
                elif atom.kind == "abs":
                    kept += [(inner, 2) for m in factor(atom.args[0]).terms for inner, j in m.powers if j > 0]
                    unit = unit if factor(atom.args[0]).terms else NIL
                else:
                    kept.append((atom, 1 if k.denominator == 1 and k % 2 else 2))
            return unit, kept[0][0].value if len(kept) == 1 and kept[0][1] == 1 else lift(Monomial(kept))
        return POS, ZERO

    def assuming(self, *facts: Fact) -> Context:
        context = self
        for fact in facts:
            context = context.including(fact)
        if context is self:
            return self
        # A new sign may resolve an abs, or a factor, in an older fact.
        stale = [q for q in context.bounds if q.kinked or (len(q.terms) == 1 and len(q.ordered[0][0].powers) > 1)]
        for q in sorted(stale, key=lambda q: q.key):
            shifts, rest = context.bounds[q], {p: rs for p, rs in context.bounds.items() if p != q}
            context = context.changed(bounds=rest)
            for r, signs in sorted(shifts.items()):
                context = context.including(Fact(rebuild(context, q - r), signs))
        return context

    def including(self, fact: Fact) -> Context:
        if self.shows(fact):
            return self
        signs = fact.signs & self.sign(fact.expr)
        unit, core = self.core(fact.expr)
        if not signs or core.rational is not None:
            return self if signs else self.changed(absurd=True)
        signs = signs if unit == POS else flipped(signs)
        powers = core.ordered[0][0].powers if list(core.terms.values()) == [1] else ()  # a bracket may hold -log(x)
        if len(powers) == 1 and powers[0][1] == 2:
            return self.including(Fact(powers[0][0].value, signs & NIL | (NONZERO if signs & POS else 0)))
        if len(powers) == 1 and powers[0][1] == 1 and (excess := self.above_one(powers[0][0])):
            return self.including(Fact(excess, signs))
        context = self
        if len(powers) > 1 and not signs & NIL:
            for atom, _ in powers:
                context = context.including(Fact(atom.value, NONZERO))
        return context.recording(core, signs)

    def recording(self, e: Expr, signs: int) -> Context:
        scale, q, r = offset_form(e)
        signs = signs if scale > 0 else flipped(signs)
        if signs != NONZERO and is_integer(self, expand(q)):
            if signs == NIL and r.q != 1:
                return self.changed(absurd=True)
            if signs in (POS, NONNEG):
                r, signs = fmpq(r.floor() + 1 if signs == POS else r.ceil()), NONNEG
            elif signs in (NEG, NONPOS):
                r, signs = fmpq(r.ceil() - 1 if signs == NEG else r.floor()), NONPOS
        signs &= self.recorded(q - r)
        old = self.bounds.get(q, {})
        shifts = {s: known for s, known in old.items() if not within(sign_of_sum(signs, sign_of(r - s)), known)}
        return self.changed(bounds={**self.bounds, q: {**shifts, r: signs}}, absurd=self.absurd or not signs)


def context_of(facts: Iterable[Fact], integers: frozenset[str]) -> Context:
    return Context(integers).assuming(*facts)


FALSE = Fact(-ONE, NONNEG)
