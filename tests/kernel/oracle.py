"""What terms, expressions, sequents and claims mean, worked out in mpmath with none of the kernel's arithmetic."""

import operator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product

from mpmath import MPContext

from lemmacheck.symbolic.kernel.claims import Claim
from lemmacheck.symbolic.kernel.signs import NEG, NIL, POS

mp = MPContext()
mp.dps = 120
NOISE, SMALLEST, LARGEST = mp.mpf("1e-90"), mp.mpf("1e-15"), mp.mpf("1e15")
GRID = [mp.mpf(x) for x in (0, 1, -1, 2, -2, 0.5, -0.5, 3, -3, 0.25, 1.5, 10)]
COMPARE = {"<": "-", "<=": "-0", "==": "0", "!=": "-+", ">=": "0+", ">": "+"}


class Undefined(Exception):
    pass


class Unclear(Exception):
    """A value is too large or too small to tell rounding from truth."""


def real(x):
    return mp.mpf(int(x.numerator)) / int(x.denominator) if hasattr(x, "denominator") else mp.mpf(x)


def settled(x):
    """Round off noise, so that sin(pi) is zero and sqrt(2)^2 is an integer."""
    if abs(x) < LARGEST and abs(x - mp.nint(x)) < NOISE:
        return mp.nint(x)
    if not SMALLEST < abs(x) < LARGEST:
        raise Unclear
    return x


def defined_if(condition):
    if not condition:
        raise Undefined


def moderate(x):
    if abs(x) > 30:
        raise Unclear
    return x


def raised(x, y):
    defined_if(x > 0 or (y >= 0 if x == 0 else mp.isint(y)))
    if x:
        moderate(y * mp.mag(x) / 2 if abs(x) != 1 else 0)
    return x**y


def count(n):
    defined_if(mp.isint(n) and n >= 0)
    return mp.factorial(moderate(n))


OPERATIONS = {
    **{op: getattr(mp, op) for op in ("sin", "cos", "atan", "floor", "ceil")},
    **{op: lambda x, op=op: getattr(mp, op)(moderate(x)) for op in ("exp", "tanh", "cosh", "sinh")},
    **{"neg": operator.neg, "abs": abs, "min": min, "max": max, "pow": raised, "factorial": count},
    "e": lambda: +mp.e,
    "pi": lambda: +mp.pi,
    "add": lambda *parts: mp.fsum(parts),
    "mul": lambda *parts: mp.fprod(parts),
    "div": lambda a, b: defined_if(b) or a / b,
    "log": lambda x: defined_if(x > 0) or mp.log(x),
    "sqrt": lambda x: defined_if(x >= 0) or mp.sqrt(x),
    "binomial": lambda n, k: defined_if(mp.isint(n) and mp.isint(k) and 0 <= k <= n) or mp.binomial(moderate(n), k),
}
ATOMS = {
    **OPERATIONS,
    "base": lambda x: x,
    "log": lambda x: defined_if(x) or mp.log(abs(x)),
    "factorial": lambda x: defined_if(x >= 0) or mp.gamma(moderate(x) + 1),
}


def term_value(term, point, law=()):
    """`law` lists (probability, point) for every atom."""
    if term.op in ("num", "var"):
        return point[term.name] if term.name else real(term.value)
    if term.op in ("E", "Var"):
        weighted = [(p, term_value(term.args[0], atom, law)) for p, atom in law or [(1, point)]]
        mean = mp.fdot(weighted)
        return settled(mean if term.op == "E" else mp.fsum(p * (x - mean) ** 2 for p, x in weighted))
    return settled(OPERATIONS[term.op](*(term_value(arg, point, law) for arg in term.args)))


def value(e, point):
    def atom_value(atom):
        if atom.kind == "var":
            return point[atom.key]
        return settled(ATOMS[atom.kind](*(value(arg, point) for arg in atom.args)))

    terms = [real(c) * mp.fprod(raised(atom_value(a), real(k)) for a, k in m.powers) for m, c in e.terms.items()]
    return settled(mp.fsum(terms))


def sign(x):
    return POS if x > 0 else NEG if x < 0 else NIL


def close(a, b, tolerance=1e-70):
    return abs(a - b) <= tolerance * (1 + abs(a))


def true(fact, point):
    """Defined and true."""
    with suppress(Undefined):
        return bool(sign(value(fact.expr, point)) & fact.signs)
    return False


def holds(relation, point, law=()):
    """Defined and true at every atom. A rate is tried with the constant 5."""
    with suppress(Undefined):
        for _, atom in law or [(1, point)]:
            left, right = (term_value(side, atom, law) for side in (relation.left, relation.right))
            gap = settled(left - right * (5 if relation.op == "<~" else 1))
            if "-0+"[1 + int(mp.sign(gap))] not in COMPARE.get(relation.op, "-0"):
                return False
        return True
    return False


def points(names, integers=(), grid=GRID):
    names = sorted(names)
    grid = grid if len(names) < 3 else grid[: 5 if len(names) == 3 else 3]
    axes = [[x for x in grid if name not in integers or mp.isint(x)] for name in names]
    return (dict(zip(names, values, strict=True)) for values in product(*axes))


def laws(claim):
    """Every law on one or two atoms of a small grid, at every choice of the parameters."""
    random = claim.variables & claim.random
    grid = GRID[: 3 if len(claim.variables) > 1 else 7] if random else GRID
    atoms = list(points(random, claim.integers, grid))
    for fixed in points(claim.variables - random, claim.integers, grid):
        for chosen in (*combinations(atoms, 1), *combinations(atoms, 2)):
            yield [(real(Fraction(1, len(chosen))), {**fixed, **atom}) for atom in chosen]


SETTLED = {}


def broken(goal):
    """Whether a point of the grid shows a claim or a sequent to be false."""
    key = goal if isinstance(goal, Claim) else goal.key
    if key not in SETTLED:
        SETTLED[key] = search_grid(goal)
    return SETTLED[key]


def search_grid(goal):
    if isinstance(goal, Claim):
        for law in laws(goal):
            with suppress(Unclear):
                if all(holds(h, None, law) for h in goal.given) and not holds(goal.goal, None, law):
                    return True
        return False
    for point in () if goal.context.absurd else points(goal.variables, goal.context.integers):
        with suppress(Undefined, Unclear):
            if all(true(f, point) for f in goal.context.facts) and not sign(value(goal.expr, point)) & goal.signs:
                return True
    return False
