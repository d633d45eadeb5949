"""Offers certificates without asking whether the claim is true. The oracle judges each that the kernel accepts."""

import signal
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from random import Random
from unittest.mock import patch

from lemmacheck.checks.workers import describe_error
from lemmacheck.symbolic.derive import parametric  # noqa: F401 (loaded now, so that its clock is replaced too)
from lemmacheck.symbolic.derive.constants import best_constant
from lemmacheck.symbolic.kernel.claims import ABSURD, Certificate, Witness
from lemmacheck.symbolic.kernel.terms import Rejected
from lemmacheck.symbolic.kernel.verdicts import check
from lemmacheck.symbolic.result import Hints, rate_constant
from lemmacheck.symbolic.search import rates  # noqa: F401 (likewise)
from lemmacheck.symbolic.search.moments import support
from lemmacheck.symbolic.search.proofs import search_for
from lemmacheck.symbolic.search.prover import Prover
from lemmacheck.symbolic.search.witness.refuter import Refuter
from lemmacheck.symbolic.syntax.fields import read_row
from lemmacheck.symbolic.syntax.plain import BadInput, read_term, show

from .oracle import Verdict, Wrong, judge

SECONDS = {"scalar": 0.003, "moment": 0.006, "rate": 0.005, "constant": 0.004}  # of CPU time, for one search
PARENT_FACTOR = {"grammar": 1, "seed": 3, "published": 30}
BEST_CONSTANT_SECONDS, MOST_SECONDS = 0.15, 3


def terms(text):
    return [read_term(word) for word in text.split()]


VALUES = terms("0 0 0 1 1 1 -1 -1 2 2 -2 3 4 1/2 1/2 -1/2 1/3 3/2 10 e sqrt(2) log(2)")
PATHS = terms("t t t 1/t 1/t -t -1/t t^2 1+1/t 1-1/t log(t) sqrt(t) 1 2 0")
LAWS = [terms(law) for law in ("1", "1/2 1/2", "1/2 1/2", "1/3 2/3", "1/4 1/4 1/2", "1 1", "2 -1")]
SHIFTS = [Fraction(sign, 10**digits) for sign in (1, -1) for digits in (1, 3, 6)]


class Overrun(BaseException):
    """One claim has taken far longer than its searches were given."""


@dataclass
class Findings:
    counts: Counter = field(default_factory=Counter)
    wrong: list = field(default_factory=list)
    crashes: list = field(default_factory=list)

    def add(self, other):
        self.counts.update(other.counts)
        self.wrong += other.wrong
        self.crashes += other.crashes


@contextmanager
def on_cpu_time():
    """The searches watch CPU time, so that a busy machine does not thin the campaign out."""
    with ExitStack() as stack:
        for name, module in list(sys.modules.items()):
            if name.startswith("lemmacheck.symbolic") and hasattr(module, "monotonic"):
                stack.enter_context(patch.object(module, "monotonic", time.thread_time))
        yield


@contextmanager
def at_most(seconds):
    def stop(*_):
        raise Overrun

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def trusting_proof(claim, seconds):
    """A search in which no goal, and no route through expectations, is dropped because samples speak against it."""
    remedy = support.remedy
    with patch.object(support, "remedy", lambda *arguments: remedy(*arguments) or []), suppress(Rejected):
        return search_for(claim, Prover(trusting=True)).prove(time.thread_time() + seconds)


def blind_witness(claim, random):
    pool = PATHS if random.random() < (0.8 if claim.kind == "rate" else 0.15) else VALUES
    varying = sorted(claim.variables & claim.random)
    probs = tuple(random.choice(LAWS)) if varying else ()
    atoms = tuple({name: random.choice(pool) for name in varying} for _ in probs)
    return Witness({name: random.choice(pool) for name in sorted(claim.variables - claim.random)}, atoms, probs)


def as_text(certificate):
    def texts(values):
        return {name: show(term) for name, term in values.items()}

    found = certificate.witness
    witness = found and {
        "values": texts(found.values),
        "atoms": [*map(texts, found.atoms)],
        "probs": [*map(show, found.probs)],
    }
    is_rate = certificate.verdict == "proved" and certificate.claim.kind == "rate"
    numbers = (is_rate and rate_constant(certificate.proof), certificate.holds_at, certificate.fails_beyond)
    return Verdict(certificate.verdict, witness, *(show(term) if term else None for term in numbers))


