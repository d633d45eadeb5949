"""The one place where a verdict is made."""

from .claim_rules import hypotheses_of
from .claims import ABSURD, Certificate, Claim, Relation, Step
from .context import Context
from .replay import replay
from .terms import Rejected, require, var
from .witnesses import confirm_domain, confirm_refutation, confirm_undefined


class Judgement:
    """A certificate that the kernel has accepted. Making one is checking it."""

    __slots__ = ("_certificate",)

    def __init__(self, certificate: Certificate) -> None:
        try:
            confirm(certificate)
        except RecursionError:
            raise Rejected("the certificate is nested too deeply") from None
        self._certificate = certificate

    @property
    def certificate(self) -> Certificate:
        return self._certificate

    @property
    def verdict(self) -> str:
        return self._certificate.verdict


def check(certificate: Certificate) -> Judgement:
    return Judgement(certificate)


def confirm(certificate: Certificate) -> None:
    claim, verdict, witness = certificate.claim, certificate.verdict, certificate.witness
    if claim.constant and verdict == "proved":
        return confirm_best_constant(certificate)
    require(certificate.holds_at is None and certificate.fails_beyond is None, "only a best constant has bounds")
    require(witness is None or not witness.lemmas, "only the witness of a best constant has lemmas")
    if verdict == "vacuous":
        require(witness is None, "no point meets hypotheses that contradict each other")
        return replay(Claim(ABSURD, claim.given, claim.integers, claim.random), certificate.proof)
    require(claim.constant is None, f"a constant claim cannot be {verdict}")
    if verdict == "proved":
        replay(claim, certificate.proof)
        return confirm_domain(claim, witness) if witness else None
    if witness is None or verdict not in ("refuted", "undefined"):
        raise Rejected("expected a known verdict, and a witness for it")
    require(certificate.proof is None, f"a claim that is {verdict} has no proof")
    return confirm_refutation(claim, witness, Context()) if verdict == "refuted" else confirm_undefined(claim, witness)


def with_lemmas(claim: Claim, lemmas: list[tuple[Relation, Step]]) -> Claim:
    for lemma, proof in lemmas:
        replay(claim.with_goal(lemma), proof)
        claim = claim.assuming(lemma)
    return claim


def confirm_best_constant(certificate: Certificate) -> None:
    """The claim holds at one bound, and fails at every constant beyond the other.

    The bounds may be functions of some of the claim's variables. The witness must then work for all values of these
    parameters that meet the hypotheses which mention some of them and nothing else.
    """
    claim, witness = certificate.claim, certificate.witness
    holds_at, fails_beyond, name = certificate.holds_at, certificate.fails_beyond, str(claim.constant)
    if witness is None or holds_at is None or fails_beyond is None:
        raise Rejected("a best constant needs two bounds and a witness")
    parameters = holds_at.variables | fails_beyond.variables
    require(parameters <= claim.variables - claim.random - {name}, "a bound can only mention fixed variables")
    replay(claim.at_constant(holds_at), certificate.proof)

    beyond = Relation(var(name), "<" if claim.minimize else ">", fails_beyond)
    ranges = tuple(h for h in claim.given if h.variables and h.variables <= parameters)
    region = Claim(ABSURD, ranges, claim.integers & parameters)
    region = with_lemmas(region, [pair for pair in witness.lemmas if pair[0].variables <= parameters])
    reader = hypotheses_of(region)
    reader(holds_at - fails_beyond)
    require(all(need.evident for need in reader.needs), "a bound is not evidently defined")
    later = [pair for pair in witness.lemmas if not pair[0].variables <= parameters]
    require(all(lemma.variables <= parameters | {name} for lemma, _ in later), "a lemma mentions another variable")
    region = with_lemmas(region.assuming(beyond), later)
    context = hypotheses_of(region).context
    require(not context.absurd, "the hypotheses on the parameters contradict each other")
    confirm_refutation(claim, witness, context, parameters | {name})
