"""Sequents, the goals of a scalar proof, and the reading of terms into them."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from flint import fmpq

from .algebra import ONE, PI, Expr, add, expand, factor, lift, multiply, variable
from .claims import Relation
from .context import Context
from .functions import apply, exp, factorial, floor, log, magnitude, power, rebuild
from .signs import ANY, NEG, NIL, NONNEG, NONPOS, NONZERO, POS, SIGNS, Fact, flipped
from .terms import Term, require


class Sequent:
    """At every point where the context's facts hold and `expr` is defined, the sign of `expr` is one of `signs`.

    A rule is sound if a point that breaks its sequent yields a point that breaks one of the goals that it leaves.
    """

    def __init__(self, context: Context, goal: Fact) -> None:
        expr, signs = (-goal.expr, flipped(goal.signs)) if goal.signs in (NEG, NONPOS) else goal
        self.context, self.expr, self.signs = context, expr if context.absurd else rebuild(context, expr), signs

    @property
    def goal(self) -> Fact:
        return Fact(self.expr, self.signs)

    @cached_property
    def evident(self) -> bool:
        return self.context.shows(self.goal)

    @cached_property
    def variables(self) -> frozenset[str]:
        return self.expr.variables.union(*(q.variables for q in self.context.bounds))

    @cached_property
    def key(self) -> tuple[object, ...]:
        return self.goal, self.context.facts, self.context.integers, self.context.absurd

    def toward(self, expr: Expr, signs: int) -> Sequent:
        return Sequent(self.context, Fact(expr, signs))

    def assuming(self, *facts: Fact) -> Sequent:
        return Sequent(self.context.assuming(*facts), self.goal)


class Reader:
    """Reads terms into expressions, recording in `needs`, inner ones first, all that makes them defined.

    Each need joins the context once it is recorded. `E[...]` is split by linearity into means of monomials, and each
    of those becomes a real variable that is named by its formula.
    """

    def __init__(self, context: Context, random: Iterable[str] = (), values: Mapping[str, Expr] | None = None) -> None:
        self.context, self.random, self.values = context, frozenset(random), values or {}
        self.needs: list[Sequent] = []

    def need(self, expr: Expr, signs: int) -> None:
        self.needs.append(Sequent(self.context, Fact(expr, signs)))
        self.assume(Fact(expr, signs))

    def assume(self, fact: Fact) -> None:
        self.context = self.context.assuming(fact)

    def fact(self, relation: Relation) -> Fact:
        require(relation.op in SIGNS, "a rate needs its constant first")
        return Fact(self(relation.left) - self(relation.right), SIGNS[relation.op])

    def __call__(self, term: Term) -> Expr:
        if term.op == "var":
            return self.values.get(term.name, variable(term.name))
        if term.op == "num":
            return lift(fmpq(term.value.numerator, term.value.denominator))
        if term.op == "E":
            return self.mean(term.args[0])
        if term.op == "Var":
            return self.mean(term.args[0] ** 2) - self.mean(term.args[0]) ** 2
        return self.apply(term.op, [self(arg) for arg in term.args])

    def mean(self, term: Term) -> Expr:
        parts = expand(self(term)).collect(self.random)
        return add(c * variable(f"E[{part.key}]") if part.powers else c for part, c in parts.items())

    def apply(self, op: str, args: list[Expr]) -> Expr:
        match op, args:
            case "e", _:
                return exp(self.context, ONE)
            case "pi", _:
                return PI
            case "add", _:
                return add(args)
            case "neg", [a]:
                return -a
            case "mul", _:
                return multiply(a if all(b is a or b.rational for b in args) else factor(a) for a in args)
            case "div", [a, b]:
                self.need(b, NONZERO)
                return (a if b.rational else factor(a)) / b
            case "pow", [a, b]:
                self.need_unless(Fact(a, NONZERO), Fact(b, NONNEG))
                self.need_unless(Fact(a, NONNEG), Fact(b - floor(self.context, b), NIL))
                return power(self.context, a, b)
            case "sqrt", [a]:
                self.need(a, NONNEG)
                return magnitude(self.context, a, fmpq(1, 2))
            case "log", [a]:
                self.need(a, POS)
                return log(a)
            case (("min" | "max"), _):
                half = (len(args) + 1) // 2  # each level doubles the formula, so keep the levels few
                a, b = (self.apply(op, part) if part[1:] else part[0] for part in (args[:half], args[half:]))
                return (a + b + magnitude(self.context, a - b) * (1 if op == "max" else -1)) / 2
            case (("cosh" | "sinh" | "tanh"), [a]):
                up, down = exp(self.context, a), exp(self.context, -a)
                if op == "tanh":
                    return factor(up - down) / (up + down)
                return (up + down if op == "cosh" else up - down) / 2
            case "ceil", [a]:
                return -floor(self.context, -a)
            case "factorial", [a]:
                self.need(a - floor(self.context, a), NIL)
                self.need(a, NONNEG)
                return factorial(a)
            case "binomial", [n, k]:
                whole, chosen, left = (self.apply("factorial", [a]) for a in (n, k, n - k))
                return whole / chosen / left
        return apply(self.context, op, *args)

    def need_unless(self, a: Fact, b: Fact) -> None:
        """Need `a` or `b`. Where `b` is plainly false, `a` alone is needed, and can join the context."""
        if self.context.shows(a) or self.context.shows(b):
            return
        if not self.context.sign(b.expr) & b.signs:
            self.need(*a)
        else:
            self.needs.append(Sequent(self.context.assuming(Fact(a.expr, ANY & ~a.signs)), b))
