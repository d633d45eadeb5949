"""A document apart from its format. Markdown, the site and the appendix each render the same blocks."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from lemmacheck.spec.exhibits import Display, Plot
from lemmacheck.symbolic.kernel.claims import Relation
from lemmacheck.symbolic.kernel.terms import Term, number
from lemmacheck.symbolic.syntax.latex import to_latex
from lemmacheck.symbolic.syntax.plain import BadInput, read_chain, read_term, show

from .typeset import Piece, Unsupported, typeset

LONGEST_FORMULA = 3000  # characters of LaTeX; a longer formula is shown as text
LONGEST_TEXT = 4000
ABBREVIATIONS = {"eps": r"\varepsilon", "lam": r"\lambda", "Lam": r"\Lambda"}


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Math:
    runs: tuple[Piece, ...]
    plain: str

    @property
    def latex(self) -> str:
        return " ".join(run.latex for run in self.runs)


@dataclass(frozen=True)
class Reference:
    """To another statement of the paper."""

    id: str


@dataclass(frozen=True)
class Verdict:
    word: str


Inline = str | Code | Math | Reference | Verdict  # a str is always text, whatever it holds
Text = Sequence[Inline]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Equation:
    formula: Math | Code


class Item(NamedTuple):
    text: Text
    formula: Math | Code | None = None  # displayed below the text
    depth: int = 0


@dataclass(frozen=True)
class Items:
    items: Sequence[Item]
    numbered: bool = False


@dataclass(frozen=True)
class Proof:
    """The kernel's steps."""

    title: str
    lines: Sequence[Item]

    def outline(self, most: int) -> list[Item]:
        """At most `most` lines: the deepest are left out first, and then those in the middle."""
        lines, depths = list(self.lines), sorted(line.depth for line in self.lines)
        if len(lines) > most:
            lines = [line for line in lines if line.depth < max(depths[most], depths[0] + 2)]
        if len(lines) > most:
            lines = [*lines[: most - 3], Item(["…"], depth=lines[most - 3].depth), *lines[-2:]]
        if left_out := len(self.lines) - sum(line.text != ["…"] for line in lines):
            lines.append(Item([f"{left_out} more steps are left out here. The certificate has them all."]))
        return lines


@dataclass(frozen=True)
class Figure:
    path: str  # from the report's folder
    plot: Plot

    @property
    def caption(self) -> Text:
        return prose(f"{sentence(self.plot.title)} {self.plot.caption}")


@dataclass(frozen=True)
class Varying:
    """What depends on the instances that Hypothesis drew, or on how far a search for an extra got in its time."""

    blocks: Sequence[Block]


Block = Heading | Paragraph | Equation | Items | Proof | Figure | Varying


@lru_cache(4096)
def from_latex(latex: str, plain: str) -> Math | Code:
    try:
        if len(latex) <= LONGEST_FORMULA:
            return Math(tuple(typeset(latex)), clean(plain))
    except Unsupported:
        pass
    return _as_text(plain)


def _as_text(plain: str) -> Code:
    return Code(plain if len(plain) <= LONGEST_TEXT else f"{plain[:LONGEST_TEXT]}… ({len(plain)} characters)")


def formula(subject: Term | Relation | Display) -> Math | Code:
    return from_latex(*subject) if isinstance(subject, Display) else _continued(subject, [])


def chain(links: Sequence[Relation]) -> Math | Code:
    """Each link after the first starts where the one before it ends."""
    return _continued(links[0], [Relation(number(0), link.op, link.right) for link in links[1:]])


def _continued(first: Term | Relation, tails: Sequence[Relation]) -> Math | Code:
    """Each tail has a 0 for its left side. LaTeX is slow to write, so none is written for what is far too long."""

    def written(write: Callable[[Term | Relation], str]) -> str:
        return write(first) + "".join(write(tail).removeprefix("0") for tail in tails)

    plain = written(show)
    return from_latex(written(_latex), plain) if len(plain) <= LONGEST_TEXT else _as_text(plain)


def _latex(subject: Term | Relation) -> str:
    """With an exponent such as 3/4 on one line, and `eps` as its letter unless that is in the formula too."""
    latex = re.sub(r"\^\{(-?)\\frac\{(\d+)\}\{(\d+)\}\}", r"^{\1\2/\3}", to_latex(subject))
    for short, letter in ABBREVIATIONS.items():
        if letter not in latex:
            latex = latex.replace(rf"\mathit{{{short}}}", f"{letter} ")
    return latex


def prose(text: str) -> list[Inline]:
    """A user's sentence. What stands between backticks is typeset if it is a formula."""
    parts = re.split(r"`([^`]+)`", text)
    return [_quoted(part) if index % 2 else part for index, part in enumerate(parts) if part]


def _quoted(text: str) -> Math | Code:
    for read in (lambda: formula(read_term(text)), lambda: chain(read_chain(text))):
        try:
            return read()
        except BadInput:
            continue
    return Code(text)


def paragraphs(text: str) -> list[Paragraph]:
    return [Paragraph(prose(part.strip())) for part in re.split(r"\n\s*\n", text) if part.strip()]


def listing(items: Iterable[Inline | Text], last: str = " and ") -> list[Inline]:
    """As in `a, b and c`."""
    entries = [item if isinstance(item, list) else [item] for item in items]
    joints = ["", *[", "] * (len(entries) - 2), last]
    return [part for joint, entry in zip(joints, entries, strict=False) for part in (joint, *entry) if part]


def clean(text: str) -> str:
    """On one line, with characters that control or reorder text spelled out."""
    text = re.sub(r"\s+", " ", text)
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if unicodedata.category(c)[0] == "C" else c for c in text)


def sentence(text: str) -> str:
    """With a full stop, and without an object's address, which would make each report differ from the last."""
    text = re.sub(r" at 0x[0-9a-f]+", "", text.strip())
    return text if text.endswith((".", "?", "!")) else f"{text}."


def slugs(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Names that are safe in a URL and as a file's name, and differ even where case does not count."""
    used = dict.fromkeys(taken, 1)
    found = []
    for name in names:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        slug = stem = re.sub(r"[^A-Za-z0-9.]+", "-", letters.replace("'", ""))[:80].strip(".-") or "x"
        while slug.lower() in used:
            used[stem.lower()] += 1
            slug = f"{stem}-{used[stem.lower()]}"
        used[slug.lower()] = 1
        found.append(slug)
    return found
