"""Assembles a deduction's certificate from the proofs of what it uses. The kernel replays the whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

from .decide import NO_HINTS, contest, proved
from .kernel.claim_rules import constant, lemma
from .kernel.claims import Certificate, Claim, Relation, Step
from .kernel.terms import Rejected, Term, call, number, total, var
from .kernel.verdicts import check
from .result import Hints, Result
from .search.proofs import search_for
from .search.prover import Prover
from .search.witness.refuter import Refuter
from .syntax.printing import show

EASY = 0.3  # seconds


@dataclass(frozen=True)
class Assumed:
    """Relations that are taken on trust from the statement `source`."""

    source: str
    relations: tuple[Relation, ...]
    probability: Term | None = None

    def substitute(self, values: Mapping[str, Term]) -> Assumed:
        relations = tuple(relation.substitute(values) for relation in self.relations)
        return Assumed(self.source, relations, self.probability and self.probability.substitute(values))


@dataclass(frozen=True)
class Premise:
    """One use of a statement. `proofs` prove its `claims`, if it was proved, with `assumed` among their hypotheses."""

    source: str
    claims: tuple[Claim, ...]
    substitution: Mapping[str, Term]
    proofs: tuple[Result, ...] = ()
    assumed: tuple[Assumed, ...] = ()

    @property
    def passed_on(self) -> list[Assumed]:
        return [assumed.substitute(self.substitution) for assumed in self.assumed]


@dataclass(frozen=True)
class Deduction:
    """`result` is about the claim with the assumed relations as hypotheses, or else about the `step` that failed."""

    result: Result
    step: str = ""


class _Stuck(Exception):
    def __init__(self, result: Result, step: str) -> None:
        self.result, self.step = result, step


def assumed_by(premises: Sequence[Premise]) -> tuple[Assumed, ...]:
    return tuple(dict.fromkeys(assumed for premise in premises for assumed in premise.passed_on))


def deduce(
    claim: Claim, premises: Sequence[Premise], timeout: float, hints: Hints, probability: Term | None = None
) -> Deduction:
    started = monotonic()
    builder = _Builder(claim, premises, started + timeout)
    try:
        builder.check_side_conditions()
        builder.check_union_bound(probability)
        deduction = Deduction(builder.prove(hints))
    except _Stuck as stuck:
        deduction = Deduction(stuck.result, stuck.step)
    except Rejected as error:
        deduction = Deduction(Result(claim, open_goal=f"the kernel does not accept the deduction: {error}"))
    seconds, warnings = monotonic() - started, (*deduction.result.warnings, *builder.warnings)
    return replace(deduction, result=replace(deduction.result, seconds=seconds, warnings=warnings))


class _Builder:
    def __init__(self, claim: Claim, premises: Sequence[Premise], deadline: float) -> None:
        self.claim, self.premises, self.deadline = claim, premises, deadline
        self.prover = Prover()
        self.assumed = assumed_by(premises)
        self.full = claim.assuming(*dict.fromkeys(r for assumed in self.assumed for r in assumed.relations))
        self.known = self.full  # with the conclusions of `lemmas`
        self.lemmas: list[Step] = []  # each still lacks its last premise
        self.warnings = [f"its conclusion is assumed, by {a.source}" for a in self.assumed if claim.goal in a.relations]

    def search(self, claim: Claim, deadline: float, hints: Hints = NO_HINTS) -> Step | Result:
        return contest(claim, Refuter(claim), Prover(), deadline, hints)

    def establish(self, claim: Claim, step: str) -> Step:
        """Most side conditions are easy, and follow from the hypotheses on their own variables."""
        if claim.goal in claim.given:
            return Step("given")
        near = replace(claim, given=tuple(h for h in claim.given if h.variables <= claim.goal.variables))
        if proof := search_for(near, self.prover).prove(min(self.deadline, monotonic() + EASY)):
            return _weakened(near, proof)
        found = self.search(claim, self.deadline)
        if isinstance(found, Result):
            raise _Stuck(found, step)
        return found

    def confirm(self, claim: Claim, step: str) -> None:
        """Have the kernel check a condition that is no part of the deduction's certificate."""
        check(Certificate(claim, "proved", self.establish(claim, step)))

    def check_side_conditions(self) -> None:
        """What is assumed holds only under its own hypotheses, so these must be met without its help."""
        known = self.claim
        for premise in self.premises:
            if premise.assumed:
                for condition in self._conditions(premise):
                    self.confirm(known.with_goal(condition), f"{premise.source} needs {show(condition)}")
            conclusions = [used.goal.substitute(premise.substitution) for used in premise.claims]
            passed = [relation for assumed in premise.passed_on for relation in assumed.relations]
            known = known.assuming(*dict.fromkeys(r for r in (*passed, *conclusions) if r.op != "<~"))

    def _conditions(self, premise: Premise) -> list[Relation]:
        used = premise.claims[0]
        conditions = [hypothesis.substitute(premise.substitution) for hypothesis in used.given]
        for name in sorted({name for link in premise.claims for name in link.variables}):
            value = premise.substitution.get(name, var(name))
            if used.random and (name in used.random) == value.unaveraged().isdisjoint(self.claim.random):
                raise Rejected(f"{name} in {premise.source} and {show(value)} here must both be random, or neither")
            if name in used.integers and value.name not in self.claim.integers:
                conditions.append(Relation(call("floor", value), "==", value))
        return conditions

    def check_union_bound(self, probability: Term | None) -> None:
        if failures := [number(1) - assumed.probability for assumed in self.assumed if assumed.probability]:
            bound = Relation(total(failures), "<=", number(1) - probability if probability else number(0))
            self.confirm(self.claim.with_goal(bound), f"the union bound needs {show(bound)}")

    def bring_in(self, premise: Premise, used: Certificate) -> None:
        values = {x: term for x, term in premise.substitution.items() if x in used.claim.variables}
        _, *needs, known = lemma(self.known, used.claim, values)
        try:
            met = [self.establish(need, f"{premise.source} needs {show(need.goal)}") for need in needs]
        except _Stuck as stuck:
            if premise.substitution or premise.assumed:
                raise
            # A bare reference does not say at which values the lemma is meant, so the search is left to do without.
            self.warnings.append(f"{stuck.step}, which was not shown here, so it was not used")
        else:
            self.known = known
            self.lemmas.append(Step("lemma", (used.claim, values), (used.proof, *met)))

    def prove(self, hints: Hints) -> Result:
        for premise in self.premises:
            for result in premise.proofs:
                self.bring_in(premise, explicit(result))
        proof = self.from_conclusions(hints) or self.search(self.known, self.deadline, hints)
        if isinstance(proof, Result):
            return proof
        for step in reversed(self.lemmas):
            proof = replace(step, premises=(*step.premises, proof))
        result = proved(self.full, proof, Refuter(self.full), self.prover, self.deadline)
        if (
            self.assumed
            and result.verdict == "proved"
            and not (result.judgement and result.judgement.certificate.witness)
        ):
            return Result(
                self.full, open_goal="no point was found that meets all its assumptions, so they may conflict"
            )
        return result

    def from_conclusions(self, hints: Hints) -> Step | None:
        """A shortcut: the last step seldom needs what the earlier ones assumed, and each hypothesis slows the search.

        A rate is tried at the constant of the last rate that it uses.
        """
        whole, start = self.known, None
        if whole.kind == "rate":
            constants = [result.constant for premise in self.premises for result in premise.proofs if result.constant]
            if not constants:
                return None
            positive, whole = constant(whole, constants[-1])
            start = Step("constant", (constants[-1],), (self.establish(positive, "a positive constant"),))
        direct = {r for p in self.premises if not p.proofs for assumed in p.passed_on for r in assumed.relations}
        kept = {*self.claim.given, *direct, *whole.given[len(self.full.given) :]}
        lean = replace(whole, given=tuple(hypothesis for hypothesis in whole.given if hypothesis in kept))
        if lean == self.known:
            return None
        found = self.search(lean, (monotonic() + self.deadline) / 2, hints)
        if isinstance(found, Result):
            return None
        proof = _weakened(lean, found)
        return replace(start, premises=(*start.premises, proof)) if start else proof


def _weakened(claim: Claim, proof: Step | None) -> Step:
    """From a proof of a claim, one of the same goal under more hypotheses."""
    return Step("lemma", (claim, {}), (proof, *[Step("given")] * (len(claim.given) + 1)))


def explicit(result: Result) -> Certificate:
    """A rate or a best constant is used as the ordinary claim at its certified constant."""
    assert result.judgement
    certificate = result.judgement.certificate
    claim, proof = certificate.claim, certificate.proof
    if certificate.holds_at:
        return replace(certificate, claim=claim.at_constant(certificate.holds_at))
    if result.constant:
        return replace(certificate, claim=constant(claim, result.constant)[-1], proof=_at_its_constant(proof))
    return certificate


def _at_its_constant(proof: Any) -> Step:
    """A rate's proof without the step that picks the constant. Any lemma before it leaves the rate as its last goal."""
    *earlier, last = proof.premises
    return last if proof.rule == "constant" else replace(proof, premises=(*earlier, _at_its_constant(last)))
