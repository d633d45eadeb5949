"""A formula as it is printed: symbols, brackets and scripts, before any of it has a meaning."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field

from ..plain import MAX_LEVELS, BadInput
from .symbols import BRACKETS


@dataclass(slots=True)
class Node:
    r"""One of these kinds:

    number, letter   `12.5`; `x` or `\eta`
    word, text       `\mathrm{est}`; `\text{by convexity}`
    sign             an operator, a relation, punctuation, or any other command
    bracket          `text` is the opening one, and `inside` what it holds
    group            braces, which print as nothing
    command          `\frac`, `\sqrt`, an accent or a font, with `parts`
    block            an environment such as `cases`, kept as text
    """

    kind: str
    text: str
    line: int = 0
    parts: list[list[Node]] = field(default_factory=list)
    sub: list[Node] = field(default_factory=list)
    sup: list[Node] = field(default_factory=list)
    closer: str = ""
    spaced: bool = False  # after a space that prints, such as `\,`
    typed: str = ""  # the run of letters that a letter was typed in; the font of a word; the sign of a bar
    row: int = 0  # of a sign: how many row breaks come before it

    @property
    def inside(self) -> list[Node]:
        return self.parts[0]

    @property
    def bare(self) -> bool:
        return not self.sub and not self.sup

    def is_sign(self, *texts: str) -> bool:
        return self.kind == "sign" and self.text in texts

    def among(self, signs: Container[str]) -> bool:
        return self.kind == "sign" and self.text in signs

    def opens(self, *brackets: str) -> bool:
        return self.kind == "bracket" and self.text in brackets

    @property
    def ends_operand(self) -> bool:
        return self.kind != "sign" or self.text in ("!", r"\dots", r"\infty")


END = Node("sign", "")
ROUND_OR_SQUARE = ("(", "[")
GROUPING = (*ROUND_OR_SQUARE, r"\{")


def at(nodes: list[Node], index: int) -> Node:
    return nodes[index] if 0 <= index < len(nodes) else END


def is_only(nodes: list[Node], sign: str) -> bool:
    return len(nodes) == 1 and nodes[0].is_sign(sign) and nodes[0].bare


def walk(nodes: list[Node]) -> Iterator[Node]:
    pending = nodes[::-1]
    while pending:
        yield (node := pending.pop())
        for children in (node.sup, node.sub, *node.parts[::-1]):
            pending += children[::-1]


def split(nodes: list[Node], is_divider: Callable[[Node], bool]) -> tuple[list[list[Node]], list[Node]]:
    """The stretches between dividers, and the dividers."""
    stretches: list[list[Node]] = [[]]
    dividers = []
    for node in nodes:
        if is_divider(node):
            dividers.append(node)
            stretches.append([])
        else:
            stretches[-1].append(node)
    return stretches, dividers


def without_gaps(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if not node.is_sign("&", "\\\\", r"\quad")]


def items(nodes: list[Node]) -> list[list[Node]]:
    return split(nodes, lambda node: node.is_sign(","))[0]


def summands(nodes: list[Node]) -> list[list[Node]]:
    """The terms of a sum, each with the sign before it."""
    terms: list[list[Node]] = [[]]
    for i, node in enumerate(nodes):
        if node.is_sign("+", "-") and at(nodes, i - 1).ends_operand:
            terms.append([])
        terms[-1].append(node)
    return terms


def source(nodes: list[Node]) -> str:
    """LaTeX for the nodes, the same for all ways of typing the same thing."""
    return " ".join(map(_source, nodes))


def _source(node: Node) -> str:
    parts = [source(part) for part in node.parts]
    if node.kind == "bracket":
        space = " " * node.text[-1].isalpha()
        text = f"{node.text}{space}{parts[0]}{space}{node.closer or BRACKETS[node.text]}"
    elif node.kind in ("word", "text"):
        text = rf"\{'mathrm' if node.kind == 'word' else 'text'}{{{node.text}}}"
    elif node.text == r"\sqrt" and parts[1:]:
        text = rf"\sqrt[{parts[1]}]{{{parts[0]}}}"
    else:
        text = ("" if node.kind == "group" else node.text) + "".join(f"{{{part}}}" for part in parts)
    for mark, script in (("_", node.sub), ("^", node.sup)):
        if inner := source(script):
            text += mark + (inner if len(inner) == 1 else f"{{{inner}}}")
    return text


def excerpt(nodes: list[Node]) -> str:
    text = source(nodes)
    return text if len(text) <= 80 else f"{text[:50]} ... {text[-25:]}"


def too_deep() -> BadInput:
    return BadInput(f"the formula is nested more than {MAX_LEVELS} levels deep")


def ambiguous(nodes: list[Node], *forms: str) -> BadInput:
    return BadInput(f"`{excerpt(nodes)}` is ambiguous; write " + " or ".join(f"`{form}`" for form in forms))
