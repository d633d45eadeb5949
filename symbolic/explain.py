"""A certificate's proof as steps that a person can follow. The goals shown are the ones that the kernel checks."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, cast

from .kernel.algebra import ONE, Expr, factor, variable
from .kernel.claims import ABSURD, Certificate, Claim, Relation, Step
from .kernel.context import FALSE
from .kernel.functions import derivative
from .kernel.replay import Goal, reduce_goal
from .kernel.sequents import Sequent
from .kernel.signs import NONNEG, POS, Fact
from .kernel.terms import Term, call, number, var
from .search.terms import to_relation, to_term

Part = str | Term | Relation
Child = tuple[Goal, Step | None]
CONTRADICTIONS = (FALSE, Fact(Expr({}), POS))
CALCULUS = ("monotone", "concave", "infinite_end")
BRANCHING = ("cases", "split", "induction", *CALCULUS)  # no goal that these leave is the rest of the proof
CONCLUSIVE = ("sum", "have")  # where these end a proof, their own sentence says so
CLEAR = "Once simplified, this is clear from the signs of its terms and factors."


class Line(NamedTuple):
    depth: int
    parts: tuple[Part, ...]


def explain(certificate: Certificate, known: Mapping[Claim, str] | None = None) -> list[Line]:
    """The steps of a proof or of a contradiction. A `known` lemma is cited by its name, and not proved again."""
    claim, narrator = certificate.claim, Narrator(known or {})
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


def same_aim(a: Goal, b: Goal) -> bool:
    return a.goal == b.goal if type(a) is type(b) else aim(a) == aim(b)


def is_trivial(step: Step) -> bool:
    if step.rule == "lemma" and step.premises[-1] and step.premises[-1].rule == "given":
        return all(premise is None or is_trivial(premise) for premise in step.premises)
    return step.rule in ("given", "unfold") and not any(step.premises)


def tidied(part: Any) -> Any:
    """The kernel names E[exp(-Y)] as the mean of a power of exp(Y)."""
    if isinstance(part, Relation):
        return Relation(tidied(part.left), part.op, tidied(part.right))
    if isinstance(part, str) or not part.variables or not part.args:
        return part
    if part.op == "pow" and part.args[0].op == "exp" and part.args[1] == number(-1):
        return call("exp", -part.args[0].args[0])
    args = tuple(map(tidied, part.args))
    return part if all(new is old for new, old in zip(args, part.args, strict=True)) else call(part.op, *args)


class Narrator:
    """A goal's proof is one column of lines. The proofs of its side goals are indented below them."""

    def __init__(self, known: Mapping[Claim, str]) -> None:
        self.known = known
        self.lines: list[Line] = []
        self.told: set[object] = set()

    def say(self, depth: int, *parts: Part) -> None:
        self.lines.append(Line(depth, tuple(map(tidied, parts))))

    def narrate(self, goal: Goal, step: Step, depth: int) -> None:
        rest: tuple[Goal, Step] | None = goal, step
        while rest:
            rest = self.tell(*rest, depth)

    def tell(self, goal: Goal, step: Step, depth: int) -> tuple[Goal, Step] | None:
        """Tell one step and its side goals. Gives the goal that then remains, with its proof."""
        goals = reduce_goal(goal, step.rule, step.arguments)
        children = list(zip(goals, step.premises, strict=True))
        if step.rule == "lemma" and goals[0] not in self.known and same_aim(goals[0], goal) and is_narrowing(step):
            return goals[0], cast(Step, step.premises[0])  # the same goal, under fewer hypotheses
        if is_reduction(step):
            return self.reduce(goal, children[:-1], depth)
        if step.rule in BRANCHING or not children:
            self.say(depth, *describe(goal, step, goals))
            self.branches(goal, step, children, depth)
            return None
        *sides, (last, proof) = children
        sentence = describe(goal, step, goals)
        if step.rule in ("lemma", "instance"):
            sides = self.cite(step, sentence, sides, depth)
        elif sentence and not (step.rule == "substitute" and proof and same_aim(last, goal)):
            self.say(depth, *sentence)
        opening = "For both sides to be defined, show " if step.rule == "unfold" else "Show "
        self.sides(sides, opening, sentence, depth)
        if proof is None or is_trivial(proof) and sentence:
            if step.rule not in CONCLUSIVE or not sentence or proof:
                self.say(depth, "What remains is clear." if sentence or any(step.premises) else CLEAR)
            return None
        if not is_reduction(proof) and not same_aim(last, goal):
            self.say(depth, "It remains to show ", aim(last), ".")
        return last, proof

    def reduce(self, goal: Goal, children: list[Child], depth: int) -> tuple[Goal, Step] | None:
        """The goal is evident once these facts are known."""
        *sides, (last, proof) = children
        needed = [child for child, premise in children if premise] or [last]
        if not (proof and is_reduction(proof) and len(needed) == 1):
            self.say(depth, "It is enough to show ", *listing(map(aim, needed)), "." if proof else ", which is clear.")
        self.sides(sides, "Show ", [], depth)
        if proof and len(needed) > 1:
            self.say(depth, "It remains to show ", aim(last), ".")
        return (last, proof) if proof else None

    def cite(self, step: Step, sentence: list[Part], sides: list[Child], depth: int) -> list[Child]:
        """Tell which lemma is used, and prove it. Gives the other side goals."""
        lemma = step.arguments[0]
        if lemma in self.known:
            self.say(depth, "By ", self.known[lemma], ", use ", *sentence[1:])
        else:
            self.say(depth, *sentence)
            proof = next(premise for child, premise in sides if child is lemma)
            if proof and not is_trivial(proof) and self.is_new(lemma):
                if lemma.given:
                    self.say(depth + 1, "To prove it, suppose ", *listing(lemma.given), ".")
                self.narrate(lemma, proof, depth + 1)
        return [side for side in sides if side[0] is not lemma]

    def sides(self, children: list[Child], opening: str, sentence: list[Part], depth: int) -> None:
        """Those that are trivial, or were shown before, are passed over."""
        shown = [(child, proof) for child, proof in children if proof and not is_trivial(proof) and self.is_new(child)]
        for child, proof in shown:
            relation = aim(child)
            if len(shown) > 1 or [part for part in sentence if isinstance(part, Relation)] != [relation]:
                self.say(depth, opening, relation, ".")
            self.narrate(child, proof, depth + 1)

    def branches(self, goal: Goal, step: Step, children: list[Child], depth: int) -> None:
        for child, proof in children:
            if proof and not is_trivial(proof):
                assumed, role = news(goal, child), purpose(goal, step, child)
                if assumed and same_aim(child, goal):
                    self.say(depth, "Suppose ", *listing(assumed), ".")
                else:
                    where = [" where ", *listing(assumed)] if assumed else []
                    self.say(depth, f"{role}, show " if role else "Show ", aim(child), *where, ".")
                self.narrate(child, proof, depth + 1)
        if step.rule in ("cases", "split", "induction"):
            count = len(step.arguments) if step.rule == "cases" else 2 if step.rule == "split" else 1
            cases = [proof for _, proof in children[-count:]]
            if clear := sum(proof is None or is_trivial(proof) for proof in cases):
                others = "Each case is" if clear == count else "The other case is" if clear == 1 else "The others are"
                self.say(depth, "The inductive step is clear." if step.rule == "induction" else f"{others} clear.")

    def is_new(self, goal: Goal) -> bool:
        key = goal.key if isinstance(goal, Sequent) else goal
        new = key not in self.told
        self.told.add(key)
        return new


