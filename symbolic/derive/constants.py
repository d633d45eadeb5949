"""The best constant: a proof at one end of a narrow enclosure, and a witness against all beyond the other."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, log10
from time import monotonic

from flint import arb, ctx

from ..kernel.algebra import expand
from ..kernel.claims import Certificate, Claim, Relation, Step, Witness
from ..kernel.context import Context
from ..kernel.sequents import Reader
from ..kernel.terms import Rejected, Term, number, var
from ..kernel.verdicts import check
from ..result import Hints, Result
from ..search.proofs import Search, search_for
from ..search.prover import Prover
from ..search.terms import to_term
from ..search.witness.balls import Undefined, fraction, value_of
from ..search.witness.laws import averaged
from ..search.witness.numerals import recognised, written
from ..search.witness.refuter import Refuter
from ..search.witness.tidy import size, tidy
from ..syntax.printing import show
from .thresholds import PRECISION, Extreme, extreme
lazy from .parametric import best_function

DIGITS, ENCLOSED_DIGITS = 50, 14  # two units in the 14th digit on each side are a relative width under 1e-12
UNBOUNDED, NEGLIGIBLE = arb(10) ** 300, arb(10) ** -28
FIRST_TURN, CLOSED_FORM_SECONDS = 0.1, 1.0


def best_constant(claim: Claim, deadline: float, hints: Hints) -> Result:
    way, cause = -1 if claim.minimize else 1, "no point was found that asks anything of the constant"
    best: Extreme | None = None
    for atoms, rounds in ((2, 2), (2, 8), (3, 6), (3, 20)):
        found = extreme(claim, atoms, rounds) if monotonic() < deadline else None
        if found is None or (best and not (best.value - found.value) * way > abs(best.value) * 1e-13):
            continue
        best = found
        if is_unbounded(best):
            cause = f"no absolute constant seems to do, and no formula for {claim.constant} was proved"
            return best_function(claim, deadline, hints) or Result(claim, open_goal=cause)
        if result := certified(claim, best, deadline, hints):
            return result
        cause = f"the best constant seems to be {best.value.str(ENCLOSED_DIGITS, radius=False)}, but that is not proved"
    return Result(claim, open_goal=cause)


def is_unbounded(found: Extreme) -> bool:
    """Whether the value is huge, or is still growing as the point runs off to an open end."""
    if abs(found.value) > UNBOUNDED or found.threshold is None:
        return bool(abs(found.value) > UNBOUNDED)
    with ctx.workprec(8 * PRECISION), suppress(Undefined):
        coordinates = found.place.coordinates()
        far = [abs(c) > 30 and not span.reached(c) for c, span in zip(coordinates, found.place.spans, strict=True)]
        nearer = [
            (c if c.is_finite() else c.sgn() * 80) * 0.75 if out else c for c, out in zip(coordinates, far, strict=True)
        ]
        return bool(abs(value_of(found.threshold, found.chart.locate(nearer).values)) < abs(found.value) * 0.9)
    return False


def closed_form(found: Extreme) -> Term | None:
    """The simplest guess that agrees with the value: the threshold at an exact point, or a known number."""
    plain = Fraction(float(found.value)).limit_denominator(24)
    remote = any(abs(c) > 1000 and c.is_finite() for c in found.place.coordinates())
    if (found.threshold is None or remote) and abs(plain) < 1000 and abs(plain - float(found.value)) < 1e-6:
        return written(plain)  # a limit is found only roughly without a formula, or if it is as slow as 1/log(x)
    guesses = [written(guess) for guess in recognised(found.value)]
    with ctx.workprec(PRECISION):
        point = {name: next(recognised(value), None) for name, value in found.place.values.items()}
        if found.threshold and None not in point.values():
            guesses.append(tidy(found.threshold.substitute({x: written(v) for x, v in point.items() if v is not None})))
        with suppress(Rejected):
            guesses += [to_term(expand(Reader(Context())(guess))) for guess in guesses]
        for guess in sorted(guesses, key=size):
            with suppress(Undefined):
                if abs(value_of(guess) - found.value) < abs(found.value) * 1e-18 + NEGLIGIBLE:
                    return guess
    return None


def enclosure(value: arb) -> tuple[Fraction, Fraction]:
    if value == 0:
        return -Fraction(1, 10**20), Fraction(1, 10**20)
    unit = Fraction(10) ** (floor(log10(abs(float(value)))) + 1 - ENCLOSED_DIGITS)
    return (floor(fraction(value) / unit) - 1) * unit, (ceil(fraction(value) / unit) + 1) * unit


def decimal(value: Fraction) -> Term:
    return Term("num", value=value) if value >= 0 else -decimal(-value)


def certified(claim: Claim, found: Extreme, deadline: float, hints: Hints) -> Result | None:
    """None if a witness shows that some other point asks for more, or if the time runs out."""
    exact, prover = closed_form(found), Prover(hints=hints)
    with ctx.workprec(PRECISION):
        value = value_of(exact).mid() if exact else found.value
        low, high = enclosure(value)
    safe, beyond = (high, low) if claim.minimize else (low, high)
    sharpness = witness_beyond(claim, decimal(beyond), prover, deadline)
    values = [*filter(None, [exact]), decimal(safe)]
    searches = {at: search_for(claim.at_constant(at), prover, hints) for at in values}
    proved = sharpness and first_proof(searches, Refuter(claim.at_constant(values[-1])), deadline)
    if not proved:
        return None
    holds_at, proof = proved
    judgement = check(Certificate(claim, "proved", proof, sharpness, holds_at, decimal(beyond)))
    return Result(
        claim,
        judgement,
        value=value.str(DIGITS, radius=False, more=True),
        enclosure=(show(decimal(low)), show(decimal(high))),
        closed_form=exact if holds_at is exact else None,
    )


def first_proof(searches: dict[Term, Search], refuter: Refuter, deadline: float) -> tuple[Term, Step] | None:
    """The searches take turns. The first is preferred, and goes on for a while after a later one has succeeded."""
    turn, best = FIRST_TURN, None
    while searches and monotonic() < deadline:
        for index, (at, search) in enumerate(list(searches.items())):
            if proof := search.prove(min(deadline, monotonic() + turn)):
                best, searches = (at, proof), dict(list(searches.items())[:index])
                deadline = min(deadline, monotonic() + CLOSED_FORM_SECONDS)
                break
        searches = {at: search for at, search in searches.items() if not search.exhausted}
        if not best and refuter.search(min(deadline, monotonic() + turn / 3)):
            break
        turn *= 1.6
    return best


def witness_beyond(claim: Claim, beyond: Term, prover: Prover, deadline: float) -> Witness | None:
    """A witness at the bound, with proofs that it is one at every constant beyond it too."""
    name = str(claim.constant)
    refuter = Refuter(claim.at_constant(beyond))
    judgement = refuter.quick() or refuter.search(deadline)
    witness = judgement.certificate.witness if judgement and judgement.verdict == "refuted" else None
    if witness is None:
        return None
    region = Claim(claim.goal, (Relation(var(name), "<" if claim.minimize else ">", beyond),))
    # With C in a denominator such as 2 + C*x, a fixed point meets the pole, and one that shrinks as C grows does not.
    distance = beyond - var(name) if claim.minimize else var(name) - beyond
    shrinking = replace(witness, values={x: value / (number(1) + distance) for x, value in witness.values.items()})
    for choice in (witness, shrinking):
        if (lemmas := proofs_at(choice, claim, region, prover, deadline)) is not None:
            return replace(choice, lemmas=lemmas)
    return None


def proofs_at(
    witness: Witness, claim: Claim, region: Claim, prover: Prover, deadline: float
) -> tuple[tuple[Relation, Step], ...] | None:
    """Lemmas that make a witness meet the hypotheses and break the goal, for each constant of the region."""
    lemmas: dict[Relation, Step] = {}
    for relation in (*claim.given, claim.goal.negated()):
        for atom in witness.atoms or [{}]:
            sides = (averaged(side, witness.atoms, witness.probs) for side in (relation.left, relation.right))
            left, right = (side.substitute({**witness.values, **atom}) for side in sides)
            lemma = Relation(left, relation.op, right)
            if claim.constant in lemma.variables and lemma not in lemmas:
                if not (proof := prover.prove(region.with_goal(lemma), deadline)):
                    return None
                lemmas[lemma], region = proof, region.assuming(lemma)
    return tuple(lemmas.items())
