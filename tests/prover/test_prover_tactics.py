from math import inf
from time import monotonic

import mpmath
import pytest
from flint import fmpq

from lemmacheck.symbolic.decide import decide
from lemmacheck.symbolic.kernel.claim_rules import unfold
from lemmacheck.symbolic.kernel.claims import Certificate
from lemmacheck.symbolic.kernel.replay import reduce_goal
from lemmacheck.symbolic.kernel.verdicts import check
from lemmacheck.symbolic.search.cone import cone_weights
from lemmacheck.symbolic.search.plans import View
from lemmacheck.symbolic.search.prover import Prover
from lemmacheck.symbolic.search.tactics.linear import products_of_facts
from lemmacheck.symbolic.syntax.fields import read_claims, read_hints
from lemmacheck.symbolic.syntax.printing import show


def claim(text, given="", **more):
    (only,) = read_claims(text, [given] if given else [], **more)
    return only


def rules(step):
    return {step.rule}.union(*(rules(premise) for premise in step.premises if premise))


@pytest.mark.parametrize(
    ("rule", "text", "given", "integers"),
    [
        ("monotone", "log(x) <= x - 1", "x > 0", []),
        ("infinite_end", "(1 + 1/x)^x <= e", "x > 0", []),
        ("concave", "exp(x) <= 1 + (e - 1)*x", "0 <= x <= 1", []),
        ("bisect", "x^y + y^x >= 1.2", "1/4 <= x <= 2, 1/4 <= y <= 2", []),
        ("increasing", "sqrt(3 + 2*sqrt(2)) == 1 + sqrt(2)", "", []),
        ("substitute", "a*b <= 1/4", "a + b == 1", []),
        ("change", "1 - cos(x) == 2*sin(x/2)^2", "", []),
        ("sum", "2*a <= b + c", "a^2 <= b*c, b + c >= 0", []),
        ("instance", "a^4 + b^4 + c^4 + d^4 >= 4*a*b*c*d", "", []),
        ("instance", "sin(x)*cos(x) <= 1/2", "", []),
        ("induction", "factorial(n) > 2^n", "n >= 4", ["n"]),
        ("listed", "factorial(n) >= sqrt(2*pi*n)*(n/e)^n", "n >= 1", ["n"]),
        ("induction", "log(binomial(n, k)) <= k*log(e*n/k)", "1 <= k <= n", ["n", "k"]),
        ("cases", "sin(x)/x >= (pi^2 - x^2)/(pi^2 + x^2)", "x > 0", []),
        ("cases", "sin(x) < x", "x > 0", []),
        ("listed", "ceil(x) <= 2*x", "x >= 1/2", []),
        ("cases", "sqrt(a*b) <= (a - b)/(log(a) - log(b))", "a > 0, b > 0, a != b", []),
        ("cases", "(1 + x)^n >= 1 + n*x", "x >= -2, n >= 0", ["n"]),
        ("weaken", "x >= 7*y", "0 <= y <= 1, log(x) >= 2", []),
        ("have", "abs(max(0, 1 - y*a) - max(0, 1 - y*b)) <= abs(a - b)", "abs(y) <= 1", []),
        ("bisect", "sin(x)*sinh(x) <= x^2", "0 <= x <= pi/2", []),
        ("bisect", "exp(-x)*sin(x) <= exp(-pi/4)/sqrt(2)", "x >= 0", []),
        ("concave", "p*exp(t*(1 - p)) + (1 - p)*exp(-t*p) <= exp((1 - 2*p)*t^2/(4*log((1 - p)/p)))", "0 < p < 1/2", []),
        ("sum", "3*(a^3*b + b^3*c + c^3*a) <= (a^2 + b^2 + c^2)^2", "", []),
        ("sum", "x*y*z <= 1", "x^2 + y^2 + z^2 <= 3", []),
        ("sum", "cos(x) + cos(y) - cos(x + y) <= 3/2", "", []),
        ("listed", "binomial(n, k) <= 2^n", "0 <= k <= n", ["n", "k"]),
        ("monotone", "(a + b + c)^p <= 3^(p - 1)*(a^p + b^p + c^p)", "a > 0, b > 0, c > 0, p >= 1", []),
        (
            "instance",
            "p*log(p) + q*log(q) + r*log(r) <= log(p^2 + q^2 + r^2)",
            "p > 0, q > 0, r > 0, p + q + r == 1",
            [],
        ),
        ("cases", "u*a + v*b + (1 - u - v)*c > 0", "a > 0, b > 0, c > 0, u >= 0, v >= 0, u + v <= 1", []),
        ("sum", "sin(x) + sinh(x) >= 2*x", "x >= 0", []),
        ("sum", "sqrt(1 + x^2) + log(1 + y^2) >= cos(x - y)", "", []),
        ("weaken", "(e*m/d)^d <= (e*m/D)^D", "0 < d <= D, D <= m", []),
    ],
)
def test_each_method(rule, text, given, integers):
    result = decide(claim(text, given, integers=integers), 30)
    assert result.verdict == "proved"
    assert rule in rules(result.judgement.certificate.proof)


