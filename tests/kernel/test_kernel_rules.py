"""Each side condition of each rule, by a false goal that would be proved without it.

A row is a goal, a rule and its arguments. mpmath confirms that the goal is false, and that the rule either refuses or
leaves exactly one goal that is false too. Sound uses show that the conditions can be met.
"""

from contextlib import suppress

import pytest
from hypothesis import given

from lemmacheck.symbolic.kernel.algebra import Atom, variable
from lemmacheck.symbolic.kernel.claims import Claim
from lemmacheck.symbolic.kernel.replay import CLAIM_RULES, SEQUENT_RULES
from lemmacheck.symbolic.kernel.sequents import Sequent
from lemmacheck.symbolic.kernel.signs import ANY, NONNEG, POS, Fact
from lemmacheck.symbolic.kernel.terms import Rejected

from .notation import claim, context, examples, expr, generators, random_term, reader, sequent, use
from .oracle import broken

NO, YES = False, True
X = variable("x")

LEAVES_A_FALSE_GOAL = {
    "an argument divides by zero": ("x^2 > 0", "cases", "1/x > 0", "1/x <= 0"),
    "an argument is a root of a negative number": ("x >= 0", "cases", "sqrt(x) > 0", "sqrt(x) <= 0"),
    "have: the fact": ("x >= 0", "have", "x > 1"),
    "have: the rest": ("x >= 0", "have", "x^2 >= 0"),
    "cases: one of them": ("x >= 0", "cases", "x > 0", "x == 0", "x < 0"),
    "weaken: the fact": ("x > 0 |- x > 1", "weaken", "x > 2"),
    "weaken: the rest": ("x > 0 |- x > 1", "weaken", "x > 0"),
    "sum: a part": ("x >= 0", "sum", "x >= 0"),
    "sum: the remainder": ("x >= 0", "sum", "x^2 >= 0"),
    "sum: no part pays for strictness": ("x^2 > 0", "sum", "x^2 >= 0"),
    "sum: a positive part pays for no more": ("x > 0 |- x - 1 > 0", "sum", "x > 0"),
    "product: a factor": ("x > 0 |- x*y > 0", "product", "x > 0", "y > 0"),
    "increasing: log of a negative": ("x <= -2 |- x >= 1", "increasing", "log", "x", "1"),
    "increasing: log of zero": ("x >= 0, x^2 >= x |- x >= 1", "increasing", "log", "x", "1"),
    "increasing: square of a negative": ("x <= -2 |- x >= 1", "increasing", "power", "x", "1", "2"),
    "increasing: strictness": ("x >= 1 |- x > 1", "increasing", "exp", "x", "1"),
    "substitute: the equality": ("x >= 0 |- x > 0", "substitute", "x", "1"),
    "substitute: the rest": ("x == y |- x > 0", "substitute", "x", "y"),
    "change: the value is not equal": ("x >= 0 |- x > 0", "change", "u", "x", "x", "u + 1"),
    "change: the value is undefined": ("x >= 0 |- x > 0", "change", "u", "x", "x", Atom("exp", (expr("log(u)"),)) ** 1),
    "change: the new variable is no integer": ("0 < x < 1 |- x > 1", "change", "u", "x", "x", "u"),
    "change: the new variable may be zero": ("x >= 0 |- x > 0", "change", "u", "x", "x", "u"),
    "listed: floor may be exact": ("floor(x) < x", "listed", "floor(x)"),
    "listed: Stirling's bounds fail at zero": ("n >= 0 |- n > 0", "listed", "factorial(n)"),
    "induction: below the start": ("n <= 0 |- n >= 0", "induction", "n", "0"),
    "induction: the base": ("n >= 0 |- n >= 1", "induction", "n", "0"),
    "induction: the step": ("n >= 0 |- n <= 0", "induction", "n", "0"),
    "induction: the first step": ("n >= 0 |- n != 1", "induction", "n", "0"),
    "induction: a fact skips a number": ("n >= 0, n != 1 |- n*(n - 1) <= 0", "induction", "n", "0"),
    "induction: the goal is undefined earlier": ("n >= 0 |- 1/(1 - n) > 0", "induction", "n", "0"),
    "instance: the lemma": ("x > 0", "instance", "a > 0", "x"),
    "instance: a hypothesis": ("x > 0", "instance", "a > 1 |- a > 0", "x"),
    "instance: a hypothesis is undefined": ("x != 0", "instance", "a/a > 0 |- a != 0", "x"),
    "instance: the rest": ("x > 0", "instance", "a^2 >= 0", "x"),
    "monotone: the slope": ("x >= 0 |- -x >= 0", "monotone", "x", "0", NO, NO),
    "monotone: the slope on the left": ("x >= 0", "monotone", "x", "0", NO, NO),
    "monotone: the value": ("x >= 0 |- x >= 1", "monotone", "x", "0", NO, NO),
    "monotone: a strict value": ("x >= 0 |- x > 0", "monotone", "x", "0", NO, NO),
    "monotone: the value under a strict slope": ("x > 0 |- x > 1", "monotone", "x", "0", NO, YES),
    "monotone: a strict slope": ("x > 0, a >= 0 |- a*x > 0", "monotone", "x", "0", NO, YES),
    "monotone: a strict slope on the left": ("x < 0, a >= 0 |- a*x < 0", "monotone", "x", "0", NO, YES),
    "monotone: x is the end": ("x >= 0 |- x > 0", "monotone", "x", "0", NO, YES),
    "monotone: the end is beyond a wall": ("x >= 1 |- x^2 >= 2*x", "monotone", "x", "0", NO, NO),
    "monotone: a pole": ("x >= 0, x != 1 |- 1/(1 - x) > 0", "monotone", "x", "0", NO, NO),
    "monotone: a logarithm's pole": ("x >= 0, x != 1 |- 1/log(x/2 + 1/2) < 0", "monotone", "x", "0", NO, NO),
    "monotone: a root that stays zero": ("a == 0, b == 0, x >= 0 |- sqrt(a*x + b) >= x", "monotone", "x", "0", NO, NO),
    "monotone: a gap in the domain": ("x >= 0, x^2 >= 2*x |- x^2 >= 3*x", "monotone", "x", "0", NO, NO),
    "monotone: between integers": ("n >= 0 |- n^2 >= 2*n", "monotone", "n", "0", NO, NO),
    "monotone: a flat wall": ("a*x + b >= 0, a >= 0, b >= 0, x > 0 |- (a*x + b)*x > 0", "monotone", "x", "0", NO, YES),
    "monotone: undefined at the end": ("a >= 0, a^2 >= a, x > a |- 1/x <= 1", "monotone", "x", "a", NO, NO),
    "monotone: a kink opens, and a root then takes its sign from x": (
        "-1 <= x <= 0, exp(x) >= 1, a^3 + a >= 2 |- "
        "sqrt(a + x + 1) - sqrt(a + 1) > sqrt(abs(a)*exp(2*x) - 2*a*exp(x) + a)",
        *("monotone", "x", "-1", NO, NO),
    ),
    "monotone: the limit from the left": ("x < 0 |- atan(1/x) > 0", "monotone", "x", "0", YES, NO),
    "monotone: the limit from the right": ("x > 0 |- atan(1/x) < 0", "monotone", "x", "0", YES, NO),
    "concave: x is below": ("x <= 1 |- x >= 0", "concave", "x", "0", "1", NO, NO, NO),
    "concave: x is above": ("x >= 0 |- x <= 1", "concave", "x", "0", "1", NO, NO, NO),
    "concave: the low end": ("0 <= x <= 2 |- x >= 1", "concave", "x", "0", "2", NO, NO, NO),
    "concave: the high end": ("0 <= x <= 2 |- x <= 1", "concave", "x", "0", "2", NO, NO, NO),
    "concave: convex": ("0 <= x <= 1 |- x^2 >= x", "concave", "x", "0", "1", NO, NO, NO),
    "concave: flat": ("0 < x < 1, a >= 0 |- a*x*(1 - x) > 0", "concave", "x", "0", "1", NO, NO, YES),
    "concave: x is an end": ("0 <= x < 1 |- x*(1 - x) > 0", "concave", "x", "0", "1", NO, NO, YES),
    "concave: a pole": ("-1 <= x <= 1, x != 0 |- 1/x^2 <= 1", "concave", "x", "-1", "1", NO, NO, NO),
    "infinite_end: a wall": ("x < 0 |- 1/x > 0", "infinite_end", "x", YES, YES),
    "infinite_end: a wall below": ("x > 0 |- 1/x < 0", "infinite_end", "x", NO, YES),
    "infinite_end: the limit": ("x > 0 |- 1/x >= 1", "infinite_end", "x", YES, NO),
    "infinite_end: the limit under a strict slope": ("x > 0 |- 1/x > 1", "infinite_end", "x", YES, YES),
    "infinite_end: the limit below": ("atan(x) >= 0", "infinite_end", "x", NO, NO),
    "infinite_end: a strict limit": ("a >= 0 |- a*exp(x) > 0", "infinite_end", "x", NO, NO),
    "infinite_end: a strict slope": ("a >= 0 |- a*exp(x) > 0", "infinite_end", "x", NO, YES),
    "infinite_end: the slope": ("x > 0 |- 1/x <= 0", "infinite_end", "x", YES, NO),
    "infinite_end: a pole": ("x != 0 |- 1/x >= 0", "infinite_end", "x", YES, NO),
    "unfold: the relation": ("x > 0", "unfold"),
    "unfold: a quotient": ("x/x == 1", "unfold"),
    "unfold: a logarithm": ("x >= 0 |- 0*log(x) == 0", "unfold"),
    "unfold: a root": ("sqrt(x)^2 == x", "unfold"),
    "unfold: a power of zero": ("x >= 0 |- 0*x^y == 0", "unfold"),
    "unfold: a power of a negative": ("x != 0 |- 0*x^y == 0", "unfold"),
    "unfold: the factorial of a negative": ("0*factorial(n) == 0", "unfold"),
    "unfold: the factorial of a fraction": ("x >= 0 |- 0*factorial(x) == 0", "unfold"),
    "unfold: too many are chosen": ("m >= 0, n >= 0 |- 0*binomial(n, m) == 0", "unfold"),
    "unfold: a mean is no atom": ("E[X] > 0 |- X > 0", "unfold"),
    "unfold: a mean of integers is no integer": ("E[N] > 0 |- E[N] >= 1", "unfold"),
    "unfold: a bracket holds a sign": ("0 < x <= 1, sqrt(-log(x))^2 > 0 |- x > 1", "unfold"),
    "split: the case is undefined": ("x != 0", "split", "1/x > 0"),
    "split: where it holds": ("x <= 0", "split", "x > 0"),
    **{f"split: where {op} fails": (f"x {op} 0", "split", f"x {op} 0") for op in ("<", "<=", "==", "!=", ">=", ">")},
    "step: the relation": ("x > 0", "step", "x > 1"),
    "step: the rest": ("x > 0", "step", "x^2 >= 0"),
    "lemma: the lemma": ("x > 0", "lemma", "a > 0", {"a": "x"}),
    "lemma: a hypothesis": ("x > 0", "lemma", "a > 1 |- a > 0", {"a": "x"}),
    "lemma: a real for an integer": ("x > 0 |- x >= 1", "lemma", "n > 0 |- n >= 1", {"n": "x"}),
    "lemma: a fraction for an integer": ("n > 0 |- n/2 >= 1", "lemma", "n > 0 |- n >= 1", {"n": "n/2"}),
    **{
        f"lemma: {text} is undefined": (f"0*{text} == 0", "lemma", "0*a == 0", {"a": text})
        for text in ("(1/x)", "x^y", "log(x)", "sqrt(x)", "factorial(x)", "binomial(x, 1)")
    },
    "lemma: the rest": ("x > 0", "lemma", "a^2 >= 0", {"a": "x"}),
    "average: at an atom": ("E[X] >= 0", "average", "X >= 0"),
    "average: the rest": ("X >= 0 |- E[X] > 0", "average", "X >= 0"),
    "vanishing: the sign": ("E[X] == 0 |- X == 0", "vanishing", "X"),
    "vanishing: the mean": ("X >= 0 |- X == 0", "vanishing", "X"),
    "vanishing: the rest": ("E[X^2] == 0 |- X > 0", "vanishing", "X^2"),
    "average_pairs: the copy differs": ("E[X]^2 >= E[X^2]", "average_pairs", ">=", "X", "X", "-X^2", "1"),
    "average_pairs: the rest": ("X >= 0 |- E[X] > 0", "average_pairs", ">=", "X", "X"),
    "constant: it is negative": ("x <= 0 |- -x <~ x", "constant", "-1"),
    "constant: it is zero": ("x <= 0 |- 0 <~ x", "constant", "0"),
    "constant: it does not do": ("x >= 0 |- x^2 <~ x", "constant", "2"),
}

