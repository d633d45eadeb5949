"""Tuning a bound: the best choice of its free parameters, the rate that results, and the claims that certify both."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from time import monotonic

import numpy as np

from ..decide import decide
from ..kernel.algebra import Expr, add, multiply
from ..kernel.claims import Certificate, Claim, Relation
from ..kernel.terms import Rejected, Term, number, var
from ..kernel.verdicts import check
from ..result import Result
from ..search.prover import Prover
from ..search.rates import MagnitudeSearch
from ..search.rates.facts import sides
from ..search.rates.orders import Orders
from ..search.rates.signs import Unsigned
from ..syntax.fields import Formula, Names, Value, as_names, as_relations, as_term
from ..syntax.plain import BadInput, show
from .balancing import Balance, bare
from .minimum import Minimum, exact_minimum
from .pairs import balance_pair

MOST_FREE = 6


class Tuning:
    """`choices` and `rate` are best up to constant factors. They are proposals until `proved` or `optimal` is asked.

    Free parameters are positive, and the hypotheses that mention one are its limits.
    """

    def __init__(
        self,
        bound: Term,
        free: tuple[str, ...],
        given: tuple[Relation, ...],
        integers: frozenset[str],
        timeout: float,
        decide: Callable[[Claim, float], Result],
    ) -> None:
        self.bound, self.free, self.integers, self.timeout = bound, free, integers, timeout
        self.decide = lambda claim: decide(claim, timeout)
        self.admissible = tuple(dict.fromkeys([*given, *(Relation(var(name), ">", number(0)) for name in free)]))
        self.fixed = tuple(hypothesis for hypothesis in given if hypothesis.variables.isdisjoint(free))
        self.needs: tuple[Relation, ...] = ()
        try:
            self.choices, self.rate = self.balanced()
        except BadInput, Unsigned:
            pair = balance_pair(bound, free[0], self.admissible, integers) if len(free) == 1 else None
            if not pair or free[0] in integers:
                raise
            self.choices, self.rate = {free[0]: pair[0]}, pair[1]

    def balanced(self) -> tuple[dict[str, Term], Term]:
        balance = Balance(self.bound, self.free, self.admissible, self.integers, self.timeout)
        orders, terms = balance.everywhere, balance.rate
        self.needs = tuple(filter(self.is_new, (at_most_one(orders, limit) for limit in balance.needs)))
        self.fixed += self.needs
        if balance.frozen:
            orders = Orders(self.bound, self.fixed, self.integers)
            terms = orders.dominant(map(bare, sides(orders.summands(self.bound.substitute(balance.choices)))[1]))
        return {name: balance.choices[name] for name in self.free}, orders.concrete(add(terms))

    def is_new(self, need: Relation) -> bool:
        before = Orders(self.bound, self.fixed, self.integers)
        try:
            return before.ratio(before.shape(need.left), before.shape(need.right)) > 1 + 1e-9
        except Unsigned:
            return True

    def claim(self, goal: Relation, given: tuple[Relation, ...]) -> Claim:
        return Claim(goal, given, self.integers)

    @cached_property
    def upper(self) -> Result:
        """At the choices, the bound is within a constant of the rate."""
        chosen = [Relation(var(name), "==", value) for name, value in self.choices.items()]
        return self.decide(self.claim(Relation(self.bound, "<~", self.rate), (*self.admissible, *self.needs, *chosen)))

    @cached_property
    def limits(self) -> list[Result]:
        """The choices are defined and meet their limits."""
        limits = (hypothesis for hypothesis in self.admissible if hypothesis not in self.fixed)
        return [self.within(self.claim(limit.substitute(self.choices), self.fixed)) for limit in limits]

    def within(self, claim: Claim) -> Result:
        """A choice is made of minima and maxima of powers, which suit the search for rates."""
        proof = MagnitudeSearch(claim, Prover()).prove(monotonic() + self.timeout / 2)
        return Result(claim, check(Certificate(claim, "proved", proof))) if proof else self.decide(claim)

    @cached_property
    def lower(self) -> Result:
        """At every choice within the limits, the rate is within a constant of the bound."""
        return self.decide(self.claim(Relation(self.rate, "<~", self.bound), self.admissible))

    @property
    def proved(self) -> bool:
        return all(result.verdict == "proved" for result in (self.upper, *self.limits))

    @property
    def optimal(self) -> bool:
        return self.proved and self.lower.verdict == "proved"

    @cached_property
    def minimum(self) -> Minimum | None:
        """The minimum with its constants, where there is a formula for it and positivity is the only limit."""
        limited = len(self.admissible) + len(self.needs) > len(self.fixed) + len(self.free)
        if limited or self.integers.intersection(self.free):
            return None
        with np.errstate(all="ignore"), suppress(Unsigned):
            return exact_minimum(Orders(self.bound, self.admissible, self.integers), self.bound, self.free)
        return None

    @cached_property
    def exact(self) -> list[Result]:
        """The bound takes the value of `minimum` at its choices, and is nowhere less."""
        if not self.minimum:
            return []
        choices, value = self.minimum
        attained = self.claim(Relation(self.bound.substitute(choices), "==", value), self.fixed)
        return [self.decide(attained), self.decide(self.claim(Relation(value, "<=", self.bound), self.admissible))]

    @property
    def steps(self) -> list[tuple[str, Term | Relation]]:
        """The derivation, as sentences with formulas."""
        steps: list[tuple[str, Term | Relation]] = [(f"Minimize over {', '.join(self.free)} the bound", self.bound)]
        steps += [("The limits leave a choice only if", need) for need in self.needs]
        for name, value in self.choices.items():
            sentence = f"Balance the terms that grow with {name} against those that fall, within its limits"
            steps.append((sentence, Relation(var(name), "==", value)))
        return [*steps, ("The terms that then dominate give the rate", Relation(self.bound, "<~", self.rate))]


def at_most_one(orders: Orders, limit: Expr) -> Relation:
    small = multiply(atom**k for atom, k in limit.ordered[0][0].powers if k > 0)
    return Relation(orders.concrete(small), "<=", orders.concrete(small / limit))


def tune(
    bound: Value,
    free: Names,
    given: Formula = (),
    integers: Names = (),
    timeout: float = 10,
    decide: Callable[[Claim, float], Result] = decide,
) -> Tuning:
    """Raises BadInput for a bound that has no best choice, or none that these methods can derive."""
    term, names = as_term(bound), tuple(sorted(as_names(free)))
    if not 0 < len(names) <= MOST_FREE:
        raise BadInput(f"name from 1 to {MOST_FREE} free parameters to tune")
    if absent := sorted(set(names) - term.variables):
        raise BadInput(f"the bound does not mention {', '.join(absent)}")
    if any(part.op in ("E", "Var") for part in term.subterms()):
        raise BadInput("a bound to tune cannot hold an expectation: write a variable for it")
    try:
        with np.errstate(all="ignore"):
            return Tuning(term, names, tuple(as_relations(given)), as_names(integers), timeout, decide)
    except Unsigned as error:
        raise BadInput(f"the sign of {show(error.term):.60} is not known: give a hypothesis for it") from None
    except TimeoutError:
        raise BadInput(f"no choice was derived in {timeout:g} s: tune fewer parameters, or raise the timeout") from None
    except Rejected as error:
        raise BadInput(f"cannot tune this bound: {error}") from None
