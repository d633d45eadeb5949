"""Values at one point: fractions where they are exact, and otherwise mpmath at a stated precision."""

import math
import operator
from fractions import Fraction

import mpmath
from mpmath import mpf

HOLDS, FAILS, UNDEFINED, OUTSIDE, UNSURE = "holds", "fails", "undefined", "outside", "unsure"
ALLOWED = {">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}
AT_ZERO = {"exp": 1, "cosh": 1, "cos": 1, "sinh": 0, "tanh": 0, "sin": 0, "atan": 0}
MOST_BITS = 20_000
ZERO = Fraction(0)


class Undefined(Exception):
    pass


class Unsure(Exception):
    pass


def inexact(x):
    return mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def bits(x):
    return x.numerator.bit_length() + x.denominator.bit_length()


def require(defined):
    if not defined:
        raise Undefined


class Evaluation:
    """Numbers that agree in most of their bits are taken as equal: that is how log(e) comes to be 1.

    Such a tie means nothing once a value has been huge or tiny, as in 1 + exp(-1000), and then raises Unsure.
    """

    def __init__(self, point):
        self.point, self.known, self.extreme = point, {}, False

    def __call__(self, term):
        if term not in self.known:
            value = self.apply(term, *map(self, term.args))
            size = abs(bits(value) if isinstance(value, Fraction) else mpmath.mag(value)) if value else 0
            self.extreme |= size > mpmath.mp.prec // 16
            self.known[term] = inexact(value) if size > MOST_BITS else value
        return self.known[term]

    def tied(self, gap, size):
        tie = not gap or mpmath.mag(gap) < mpmath.mag(size) - mpmath.mp.prec * 3 // 5
        if tie and self.extreme:
            raise Unsure
        return tie

    def plus(self, a, b):
        if not (a and b) or (isinstance(a, Fraction) and isinstance(b, Fraction)):
            return a + b if a and b else a or b
        total = inexact(a) + inexact(b)
        return ZERO if self.tied(total, inexact(a)) else total

    def snapped(self, x):
        if isinstance(x, Fraction):
            return x
        if mpmath.mag(x) > mpmath.mp.prec // 4:
            raise Unsure
        nearest = Fraction(int(mpmath.nint(x)))
        return x if not nearest or self.plus(x, -nearest) else nearest

    def whole(self, x):
        x = self.snapped(x)
        return isinstance(x, Fraction) and x.denominator == 1

    def apply(self, term, *args):
        x, y = (*args, None, None)[:2]
        match term.op:
            case "num":
                return term.value
            case "var":
                return self.point[term.value]
            case "e" | "pi":
                return +getattr(mpmath, term.op)
            case "add" | "sub":
                return self.plus(x, y if term.op == "add" else -y)
            case "mul" | "div":
                require(y or term.op == "mul")
                same = isinstance(x, Fraction) and isinstance(y, Fraction)
                combine = operator.mul if term.op == "mul" else operator.truediv
                return ZERO if not (x and y) else combine(x, y) if same else combine(inexact(x), inexact(y))
            case "pow" | "sqrt":
                return self.power(x, Fraction(1, 2) if y is None else y)
            case "abs":
                return abs(x)
            case "min" | "max":
                exact = all(isinstance(arg, Fraction) for arg in args)
                return (min if term.op == "min" else max)(args, key=None if exact else inexact)
            case "floor" | "ceil":
                x = self.snapped(x)
                return Fraction(int(getattr(math if isinstance(x, Fraction) else mpmath, term.op)(x)))
            case "factorial" | "binomial":
                return self.count(term.op, args)
            case "log":
                require(x > 0)
                return mpmath.log(inexact(x)) if self.plus(x, Fraction(-1)) else ZERO
        return self.smooth(term.op, x)

    def smooth(self, name, x):
        if not x:
            return Fraction(AT_ZERO[name])
        if mpmath.mag(inexact(x)) > mpmath.mp.prec // 4 and name != "atan":
            raise Unsure
        self.extreme |= name == "tanh" and abs(x) > mpmath.mp.prec // 50
        value = getattr(mpmath, name)(inexact(x))
        return ZERO if name in ("sin", "cos") and self.tied(value, inexact(x)) else value

    def power(self, x, y):
        if not x:
            require(y >= 0)
            return Fraction(not y)
        whole = self.whole(y)
        require(x > 0 or whole)
        y = self.snapped(y)
        if x == 1 or not y:
            return Fraction(1)
        if isinstance(x, Fraction) and isinstance(y, Fraction) and abs(y) * bits(x) < MOST_BITS:
            root = x if whole else Fraction(math.isqrt(x.numerator), math.isqrt(x.denominator))
            if whole or (y.denominator == 2 and root * root == x):
                return root**y.numerator
        size = self.smooth("exp", inexact(y) * mpmath.log(abs(inexact(x))))
        return -size if x < 0 and y % 2 else size

    def count(self, name, args):
        require(all(map(self.whole, args)))
        n, k = int(self.snapped(args[0])), int(self.snapped(args[-1]))
        require(0 <= k <= n)
        if n < 2000:
            return Fraction(math.factorial(n) if name == "factorial" else math.comb(n, k))
        if n.bit_length() > 64:
            raise Unsure
        return mpmath.factorial(n) if name == "factorial" else mpmath.binomial(n, k)

    def meets(self, comparison):
        gap = self(comparison.gap)
        return (gap > 0) - (gap < 0) in ALLOWED[comparison.op]


def standing(problem, assignments, precision):
    """How a problem stands at a point. Each assignment is a name and a term in the earlier names."""
    with mpmath.workprec(precision):
        value, inside = Evaluation({}), False
        try:
            for name, term in assignments:
                value.point[name] = value(term)
            inside = all(value.whole(value.point[name]) for name in problem.integers & value.point.keys())
            inside = inside and all(map(value.meets, problem.given))
        except Undefined:
            inside = False
        except Unsure:
            return UNSURE
        try:
            return OUTSIDE if not inside else HOLDS if value.meets(problem.goal) else FAILS
        except Undefined:
            return UNDEFINED
        except Unsure:
            return UNSURE


def settled(problem, assignments, expected):
    """Anything but the expected standings must be seen at two high precisions."""
    for precision in (300, 3000):
        if (seen := standing(problem, assignments, precision)) in expected:
            return seen
    return seen if seen == standing(problem, assignments, 9000) else UNSURE
