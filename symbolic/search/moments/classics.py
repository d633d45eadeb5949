"""Two classical steps that no contact finds. Each is proved afresh in the certificate."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from ...kernel.algebra import Expr, factor, variable
from ...kernel.claims import Claim
from ...kernel.functions import exp, log, magnitude
from ...kernel.signs import NEG, NONNEG, POS, Fact
from ...kernel.terms import Rejected
from ...syntax.plain import read_chain, read_relation
from ..plans import atoms
from ..samples import affine_parts
from ..terms import to_term
from .guides import Opening
from .routes import Known, Link
from .setting import Setting
from .support import generic_case, vetted

HOEFFDING = Claim(
    read_relation("E[exp(k*U)] <= exp(k*E[U] + k^2/8)"), tuple(read_chain("0 <= U <= 1")), random=frozenset("U")
)


def hoeffding(setting: Setting) -> Iterator[Known]:
    """Hoeffding's lemma, for each exponential of something that is affine in a bounded variable."""
    for moment, x in product(setting.moments, sorted(setting.random)):
        f = setting.integrand(moment)
        if any(atom.kind != "exp" for atom, _ in f.ordered[0][0].powers) or f.variables & setting.random != {x}:
            continue
        parts = affine_parts(log(f), x)
        for low, high in product(setting.ends(x, NEG), setting.ends(x, POS)) if parts else ():
            if parts and (width := factor(high - low)).terms:
                k, unit = factor(parts[0]) * width, factor(variable(x) - low) / width
                link = Link("lemma", (HOEFFDING, {"k": to_term(k), "U": to_term(unit)}), (0,))
                bound = exp(setting.context, setting.mean(log(f)) + k * k / 8)
                wide = Fact(width, POS)
                cases = () if setting.given.shows(wide) else (generic_case(setting, wide),)
                yield Known(Fact(bound - variable(moment), NONNEG), lambda link=link: link, cases)


def pade_bound(setting: Setting, f: Expr, x: str, kink: Expr) -> Iterator[Known]:
    """E[f] against E|X - kink|^2, as in Kemperman's proof of Pinsker's inequality.

    Less its tangent at the kink, f is about u^2/w, with u = X - kink and w affine. If it is at least that, then it is
    at least 2*s*|u| - s^2*w for every s, and the best s is E|u|/E[w].
    """
    u, point = variable(x) - kink, {x: kink}
    first, second, third = (setting.slope(f, x, point, order) for order in (1, 2, 3))
    way = {POS: 1, NEG: -1}.get(setting.guess(second))
    if way:
        excess = (f - setting.at(f, point) - first * u) * way
        w = factor((u * factor(third) / second / -3 + 1) * 2 / second * way)
        s, distance = factor(setting.mean(magnitude(setting.given, u))) / setting.mean(w), magnitude(setting.given, u)
        parts = Fact(excess - u**2 / w, NONNEG), Fact(factor(distance - s * w) ** 2 / w, NONNEG)
        if not (setting.guess(w) | setting.guess(parts[0].expr)) & NEG:
            pointwise = Fact(setting.tidied(excess - s * distance * 2 + s * s * w), NONNEG)
            yield from filter(None, [vetted(setting, pointwise, tuple, (Opening("sum", parts),))])


def kemperman(setting: Setting) -> Iterator[Known]:
    functions = [setting.integrand(moment) for moment in setting.moments]
    linear = setting.constraint(setting.goal.expr, NONNEG)
    smooth = [f for f in dict.fromkeys([*setting.written, *functions, *[c.function for c in [linear] if c]]) if not f.kinked]
    for atom in dict.fromkeys(atom for f in functions for atom in atoms(f, "abs")):
        for x, f in product(sorted(atom.variables & setting.random), smooth):
            if f.variables & setting.random == atom.variables & setting.random == {x}:
                for kink in setting.solutions(atom.args[0], x):
                    with suppress(Rejected):
                        yield from pade_bound(setting, f, x, kink)
