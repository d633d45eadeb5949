"""What the symbols of one formula stand for: numbers, functions or fragments."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ...kernel.terms import Term, var
from ..plain import MAX_CHARACTERS, BadInput
from . import fragments
from .fragments import Fragment
from .names import Names, Symbol, symbol, unpowered
from .nodes import Node, at, excerpt, source, summands, walk
from .symbols import LANDAU

_FRACTIONAL = re.compile(r"^(- )?([0-9]+ /|[0-9]*\.[0-9]|\\frac)")  # a function has no such power


class UndeclaredCall(BadInput):
    """A letter stands before a bracket, and nothing says whether it is a function or a factor."""

    function: str


@dataclass
class Scope:
    """What is known of the symbols while one formula and its hypotheses are read."""

    names: Names = field(default_factory=Names)
    functions: set[str] = field(default_factory=set)  # declared; `f` covers `f_t` too
    reals: set[str] = field(default_factory=set)  # declared
    standing: Callable[[str, str], bool] = lambda kind, name: False  # whether a section declares a name
    scalars: set[str] = field(default_factory=set)
    factors: dict[str, BadInput] = field(default_factory=dict)  # taken for factors, which is wrong unless scalars
    spellings: dict[str, str] = field(default_factory=dict)  # the LaTeX of each variable
    fragments: dict[str, Fragment] = field(default_factory=dict)
    averages: dict[Term, list[Node]] = field(default_factory=dict)
    repeated: int = 0

    def repeat(self, term: Term) -> Term:
        """A term that the reading holds once more than the formula does. Nested, such terms double at each level."""
        self.repeated += sum(1 for _ in term.subterms())
        if self.repeated > MAX_CHARACTERS:
            raise BadInput(
                f"with tangents, covariances and sets written out, the formula has over {MAX_CHARACTERS:,} parts"
            )
        return term

    def fragment(self, nodes: list[Node], nonnegative: bool | None = None, chance: bool = False) -> Term:
        latex = source(nodes)
        conditional = any(node.is_sign("|", r"\mid") for node in walk(nodes))
        closed = not conditional and (chance or fragments.average(nodes[0], at(nodes, 1)))
        free = frozenset() if closed else frozenset(node.text.lstrip("\\") for node in walk(nodes))
        sign = fragments.is_nonnegative(nodes) if nonnegative is None else nonnegative
        name = self.names.of_fragment(latex)
        self.fragments[name] = Fragment(latex, sign or chance, chance, free)
        return var(name)

    def is_real(self, identifier: str) -> bool:
        return identifier in self.reals or self.standing("real", identifier)

    def is_call(self, node: Node, name: Symbol, identifier: str, bracket: Node) -> bool:
        """Tell `f(x)` from `p(1-p)`."""
        spellings = {identifier, "_".join([name.head, *name.marks])}
        if spellings & self.functions or any(self.standing("function", name) for name in spellings):
            return True
        if self.is_real(identifier):
            return fragments.has_separator(bracket.inside)
        head, inside = excerpt([node]), excerpt(bracket.inside)
        if name.head in LANDAU and not name.sub and not fragments.has_separator(bracket.inside):
            raise BadInput(
                f"`{head}({inside})` cannot be read here. A rate is `f = O(g)`, `f \\le h + O(g)`, `f = \\Omega(g)` or "
                f"`f = \\Theta(g)`, with its logarithms written out; a product is `{head} \\cdot ({inside})`"
            )
        if fragments.has_separator(bracket.inside) or node.kind == "word" and node.typed != r"\mathit":
            return True
        # A factor has brackets only if it needs them.
        lone = len(bracket.inside) == 1 and (symbol(bracket.inside[0]) or not bracket.inside[0].parts)
        needed = len(summands(bracket.inside)) > 1 or bracket.sup
        power = source(list(name.power))
        powered = _FRACTIONAL.search(power) or needed and power.isdigit()
        spaced = bracket.spaced and (needed or not lone or bracket.inside[0].sup)
        if spaced or not lone and (bracket.opens(r"\{") or powered):
            self.scalars.add(identifier)
            return False
        declared = excerpt([replace(unpowered(node), sub=[])])
        error = UndeclaredCall(
            f"`{head}({inside})` is ambiguous; write `{head} \\cdot ({inside})` or "
            f"`\\operatorname{{{name.head}}}({inside})`, or in a directive declare "
            f"`real {excerpt([unpowered(node)])}` or `function {declared}`"
        )
        error.function = declared
        signed_or_quotient = any(part.is_sign("-", "/") or part.text == r"\frac" for part in bracket.inside)
        if lone or not (needed or signed_or_quotient) or not all(map(fragments.is_scalar, bracket.inside)):
            raise error
        self.factors.setdefault(identifier, error)
        return False

    def confirm_factors(self) -> None:
        for name, error in self.factors.items():
            if name not in self.scalars:
                raise error
