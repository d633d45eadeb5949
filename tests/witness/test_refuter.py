import json
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from flint import ctx

from lemmacheck.symbolic.kernel.claims import Claim
from lemmacheck.symbolic.kernel.terms import number
from lemmacheck.symbolic.kernel.witnesses import confirm_domain
from lemmacheck.symbolic.search.witness.refuter import Refuter, sides
from lemmacheck.symbolic.syntax.fields import read_claims, read_row
from lemmacheck.symbolic.syntax.plain import read_relation, read_relations, show

FILES = sorted((Path(__file__).parent.parent / "data").glob("*/*.jsonl"))
ROWS = [json.loads(line) for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]
VERDICTS = {"false": "refuted", "undefined": "undefined"}


def claim(text, given="", integers="", random=""):
    return read_claims(text, [given] if given else [], integers.split(), random.split())[0]


def shown(values):
    return {name: show(value) for name, value in values.items()}


@pytest.mark.parametrize("row", [row for row in ROWS if row.get("truth") in VERDICTS], ids=lambda row: row["id"])
def test_every_false_or_undefined_claim_in_the_data(row, refute):
    (link,) = read_row(row)
    assert refute(link).verdict == VERDICTS[row["truth"]]


def test_every_true_claim_in_the_data_has_a_domain_point():
    for link in (link for row in ROWS if row.get("truth") == "true" for link in read_row(row)):
        refuter = Refuter(link)
        assert refuter.quick() is None
        confirm_domain(link, refuter.domain_point())


@pytest.mark.parametrize("row", [row for row in ROWS if "value" in row and "claim" in row], ids=lambda row: row["id"])
def test_a_best_constant_fails_when_nudged_by_1e_minus_25(row, refute):
    (link,) = read_row(row)
    nudged = Fraction(row["value"]) * (1 + Fraction(-1 if link.minimize else 1, 10**25))
    assert refute(link.at_constant(number(nudged))).verdict == "refuted"


@pytest.mark.parametrize(
    "parts",
    [
        # narrow windows and far places
        ("(x - 1234.5678)*(x - 1234.5678001) >= 0",),
        ("1 - 2*exp(-10^14*(x - 0.7234567)^2) >= 0", "0 <= x <= 1"),
        ("x^(1/100)*log(1/x) <= 36.7", "0 < x < 1"),
        ("log(log(x)) <= 10", "x > 2"),
        ("(a + 2*b + 3*c + 5*d)^2 <= (39 - 1/10^20)*(a^2 + b^2 + c^2 + d^2)",),
        # the boundary of a hypothesis, whether or not it can be solved for a variable
        ("x + y <= 1.41421356237309504880", "x^2 + y^2 <= 1"),
        ("x + 2*y <= 2.2360679774997896", "x^2 + y^2 == 1"),
        ("x <= 1.0499088949", "x*exp(x) <= 3"),
        # touching
        ("log(K)/eta + eta*T/8 > sqrt(T*log(K)/2)", "K >= 2, T >= 3, eta > 0"),
        ("(x^2 - 7*x + 3)^2 > 0",),
        ("x*y*z < 1/27", "x + y + z == 1, x > 0, y > 0, z > 0"),
        ("exp(x) != 5*y", "y >= 7"),
        ("p*exp(l*(1 - p)) + (1 - p)*exp(-l*p) < exp(l^2*(1 - 2*p)/(4*log((1 - p)/p)))", "0 < p < 1/2, l > 0"),
        # integers and steps
        ("abs(sin(n)) >= 1/10000", "n >= 1", "n"),
        ("binomial(n, k) <= 2^n/sqrt(1.571*n)", "0 <= k <= n, n >= 1", "n k"),
        ("floor(x/7)*7 < x", "x >= 100"),
        ("2^ceil(log(T)/log(2)) <= 1.9999999*T", "T >= 3"),
        # laws
        ("E[X^2] <= 1/10", "E[X] == 1/10, E[exp(-X)] == 1, X <= 1", "", "X"),
        ("E[R*log(R)^2] <= 100*E[R*log(R)]", "R > 0, E[R] == 1", "", "R"),
        ("E[X*Y] <= E[X]*E[Y] + 0.2499999", "0 <= X <= 1, 0 <= Y <= 1", "", "X Y"),
        ("E[N^2] <= E[N]^2 + 2", "0 <= N <= 3, E[N] == 3/2", "N", "N"),
        ("X <= E[X] + 10*sqrt(Var[X])", "", "", "X"),
        # rates
        ("n^1.0001 <~ n*log(n)^9", "n >= 3"),
        ("T^0.667 <~ gamma*T + sqrt(T/gamma)", "T >= 1, 0 < gamma <= 1"),
        ("sqrt(T*log(log(T))) <~ eta*T + 1/eta", "T >= 3, eta > 0"),
        ("sqrt(T)*log(T) <~ T/m + m", "1 <= m <= T", "T m"),
        ("abs(x - 1) <~ (x - 1)^2", "x >= 0"),
        ("log(1 + x) <~ x - x^2", "0 <= x <= 1"),
        ("E[X^2] <~ E[X]^2", "X >= 0", "", "X"),
        ("t <~ 1", "t > 1"),
        ("2^ceil(log(T)/log(2)) <~ sqrt(T)", "T >= 1"),
    ],
    ids=lambda parts: parts[0],
)
def test_refutes_what_sampling_misses(parts, refute):
    assert refute(claim(*parts)).verdict == "refuted"


