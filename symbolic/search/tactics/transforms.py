"""Recasting a goal: logarithms, exponentials and powers of both sides, and changes of variable."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import lcm

from flint import fmpq

from ...kernel.algebra import ONE, UNIT, ZERO, Atom, Expr, add, expand, factor, lift, variable
from ...kernel.functions import log
from ...kernel.sequents import Reader
from ...kernel.signs import ANY, NEG, NIL, NONZERO, POS, Fact
from ...kernel.terms import Term
from ..plans import Plan, Plans, View, atoms, cases, factors, grouped, size
from ..samples import affine_parts
from ..solving import combined_logs, roots


def by_sign(view: View) -> list[Expr]:
    """The terms that seem positive, and the others."""
    positive = Expr({m: c for m, c in view.expr.terms.items() if view.guess(Expr({m: c})) == POS})
    return [positive, view.expr - positive]


def is_compound(atom: Atom) -> bool:
    return sum(abs(k) + (a.kind != "var") for a, k in factors(atom.args[0]) if a.variables) > 1


def take_logs(view: View) -> Plans:
    exponentials = [atom for atom in atoms(view.expr, "exp") if any(atom in dict(m.powers) for m in view.expr.terms)]
    compound = [atom for atom in exponentials if is_compound(atom)]
    steep = [atom for atom, k in view.expr.powers if atom.variables and k.numerator.bit_length() > 6]
    steep += [atom for atom in atoms(view.expr, "factorial") if any(atom in dict(m.powers) for m in view.expr.terms)]
    if not (exponentials or steep):
        return
    splits = [by_sign(view)]
    for chosen in (exponentials + steep, compound, *([atom] for atom in compound)):
        groups = grouped(view.expr, lambda atom, _, chosen=chosen: atom in chosen)  # type: ignore[misc]
        splits += [[c * lift(part) for part, c in groups.items()]] * (len(groups) == 2)
    scored = {}
    for a, b in splits:
        if a.terms and b.terms:
            result = log(a) - log(b)
            scored[result] = (sum(atom in compound for atom in atoms(result, "exp")), size(result), [a, b])
    for buried, _, parts in sorted(scored.values(), key=lambda entry: entry[:2]):
        left, right = sorted(parts, key=lambda part: view.guess(part) != POS)
        plan = view.settle(right) or view.settle(left) or Plan("increasing", ("log", factor(left), factor(-right)))
        yield plan.costing(
            0 if (compound or steep) and not buried else 1 + (buried > 1 or all(len(part.terms) > 3 for part in parts))
        )


def exponentiate(view: View) -> Plans:
    """A sum of logarithms with rational weights is a comparison of products."""
    groups = grouped(view.expr, lambda atom, _: atom.kind == "log" and bool(atom.variables))
    combined = combined_logs(groups)
    if combined is None:
        return
    logs, scale = combined
    rest = expand(factor(groups.get(UNIT, ZERO)) / scale)
    if view.guess(scale) == NEG:
        logs, scale, rest = -logs, -scale, -rest
    whole = lcm(*(int(c.q) for c in logs.terms.values()))
    logs, rest, scale = logs * whole, rest * whole, scale / whole
    left = Expr({m: c for m, c in logs.terms.items() if c > 0})
    plan = Plan("increasing", ("exp", left, left - logs - rest))
    split = Plan("product", (Fact(scale, POS), Fact(logs + rest, view.signs)))
    unsettled = next(filter(None, map(view.settle, [scale, *(m.powers[0][0].args[0] for m in logs.terms)])), None)
    if not rest.variables or len(rest.terms) == 1 or view.signs == NIL:
        yield (unsettled or (plan if scale == ONE else split.followed_by(plan))).costing(bool(rest.variables))


def raise_to_power(view: View) -> Plans:
    """Isolate a root, and raise both sides to its order."""
    radicals = [(a, k) for m, _ in view.expr.ordered for a, k in m.powers if k.denominator != 1 and a.kind != "exp"]
    radicals = [(atom, k) for atom, k in dict.fromkeys(radicals) if k.denominator <= 12]
    radicals = [(atom, k) for atom, k in radicals if bool(atom.variables) == bool(view.expr.variables)]
    splits: dict[frozenset[Expr], tuple[int, bool]] = {}
    if len(view.expr.terms) == 2 and radicals:
        order = lcm(*(int(k.denominator) for _, k in radicals))
        splits[frozenset(Expr({m: c}) for m, c in view.expr.terms.items())] = order, True
    for atom, k in sorted(radicals, key=lambda power: -size(power[0].value)):
        groups = grouped(view.expr, lambda a, j, atom=atom: a is atom and j.denominator != 1)  # type: ignore[misc]
        rooted = add(c * lift(part) for part, c in groups.items() if part is not UNIT)
        if len({part.powers[0][1] - int(part.powers[0][1].floor()) for part in groups if part is not UNIT}) == 1:
            splits.setdefault(frozenset([rooted, view.expr - rooted]), (int(k.denominator), atom.kind == "base"))
    if sum(atom.kind == "base" for atom, _ in radicals) > 1:
        splits.setdefault(frozenset(by_sign(view)), (2, False))
    for parts, (order, pressing) in splits.items():
        if all(part.terms for part in parts) and len(parts) == 2 and len(view.expr.terms) ** order < 5000:
            left, right = sorted(parts, key=lambda part: (view.guess(part) != POS, part.key))
            plan = Plan("increasing", ("power", factor(left), factor(-right), lift(order)))
            # Once used, the signs of the two sides would only be in the way.
            plan = plan.followed_by(view.without([]))
            if view.guess(left) != POS or view.guess(right) != NEG:
                plan = view.settle(right, False) or view.settle(left, False) or plan
            yield plan.costing(0 if pressing or plan.penalty else 1)


def changes(view: View, definition: Expr, x: str, name: str | None = None) -> Plans:
    """Work in a new variable for `definition`, in place of x."""
    name = name or view.fresh()
    positive = view.guess(definition) == POS
    context = view.context.assuming(Fact(variable(name), POS)) if positive else view.context
    values = [root.value for root in roots(context, variable(name) - definition, x)]
    for value in values[:1]:
        doubts = [atom.value for atom, k in value.powers if k < 0 and name not in atom.variables]
        unsettled = next(filter(None, map(view.settle, doubts)), None)
        if -value in values:  # an even power, whose root must take the sign of x
            unsettled = unsettled or view.settle(variable(x), False)
            value = -value if view.context.sign(variable(x)) & NEG else value
        unsettled = unsettled or (None if affine_parts(definition, x) else view.settle(definition, False))
        yield unsettled or Plan("change", (name, definition, variable(x), value))


def hinted_change(substitutions: Sequence[tuple[str, Term]], view: View) -> Plans:
    """An author's change of variable, in place of the first variable for which it can be solved."""
    for name, term in substitutions:
        if name not in view.sequent.variables and term.variables <= view.expr.variables:
            for x in sorted(term.variables):
                yield from changes(view, Reader(view.context)(term), x, name)


