"""Writes terms as LaTeX, so that reading it gives the same term."""

import re
from functools import lru_cache

from ...kernel.claims import Relation
from ...kernel.terms import Term
from ..plain import BadInput, show
from ..printing import ATOM, POWER, PRODUCT, SIGNED, SUM, with_signs
from .expressions import is_centred, read_expression
from .layout import read_nodes
from .scope import Scope
from .symbols import ACCENTS, FUNCTIONS, GREEK, LANDAU, RELATIONS
from .tokens import Place, tokenize

_BINDING = {"add": SUM, "neg": SIGNED, "mul": PRODUCT}
_RELATIONS = {op: command for command, op in RELATIONS.items()}
_FUNCTIONS = {op: command for command, op in FUNCTIONS.items()}
_ACCENTS = {mark: command for command, mark in ACCENTS.items() if mark not in ("scr", "bf")}
_MOST_ACCENTS = 4  # any more are written in the subscript
_RAISED = {"star": "*", "prime": r"\prime", "dagger": r"\dagger"}
_COMMANDS = {letter: "\\" + name + " " for name, letter in GREEK.items()} | {"_": r"\_"}
_FENCES = {"abs": (r"\lvert ", r"\rvert"), "floor": (r"\lfloor ", r"\rfloor"), "ceil": (r"\lceil ", r"\rceil")}
_TALL = re.compile(r"\\(frac|binom|left)|\^\{[^{}]*\^")


def to_latex(subject: Term | Relation) -> str:
    """Text for math mode, which needs amsmath and amssymb."""
    if isinstance(subject, Relation):
        return f"{to_latex(subject.left)} {_RELATIONS[subject.op]} {to_latex(subject.right)}"
    return _print(subject, SUM)


def _fenced(text: str, left: str = "(", right: str = ")") -> str:
    if _TALL.search(text):
        return rf"\left{left}{text}\right{right}"
    return left + text + right


def _print(term: Term, context: int) -> str:
    """Bracket the term if it binds more loosely than its context."""
    op, args = term.op, term.args
    binding = _BINDING.get(op, ATOM if not args or op in (*_FENCES, "E", "Var", "binomial") else POWER)
    if op in ("add", "neg"):
        text = with_signs(term, _print)
    elif op == "mul":
        factors = [_print(arg, POWER) for arg in args]
        text = factors[0] + "".join(_times(a, b) + b for a, b in zip(factors, factors[1:], strict=False))
    elif op == "pow":
        text = _power(args[0], _print(args[1], SUM))
    elif op == "factorial":
        text = _print(args[0], ATOM) + "!"
    else:
        text = _applied(term, [_print(arg, SUM) for arg in args])
    return _fenced(text) if binding < context else text


def _power(base: Term, exponent: str) -> str:
    text = _print(base, ATOM)
    # After a name, these would be read as part of it.
    label = exponent.startswith(("(", r"\left(")) or exponent == r"\pi"
    if base.op == "e" or is_centred(base) or base.op in ("var", "pi") and (label or "^" in text):
        text = f"({text})"
    return f"{text}^{{{exponent}}}"


def _times(left: str, right: str) -> str:
    if right[0].isdigit() or left.endswith("^{T}") or left[-1].isdigit() and right.startswith(r"\frac"):
        return r" \cdot "
    if not right.startswith(("(", r"\left(")) or left[-1] in ")]!" or left[-1].isdigit():
        return " "
    return r" \cdot " if re.search(rf"(?<![a-z])({'|'.join(LANDAU)})(?![a-z])", left) else r" \, "


def _applied(term: Term, args: list[str]) -> str:
    op = term.op
    if op == "num":
        return re.sub(r"\((\d+)/(\d+)\)", r"(\\frac{\1}{\2})", show(term))
    if not args:
        return _name(term.name) if op == "var" else "e" if op == "e" else r"\pi"
    if op == "div" or op == "binomial":
        above = "(d)" if args[0] == "d" and args[1].startswith("d ") else args[0]  # not a derivative
        return rf"\{'frac' if op == 'div' else 'binom'}{{{above}}}{{{args[1]}}}"
    if op == "sqrt":
        return rf"\sqrt{{{args[0]}}}"
    if op in _FENCES:
        return _fenced(args[0], *_FENCES[op])
    if op in ("min", "max"):
        return f"\\{op}" + _fenced(", ".join(args), r"\{", r"\}")
    if op in ("E", "Var"):
        return (r"\mathbb{E}" if op == "E" else r"\operatorname{Var}") + _fenced(args[0], "[", "]")
    if op == "exp" and len(args[0]) < 24 and not re.search(r"\\frac|[(^]", args[0]):
        return f"e^{{{args[0]}}}"
    return _FUNCTIONS[op] + _fenced(args[0])


@lru_cache(maxsize=4096)
def _name(name: str) -> str:
    r"""theta_hat_t is `\hat{\theta}_{t}`. A name that would not be read back is spelled out."""
    head, *rest = name.split("_")
    # An upright word might be taken for a function, a label or prose.
    text, raised = _part(head).replace(r"\mathrm", r"\mathit"), ""
    capital = len(head) == 1 and head.isupper()  # these fonts have no other letters
    for _ in range(_MOST_ACCENTS):
        if rest and rest[0] in _ACCENTS and (capital or rest[0] not in ("cal", "bb")):
            text = f"{_ACCENTS[rest.pop(0)]}{{{text}}}"
    while rest and rest[0] in _RAISED:
        raised += _RAISED[rest.pop(0)]
    if "sup" in rest:
        rest, raised = rest[: rest.index("sup")], f"{raised}({_script(rest[rest.index('sup') + 1 :])})"
    text += f"_{{{_script(rest)}}}" * bool(rest) + f"^{{{raised}}}" * bool(raised)
    try:
        # With a bracket after it, so that a name such as `Pr` or `E_bb` is not taken for an operator.
        probe = rf"{text} \cdot {text} {_times(text, '(')} (1 + 1)"
        read = read_expression(read_nodes(list(tokenize(probe, Place("", 1)))), Scope())
        if read.op == "mul" and read.args[:2] == (Term("var", name=name),) * 2 and name.isascii():
            return text
    except BadInput:
        pass
    return rf"\mathit{{{''.join(_COMMANDS.get(letter, letter) for letter in name)}}}"


def _part(word: str) -> str:
    return "\\" + word if word in GREEK else word if len(word) <= 1 or word.isdigit() else rf"\mathrm{{{word}}}"


def _script(words: list[str]) -> str:
    text = ",".join({"plus": "+", "minus": "-"}.get(word) or _part(word) for word in words)
    return re.sub(r",?([-+]),?", r"\1", text)
