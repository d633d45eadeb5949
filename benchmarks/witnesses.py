"""Measures the search for witnesses, on the false claims of the data and on near misses made from the true ones."""

import json
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from random import Random

from lemmacheck.symbolic.kernel.claims import Claim, Relation
from lemmacheck.symbolic.kernel.terms import Term, call, number, var
from lemmacheck.symbolic.search.witness.refuter import Refuter
from lemmacheck.symbolic.syntax.fields import read_row
from lemmacheck.symbolic.syntax.plain import show

FILES = sorted((Path(__file__).parent.parent / "tests/data").glob("*/*.jsonl"))
ROWS = [json.loads(line) for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]
CLAIMS = [(row, claim) for row in ROWS if "claim" in row for claim in read_row(row)]


def seconds_to_refute(claim: Claim, patience: float = 2) -> float | None:
    """CPU time, the kernel's check included."""
    started, refuter = time.process_time(), Refuter(claim)
    found = refuter.quick()
    while not (found or refuter.exhausted) and time.process_time() - started < patience:
        found = refuter.search(time.monotonic() + 0.02)
    return time.process_time() - started if found else None


def past_best_constants() -> Iterator[Claim]:
    for row, claim in CLAIMS:
        for digits in (3, 8, 14, 25) if claim.constant else ():
            factor = 1 + Fraction(-1 if claim.minimize else 1, 10**digits)
            yield claim.at_constant(number(Fraction(row["value"]) * factor))


def nudged(claim: Claim, target: Term, change: Fraction) -> Claim:
    def term(old: Term) -> Term:
        return old * (1 + change) if old is target else replace(old, args=tuple(map(term, old.args)))

    goal, *given = (Relation(term(old.left), old.op, term(old.right)) for old in (claim.goal, *claim.given))
    return replace(claim, goal=goal, given=tuple(given))


def nudged_numbers() -> Iterator[Claim]:
    """One number of each tight claim, moved by up to 1e-25 in a direction in which 1e-4 is refuted."""
    random = Random(0)
    for row, claim in CLAIMS:
        nodes = [node for old in (claim.goal, *claim.given) for node in (old.left - old.right).subterms()]
        exponents = {id(node.args[1]) for node in nodes if node.op == "pow"}
        numbers = [node for node in nodes if node.value and id(node) not in exponents]
        if row.get("truth") == "true" and row.get("tight") and claim.kind != "rate" and numbers:
            target = random.choice([node for node in numbers if node.value != 1] or numbers)
            for sign in (1, -1):
                digits = random.choice((9, 14, 25))
                if seconds_to_refute(nudged(claim, target, Fraction(sign, 10**4)), 0.15):
                    yield nudged(claim, target, Fraction(sign, 10**digits))


def inflated_rates() -> Iterator[Claim]:
    """True rates with the left side times log(log(v)) or v^0.002, for each v for which v^0.05 is refuted."""
    for row, claim in CLAIMS:
        for name in sorted(claim.goal.variables) if row.get("truth") == "true" and claim.kind == "rate" else ():
            large = var(name) + 3
            factors = (large ** Fraction(1, 20), call("log", call("log", large)), large ** Fraction(1, 500))
            coarse, *fine = (claim.with_goal(replace(claim.goal, left=claim.goal.left * by)) for by in factors)
            if seconds_to_refute(coarse, 0.15):
                yield from fine


def main() -> None:
    sets = {
        "false or undefined in the data": (claim for row, claim in CLAIMS if row.get("truth", "true") != "true"),
        "best constants, overshot": past_best_constants(),
        "tight claims with a number nudged": nudged_numbers(),
        "rates with a slowly growing factor": inflated_rates(),
    }
    print("| Claims | Found | Median | Within 100 ms |\n|---|---|---|---|")
    missed = []
    for name, claims in sets.items():
        times = [(claim, seconds_to_refute(claim)) for claim in claims]
        missed += [claim for claim, seconds in times if seconds is None]
        found = [seconds for _, seconds in times if seconds is not None]
        median, quick = statistics.median(found), sum(seconds <= 0.1 for seconds in found)
        print(f"| {name} | {len(found)} of {len(times)} | {median * 1000:.0f} ms | {quick} |", flush=True)
    for claim in missed:
        print("not refuted:", show(claim))


if __name__ == "__main__":
    main()
