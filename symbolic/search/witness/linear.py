"""Bookkeeping with many quantities: once a few variables are fixed, a witness solves a linear system."""

import math
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice
from random import Random

from flint import fmpq, fmpq_mat

from ...kernel.claims import ABSURD, Claim, Relation
from ...kernel.terms import Term, total, var
from .balls import Undefined, fraction, is_moderate, value_of
from .chart import Atlas
from .numerals import written
from .points import Finds, Hunt
from .simplest import Values
from .tidy import NAUGHT, rational, tidy

# Coefficients of a sum that must not be negative. Beside the variables' it has a constant and an infinitesimal.
Row = dict[str, Fraction]
CONSTANT, EPSILON = "1", "0+"
MOST_VARIABLES = 200  # The table is dense.
KINKS = ("abs", "min", "max")


def nonlinear_variables(relations: Sequence[Relation]) -> frozenset[str]:
    """Variables to fix, so that the relations are piecewise linear in the rest."""
    nodes = [node for relation in relations for node in (relation.left - relation.right).subterms()]
    fixed: frozenset[str] = frozenset()
    for node in nodes:
        if node.args and node.op not in ("add", "neg", "mul", *KINKS):
            fixed |= node.args[1].variables if node.op == "div" else node.variables
    for node in nodes:
        if node.op == "mul":
            for factor in sorted(node.args, key=lambda factor: len(factor.variables - fixed))[:-1]:
                fixed |= factor.variables
    return fixed


class LinearHunt:
    def __init__(self, claim: Claim, goal: Relation) -> None:
        self._claim, self._relations = claim, [*claim.given, goal.negated()]
        self.fixed = nonlinear_variables(self._relations)
        self.free = claim.variables - self.fixed
        self._random = Random(0)

    def finds(self, attempts: int) -> Finds:
        """Each attempt takes other values for the fixed variables, and other branches at the kinks."""
        for fixed in islice(self._settings(), attempts if len(self.free) <= MOST_VARIABLES else 0):
            state = self._random.getstate()
            try:
                rows = self._rows(fixed)
            except Undefined:
                continue
            solution = yield from self._dive(rows)
            yield (
                None if solution is None else {**fixed, **{name: written(solution[name]) for name in sorted(self.free)}}
            )
            if not self.fixed and state == self._random.getstate():
                return

    def _settings(self) -> Iterator[Values]:
        while not self.fixed:
            yield {}
        given = [old for old in self._claim.given if old.variables <= self.fixed]
        naming = Relation(total([var(name) for name in self.fixed]), "<", NAUGHT)
        hunt = Hunt(Atlas(Claim(naming, tuple(given), self._claim.integers)), ABSURD)
        chart = hunt.atlas[0]
        for picks in chain(islice(hunt.simple(chart), 12), hunt.batch(chart, 0)):
            place = chart.locate(picks, loose=True)
            values = [place.values[axis.name] for axis in chart.axes]
            if place.excess is None and all(map(is_moderate, values)):
                exact = (written(fraction(value).limit_denominator(10**40)) for value in values)
                yield chart.with_solved(dict(zip(place.values, exact, strict=False)))

    def _rows(self, fixed: Values) -> list[Row]:
        rows: list[Row] = []

        def require(term: Term, strict: bool = False) -> Row:
            row: Row = defaultdict(Fraction, {EPSILON: Fraction(-strict)})
            rows.append(row)
            add(row, term, Fraction(1))
            return row

        def number(row: Row, term: Term) -> Fraction:
            exact = rational(term)
            if exact is None and (exact := rational(tidy(term.substitute(fixed)))) is None:
                if not is_moderate(value := value_of(term.substitute(fixed))):
                    raise Undefined
                row[EPSILON], exact = Fraction(-1), fraction(value)  # Leave room for the rounding.
            return exact

        def add(row: Row, term: Term, weight: Fraction) -> None:
            if self.free.isdisjoint(term.variables):
                row[CONSTANT] += weight * number(row, term)
            elif term.op == "var":
                row[term.name] += weight
            elif term.op in ("add", "neg"):
                for arg in term.args:
                    add(row, arg, -weight if term.op == "neg" else weight)
            elif term.op in KINKS:
                pieces = (term.args[0], -term.args[0]) if term.op == "abs" else term.args
                sign = -1 if term.op == "min" else 1
                if weight * sign >= 0:  # Any one piece is enough.
                    add(row, self._random.choice(pieces), weight)
                else:  # A new variable lies beyond all the pieces.
                    name = f"#{len(rows)}"
                    row[name] += weight
                    for piece in pieces:
                        require(piece * -sign)[name] += sign
            else:
                inner = next(arg for arg in term.args if not self.free.isdisjoint(arg.variables))
                factor = math.prod(number(row, arg) for arg in term.args if arg is not inner)
                if term.op == "div" and not factor:
                    raise Undefined
                add(row, inner, weight / factor if term.op == "div" else weight * factor)

        for relation in self._relations:
            if relation.variables & self.free or relation is self._relations[-1]:
                op = self._random.choice("<>") if relation.op == "!=" else relation.op
                if op[0] != "<":
                    require(relation.left - relation.right, op == ">")
                if op[0] != ">":
                    require(relation.right - relation.left, op == "<")
        return rows

    def _dive(self, rows: list[Row]) -> Generator[None, None, Row | None]:
        """Solve, and round the integers one at a time."""
        solution = yield from solve(rows)
        while solution is not None:
            name = next((name for name in sorted(self.free & self._claim.integers) if solution[name] % 1), None)
            if name is None:
                break
            for whole in (math.floor(solution[name]), math.ceil(solution[name])):
                pin = [{name: Fraction(sign), CONSTANT: Fraction(-sign * whole)} for sign in (1, -1)]
                if (solution := (yield from solve(rows + pin))) is not None:
                    rows = rows + pin
                    break
        return solution


