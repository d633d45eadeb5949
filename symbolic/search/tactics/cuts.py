"""Replacing a function by a simpler bound. Each bound is a lemma that the certificate proves like anything else."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from ...kernel.algebra import ONE, UNIT, Atom, Expr, add, expand, factor, lift, times
from ...kernel.claims import Claim
from ...kernel.functions import exp, log
from ...kernel.sequents import Reader
from ...kernel.signs import NEG, NIL, NONNEG, POS, Fact
from ...syntax.plain import read_chain, read_relation
from ..plans import Plan, Plans, View, atoms, size
from ..solving import is_log, ratio
from .transforms import grouped

# For each function: a bound, and the range of u on which it holds. The simplest come first.
BOUNDS = {
    "exp": [
        ("exp(u) >= 0", ""),
        ("exp(u) <= 1", "u <= 0"),
        ("exp(u) >= 1 + u", ""),
        ("exp(u) <= 1/(1 - u)", "u < 1"),
        ("exp(u) <= 1 + u + u^2/2", "u <= 0"),
        ("exp(u) >= 1 + u + u^2/2", "u >= 0"),
        ("exp(u) <= 1 + u + u^2", "u <= 7/4"),
        ("exp(u) <= (2 + u)/(2 - u)", "0 <= u < 2"),
        ("exp(u) >= e*u", ""),
        ("exp(u) >= 1 + u + u^2/2 + u^3/6", ""),
    ],
    "log": [
        ("log(u) >= 0", "u >= 1"),
        ("log(u) <= 0", "0 < u <= 1"),
        ("log(u) <= u - 1", "u > 0"),
        ("log(u) >= 1 - 1/u", "u > 0"),
        ("log(u) <= u/e", "u > 0"),
        ("log(u) >= 2*(u - 1)/(u + 1)", "u >= 1"),
        ("log(u) <= 2*(u - 1)/(u + 1)", "0 < u <= 1"),
        ("log(u) <= (u - 1/u)/2", "u >= 1"),
        ("log(u) >= (u - 1/u)/2", "0 < u <= 1"),
        ("log(u) <= 2*(sqrt(u) - 1)", "u > 0"),
        ("log(u) >= 2*(1 - 1/sqrt(u))", "u > 0"),
    ],
    "sin": [
        ("sin(u) <= 1", ""),
        ("sin(u) >= -1", ""),
        ("sin(u) <= u", "u >= 0"),
        ("sin(u) >= u", "u <= 0"),
        ("sin(u) >= u - u^3/6", "u >= 0"),
    ],
    "cos": [("cos(u) <= 1", ""), ("cos(u) >= -1", ""), ("cos(u) >= 1 - u^2/2", "")],
    "atan": [("atan(u) <= pi/2", ""), ("atan(u) >= -pi/2", ""), ("atan(u) <= u", "u >= 0")],
}


@cache
def lemmas(kind: str) -> list[Claim]:
    return [Claim(read_relation(bound), tuple(read_chain(given)) if given else ()) for bound, given in BOUNDS[kind]]


def occurrences(view: View) -> Iterator[tuple[str, Expr, Expr]]:
    """(function, u, c), where the goal holds c * function(u)."""
    logs = grouped(view.expr, lambda atom, _: atom.kind == "log")
    singles = [(lift(m), c) for m, c in logs.items() if is_log(m)]
    seen = set()
    for single, c in singles:
        # Logarithms were split over their factors, so put those with proportional coefficients together again.
        family = [(other, k) for other, d in singles if (k := ratio(d, c)) and k.height_bits() < 4]
        for members in ([m for m in family if abs(m[1]) == 1], family, [(single, 1)]):
            together = add(other * k for other, k in members)
            for way in (1, -1):
                if together.variables and (together * way, c * way) not in seen:
                    seen.add((together * way, c * way))
                    yield "log", exp(view.context, together * way), c * way
    powers = grouped(view.expr, lambda atom, _: atom.kind == "exp" and bool(atom.variables))
    for part, c in powers.items() if len(powers) <= 4 else ():
        for other in powers:
            if other is not part:
                yield "exp", log(lift(times(part, other.raised(-1)))), c * lift(other)
    for atom in atoms(view.expr, "sin", "cos", "atan"):
        for part, c in grouped(view.expr, lambda a, _, atom=atom: a is atom).items():  # type: ignore[misc]
            if part is not UNIT:
                yield atom.kind, atom.args[0], c * lift(part) / atom**1


def by_bound(view: View) -> Plans:
    if view.signs not in (POS, NONNEG) or not view.samples.count:
        return
    found, unsettled = [], []
    for kind, u, c in occurrences(view):
        way = view.guess(c)
        if way not in (POS, NEG):
            unsettled += filter(None, [view.settle(c, False)] if kind in ("sin", "cos") else [])
            continue
        for lemma in lemmas(kind) if not u.kinked else ():
            reader = Reader(view.context, values={"u": u})
            if any(view.guess(e) & ~signs for e, signs in map(reader.fact, lemma.given)):
                continue
            gap, signs = reader.fact(lemma.goal)
            if signs == way | NIL and not view.samples.seen(rest := view.expr - c * gap) & NEG:
                product = Plan("product", (Fact(c, signs), Fact(gap, signs)), {-1: Plan("instance", (lemma, u))})
                found.append((size(expand(rest)), Plan("sum", (Fact(c * gap, NONNEG),), {-2: product})))
    yield from (plan for _, plan in sorted(found, key=lambda entry: entry[0]))
    yield from unsettled


def on_circle(view: View) -> Plans:
    """2 (1 - sin) = cos^2 + (1 - sin)^2, and likewise for the other signs and for cos."""
    for atom in atoms(view.expr, "sin", "cos") if view.signs == NONNEG else ():
        for way in (1, -1):
            if (scale := ratio(view.expr, ONE + atom**1 * way)) and scale > 0:
                other = Atom("cos" if atom.kind == "sin" else "sin", atom.args)
                parts = (other**2, factor(view.expr / scale) ** 2)
                yield Plan("sum", tuple(Fact(part * (scale / 2), NONNEG) for part in parts))
