"""Terms to sympy and back, node by node. sympy simplifies and so forgets domains: it may propose, never decide."""

from collections.abc import Mapping
from fractions import Fraction

import sympy

from ..kernel.claims import Relation
from ..kernel.terms import FUNCTIONS, Term, call, number, total, var
from .plain import CALLS, CONSTANTS, BadInput, read_term

_RENAMED = {"abs": "Abs", "ceil": "ceiling", "min": "Min", "max": "Max"}
_FUNCTIONS = {
    **{op: getattr(sympy, _RENAMED.get(op, op)) for op in (*FUNCTIONS, "min", "max", "binomial")},
    "E": sympy.Function("E", real=True),
    "Var": sympy.Function("Var", real=True),
}
_OPS = {function: op for op, function in _FUNCTIONS.items()}
_BUILDERS = {
    **_FUNCTIONS,
    "add": sympy.Add,
    "mul": sympy.Mul,
    "pow": sympy.Pow,
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "e": lambda: sympy.E,
    "pi": lambda: sympy.pi,
}
_SIGNS = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}


def to_sympy(term: Term, symbols: Mapping[str, sympy.Expr] | None = None) -> sympy.Expr:
    """A variable becomes `symbols[name]`, or else a real symbol."""
    if term.op == "num":
        return sympy.Rational(term.value.numerator, term.value.denominator)
    if term.op == "var":
        return symbols[term.name] if symbols and term.name in symbols else sympy.Symbol(term.name, real=True)
    return _BUILDERS[term.op](*(to_sympy(arg, symbols) for arg in term.args))


def relation_to_sympy(relation: Relation, symbols: Mapping[str, sympy.Expr] | None = None) -> sympy.Rel:
    return sympy.Rel(to_sympy(relation.left, symbols), to_sympy(relation.right, symbols), relation.op, evaluate=False)


def from_sympy(expression: sympy.Expr) -> Term:
    """The term as one would type it, with quotients, differences and square roots."""
    if expression.is_Symbol:
        if expression.name in CALLS | CONSTANTS or not expression.name.isidentifier():
            raise BadInput(f"a variable cannot be called {expression.name!r}")
        return var(expression.name)
    if expression.is_Rational:
        return number(Fraction(int(expression.p), int(expression.q)))
    if expression.is_Float:
        return read_term(sympy.sstr(expression, full_prec=False))
    if expression in (sympy.E, sympy.pi):
        return Term("e" if expression == sympy.E else "pi")
    if expression.is_Add:
        parts = [from_sympy(part) for part in expression.as_ordered_terms()]
        lead = next((i for i, part in enumerate(parts) if part.op != "neg"), 0)
        return total([parts[lead], *parts[:lead], *parts[lead + 1 :]])
    if expression.is_Mul or expression.is_Pow:
        return _quotient(expression)
    if expression.func in _OPS:
        return call(_OPS[expression.func], *map(from_sympy, expression.args))
    raise BadInput(f"the claim language has nothing for the sympy expression {expression!s:.60}")


def _quotient(expression: sympy.Expr) -> Term:
    above, below, negative = [], [], False
    for factor in expression.as_ordered_factors():
        if factor.is_Rational:
            negative ^= factor.p < 0
            above += [number(abs(int(factor.p)))] * (abs(factor.p) != 1)
            below += [number(int(factor.q))] * (factor.q != 1)
        elif factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            below.append(_power(factor.base, -factor.exp))
        else:
            above.append(_power(factor.base, factor.exp) if factor.is_Pow else from_sympy(factor))
    term = _product(above) / _product(below) if below else _product(above)
    return -term if negative else term


def _product(factors: list[Term]) -> Term:
    return call("mul", *factors) if len(factors) > 1 else factors[0] if factors else number(1)


def _power(base: sympy.Expr, exponent: sympy.Expr) -> Term:
    if exponent == sympy.S.Half:
        return call("sqrt", from_sympy(base))
    return from_sympy(base) if exponent == 1 else from_sympy(base) ** from_sympy(exponent)


def relations_from_sympy(formula: sympy.Basic) -> list[Relation]:
    if isinstance(formula, sympy.And):
        return [relation for part in formula.args for relation in relations_from_sympy(part)]
    if isinstance(formula, sympy.Rel):
        return [Relation(from_sympy(formula.lhs), formula.rel_op, from_sympy(formula.rhs))]
    if isinstance(formula, sympy.logic.boolalg.BooleanAtom):
        raise BadInput(f"sympy has already reduced this relation to {formula}; give it as text, or with evaluate=False")
    raise BadInput(f"expected a relation, found the sympy expression {formula!s:.60}")


def declared(symbols: set[sympy.Symbol]) -> tuple[list[Relation], list[str]]:
    """The hypotheses, and the integers, that symbols such as `Symbol("n", positive=True, integer=True)` declare."""
    hypotheses, ordered = [], sorted(symbols, key=str)
    for symbol in ordered:
        signs = [op for sign, op in _SIGNS.items() if symbol.assumptions0.get(sign)]
        hypotheses += [Relation(from_sympy(symbol), op, number(0)) for op in signs[:1]]
    return hypotheses, [symbol.name for symbol in ordered if symbol.is_integer]
