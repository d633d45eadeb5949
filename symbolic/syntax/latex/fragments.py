"""Pieces of a formula that the claim language cannot express: how far each reaches, and what is known of its sign."""

from typing import NamedTuple

from .names import symbol
from .nodes import GROUPING, Node, at, is_only, items, source, split, walk
from .symbols import ACCENTS, ALL_RELATIONS, BINDERS, EXTREMA, FUNCTIONS, NOT_SCALAR, TIMES

# Names of divergences, with underscores and fonts left out.
_DIVERGENCES = frozenset(
    letter + name for letter in ("", "D", "d") for name in ("KL", "kl", "TV", "tv", "Hel", "hel", "JS")
) | {"DH", "dH", "dist"}
_SIGN_KEEPING = frozenset((r"\sum", r"\prod", r"\sup", r"\inf", *EXTREMA))
_DOUBLE_BARS = frozenset((r"\|", r"\parallel"))
_SEPARATORS = _DOUBLE_BARS | ALL_RELATIONS | {",", ";", ":", "|", r"\mid", r"\cdot"}


class Fragment(NamedTuple):
    latex: str
    nonnegative: bool = False
    at_most_one: bool = False
    free: frozenset[str] = frozenset()  # the symbols in it, unless it is a probability or an expectation


def has_separator(nodes: list[Node]) -> bool:
    """Whether a bracket holds arguments or an event, and so cannot be a factor."""
    return any(node.among(_SEPARATORS - TIMES) or node.kind == "text" for node in nodes) or is_only(nodes, r"\cdot")


def is_binder(node: Node) -> bool:
    return node.among(BINDERS) and bool(node.sub or node.text not in EXTREMA)


def _font(node: Node) -> tuple[str, str]:
    r"""`\mathbb{E}` is ("\mathbb", "E"), and a word is ("\mathrm", word)."""
    if (
        (node.kind == "group" or node.kind == "command" and node.text in ACCENTS)
        and len(node.inside) == 1
        and node.inside[0].bare
    ):
        font, text = _font(node.inside[0])
        return node.text if node.kind == "command" else font, text
    upright = node.kind == "word" or node.typed.startswith("\\")
    return r"\mathrm" if upright and node.typed != r"\mathit" else "", node.text


def average(node: Node, after: Node) -> str | None:
    """Which of E, Var and Cov the node stands for, if any."""
    font, text = _font(node)
    upright, applied = font in (r"\mathrm", r"\mathbf"), after.opens(*GROUPING)
    acts = after.kind != "sign" or after.among(FUNCTIONS) or after.among(EXTREMA)
    if text in ("E", "IE") and (font in (r"\mathbb", r"\mathbf") or upright and acts or not font and after.opens("[")):
        return "E"
    if font == r"\mathbb" and text in ("V", "Var") or upright and (text == "Var" or text == "var" and applied):
        return "Var"
    return "Cov" if text in ("Cov", "cov") and upright and applied else None


def is_chance(node: Node, after: Node) -> bool:
    """Whether the node begins a probability or an indicator."""
    font, text = _font(node)
    event = after.opens(*GROUPING) and any(part.among(ALL_RELATIONS) for part in after.inside)
    if text == "1" and font in (r"\mathbb", r"\mathbf"):
        return event or font == r"\mathbb" and (bool(node.sub) or after.opens(*GROUPING))
    if (
        text == r"\Pr"
        or text in ("Pr", "Prob")
        and font in (r"\mathrm", r"\mathbf")
        or font == r"\mathbb"
        and text == "P"
    ):
        return after.opens(*GROUPING)
    return event and text in ("P", "I", "1")


def is_divergence(head: Node, arguments: Node) -> bool:
    name = symbol(head)
    if name is None or set(name.marks) - {"bf", "bb", "cal"} or name.sup or not has_separator(arguments.inside):
        return False
    if name.head in ("chi", "H") and not name.sub and source(list(name.power)) == "2":
        return True
    between = any(node.among(_DOUBLE_BARS) for node in arguments.inside) or "| |" in source(arguments.inside)
    return name.head + name.sub in _DIVERGENCES or name.head in _DIVERGENCES or name.head in ("D", "B") and between


