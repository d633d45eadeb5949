"""What every peer shares: the answers, and the check of a proposed counterexample."""

import operator
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from lemmacheck.symbolic.kernel.claims import Claim, Relation
from lemmacheck.symbolic.kernel.terms import Term
from lemmacheck.symbolic.numeric import Undefined, precise

HOLDS, FAILS, UNKNOWN = "holds", "fails", "unknown"
COMPARE = {
    **{"<": operator.lt, "<=": operator.le, "==": operator.eq},
    **{">": operator.gt, ">=": operator.ge, "!=": operator.ne},
}
DIGITS, TIE = 100, 1e-60  # a solver's irrational values are read to 80 digits, so sides this close count as equal
RATE_CONSTANT = 1000

Point = Mapping[str, Fraction | Term]


def holds(relation: Relation, point: Point) -> bool | None:
    """None where a side is undefined."""
    try:
        gap = precise(relation.left - relation.right, point, digits=DIGITS)
        size = abs(precise(relation.left, point, digits=DIGITS))
    except Undefined:
        return None
    return COMPARE[relation.op](gap if abs(gap) > TIE * size else 0, 0)


def breaks(claim: Claim, point: Point) -> bool:
    whole = all(
        precise(Term("var", name=name), point, digits=DIGITS) % 1 == 0 for name in claim.integers & point.keys()
    )
    return whole and all(holds(hypothesis, point) for hypothesis in claim.given) and not holds(claim.goal, point)


def explicit(rate: Claim) -> Claim:
    """A rate at one generous constant. A proof of this proves the rate; a counterexample shows nothing."""
    return rate.with_goal(Relation(rate.goal.left, "<=", rate.goal.right * RATE_CONSTANT))


def without_definitions(claim: Claim) -> Claim:
    """Put in each hypothesis `x == term`, so that a model need not hit an irrational value."""
    for hypothesis in claim.given:
        name = hypothesis.left.name
        if hypothesis.op == "==" and name and name not in hypothesis.right.variables | claim.integers:
            values = {name: hypothesis.right}
            given = tuple(other.substitute(values) for other in claim.given if other is not hypothesis)
            defined = Relation(hypothesis.right, "==", hypothesis.right)
            return without_definitions(replace(claim, goal=claim.goal.substitute(values), given=(*given, defined)))
    return claim
