"""The derivations as a LaTeX appendix, in ASCII, which compiles alone or inside a paper."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

from .document import (
    Block,
    Code,
    Equation,
    Heading,
    Inline,
    Item,
    Items,
    Math,
    Paragraph,
    Proof,
    Reference,
    Text,
    Varying,
    Verdict,
    clean,
    paragraphs,
    prose,
)
from .entries import Report
from .typeset import GLYPHS, LETTERS, LONG

PROOF_LINES = 40
# These work in every font encoding, and form no ligature with their neighbours.
SPECIAL = {
    **{c: f"\\{c}" for c in "#%&"},
    **{c: rf"{{\ttfamily\char{ord(c)}}}" for c in '$_{}\\^~"`'},
    **{c: f"${c}$" for c in "<>|"},
    **{
        "‘": "{`}",
        "’": "{'}",
        "“": "{``}",
        "”": "{''}",
        "–": "{--}",
        "—": "{---}",
        "…": r"\dots{}",
        "§": r"$\mathsection$",
    },
    **{c: f"\\{name}{{}}" for c, name in zip("ßæÆœŒ", ("ss", "ae", "AE", "oe", "OE"), strict=True)},
    **{c: f"\\{name}{{}}" for c, name in zip("øØłŁı", "oOlLi", strict=True)},
    **{c: f"${command}$" for command, c in {**GLYPHS, **LETTERS}.items() if not c.isascii()},
}
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def pages(report: Report) -> dict[str, str]:
    frame = files(__package__).joinpath("templates", "appendix.tex").read_text(encoding="ascii")
    return {f"{report.slug}-appendix.tex": frame.replace("% BODY", "\n\n".join(_body(report)))}


def escaped(text: str) -> str:
    latex = "".join(map(_character, unicodedata.normalize("NFC", clean(text))))
    return re.sub(r"(?<!\{)(?<!\{-)-(?=-)", "-{}", latex)


@cache
def _character(c: str) -> str:
    """A character that TeX's standard fonts lack is shown by its number."""
    if c in SPECIAL or c.isascii():
        return SPECIAL.get(c, c)
    parts = unicodedata.normalize("NFD", c)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in ACCENTS:
        return f"\\{ACCENTS[parts[1:]]}{{{parts[0]}}}"
    plain = unicodedata.normalize("NFKC", c)
    script = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(c).partition(" ")[0])
    if script and plain.isascii() and plain.isalnum():
        return f"${{}}{script}{{{plain}}}$"
    return escaped(plain) if plain != c else rf"[U+{ord(c):04X}]\allowbreak{{}}"


def _body(report: Report) -> Iterator[str]:
    yield rf"\section*{{{_text(['Derivations: ', *prose(report.title)])}}}"
    yield from _blocks(paragraphs(report.paper.note))
    counts = ", ".join(f"{count} {verdict}" for verdict, count in report.counts.items())
    yield f"lemmacheck generated this appendix from its check of {report.scope}: {counts}."
    for section, entries in report.sections:
        yield rf"\subsection*{{{_text(prose(section.title))}}}"
        yield from _blocks(paragraphs(section.note))
        for entry in entries:
            yield rf"\lcstatement{{{escaped(entry.id)}}}{{{entry.verdict}}}{{{_text(entry.title)}}}"
            yield rf"\textit{{{entry.meaning}}}"
            yield from _blocks(block for block in entry.blocks if block != Heading("Plots"))


def _blocks(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case Heading(text):
                yield rf"\lcheading{{{text}}}"
            case Paragraph(text):
                yield _text(text)
            case Equation(formula):
                yield _display(formula)
            case Items(items, numbered):
                yield "\n".join(_item(item, f"{n}." if numbered else "--") for n, item in enumerate(items, 1))
            case Proof(title):
                yield "\n".join([f"{title}:", *(_item(line, "--") for line in block.outline(PROOF_LINES))])
            case Varying(inner):
                yield from _blocks(inner)


def _item(item: Item, label: str) -> str:
    line = rf"\lcitem{{{min(item.depth, 8) + 1}}}{{{label}}}{{{_text(item.text)}}}"
    return f"{line}\n{_display(item.formula)}" if item.formula else line


def _display(formula: Math | Code) -> str:
    shown = _math(formula, r"\displaystyle ") if isinstance(formula, Math) else _inline(formula)
    return rf"\lcdisplay{{{shown}}}"


def _math(formula: Math, style: str = "") -> str:
    """TeX breaks a formula between runs. A run that may be wider than the line is shrunk to fit."""
    runs = (rf"\lcfit{{{style}{{}}{run.latex}}}" if len(run.latex) > LONG else run.latex for run in formula.runs)
    return f"${style}{' '.join(runs)}$".replace(r"\lcfit", r"\allowbreak\lcfit")


def _text(text: Text) -> str:
    # Two formulas that touched would read as `$$`. TeX also limits the length of a line of its input.
    line = "".join(map(_inline, text)).strip().replace("$$", "${}$")
    return re.sub(r"(.{200,}?(?:\\allowbreak\{\}| ))(?=\S)", r"\1%\n", line)


def _inline(part: Inline) -> str:
    match part:
        case Math():
            return _math(part)
        case Code(text):
            return rf"\texttt{{{_breakable(text, 12)}}}"
        case Reference(id):
            return rf"\textsf{{{escaped(id)}}}"
        case Verdict(word):
            return f"({word})"
    return _breakable(part, 40)


def _breakable(text: str, longest: int) -> str:
    """With a chance to break the line after each `longest` characters of a word."""
    parts = re.split(rf"(\S{{{longest}}})(?=\S)", unicodedata.normalize("NFC", clean(text)))
    return "".join(escaped(part) + r"\allowbreak{}" * (index % 2) for index, part in enumerate(parts))
