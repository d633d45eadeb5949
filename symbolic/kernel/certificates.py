"""Certificates as JSON. Reading one builds data and runs nothing; only `verdicts.check` gives it a meaning."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from .algebra import Atom, Expr, Monomial, gather
from .claims import Certificate, Claim, Relation, Step, Witness
from .signs import SIGNS, Fact
from .terms import Rejected, Term, require
from .verdicts import Judgement, check

FORMAT, VERSION = "lemmacheck-certificate", 1
MOST_CHARACTERS = 100_000_000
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
                table, entry = (
                    self.atoms,
                    [item.kind, *([item.key] if item.kind == "var" else map(self.sum, item.args))],
                )
            else:
                table, entry = (
                    self.steps,
                    [item.rule, self(item.arguments), [p and self.place(p) for p in item.premises]],
                )
            self.places[item] = len(table)
            table.append(entry)
        return self.places[item]

    def sum(self, e: Expr) -> list[Any]:
        return [[str(c), *([self.place(atom), str(k)] for atom, k in m.powers)] for m, c in e.ordered]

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


def rational(text: str) -> fmpq:
    require(re.fullmatch(r"-?[0-9]+(/[1-9][0-9]*)?", text), f"{text[:40]!r} is not a rational")
    return fmpq(text)


class Loader:
    def __init__(self, document: dict[str, Any]) -> None:
        self.atoms: list[Atom] = []
        self.steps: list[Step] = []
        for kind, *args in document["atoms"]:
            self.atoms.append(Atom(kind, name=str(*args)) if kind == "var" else Atom(kind, tuple(map(self.sum, args))))
        for rule, arguments, premises in document["steps"]:
            earlier = tuple(None if index is None else self.steps[index] for index in premises)
            self.steps.append(Step(rule, self(list(arguments)), earlier))

    def sum(self, terms: list[Any]) -> Expr:
        return gather((Monomial((self.atoms[i], rational(k)) for i, k in powers), rational(c)) for c, *powers in terms)

    def tree(self, op: str, *args: Any) -> Term:
        if op == "num":
            value = rational(*args)
            return Term(op, value=Fraction(int(value.p), int(value.q)))
        return Term(op, name=str(*args)) if op == "var" else Term(op, tuple(self.tree(*arg) for arg in args))

    def __call__(self, item: Any) -> Any:
        if not isinstance(item, dict):
            return tuple(map(self, item)) if isinstance(item, list) else item
        ((tag, body),) = item.items()
        match tag:
            case "term":
                return self.tree(*body)
            case "sum":
                return self.sum(body)
            case "fact":
                return Fact(self.sum(body[0]), SIGNS[body[1]])
            case "step":
                return self.steps[body]
            case "names":
                return frozenset(map(str, body))
        record = {"values": dict, "relation": Relation, "claim": Claim, "witness": Witness, "certificate": Certificate}
        return record[tag](**{name: self(value) for name, value in body.items()})


def verify(text: str) -> list[Judgement]:
    """Replay a certificate file. Raises Rejected unless every claim in it has the verdict that it states."""
    require(len(text) <= MOST_CHARACTERS, "a certificate can have at most 100 MB")
    try:
        document = json.loads(text)
        require(document["format"] == FORMAT, "this is not a lemmacheck certificate")
        require(document["version"] == VERSION, f"format version {document['version']} is not known to this release")
        certificates = Loader(document)(list(document["claims"]))
        require(certificates and all(isinstance(c, Certificate) for c in certificates), "the file holds no claim")
        return [check(certificate) for certificate in certificates]
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Rejected(f"the certificate is malformed ({type(error).__name__}: {error})") from None
