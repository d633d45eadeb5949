"""Measures what the interfaces cost: a cold start, a claim's trip to a worker, long files, and a second job."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from lemmacheck import prove
from lemmacheck.symbolic.decide import decide
from lemmacheck.symbolic.syntax.fields import read_claims

CLAIMS = Path(__file__).parent.parent / "tests/data/claims/scalar.jsonl"


def median_seconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def python(*arguments: object, repeats: int = 1) -> float:
    def run() -> None:
        done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
        if done.returncode == 2 or "Traceback" in done.stderr:
            sys.exit(done.stderr)

    return median_seconds(run, repeats)


def main() -> None:
    sympy = python("-c", "import sympy", repeats=15)
    cold = python("-m", "lemmacheck", "prove", "cosh(x) <= exp(x^2/2)", repeats=15)
    print(f"cold prove: {cold:.3f} s, {cold / sympy:.2f} times `import sympy` ({sympy:.3f} s)")

    easy = "x <= x + 1"
    direct = median_seconds(lambda: decide(read_claims(easy)[0]), 500)
    print(f"prove() adds {1000 * (median_seconds(lambda: prove(easy), 500) - direct):.2f} ms to the search")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "claims.jsonl")
        for count in (1000, 10_000):
            path.write_text("\n".join(json.dumps({"id": k, "claim": f"x <= x + {k}"}) for k in range(count)))
            print(f"{count} easy claims: {python('-m', 'lemmacheck', 'check', path, '--jobs', 1):.2f} s")

    one, two = (python("-m", "lemmacheck", "check", CLAIMS, "--timeout", 2, "--jobs", jobs) for jobs in (1, 2))
    print(f"{CLAIMS.name}: {one:.1f} s with one job, {two:.1f} s with two, {one / two:.2f} times faster")


if __name__ == "__main__":
    main()
