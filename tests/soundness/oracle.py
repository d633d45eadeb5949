"""Judges a verdict from the text of the claim and of its evidence. It imports nothing from lemmacheck."""

from contextlib import suppress
from typing import NamedTuple

import mpmath

from .exact import FAILS, HOLDS, OUTSIDE, UNDEFINED, UNSURE, Evaluation, Undefined, Unsure, inexact, settled
from .formulas import Comparison, Law, Problem, comparison, generic_law, links, node, number, parse, substituted, summed
from .scouting import nominees

AGREED, UNCHECKED = "agreed", "unchecked"
NEVER = comparison(number(0), ">", number(0))
FAR = [number(10**digits) for digits in (12, 48, 192)]  # values of t along a path
FARTHER = [parse(f"10^(10^{k})") for k in (20, 40, 80)]  # where even log(t) has passed every number in a claim
BEYOND = ("1/10^9", "1/100", "1", "1000")  # distances past a best constant


class Wrong(Exception):
    """The verdict is wrong. The message gives the point that shows it."""


class Verdict(NamedTuple):
    """All formulas are text. A witness has `values`, and for a law also `atoms` and `probs`."""

    name: str
    witness: dict | None = None
    rate: str | None = None
    holds_at: str | None = None
    fails_beyond: str | None = None


class Statement(NamedTuple):
    left: object
    op: str
    right: object
    given: tuple
    integers: frozenset
    random: frozenset

    def under(self, law):
        """One scalar problem for each atom at which the goal must hold."""
        given = [Comparison(gap, op) for term, op in self.given for gap in law.at_each_atom(term)]
        given += [comparison(p, ">", number(0)) for p in law.probs]
        integers = self.integers | {a[name].value for a in law.atoms for name in self.integers & self.random if a}
        term, op = comparison(self.left, self.op, self.right)
        return [Problem(Comparison(gap, op), tuple(given), integers) for gap in law.at_each_atom(term)]

    def at(self, values):
        given = tuple(Comparison(substituted(gap, values), op) for gap, op in self.given)
        return self._replace(left=substituted(self.left, values), right=substituted(self.right, values), given=given)

    def with_goal(self, goal):
        return self._replace(left=goal.gap, op=goal.op, right=number(0))


def read(row):
    ((left, op, right),) = links(row["claim"])
    given = tuple(comparison(*link) for text in row.get("given", ()) for link in links(text))
    names = left.variables.union(right.variables, *(gap.variables for gap, _ in given))
    return Statement(left, op, right, given, names & {*row.get("integers", ())}, names & {*row.get("random", ())})


def shown(assignments):
    with mpmath.workprec(300):
        value = Evaluation({})
        for name, term in assignments:
            value.point[name] = value(term)
        return ", ".join(f"{name} = {mpmath.nstr(inexact(x), 20)}" for name, x in value.point.items())


def survives(statement):
    """Raises Wrong at a point that breaks the statement. Otherwise tells whether any point of the domain was met."""
    met = False
    for atoms in (1, 2, 3) if statement.random else (1,):
        problem = statement.under(generic_law(sorted(statement.random), atoms))[0]
        for assignments in nominees(problem):
            seen = settled(problem, assignments, (HOLDS, OUTSIDE))
            if seen in (FAILS, UNDEFINED):
                raise Wrong(f"{seen} at {shown(assignments)}")
            met |= seen == HOLDS
    return met


