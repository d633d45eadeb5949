"""A moment claim as the search sees it: random variables, the means of functions of them, and what is given."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import NamedTuple

from ...kernel.algebra import UNIT, ZERO, Atom, Expr, Monomial, add, expand, factor, lift, variable
from ...kernel.claim_rules import hypotheses_of
from ...kernel.claims import Claim
from ...kernel.context import Context, context_of
from ...kernel.functions import derivative, rebuild
from ...kernel.limits import Eventually, T
from ...kernel.sequents import Reader, Sequent
from ...kernel.signs import NEG, NIL, NONNEG, NONPOS, NONZERO, POS, Fact, flipped
from ...kernel.terms import Rejected
from ..plans import View, atoms, factors, size
from ..samples import Samples, affine_parts, sample
from ..solving import roots
from ..terms import to_relation, to_term
from .guides import Forget, Opening, Script
from .routes import Known, Link

Point = Mapping[str, Expr]
MOST_KINKS = 4


class Constraint(NamedTuple):
    """The mean of `function` is `level`, or by a hypothesis lies on one side of it."""

    function: Expr
    level: Expr
    signs: int = NIL

    @property
    def centred(self) -> Expr:
        return self.function - self.level


def moments_in(e: Expr) -> list[str]:
    return sorted((name for name in e.variables if name.startswith("E[")), key=lambda name: (len(name), name))


def is_linear(e: Expr, moments: Sequence[str]) -> bool:
    parts = (affine_parts(e, moment) for moment in moments)
    return all(part and part[0].variables.isdisjoint(moments) for part in parts)


def substituted(context: Context, e: Expr, values: Point) -> Expr:
    return rebuild(context, e, {Atom("var", name=x): value for x, value in values.items() if x in e.variables})


def as_fraction(e: Expr) -> Expr:
    """In lowest terms, with the numerator multiplied out."""
    below = lift(Monomial((atom, k) for atom, k in factors(e) if k < 0 and atom.kind == "base"))
    return expand(factor(e) / below) * below


class Setting:
    """A moment that an equation determines is `pinned`, and occurs in no expression here but `equations`."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.random = claim, claim.random & claim.variables
        reader = hypotheses_of(claim)
        self.stated = reader.context
        goal = reader.fact(claim.goal)
        self.read = reader.context
        self.integrands: dict[str, Expr] = {}
        self.evaluated: dict[tuple[object, ...], Expr | None] = {}
        self.solutions, self.ends = cache(self.find_solutions), cache(self.find_ends)
        self.pinned: dict[str, Expr] = {}
        self.equations: list[Constraint] = []
        kept = [fact for fact in self.stated.facts if not self.pin(fact)]
        self.equations = [Constraint(self.unpinned(f), self.unpinned(level)) for f, level, _ in self.equations]
        self.hypotheses = [Fact(self.unpinned(e), signs) for e, signs in kept]
        self.given = context_of(self.hypotheses, claim.integers) if self.pinned else self.stated
        self.goal = Sequent(self.given, Fact(self.unpinned(goal.expr), goal.signs)).goal
        needs = (need.goal for need in reader.needs if not need.evident)
        self.needs = [need for need in needs if self.read.shows(need) and not self.is_random(need.expr)]
        powers = [variable(x) ** k for x in self.random for k in (1, 2)[: 1 + (len(self.random) == 1)]]
        mentioned = (self.goal.expr, *(e for e, _ in self.hypotheses), *map(self.mean, powers))
        self.moments = sorted({name for e in mentioned for name in moments_in(e)}, key=self.difficulty)
        self.goal = Sequent(self.context, self.goal).goal

    @cached_property
    def written(self) -> list[Expr]:
        """The integrands as the claim has them, before linearity splits them."""
        terms = (part for r in (self.claim.goal, *self.claim.given) for part in (r.left - r.right).subterms())
        inside = dict.fromkeys(term.args[0] for term in terms if term.op in ("E", "Var"))
        found = (self.unpinned(Reader(self.read, self.random)(term)) for term in inside)
        return [f for f in found if self.is_random(f) and self.is_known(f + self.mean(f))]

    def integrand(self, moment: str) -> Expr:
        if moment not in self.integrands:
            self.integrands[moment] = Reader(self.read, self.random)(to_term(variable(moment)).args[0])
        return self.integrands[moment]

    def difficulty(self, moment: str) -> tuple[float, str]:
        return size(self.integrand(moment)), moment

    def is_random(self, e: Expr) -> bool:
        return not self.random.isdisjoint(e.variables)

    def pin(self, fact: Fact) -> bool:
        e = self.unpinned(fact.expr)
        if fact.signs != NIL or self.is_random(e):
            return False
        for moment in sorted(moments_in(e), key=self.difficulty, reverse=True):
            if (parts := affine_parts(e, moment)) and self.stated.sign(parts[0]) in (POS, NEG):
                value = {moment: expand(factor(-factor(parts[1]) / parts[0]))}
                self.pinned = {m: substituted(self.stated, old, value) for m, old in self.pinned.items()} | value
                self.equations.append(self.constraint(e, NIL) or Constraint(self.integrand(moment), value[moment]))
                return True
        return False

    def unpinned(self, e: Expr) -> Expr:
        return substituted(self.stated, e, self.pinned)

    def mean(self, e: Expr) -> Expr:
        """The expectation, split by linearity and named as the kernel names it."""
        parts = expand(e).collect(self.random)
        self.integrands.update({f"E[{part.key}]": lift(part) for part in parts})
        return self.unpinned(add(c if part is UNIT else c * variable(f"E[{part.key}]") for part, c in parts.items()))

    def tidied(self, e: Expr) -> Expr:
        """A sum over the random monomials, each with one fraction for its coefficient."""
        return add(as_fraction(c) * lift(part) for part, c in expand(e).collect(self.random).items())

    def constraint(self, e: Expr, signs: int) -> Constraint | None:
        """A fact as the mean of one function, made of the moments in which it is linear, and a level for that."""
        slopes = {m: parts[0] for m in moments_in(e) if (parts := affine_parts(e, m)) and not moments_in(parts[0])}
        level = add(variable(m) * slope for m, slope in slopes.items()) - e
        function = add(self.integrand(m) * slope for m, slope in slopes.items())
        return Constraint(function, level, signs) if slopes else None

    @cached_property
    def constraints(self) -> list[Constraint]:
        """What the hypotheses say about means, simplest first."""
        found = list(self.equations)
        for e, signs in self.hypotheses:
            if signs == NONZERO or self.is_random(e) or not moments_in(e):
                continue
            if linear := self.constraint(e, signs):
                found.append(linear)
                continue
            moment = max(moments_in(e), key=self.difficulty)
            for root in roots(self.given, e, moment):
                if (side := self.guess(variable(moment) - root.value)) in (POS, NEG):
                    found.append(Constraint(self.integrand(moment), root.value, side | NIL))
        return sorted(found, key=lambda constraint: size(constraint.function))

    @cached_property
    def forget(self) -> Forget:
        return Forget(self.random.union(self.moments, self.pinned))

    @cached_property
    def clearing(self) -> Script:
        """How to bring the kernel's reading of a goal to the one here."""
        return (*(Opening("substitute", (variable(m), value)) for m, value in self.pinned.items()), self.forget)

    def averaged(self, pointwise: Fact, needs: Iterable[Known] = (), script: Script = ()) -> Known:
        return Known(
            Fact(self.mean(pointwise.expr), pointwise.signs),
            lambda: Link("average", (to_relation(pointwise, self.context),), (), script),
            tuple(needs),
        )

    def stepping(self, fact: Fact, deep: bool = False) -> Link:
        return Link("step", (to_relation(fact, self.read),), (0,) * deep)

    def find_ends(self, x: str, side: int) -> list[Expr]:
        """The bounds below (NEG) or above (POS) a random variable that are not random."""
        found = []
        for e, signs in self.given.facts:
            if signs != NONZERO and (parts := affine_parts(e, x)) and not self.is_random(parts[0] + parts[1]):
                slope = self.given.sign(parts[0])
                if slope in (POS, NEG) and not (signs if slope == POS else flipped(signs)) & side:
                    found.append(expand(factor(-factor(parts[1]) / parts[0])))
        return found

    @cached_property
    def basics(self) -> list[Known]:
        """The evident signs of the moments, the bounds of plain means, and what makes the goal defined."""
        pointwise = [variable(x) - end for x in sorted(self.random) for s in (NEG, POS) for end in self.ends(x, s)]
        pointwise += [self.integrand(moment) for moment in (*self.moments, *self.pinned)]
        pointwise += self.written
        signed = (Fact(e, self.given.sign(e)) for e in dict.fromkeys(pointwise))
        found = [self.averaged(fact) for fact in signed if fact.signs and fact.signs & NONZERO != NONZERO]
        found = [known for known in found if not self.given.shows(known.fact)]
        context = self.given.assuming(*(known.fact for known in found))
        for need in self.needs:
            if need.signs == NONZERO and not moments_in(need.expr):
                need = Fact(need.expr, View(Sequent(self.stated, need)).guess(need.expr) or NONZERO)
            if not context.shows(fact := Fact(self.unpinned(need.expr), need.signs)):
                deep = bool(moments_in(need.expr)) or View(Sequent(self.stated, need)).looks_false()
                found.append(Known(fact, partial(self.stepping, need, deep)))
                context = context.assuming(fact)
        return found

    @cached_property
    def context(self) -> Context:
        return self.given.assuming(*(known.fact for known in self.basics))

    @cached_property
    def interior(self) -> Context:
        """The context away from its boundary, where slopes are taken."""
        strict = (Fact(e, signs & NONZERO) for e, signs in self.context.facts if signs in (NONNEG, NONPOS))
        inside = self.context.assuming(*strict)
        return self.context if inside.absurd else inside

    def sampled(self, context: Context) -> Samples:
        names = Sequent(context, self.goal).variables.union(self.random, self.moments, self.parameters)
        # No sample would meet an equation such as V^2 == 1. The bounds that follow from it stand in for it.
        curved = [f for f in context.facts if f.signs == NIL and not any(affine_parts(f.expr, x) for x in names)]
        facts = tuple(fact for fact in context.facts if fact not in curved or not self.is_random(fact.expr))
        return sample(facts, names, self.claim.integers & names)

    @cached_property
    def parameters(self) -> frozenset[str]:
        return self.claim.variables - self.random

    @cached_property
    def samples(self) -> Samples:
        return self.sampled(self.context)

    def guess(self, e: Expr) -> int:
        """POS or NEG if `e` seems to keep that sign or be zero; NONZERO if it takes both; 0 if neither is seen."""
        return self.samples.seen(e) if e.variables <= self.samples.points.keys() else NONZERO

    def is_known(self, e: Expr) -> bool:
        """Whether `e` brings in no further moment."""
        return set(moments_in(e)) <= set(self.moments)

    def at(self, e: Expr, point: Point) -> Expr:
        """The value at a point, or the limit there from inside the range. Raises Rejected if there is neither."""
        key = (e, *point.items())
        if key not in self.evaluated:
            self.evaluated[key] = None
            with suppress(Rejected):
                try:
                    self.evaluated[key] = substituted(self.interior, e, point)
                except Rejected:
                    inward = {x: -1 if self.guess(variable(x) - p) == NEG else 1 for x, p in point.items()}
                    self.evaluated[key] = self.limit(e, {x: p + T**-1 * inward[x] for x, p in point.items()})
        if (value := self.evaluated[key]) is None:
            raise Rejected("no value at this point")
        return value

    def limit(self, e: Expr, path: Point) -> Expr:
        far = Eventually(self.interior)
        return far.limit(substituted(far, e, path))

    def slope(self, e: Expr, x: str, point: Point, order: int = 1) -> Expr:
        """A partial derivative at a point. At a kink it is halfway between those on either side."""
        e = rebuild(self.interior, e)
        while kinks := [atom for atom in atoms(e, "abs") if x in atom.variables]:
            side = self.guess(self.at(kinks[0].args[0], point))
            e = rebuild(self.interior, e, {kinks[0]: {POS: kinks[0].args[0], NEG: -kinks[0].args[0]}.get(side, ZERO)})
        for _ in range(order):
            e = derivative(e, x)
        return self.at(e, point)

    def find_solutions(self, e: Expr, x: str) -> list[Expr]:
        """Values of x that may make `e` vanish, without those that always lie outside its range."""
        found = []
        for piece in self.pieces(e, [x]):
            with suppress(Rejected):
                found += [root.value for root in roots(self.interior, piece, x) if self.is_possible(x, *root)]
        return list(dict.fromkeys(found))

    def is_possible(self, x: str, value: Expr, positive: Iterable[Expr] = ()) -> bool:
        outside = (self.guess(value - end) == side for side in (NEG, POS) for end in self.ends(x, side))
        return not any(self.guess(e) == NEG for e in positive) and not any(outside)

    def pieces(self, e: Expr, names: Iterable[str]) -> list[Expr]:
        """The smooth expressions that `e` is made of, between its kinks in these variables."""
        kinks = [atom for atom in atoms(e, "abs") if not atom.variables.isdisjoint(names)]
        if not 0 < len(kinks) <= MOST_KINKS:
            return [] if kinks else [e]
        kink = kinks[0]
        sides = (rebuild(self.interior.assuming(Fact(kink.args[0], side)), e) for side in (POS, NEG))
        return [piece for side in sides if kink not in atoms(side, "abs") for piece in self.pieces(side, names)]
