"""Weaken each side condition of the kernel in turn, and see a test fail.

    python benchmarks/mutants.py [--only REGEX] [--quick]

Each mutant lives in a forked copy of one pytest session, and meets the tests that call its function, fastest first.
The stored certificates are left out: they notice any change in the number of goals, whether or not it is sound.
"""

import argparse
import ast
import gc
import os
import re
import resource
import signal
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import import_module
from inspect import unwrap
from pathlib import Path
from time import process_time
from types import CodeType
from typing import NamedTuple

import pytest
from _pytest.runner import runtestprotocol

from lemmacheck.symbolic.kernel import signs

KERNEL, TESTS = Path(signs.__file__).parent, Path(__file__).parent.parent / "tests" / "kernel"
HARMLESS = Path(__file__).with_name("harmless-mutants.txt")
QUICK_SECONDS, MEMORY = 0.25, 2 << 30

RULES = ("rules", "calculus", "claim_rules", "replay")
CHECKS = ("need", "need_unless", "confirm", "replay", "require_types", "append")
SIGNS = {"POS": "NONNEG", "NEG": "NONPOS", "NIL": "ANY", "NONNEG": "ANY", "NONPOS": "ANY", "NONZERO": "ANY"}
STRICTNESS = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
RELATIONS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
SIZE_LIMIT = re.compile(r"MOST_|PRECISIONS|bit_length|bits\(|room|1000")  # moving one by 1 changes no truth
FATES = ("killed", "harmless", "alive")


class Mutant(NamedTuple):
    kind: str
    name: str  # free of line numbers, so that it outlives edits elsewhere
    path: Path
    function: str
    source: bytes


def called(node: ast.AST) -> str:
    return ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""


def changes(node: ast.AST, module: str) -> Iterator[tuple[str, ast.AST, str]]:
    """(kind, the node to replace, its replacement)"""
    match node:
        case ast.Call(args=[condition, _]) if called(node) == "require":
            yield "requirement", condition, "True"
            if isinstance(condition, ast.BoolOp) and isinstance(condition.op, ast.And):
                yield from (("requirement", part, "True") for part in condition.values)
        case ast.Expr(value) if called(value) in CHECKS and module in (*RULES, "sequents", "verdicts", "witnesses"):
            yield "goal", value, "None"
        case ast.Return(ast.List(goals)) | ast.Assign([ast.Name("goals" | "needs")], ast.List(goals)) if (
            module in RULES
        ):
            yield from (("goal", goal, "*()") for goal in goals)
        case ast.Assign([ast.Name("goals" | "needs")], goals) | ast.AugAssign(ast.Name("goals"), _, goals):
            yield "goal", goals, "[]"
        case ast.Return(ast.ListComp() as goals) if module in RULES:
            yield "goal", goals, "[]"
        case ast.Name(name) if name in SIGNS:
            yield "sign", node, SIGNS[name]
        case ast.Name("strict", ast.Load()):
            yield from (("strictness", node, text) for text in ("True", "False"))
        case ast.Constant(str(text)) if text in RELATIONS:
            yield "strictness", node, repr(RELATIONS[text])
        case ast.Compare(left, ops, others) if not SIZE_LIMIT.search(ast.unparse(node)):
            for i in (i for i, op in enumerate(ops) if type(op) in STRICTNESS):
                flipped = ast.Compare(left, [*ops[:i], STRICTNESS[type(ops[i])](), *ops[i + 1 :]], others)
                yield "strictness", node, ast.unparse(flipped)


def mutants(path: Path) -> Iterator[Mutant]:
    source = path.read_bytes()
    starts = [0, *(i + 1 for i, byte in enumerate(source) if byte == ord("\n"))]
    seen = Counter[str]()
    for top in ast.parse(source).body:
        owner, members = (f"{top.name}.", top.body) if isinstance(top, ast.ClassDef) else ("", [top])
        for function in (member for member in members if isinstance(member, ast.FunctionDef)):
            found = (change for node in ast.walk(function) for change in changes(node, path.stem))
            for kind, node, text in sorted(found, key=lambda change: (change[1].lineno, change[1].col_offset)):
                name = f"{path.stem}.{function.name}: {ast.unparse(node)} -> {text}"
                seen[name] += 1
                start, end = (
                    starts[node.lineno - 1] + node.col_offset,
                    starts[node.end_lineno - 1] + node.end_col_offset,
                )
                code = str(getattr(signs, text)) if kind == "sign" else text  # the module may not import the name
                mutated = source[:start] + code.encode() + source[end:]
                yield Mutant(kind, name + f" #{seen[name]}" * (seen[name] > 1), path, owner + function.name, mutated)


