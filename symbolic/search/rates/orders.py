"""Quick comparisons of orders of magnitude. They trust samples for signs, so they propose and do not prove."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from math import inf

from flint import fmpq

from ...kernel.algebra import ONE, Expr, add
from ...kernel.claim_rules import defined
from ...kernel.claims import Claim, Relation
from ...kernel.terms import Term
from .cases import Comparison
from .facts import derived
from .signs import Signs, Unsigned
from .skeleton import Skeleton


class Orders(Skeleton):
    def __init__(self, bound: Term, given: Iterable[Relation], integers: frozenset[str]) -> None:
        super().__init__(Signs(Claim(defined(bound), tuple(given), integers), lambda *_: True))
        for hypothesis in self.signs.claim.given:
            with suppress(Unsigned):
                self.suppose(hypothesis)

    def name(self, key: object, value: Term, stem: str) -> Expr:
        return self.nonzero(super().name(key, value, stem))

    def ratio(self, small: Expr, large: Expr, limits: Iterable[Expr] = ()) -> float:
        """A bound on small / large, where each of the limits is at most 1."""
        regime = self.regime().adding(*(derived(limit, ONE, (), None) for limit in limits))
        argument = Comparison(small, large, self.logs, fmpq(1), lambda: None).argue(regime)
        return argument.constant if argument else inf

    def dominant(self, terms: Iterable[Expr]) -> list[Expr]:
        """The terms, without those that are within a constant of the sum of the others."""
        kept = list(dict.fromkeys(terms))
        for term in sorted(kept, key=lambda term: (-len(term.key), term.key)):
            others = [other for other in kept if other != term]
            if others and self.ratio(term, self.total(add(others))) < inf:
                kept = others
        return kept
