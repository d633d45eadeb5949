"""Turns the expanded tokens of a formula into nodes, and drops what is only layout."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..plain import CALLS, MAX_CHARACTERS, MAX_LEVELS, BadInput
from . import symbols
from .bars import pair_bars
from .nodes import ROUND_OR_SQUARE, Node, excerpt, source, split, too_deep, without_gaps
from .symbols import ALL_RELATIONS, BRACKETS, GREEK, SYNONYMS
from .tokens import Break, is_command

_CLOSERS = frozenset(("}", "", *BRACKETS.values()))
_OPERATOR_NAMES = frozenset((*symbols.FUNCTIONS, *symbols.BINDERS, r"\ln"))
_TWO_SIGNS = {"<=": r"\le", ">=": r"\ge", "==": "=", ":=": r"\coloneqq", "=:": r"\coloneqq", r"\not=": r"\ne"}
_DIRECTED_BARS = {"|": "vert", r"\|": "Vert"}
_MATH_SHIFTS = frozenset(("$", r"\(", r"\)", r"\[", r"\]"))
_BLANKS = symbols.SPACES | {r"\quad", "{", "}"}
_FORMULA_END = re.compile(r"$|\$|\\\]|\\end\{")
_DEFINING = ("def", "Delta", "triangle")
# Over a relation, these make it one between distributions. A tag has brackets: `(d)`.
_IN_LAW = ("d", "D", "L", "law", "dist", "st", "cx", "icx", "lr")
_DIGITS = frozenset("0123456789")
_POINTS = {"pt": 1, "mu": 0.55, "mm": 2.85, "cm": 28.5, "in": 72, "em": 10, "ex": 4.3}
_DIMENSION = re.compile(rf"^ *(-?[0-9]*\.?[0-9]+) *({'|'.join(_POINTS)}) ?")
_GAP = 8  # points; a wider space separates formulas
# Operators whose first letter is often set in a font of its own, as in `\mathbb{V}\mathrm{ar}`.
_INITIALLED = re.compile(r"\\math(?:bb|bf)\{([VC])\}(?:\\(?:mathrm|text|operatorname)\{(ar|ov)\}|(ar|ov))")
_LENGTH = re.compile(r"\[-?[0-9.]*(pt|mm|cm|em|ex|in|\\jot|\\[a-z]*skip[a-z]*)\]")
# Typed without a backslash, these are still functions when a bracket follows.
_BARE_FUNCTIONS = frozenset((*CALLS, "ln", "KL", "TV", "Var", "Cov", "Pr"))


class _Atom(NamedTuple):
    text: str
    line: int
    touching: bool  # no white space was typed before it
    run: str  # the run of letters that it is in
    row: int


def _atoms(tokens: list[str], line: int) -> Iterator[_Atom]:
    touching, row = False, 0
    for before, token in pairwise(["", *tokens]):
        line = token.place.line if type(token) is Break else line
        row += token == "\\\\"
        if before in symbols.KERNS:
            token = _DIMENSION.sub("", token, count=1)
        for piece in [token] if is_command(token) else re.findall(r"[a-zA-Z]+|\s+|.", token):
            if piece.isspace():
                touching = False
                continue
            letters = piece.isascii() and piece.isalpha()
            for text in piece if letters else [SYNONYMS.get(piece, piece)]:
                yield _Atom(text, line, touching, piece if letters else "", row)
                touching = True


def read_nodes(tokens: list[str], line: int = 1) -> list[Node]:
    size = sum(map(len, tokens))
    if size > MAX_CHARACTERS:
        raise BadInput(
            f"the formula has {size:,} characters, with its macros expanded; the limit is {MAX_CHARACTERS:,}"
        )
    builder = _Builder(list(_atoms(tokens, line)))
    nodes = builder.sequence(0)
    if builder.peek():
        raise BadInput(f"`{builder.peek()}` after `{excerpt(nodes)}` closes nothing")
    return nodes


def _deeper(level: int) -> int:
    if level >= MAX_LEVELS:
        raise too_deep()
    return level + 1


def _spaces(length: str) -> int:
    """Two spaces make a gap."""
    found = _DIMENSION.fullmatch(length)
    return 1 if found and float(found[1]) * _POINTS[found[2]] < _GAP else 2


class _Builder:
    def __init__(self, atoms: list[_Atom]) -> None:
        self.atoms = atoms
        self.position = 0
        self.begun = self.in_array = False
        self.one_row = False  # in `multline`, a line break does not end anything

    def peek(self, ahead: int = 0) -> str:
        return self.atoms[self.position + ahead].text if self.position + ahead < len(self.atoms) else ""

    def upcoming(self, count: int) -> str:
        return "".join(atom.text for atom in self.atoms[self.position : self.position + count])

    def touches(self, ahead: int = 0) -> bool:
        return bool(self.peek(ahead)) and self.atoms[self.position + ahead].touching

    def take(self) -> _Atom:
        if not self.peek():
            raise BadInput("the formula ends too early")
        self.position += 1
        return self.atoms[self.position - 1]

    def accept(self, text: str) -> bool:
        found = self.peek() == text
        self.position += found
        return found

    def skip_argument(self) -> list[_Atom]:
        start, depth = self.position, 0
        while self.position == start or depth > 0:
            text = self.take().text
            depth += (text == "{") - (text == "}")
        taken = self.atoms[start : self.position]
        return taken[1:-1] if len(taken) > 1 else taken

    def skip_option(self) -> None:
        while self.take().text != "]":
            pass

    def skip_layout(self) -> int:
        """Pass over what does not print as a symbol, and count the spaces in it."""
        spaces = 0
        while True:
            text = self.peek()
            if text in symbols.SIZES:
                self.direct_bar(self.take().text)
            elif text in symbols.HIDDEN_ARGUMENTS:
                self.take()
                self.accept("*")
                if self.peek() == "[":
                    self.skip_option()
                hidden = [self.skip_argument() for _ in range(symbols.HIDDEN_ARGUMENTS[text])]
                spaces += _spaces(_prose(hidden[0])) if text in (r"\hspace", r"\mspace") else 0
            elif text in (r"\eqno", r"\leqno"):
                self.position = len(self.atoms)
            elif text in symbols.END_OF_PROOF and _FORMULA_END.match(self.peek(1)):
                self.take()
            elif text in symbols.SPACES or text in symbols.INVISIBLE or text in _MATH_SHIFTS:
                spaces += self.take().text in symbols.SPACES
            elif text.startswith((r"\begin{", r"\end{")) and self.is_layout(name := text.partition("{")[2][:-1]):
                self.take()
                if text.startswith(r"\begin"):
                    self.enter(name)
            else:
                return spaces

    def is_layout(self, environment: str) -> bool:
        """An array is a matrix, unless it is the whole formula."""
        return environment in symbols.LAYOUTS or environment == "array" and (not self.begun or self.ends_array)

    @property
    def ends_array(self) -> bool:
        return self.in_array and self.peek() == r"\end{array}"

    def enter(self, environment: str) -> None:
        if environment.startswith("multline"):
            self.one_row = True
        self.in_array |= environment == "array"
        if environment.endswith(("ed", "array")) and self.upcoming(3) in ("[t]", "[b]", "[c]"):
            self.position += 3
        if environment.startswith(("alignat", "alignedat", "IEEE", "array")):
            self.skip_argument()

    def direct_bar(self, size: str) -> None:
        r"""`\left|` can only open, and `\left.` is nothing."""
        side = {"left": "l", "mleft": "l", "right": "r", "mright": "r", "middle": "m"}.get(size[1:], size[-1])
        text = self.peek()
        if text == "." and side in "lr":
            self.take()
        elif text in _DIRECTED_BARS and side in "lrm":
            directed = r"\mid" if (side, text) == ("m", "|") else r"\parallel"
            self.respell(directed if side == "m" else f"\\{side}{_DIRECTED_BARS[text]}")
        elif text in ("<", ">") and side in "lr":
            self.respell(r"\langle" if text == "<" else r"\rangle")

    def respell(self, text: str) -> None:
        self.atoms[self.position] = self.atoms[self.position]._replace(text=text)

    def sequence(self, level: int) -> list[Node]:
        nodes: list[Node] = []
        while True:
            spaces = self.skip_layout()
            if self.peek() in _CLOSERS:
                return self.fractions(pair_bars(nodes))
            if self.peek() in ("^", "_", "'"):
                self.script(nodes, level)
                continue
            if spaces > 1 and nodes:
                nodes.append(Node("sign", r"\quad"))
            braced = self.peek() == "{" and self.peek(1) not in (*symbols.OLD_FONTS, "}")
            new = (
                [self.enclosed(level)] if braced and nodes and nodes[-1].among(symbols.FUNCTIONS) else self.item(level)
            )
            if new:
                new[0].spaced |= spaces > 0
            nodes += new

    def fractions(self, nodes: list[Node]) -> list[Node]:
        parts, dividers = split(nodes, lambda node: node.is_sign(r"\over", r"\choose"))
        if len(dividers) != 1:
            return nodes
        return [Node("command", r"\frac" if dividers[0].text == r"\over" else r"\binom", dividers[0].line, parts)]

    def script(self, nodes: list[Node], level: int) -> None:
        mark = self.take().text
        if not nodes or nodes[-1].among(symbols.OPERATORS | {"&", "\\\\"}):
            raise BadInput(f"`{mark}` after `{excerpt(nodes)}` has nothing to stand on")
        script = [Node("sign", r"\prime")] if mark == "'" else self.argument(level, f"{excerpt(nodes[-1:])}{mark}")
        while len(script) == 1 and script[0].kind == "group" and script[0].bare:
            script = script[0].inside
        base = nodes[-1]
        old = base.sub if mark == "_" else base.sup
        if not all(node.is_sign(r"\prime") for node in old):
            raise BadInput(f"`{excerpt([base])}` has a second `{mark}`; use braces or brackets")
        old += script

    def argument(self, level: int, owner: str, last: bool = True) -> list[Node]:
        """A group, or one symbol: of a number, only its first digit."""
        self.skip_layout()
        text = self.peek()
        if text == "{" and self.peek(1) not in symbols.OLD_FONTS:
            return self.enclosed(level).inside
        if text in _CLOSERS or text in BRACKETS or text in ("^", "_"):
            raise BadInput(f"`{owner}` needs its argument in braces")
        if text not in _DIGITS:
            sign = text in ("+", "-") and self.touches(1) and self.peek(1).isalnum()
            if sign and not owner.endswith("_"):
                raise BadInput(f"`{owner}{text}` takes only the sign; write `{owner}{{{text}...}}`")
            return self.item(_deeper(level), alone=True)
        atom = self.take()
        rest = re.match(r"\.?[0-9]+", self.upcoming(12))
        if last and rest and self.touches():
            raise BadInput(
                f"`{owner}{text}{rest[0]}` is ambiguous, since TeX takes one digit; "
                f"write `{owner}{{{text}{rest[0]}}}` or `{owner}{{{text}}} {rest[0]}`"
            )
        return [Node("number", text, atom.line)]

    def enclosed(self, level: int) -> Node:
        opener = self.take()
        inside = self.sequence(_deeper(level))
        closer, wanted = self.peek(), BRACKETS.get(opener.text, "}")
        half_open = opener.text in ROUND_OR_SQUARE and closer in (")", "]")
        if closer != wanted and not half_open:
            raise BadInput(f"`{opener.text}` before `{excerpt(inside)}` has no closing `{wanted}`")
        self.take()
        if opener.text == "{":
            return Node("group", "{", opener.line, [inside])
        return Node(
            "bracket", opener.text, opener.line, [without_gaps(inside)], closer=closer if closer != wanted else ""
        )

    def item(self, level: int, alone: bool = False) -> list[Node]:
        self.begun = True
        text = self.peek()
        if text == "{" and self.peek(1) in symbols.OLD_FONTS:
            font = symbols.OLD_FONTS[self.peek(1)]
            self.respell(font)
            self.atoms[self.position + 1] = self.atoms[self.position + 1]._replace(text="{")
            return self.item(level)
        if text == "{":
            return self.unwrap(self.enclosed(level))
        if text in BRACKETS:
            return [self.enclosed(level)]
        if text in _DIGITS or text == "." and self.peek(1) in _DIGITS and self.touches(1):
            return [self.number()]
        if text in (r"\mathbb", r"\mathbf") and (word := self.initialled()):
            return [word]
        atom = self.take()
        if atom.run in _BARE_FUNCTIONS and not alone and self.upcoming(len(atom.run) - 1) == atom.run[1:]:
            after = [self.peek(len(atom.run) - 1 + i) for i in (0, 1)]
            if after[after[0] in symbols.SIZES] in ("(", "[", r"\{"):
                self.position += len(atom.run) - 1
                return [_word(atom.run, r"\mathrm", atom.line)]
        if atom.run or text[1:] in GREEK and is_command(text):
            return [Node("letter", text, atom.line, typed=atom.run)]
        return self.command(atom, level)

    def initialled(self) -> Node | None:
        for count in (6, 9):
            if found := _INITIALLED.fullmatch(self.upcoming(count)):
                self.position += count
                return _word("".join(filter(None, found.groups())), r"\mathrm", self.atoms[self.position - 1].line)
        return None

    def unwrap(self, group: Node) -> list[Node]:
        """Braces mean nothing round a relation, an operator or nothing at all."""
        inside = group.inside
        if len(inside) == 1 and inside[0].kind == "sign" or any(node.among(ALL_RELATIONS) for node in inside):
            return inside
        if len(inside) == 1 and (group.text != "{" or self.peek() in ("_", "^", "'")):
            taken = inside[0].sub if self.peek() == "_" else inside[0].sup if self.peek() in ("^", "'") else []
            if not taken:
                return inside
        return [group] if inside else []

    def number(self) -> Node:
        start = self.position
        digits = ""
        while self.position == start or self.touches():
            if self.peek() in _DIGITS or self.peek() == "." and "." not in digits and self.peek(1) in _DIGITS:
                digits += self.take().text
            elif "." not in digits and (found := re.match(r"(\{,\}|\\,)[0-9]{3}(?![0-9])", self.upcoming(7))):
                self.position += 3 if found[1] == "{,}" else 1
            else:
                break
        if (found := re.match(r"[eE](-?[0-9]+)", self.upcoming(6))) and all(map(self.touches, range(len(found[0])))):
            raise BadInput(
                rf"`{digits:.20}{found[0]}` is ambiguous; write `{digits:.20} \cdot 10^{{{found[1]}}}`, or add spaces"
            )
        return Node("number", digits, self.atoms[start].line)

    def command(self, atom: _Atom, level: int) -> list[Node]:
        text, line = atom.text, atom.line
        if text in symbols.ARGUMENTS:
            count = symbols.ARGUMENTS[text]
            parts = [self.argument(level, text, i == count - 1) for i in range(count)]
            run = parts[0][0].typed if text.startswith(r"\math") and len(parts[0]) > 1 else ""
            if run and source(parts[0]) == " ".join(run):
                parts = [[Node("word", run, line, typed=r"\mathrm")]]
            return [Node("command", text, line, parts)]
        if text == r"\sqrt":
            degree = [self.enclosed(level).inside] if self.peek() == "[" else []
            return [Node("command", text, line, [self.argument(level, text), *degree])]
        if text in (r"\mathrm", r"\mathit", r"\operatorname", r"\text"):
            return self.upright(atom, level)
        if text in (r"\ensuremath", r"\underbrace"):
            group = Node("group", r"\ensuremath", line, [self.argument(level, text)])
            while text == r"\underbrace" and (self.accept(r"\limits") or self.peek() in ("_", "^")):
                if self.accept("_") or self.accept("^"):
                    self.skip_note()
            return self.unwrap(group)
        if text == r"\overset":
            texts = [atom.text for atom in self.skip_argument()]
            note, base = "".join(texts), self.argument(level, text)
            if len(base) != 1 or not base[0].among(ALL_RELATIONS):
                return [Node("block", rf"\overset{{{note}}}{{{source(base)}}}", line)]
            word = re.sub(r"\W", "", "".join(t for t in texts if not is_command(t) or t[1:] in _DEFINING))
            if word in _IN_LAW and "(" not in note:
                raise BadInput(f"`{word}` over `{source(base)}` compares distributions; for a tag, write `({word})`")
            return [Node("sign", r"\coloneqq", line)] if base[0].text == "=" and word in _DEFINING else base
        if text in (r"\intertext", r"\shortintertext"):
            self.skip_argument()
            return [Node("sign", "\\\\", line)]
        if text == r"\ref":
            self.skip_argument()
            return [Node("text", "(ref)", line)]
        if text.startswith(r"\begin{"):
            return [self.block(atom)]
        return self.sign(atom)

    def skip_note(self) -> None:
        while self.peek() in (r"\text", r"\mathrm", r"\ensuremath", r"\substack"):
            self.take()
        self.skip_argument()

    def sign(self, atom: _Atom) -> list[Node]:
        text = atom.text
        if text == "\\\\":
            self.position += self.touches() and self.peek() == "*"
            if _LENGTH.match(self.upcoming(12)):
                self.skip_option()
            if self.one_row:
                return []
        elif text == "!" and self.peek() == "=" and self.touches():
            if atom.touching:
                raise BadInput(r"`!=` is ambiguous; write `\ne`, or `! =` after a factorial")
            self.take()
            text = r"\ne"
        elif text + self.peek() in _TWO_SIGNS and (self.touches() or is_command(text)):
            text = _TWO_SIGNS[text + self.take().text]
        elif text == "." and self.upcoming(2) == "..":
            self.position += 2
            text = r"\dots"
        return [Node("sign", text, atom.line, row=atom.row)]

    def block(self, atom: _Atom) -> Node:
        texts, depth = [atom.text], 1
        while depth:
            texts.append(self.take().text)
            depth += texts[-1].startswith(r"\begin{") - texts[-1].startswith(r"\end{")
        return Node("block", " ".join(texts), atom.line)

    def upright(self, font: _Atom, level: int) -> list[Node]:
        r"""`\mathrm{est}` is a word, `\text{for $x > 0$}` is text and then symbols."""
        self.accept("*")
        start = self.position
        atoms = [atom for atom in self.skip_argument() if atom.text not in symbols.INVISIBLE]
        if font.text == r"\mathit":
            spelled = "".join("_" if atom.text == r"\_" else GREEK.get(atom.text[1:], atom.text) for atom in atoms)
        else:
            spelled = _prose(atoms).replace(" ", "") if font.text == r"\operatorname" else _prose(atoms).strip()
        padded = font.text == r"\text" and len(atoms) > 1 and spelled.islower() and self.is_padded(start)
        if spelled.isidentifier() and not (padded and "\\" + spelled not in _OPERATOR_NAMES):
            return [_word(spelled, font.text, font.line)]
        worded = font.text == r"\mathrm" and re.fullmatch(r"[a-zA-Z]{2}[a-zA-Z -]*", spelled)
        if font.text == r"\text" or worded:
            return self.text(atoms, font.line, level)
        self.position = start
        return self.unwrap(Node("group", r"\ensuremath", font.line, [self.argument(level, font.text)]))

    def is_padded(self, start: int) -> bool:
        r"""Whether the braces just read hold a space at either end, as prose does: `\text{ on }`."""
        first, last, closer = (self.atoms[i] for i in (start + 1, self.position - 2, self.position - 1))
        return not (first.touching and closer.touching) or not symbols.SPACES.isdisjoint((first.text, last.text))

    def text(self, atoms: list[_Atom], line: int, level: int) -> list[Node]:
        if "".join(atom.text for atom in atoms[:1] + atoms[-1:]) == "()" and any(a.text in _MATH_SHIFTS for a in atoms):
            return [Node("bracket", "(", line, [self.text(atoms[1:-1], line, _deeper(level))], spaced=True)]
        nodes: list[Node] = []
        stretches: list[list[_Atom]] = [[]]
        depth = 0
        for atom in atoms:
            depth += (atom.text == "{") - (atom.text == "}")
            if atom.text in _MATH_SHIFTS and not depth:
                stretches.append([])
            else:
                stretches[-1].append(atom)
        for i, stretch in enumerate(stretches):
            if i % 2:
                inner = _Builder(stretch)
                nodes += inner.sequence(_deeper(level))
                if inner.peek():
                    raise BadInput(f"`{inner.peek()}` in `\\text` closes nothing")
            elif prose := _prose(stretch).strip():
                nodes.append(Node("text", prose.replace("\\", ""), line))
        return nodes


def _prose(atoms: list[_Atom]) -> str:
    spaced = (" " if atom.text in _BLANKS else " " * (not atom.touching) + atom.text for atom in atoms)
    return re.sub(r"\s+", " ", "".join(spaced))


def _word(text: str, font: str, line: int) -> Node:
    command = "\\" + text.replace("atan", "arctan")
    if command in _OPERATOR_NAMES and (font != r"\mathit" or text in CALLS or text in ("ln", "arctan")):
        return Node("sign", SYNONYMS.get(command, command), line)
    if len(text) == 1 and text.isascii() and text.isalpha() and font != r"\operatorname":
        return Node("letter", text, line, typed=font)
    return Node("word", text, line, typed=font)
