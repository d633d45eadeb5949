"""Runs z3, cvc5, sympy and lemmacheck on the same claims, and prints the table of docs/benchmarks.md."""

import argparse
import json
import multiprocessing
import os
import resource
import signal
import statistics
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from algebra import SYMPY, best_constant
from points import FAILS, HOLDS, UNKNOWN, explicit
from solvers import CVC5, Z3

from lemmacheck.symbolic.decide import decide
from lemmacheck.symbolic.kernel.claims import Claim
from lemmacheck.symbolic.syntax.fields import read_row

HERE = Path(__file__).resolve().parent
DATA = {
    name: HERE.parent.parent / f"tests/data/claims/{name}.jsonl"
    for name in ("scalar", "reports", "rate", "moment", "constant")
}
SETS = DATA | {path.stem: path for path in sorted(HERE.parent.glob("claims/fresh-*.jsonl"))}
PEERS = {"z3": Z3, "cvc5": CVC5, "sympy": SYMPY}
TOOLS = ["lemmacheck", *PEERS]
SECONDS, MEMORY = 5.0, 4 << 30
WARM_UP = {"claim": "w^2 <= 7*w + 5", "given": ["0 <= w <= 3"], "truth": "true"}

Row = dict[str, Any]


def ours(claim: Claim) -> str:
    result = decide(claim, SECONDS)
    if result.verdict == "unknown":
        return UNKNOWN
    return result.value or (HOLDS if result.verdict in ("proved", "vacuous") else FAILS)


def rate_by(route: Callable[[Claim, bool], str], claim: Claim) -> str:
    return HOLDS if route(explicit(claim), False) == HOLDS else UNKNOWN


def routes(tool: str, row: Row) -> dict[str, Callable[[], str]]:
    """Nothing, if the tool cannot express the claim. The label is used only to grant the peers definedness."""
    (claim,) = read_row(row)
    if tool == "lemmacheck":
        return {"decide": partial(ours, claim)}
    if claim.kind == "scalar":
        return {name: partial(route, claim, row["truth"] == "undefined") for name, route in PEERS[tool].items()}
    if claim.kind == "rate":
        return {name: partial(rate_by, route, claim) for name, route in PEERS[tool].items()}
    return {"maximum": lambda: str(best_constant(claim))} if tool == "sympy" and claim.constant else {}


def isolated(route: Callable[[], str], seconds: float) -> tuple[str, float]:
    """The answer and the CPU time of a child process, which a timer kills. A failure counts as no answer."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            signal.setitimer(signal.ITIMER_PROF, seconds)
            theirs.send((route(), time.process_time()))
        except Exception as error:
            print(f"  {error!r:.120}", file=sys.stderr, flush=True)
        finally:
            os._exit(0)
    usage = os.wait4(child, 0)[2]
    return ours.recv() if ours.poll() else (UNKNOWN, usage.ru_utime + usage.ru_stime)


def attempt(tool: str, row: Row) -> Row:
    """The routes share the time equally, and what one leaves goes to those after it.

    The time reported is that of the deciding route alone, as if they had all run in parallel.
    """
    waiting, spent = routes(tool, row), 0.0
    for index, (name, route) in enumerate(waiting.items()):
        answer, seconds = isolated(route, max(0.01, (SECONDS - spent) / (len(waiting) - index)))
        spent += seconds
        if answer != UNKNOWN:
            return {
                "outcome": "right" if is_right(answer, row) else "wrong",
                "route": name,
                "seconds": round(seconds, 4),
            }
    return {"outcome": UNKNOWN if waiting else "cannot"}


def is_right(answer: str, row: Row) -> bool:
    if "truth" in row:
        return (answer == HOLDS) == (row["truth"] == "true")
    return "value" not in row or abs(Fraction(answer) / Fraction(row["value"]) - 1) < 1e-12


def rows_of(name: str) -> list[Row]:
    return [json.loads(line) for line in SETS[name].read_text(encoding="utf-8").splitlines()]


def table(results: dict[str, dict[str, Row]]) -> str:
    lines = ["| Set | Claims | Tool | Decided | Wrong | Median |", "|---|---|---|---|---|---|"]
    for name in SETS:
        for tool in TOOLS:
            if done := list(results.get(f"{name}/{tool}", {}).values()):
                times = [one["seconds"] for one in done if one["outcome"] == "right"]
                median = f"{statistics.median(times) * 1000:.0f} ms" if times else ""
                cells = f"{len(times)} | {sum(one['outcome'] == 'wrong' for one in done)} | {median}"
                cannot = all(one["outcome"] == "cannot" for one in done)
                lines.append(f"| {name} | {len(done)} | {tool} | {'cannot express | |' if cannot else cells} |")
    return "\n".join(lines)


def load_lazy_parts() -> None:
    """No tool is charged for its imports, or for what it sets up on first use."""
    import sympy.assumptions.satask  # noqa: F401

    import lemmacheck.symbolic.derive.parametric  # noqa: F401
    import lemmacheck.symbolic.search.moments  # noqa: F401
    import lemmacheck.symbolic.search.rates  # noqa: F401

    sympy.simplify(sympy.Symbol("x") + 1)
    sympy.ask(sympy.Q.positive(1))
    for module in ("highspy", "numpy.ma", "numpy.random"):
        __import__(module)
    for tool in TOOLS:
        for route in routes(tool, WARM_UP).values():
            route()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", nargs="*", choices=TOOLS, default=TOOLS, help="give none to print only the table")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--results", type=Path, default=HERE / "results.jsonl", help="answers are added as they come")
    parser.add_argument("--resume", action="store_true", help="skip the claims that have an answer already")
    options = parser.parse_args()
    load_lazy_parts()
    results: dict[str, dict[str, Row]] = {}
    with options.results.open("a+", encoding="utf-8", buffering=1) as log:
        log.seek(0)
        for one in map(json.loads, log.readlines()):
            results.setdefault(one["run"], {})[one["id"]] = one
        for name in options.sets:
            for row in rows_of(name):
                for tool in options.tools:
                    done = results.setdefault(run := f"{name}/{tool}", {})
                    if not (options.resume and row["id"] in done):
                        done[row["id"]] = {"run": run, "id": row["id"], **attempt(tool, row)}
                        for stream in (log, sys.stderr):
                            print(json.dumps(done[row["id"]]), file=stream)
    latest = (json.dumps(one) + "\n" for run in sorted(results) for one in results[run].values())
    options.results.write_text("".join(latest), encoding="utf-8")
    print(table(results))


if __name__ == "__main__":
    main()
