"""Deciding a claim: the searches for a proof and for a witness take turns until the kernel accepts one."""

from dataclasses import replace
from time import monotonic

from .kernel.claims import ABSURD, Certificate, Claim, Step
from .kernel.sequents import Sequent
from .kernel.terms import Rejected
from .kernel.verdicts import Judgement, check
from .result import NO_HINTS, Hints, Result
from .search.proofs import Search, search_for
from .search.prover import Prover
from .search.terms import to_relation
from .search.witness.refuter import Refuter, sides
from .syntax.printing import show
lazy from .derive.constants import best_constant
lazy from .search.mend import mends

FIRST_TURN, GROWTH, REFUTING_SHARE = 0.06, 1.6, 0.25
MENDING_SHARE, MOST_MENDING = 0.05, 1.0


def decide(claim: Claim, timeout: float = 10, hints: Hints = NO_HINTS, mend: bool = False) -> Result:
    """The searches watch the clock themselves. Only a worker process can stop a library call that overruns it.

    With `mend`, a little of the time is kept for proving variants of a claim that does not stand.
    """
    started = monotonic()
    mending = min(MOST_MENDING, timeout * MENDING_SHARE) if mend else 0
    try:
        if claim.constant:
            result = best_constant(claim, started + timeout, hints)
        else:
            result = settle(claim, started + timeout - mending, hints)
    except Rejected as error:
        result = Result(claim, open_goal=str(error))
    if mending and result.verdict not in ("proved", "vacuous"):
        result = mended(result, min(MOST_MENDING, started + timeout - monotonic()))
    return replace(result, seconds=monotonic() - started)


def mended(result: Result, seconds: float) -> Result:
    try:
        return replace(result, mends=mends(result, decide, seconds))
    except Exception as error:  # A fault on some variant must not cost the claim its verdict.
        return replace(result, warnings=(*result.warnings, f"the search for a mend failed: {error!r}"))


def settle(claim: Claim, deadline: float, hints: Hints) -> Result:
    refuter, prover = Refuter(claim), Prover()
    found = contest(claim, refuter, prover, deadline, hints)
    return proved(claim, found, refuter, prover, deadline) if isinstance(found, Step) else found


def contest(claim: Claim, refuter: Refuter, prover: Prover, deadline: float, hints: Hints) -> Step | Result:
    """A proof that the kernel has yet to see, or the result that there is none."""
    judgement = refuter.quick()
    searches: list[Search] = [] if judgement else [search_for(claim, prover)]
    if searches and hints != NO_HINTS:
        searches.insert(0, search_for(claim, Prover(hints=hints), hints))
    turn, halfway = FIRST_TURN, (monotonic() + deadline) / 2
    last_resort = claim.kind == "scalar"
    while not judgement and monotonic() < deadline and (searches or not refuter.exhausted):
        for search in searches[: 1 if monotonic() < halfway else None]:  # the hints have the first half to themselves
            if proof := search.prove(min(deadline, monotonic() + turn)):
                return proof
        searches = [search for search in searches if not search.exhausted]
        judgement = refuter.search(min(deadline, monotonic() + turn * REFUTING_SHARE))
        if (
            not (judgement or searches)
            and (refuter.exhausted or monotonic() > halfway)
            and last_resort
            and prover.looks_false(claim)
        ):
            # No witness bears the samples out, so rounding may have misled them.
            searches, last_resort = [search_for(claim, Prover(stubborn=True))], False
        turn *= GROWTH
    if judgement:
        return against(judgement)
    return Result(claim, open_goal=described(prover.open_goal(claim)) or show(claim.goal), slack=refuter.slack)


def described(goal: Sequent | None) -> str | None:
    if goal is None:
        return None
    left, *facts = (show(to_relation(fact, goal.context)) for fact in (goal.goal, *goal.context.facts))
    return f"{left} given {', '.join(facts)}" if facts else left


def against(judgement: Judgement) -> Result:
    claim, witness = judgement.certificate.claim, judgement.certificate.witness
    return Result(claim, judgement, sides=sides(claim, witness) if witness else None)


def proved(claim: Claim, proof: Step, refuter: Refuter, prover: Prover, deadline: float) -> Result:
    """A proof says little if the hypotheses cannot be met, so look for a point that meets them, or a contradiction."""
    turn, contradiction = FIRST_TURN, None
    while not (point := refuter.domain_point(monotonic() + turn)):
        contradiction = contradiction or search_for(claim.with_goal(ABSURD), prover)
        if absurd := contradiction.prove(min(deadline, monotonic() + turn)):
            return Result(claim, check(Certificate(claim, "vacuous", absurd)))
        turn *= 3
        if monotonic() + 2 * turn > deadline:
            break
    warnings = () if point else ("no point was found that meets the hypotheses, so they may contradict each other",)
    return Result(claim, check(Certificate(claim, "proved", proof, point)), warnings=warnings)
