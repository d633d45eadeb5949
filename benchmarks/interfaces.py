"""Times each feature through each interface, at the usual size and at ten times that, and prints Markdown tables.

Every time is that of a fresh process, from its start. The larger input holds the claims of the smaller one ten times,
under other names, so a growth of 10 is linear. Memory is read from /proc, so it needs Linux.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from lemmacheck.symbolic.syntax.fields import listed, read_row
from lemmacheck.symbolic.syntax.latex import to_latex
from lemmacheck.symbolic.syntax.plain import read_term

Row = dict[str, Any]  # a line of a .jsonl file, or of the output of --json

CLAIMS = Path(__file__).resolve().parent / "claims"
DECLARATIONS = {"integers": "integer", "random": "random", "minimize": "minimize", "maximize": "maximize"}
LETTERS = ("a", "b", "c", "u", "v", "w", "alpha", "beta", "gamma", "delta", "eta", "lambda", "mu", "sigma", "theta")
MARKS = ("", "_t", "_k", "_1", "_2", "_hat", "_bar", "_star", "_hat_t", "_tilde_k")
PROSE = "We bound each term of the regret in turn. Fix a round $t \\le T$, and recall that the losses lie in $[0, 1]$."
PROVE_EACH = """
import json, sys
from lemmacheck import prove
for line in open(sys.argv[1]):
    row = json.loads(line)
    name = row.pop("id")
    print(json.dumps(prove(**row, timeout=float(sys.argv[2])).row | {"id": name}))
