"""The pytest plugin: each statement of a paper is a test. Nothing more is loaded until it meets a paper.

The imports stay inside functions, because pytest reads every name of a plugin, and that would load a `lazy` one.
"""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from lemmacheck.spec import Paper

    from .runner import Runner

_MARKS = {".tex": b"lemmacheck", ".jsonl": b'"claim"'}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lemmacheck")
    group.addoption("--lemmacheck-seed", type=int, default=0, metavar="N", help="seed of the properties (default 0)")
    group.addoption("--lemmacheck-timeout", type=float, default=10, metavar="S", help="seconds a claim (default 10)")


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> PaperTests | None:
    vocabulary = sys.modules.get("lemmacheck.spec")
    if vocabulary and issubclass(type(obj), vocabulary.Paper):
        return PaperTests.from_parent(collector, name=name, paper=obj)
    return None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> PaperFile | None:
    """A .tex or .jsonl file counts only when it is named on the command line, and looks like one of ours."""
    mark = _MARKS.get(file_path.suffix)
    if mark and parent.session.isinitpath(file_path) and mark in file_path.read_bytes():
        return PaperFile.from_parent(parent, path=file_path)
    return None


class PaperFile(pytest.File):
    def collect(self) -> Iterator[PaperTests]:
        from .targets import BadInput, load

        try:
            yield PaperTests.from_parent(self, name="paper", paper=load(str(self.path)))
        except BadInput as error:
            raise self.CollectError(str(error)) from None


class PaperTests(pytest.Collector):
    runner: Runner

    def __init__(self, *, paper: Paper, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.paper = paper

    def collect(self) -> Iterator[StatementTest]:
        from .runner import Runner
        from .targets import BadInput

        option = self.config.option
        try:
            self.runner = Runner(self.paper, option.lemmacheck_timeout, seed=option.lemmacheck_seed)
        except BadInput as error:
            raise self.CollectError(str(error)) from None
        return (StatementTest.from_parent(self, name=id) for id in self.paper.statements)

    def teardown(self) -> None:
        self.runner.pool.close()

    def replay(self, id: str) -> str:
        from .targets import BUNDLED

        bundled = [
            name for name, module in BUNDLED.items() if getattr(sys.modules.get(module), "paper", 0) is self.paper
        ]
        here, option = self.config.invocation_params.dir, self.config.option
        path = self.path.relative_to(here) if self.path.is_relative_to(here) else self.path
        options = [f"--only={id}", f"--seed={option.lemmacheck_seed}", f"--timeout={option.lemmacheck_timeout:g}"]
        return shlex.join(["lemmacheck", "check", *(bundled or [str(path)]), *options])


class StatementTest(pytest.Item):
    def runtest(self) -> None:
        from .describe import lines

        assert isinstance(self.parent, PaperTests)
        (outcome,) = self.parent.runner.check([self.name])
        if outcome.status:
            pytest.fail("\n".join([*lines(outcome), f"replay with: {self.parent.replay(self.name)}"]), pytrace=False)
        if outcome.statement.erratum:
            pytest.xfail(f"a recorded erratum: {outcome.verdict}")
        if not outcome.stands:
            pytest.skip(f"{outcome.verdict}: {outcome.cause or outcome.statement.source}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