REFUSES = {
    "can only come from the goal": [("x >= 0", "have", "x^y >= 0")],
    "about one expression": [("x*y >= 0", "cases", "x >= 0", "y < 0"), ("x > 0", "cases")],
    "leave a sign out": [("x != 0", "cases", "x > 0", "x < 0")],
    "a part has the wrong sign": [
        ("-x^2 >= 0", "sum", "-x^2 <= 0"),
        ("x^2 == 0", "sum", "x^2 >= 0"),
        ("x^2 - 1 != 0", "sum", "x^2 >= 0"),
    ],
    "do not multiply": [("x > 0", "product", "1 > 0")],
    "signs do not suffice": [("x^2 > 0", "product", "x^2 >= 0"), ("-1 > 0", "product", "-1 < 0")],
    "do not make up": [("x > 0", "increasing", "exp", "1", "0")],
    "not a listed increasing": [("x > 0", "increasing", "sin", "x", "0")],
    "positive rational": [("x > 1 |- x <= 1", "increasing", "power", "1", "x", k) for k in ("-1", "0", "y")],
    "single variable or function": [("x > 0", "substitute", old, old) for old in ("2*x", "x + 1", "x^2", "1")],
    "is in use": [
        ("x > 0", "change", "x", "1", "y", "y"),
        ("y < 0 |- x > 0", "change", "y", "1", "x", "x"),
        ("0 < x < 1 |- x > 1", "change", "n", "x", "x", "n"),
        ("x > 0", "change", "u", "u + 1", "x", "x"),
        ("x > 0", "change", "u", "x", "u", "x"),
        ("x > 0 |- t*x > 0", "infinite_end", "x", YES, NO),
        ("t < 0, x > 0 |- 1/x < 0", "infinite_end", "x", YES, NO),
    ],
    "unresolved power": [("x > 0", "change", "u", "x", "x", "u^y")],
    "nothing is listed": [("x > 0", "listed", "exp(x)")],
    "x is not an integer": [("x >= 0 |- x*(x - 1) >= 0", "induction", "x", "0")],
    "start must be an integer": [("n >= 1 |- n < 0", "induction", "n", start) for start in ("1/2", "n", "x")],
    "a power is unresolved": [
        ("n >= 0 |- x^n < 0", "induction", "n", "0"),
        ("x^n > 0 |- n < 0", "induction", "n", "0"),
    ],
    "a value for each variable": [("x > 0", "instance", "a > b", "x"), ("x == 0", "instance", "X == E[X]", "x")],
    "not an integer": [("x > 0 |- x >= 1", "instance", "n > 0 |- n >= 1", "x")],
    "only inequalities": [(f"x >= 0 |- x {op} 0", "monotone", "x", "0", NO, NO) for op in ("==", "!=")],
    "an end of the segment mentions": [("x > 0", "monotone", "x", end, NO, NO) for end in ("x", "t")],
    "has no derivative": [
        (f"x >= -1 |- {kink} <= 0", "monotone", "x", "0", NO, NO)
        for kink in ("abs(x)", "floor(x)", "factorial(x)", "y^x")
    ],
    "on one side of the end": [("x >= 0 |- x > 1", "monotone", "x", "0", YES, NO)],
    "no finite limit": [
        ("x > 0 |- log(x) >= 0", "monotone", "x", "0", YES, NO),
        ("x > 0 |- -x >= 0", "infinite_end", "x", YES, NO),
    ],
    "precision is out of range": [("0 <= x <= 1 |- x > 0", "bisect", bits, 0) for bits in (1, 16385)],
    "has no rational bounds": [
        (f"{given} |- x > 1", "bisect", 53, 0) for given in ("x >= 0", "x <= 2", "x != 2, x <= 3")
    ]
    + [("x >= 0, x != 1 |- x < 2", "bisect", 53, 0)],
    "not a side of the box": [("0 <= x <= 1 |- x > 0", "bisect", 53, "y")],
    "leaves a box out": [("0 <= x <= 3 |- x < 2", "bisect", 53, "x", 0)],
    "a box is not enclosed": [
        ("0 <= x <= 3 |- x < 2", "bisect", 53, "x", 0, 0),
        ("0 <= x <= 3 |- x > 1", "bisect", 53, "x", 0, 0),
        ("0 <= x <= 1 |- x^2 > 0", "bisect", 53, 0),
        ("0 <= x <= 1 |- x > 2", "bisect", 53, 0),
        ("-1 <= x <= 2 |- 1/x > 0", "bisect", 53, 1),
        ("-1 <= x <= 2 |- 1/x^2 < 2", "bisect", 53, 0),
        ("-1 <= x <= 2 |- log(x) > -1/2", "bisect", 53, 0),
        ("0 <= x <= 1 |- x^x > 2", "bisect", 53, 0),
    ],
    "no such fact": [("0 <= x <= 1 |- x > 2", "bisect", 53, -3)],
    "not outside the domain": [("1 <= x <= 2, exp(x) > x |- x > 2", "bisect", 53, -index) for index in (1, 2, 3)]
    + [("0 <= x <= 1, x < y |- x > 2", "bisect", 53, -3)],
    "not a hypothesis": [("x >= 0 |- x > 0", "given")],
    "before a split": [("x^2 <~ x", "split", "x > 0")],
    "a random event": [("Var[X] == 0", "split", case) for case in ("X > 0", "0 < X")],
    "a scalar or moment claim": [("x > 0", "lemma", "a <~ a", {})],
    "cannot be random": [
        ("E[X] == X", "lemma", "E[a] == a", {"a": "X"}),
        ("Var[X] == 0", "lemma", "Var[a] == 0", {"a": "X"}),
        ("E[X*Y] == Y*E[X]", "lemma", "E[X*a] == a*E[X]", {"a": "Y"}),
        ("E[X] == 0 |- X == 0", "lemma", "E[a] == 0 |- a == 0", {"a": "X"}),
    ],
    "cannot be averaged": [("X != 0 |- E[X] != 0", "average", "X != 0"), ("E[X] > 0", "average", "X <~ 1")],
    "an order relation and pairs": [
        ("X != 0 |- E[X] != 0", "average_pairs", "!=", "X", "1"),
        ("E[X] > 0", "average_pairs", "<~", "X", "1"),
        ("E[X] > 0", "average_pairs", ">", "X"),
    ],
    "in use": [
        ("X_copy > 0 |- E[X] > 0", "average_pairs", ">", "1", "X"),
        ("E[X] > 0", "average_pairs", ">", "X_copy", "X"),
    ],
    "a constant without variables": [("x >= 1 |- x^2 <~ x", "constant", "x"), ("x > 0 |- 2*x <= x", "constant", "2")],
    "needs its constant first": [("x <~ 1", "unfold")],
    "cannot be a rate": [("x > 0", "step", "x <~ 1")],
    "wrong number of arguments": [("x > 0", "listed"), ("x > 0", "listed", "floor(x)", "x")],
    "of the wrong kind": [
        ("x > 0", "have", X),
        ("x > 0", "monotone", "x", "0", 0, 0),
        ("0 <= x <= 1 |- x > 2", "bisect", 53, True),
    ],
    "a fact has no relation": [("x > 0", "have", Fact(X, signs)) for signs in (0, ANY)],
}

