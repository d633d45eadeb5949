"""The report as a static site. It holds no script, and asks the network for nothing."""

from collections.abc import Sequence
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from lemmacheck.checks.describe import certificates
from lemmacheck.symbolic.kernel.certificates import dumps

from . import graph
from .content import MEANINGS
from .document import Code, Inline, Math, Reference, Text, Verdict, clean, paragraphs, prose
from .entries import Report

PROOF_LINES = 300
OPEN_PROOF_LINES = 30  # a longer proof starts folded


def pages(reports: Sequence[Report]) -> dict[str, str]:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: clean(value) if type(value) is str else value,
    )
    templates.filters |= {"prose": prose, "paragraphs": paragraphs, "kind": lambda block: type(block).__name__}
    templates.globals |= {"MEANINGS": MEANINGS, "PROOF_LINES": PROOF_LINES, "OPEN_PROOF_LINES": OPEN_PROOF_LINES}
    found = {"style.css": files(__package__).joinpath("templates", "style.css").read_text(encoding="utf-8")}
    homes = {report: f"{report.slug}.html" if len(reports) > 1 else "index.html" for report in reports}
    if len(reports) != 1:
        places = [Place(report, "") for report in reports]
        found["index.html"] = templates.get_template("papers.html").render(places=places, homes=homes, root="")
    for report, home in homes.items():
        found |= _paper(report, home, templates)
    return found


def _paper(report: Report, home: str, templates: jinja2.Environment) -> dict[str, str]:
    entries = list(report)
    steps = {entry.id: entry.steps for entry in entries}
    sections = report.sections if any(steps.values()) else []
    graphs = [(section, graph.panels(steps, [entry.id for entry in own])) for section, own in sections]
    found = {home: templates.get_template("paper.html").render(at=Place(report, ""), root="", home=home, graphs=graphs)}
    for before, entry, after in zip([None, *entries], entries, [*entries[1:], None], strict=False):
        certificate = f"{report.slug}/certificates/{entry.slug}.json"
        if accepted := certificates(entry.outcome):
            found[certificate] = dumps(accepted)
        found[f"{report.slug}/statements/{entry.slug}.html"] = templates.get_template("statement.html").render(
            at=Place(report, "../../"),
            root="../../",
            home=home,
            entry=entry,
            before=before,
            after=after,
            certificate=accepted and certificate,
            panel=(entry.steps or entry.used_by) and graph.around(entry.id, entry.steps, entry.used_by),
        )
    return found


class Place:
    """Writes text for a page of the report from which `root` leads to the report's folder."""

    def __init__(self, report: Report, root: str) -> None:
        self.report, self.root = report, root

    def link(self, id: str) -> str:
        return f"{self.root}{self.report.slug}/statements/{self.report.entries[id].slug}.html"

    def text(self, text: Text, display: bool = False) -> Markup:
        return Markup().join(self.inline(part, display) for part in text)

    def inline(self, part: Inline, display: bool = False) -> Markup:
        match part:
            case Math(runs, plain):
                # Browsers do not break a line inside <math>, so each run has its own.
                tag = '<math displaystyle="true">' if display else "<math>"
                mathml = Markup("".join(f"{tag}{run.mathml}</math>" for run in runs))
                return Markup('<span class="math" title="{}">{}</span>').format(plain, mathml)
            case Code(text):
                return Markup("<code>{}</code>").format(clean(text))
            case Reference(id) if id in self.report.entries:
                return Markup('<a class="id" href="{}">{}</a>').format(self.link(id), clean(id))
            case Reference(id):
                return Markup('<span class="id">{}</span>').format(clean(id))
            case Verdict(word):
                return Markup('<span class="verdict {0}">{0}</span>').format(word)
        return escape(clean(part))
