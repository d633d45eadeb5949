"""The report as Markdown, with formulas between dollar signs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from .content import MEANINGS
from .document import (
    Block,
    Code,
    Equation,
    Figure,
    Heading,
    Inline,
    Item,
    Items,
    Math,
    Paragraph,
    Proof,
    Reference,
    Sampled,
    Text,
    Verdict,
    clean,
    paragraphs,
    prose,
)
from .report import Entry, Report

PROOF_LINES = 24
SAMPLED = "<!-- sampled -->", "<!-- /sampled -->"


def pages(report: Report) -> dict[str, str]:
    return {f"{report.slug}.md": "\n\n".join(_Writer(report).page()) + "\n"}


def escaped(text: str) -> str:
    """Also keeps an address from becoming a link, and `$` from starting a formula."""
    text = re.sub(r"[\\`*\[\]|~#]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)|(?<=www)\.|@", r"\\\g<0>", clean(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("$", "<span>\\$</span>")


def _latex(formula: Math) -> str:
    """So that Markdown finds no tag and no emphasis in it."""
    latex = formula.latex.replace("<", r"\lt ").replace(">", r"\gt ").replace(r"\_", r"\textunderscore ")
    return re.sub(r"(?<![A-Za-z0-9])_", "_ ", latex).replace("  ", " ").strip()


class _Writer:
    def __init__(self, report: Report) -> None:
        self.report = report

    def page(self) -> Iterator[str]:
        report = self.report
        yield f"# {self.text(prose(report.title))}"
        yield from self.blocks(paragraphs(report.paper.note))
        yield f"lemmacheck generated this page from its check of {report.scope}."
        counts = (([Verdict(word)], [str(count)], [MEANINGS[word]]) for word, count in report.counts.items())
        yield self.table(["Verdict", "Count", "Meaning"], counts)
        if report.errata:
            yield "## Errata"
            yield self.table(["Statement", "Verdict", "About", "Why", "Repair"], map(self.erratum, report.errata))
        if report.undecided:
            yield "## Not decided"
            yield self.table(["Statement", "Verdict", "About", "Why"], map(self.row, report.undecided))
        for section, entries in report.sections:
            yield f"## {self.text(prose(section.title))}"
            yield from self.blocks(paragraphs(section.note))
            for entry in entries:
                title = [": ", *entry.title] if entry.title else []
                yield f'<a id="{entry.slug.lower()}"></a>'
                yield f"### {self.text([entry.id, *title])}"
                yield self.text([Verdict(entry.verdict), ". ", entry.meaning])
                yield from self.blocks(entry.blocks)

    def row(self, entry: Entry) -> list[Text]:
        return [[Reference(entry.id)], [Verdict(entry.verdict)], entry.gist, entry.why]

    def erratum(self, entry: Entry) -> list[Text]:
        repair = entry.repair
        return [*self.row(entry), [Reference(repair.id), " ", Verdict(repair.verdict)] if repair else []]

    def table(self, head: Sequence[str], rows: Iterable[Sequence[Text]]) -> str:
        cells = ([re.sub(r"(?<!\\)\|", r"\\|", self.text(cell)) for cell in row] for row in rows)
        return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *cells))

    def blocks(self, blocks: Iterable[Block]) -> Iterator[str]:
        for block in blocks:
            match block:
                case Heading(text):
                    yield f"#### {text}"
                case Paragraph(text):
                    yield self.text(text)
                case Equation(formula):
                    yield f"$$\n{_latex(formula)}\n$$" if isinstance(formula, Math) else self.inline(formula)
                case Items(items, numbered=True):
                    yield from self.steps(items)
                case Items(items):
                    yield self.bullets(items)
                case Proof(title):
                    yield f"<details><summary>{title}</summary>"
                    yield self.bullets(block.outline(PROOF_LINES))
                    yield "</details>"
                case Figure(path, plot):
                    yield f"![{escaped(plot.title)}]({path})"
                    yield self.text(block.caption)
                case Sampled(inner):
                    yield from (SAMPLED[0], *self.blocks(inner), SAMPLED[1])

    def steps(self, items: Iterable[Item]) -> Iterator[str]:
        """GitHub does not typeset a display inside a list, so the numbers are text."""
        for number, item in enumerate(items, 1):
            yield f"**{number}.** {self.text(item.text)}"
            yield from self.blocks([Equation(item.formula)] if item.formula else [])

    def bullets(self, items: Iterable[Item]) -> str:
        lines, depth = [], -1
        for item in items:
            depth = min(item.depth, depth + 1, 8)  # a larger indent would start a block of code
            lines.append(f"{'  ' * depth}- {self.text(item.text)}")
        return "\n".join(lines)

    def text(self, text: Text) -> str:
        line = "".join(map(self.inline, text)).strip()
        return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", line) if re.match(r"[-+=]|\d+[.)]( |$)", line) else line

    def inline(self, part: Inline) -> str:
        match part:
            case Math():
                return f"${_latex(part)}$"
            case Code(text):
                fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
                return f"{fence} {clean(text)} {fence}" if "`" in text else f"`{clean(text)}`"
            case Reference(id):
                entry = self.report.entries.get(id)
                return f"[{escaped(id)}](#{entry.slug.lower()})" if entry else escaped(id)
            case Verdict(word):
                return f"**{word}**"
        return escaped(part)