def is_narrowing(step: Step) -> bool:
    return not step.arguments[1] and all(premise and premise.rule == "given" for premise in step.premises[1:])


def is_reduction(step: Step) -> bool:
    return step.rule == "have" and step.premises[-1] is None and step.arguments[0] not in CONTRADICTIONS


def slope(goal: Sequent, step: Step) -> Expr:
    first = derivative(goal.expr, step.arguments[0])
    return derivative(first, step.arguments[0]) if step.rule == "concave" else first


def purpose(goal: Goal, step: Step, child: Goal) -> str:
    """Why a rule of calculus leaves this goal, unless it is a side condition."""
    if step.rule in CALCULUS and isinstance(goal, Sequent) and isinstance(child, Sequent):
        wanted = slope(goal, step)
        if child.expr in (wanted, -wanted):
            return "For the derivative"
    return ""


def describe(goal: Goal, step: Step, goals: list[Goal]) -> list[Part]:
    context = goal.context if isinstance(goal, Sequent) else None

    def shown(item: Any) -> Part:
        if isinstance(item, Fact):
            return to_relation(item, context)
        return to_term(item, context) if isinstance(item, Expr) else item

    move: list[Any] = [step.rule, *step.arguments]
    match move:
        case ["have", fact] if fact in CONTRADICTIONS:
            return ["The hypotheses cannot all hold."]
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
            return ["Use ", lemma.goal, *([" at ", *listing(at)] if values else []), "."]
        case ["lemma", lemma, values]:
            at = (Relation(var(x), "==", value) for x, value in sorted(values.items()))
            return ["Use ", lemma.goal, *([" at ", *listing(at)] if values else []), "."]
        case ["monotone", x, end, by_limit, _] if isinstance(goal, Sequent):
            where = [", so it is least where ", shown(variable(x)), " tends to " if by_limit else " is ", shown(end)]
            return [*differentiated(goal, step), *where, f". There it is {at_end(goal, step)}."]
        case ["concave", _, low, high, *_] if isinstance(goal, Sequent):
            ends = [", so it is concave, and least at ", shown(low), " or at ", shown(high)]
            return [*differentiated(goal, step), *ends, f". At both it is {at_end(goal, step)}."]
        case ["infinite_end", _, upward, _] if isinstance(goal, Sequent):
            end = "infinity" if upward else "minus infinity"
            return [*differentiated(goal, step), f", so it falls to its limit at {end}, which is {at_end(goal, step)}."]
        case ["bisect", _, *plan]:
            boxes = sum(not isinstance(move, str) for move in plan)
            return [f"Interval arithmetic confirms this, on {boxes} {'box' if boxes == 1 else 'boxes'}."]
        case ["given"]:
            return ["This is a hypothesis."]
        case ["vanishing", term]:
            return ["As ", term, " is never negative and has no positive mean, it is zero."]
        case ["average", pointwise]:
            return ["Take expectations in ", pointwise, ", which holds at every outcome."]
        case ["average_pairs", *_]:
            return ["Take expectations, over two independent copies, in ", aim(goals[0]), "."]
        case ["constant", value]:
            return ["Take the constant ", value, "."]
    return []


def differentiated(goal: Sequent, step: Step) -> list[Part]:
    which = "second derivative" if step.rule == "concave" else "derivative"
    value, x = to_term(slope(goal, step), goal.context), to_term(variable(step.arguments[0]))
    return [f"The difference of the two sides has the {which} ", value, " in ", x]


def at_end(goal: Sequent, step: Step) -> str:
    """Where the derivative's sign is strict, the difference may be zero at an end."""
    return "positive" if goal.signs == POS and not step.arguments[-1] else "not negative"
