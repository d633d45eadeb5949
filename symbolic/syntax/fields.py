"""Builds claims and hints from what a user gives: a row of a .jsonl file, or the arguments of `prove`."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from ..kernel.claims import Claim, Relation
from ..kernel.terms import Rejected, Term, number
from ..result import Hints
from .plain import BadInput, read_name, read_relations, read_term, show
lazy from .sympy_bridge import from_sympy, relations_from_sympy

Formula = Any  # text, a Relation, a sympy relation, or a list of those
Value = Any  # text, a Term, a number or a sympy expression
Names = Any  # "m, n", a sympy symbol, or a list of those
Reader = Callable[[str], list[Relation]]


def listed(items: Any) -> list[Any]:
    """None, one item or many, as a list."""
    if items is None:
        return []
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str | Mapping) else [items]


def _is_sympy(thing: object) -> bool:
    return hasattr(thing, "free_symbols")


def as_term(value: Value) -> Term:
    """A float stands for its shortest decimal: 0.1 is one tenth."""
    if isinstance(value, Term):
        return value
    if _is_sympy(value):
        return from_sympy(value)
    if isinstance(value, Integral | Fraction):
        return number(value if isinstance(value, Fraction) else int(value))
    if isinstance(value, Real) and abs(float(value)) < float("inf"):
        return read_term(repr(float(value)))
    if isinstance(value, str):
        return read_term(value)
    raise BadInput(f"expected a formula or a finite number, found {value!r:.60}")


def as_relations(formulas: Formula, read: Reader = read_relations) -> list[Relation]:
    relations = []
    for formula in listed(formulas):
        if isinstance(formula, Relation):
            relations.append(formula)
        elif isinstance(formula, str):
            relations += read(formula) if formula.strip() else []
        elif _is_sympy(formula):
            relations += relations_from_sympy(formula)
        else:
            raise BadInput(f"expected a relation such as 'x >= 0', found {formula!r:.60}")
    return relations


def as_names(names: Names) -> frozenset[str]:
    for name in listed(names):
        if not (isinstance(name, str) or _is_sympy(name)):
            raise BadInput(f"expected the name of a variable, found {name!r:.60}")
    return frozenset(read_name(word) for name in listed(names) for word in str(name).replace(",", " ").split())


def _one_name(names: Names) -> str | None:
    found = as_names(names)
    if len(found) > 1:
        raise BadInput(f"only one constant can be optimized, not {', '.join(sorted(found))}")
    return min(found, default=None)


def read_claims(
    claim: Formula,
    given: Formula = (),
    integers: Names = (),
    random: Names = (),
    minimize: Names = None,
    maximize: Names = None,
) -> list[Claim]:
    """One claim for each link of the chain. Of a constant claim, the links without the constant are ordinary."""
    goals, hypotheses = as_relations(claim), tuple(as_relations(given))
    least, greatest = _one_name(minimize), _one_name(maximize)
    if not goals:
        raise BadInput("there is no claim")
    try:
        claims = [Claim(goal, hypotheses, as_names(integers), as_names(random)) for goal in goals]
        if constant := least or greatest:
            places = [i for i, link in enumerate(claims) if constant in link.variables] or [0]
            for i in places:
                claims[i] = Claim(goals[i], hypotheses, claims[i].integers, claims[i].random, least, greatest)
    except Rejected as error:
        raise BadInput(str(error)) from None
    for average in averages([*goals, *hypotheses]):
        if average.variables and average.variables.isdisjoint(claims[0].random):
            names = " or ".join(sorted(average.variables))
            raise BadInput(f"{show(average):.60} has no random variable in it; declare {names:.60} as random")
    return claims


def averages(relations: Iterable[Relation]) -> list[Term]:
    """Every `E[...]` and `Var[...]`."""
    sides = (side for relation in relations for side in (relation.left, relation.right))
    return [term for side in sides for term in side.subterms() if term.op in ("E", "Var")]


def read_row(row: Mapping[str, Any]) -> list[Claim]:
    """The claims of one object of a .jsonl file."""
    if not isinstance(row.get("claim"), str):
        raise BadInput('the field "claim" is missing or is not a string')
    return read_claims(*map(row.get, ("claim", "given", "integers", "random", "minimize", "maximize")))


def read_hints(
    lemmas: Formula = (), substitutions: Any = (), splits: Formula = (), read: Reader = read_relations
) -> Hints:
    """Substitutions are a mapping such as `{"u": "exp(x)"}`, or equations such as `"u = exp(x)"`."""
    if isinstance(substitutions, Mapping):
        pairs = [(read_name(str(name)), as_term(value)) for name, value in substitutions.items()]
    else:
        pairs = []
        for equation in as_relations(substitutions, read):
            if equation.op != "==" or equation.left.op != "var":
                raise BadInput(f"a substitution has the form 'u = exp(x)', not {show(equation)!r:.60}")
            pairs.append((equation.left.name, equation.right))
    return Hints(tuple(as_relations(lemmas, read)), tuple(pairs), tuple(as_relations(splits, read)))
