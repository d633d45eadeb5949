import pytest

from lemmacheck.symbolic.decide import decide
from lemmacheck.symbolic.result import Result
from lemmacheck.symbolic.search.mend import mends
from lemmacheck.symbolic.syntax.fields import read_claims
from lemmacheck.symbolic.syntax.plain import show


def hypotheses(results):
    return [", ".join(map(show, result.claim.given)) for result in results]


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("exp(-x) <= 1 - x + x^2", [], "x >= -1.7"),
        ("-log(1 - 4*eps^2)/2 <= 8*log(4/3)*eps^2", ["0 <= eps <= 0.26"], "0 <= eps, eps <= 1/4"),
        ("x^2 < 3", ["0 < x < 2"], "0 < x, x < sqrt(3)"),
        ("tanh(x) <= x", [], "x >= 0"),
        ("2*a <= b + c", ["a^2 <= b*c"], "a^2 <= b*c, a >= 0, b >= 0, c >= 0"),
        ("-1/e <= t*log(t)", ["t >= 0"], "t > 0"),
        ("1/(x - 2)^2 >= 0", [], "x != 2"),
    ],
)
def test_the_first_mend(text, given, expected):
    (claim,) = read_claims(text, given)
    found = mends(decide(claim), decide, 30)
    assert hypotheses(found)[0] == expected
    assert all(mend.verdict == "proved" and mend.claim.goal == claim.goal for mend in found)


def test_an_integer_gets_an_integer_end():
    (claim,) = read_claims("n^2 >= 7*n + 2", ["n >= 1"], ["n"])
    assert hypotheses(mends(decide(claim), decide, 30)) == ["n >= 8"]


def test_an_unknown_claim_is_tried_with_signs():
    (claim,) = read_claims("exp(x) >= 1 + x")
    assert hypotheses(mends(Result(claim), decide, 30)) == ["x >= 0"]


def test_a_claim_that_holds_only_at_an_end_has_no_mend():
    (claim,) = read_claims("(1 + d)*log(1 + d) - d >= d^2/2", ["0 <= d < 1"])
    assert mends(decide(claim), decide, 30) == ()


def test_a_guess_that_is_not_proved_is_not_offered():
    (claim,) = read_claims("tanh(x) <= x")
    asked = []
    assert mends(decide(claim), lambda variant, timeout: asked.append(variant) or Result(variant), 30) == ()
    assert asked


def test_deciding_mends_only_on_request():
    (claim,) = read_claims("x^3 >= 0")
    assert decide(claim).mends == ()
    assert hypotheses(decide(claim, mend=True).mends) == ["x >= 0"]
