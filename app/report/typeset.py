"""Typesets a safe subset of LaTeX mathematics, as MathML and as LaTeX again.

Terms are printed by `to_latex`, so brackets and names are decided in one place. Whatever else reaches a report as
LaTeX passes through here too, and is shown as text unless all of it is in the subset.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from html import escape
from itertools import pairwise, product
from typing import NamedTuple

from lemmacheck.symbolic.syntax.latex.symbols import GREEK, SIZES, SYNONYMS, commands

LONG = 90  # characters of LaTeX: a line may break inside a pair of brackets that holds more
SHORT = 26  # and no line breaks inside a formula or a bracket that holds fewer
DEEPEST = 40  # TeX allows 255 open groups, and a level may take several


def _table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


LETTERS = {"\\" + name: letter for name, letter in GREEK.items()}
SIGNS = {
    "relation": _table(
        r"= = \lt < \gt > \le ≤ \ge ≥ \ne ≠ \lesssim ≲ \gtrsim ≳ \approx ≈ \asymp ≍ \sim ∼ \to → \in ∈ \notin ∉ "
        r"\subset ⊂ \subseteq ⊆ \mid ∣ \parallel ∥ : : \mapsto ↦ \propto ∝ \Rightarrow ⇒ \equiv ≡"
    ),
    "binary": _table(
        r"+ + - − \pm ± \cdot ⋅ \times × \ast ∗ \star ⋆ \circ ∘ \wedge ∧ \vee ∨ \cup ∪ \cap ∩ \setminus ∖ \otimes ⊗"
    ),
    "open": _table(r"( ( [ [ \lbrace { \lvert | \lVert ‖ \lfloor ⌊ \lceil ⌈ \langle ⟨"),
    "close": _table(r") ) ] ] \rbrace } \rvert | \rVert ‖ \rfloor ⌋ \rceil ⌉ \rangle ⟩ ! !"),
    "comma": _table(", , ; ;"),
    "large": _table(r"\sum ∑ \prod ∏ \int ∫"),
    "bar": _table(r"\vert | \Vert ‖ / / . ."),
    "plain": _table(r"\infty ∞ \partial ∂ \nabla ∇ \top ⊤ \prime ′ \dots … \forall ∀ \dagger †"),
}
KINDS = {token: kind for kind, table in SIGNS.items() for token in table}
GLYPHS = {token: glyph for table in SIGNS.values() for token, glyph in table.items()}
DELIMITERS = {*SIGNS["open"], *SIGNS["close"], r"\vert", r"\Vert", "."} - {"!"}
LIMITS = commands("lim liminf limsup min max sup inf Pr sum prod")
FUNCTIONS = commands("exp log sin cos tan sinh cosh tanh coth arctan arcsin arccos det dim arg")
ACCENTS = _table(r"\hat ˆ \tilde ˜ \bar ¯ \check ˇ \dot ˙ \ddot ¨ \breve ˘ \vec →")
ALPHABETS = {
    r"\mathbb": "DOUBLE-STRUCK",
    r"\mathcal": "SCRIPT",
    r"\mathfrak": "FRAKTUR",
    r"\mathbf": "BOLD",
    r"\mathit": "ITALIC",
}
LEANING = frozenset("CFHIJKMNPSTUVWXYZfτν")  # browsers leave no room for their overhang
WORDS = (r"\mathrm", r"\operatorname", r"\text")
SPACES = {r"\thinspace": 0.17, r"\quad": 1.0}
# Markdown gives a meaning to these characters even inside a formula, so they are spelled out.
RESPELLED = {
    **{spelling: usual for spelling, usual in SYNONYMS.items() if spelling not in KINDS},
    **_table(r"< \lt > \gt | \vert \| \Vert \{ \lbrace \} \rbrace * \ast \rightarrow \to \mathscr \mathcal"),
    **_table(r"\mathcal \mathcal \leq \le \geq \ge"),
    **dict.fromkeys((r"\,", r"\:", r"\;", "\\ ", "~"), r"\thinspace"),
    **{letter: command for command, letter in LETTERS.items()},
    **{command: command for command in LETTERS},
}
OPERANDS = ("plain", "word", "close", "fence")
# Without a space, the product of H and KL would read as one name.
WORD_SPACED = {("plain", "word"), ("word", "plain"), ("word", "word")}
THIN_SPACED = {*WORD_SPACED, *product(OPERANDS, ["function"]), *product(["function"], ["plain", "word", "function"])}
IGNORED = {r"\!", r"\limits", r"\displaystyle", *SIZES} - {r"\left", r"\right"}


class Unsupported(Exception):
    """The formula goes outside the subset."""


class Piece(NamedTuple):
    latex: str
    mathml: str
    kind: str = "plain"  # as in SIGNS, or "function", "word", "fence" or "space"
    parts: tuple[Piece, ...] = ()  # the same in smaller pieces, between which a line may break


def typeset(latex: str) -> list[Piece]:
    """The formula in runs, each of which may start a line. Raises Unsupported."""
    runs: list[list[Piece]] = []
    depth = width = 0
    for piece in _flattened(_Reader(latex).row(end="")):
        may_break = not runs or piece.kind in ("relation", "binary") or runs[-1][-1].kind == "comma"
        if may_break and (depth <= 0 or width > SHORT):
            runs.append([])
            width = 0
        runs[-1].append(piece)
        width += len(piece.latex)
        depth += (piece.latex in SIGNS["open"]) - piece.latex.startswith((")", "]", r"\rbrace", r"\rvert"))
    if not runs:
        raise Unsupported("it is empty")
    whole = _joined([piece for run in runs for piece in run])
    return [whole] if len(whole.latex) <= SHORT else [*map(_joined, runs)]


def _flattened(pieces: Sequence[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        yield from _flattened(piece.parts) if piece.parts else [piece]


def _joined(pieces: Sequence[Piece]) -> Piece:
    latex, mathml = [piece.latex for piece in pieces[:1]], [piece.mathml for piece in pieces[:1]]
    for before, piece in pairwise(pieces):
        kinds = before.kind, piece.kind
        tight = before.kind == "open" or piece.kind in ("close", "comma") or kinds == ("function", "open")
        gap = not tight or before.latex[-1].isalpha() and piece.latex[0].isalpha()
        latex += [r" \thinspace " if kinds in WORD_SPACED else " " * gap, piece.latex]
        mathml += ['<mspace width="0.17em"/>'] * (kinds in THIN_SPACED) + [piece.mathml]
    return Piece("".join(latex), mathml[0] if len(mathml) == 1 else f"<mrow>{''.join(mathml)}</mrow>")


def _braced(latex: str) -> str:
    return latex if len(latex) == 1 and latex.isalnum() else f"{{{latex}}}"


def _operator(glyph: str, left: float = 0, right: float = 0, more: str = ' stretchy="false"') -> str:
    return f'<mo lspace="{left:g}em" rspace="{right:g}em"{more}>{escape(glyph)}</mo>'


def _identifier(text: str, upright: bool = False) -> str:
    if len(text) == 1 and upright:
        return f'<mi mathvariant="normal">{text}</mi>'
    return f'<mi class="leans">{text}</mi>' if text in LEANING else f"<mi>{text}</mi>"


def _styled(letter: str, style: str) -> str:
    """Some letters of the mathematical alphabets, such as the reals' R, are elsewhere in Unicode."""
    case = "CAPITAL" if letter.isupper() else "SMALL"
    name = unicodedata.name(letter) if letter.isdigit() else f"{case} {letter.upper()}"
    for candidate in (f"MATHEMATICAL {style} {name}", f"{style} {name}", f"BLACK-LETTER {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return {"h": "ℎ"}.get(letter, letter)


class _Reader:
    def __init__(self, latex: str) -> None:
        tokens = re.findall(r"\\[a-zA-Z]+|\\?.", latex, re.DOTALL)
        self.tokens = [token for token in reversed(tokens) if token not in IGNORED]
        self.depth = self.scripts = 0

    def peek(self) -> str:
        while self.tokens and self.tokens[-1].isspace():
            self.tokens.pop()
        return RESPELLED.get(self.tokens[-1], self.tokens[-1]) if self.tokens else ""

    def take(self) -> str:
        if not (token := self.peek()):
            raise Unsupported("it ends too soon")
        self.tokens.pop()
        return token

    def row(self, end: str) -> list[Piece]:
        pieces: list[Piece] = []
        while self.peek() != end:
            follows_operand = bool(pieces) and pieces[-1].kind in (*OPERANDS, "bar")
            pieces.append(self.scripted(self.atom(follows_operand, whole_number=True)))
        return pieces

    def group(self, end: str) -> list[Piece]:
        pieces = self.row(end)
        self.take()
        return pieces

    def argument(self) -> Piece:
        if self.peek() != "{":
            return self.atom()
        self.take()
        return self.nested("}")

    def nested(self, end: str) -> Piece:
        self.depth += 1
        pieces = self.group(end)
        self.depth -= 1
        return _joined(pieces)

    def scripted(self, base: Piece) -> Piece:
        scripts: dict[str, Piece] = {}
        self.scripts += 1
        while self.peek() in ("_", "^", "'"):
            mark = self.take()
            if mark.replace("'", "^") in scripts:
                raise Unsupported("it has a double script")
            primes = 1
            while mark == "'" and self.peek() == "'":
                primes += len(self.take())
            prime = Piece(r"\prime" * primes, _operator("′" * primes))
            scripts[mark.replace("'", "^")] = prime if mark == "'" else self.argument()
        self.scripts -= 1
        if not scripts:
            return base
        marks = sorted(scripts, reverse=True)
        names = ("under", "over") if base.latex in LIMITS else ("sub", "sup")
        tag = "m" + "".join(names[mark == "^"] for mark in marks)
        latex = base.latex + "".join(mark + _braced(scripts[mark].latex) for mark in marks)
        mathml = f"<{tag}>{base.mathml}{''.join(scripts[mark].mathml for mark in marks)}</{tag}>"
        return Piece(latex, mathml, base.kind)

    def atom(self, follows_operand: bool = False, whole_number: bool = False) -> Piece:
        if self.depth > DEEPEST:
            raise Unsupported("it is nested too deeply")
        token = self.take()
        if token.isascii() and token.isdigit():
            while whole_number and self.tokens and re.fullmatch("[0-9.]", self.tokens[-1]):
                token += self.tokens.pop()
            return Piece(token, f"<mn>{token}</mn>")
        if token in LETTERS:
            return Piece(token, _identifier(LETTERS[token], upright=LETTERS[token].isupper()))
        if token.isascii() and token.isalpha():
            return Piece(token, _identifier(token))
        if token in KINDS:
            return self.sign(token, follows_operand)
        if token in LIMITS:
            return Piece(token, _operator(token[1:], more=' movablelimits="true"'), "function")
        if token in FUNCTIONS:
            return Piece(token, _identifier(token[1:]), "function")
        if token in SPACES:
            return Piece(token, f'<mspace width="{SPACES[token]}em"/>', "space")
        self.depth += 1
        piece = self.compound(token)
        self.depth -= 1
        return piece

    def sign(self, token: str, follows_operand: bool) -> Piece:
        kind, glyph = KINDS[token], GLYPHS[token]
        if kind == "large":
            return Piece(token, _operator(glyph, 0.1, 0.17, more=""), "large")
        if kind == "binary" and not follows_operand:
            kind = "open"
        gaps = {"relation": (0.28, 0.28), "binary": (0.22, 0.22), "comma": (0, 0.17)}
        latex = {r"\lt": "<", r"\gt": ">"}.get(token, token)
        return Piece(latex, _operator(glyph, *(() if self.scripts else gaps.get(kind, ()))), kind)

    def compound(self, token: str) -> Piece:
        if token == "{":
            inner = _joined(self.group("}"))
            return Piece(f"{{{inner.latex}}}", inner.mathml)
        if token == r"\left":
            return self.fenced()
        if token in (r"\frac", r"\binom"):
            top, bottom = self.argument(), self.argument()
            latex, both = f"{token}{{{top.latex}}}{{{bottom.latex}}}", top.mathml + bottom.mathml
            if token == r"\frac":
                return Piece(latex, f"<mfrac>{both}</mfrac>")
            return Piece(latex, f'<mrow><mo>(</mo><mfrac linethickness="0">{both}</mfrac><mo>)</mo></mrow>')
        if token == r"\sqrt":
            index = self.take() and self.nested("]") if self.peek() == "[" else None
            inner = self.argument()
            if index:
                return Piece(
                    rf"\sqrt[{{{index.latex}}}]{{{inner.latex}}}", f"<mroot>{inner.mathml}{index.mathml}</mroot>"
                )
            return Piece(rf"\sqrt{{{inner.latex}}}", f"<msqrt>{inner.mathml}</msqrt>")
        if token in ACCENTS:
            inner = self.argument()
            mathml = f'<mover accent="true">{inner.mathml}{_operator(ACCENTS[token])}</mover>'
            return Piece(f"{token}{{{inner.latex}}}", mathml)
        if token in ALPHABETS or token in WORDS:
            return self.word(token)
        raise Unsupported(f"{token} is not known")

    def fenced(self) -> Piece:
        left, inner, right = self.take(), self.group(r"\right"), self.take()
        if not {left, right} <= DELIMITERS:
            raise Unsupported("a bracket is not known")

        def bracket(token: str, size: str, kind: str, more: str = "") -> Piece:
            more = f' stretchy="true" symmetric="true"{more}'
            return Piece(size + token, "" if token == "." else _operator(GLYPHS[token], more=more), kind)

        whole = _joined([bracket(left, r"\left", "open"), *inner, bracket(right, r"\right", "close")])
        tall = ' minsize="2.2em" maxsize="2.2em"'
        parts = (bracket(left, r"\biggl", "open", tall), *inner, bracket(right, r"\biggr", "close", tall))
        breaks = len(whole.latex) > LONG and any(piece.kind in ("binary", "comma") for piece in inner)
        return Piece(whole.latex, whole.mathml, "fence", parts if breaks else ())

    def word(self, command: str) -> Piece:
        text = self.take()
        if text == "{":
            text = ""
            while self.tokens and self.tokens[-1] != "}":
                text += self.tokens.pop()
            self.take()
        if command == r"\mathit" and text.strip() in LETTERS:
            return _Reader(text).atom()
        if command == r"\mathit" and len(text) > 1:  # in italics, a word reads as a product
            command = r"\mathrm"
        if not re.fullmatch(r"([A-Za-z0-9 ,.-]|\\_)+", text):
            raise Unsupported("a word holds more than letters")
        plain = text.replace(r"\_", "_")
        if command == r"\text":
            return Piece(rf"\text{{{text}}}", f"<mtext>{plain.replace(' ', '&#160;')}</mtext>")
        plain, kind = plain.replace(" ", ""), "word" if len(plain) > 1 else "plain"
        if command == r"\operatorname":  # which GitHub does not typeset
            return Piece(rf"\mathop{{\mathrm{{{text}}}}}\nolimits", _identifier(plain, upright=True), "function")
        if command in ALPHABETS:
            plain = "".join(_styled(c, ALPHABETS[command]) if c.isalnum() else c for c in plain)
        return Piece(f"{command}{{{text}}}", _identifier(plain, upright=command == r"\mathrm"), kind)