@pytest.mark.parametrize(
    ("text", "given"), [("(1 - x)^(1/x) <= 1/e", "0 < x <= 1"), ("w >= 0.6321*log(1 + x)", "x >= 0, w*exp(w) == x")]
)
def test_rounding_in_the_samples_does_not_end_the_search(text, given):
    assert decide(claim(text, given), 10).verdict == "proved"


def test_the_variable_with_the_fewest_walls_moves_first():
    names = [f"x{i}" for i in range(8)]
    softmax = claim(
        f"log({' + '.join(f'exp({x})' for x in names)}) <= m + log(8)", ", ".join(f"{x} <= m" for x in names)
    )
    (first,) = filter(None, decide(softmax, 30).judgement.certificate.proof.premises)
    assert (first.rule, first.arguments[0]) == ("monotone", "x0")


def test_a_long_sum_falls_into_its_parts():
    products, squares = (" + ".join(map(term.format, range(50))) for term in ("2*a{0}*b{0}", "a{0}^2 + b{0}^2"))
    assert rules(decide(claim(f"{products} <= {squares}"), 30).judgement.certificate.proof) <= {"unfold", "have", "sum"}


def test_linear_bookkeeping_takes_one_step():
    chain = ", ".join(f"x{i + 1} + y{i} <= x{i} + 1, y{i} >= 0" for i in range(30))
    proof = decide(claim("x30 <= x0 + 30", chain), 30).judgement.certificate.proof
    assert rules(proof) == {"unfold", "sum"}


@pytest.mark.parametrize("given", ["x > 1, x < 0", "x^2 + y^2 < 1, x*y > 1", "exp(x) < x", "0 < n < 1"])
def test_contradictory_hypotheses(given):
    assert decide(claim("x + n > 7", given, integers=["n"]), 30).verdict == "vacuous"


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("exp(x) > 1 + x", ""),
        ("log(1 + x) >= x - x^2", "x >= -0.7"),
        ("x*log(x) >= -1/e", "x >= 0"),
        ("(exp(x) - 1)/x >= 1.000000000001", "x > 0"),
        ("x/(1 + x) <= 0.999999999999999999999", "x > 0"),
    ],
)
def test_false_claims_stay_unproved_without_the_numeric_filter(text, given):
    assert Prover(trusting=True).prove(claim(text, given), monotonic() + 30, most_allowance=0) is None


def test_an_interrupted_search_ends_in_the_same_proof():
    goal = claim("y^2 <= B^2/(exp(-B) - 1 + B)*(exp(-y) - 1 + y)", "B > 0, y <= B")
    prover, proof = Prover(), None
    while proof is None:
        proof = prover.prove(goal, monotonic() + 0.005)
    assert check(Certificate(goal, "proved", proof)).verdict == "proved"
    assert rules(proof) == rules(Prover().prove(goal, inf))


def test_unknown_says_where_it_stopped():
    result = decide(claim("2*exp(x) + 2*x != 0"), 0.3)  # the root has no closed form, so there is no witness
    assert result.verdict == "unknown" and "exp(x)" in result.open_goal


@pytest.mark.parametrize("hint", [{"lemmas": ["x > 5"]}, {"splits": ["x > 1"]}, {"substitutions": ["u = exp(x)"]}])
def test_a_hint_changes_no_verdict(hint):
    hints = read_hints(**hint)
    assert decide(claim("exp(x) >= 1 + x"), 30, hints).verdict == "proved"
    assert decide(claim("exp(x) >= 1 + 2*x"), 30, hints).verdict == "refuted"


@pytest.mark.parametrize(
    ("rule", "hint"),
    [
        ("step", {"lemmas": ["exp(x) > 0"]}),
        ("split", {"splits": ["x > 1"]}),
        ("change", {"substitutions": ["u = exp(x)"]}),
    ],
)
def test_a_hint_is_used(rule, hint):
    assert rule in rules(decide(claim("exp(x) >= 1 + x"), 30, read_hints(**hint)).judgement.certificate.proof)


