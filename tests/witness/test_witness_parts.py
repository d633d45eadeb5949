from fractions import Fraction
from random import Random

import mpmath
import pytest
from flint import arb, ctx

from lemmacheck.symbolic.kernel.claims import OPPOSITE
from lemmacheck.symbolic.kernel.terms import call, number, var
from lemmacheck.symbolic.search.witness.balls import ball, value_of
from lemmacheck.symbolic.search.witness.chart import meets
from lemmacheck.symbolic.search.witness.isolate import isolate
from lemmacheck.symbolic.search.witness.linear import CONSTANT, EPSILON, solve
from lemmacheck.symbolic.search.witness.optimise import finish
from lemmacheck.symbolic.search.witness.points import minimum
from lemmacheck.symbolic.search.witness.ranges import Ranges
from lemmacheck.symbolic.search.witness.tidy import tidy
from lemmacheck.symbolic.syntax.fields import read_claims
from lemmacheck.symbolic.syntax.plain import read_relation, read_relations, read_term, show


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(400):
        yield


def random_term(random, depth):
    if not depth:
        return random.choice([var("x"), var("y"), *map(number, (0, 1, 2, -3, Fraction(1, 2)))])
    op = random.choice(["add", "mul", "div", "pow", "min"] * 2 + ["neg", "sqrt", "log", "abs", "tanh"])
    arity = 2 if op in ("add", "mul", "div", "pow", "min") else 1
    return call(op, *(random_term(random, random.randrange(depth)) for _ in range(arity)))


def test_tidying_keeps_the_value():
    random, compared = Random(0), 0
    for term in (random_term(random, 5) for _ in range(1500)):
        point = {"x": ball(Fraction(-7, 5)), "y": ball(Fraction(3, 7))}
        if (value := value_of(term, point)).is_finite():
            compared += 1
            assert value.overlaps(value_of(tidy(term), point)), show(term)
            assert value_of(tidy(term), point).is_finite(), show(term)
    assert compared > 700


@pytest.mark.parametrize(
    ("text", "expected"),
    [("2*t*t/(4*t)", "t/2"), ("(1 + t) - (t - 2)", "3"), ("sqrt(9/4)", "3/2"), ("10^10^10", "10^10000000000")],
)
def test_tidying_shortens(text, expected):
    assert show(tidy(read_term(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "y*x <= 1 - x",
        "abs(2*x - y) < 1",
        "exp(-x) >= y^2",
        "x^3 > y",
        "x^2 + y*x <= 3",
        "max(x, y - x) <= 3",
        "2^x < 1 + y^2",
        "1/(1 + exp(x)) <= 1/3",
        "cosh(x) <= 2 + y^2",
        "tanh(x/2) > y/4",
    ],
)
def test_bounds_amount_to_the_relation(text):
    relation, random, outcomes = read_relation(text), Random(0), set()
    bounds = isolate(relation, "x", Ranges(read_relations("-3 <= y <= 3")))
    for _ in range(200):
        point = {name: arb(random.uniform(-2.9, 2.9)) for name in "xy"}
        inside = all(value_of(bound.direction * (var("x") - bound.value), point) > 0 for bound in bounds)
        assert meets(value_of(relation.left - relation.right, point), relation.op if inside else OPPOSITE[relation.op])
        outcomes.add(inside)
    assert outcomes == {True, False}


def test_the_simplex_method_tells_strict_from_weak():
    def rows(strict):
        half = [{name: Fraction(-2), CONSTANT: Fraction(1)} for name in "xy"]
        return [*half, {"x": Fraction(1), "y": Fraction(1), CONSTANT: Fraction(-1), EPSILON: Fraction(-strict)}]

    assert finish(solve(rows(False))) == {"x": Fraction(1, 2), "y": Fraction(1, 2)}
    assert finish(solve(rows(True))) is None


def test_a_minimum_has_fifty_digits():
    (claim,) = read_claims("x/(1 + exp(x)) <= 1")
    _, place = minimum(claim, -claim.goal.left)
    with mpmath.workdps(60):
        expected = arb(str(mpmath.lambertw(1 / mpmath.e)))
    assert abs(value_of(claim.goal.left, place.values) - expected) < 1e-50
