"""A guess at a rate's constant, from samples of its domain."""

from __future__ import annotations

from ...kernel.claim_rules import hypotheses_of
from ...kernel.claims import Claim
from ..samples import sample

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
