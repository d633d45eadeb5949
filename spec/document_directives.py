"""The `% lemmacheck:` comments of a paper."""

from __future__ import annotations

import re
from difflib import get_close_matches
from typing import NamedTuple

from lemmacheck.symbolic.syntax.latex.tokens import Comment, Place

DECLARATIONS = ("given", "integer", "random", "real", "function")
KEYWORDS = (*DECLARATIONS, "uses", "links", "label", "cited", "lemma", "split", "minimize", "maximize")
_SPELLINGS = {"link": "links", "integers": "integer", "reals": "real", "functions": "function"}
_OPENING = re.compile(r"%*\s*(?P<word>[lL][a-zA-Z]{3,12}(?:[-_ ]?[cC][a-zA-Z]{2,6})?)\s*(?P<colon>[:;=]?)(?P<rest>.*)")
_KEYWORD_FIRST = re.compile(rf"\s*($|({'|'.join(KEYWORDS)}|standing)\b)")


class Clause(NamedTuple):
    keyword: str
    text: str
    place: Place


class Directive(NamedTuple):
    place: Place
    standing: bool
    clauses: list[Clause]


def read_directive(comment: Comment) -> Directive | None:
    """None for any other comment. One that looks like a directive with a slip in it is an error."""
    found = _OPENING.match(comment.text)
    if not found or not get_close_matches(found["word"].lower(), ["lemmacheck"], cutoff=0.85):
        return None
    if found["word"].lower() != "lemmacheck" or found["colon"] != ":":
        if found["colon"] or _KEYWORD_FIRST.match(found["rest"]):
            raise comment.place.error(f"a directive begins `% lemmacheck:`, not `% {found['word']}{found['colon']}`")
        return None
    text = re.split(r"(?<!\\)%", found["rest"])[0]
    standing = re.match(r"\s*standing\b:?", text)
    clauses = [_clause(part, comment.place) for part in _parts(text[standing.end() if standing else 0 :])]
    if standing and (not clauses or any(clause.keyword not in DECLARATIONS for clause in clauses)):
        raise comment.place.error(f"`standing` is followed by clauses of these kinds: {', '.join(DECLARATIONS)}")
    return Directive(comment.place, bool(standing), clauses)


def _parts(text: str) -> list[str]:
    r"""Split at semicolons, but not at the one in `\;` or in `f(x; \theta)`."""
    parts, start, depth = [], 0, 0
    for mark in re.finditer(r"\\[;\\]|[;(\[{)\]}]", text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if mark[0] == ";" and depth <= 0:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def _clause(part: str, place: Place) -> Clause:
    word = re.split(r"[^a-zA-Z]", part, maxsplit=1)[0]
    keyword, text = _SPELLINGS.get(word.lower(), word.lower()), part[len(word) :].strip()
    if keyword not in KEYWORDS:
        near = get_close_matches(keyword[:40], (*KEYWORDS, "standing"), n=1)
        advice = f"did you mean `{near[0]}`?" if near else f"a clause begins with one of {', '.join(KEYWORDS)}"
        raise place.error(f"`{word or part:.40}` is not a keyword here; {advice}")
    if not text:
        raise place.error(f"nothing follows `{keyword}`")
    if keyword != "cited" and (stray := next((w for w in text.split() if w in KEYWORDS), None)):
        raise place.error(f"a semicolon is missing before `{stray}`")
    return Clause(keyword, text, place)
