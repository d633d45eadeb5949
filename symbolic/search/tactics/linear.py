"""Writing the goal as a sum of products of facts and squares, with weights from a linear programme."""

from collections.abc import Iterable, Sequence
from itertools import combinations, combinations_with_replacement

from flint import fmpq

from ...kernel.algebra import UNIT, Expr, Monomial, content, expand, factor, lift, times
from ...kernel.claims import Relation
from ...kernel.context import FALSE
from ...kernel.sequents import Reader, Sequent
from ...kernel.signs import NEG, NIL, NONNEG, NONZERO, POS, Fact, flipped, sign_of_product
from ..cone import cone_weights
from ..plans import Plan, Plans, View, atoms, cases, size
from ..samples import affine_parts
from ..solving import ratio

MOST_COLUMNS = 900


def oriented(view: View) -> list[Fact]:
    """The facts as `>= 0`, `> 0` or `== 0`, an equation in both directions, without those that one monomial makes.

    The bounds on sin, cos and abs count as facts too.
    """
    facts = []
    for e, signs in view.context.facts:
        if signs != NONZERO and len(expand(e).terms) > 1:
            facts += [Fact(e, signs)] * (not signs & NEG) + [Fact(-e, flipped(signs))] * (not signs & POS)
    waves = atoms(view.expr, "sin", "cos")
    kinks = dict.fromkeys(atom for e in (view.expr, *view.context.bounds) if e.kinked for atom in atoms(e, "abs"))
    facts += [Fact(atom**1 * way + 1, NONNEG) for atom in waves for way in (1, -1)]
    return facts + [Fact(atom**1 + expand(atom.args[0]) * way, NONNEG) for atom in kinks for way in (1, -1)]


def monomial_fact(view: View, monomial: Monomial) -> Fact | None:
    """The monomial or its negative, whichever is evidently defined and not negative."""
    for atom, k in monomial.powers:
        signs = view.context.atom_sign(atom)
        if (k < 0 and signs & NIL) or (k.denominator != 1 and signs & NEG):
            return None
    signs = view.context.sign(lift(monomial))
    if signs & NONZERO == NONZERO:
        return None
    return Fact(-lift(monomial), flipped(signs)) if signs & NEG else Fact(lift(monomial), signs)


def product(a: Fact, b: Fact) -> Fact:
    return Fact(factor(a.expr) * factor(b.expr), sign_of_product(a.signs, b.signs))


def multiples(view: View, facts: list[Fact], targets: Iterable[Monomial]) -> list[Fact]:
    """Each fact times each monomial of known sign that moves one of its terms onto a target."""
    columns: list[Fact] = []
    for fact in (fact for fact in facts if len(columns) < MOST_COLUMNS and len(expand(fact.expr).terms) <= 40):
        shifts = dict.fromkeys(times(t, u.raised(-1)) for t in targets for u, _ in expand(fact.expr).ordered)
        for shift in shifts:
            if fact.signs == NIL and all(k > 0 and k.denominator == 1 for _, k in shift.powers):
                columns.append(Fact(factor(fact.expr) * lift(shift), NIL))
            elif multiplier := monomial_fact(view, shift):
                columns.append(product(fact, multiplier))
    return columns


def squares(view: View, goal: Expr, targets: list[Monomial]) -> list[Fact]:
    """Multiples of (a - c*b)^2 whose three terms all fall on targets."""
    columns, present = [], set(targets)
    for u, v in combinations(targets[:40], 2):
        common = content(lift(u) + lift(v))
        a, b = (times(w, common.raised(-1)).raised(fmpq(1, 2)) for w in (u, v))
        middle = times(common, times(a, b))
        if middle in present and (multiplier := monomial_fact(view, common)):
            slopes = {fmpq(1), fmpq(-1)}
            if cross := goal.terms.get(middle):
                slopes |= {-cross / (2 * goal.terms[u])} if u in goal.terms else set()
                slopes |= {-2 * goal.terms[v] / cross} if v in goal.terms else set()
            columns += [product(Fact((lift(a) - lift(b) * c) ** 2, NONNEG), multiplier) for c in sorted(slopes)]
    return columns


