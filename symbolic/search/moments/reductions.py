"""Routes that lose nothing, and leave a simpler moment claim."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from ...kernel.algebra import Expr, add, expand, multiply, variable
from ...kernel.claim_rules import bare_random
from ...kernel.claims import Relation
from ...kernel.signs import NEG, NIL, NONNEG, NONPOS, NONZERO, POS, Fact
from ...kernel.terms import Rejected
from ..plans import atoms
from ..samples import affine_parts
from ..solving import roots
from ..tactics.simplify import linear_in
from ..terms import to_relation, to_term
from .guides import Opening, Script
from .routes import Link, Route
from .setting import Setting, moments_in, substituted
from .support import basics_for, case_link

MOST_SUPPORT = 6


def separately(setting: Setting, fact: Fact) -> Link:
    """A moment claim under the original hypotheses alone, so that earlier steps do not distract its search."""
    return Link("lemma", (setting.claim.with_goal(to_relation(fact, setting.read)), {}), (0,))


def definedness(setting: Setting) -> list[Link]:
    return [known.link() for known in basics_for(setting, setting.goal.expr)] if setting.needs else []


def reordered(setting: Setting) -> Iterator[Route]:
    """The kernel names a moment by the signs known when it reads it, so those about moments should come last."""
    claim = setting.claim
    if any(setting.mean(setting.integrand(m)) != variable(m) for m in setting.moments):
        given = tuple(sorted(claim.given, key=has_expectation))
        if given != claim.given:
            yield Route((Link("lemma", (replace(claim, given=given), {}), (0,)),))


def has_expectation(relation: Relation) -> bool:
    return any(part.op in ("E", "Var") for part in (relation.left - relation.right).subterms())


def plain_walls(setting: Setting) -> Iterator[Route]:
    """Hypotheses such as abs(X) <= B and X^2 <= 1, as bounds on X; and the signs that resolve a kink or a logarithm."""
    found = []
    for e, signs in setting.hypotheses:
        names = sorted(setting.random & e.variables)
        if signs not in (NIL, NONZERO) and not all(affine_parts(e, x) for x in names):
            gaps = [variable(x) - p for x in names for p in setting.solutions(e, x) if len(names) == 1]
            for gap in gaps or [piece for piece in setting.pieces(e, names) if piece != e]:
                if (way := setting.guess(gap)) in (POS, NEG):
                    found.append(Fact(gap, way | signs & NIL))
    for moment in setting.moments:
        for atom in atoms(setting.integrand(moment), "abs", "pow", "log"):
            u = atom.args[0]
            if setting.is_random(u) and not (moments_in(u) or u.kinked) and (way := setting.guess(u)) in (POS, NEG):
                found.append(Fact(u, way | NIL * setting.samples.touches_zero(u)))
    if links := tuple(setting.stepping(fact) for fact in found if not setting.given.shows(fact)):
        yield Route(links, True)


def vanishing(setting: Setting) -> Iterator[Route]:
    """A function that keeps one sign is zero if its mean is: so a mean at an end, or no variance, fixes the law."""
    for constraint in setting.constraints:
        e, names = constraint.centred, sorted(setting.random & constraint.function.variables)
        centre = {x: setting.mean(variable(x)) for x in names}
        forms = [e]
        with suppress(Rejected):
            forms.append(e - add(setting.slope(e, x, centre) * (variable(x) - centre[x]) for x in names))
        for form in forms:
            way = setting.guess(form)
            if way in (POS, NEG) and not constraint.signs & way and not setting.given.shows(Fact(form, NIL)):
                yield Route((Link("vanishing", (to_term(form if way == POS else -form, setting.read),)),), True)


def support_of(setting: Setting, x: str, solved: list[str]) -> list[Expr]:
    """The few values that a random variable can take, if the hypotheses show them."""
    for e, signs in setting.given.facts:
        if signs == NIL and x in e.variables and e.variables.isdisjoint(solved):
            found = [root.value for piece in setting.pieces(e, [x]) for root in roots(setting.given, piece, x)]
            found = [value for value in dict.fromkeys(found) if setting.is_possible(x, value)]
            linear = (parts := affine_parts(e, x)) and setting.given.sign(parts[0]) in (POS, NEG)
            if found and (linear or setting.random & e.variables == {x}):
                return found
    for low, high in zip(setting.ends(x, NEG), setting.ends(x, POS), strict=False):
        width = (high - low).rational
        if setting.given.sign(high - low) & NONZERO in (0, NEG):
            return [low]
        if x in setting.claim.integers and width is not None and width < MOST_SUPPORT:
            return [low + step for step in range(int(width) + 1)]
    return []


def interpolated(setting: Setting, f: Expr, x: str, nodes: list[Expr]) -> Expr:
    """Lagrange's polynomial in x through these values of f."""
    return add(
        substituted(setting.given, f, {x: node})
        * multiply((variable(x) - other) / (node - other) for other in nodes if other is not node)
        for node in nodes
    )


