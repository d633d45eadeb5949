"""Checks a paper: hands its claims and evidence to workers, each statement after the steps that it needs."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

from lemmacheck.spec import Paper, Statement
from lemmacheck.symbolic.decide import decide
from lemmacheck.symbolic.deduce import Deduction, Premise, deduce
from lemmacheck.symbolic.kernel.claims import Claim
from lemmacheck.symbolic.result import Hints

from .outcome import Outcome
from .status import Findings, conclude, premises, speaks_for_itself
from .workers import Pool
lazy from .counterexamples import run_counterexample
lazy from .properties import run_property

EVIDENCE_TIMEOUTS = 10  # a property, a counterexample or an exhibit may take as long as this many claims


class Task(NamedTuple):
    id: str
    kind: str  # "link", "property", "counterexample", "derivation" or "plot"
    number: int


def patience(timeout: float) -> float:
    """When a search that has not kept its own deadline is killed."""
    return 1.05 * timeout + 0.5


def run(
    paper: Paper,
    only: Iterable[str] = (),
    timeout: float = 10,
    jobs: int = 1,
    seed: int = 0,
    exhibits: bool = False,
    progress: Callable[[Outcome], None] = lambda outcome: None,
) -> list[Outcome]:
    """The outcomes of the statements in `only`, or of all, in the paper's order.

    Their steps are checked too, and `progress` hears of each. With `exhibits`, derivations and plots are made.
    """
    with Runner(paper, timeout, jobs, seed, exhibits, progress) as runner:
        return runner.check(only)


class Runner:
    """Keeps its workers and its outcomes from one call of `check` to the next."""

    def __init__(
        self,
        paper: Paper,
        timeout: float = 10,
        jobs: int = 1,
        seed: int = 0,
        exhibits: bool = False,
        progress: Callable[[Outcome], None] = lambda outcome: None,
    ) -> None:
        paper.validate()
        self.paper, self.timeout, self.exhibits, self.progress = paper, timeout, exhibits, progress
        self.pool = Pool(partial(_work, paper, timeout, seed), jobs)
        self.outcomes: dict[str, Outcome] = {}

    def __enter__(self) -> Runner:
        return self

    def __exit__(self, *error: object) -> None:
        self.pool.close()

    def check(self, only: Iterable[str] = ()) -> list[Outcome]:
        wanted = {self.paper.links(id)[0].id for id in only} or set(self.paper.statements)
        graph = closure(self.paper, wanted)
        order = TopologicalSorter({id: needs for id, needs in graph.items() if id not in self.outcomes})
        order.prepare()
        findings: defaultdict[str, Findings] = defaultdict(Findings)
        pending: Counter[str] = Counter()
        while order.is_active():
            if ready := order.get_ready():
                pending.update({id: self._submit(self.paper[id]) for id in ready if id not in self.outcomes})
            else:
                finished = self.pool.collect()
                ready = (finished.key.id,)
                findings[finished.key.id].record(self.paper[finished.key.id], finished)
                pending[finished.key.id] -= 1
            for id in (id for id in ready if not pending[id]):
                if id not in self.outcomes:
                    self.outcomes[id] = conclude(self.paper, self.paper[id], findings[id], self.outcomes)
                    self.progress(self.outcomes[id])
                order.done(id)
        return [self.outcomes[id] for id in graph if id in wanted]

    def _submit(self, statement: Statement) -> int:
        counts = {
            "property": len(statement.properties),
            "counterexample": len(statement.counterexamples),
            "derivation": self.exhibits and callable(statement.derivation),
            "plot": self.exhibits * len(statement.plots),
            "link": len(statement.claims) * (statement.kind == "claim"),
        }
        used = premises(self.paper, statement, self.outcomes)
        for kind, count in counts.items():
            for task in (Task(statement.id, kind, number) for number in range(count)):
                if kind == "link":
                    self.pool.submit(task, (task, used), patience(self.timeout), first=bool(used))
                else:
                    self.pool.submit(task, (task, ()), patience(self.timeout * EVIDENCE_TIMEOUTS))
        return sum(counts.values())


def run_claim(pool: Pool, statement: Statement, timeout: float) -> Outcome:
    """Decide a claim that stands alone, in a pool whose work is `decide_link`."""
    findings = Findings()
    for number, claim in enumerate(statement.claims):
        pool.submit(Task(statement.id, "link", number), (claim, timeout, statement.hints), patience(timeout))
        findings.record(statement, pool.collect())
    return conclude(Paper(statement.id), statement, findings, {})


def decide_link(claim: Claim, timeout: float, hints: Hints, mend: bool = True) -> Deduction:
    return Deduction(decide(claim, timeout, hints, mend))


def closure(paper: Paper, ids: Iterable[str]) -> dict[str, list[str]]:
    """The statements and all that they need, in the paper's order, each with what it needs directly."""
    graph, queue = {}, list(ids)
    for id in queue:
        if id not in graph:
            graph[id] = paper.needs(paper[id])
            queue += graph[id]
    return {id: graph[id] for id in paper.statements if id in graph}


def _work(paper: Paper, timeout: float, seed: int, task: Task, used: Sequence[Premise]) -> Any:
    statement = paper[task.id]
    if task.kind == "property":
        return run_property(statement, statement.properties[task.number], seed << 32 | zlib.crc32(ascii(task).encode()))
    if task.kind == "counterexample":
        return run_counterexample(statement, statement.counterexamples[task.number])
    if task.kind == "plot":
        return statement.plots[task.number]()
    if task.kind == "derivation" and callable(statement.derivation):
        return statement.derivation()
    claim = statement.claims[task.number]
    if not used:
        return decide_link(claim, timeout, statement.hints, mend=paper.repair_of(statement) is None)
    deduction = deduce(claim, used, timeout, statement.hints, statement.probability)
    if deduction.result.verdict in ("refuted", "undefined") and speaks_for_itself(paper, statement):
        # The witness was about the claim and its steps together. A verdict needs one about the claim alone.
        alone = decide(claim, max(timeout - deduction.result.seconds, 0), statement.hints)
        if alone.verdict in ("refuted", "undefined"):
            return Deduction(alone)
        return replace(deduction, step=deduction.step or "the last step")
    return deduction
