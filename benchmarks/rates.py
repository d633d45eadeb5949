"""Measures the proofs of true rate claims: how many, how quickly, and how far the constant is from the best seen."""

import json
import statistics
import time
from pathlib import Path

import numpy as np

from lemmacheck.symbolic.decide import decide
from lemmacheck.symbolic.search.rates.guesses import largest_ratio
from lemmacheck.symbolic.syntax.fields import read_row

ROOT = Path(__file__).parent.parent
SETS = {"tests/data": "tests/data/*/*.jsonl", "fresh-rate.jsonl": "benchmarks/claims/fresh-rate.jsonl"}
TIMEOUT = 5


def main() -> None:
    print("| Claims | Proved | Median | Slowest | Median of constant / largest ratio seen |\n|---|---|---|---|---|")
    for name, pattern in SETS.items():
        lines = [line for path in sorted(ROOT.glob(pattern)) for line in path.read_text(encoding="utf-8").splitlines()]
        rows = [row for row in map(json.loads, lines) if row.get("kind") == "rate" and row["truth"] == "true"]
        seconds, excesses, missed = [], [], []
        for row in rows:
            (claim,), started = read_row(row), time.process_time()
            result = decide(claim, TIMEOUT)
            if not result.constant:
                missed.append(f"{row['id']} is {result.verdict}")
                continue
            seconds.append(time.process_time() - started)
            if not claim.random:
                with np.errstate(all="ignore"):
                    excesses.append(float(result.constant.value) / largest_ratio(claim))
        print(
            f"| {name} | {len(seconds)} of {len(rows)} | {1000 * statistics.median(seconds):.0f} ms "
            f"| {max(seconds):.1f} s | {statistics.median(excesses):.1f} |",
            *missed,
        )


if __name__ == "__main__":
    main()
