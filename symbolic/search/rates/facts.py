"""What is known about monomials in quantities that are not negative, and the reason for each piece of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from ...kernel.algebra import CACHE, Expr, add, factor, lift
from ...kernel.claims import Claim, Relation
from ...kernel.context import Context
from ...kernel.enclosures import Enclosure
from ...kernel.signs import NEG, NIL, NONNEG, Fact
from ...syntax.plain import read_relation, read_relations
from ..plans import Plan
from ..samples import as_float


@dataclass(frozen=True, eq=False)
class Known:
    """A fact, with a plan that proves it from its parents. A hypothesis or an assumed case needs no plan."""

    fact: Fact
    parents: tuple[Known, ...] = ()
    plan: Plan | None = None
    hypothesis: Relation | None = None


@dataclass(frozen=True, eq=False)
class Bound:
    """small <= large, where each is a monomial with a positive coefficient."""

    small: Expr
    large: Expr
    known: Known

    @cached_property
    def ratio(self) -> Expr:
        return self.small / self.large


@dataclass(frozen=True, eq=False)
class Clause:
    """At least one option (small, large) has small <= large, and `last` proves the last where the others fail.

    Without `last`, the options share their small side, and `known` says only that it is at most the sum of the rest.
    """

    options: tuple[tuple[Expr, Expr], ...]
    known: Known
    last: Plan | None = None


def derived(small: Expr, large: Expr, parents: Iterable[Known], plan: Plan | None) -> Bound:
    return Bound(small, large, Known(Fact(large - small, NONNEG), tuple(parents), plan))


def ancestry(knowns: Iterable[Known]) -> list[Known]:
    """These and all that they rest on, parents first."""
    found: dict[Known, None] = {}

    def visit(known: Known) -> None:
        if known not in found:
            for parent in known.parents:
                visit(parent)
            found[known] = None

    for known in knowns:
        visit(known)
    return list(found)


def after(knowns: Iterable[Known], plan: Plan | None) -> Plan | None:
    """Prove those of the facts that need it, then follow the plan."""
    for known in reversed(ancestry(knowns)):
        if known.plan:
            plan = Plan("have", (known.fact,), {-2: known.plan}).followed_by(plan)
    return plan


def sum_of(*parts: Expr) -> Plan:
    return Plan("sum", tuple(Fact(part, NONNEG) for part in parts))


def having(facts: Sequence[Fact], plans: Sequence[Plan], then: Plan | None) -> Plan | None:
    proofs = dict(enumerate(plans, -len(plans) - 1))
    return Plan("have", tuple(facts), proofs).followed_by(then) if facts else then


@cache
def lemma(goal: str, given: str) -> Claim:
    return Claim(read_relation(goal), tuple(read_relations(given)))


def by_lemma(goal: str, given: str, **values: Expr) -> Plan:
    """The scalar prover proves the lemma, so nothing rests on its being typed correctly."""
    return Plan("instance", (lemma(goal, given), *(values[name] for name in sorted(lemma(goal, given).variables))))


def sides(e: Expr) -> tuple[list[Expr], list[Expr]]:
    """The monomials with a negative coefficient, negated, and those with a positive one."""
    terms = [(factor(c) * lift(m), Context().sign(c)) for m, c in e.collect(e.variables).items()]
    return [-term for term, sign in terms if sign == NEG], [term for term, sign in terms if sign not in (NEG, NIL)]


def clauses_of(known: Known) -> list[Clause]:
    """A relation between sums bounds each term on its small side by the whole of its large side."""
    found = []
    for e in (known.fact.expr, -known.fact.expr) if known.fact.signs == NIL else (known.fact.expr,):
        smalls, larges = sides(e)
        for small in smalls:
            alone = Known(Fact(add(larges) - small, NONNEG), (known,), sum_of(e)) if len(smalls) > 1 else known
            found.append(Clause(tuple((small, large) for large in larges or [lift(0)]), alone))
    return found


@lru_cache(CACHE)
def logarithm(monomial: Expr) -> tuple[float, dict[str, float]]:
    """The logarithm of the coefficient, and the exponent of each variable."""
    ((powers, coefficient),) = monomial.collect(monomial.variables).items()
    return float(Enclosure({})(coefficient).log()), {atom.key: as_float(k) for atom, k in powers.powers}