SOUND = {
    "have": ("x > 1 |- x > 0", "have", "x > 1/2"),
    "have a power of a fact": ("x^y > 1 |- x^y > 0", "have", "x^y > 1/2"),
    "have what the goal needs": ("1/x^2 > 0", "have", "2/x^2 > 0"),
    "cases": ("abs(x) >= x", "cases", "x >= 0", "x < 0"),
    "weaken": ("x > 1, y > 1 |- x > 0", "weaken", "x > 0"),
    "sum": ("x > y, y >= 0 |- x > 0", "sum", "x > y", "y >= 0"),
    "sum of zeros": ("x == y, y == 1 |- x == 1", "sum", "x == y", "y == 1"),
    "product": ("x < 0, y < 0 |- x*y > 0", "product", "x < 0", "y < 0"),
    "increasing exp": ("x > 0, y > 0, x > y |- log(x) > log(y)", "increasing", "exp", "log(x)", "log(y)"),
    "increasing log": ("x > y |- exp(x) > exp(y)", "increasing", "log", "exp(x)", "exp(y)"),
    "increasing power": (
        "x >= 0, y >= 0, x > y |- sqrt(x) > sqrt(y)",
        "increasing",
        "power",
        "sqrt(x)",
        "sqrt(y)",
        "2",
    ),
    "substitute": ("x == 2 |- exp(x) > 7", "substitute", "x", "2"),
    "change": ("x > 0 |- x + 1/x >= 2", "change", "u", "sqrt(x)", "x", "u^2"),
    "change to an integer": ("m > n |- m >= n + 1", "change", "u", "m - n", "m", "n + u"),
    "listed floor": ("floor(x) > x - 1", "listed", "floor(x)"),
    "listed floor from above": ("floor(x) <= x", "listed", "floor(x)"),
    "listed factorial": ("n >= 0 |- factorial(n + 1) == (n + 1)*factorial(n)", "listed", "factorial(n)"),
    "listed upper bound": (
        "n > 0 |- log(factorial(n)) < (n + 1/2)*log(n) - n + log(2*pi)/2 + 1/(12*n)",
        *("listed", "factorial(n)"),
    ),
    "listed lower bound": (
        "n > 0 |- log(factorial(n)) > (n + 1/2)*log(n) - n + log(2*pi)/2 + 1/(12*n) - 1/(360*n^3)",
        *("listed", "factorial(n)"),
    ),
    "induction": ("n >= 1 |- sin(pi*n) == 0", "induction", "n", "1"),
    "instance": ("n > 0 |- exp(n) > n", "instance", "m > 0 |- exp(m) > m", "n"),
    "monotone": ("x >= 0 |- x >= atan(x)", "monotone", "x", "0", NO, NO),
    "monotone and flat": ("x >= 0, a >= 0 |- a*x >= 0", "monotone", "x", "0", NO, NO),
    "monotone on both sides": ("x != 0 |- x^2 > log(1 + x^2)", "monotone", "x", "0", NO, YES),
    "monotone off a closed wall": ("x >= 0, y >= x, y >= 0 |- sqrt(y) >= sqrt(y - x)", "monotone", "x", "0", NO, NO),
    "monotone from a limit": ("0 < x < 1 |- log(x) < 0", "monotone", "x", "1", YES, YES),
    "monotone with a parameter": ("a > 0, x > 0 |- exp(a*x) > 1", "monotone", "x", "0", YES, YES),
    "concave": ("0 <= x <= 1 |- sqrt(x) >= x", "concave", "x", "0", "1", NO, NO, NO),
    "concave on an inner segment": ("x^2 <= 1, x >= -1, x <= 1 |- x^2 <= 1", "concave", "x", "-1", "1", NO, NO, NO),
    "concave from a limit": ("0 < x < 1 |- -x*log(x) > 0", "concave", "x", "0", "1", YES, NO, YES),
    "infinite_end": ("x > 0 |- atan(x) < pi/2", "infinite_end", "x", YES, YES),
    "infinite_end below": ("x <= 0, a >= 0 |- a*log(1 + exp(x)) >= 0", "infinite_end", "x", NO, NO),
    "bisect": ("0 <= x <= 1 |- exp(x) > 3/2*x", "bisect", 53, "x", 0, 0),
    "bisect by mean values": ("1 <= x <= 2 |- x - log(x) > 1/2", "bisect", 53, 2),
    "bisect a kink": ("-1 <= x <= 1 |- abs(x) < 2", "bisect", 53, 0),
    "bisect a root at zero": ("0 <= x <= 1 |- sqrt(x) < 2", "bisect", 53, 0),
    "bisect past a fact": ("0 <= x <= 4, exp(x) < 3 |- x < 3", "bisect", 16384, "x", 0, -3),
    "unfold": ("x > 0, n >= 0 |- log(x^2)*factorial(n) == 2*log(x)*factorial(n)", "unfold"),
    "unfold means": ("Var[a*X + 1] == a^2*(E[X^2] - E[X]^2)", "unfold"),
    "unfold what a hypothesis needs": ("log(x) > y, 1/y > z, w^(1/2) > z |- x*y^2*(w + 1) > 0", "unfold"),
    "unfold powers": ("x >= 0, y >= 0, z < 0 |- 0*x^y + 0*z^n + 0^0 + 0^(y + 1) == 1", "unfold"),
    "given": ("x > 0 |- x > 0", "given"),
    "split": ("abs(E[X]) >= E[X]", "split", "E[X] > 0"),
    "step": ("x > 1 |- x > 0", "step", "x > 1/2"),
    "lemma": ("X^2 + 1 >= 2*X", "lemma", "a^2 + 1 >= 2*a", {"a": "X"}),
    "lemma on means": ("E[X^2*a^2] >= E[X*a]^2", "lemma", "E[Y^2]*n^2 >= E[Y]^2*n^2", {"Y": "X*a"}),
    "average": ("X > 0 |- E[X] > 0", "average", "X > 0"),
    "vanishing": ("E[X^2] == 0 |- X == 0", "vanishing", "X^2"),
    "average_pairs": ("X >= 0, E[X] > 0 |- E[X]^2 >= 0", "average_pairs", ">=", "X", "X*E[X]"),
    "constant": ("x >= 0 |- 2*x <~ x", "constant", "2"),
}


