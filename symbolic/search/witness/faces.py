"""Thin sets on which a goal is likely to fail, and that sampling would never hit."""

from collections.abc import Iterator, Sequence

from ...kernel.claims import Relation
from ...kernel.terms import Term, call, total
from .tidy import NAUGHT, UNIT, size, tidy

LONGEST = 200  # the size of a goal whose slopes are worth solving
SLOPES = {
    "neg": lambda inner: -UNIT,
    "exp": lambda inner: call("exp", inner),
    "log": lambda inner: UNIT / inner,
    "sqrt": lambda inner: UNIT / (call("sqrt", inner) * 2),
    "sinh": lambda inner: call("cosh", inner),
    "cosh": lambda inner: call("sinh", inner),
    "tanh": lambda inner: UNIT / call("cosh", inner) ** 2,
    "sin": lambda inner: call("cos", inner),
    "cos": lambda inner: -call("sin", inner),
    "atan": lambda inner: UNIT / (inner**2 + 1),
}


def faces(goal: Relation, given: Sequence[Relation], whole: Term) -> Iterator[tuple[Relation, str | None]]:
    """Equations, each with the variable that it is best solved for. `whole` is a spare integer variable."""
    difference = goal.right - goal.left
    if goal.op in ("<", ">", "!="):
        yield Relation(goal.left, "==", goal.right), None
    for node in dict.fromkeys(node for node in difference.subterms() if node.variables):
        if node.op in ("abs", "min", "max"):
            yield Relation(node.args[0], "==", node.args[1] if node.args[1:] else NAUGHT), None
    for node in dict.fromkeys(node for old in (goal, *given) for node in (old.left - old.right).subterms()):
        if node.variables and node.op in ("floor", "ceil"):
            yield Relation(node.args[0], "==", whole), None
    for name in sorted(difference.variables) if size(difference) < LONGEST else ():
        if (slope := _derivative(difference, name)) is not None:
            yield Relation(tidy(slope), "==", NAUGHT), name


def halves(goal: Relation) -> Iterator[Relation]:
    """The two sides of each place where a part of the goal may change sign."""
    for node in dict.fromkeys(node for node in (goal.right * goal.left).subterms() if node.variables):
        if node.op == "add" and any(arg.op == "neg" for arg in node.args):
            yield from (Relation(node, op, NAUGHT) for op in "><")
        elif node.op == "log":
            yield from (Relation(node.args[0], op, UNIT) for op in "><")


def _derivative(term: Term, name: str) -> Term | None:
    """None where the term has a kink or a step."""
    if name not in term.variables:
        return NAUGHT
    if term.op == "var":
        return UNIT
    slopes = [slope for arg in term.args if (slope := _derivative(arg, name)) is not None]
    if len(slopes) < len(term.args):
        return None
    first, last = term.args[0], term.args[-1]
    if term.op == "add":
        return total(slopes)
    if term.op == "mul":
        return total([call("mul", *term.args[:at], slope, *term.args[at + 1 :]) for at, slope in enumerate(slopes)])
    if term.op == "div":
        return slopes[0] / last - first * slopes[1] / last**2
    if term.op == "pow":
        return last * first ** (last - 1) * slopes[0] + term * call("log", first) * slopes[1]
    return SLOPES[term.op](first) * slopes[0] if term.op in SLOPES else None
