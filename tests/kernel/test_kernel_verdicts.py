"""Witnesses, best constants, replay, and who may make a verdict."""

import ast
import pickle
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest
from flint import ctx

from lemmacheck.symbolic.kernel import algebra
from lemmacheck.symbolic.kernel import replay as replaying
from lemmacheck.symbolic.kernel.claims import ABSURD, Certificate, Claim, Relation, Step
from lemmacheck.symbolic.kernel.terms import Rejected, Term, call, number, total, var
from lemmacheck.symbolic.kernel.verdicts import Judgement, check
from lemmacheck.symbolic.syntax.plain import read_relation, read_term

from .notation import by_inspection, claim, expr, fact, witness

COIN = [("1/2", {"X": 1}), ("1/2", {"X": -1})]

CONFIRMED = [
    ("refuted", "x > 0 |- x >= 1", witness(x="1/2")),
    ("refuted", "x > 0 |- log(x) < x/e", witness(x="e")),
    ("refuted", "n > 0 |- x^n > 0", witness(n="6/2", x=-1)),
    ("refuted", "t > 0 |- t < 10^10^10", witness(t="t")),
    ("refuted", "E[X] == 0, X != 0 |- Var[X] < 1", witness(COIN)),
    ("refuted", "E[X] == 0 |- X > 0", witness(COIN)),
    ("refuted", "x >= 1 |- x^2 <~ x", witness(x="t")),
    ("refuted", "x >= 0 |- 1 <~ x", witness(x=0)),
    ("refuted", "0 <~ x", witness(x=-1)),
    ("refuted", "x > 0 |- ceil(x) <~ x", witness(x="1/t")),
    ("refuted", "n >= 1 |- factorial(n) <~ (n/e)^n", witness(n="t")),
    ("refuted", "n >= 1 |- 4^n <~ binomial(2*n, n)", witness(n="t")),
    ("refuted", "X >= 0 |- E[X^2] <~ E[X]^2", witness([("1/t", {"X": 1}), ("1 - 1/t", {"X": 0})])),
    *(("undefined", f"{side} > 0", witness(x=0)) for side in ("x/x", "log(x)", "x^(-1)", "binomial(x, 1)")),
    *(
        ("undefined", f"{side} > 0", witness(x="-1/2"))
        for side in ("sqrt(x)", "x^x", "factorial(-x)", "factorial(2*x)")
    ),
    ("undefined", "1 <~ log(x)", witness(x="-t")),
    ("undefined", "E[log(X)] > 0", witness(COIN)),
]

REFUSED = [
    ("give a value to exactly", "refuted", "x > y", witness(x=0)),
    ("give a value to exactly", "refuted", "E[X] > 0", witness(COIN, X=0)),
    ("each atom must assign", "refuted", "E[X] > a", witness([(1, {"X": 0, "a": 1})], a=-1)),
    ("law is incomplete", "refuted", "E[X] > 0", witness()),
    ("law is incomplete", "refuted", "E[X] > 0", replace(witness(COIN), probs=(number(1),))),
    ("mentions a variable", "refuted", "x > y", witness(x="y", y="y")),
    ("holds an expectation", "refuted", "x > 1", witness(x="E[1]")),
    ("not made of numbers", "refuted", "x == x + 1", witness(x="log(-1)")),
    ("not made of numbers", "refuted", "n > 0 |- n >= 1", witness(n="1/2")),
    ("not made of numbers", "refuted", "n >= 0 |- floor(n) == n", witness(n="t/2")),
    ("not made of numbers", "refuted", "N > 0 |- E[N] >= 1", witness([(1, {"N": "1/2"})])),
    ("not made of numbers", "refuted", "Var[X] >= 0", witness([(2, {"X": 1}), (-1, {"X": 0})])),
    ("not made of numbers", "refuted", "E[X^2] == 0 |- X == 0", witness([(1, {"X": 0}), (0, {"X": 1})])),
    ("not made of numbers", "refuted", "X <= 1 |- E[X] <= 1", witness([(2, {"X": 1})])),
    ("not made of numbers", "refuted", "X >= 1 |- E[X] >= 1", witness([("1/2", {"X": 1})])),
    ("meet the hypotheses", "refuted", "x > 0 |- x > 0", witness(x=0)),
    ("meet the hypotheses", "refuted", "0*log(x) == 0 |- x > 0", witness(x=-1)),
    ("meet the hypotheses", "refuted", "X > 0 |- E[X] > 0", witness(COIN)),
    ("meet the hypotheses", "refuted", "x < 10^100 |- x <~ 1", witness(x="t")),
    ("meet the hypotheses", "refuted", "sin(x) > 0, sin(x) > -1/2 |- x <~ 1", witness(x="t")),
    ("meet the hypotheses", "undefined", "x > 0 |- log(x) < x", witness(x=-1)),
    ("not evidently defined", "refuted", "log(x) > 1", witness(x=-1)),
    ("does not evidently fail", "refuted", "x >= 0", witness(x=0)),
    ("does not evidently fail", "refuted", "sin(x) > 0", witness(x="t")),
    ("does not evidently fail", "refuted", "x >= 1 |- 10^100*x <~ x", witness(x="t")),
    ("does not evidently fail", "refuted", "x >= 0 |- x <~ x", witness(x=0)),
    ("does not evidently fail", "refuted", "-1 <~ x", witness(x="-1/t")),
    ("does not evidently fail", "refuted", "n >= 1 |- factorial(n) <~ sqrt(n)*(n/e)^n", witness(n="t")),
    ("not evidently undefined", "undefined", "sqrt(x) + x^x > 0", witness(x=0)),
    ("not evidently undefined", "undefined", "1/(sin(x) + cos(x)) > 0", witness(x="t")),
    ("not evidently undefined", "undefined", "(sin(x) - 2)^floor(x/2)*sin(x)^(x/2) > 0", witness(x="t")),
    ("not evidently undefined", "undefined", "(sin(x) + 1 - abs(sin(x)))^(cos(x)) > 0", witness(x="t")),
    ("not evidently undefined", "undefined", "(sin(x)^2)^(sin(x) - 1/2) > 0", witness(x="t")),
    ("known verdict", "true", "x > 0", witness(x=0)),
    ("known verdict", "refuted", "x > 0", None),
    ("has lemmas", "refuted", "x > 0", witness(x=0, lemmas=((ABSURD, Step("given")),))),
]


