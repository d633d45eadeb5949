import ast
import json
from pathlib import Path

import pytest

from .campaign import examined
from .faults import FAULTS
from .generator import KINDS, families, shares
from .oracle import AGREED, Verdict, Wrong, judge

HERE = Path(__file__).parent
ROWS = [
    json.loads(line)
    for name in ("scalar", "reports", "moment", "rate")
    for line in (HERE.parent / f"data/claims/{name}.jsonl").read_text(encoding="utf-8").splitlines()
]


def test_a_slice_of_the_campaign_has_no_wrong_verdict_and_no_crash():
    findings = examined(families(shares(1000), seed=0))
    assert (findings.wrong, findings.crashes) == ([], [])
    for kind in KINDS:
        assert (
            0 < findings.counts[kind, "agreed"] <= findings.counts[kind, "accepted"] < findings.counts[kind, "offered"]
        )


@pytest.mark.parametrize(
    "name",
    [
        "definedness is not checked",
        "a strict goal is read as not strict",
        "a witness need not meet the last hypothesis",
        "what is averaged need not hold",
        "a rate's constant need only be positive",
        "a best constant need not be sharp",
    ],
)
def test_a_planted_fault_is_caught(name):
    kind, fault = FAULTS[name]
    with fault():
        assert any(examined([family]).wrong for family in families({kind: 2000}, seed=0))


def test_the_generator_repeats_itself_from_run_to_run_and_not_within_one():
    first, second = ([json.dumps(row) for *_, rows in families(shares(2000), 1) for row in rows] for _ in range(2))
    assert first == second
    assert len(set(first)) == len(first) >= 2000


@pytest.mark.parametrize("name", ["formulas", "exact", "scouting", "oracle"])
def test_the_oracle_imports_nothing_of_the_product(name):
    tree = ast.parse((HERE / f"{name}.py").read_text(encoding="utf-8"))
    imports = " ".join(ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom))
    assert not any(word in imports for word in ("lemmacheck", "flint", "campaign", "faults"))


def test_the_oracle_accepts_the_true_claims_and_the_witnesses_of_the_data():
    for row in ROWS:
        if witness := row.get("witness"):
            witness = {"values": witness["params"], **witness} if "atoms" in witness else {"values": witness}
            assert judge(row, Verdict({"false": "refuted"}.get(row["truth"], "undefined"), witness)) == AGREED, row
        elif row["kind"] != "rate":
            assert judge(row, Verdict("proved")) == AGREED, row


def at(**values):
    return {"values": values}


@pytest.mark.parametrize(
    ("row", "verdict"),
    [
        ({"claim": "log(x) < x - 1", "given": ["x > 0"]}, Verdict("proved")),
        ({"claim": "log(x) < 1", "given": ["0 < x <= e"]}, Verdict("proved")),
        ({"claim": "x*exp(-x) <= 1/e - 1/10^12"}, Verdict("proved")),
        ({"claim": "log(x) <= 18*x^(1/50)", "given": ["x > 0"]}, Verdict("proved")),
        ({"claim": "(3*x - 1)/(3*x - 1) == 1"}, Verdict("proved")),
        ({"claim": "Var[X] < 1/4", "given": ["0 <= X <= 1"], "random": ["X"]}, Verdict("proved")),
        ({"claim": "a + b <~ max(a, b)", "given": ["a > 0", "b > 0"]}, Verdict("proved", rate="1.999")),
        ({"claim": "x > 5", "given": ["x^2 <= 0"]}, Verdict("vacuous")),
        ({"claim": "x > 0", "given": ["x > 0"]}, Verdict("refuted", at(x="0"))),
        ({"claim": "n^2 >= n", "integers": ["n"]}, Verdict("refuted", at(n="1/2"))),
        ({"claim": "1/x > 0"}, Verdict("refuted", at(x="0"))),
        ({"claim": "x^x > 0"}, Verdict("undefined", at(x="0"))),
        ({"claim": "x <~ x/9 + 1", "given": ["x > 0"]}, Verdict("refuted", at(x="t"))),
        ({"claim": "x*(1 - x) <= C", "minimize": "C"}, Verdict("proved", at(x="1/2"), None, "0.2499", "0.2498")),
        ({"claim": "x*(1 - x) <= C", "minimize": "C"}, Verdict("proved", at(x="1/2"), None, "0.2502", "0.2501")),
    ],
)
def test_the_oracle_objects_to_a_wrong_verdict(row, verdict):
    with pytest.raises(Wrong):
        judge(row, verdict)


@pytest.mark.parametrize(
    "claim",
    ["1 + exp(-x^2) > 1", "tanh(x) < 1", "floor(log(exp(x))) == floor(x)", "sin(pi) == 0", "x^y*x^(-z) == x^(y - z)"],
)
def test_the_oracle_is_not_misled_by_rounding(claim):
    assert judge({"claim": claim, "given": ["x > 0"]}, Verdict("proved")) == AGREED


def test_the_oracle_accepts_a_ratio_that_oscillates_as_it_grows():
    assert judge({"claim": "x <~ sin(x)"}, Verdict("refuted", at(x="sqrt(t)"))) == AGREED


def test_the_oracle_follows_a_slow_path_far_enough():
    assert judge({"claim": "x + 1 <~ x^(1 - 1/10^12)"}, Verdict("refuted", at(x="log(t)"))) == AGREED
    with pytest.raises(Wrong):
        judge({"claim": "x <~ x + 1"}, Verdict("refuted", at(x="log(t)")))
    assert judge({"claim": "x < 10^9"}, Verdict("refuted", at(x="log(t)"))) == AGREED
    with pytest.raises(Wrong):
        judge({"claim": "x > 1/10^9"}, Verdict("refuted", at(x="log(t)")))
