"""The `check` command."""

import json
import os
import sys
import time
from argparse import Namespace
from collections import Counter, deque
from collections.abc import Sequence
from pathlib import Path

from lemmacheck.checks import describe
from lemmacheck.checks.outcome import Outcome, exit_status
from lemmacheck.checks.runner import closure, run
from lemmacheck.checks.targets import load
from lemmacheck.spec import Paper
from lemmacheck.symbolic.kernel.certificates import dumps
from lemmacheck.symbolic.syntax.plain import BadInput

from .files import file_name, write_certificate
lazy from .report import write_report


def check(options: Namespace) -> int:
    started = time.monotonic()
    chosen = _choose([load(target) for target in dict.fromkeys(options.targets)], options.only)
    for folder in filter(None, (options.certificates, options.report)):
        Path(folder).mkdir(parents=True, exist_ok=True)
    jobs = options.jobs or min(os.process_cpu_count() or 1, 8)
    outcomes: list[Outcome] = []
    with _Printer(chosen, options) as printer:
        for paper, ids in chosen.items():
            outcomes += run(paper, ids, options.timeout, jobs, options.seed, bool(options.report), printer.hear)
    if options.certificates:
        _write_certificates(outcomes, Path(options.certificates))
    if options.report:
        write_report(outcomes, Path(options.report))
    print(_summary(outcomes, time.monotonic() - started), file=sys.stderr if options.json else sys.stdout)
    return exit_status(outcomes)


def _choose(papers: Sequence[Paper], only: Sequence[str]) -> dict[Paper, list[str]]:
    """The ids to check in each paper, in its order. An id of `only` must be in some paper."""
    wanted: dict[Paper, set[str]] = {paper: set() if only else set(paper.statements) for paper in papers}
    for id in only:
        errors = []
        for paper in wanted:
            try:
                wanted[paper].add(paper.links(id)[0].id)
            except BadInput as error:
                errors.append(str(error))
        if len(errors) == len(wanted):
            raise BadInput("\n".join(errors))
    return {paper: [id for id in paper.statements if id in ids] for paper, ids in wanted.items() if ids}


class _Printer:
    """Prints outcomes in the papers' order as soon as it can, above a progress bar if there is a terminal."""

    def __init__(self, chosen: dict[Paper, list[str]], options: Namespace) -> None:
        self.options = options
        self.queue = deque((paper, id) for paper, ids in chosen.items() for id in ids)
        self.total = sum(len(closure(paper, ids)) for paper, ids in chosen.items())
        self.heard: dict[tuple[Paper, str], Outcome] = {}

    def __enter__(self) -> _Printer:
        self._draw()
        return self

    def __exit__(self, *error: object) -> None:
        self._status("")

    def hear(self, outcome: Outcome) -> None:
        self.heard[outcome.paper, outcome.id] = outcome
        self._status("")
        while self.queue and self.queue[0] in self.heard:
            ready = self.heard[self.queue.popleft()]
            text = (
                map(json.dumps, describe.rows(ready))
                if self.options.json
                else describe.lines(ready, self.options.steps)
            )
            print("\n".join(text))
        self._draw()

    def _draw(self) -> None:
        self._status(f"[{'#' * (30 * len(self.heard) // self.total):30}] {len(self.heard)}/{self.total}")

    def _status(self, text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def _write_certificates(outcomes: Sequence[Outcome], folder: Path) -> None:
    """A file for each decided row. An id that several targets share is written as ID.json, then as ID~2.json."""
    seen: Counter[str] = Counter()
    for outcome in (part for whole in outcomes for part in (*whole.chain, whole)):
        seen[outcome.id] += 1
        if certificates := describe.certificates(outcome):
            repeat = f"~{seen[outcome.id]}" if seen[outcome.id] > 1 else ""
            write_certificate(folder / f"{file_name(outcome.id)}{repeat}.json", dumps(certificates))


def _summary(outcomes: Sequence[Outcome], seconds: float) -> str:
    counts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(o.verdict for o in outcomes).most_common())
    errata = sum(outcome.verdict == outcome.statement.erratum for outcome in outcomes)
    missed = sum(outcome.statement.erratum not in (None, outcome.verdict) for outcome in outcomes)
    notes = f"; recorded errata: {errata} found" * bool(errata or missed) + f", {missed} not found" * bool(missed)
    failing = [outcome.id for outcome in outcomes if outcome.status]
    lines = [f"not passing: {', '.join(failing[:20])}{', ...' * (len(failing) > 20)}"] * bool(failing)
    return "\n".join([*map(describe.printable, lines), f"{len(outcomes)} checked in {seconds:.1f} s: {counts}{notes}"])
