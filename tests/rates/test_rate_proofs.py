import json
import re
from pathlib import Path
from time import monotonic

import pytest

from lemmacheck.symbolic.decide import decide
from lemmacheck.symbolic.kernel.certificates import dumps, verify
from lemmacheck.symbolic.kernel.claims import Certificate, Step
from lemmacheck.symbolic.kernel.terms import Rejected, number
from lemmacheck.symbolic.kernel.verdicts import check
from lemmacheck.symbolic.numeric import evaluate
from lemmacheck.symbolic.search.prover import Prover
from lemmacheck.symbolic.search.rates import MagnitudeSearch, RateSearch
from lemmacheck.symbolic.search.rates.rounding import above, below, reported
from lemmacheck.symbolic.search.rates.search import Rounds
from lemmacheck.symbolic.search.rates.structure import by_structure
from lemmacheck.symbolic.syntax.fields import read_claims, read_row

FILES = sorted((Path(__file__).parent.parent / "data").glob("*/*.jsonl"))
ROWS = [json.loads(line) for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]
RATES = [row for row in ROWS if row.get("kind") == "rate"]
PATIENCE = 60


def claim_of(text, given=(), **kinds):
    return read_claims(text, given, **kinds)[0]


def structural(claim):
    return Rounds(claim, Prover(), [by_structure]).prove(monotonic() + PATIENCE)


def constant_of(claim, proof):
    """The kernel must accept the proof as it is written to a file."""
    assert proof
    (judgement,) = verify(dumps([Certificate(claim, "proved", proof)]))
    return float(evaluate(judgement.certificate.proof.arguments[0], {}))


@pytest.mark.parametrize("row", [row for row in RATES if row["truth"] == "true"], ids=lambda row: row["id"])
def test_true_rates_of_the_data(row):
    (claim,) = read_row(row)
    assert constant_of(claim, RateSearch(claim, Prover()).prove(monotonic() + PATIENCE)) >= 1


@pytest.mark.parametrize("row", [row for row in RATES if row["truth"] == "false"], ids=lambda row: row["id"])
def test_the_structure_offers_nothing_for_a_false_rate(row):
    assert structural(*read_row(row)) is None


# Each has the least constant that could serve, which the reported one may exceed only by a small factor.
@pytest.mark.parametrize(
    ("text", "given", "least"),
    [
        ("(a*b*c)^(1/3) <~ max(a, b, c)", "a > 0, b > 0, c > 0", 1),
        ("min(a, b) <~ a*b/(a + b)", "a > 0, b > 0", 2),
        ("sqrt(a*b*T) <~ a/eta + eta*b*T", "a >= 0, b >= 0, T >= 0, eta > 0", 0.5),
        ("x <~ a^2 + b", "a >= 0, b >= 0, x >= 0, x <= a*sqrt(x) + b", 2),
        ("x <~ a", "a >= 0, 0 <= eta <= 9/10, x >= 0, x <= eta*x + a", 10),
        ("R <~ sqrt(L*c) + c", "c > 0, L >= 0, L + R >= 0, R <= sqrt(c*(L + R))", 1),
        ("n <~ n - d - 1", "d >= 1, n >= 2*d + 2", 2),
        ("1/(1 - gamma) <~ 1/eps", "eps > 0, 0 <= gamma <= 1 - eps", 1),
        ("log(n)^3 <~ sqrt(n)", "n >= 1", 10.7),
        ("log(T) <~ log(K)", "K >= 2, 1 <= T <= 5*K^2", 4.3),
        ("min(1, x) <~ log(1 + x)", "x >= 0", 1.44),
        ("1 + log(n) - log(d) <~ sqrt(n/d)", "1 <= d <= n", 1.21),
        ("exp(-n*eps^2) <~ delta", "eps > 0, 0 < delta < 1, n >= log(1/delta)/eps^2", 1),
        ("exp(x) - 1 - x <~ x^2", "0 <= x <= 1", 0.71),
        ("x^2/(1 + x) <~ (1 + x)*log(1 + x) - x", "x >= 0", 2),
        ("1/sqrt(t) <~ sqrt(t + 1) - sqrt(t)", "t >= 1", 2.41),
        ("min(1, x) <~ tanh(x)", "x > 0", 1.31),
        ("x <~ floor(x)", "x >= 1", 2),
        ("ceil(x) <~ x", "x >= 1/2", 2),
        ("abs(x*y) <~ x^2 + y^2", (), 0.5),
    ],
)
def test_the_structure_gives_a_modest_constant(text, given, least):
    claim = claim_of(text, given)
    assert least <= constant_of(claim, structural(claim)) <= 6 * max(1, least)


