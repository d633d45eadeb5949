"""The `% lemmacheck:` comments of a paper."""

import re
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from lemmacheck.symbolic.syntax.latex.tokens import Comment, Place

DECLARATIONS = ("given", "integer", "random", "real", "function")
KEYWORDS = (*DECLARATIONS, "uses", "links", "label", "cited", "lemma", "split", "minimize", "maximize")
_SPELLINGS = {"link": "links", "integers": "integer", "reals": "real", "functions": "function"}
_OPENING = re.compile(
    r"%*\s*(?P<opening>(?:[^\w\s%]{1,3} ?)?(?P<word>[a-zA-Z]{4,13}(?:[-_ ]?[cC][a-zA-Z]{2,6})?))"
    r"\s*(?P<colon>[:;=：]?)(?P<rest>.*)"
)
# What a directive goes on with, and prose does not.
_CLAUSE = re.compile(r"\s*(given\b.*[<>=\\]|(integer|random|real|function|uses)s? [^\s,;]+(, ?[^\s,;]+)* *(;|$))")


class Clause(NamedTuple):
    keyword: str
    text: str
    place: Place


class Directive(NamedTuple):
    place: Place
    standing: bool
    clauses: list[Clause]


def read_directive(comment: Comment, previous: Place | None = None) -> Directive | None:
    """None for any other comment. One that looks like a directive with a slip in it is an error.

    `previous` is the place of the last directive.
    """
    if previous == comment.place._replace(line=comment.place.line - 1) and _CLAUSE.match(comment.text):
        raise comment.place.error("each line of a directive begins `% lemmacheck:`")
    found = _OPENING.match(comment.text)
    if not found or not _is_our_name(found["word"].lower()):
        return None
    if found["opening"].lower() != "lemmacheck" or found["colon"] != ":":
        if found["colon"] or not _is_prose(found["rest"]):
            raise comment.place.error(f"a directive begins `% lemmacheck:`, not `% {found['opening']}{found['colon']}`")
        return None
    text = re.split(r"(?<!\\)%", found["rest"])[0]
    if text.rstrip().endswith(","):
        raise comment.place.error("the directive ends in a comma; go on in a line that begins `% lemmacheck: given`")
    standing = re.match(r"\s*standing\b:?", text)
    clauses = [_clause(part, comment.place) for part in _parts(text[standing.end() if standing else 0 :])]
    if standing and (not clauses or any(clause.keyword not in DECLARATIONS for clause in clauses)):
        raise comment.place.error(f"`standing` is followed by clauses of these kinds: {', '.join(DECLARATIONS)}")
    return Directive(comment.place, bool(standing), clauses)


@lru_cache(maxsize=4096)
def _is_our_name(word: str) -> bool:
    return bool(get_close_matches(word, ["lemmacheck"], cutoff=0.85))


def _is_prose(text: str) -> bool:
    """Whether what follows the tool's name goes on as a sentence would, and not as a clause or a formula."""
    word = re.match(r"[\s,.-]*([a-zA-Z]{2,40})\b", text)
    return word is not None and not get_close_matches(word[1].lower(), (*KEYWORDS, "standing"), cutoff=0.8)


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
    keyword, text = _SPELLINGS.get(word.lower(), word.lower()), part[len(word) :].removeprefix(":").strip()
    if keyword == "standing":
        raise place.error("`standing` comes first, as in `% lemmacheck: standing given x > 0`")
    if keyword not in KEYWORDS:
        near = get_close_matches(keyword[:40], (*KEYWORDS, "standing"), n=1)
        advice = f"did you mean `{near[0]}`?" if near else f"a clause begins with one of {', '.join(KEYWORDS)}"
        raise place.error(f"`{word or part:.40}` is not a keyword here; {advice}")
    if not text:
        raise place.error(f"nothing follows `{keyword}`")
    if keyword != "cited" and (stray := next((w for w in text.split() if w in KEYWORDS), None)):
        raise place.error(f"a semicolon is missing before `{stray}`")
    return Clause(keyword, text, place)
