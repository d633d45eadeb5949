"""The list of rules, and the replay of a proof through them."""

from collections.abc import Callable, Sequence
from functools import cache
from inspect import Parameter, signature
from typing import Any

from . import calculus, claim_rules, rules
from .algebra import Expr
from .claims import Claim, Step
from .functions import conditions
from .sequents import Sequent
from .signs import ANY, Fact
from .terms import Rejected, conforms, require

Goal = Claim | Sequent
Rule = Callable[..., Sequence[Goal]]
MOST_USES = 1_000_000  # a step can serve many goals, so a short file can stand for an endless proof

CLAIM_RULES: dict[str, Rule] = {
    "unfold": claim_rules.unfold,
    "given": claim_rules.given,
    "vanishing": claim_rules.vanishing,
    "split": claim_rules.split,
    "step": claim_rules.have_claim,
    "lemma": claim_rules.lemma,
    "average": claim_rules.average,
    "average_pairs": claim_rules.average_pairs,
    "constant": claim_rules.constant,
}
SEQUENT_RULES: dict[str, Rule] = {
    "have": rules.have,
    "cases": rules.cases,
    "weaken": rules.weaken,
    "sum": rules.sum_of,
    "product": rules.product_of,
    "increasing": rules.increasing,
    "substitute": rules.substitute,
    "change": rules.change,
    "listed": rules.listed,
    "induction": rules.induction,
    "instance": rules.instance,
    "monotone": calculus.monotone,
    "concave": calculus.concave,
    "infinite_end": calculus.infinite_end,
    "bisect": calculus.bisect,
}


@cache
def parameters(rule: Rule) -> list[Parameter]:
    return list(signature(rule).parameters.values())[1:]


def require_types(rule: Rule, arguments: Sequence[Any]) -> None:
    """A certificate is data, so its arguments must be of the kinds that the rule declares."""
    declared = parameters(rule)
    fixed = [p for p in declared if p.kind != p.VAR_POSITIONAL]
    enough = len(arguments) >= sum(p.default is p.empty for p in fixed)
    require(enough and (len(arguments) <= len(fixed) or fixed != declared), "wrong number of arguments")
    for index, argument in enumerate(arguments):
        kind = declared[min(index, len(declared) - 1)].annotation
        require(conforms(argument, kind), "an argument is of the wrong kind")
        require(not isinstance(argument, Fact) or 0 < argument.signs < ANY, "a fact has no relation")


def admitted(s: Sequent, expressions: list[Expr]) -> tuple[list[Sequent], Sequent]:
    """Goals that make expressions from a certificate defined. What the goal itself needs is known already."""
    known = conditions(s.expr)
    for atom in {atom for e in expressions for atom, _ in e.powers if atom.kind == "pow"}:
        present = (other for e in (s.expr, *s.context.bounds) for other, _ in e.powers)
        require(atom in present, "a power with a base of unknown sign can only come from the goal or a fact")
    needed = dict.fromkeys(fact for e in expressions for fact in conditions(e) if fact not in known)
    return rules.established(s, list(needed))


def reduce_goal(goal: Goal, name: str, arguments: Sequence[Any]) -> list[Goal]:
    """The goals that one use of a rule leaves."""
    table = CLAIM_RULES if isinstance(goal, Claim) else SEQUENT_RULES
    require(name in table, f"there is no rule {name!r} for this goal")
    try:
        require_types(table[name], arguments)
        if isinstance(goal, Claim):
            require(goal.constant is None, "a constant claim needs a value for its constant first")
            return list(table[name](goal, *arguments))
        # The new value in a change of variables is written in the new variable, and that rule checks it.
        given = [a.expr if isinstance(a, Fact) else a for a in (arguments[:3] if name == "change" else arguments)]
        needs, goal = admitted(goal, [a for a in given if isinstance(a, Expr)])
        return [*needs, *table[name](goal, *arguments)]
    except Rejected as error:
        raise Rejected(f"rule {name}: {error}") from None


def replay(claim: Claim, proof: Step | None) -> None:
    """Return only if the proof proves the claim."""
    pending: list[tuple[Goal, Step | None]] = [(claim, proof)]
    done = set()  # a proof is finite and has no cycle, so a pair that is met again is being checked already
    while pending:
        goal, step = pending.pop()
        if step is None:
            require(isinstance(goal, Sequent) and goal.evident, "a goal without a proof is not evident")
        elif (key := (goal.key if isinstance(goal, Sequent) else goal, step)) not in done:
            done.add(key)
            require(len(done) <= MOST_USES, "the proof has too many steps")
            goals = reduce_goal(goal, step.rule, step.arguments)
            require(len(goals) == len(step.premises), f"rule {step.rule} leaves {len(goals)} goals to prove")
            pending += zip(goals, step.premises, strict=True)
