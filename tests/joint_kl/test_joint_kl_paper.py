"""The whole paper's verdicts, and the three derivations."""

import math
from dataclasses import replace

import mpmath
import pytest
import sympy

from lemmacheck.checks import joint_kl
from lemmacheck.checks.counterexamples import run_counterexample
from lemmacheck.spec.joint_kl import derivations
from lemmacheck.symbolic.derive.extremes import crossing, minimizer, touching_majorant
from lemmacheck.symbolic.derive.laws import FiniteLaw
from lemmacheck.symbolic.syntax.plain import read_term

VERDICTS = {
    "proved": "bernstein-variance-repaired bernstein-sharp bernstein-linear bernstein-printed-fails "
    "bernstein-printed-holds hadamard-kl-pair hadamard-kl-uniform eq-11 fixed-share-prior fixed-share-prior-no-switch "
    "fixed-share-prior-all-switches fixed-share-induced-prior",
    "refuted": "bernstein-variance hellinger-chain-right eq-14 eq-18 theorem-3.2 theorem-3.3 theorem-A.1 theorem-A.2 "
    "theorem-A.3",
    "gap": "theorem-3.1 proposition-1",
    "conditional": "theorem-3.1-repaired theorem-3.2-repaired theorem-3.3-repaired theorem-A.1-repaired "
    "theorem-A.2-repaired theorem-A.3-repaired proposition-1-repaired hellinger-chain-right-repaired",
    "tested": "chain-rule eq-15 eq-18-repaired",
}


@pytest.fixture
def outcomes(checked):
    return {outcome.id: outcome for outcome in checked("joint-kl")}


def test_every_statement_passes(outcomes):
    assert {id: (outcome.verdict, outcome.cause) for id, outcome in outcomes.items() if outcome.status} == {}


@pytest.mark.parametrize("verdict", VERDICTS)
def test_the_main_verdicts(outcomes, verdict):
    assert {id: outcomes[id].verdict for id in VERDICTS[verdict].split()} == dict.fromkeys(
        VERDICTS[verdict].split(), verdict
    )


def test_every_equation_is_covered_and_every_erratum_has_a_repair_that_stands(outcomes):
    assert {f"eq-{number}" for number in range(1, 26)} <= outcomes.keys()
    errata = [statement for statement in joint_kl.paper if statement.erratum]
    assert [each.id for each in errata if not outcomes[joint_kl.paper.repair_of(each).id].stands] == []


def test_the_repaired_erm_bound_assumes_only_standard_facts(outcomes):
    assert set(outcomes["theorem-3.1-repaired"].assumes) == {"chernoff", "eq-2", "sequence-log-ratio"}


def test_a_two_point_law_refutes_the_printed_variance_bound(outcomes):
    (link,) = outcomes["bernstein-variance"].links
    assert len(link.result.judgement.certificate.witness.atoms) == 2


@pytest.mark.parametrize("id", ["eq-18", "hellinger-chain-right"])
def test_hypothesis_finds_the_failure_unaided(outcomes, id):
    (trial,) = outcomes[id].trials
    assert not joint_kl.paper[id].properties[0].pinned
    assert trial.refutation.verdict == "refuted"
    assert "data=" in trial.instance


def test_a_counterexample_with_the_wrong_value_is_rejected():
    statement = joint_kl.paper["theorem-A.3"]
    (case,) = statement.counterexamples
    wrong = replace(case, exact={**case.exact, "KL": read_term("t/10")})
    assert "the run gives KL" in run_counterexample(statement, wrong).failure


@pytest.mark.parametrize(
    ("id", "value"),
    [
        ("bernstein-variance-repaired", lambda: mpmath.e),
        ("hadamard-kl-pair", lambda: 3 * mpmath.log(2) / 5),
        ("hadamard-kl-uniform", lambda: 3 * mpmath.log(2) / 5 - mpmath.log(1.25)),
        ("fixed-share-prior", lambda: mpmath.log(48) + 2),
        ("fixed-share-induced-prior", lambda: mpmath.log(108) + 2),
    ],
)
def test_a_derived_constant_to_fifty_digits(id, value):
    with mpmath.workdps(70):
        assert joint_kl.paper[id].derivation().value == mpmath.nstr(value(), 50, strip_zeros=False)


def test_the_extreme_law_attains_the_sharp_constant():
    assert sympy.simplify(derivations.BERNSTEIN.limit() - derivations.BERNSTEIN.sharp) == 0


def test_the_derivation_tools_on_other_problems():
    x, b = sympy.Symbol("x", real=True), sympy.Symbol("b", positive=True)
    bennett = touching_majorant(sympy.exp(x) - 1 - x, x**2, x, x, b)
    assert bennett.constant == (sympy.exp(b) - 1 - b) / b**2
    assert minimizer(x * sympy.log(x) - b * x, x).equals(sympy.exp(b - 1))
    assert float(crossing(x**2 - 2, x, 1, 2)) == pytest.approx(math.sqrt(2))
    assert FiniteLaw.from_moments([{x: -1}, {x: b}], {x: 0}).variance(x).simplify() == b
    with pytest.raises(ValueError, match="exactly one solution"):
        minimizer(x**3 - x, x)
    with pytest.raises(ValueError, match="opposite signs"):
        crossing(x**2 + 1, x, 0, 1)
