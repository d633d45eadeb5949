"""Runs the soundness campaign of docs/soundness.md. Exits with 1 if a verdict is wrong or a search crashes."""

import argparse
import json
import multiprocessing
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.soundness.campaign import Findings, examined
from tests.soundness.faults import FAULTS
from tests.soundness.generator import KINDS, families, shares

COLUMNS = ("claims", "offered", "accepted", "proved", "vacuous", "refuted", "undefined", "unchecked", "wrong")
BATCH, BATCH_SECONDS, MEMORY = 200, 120, 4 << 30  # families; and caps on the process that takes them


def limit_resources() -> None:
    for kind, most in ((resource.RLIMIT_CPU, BATCH_SECONDS), (resource.RLIMIT_AS, MEMORY), (resource.RLIMIT_CORE, 0)):
        resource.setrlimit(kind, (most, most))


def isolated(batch: list) -> Findings:
    """A batch that kills its process is halved, until the family that does it is found."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), limit_resources) as pool:
        future = pool.submit(examined, batch)
    if not isinstance(future.exception(), BrokenProcessPool):
        return future.result()
    if len(batch) == 1:
        return Findings(crashes=[{"family": batch[0], "error": "the process died"}])
    findings = isolated(batch[: len(batch) // 2])
    findings.add(isolated(batch[len(batch) // 2 :]))
    return findings


def table(findings: Findings) -> str:
    def total(column: str) -> float:
        return sum(findings.counts[kind, column] for kind in KINDS)

    rows = [[kind, *(f"{findings.counts[kind, column]:,}" for column in COLUMNS)] for kind in KINDS]
    rows = [["Kind", *map(str.capitalize, COLUMNS)], ["---"] * (1 + len(COLUMNS)), *rows]
    rows.append(["all", *(f"{total(column):,}" for column in COLUMNS)])
    sources = ", ".join(f"{findings.counts[name, 'claims']:,} {name}" for name in ("seed", "published", "grammar"))
    ending = (
        f"{sources}; {len(findings.crashes)} crashes, {total('overruns')} overruns, {total('seconds'):.0f} s of CPU"
    )
    return "\n".join([*(f"| {' | '.join(row)} |" for row in rows), "", ending])


def campaign(claims: int, seed: int) -> Findings:
    findings, waiting = Findings(), families(shares(claims), seed)
    while batch := list(islice(waiting, BATCH)):
        findings.add(found := isolated(batch))
        for fault in (*found.wrong, *found.crashes):
            print(json.dumps(fault), flush=True)
        print(table(findings), file=sys.stderr, flush=True)
    return findings


def planted(claims: int, seed: int) -> None:
    print("| Planted fault | Claims until it is caught |\n|---|---|")
    for name, (kind, fault) in FAULTS.items():
        findings, waiting = Findings(), families({kind: claims}, seed)
        with fault():
            while not findings.wrong and (family := next(waiting, None)):
                findings.add(examined([family]))
        print(f"| {name} | {findings.counts[kind, 'claims'] if findings.wrong else 'not caught'} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--claims", type=int, default=106_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--planted", action="store_true", help="break the kernel in several ways, and see each caught")
    options = parser.parse_args()
    if options.planted:
        return planted(options.claims, options.seed)
    findings = campaign(options.claims, options.seed)
    print(table(findings))
    sys.exit(bool(findings.wrong or findings.crashes))


if __name__ == "__main__":
    main()
