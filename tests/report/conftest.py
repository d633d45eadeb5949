"""A small paper with every kind of verdict, and its report."""

import pytest
from hypothesis import strategies as st

from lemmacheck.checks.runner import run
from lemmacheck.report import write_report
from lemmacheck.spec import Curve, Derivation, Paper, Plot, use
from lemmacheck.spec.exhibits import Display


def small_paper():
    paper = Paper("small", title="A small paper", note="About `x^2`.\n\nA second paragraph.")
    paper.section("Steps", "Here `x` is real.")
    steps = [("Expand the square.", "(a - b)^2 >= 0"), ("Pass to the limit.", Display(r"\lim_{p \to 0} p", "lim p"))]
    derivation = Derivation(steps, constant="exp(B)", at={"B": 1})
    paper.claim("square", "2*a*b <= a^2 + b^2", title="Products and squares", derivation=derivation)
    paper.claim("slip", "x <= x^2", given="x >= 0", erratum="refuted", note="It fails below 1. Otherwise it holds.")
    paper.claim("slip-repaired", "x <= x^2", given="x >= 1")
    paper.claim("chain", "0 <= x^2 <= x")
    paper.claim("pole", "1/x^2 >= 0")
    paper.claim("empty", "x >= 5", given=["x > 1", "x < 0"])
    paper.claim("jensen", "E[Y^2] <= E[Y]^2", random="Y")
    paper.claim("growth", "n^2 <~ n", given="n >= 1")
    paper.section("Results")
    paper.assumption("small-loss", "R <= T/2", given="T >= 1")
    paper.cited("classic", source="A textbook")
    paper.unchecked("far", reason="It quantifies over all algorithms.")
    paper.assumption("bare", "u <= v")
    paper.claim("theorem-1", "R <= T", given="T >= 1", uses=["small-loss", use("square", a="T", b=1)])
    paper.result("theorem-2", "R <= T^2", rests_on="slip", erratum="gap", repair="theorem-1")
    paper.result("overclaim", "R <= T/4", given="T >= 1")
    paper.group("lemma-3", ["square", "slip-repaired"])

    @paper.property("small-loss", "overclaim", instances=st.integers(1, 50), examples=10)
    def a_third(rounds):
        return {"R": rounds / 3, "T": rounds}

    @paper.plot("theorem-1")
    def regret():
        curves = [Curve("measured", [1, 10, 100], [0.3, 3, 33]), Curve("bound", [1, 100], 50, dashed=True)]
        return Plot("Regret", "rounds", "regret", curves, log_x=True, log_y=True, caption="Linear in `T`.")

    return paper


@pytest.fixture(scope="session")
def outcomes():
    return run(small_paper(), exhibits=True)


@pytest.fixture(scope="session")
def report(outcomes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_report(outcomes, folder)
    return folder


@pytest.fixture
def reported(tmp_path):
    def report_on(*papers, only=()):
        write_report([outcome for paper in papers for outcome in run(paper, only, exhibits=True)], tmp_path / "report")
        return tmp_path / "report"

    return report_on
