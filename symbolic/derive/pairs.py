"""Tuning one parameter between two terms, where an exponent is a variable or the falling term is an exponential."""

from collections.abc import Sequence
from typing import NamedTuple

from ..kernel.claims import Relation
from ..kernel.signs import NEG
from ..kernel.terms import Term, call, number, total, var
from ..search.rates.guesses import summands
from ..search.rates.orders import Orders
from ..search.witness.tidy import tidy

ONE = number(1)


class Law(NamedTuple):
    """coefficient * x^power * exp(-decay * x)"""

    coefficient: Term
    power: Term
    decay: Term

    def raised(self, k: Term) -> Law:
        return Law(self.coefficient**k, self.power * k, self.decay * k)


def law(term: Term, x: str) -> Law | None:
    """Numeric factors are left out of the coefficient."""
    nothing = number(0)
    if x not in term.variables:
        return Law(term if term.variables else ONE, nothing, nothing)
    if term.op == "var":
        return Law(ONE, ONE, nothing)
    if term.op == "exp" or (term.op == "pow" and x not in term.args[0].variables):
        exponent = term.args[0] if term.op == "exp" else term.args[1] * call("log", term.args[0])
        slope = tidy(-exponent / var(x))
        return None if x in slope.variables else Law(ONE, nothing, slope)
    parts = [part for arg in term.args[: 1 if term.op == "pow" else None] if (part := law(arg, x))]
    if term.op == "sqrt" and parts:
        return parts[0].raised(ONE / 2)
    if term.op == "pow" and parts and x not in term.args[1].variables:
        return parts[0].raised(term.args[1])
    if term.op in ("mul", "div") and len(parts) == len(term.args):
        coefficients, powers, decays = zip(
            *(parts if term.op == "mul" else [parts[0], parts[1].raised(-ONE)]), strict=True
        )
        return Law(call("mul", *coefficients), call("add", *powers), call("add", *decays))
    return None


def balance_pair(bound: Term, x: str, given: Sequence[Relation], integers: frozenset[str]) -> tuple[Term, Term] | None:
    """The choice and the rate, if exactly two terms mention x and they pull opposite ways."""
    level = [term for term in summands(bound) if x not in term.variables]
    laws = [law(term, x) for term in summands(bound) if x in term.variables]
    pair = [Law(*map(tidy, found)) for found in laws if found]
    if not len(laws) == len(pair) == 2:
        return None
    if not any(found.power.variables or found.decay != number(0) for found in pair):
        return None
    signs = Orders(bound, given, integers).signs
    for up, down in (pair, pair[::-1]):
        if up.decay != number(0) or signs.of(up.power) & NEG:
            continue
        ratio, spread = down.coefficient / up.coefficient, tidy(up.power - down.power)
        if down.decay == number(0) and signs.of(down.power) & NEG:
            choice = tidy(ratio) ** tidy(ONE / spread)
            rate = up.coefficient ** tidy(-down.power / spread) * down.coefficient ** tidy(up.power / spread)
        elif down.decay != number(0) and not signs.of(down.decay) & NEG:
            choice = call("log", call("e") + ratio * down.decay**spread) / down.decay
            rate = up.coefficient * choice**up.power
        else:
            continue
        return neat(choice), total([neat(rate), *level])
    return None


def neat(term: Term) -> Term:
    """Tidied, with no power of 1 and no power of a reciprocal."""
    term = tidy(term)
    args = tuple(map(neat, term.args))
    if term.op == "pow" and args[0] == ONE:
        return ONE
    if term.op == "pow" and args[0].op == "div" and args[0].args[0] == ONE:
        return args[0].args[1] ** tidy(-args[1])
    return tidy(Term(term.op, args)) if args else term