def monomials(goal: Expr, columns: list[Fact]) -> list[Monomial]:
    return list(dict.fromkeys(m for e in (goal, *(expand(c.expr) for c in columns)) for m, _ in e.ordered))


def summed(parts: tuple[Fact, ...]) -> Plan:
    """A part that is not evident is a multiple of |u| + u or |u| - u, and takes two cases."""
    proofs = {}
    for i, (e, _) in enumerate(parts, -len(parts) - 1):
        for atom in atoms(e, "abs")[-1:] if e.kinked else ():
            by_cases = cases(atom.args[0], NONNEG, NEG)
            plain = (atom**1).terms.keys() <= expand(e).terms.keys()  # with no factor whose sign is needed
            proofs[i] = Plan("weaken").followed_by(by_cases) if plain else by_cases
    return Plan("sum", parts, proofs)


def combination(view: View, columns: list[Fact]) -> Plans:
    if view.signs not in (POS, NONNEG):
        return
    goal, columns = expand(view.expr), list(dict.fromkeys(columns))[:MOST_COLUMNS]
    slacks = [fact for m in monomials(goal, columns) if (fact := monomial_fact(view, m))]
    everything = columns + slacks
    strict = [fact.signs == POS for fact in everything]
    vectors = [expand(fact.expr).terms for fact in everything]
    # A contradiction may also come from strict facts that add up to exactly zero.
    absurd = view.sequent.goal == FALSE
    weights = cone_weights(vectors, {} if absurd else goal.terms, strict if absurd or view.signs == POS else None)
    if weights is not None:
        parts = tuple(Fact(fact.expr * w, fact.signs) for fact, w in zip(everything, weights, strict=True) if w)
        yield Plan("have", (Fact(Expr({}), POS),), {-2: summed(parts)}) if absurd else summed(parts)


def cancel_one_fact(view: View) -> Plans:
    """The commonest case needs no programme: the goal is a multiple of one or two facts, plus something evident."""
    if view.signs not in (POS, NONNEG):
        return
    facts = oriented(view)

    def search(rest: Expr, signs: int, parts: tuple[Fact, ...], start: int) -> tuple[Fact, ...] | None:
        if parts and not view.context.termwise(rest) & ~signs:
            return parts
        for i, fact in enumerate(facts[start:] if len(parts) < 2 else (), start):
            weights = {rest.terms[m] / c for m, c in fact.expr.terms.items() if m in rest.terms and m is not UNIT}
            for weight in sorted(w for w in weights if w > 0):
                part = Fact(fact.expr * weight, fact.signs)
                if found := search(rest - part.expr, NONNEG if fact.signs == POS else signs, (*parts, part), i + 1):
                    return found
        return None

    if len(facts) < 12 and (parts := search(expand(view.expr), view.signs, (), 0)):
        yield summed(parts)


def linear_combination(view: View) -> Plans:
    """Facts with constant weights."""
    facts = oriented(view)
    covered = {monomial for fact in facts for monomial in expand(fact.expr).terms}
    negative = (m for m, c in expand(view.expr).terms.items() if view.context.sign(lift(m) * c) & NEG)
    if len(facts) > 1 and all(m in covered for m in negative):
        yield from combination(view, facts)


def linear_contradiction(view: View) -> Plans:
    if len(view.context.facts) > 1 and view.sequent.goal != FALSE and not view.samples.count:
        yield from linear_combination(View(Sequent(view.context, FALSE)))


def monomial_multiples(view: View) -> Plans:
    """Facts times monomials, and squares."""
    facts, goal = oriented(view), expand(view.expr)
    if len(goal.terms) > 60:
        return
    columns = facts + multiples(view, facts, monomials(goal, facts if not goal.variables else []))
    if columns := columns + squares(view, goal, monomials(goal, columns)):
        yield from combination(view, columns)


