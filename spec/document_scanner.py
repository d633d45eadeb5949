"""Finds the formulas, directives and headings of a paper."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmacheck.symbolic.syntax.latex.expander import SECTIONS, Expander
from lemmacheck.symbolic.syntax.latex.symbols import DISPLAYS, LINKS, SYNONYMS
from lemmacheck.symbolic.syntax.latex.tokens import PARAGRAPH, Comment, Place
from lemmacheck.symbolic.syntax.plain import MAX_CHARACTERS

from .document_directives import Directive, read_directive

_CLOSERS = {
    "$": "$",
    r"\(": r"\)",
    r"\[": r"\]",
    **{rf"\begin{{{name}}}": rf"\end{{{name}}}" for name in (*DISPLAYS, "math")},
}
_INLINE = ("$", r"\(", r"\begin{math}")
_COMMENTED_FORMULA = re.compile(r".*?(\$|\\[\[(]|\\begin)")
# A label in one of these does not name a formula.
_NOT_STATEMENTS = ("document", "proof", "figure", "table", "algorithm", "enumerate", "itemize", "appendices")


@dataclass
class Formula:
    place: Place
    inline: bool
    tokens: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    rows: dict[str, int] = field(default_factory=dict)  # for each label inside it, the row breaks before it
    directives: list[Directive] = field(default_factory=list)  # those inside it
    theorem: str = ""  # the label of the lemma or theorem that it stands in


class Heading(NamedTuple):
    level: int
    title: str


class Stray(NamedTuple):
    """A relation outside all formulas, so in an environment that is not known to be mathematics."""

    place: Place
    environment: str


def _tokens(source: Expander) -> Iterator[str | Directive]:
    """The document's tokens, with its directives read.

    Commenting out a marked formula gives its directive a second `%`. Such a directive goes with its formula.
    """
    held: list[Directive] = []
    previous = None
    while (token := source.next()) and not (token == r"\end{document}" and source.in_main_file):
        if isinstance(token, Comment) and (directive := read_directive(token, previous)):
            previous = directive.place
            if token.text.startswith("%") and not directive.standing:
                held.append(directive)
            else:
                yield directive
            continue
        if isinstance(token, Comment) and _COMMENTED_FORMULA.match(token.text):
            held = []
        elif held and not token.isspace():
            yield from held
            held = []
        yield token
    yield from held


def scan(source: Expander) -> Iterator[Formula | Directive | Heading | Stray]:
    """While an item is being handled, the source holds the macros that are in force at that item."""
    environments, theorems, preamble, title = ["document"], [""], False, False
    tokens = _tokens(source)
    for token in tokens:
        if isinstance(token, Directive):
            yield token
        elif token == "]":
            title = False
        elif token[0] not in "\\$":
            continue
        elif token in (r"\documentclass", r"\begin{document}"):
            preamble = token == r"\documentclass"
        elif preamble:
            continue
        elif token in _CLOSERS:
            formula = _formula(source, tokens, token)
            formula.theorem = theorems[-1]
            if not (title and formula.inline):
                yield formula
        elif SYNONYMS.get(token, token) in LINKS:
            yield Stray(source.place, environments[-1])
        elif token in SECTIONS:
            source.accept("*")
            source.optional()
            yield Heading(SECTIONS.index(token), source.name())
        elif token.startswith(r"\begin{"):
            environments.append(token[7:-1].rstrip("*"))
            theorems.append("" if environments[-1] == "proof" else theorems[-1])
            title = source.directly("[")
        elif token.startswith(r"\end{") and environments[1:]:
            del environments[-1], theorems[-1]
        elif token == r"\label" and environments[-1] not in _NOT_STATEMENTS:
            theorems[-1] = _label(source)


def _label(source: Expander) -> str:
    source.optional()
    return source.name()


def _formula(source: Expander, tokens: Iterator[str | Directive], opener: str) -> Formula:
    doubled = opener == "$" and source.directly("$")
    formula = Formula(source.place, opener in _INLINE and not doubled, [opener])
    source.in_math, depth, row, size = True, 0, 0, 0
    while (token := next(tokens, "")) != _CLOSERS[opener] or depth > 0 and opener in _INLINE:
        if isinstance(token, Directive):
            formula.directives.append(token)
            continue
        if (size := size + len(token)) > MAX_CHARACTERS:
            raise formula.place.error(
                f"with its macros expanded, the formula has more than the limit of {MAX_CHARACTERS:,} characters"
            )
        depth += (token == "{") - (token == "}")
        if formula.inline and (depth < 0 or token == PARAGRAPH):
            break  # a dollar sign that some package uses for its own ends
        if not token or token == r"\end{document}":
            raise formula.place.error(f"{opener * (1 + doubled)} is never closed")
        if token != r"\label":
            row += token == "\\\\"
            formula.tokens.append(token)
        elif label := _label(source):
            formula.labels.append(label)
            formula.rows[label] = row
    if doubled:
        source.directly("$")
    source.in_math = False
    return formula
