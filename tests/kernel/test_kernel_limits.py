"""Series, signs and limits as t tends to infinity."""

from contextlib import suppress
from math import isqrt
from random import Random

import pytest
from flint import fmpq
from hypothesis import given
from mpmath import MPContext

from lemmacheck.symbolic.kernel.algebra import ZERO, is_zero, lift
from lemmacheck.symbolic.kernel.limits import FAR, Eventually, Expansion
from lemmacheck.symbolic.kernel.signs import ANY, NEG, NIL, NONNEG, POS
from lemmacheck.symbolic.kernel.terms import Rejected, call, number, var

from .notation import context, examples, expr, generators, random_term, reader
from .oracle import Unclear, sign

far = MPContext()
far.dps = 450
PARAMETERS = {"a": far.mpf(3) / 4, "b": far.mpf(-2), "c": far.zero}
KNOWN = "a > 0, a < 1, b < 0, c >= 0"


def eventually(known=KNOWN):
    return Eventually(context(known).changed(integers=frozenset([FAR])))


def far_value(e, t, rng):
    """Every term is shaken in its last digits, so that two calls disagree where cancellation has eaten the value."""

    def atom_value(atom):
        if atom.kind in ("var", "pi"):
            return {**PARAMETERS, FAR: t, "pi": far.pi}[atom.key]
        x = far_value(atom.args[0], t, rng)
        if atom.kind in ("exp", "sin", "cos", "floor", "factorial") and abs(x) > 1e200:
            raise Unclear
        if atom.kind == "floor" and abs(x - far.nint(x)) < far.eps * 1e12 * (1 + abs(x)):
            raise Unclear
        special = {"base": far.mpf, "abs": abs, "log": lambda x: far.log(abs(x))}
        return special.get(atom.kind, getattr(far, atom.kind, None))(x)

    def term_value(monomial, c):
        powers = (atom_value(atom) ** (far.mpf(int(k.numerator)) / int(k.denominator)) for atom, k in monomial.powers)
        return far.fprod(powers) * int(c.p) / int(c.q) * (1 + far.eps * rng.randint(1000, 10**9))

    return far.fsum(term_value(*term) for term in e.ordered)


def check_series(e, order, rng, t=10**40 + 1):
    """What a series leaves out is within a moderate multiple of its errors. Returns whether mpmath could tell."""
    series = Expansion(eventually(), order)(e)

    def measure(t):
        terms = [far_value(lift(scale) * c, far.mpf(t), rng) for scale, c in series.terms.items()]
        error = far.fsum(far_value(lift(scale), far.mpf(t), rng) for scale in series.errors)
        return far_value(e, far.mpf(t), rng) - far.fsum(terms), error

    (missed, error), (again, _) = measure(t), measure(t)
    noise = abs(missed - again) * 1e6
    if abs(missed) > error * 1e9 + noise:  # a large multiple will do, if it is not growing
        missed_earlier, error_earlier = measure(isqrt(t))
        assert series.errors and abs(missed / error) < 1.2 * abs(missed_earlier / error_earlier), (e.key, order)
    return noise < error or not series.errors


@examples(60)
@given(generators)
def test_random_series_agree_with_mpmath(rng):
    t = var("t")
    for _ in range(10):
        unary = ("exp", "exp", "log", "log", "sqrt", "abs", "atan", "sin", "cos", "tanh", "floor", "ceil", "neg")
        term = random_term(rng, rng.randint(2, 7), "ttssabc", (*unary, "factorial"))
        small = rng.choice([number(1) / t, number(1) + number(1) / t, call("exp", -t), call("log", t) / t, -(t**-2)])
        read = reader(eventually())
        read.assume = lambda fact: None
        with suppress(Rejected, Unclear):
            e = read(term.substitute({"s": small}))
            steps = any(atom.kind in ("floor", "pow") and FAR not in atom.variables for atom, _ in e.powers)
            if FAR in e.variables and all(need.evident for need in read.needs) and not steps:
                check_series(e, rng.choice([1, 2, 3]), rng)


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize(
    "text",
    [
        "(1 + a/t)^t",
        "sqrt(t^2 + t) - t",
        "log(1 + b/t + 1/t^2)",
        "log(1 - b*t)",
        "atan(b*t + 1)",
        "atan(a + 1/t)",
        "sin(a + 1/sqrt(t))*cos(1/t)",
        "exp(t + 1/t)/exp(t)",
        "(b*t + 1)^(-3)",
        "(t + sin(t))^2/t",
        "abs(b*t + 1)^(1/3)",
        "1/(t^a + t)",
        "factorial(t)*exp(t)/t^t",
        "log(factorial(2*t + 1))",
        "floor(t/3 + 1/t)",
    ],
)
def test_chosen_series_agree_with_mpmath(text, order):
    assert check_series(expr(text, eventually()), order, Random(0))