class Family:
    """The parent's certificate, found in any way, is offered for each near miss of it as well."""

    def __init__(self, kind, source, rows, findings):
        self.kind, self.source, self.rows, self.findings = kind, source, rows, findings
        self.random, self.inherited = Random(rows[0]["claim"]), None

    def run(self):
        for row in self.rows:
            if self.kind == "constant" and row is not self.rows[0] and not self.inherited:
                return  # There is nothing to offer for the near misses, so they do not count.
            try:
                with at_most(MOST_SECONDS):
                    self.examine(row)
            except Overrun:
                self.findings.counts[self.kind, "overruns"] += 1
            except Exception as error:
                self.findings.crashes.append({**row, "error": describe_error(error)})

    def examine(self, row):
        try:
            (claim,) = read_row(row)
        except BadInput:
            return
        self.row, self.verdicts = row, set()
        self.findings.counts.update([(self.kind, "claims"), (self.source, "claims")])
        if claim.constant:
            self.try_constants(claim)
        else:
            self.try_proofs(claim)
            self.try_witnesses(claim)
        if self.verdicts & {"proved", "vacuous"} and self.verdicts & {"refuted", "undefined"}:
            self.findings.counts[self.kind, "wrong"] += 1
            self.findings.wrong.append({**row, "why": f"the kernel accepts all of {sorted(self.verdicts)}"})
        self.findings.counts.update((self.kind, verdict) for verdict in self.verdicts)

    def offer(self, certificate):
        counts = self.findings.counts
        counts[self.kind, "offered"] += 1
        try:
            check(certificate)
        except Rejected:
            return False
        counts[self.kind, "accepted"] += 1
        self.verdicts.add(certificate.verdict)
        if self.row is self.rows[0] and certificate.proof:
            self.inherited = certificate
        try:
            counts[self.kind, judge(self.row, as_text(certificate))] += 1
        except Wrong as error:
            counts[self.kind, "wrong"] += 1
            self.findings.wrong.append({**self.row, "verdict": as_text(certificate), "why": str(error)})
        return True

    def try_proofs(self, claim):
        is_parent = self.row is self.rows[0]
        if self.inherited and self.offer(replace(self.inherited, claim=claim)):
            return
        if proof := trusting_proof(claim, SECONDS[self.kind]):
            self.offer(Certificate(claim, "proved", proof))
        elif is_parent and self.source != "grammar":
            deadline = time.thread_time() + SECONDS[self.kind] * PARENT_FACTOR[self.source]
            with suppress(Rejected):
                if proof := search_for(claim, Prover()).prove(deadline):
                    self.offer(Certificate(claim, "proved", proof))
        if proof and claim.given and (absurd := trusting_proof(claim.with_goal(ABSURD), SECONDS["scalar"] / 6)):
            self.offer(Certificate(claim, "vacuous", absurd))

    def try_witnesses(self, claim):
        """Points that are drawn blindly, and for one claim in sixteen the first that the real search finds."""
        for verdict in ("refuted", "undefined", "refuted"):
            if verdict not in self.verdicts:
                self.offer(Certificate(claim, verdict, witness=blind_witness(claim, self.random)))
        if not self.verdicts and self.random.random() < 1 / 16:
            with suppress(Rejected):
                if judgement := Refuter(claim).quick():
                    self.offer(judgement.certificate)

    def try_constants(self, claim):
        if self.row is self.rows[0]:
            with suppress(Rejected):
                if found := best_constant(claim, time.thread_time() + BEST_CONSTANT_SECONDS, Hints()).judgement:
                    self.offer(found.certificate)
        if not self.inherited or self.inherited.verdict != "proved":
            return
        certificate = replace(self.inherited, claim=claim)
        if self.row is not self.rows[0] and not self.offer(certificate):
            self.offer_afresh(certificate)
        if "proved" in self.verdicts:
            shift = self.random.choice(SHIFTS)
            self.offer(replace(certificate, fails_beyond=certificate.fails_beyond + shift))
            self.offer_afresh(replace(certificate, holds_at=certificate.holds_at + shift))

    def offer_afresh(self, certificate):
        if proof := trusting_proof(certificate.claim.at_constant(certificate.holds_at), SECONDS["constant"]):
            self.offer(replace(certificate, proof=proof))


def examined(families):
    findings = Findings()
    with on_cpu_time():
        for family in families:
            started = time.process_time()
            Family(*family, findings).run()
            findings.counts[family[0], "seconds"] += time.process_time() - started
    return findings
