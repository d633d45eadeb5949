"""Reading, rewriting, signs, derivatives and enclosures, each against mpmath on random terms."""

import pickle
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from flint import arb, ctx, fmpq
from hypothesis import given

from lemmacheck.symbolic.kernel import signs
from lemmacheck.symbolic.kernel.algebra import Atom, expand, factor, variable
from lemmacheck.symbolic.kernel.calculus import box_sign
from lemmacheck.symbolic.kernel.context import Context
from lemmacheck.symbolic.kernel.enclosures import Enclosure, ball_sign, constant_sign
from lemmacheck.symbolic.kernel.functions import conditions, derivative, is_integer, listed_facts, rebuild
from lemmacheck.symbolic.kernel.signs import ANY, Fact
from lemmacheck.symbolic.kernel.terms import Rejected

from .notation import BINARY, INTEGERS, context, examples, expr, fact, generators, random_term, reader
from .oracle import GRID, Unclear, Undefined, close, mp, real, sign, term_value, true, value

SMOOTH = {
    "unary": ("exp", "log", "sqrt", "tanh", "cosh", "sin", "cos", "atan", "neg"),
    "binary": ("add", "add", "mul", "div"),
}
TRIES = 10  # terms for each example


def random_point(rng):
    return {"x": rng.choice(GRID), "y": rng.choice(GRID), "n": mp.mpf(rng.randint(-2, 4))}


def defined_expression(rng, point, size, known=None, **options):
    """A random expression that has a value at the point, and that value."""
    while True:
        term = random_term(rng, rng.randint(1, size), **options)
        with suppress(Undefined, Unclear):
            term_value(term, point)
            e = reader(known)(term)
            return e, value(e, point)


def true_context(rng, point):
    """A context that the point meets, and the expressions that its facts are about."""
    known, subjects = Context(INTEGERS), []
    for _ in range(rng.randint(0, 5)):
        e, x = defined_expression(rng, point, rng.choice([1, 1, 3, 5]), rng.choice([known, None]))
        known = known.assuming(Fact(e, sign(x) | rng.choice([0, 0, 1, 2, 4])))
        subjects.append(e)
    return known, subjects


def test_sign_arithmetic_is_exact():
    members = {s: [x for x in (-2, -1, 0, 1, 2) if sign(x) & s] for s in range(1, ANY + 1)}

    def signs_of(values):
        return sum({sign(x) for x in values})

    for a, b in product(members, repeat=2):
        pairs = list(product(members[a], members[b]))
        assert signs.sign_of_sum(a, b) == signs_of(x + y for x, y in pairs)
        assert signs.sign_of_product(a, b) == signs_of(x * y for x, y in pairs)
        assert signs.within(a, b) == (set(members[a]) <= set(members[b]))
        assert signs.flipped(a) == signs_of(-x for x in members[a])
    for a, k in product(members, (Fraction(n, 2) for n in (-4, -2, -1, 1, 2, 3, 4, 6))):
        inside = [x for x in members[a] if (x or k > 0) and (x >= 0 or k.denominator == 1)]
        assert signs.sign_of_power(a, k) == signs_of(Fraction(x) ** k for x in inside)
    assert [signs.sign_of(x) for x in (-1, 0, 1)] == [sign(x) for x in (-1, 0, 1)]


@examples(100)
@given(generators)
def test_a_term_is_defined_just_where_its_needs_hold_and_keeps_its_value(rng):
    for _ in range(TRIES):
        point = random_point(rng)
        term = random_term(rng, rng.randint(2, 6), binary=(*BINARY, "binomial"))
        with suppress(Unclear):
            read = reader(true_context(rng, point)[0])
            try:
                expected = term_value(term, point)
            except Undefined:
                with suppress(Rejected):
                    read(term)
                assert any(fails(need, point) for need in read.needs), term
                continue
            e = read(term)
            assert not any(fails(need, point) for need in read.needs), term
            assert all(close(value(form, point), expected) for form in (e, factor(e), expand(e))), term
            assert mp.isint(expected) or not is_integer(read.context, e), term


