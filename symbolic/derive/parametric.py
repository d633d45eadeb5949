"""The best constant as a function of parameters, where no absolute one will do.

The extreme point is found numerically at one value of the parameters. sympy then follows it in closed form, each
variable going to the same end of its range or to the same stationary point. The kernel checks the result both ways.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice
from time import monotonic

import sympy
from flint import arb

from ..kernel.claims import Certificate, Claim, Relation, Witness
from ..kernel.terms import Rejected, Term, number, var
from ..kernel.verdicts import check
from ..result import Hints, Result
from ..search.proofs import search_for
from ..search.prover import Prover
from ..search.witness.chart import Chart
from ..search.witness.definedness import conditions
from ..search.witness.isolate import isolate
from ..search.witness.laws import Laws
from ..syntax.plain import BadInput
from ..syntax.sympy_bridge import from_sympy, to_sympy
from .constants import is_unbounded
from .thresholds import Extreme, extreme

T = sympy.Symbol("t", positive=True)


def parameter_sets(claim: Claim) -> Iterator[tuple[str, ...]]:
    """Those that only bound the other variables come first."""
    names = sorted(claim.variables - claim.random - {claim.constant, "t"}, key=lambda x: (x in claim.goal.variables, x))
    return islice((chosen for count in (1, 2, 3) for chosen in combinations(names, count)), 10)


def best_function(claim: Claim, deadline: float, hints: Hints) -> Result | None:
    for parameters in parameter_sets(claim):
        region = tuple(hypothesis for hypothesis in claim.given if hypothesis.variables <= set(parameters))
        if monotonic() > deadline or (sample := typical_values(claim, parameters, region)) is None:
            continue
        given = tuple(h.substitute(sample) for h in claim.given if h not in region)
        found = extreme(replace(claim, goal=claim.goal.substitute(sample), given=given), 2, 2)
        if found and found.threshold and not is_unbounded(found):
            with suppress(Rejected, BadInput, NotImplementedError, ValueError):
                function, witness = followed(claim, found, sample)
                if result := certified(claim, region, function, witness, deadline, hints):
                    return result
    return None


def typical_values(claim: Claim, names: tuple[str, ...], region: tuple[Relation, ...]) -> dict[str, Term] | None:
    """Values inside the region that are unlikely to be special."""
    total = Term("add", (number(0), *(var(name) for name in names)))
    chart = Chart(Claim(Relation(total, "==", total), region, claim.integers))
    place = chart.locate([arb(3 + i) / 7 for i in range(len(chart.axes))])
    values = {x: number(Fraction(float(v)).limit_denominator(50)) for x, v in place.values.items()}
    return values if place.excess is None else None


def followed(claim: Claim, found: Extreme, sample: dict[str, Term]) -> tuple[Term, Witness]:
    """The constant as a function of the parameters, and a path along which the claim asks for that much."""
    laws = Laws(claim, 2) if found.laws else None
    scalar = laws.claim if laws else claim
    chart = Chart(scalar)
    (bound,) = isolate(replace(scalar.goal, op="=="), str(claim.constant), chart.ranges) or []
    symbols = {x: sympy.Symbol(x, positive=True) for x in scalar.variables if chart.ranges.of(var(x))[0] >= 0}
    symbols |= {x: sympy.Symbol(x, real=True) for x in scalar.variables - symbols.keys()}
    there = {symbols[x]: to_sympy(value) for x, value in sample.items()}
    there |= {symbols[x]: sympy.Float(value.str(60, radius=False), 60) for x, value in found.place.values.items()}
    path = {symbols[x]: to_sympy(value, symbols) for x, value in reversed(chart.solved)}
    threshold = to_sympy(bound.value, symbols)
    for x, value in reversed(path.items()):
        threshold = threshold.subs(x, value)
    axes = [axis.name for axis in found.chart.axes]
    for rank, name in enumerate(reversed(axes)):
        x, earlier = symbols[name], {*sample, *axes[: len(axes) - rank]}
        walls = [h for h in scalar.given if name in h.variables and h.variables <= earlier]
        ends = [to_sympy(end.value, symbols) for h in walls for end in isolate(h, name, chart.ranges) or ()]
        way = course(threshold, x, ends, there, T ** (len(axes) - rank))
        path = {y: value.subs(x, way) for y, value in path.items()} | {x: way}
        threshold = threshold.subs(x, way)
    function = sympy.factor(sympy.limit(threshold, T, sympy.oo) if threshold.has(T) else threshold)
    values = {x.name: from_sympy(value) for x, value in path.items()}
    unassigned = {name: var(name) for name in (*sample, str(claim.constant))}
    whole = laws.witness({**unassigned, **values}) if laws else Witness(values)
    return from_sympy(function), replace(whole, values={x: v for x, v in whole.values.items() if x not in unassigned})


def course(
    threshold: sympy.Expr,
    x: sympy.Symbol,
    ends: list[sympy.Expr],
    there: dict[sympy.Symbol, sympy.Expr],
    far: sympy.Expr,
) -> sympy.Expr:
    """Where x goes: off to infinity, to or toward an end or a plain number, or to a stationary point."""
    value = there[x]
    if abs(value) > 1e12:
        return sympy.sign(value) * far
    plain = [sympy.S.Zero, sympy.S.One, sympy.S.Half]

    def candidates() -> Iterator[sympy.Expr]:
        yield from (*ends, *plain)
        yield from sympy.solve(sympy.numer(sympy.together(threshold.diff(x))), x)

    for point in candidates():
        gap = sympy.N(value - point.subs(T, 10**30).subs(there), 60)
        if gap.is_real and abs(gap) < 1e-9:
            attained = abs(gap) < 1e-50 or point not in (*ends, *plain)
            return point if attained else point + sympy.sign(gap) / far
    raise NotImplementedError(f"no closed form for {x}")


def certified(
    claim: Claim, region: tuple[Relation, ...], function: Term, witness: Witness, deadline: float, hints: Hints
) -> Result | None:
    prover, lemmas = Prover(hints=hints), []
    known = Claim(claim.goal, region, claim.integers & function.variables)
    # The kernel reads signs along the path off those of the divisors, and of exp(u) - 1.
    parts = [part for term in (function, *witness.probs) for part in term.subterms()]
    wanted = [need for need, _ in conditions([function])]
    wanted += [Relation(part, "!=", number(1)) for part in parts if part.op == "exp" and "t" not in part.variables]
    for need in dict.fromkeys(wanted):
        for lemma in (replace(need, op=op) for op in ((">", "<") if need.op == "!=" else (need.op,))):
            if proof := prover.prove(known.with_goal(lemma), deadline, 3):
                lemmas.append((lemma, proof))
                known = known.assuming(lemma)
    proof = search_for(claim.at_constant(function), prover, hints).prove(deadline)
    if proof is None:
        return None
    certificate = Certificate(claim, "proved", proof, replace(witness, lemmas=tuple(lemmas)), function, function)
    return Result(claim, check(certificate), closed_form=function)
