import json
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.symbolic.kernel.terms import ARITY, Term, call, var
from lemmacheck.symbolic.syntax.fields import as_term, read_claims, read_hints, read_row
from lemmacheck.symbolic.syntax.plain import BadInput, read_chain, read_relation, read_term, show

a, b, c = map(var, "abc")
decimals = st.builds(lambda n, k: Term("num", value=Fraction(n, 10**k)), st.integers(0, 10**6), st.integers(0, 8))
leaves = decimals | st.sampled_from([a, var("E"), var("Var"), var("lambda"), var("e1"), Term("e"), Term("pi")])


def nodes(inner):
    return st.sampled_from([op for op in ARITY if ARITY[op] != 0] + ["add", "mul", "neg", "div", "pow"] * 4).flatmap(
        lambda op: st.lists(inner, min_size=ARITY[op] or 2, max_size=ARITY[op] or 3).map(lambda x: call(op, *x))
    )


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.recursive(leaves, nodes, max_leaves=12))
def test_what_is_shown_reads_back(term):
    assert read_term(show(term)) == term


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("-a^2", -(a**2)),
        ("a^b^c", a ** (b**c)),
        ("a^-b*c", (a**-b) * c),
        ("a/b/c", a / b / c),
        ("a/b*c", (a / b) * c),
        ("a - b + c", call("add", a, -b, c)),
        ("a - (b + c)", a - (b + c)),
        ("a**2", a**2),
        ("0.1", Term("num", value=Fraction(1, 10))),
        ("2.5e-3", Term("num", value=Fraction(1, 400))),
        ("E*E[a]", var("E") * call("E", a)),
        ("a² − b⁻¹·π", a**2 - (b**-1) * Term("pi")),
        ("ln(a)", call("log", a)),
        ("e\u0301", var("é")),
    ],
)
def test_reading(text, term):
    assert read_term(text) == term


def test_chains_and_spellings():
    assert [*map(show, read_chain("a ≤ b = c >~ 1"))] == ["a <= b", "b == c", "1 <~ c"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x <= 1", r"column 2 .*write \* for a product"),
        ("a(1 - a) <= 1", "column 1 .*a is not a function"),
        ("log a <= 1", r"write log\(\.\.\.\)"),
        ("log(a, 2) <= 1", "one argument, not 2.*base"),
        ("min(a) <= 1", "two or more"),
        ("|a| <= 1", r"abs\(x\)"),
        ("a! <= 1", "factorial"),
        ("E(a) <= 1", "square brackets"),
        ("(a <= 1", r"column 4 .*closing \)"),
        ("a <= 1)", "column 7"),
        ("a + 1", "a relation"),
        ("", "found the end"),
        ("a \\le b", "--latex"),
        ("a <= 1,000", "column 7"),
        ("__import__('os') <= 1", "not a function"),
        ("a <= " + "1 + " * 25_000 + "1", "limit is 100,000"),
        ("(" * 201 + "a" + ")" * 201 + " <= 1", "200 levels"),
        ("-" * 5000 + "a <= 1", "200 levels"),
        ("a" + "/a" * 201 + " <= 1", "200 levels"),
        ("a" + "^a" * 5000 + " <= 1", "200 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_the_place_and_the_cause(text, message):
    with pytest.raises(BadInput, match=message):
        read_chain(text)


def test_formulas_at_the_limits():
    assert len(read_term("+".join("a" * 50_000)).args) == 50_000
    for text in ("exp(" * 200 + "a" + ")" * 200, "7" * 20_000 + ".5"):
        assert show(read_term(text)) == text
    assert show(read_term("1e999999999")) == "1*10^999999999"


def test_noise_is_read_or_refused():
    pieces = [*"abe012.()[],+-*/^<>=!~ ²⁻½٣\0\ud800ε", "exp(", "min(", "E[", "1e", "<=", "pi", "and"]
    rng, read = random.Random(0), 0
    for _ in range(20_000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 7))) + rng.choice(["<a", ""])
        try:
            links = read_chain(text)
        except BadInput as error:
            assert re.match(r"column \d+ of ", str(error))
        else:
            read += 1
            assert [read_relation(show(link)) for link in links] == links
    assert read > 200


def test_every_claim_of_the_data_reads_as_its_kind():
    files = (Path(__file__).parent.parent / "data").rglob("*.jsonl")
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    rows = [row for row in rows if "claim" in row and "kind" in row]
    assert len(rows) > 500
    assert [row["id"] for row in rows if read_row(row)[0].kind != row["kind"]] == []


def test_fields():
    first, second = read_claims("0 <= n <= C*m", "0 < m <= 2, n < m", integers="m, n", minimize="C")
    assert (first.kind, second.kind) == ("scalar", "constant")
    assert show(second) == "n <= C*m given 0 < m, m <= 2, n < m; integer m, n; minimize C"
    assert as_term(0.1) == read_term("0.1")
    assert read_hints(substitutions="u = a^2") == read_hints(substitutions={"u": "a^2"})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"claim": 3}, "not a string"),
        ({"claim": "E[X^2] <= E[X]^2"}, "declare X as random"),
        ({"claim": "a <= 1", "given": [1]}, "expected a relation"),
        ({"claim": "a <= 1", "given": {"a > 0": 1}}, "expected a relation"),
        ({"claim": "a <= 1", "given": "a <~ 1"}, "cannot be a rate"),
        ({"claim": "a <= 1", "integers": ["e"]}, "not the name of a variable"),
        ({"claim": "a <= 1", "minimize": "C"}, "does not occur"),
        ({"claim": "a <= C", "minimize": "C", "maximize": "C"}, "not both"),
    ],
)
def test_bad_fields(fields, message):
    with pytest.raises(BadInput, match=message):
        read_row(fields)