def halve_angle(view: View) -> Plans:
    """Only whole multiples of an angle are expanded, so name the smallest fraction of it."""
    angles = [atom.args[0].ordered[0] for atom in atoms(view.expr, "sin", "cos")]
    for monomial, c in angles:
        if 1 < c.q <= 8 and any(other is monomial and d != c for other, d in angles):
            for x in sorted(monomial.variables):
                yield from changes(view, lift(monomial) / c.q, x)


def name_root(view: View) -> Plans:
    """Make a polynomial of an expression in the roots of its variables."""
    orders: dict[Atom, int] = {}
    for atom, k in view.expr.powers:
        if atom.kind == "var" and k.denominator != 1:
            orders[atom] = lcm(orders.get(atom, 1), int(k.denominator))
    for atom, order in list(orders.items())[:1] if not atoms(view.expr, "exp", "log") else ():
        yield from changes(view, atom ** fmpq(1, order), atom.key) if order <= 6 else ()


def candidates(view: View) -> Iterator[tuple[Expr, str]]:
    for atom, k in view.expr.powers:
        if atom.kind == "base" and k.denominator == 2:
            yield from ((atom ** (k / k.p), x) for x in sorted(atom.variables) if affine_parts(atom.value, x))
    for atom in atoms(view.expr, "exp", "log", "sin", "cos", "atan"):
        inner = expand(atom.args[0])
        if len(inner.variables) > 1:
            yield from ((inner, x) for x in sorted(inner.variables) if affine_parts(inner, x))
    exponent = add(atom.args[0] * k for atom, k in view.expr.ordered[-1][0].powers if atom.kind == "exp")
    yield from (
        (exponent, x) for x in sorted(exponent.variables) if len(exponent.terms) > 1 and affine_parts(exponent, x)
    )
    logged = [a.args[0] for a in atoms(view.expr, "log") if len(a.variables) == 1]
    for i, a in enumerate(logged):
        for b in logged[:i]:
            if a.variables != b.variables:
                yield a / b, min(a.variables)


def change_variable(view: View) -> Plans:
    """Name a compound argument or a root. First come the changes that leave fewer variables in hard places."""
    if not view.expr.terms:
        return
    for definition, x in list(dict.fromkeys(candidates(view)))[:10]:
        yield from changes(view, definition, x)


def by_contraposition(view: View, fact: Fact, wall: Fact) -> Plan:
    """Prove the wall by showing that the fact fails beyond it, where the wall's opposite is a wall to go to."""
    beyond, fails = (Fact(e, ANY & ~signs) for e, signs in (wall, fact))
    return cases(wall.expr, wall.signs, beyond.signs).followed_by(
        Plan("have", (fails,), {-2: view.without([fact], beyond)})
    )


def wall_from_fact(view: View) -> Plans:
    """Solve a fact that is not affine in a variable for it, so that it becomes a wall."""
    for fact in view.context.facts:
        e = fact.expr
        if fact.signs in (NIL, NONZERO) or not view.samples.count:
            continue
        if len(factors(e)) > 1 and (unsettled := view.settle(factors(e)[0][0].value)):
            yield unsettled.costing(-unsettled.penalty)
        solved = any(affine_parts(e, x) for x in e.variables)
        for x in sorted(e.variables & view.expr.variables if view.expr.variables else e.variables):
            found = [] if affine_parts(e, x) else roots(view.context, e, x)
            found = [root for root in found if not any(view.guess(p) == NEG for p in root.positive)]
            if unsettled := next(filter(None, (view.settle(p, False) for root in found for p in root.positive)), None):
                yield unsettled.costing(solved)
                continue
            gaps = [variable(x) - root.value for root in found]
            walls = [Fact(gap, seen | fact.signs & NIL) for gap in gaps if (seen := view.guess(gap)) in (POS, NEG)]
            walls = [wall for wall in walls if not view.context.shows(wall)]
            if walls:
                proofs = {i: by_contraposition(view, fact, wall) for i, wall in enumerate(walls, -len(walls) - 1)}
                yield replace(view.without([fact], *walls), then=proofs).costing(solved)
            elif gaps and (unsettled := view.settle(gaps[0], False)):
                yield unsettled.costing(solved)
