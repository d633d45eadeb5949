"""Finds the formulas, directives and headings of a paper."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmacheck.symbolic.syntax.latex.expander import SECTIONS, Expander
from lemmacheck.symbolic.syntax.latex.symbols import DISPLAYS
from lemmacheck.symbolic.syntax.latex.tokens import PARAGRAPH, Comment, Place

from .document_directives import Directive, read_directive

_CLOSERS = {
    "$": "$",
    r"\(": r"\)",
    r"\[": r"\]",
    **{rf"\begin{{{name}}}": rf"\end{{{name}}}" for name in (*DISPLAYS, "math")},
}
_INLINE = ("$", r"\(", r"\begin{math}")
# A label in one of these does not name a formula.
_NOT_STATEMENTS = ("document", "proof", "figure", "table", "algorithm", "enumerate", "itemize", "appendices")


@dataclass
class Formula:
    place: Place
    inline: bool
    tokens: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    directives: list[Directive] = field(default_factory=list)  # those inside it
    theorem: str = ""  # the label of the lemma or theorem that it stands in


class Heading(NamedTuple):
    level: int
    title: str


def scan(source: Expander) -> Iterator[Formula | Directive | Heading]:
    """While an item is being handled, the source holds the macros that are in force at that item."""
    environments, theorems, preamble = ["document"], [""], False
    while (token := source.next()) and not (token == r"\end{document}" and source.in_main_file):
        if isinstance(token, Comment):
            if directive := read_directive(token):
                yield directive
        elif token[0] not in "\\$":
            continue
        elif token in (r"\documentclass", r"\begin{document}"):
            preamble = token == r"\documentclass"
        elif preamble:
            continue
        elif token in _CLOSERS:
            formula = _formula(source, token)
            formula.theorem = theorems[-1]
            yield formula
        elif token in SECTIONS:
            source.accept("*")
            source.optional()
            yield Heading(SECTIONS.index(token), source.name())
        elif token.startswith(r"\begin{"):
            environments.append(token[7:-1].rstrip("*"))
            theorems.append("" if environments[-1] == "proof" else theorems[-1])
        elif token.startswith(r"\end{") and environments[1:]:
            del environments[-1], theorems[-1]
        elif token == r"\label" and environments[-1] not in _NOT_STATEMENTS:
            theorems[-1] = source.name()


def _formula(source: Expander, opener: str) -> Formula:
    doubled = opener == "$" and source.directly("$")
    formula = Formula(source.place, opener in _INLINE and not doubled, [opener])
    source.in_math, depth = True, 0
    while (token := source.next()) != _CLOSERS[opener] or depth > 0 and opener in _INLINE:
        depth += (token == "{") - (token == "}")
        if formula.inline and (depth < 0 or token == PARAGRAPH):
            break  # a dollar sign that some package uses for its own ends
        if not token or token == r"\end{document}":
            raise formula.place.error(f"{opener * (1 + doubled)} is never closed")
        if isinstance(token, Comment) and (directive := read_directive(token)):
            formula.directives.append(directive)
        elif token == r"\label":
            formula.labels.append(source.name())
        else:
            formula.tokens.append(token)
    if doubled:
        source.directly("$")
    source.in_math = False
    return formula
