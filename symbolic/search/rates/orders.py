"""Quick comparisons of orders of magnitude. They trust samples for signs, so they propose and do not prove."""

from collections.abc import Iterable
from contextlib import suppress
from math import inf
from time import process_time

from flint import fmpq

from ...kernel.algebra import ONE, Expr, Monomial, Rational, add, lift
from ...kernel.claim_rules import defined
from ...kernel.claims import Claim, Relation
from ...kernel.signs import POS
from ...kernel.terms import Term, call, number, total
from ..terms import to_number
from .cases import Comparison, contradiction
from .facts import derived
from .signs import Signs, Unsigned
from .skeleton import Skeleton


class Orders(Skeleton):
    def __init__(self, bound: Term, given: Iterable[Relation], integers: frozenset[str], seconds: float = inf) -> None:
        self.seconds, self.started = seconds, process_time()
        super().__init__(Signs(Claim(defined(bound), tuple(given), integers), lambda *_: True))
        for hypothesis in self.signs.claim.given:
            with suppress(Unsigned):
                self.suppose(hypothesis)

    def name(self, key: object, value: Term, stem: str) -> Expr:
        """Sums and extremes of positive terms are positive. That saves writing out nested ones, which is slow."""
        parts = key[1] if isinstance(key, tuple) and value.op in ("min", "max") else [key]
        if all(isinstance(part, Expr) and self.context.sign(part) == POS for part in parts):
            return self.introduce(key, value, stem, POS)
        return self.nonzero(super().name(key, value, stem))

    def concrete(self, e: Expr) -> Term:
        """As one would write it, with the factors that share a root under one root sign."""
        parts = [self.product(monomial, abs(c)) for monomial, c in e.ordered]
        signed = sorted(zip(e.ordered, parts, strict=True), key=lambda pair: (pair[0][1] < 0, not pair[1].variables))
        return total([-part if c < 0 else part for (_, c), part in signed]).substitute(self.values)

    def product(self, monomial: Monomial, c: Rational) -> Term:
        roots: dict[Rational, Expr] = {}
        plain = lift(c)
        for atom, k in monomial.powers:
            shared = sum(abs(j) == abs(k) for _, j in monomial.powers) > 1
            if k.denominator != 1 and shared and any(j == abs(k) for _, j in monomial.powers):
                roots[abs(k)] = roots.get(abs(k), ONE) * atom.value ** (1 if k > 0 else -1)
            else:
                plain *= atom**k
        whole = self.term(plain)
        top, *bottom = whole.args if whole.op == "div" else (whole,)
        for k, base in sorted(roots.items()):
            root = call("sqrt", self.term(base)) if 2 * k == 1 else self.term(base) ** to_number(k)
            top = root if top == number(1) else top * root
        return top / bottom[0] if bottom else top

    def check_time(self) -> None:
        if process_time() - self.started > self.seconds:
            raise TimeoutError

    def is_empty(self) -> bool:
        return self.signs.context.absurd or contradiction(self.regime()) is not None

    def ratio(self, small: Expr, large: Expr, limits: Iterable[Expr] = ()) -> float:
        """A bound on small / large, where each of the limits is at most 1."""
        regime = self.regime().adding(*(derived(limit, ONE, (), None) for limit in limits))
        argument = Comparison(small, large, self.logs, fmpq(1), self.check_time).argue(regime)
        return argument.constant if argument else inf

    def dominant(self, terms: Iterable[Expr]) -> list[Expr]:
        """The terms, without those that are within a constant of the sum of the others."""
        kept = list(dict.fromkeys(terms))
        for term in sorted(kept, key=lambda term: (-len(term.key), term.key)):
            others = [other for other in kept if other != term]
            if others and self.ratio(term, self.total(add(others))) < inf:
                kept = others
        return kept
