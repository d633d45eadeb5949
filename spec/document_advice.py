"""For a paper with no directives: which displays could be checked, and the comment that each needs."""

from __future__ import annotations

from collections.abc import Iterator
from textwrap import shorten
from typing import NamedTuple

from lemmacheck.symbolic.kernel.terms import Term, var
from lemmacheck.symbolic.syntax.latex import Reading, to_latex
from lemmacheck.symbolic.syntax.latex.expander import Expander
from lemmacheck.symbolic.syntax.latex.reading import Reader
from lemmacheck.symbolic.syntax.latex.scope import UndeclaredCall
from lemmacheck.symbolic.syntax.plain import BadInput, show

from .document_scanner import Formula

_MOST_FUNCTIONS = 12
_MOST_LISTED = 200
_HEADINGS = {
    True: "These could be checked as they are. The hypotheses are a guess:",
    False: "These also need `given` or `uses` to tie their quantities together:",
}


class Suggestion(NamedTuple):
    reading: Reading
    functions: list[str]

    @property
    def comment(self) -> str:
        """The hypotheses are a guess: the signs that the formula's logarithms, roots and quotients ask for."""
        claims = self.reading.claims
        sides = [side for claim in claims for side in (claim.goal.left, claim.goal.right)]
        signs = dict(sorted(pair for side in sides for term in side.subterms() for pair in _needed_signs(term)))
        known = {name for claim in claims for hypothesis in claim.given for name in hypothesis.variables}
        known |= self.reading.fragments.keys()
        given = [f"{to_latex(var(name))} {_SIGNS[strict]} 0" for name, strict in signs.items() if name not in known]
        random = sorted({name for claim in claims for name in claim.random} - self.reading.fragments.keys())
        clauses = {"function": self.functions, "random": [to_latex(var(name)) for name in random], "given": given}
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
            return Suggestion(reader.finish(), functions)
        except UndeclaredCall as error:
            if len(functions) >= _MOST_FUNCTIONS:
                raise
            functions.append(error.function)


def _stands_alone(reading: Reading) -> bool:
    """Whether some link could hold with nothing known of its fragments and named quantities."""
    for goal in (claim.goal for claim in reading.claims):
        one_sided = goal.left.variables ^ goal.right.variables
        if one_sided.isdisjoint({*reading.fragments, goal.left.name, goal.right.name}):
            return True
    return False


def advice(file: str, formulas: list[Formula]) -> str:
    lists: dict[str, list[str]] = {heading: [] for heading in _HEADINGS.values()}
    displays = [formula for formula in formulas if not formula.inline]
    for formula in displays:
        if sum(map(len, lists.values())) == _MOST_LISTED:
            lists[f"Only the first {_MOST_LISTED} are listed."] = [f"The next display is at {formula.place}."]
            break
        try:
            suggestion = suggest(formula)
        except BadInput:
            continue
        goals = [claim.goal for claim in suggestion.reading.claims]
        if len(goals) > 1 or goals[0].op != "==" or goals[0].left.op != "var":  # else it is a definition
            reading = shorten(", ".join(map(show, goals)), 160, placeholder=" ...")
            entry = f"{formula.place}: {reading}\n    {suggestion.comment}"
            lists[_HEADINGS[_stands_alone(suggestion.reading)]].append(entry)
    entries = [line for heading, listed in lists.items() if listed for line in (heading, *listed)]
    opening = f"{file}: no formula is marked, so nothing was checked. "
    if not entries:
        return opening + (
            f"None of its {len(displays)} displays can be read as a claim. "
            "To check a formula, or to see why it is not read, put `% lemmacheck:` on the line before it."
        )
    return "\n".join([opening + "Put a comment on the line before a display.", *entries])