@pytest.mark.parametrize(
    ("given_facts", "text", "expected"),
    [
        ("", "log(6) - log(2) - log(3)", "=="),
        ("", "1/(sqrt(2) + 1) - sqrt(2) + 1", "=="),
        ("", "log(1 + 10^-10) - 10^-10/2", ">"),
        ("", "exp(2^-40) - 1 - 2^-40", ">"),
        ("", "log(1 + 2^-40) - 2^-40 + 2^-81", ">"),
        ("", "sin(pi/6) + cos(pi) + 1/2", "=="),
        ("", "atan(-1) + atan(0) + pi/4", "=="),
        ("", "sin(2*x) - 2*sin(x)*cos(-x)", "=="),
        ("", "sin(x)^2 + cos(x)^2 + abs(x)^2 - x^2 - factorial(0)", "=="),
        ("", "x*(1/(sqrt(2) + 1) - sqrt(2) + 1) + y^2", ">="),
        ("", "sin(1)^2 - (1 - cos(2))/2", "?"),
        ("x >= 0", "log(x)", "?"),
        ("x + y > 0", "sin(4)*x + sin(4)*y", "<"),
        ("", "log(abs(x)) - log(x^2)/2", "=="),
        ("", "cosh(x) - sinh(x) - exp(-x)", "=="),
        ("", "abs(sin(4)*x) + sin(4)*abs(x)", "=="),
        ("", "sqrt(3 - 2*sqrt(2)) - 1/2", "<"),
        ("x <= 0", "(-x)^(1/3) - sqrt(-x)^(2/3)", "=="),
        ("x^2 > 0", "x", "!="),
        ("a > 0, x^2 + y^2 > 0", "a*x^2 + a*y^2", ">"),
        ("a < 0, x^2 + y^2 > 0", "a*x^2 + a*y^2", "<"),
        ("", "sin((x + y + 1)^9)^2 + cos((x + y + 1)^9)^2 - 1", "=="),
        ("", "cos(x) - 1", "<="),
        ("", "sin(x) + 1", ">="),
        ("", "abs(x*y)", ">="),
        ("x != 0", "abs(x) + sqrt(y)", ">"),
        ("x < 0", "abs(x) + x", "=="),
        ("x <= 0", "sqrt(-x)^2 + x", "=="),
        ("x > 1", "log(x)*atan(x)", ">"),
        ("-1 < x < 0", "log(-x)", "<"),
        ("x > 0, log(x) < 0", "x - 1", "<"),
        ("x >= 2", "3*x - 1", ">"),
        ("x*y > 0", "x^2", ">"),
        ("x^2 <= 0", "x", "=="),
        ("abs(x) > 1, x > 0", "x - 1", ">"),
        ("x*y >= 0, x < 0", "y", "<="),
        ("n > 0", "n - 1", ">="),
        ("n < 0", "n + 1", "<="),
        ("2*n >= 1", "n - 1", ">="),
        ("2*n <= 1", "n", "<="),
        ("n >= 0", "n", ">="),
        ("n <= 0", "n", "<="),
        ("2*n != 1, n > 0", "n - 1", ">="),
        ("x == 0, y > 0", "x^y", "=="),
        ("x < 0", "x^(2*n)", ">"),
        ("x < 0", "x^(2*n - 1) + (-x)^(2*n - 1)", "=="),
        ("", f"max({', '.join(f'x{i}' for i in range(30))}, 0)*0 + min(3, 1, 4, 2, 5) - 1", "=="),
    ],
)
def test_evident_signs(given_facts, text, expected):
    known = context(given_facts)
    assert not known.absurd and known.sign(expr(text, known)) == signs.SIGNS.get(expected, ANY)


@pytest.mark.parametrize("given_facts", ["2*n == 1", "0 < n < 1", "x^2 < 0", "x > 1, x < 1", "pi < 3"])
def test_evident_contradictions(given_facts):
    assert context(given_facts).absurd


def test_the_magnitude_of_zero_makes_a_product_zero():
    assert Context().core(Atom("abs", (expr("0"),)) ** 1 * variable("x"))[0] == signs.NIL


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("log(x)", "x != 0"),
        ("1/x", "x != 0"),
        ("sqrt(x)", "x >= 0"),
        ("1/sqrt(x)", "x > 0"),
        ("factorial(x)", "x >= 0"),
    ],
)
def test_domains(text, domain):
    assert conditions(expr(text)) == (fact(domain),)


def test_a_long_angle_keeps_its_value():
    point = {"x": mp.mpf(2), "y": mp.mpf(-1) / 3}
    assert close(
        value(expr("sin((x + y + 1)^3) + 2*cos((x + y + 1)^3)"), point), mp.sin(z := mp.mpf(512) / 27) + 2 * mp.cos(z)
    )


def test_a_constant_that_no_enclosure_settles_may_be_zero_by_algebra():
    assert constant_sign(expr("1/(sqrt(2) + 1) - sqrt(2) + 1")) == signs.NIL


def test_a_ball_has_a_sign_only_if_it_leaves_zero_out():
    balls = [arb(1), arb(-1), arb(0), arb(1, 1), arb(-1, 1), arb("nan"), arb(0, "inf")]
    assert [ball_sign(ball) for ball in balls] == [signs.POS, signs.NEG, *[ANY] * 5]