def is_scalar(node: Node) -> bool:
    """False for a gradient, a transpose, a derivative and the like."""
    if node.text == r"\frac":
        above, below = node.parts
        order = source(at(below, 1).sup)
        differential = (
            len(below) == 2 and source(above) == (f"d^{order}" if order else "d") and source(below[:1]) == "d"
        )
        return not (differential and below[1].kind == "letter" or at(above, 0).is_sign(r"\partial"))
    transposed = any(mark.is_sign(r"\top", r"\perp") or _font(mark) == (r"\mathrm", "T") for mark in node.sup)
    return not (transposed or node.among(NOT_SCALAR) or _font(node) == (r"\mathrm", "d"))


def is_scalar_product(nodes: list[Node]) -> bool:
    """Bold letters are vectors or matrices, and so need not commute."""
    bold = [node for node in nodes if node.text == r"\mathbf" and symbol(node) and len(_font(node)[1]) == 1]
    bold = [node for node in bold if _font(node)[1] not in "EP"]
    return len(bold) < 2 and all(source(node.sup) != "T" for node in bold) and all(map(is_scalar, nodes))


def _bound_letters(binder: Node) -> set[str]:
    r"""The `t` of `\sum_{t=1}^T`."""
    rows = binder.sub[0].inside if at(binder.sub, 0).text == r"\substack" else binder.sub
    letters = set()
    for condition in split(rows, lambda node: node.is_sign(",", "\\\\", ":"))[0]:
        sides = split(condition, lambda node: node.among(ALL_RELATIONS))[0]
        subject = sides[0] if len(sides) < 3 and any(map(symbol, walk(sides[0]))) else sum(sides[1:-1] or sides, [])
        letters |= {node.text for node in walk(subject) if node.kind == "letter"}
    return letters


def _mentions(nodes: list[Node], letters: set[str]) -> bool:
    for node in nodes:
        if is_binder(node):
            letters = letters - _bound_letters(node)
        if node.kind == "letter" and node.text in letters:
            return True
        if letters and any(_mentions(part, letters) for part in (*node.parts, node.sub, node.sup)):
            return True
    return False


def overreach(terms: list[list[Node]]) -> int | None:
    r"""The first term that runs on past a sign, as in `\sum_i a_i - b_i`, `\int f + g \,dx` and `a_1 + \dots + a_n`."""
    letters: dict[str, int] = {}
    for i, term in enumerate(terms):
        if is_only(term[-1:], r"\dots") and len(term) <= 2:
            return 0
        if letters and _mentions(term, set(letters)):
            return min(letters.values())
        for node in filter(is_binder, term):
            if node.text in (r"\int", r"\iint"):
                if not any(other.text == "d" for other in term):
                    return min([i, *letters.values()])
            else:
                letters = dict.fromkeys(_bound_letters(node), i) | letters
    return None


def is_nonnegative(nodes: list[Node]) -> bool:
    """Whether the form alone shows it."""
    index = 0
    while index < len(nodes):
        node, after = nodes[index], at(nodes, index + 1)
        if not is_scalar(node):
            return False
        applied = after.opens(*GROUPING) and (
            is_chance(node, after)
            or is_divergence(node, after)
            or node.is_sign(r"\exp")
            or average(node, after) == "Var"
        )
        transparent = node.among(TIMES | {"+", "/"}) or is_binder(node) and node.text in _SIGN_KEEPING
        if not (applied or transparent or average(node, after) == "E" or _factor_is_nonnegative(node)):
            return False
        index += 1 + applied
    return bool(nodes)


def _factor_is_nonnegative(node: Node) -> bool:
    power = source(node.sup)
    if node.kind == "sign" or node.kind == "number":
        return node.kind == "number"
    if power.isdigit() and power[-1] in "02468" or node.opens(r"\lvert", r"\lVert"):
        return True
    if node.text == r"\sqrt" or node.text == "e" and not node.sub and node.kind == "letter" and power[:1] != "(":
        return len(node.parts) < 2
    if node.opens(r"\langle"):
        return len(pair := items(node.inside)) == 2 and source(pair[0]) == source(pair[1])
    if node.opens(*GROUPING) and source(node.sub) == "+":
        return True
    nested = node.text == r"\frac" or node.kind == "group" or node.opens(*GROUPING)
    return nested and not node.sub and all(map(is_nonnegative, node.parts))
