"""Products of two moments, as one mean over the random variables and an independent copy of them."""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, product
from math import lcm

from flint import fmpq

from ...kernel.algebra import ONE, Atom, Expr, add, expand, factor, multiply, variable
from ...kernel.context import context_of
from ...kernel.signs import NEG, NIL, POS, Fact
from ..plans import factors
from ..samples import Samples, sample
from ..terms import to_term
from .routes import Known, Link
from .setting import Setting, moments_in, substituted

Pairs = list[tuple[Expr, Expr]]


def copied(setting: Setting, e: Expr) -> Expr:
    return substituted(setting.given, e, {x: variable(x + "_copy") for x in setting.random})


def doubled_samples(setting: Setting) -> Samples:
    facts = [*setting.context.facts, *(Fact(copied(setting, e), signs) for e, signs in setting.context.facts)]
    names = frozenset(setting.samples.points).union(x + "_copy" for x in setting.random)
    return sample(context_of(facts, frozenset()).facts, names, setting.claim.integers & names)


def symmetrised(setting: Setting, pairs: Pairs, samples: Samples) -> Iterator[Known]:
    """The sum of E[f] E[g], if f(X) g(X') + g(X) f(X') sums to something that seems to keep one sign."""
    both = [*pairs, *((g, f) for f, g in pairs)]
    way = samples.seen(add(f * copied(setting, g) for f, g in both))
    if way in (POS, NEG):
        terms = tuple(to_term(e, setting.context) for pair in both for e in pair)
        link = Link("average_pairs", (">=" if way == POS else "<=", *terms))
        yield Known(Fact(add(setting.mean(f) * setting.mean(g) for f, g in pairs), way | NIL), lambda: link)


def units(setting: Setting) -> list[Expr]:
    """Functions whose mean is 1."""
    return [ONE, *(c.function / c.level for c in setting.equations if c.level.rational)]


def as_pairs(setting: Setting, e: Expr, unit: Expr) -> Pairs | None:
    """A polynomial of degree 2 in the moments as a sum of products, in which `unit` makes up the degree."""
    pairs = []
    for part, c in expand(e).collect(moments_in(e)).items():
        if any(atom.kind != "var" or k not in (1, 2) for atom, k in part.powers):
            return None
        functions = [setting.integrand(atom.key) for atom, k in part.powers for _ in range(k)]
        if len(functions) > 2:
            return None
        f, g, *_ = *functions, unit, unit
        pairs.append((c * f, g))
    return pairs


def goal_in_pairs(setting: Setting) -> Iterator[Known]:
    unit, core = setting.interior.core(setting.goal.expr)
    for e in dict.fromkeys([setting.goal.expr, core * (1 if unit == POS else -1)]):
        for one in units(setting):
            if (pairs := as_pairs(setting, e, one)) and any(g != one for _, g in pairs):
                yield from symmetrised(setting, pairs, doubled_samples(setting))


def square_splits(setting: Setting, f: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Ways to write f^2 as a product, in which the roots of a variable may be used if other moments have them."""
    powers = [power for moment in setting.moments for power in setting.integrand(moment).powers]
    orders = {x: lcm(*(int(k.denominator) for atom, k in powers if atom.key == x)) for x in setting.random}
    up, down = ({x: Atom("var", name=x) ** fmpq(n) ** way for x, n in orders.items() if n > 1} for way in (1, -1))
    square = factor(substituted(setting.given, expand(f * f), up))
    parts = [atom**k for atom, k in factors(square) if setting.is_random(atom**k)]
    for chosen in product(*((ONE, part) for part in parts[1:4])):
        p = multiply([*parts[:1], *chosen])
        yield substituted(setting.given, p, down), substituted(setting.given, square / p, down)


def product_facts(setting: Setting) -> Iterator[Known]:
    """E[f] E[g] against E[u] E[v] where f g = u v: the inequalities of Cauchy-Schwarz and of Chebyshev."""
    functions = [ONE, *(setting.integrand(moment) for moment in (*setting.moments, *setting.pinned))][:10]
    products: dict[Expr, Pairs] = {}
    for f, g in combinations_with_replacement(functions, 2):
        products.setdefault(expand(f * g), []).append((f, g))
    for pairs in products.values():
        for (f, g), (u, v) in combinations(pairs, 2):
            yield from symmetrised(setting, [(f, g), (-u, v)], doubled_samples(setting))
    for f in dict.fromkeys([*functions[1:], *setting.written]):
        for p, q in square_splits(setting, f):
            if setting.is_known(setting.mean(p) * setting.mean(q)):
                yield from symmetrised(setting, [(p, q), (-f, f)], doubled_samples(setting))
    for f, g in combinations(functions[1:], 2):
        centred = [factor(e - setting.mean(e)) for e in (f, g)]
        if all(setting.is_known(setting.mean(a * b)) for a, b in combinations_with_replacement(centred, 2)):
            a, b = centred
            yield from symmetrised(setting, [(a * a, b * b), (-a * b, a * b)], doubled_samples(setting))
