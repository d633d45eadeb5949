"""The report as Markdown, with formulas between dollar signs."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from lemmacheck.spec.statement import Section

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
    Text,
    Varying,
    Verdict,
    clean,
    paragraphs,
    prose,
    slugs,
)
from .entries import Entry, Report

PROOF_LINES = 24
VARYING = "<!-- varies -->", "<!-- /varies -->"


def pages(report: Report) -> dict[str, str]:
    """A paper with sections has a page for each, as a viewer is slow to typeset thousands of formulas at once."""
    front = f"{report.slug}.md"
    names = slugs(section.title.lower() for section, _ in report.sections)
    paths = [f"{report.slug}/{name}.md" for name in names] if len(names) > 1 else [front]
    homes = {entry.id: path for path, (_, entries) in zip(paths, report.sections, strict=True) for entry in entries}
    found = {front: [*_Writer(report, homes, front).overview()]}
    for path, (section, entries) in zip(paths, report.sections, strict=True):
        found.setdefault(path, []).extend(_Writer(report, homes, path).section(section, entries))
    return {path: "\n\n".join(parts) + "\n" for path, parts in found.items()}


def escaped(text: str) -> str:
    """Also keeps an address from becoming a link, and `$` from starting a formula."""
    text = re.sub(r"[\\`*\[\]|~#]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)|(?<=www)\.|@", r"\\\g<0>", clean(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("$", "<span>\\$</span>")


def _latex(formula: Math) -> str:
    """So that Markdown finds no tag and no emphasis in it."""
    latex = formula.latex.replace("<", r"\lt ").replace(">", r"\gt ")
    return re.sub(r"(?<![A-Za-z0-9])_", "_ ", latex).replace("  ", " ").strip()


class _Writer:
    """Writes the page at `path`. `homes` has the page of each statement."""

    def __init__(self, report: Report, homes: Mapping[str, str], path: str) -> None:
        self.report, self.homes, self.path, self.root = report, homes, path, "../" * path.count("/")

    def overview(self) -> Iterator[str]:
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
        for section, entries in report.sections if len(report.sections) > 1 else ():
            yield f"## [{self.text(prose(section.title))}]({self.homes[entries[0].id]})"
            yield self.table(["Statement", "Verdict", "About"], (self.row(entry)[:3] for entry in entries))

    def section(self, section: Section, entries: Sequence[Entry]) -> Iterator[str]:
        yield f"{'#' if self.root else '##'} {self.text(prose(section.title))}"
        if self.root:
            yield f"From the report on [{self.text(prose(self.report.title))}]({self.root}{self.report.slug}.md)."
        yield from self.blocks(paragraphs(section.note))
        for entry in entries:
            yield f'<a id="{entry.slug.lower()}"></a>'
            yield f"## {self.text([entry.id, ': ', *entry.title] if entry.title else [entry.id])}"
            yield self.text([Verdict(entry.verdict), ". ", entry.meaning])
            yield from self.blocks(entry.blocks)

    def relative(self, path: str) -> str:
        return path.removeprefix(f"{self.report.slug}/") if self.root else path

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
                    yield f"### {text}"
                case Paragraph(text):
                    yield self.text(text)
                case Equation(formula):
                    yield f"$${_latex(formula)}$$" if isinstance(formula, Math) else self.inline(formula)
                case Items(items, numbered=True):
                    yield from self.steps(items)
                case Items(items):
                    yield self.bullets(items)
                case Proof(title):
                    yield f"<details><summary>{title}</summary>"
                    yield self.bullets(block.outline(PROOF_LINES))
                    yield "</details>"
                case Figure(path, plot):
                    yield f"![{escaped(plot.title)}]({self.relative(path)})"
                    yield self.text(block.caption)
                case Varying(inner):
                    yield from (VARYING[0], *self.blocks(inner), VARYING[1])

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
        line = "".join(map(self.inline, text)).strip().replace("$$", "$ $")  # two formulas that touch
        return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", line) if re.match(r"[-+=]|\d+[.)]( |$)", line) else line

    def inline(self, part: Inline) -> str:
        match part:
            case Math():
                return f"${_latex(part)}$"
            case Code(text):
                fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
                return f"{fence} {clean(text)} {fence}" if "`" in text else f"`{clean(text)}`"
            case Reference(id) if id in self.homes:
                page = "" if self.homes[id] == self.path else self.relative(self.homes[id])
                return f"[{escaped(id)}]({page}#{self.report.entries[id].slug.lower()})"
            case Reference(id):
                return escaped(id)
            case Verdict(word):
                return f"**{word}**"
        return escaped(part)