@pytest.mark.parametrize(
    ("text", "ball", "smooth", "reason"),
    [
        ("sqrt(x)", arb(0), True, "power is not smooth"),
        ("1/x", arb(0), False, "power is not smooth"),
        ("log(x)", arb(0), False, "logarithm is not smooth"),
        ("log(x)", arb(0, 1), False, "logarithm is not smooth"),
        ("sin(exp(exp(exp(x))))", arb(100), False, "no finite enclosure"),
        ("factorial(x)", arb(0, 2), False, "no finite enclosure"),
    ],
)
def test_what_cannot_be_enclosed(text, ball, smooth, reason):
    with pytest.raises(Rejected, match=reason):
        Enclosure({"x": ball}, smooth)(expr(text))


def fails(need, point):
    inside = not need.context.absurd and all(true(f, point) for f in need.context.facts)
    return inside and not sign(value(need.expr, point)) & need.signs


@examples(100)
@given(generators)
def test_a_context_that_a_point_meets_says_nothing_false_of_it(rng):
    for _ in range(TRIES):
        point = random_point(rng)
        with suppress(Unclear):
            known, subjects = true_context(rng, point)
            assert not known.absurd and all(true(f, point) for f in known.facts), [e.key for e in subjects]
            other, _ = defined_expression(rng, point, 4)
            for e in (other, *(s * rng.choice([1, -2, other]) + rng.choice([0, 1, -1, other]) for s in subjects)):
                x = value(e, point)
                assert known.sign(e) & sign(x), e.key
                assert close(value(rebuild(known, e), point), x), e.key


@examples(50)
@given(generators)
def test_substitution_keeps_the_value_and_conditions_are_the_domain(rng):
    for _ in range(TRIES):
        point = random_point(rng)
        with suppress(Unclear):
            (e, _), (inner, x) = defined_expression(rng, point, 6), defined_expression(rng, point, 3)
            if any(atom.kind == "pow" for atom, _ in e.powers):
                continue
            moved = {**point, "x": x}
            if all(true(f, moved) for f in conditions(e)):
                result = rebuild(true_context(rng, point)[0], e, {Atom("var", name="x"): inner})
                assert close(value(result, point), value(e, moved)), (e.key, inner.key)
            else:
                with pytest.raises(Undefined):
                    value(e, moved)


@examples(50)
@given(generators)
def test_derivatives_agree_with_differences(rng):
    step = mp.mpf("1e-30")
    for _ in range(TRIES):
        point = random_point(rng)
        e, _ = defined_expression(rng, point, 6, **SMOOTH)
        with suppress(Unclear):
            smooth = all(true(f, point) for f in conditions(e, True))
            if smooth and all(atom.kind not in ("abs", "pow") for atom, _ in e.powers):
                above, below = (value(e, {**point, "x": point["x"] + h}) for h in (step, -step))
                assert close(value(derivative(e, "x"), point), (above - below) / (2 * step), 1e-25), e.key


@examples(50)
@given(generators)
def test_enclosures_hold_every_value_on_a_box(rng):
    for _ in range(TRIES):
        point = random_point(rng)
        e, x = defined_expression(rng, point, 6, **rng.choice([{}, SMOOTH]))
        widths = [fmpq(0), fmpq(1, 2**40), fmpq(1, 16), fmpq(1, 3), fmpq(2), fmpq(10**6)]
        centres = {name: fmpq(int(4 * centre), 4) for name, centre in point.items()}
        box = {name: (c - rng.choice(widths), c + rng.choice(widths)) for name, c in centres.items()}
        with ctx.workprec(rng.choice([2, 10, 53, 200])):
            with suppress(Rejected):
                ball = Enclosure({name: arb(low).union(arb(high)) for name, (low, high) in box.items()})(e)
                middle, radius = (mp.ldexp(*map(int, part.man_exp())) for part in (ball.mid(), ball.rad()))
                assert abs(x - middle) <= radius + 1e-80 * (1 + abs(middle)), e.key
            # A shift that leaves the value barely on one side tests the mean value forms as sharply as can be.
            for shift in (fmpq(int(mp.floor(x * 999)) - 1, 999), fmpq(int(mp.ceil(x * 999)) + 1, 999)):
                assert box_sign(e - shift, box, rng.randint(0, 2)) & sign(x - real(shift)), e.key


@pytest.mark.parametrize("kind", ["floor", "factorial"])
def test_listed_facts_are_true(kind):
    x = variable("x")
    for at in (mp.mpf(k) / 4 for k in range(40)):
        known = Context().assuming(Fact(x, signs.POS if at else signs.NONNEG))
        listed = listed_facts(known, Atom(kind, (x,)))
        assert listed and all(true(f, {"x": at}) for f in listed)


def test_a_pickled_expression_is_the_same_expression():
    e = expr("x^(1/2)*exp(y/3) - log(1 + pi*x)")
    assert pickle.loads(pickle.dumps(e)) == e
