"""Solves a relation for one variable, by undoing the functions around it and by the quadratic formula."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import zip_longest

from ...kernel.claims import Relation
from ...kernel.terms import Term, call
from .ranges import Ranges
from .tidy import NAUGHT, UNIT, rational, size, tidy

ABOVE, BELOW = UNIT, -UNIT
LONGEST = 2000
INVERSES = {
    "exp": lambda value: call("log", value),
    "log": lambda value: call("exp", value),
    "tanh": lambda value: call("log", (UNIT + value) / (UNIT - value)) / 2,
    "sinh": lambda value: call("log", value + call("sqrt", value**2 + 1)),
    "atan": lambda value: call("sin", value) / call("cos", value),
}
Polynomial = list[Term]  # coefficients, constant first


@dataclass(frozen=True)
class Bound:
    """The variable is above `value` where `direction` is positive, and below it where that is negative."""

    value: Term
    direction: Term
    strict: bool


class Unsolved(Exception):
    """The relation has no closed-form solution that is known here."""


def isolate(relation: Relation, name: str, ranges: Ranges, branch: int = 0) -> list[Bound] | None:
    """Bounds on the variable that together amount to the relation; for an equation, one solution.

    Where the solutions fall into several pieces, `branch` chooses one.
    """
    solver = _Solver(name, ranges, branch, relation.op)
    direction = BELOW if relation.op in ("<", "<=") else ABOVE
    try:
        if name not in relation.right.variables:
            return solver.solve(relation.left, relation.right, direction)
        if name not in relation.left.variables:
            return solver.solve(relation.right, relation.left, _opposite(direction))
        return solver.solve(relation.left - relation.right, NAUGHT, direction)
    except Unsolved:
        return None


def _opposite(direction: Term) -> Term:
    return BELOW if direction is ABOVE else ABOVE if direction is BELOW else -direction


class _Solver:
    def __init__(self, name: str, ranges: Ranges, branch: int, op: str) -> None:
        self.name, self.ranges, self.branch = name, ranges, branch
        self.equation, self.strict = op == "==", op in ("<", ">")

    def solve(self, term: Term, target: Term, direction: Term) -> list[Bound]:
        """Solve direction*(term - target) >= 0, where only `term` has the variable."""
        if size(target) > LONGEST:  # Inverses and substitutions can double a term at each step.
            raise Unsolved
        if term.op == "var":
            return [Bound(target, direction, self.strict)]
        moving = [arg for arg in term.args if self.name in arg.variables]
        fixed = [arg for arg in term.args if self.name not in arg.variables]
        if term.op in ("min", "max"):
            if direction is (ABOVE if term.op == "min" else BELOW) and not self.equation:
                return [bound for arg in moving for bound in self.solve(arg, target, direction)]
            return self.solve(moving[self.branch % len(moving)], target, direction)
        if term.op == "div" and self.name in term.args[1].variables:
            top, bottom = term.args
            cleared = top if target == NAUGHT else top - target * bottom
            if self.name not in cleared.variables or not (self.equation or self.ranges.sign(bottom)):
                raise Unsolved
            return self.solve(cleared, NAUGHT, self._scaled(direction, bottom))
        if len(moving) > 1:
            return self._several(term, moving, target, direction)
        inner = moving[0]
        if term.op == "neg":
            return self.solve(inner, -target, _opposite(direction))
        if term.op in ("add", "mul"):
            rest = call(term.op, *fixed) if len(fixed) > 1 else fixed[0]
            if term.op == "add":
                return self.solve(inner, target - rest, direction)
            return self.solve(inner, target / rest, self._scaled(direction, rest))
        if term.op == "div":
            return self.solve(inner, target * fixed[0], self._scaled(direction, fixed[0]))
        if term.op in INVERSES:
            return self.solve(inner, INVERSES[term.op](target), direction)
        if term.op == "sqrt":
            return self.solve(inner, self._clipped(target) ** 2, direction)
        if term.op == "abs":
            return self._absolute(inner, target, direction)
        if term.op == "cosh":
            return self._absolute(inner, call("log", target + call("sqrt", target**2 - 1)), direction)
        if term.op == "pow":
            return self._power(term, target, direction)
        raise Unsolved

    def _scaled(self, direction: Term, factor: Term) -> Term:
        sign = self.ranges.sign(factor)
        return direction if sign > 0 else _opposite(direction) if sign < 0 else direction * factor

    def _clipped(self, target: Term) -> Term:
        return target if self.equation or self.ranges.sign(target) > 0 else call("max", target, 0)

    def _absolute(self, inner: Term, target: Term, direction: Term) -> list[Bound]:
        if direction is BELOW and not self.equation:
            return self.solve(inner, target, BELOW) + self.solve(inner, -target, ABOVE)
        sign = self.ranges.sign(inner)
        if not (sign or self.equation or direction is ABOVE):
            raise Unsolved
        if sign > 0 or (not sign and self.branch % 2 == 0):
            return self.solve(inner, target, direction)
        return self.solve(inner, -target, _opposite(direction))

    def _power(self, term: Term, target: Term, direction: Term) -> list[Bound]:
        base, exponent = term.args
        if self.name in exponent.variables:
            logarithm = call("log", base)
            return self.solve(exponent, call("log", target) / logarithm, self._scaled(direction, logarithm))
        power = rational(exponent)
        direction = self._scaled(direction, exponent)
        if power is not None and power % 2 == 1 and self.ranges.sign(target) <= 0:
            return self.solve(base, target * call("abs", target) ** (1 / power - 1), direction)
        root = self._clipped(target) ** (1 / power if power else UNIT / exponent)
        return (self._absolute if power and power % 2 == 0 else self.solve)(base, root, direction)

    def _several(self, term: Term, moving: list[Term], target: Term, direction: Term) -> list[Bound]:
        """The variable occurs in several arguments."""
        if self.equation and term.op == "mul" and target == NAUGHT:
            return self.solve(moving[self.branch % len(moving)], NAUGHT, direction)
        cores: list[Term] = []
        coefficients = [tidy(part) for part in self._expand(term - target, cores)]
        while coefficients and coefficients[-1] == NAUGHT:
            coefficients.pop()
        if len(coefficients) < 2 or cores[0] == term:
            raise Unsolved
        direction = self._scaled(direction, coefficients[-1])
        if len(coefficients) == 2:
            return self.solve(cores[0], -coefficients[0] / coefficients[1], direction)
        constant, linear, square = coefficients
        shift = linear / (square * 2)
        return self._absolute(cores[0] + shift, call("sqrt", shift**2 - constant / square), direction)

    def _expand(self, term: Term, cores: list[Term]) -> Polynomial:
        """The term as a polynomial of degree two or less in one subterm, which is put in `cores`."""
        if self.name not in term.variables:
            return [term]
        if term.op == "neg":
            return [-part for part in self._expand(term.args[0], cores)]
        if term.op == "add":
            columns = zip_longest(*(self._expand(arg, cores) for arg in term.args), fillvalue=NAUGHT)
            return [call("add", *column) for column in columns]
        if term.op == "div" and self.name not in term.args[1].variables:
            return [part / term.args[1] for part in self._expand(term.args[0], cores)]
        if term.op == "mul" or (term.op == "pow" and rational(term.args[1]) == Fraction(2)):
            product, *others = (
                self._expand(arg, cores) for arg in (term.args if term.op == "mul" else term.args[:1] * 2)
            )
            for other in others:
                product = _multiply(product, other)
            return product
        if not cores:
            cores.append(term)
        if term != cores[0]:
            raise Unsolved
        return [NAUGHT, UNIT]


def _multiply(first: Polynomial, second: Polynomial) -> Polynomial:
    product = [NAUGHT] * (len(first) + len(second) - 1)
    if len(product) > 3:
        raise Unsolved
    for degree, one in enumerate(first):
        for more, other in enumerate(second):
            product[degree + more] += one * other
    return product