class Evidence:
    """A witness as a law with named atoms, and assignments. `outer` gives the variables that it leaves free."""

    def __init__(self, witness, outer=()):
        atoms = witness.get("atoms") or [{}]
        probs = [parse(p) for p in witness.get("probs") or ["1"]]
        texts = {**witness["values"], **{f"{x}#{i}": text for i, atom in enumerate(atoms) for x, text in atom.items()}}
        self.outer, self.values = list(outer), {name: parse(text) for name, text in texts.items()}
        # The claim may have a variable t of its own.
        self.time = {} if "t" in dict(outer) else {"t": node("var", value="#t")}
        self.law = Law(generic_law(sorted(atoms[0]), len(atoms)).atoms, [substituted(p, self.time) for p in probs])
        self.is_path = bool(self.time) and any("t" in term.variables for term in (*self.values.values(), *probs))

    def assignments(self, t):
        return [*self.outer, ("#t", t), *((name, substituted(term, self.time)) for name, term in self.values.items())]

    def standings(self, statement, t, expected):
        total = comparison(summed(self.law.probs), "==", number(1))
        problems = [problem._replace(given=(*problem.given, total)) for problem in statement.under(self.law)]
        return {settled(problem, self.assignments(t), expected) for problem in problems}

    def shows(self, statement, *expected):
        """A path must do its job for all large t, so only the farthest points can count against it."""
        if self.is_path and self.standings(statement, FARTHER[0], expected) <= {*expected}:
            return True
        for t in FAR[::-1] if self.is_path else [number(0)]:
            seen = self.standings(statement, t, expected)
            if UNDEFINED in seen and UNDEFINED not in expected:
                seen = {UNDEFINED}
            if not seen.isdisjoint(expected):
                return True
            if UNSURE not in seen and (t is FAR[-1] or not self.is_path):
                raise Wrong(f"the witness gives {sorted(seen)}, not {expected[0]}")
        return False

    def outgrows(self, statement):
        """No constant will do: the ratio of the sides keeps growing along the path, at least as fast as log(log(t))."""
        if not self.shows(statement._replace(op="<="), HOLDS, FAILS):
            return False
        for pair in self.law.at_each_atom(node("sub", statement.left, statement.right)):
            try:
                if self.grows(pair, FAR):
                    return True
            except Unsure, Undefined:
                return False
            with suppress(Unsure, Undefined):
                if self.grows(pair, FARTHER):
                    return True
        raise Wrong("the ratio does not grow along the witness")

    def grows(self, pair, times):
        sides = [self.sides(pair, t) for t in times]
        left, right = sides[-1]
        if left >= 0 >= right and left != right or left > 1e60 * abs(right):  # the latter, where a side oscillates
            return True
        if not all(a * left > 0 and b * left > 0 for a, b in sides):
            return False
        first, second, third = (a / b if left > 0 else b / a for a, b in sides)
        return third > second * (1 + 1e-30) and third - second > (second - first) / 2

    def sides(self, pair, t):
        with mpmath.workprec(3000):
            value = Evaluation({})
            for name, term in self.assignments(t):
                value.point[name] = value(term)
            return [inexact(value(side)) for side in pair.args]


def is_best(row, statement, verdict):
    name, way = (row["minimize"], "-") if row.get("minimize") else (row["maximize"], "+")
    bound = parse(verdict.holds_at)
    parameters = bound.variables | parse(verdict.fails_beyond).variables
    met = survives(statement.at({name: bound}))
    region = tuple(hypothesis for hypothesis in statement.given if hypothesis.gap.variables <= parameters)
    anything = comparison(summed([number(0), *map(parse, sorted(parameters))]), ">=", number(0))
    problem = Problem(anything, region, statement.integers & parameters)
    choices = [point for point in nominees(problem) if settled(problem, point, (HOLDS, FAILS)) in (HOLDS, FAILS)]
    constants = [(name, parse(f"({verdict.fails_beyond}) {way} {distance}")) for distance in BEYOND]
    outers = [[*point, constant] for point in (choices[-2:] if parameters else [[]]) for constant in constants]
    confirmed = [Evidence(verdict.witness, outer).shows(statement, FAILS) for outer in outers]
    return met and any(confirmed)


def judge(row, verdict):
    """AGREED, or UNCHECKED if the oracle found no point to judge by. Raises Wrong."""
    statement = read(row)
    if verdict.name == "vacuous":
        survives(statement.with_goal(NEVER))
        return AGREED
    if verdict.holds_at:
        return AGREED if is_best(row, statement, verdict) else UNCHECKED
    evidence, plain = (
        verdict.witness and Evidence(verdict.witness),
        statement._replace(op=statement.op.replace("~", "=")),
    )
    if verdict.name == "proved":
        if verdict.rate:
            survives(read({"claim": f"{verdict.rate} > 0"}))
            plain = plain._replace(right=node("mul", parse(verdict.rate), plain.right))
        inside = evidence and evidence.shows(plain.with_goal(NEVER), FAILS)
        checked = survives(plain) or (inside and evidence.shows(plain, HOLDS))
    elif verdict.name == "undefined":
        checked = evidence.shows(plain, UNDEFINED)
    else:
        checked = evidence.outgrows(statement) if statement.op == "<~" else evidence.shows(plain, FAILS)
    return AGREED if checked else UNCHECKED
