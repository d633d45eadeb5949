"""The oracle's own reading of a claim, through Python's parser. It imports nothing from lemmacheck."""

import ast
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

OPERATIONS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Pow: "pow"}
RELATION = re.compile(r"(<~|<=|>=|==|!=|<|>)")


@dataclass(frozen=True, eq=False)
class Node:
    """`value` is a number's Fraction or a variable's name. Equal nodes are shared, and compared by identity."""

    op: str
    args: tuple
    value: object
    variables: frozenset


class Comparison(NamedTuple):
    """`gap op 0`, where op is one of > >= == !=."""

    gap: Node
    op: str


class Problem(NamedTuple):
    """A scalar claim."""

    goal: Comparison
    given: tuple
    integers: frozenset

    @property
    def variables(self):
        return self.goal.gap.variables.union(*(hypothesis.gap.variables for hypothesis in self.given))


@lru_cache(1 << 16)
def node(op, *args, value=None):
    return Node(op, args, value, frozenset([value] if op == "var" else ()).union(*(arg.variables for arg in args)))


def number(value):
    return node("num", value=Fraction(value))


def variable(name):
    return node("var", value=name)


@lru_cache(1 << 12)
def parse(text):
    # Numbers become strings, which keeps decimals exact, and names get a prefix, since `lambda` can be one.
    quoted = re.sub(r"[A-Za-z_]\w*|[\d.]+", lambda m: f"_{m[0]}" if m[0][0] not in "0123456789." else f"'{m[0]}'", text)
    return built(ast.parse(quoted.replace("^", "**").strip(), mode="eval").body)


def built(tree):
    match tree:
        case ast.Constant(digits):
            return number(digits)
        case ast.Name(name):
            return node(name[1:]) if name in ("_e", "_pi") else variable(name[1:])
        case ast.UnaryOp(ast.USub(), operand):
            return node("sub", number(0), built(operand))
        case ast.BinOp(left, op, right):
            return node(OPERATIONS[type(op)], built(left), built(right))
        case ast.Call(ast.Name(name), args):
            return node(name[1:], *map(built, args))
        case ast.Subscript(ast.Name(name), inner):
            return node(name[1:], built(inner))
    raise ValueError(f"cannot read {ast.unparse(tree)}")


def links(text):
    parts = RELATION.split(text)
    return [(parse(parts[i - 1]), parts[i], parse(parts[i + 1])) for i in range(1, len(parts), 2)]


def comparison(left, op, right):
    if "<" in op:
        return Comparison(node("sub", right, left), op.replace("<", ">"))
    return Comparison(node("sub", left, right), op)


def substituted(term, values):
    if term.variables.isdisjoint(values):
        return term
    return values[term.value] if term.op == "var" else node(term.op, *(substituted(arg, values) for arg in term.args))


def summed(terms):
    return terms[0] if len(terms) == 1 else node("add", summed(terms[:-1]), terms[-1])


class Law(NamedTuple):
    """Turns terms with expectations into plain ones: `atoms[i]` gives the random variables, with weight `probs[i]`."""

    atoms: list
    probs: list

    def averaged(self, term):
        if term.op == "Var":
            return self.averaged(node("E", node("pow", node("sub", term.args[0], node("E", term.args[0])), number(2))))
        args = [self.averaged(arg) for arg in term.args]
        if term.op == "E":
            return summed(
                [node("mul", p, substituted(args[0], a)) for p, a in zip(self.probs, self.atoms, strict=True)]
            )
        return node(term.op, *args) if args else term

    def at_each_atom(self, term):
        return list(dict.fromkeys(substituted(self.averaged(term), atom) for atom in self.atoms))


def generic_law(names, count):
    """Atoms X#0, X#1, ... with weights #0, #1, ..., of which the last is what the others leave."""
    atoms = [{name: variable(f"{name}#{i}") for name in names} for i in range(count)]
    probs = [variable(f"#{i}") for i in range(count - 1)]
    return Law(atoms, [*probs, node("sub", number(1), summed(probs)) if probs else number(1)])
