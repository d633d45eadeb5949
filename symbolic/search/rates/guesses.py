"""Rates without a usable structure: samples suggest the constant, and the ordinary provers do the rest."""

from flint import fmpq

from ...kernel.algebra import Rational
from ...kernel.claim_rules import hypotheses_of
from ...kernel.claims import Claim, Relation, Step
from ...kernel.terms import Term
from ..plans import Plan
from ..samples import sample
from .effort import Effort
from .rounding import reported
from .structure import explicit, structural_constant, with_constant

MARGINS = (1, 2, 8)  # multiples of the largest ratio seen
MOMENT_CONSTANTS = (1, 2, 4, 16, 256)
RELIABLE = 1e3  # a value must be this many times its error bound


def largest_ratio(claim: Claim) -> float:
    """The largest left / right that is seen, and 1 at least."""
    reader = hypotheses_of(claim)
    context, sides = reader.context, (reader(claim.goal.left), reader(claim.goal.right))
    names = frozenset().union(*(e.variables for e in (*sides, *context.bounds)))
    samples = sample(context.facts, names, claim.integers & names)
    (left, left_error), (right, right_error) = map(samples.estimate, sides)
    ratios = (left / right)[(left > RELIABLE * left_error) & (right > RELIABLE * right_error)]
    return float(ratios[ratios < 1e100].max(initial=1))


def guessed_constant(claim: Claim, effort: Effort) -> Rational | None:
    """A constant with which the claim has been proved."""
    if claim.random & claim.variables:
        guesses = [fmpq(constant) for constant in MOMENT_CONSTANTS]
    else:
        guesses = [reported(largest_ratio(claim) * (1 - 1e-6) * margin) for margin in MARGINS]
    return next((constant for constant in guesses if effort.prove(explicit(claim, constant))), None)


def by_guess(claim: Claim, effort: Effort) -> Step | None:
    constant = guessed_constant(claim, effort)
    return constant and with_constant(claim, constant, effort)


def summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in summands(arg)] if term.op == "add" else [term]


def term_by_term(claim: Claim, effort: Effort) -> Step | None:
    """Bound each term on the left by itself: by one term on the right, or by all of them."""
    lefts, rights = summands(claim.goal.left), summands(claim.goal.right)
    if len(lefts) == len(rights) == 1:
        return None
    steps, total = [], fmpq(0)
    for left in lefts:
        parts = [claim.with_goal(Relation(left, "<~", right)) for right in dict.fromkeys([*rights, claim.goal.right])]
        constants = ((part, guessed_constant(part, effort) or structural_constant(part, effort)) for part in parts)
        if not (found := next(((part, constant) for part, constant in constants if constant), None)):
            return None
        steps.append(explicit(*found))
        total += found[1]
    # As lemmas, the steps keep their proofs, which were found under the claim's own hypotheses.
    plan = Plan("unfold")
    for step in reversed(steps):
        plan = Plan("lemma", (step, {}), {-1: plan})
    return effort.follow(explicit(claim, total), plan) and with_constant(claim, total, effort)


def by_elimination(claim: Claim, effort: Effort) -> Step | None:
    """Either an earlier term on the right covers the left side, or its being small forces the last one to."""
    *earlier, last = summands(claim.goal.right)
    cases = [Relation(claim.goal.left, "<=", right) for right in earlier]
    rest = claim.assuming(*(case.negated() for case in cases)).with_goal(Relation(claim.goal.left, "<~", last))
    if not earlier or not (constant := guessed_constant(rest, effort)):
        return None
    plan = Plan("step", (explicit(rest, constant).goal,))
    for case in reversed(cases):
        plan = Plan("split", (case,), {-1: plan})
    return effort.follow(explicit(claim, constant), plan) and with_constant(claim, constant, effort)
