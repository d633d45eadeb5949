"""What tactics see and what they propose."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any

from ..kernel.algebra import PI, Atom, Expr, Monomial, Rational, add, factor, is_zero, lift
from ..kernel.context import Context
from ..kernel.functions import is_integer, rebuild
from ..kernel.sequents import Sequent
from ..kernel.signs import NEG, NIL, NONNEG, NONZERO, POS, Fact
from ..kernel.terms import Rejected
from .samples import Samples, sample


@dataclass(frozen=True)
class Plan:
    """A rule to apply. `then` has plans for some of the goals that it leaves, counted from the last, which is -1.

    The prover takes on the other goals itself. A plan with a `penalty` is tried later, and less deeply.
    """

    rule: str
    arguments: tuple[Any, ...] = ()
    then: dict[int, Plan] = field(default_factory=dict)
    penalty: int = 0
    otherwise: Plan | None = None  # for when this plan rests on a guess from samples, which can miss a thin face

    @property
    def settles(self) -> bool:
        """Whether it only learns a sign, or takes a boundary apart."""
        return not self.then and (self.rule == "have" or (self.rule == "cases" and self.arguments[-1].signs == NONZERO))

    def followed_by(self, plan: Plan | None) -> Plan:
        return replace(self, then={**self.then, -1: plan}, penalty=self.penalty + plan.penalty) if plan else self

    def costing(self, penalty: int) -> Plan:
        return replace(self, penalty=self.penalty + penalty)


Plans = Iterator[Plan]


def have(*facts: Fact) -> Plan:
    return Plan("have", facts)


def cases(e: Expr, *signs: int) -> Plan:
    return Plan("cases", tuple(Fact(e, s) for s in signs or (NIL, POS, NEG)))


def factors(e: Expr) -> tuple[tuple[Atom, Rational], ...]:
    return next((monomial.powers for monomial in factor(e).terms), ())


def atoms(e: Expr, *kinds: str) -> list[Atom]:
    """The atoms of these kinds that mention a variable, at any depth, inner ones first."""
    return list(dict.fromkeys(atom for atom, _ in e.powers if atom.kind in kinds and atom.variables))


def grouped(e: Expr, wanted: Callable[[Atom, Rational], bool]) -> dict[Monomial, Expr]:
    """The terms of `e` by their part in the wanted powers, with the coefficients of those parts."""
    groups: dict[Monomial, list[Expr]] = {}
    for monomial, c in e.ordered:
        part = Monomial(power for power in monomial.powers if wanted(*power))
        groups.setdefault(part, []).append(Expr({monomial: c}) * lift(part.raised(-1)))
    return {part: add(terms) for part, terms in groups.items()}


def size(e: Expr) -> float:
    """How hard `e` looks: transcendental atoms count most, then terms and degrees."""
    roots = {atom for atom, k in e.powers if atom.kind == "base" and atom.variables and k.denominator != 1}
    hard = atoms(e, "exp", "log", "sin", "cos", "atan")
    degrees = sum(min(abs(int(k.numerator)), 12) for atom, k in e.powers if atom.variables)
    inner = sum(len(arg.terms) for atom, _ in e.powers for arg in atom.args)
    return 12 * len(hard) + 8 * len(roots) + len(e.terms) + inner / 2 + degrees / 4


class View:
    """A sequent, with samples of its domain."""

    def __init__(self, sequent: Sequent) -> None:
        self.sequent, self.context, self.expr, self.signs = sequent, sequent.context, sequent.expr, sequent.signs

    @cached_property
    def samples(self) -> Samples:
        variables = self.sequent.variables
        return sample(self.context.facts, variables, self.context.integers & variables)

    def guess(self, e: Expr) -> int:
        """POS or NEG if `e` seems to keep that sign or be zero; NONZERO if it takes both; 0 if neither is seen."""
        evident = self.context.sign(e) & NONZERO
        return self.samples.seen(e) if evident == NONZERO else evident

    def looks_false(self) -> bool:
        if not self.samples.count:
            return False
        if not self.context.sign(self.expr) & self.signs or self.samples.seen(self.expr) & ~self.signs:
            return True
        return (
            not self.signs & NIL and len(self.sequent.variables) == 1 and any(map(self.fails_at, self.exact_points()))
        )

    def exact_points(self) -> list[Expr]:
        """Where a strict goal in one variable may touch, unseen by samples: closed ends, and multiples of pi."""
        ends = [
            lift(r)
            for q, shifts in self.context.bounds.items()
            for r, s in shifts.items()
            if s & NIL and len(q.powers) == 1
        ]
        return ends + [PI * k / 2 for k in range(-4, 13) if atoms(self.expr, "sin", "cos")]

    def fails_at(self, point: Expr) -> bool:
        at, nothing = {Atom("var", name=x): point for x in self.sequent.variables}, Context()
        with suppress(Rejected):
            inside = all(nothing.shows(Fact(rebuild(nothing, e, at), signs)) for e, signs in self.context.facts)
            whole = not self.context.integers & self.sequent.variables or is_integer(nothing, point)
            return inside and whole and is_zero(rebuild(nothing, self.expr, at))
        return False

    def settle(self, e: Expr, strictly: bool = True) -> Plan | None:
        """A step toward making the sign of `e` evident, or None if it is so already."""
        evident = self.context.sign(e)
        if evident in (POS, NEG, NIL) or (not strictly and evident & NONZERO != NONZERO):
            return None
        unsettled = [
            atom.value if atom.kind != "abs" else atom.args[0]
            for atom, k in factors(e)
            if (signs := self.context.sign(atom**k)) not in (POS, NEG) and (strictly or signs & NONZERO == NONZERO)
        ]
        if not unsettled:
            return None
        part = min(unsettled, key=size)
        seen = self.guess(part)
        if seen not in (POS, NEG):
            awkward = size(part) > 30 or bool(atoms(part, "sin", "cos"))
            return (cases(part) if strictly else cases(part, NONNEG, NEG)).costing(1 + awkward)
        if not self.samples.touches_zero(part):
            plan = have(Fact(part, seen if strictly else seen | NIL))
            closed = any(signs & NIL for _, signs in self.context.facts) or len(part.variables) > 1
            thin = strictly and closed and self.context.sign(part) & NIL
            return replace(plan, otherwise=cases(part, NIL, NONZERO).costing(1)) if thin else plan
        return have(Fact(part, seen | NIL)) if self.context.sign(part) != seen | NIL else cases(part, NIL, NONZERO)

    def without(self, dropped: list[Fact], *added: Fact) -> Plan:
        return Plan("weaken", (*(fact for fact in self.context.facts if fact not in dropped), *added))

    def fresh(self, stem: str = "u") -> str:
        used = self.sequent.variables | self.context.integers
        return next(name for i in count() if (name := f"{stem}{i or ''}") not in used)