def solve(rows: Sequence[Row]) -> Generator[None, None, Row | None]:
    """A point at which no row is negative, or None. This is the simplex method of Dutertre and de Moura (2006).

    The table has a line for each variable and each row, as a sum over the lines that are at zero for now.
    """
    names = sorted(set().union(*rows) - {CONSTANT, EPSILON})
    count = len(names)
    lines = [*({name: Fraction(1)} for name in names), *rows]
    columns = [*names, CONSTANT, EPSILON]
    entries = [fmpq(*line[key].as_integer_ratio()) if key in line else 0 for line in lines for key in columns]
    table, at_zero = fmpq_mat(len(lines), count + 2, entries), list(range(count))

    def height(line: int) -> tuple[fmpq, fmpq]:
        return table[line, count], table[line, count + 1]

    while (
        short := next((line for line in range(count, len(lines)) if height(line) < (fmpq(), fmpq())), None)
    ) is not None:
        slopes = [table[short, column] for column in range(count + 2)]
        helpful = [at for at in range(count) if slopes[at] > 0 or (slopes[at] < 0 and at_zero[at] < count)]
        if not helpful:
            return None
        column = min(helpful, key=at_zero.__getitem__)  # Bland's rule, which cannot cycle
        change = [((at == column) - slope) / slopes[column] for at, slope in enumerate(slopes)]
        table += fmpq_mat([[table[line, column]] for line in range(len(lines))]) * fmpq_mat([change])
        at_zero[column] = short
        yield
    heights, epsilon = [height(line) for line in range(len(lines))], fmpq(1)
    while any(level + tilt * epsilon < 0 for level, tilt in heights[count:]):
        epsilon /= 10
    values = (level + tilt * epsilon for level, tilt in heights)
    return defaultdict(Fraction, {name: Fraction(int(v.p), int(v.q)) for name, v in zip(names, values, strict=False)})
