"""The order in which proofs of a rate are tried."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from ...kernel.claims import Claim, Step
from ...kernel.terms import Rejected
from ..prover import Prover
from .effort import Effort, OutOfTime
from .guesses import by_guess, term_by_term
from .structure import by_constant_one, by_structure

Method = Callable[[Claim, Effort], Step | None]
FIRST_PATIENCE, GROWTH = 0.15, 3


class Rounds:
    """Rounds of every method, with more patience in each, until none has a use for more."""

    def __init__(self, claim: Claim, prover: Prover, methods: Sequence[Method]) -> None:
        self.claim, self.effort, self.methods, self.turn = claim, Effort(prover, FIRST_PATIENCE), list(methods), 0

    @property
    def exhausted(self) -> bool:
        return not self.methods

    def prove(self, deadline: float) -> Step | None:
        self.effort.deadline = deadline
        with np.errstate(all="ignore"), suppress(OutOfTime):
            while self.methods:
                self.effort.check_time()
                self.effort.wanting = False
                with suppress(Rejected):
                    if proof := self.methods[self.turn](self.claim, self.effort):
                        return proof
                if self.effort.wanting:
                    self.turn += 1
                else:
                    del self.methods[self.turn]
                if self.turn == len(self.methods):
                    self.turn, self.effort.patience = 0, self.effort.patience * GROWTH
        return None


class RateSearch(Rounds):
    def __init__(self, claim: Claim, prover: Prover) -> None:
        super().__init__(claim, prover, [by_structure, by_guess, term_by_term])


class MagnitudeSearch(Rounds):
    """For an ordinary inequality whose constants leave room, as a tuned bound's often do."""

    def __init__(self, claim: Claim, prover: Prover) -> None:
        super().__init__(claim, prover, [by_constant_one] * (claim.goal.op in ("<", "<=", ">", ">=")))
