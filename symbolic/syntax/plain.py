"""Reads the plain claim syntax, such as `exp(-x) <= 1 - x + x^2`."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from ..kernel.claims import OPPOSITE, Relation
from ..kernel.terms import ARITY, FUNCTIONS, Term, call, var
from .printing import show

__all__ = ["BadInput", "read_chain", "read_name", "read_relation", "read_relations", "read_term", "show"]

MAX_CHARACTERS = 100_000
MAX_LEVELS = 200
CALLS = frozenset((*FUNCTIONS, "min", "max", "binomial"))
CONSTANTS = frozenset(("e", "pi"))
RELATIONS = frozenset((*OPPOSITE, "<~", ">~"))

SPELLINGS = {
    **{"**": "^", "=": "==", "ln": "log", "arctan": "atan", "π": "pi", "≠": "!=", "≲": "<~", "≳": ">~"},
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("−–", "-"),
    **dict.fromkeys("×·⋅∗", "*"),
    **dict.fromkeys("÷∕", "/"),
}
ADVICE = {
    "|": "write abs(x)",
    "!": "write factorial(n)",
    "√": "write sqrt(x)",
    "\\": "this is plain syntax; to read LaTeX, pass --latex",
    **dict.fromkeys(("in", "∈"), "write an interval as bounds, as in 0 <= x <= 1"),
    "=<": "write <=",
    "=>": "write >=, or state a hypothesis with given",
    **dict.fromkeys("[]{}", "group with ( and )"),
    **dict.fromkeys(("&", "and"), "state one claim at a time"),
}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_LOWERED = str.maketrans(_RAISED, "0123456789-")
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
       | (?P<raised>⁻?[{_RAISED[:-1]}]+)
       | (?P<name>[^\W\d{_RAISED}][^\W{_RAISED}]*)
       | (?P<sign>\*\*|[<>=!]=|[<>]~|=[<>]|\S)""",
    re.VERBOSE,
)


class BadInput(ValueError):
    """A user's input cannot be read. The message names the place and the cause."""


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def read_term(text: str) -> Term:
    parser = _Parser(text)
    term = parser.sum(0)
    parser.expect("", "the end of the formula")
    return term


def read_chain(text: str) -> list[Relation]:
    """The links of `a <= b < c`."""
    parser = _Parser(text)
    links = parser.chain()
    parser.expect("", "the end of the formula")
    return links


def read_relation(text: str) -> Relation:
    first, *others = read_chain(text)
    if others:
        raise BadInput(f"expected one relation, not the chain {_excerpt(text, 0)}")
    return first


def read_relations(text: str) -> list[Relation]:
    """The links of chains that are separated by commas, as in `0 < p < 1, n >= 1`."""
    parser = _Parser(text)
    links = parser.chain()
    while parser.accept(",") or parser.accept("and"):
        links += parser.chain()
    parser.expect("", "a comma or the end of the formula")
    return links


def read_name(text: str) -> str:
    term = read_term(text)
    if term.op != "var":
        raise BadInput(f"{_excerpt(text, 0)} is not the name of a variable")
    return term.name


def _excerpt(text: str, start: int) -> str:
    low, high = max(start - 40, 0), start + 40
    return repr("..." * (low > 0) + text[low:high] + "..." * (high < len(text)))


