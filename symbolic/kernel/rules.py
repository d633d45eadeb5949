"""The rules that reduce a sequent to other goals. `replay` has already made each expression given to them defined."""

from functools import reduce

from .algebra import ONE, Atom, Expr, add, is_zero, multiply, variable
from .claims import Claim
from .context import context_of
from .functions import conditions, exp, is_integer, listed_facts, log, power, rebuild
from .sequents import Reader, Sequent
from .signs import ANY, NIL, NONNEG, POS, Fact, sign_of_product, within
from .terms import require


def established(s: Sequent, facts: list[Fact]) -> tuple[list[Sequent], Sequent]:
    """Goals that prove the facts in turn, and `s` with all of them assumed."""
    goals = []
    for fact in facts:
        goals.append(s.toward(*fact))
        s = s.assuming(fact)
    return goals, s


def atom_of(e: Expr) -> Atom:
    require(e.powers and e == e.powers[-1][0] ** 1, "expected a single variable or function")
    return e.powers[-1][0]


def have(s: Sequent, *facts: Fact) -> list[Sequent]:
    """Prove facts, then use them."""
    return [*(s.toward(*fact) for fact in facts), s.assuming(*facts)]


def cases(s: Sequent, *facts: Fact) -> list[Sequent]:
    """Split on the sign of one expression. The cases must cover all three signs."""
    require(len({fact.expr for fact in facts}) == 1, "the cases must be about one expression")
    require(reduce(int.__or__, (fact.signs for fact in facts)) == ANY, "the cases leave a sign out")
    return [s.assuming(fact) for fact in facts]


def weaken(s: Sequent, *facts: Fact) -> list[Sequent]:
    """Keep only these facts, each of which must follow from the present ones."""
    return [*(s.toward(*fact) for fact in facts), Sequent(context_of(facts, s.context.integers), s.goal)]


def sum_of(s: Sequent, *parts: Fact) -> list[Sequent]:
    """Subtract parts that are not negative. One that is positive pays for a strict goal; an identity takes zeros."""
    ordered = s.signs in (POS, NONNEG)
    require(all(within(part.signs, NONNEG if ordered else NIL) for part in parts), "a part has the wrong sign")
    signs = NONNEG if any(part.signs == POS for part in parts) else s.signs
    return [*(s.toward(*part) for part in parts), s.toward(s.expr - add(part.expr for part in parts), signs)]


def product_of(s: Sequent, *parts: Fact) -> list[Sequent]:
    """Write the goal as a product, whose factors' signs multiply to one that it allows."""
    require(is_zero(s.expr - multiply(part.expr for part in parts)), "the factors do not multiply to the goal")
    require(within(reduce(sign_of_product, (part.signs for part in parts), POS), s.signs), "the signs do not suffice")
    return [s.toward(*part) for part in parts]


def increasing(s: Sequent, function: str, left: Expr, right: Expr, exponent: Expr = ONE) -> list[Sequent]:
    """For a goal left - right, apply to both a strictly increasing function: exp, log, or a positive power."""
    require(is_zero(s.expr - left + right), "the two sides do not make up the goal")
    require(function in ("exp", "log", "power"), f"{function!r} is not a listed increasing function")
    require((exponent.rational or 0) > 0, "the exponent must be a positive rational")
    domain = [] if function == "exp" else [Fact(side, POS if function == "log" else NONNEG) for side in (left, right)]
    goals, s = established(s, domain)
    a, b = (
        exp(s.context, side)
        if function == "exp"
        else log(side)
        if function == "log"
        else power(s.context, side, exponent)
        for side in (left, right)
    )
    return [*goals, s.toward(a - b, s.signs)]


def replaced(s: Sequent, atom: Atom, value: Expr) -> Sequent:
    """`s` with an atom replaced everywhere by something that equals it."""
    goal, *facts = (Fact(rebuild(s.context, e, {atom: value}), signs) for e, signs in (s.goal, *s.context.facts))
    return Sequent(context_of(facts, s.context.integers), goal)


def substitute(s: Sequent, old: Expr, value: Expr) -> list[Sequent]:
    """Replace a variable or function by an expression that is proved equal to it."""
    return [s.toward(old - value, NIL), replaced(s, atom_of(old), value)]


def change(s: Sequent, name: str, definition: Expr, old: Expr, value: Expr) -> list[Sequent]:
    """Name a new variable for `definition`, and replace the atom `old` by `value`, which is written in the new one.

    The new variable has the evident sign of its definition, and is an integer if that is one. `value` must be
    defined and equal to `old` when the definition is put back.
    """
    require(name not in s.variables | s.context.integers | definition.variables | old.variables, f"{name} is in use")
    require(all(atom.kind != "pow" for atom, _ in value.powers), "the new value holds an unresolved power")
    back = {atom_of(variable(name)): definition}
    facts = [Fact(rebuild(s.context, e, back), signs) for e, signs in (*conditions(value), Fact(old - value, NIL))]
    goals, _ = established(s, facts)
    integers = s.context.integers | ({name} if is_integer(s.context, definition) else set())
    context = s.context.changed(integers=integers).assuming(Fact(variable(name), s.context.sign(definition)))
    return [*goals, replaced(Sequent(context, s.goal), atom_of(old), value)]


def listed(s: Sequent, function: Expr) -> list[Sequent]:
    """Use what the table of functions lists for a floor or a factorial."""
    return [s.assuming(*listed_facts(s.context, atom_of(function)))]


def induction(s: Sequent, name: str, start: Expr) -> list[Sequent]:
    """Induction on an integer n >= start, every other variable staying fixed.

    Take the least n that breaks the goal. If it is above the start, and the facts hold and the goal is defined at
    n - 1, then the goal holds there.
    """
    n = variable(name)
    require(name in s.context.integers, f"{name} is not an integer")
    require(
        name not in start.variables and is_integer(s.context, start), f"the start must be an integer without {name}"
    )
    statements = [*s.context.facts, s.goal]
    require(all(atom.kind != "pow" for e, _ in statements for atom, _ in e.powers), "a power is unresolved")
    step = s.assuming(Fact(n - start - 1, NONNEG))
    goals: list[Sequent] = []
    for statement in statements:
        *domain, earlier = (
            Fact(rebuild(step.context, e, {atom_of(n): n - 1}), signs)
            for e, signs in (*conditions(statement.expr), statement)
        )
        more, step = established(step, domain if statement is statements[-1] else [*domain, earlier])
        goals += more
    return [s.toward(n - start, NONNEG), s.assuming(Fact(n - start, NIL)), *goals, step.assuming(earlier)]


def instance(s: Sequent, lemma: Claim, *values: Expr) -> list[Sequent | Claim]:
    """Use a scalar lemma at these values of its variables, in alphabetical order. Its hypotheses must hold there."""
    require(lemma.kind == "scalar" and len(values) == len(lemma.variables), "expected a value for each variable")
    reader = Reader(s.context, values=dict(zip(sorted(lemma.variables), values, strict=True)))
    require(all(is_integer(s.context, reader.values[n]) for n in lemma.integers & lemma.variables), "not an integer")
    for hypothesis in lemma.given:
        reader.need(*reader.fact(hypothesis))
    needs = list(reader.needs)  # what the conclusion needs is part of the lemma
    return [lemma, *needs, s.assuming(reader.fact(lemma.goal))]