def by_values(supports: list[tuple[str, list[Expr]]]) -> Script:
    """A case for each value of each variable."""
    if not supports:
        return ()
    (x, (node, *others)), *rest = supports
    here = (Opening("substitute", (variable(x), node)), *by_values(rest))
    cases = Fact(variable(x) - node, NIL), Fact(variable(x) - node, NONZERO)
    return (Opening("cases", cases, (here, by_values([(x, others), *rest]))),) if others else here


def few_values(setting: Setting) -> Iterator[Route]:
    """On finitely many values every function is a polynomial, and on one value a constant."""
    supports: dict[str, list[Expr]] = {}
    for x in sorted(setting.random):
        if nodes := support_of(setting, x, [y for y, values in supports.items() if len(values) == 1]):
            supports[x] = nodes
    links = []
    for moment in (*setting.moments, *setting.pinned) if supports else ():
        f = reduced = setting.integrand(moment)
        with suppress(Rejected):
            for x, nodes in supports.items():
                reduced = expand(interpolated(setting, reduced, x, nodes)) if x in reduced.variables else reduced
            if not setting.given.shows(Fact(setting.mean(f - reduced), NIL)):
                script = by_values([(x, nodes) for x, nodes in supports.items() if x in (f - reduced).variables])
                links.append(Link("average", (to_relation(Fact(f - reduced, NIL), setting.read),), (), script))
    for x, nodes in supports.items():
        for end, side in product(nodes if len(nodes) > 1 else (), (NONNEG, NONPOS)):
            wall = Fact(variable(x) - end, side)
            if all(setting.given.shows(Fact(node - end, side)) for node in nodes) and not setting.given.shows(wall):
                links.append(setting.stepping(wall)._replace(script=by_values([(x, nodes)])))
    if links:
        yield Route(tuple(links), True)


def goal_kinks(setting: Setting) -> Iterator[Route]:
    """|u| <= v is two claims. Any other kink that turns on a moment or a parameter takes cases."""
    e, signs = setting.goal
    for atom in atoms(e, "abs"):
        if setting.is_random(u := atom.args[0]) or setting.context.sign(u) & NONZERO != NONZERO:
            continue
        parts = linear_in(e, atom)
        if parts and signs in (POS, NONNEG) and setting.guess(parts[0]) == NEG:
            sides = [separately(setting, Fact(parts[1] + parts[0] * u * way, signs)) for way in (1, -1)]
            yield Route((*definedness(setting), *sides))
        else:
            yield Route((*definedness(setting), case_link(setting, Fact(u, NEG))), True)


def other_relations(setting: Setting) -> Iterator[Route]:
    """An identity is two inequalities, and a quantity is not zero because it has a sign."""
    e, signs = setting.goal
    for sides in [[NONNEG, NONPOS]] if signs == NIL else [[POS], [NEG]]:
        yield Route((*definedness(setting), *(separately(setting, Fact(e, side)) for side in sides)))


def contradictions(setting: Setting) -> Iterator[Route]:
    """One hypothesis about moments fails, given the others."""
    claim = setting.claim
    for index, hypothesis in reversed(list(enumerate(claim.given))):
        if has_expectation(hypothesis) and not bare_random(claim, hypothesis.left, hypothesis.right):
            others = replace(claim, goal=hypothesis.negated(), given=claim.given[:index] + claim.given[index + 1 :])
            yield Route((Link("lemma", (others, {}), (0,)),))


SURE = (reordered, few_values, vanishing, plain_walls, goal_kinks)


def parameter_signs(setting: Setting) -> Iterator[Route]:
    for name in sorted(setting.parameters & setting.claim.goal.variables):
        if setting.guess(variable(name)) == NONZERO:
            yield Route((case_link(setting, Fact(variable(name), NEG)),), True)
