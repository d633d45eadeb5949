"""Certificates as JSON. Reading one builds data and runs nothing; only `verdicts.check` gives it a meaning."""

import json
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, get_type_hints

from flint import fmpq

from .algebra import Atom, Expr, Monomial, gather
from .claims import Certificate, Claim, Relation, Step, Witness
from .signs import SIGNS, Fact
from .terms import Rejected, Term, conforms, require
from .verdicts import Judgement, check

FORMAT, VERSION = "lemmacheck-certificate", 1
MOST_CHARACTERS, MOST_DIGITS = 100_000_000, 250_000
SET_ENTRY = 50  # bytes, roughly
RECORDS = {kind.__name__.lower(): (kind, get_type_hints(kind)) for kind in (Relation, Claim, Witness, Certificate)}
RELATIONS = {signs: op for op, signs in SIGNS.items()}


class Writer:
    """Atoms and steps go into tables, in which each entry refers only to earlier ones."""

    def __init__(self) -> None:
        self.places: dict[Atom | Step, int] = {}
        self.atoms: list[Any] = []
        self.steps: list[Any] = []

    def place(self, item: Atom | Step) -> int:
        if item not in self.places:
            if isinstance(item, Atom):
                row = [item.kind, *([item.key] if item.kind == "var" else map(self.sum, item.args))]
            else:
                row = [item.rule, self(item.arguments), [p and self.place(p) for p in item.premises]]
            table = self.atoms if isinstance(item, Atom) else self.steps
            self.places[item] = len(table)
            table.append(row)
        return self.places[item]

    def sum(self, e: Expr) -> list[Any]:
        return [[str(c), *([self.place(atom), str(fmpq(k))] for atom, k in m.powers)] for m, c in e.ordered]

    def tree(self, term: Term) -> Any:
        if term.op in ("num", "var"):
            return [term.op, term.name or str(fmpq(term.value.numerator, term.value.denominator))]
        return [term.op, *map(self.tree, term.args)]

    def __call__(self, item: Any) -> Any:
        match item:
            case Term():
                return {"term": self.tree(item)}
            case Expr():
                return {"sum": self.sum(item)}
            case Fact():
                return {"fact": [self.sum(item.expr), RELATIONS[item.signs]]}
            case Step():
                return {"step": self.place(item)}
            case Relation() | Claim() | Witness() | Certificate():
                fields = {name: self(value) for name, value in vars(item).items() if value}
                return {type(item).__name__.lower(): fields}
            case frozenset():
                return {"names": sorted(item)}
            case dict():
                return {"values": {name: self(value) for name, value in item.items()}}
            case tuple() | list():
                return [self(part) for part in item]
        return item


def dumps(certificates: Sequence[Certificate]) -> str:
    """One file, for a claim or for the links of a chain."""
    writer = Writer()
    claims = writer(list(certificates))
    document = {"format": FORMAT, "version": VERSION, "claims": claims, "atoms": writer.atoms, "steps": writer.steps}
    return json.dumps(document, separators=(",", ":")) + "\n"


def typed(value: Any, kind: Any) -> Any:
    require(conforms(value, kind), "the certificate is malformed (a field is of the wrong kind)")
    return value


def rational(text: str) -> fmpq:
    require(len(text) <= MOST_DIGITS, "a number is too long")
    require(re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", text), f"{text[:40]!r} is not a rational")
    return fmpq(text)


def entry(table: list[Any], index: Any) -> Any:
    require(conforms(index, int) and 0 <= index < len(table), "an entry of a table can only refer to an earlier one")
    return table[index]


class Loader:
    """Entries that refer to others stand for more than they show, so all that is built is paid for out of `room`."""

    def __init__(self, document: dict[str, Any], room: int) -> None:
        self.room = room
        self.atoms: list[Atom] = []
        self.steps: list[Step] = []
        for kind, *args in document["atoms"]:
            if kind == "var":
                (name,) = args
                self.atoms.append(Atom(kind, name=typed(name, str)))
            else:
                self.atoms.append(Atom(kind, tuple(map(self.sum, args))))
        for rule, arguments, premises in document["steps"]:
            earlier = tuple(None if index is None else entry(self.steps, index) for index in typed(premises, list))
            self.steps.append(Step(typed(rule, str), self(typed(arguments, list)), earlier))

    def built(self, item: Atom | Term) -> Any:
        self.room -= SET_ENTRY * len(item.variables) + (len(item.key) if isinstance(item, Atom) else 0)
        require(self.room >= 0, "the certificate's expressions are too large to write out")
        return item

    def monomial(self, powers: list[Any]) -> Monomial:
        exponents = {self.built(entry(self.atoms, index)): rational(k) for index, k in powers}
        require(len(exponents) == len(powers), "a monomial repeats an atom")
        return Monomial(exponents.items())

    def sum(self, terms: list[Any]) -> Expr:
        """Like terms must come collected, since adding up long fractions is slow."""
        coefficients = {self.monomial(powers): rational(c) for c, *powers in typed(terms, list)}
        require(len(coefficients) == len(terms), "a sum repeats a monomial")
        return gather(coefficients.items())

    def tree(self, node: list[Any]) -> Term:
        op, *args = typed(node, list)
        if op not in ("num", "var"):
            return self.built(Term(op, tuple(map(self.tree, args))))
        (text,) = args
        if op == "var":
            return Term(op, name=typed(text, str))
        value = rational(text)
        return Term(op, value=Fraction(int(value.p), int(value.q)))

    def __call__(self, item: Any) -> Any:
        if not isinstance(item, dict):
            return tuple(map(self, item)) if isinstance(item, list) else item
        ((tag, body),) = item.items()
        match tag:
            case "term":
                return self.tree(body)
            case "sum":
                return self.sum(body)
            case "fact":
                terms, op = body
                return Fact(self.sum(terms), SIGNS[op])
            case "step":
                return entry(self.steps, body)
            case "names":
                return frozenset(typed(body, list))
        fields = {name: self(value) for name, value in body.items()}
        if tag == "values":
            return fields
        record, kinds = RECORDS[tag]
        return record(**{name: typed(value, kinds[name]) for name, value in fields.items()})


def loads(text: str) -> tuple[Certificate, ...]:
    """The certificates in a file, not yet checked. Time and memory are bounded by a multiple of its length."""
    require(len(text) <= MOST_CHARACTERS, "a certificate can have at most 100 MB")
    document = json.loads(text)
    require(document["format"] == FORMAT, "this is not a lemmacheck certificate")
    version = typed(document["version"], int)
    require(version == VERSION, f"format version {version} is not known to this release")
    require(document.keys() == {"format", "version", "claims", "atoms", "steps"}, "the file has other fields")
    certificates = Loader(document, MOST_CHARACTERS + 10 * len(text))(document["claims"])
    require(certificates, "the file holds no claim")
    return typed(certificates, tuple[Certificate, ...])


def verify(text: str) -> list[Judgement]:
    """Replay a certificate file. Raises Rejected unless every claim in it has the verdict that it states."""
    try:
        certificates = loads(text)
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Rejected(f"the certificate is malformed ({type(error).__name__}: {error!s:.100})") from None
    return [check(certificate) for certificate in certificates]
