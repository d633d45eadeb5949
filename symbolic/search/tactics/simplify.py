"""Steps that lose nothing, and that the prover therefore never takes back."""

from contextlib import suppress
from dataclasses import replace

from ...kernel.algebra import Atom, Expr, expand, factor, is_zero, variable
from ...kernel.context import FALSE
from ...kernel.functions import floor, rebuild
from ...kernel.signs import ANY, NEG, NIL, NONNEG, NONPOS, NONZERO, POS, Fact, flipped, sign_of_power
from ...kernel.terms import Rejected
from ..plans import Plan, Plans, View, atoms, cases, factors, have, size
from ..samples import Samples, affine_parts
from ..solving import landmarks, ratio, roots


def clash(view: View) -> Plans:
    """A fact may have been overtaken by later ones that evidently contradict it."""
    for fact in view.context.facts:
        if not view.context.termwise(fact.expr) & fact.signs:
            yield view.without([fact], fact)


def integrality_lost(view: View, x: str, slope: Expr) -> int:
    """Solving for a real loses nothing. Solving n = 2 k for n loses less than solving it for k."""
    return 0 if x not in view.context.integers else 1 if slope.rational in (1, -1) else 2


def eliminate_equality(view: View) -> Plans:
    """Solve an equation among the facts for a variable in which it is affine, and put the solution in."""
    equations = [e for e, signs in view.context.facts if signs == NIL]
    solved = [(x, *parts) for e in equations for x in sorted(e.variables) if (parts := affine_parts(e, x))]
    solved.sort(key=lambda s: (view.context.sign(s[1]) & NIL, integrality_lost(view, *s[:2]), size(s[1])))
    for x, slope, rest in solved:
        if view.context.sign(slope) != NIL:
            nonzero = cases(slope, NIL, NONZERO) if view.context.sign(slope) & NIL else None
            yield nonzero or Plan("substitute", (variable(x), factor(-factor(rest) / slope)))


def by_weights(view: View) -> Plans:
    """A mixture of positive terms is positive as soon as one weight is, so take the weights' zeros in turn."""
    if view.signs == POS and len(view.expr.terms) > 2 and view.context.termwise(view.expr) == NONNEG:
        for monomial, _ in view.expr.ordered:
            weak = [atom.value for atom, k in monomial.powers if view.context.sign(atom**k) & NIL]
            if len(weak) == 1 and all(atom.kind == "var" and k == 1 for atom, k in weak[0].powers):
                yield cases(weak[0], NIL, NONZERO)


def solve_equality(view: View) -> Plans:
    """Split an equation into its factors, or into its roots."""
    for e in (e for e, signs in view.context.facts if signs == NIL):
        if len(factors(e)) > 1:
            yield cases(factors(e)[0][0].value, NIL, NONZERO)
        for x in sorted(e.variables):
            found = roots(view.context, e, x)
            provisos = [p for root in found for p in root.positive]
            yield from (cases(p, NONNEG, NEG) for p in provisos if view.context.sign(p) & NONZERO == NONZERO)
            # Where x is none of the roots, the equation is there to be contradicted.
            gaps = [variable(x) - root.value for root in found if NEG not in map(view.context.sign, root.positive)]
            yield from (cases(gap, NIL, NONZERO) for gap in gaps if view.context.sign(gap) & NIL)
            if found:
                break


def resolve_kink(view: View) -> Plans:
    """Give a sign to the argument of an abs, or to the base of a power."""
    kinks = atoms(view.expr, "abs", "pow")
    for atom in kinks[::-1] if view.signs in (POS, NONNEG) else ():
        pair = both_signs(view, Fact(expand(view.expr), view.signs), atom)
        if pair and view.guess(atom.args[0]) == NONZERO:
            yield have(*pair).followed_by(cases(atom.args[0], NONNEG, NEG))
    for atom in kinks:
        yield from kink_cases(view, atom)


def both_signs(view: View, fact: Fact, atom: Atom) -> list[Fact]:
    """|u| <= v is the pair u <= v and -u <= v. Empty if the fact is not of that form."""
    parts = linear_in(fact.expr, atom) if atom.kind == "abs" and fact.signs not in (NIL, NONZERO) else None
    if not parts or view.context.sign(parts[0]) & NONZERO != flipped(fact.signs & NONZERO):
        return []
    slope, rest = parts
    return [Fact(rest + slope * atom.args[0] * way, fact.signs) for way in (1, -1)]


def kink_cases(view: View, atom: Atom) -> Plans:
    plan = view.settle(atom.args[0], strictly=atom.kind == "pow")
    if plan is None and atom.kind == "pow" and view.context.sign(atom.args[0]) == NIL:
        plan = view.settle(atom.args[1])
    if plan is None and atom.kind == "pow" and view.context.sign(atom.args[0]) == NEG:
        odd = atom.args[1] - floor(view.context, atom.args[1] / 2) * 2
        plan = cases(odd, NONPOS, POS) if not any(atoms(e, "floor") for e, _ in view.context.facts) else None
    if plan:
        yield plan.costing(-plan.penalty)


def resolve_kinked_fact(view: View) -> Plans:
    for fact in view.context.facts:
        kinks = atoms(fact.expr, "abs", "pow")
        for atom in kinks[::-1]:
            if pair := both_signs(view, fact, atom):
                yield replace(view.without([fact], *pair), then={i: cases(atom.args[0], NONNEG, NEG) for i in (-2, -3)})
        for atom in kinks[:1]:
            yield from kink_cases(view, atom)