def install(mutant: Mutant) -> None:
    target = import_module(f"lemmacheck.symbolic.kernel.{mutant.path.stem}")
    code = compile(mutant.source, mutant.path, "exec")
    for name in mutant.function.split("."):
        target = getattr(target, name)
        code = next(part for part in code.co_consts if isinstance(part, CodeType) and part.co_name == name)
    function = getattr(target, "fget", None) or getattr(target, "func", None) or unwrap(target)
    function.__code__ = code


def passes(test: pytest.Item) -> bool:
    return all(report.passed for report in runtestprotocol(test, log=False))


class Campaign:
    """A pytest plugin that takes over the running of the tests."""

    def __init__(self, only: str, quick: bool) -> None:
        self.only, self.quick = only, quick
        self.counts: Counter[tuple[str, str]] = Counter()
        self.seconds: dict[pytest.Item, float] = {}

    def callers(self, tests: list[pytest.Item]) -> dict[tuple[str, str], list[pytest.Item]]:
        """For each function of the kernel, the tests that reach it, fastest first."""
        modules = (import_module(f"lemmacheck.symbolic.kernel.{path.stem}") for path in KERNEL.glob("[a-z]*.py"))
        caches = {item for module in modules for item in vars(module).values() if hasattr(item, "cache_clear")}
        reached, seconds = defaultdict(set), self.seconds
        for test in tests:
            started = process_time()
            sys.settrace(
                lambda frame, *_, test=test: reached[frame.f_code.co_filename, frame.f_code.co_qualname].add(test)
            )
            passed = passes(test)
            sys.settrace(None)
            seconds[test] = process_time() - started
            for cache in caches:
                cache.cache_clear()
            if not passed:
                pytest.exit(f"{test.nodeid} fails on the kernel as it is")
        kept = {test for test in tests if not self.quick or seconds[test] < QUICK_SECONDS}
        return {function: sorted(found & kept, key=seconds.get) for function, found in reached.items()}

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        harmless = set(HARMLESS.read_text(encoding="utf-8").splitlines())
        callers = self.callers(session.items)
        gc.freeze()
        for mutant in (mutant for path in sorted(KERNEL.glob("*.py")) for mutant in mutants(path)):
            if re.search(self.only, mutant.name):
                tests = callers.get((str(mutant.path), mutant.function), [])
                fate = "harmless" if mutant.name in harmless else self.fate(mutant, tests)
                self.counts[mutant.kind, fate] += 1
                if fate == "alive":
                    print(mutant.name, flush=True)
        return True

    def fate(self, mutant: Mutant, tests: list[pytest.Item]) -> str:
        """A mutant that cannot be installed counts as alive, and one that runs out of time or memory as killed."""
        if not (child := os.fork()):
            failed = False
            try:
                resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
                install(mutant)
                for test in tests:
                    signal.setitimer(signal.ITIMER_VIRTUAL, 2 + 5 * self.seconds[test])
                    if failed := not passes(test):
                        break
            finally:
                os._exit(failed)
        return "killed" if os.waitpid(child, 0)[1] else "alive"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="try the mutants whose names match")
    parser.add_argument("--quick", action="store_true", help="leave out the random and the slow tests")
    campaign = Campaign(**vars(parser.parse_args()))
    chosen = ["-k", "not stored and not altered", *["-m", "not hypothesis"] * campaign.quick]
    status = pytest.main([str(TESTS), "-qq", "-s", "--tb=no", "-p", "no:cacheprovider", *chosen], [campaign])
    for kind in sorted({kind for kind, _ in campaign.counts}):
        print(f"{kind}:", ", ".join(f"{campaign.counts[kind, fate]} {fate}" for fate in FATES))
    return int(status or any(fate == "alive" for _, fate in campaign.counts))


if __name__ == "__main__":
    sys.exit(main())
