"""One interface to the searches for a proof of each kind of claim, with an author's hints applied."""

from dataclasses import replace
from typing import Protocol

from ..kernel.claims import Claim, Step
from ..kernel.replay import reduce_goal
from ..result import NO_HINTS, Hints
from .prover import Prover
lazy from .moments import MomentSearch
lazy from .rates import RateSearch


class Search(Protocol):
    """`prove` returns by its deadline, a value of `time.monotonic()`, and the next call goes on from there."""

    @property
    def exhausted(self) -> bool: ...

    def prove(self, deadline: float) -> Step | None: ...


class ScalarSearch:
    def __init__(self, claim: Claim, prover: Prover) -> None:
        self.claim, self.prover = claim, prover

    @property
    def exhausted(self) -> bool:
        return self.prover.gave_up(self.claim)

    def prove(self, deadline: float) -> Step | None:
        return self.prover.prove(self.claim, deadline)


class HintedSearch:
    """The first lemma, or else the first split, and a search for each claim that it leaves."""

    def __init__(self, claim: Claim, prover: Prover, hints: Hints) -> None:
        if hints.lemmas:
            self.step = Step("step", hints.lemmas[:1])
            later = [Hints(), replace(hints, lemmas=hints.lemmas[1:])]
        else:
            self.step = Step("split", hints.splits[:1])
            later = [Hints(), *[replace(hints, splits=hints.splits[1:])] * 2]
        goals = [goal for goal in reduce_goal(claim, self.step.rule, self.step.arguments) if isinstance(goal, Claim)]
        self.pending = [search_for(goal, prover, rest) for goal, rest in zip(goals, later, strict=True)]

    @property
    def exhausted(self) -> bool:
        return bool(self.pending) and self.pending[0].exhausted

    def prove(self, deadline: float) -> Step | None:
        while self.pending and (proof := self.pending[0].prove(deadline)):
            self.step = replace(self.step, premises=(*self.step.premises, proof))
            self.pending.pop(0)
        return None if self.pending else self.step


def search_for(claim: Claim, prover: Prover, hints: Hints = NO_HINTS) -> Search:
    if hints.lemmas or (hints.splits and claim.kind != "rate"):
        return HintedSearch(claim, prover, hints)
    if claim.kind == "moment":
        return MomentSearch(claim, prover)
    if claim.kind == "rate":
        return RateSearch(claim, prover)
    return ScalarSearch(claim, prover)
