r"""Names for variables: `\hat\theta_t^*` is theta_hat_star_t. Two different symbols never share a name."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from ..plain import CALLS, CONSTANTS, BadInput
from .nodes import Node, ambiguous, at, excerpt, items, source
from .symbols import ACCENTS, EXTREMA, GREEK

_MARKS = {"*": "star", r"\prime": "prime", r"\dagger": "dagger", r"\circ": "circ", r"\sharp": "sharp"}
_SPOKEN = {**_MARKS, "+": "plus", "-": "minus", r"\lVert": "norm", r"\langle": "inner", r"\infty": "inf"}
_SILENT = re.compile(r"\\(math[a-z]+|text|[lr]vert|rVert|rangle|begin|end|frac|cdot|mid|parallel|in|sim)(?![a-z])")
_PIECE = re.compile(r"\\[a-zA-Z]+|[^\W_]+|[-+*]")
_WORDS = re.compile(
    r"log|exp|sqrt|min|max|sin|cos|tan|sum|^ln|^abs$|^inf$|^sup$|^(Reg|Var|Err|err|eps|opt|lam|gap|reg|and|or|for|all|if)$|^[A-Z][a-z]{3}"
)
_LONGEST_FRAGMENT_NAME = 5  # words


class Symbol(NamedTuple):
    """A letter or a word with all that belongs to its name, and the power that it is raised to."""

    head: str
    marks: tuple[str, ...] = ()
    sub: str = ""
    sup: str = ""
    power: tuple[Node, ...] = ()

    @property
    def plain(self) -> bool:
        return not (self.marks or self.sub or self.sup)


def symbol(node: Node) -> Symbol | None:
    if node.kind in ("letter", "word"):
        inner: Symbol | None = Symbol(node.text.lstrip("\\"))
    elif (node.text in ACCENTS or node.kind == "group") and node.parts and len(node.inside) == 1:
        inner = symbol(node.inside[0])
    else:
        return None
    if inner is None or inner.power or inner.sub and node.sub:
        return None
    marks, script = [*inner.marks, *filter(None, [ACCENTS.get(node.text)])], list(node.sup)
    while at(script, 0).among(_MARKS) and script[0].bare:
        marks.append(_MARKS[script.pop(0).text])
    sup = inner.sup
    if script and _is_label(node, script):
        sup, script = sup + _spelling(script), []
    return Symbol(inner.head, tuple(marks), inner.sub or _spelling(node.sub), sup, tuple(script))


def unpowered(node: Node) -> Node:
    name = symbol(node)
    kept = node.sup[: len(node.sup) - len(name.power)] if name else []
    return replace(node, sup=kept)


def _is_label(node: Node, script: list[Node]) -> bool:
    """Whether a superscript such as `(t)` or `+` is part of a name, and not an exponent."""
    first = script[0]
    if node.text == "e" and not node.sub and not (len(script) == 1 and first.opens("(") and len(first.inside) == 1):
        return False
    worded = first.kind in ("word", "text") and first.typed != r"\mathit"
    indexed = first.opens("[", r"\langle") and _is_index(first.inside)
    if len(script) == 1 and (first.is_sign("+", "-", *EXTREMA) or worded or indexed):
        return first.bare
    base = excerpt([Node(node.kind, node.text, parts=node.parts, sub=node.sub)])
    if len(script) > 2 and first.typed.isupper() and source(script) == " ".join(first.typed):
        forms = rf"{base}^{{\mathrm{{{first.typed:.40}}}}}", f"{base}^{{{excerpt(script)}}}"
        raise BadInput(f"`{base}^{{{first.typed:.40}}}` is ambiguous; write `{forms[0]}`, or `{forms[1]}` for a power")
    if not first.opens("(") or not first.bare or len(script) > 1 and script[1].kind != "number":
        return False
    if len(script) == 1 and all(map(_is_index, items(first.inside))):
        return True
    raise ambiguous([node], f"{base}^{{{excerpt(first.inside)}}}", f"({base}^{{(i)}})^{{2}}")


def _is_index(nodes: list[Node]) -> bool:
    if len(nodes) == 3:
        return symbol(nodes[0]) is not None and nodes[1].is_sign("+", "-") and nodes[2].kind in ("number", "letter")
    return len(nodes) == 1 and (nodes[0].kind == "number" or symbol(nodes[0]) is not None)


def _spelling(script: list[Node]) -> str:
    r"""The same for `_{\mathrm{max}}`, `_{\max}` and `_{max}`."""
    text = re.sub(r"\\(?:mathrm|text)\{([^{}]*)\}|\\(min|max)\b", lambda match: match[1] or match[2], source(script))
    return re.sub(r"(\\[a-zA-Z]+ )| ", r"\1", text)


def _words(latex: str) -> list[str]:
    pieces = _PIECE.findall(_SILENT.sub(" ", latex))
    words = (_SPOKEN.get(piece, piece.lstrip("\\")) for piece in pieces)
    return [word for word in words if f"_{word}".isidentifier()]


def is_typed_word(run: str) -> bool:
    """Whether letters such as `log` or `Regret` are more likely a word than a product."""
    if run in GREEK or _WORDS.search(run):
        return True
    vowels = re.search("[aeiou]", run[1:])
    return len(run) > 3 and run.islower() and bool(vowels) and run != "".join(sorted(run))


class Names:
    """The names that one document has given out."""

    def __init__(self) -> None:
        self.known: dict[object, str] = {}
        self.taken: set[str] = set()
        self.clashes: Counter[str] = Counter()

    def of_symbol(self, name: Symbol) -> str:
        raised = ["sup", *_words(name.sup)] if name.sup else []
        wanted = "_".join([name.head, *name.marks, *_words(name.sub), *raised])
        return self._give(name[:4], wanted + "_" * (wanted == name.head and not name.plain))

    def of_fragment(self, latex: str) -> str:
        words = _words(re.sub(r"(\\sum|\\prod|\\int)_\{[^{}]*\}(\^(\{[^{}]*\}|\w))?", r"\1", latex[:300]))
        words = [word[:12] for word in words if word not in ("plus", "minus")][:_LONGEST_FRAGMENT_NAME]
        wanted = "_".join(words if len(words) > 1 else [*words, "term"])
        return self._give(latex, wanted if wanted.isidentifier() else f"term_{wanted}")

    def _give(self, key: object, wanted: str) -> str:
        if key not in self.known:
            name = wanted
            while name in self.taken or name in CALLS | CONSTANTS:
                self.clashes[wanted] += 1
                name = f"{wanted}_v{self.clashes[wanted] + 1}"
            self.known[key] = name
            self.taken.add(name)
        return self.known[key]