@pytest.mark.parametrize(
    ("text", "given", "kinds"),
    [
        ("t <~ log(log(3/g)/p)/g^2", "t >= 3, 0 < g <= 1, 0 < p <= 1/2, t*g^2 <= log(log(t)/p)", {}),
        ("n <~ n^2", "n >= 0", {"integers": "n"}),
        ("u/B^p + B/n <~ u^(1/(1 + p))/n^(p/(1 + p))", "u > 0, n >= 1, p > 0, B == (u*n)^(1/(1 + p))", {}),
        ("n^(-2*s/(2*s + 1)) <~ h^(2*s) + 1/(n*h)", "n >= 1, s > 0, h > 0", {}),
        ("1 - cos(x) <~ x^2", (), {}),
        ("E[(X + Y)^2] <~ E[X^2] + E[Y^2]", (), {"random": "X Y"}),
    ],
)
def test_other_kinds_of_rate(text, given, kinds):
    assert decide(claim_of(text, given, **kinds), PATIENCE).verdict == "proved"


def test_a_proof_does_not_carry_over_to_a_smaller_constant():
    claim = claim_of("a + b <~ max(a, b)", "a > 0, b > 0")
    proof = structural(claim)
    assert constant_of(claim, proof) == 2
    with pytest.raises(Rejected):
        check(Certificate(claim, "proved", Step("constant", (number(1),), proof.premises)))


def test_the_search_goes_on_where_it_stopped():
    claim = claim_of("x <~ a*log(a) + b", "a >= 2, b >= 0, x >= 1, x <= a*log(x) + b")
    search = RateSearch(claim, Prover())
    assert search.prove(monotonic() - 1) is None and not search.exhausted
    proofs = (search.prove(monotonic() + 0.002 * 1.3**turn) for turn in range(40))
    assert constant_of(claim, next(filter(None, proofs))) == constant_of(claim, structural(claim))


@pytest.mark.parametrize(("factor", "holds"), [("2", True), ("19/10", False)])
def test_an_explicit_constant_is_not_rounded(factor, holds):
    claim = claim_of(f"1/eta + eta*T <= {factor}*sqrt(T)", "T >= 1, eta == min(1, 1/sqrt(T))")
    proof = MagnitudeSearch(claim, Prover()).prove(monotonic() + PATIENCE)
    assert bool(proof and check(Certificate(claim, "proved", proof))) == holds


@pytest.mark.parametrize("value", [1e-9, 0.3333334, 2.718281828, 131072.0, 7e30])
def test_rounding_is_outward_and_close(value):
    assert value * 0.99 <= float(below(value)) <= value * (1 + 1e-9)
    assert value * (1 - 1e-9) <= float(above(value)) <= value * 1.01
    assert value * (1 - 1e-9) <= float(reported(value)) <= max(value * 1.1, value + 1)


def manual_examples():
    page = (Path(__file__).parents[2] / "docs/rates.md").read_text(encoding="utf-8")
    return re.findall(r"^\|[^|]+\| `(.+ <~ .+)` \| `(.+)` \|$", page, re.MULTILINE)


def test_the_table_in_the_manual():
    verdicts = [decide(claim_of(*example), PATIENCE).verdict for example in manual_examples()]
    assert verdicts == ["proved"] * 8
