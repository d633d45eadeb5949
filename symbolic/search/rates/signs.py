"""The signs of a claim's subterms, proved one after another."""

from __future__ import annotations

from collections.abc import Callable

from ...kernel.claim_rules import hypotheses_of
from ...kernel.claims import Claim, Relation
from ...kernel.functions import is_integer
from ...kernel.sequents import Reader, Sequent
from ...kernel.signs import NEG, NIL, NONNEG, NONZERO, POS, Fact
from ...kernel.terms import Term, number
from ..plans import Plan, View

ZERO = number(0)


class Unsigned(Exception):
    """A term has no one sign, as far as can be shown. The proof must split on it."""

    def __init__(self, term: Term) -> None:
        self.term = term


class Signs:
    """`claim` grows by each relation that took a proof, and `provable` is asked for those proofs."""

    def __init__(self, claim: Claim, provable: Callable[[Claim], bool]) -> None:
        self.claim, self.provable, self.context = claim, provable, hypotheses_of(claim).context
        self.view = View(Sequent(self.context, Fact(Reader(self.context)(ZERO), NONNEG)))
        self.steps: list[Relation] = []

    def of(self, term: Term, least: Term = ZERO) -> int:
        """The sign of term - least: strict, or with zero allowed."""
        e = Reader(self.context)(term - least)
        evident = self.context.sign(e)
        if evident in (POS, NEG):
            return evident
        if evident == NIL:
            return NONNEG
        sampled = e.variables <= self.view.sequent.variables
        seen = evident & NONZERO if evident & NONZERO != NONZERO or not sampled else self.view.guess(e)
        for way, op in ((POS, ">"), (NEG, "<")):
            if seen & ~way & NONZERO and sampled:
                continue
            if not (sampled and self.view.samples.touches_zero(e)) and self.shows(Relation(term, op, least)):
                return way
            if evident == way | NIL or self.shows(Relation(term, op + "=", least)):
                return way | NIL
        raise Unsigned(term if least == ZERO else term - least)

    def shows(self, relation: Relation) -> bool:
        reader = Reader(self.context)
        fact = reader.fact(relation)
        if self.context.shows(fact):
            return True
        if not self.provable(self.claim.with_goal(relation)):
            return False
        self.claim, self.context = self.claim.assuming(relation), reader.context.assuming(fact)
        self.steps.append(relation)
        return True

    def is_integer(self, term: Term) -> bool:
        return is_integer(self.context, Reader(self.context)(term))

    def before(self, plan: Plan) -> Plan:
        for relation in reversed(self.steps):
            plan = Plan("step", (relation,), {-1: plan})
        return plan