@pytest.mark.parametrize(("verdict", "text", "evidence"), CONFIRMED)
def test_a_witness_is_confirmed(verdict, text, evidence):
    assert check(Certificate(claim(text), verdict, witness=evidence)).verdict == verdict


@pytest.mark.parametrize(("reason", "verdict", "text", "evidence"), REFUSED)
def test_a_witness_is_refused(reason, verdict, text, evidence):
    with pytest.raises(Rejected, match=reason):
        check(Certificate(claim(text), verdict, witness=evidence))


def best(text, holds_at, fails_beyond, lemmas=(), way="minimize", **values):
    statement = claim(text, **{way: "C"})
    proof = by_inspection(statement.at_constant(read_term(holds_at)))
    proofs = tuple((read_relation(lemma), Step("unfold", (), (None,))) for lemma in lemmas)
    evidence = witness(lemmas=proofs, **values)
    return Certificate(statement, "proved", proof, evidence, read_term(holds_at), read_term(fails_beyond))


@pytest.mark.parametrize(
    "certificate",
    [
        best("x <= 1 |- x <= C", "1", "1", x=1),
        best("x < 1 |- x <= C", "2", "1", x="1 - 1/t"),
        best("x <= C |- x <= 1", "1", "1", way="maximize", x="C"),
        best("a > 0, x <= a |- x <= C", "a", "a", ["2*a > 0", "2*C < 2*a"], x="a"),
        best("a <= C", "a", "a"),
        best("t > 0, x <= t |- x <= C", "t", "t", x="t"),
        best("n > 0, m <= n |- m <= C", "n", "n", m="n"),
    ],
)
def test_a_best_constant_is_confirmed(certificate):
    assert check(certificate).verdict == "proved"


@pytest.mark.parametrize(
    ("reason", "certificate"),
    [
        ("not evident", best("x <= 1 |- x <= C", "1/2", "1/2", x=1)),
        ("does not evidently fail", best("x <= 1 |- x <= C", "2", "2", x=1)),
        ("does not evidently fail", best("x >= 1 |- x >= C", "0", "0", way="maximize", x=1)),
        ("meet the hypotheses", best("x <= 1 |- x <= C", "2", "2", x=2)),
        ("meet the hypotheses", best("x <= 1, C > 0 |- x <= C", "1", "1", x=1)),
        ("meet the hypotheses", best("1 < 0 |- x <= C", "5", "5", x="C + 1")),
        ("contradict each other", best("a < 0, a > 0 |- x <= C", "5 + 0*a", "5", x="C + 1")),
        ("not made of numbers", best("x >= 0, m <= x |- m <= C", "x", "x", m="x")),
        # A witness that moves with C must work at every C beyond the bound: no pole, and integers stay whole.
        ("not made of numbers", best("x <= 1 |- x <= C", "1", "1", x="C/C")),
        ("not evidently defined at the witness", best("x <= 1 |- x <= C^2/C", "1", "1", x=1)),
        ("not made of numbers", best("n <= C |- n <= 1", "1", "1", way="maximize", n="C")),
        ("only mention fixed", best("x <= 1 |- x <= C", "1", "C + 1", x=1)),
        ("only mention fixed", best("X <= C", "X", "X")),
        ("only mention fixed", best("x <= 1 |- x <= C", "1", "1 - t^2", x=1)),
        ("not evidently defined", best("x <= 1 |- x <= C", "1", "1 + 0*log(-1)", x=1)),
        ("not evidently defined", best("x <= 1, a^2 <= C |- x <= 1", "1/a", "1", x=1)),
        ("not evident", best("x <= 1 |- x <= C", "2", "2", ["C < 1"], x=1)),
        ("not evident", best("x <= a |- x <= C", "a", "a", ["a > 0"], x="a")),
        ("another variable", best("x <= 1 |- x <= C", "1", "1", ["y^2 >= 0"], x=1)),
        *(
            ("two bounds and a witness", replace(best("x <= 1 |- x <= C", "1", "1", x=1), **{field: None}))
            for field in ("witness", "holds_at", "fails_beyond")
        ),
    ],
)
def test_a_best_constant_is_refused(reason, certificate):
    with pytest.raises(Rejected, match=reason):
        check(certificate)