def hinted_sum(lemmas: Sequence[Relation], view: View) -> Plans:
    """A context does not record what is evident, such as a square, so an author's lemmas are offered as columns."""
    usable = [lemma for lemma in lemmas if lemma.variables <= view.sequent.variables and lemma.op not in ("!=", "<~")]
    read = [Sequent(view.context, Reader(view.context).fact(lemma)) for lemma in usable]
    if hinted := [lemma.goal for lemma in read if lemma.evident]:
        facts = hinted + oriented(view)
        yield from combination(view, facts + multiples(view, facts, monomials(expand(view.expr), hinted)))


def bookkeeping(view: View) -> Plans:
    """Among many facts, or facts that are no walls, calculus has too many ways to go, so a programme comes first."""
    facts = oriented(view)
    curved = any(not any(affine_parts(e, x) for x in e.variables) and len(e.variables) > 1 for e, _ in facts)
    if (len(facts) >= 6 and len(view.sequent.variables) >= 6) or (curved and not atoms(view.expr, "exp", "log")):
        yield from monomial_multiples(view)


def products_of_facts(view: View) -> Plans:
    """A second round of multiples, and products of two facts."""
    facts, goal = oriented(view), expand(view.expr)
    if len(goal.terms) > 40 or not 0 < len(facts) < 14:
        return
    targets = monomials(goal, facts if not goal.variables else [])
    pairs = [product(a, b) for a, b in combinations_with_replacement(facts, 2)]
    first = facts + multiples(view, facts, targets)
    wider = monomials(goal, facts + pairs + first)
    columns = first + pairs + squares(view, goal, wider) + multiples(view, facts, wider[:40])
    yield from combination(view, columns + (multiples(view, pairs, targets[:10]) if len(pairs) < 30 else []))


def subtractions(view: View, facts: list[Fact]) -> Plans:
    """Use a fact once and for all, in the multiple that cancels one of the goal's terms."""
    goal, found = expand(view.expr), []
    for fact in facts if view.signs in (POS, NONNEG) and len(goal.terms) < 30 else ():
        for u, d in expand(fact.expr).ordered:
            for t, c in goal.ordered:
                multiplier = Expr({times(t, u.raised(-1)): c / d})
                (shift,) = multiplier.terms
                if monomial_fact(view, shift) and (fact.signs == NIL or not view.context.sign(multiplier) & NEG):
                    part = product(fact, Fact(multiplier, view.context.sign(multiplier)))
                    rest = expand(goal - part.expr)
                    if not view.samples.seen(rest) & NEG:
                        used = [known for known in view.context.facts if known.expr in (fact.expr, -fact.expr)]
                        found.append((size(rest), Plan("sum", (part,)).followed_by(view.without(used))))
    yield from (plan for _, plan in sorted(found, key=lambda entry: entry[0])[:8])


def cancel_variables(view: View) -> Plans:
    """Subtract a fact that is no wall, such as an induction hypothesis, where that rids the goal of variables."""
    for fact in oriented(view):
        shared = fact.expr.variables & view.expr.variables
        for x in sorted(shared) if len(shared) > 2 and atoms(fact.expr, "log") else ():
            ours, theirs = (
                Expr({m: c for m, c in e.terms.items() if x in m.variables}) for e in (view.expr, fact.expr)
            )
            if (weight := ratio(ours, theirs)) and weight > 0:
                used = [known for known in view.context.facts if known.expr in (fact.expr, -fact.expr)]
                yield Plan("sum", (Fact(fact.expr * weight, fact.signs),)).followed_by(view.without(used))


def subtract_equation(view: View) -> Plans:
    yield from subtractions(view, [fact for fact in view.context.facts if fact.signs == NIL])


def subtract_fact(view: View) -> Plans:
    yield from subtractions(view, [fact for fact in oriented(view) if len(fact.expr.variables) > 1])
