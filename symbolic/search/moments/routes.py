"""What the moment search proposes: a chain of the kernel's claim rules, and the work of closing its goals."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...kernel.claims import Claim, Step
from ...kernel.replay import reduce_goal
from ...kernel.signs import Fact
from ..proofs import Search
from .guides import Script


class Link(NamedTuple):
    """A rule whose last goal the route goes on with. The goals numbered in `deep` are moment claims of their own."""

    rule: str
    arguments: tuple[Any, ...]
    deep: tuple[int, ...] = ()
    script: Script = ()  # for the first goal


class Leaf(NamedTuple):
    claim: Claim
    deep: bool
    script: Script = ()


@dataclass(frozen=True, eq=False)
class Known:
    """A fact about moments that seems true, the link that would prove it, and the facts on which that rests."""

    fact: Fact
    link: Callable[[], Link]
    needs: tuple[Known, ...] = ()


class Route(NamedTuple):
    """Links, and then the claim's goal: as a scalar one, or if `deep` as a moment claim with more hypotheses."""

    links: tuple[Link, ...]
    deep: bool = False
    script: Script = ()
    credit: float = 0  # seconds for which it has the processor to itself


def in_order(facts: Iterable[Known]) -> list[Known]:
    """The facts and all that they rest on, each once and after its needs."""
    return list(dict.fromkeys(each for known in facts for each in (*in_order(known.needs), known)))


class Attempt:
    """A route as the kernel works it out, with a search for each goal that it leaves."""

    def __init__(self, claim: Claim, route: Route, search_for: Callable[[Leaf], Search]) -> None:
        self.branches: list[tuple[Link, list[Search]]] = []
        self.leaves: list[Leaf] = []
        for link in route.links:
            *others, claim = (g for g in reduce_goal(claim, link.rule, link.arguments) if isinstance(g, Claim))
            leaves = [Leaf(goal, index in link.deep, () if index else link.script) for index, goal in enumerate(others)]
            self.branches.append((link, [search_for(leaf) for leaf in leaves]))
            self.leaves += leaves
        self.leaves.append(Leaf(claim, route.deep, route.script))
        self.last = search_for(self.leaves[-1])
        self.pending = [search_for(leaf) for leaf in sorted(self.leaves, key=lambda leaf: leaf.deep)]
        self.proofs: dict[Search, Step] = {}

    @property
    def exhausted(self) -> bool:
        return any(search.exhausted for search in self.pending)

    def prove(self, deadline: float) -> Step | None:
        while self.pending and (proof := self.pending[0].prove(deadline)):
            self.proofs[self.pending.pop(0)] = proof
        if self.pending:
            return None
        step = self.proofs[self.last]
        for link, searches in reversed(self.branches):
            step = Step(link.rule, link.arguments, (*(self.proofs[search] for search in searches), step))
        return step
