"""One case of a proof: the bounds that hold in it, and what follows from them by multiplication."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...kernel.algebra import ONE, Expr, Rational, add
from ...kernel.functions import log
from ...kernel.signs import NONNEG, POS, Fact
from ..plans import Plan
from .facts import Bound, Clause, Known, derived, having, sum_of
from .programme import Optimum, Row, maximise


class Product(NamedTuple):
    """Bounds between positive monomials, each raised to a weight and all multiplied."""

    weights: dict[Bound, Rational]
    parents: tuple[Known, ...]

    def parts(self) -> list[Expr]:
        return [(log(bound.large) - log(bound.small)) * weight for bound, weight in self.weights.items()]

    def in_logs(self, then: Plan) -> Plan:
        """Take the logarithm of every bound, then follow the plan."""
        pairs = [(log(bound.large), log(bound.small)) for bound in self.weights]
        facts = [Fact(large - small, NONNEG) for large, small in pairs]
        return having(facts, [Plan("increasing", ("exp", *pair)) for pair in pairs], then) or then

    def showing(self, small: Expr, large: Expr) -> Plan:
        if list(self.weights.values()) == [1]:
            (bound,) = self.weights
            return sum_of((bound.large - bound.small) * (small / bound.small))
        return self.in_logs(Plan("increasing", ("log", large, small), {-1: sum_of(*self.parts())}))

    def absurd(self) -> Plan:
        return self.in_logs(Plan("have", (Fact(add(self.parts()), NONNEG),), {-2: sum_of(*self.parts())}))


class Regime:
    """Only bounds whose small side is known to be positive count: the others hold once that side is zero."""

    def __init__(self, positive: dict[str, Known], bounds: Iterable[Bound], clauses: Iterable[Clause]) -> None:
        self.positive, self.bounds, self.clauses = dict(positive), list(bounds), []
        for clause in clauses:
            if len(clause.options) == 1:
                self.bounds.append(Bound(*clause.options[0], clause.known))
            else:
                self.clauses.append(clause)
        while bound := next(filter(self.spreads, self.bounds), None):
            parents = (*self.why_positive(bound.small), bound.known)
            known = Known(Fact(bound.large, POS), parents, sum_of(bound.large - bound.small))
            self.positive = dict.fromkeys(bound.large.variables, known) | self.positive
        self.active = [bound for bound in self.bounds if self.is_positive(bound.small)]

    def spreads(self, bound: Bound) -> bool:
        return self.is_positive(bound.small) and not bound.large.variables <= self.positive.keys()

    def is_positive(self, monomial: Expr) -> bool:
        return bool(monomial.terms) and monomial.variables <= self.positive.keys()

    def why_positive(self, *monomials: Expr) -> list[Known]:
        return [self.positive[name] for monomial in monomials for name in sorted(monomial.variables)]

    def adding(self, *more: Bound | Clause, without: Clause | None = None) -> Regime:
        bounds = [*self.bounds, *(item for item in more if isinstance(item, Bound))]
        clauses = [item for item in (*self.clauses, *more) if isinstance(item, Clause) and item is not without]
        return Regime(self.positive, bounds, clauses)

    def supposing(self, positive: Known) -> Regime:
        return Regime(dict.fromkeys(positive.fact.expr.variables, positive) | self.positive, self.bounds, self.clauses)

    def maximum(self, target: Expr = ONE, extra: Sequence[Row] = ()) -> Optimum | None:
        return maximise(target, [*((bound.ratio, 0.0) for bound in self.active), *extra])

    def product(self, optimum: Optimum, *monomials: Expr) -> Product:
        """The product behind an optimum, as it applies to these positive monomials."""
        weights = {self.active[i]: weight for i, weight in optimum.weights.items() if i < len(self.active)}
        both = [side for bound in weights for side in (bound.small, bound.large)]
        return Product(weights, (*self.why_positive(*both, *monomials), *(bound.known for bound in weights)))

    def bound(self, small: Expr, large: Expr, optimum: Optimum) -> Bound:
        product = self.product(optimum, small, large)
        return derived(small, large, product.parents, product.showing(small, large))
