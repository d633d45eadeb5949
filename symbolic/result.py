"""What the prover answers for one claim."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from .kernel.claims import Claim, Relation, Step
from .kernel.terms import Term

if TYPE_CHECKING:
    from .kernel.verdicts import Judgement


@dataclass(frozen=True)
class Hints:
    """An author's suggestions. The kernel checks each use, so a wrong hint cannot give a wrong verdict."""

    lemmas: tuple[Relation, ...] = ()  # proved first, in order, under the claim's hypotheses
    substitutions: tuple[tuple[str, Term], ...] = ()  # (u, term): work in the new variable u = term
    splits: tuple[Relation, ...] = ()  # prove the claim where this holds, and where it does not


NO_HINTS = Hints()


@dataclass(frozen=True)
class Result:
    """The verdict is the kernel's or "unknown". All else is commentary."""

    claim: Claim
    judgement: Judgement | None = None
    seconds: float = 0.0
    sides: tuple[str, str] | None = None  # both sides at the witness, as decimals
    value: str | None = None  # a best constant, to 50 digits
    enclosure: tuple[str, str] | None = None
    closed_form: Term | None = None
    open_goal: str | None = None  # where an unknown got stuck, or the cause
    slack: float | None = None  # the smallest margin seen, for an unknown
    mends: tuple[Result, ...] = ()  # proved variants of a claim that did not stand
    warnings: tuple[str, ...] = ()

    @property
    def verdict(self) -> str:
        return self.judgement.verdict if self.judgement else "unknown"

    @property
    def constant(self) -> Term | None:
        """The C of a proved rate, as its certificate has it."""
        if self.judgement and self.judgement.verdict == "proved" and self.claim.kind == "rate":
            return rate_constant(self.judgement.certificate.proof)
        return None


def rate_constant(proof: Step | None) -> Term | None:
    """Lemmas may come before the constant, and each leaves the rate as its last goal."""
    if proof is None:
        return None
    return proof.arguments[0] if proof.rule == "constant" else rate_constant(proof.premises[-1])
