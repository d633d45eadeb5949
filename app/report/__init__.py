"""Writes a run up: Markdown, a static site and a LaTeX appendix."""

from collections.abc import Sequence
from pathlib import Path

from lemmacheck.checks.outcome import Outcome

from ..files import write_files
from . import appendix, markdown, site
from .document import Figure
from .entries import Report, arrange
from .plots import draw


def write_report(outcomes: Sequence[Outcome], directory: Path) -> None:
    reports = arrange(outcomes)
    files = _markdown(reports) | site.pages(reports)
    for report in reports:
        files |= appendix.pages(report)
    write_files(directory, files)


def write_markdown(outcomes: Sequence[Outcome], directory: Path) -> None:
    """Only the Markdown and its plots."""
    write_files(directory, _markdown(arrange(outcomes)))


def _markdown(reports: Sequence[Report]) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {}
    for report in reports:
        files |= markdown.pages(report)
        files |= {b.path: draw(b.plot) for entry in report for b in entry.blocks if isinstance(b, Figure)}
    return files
