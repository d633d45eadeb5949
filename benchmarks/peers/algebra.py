"""sympy, by several routes. Definedness is granted, as for the solvers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

import sympy
from points import FAILS, HOLDS, UNKNOWN, breaks, without_definitions
from sympy.calculus.util import continuous_domain, function_range

from lemmacheck.symbolic.kernel.claims import Claim, Relation
from lemmacheck.symbolic.syntax.sympy_bridge import from_sympy, relation_to_sympy, to_sympy

SIGNS = {">": "positive", ">=": "nonnegative", "==": "zero", "!=": "nonzero"}
ALLOWED = {
    **{">": sympy.Interval.open(0, sympy.oo), ">=": sympy.Interval(0, sympy.oo)},
    **{"==": sympy.FiniteSet(0), "!=": sympy.Reals - sympy.FiniteSet(0)},
}
REWRITES = (
    lambda gap: gap,
    sympy.expand,
    sympy.factor,
    lambda gap: sympy.factor(sympy.expand(sympy.expand_log(sympy.expand_func(gap).rewrite(sympy.exp)))),
    sympy.simplify,
)

Values = dict[sympy.Symbol, sympy.Expr]


def against_zero(relation: Relation) -> tuple[sympy.Expr, str]:
    gap = to_sympy(relation.left - relation.right)
    return (-gap, relation.op.replace("<", ">")) if "<" in relation.op else (gap, relation.op)


def walls(claim: Claim) -> Iterator[tuple[sympy.Expr, str]]:
    for hypothesis in claim.given:
        if hypothesis.left.op == "abs" and "<" in hypothesis.op:
            (inner,) = hypothesis.left.args
            yield from (against_zero(replace(hypothesis, left=side)) for side in (inner, -inner))
        elif hypothesis.op not in ("==", "!="):
            yield against_zero(hypothesis)


def reparametrised(claim: Claim, names: list[str], values: Values) -> Iterator[Values]:
    """sympy knows signs, not ranges. So x >= a becomes x = a + s, and a <= x < b becomes x = (a + b s)/(1 + s).

    Together, the substitutions cover at least the domain.
    """
    if not names:
        yield values
        return
    x, ends, whole = sympy.Symbol(names[0], real=True), {}, names[0] in claim.integers
    for gap, op in walls(claim):
        if gap.free_symbols <= {x, *values} and gap.is_polynomial(x) and not (slope := gap.diff(x)).has(x):
            slope = slope.subs(values)
            if slope.is_positive or slope.is_negative:
                ends[bool(slope.is_positive)] = (-gap.subs(x, 0).subs(values) / slope, op)
    if len(ends) == 2 and not whole:
        (near, op), (far, far_op) = sorted(ends.values(), key=lambda end: end[1] == ">")
        s = sympy.Dummy(**{SIGNS[op]: True})
        choices = [(near + far * s) / (1 + s), *[far] * (far_op == ">=")]
    elif ends:
        end, op = ends[lower := True in ends]
        s = sympy.Dummy(integer=whole and end.is_integer or None, **{SIGNS[op]: True})
        choices = [end + s if lower else end - s]
    else:
        choices = [sympy.Dummy(real=True, integer=whole or None)]
    for choice in choices:
        yield from reparametrised(claim, names[1:], {**values, x: choice})


def refuted_at(claim: Claim, points: Iterator[Values]) -> str:
    for point in points:
        with suppress(ValueError):
            if breaks(claim, {x.name: from_sympy(value) for x, value in point.items()}):
                return FAILS
    return UNKNOWN


def by_signs(claim: Claim, undefined: bool) -> str:
    gap, op = against_zero((claim := without_definitions(claim)).goal)
    names = sorted(claim.variables, key=lambda x: (-sum(x in h.variables for h in claim.given), x))
    for values in reparametrised(claim, names, {}):
        answers = (getattr(rewrite(gap.subs(values)), f"is_{SIGNS[op]}") for rewrite in REWRITES)
        known = next((answer for answer in answers if answer is not None), None)
        if known is False:
            ones = {s: 1 for value in values.values() for s in value.free_symbols}
            return refuted_at(claim, iter([{x: value.subs(ones) for x, value in values.items()}]))
        if not known or undefined:
            return UNKNOWN
    return HOLDS


def by_asking(claim: Claim, undefined: bool) -> str:
    claim = without_definitions(claim)
    known = sympy.And(*(relation_to_sympy(hypothesis) for hypothesis in claim.given))
    return HOLDS if not undefined and sympy.ask(relation_to_sympy(claim.goal), known) else UNKNOWN


def solutions(relation: Relation, x: sympy.Symbol, domain: sympy.Set) -> sympy.Set:
    gap, op = against_zero(relation)
    return sympy.solveset(sympy.Rel(gap, 0, op), x, domain)


def one_variable(claim: Claim, but: str | None = None) -> tuple[sympy.Symbol, sympy.Set]:
    names = claim.variables - {but}
    if len(names) != 1:
        raise NotImplementedError("this route takes one variable")
    x = sympy.Symbol(min(names), real=True)
    return x, sympy.Intersection(sympy.Reals, *(solutions(hypothesis, x, sympy.Reals) for hypothesis in claim.given))


def members(x: sympy.Symbol, found: sympy.Set) -> Iterator[Values]:
    for part in found.args if isinstance(found, sympy.Union) else [found]:
        ends = [end for end in (part.args[:2] if part.is_Interval else part.args) if end.is_number and end.is_finite]
        near = [end + step for end, step in product(ends, (0, 1, -1))]
        yield from ({x: value} for value in (sum(ends, sympy.S.Zero) / 2, *near, *map(sympy.ceiling, near)))


def by_solving(claim: Claim, undefined: bool) -> str:
    x, domain = one_variable(claim := without_definitions(claim))
    if undefined:
        sides = (to_sympy(side) for side in (claim.goal.left, claim.goal.right))
        return refuted_at(
            claim, members(x, domain - sympy.Intersection(*(continuous_domain(s, x, domain) for s in sides)))
        )
    failures = solutions(claim.goal.negated(), x, domain)
    return HOLDS if failures.is_empty else refuted_at(claim, members(x, failures))


def by_range(claim: Claim, undefined: bool) -> str:
    x, domain = one_variable(claim := without_definitions(claim))
    gap, op = against_zero(claim.goal)
    if not undefined and function_range(gap, x, domain).is_subset(ALLOWED[op]):
        return HOLDS
    turning = sympy.solveset(gap.diff(x), x, domain)
    return refuted_at(claim, (point for found in (turning, domain) for point in members(x, found)))


def best_constant(claim: Claim) -> Fraction:
    """Solve for the constant, and optimise the solution over one variable."""
    x, domain = one_variable(claim, but=claim.constant)
    (needed,) = sympy.solve(against_zero(claim.goal)[0], sympy.Symbol(str(claim.constant), real=True))
    return Fraction(str((sympy.maximum if claim.minimize else sympy.minimum)(needed, x, domain).evalf(30)))


SYMPY = {"signs": by_signs, "solveset": by_solving, "range": by_range, "ask": by_asking}
