"""Runs the examples of the manual: `pycon` blocks as doctests, and the `$ lemmacheck` lines of `console` blocks.

Each page runs in an empty folder with a copy of examples/. In expected output, `...` stands for any text.
`$ cat FILE` shows a file of examples/, or else makes the file from the lines that follow.
`$ echo $?` shows the last exit status.
"""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for examples in ROOT.glob("examples"):
        shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples(page, folder):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page, "pycon")), {}, page.name, str(page), 0)
    report = []
    failed, attempted = doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(examples, out=report.append)
    assert attempted and not failed, "".join(report)


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands(page, folder):
    status = None
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, expected = example.replace(" \\\n", " ").partition("\n")
        program, *arguments = shlex.split(command, comments=True)
        if program == "cat":
            file = Path(*arguments)
            if not file.exists():
                file.write_text(expected, encoding="utf-8")
            output = file.read_text(encoding="utf-8")
        elif command == "echo $?":
            output = f"{status}\n"
        else:
            assert program in ("lemmacheck", "pytest"), f"put `{command}` in an sh block, which is not run"
            done = subprocess.run(
                [sys.executable, "-m", program, *arguments],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                timeout=600,
            )
            status, output = done.returncode, done.stdout
        if expected.strip():
            assert doctest.OutputChecker().check_output(expected, output, FLAGS), f"$ {command}\n{output}"
        else:
            assert status == 0, f"$ {command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\(([\w./-]+)[#)]", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
