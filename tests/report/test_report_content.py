"""What a report says, and which files it writes."""

import re
from dataclasses import replace

import pytest

from lemmacheck.checks.targets import load
from lemmacheck.report import document, write_report
from lemmacheck.report.document import Item, Proof, formula, slugs
from lemmacheck.spec import Curve, Paper, Plot
from lemmacheck.symbolic.kernel.certificates import verify
from lemmacheck.symbolic.syntax.plain import BadInput, read_term


def entry(folder, id):
    parts = re.split(r'<a id="(.*)"></a>', "".join(page.read_text(encoding="utf-8") for page in folder.rglob("*.md")))
    return parts[parts.index(id) + 1]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("id", "expected"),
    [
        ("square", ["**proved**", r"$$2 a b \le a^2 + b^2$$", "**1.** Expand the square.", r"\lim_{p \to 0}"]),
        ("square", ["at $B = 1$ is `2.7182818284590452353602874713526624977572470937000`", "<details>"]),
        ("slip", ["**refuted**", r"Given $x \ge 0$", "### Witness\n\n- $x = ", "There the left side is"]),
        ("slip", ["### Repair\n\n[slip-repaired](#slip-repaired) **proved**", r"Given $x \ge 1$"]),
        ("slip-repaired", ["It repairs [slip](#slip)."]),
        ("chain", [r"0 \le x^2 \le x", "**1.** **proved**", "**2.** **refuted**", "The step that fails"]),
        ("pole", ["**undefined**", "- $x = 0$"]),
        ("empty", ["**vacuous**", "### Proof"]),
        ("jensen", ["$Y$ is random.", "with probability"]),
        ("growth", [r"\lesssim", "as the integer $t$ grows"]),
        ("small-loss", ["**tested**", "`a_third`: 10 instances, largest ratio of value to bound 0.6667."]),
        ("classic", ["**cited**", "Source: A textbook"]),
        ("far", ["**unchecked**", "It quantifies over all algorithms."]),
        ("bare", ["**unknown**", "it carries no property"]),
        ("theorem-1", ["**conditional**", "### Assumptions\n\n- [small-loss](#small-loss) **tested**\n  - $R \\le"]),
        ("theorem-1", ["with $a = T$ and $b = 1$", "![Regret](plots/theorem-1.1.svg)", "Linear in $T$."]),
        ("theorem-2", ["**gap**", "It rests on [slip](steps.md#slip) (refuted)."]),
        ("overclaim", ["**refuted**", "Shrunk instance: `1`", "in floating point"]),
        ("lemma-3", ["### Parts\n\n[square](steps.md#square) **proved**"]),
    ],
)
def test_markdown_says(report, id, expected):
    assert [text for text in expected if text not in entry(report, id)] == [], entry(report, id)


def test_what_hypothesis_drew_is_marked(report):
    unmarked = re.sub(r"<!-- varies -->.*?<!-- /varies -->", "", entry(report, "overclaim"), flags=re.S)
    assert not re.search("a_third|left side|T = ", unmarked)
    assert "varies" not in entry(report, "slip")


def test_errata_come_first_and_theorems_lead_them(report):
    for name in ("small.md", "index.html"):
        text = (report / name).read_text(encoding="utf-8")
        errata = text[text.rindex("Errata") : text.rindex("Not decided")]
        assert errata.index("theorem-2") < errata.index("It fails below 1.") < errata.index("overclaim")
        assert "Otherwise it holds" not in errata and "square" not in errata
        assert text.rindex("Not decided") < text.index("Products and squares")


def test_each_certificate_replays(report, outcomes):
    verdicts = {
        path.stem: [judgement.verdict for judgement in verify(path.read_text())]
        for path in report.glob("small/certificates/*.json")
    }
    assert verdicts["chain"] == ["proved", "refuted"] and verdicts["theorem-1"] == ["proved"]
    assert verdicts.keys() == {o.id for o in outcomes if o.verdict in ("proved", "refuted", "undefined", "vacuous")} | {
        "theorem-1"
    }


def test_output_depends_on_no_timing_or_place(report, outcomes, tmp_path):
    write_report([replace(outcome, seconds=outcome.seconds + 1) for outcome in outcomes], tmp_path)
    assert contents(tmp_path) == contents(report)


