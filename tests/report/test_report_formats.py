"""The three formats are well formed, and keep a user's text as text."""

import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from lemmacheck.checks.runner import run
from lemmacheck.report import appendix, write_report
from lemmacheck.report.entries import arrange
from lemmacheck.spec import Curve, Derivation, Paper, Plot
from lemmacheck.spec.exhibits import Display

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

TEXTS = [
    '<script>alert(1)</script><img src=x onerror="alert(1)"> &amp; </title>',
    r"\input{missing} \undefined } { $x$ 100% #1 a_b ^ ~ & \\ \end{document}",
    "[link](https://example.org) ![image](a.png) **bold** _slanted_ a | b ~~struck~~ <!-- sampled",
    "# heading",
    "1. numbered",
    "- - -",
    "{{ 7*7 }} {% raw %}",
    "Erdős, Čech, Ångström: α ≤ β² — 定理 🙂",
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.ids, self.addresses, self.text = set(), set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags |= {tag, *(name for name in attributes if name.startswith("on"))}
        self.ids.add(attributes.get("id"))
        self.addresses += [attributes[name] for name in ("href", "src") if name in attributes]

    def handle_data(self, text):
        self.text += text


def read(path):
    return path.read_text(encoding="utf-8")


def compiled(source, folder):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", f"-output-directory={folder}"]
    done = subprocess.run([*command, source.name], cwd=source.parent, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    return (folder / f"{source.stem}.log").read_text(errors="replace")


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Each text stands in every place where a user's text can."""
    paper = Paper("../odd name", title=" ".join(TEXTS), note="\n\n".join(TEXTS))
    for text in TEXTS:
        paper.section(text, text)
        derivation = Derivation([(text, Display(text, text)), f"`{text}`"])
        statement = paper.claim(text, "x <= 1", title=text, note=text, derivation=derivation, place=text)
        statement.fragments = {"x": text}
        paper.cited(f"source {text}", source=text, rests_on=text)
        paper.unchecked(f"reason {text}", reason=text)
    curves = [Curve(text, [1, 2], [1, 2]) for text in [*TEXTS, "_hidden"]]
    paper.plot(TEXTS[0])(lambda: Plot(TEXTS[2], TEXTS[0], "$x", curves, caption=TEXTS[0]))
    paper.claim(
        "names", "α^2 + größe^2 + 变量^2 + __^2 + a_b_c^2 + Reg_1_^2 >= 0", note="Two that touch: `a``b`. \x00\u202e"
    )
    paper.unchecked("long", " + ".join(f"x{i}" for i in range(3000)) + " >= 0", reason="word" * 3000)
    paper.unchecked("wide", "sqrt(" + " + ".join(f"x{i}" for i in range(150)) + ") >= 0", reason="It is wide.")
    paper.unchecked("deep", "1/(1 + " * 60 + "x" + ")" * 60 + " >= 0", reason="It is deep.")
    folder = tmp_path_factory.mktemp("awkward")
    write_report(run(paper, exhibits=True), folder / "report")
    assert [path.name for path in folder.iterdir()] == ["report"]
    return folder / "report"


def assert_links_stay_inside(pages, folder):
    for path, page in pages.items():
        for address in set(page.addresses) - {"data:,"}:
            file, _, anchor = address.partition("#")
            target = (path.parent / file).resolve() if file else path
            assert target.is_file() and target.is_relative_to(folder), f"{path.name} links to {address}"
            assert not anchor or anchor in pages[target].ids


def assert_self_contained(folder):
    pages = {path: Page(read(path)) for path in folder.rglob("*.html")}
    assert_links_stay_inside(pages, folder)
    assert all(page.tags.isdisjoint({"script", "iframe", "onerror"}) for page in pages.values())
    assert not re.search(r"url\(|@import", read(folder / "style.css"))
    return pages


def test_the_site_needs_nothing_but_its_own_files(report, outcomes):
    assert len(assert_self_contained(report)) == len(outcomes) + 1


def test_a_statement_page_has_its_formula_plot_graph_and_certificate(report):
    page = Page(read(report / "small/statements/theorem-1.html"))
    assert {"math", "svg", "img", "details"} <= page.tags
    assert {"../../small/plots/theorem-1.1.svg", "../../small/certificates/theorem-1.json"} <= set(page.addresses)


def test_the_graph_colours_each_statement_by_its_verdict(report, outcomes):
    nodes = re.findall(r'statements/([^"]*)\.html" class="node (\w+)"', read(report / "index.html"))
    assert dict(nodes) == {outcome.id: outcome.verdict for outcome in outcomes}
    assert all(f".{outcome.verdict}" in read(report / "style.css") for outcome in outcomes)


def test_papers_with_one_name_stay_apart(reported):
    papers = [Paper("index"), Paper("index")]
    for paper, claim in zip(papers, ["1 <= 2", "2 <= 1"], strict=True):
        paper.claim("a", claim)
    folder = reported(*papers)
    assert len(assert_self_contained(folder)) == 5
    assert "**proved**" in read(folder / "index-2.md") and "**refuted**" in read(folder / "index-3.md")


def test_text_stays_text_in_the_site(awkward):
    pages = assert_self_contained(awkward)
    for text in TEXTS:
        assert max(page.text.count(text) for path, page in pages.items() if path.name != "index.html") >= 6
        assert text in pages[awkward / "index.html"].text
    assert not any(re.search("[\x00\u202e]", page.text) for page in pages.values())


def test_text_stays_text_in_a_plot(awkward):
    (image,) = awkward.rglob("*.svg")
    tree = ElementTree.parse(image).getroot()
    texts = {"".join(element.itertext()) for element in tree.findall(".//{*}text")}
    assert {TEXTS[0], "$x", "_hidden", TEXTS[-1]} <= texts and not tree.findall(".//{*}script")


def test_text_stays_text_in_markdown(awkward):
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    pages = {path: Page(markdown.render(read(path))) for path in awkward.rglob("*.md")}
    assert_links_stay_inside(pages, awkward)
    source = "\n".join(map(read, pages))
    page = Page(markdown.render(source))
    assert page.tags.isdisjoint({"script", "onerror", "em", "s", "hr", "ol", "pre", "title"})
    for text in TEXTS:
        assert f"\n{text}\n" in page.text and f"Source: {text}" in page.text
    assert "$x$ 100" not in re.sub("`.*?`", "", source)


def test_text_stays_text_in_latex(awkward):
    source = (awkward / "odd-name-appendix.tex").read_text(encoding="ascii")
    assert not re.search(r"\\input\{|\\undefined", source) and source.count(r"\end{document}") == 1
    assert appendix.escaped("Erdős: 5% α²--定") == r"Erd\H{o}s: 5\% $\alpha$${}^{2}$-{}-[U+5B9A]\allowbreak{}"


@needs_tex
def test_the_appendix_compiles_whatever_the_text(awkward, tmp_path):
    log = compiled(awkward / "odd-name-appendix.tex", tmp_path)
    assert "Missing character" not in log and "Overfull \\hbox" not in log


@needs_tex
def test_the_appendix_compiles_inside_a_paper(report, tmp_path):
    shutil.copy(report / "small-appendix.tex", tmp_path)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{amsmath,amssymb,graphicx}"
        r"\begin{document}Before.\appendix\input{small-appendix}\typeout{The paper goes on}\end{document}"
    )
    assert "The paper goes on" in compiled(tmp_path / "paper.tex", tmp_path)


@needs_tex
@pytest.mark.parametrize("name", ["joint-kl", "e2d"])
def test_the_appendix_of_a_bundled_paper_compiles(checked, name, tmp_path):
    ((file, source),) = appendix.pages(*arrange(checked(name))).items()
    (tmp_path / file).write_text(source)
    assert "Missing character" not in compiled(tmp_path / file, tmp_path)
