"""The papers of examples/ compile, and their checks can fail."""

import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from lemmacheck.checks.runner import run

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize("paper", sorted(EXAMPLES.glob("*.tex")), ids=lambda path: path.name)
def test_the_paper_compiles(paper, tmp_path):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", paper]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout


def test_a_learner_that_follows_the_worst_experts_is_caught(tmp_path):
    spec = tmp_path / "hedge.py"
    spec.write_text((EXAMPLES / "hedge.py").read_text().replace("softmax(-eta", "softmax(eta"))
    verdicts = {outcome.id: outcome.verdict for outcome in run(runpy.run_path(str(spec))["paper"])}
    assert (verdicts["upper"], verdicts["lower"], verdicts["regret"]) == ("refuted", "tested", "gap")