def test_a_hinted_square_is_used():
    schur = claim("a^2*(a - b)*(a - c) + b^2*(b - a)*(b - c) + c^2*(c - a)*(c - b) >= 0")
    squares = [f"(({x} - {y})*({x} + {y} - {z}))^2 >= 0" for x, y, z in ("abc", "bca", "cab")]
    proof = decide(schur, 30, read_hints(lemmas=squares)).judgement.certificate.proof
    assert rules(proof) == {"step", "unfold", "sum"}


def test_a_hinted_square_root_takes_the_sign_of_its_variable():
    result = decide(claim("exp(x^2) >= 1 + x^2"), 30, read_hints(substitutions=["u = x^2"]))
    assert "change" in rules(result.judgement.certificate.proof)


def test_hinted_lemmas_are_summed_with_the_equations():
    entropy = claim("p*log(p) + q*log(q) <= log(s)", "p > 0, q > 0, p + q == 1, s == p^2 + q^2")
    step = decide(
        entropy, 60, read_hints(lemmas=[f"{x}*log({x}/s) <= {x}^2/s - {x}" for x in "pq"])
    ).judgement.certificate.proof
    while step.rule != "sum":
        assert step.rule in ("step", "unfold")
        step = step.premises[-1]


def test_a_programme_multiplies_hypotheses():
    (goal,) = unfold(claim("a*c + b*d + (a - d)^2 >= a*d + b*c", "a >= b, c >= d"))
    (plan,) = products_of_facts(View(goal))
    assert all(left.evident for left in reduce_goal(goal, plan.rule, plan.arguments))


def test_cone_weights_are_exact():
    columns = [{"a": fmpq(3), "b": fmpq(1)}, {"b": fmpq(7)}]
    assert cone_weights(columns, {"a": fmpq(1), "b": fmpq(1)}) == [fmpq(1, 3), fmpq(2, 21)]
    assert cone_weights(columns, {"a": fmpq(3), "b": 1 - fmpq(1, 10**30)}) is None
    assert cone_weights(columns, {"a": fmpq(3), "b": fmpq(1)}, strict=[False, True]) is None


@pytest.mark.parametrize(
    ("text", "given", "way", "closed_form"),
    [
        ("log(x) <= C*x^(1/3)", "x > 0", "minimize", "3/e"),
        ("cosh(x) <= exp(C*x^2)", "", "minimize", "1/2"),
        ("sin(x) >= C*x", "0 <= x <= pi/2", "maximize", "2/pi"),
        ("log(2*x)/log(x) >= C", "x >= 2", "maximize", "1"),
        ("(1 + x)*log(1 + x) - x >= x^2/(2 + C*x)", "x >= 0", "minimize", "2/3"),
        ("exp(x) - 1 - x <= x^2/(2*(1 - C*x))", "x >= 0, C*x < 1", "minimize", "1/3"),
        ("Var[X] <= C", "0 <= X <= 1", "minimize", "1/4"),
        ("log(x) <= C*x^a", "x > 0, a > 0", "minimize", "exp(-1)/a"),
        ("Var[X] <= C", "a < b, a <= X <= b", "minimize", "(a - b)^2/4"),
        ("Var[X] <= C*E[X]", "B > 0, X <= B, E[exp(-X)] == 1", "minimize", "B^2*exp(B)/(B*exp(B) - exp(B) + 1)"),
    ],
)
def test_closed_forms(text, given, way, closed_form):
    result = decide(claim(text, given, random=["X"] * ("X" in text), **{way: "C"}), 60)
    assert (result.verdict, show(result.closed_form)) == ("proved", closed_form)
    assert result.judgement.certificate.holds_at == result.closed_form


def test_a_constant_in_a_hypothesis():
    result = decide(claim("exp(x) <= 1 + 2*x", "0 <= x <= C", maximize="C"), 30)
    assert result.value.startswith("1.2564312086261696769827376166") and result.closed_form is None


def test_a_large_constant_has_all_its_digits():
    result = decide(claim("log(x) <= x^(1/20)", "x >= C", minimize="C"), 30)
    with mpmath.workdps(70):
        best = (-20 * mpmath.lambertw(mpmath.mpf(-1) / 20, -1).real) ** 20
        assert abs(mpmath.mpf(result.value) / best - 1) < 1e-48


def test_no_constant_will_do():
    result = decide(claim("exp(x) <= C*(1 + x^2)", minimize="C"), 5)
    assert result.verdict == "unknown" and "no absolute constant" in result.open_goal


def test_signs_take_all_their_combinations():
    signs = "V^2 == 1, W^2 == 1, E[V] == 0, E[W] == 0, E[V*W] == 0"
    result = decide(claim("E[(V + W)^4] <= 7", signs, random=["V", "W"]), 30)
    assert result.verdict == "refuted" and len(result.judgement.certificate.witness.atoms) == 4
