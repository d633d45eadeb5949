"""Floors, factorials, induction and small ranges."""

from ...kernel.algebra import Atom, Expr, expand, factor, variable
from ...kernel.functions import factorial, is_integer, listed_facts, log
from ...kernel.signs import NEG, NIL, NONNEG, NONPOS, POS, Fact, within
from ..plans import Plan, Plans, View, atoms, cases, have
from .simplify import at, linear_in


def everywhere(view: View, kind: str) -> list[Atom]:
    return list(
        dict.fromkeys(a for e in (view.expr, *(fact.expr for fact in view.context.facts)) for a in atoms(e, kind))
    )


def name_floor(view: View) -> Plans:
    """A floor is an integer between two walls, and nothing more."""
    for atom in everywhere(view, "floor")[:1]:
        name = view.fresh("k")
        yield Plan("listed", (atom**1,)).followed_by(Plan("change", (name, atom**1, atom**1, variable(name))))


def align_factorials(view: View) -> Plans:
    """Where two factorials differ by a small step, write the larger through the smaller."""
    present = everywhere(view, "factorial")
    steps = [(k, a) for a in present for b in present if (k := (a.args[0] - b.args[0]).rational) and 0 < k <= 12]
    for _, atom in sorted(steps, key=lambda step: -step[0])[:1]:
        u = atom.args[0]
        lower = factorial(u - 1)
        recurrence = Fact(atom**1 - lower * u**1, NIL)
        kept = view.without([], recurrence).followed_by(Plan("substitute", (atom**1, lower * u**1)))
        yield Plan("listed", (lower,)).followed_by(kept)


def named(view: View, present: list[Atom]) -> Plan | None:
    """Replace each factorial by a new variable."""
    plan = None
    for i, atom in enumerate(present):
        name = view.fresh(f"F{i}_")
        plan = Plan("change", (name, atom**1, atom**1, variable(name))).followed_by(plan)
    return plan


def name_factorials(view: View) -> Plans:
    """Once facts speak of the factorials, as an induction hypothesis does, those are all that is known of them."""
    if any(atoms(fact.expr, "factorial") for fact in view.context.facts):
        yield from filter(None, [named(view, everywhere(view, "factorial"))])


def constant_ends(view: View, n: str) -> tuple[int | None, int | None]:
    shifts = view.context.bounds.get(variable(n), {})
    low, high = (next((int(r) for r, signs in shifts.items() if within(signs, s)), None) for s in (NONNEG, NONPOS))
    return low, high


def by_induction(view: View) -> Plans:
    if atoms(view.expr, "factorial") and not any(atoms(e, "factorial") for e, _ in view.context.facts):
        for n in sorted(view.context.integers & view.expr.variables):
            for start in lower_ends(view, n):
                # No induction step can account for the pi in Stirling's formula.
                hopeless = any(atom.kind == "pi" for atom, _ in view.expr.powers) or margin_shrinks(view, n, start)
                yield Plan("induction", (n, start)).costing(2 * hopeless)


def margin_shrinks(view: View, n: str, start: Expr) -> bool:
    """Whether the ratio of the two sides falls somewhere as n grows, so that the hypothesis cannot carry the step."""
    terms = [Expr({monomial: c}) for monomial, c in sorted(view.expr.ordered, key=lambda term: -term[1])]
    logged = any(atoms(atom.args[0], "factorial") for atom in atoms(view.expr, "log"))
    if not logged and len(terms) != 2:
        return False
    margin = view.expr if logged else log(terms[0]) - log(terms[1])
    later = view.samples.select(view.samples.signs(variable(n) - start) > 0)
    return bool(later.seen(margin - at(view, margin, n, variable(n) - 1)) & NEG)


def by_stirling(view: View) -> Plans:
    """Replace the logarithm of each factorial by one of Stirling's bounds, with as few of their terms as will do."""
    present = atoms(view.expr, "factorial")
    if unsettled := next(filter(None, (view.settle(atom.args[0]) for atom in present)), None):
        yield unsettled
        return
    slopes = [linear_in(view.expr, log(atom**1).powers[-1][0]) for atom in present]
    for rough in (True, False) if present and all(slopes) else ():
        parts, proofs = [], {}
        for i, (atom, (slope, _)) in enumerate(zip(present, filter(None, slopes), strict=True), -len(present) - 1):
            _, upper, lower = listed_facts(view.context, atom)
            way, u = view.guess(slope), atom.args[0]
            gap = upper.expr if way != POS else u**-1 / 12 - upper.expr if rough else lower.expr
            signs = Fact(slope if way == POS else -slope, POS), Fact(gap, POS)
            why = Plan("sum", (lower,)).followed_by(view.without([])) if way == POS else None
            parts.append(Fact(factor(signs[0].expr) * factor(gap), POS))
            proofs[i] = Plan("product", signs).followed_by(Plan("listed", (atom**1,)).followed_by(why))
        yield Plan("sum", tuple(parts), proofs)


def lower_ends(view: View, n: str) -> list[Expr]:
    found = []
    for e, signs in view.context.facts:
        gap = e if signs == NONNEG else -e
        if signs in (NONNEG, NONPOS) and n not in (start := expand(variable(n) - gap)).variables:
            found.append(start)
    return found


def round_goal(view: View) -> Plans:
    """An integer that is above -1 is not negative."""
    linear = all(len(m.powers) < 2 and all(k == 1 for _, k in m.powers) for m in view.expr.terms)
    if view.signs == NONNEG and linear and view.expr.variables and is_integer(view.context, view.expr):
        yield have(Fact(view.expr + 1, POS))


def enumerate_range(view: View) -> Plans:
    for n in sorted(view.context.integers & view.sequent.variables):
        low, high = constant_ends(view, n)
        if low is not None and high is not None and 0 < high - low <= 200:
            yield cases(variable(n) - (low + high) // 2, NONPOS, POS).costing(
                high - low > 12 and len(view.expr.variables) > 1
            )


def peel_integers(view: View) -> Plans:
    """Take an integer's first values apart from the rest, or round a wall that is not at an integer."""
    for n in sorted(view.context.integers & view.sequent.variables) if view.samples.count else ():
        values = view.samples.points[n][0]
        low, high = constant_ends(view, n)
        least, most = int(values.min()), int(values.max())
        if abs(least) < 50 and (low is None or low < least):
            yield cases(variable(n) - least, NONNEG, NEG)
        if abs(most) < 50 and (high is None or high > most):
            yield cases(variable(n) - most, NONPOS, POS)
        if low is not None and high is None:
            yield from (cases(variable(n) - low - count, NONPOS, POS) for count in (0, 4, 30))
        if low is None and high is None:
            yield cases(variable(n), NONPOS, POS)
