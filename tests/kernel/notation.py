"""Short ways to write the kernel's inputs, and random ones. In `x > 0, y > 0 |- goal`, the names m and n are integers
and X, Y and N are random, the last with integer values."""

import os
from fractions import Fraction

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st

from lemmacheck.symbolic.kernel.algebra import Expr
from lemmacheck.symbolic.kernel.claims import Claim, Relation, Step, Witness
from lemmacheck.symbolic.kernel.context import Context, context_of
from lemmacheck.symbolic.kernel.limits import T
from lemmacheck.symbolic.kernel.replay import CLAIM_RULES, SEQUENT_RULES, parameters, reduce_goal
from lemmacheck.symbolic.kernel.sequents import Reader, Sequent
from lemmacheck.symbolic.kernel.signs import Fact
from lemmacheck.symbolic.kernel.terms import FUNCTIONS, Term, call, number, var
from lemmacheck.symbolic.syntax.plain import read_relation, read_relations, read_term

INTEGERS, RANDOM = frozenset("mnN"), frozenset("XYN")
EFFORT = int(os.environ.get("KERNEL_TEST_EFFORT", 1))


def claim(text, **more):
    given, _, goal = text.rpartition("|-")
    return Claim(read_relation(goal), tuple(read_relations(given)) if given.strip() else (), INTEGERS, RANDOM, **more)


def reader(known=None):
    """`t` is the variable of limits."""
    return Reader(known or Context(INTEGERS), values={"t": T})


def expr(text, known=None):
    return reader(known)(read_term(text))


def fact(text):
    return reader().fact(read_relation(text))


def context(text=""):
    return context_of([reader().fact(h) for h in read_relations(text)] if text.strip() else [], INTEGERS)


def sequent(text):
    """Nothing is added to the context, not even what makes the goal defined."""
    given, _, goal = text.rpartition("|-")
    return Sequent(context(given), fact(goal))


def use(goal, rule, *arguments):
    """The goals that a rule leaves. Text among the arguments is read as whatever the rule takes there."""
    readers = {Expr: expr, Fact: fact, Claim: claim, Relation: read_relation, Term: read_term}
    declared = parameters({**CLAIM_RULES, **SEQUENT_RULES}[rule])

    def read(index, argument):
        if isinstance(argument, dict):
            return {name: read_term(text) for name, text in argument.items()}
        kind = declared[min(index, len(declared) - 1)].annotation
        return readers[kind](argument) if kind in readers and isinstance(argument, str) else argument

    return reduce_goal(goal, rule, [read(*pair) for pair in enumerate(arguments)])


def by_inspection(statement):
    """The proof that calls every sequent of a claim evident."""
    return Step("unfold", (), (None,) * len(reduce_goal(statement, "unfold", ())))


def witness(law=(), lemmas=(), **values):
    """`law` lists (probability, atom)."""

    def read(texts):
        return {name: read_term(str(text)) for name, text in texts.items()}

    return Witness(read(values), tuple(read(a) for _, a in law), tuple(read_term(str(p)) for p, _ in law), lemmas)


def examples(count):
    """A fixed stream of examples. KERNEL_TEST_EFFORT multiplies their number and changes the seed."""
    quiet = settings(
        max_examples=count * EFFORT, deadline=None, phases=[Phase.generate], suppress_health_check=HealthCheck
    )
    return lambda test: seed(EFFORT)(quiet(test))


NUMBERS = [number(Fraction(text)) for text in ("0", "1", "1", "2", "3", "-1", "-2", "1/2", "-1/2", "3/2", "1/3")]
BINARY = ("add", "add", "add", "mul", "mul", "div", "pow", "min", "max")
generators = st.randoms(use_true_random=True)


def random_term(rng, size, names="xxyn", unary=(*FUNCTIONS, "neg", "neg", "sqrt", "log"), binary=BINARY):
    def grow(size):
        if size <= 1:
            return var(rng.choice(names)) if rng.random() < 0.65 else rng.choice([*NUMBERS, call("e"), call("pi")])
        if (draw := rng.random()) < 0.35:
            return call(rng.choice(unary), grow(size - 1))
        if draw < 0.5:
            return grow(size - 1) ** rng.choice([2, 2, *NUMBERS])
        left = rng.randint(1, size - 1)
        return call(rng.choice(binary), grow(left), grow(size - left))

    return grow(size)
