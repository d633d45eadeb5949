"""`prove`, for Python and Jupyter."""

import atexit
import os
import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from lemmacheck.checks import describe
from lemmacheck.checks.outcome import Outcome
from lemmacheck.checks.runner import decide_link, run_claim
from lemmacheck.checks.workers import Pool
from lemmacheck.spec import Statement
from lemmacheck.symbolic.kernel.claims import Relation
from lemmacheck.symbolic.syntax.fields import Formula, Names, Reader, listed, read_claims, read_hints
from lemmacheck.symbolic.syntax.plain import BadInput, read_relations
lazy from lemmacheck.symbolic.kernel.certificates import dumps
lazy from lemmacheck.symbolic.syntax.latex import read_latex, to_latex
lazy from lemmacheck.symbolic.syntax.sympy_bridge import declared

lazy from .files import check_certificate_path, write_certificate

_idle: dict[int, list[Pool]] = {}  # by process, because a forked child must not use its parent's workers


class Answer:
    """What `prove` found. It is true only if the claim is proved. The fields are those of a `--json` row."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome, self.row = outcome, describe.rows(outcome)[-1]
        self.verdict: str = self.row["verdict"]
        self.seconds: float = self.row["seconds"]
        self.reading: str | None = self.row.get("reading")
        self.witness: dict[str, Any] | None = self.row.get("witness")
        self.value: str | None = self.row.get("value")
        self.enclosure: tuple[str, str] | None = self.row.get("enclosure")
        self.closed_form: str | None = self.row.get("closed_form")
        self.assumes: tuple[str, ...] = self.row.get("assumes", ())
        self.links = [Answer(link) for link in outcome.chain]

    @property
    def certificate(self) -> str | None:
        """The text that `lemmacheck verify` replays."""
        certificates = describe.certificates(self.outcome)
        return dumps(certificates) if certificates else None

    def steps(self) -> str:
        return "\n".join(describe.lines(self.outcome, steps=True, named=False))

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return "\n".join(describe.lines(self.outcome, named=False))

    def _repr_markdown_(self) -> str:
        if self.links:
            return "\n\n".join(link._repr_markdown_() for link in self.links)
        (claim,) = self.outcome.statement.claims
        given = " given " + ", ".join(f"${to_latex(h)}$" for h in claim.given) if claim.given else ""
        details = [line.strip() for line in describe.lines(self.outcome)[1:]]
        bullets = ["- " + re.sub(r"[\\`*_$<>&\[\]~]", lambda m: f"&#{ord(m[0])};", line) for line in details]
        return "\n".join([f"**{self.verdict}**: ${to_latex(claim.goal)}${given}", "", *bullets])


def prove(
    claim: Formula,
    given: Formula = (),
    *,
    integers: Names = (),
    random: Names = (),
    minimize: Names = None,
    maximize: Names = None,
    latex: bool = False,
    preamble: str | Path | None = None,
    timeout: float = 10,
    certificate: str | Path | None = None,
    lemmas: Formula = (),
    substitutions: Any = (),
    splits: Formula = (),
    integer: Names = (),
) -> Answer:
    """Prove or refute a claim, given as text or as a sympy relation. Raises BadInput if it cannot be read.

    The arguments are those of `lemmacheck prove`; `integer` is another spelling of `integers`.
    """
    if not timeout > 0:
        raise BadInput(f"the timeout must be a positive number of seconds, not {timeout}")
    claim, given, integers = listed(claim), listed(given), listed(integers) + listed(integer)
    statement = Statement("claim", "claim")
    read: Reader = read_relations
    if latex or preamble:
        if len(claim) != 1 or not isinstance(claim[0], str):
            raise BadInput("a LaTeX claim is one string")
        macros = Path(preamble) if preamble else None
        reading = read_latex(claim[0], given, integers, random, minimize, maximize, macros)
        read = partial(_latex_hint, macros)
        statement.claims, statement.fragments = tuple(reading.claims), reading.fragments
        statement.doubts = tuple(map(reading.doubts, reading.claims))
    else:
        signs, whole = declared_by([*claim, *given])
        statement.claims = tuple(read_claims(claim, given + signs, integers + whole, random, minimize, maximize))
    statement.hints = read_hints(lemmas, substitutions, splits, read)
    if certificate:
        check_certificate_path(Path(certificate))
    answer = Answer(decide_statement(statement, timeout))
    if certificate and (text := answer.certificate):
        write_certificate(Path(certificate), text)
    return answer


def _latex_hint(preamble: Path | None, text: str) -> list[Relation]:
    if "\\" not in text and "{" not in text:
        return read_relations(text)
    return [claim.goal for claim in read_latex(text, preamble=preamble).claims]


def declared_by(formulas: Iterable[Any]) -> tuple[list[Any], list[str]]:
    if symbols := {symbol for formula in formulas for symbol in getattr(formula, "free_symbols", ())}:
        return declared(symbols)
    return [], []


def decide_statement(statement: Statement, timeout: float) -> Outcome:
    """A worker is kept for the next call. Each thread that is proving has one to itself."""
    pools = _idle.setdefault(os.getpid(), [])
    try:
        pool = pools.pop()
    except IndexError:
        pool = Pool(decide_link)
    try:
        outcome = run_claim(pool, statement, timeout)
    except BaseException:
        pool.close()
        raise
    pools.append(pool)
    return outcome


@atexit.register
def _close() -> None:
    for pool in _idle.pop(os.getpid(), []):
        pool.close()