def linear_in(e: Expr, atom: Atom) -> tuple[Expr, Expr] | None:
    """(slope, rest) with e = slope * atom + rest, where neither holds the atom."""
    slope = Expr({m: c for m, c in e.terms.items() if (atom, 1) in m.powers})
    slope, rest = slope * atom**-1, e - slope
    return (slope, rest) if slope.terms and all(a is not atom for a, _ in (*slope.powers, *rest.powers)) else None


def to_inequalities(view: View) -> Plans:
    """An identity is two inequalities, and a nonzero quantity has factors that are nonzero."""
    if view.signs == NIL and view.expr.variables:
        yield have(Fact(view.expr, NONNEG), Fact(view.expr, NONPOS))
    if view.signs == NONZERO:
        open_factors = [atom.value for atom, k in factors(view.expr) if view.context.sign(atom**k) & NIL]
        if open_factors and (seen := view.guess(open_factors[0])) in (POS, NEG):
            yield have(Fact(open_factors[0], seen))
        if open_factors and not ratio(view.expr, expand(open_factors[0])):
            yield have(Fact(expand(open_factors[0]), NONZERO))


def by_factors(view: View) -> Plans:
    """Reduce the goal to its irreducible factors of unknown sign."""
    if not view.context.sign(view.expr) & view.signs and view.sequent.goal != FALSE:
        yield have(FALSE)
    if view.signs not in (POS, NONNEG):
        return
    wanted = []
    for atom, k in factors(view.expr):
        signs = view.context.sign(atom**k)
        if signs & NONZERO == NONZERO or (signs & NIL and view.signs == POS):
            odd = sign_of_power(ANY, k) & NEG
            wanted.append((expand(atom.value), odd, NIL if view.signs == NONNEG or k < 0 else 0))
    if len(wanted) == 1 and wanted[0][1]:
        e, _, zero = wanted[0]
        unit = view.context.sign(factor(view.expr) / e)
        if unit & NONZERO in (POS, NEG) and not ratio(view.expr, e):
            yield have(Fact(e, unit & NONZERO | zero))
        if unit & NONZERO in (POS, NEG) and not unit & NIL:
            return
    wanted.sort(key=lambda part: size(part[0]))
    for e, odd, zero in wanted:
        if len(wanted) > 1 or not ratio(view.expr, e):
            seen = view.guess(e)
            if seen in (POS, NEG) or not odd:
                yield have(Fact(e, seen | zero if seen in (POS, NEG) else NONZERO))
            elif len(wanted) > 1:
                yield cases(plainer(view, e))


def plainer(view: View, e: Expr) -> Expr:
    """Some x - r that seems to change sign just where `e` does, which makes a better fact; or else `e` itself."""
    if not any(affine_parts(e, x) for x in e.variables):
        for gap in (variable(x) - point for x in sorted(e.variables) for point in landmarks(view, x)):
            agreement = view.samples.signs(e) * view.samples.signs(gap)
            if view.guess(gap) == NONZERO and ((agreement >= 0).all() or (agreement <= 0).all()):
                return gap
    return e


def project(view: View) -> Plans:
    """Eliminate a variable that the goal does not mention, by Fourier-Motzkin, where that adds few facts."""
    facts, wanted = list(view.context.facts), set(view.expr.variables)
    while wanted and (linked := [fact for fact in facts if fact.expr.variables & wanted]):
        facts = [fact for fact in facts if fact not in linked]
        wanted.update(*(fact.expr.variables for fact in linked))
    if facts and wanted and view.samples.count:
        yield view.without(facts)
    for y in sorted(view.sequent.variables - view.expr.variables):
        own = [fact for fact in view.context.facts if y in fact.expr.variables]
        sides = wall_sides(view, own, y)
        if sides is None or len(sides[POS]) * len(sides[NEG]) > 4:
            continue
        if y in view.context.integers and sides[POS] and sides[NEG]:
            continue
        sums, proofs = [], []
        for low, low_slope in sides[POS]:
            for high, high_slope in sides[NEG]:
                parts = (
                    Fact(factor(low.expr) * factor(-high_slope), low.signs),
                    Fact(factor(high.expr) * factor(low_slope), high.signs),
                )
                combined = Fact(expand(parts[0].expr + parts[1].expr), low.signs & high.signs)
                if y not in combined.expr.variables:
                    sums.append(combined)
                    proofs.append(Plan("sum", parts))
        plan = view.without(own, *sums)
        yield Plan(plan.rule, plan.arguments, {i - len(sums) - 1: proof for i, proof in enumerate(proofs)})


def wall_sides(view: View, facts: list[Fact], y: str) -> dict[int, list[tuple[Fact, Expr]]] | None:
    """The facts as `>= 0` or `> 0` with their slopes in y, by the slope's sign, if all are walls with evident ones."""
    sides: dict[int, list[tuple[Fact, Expr]]] = {POS: [], NEG: []}
    for e, signs in facts:
        fact = Fact(e, signs) if signs & POS else Fact(-e, flipped(signs))
        parts = affine_parts(fact.expr, y)
        if not parts or signs in (NIL, NONZERO) or view.context.sign(parts[0]) not in sides:
            return None
        sides[view.context.sign(parts[0])].append((fact, parts[0]))
    return sides


def at(view: View, e: Expr, x: str, value: Expr) -> Expr:
    return rebuild(view.context, e, {Atom("var", name=x): value})


def vanishes_at(view: View, e: Expr, x: str, point: Expr) -> bool:
    """Floats rule out most points at a fraction of the cost of the algebra."""
    moved = Samples({**view.samples.points, x: view.samples.estimate(point)}, view.samples.on_wall)
    with suppress(Rejected):
        return not moved.seen(e) and is_zero(at(view, e, x, point))
    return False
