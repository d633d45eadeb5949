"""The order in which proofs of a rate are tried."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic, process_time

import numpy as np

from ...kernel.claims import Claim, Step
from ...kernel.terms import Rejected
from ..prover import Prover
from .effort import Effort, OutOfTime
from .guesses import by_elimination, by_guess, term_by_term
from .structure import by_constant_one, by_factors, by_structure

Method = Callable[[Claim, Effort], Step | None]
FIRST_PATIENCE, GROWTH, FIRST_SLICE = 0.1, 3, 0.4


@dataclass
class Attempt:
    method: Method
    patience: float = FIRST_PATIENCE
    spent: float = 0.0


class Rounds:
    """Methods take turns by the time that they have had. One that fails is retried with more patience, or dropped."""

    def __init__(self, claim: Claim, prover: Prover, methods: Sequence[Method]) -> None:
        self.claim, self.effort, self.attempts = claim, Effort(prover), [Attempt(method) for method in methods]

    @property
    def exhausted(self) -> bool:
        return not self.attempts

    def prove(self, deadline: float) -> Step | None:
        while self.attempts and monotonic() < deadline:
            started = process_time()
            attempt = min(self.attempts, key=lambda attempt: attempt.spent // FIRST_SLICE)
            self.effort.begin(min(deadline, monotonic() + max(FIRST_SLICE, attempt.spent)), attempt.patience)
            with np.errstate(all="ignore"), suppress(OutOfTime):
                with suppress(Rejected):
                    if proof := attempt.method(self.claim, self.effort):
                        return proof
                attempt.patience *= GROWTH
                self.attempts.remove(attempt)
                self.attempts += [attempt] * self.effort.wanting
            attempt.spent += process_time() - started
        return None


class RateSearch(Rounds):
    def __init__(self, claim: Claim, prover: Prover) -> None:
        super().__init__(claim, prover, [by_structure, by_guess, term_by_term, by_elimination])


class MagnitudeSearch(Rounds):
    """For an ordinary inequality whose constants leave room, as a tuned bound's often do."""

    def __init__(self, claim: Claim, prover: Prover) -> None:
        super().__init__(claim, prover, [by_constant_one, by_factors] * (claim.goal.op in ("<", "<=", ">", ">=")))
