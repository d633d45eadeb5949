"""A certificate's proof as steps that a person can follow. The goals shown are the ones that the kernel checks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from .kernel.algebra import ONE, Expr, factor
from .kernel.claims import ABSURD, Certificate, Claim, Relation, Step
from .kernel.context import FALSE
from .kernel.replay import Goal, reduce_goal
from .kernel.sequents import Sequent
from .kernel.signs import NONNEG, POS, Fact
from .kernel.terms import Term, var
from .search.terms import to_relation, to_term

Part = str | Term | Relation
CONTRADICTIONS = (FALSE, Fact(Expr({}), POS))


class Line(NamedTuple):
    depth: int
    parts: tuple[Part, ...]


def explain(certificate: Certificate) -> list[Line]:
    """The steps of a proof or of a contradiction. A witness needs none."""
    claim, narrator = certificate.claim, Narrator()
    if certificate.holds_at is not None:
        narrator.say(0, "Take ", Relation(var(str(claim.constant)), "==", certificate.holds_at), ".")
        claim = claim.at_constant(certificate.holds_at)
    if certificate.verdict == "vacuous":
        claim = Claim(ABSURD, claim.given, claim.integers, claim.random)
    if certificate.proof:
        narrator.narrate(claim, certificate.proof, 0)
    return narrator.lines


def listing(items: Iterable[Part]) -> list[Part]:
    parts = [part for item in items for part in (", ", item)][1:]
    return [*parts[:-2], " and ", parts[-1]] if len(parts) > 1 else parts


def aim(goal: Goal) -> Part:
    if isinstance(goal, Claim):
        return "a contradiction" if goal.goal == ABSURD else goal.goal
    return "a contradiction" if goal.goal in CONTRADICTIONS else to_relation(goal.goal, goal.context)


def news(before: Goal, after: Goal) -> list[Part]:
    """What `after` may assume that `before` may not."""
    if isinstance(before, Claim) and isinstance(after, Claim):
        return [hypothesis for hypothesis in after.given if hypothesis not in before.given]
    if isinstance(before, Sequent) and isinstance(after, Sequent):
        return [to_relation(fact, after.context) for fact in after.context.facts if not before.context.shows(fact)]
    return []


class Narrator:
    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.told: set[Step] = set()

    def say(self, depth: int, *parts: Part) -> None:
        self.lines.append(Line(depth, parts))

    def narrate(self, goal: Goal, step: Step, depth: int) -> None:
        if step in self.told:
            self.say(depth, "This was shown above.")
            return
        self.told.add(step)
        goals = reduce_goal(goal, step.rule, step.arguments)
        left = [(child, premise) for child, premise in zip(goals, step.premises, strict=True) if premise]
        sentence = describe(goal, step, goals)
        if sentence:
            self.say(depth, *sentence)
        elif not left:
            self.say(depth, "Once simplified, this is clear from the signs of its terms and factors.")
        for child, premise in left:
            continues = step.rule not in ("cases", "split", "monotone", "concave") or len(left) == 1
            continues = continues and child is left[-1][0]
            assumed = news(goal, child) if step.rule in ("cases", "split", *CALCULUS) else []
            where = ["Where ", *listing(assumed), ", show "] if assumed else ["Show "]
            if isinstance(child, Claim) and child.given and step.rule in ("instance", "lemma") and child is goals[0]:
                where = ["Where ", *listing(child.given), ", show the lemma "]
            if assumed or not continues or aim(child) != aim(goal):
                self.say(depth, *(["It remains to show "] if continues and not assumed else where), aim(child), ".")
            self.narrate(child, premise, depth + (not continues))


CALCULUS = ("monotone", "concave", "infinite_end")


def describe(goal: Goal, step: Step, goals: list[Goal]) -> list[Part]:
    context = goal.context if isinstance(goal, Sequent) else None

    def shown(item: Any) -> Part:
        if isinstance(item, Fact):
            return to_relation(item, context)
        return to_term(item, context) if isinstance(item, Expr) else item

    match (step.rule, *step.arguments):
        case ["have", *facts] if step.premises[-1] is None and facts[0] not in CONTRADICTIONS:
            return ["By the signs of its factors, this follows from ", *listing(map(shown, facts)), "."]
        case ["cases", *facts]:
            return ["Split into the cases ", *listing(map(shown, facts)), "."]
        case ["split", relation]:
            return ["Split on whether ", relation, "."]
        case ["weaken", *_] if isinstance(goal, Sequent) and (added := news(goal, goals[-1])):
            return ["The hypotheses give ", *listing(added), "."]
        case ["sum", *parts]:
            terms = listing(shown(part.expr) for part in parts)
            rest = ". What is left has a clear sign." if step.premises[-1] is None else "."
            return ["From the difference of the two sides take ", *terms, ", which cannot be negative", rest]
        case ["product", divisor, _] if divisor.expr != ONE and divisor.signs in (POS, NONNEG):
            return ["Divide by ", shown(factor(divisor.expr)), "."]
        case ["increasing", function, left, right, *exponent]:
            how: list[Part] = (
                ["their powers of order ", *map(shown, exponent)] if exponent else [f"their images under {function}"]
            )
            return ["To compare ", shown(left), " with ", shown(right), ", compare ", *how, "."]
        case ["substitute", old, value]:
            return ["Substitute ", shown(value), " for ", shown(old), "."]
        case ["change", name, definition, *_]:
            return ["Write ", var(name), " for ", shown(definition), "."]
        case ["listed", function]:
            return ["Use the listed facts about ", shown(function), "."]
        case ["induction", name, start]:
            return ["Use induction on ", var(name), ", starting at ", shown(start), "."]
        case ["instance", lemma, *values]:
            at = (
                Relation(var(x), "==", to_term(v, context))
                for x, v in zip(sorted(lemma.variables), values, strict=True)
            )
            return ["Use ", lemma.goal, " at ", *listing(at), "."]
        case ["lemma", lemma, values]:
            at = (Relation(var(x), "==", value) for x, value in sorted(values.items()))
            return ["Use ", lemma.goal, *([" at ", *listing(at)] if values else []), "."]
        case ["monotone", x, end, by_limit, _]:
            how = [" tends to " if by_limit else " is ", shown(end), ", by the sign of its derivative."]
            return ["The difference of the two sides is least where ", var(x), *how]
        case ["concave", x, low, high, *_]:
            return ["The difference is concave in ", var(x), ", so least at ", shown(low), " or at ", shown(high), "."]
        case ["infinite_end", x, upward, _]:
            end = "infinity" if upward else "minus infinity"
            return ["The difference falls to its limit as ", var(x), f" tends to {end}, by the sign of its derivative."]
        case ["bisect", _, *plan]:
            boxes = sum(not isinstance(move, str) for move in plan)
            return [f"Interval arithmetic confirms this, on {boxes} {'box' if boxes == 1 else 'boxes'}."]
        case ["given"]:
            return ["This is a hypothesis."]
        case ["vanishing", term]:
            return ["As ", term, " is never negative and has no positive mean, it is zero."]
        case ["average", pointwise]:
            return ["Take expectations in ", pointwise, "."]
        case ["average_pairs", *_]:
            return ["Take expectations, over two independent copies, in ", aim(goals[0]), "."]
        case ["constant", value]:
            return ["Take the constant ", value, "."]
    return []
