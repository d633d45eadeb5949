import json

import numpy as np
import pytest
import sympy

import lemmacheck
from lemmacheck.cli import main
from lemmacheck.symbolic.derive.tuning import tune
from lemmacheck.symbolic.kernel.certificates import verify
from lemmacheck.symbolic.numeric import evaluate
from lemmacheck.symbolic.syntax.plain import BadInput, read_term, show

PATIENCE = 60
SIZES = "H >= 1, d >= 1, T >= 1"


def same(term, text):
    rng = np.random.default_rng(0)
    values = {name: np.exp(rng.uniform(0, 6, 50)) for name in sorted(term.variables | read_term(text).variables)}
    return np.allclose(evaluate(term, values), evaluate(read_term(text), values))


@pytest.mark.parametrize(
    ("bound", "given", "choices", "rate"),
    [
        ("log(N)/eta + eta*T/8", "N >= 2, T >= 1", {"eta": "sqrt(log(N)/T)"}, "sqrt(T*log(N))"),
        ("(a/eta + eta*T)/(1 - eta)", "a > 0, T > 0, eta <= 1/2", {"eta": "min(1/2, sqrt(a/T))"}, "sqrt(a*T) + a"),
        ("1/eta + eta*(T + D)", "T >= 1, D >= 0, eta < 1", {"eta": "min(1/2, 1/sqrt(T + D))"}, "sqrt(T + D)"),
        ("a/eta + eta*L", "a > 0, L >= 0, eta <= 1", {"eta": "a/(sqrt(a*L) + a)"}, "sqrt(a*L) + a"),
        ("1/x + b*x + c*x^2", "b > 0, c > 0", {"x": "min(1/sqrt(b), 1/c^(1/3))"}, "sqrt(b) + c^(1/3)"),
        ("1/T + s/sqrt(b*T)", "s > 0, T >= 1", {"b": "s^2*T"}, "1/T"),
        ("eps + d*log(1/eps)/n", "d >= 1, n >= 2*d, eps <= 1/2", {"eps": "d/n"}, "d*log(n/d)/n"),
        ("h^(2*s) + 1/(n*h)", "n >= 1, s > 0", {"h": "n^(-1/(2*s + 1))"}, "n^(-2*s/(2*s + 1))"),
        ("exp(-eta*T) + eta", "T >= 1", {"eta": "log(e + T)/T"}, "log(e + T)/T"),
        (
            "H*d*T/gamma + gamma*H^2/eta + eta*T + T/(H*gamma)",
            SIZES,
            {"gamma": "d^(2/3)*T^(1/3)", "eta": "H*(d/T)^(1/3)"},
            "H*d^(1/3)*T^(2/3)",
        ),
        (
            "H*d*T/gamma + sqrt(n*T) + 146*gamma*H*(n + T/n)",
            f"{SIZES}, 1 <= n <= T",
            {"gamma": "sqrt(d)*T^(1/4)", "n": "sqrt(T)"},
            "H*sqrt(d)*T^(3/4)",
        ),
    ],
)
def test_the_best_choice_is_derived_and_proved_best(bound, given, choices, rate):
    tuning = tune(bound, list(choices), given, timeout=PATIENCE)
    assert all(same(tuning.choices[name], value) for name, value in choices.items())
    assert same(tuning.rate, rate)
    assert tuning.optimal


@pytest.mark.parametrize(
    ("bound", "given", "choice"),
    [
        ("m*K + T/sqrt(m)", "K >= 1, T >= K", "ceil((T/K)^(2/3))"),
        ("T/sqrt(m) + m*V", "T >= 1, V > 0, m <= T", "floor(max(1, min(T, (T/V)^(2/3))))"),
    ],
)
def test_a_whole_parameter_is_rounded_within_its_limits(bound, given, choice):
    tuning = tune(bound, "m", given, integers="m", timeout=PATIENCE)
    assert same(tuning.choices["m"], choice) and tuning.optimal


def test_the_exact_minimum_agrees_with_a_grid():
    tuning = tune("3/x + 5*x*T/y^2 + y*T + 1", "x y", "T >= 1", timeout=PATIENCE)
    assert [result.verdict for result in tuning.exact] == ["proved", "proved"]
    grid = np.logspace(-2, 2, 600)
    least = evaluate(tuning.bound, {"x": grid[:, None], "y": grid, "T": 7}).min()
    assert evaluate(tuning.minimum.value, {"T": 7}) == pytest.approx(least, rel=1e-3)


def test_a_limit_rules_out_the_exact_minimum():
    assert tune("1/x + x*T", "x", "T > 0, x <= 1").minimum is None


def test_limits_that_may_clash_are_reported():
    assert [show(need) for need in tune("n*a + T/n", "n", "a > 0, T > 0, 1 <= n <= T").needs] == ["1 <= T"]


def test_a_choice_that_is_not_best_is_not_called_so():
    tuning = tune("r*exp(-eta) + eta", "eta", "r > 0", timeout=PATIENCE)
    assert tuning.proved and not tuning.optimal and tuning.lower.verdict == "refuted"


@pytest.mark.parametrize(
    ("bound", "free", "given", "cause"),
    [
        ("1/eta", "eta", (), "give limits for eta"),
        ("a/eta + eta", "eta", (), "the sign of a is not known"),
        ("1/eta + eta*L", "eta", "L >= 0", "which coefficients are positive"),
        ("1/eta + eta", "gamma", (), "does not mention gamma"),
        ("1/eta + eta", (), (), "free parameters to tune"),
        ("1/eta + eta + sin(eta)^2", "eta", (), "sin"),
        ("1/eta + eta", "eta", "log(1 + eta) <= 1", "a limit must compare"),
        ("1/eta + eta", "eta", "eta <= 1, eta >= 2", "no value"),
        ("1/eta + eta", "eta", "eta <= 0", "no value"),
        ("1/eta + eta*E[X]", "eta", (), "expectation"),
        ("1/eta + eta/0", "eta", (), "zero"),
    ],
)
def test_bad_input_names_its_cause(bound, free, given, cause):
    with pytest.raises(BadInput, match=cause):
        tune(bound, free, given)


def test_the_derivation_keeps_to_the_timeout():
    with pytest.raises(BadInput, match="raise the timeout"):
        tune("1/x + x*T + x^2", "x", "T > 0", timeout=1e-9)


def test_sympy_symbols_bring_their_signs():
    a, eta = sympy.symbols("a eta", positive=True)
    tuned = lemmacheck.tune(a / eta + eta, eta)
    assert tuned and (tuned.choices, tuned.minimum) == ({"eta": "sqrt(a)"}, "2*sqrt(a)")


def test_the_command_writes_a_certificate_of_every_claim(tmp_path, capsys):
    path = tmp_path / "tuned.json"
    words = ["tune", "1/eta + eta*T", "--free", "eta", "--given", "T > 0, eta <= 1", "--certificate", str(path)]
    assert main([*words, "--json"]) == 0
    row = json.loads(capsys.readouterr().out)
    assert (row["rate"], row["optimal"]) == ("sqrt(T) + 1", True)
    goals = [show(judgement.certificate.claim.goal) for judgement in verify(path.read_text(encoding="utf-8"))]
    assert {"1/eta + eta*T <~ sqrt(T) + 1", "sqrt(T) + 1 <~ 1/eta + eta*T"} <= set(goals)
