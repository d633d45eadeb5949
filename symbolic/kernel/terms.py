"""Terms: formulas exactly as they were read, with nothing simplified, so that `x/x` keeps its domain."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, get_args, get_origin

FUNCTIONS = ("exp", "log", "sqrt", "abs", "tanh", "cosh", "sinh", "sin", "cos", "atan", "floor", "ceil", "factorial")
# None stands for "two or more".
ARITY: dict[str, int | None] = {
    **dict.fromkeys(("num", "var", "e", "pi"), 0),
    **dict.fromkeys(("neg", "E", "Var", *FUNCTIONS), 1),
    **dict.fromkeys(("div", "pow", "binomial"), 2),
    **dict.fromkeys(("add", "mul", "min", "max"), None),
}


class Rejected(Exception):
    """The kernel does not accept a term, a step or a certificate. The message says why."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def conforms(value: Any, kind: Any) -> bool:
    """Whether data is of the type that an annotation declares. True is not an integer here."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is None:
        return kind is Any or (isinstance(value, kind) and (kind is bool or not isinstance(value, bool)))
    if origin is tuple and parts[-1] is not ...:
        return isinstance(value, tuple) and len(value) == len(parts) and all(map(conforms, value, parts, strict=True))
    if origin in (tuple, frozenset):
        return isinstance(value, origin) and all(conforms(item, parts[0]) for item in value)
    if issubclass(origin, Mapping):
        return isinstance(value, Mapping) and all(
            all(map(conforms, item, parts, strict=True)) for item in value.items()
        )
    return any(conforms(value, part) for part in parts)


@dataclass(frozen=True, slots=True)
class Term:
    """One node: `a - b` is add(a, neg(b)). A "num" has a `value` that is not negative, and a "var" has a `name`."""

    op: str
    args: tuple[Term, ...] = ()
    value: Fraction = Fraction(0)
    name: str = ""
    variables: frozenset[str] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        require(self.op in ARITY, f"unknown operation {self.op!r}")
        arity = ARITY[self.op]
        require(len(self.args) == arity if arity is not None else len(self.args) > 1, f"wrong arity for {self.op}")
        require(self.value >= 0 and bool(self.name) == (self.op == "var"), "malformed number or variable")
        names = frozenset([self.name] if self.op == "var" else ()).union(*(arg.variables for arg in self.args))
        object.__setattr__(self, "variables", names)

    def subterms(self) -> Iterator[Term]:
        """Every node, arguments first."""
        for arg in self.args:
            yield from arg.subterms()
        yield self

    def substitute(self, values: Mapping[str, Term]) -> Term:
        """Replace the named variables, all at once."""
        if self.variables.isdisjoint(values):
            return self
        return values[self.name] if self.op == "var" else call(self.op, *(a.substitute(values) for a in self.args))

    def unaveraged(self) -> frozenset[str]:
        """The variables that occur outside every `E[...]` and `Var[...]`."""
        if self.op in ("E", "Var"):
            return frozenset()
        return frozenset().union(*(arg.unaveraged() for arg in self.args)) if self.args else self.variables

    def __add__(self, other: Operand) -> Term:
        return call("add", *(self.args if self.op == "add" else [self]), other)

    def __sub__(self, other: Operand) -> Term:
        return self + call("neg", other)

    def __mul__(self, other: Operand) -> Term:
        return call("mul", *(self.args if self.op == "mul" else [self]), other)

    def __truediv__(self, other: Operand) -> Term:
        return call("div", self, other)

    def __pow__(self, other: Operand) -> Term:
        return call("pow", self, other)

    def __neg__(self) -> Term:
        return call("neg", self)


Operand = Term | int | Fraction


def var(name: str) -> Term:
    return Term("var", name=name)


def number(value: int | Fraction) -> Term:
    """A rational as one would type it: -1/2 is neg(div(1, 2))."""
    if value < 0:
        return -number(-value)
    whole = Term("num", value=Fraction(value.numerator))
    return whole if value.denominator == 1 else whole / value.denominator


def call(op: str, *args: Operand) -> Term:
    return Term(op, tuple(arg if isinstance(arg, Term) else number(arg) for arg in args))


def total(parts: list[Term]) -> Term:
    return call("add", *parts) if len(parts) > 1 else parts[0] if parts else number(0)