def test_a_document_gives_no_path_away_and_keeps_its_doubts(reported, tmp_path):
    source = tmp_path / "private-folder" / "draft.tex"
    source.parent.mkdir()
    source.write_text(
        "\\begin{equation}\\label{eq:used} a \\le b \\end{equation}\n"
        "% lemmacheck: uses eq:used\n\\begin{equation}\\label{eq:next} a \\le b + 1 \\end{equation}\n"
        "% lemmacheck:\n\\begin{equation}\\label{eq:norm} \\|x + y\\| \\le \\|x\\| + \\|y\\| \\end{equation}\n"
    )
    folder = reported(load(str(source)))
    assert not [name for name, content in contents(folder).items() if b"private-folder" in content]
    text = entry(folder, "eq-norm")
    assert "does not follow from the stated hypotheses" in text and "confirmed a counterexample" not in text
    assert r"stands for $\lVert x" in text and "`draft.tex:5`" in text


def test_part_of_a_paper_links_only_to_what_is_there(reported, outcomes):
    folder = reported(outcomes[0].paper, only=["theorem-2"])
    assert "1 of 16 statements" in (folder / "index.html").read_text(encoding="utf-8")
    assert "It rests on slip (refuted)." in entry(folder, "theorem-2")


def test_a_second_report_replaces_the_first_and_nothing_else(reported):
    first, second = Paper("p"), Paper("p")
    first.claim("old", "1 <= 2")
    second.claim("new", "1 <= 2")
    folder = reported(first)
    (folder / "notes.txt").write_text("mine")
    reported(second)
    assert [path.name for path in folder.glob("p/statements/*")] == ["new.html"]
    assert (folder / "notes.txt").read_text() == "mine"
    (folder / "p.md").write_text("edited")
    with pytest.raises(BadInput, match="p.md"):
        reported(first)


def test_a_malformed_plot_is_named(reported):
    paper = Paper("p")
    paper.claim("a", "1 <= 2")
    paper.plot("a")(lambda: Plot("Uneven", "x", "y", [Curve("c", [1, 2, 3], [1, 2])]))
    with pytest.raises(BadInput, match="the plot 'Uneven' cannot be drawn"):
        reported(paper)


def test_slugs_differ_where_case_does_not_count():
    names = ["eq:a", "eq-a", "EQ/A", "eq-a-2", "../..", "定理", "Théorème 1", "index"]
    expected = ["eq-a", "eq-a-2", "EQ-A-3", "eq-a-2-2", "x", "x-2", "Theoreme-1", "index-2"]
    assert slugs(names, taken=["index"]) == expected


@pytest.mark.parametrize(
    ("depths", "kept", "left_out"),
    [
        ([0, 1, 2, 1], [0, 1, 2, 3], 0),
        ([0, 1, 2, 2, 2, 2, 1, 0], [0, 1, 6, 7], 4),
        ([0] * 100, [0, 1, "…", 98, 99], 96),
    ],
)
def test_a_long_proof_is_cut_to_its_outline(depths, kept, left_out):
    lines = Proof("", [Item([str(index)], depth=depth) for index, depth in enumerate(depths)]).outline(5)
    notice = [f"{left_out} more steps are left out here. The certificate has them all."] * bool(left_out)
    assert [line.text[0] for line in lines] == [*map(str, kept), *notice]


def test_a_refutation_through_another_claim_shows_both(reported):
    paper = Paper("p")
    paper.claim("family", "n <~ sqrt(n)", given="n >= 1")
    paper.result("bound", "R <~ sqrt(n)", given="n >= 1")
    paper.counterexample("bound", instance="Always wrong.", exact={"R": "n"}, at=[{"n": 3}], via="family")(
        lambda n: {"R": n}
    )
    text = entry(reported(paper), "bound")
    assert "Always wrong.\n\nThere $R = n$.\n\nSo the statement implies [family](#family), which fails" in text


def test_a_variant_that_the_search_proved_is_offered(report):
    assert "<!-- varies -->\n\n### Proved instead\n\n$$" in entry(report, "chain")
    assert "Proved instead" not in entry(report, "slip")


def test_a_deduction_cites_the_statements_that_it_uses(report):
    assert r"- By [square](steps.md#square), use $2 a b \le a^2 + b^2$ at $a = T$" in entry(report, "theorem-1")


def test_the_overview_gives_a_formula_with_its_hypotheses(report):
    assert r"$x \le x^2$. Given $x \ge 0$." in (report / "small.md").read_text(encoding="utf-8")


def test_no_latex_is_written_for_a_formula_that_is_far_too_long(monkeypatch):
    monkeypatch.delattr(document, "to_latex")
    assert formula(read_term("x + " * 2000 + "x")).text.endswith("(8001 characters)")
