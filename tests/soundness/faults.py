"""Unsound changes to the kernel, each of which the campaign must catch."""

from dataclasses import replace
from fractions import Fraction
from functools import partial, wraps
from unittest.mock import patch

from lemmacheck.symbolic.kernel import verdicts
from lemmacheck.symbolic.kernel.replay import CLAIM_RULES, SEQUENT_RULES


def rule_with(table, name, before=lambda goal: goal, keep=slice(None)):
    """A rule that sees another goal than it was given, or forgets some of the goals that it should leave."""
    rule = table[name]
    return partial(patch.dict, table, {name: wraps(rule)(lambda goal, *rest: rule(before(goal), *rest)[keep])})


def witnesses_with(change):
    confirm = verdicts.confirm_refutation
    return partial(patch.object, verdicts, "confirm_refutation", lambda claim, *rest: confirm(change(claim), *rest))


def closed_goal(claim):
    return claim.with_goal(replace(claim.goal, op={"<": "<=", ">": ">="}.get(claim.goal.op, claim.goal.op)))


def open_ends(claim):
    return replace(claim, given=tuple(replace(h, op={"<=": "<", ">=": ">"}.get(h.op, h.op)) for h in claim.given))


def with_tolerance(claim):
    slack = {"<=": 1, ">=": -1}.get(claim.goal.op, 0) * Fraction(1, 10**11)
    return claim.with_goal(replace(claim.goal, right=claim.goal.right + slack))


def all_integers(claim):
    return replace(claim, integers=claim.variables)


def constant_one(claim):
    return claim.with_goal(replace(claim.goal, op="<="))


LAST, FIRST = slice(-1, None), slice(1)
FAULTS = {
    "definedness is not checked": ("scalar", rule_with(CLAIM_RULES, "unfold", keep=LAST)),
    "a strict goal is read as not strict": ("scalar", rule_with(CLAIM_RULES, "unfold", closed_goal)),
    "closed ends are read as open": ("scalar", rule_with(CLAIM_RULES, "unfold", open_ends)),
    "every variable is an integer": ("scalar", rule_with(CLAIM_RULES, "unfold", all_integers)),
    "a goal may fail by 1e-11": ("scalar", rule_with(CLAIM_RULES, "unfold", with_tolerance)),
    "monotonicity needs no value at the end": ("scalar", rule_with(SEQUENT_RULES, "monotone", keep=LAST)),
    "the limit at an infinite end is not checked": ("scalar", rule_with(SEQUENT_RULES, "infinite_end", keep=LAST)),
    "a witness need not meet the last hypothesis": ("scalar", witnesses_with(lambda c: replace(c, given=c.given[:-1]))),
    "what is averaged need not hold": ("moment", rule_with(CLAIM_RULES, "average", keep=LAST)),
    "a rate's constant need only be positive": ("rate", rule_with(CLAIM_RULES, "constant", keep=FIRST)),
    "a rate is refuted if it fails with C = 1": ("rate", witnesses_with(constant_one)),
    "a best constant need not be sharp": ("constant", partial(patch.object, verdicts, "confirm_refutation")),
}
