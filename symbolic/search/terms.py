"""Expressions back into terms, for building claims from them and for showing them."""

from fractions import Fraction

from ..kernel.algebra import ONE, UNIT, Atom, Expr, Monomial, Rational, add
from ..kernel.certificates import RELATIONS
from ..kernel.claims import Relation
from ..kernel.context import Context
from ..kernel.signs import NEG, POS, Fact
from ..kernel.terms import Term, call, number, total, var
from ..syntax.plain import read_term


def to_number(value: Rational) -> Term:
    return number(Fraction(int(value.numerator), int(value.denominator)))


def to_term(e: Expr, context: Context | None = None) -> Term:
    """A term with the same value. A context lets log(abs(x)) be written as log(x) where it knows the sign of x."""
    terms = sorted(e.ordered, key=lambda term: (term[1] < 0, term[0] is UNIT))
    parts = [product_term(monomial, abs(c), context) for monomial, c in terms]
    return total([-part if c < 0 else part for part, (_, c) in zip(parts, terms, strict=True)])


def to_relation(fact: Fact, context: Context | None = None) -> Relation:
    """A fact with its negative terms moved to the other side."""
    left = Expr({monomial: c for monomial, c in fact.expr.terms.items() if c > 0})
    left, op, right = left, RELATIONS[fact.signs], left - fact.expr
    if right.variables and not left.variables:
        left, op, right = right, op.translate(str.maketrans("<>", "><")), left
    return Relation(to_term(left, context), op, to_term(right, context))


def product_term(monomial: Monomial, c: Rational, context: Context | None) -> Term:
    above, below = ([to_number(k)] * (k != 1) for k in (c.p, c.q))
    for atom, k in sorted(monomial.powers, key=lambda power: (bool(power[0].variables), power[0].kind != "var")):
        if atom.kind != "exp":
            (above if k > 0 else below).append(power_term(atom, abs(k), context))
    exponent = add(atom.args[0] * k for atom, k in monomial.powers if atom.kind == "exp")
    if exponent.terms:
        above.append(call("e") if exponent == ONE else call("exp", to_term(exponent, context)))
    top, bottom = (call("mul", *side) if len(side) > 1 else side[0] if side else number(1) for side in (above, below))
    return top / bottom if below else top


def power_term(atom: Atom, k: Rational, context: Context | None) -> Term:
    term = atom_term(atom, context)
    return term if k == 1 else call("sqrt", term) if 2 * k == 1 else term ** to_number(k)


def atom_term(atom: Atom, context: Context | None) -> Term:
    if atom.kind == "var":
        return read_term(atom.key) if atom.key.startswith("E[") else var(atom.key)
    args = [to_term(arg, context) for arg in atom.args]
    if atom.kind == "log":
        signs = (context or Context()).sign(atom.args[0]) & (POS | NEG)
        if signs == NEG:
            return call("log", to_term(-atom.args[0].powers[-1][0].value, context))
        return call("log", args[0] if signs == POS else call("abs", args[0]))
    return args[0] if atom.kind == "base" else call(atom.kind, *args)
