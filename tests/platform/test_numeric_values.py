import math

import numpy as np
import pytest
import sympy

from lemmacheck.symbolic.numeric import Law, Undefined, evaluate, holds, precise
from lemmacheck.symbolic.syntax.plain import CALLS, BadInput, read_relation, read_term, show
from lemmacheck.symbolic.syntax.sympy_bridge import from_sympy, to_sympy

FORMULAS = [f"{name}(x, 2)" if name in ("min", "max", "binomial") else f"{name}(x)" for name in sorted(CALLS)]


@pytest.mark.parametrize("text", [*FORMULAS, "e^x - pi/x", "(-x)^3", "0^(x - 5)", "-x/(2*sqrt(x + 1))", "2^(-x)"])
def test_numpy_mpmath_and_sympy_agree(text):
    term = read_term(text)
    expected = float(to_sympy(term, {"x": sympy.Integer(5)}))
    assert evaluate(term, {"x": [5, 5]}) == pytest.approx([expected] * 2)
    assert float(precise(term, {"x": 5})) == pytest.approx(expected)
    assert evaluate(from_sympy(to_sympy(term)), {"x": 5}) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    ["x/x", "log(x)", "x^(-1)", "sqrt(x - 1)^0", "1^log(x)", "(x - 8)^(1/3)", "factorial(x + 0.5)", "binomial(x, 1)"],
)
def test_undefined_values(text):
    assert math.isnan(evaluate(read_term(text), {"x": 0}))
    with pytest.raises(Undefined):
        precise(read_term(text), {"x": 0})


def test_laws_broadcast_and_ignore_impossible_atoms():
    law = Law({"Y": [1, 3, -1]}, [[0.5, 0.5, 0], [1, 0, 0]])
    assert evaluate(read_term("B*Var[Y] + E[0*log(Y)]"), {"B": [[1], [2]]}, law).tolist() == [[1, 0], [2, 0]]
    assert holds(read_relation("Y <= B"), {"B": 2}, law).tolist() == [False, True]
    assert precise(read_term("Var[Y] + E[0*log(Y)]"), {}, Law(law.atoms, law.probs[0])) == 1


def test_tolerance():
    values = {"x": [1, 1 + 1e-12, 1.1, np.inf, np.nan]}
    assert holds(read_relation("x <= 1"), values).tolist() == [True, False, False, False, False]
    assert holds(read_relation("x == 1"), values, tolerance=1e-9).tolist() == [True, True, False, False, False]


def test_precision():
    assert abs(precise(read_term("(exp(10^(-40)) - 1)*10^40 - 1"), digits=100) * 2e40 - 1) < 1e-10


def test_names_that_sympy_treats_specially_stay_variables():
    assert show(from_sympy(to_sympy(read_term("I^2 + gamma*N - lambda/E")))) == "I^2 + N*gamma - lambda/E"


@pytest.mark.parametrize("expression", [sympy.I, sympy.oo, sympy.Symbol("pi"), sympy.erf(sympy.Symbol("x"))])
def test_sympy_expressions_outside_the_language(expression):
    with pytest.raises(BadInput):
        from_sympy(expression)
