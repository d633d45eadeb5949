"""Checks the bundled papers and rewrites their pages in docs/papers/."""

import sys
from pathlib import Path

from lemmacheck.checks.outcome import exit_status
from lemmacheck.checks.runner import run
from lemmacheck.checks.targets import BUNDLED, load
from lemmacheck.report import write_markdown

if __name__ == "__main__":
    outcomes = [outcome for name in BUNDLED for outcome in run(load(name), timeout=30, jobs=2, exhibits=True)]
    write_markdown(outcomes, Path(__file__).parent / "papers")
    for outcome in outcomes:
        if outcome.status:
            print(f"{outcome.paper.name}: {outcome.id} is {outcome.verdict}: {outcome.cause}", file=sys.stderr)
    sys.exit(exit_status(outcomes))