TRUE, FALSE, EMPTY = claim("x > 1 |- x > 0"), claim("x > 0 |- x > 1"), claim("x > 1, x < 0 |- x > 2")
EVIDENT = by_inspection(TRUE)


@pytest.mark.parametrize(
    ("reason", "certificate"),
    [
        ("not evident", Certificate(FALSE, "proved", EVIDENT)),
        ("not evident", Certificate(FALSE, "proved")),
        ("not evident", Certificate(TRUE, "vacuous", EVIDENT)),
        ("leaves 1 goals", Certificate(FALSE, "proved", Step("unfold"))),
        ("no rule 'have'", Certificate(FALSE, "proved", Step("have"))),
        ("no rule 'given'", Certificate(FALSE, "proved", Step("unfold", (), (Step("given"),)))),
        ("wrong kind", Certificate(FALSE, "proved", Step("lemma", (TRUE, {"x": 2})))),
        ("meet the hypotheses", Certificate(EMPTY, "proved", EVIDENT, witness(x=3))),
        ("cannot be refuted", Certificate(claim("x <= C", minimize="C"), "refuted", witness=witness(x=1, C=0))),
        # What a verdict does not use would be shown as if it had been checked.
        ("has bounds", Certificate(TRUE, "proved", EVIDENT, holds_at=number(1))),
        ("has bounds", Certificate(TRUE, "proved", EVIDENT, fails_beyond=number(1))),
        ("no point meets", Certificate(EMPTY, "vacuous", EVIDENT, witness(x=3))),
        ("has no proof", Certificate(FALSE, "refuted", EVIDENT, witness(x=1))),
    ],
)
def test_a_certificate_is_refused(reason, certificate):
    with pytest.raises(Rejected, match=reason):
        check(certificate)


def test_a_proof_may_come_with_a_point_and_a_contradiction_is_vacuous():
    assert check(Certificate(TRUE, "proved", EVIDENT, witness(x=2))).certificate.witness == witness(x=2)
    assert check(Certificate(EMPTY, "vacuous", EVIDENT)).verdict == "vacuous"


def test_a_step_that_serves_two_goals_is_checked_for_both():
    shared = Step("have", (), (None,))
    proof = Step("unfold", (), (Step("cases", (fact("x <= 0"), fact("x > 0")), (shared, shared)),))
    assert check(Certificate(claim("abs(x) >= x"), "proved", proof))
    with pytest.raises(Rejected, match="not evident"):
        check(Certificate(claim("x > 0"), "proved", proof))


def test_shared_steps_cannot_make_a_replay_endless(monkeypatch):
    same, different = None, EVIDENT
    for index in range(30):
        same = Step("have", (fact("x > 0"),), (same, same))
        different = Step("split", (read_relation(f"y{index} > 0"),), (EVIDENT, different, different))
    monkeypatch.setattr(replaying, "MOST_USES", 100)
    assert check(Certificate(TRUE, "proved", Step("unfold", (), (same,))))
    with pytest.raises(Rejected, match="too many steps"):
        check(Certificate(TRUE, "proved", different))


@pytest.mark.parametrize("name", ["E[X]", "t∞", "C>0", "x y", ""])
@pytest.mark.parametrize("declared", ["integers", "random"])
def test_no_declaration_reaches_a_name_of_the_kernel(declared, name):
    """With "E[X]" among the integers, E[X] > 0 would give E[X] >= 1."""
    with pytest.raises(Rejected, match="identifier"):
        replace(claim("E[X] > 0 |- E[X] >= 1"), **{declared: frozenset(["X", name])})