def goal_of(text, rule):
    return claim(text) if rule in CLAIM_RULES else sequent(text)


@pytest.mark.parametrize("name", LEAVES_A_FALSE_GOAL)
def test_a_false_goal_leaves_a_false_goal(name):
    text, rule, *arguments = LEAVES_A_FALSE_GOAL[name]
    goal = goal_of(text, rule)
    assert broken(goal)
    left = use(goal, rule, *arguments)
    false = [part for part in left if broken(part)]
    assert len(false) == 1 and (isinstance(false[0], Claim) or not false[0].evident)


@pytest.mark.parametrize(("reason", "row"), [(reason, row) for reason, rows in REFUSES.items() for row in rows])
def test_a_rule_refuses(reason, row):
    text, rule, *arguments = row
    goal = goal_of(text, rule)
    assert broken(goal)
    with pytest.raises(Rejected, match=f"rule {rule}: .*{reason}"):
        use(goal, rule, *arguments)


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_use_leaves_true_goals(name):
    text, rule, *arguments = SOUND[name]
    goal = goal_of(text, rule)
    left = use(goal, rule, *arguments)
    assert not any(map(broken, [goal, *left]))
    assert rule == "induction" or all(part.evident for part in left if not isinstance(part, Claim))


RANGES = ["x > 0", "x >= 0", "x < 0", "x <= 1", "x > -1", "x < 1", "x != 0", "x > a", "a*x >= 1", "a > 0", "a >= 0"]


