"""What a run finds out about each statement."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from lemmacheck.symbolic.result import Result

if TYPE_CHECKING:
    from lemmacheck.spec import Derivation, Paper, Plot, Statement
    from lemmacheck.symbolic.deduce import Assumed

STANDING = ("proved", "conditional", "tested")
FALLEN = ("refuted", "undefined", "vacuous", "gap")


@dataclass(frozen=True)
class Trial:
    """One property, run against one statement."""

    name: str
    count: int = 0  # instances that met the hypotheses
    discarded: int = 0
    ratio: float | None = None  # the largest value / bound
    slack: float | None = None  # the smallest bound - value
    failure: str = ""  # why it did not pass
    instance: str = ""  # the shrunk instance that it failed on
    link: int = 0  # the index of the link that failed
    refutation: Result | None = None  # the kernel's confirmation of the failure

    @property
    def failure_text(self) -> str:
        return f"property {self.name}: {self.failure}" + f", on {self.instance}" * bool(self.instance)


@dataclass(frozen=True)
class Link:
    """One link of a statement's formula, with the kernel's work on it if there was any."""

    verdict: str
    result: Result
    assumes: tuple[str, ...] = ()
    cause: str = ""


@dataclass(frozen=True)
class Outcome:
    paper: Paper
    statement: Statement
    verdict: str
    seconds: float = 0.0
    links: tuple[Link, ...] = ()  # one for each of statement.claims
    assumes: tuple[str, ...] = ()  # ids of assumed statements; for a refutation, what its witness takes for granted
    assumed: tuple[Assumed, ...] = ()  # the relations that a deduction takes from those statements
    trials: tuple[Trial, ...] = ()
    cause: str = ""  # why it is a gap, unknown or unchecked, or which instance refutes it
    derivation: Derivation | None = None
    plots: tuple[Plot, ...] = ()
    parts: tuple[Outcome, ...] = ()  # of a group

    @property
    def id(self) -> str:
        return self.statement.id

    @property
    def stands(self) -> bool:
        return self.verdict in STANDING

    def of_link(self, index: int) -> Outcome:
        """One link of a chain, as if it stood alone."""
        whole, link, only = self.statement, self.links[index], slice(index, index + 1)
        part = replace(whole, id=f"{whole.id}#{index + 1}", claims=whole.claims[only], doubts=whole.doubts[only])
        return Outcome(self.paper, part, link.verdict, link.result.seconds, (link,), link.assumes, cause=link.cause)

    @property
    def chain(self) -> list[Outcome]:
        """Its links, if it has several."""
        return [self.of_link(index) for index in range(len(self.links))] if len(self.links) > 1 else []

    @property
    def status(self) -> int:
        """Its exit status. An erratum passes only with the verdict that is recorded for it."""
        if self.verdict == "unknown":
            return 3
        erratum = self.statement.erratum
        return int(self.verdict != erratum if erratum else self.verdict in FALLEN)


def worst(verdicts: Iterable[str]) -> str:
    """The verdict of a whole, from those of its parts."""
    return min(verdicts, key=(*FALLEN, "unknown", "unchecked", "cited", *STANDING[::-1]).index)


def exit_status(outcomes: Iterable[Outcome]) -> int:
    statuses = {outcome.status for outcome in outcomes}
    return 1 if 1 in statuses else max(statuses, default=0)
