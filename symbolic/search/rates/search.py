"""The order in which proofs of a rate are tried."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from ...kernel.algebra import Rational
from ...kernel.claims import Claim, Step
from ...kernel.terms import Rejected
from ..plans import Plan
from ..prover import Prover
from ..samples import as_float
from ..terms import to_number
from .effort import Effort, OutOfTime
from .estimates import largest_ratio
from .rounding import reported
from .structure import explicit, outline

FIRST_PATIENCE, GROWTH = 0.15, 3
MARGINS = (1, 2, 8)  # multiples of the largest ratio seen
MOMENT_MARGINS = (1, 2, 4, 16, 256)


class RateSearch:
    """Rounds of every method, with more patience in each, until none has a use for more."""

    def __init__(self, claim: Claim, prover: Prover) -> None:
        self.claim, self.effort, self.exhausted = claim, Effort(prover), False
        self.effort.patience = FIRST_PATIENCE
        self.methods = [self.by_structure, self.by_guess]
        self.turn = 0

    def prove(self, deadline: float) -> Step | None:
        self.effort.deadline = deadline
        with np.errstate(all="ignore"), suppress(OutOfTime):
            while self.methods:
                self.effort.wanting = False
                with suppress(Rejected):
                    if proof := self.methods[self.turn]():
                        return proof
                if self.effort.wanting:
                    self.turn += 1
                else:
                    del self.methods[self.turn]
                if self.turn == len(self.methods):
                    self.turn, self.effort.patience = 0, self.effort.patience * GROWTH
            self.exhausted = True
        return None

    def at(self, constant: Rational) -> Step | None:
        return self.effort.follow(self.claim, Plan("constant", (to_number(constant),)))

    def by_structure(self) -> Step | None:
        found = outline(self.claim, self.effort)
        if not found:
            return None
        constant = reported(as_float(found.constant))
        return self.effort.follow(explicit(self.claim, constant), found.plan(constant)) and self.at(constant)

    def by_guess(self) -> Step | None:
        random = self.claim.random & self.claim.variables
        guesses = MOMENT_MARGINS if random else [largest_ratio(self.claim) * (1 - 1e-6) * margin for margin in MARGINS]
        return next(filter(None, (self.at(reported(guess)) for guess in guesses)), None)
