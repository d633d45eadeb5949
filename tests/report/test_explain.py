import pytest

from lemmacheck.symbolic.decide import decide
from lemmacheck.symbolic.explain import explain
from lemmacheck.symbolic.kernel.algebra import lift
from lemmacheck.symbolic.kernel.claims import Certificate, Step
from lemmacheck.symbolic.kernel.verdicts import check
from lemmacheck.symbolic.syntax.fields import read_claims
from lemmacheck.symbolic.syntax.plain import read_relation, read_term, show

EVIDENT, GIVEN = Step("unfold", (), (None,)), Step("given")


def claim(goal, given=(), random=()):
    return read_claims(goal, given, (), random)[0]


def told(claim, proof, known=None):
    """The lines for a proof that the kernel accepts."""
    return text(check(Certificate(claim, "proved", proof)).certificate, known)


def text(certificate, known=None):
    lines = explain(certificate, known)
    return ["  " * depth + "".join(p if isinstance(p, str) else show(p) for p in parts) for depth, parts in lines]


def tangent(strict):
    return Step("unfold", (), (Step("monotone", ("x", lift(0), False, strict), (None,) * 4),))


@pytest.mark.parametrize(
    ("goal", "strict", "value"), [("exp(x) > 1", True, "not negative"), ("2*exp(x) > 1", False, "positive")]
)
def test_a_derivative_is_shown_with_the_true_sign_at_the_end(goal, strict, value):
    left = goal.split()[0]
    assert told(claim(goal, "x > 0"), tangent(strict)) == [
        f"The difference of the two sides has the derivative {left} in x, so it is least where x is 0. "
        f"There it is {value}."
    ]


def test_a_known_lemma_is_cited_and_any_other_is_proved():
    lemma, goal = claim("exp(x) > 1", "x > 0"), claim("exp(y) > 1", "y > 0")
    proof = Step("lemma", (lemma, {"x": read_term("y")}), (tangent(True), GIVEN, GIVEN))
    assert told(goal, proof, {lemma: "eq-1"}) == ["By eq-1, use exp(x) > 1 at x == y.", "What remains is clear."]
    use, suppose, derivative, _ = told(goal, proof)
    assert (use, suppose) == ("Use exp(x) > 1 at x == y.", "  To prove it, suppose x > 0.")
    assert derivative.startswith("  The difference of the two sides has the derivative exp(x)")


def test_dropping_hypotheses_is_no_step():
    narrow = claim("exp(x) > 1", "x > 0")
    proof = Step("lemma", (narrow, {}), (tangent(True), GIVEN, GIVEN))
    assert told(narrow.assuming(read_relation("y > 0")), proof) == told(narrow, tangent(True))


def test_a_long_proof_needs_no_deep_recursion():
    square, proof = read_relation("x^2 >= 0"), EVIDENT
    for _ in range(1100):
        proof = Step("average", (square,), (EVIDENT, proof))
    assert len(explain(Certificate(claim(square), "proved", proof))) == 1101


@pytest.mark.parametrize(
    ("goal", "given", "random", "expected"),
    [
        ("x^2 >= 0", (), (), "clear"),
        ("E[Y] >= 0", "E[exp(-Y)] <= 1", "Y", "Take expectations in"),
        ("sqrt(a*b) <~ a + b", ["a >= 0", "b >= 0"], (), "Take the constant"),
        ("cosh(x) <= exp(x^2/2)", (), (), "derivative"),
    ],
)
def test_proofs_that_the_search_finds(goal, given, random, expected):
    lines = text(decide(claim(goal, given, random)).judgement.certificate)
    assert any(expected in line for line in lines) and all(line.endswith(".") for line in lines)
    assert not any("^(-1)" in line for line in lines)
