"""The exact minimum of a sum of powers that has one more term than it has free parameters."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq_mat

from ..kernel.algebra import UNIT, ZERO, Atom, Expr, Rational, expand, factor, multiply
from ..kernel.functions import magnitude, rebuild
from ..kernel.signs import POS
from ..kernel.terms import Term
from ..search.rates.orders import Orders


class Minimum(NamedTuple):
    choices: dict[str, Term]
    value: Term


def exact_minimum(orders: Orders, bound: Term, free: Sequence[str]) -> Minimum | None:
    """By the weighted AM-GM inequality, with the only weights for which the free parameters cancel."""
    groups = multiplied_out(orders, orders.summands(bound), free).collect(free)
    rest, atoms = groups.pop(UNIT, ZERO), [Atom("var", name=name) for name in free]
    names = {name for c in (rest, *groups.values()) for name in c.variables}
    if len(groups) != len(free) + 1 or any(orders.values[name].variables.intersection(free) for name in names):
        return None
    system = fmpq_mat([[*(dict(monomial.powers).get(atom, 0) for atom in atoms), 1] for monomial in groups])
    if not system.det():
        return None
    *rows, weights = system.inv().tolist()
    coefficients = [orders.total(c) for c in groups.values()]
    if min(weights) <= 0 or any(orders.context.sign(c) != POS for c in coefficients):
        return None

    def product(exponents: Sequence[Rational]) -> Expr:
        powers = zip(coefficients, weights, exponents, strict=True)
        return factor(multiply(magnitude(orders.context, c / weight, k) for c, weight, k in powers if k))

    choices = {name: orders.concrete(product([-k for k in row])) for name, row in zip(free, rows, strict=True)}
    return Minimum(choices, orders.concrete(product(weights) + rest))


def multiplied_out(orders: Orders, e: Expr, free: Sequence[str]) -> Expr:
    for atom, (value, _) in reversed(orders.sums.items()):
        whole = all(k > 0 and k.denominator == 1 for other, k in e.powers if other is atom)
        if whole and orders.values[atom.key].variables.intersection(free):
            e = expand(rebuild(orders.context, e, {atom: value}))
    return e