@pytest.mark.parametrize(
    ("reason", "make"),
    [
        ("unknown operation", lambda: Term("tan", (var("x"),))),
        ("arity", lambda: call("div", 1)),
        ("arity", lambda: call("add", 1)),
        ("malformed number", lambda: Term("num", value=Fraction(-1))),
        ("malformed number", lambda: Term("num", name="x")),
        ("malformed number", lambda: var("")),
        ("unknown relation", lambda: Relation(var("x"), "=>", var("x"))),
        ("no opposite", lambda: read_relation("x <~ 1").negated()),
        ("identifier", lambda: Claim(Relation(var("E[X]"), ">", number(0)))),
        ("e and pi", lambda: Claim(Relation(var("pi"), "<", number(0)))),
        ("malformed claim", lambda: Claim(ABSURD, [])),
        ("malformed claim", lambda: Claim(ABSURD, integers={"n"})),
        ("not both", lambda: claim("x < C", minimize="C", maximize="x")),
        ("does not occur", lambda: claim("x < 1", minimize="C")),
        ("does not occur", lambda: claim("x < 1", minimize="")),
        ("integer or random", lambda: claim("x < n", maximize="n")),
        ("no best constant", lambda: claim("x <~ C", minimize="C")),
    ],
)
def test_what_is_ill_formed_cannot_be_built(reason, make):
    with pytest.raises(Rejected, match=reason):
        make()


def test_kinds_and_sums():
    kinds = [claim("x < C", minimize="C"), claim("x <~ 1"), claim("X < 1"), claim("x < 1")]
    assert [statement.kind for statement in kinds] == ["constant", "rate", "moment", "scalar"]
    assert [total([var("x")] * k) for k in range(3)] == [read_term(text) for text in ("0", "x", "x + x")]


def nested(op, depth):
    term = var("x")
    for _ in range(depth):
        term = call(op, term)
    return term


@pytest.mark.parametrize(
    ("reason", "term"),
    [
        ("too large to write out", nested("tanh", 60)),
        ("too large to expand", read_term("floor((10^50000*x + y + 1)^160)")),
        ("not evident", read_term("x^(10^5000) + x")),
        ("not evident", read_term("floor(exp(-10^100)) - floor(exp(exp(100)))")),
        ("division by zero", read_term("1/(x - x)")),
        ("division by zero", read_term("(x - x)^(-1/2)")),
        ("logarithm of zero", read_term("log(x - x)")),
    ],
    ids=lambda item: item if isinstance(item, str) else "",
)
def test_an_extreme_term_gets_a_clean_refusal(reason, term):
    statement = Claim(Relation(term, ">", number(0)))
    with pytest.raises(Rejected, match=reason):
        check(Certificate(statement, "proved", EVIDENT))


def test_a_term_that_exhausts_the_stack_gets_a_clean_refusal():
    statement = Claim(Relation(nested("neg", 900), ">", number(0)))
    limit = sys.getrecursionlimit()  # a pool of workers raises it for the whole process
    sys.setrecursionlimit(500)
    try:
        with pytest.raises(Rejected, match="nested too deeply"):
            check(Certificate(statement, "proved", EVIDENT))
    finally:
        sys.setrecursionlimit(limit)


def test_a_sum_has_a_limited_number_of_terms(monkeypatch):
    monkeypatch.setattr(algebra, "MOST_PRODUCTS", 3)
    with pytest.raises(Rejected, match="too many terms"):
        expr("a + b + c + d")


def test_the_normal_form_does_not_depend_on_the_precision_in_force():
    for bits in (10, 53, 1000):
        with ctx.workprec(bits):
            assert expr("floor(exp(50))") == expr("5184705528587072464087")


def test_making_a_judgement_is_checking_it():
    with pytest.raises(Rejected):
        Judgement(Certificate(FALSE, "proved", EVIDENT))
    judgement = Judgement(Certificate(TRUE, "proved", EVIDENT))
    for name in ("verdict", "certificate", "other"):
        with pytest.raises(AttributeError):
            setattr(judgement, name, "refuted")
    assert pickle.loads(pickle.dumps(judgement)).certificate.claim == TRUE


def test_no_other_code_reaches_into_a_judgement():
    root = Path(__file__).parents[2]
    for path in (path for folder in ("app", "checks", "spec", "symbolic") for path in (root / folder).rglob("*.py")):
        text = path.read_text(encoding="utf-8")
        if path.name != "verdicts.py" and ("Judgement" in text or "_certificate" in text):
            for node in ast.walk(ast.parse(text)):
                assert "_certificate" not in (getattr(node, "attr", None), getattr(node, "value", None)), path
                assert "Judgement" not in " ".join(map(ast.unparse, getattr(node, "bases", []))), path