def _tokens(text: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, word, start = str(match.lastgroup), match.group(), match.start()
        if kind == "raised":
            digits = word.translate(_LOWERED)
            tokens += [_Token("sign", sign, start) for sign in ("^-" if digits[0] == "-" else "^")]
            tokens.append(_Token("number", digits.lstrip("-"), start))
        else:
            tokens.append(_Token(kind, SPELLINGS.get(word, word), start))
    return [*tokens, _Token("end", "", len(text))]


def _decimal(text: str) -> Term:
    digits, _, exponent = text.lower().partition("e")
    if len(exponent.lstrip("+-")) <= 2:
        return Term("num", value=Fraction(Decimal(text)))
    # Writing out 1e999999999 would take gigabytes.
    power = _decimal(exponent.lstrip("+-"))
    return _decimal(digits) * call("pow", 10, -power if exponent[0] == "-" else power)


class _Parser:
    """Recursive descent. Each method takes the number of brackets, signs and exponents that are open around it."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise BadInput(f"the formula has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
        self.text = unicodedata.normalize("NFC", text)
        self.tokens = _tokens(self.text)
        self.position = 0
        self.heights: dict[int, int] = {}  # by id(); every node that is listed lives on in the result

    @property
    def next(self) -> _Token:
        return self.tokens[self.position]

    def take(self) -> _Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, text: str) -> bool:
        found = self.next.text == text
        self.position += found
        return found

    def expect(self, text: str, wanted: str) -> None:
        if not self.accept(text):
            raise self.unexpected(wanted)

    def error(self, cause: str, token: _Token) -> BadInput:
        return BadInput(f"column {token.start + 1} of {_excerpt(self.text, token.start)}: {cause}")

    def unexpected(self, wanted: str) -> BadInput:
        token = self.next
        advice = ADVICE.get(token.text)
        if not advice and (token.kind in ("name", "number") or token.text == "("):
            advice = "write * for a product, as in 2*x"
        found = _excerpt(token.text, 0) if token.text else "the end"
        return self.error(f"expected {wanted}, found {found}" + (f"; {advice}" if advice else ""), token)

    def limit(self, levels: int) -> None:
        if levels > MAX_LEVELS:
            raise self.error(f"the formula is nested more than {MAX_LEVELS} levels deep", self.next)

    def node(self, op: str, *args: Term) -> Term:
        """Apply op. A sum or a product of one part is that part."""
        if len(args) == 1 and op in ("add", "mul"):
            return args[0]
        term = Term(op, args)
        self.heights[id(term)] = 1 + max(self.heights.get(id(arg), 0) for arg in args)
        self.limit(self.heights[id(term)])
        return term

    def chain(self) -> list[Relation]:
        links, left = [], self.sum(0)
        while self.next.text in RELATIONS:
            op, right = self.take().text, self.sum(0)
            links.append(Relation(right, "<~", left) if op == ">~" else Relation(left, op, right))
            left = right
        if not links:
            raise self.unexpected("a relation such as <=")
        return links

    def sum(self, level: int) -> Term:
        parts: list[Term] = []
        while not parts or self.next.text in ("+", "-"):
            negative = self.next.text in ("+", "-") and self.take().text == "-"
            factors = [self.power(level)]
            while self.next.text in ("*", "/"):
                if self.take().text == "*":
                    factors.append(self.power(level))
                else:
                    factors = [self.node("div", self.node("mul", *factors), self.power(level))]
            product = self.node("mul", *factors)
            parts.append(self.node("neg", product) if negative else product)
        return self.node("add", *parts)

    def power(self, level: int) -> Term:
        self.limit(level)
        if self.accept("-"):
            return self.node("neg", self.power(level + 1))
        if self.accept("+"):
            return self.power(level + 1)
        base = self.atom(level)
        return self.node("pow", base, self.power(level + 1)) if self.accept("^") else base

    def atom(self, level: int) -> Term:
        if self.accept("("):
            inner = self.sum(level + 1)
            self.expect(")", "a closing )")
            return inner
        if self.next.kind == "number":
            return _decimal(self.take().text)
        if self.next.kind != "name" or not self.next.text.isidentifier():
            raise self.unexpected("a number, a name or (")
        token = self.take()
        if token.text in ("E", "Var") and self.accept("["):
            inner = self.sum(level + 1)
            self.expect("]", "a closing ]")
            return self.node(token.text, inner)
        if token.text not in CALLS:
            return self.leaf(token)
        if not self.accept("("):
            raise self.error(f"{token.text} is a function; write {token.text}(...)", token)
        args = [self.sum(level + 1)]
        while self.accept(","):
            args.append(self.sum(level + 1))
        self.expect(")", "a closing )")
        arity = ARITY[token.text]
        if len(args) != arity if arity else len(args) < 2:
            wanted = {1: "one argument", 2: "two arguments", None: "two or more arguments"}[arity]
            advice = "; for base b write log(x)/log(b)" if token.text == "log" else ""
            raise self.error(f"{token.text} takes {wanted}, not {len(args)}{advice}", token)
        return self.node(token.text, *args)

    def leaf(self, token: _Token) -> Term:
        name = token.text
        if self.next.text == "(":
            if name in ("E", "Var"):
                raise self.error(f"write {name}[...] with square brackets, or {name}*(...) for a product", token)
            known = ", ".join(sorted(CALLS))
            raise self.error(f"{name[:40]} is not a function; write * for a product, or use one of {known}", token)
        return Term(name) if name in CONSTANTS else var(name)
