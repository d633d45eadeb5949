"""Last resorts: forgetting facts, contraposition, and splitting the domain or the goal."""

from itertools import combinations

from ...kernel.algebra import Expr, Monomial, Rational, add, variable
from ...kernel.context import FALSE
from ...kernel.signs import ANY, NEG, NIL, NONNEG, NONPOS, NONZERO, POS, Fact
from ..plans import Plan, Plans, View, atoms, cases, have, size
from ..samples import affine_parts
from ..solving import landmarks, roots
from .simplify import vanishes_at


def forget_facts(view: View) -> Plans:
    """Drop the facts that tie the goal to other variables: all of them, or those that are no walls."""
    foreign = view.sequent.variables - view.expr.variables
    tying = [fact for fact in view.context.facts if fact.expr.variables & foreign]
    curved = [
        f for f in tying if f.signs == NONZERO or not all(affine_parts(f.expr, y) for y in f.expr.variables & foreign)
    ]
    if view.expr.variables and view.samples.count:
        yield from (view.without(dropped) for dropped in (curved, tying) if dropped)


def empty_domain(view: View) -> Plans:
    if not view.samples.count and view.sequent.goal != FALSE:
        yield have(FALSE)


def either_side(view: View) -> Plans:
    """Where something is nonzero, or has to be, take its two signs apart."""
    if view.signs == NONZERO:
        for x in sorted(view.expr.variables):
            yield from (cases(variable(x) - root.value) for root in roots(view.context, view.expr, x))
    for e, signs in view.context.facts:
        if signs == NONZERO and view.guess(e) == NONZERO:
            yield cases(e).costing(view.signs == NONNEG)
    if view.signs == NONZERO:
        yield cases(view.expr, NIL, NONZERO)


def is_linear(e: Expr) -> bool:
    return all(sum(abs(k) + (atom.kind != "var") for atom, k in m.powers if atom.variables) in (0, 1) for m in e.terms)


def contrapose(view: View) -> Plans:
    """Assume that the goal fails, and refute one of the facts from the others."""
    if view.sequent.goal != FALSE:
        awkward = not all(is_linear(fact.expr) for fact in view.context.facts)
        if awkward and view.expr.variables and view.samples.count:
            yield cases(view.expr, view.signs, ANY & ~view.signs).followed_by(have(FALSE)).costing(1)
        return
    for fact in sorted(view.context.facts, key=lambda fact: -size(fact.expr)):
        yield Plan("have", (Fact(fact.expr, ANY & ~fact.signs),), {-2: view.without([fact])})


def split_domain(view: View) -> Plans:
    """Split where the goal is tight, on a closed boundary, or at 0, at 1, or between two variables."""
    if not view.samples.count or view.signs not in (POS, NONNEG):
        return
    names = sorted(view.expr.variables)
    tight = [
        variable(x) - point
        for x in names
        for point in landmarks(view, x)
        if view.guess(variable(x) - point) == NONZERO and vanishes_at(view, view.expr, x, point)
    ]
    yield from (cases(e, NONNEG, NONPOS) for e in tight)
    logs = [atom.args[0] - 1 for atom in atoms(view.expr, "log")]
    pairs = [variable(x) - variable(y) for x, y in combinations(names, 2)]
    for e in dict.fromkeys([*map(variable, names), *logs, *pairs, *(variable(x) - 1 for x in names)]):
        if e not in tight and -e not in tight and view.guess(e) == NONZERO:
            yield cases(e, NONNEG, NONPOS).costing(1)
    for e, signs in view.context.facts:
        if signs in (NONNEG, NONPOS) and e.variables & view.expr.variables:
            yield cases(e, NIL, NONZERO).costing(1)


def by_components(view: View) -> Plans:
    """Parts of a long sum that share no variable are proved one by one."""
    if view.signs not in (POS, NONNEG) or len(view.expr.variables) < 4:
        return
    parts: list[Expr] = []
    for term in (Expr({monomial: c}) for monomial, c in view.expr.ordered if monomial.variables):
        linked = [part for part in parts if part.variables & term.variables]
        parts = [*(part for part in parts if part not in linked), add([term, *linked])]
    if len(parts) > 1 and view.context.shows(Fact(view.expr - add(parts), view.signs)):
        yield Plan("sum", tuple(Fact(part, NONNEG) for part in parts))


def degree(monomial: Monomial) -> Rational:
    """How fast a term grows when all variables grow together, logarithms aside."""
    inner = (k * max(map(degree, atom.value.terms)) for atom, k in monomial.powers if atom.kind == "base")
    return sum(k for atom, k in monomial.powers if atom.kind == "var") + sum(inner)


def by_degrees(view: View) -> Plans:
    """Stirling's bounds leave an entropy and smaller terms. Each may have the right sign by itself."""
    integers = view.context.integers & view.expr.variables
    if view.signs not in (POS, NONNEG) or len(integers) < 2 or atoms(view.expr, "factorial", "exp"):
        return
    top = max(map(degree, view.expr.terms))
    leading = Expr({m: c for m, c in view.expr.terms.items() if degree(m) == top})
    if all(atoms(part, "log") and not view.guess(part) & NEG for part in (leading, view.expr - leading)):
        yield Plan("sum", (Fact(leading, NONNEG),))