@examples(100)
@given(generators)
def test_random_uses_of_calculus_prove_nothing_false(rng):
    for _ in range(10):
        known = context(", ".join(rng.sample(RANGES, rng.randint(1, 3))))
        unary = ("exp", "log", "sqrt", "atan", "tanh", "sin", "neg")
        term = random_term(rng, rng.randint(1, 4), "xxxa", unary, ("add", "mul", "div", "div"))
        low, high = (rng.choice(["0", "0", "1", "-1", "a"]) for _ in range(2))
        flags = [rng.random() < 0.5 for _ in range(3)]
        uses = [
            ("monotone", "x", low, *flags[1:]),
            ("infinite_end", "x", *flags[1:]),
            ("concave", "x", low, high, *flags),
        ]
        with suppress(Rejected):
            e = reader()(term) * rng.choice([1, -1]) - rng.choice([0, 0, 1, -1])
            goal = Sequent(known, Fact(e, rng.choice([POS, NONNEG])))
            if all(part.evident for part in use(goal, *rng.choice(uses))):
                assert not broken(goal), (e.key, [(f.expr.key, f.signs) for f in known.facts])


def test_every_rule_is_tried_both_ways():
    unsound = [*LEAVES_A_FALSE_GOAL.values(), *(row for rows in REFUSES.values() for row in rows)]
    for rows in (unsound, SOUND.values()):
        assert {row[1] for row in rows} == {*CLAIM_RULES, *SEQUENT_RULES}


