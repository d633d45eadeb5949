"""For a paper with no directives: which displays could be checked, and the comment that each needs."""

from collections.abc import Iterator
from textwrap import shorten
from typing import NamedTuple

from lemmacheck.symbolic.kernel.claims import Claim
from lemmacheck.symbolic.kernel.terms import Term
from lemmacheck.symbolic.syntax.latex import Reading
from lemmacheck.symbolic.syntax.latex.expander import Expander
from lemmacheck.symbolic.syntax.latex.reading import Reader
from lemmacheck.symbolic.syntax.latex.scope import UndeclaredCall
from lemmacheck.symbolic.syntax.plain import BadInput, show

from .document_scanner import Formula

_MOST_FUNCTIONS = 12
_MOST_LISTED = 200
MOST_DISPLAYS = 2000  # that are looked at
_HEADINGS = {
    True: "These could be checked. The hypotheses are a guess, so add those that the text states:",
    False: "These also need `given` or `uses` to tie their quantities together:",
}


class Suggestion(NamedTuple):
    reading: Reading
    functions: list[str]
    spellings: dict[str, str]

    @property
    def free_links(self) -> dict[int, Claim]:
        """The links, by number, that could hold with nothing known of their fragments and named quantities."""
        links = {}
        for number, claim in enumerate(self.reading.claims, 1):
            left, right = claim.goal.left, claim.goal.right
            if (left.variables ^ right.variables).isdisjoint({*self.reading.fragments, left.name, right.name}):
                links[number] = claim
        return links

    @property
    def claims(self) -> list[Claim]:
        return list(self.free_links.values()) or self.reading.claims

    @property
    def comment(self) -> str:
        """The hypotheses are a guess: the signs that the formula's logarithms, roots and quotients ask for."""
        claims, names = self.claims, self.spellings
        sides = [side for claim in claims for side in (claim.goal.left, claim.goal.right)]
        signs = dict(sorted(pair for side in sides for term in side.subterms() for pair in _needed_signs(term)))
        unknown = names.keys() - {name for claim in claims for known in claim.given for name in known.variables}
        clauses = {
            "links": list(map(str, self.free_links)) if len(claims) < len(self.reading.claims) else [],
            "function": self.functions,
            "random": [names[name] for name in sorted(names.keys() & {x for claim in claims for x in claim.random})],
            "given": [f"{names[name]} {_SIGNS[strict]} 0" for name, strict in signs.items() if name in unknown],
        }
        text = "; ".join(f"{keyword} {', '.join(parts)}" for keyword, parts in clauses.items() if parts)
        return f"% lemmacheck: {text}".rstrip()


_SIGNS = {True: ">", False: r"\ge"}


def _needed_signs(term: Term) -> Iterator[tuple[str, bool]]:
    pending = [term.args[-1]] if term.op in ("log", "sqrt", "div") else []
    for part in pending:
        if part.op == "var":
            yield part.name, term.op != "sqrt"
        elif part.op in ("mul", "div", "pow", "sqrt"):
            pending += part.args[:1] if part.op == "pow" else part.args


def suggest(formula: Formula) -> Suggestion:
    """Read the formula, taking each letter before a bracket for a function where nothing says otherwise."""
    functions: list[str] = []
    while True:
        reader = Reader(Expander().expand)
        try:
            reader.scope.functions.update(name for function in functions for name in reader.names(function))
            reader.formula(formula.tokens)
            return Suggestion(reader.finish(), functions, reader.scope.spellings)
        except UndeclaredCall as error:
            if len(functions) >= _MOST_FUNCTIONS:
                raise
            functions.append(error.function)


def advice(file: str, displays: list[Formula]) -> str:
    lists: dict[str, list[str]] = {heading: [] for heading in _HEADINGS.values()}
    for count, formula in enumerate(displays):
        if sum(map(len, lists.values())) == _MOST_LISTED or count == MOST_DISPLAYS:
            lists[f"Only the first {count} displays were looked at."] = [f"The next display is at {formula.place}."]
            break
        try:
            suggestion = suggest(formula)
        except BadInput:
            continue
        goals = [claim.goal for claim in suggestion.claims]
        if len(goals) > 1 or goals[0].op != "==" or goals[0].left.op != "var":  # else it is a definition
            reading = shorten(", ".join(map(show, goals)), 160, placeholder=" ...")
            entry = f"{formula.place}: {reading}\n    {suggestion.comment}"
            lists[_HEADINGS[bool(suggestion.free_links)]].append(entry)
    entries = [line for heading, listed in lists.items() if listed for line in (heading, *listed)]
    opening = f"{file}: no formula is marked, so nothing was checked. "
    if not entries:
        return opening + (
            "It has no display that can be read as a claim. "
            "To check a formula, or to see why it is not read, put `% lemmacheck:` on the line before it."
        )
    return "\n".join([opening + "Put a comment on the line before a display.", *entries])