"""


def renamed(row: Row, rng: random.Random) -> Row:
    old = sorted({name for claim in read_row(row) for name in claim.variables})
    new = dict(zip(old, rng.sample([letter + mark for letter in LETTERS for mark in MARKS], len(old)), strict=True))

    def rename(text: str) -> str:
        return re.sub(r"\b[A-Za-z]\w*\b(?![(\[])", lambda name: new.get(name[0], name[0]), text)

    fields = {key: [*map(rename, listed(row[key]))] for key in ("given", *DECLARATIONS) if row.get(key)}
    return {"claim": rename(row["claim"]), **fields}


def sampled(kind: str, distinct: int, size: int) -> list[Row]:
    """Claims that are evenly spaced in a benchmark set, repeated under new names. Every third is turned around."""
    rows = [json.loads(line) for line in (CLAIMS / f"fresh-{kind}.jsonl").read_text().splitlines()]
    rows, rng = [rows[(2 * k + 1) * len(rows) // (2 * distinct)] for k in range(distinct)], random.Random(0)
    if kind != "constant":
        for row in rows[2::3]:
            row["claim"] = " ".join(reversed(re.split(r" ([<>][=~]?) ", row["claim"])))
    return [renamed(rows[k % distinct], rng) for k in range(size)]


def easy(size: int) -> list[Row]:
    """Claims that need no search, so that only the interface takes time."""
    return [{"claim": f"x <= x + {k}"} for k in range(size)]


def long_sum(size: int) -> list[Row]:
    products, squares = (" + ".join(map(term.format, range(size))) for term in ("2*a_{0}*b_{0}", "a_{0}^2 + b_{0}^2"))
    return [{"claim": f"{products} <= {squares}"}]


def long_chain(size: int) -> list[Row]:
    return [{"claim": " <= ".join(f"log(1 + {k}*x)" for k in range(1, size + 2)), "given": ["x >= 0"]}]


def as_latex(row: Row) -> str:
    first, *links = read_row(row)
    clauses = [f"given {to_latex(hypothesis)}" for hypothesis in first.given]
    clauses += [
        f"{word} {to_latex(read_term(name))}" for key, word in DECLARATIONS.items() for name in row.get(key, ())
    ]
    formula = to_latex(first.goal) + "".join(
        to_latex(link.goal).removeprefix(to_latex(link.goal.left)) for link in links
    )
    directive = f"% lemmacheck: {'; '.join(clauses)}"
    return f"{PROSE}\n{directive}\n\\begin{{equation}}\\label{{{row['id']}}}\n{formula}\n\\end{{equation}}\n"


class Run(NamedTuple):
    seconds: float
    after_rows: float  # the part of `seconds` after the last row, in which `check` writes its files
    megabytes: float
    rows: list[Row]

    @property
    def verdicts(self) -> str:
        counts = Counter(row["verdict"] for row in self.rows if "#" not in row["id"])
        return ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())


def peak_megabytes(process: subprocess.Popen[str]) -> float:
    """The resident memory of a process and all its descendants. A page that they share counts once for each."""
    peak = 0
    while process.returncode is None:
        family, pages = [str(process.pid)], 0
        for pid in family:
            with suppress(OSError):  # it has just ended
                pages += int(Path(f"/proc/{pid}/statm").read_text().split()[1])
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    family += children.read_text().split()
        peak = max(peak, pages)
        time.sleep(0.05)
    return peak * os.sysconf("SC_PAGE_SIZE") / 1e6


def python(*arguments: object, folder: Path | None = None) -> Run:
    command, rows = [sys.executable, *map(str, arguments)], []
    with tempfile.TemporaryFile("w+") as errors, ThreadPoolExecutor(1) as watcher:
        started = last_row = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, cwd=folder) as process:
            memory = watcher.submit(peak_megabytes, process)
            for line in process.stdout or ():
                if line.startswith("{"):
                    rows.append(json.loads(line))
                    last_row = time.perf_counter()
        ended = time.perf_counter()
        errors.seek(0)
        message = errors.read()
    if process.returncode not in (0, 1, 3) or "Traceback" in message:
        sys.exit(f"{' '.join(command):.200} ended with status {process.returncode}\n{message}")
    return Run(ended - started, ended - last_row, memory.result(), rows)


lemmacheck = partial(python, "-m", "lemmacheck")


class Input:
    """Claims in a folder of their own, as claims.jsonl and claims.tex. Each method takes them through one interface."""

    def __init__(self, rows: list[Row], parent: str, timeout: float) -> None:
        self.rows = [{"id": f"claim-{k}", **row} for k, row in enumerate(rows)]
        self.folder, self.timeout = Path(tempfile.mkdtemp(dir=parent)), timeout
        self.options = ("--json", f"--timeout={timeout}")
        self._written: Run | None = None
        (self.folder / "claims.jsonl").write_text("\n".join(map(json.dumps, self.rows)))
        body = "\n".join(map(as_latex, self.rows))
        (self.folder / "claims.tex").write_text(
            f"\\documentclass{{amsart}}\n\\begin{{document}}\n{body}\\end{{document}}"
        )

    def command_line(self) -> Run:
        """One process for each claim."""
        runs = []
        for row in self.rows:
            words = {"given": "given", **DECLARATIONS}
            flags = [f"--{word}={text}" for key, word in words.items() for text in row.get(key, ())]
            runs.append(lemmacheck("prove", row["claim"], *flags, *self.options))
        return Run(sum(run.seconds for run in runs), 0, max(run.megabytes for run in runs), [r.rows[-1] for r in runs])

    def python(self) -> Run:
        return python("-c", PROVE_EACH, "claims.jsonl", self.timeout, folder=self.folder)

    def pytest(self) -> Run:
        options = ("--quiet", f"--lemmacheck-timeout={self.timeout}")
        return python("-m", "pytest", "claims.jsonl", *options, folder=self.folder)

    def jsonl(self) -> Run:
        return lemmacheck("check", "claims.jsonl", *self.options, folder=self.folder)

    def tex(self) -> Run:
        """Up to the last verdict. The same run goes on to write what `report` times and `verify` reads."""
        run = self._with_files()
        return run._replace(seconds=run.seconds - run.after_rows)

    def report(self) -> Run:
        run = self._with_files()
        return run._replace(seconds=run.after_rows)

    def verify(self) -> Run:
        self._with_files()
        folder = self.folder / "proofs"
        return lemmacheck("verify", *os.listdir(folder), "--json", folder=folder)

    def _with_files(self) -> Run:
        options = ("--certificates=proofs", "--report=report", *self.options)
        self._written = self._written or lemmacheck("check", "claims.tex", *options, folder=self.folder)
        return self._written


INTERFACES = {
    "command line": Input.command_line,
    "Python": Input.python,
    "pytest": Input.pytest,
    ".jsonl": Input.jsonl,
    ".tex": Input.tex,
    "report": Input.report,
    "verify": Input.verify,
}
# For each feature: its claims at a size, the usual size, and the interfaces.
FEATURES: dict[str, tuple[Callable[[int], list[Row]], int, list[str]]] = {
    **{
        f"{kind} claims": (partial(sampled, kind, 3), 3, [*INTERFACES])
        for kind in ("scalar", "moment", "rate", "constant")
    },
    "formulas of a paper": (partial(sampled, "scalar", 200), 200, [".tex", "report", "verify"]),
    "claims without search": (easy, 200, [name for name in INTERFACES if name != "command line"]),
    "terms of a sum": (long_sum, 5, ["command line"]),
    "links of a chain": (long_chain, 10, ["command line", ".tex", "report", "verify"]),
}


def sizes(wanted: Callable[[str], object], folder: str, timeout: float) -> Iterator[str]:
    for feature, (claims, size, interfaces) in FEATURES.items():
        if interfaces := [name for name in interfaces if wanted(f"{feature} {name}")]:
            inputs = [Input(claims(count), folder, timeout) for count in (size, 10 * size)]
            for name in interfaces:
                usual, large = map(INTERFACES[name], inputs)
                times = f"{usual.seconds:.2f} | {large.seconds:.2f} | {large.seconds / usual.seconds:.1f}"
                yield f"{feature} | {name} | {size} | {times} | {large.verdicts}"


def cold_start() -> str:
    pairs = [(python("-c", "import sympy"), lemmacheck("prove", "cosh(x) <= exp(x^2/2)")) for _ in range(11)]
    sympy, ours = (statistics.median(run.seconds for run in runs) for runs in zip(*pairs, strict=True))
    return f"{ours:.2f} s, {ours / sympy:.2f} times `import sympy` ({sympy:.2f} s); medians of {len(pairs)}"


@cache
def papers(jobs: int) -> Run:
    return lemmacheck("check", "joint-kl", "e2d", "--json", "--jobs", jobs)


def both_papers() -> str:
    run = papers(2)
    return f"{run.seconds:.1f} s with two jobs, and {run.megabytes:.0f} MB in all processes together: {run.verdicts}"


def second_job() -> str:
    def findings(row: Row) -> list[object]:
        failures = [each.get("instance") for each in row.get("properties", ())]
        return [*map(row.get, ("id", "verdict", "witness", "failing_point")), *failures]

    one, two = papers(1), papers(2)
    differing = [a["id"] for a, b in zip(one.rows, two.rows, strict=True) if findings(a) != findings(b)]
    outcome = f"DIFFER in {', '.join(differing)}" if differing else f"are the same in all {len(one.rows)} rows"
    speed = f"{one.seconds / two.seconds:.2f} times as fast as one job ({one.seconds:.1f} s) on both papers"
    return f"{speed}; verdicts and witnesses {outcome}"


def print_table(heading: str, rows: Iterator[str]) -> None:
    for index, row in enumerate(rows):
        if not index:
            print(f"\n| {heading} |\n{'|---' * len(heading.split('|'))}|")
        print(f"| {row} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help='the rows to run, such as "paper .tex|cold|jobs"')
    parser.add_argument("--timeout", type=float, default=2, metavar="S", help="seconds a claim in the first table (2)")
    options = parser.parse_args()
    wanted = re.compile(options.only, re.IGNORECASE).search
    with tempfile.TemporaryDirectory() as folder:
        heading = "Feature | Interface | Usual size | Seconds | At ten times | Growth | Verdicts at ten times"
        print_table(heading, sizes(wanted, folder, options.timeout))
    wholes = {"Cold start": cold_start, "Both papers": both_papers, "`--jobs 2`": second_job}
    print_table("Run | Result", (f"{name} | {measure()}" for name, measure in wholes.items() if wanted(name)))


if __name__ == "__main__":
    main()