@pytest.mark.parametrize(("plan", "reason"), [((0, 0), "goes on after"), ((7,), "not enclosed")])
def test_a_plan_is_held_to_its_form(plan, reason):
    with pytest.raises(Rejected, match=reason):
        use(sequent("1 <= x <= 2 |- exp(x) > x"), "bisect", 53, *plan)


def test_concavity_is_needed_only_strictly_between_the_ends():
    *_, inside = use(sequent("x*(1 - x) >= 0"), "concave", "x", "0", "1", NO, NO, NO)
    assert inside.context.shows(sequent("x*(1 - x) > 0").goal)


def test_induction_may_use_the_goal_at_the_number_before():
    *_, step = use(sequent("n >= 0 |- factorial(n) >= n"), "induction", "n", "0")
    assert step.context.shows(sequent("factorial(n - 1) >= n - 1").goal)


@pytest.mark.parametrize("declared", ["integers", "random"])
def test_a_copy_cannot_take_a_declared_name(declared):
    plain = claim("0 < X < 1 |- E[X] > 1")
    goal = Claim(plain.goal, plain.given, **{"random": frozenset("X"), declared: frozenset(["X", "X_copy"])})
    with pytest.raises(Rejected, match="in use"):
        use(goal, "average_pairs", ">", "1", "X - 1")


def test_a_constant_claim_takes_no_rule():
    with pytest.raises(Rejected, match="needs a value for its constant"):
        use(claim("C >= C", minimize="C"), "unfold")
