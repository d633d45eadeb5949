"""A claim as relations between monomials: every sum, minimum and function gets a name and a few facts about it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import count
from typing import cast

from flint import fmpq

from ...kernel.algebra import ONE, Atom, Expr, add, expand, factor, is_zero, lift, multiply, variable
from ...kernel.claims import Relation
from ...kernel.context import Context
from ...kernel.functions import exp, power, rebuild
from ...kernel.sequents import Reader
from ...kernel.signs import NEG, NIL, NONNEG, POS, SIGNS, Fact, flipped
from ...kernel.terms import Term, call, number
from ...syntax.plain import read_term
from ..plans import Plan
from ..terms import to_relation, to_term
from .facts import Bound, Clause, Known, by_lemma, clauses_of, derived, lemma, sides, sum_of
from .logarithms import Logarithm
from .regime import Regime
from .signs import Signs, Unsigned

# What is used of y = f(x) for x >= 0. The scalar prover proves each of these in the certificate.
FUNCTIONS = {
    "tanh": ("y <= 1", "y <= x", "x <= y + x*y"),
    "atan": ("y <= 2", "y <= x", "x <= y + x*y"),
    "floor": ("y <= x", "x <= y + 1"),
    "ceil": ("x <= y", "y <= x + 1"),
}
# With l = log(x) and d = x - 1, differences g that cancel near x = 1, and the orders that they have for all x >= 1.
NEAR_ONE = {
    "x - 1 - l": ("d^2 <= 2*x*g", "x*g <= d^2"),
    "x*l - x + 1": ("d*l <= 2*g", "g <= d*l"),
    "x - 1": ("l <= g", "g <= x*l"),
}


class Skeleton:
    """Every variable is a quantity that is not negative, and `values` says which term of the claim it stands for."""

    def __init__(self, signs: Signs) -> None:
        self.signs, self.context = signs, Context()
        self.values: dict[str, Term] = {}
        self.named: dict[object, Expr] = {}
        self.shapes: dict[Term, Expr] = {}
        self.signed: dict[str, Known] = {}
        self.sums: dict[Atom, tuple[Expr, Known]] = {}
        self.hypotheses: list[Known] = []
        self.items: list[Bound | Clause] = []
        self.logs: list[Logarithm] = []
        self.arguments: dict[Expr, Expr] = {}  # of the named logarithms

    def shape(self, term: Term) -> Expr:
        """The term as zero or a monomial, whose coefficient has the sign of the term."""
        if term not in self.shapes:
            self.shapes[term] = self.read(term) if term.variables else factor(Reader(Context())(term))
        return self.shapes[term]

    def summands(self, term: Term) -> Expr:
        if term.op == "add":
            return add(map(self.summands, term.args))
        return -self.summands(term.args[0]) if term.op == "neg" else self.shape(term)

    def read(self, term: Term) -> Expr:
        match term.op, term.args:
            case (("add" | "neg"), _):
                return self.total(self.summands(term))
            case "mul", args:
                return multiply(map(self.shape, args))
            case "div", (a, b):
                return self.shape(a) / self.nonzero(self.shape(b))
            case "sqrt", (a,):
                return self.raised(self.shape(a), lift(fmpq(1, 2)))
            case "pow", (a, b) if not b.variables and self.shape(b).rational is not None:
                return self.raised(self.shape(a), self.shape(b))
            case "pow", (a, b):
                return self.exponential(self.shape(b) * self.shape(call("log", a)))
            case "abs", (a,):
                return self.shape(a) * self.direction(self.shape(a))
            case "exp", (a,):
                return self.exponential(self.summands(a))
            case (("cosh" | "sinh"), (a,)):
                up = self.exponential(self.summands(a))
                return self.total(up + ONE / up * (1 if term.op == "cosh" else -1)) / 2
            case "log", (a,):
                return self.logarithm(self.nonzero(self.shape(a)))
            case (("min" | "max"), args):
                half = (len(args) + 1) // 2  # paired as the kernel pairs them, so that both arrive at one form
                a, b = (call(term.op, *part) if part[1:] else part[0] for part in (args[:half], args[half:]))
                return self.extreme(term.op, self.shape(a), self.shape(b))
            case op, (a,) if op in FUNCTIONS and self.direction(self.shape(a)) > 0:
                return self.function(op, self.shape(a))
        return self.named.get(term) or self.name(term, term, term.name or "f")

    def raised(self, base: Expr, exponent: Expr) -> Expr:
        base = self.nonzero(base) if self.direction(exponent) < 0 else base
        return power(self.context, base, exponent)

    def nonzero(self, monomial: Expr) -> Expr:
        """The same monomial, after an attempt to show that none of its variables is zero."""
        for name in sorted(monomial.variables):
            if self.signed[name].fact.signs != POS and self.signs.is_positive(self.values[name]):
                self.sign(name, POS)
        return monomial

    def sign(self, name: str, signs: int) -> None:
        self.signed[name] = self.assume(Fact(variable(name), signs))
        self.context = self.context.assuming(self.signed[name].fact)

    def direction(self, monomial: Expr) -> int:
        return -1 if self.context.sign(monomial) & NEG else 1

    def term(self, e: Expr) -> Term:
        return to_term(e, self.context)

    def concrete(self, e: Expr) -> Term:
        return self.term(e).substitute(self.values)

    def name(self, key: object, value: Term, stem: str) -> Expr:
        """A new variable for the value or its negative; the result is equal to the value."""
        named = self.introduce(key, value, stem, self.signs.of(value))
        if self.signs.is_integer(value):
            self.items += clauses_of(self.whole(named * self.direction(named)))
        return named

    def introduce(self, key: object, value: Term, stem: str, signs: int) -> Expr:
        way = -1 if signs & NEG else 1
        used = self.values.keys() | self.signs.claim.variables
        name = value.name if value.name and way > 0 else next(n for i in count(1) if (n := f"{stem}{i}") not in used)
        self.values[name] = value if way > 0 else -value
        self.sign(name, signs if way > 0 else flipped(signs))
        self.named[key] = variable(name) * way
        return self.named[key]

    def whole(self, n: Expr) -> Known:
        """A whole number that is not zero is at least 1."""
        return self.assume(Fact(n - 1 if self.context.sign(n) == POS else n * n - n, NONNEG))

    def assume(self, fact: Fact) -> Known:
        return Known(fact, hypothesis=to_relation(fact, self.context))

    def define(self, e: Expr, value: Term) -> Known:
        hypothesis = Relation(self.term(e), "==", value)
        return Known(Reader(self.context).fact(hypothesis), hypothesis=hypothesis)

    def total(self, e: Expr, naming: bool = True) -> Expr:
        """A sum as a monomial. One with terms of both signs is opened and factored first, in case some cancel."""
        negative, positive = sides(e)
        if len(negative) + len(positive) <= 1:
            return add(positive) - add(negative)
        if not negative or not positive:
            return self.bracket(e, naming) if positive else -self.bracket(-e, naming)
        ((monomial, c),) = factor(e).terms.items()
        parts = [lift(c)]
        for atom, k in monomial.powers:
            if atom.kind == "base" and atom.variables:
                parts.append(self.irreducible(atom.value, naming) ** int(k))
            else:
                parts.append(atom**k)
        return multiply(parts)

    def irreducible(self, e: Expr, naming: bool) -> Expr:
        negative, positive = sides(e)
        if (opened := self.opened(e)) != e:
            return self.total(opened, naming)
        if naming and negative and positive and (argument := self.merged(e)):
            return self.logarithm(argument)
        orders = {k.denominator for atom, k in e.powers if atom.variables}
        if (
            len(negative) == len(positive) == 1
            and max(orders) == 2
            and self.context.sign(both := add(negative + positive)) == POS
        ):
            return self.total(expand(e * both), naming) / self.bracket(both, naming)
        return self.bracket(e, naming)

    def merged(self, e: Expr) -> Expr | None:
        """The monomial whose logarithm is `e`, if that is a sum of logarithms and constants."""
        parts = []
        for monomial, c in e.collect(e.variables).items():
            if not monomial.powers:
                parts.append(exp(self.context, c))
            elif c.rational is None or lift(monomial) not in self.arguments:
                return None
            else:
                parts.append(self.raised(self.arguments[lift(monomial)], c))
        return multiply(parts)

    def opened(self, e: Expr) -> Expr:
        """With the sums written out that are not under a root. A difference is, only if some of it then cancels."""
        for atom, (value, _) in reversed(self.sums.items()):
            exponents = [k for other, k in e.powers if other is atom]
            if exponents and all(k > 0 and k.denominator == 1 for k in exponents):
                written = expand(rebuild(self.context, e, {atom: value}))
                e = written if not sides(value)[0] or len(written.terms) <= len(e.terms) else e
        return e

    def bracket(self, e: Expr, naming: bool) -> Expr:
        if e not in self.named:
            if not naming and sides(e)[0]:
                raise Unsigned(self.concrete(e))
            s = self.name(e, self.concrete(e), "s")
            way = self.direction(s)
            known = self.define(s * way, self.term(e * way))
            self.sums[s.powers[0][0]] = e * way, known
            self.items += clauses_of(known)
        return self.named[e]

    def extreme(self, op: str, a: Expr, b: Expr) -> Expr:
        negative = [x for x in (a, b) if not self.context.sign(x) & POS]
        if len(negative) == 2 and (a.terms or b.terms):
            return -self.extreme("max" if op == "min" else "min", -a, -b)
        if negative or a == b:
            return a if (a in negative) == (op == "min") else b
        key = op, frozenset((a, b))
        if key not in self.named:
            m = self.name(key, call(op, self.concrete(a), self.concrete(b)), "m")
            known, given = self.define(m, call(op, self.term(a), self.term(b))), f"m == {op}(a, b)"
            way, strictly = ("<=", "<") if op == "min" else (">=", ">")
            options = [(m, x) if op == "min" else (x, m) for x in (a, b)]
            for name, option in zip("ab", options, strict=True):
                self.items.append(derived(*option, [known], by_lemma(f"m {way} {name}", given, m=m, a=a, b=b)))
            last = by_lemma(f"b {way} m", f"{given}, m {strictly} a", m=m, a=a, b=b)
            self.items.append(Clause(tuple((large, small) for small, large in options), known, last))
        return self.named[key]

    def logarithm(self, u: Expr) -> Expr:
        if not u.variables:
            return self.shape(call("log", self.term(u)))
        if ("log", ONE / u) in self.named:
            return -self.named["log", ONE / u]
        if ("log", u) not in self.named:
            if self.signs.of(self.concrete(u), number(1)) & NEG:
                return -self.named_logarithm(ONE / u)
            return self.named_logarithm(u)
        return self.named["log", u]

    def named_logarithm(self, u: Expr) -> Expr:
        value = self.name(("log", u), call("log", self.concrete(u)), "l")
        self.arguments[value] = u
        self.relate(value, u)
        return value

    def exponential(self, e: Expr) -> Expr:
        negative, positive = sides(e)
        for x in (*negative, *positive):
            if ("exp", x) not in self.named and not x.variables:
                self.named["exp", x] = self.shape(call("exp", self.term(x)))
            elif ("exp", x) not in self.named:
                self.relate(x, self.name(("exp", x), call("exp", self.concrete(x)), "u"))
        return multiply(self.named["exp", x] for x in positive) / multiply(self.named["exp", x] for x in negative)

    def relate(self, value: Expr, argument: Expr) -> None:
        known = self.define(value, call("log", self.term(argument)))
        plan = Plan("increasing", ("log", argument, ONE), {-1: sum_of(value, -known.fact.expr)})
        above_one = derived(ONE, argument, [known], plan)
        self.logs.append(Logarithm(value, argument, (known, above_one.known)))
        self.items += [above_one, *self.logs[-1].below_powers(self.context)]
        values, reasons = {"x": argument, "l": value}, [known, above_one.known]
        self.items += self.instance("x <= 1 + x*l", "x >= 1, l == log(x)", values, reasons)

    def function(self, op: str, x: Expr) -> Expr:
        if (op, x) not in self.named:
            y = self.name((op, x), call(op, self.concrete(x)), "f")
            known = self.define(y, call(op, self.term(x)))
            for text in FUNCTIONS[op]:
                self.items += self.instance(text, f"x >= 0, y == {op}(x)", {"x": x, "y": y}, [known])
        return self.named[op, x]

    def suppose(self, hypothesis: Relation) -> None:
        if hypothesis.op != "!=":
            e, signs = self.summands(hypothesis.left - hypothesis.right), SIGNS[hypothesis.op]
            self.hypotheses.append(self.assume(Fact(-e, flipped(signs)) if signs & NEG else Fact(e, signs)))

    def restated(self) -> Iterator[Known]:
        """Hypotheses in terms of the named sums, where that is no longer: x <= 1/2 gives 1 - x >= 1/2."""
        for known in self.hypotheses:
            e, signs = known.fact
            for atom, (value, definition) in self.sums.items():
                for weight in sorted({e.terms[m] / c for m, c in value.terms.items() if m in e.terms}):
                    zero = (atom.value - value) * weight
                    if (e + zero).terms and len((e + zero).terms) <= len(e.terms) > 1:
                        for way in (1, -1) if signs == NIL else (1,):
                            yield Known(
                                Fact((e + zero) * way, NONNEG), (known, definition), sum_of(e * way, zero * way)
                            )

    def cancellations(self) -> Iterator[Clause]:
        """What `NEAR_ONE` says of those differences that are monomials in what has a name already."""
        for item in list(self.logs):
            for formula, bounds in NEAR_ONE.items():
                values = {"x": item.argument, "l": item.value}
                difference = expand(Reader(self.context, values=values)(read_term(formula)))
                with suppress(Unsigned):
                    values |= {"g": self.total(difference, naming=False), "d": self.total(item.argument - 1)}
                    parents = [self.identity(values["g"] - difference), self.identity(values["d"] - item.argument + 1)]
                    given = f"x >= 1, l == log(x), d == x - 1, g == {formula}"
                    for text in bounds:
                        yield from self.instance(text, given, values, [*item.reasons, *parents])

    def instance(self, goal: str, given: str, values: dict[str, Expr], parents: list[Known]) -> list[Clause]:
        e, signs = Reader(self.context, values=values).fact(lemma(goal, given).goal)
        return clauses_of(Known(Fact(-e, flipped(signs)), tuple(parents), by_lemma(goal, given, **values)))

    def identity(self, zero: Expr) -> Known:
        """An expression that vanishes once the sums in it are written out."""
        rest, steps = zero, []
        for atom, (value, known) in reversed(self.sums.items()):
            if atom.key in rest.variables and not is_zero(rest):
                rest = rebuild(self.context, rest, {atom: value})
                steps.append((known, Plan("substitute", (atom.value, value))))
        plan = reduce(lambda later, step: step[1].followed_by(later), reversed(steps), cast("Plan | None", None))
        return Known(Fact(zero, NIL), tuple(known for known, _ in steps), plan)

    def regime(self) -> Regime:
        clauses = list(self.cancellations())
        clauses += [clause for known in (*self.hypotheses, *self.restated()) for clause in clauses_of(known)]
        positive = {name: known for name, known in self.signed.items() if known.fact.signs == POS}
        return Regime(positive, [], clauses).adding(*self.items)