@examples(100)
@given(generators)
def test_the_growth_of_a_scale_agrees_with_its_logarithm_far_out(rng):
    t, known = far.ldexp(1, 2**200), eventually()
    pieces = ["t", "log(t)", "log(log(t))", "sqrt(t)", "t*log(t)", "log(t)^2", "t/log(t)", "sqrt(log(t))"]
    factors = ["log(t)", "log(log(t))", "log(log(log(t)))"]
    logarithm = ZERO
    for _ in range(rng.randint(1, 4)):
        weight = rng.choice([1, -1, fmpq(1, 2), -2, expr("a"), expr("b"), expr("c")])
        logarithm += expr(rng.choice(pieces + factors * 3), known) * weight
    read = reader(known)
    (scale,) = read.apply("exp", [logarithm]).terms
    expected = sign(far_value(logarithm, t, rng))
    assert Expansion(known, 1).growth(scale) in (expected, ANY)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("(1 + a/t)^t", "exp(a)"),
        ("t*log(1 + c/t)", "c"),
        ("t^2*(1 - cos(b/t))", "b^2/2"),
        ("t^5*(sin(1/t) - 1/t + 1/(6*t^3))", "1/120"),
        ("log(t)^9/t^a", "0"),
        ("t^100*exp(b*t)", "0"),
        ("t^a/t", "0"),
        ("exp(t)/exp(t*log(t))", "0"),
        ("log(log(t))/log(t)", "0"),
        ("log(exp(t) + t)/t", "1"),
        ("log(a*t + 1) - log(t)", "log(a)"),
        ("sin(t)/t", "0"),
        ("atan(t)", "pi/2"),
        ("atan(b*t)", "-pi/2"),
        ("2^(-t)", "0"),
        ("tanh(b*t)", "-1"),
        ("max(t, 1)/t", "1"),
        ("floor(t/2)/t", "1/2"),
        ("ceil(1/t)", "1"),
        ("floor(2 - 1/t)", "1"),
        ("floor(pi + sin(t)/t)", "3"),
        ("floor(1 + ceil(1/t)/2 + 1/2)", "2"),
        ("factorial(t)/(sqrt(t)*(t/e)^t)", "sqrt(2*pi)"),
        ("binomial(2*t, t)*sqrt(t)/4^t", "1/sqrt(pi)"),
        ("binomial(t, 2)/t^2", "1/2"),
    ],
)
def test_known_limits(text, limit):
    assert is_zero(eventually().limit(expr(text, eventually())) - expr(limit, eventually()))


@pytest.mark.parametrize(
    "text",
    [
        *("t", "log(log(t))", "exp(a*t)", "sin(t)", "t*sin(t)", "exp(t*sin(t))/t^9", "floor(t/2) - t/2", "cos(log(t))"),
        *("floor(sin(t)/t)", "floor(1 + x/t)", "floor(a + sin(t))", "factorial(1 + 1/t)"),
        # Each of these has one limit where c is zero, or x negative, and another elsewhere.
        *("exp(-c*t)", "t^(-c)", "1/(c*t + 1)", "atan(c*t)", "atan(exp(c*t))", "atan(exp(x*t))", "log(c*t + 1)/log(t)"),
        *("sqrt(c*t^2 + 1)/(c*t + 1)", "abs(x*t + 1)/t", "sin(exp(-c*t))", "x^t"),
    ],
)
def test_no_limit_is_found_where_there_is_none_or_it_depends_on_a_case(text):
    with pytest.raises(Rejected, match="no finite limit"):
        eventually().limit(expr(text, eventually()))


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        ("t - 10^100", POS),
        ("log(log(t)) - 10^100", POS),
        ("t^a - t", NEG),
        ("a*t + b*t^2", NEG),
        ("t + 5*sin(t)", POS),
        ("log(1 + 1/t) - 1/t", NEG),
        ("factorial(t) - 100^t", POS),
        ("factorial(t) - t^t", NEG),
        ("ceil(1/t) - 1", NIL),
        ("c*t^2", NONNEG),
        ("c*t - 1", ANY),
        ("sin(t)", ANY),
        ("sin(t) + 1/t", ANY),
        ("floor(t/2) - t/2 + 1/4", ANY),
        ("exp(c*t) - t", ANY),
    ],
)
def test_eventual_signs(text, signs):
    assert eventually().sign(expr(text, eventually())) == signs


@pytest.mark.parametrize(("text", "limit"), [("abs(t - 5)/t", 1), ("abs(5 - t)/t + abs(b*t + 1)/(b*t)", 0)])
def test_a_kink_that_was_read_without_the_limit_is_resolved(text, limit):
    assert eventually().limit(expr(text)) == lift(limit)


def test_a_context_cannot_speak_of_the_variable_of_the_limit():
    with pytest.raises(Rejected, match="in use"):
        Eventually(context("t < 5"))