@pytest.mark.parametrize(
    "parts",
    [
        ("1/(x^2 - 2) <= -1",),
        ("1/(y/e - log(y)) <= 0", "y > 0"),
        ("1/cos(x) > 0",),
        ("sqrt(exp(x) - 1 - x - 0.5000001*x^2) < 0", "x >= 0"),
        ("x^y > 1", "x >= -1/10^9, y >= 1"),
        ("x^y < 0", "0 <= x <= 1, y >= -1/10^9"),
        ("binomial(n, k) >= 2", "n >= 1, k >= 0", "n k"),
        ("factorial(n/2) >= 2", "n >= 0", "n"),
        ("1/(E[X] - 1/3) <= 0", "0 <= X <= 1", "", "X"),
        ("log(1/delta)/log(T) <~ 1", "T >= 1, 0 < delta < 1/2"),
    ],
    ids=lambda parts: parts[0],
)
def test_a_claim_that_is_both_false_and_undefined_is_undefined(parts, refute):
    assert refute(claim(*parts)).verdict == "undefined"


@pytest.mark.parametrize(
    ("parts", "values"),
    [
        (("log(y) < y/e", "y > 0"), {"y": "e"}),
        (("exp(x) > 3*x - 3*log(3) + 3",), {"x": "log(3)"}),
        (("x*(1 - x)^5 < 5^5/6^6", "0 < x < 1"), {"x": "1/6"}),
        (("log(x) <= 18*x^(1/50)", "x > 0"), {"x": "10^18"}),
        (("n^2 - 61*n + 930 > 0", "n >= 0", "n"), {"n": "30"}),
        (("d*log(1 + T) <~ sqrt(d*T)", "d >= 1, T >= 1"), {"d": "t", "T": "1"}),
    ],
)
def test_witnesses_are_simple(parts, values, refute):
    assert shown(refute(claim(*parts)).certificate.witness.values) == values


def test_three_atoms_where_two_will_not_do(refute):
    fourth = claim("E[X^4] <= 4 - 1/10^15", "E[X] == 0, Var[X] == 1, E[X^3] == 0, -2 <= X <= 2", "", "X")
    witness = refute(fourth).certificate.witness
    law = {show(atom["X"]): show(prob) for atom, prob in zip(witness.atoms, witness.probs, strict=True)}
    assert law == {"-2": "1/8", "0": "3/4", "2": "1/8"}


@pytest.mark.parametrize("integers", ["", " ".join(f"x{i}" for i in range(30))], ids=["reals", "integers"])
def test_thirty_quantities(integers):
    steps = ", ".join(f"abs(x{i + 2} - x{i + 1}) <= 1, x{i + 2} + x{i} <= 2*x{i + 1}" for i in range(28))
    given = f"x0 == 0, x1 <= 1, {steps}"
    assert Refuter(claim("x29 < 29", given, integers)).search(math.inf).verdict == "refuted"
    true = claim("x29 <= 29", given, integers)
    assert Refuter(true).quick() is None
    confirm_domain(true, Refuter(true).domain_point())


def test_pausing_does_not_change_the_witness():
    pinsker = claim("2.000000000001*(p - q)^2 <= p*log(p/q) + (1 - p)*log((1 - p)/(1 - q))", "0 < p < 1, 0 < q < 1")
    paused, precision, calls = Refuter(pinsker), ctx.prec, 1
    while not (judgement := paused.search(-math.inf)):
        assert ctx.prec == precision
        calls += 1
    assert calls > 100
    assert judgement.certificate.witness == Refuter(pinsker).search(math.inf).certificate.witness


def test_a_true_claim_exhausts_the_search_and_reports_its_slack():
    refuter = Refuter(claim("x^2 - 2*x + 3/2 >= 0"))
    assert refuter.search(math.inf) is None
    assert refuter.exhausted
    assert refuter.slack == pytest.approx(0.5)


def test_an_empty_domain_has_no_point():
    assert Refuter(claim("x < 1", "x < 0, x > 0")).domain_point() is None


@pytest.mark.parametrize(
    "parts",
    [
        ("x <= 10^10^10^10", "x <= 1"),
        ("x <= 2", "tanh(" * 150 + "x" + ")" * 150 + " <= 1/1000"),
        ("x30 >= 0", "x0 > 0, " + ", ".join(f"x{i + 1} == (x{i} + x{i}^2)/2" for i in range(30))),
        ("E[2] >= Var[x]",),
    ],
    ids=["tower", "inverses", "substitutions", "nothing random"],
)
def test_awkward_true_claims_are_left_alone(parts):
    refuter = Refuter(Claim(read_relation(parts[0]), tuple(read_relations(parts[1])) if parts[1:] else ()))
    assert refuter.quick() is None
    assert not any(refuter.search(-math.inf) for _ in range(300))


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (
            ("exp(x) <= 1 + x + 0.71828182845904523536028*x^2", "x <= 1"),
            ("2.7182818284590452353602875", "2.71828182845904523536028"),
        ),
        (("E[X^2] <= E[X]^2", "0 <= X <= 1, E[X] == 1/2", "", "X"), ("0.5", "0.25")),
        (("x*exp(-x) > 0", "x >= 0"), ("0", "0")),
        (("1/x > 0",), None),
        (("n <~ 1", "n >= 1"), None),
    ],
)
def test_sides_have_enough_digits_to_differ(parts, expected, refute):
    false = claim(*parts)
    assert sides(false, refute(false).certificate.witness) == expected


def test_the_search_imports_no_heavy_library():
    program = "import sys, lemmacheck.symbolic.search.witness.refuter; print({'numpy', 'sympy'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"
