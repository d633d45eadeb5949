"""Proves a rate from its structure: names its parts, bounds each term on the left, and adds up the constants."""

from contextlib import suppress
from math import sqrt

from flint import fmpq

from ...kernel.algebra import Expr, Rational
from ...kernel.claim_rules import lemma
from ...kernel.claims import Claim, Relation, Step
from ...kernel.signs import NEG
from ...kernel.terms import Rejected, call, number, var
from ..plans import Plan
from ..samples import as_float
from ..terms import to_number
from .cases import Argument, Comparison
from .effort import Effort, Outline
from .facts import sides, sum_of
from .regime import Regime
from .rounding import above, reported
from .signs import Signs, Unsigned
from .skeleton import Skeleton

MOST_SPLITS = 4


def explicit(claim: Claim, constant: Rational) -> Claim:
    return claim.with_goal(Relation(claim.goal.left, "<=", call("mul", to_number(constant), claim.goal.right)))


def with_constant(claim: Claim, constant: Rational, effort: Effort) -> Step | None:
    return effort.follow(claim, Plan("constant", (to_number(constant),)))


def by_structure(claim: Claim, effort: Effort) -> Step | None:
    constant = structural_constant(claim, effort)
    return constant and with_constant(claim, constant, effort)


def structural_constant(claim: Claim, effort: Effort) -> Rational | None:
    """A constant with which the claim has been proved."""
    with suppress(Rejected):
        if found := outline(claim, effort):
            constant = reported(as_float(found.constant))
            return constant if effort.follow(explicit(claim, constant), found.plan(constant)) else None
    return None


def outline(claim: Claim, effort: Effort, splits: int = MOST_SPLITS) -> Outline | None:
    if claim not in effort.outlines and (found := by_signs(claim, effort, splits)):
        effort.outlines[claim] = found
    return effort.outlines.get(claim)


def by_signs(claim: Claim, effort: Effort, splits: int) -> Outline | None:
    """Where a term has no one sign, each sign is a case of its own."""
    skeleton = skeleton_of(claim, effort, nested=splits < 0)
    unsigned = []
    for hypothesis in claim.given:
        try:
            skeleton.suppose(hypothesis)
        except Unsigned as error:
            unsigned.append(error.term)
    try:
        if found := by_terms(claim, skeleton, effort):
            return found
    except Unsigned as error:
        unsigned.insert(0, error.term)
    if not unsigned or splits <= 0:
        return None
    case = Relation(unsigned[0], ">=", number(0))
    first = outline(claim.assuming(case), effort, splits - 1)
    second = first and outline(claim.assuming(case.negated()), effort, splits - 1)
    if not first or not second:
        return None
    return Outline(
        max(first.constant, second.constant), lambda c: Plan("split", (case,), {-2: first.plan(c), -1: second.plan(c)})
    )


def skeleton_of(claim: Claim, effort: Effort, nested: bool = False) -> Skeleton:
    return Skeleton(Signs(claim, lambda sign, plan: settles(sign, plan, effort, nested)))


def by_factors(claim: Claim, effort: Effort) -> Step | None:
    """A product is positive if its factors are."""
    if claim.goal.op == ">" and claim.goal.right == number(0):
        with suppress(Unsigned):
            skeleton = skeleton_of(claim, effort)
            skeleton.nonzero(skeleton.shape(claim.goal.left))
            return effort.follow(claim, skeleton.signs.before(Plan("unfold")))
    return None


def settles(sign: Claim, plan: Plan | None, effort: Effort, nested: bool) -> bool:
    """A sign that is too much for the scalar prover may be a rate whose constant comes out below 1."""
    if effort.follow(sign, plan) if plan else effort.prove(sign):
        return True
    return not nested and number(0) not in (sign.goal.left, sign.goal.right) and bool(by_constant_one(sign, effort, -1))


def by_constant_one(claim: Claim, effort: Effort, splits: int = MOST_SPLITS) -> Step | None:
    """An inequality is proved if, as a rate, its constant comes out as 1 or less."""
    left, op, right = claim.goal.left, claim.goal.op, claim.goal.right
    rate = claim.with_goal(Relation(left, "<~", right) if "<" in op else Relation(right, "<~", left))
    with suppress(Rejected):
        found = outline(rate, effort, splits)
        if found and found.constant <= 1:
            constant = fmpq(1) if "=" in op else found.constant
            if effort.follow(step := explicit(rate, constant), found.plan(constant)):
                return effort.follow(claim, Plan("step", (step.goal,)))
    return None


def by_terms(claim: Claim, skeleton: Skeleton, effort: Effort) -> Outline | None:
    left, right = skeleton.summands(claim.goal.left), skeleton.shape(claim.goal.right)
    if all(sides(left)):
        left = skeleton.shape(claim.goal.left)
    if skeleton.context.sign(right) & NEG:
        return None
    terms, regime = sides(left)[1], skeleton.regime()
    arguments = []
    for term in terms:
        if not (found := best_argument(term, right, skeleton, regime, effort)):
            return None
        arguments.append(found)
    shares = [above(max(argument.constant, 1e-3)) for argument in arguments]

    def plan(constant: Rational) -> Plan:
        plans = [argument.plan(share) for argument, share in zip(arguments, shares, strict=True)]
        parts = sum_of(*(right * share - term for term, share in zip(terms, shares, strict=True)))
        whole = Plan("sum", parts.arguments, {i: plan for i, plan in enumerate(plans, -len(plans) - 1) if plan})
        goal = Relation(skeleton.term(left), "<=", skeleton.term(right * constant))
        used = [known.hypothesis for argument in arguments for known in argument.uses if known.hypothesis]
        general = Claim(goal, hypotheses(skeleton, goal, used))
        values = {name: value for name in sorted(general.variables) if (value := skeleton.values[name]) != var(name)}
        first = -len(lemma(claim, general, values))
        return skeleton.signs.before(Plan("lemma", (general, values), {first: Plan("unfold", (), {-1: whole})}))

    return Outline(sum(shares, fmpq(0)), plan)


def hypotheses(skeleton: Skeleton, goal: Relation, used: list[Relation]) -> tuple[Relation, ...]:
    names = goal.variables.union(*(relation.variables for relation in used))
    signs = [known.hypothesis for name, known in skeleton.signed.items() if name in names and known.hypothesis]
    return tuple(dict.fromkeys([*signs, *sorted(used, key=repr)]))


def best_argument(term: Expr, right: Expr, skeleton: Skeleton, regime: Regime, effort: Effort) -> Argument | None:
    """An argument that supposes the bound to fail may gain from supposing it to fail by more."""
    comparison = Comparison(term, right, skeleton.logs, fmpq(1), effort.check_time)
    best = comparison.argue(regime)
    low = 1.0
    while best and comparison.failing.known in best.uses and best.constant > 2 * low:
        threshold = above(sqrt(low * best.constant), 1)
        attempt = Comparison(term, right, skeleton.logs, threshold, effort.check_time)
        found = attempt.argue(regime)
        if found and found.constant < best.constant:
            best, comparison = found, attempt
        if best.constant > as_float(threshold) or best is not found:
            low = as_float(threshold)
    return best
