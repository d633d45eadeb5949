"""The negation of a scalar claim in SMT-LIB.

Each root, quotient, logarithm and so on becomes a variable, bound by true facts about its function. So `unsat` proves
the claim, while a model may be spurious. `refine` then adds tangents and chords that cut it off.
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from itertools import combinations, combinations_with_replacement
from math import factorial

import mpmath

from lemmacheck.symbolic.kernel.claims import Claim, Relation
from lemmacheck.symbolic.kernel.terms import Term, call, var
from lemmacheck.symbolic.numeric import precise

PLAIN = {"add": "+", "mul": "*", "neg": "-"}
ARITHMETIC = {"add": operator.add, "mul": operator.mul, "div": operator.truediv, "neg": operator.neg}
LARGEST_ROOT, LARGEST_POWER = 12, 64


def numeral(value: Fraction | int) -> str:
    return f"(- {numeral(-value)})" if value < 0 else f"(/ {value.numerator}.0 {value.denominator}.0)"


def product(factor: str, count: int) -> str:
    return f"(* 1.0 1.0 {' '.join([factor] * count)})"


def taylor(x: str, degree: int, sign: Callable[[int], int] = lambda k: 1) -> str:
    return (
        f"(+ {' '.join(f'(* {numeral(Fraction(sign(k), factorial(k)))} {product(x, k)})' for k in range(degree + 1))})"
    )


def bracket(value: mpmath.mpf, bits: int) -> tuple[str, str]:
    """Rationals strictly below and above a value that was worked out with many more bits."""
    unit = Fraction(2) ** (mpmath.mag(value) - bits)
    nearest = int(mpmath.nint(mpmath.ldexp(value, bits - mpmath.mag(value))))
    return numeral((nearest - 1) * unit), numeral((nearest + 1) * unit)


def rational(term: Term) -> Fraction | None:
    """The value of a term that is made of numbers and the four operations."""
    if term.op == "num":
        return term.value
    args = [rational(arg) for arg in term.args]
    if term.op not in ARITHMETIC or None in args or (term.op == "div" and not args[1]):
        return None
    return -args[0] if term.op == "neg" else reduce(ARITHMETIC[term.op], args)


class Encoding:
    """`native` maps exp, sin, cos, atan and pi to the solver's own names. Without `facts`, only those bind them.

    Definedness is granted, unless `undefined` is set: the question is then only where the goal is undefined.
    """

    def __init__(self, claim: Claim, native: Mapping[str, str], facts: bool, integers: bool, undefined: bool) -> None:
        self.native, self.facts, self.integers = native, facts, integers
        self.lines: list[str] = []
        self.needs: list[str] = []
        self.names: dict[object, str] = {}
        self.graphs: list[tuple[str, str]] = []  # pairs (x, y) with y = exp(x)
        self.variables = {name: self.fresh(name, name in claim.integers) for name in sorted(claim.variables)}
        self.state(*map(self.relation, claim.given), *self.needs)
        goal = self.relation(claim.goal)
        defined = f"(and true true {' '.join(self.needs)})"
        self.state(f"(not {defined})" if undefined else f"(and {defined} (not {goal}))")
        if facts:
            self.state(*self.between_exponentials())

    def state(self, *formulas: str) -> None:
        self.lines += [f"(assert {formula})" for formula in formulas]

    def fresh(self, key: object, whole: bool = False) -> str:
        name = self.names[key] = f"v{len(self.names)}"
        self.lines.append(f"(declare-const {name} Real)")
        if whole and self.integers:
            self.lines += [f"(declare-const i{name} Int)", f"(assert (= {name} (to_real i{name})))"]
        return name

    def relation(self, relation: Relation) -> str:
        op = {"==": "=", "!=": "distinct"}.get(relation.op, relation.op)
        return f"({op} {self.term(relation.left)} {self.term(relation.right)})"

    def term(self, term: Term) -> str:
        if term.op in ("num", "var"):
            return self.variables[term.name] if term.name else numeral(term.value)
        if term.op == "pow":
            return self.power(*term.args)
        args = [self.term(arg) for arg in term.args]
        if term.op in PLAIN:
            return f"({PLAIN[term.op]} {' '.join(args)})"
        if term.op == "div" and (divisor := rational(term.args[1])):
            return f"(* {numeral(1 / divisor)} {args[0]})"
        return self.apply(term.op, *args)

    def apply(self, op: str, *args: str) -> str:
        x = args[0] if args else ""
        match op:
            case "e":
                return self.apply("exp", numeral(1))
            case "sqrt":
                return self.apply("root", x, "2")
            case "abs":
                return f"(ite (< {x} 0.0) (- {x}) {x})"
            case "min" | "max":
                rest = args[1] if len(args) == 2 else self.apply(op, *args[1:])
                return f"(ite ({'<' if op == 'min' else '>'} {x} {rest}) {x} {rest})"
            case "cosh" | "sinh":
                rising, falling = self.apply("exp", x), self.apply("exp", f"(- {x})")
                return f"(* 0.5 ({'+' if op == 'cosh' else '-'} {rising} {falling}))"
            case "tanh":
                return self.apply("div", self.apply("sinh", x), self.apply("cosh", x))
            case "ceil":
                return f"(- {self.apply('floor', f'(- {x})')})"
            case "binomial":
                parts = [self.apply("factorial", n) for n in (x, args[1], f"(- {x} {args[1]})")]
                return self.apply("div", parts[0], f"(* {parts[1]} {parts[2]})")
        if (op, *args) not in self.names:
            y = self.fresh((op, *args), whole=op in ("floor", "factorial"))
            if op in self.native:
                self.state(f"(= {y} {f'({self.native[op]} {x})' if args else self.native[op]})")
            self.state(*self.meaning(op, y, *args))
        return self.names[op, *args]

    def power(self, base: Term, exponent: Term) -> str:
        if base.op == "e":
            return self.term(call("exp", exponent))
        x, r = self.term(base), rational(exponent)
        if r is not None and r.denominator <= LARGEST_ROOT and abs(r.numerator) <= LARGEST_POWER:
            root = x if r.denominator == 1 else self.apply("root", x, str(r.denominator))
            return product(root, r.numerator) if r >= 0 else self.apply("div", "1.0", product(root, -r.numerator))
        y = self.term(exponent)
        positive = self.apply("exp", f"(* {y} {self.apply('log of any', x)})")
        if rational(base) and rational(base) > 0:
            return positive
        whole = self.apply("floor", y)
        self.needs.append(f"(or (> {x} 0.0) (and (= {x} 0.0) (>= {y} 0.0)) (and (< {x} 0.0) (= {y} {whole})))")
        return f"(ite (> {x} 0.0) {positive} (ite (= {x} 0.0) (ite (= {y} 0.0) 1.0 0.0) {self.apply('any', x, y)}))"

    def meaning(self, op: str, y: str, x: str = "", other: str = "") -> Iterator[str]:
        """What is known of y = op(x, other)."""
        match op:
            case "div":
                self.needs.append(f"(distinct {other} 0.0)")
                yield f"(or (= {other} 0.0) (= (* {y} {other}) {x}))"
            case "root":
                self.needs.append(f"(>= {x} 0.0)")
                yield f"(and (>= {y} 0.0) (or (< {x} 0.0) (= {product(y, int(other))} {x})))"
            case "floor":
                yield f"(and (<= {y} {x}) (< {x} (+ {y} 1.0)) (=> (>= {x} 1.0) (>= {y} 1.0)))"
            case "factorial":
                self.needs.append(f"(and (>= {x} 0.0) (= {x} {self.apply('floor', x)}))")
                yield f"(and (>= {y} 1.0) (>= {y} {x}))"
                yield from (f"(=> (= {x} {n}.0) (= {y} {factorial(n)}.0))" for n in range(13))
            case "pi":
                with mpmath.workdps(50):
                    yield "(< {} {y} {})".format(*bracket(+mpmath.pi, 40), y=y)
            case "log":
                self.needs.append(f"(> {x} 0.0)")
                yield f"(= {y} {self.apply('log of any', x)})"
            case "log of any":
                yield from (f"(=> (> {x} 0.0) {fact})" for fact in self.logarithm(x, y))
            case "exp":
                self.graphs.append((x, y))
                yield from self.exponential(x, y) if self.facts else ()
            case "sin" | "cos" | "atan" if self.facts:
                yield from self.trigonometric(op, x, y)

    def exponential(self, x: str, y: str) -> Iterator[str]:
        yield f"(and (> {y} 0.0) (= (= {x} 0.0) (= {y} 1.0)) (or (= {x} 0.0) (> {y} (+ 1.0 {x}))))"
        yield f"(>= {y} {taylor(x, 3)})"
        yield f"(ite (< {x} 0.0) (< {y} {taylor(x, 2)}) (>= {y} {taylor(x, 2)}))"
        # Pade approximants bound exp from the side that Taylor polynomials cannot.
        even = f"(+ 12.0 (* {x} {x}))"
        yield f"(>= (* {x} (- (* {y} (- {even} (* 6.0 {x}))) (+ {even} (* 6.0 {x})))) 0.0)"
        yield f"(<= (* {x} (- (* {y} (- 2.0 {x})) (+ 2.0 {x}))) 0.0)"

    def logarithm(self, x: str, y: str) -> Iterator[str]:
        self.graphs.append((y, x))
        if "exp" in self.native:
            yield f"(= {x} ({self.native['exp']} {y}))"
        if self.facts:
            u = f"(- {x} 1.0)"
            yield f"(ite (= {x} 1.0) (= {y} 0.0) (and (< {y} {u}) (> (* {x} {y}) {u})))"
            yield f"(>= (* {u} (- (* {y} (+ 2.0 {u})) (* 2.0 {u}))) 0.0)"
            yield f"(<= (* {y} (+ 6.0 (* 4.0 {u}))) (* {u} (+ 6.0 {u})))"
            yield f"(<= (* {y} {y} {x}) (* {u} {u}))"

    def trigonometric(self, op: str, x: str, y: str) -> Iterator[str]:
        if op == "atan":
            yield f"(< (- {self.apply('pi')}) (* 2.0 {y}) {self.apply('pi')})"
            yield f"(<= (* {x} {x}) (* {x} {y} (+ 1.0 (* {x} {x}))) (* {x} {x} (+ 1.0 (* {x} {x}))))"
            yield f"(=> (= {x} 0.0) (= {y} 0.0))"
            return
        odd = op == "sin"
        low, high = (taylor(x, n + odd, lambda k: (-1) ** (k // 2) * (k % 2 == odd)) for n in (6, 4))
        yield f"(ite (>= {x} 0.0) (<= {low} {y} {high}) ({'>=' if odd else '<='} {low} {y} {high}))"
        yield f"(= (+ {product(self.apply('sin', x), 2)} {product(self.apply('cos', x), 2)}) 1.0)"

    def between_exponentials(self) -> Iterator[str]:
        """Each lies above the others' tangents, and sums of arguments go to products."""
        for (a, ea), (b, eb) in combinations(self.graphs, 2):
            tangents = f"(> {ea} (* {eb} (+ 1.0 (- {a} {b})))) (> {eb} (* {ea} (+ 1.0 (- {b} {a}))))"
            yield f"(=> (and (> {ea} 0.0) (> {eb} 0.0)) (ite (= {a} {b}) (= {ea} {eb}) (and {tangents})))"
        for (a, ea), (b, eb) in combinations_with_replacement(self.graphs, 2) if len(self.graphs) < 8 else ():
            for c, ec in [("0.0", "1.0"), *(pair for pair in self.graphs if pair[0] not in (a, b))]:
                same = f"(= (< (+ {a} {b}) {c}) (< (* {ea} {eb}) {ec})) (= (> (+ {a} {b}) {c}) (> (* {ea} {eb}) {ec}))"
                yield f"(=> (and (> {ea} 0.0) (> {eb} 0.0) (> {ec} 0.0)) (and {same}))"

    def refine(self, values: list[Fraction], bits: int) -> None:
        """A tangent and two chords of each exponential, near the value that its argument had."""
        for (x, y), value in zip(self.graphs, values, strict=True):
            step = Fraction(1, 2 ** (bits // 3))
            at = round(max(-200, min(200, value)) / step) * step
            with mpmath.workprec(bits + 100):
                (_, before), (low, high), (_, after) = (
                    bracket(mpmath.exp(precise(var("x"), {"x": at + k * step}, digits=bits + 50)), bits)
                    for k in (-1, 0, 1)
                )
            gap, width = f"(- {x} {numeral(at)})", numeral(step)
            facts = [
                f"(>= {y} (* {low} (+ 1.0 {gap})))",
                f"(=> (>= {gap} 0.0) (>= {y} (* {low} {taylor(gap, 2)})))",
                f"(=> (< {gap} 1.0) (<= (* {y} (- 1.0 {gap})) {high}))",
                f"(=> (<= 0.0 {gap} {width}) (<= (* (- {y} {high}) {width}) (* (- {after} {high}) {gap})))",
                f"(=> (<= 0.0 (- {gap}) {width}) (<= (* (- {y} {high}) {width}) (* (- {high} {before}) {gap})))",
            ]
            self.state(*(f"(=> (> {y} 0.0) {fact})" for fact in facts))
