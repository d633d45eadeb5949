"""The `verify` command. It loads the kernel and no search."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from lemmacheck.checks import describe
from lemmacheck.checks.outcome import Link, Outcome, exit_status, worst
from lemmacheck.checks.targets import read_text
from lemmacheck.checks.workers import Failed, Pool
from lemmacheck.spec import Paper, Statement
from lemmacheck.symbolic.kernel import certificates
from lemmacheck.symbolic.kernel.terms import Rejected, var
from lemmacheck.symbolic.kernel.verdicts import Judgement
from lemmacheck.symbolic.result import Result
from lemmacheck.symbolic.syntax.plain import BadInput, read_term, show


def verify(options: Namespace) -> int:
    """A certificate that the kernel rejects is bad input. The other files are still replayed."""
    outcomes, rejected = [], False
    with Pool(_replay) as pool:
        for path in map(Path, options.certificates):
            pool.submit(path, (path,), options.timeout)
            _, answer, seconds = pool.collect()
            if isinstance(answer, str):
                rejected = True
                print(describe.printable(answer), file=sys.stderr)
                continue
            outcomes.append(_outcome(path, answer, seconds))
            rows, lines = describe.rows(outcomes[-1]), describe.lines(outcomes[-1], options.steps)
            print("\n".join(map(json.dumps, rows) if options.json else lines))
    return 2 if rejected else exit_status(outcomes)


def _replay(path: Path) -> list[Judgement] | str:
    """The kernel's judgements, or why there are none."""
    try:
        judgements = certificates.verify(read_text(path, certificates.MOST_CHARACTERS))
    except OSError as error:
        return f"{path}: {error.strerror}"
    except BadInput as error:
        return str(error)
    except Rejected as error:
        return f"{path}: rejected: {error}"
    for name in {name for judgement in judgements for name in judgement.certificate.claim.variables}:
        if not _reads_as_itself(name):
            return f"{path}: rejected: a variable that is called {name!r:.40} would be misread"
    return judgements


def _reads_as_itself(name: str) -> bool:
    try:
        return read_term(name) == var(name)
    except BadInput:
        return False


def _outcome(path: Path, answer: list[Judgement] | Failed, seconds: float) -> Outcome:
    if isinstance(answer, Failed):
        return Outcome(Paper(path.stem), Statement(path.stem, "claim"), "unknown", seconds, cause=answer.cause)
    links = tuple(Link(j.verdict, Result(j.certificate.claim, j), cause=_bounds(j)) for j in answer)
    statement = Statement(path.stem, "claim", tuple(link.result.claim for link in links))
    cause = "; ".join(link.cause for link in links if link.cause)
    return Outcome(Paper(path.stem), statement, worst(link.verdict for link in links), seconds, links, cause=cause)


def _bounds(judgement: Judgement) -> str:
    claim, holds, fails = (getattr(judgement.certificate, name) for name in ("claim", "holds_at", "fails_beyond"))
    if holds is None or fails is None:
        return ""
    side = "<" if claim.minimize else ">"
    return f"holds at {claim.constant} = {show(holds)}, and fails for every {claim.constant} {side} {show(fails)}"
