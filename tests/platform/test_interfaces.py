import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sympy

from lemmacheck import BadInput, prove

ROWS = [{"id": "eq:é", "claim": "x <= x^2 + 1"}, {"id": "../b", "claim": "0 <= x <= 1", "given": ["0 <= x <= 2"]}]
SPEC = """
from lemmacheck import Paper
print("noise")
paper = Paper("mine")
paper.claim("good", "0 <= x^2")
paper.claim("bad", "0 <= x")
paper.claim("known", "1 <= x", erratum="refuted")
paper.cited("book", source="A book")
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", timeout=120)


def lemmacheck(*arguments):
    done = python("-m", "lemmacheck", *arguments, "--json")
    assert "Traceback" not in done.stderr
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr


@pytest.mark.parametrize(
    ("arguments", "verdict", "status"),
    [
        (["-x<=1", "--given", "-1<=x"], "proved", 0),
        (["-h^2<=0"], "proved", 0),
        (["n <= n^2", "--integer", "n"], "proved", 0),
        (["n <= n^2"], "refuted", 1),
        (["x/x == 1"], "undefined", 1),
        (["x <= 0", "--given", "x > 1", "--given=x < 0"], "vacuous", 1),
        (["sin(10^10^10^10) <= 0", "--timeout", "0.5"], "unknown", 3),
        (["0 <= x^2", "--given", ""], "proved", 0),
        ([r"\eta^2 \le 2", "--latex", "--given", r"0 < \eta < 1", "--lemma", r"\eta^2 \le \eta"], "proved", 0),
        ([r"-\frac{x^2}{2} \le 0", "--latex"], "proved", 0),
    ],
)
def test_prove(arguments, verdict, status):
    code, (row,), _ = lemmacheck("prove", *arguments)
    assert (row["verdict"], code) == (verdict, status)
    assert {"id", "seconds", "reading"} <= row.keys() and ("witness" in row) == (verdict in ("refuted", "undefined"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prove", "2x < 1"], "column 2"),
        (["prove", "x < 1", "--given", "x in [0, 1]"], "as bounds"),
        (["prove", "x < 1", "--timeout", "-1"], "positive"),
        (["prove", "x < 1", "--gvien", "x < 0"], "--gvien"),
        (["check", "missing.jsonl"], "no such file"),
        (["check", "joint_kl"], "joint-kl"),
        (["verify", "missing.json"], "missing.json"),
    ],
)
def test_bad_input(arguments, message):
    code, rows, errors = lemmacheck(*arguments)
    assert (code, rows) == (2, []) and message in errors


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff\r\n", " \r\n\r\n")])
def test_check_then_verify(start, end):
    Path("a.jsonl").write_bytes((start + "".join(json.dumps(row, ensure_ascii=False) + end for row in ROWS)).encode())
    code, rows, _ = lemmacheck("check", "a.jsonl", "--certificates", "out")
    verdicts = [("eq:é", "proved"), ("../b#1", "proved"), ("../b#2", "refuted"), ("../b", "refuted")]
    assert (code, [(row["id"], row["verdict"]) for row in rows]) == (1, verdicts)
    assert [row.get("reading") for row in rows] == ["x <= x^2 + 1", "0 <= x", "x <= 1", None]
    assert lemmacheck("verify", "out/eq:é.json")[0] == 0
    code, replayed, _ = lemmacheck("verify", "out/%2E.%2Fb.json")
    assert code == 1 and replayed[1]["witness"] == rows[2]["witness"]
    assert [lemmacheck("verify", f"out/%2E.%2Fb#{link}.json")[0] for link in (1, 2)] == [0, 1]


def test_a_chain_with_an_open_link_has_no_certificate_as_a_whole():
    Path("a.jsonl").write_text(json.dumps({"id": "a", "claim": "-2 <= -1 <= sin(10^10^10^10) - 1/2"}))
    assert lemmacheck("check", "a.jsonl", "--certificates", "out", "--timeout", "0.5")[0] == 3
    assert [path.name for path in Path("out").iterdir()] == ["a#1.json"]


def test_a_changed_certificate_is_rejected():
    Path("a.json").write_text(prove("0 <= x^2").certificate.replace('"<="', '">="', 1))
    Path("b.json").write_text(prove("q >= 3").certificate.replace('"q"', '"pi"'))
    code, rows, errors = lemmacheck("verify", "a.json", "b.json")
    assert (code, rows, errors.count("rejected")) == (2, [], 2)


def test_every_bad_line_is_named():
    Path("a.jsonl").write_text('{"id": "a", "claim": "0 < 1"}\n' * 2 + '{"id": "b",}\n[]\n{"claim": "0 < 1"}\n')
    code, rows, errors = lemmacheck("check", "a.jsonl")
    assert (code, rows) == (2, [])
    assert [line.split(": ")[0] for line in errors.splitlines()] == [f"a.jsonl:{n}" for n in (2, 3, 4, 5)]


def test_checking_nothing_is_no_success():
    Path("a.jsonl").write_text("\n")
    assert lemmacheck("check", "a.jsonl")[0] == 2


def test_a_document_gives_lines_for_an_editor():
    Path("a.tex").write_text(
        "% lemmacheck: given x \\ge 0\n\\begin{equation}\\label{a} x^2 \\le x \\end{equation}\n"
        "% lemmacheck: given y \\ge 0; uses a\n\\begin{equation}\\label{b} y \\le 2y \\end{equation}\n"
    )
    lines = python("-m", "lemmacheck", "check", "a.tex").stdout.splitlines()
    assert lines[0].startswith("a.tex:2: refuted: a: ")
    assert lines[-4:-1] == [
        "a.tex:4: gap: b: y <= 2*y given y >= 0",
        "  it rests on a, which is refuted",
        "not passing: a, b",
    ]


def test_a_spec_in_part():
    Path("mine.py").write_text(SPEC)
    code, rows, _ = lemmacheck("check", "mine.py", "--only", "known", "--only", "book")
    assert (code, [row["verdict"] for row in rows]) == (0, ["refuted", "cited"])
    assert lemmacheck("check", "mine.py", "--only", "absent")[0] == 2
    Path("mine.py").write_text(SPEC + "paper.claim('typo', 'x <')")
    assert "mine.py:9: typo: column 4" in lemmacheck("check", "mine.py")[2]


def test_pytest_collects_statements_and_prints_a_command_that_replays():
    Path("mine.py").write_text(SPEC)
    Path("a.jsonl").write_text(json.dumps(ROWS[0]))
    output = python("-m", "pytest", "mine.py", "a.jsonl").stdout
    assert "1 failed, 2 passed, 1 skipped, 1 xfailed" in output
    command = next(line for line in output.splitlines() if line.startswith("replay with: lemmacheck "))
    assert [row["id"] for row in lemmacheck(*command.split()[3:])[1]] == ["bad"]


def test_the_plugin_leaves_other_tests_alone():
    Path("data.jsonl").write_text(json.dumps(ROWS[1]))
    Path("test_other.py").write_text("import sys\ndef test(): assert 'lemmacheck.symbolic' not in sys.modules")
    assert " 1 passed in " in python("-m", "pytest").stdout


def test_prove_and_verify_load_no_heavy_library():
    for command in (["prove", "0 <= x^2", "--certificate", "a.json"], ["verify", "a.json"]):
        done = python("-X", "importtime", "-m", "lemmacheck", *command)
        loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
        assert done.returncode == 0 and "flint" in loaded and loaded.isdisjoint({"sympy", "scipy", "hypothesis"})
    assert "lemmacheck.symbolic.decide" not in loaded


def test_verify_reports_the_constant_of_a_rate():
    _, (found,), _ = lemmacheck("prove", "a*b <~ a^2 + b^2", "--certificate", "a.json")
    _, (replayed,), _ = lemmacheck("verify", "a.json")
    assert replayed["value"] == found["value"] and float(found["value"]) >= 0.5


def test_no_warning_of_python_or_of_a_library_reaches_the_user():
    threaded = "import threading, time; threading.Thread(target=time.sleep, args=(9,), daemon=True).start()"
    done = python("-W", "error", "-c", f"{threaded}; import lemmacheck; assert lemmacheck.prove('0 <= x^2')")
    assert (done.returncode, done.stderr) == (0, "")
    assert python("-m", "lemmacheck", "check", "joint-kl", "--only", "eq-15").stderr == ""


def test_python_answers():
    answer = prove("0 <= x <= 1", given="0 <= x <= 2")
    assert not answer and [link.verdict for link in answer.links] == ["proved", "refuted"]
    assert answer.witness == answer.links[1].witness and answer.witness.keys() == {"x"}
    assert "**refuted**: $x \\le" in answer._repr_markdown_()
    with pytest.raises(BadInput):
        prove("x <")


def test_sympy_symbols_bring_their_assumptions():
    n, x = sympy.Symbol("n", integer=True), sympy.Symbol("x", positive=True)
    assert prove(n <= n**2) and prove(sympy.log(x) <= x)
    with pytest.raises(BadInput, match="already reduced"):
        prove(x > 0)


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(2) as executor:
        answers = list(executor.map(prove, [f"{k} <= 3" for k in range(8)]))
    assert [*map(bool, answers)] == [True] * 4 + [False] * 4
