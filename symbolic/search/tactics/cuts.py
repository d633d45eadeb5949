"""Replacing a function by a simpler bound. Each bound is a lemma that the certificate proves like anything else."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from flint import fmpq

from ...kernel.algebra import UNIT, ZERO, Atom, Expr, add, expand, lift, times, variable
from ...kernel.claims import Claim, Relation
from ...kernel.functions import exp, log, rebuild
from ...kernel.sequents import Reader
from ...kernel.signs import NEG, NIL, NONNEG, POS, Fact
from ...kernel.terms import call, number, total, var
from ...syntax.plain import read_chain, read_relation
from ..cone import cone_weights
from ..plans import Plan, Plans, View, atoms, cases, grouped, size
from ..solving import is_log, ratio
from ..terms import to_number, to_relation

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
        ("sin(u) <= abs(u)", ""),
        ("sin(u) >= -abs(u)", ""),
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


def why_cut(lemma: Claim, u: Expr, c: Expr, gap: Fact) -> Plan:
    """Why c * gap is not negative, where `gap` is the lemma's conclusion at u, and c has the same sign."""
    return Plan("product", (Fact(c, gap.signs), gap), {-1: Plan("instance", (lemma, u))})


def by_amplitude(view: View) -> Plans:
    """Far out, sines and cosines matter only in that they lie between -1 and 1. So does the cosine of a sum."""
    if atoms(view.expr, "sin", "cos"):
        yield from (plan for plan in by_bound(view, amplitude=True) if plan.rule == "sum")
        waves = Expr({m: c for m, c in view.expr.terms.items() if {a.kind for a, _ in m.powers} & {"sin", "cos"}})
        if len(waves.variables) > 1 and len(view.expr.terms) > len(waves.terms) + 1:
            yield Plan("sum", (Fact(waves + max(map(abs, waves.terms.values())), NONNEG),))


def by_bound(view: View, amplitude: bool = False) -> Plans:
    if view.signs not in (POS, NONNEG) or not view.samples.count:
        return
    found: list[tuple[float, Plan]] = []
    unsettled: list[Plan] = []
    for kind, u, c in occurrences(view):
        if u.kinked or (amplitude and kind not in ("sin", "cos")):
            continue
        way = view.guess(c)
        if way not in (POS, NEG):
            unsettled += filter(None, [view.settle(c, False)] if kind in ("sin", "cos") else [])
            continue
        for lemma in lemmas(kind)[: 2 if amplitude else None]:
            reader = Reader(view.context, values={"u": u})
            if any(view.guess(e) & ~signs for e, signs in map(reader.fact, lemma.given)):
                continue
            gap, signs = reader.fact(lemma.goal)
            if signs == way | NIL and not view.samples.seen(rest := view.expr - c * gap) & NEG:
                proof = why_cut(lemma, u, c, Fact(gap, signs))
                found.append((size(expand(rest)), Plan("sum", (Fact(c * gap, NONNEG),), {-2: proof})))
    yield from (plan for _, plan in sorted(found, key=lambda entry: entry[0]))
    yield from unsettled


def by_tangents(view: View) -> Plans:
    """Jensen's inequality: share one logarithm out among the others by their weights, and take each one's tangent."""
    if view.signs != NONNEG or not atoms(view.expr, "log"):
        return
    families: dict[Expr, Expr] = {}  # each weight, and the sum of logarithms that it multiplies
    for part, c in grouped(view.expr, lambda atom, _: atom.kind == "log").items():
        if is_log(part):
            weight = next((known for known in families if ratio(c, known)), -c if view.guess(c) == NEG else c)
            families[weight] = families.get(weight, ZERO) + lift(part) * ratio(c, weight)
    if not 4 <= len(families) <= 9 or any(view.guess(c) != POS for c in families):
        return
    tangent = next(lemma for lemma in lemmas("log") if lemma.goal == read_relation("log(u) >= 1 - 1/u"))
    for whole, shared in families.items():
        others = [c for c in families if c is not whole]
        shares = cone_weights([expand(c).terms for c in others], expand(whole).terms)
        if shares is None:
            continue
        parts, proofs = [], {}
        for i, (c, share) in enumerate(zip(others, shares, strict=True), -len(others) - 1):
            u = exp(view.context, families[c] + shared * share)
            gap = Reader(view.context, values={"u": u}).fact(tangent.goal)
            parts.append(Fact(c * gap.expr, NONNEG))
            proofs[i] = why_cut(tangent, u, c, gap)
        yield Plan("sum", tuple(parts), proofs)


def on_circle(view: View) -> Plans:
    """Where an angle occurs only in its sine and cosine, these can be any point of the unit circle."""
    for atom in atoms(view.expr, "cos")[:1] if atoms(view.expr, "sin") else ():
        waves = {view.fresh("sine"): Atom("sin", atom.args), view.fresh("cosine"): Atom("cos", atom.args)}
        general = rebuild(view.context, view.expr, {wave: variable(name) for name, wave in waves.items()})
        facts = [fact for fact in view.context.facts if fact.expr.variables <= general.variables]
        if general.variables.isdisjoint(atom.variables) and all(x.isidentifier() for x in general.variables):
            circle = Fact(add(variable(name) ** 2 for name in waves) - 1, NIL)
            goal, *given = (to_relation(f, view.context) for f in (Fact(general, view.signs), circle, *facts))
            lemma = Claim(goal, tuple(given))
            values = (waves[x] ** 1 if x in waves else variable(x) for x in sorted(lemma.variables))
            yield Plan("instance", (lemma, *values))


def by_means(view: View) -> Plans:
    """Pay for each term that may be negative with a weighted mean of the others: the AM-GM inequality."""
    terms = [Expr({monomial: c}) for monomial, c in view.expr.ordered]
    owed = [term for term in terms if view.context.sign(term) & NEG]
    spare = [term for term in terms if term not in owed]
    if view.signs != NONNEG or not owed or not 3 <= len(spare) <= 12 or len(view.expr.variables) < 2 or len(owed) > 3:
        return
    *columns, target = ({None: fmpq(1), **dict(term.ordered[0][0].powers)} for term in (*spare, owed[0]))
    weights = cone_weights(columns, target)
    if weights is None:
        return
    used = [(f"y{i:02}", w, term) for i, (w, term) in enumerate(zip(weights, spare, strict=True)) if w]
    mean = total([to_number(w) * var(y) for y, w, _ in used])
    product = call("mul", *(var(y) ** to_number(w) for y, w, _ in used))
    lemma = Claim(Relation(product, "<=", mean), tuple(Relation(var(y), ">=", number(0)) for y, _, _ in used))
    for share in dict.fromkeys([1, len(owed)]):
        values = {y: term / (w * share) for y, w, term in used}
        reader, debt = Reader(view.context, values=values), -owed[0]
        geometric = reader(product)
        if not view.samples.seen(geometric - debt) & NEG:
            squared = Plan("increasing", ("power", geometric, debt, lift(2)))
            signed = Plan("sum", (Fact(geometric, NONNEG), Fact(-debt, NONNEG)))
            by_cases = replace(cases(debt, NONNEG, NEG), then={-2: squared, -1: signed})
            parts = (Fact(reader(mean) - geometric, NONNEG), Fact(geometric - debt, NONNEG))
            yield Plan("sum", parts, {-3: Plan("instance", (lemma, *values.values())), -2: by_cases})
