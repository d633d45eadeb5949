"""The signs of a claim's subterms, proved one after another."""

from collections.abc import Callable
from contextlib import suppress

from ...kernel.claim_rules import hypotheses_of
from ...kernel.claims import Claim, Relation
from ...kernel.functions import is_integer
from ...kernel.sequents import Reader
from ...kernel.signs import NEG, NIL, NONNEG, NONZERO, POS, SIGNS
from ...kernel.terms import Term, number
from ..plans import Plan
from ..samples import sample
from .facts import lemma

ZERO = number(0)
# The sign of a function from those of its arguments, the strict one first. Each is a lemma that the certificate proves.
INHERITED = {
    "min": [("min(a, b) > 0", "a > 0, b > 0"), ("min(a, b) >= 0", "a >= 0, b >= 0")],
    "max": [("max(a, b) > 0", "a > 0"), ("max(a, b) > 0", "b > 0"), ("max(a, b) >= 0", "a >= 0")],
    "log": [("log(a) > 0", "a > 1"), ("log(a) >= 0", "a >= 1")],
    "ceil": [("ceil(a) > 0", "a > 0"), ("ceil(a) >= 0", "a >= 0")],
    "floor": [("floor(a) > 0", "a >= 1"), ("floor(a) >= 0", "a >= 0")],
    "tanh": [("tanh(a) > 0", "a > 0"), ("tanh(a) >= 0", "a >= 0")],
}


class Unsigned(Exception):
    """A term has no one sign, as far as can be shown. The proof must split on it."""

    def __init__(self, term: Term) -> None:
        self.term = term


class Signs:
    """`claim` grows by each relation that took a proof, and `provable` is asked for those proofs."""

    def __init__(self, claim: Claim, provable: Callable[[Claim, Plan | None], bool]) -> None:
        self.claim, self.provable, self.context = claim, provable, hypotheses_of(claim).context
        names = claim.variables.union(*(q.variables for q in self.context.bounds))
        self.samples = sample(self.context.facts, names, claim.integers & names)
        self.steps: list[Relation] = []

    def of(self, term: Term, least: Term = ZERO) -> int:
        """The sign of term - least: with zero allowed unless that is plainly ruled out."""
        if least == ZERO and (inherited := self.inherited(term)):
            return inherited
        e = Reader(self.context)(term - least)
        evident = self.context.sign(e)
        if evident in (POS, NEG, NIL):
            return NONNEG if evident == NIL else evident
        seen = evident & NONZERO if evident & NONZERO != NONZERO else self.samples.seen(e)
        for way, op in ((POS, ">="), (NEG, "<=")):
            if not seen & ~way and self.shows(Relation(term, op, least)):
                return way | NIL
        raise Unsigned(term if least == ZERO else term - least)

    def is_positive(self, term: Term) -> bool:
        """For a term that is not negative. Few need to be positive, and a false guess at it is slow to fail."""
        if term.op == "log":
            self.shows(Relation(term.args[0], ">", number(1)))
        for arg in term.args if term.op in ("min", "ceil", "tanh") else ():
            self.shows(Relation(arg, ">", ZERO))
        return self.inherited(term) == POS or self.shows(Relation(term, ">", ZERO))

    def inherited(self, term: Term) -> int | None:
        if term.op == "floor":
            with suppress(Unsigned):
                self.of(term.args[0], number(1))
        for goal, given in INHERITED.get(term.op, ()):
            rule, values = lemma(goal, given), dict(zip("ab", term.args, strict=False))
            premises = (self.is_evident(premise.substitute(values)) for premise in rule.given)
            if all(premises) and self.shows(rule.goal.substitute(values), Plan("lemma", (rule, values))):
                return SIGNS[rule.goal.op]
        return None

    def is_evident(self, relation: Relation) -> bool:
        return self.context.shows(Reader(self.context).fact(relation))

    def shows(self, relation: Relation, plan: Plan | None = None) -> bool:
        if self.is_evident(relation):
            return True
        reader = Reader(self.context)
        fact = reader.fact(relation)
        doubted = not plan and not fact.signs & NIL and self.samples.touches_zero(fact.expr)
        if doubted or not self.provable(self.claim.with_goal(relation), plan):
            return False
        reader.assume(fact)
        self.claim, self.context = self.claim.assuming(relation), reader.context
        self.steps.append(relation)
        return True

    def is_integer(self, term: Term) -> bool:
        return is_integer(self.context, Reader(self.context)(term))

    def before(self, plan: Plan) -> Plan:
        for relation in reversed(self.steps):
            plan = Plan("step", (relation,), {-1: plan})
        return plan
