"""docs/papers/ says what a fresh check of the bundled papers finds.

Left out of the comparison is whatever another machine or a new release of a library may change: what a page marks as
varying, the drawing of each plot, and the odd proof for which the LP solver picks another of several optima.
"""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from lemmacheck.checks.targets import BUNDLED
from lemmacheck.report import markdown
from lemmacheck.report.document import Figure
from lemmacheck.report.entries import arrange

PAGES = Path(__file__).parent.parent.parent / "docs" / "papers"
VARYING = re.compile(".*?".join(markdown.VARYING), re.S)
PROOF = re.compile("<details>.*?</details>", re.S)
SAME_PROOFS = 0.9
ADVICE = "docs/papers/ is stale: run `python docs/generate.py`"


def differences(fresh, kept):
    """The first line that differs, or else the share of proofs that differ, if that is too large."""
    ours, theirs = (
        [*filter(None, PROOF.sub("", VARYING.sub("", page)).splitlines()), "the end"] for page in (fresh, kept)
    )
    if ours != theirs:
        return next(f"{old!r} should be {new!r}" for new, old in zip(ours, theirs, strict=False) if new != old)
    ours, theirs = PROOF.findall(fresh), PROOF.findall(kept)
    same = sum(new == old for new, old in zip(ours, theirs, strict=False))
    stale = len(ours) != len(theirs) or same < SAME_PROOFS * len(ours)
    return f"only {same} of {len(ours)} proofs are the same" if stale else None


@pytest.mark.parametrize("name", BUNDLED)
def test_the_pages_are_fresh(checked, name):
    (report,) = arrange(checked(name))
    pages = markdown.pages(report)
    figures = {block.path: block.plot for entry in report for block in entry.blocks if isinstance(block, Figure)}
    kept = {path.relative_to(PAGES).as_posix() for path in PAGES.glob(f"{name}/**/*.*")}
    assert {f"{name}.md", *kept} == {*pages, *figures}, ADVICE
    committed = "".join((PAGES / file).read_text(encoding="utf-8") for file in pages)
    assert differences("".join(pages.values()), committed) is None, ADVICE
    for path, plot in figures.items():
        drawn = "".join("".join(ElementTree.parse(PAGES / path).getroot().itertext()).split())
        labels = [plot.x_label, plot.y_label, *(curve.label for curve in plot.curves)]
        assert all(re.sub(r"[\s`]", "", label) in drawn for label in labels), ADVICE


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("**conditional**", "**proved**", True),
        ("2 a b", "3 a b", True),
        ("2.718281828", "2.718281829", True),
        ("<summary>", "<summary>Reworded: ", True),
        ("10 instances", "9 instances", False),
        ("Shrunk instance: `1`", "Shrunk instance: `2`", False),
    ],
)
def test_what_counts_as_stale(report, old, new, stale):
    page = "".join(path.read_text(encoding="utf-8") for path in sorted(report.rglob("*.md")))
    assert old in page and bool(differences(page, page.replace(old, new))) == stale
