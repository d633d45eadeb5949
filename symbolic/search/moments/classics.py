"""Classical steps that no contact finds. Nothing is taken on trust: each is proved afresh in the certificate."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, product

from ...kernel.algebra import ONE, Expr, factor, variable
from ...kernel.claims import Claim
from ...kernel.functions import log, magnitude
from ...kernel.sequents import Reader
from ...kernel.signs import NEG, NONNEG, POS, Fact
from ...kernel.terms import Rejected
from ...syntax.plain import read_chain, read_relation
from ..plans import atoms, factors
from ..samples import affine_parts
from ..terms import to_term
from .guides import Opening
from .routes import Known, Link, Route
from .setting import Setting
from .support import generic_case, vetted


def lemma(text: str, *given: str) -> Claim:
    hypotheses = tuple(link for each in given for link in read_chain(each))
    goal = read_relation(text)
    return Claim(goal, hypotheses, random=goal.variables & {"R", "U"})


DENSITY, UNIT_RANGE = ("R > 0", "E[R] == 1"), "0 <= U <= 1"
HOEFFDING = lemma("E[exp(k*U)] <= exp(k*E[U] + k^2/8)", UNIT_RANGE)
LE_CAM = lemma("E[abs(R - 1)]^2 <= 4 - 4*E[sqrt(R)]^2", *DENSITY)
VARIATION = lemma("abs(E[R*U] - E[U]) <= E[abs(R - 1)]/2", *DENSITY, UNIT_RANGE)


def through_another_moment(divergence: str) -> dict[Claim, tuple[Claim, ...]]:
    """Bretagnolle and Huber's inequality and the transport inequality, each with the two lemmas that give it."""
    affinity = lemma(f"-2*log(E[sqrt(R)]) <= {divergence}", *DENSITY)
    pinsker = lemma(f"E[abs(R - 1)]^2 <= 2*{divergence}", *DENSITY)
    return {
        lemma(f"E[abs(R - 1)]^2 <= 4 - 4*exp(-{divergence})", *DENSITY): (LE_CAM, affinity),
        lemma(f"(E[R*U] - E[U])^2 <= {divergence}/2", *DENSITY, UNIT_RANGE): (VARIATION, pinsker),
    }


DERIVED = through_another_moment("E[R*log(R)]") | through_another_moment("E[-log(R)]")
LEMMAS = {HOEFFDING, *DERIVED, *chain.from_iterable(DERIVED.values())}


def derivation(claim: Claim) -> Iterator[Route]:
    if claim in DERIVED:
        yield Route(tuple(Link("lemma", (used, {}), (0,)) for used in DERIVED[claim]))


def instance(setting: Setting, used: Claim, values: dict[str, Expr], cases: tuple[Known, ...]) -> Iterator[Known]:
    terms = {name: to_term(value) for name, value in values.items()}
    with suppress(Rejected):
        reader = Reader(setting.context.assuming(*(case.fact for case in cases)), setting.random)
        e, signs = reader.fact(used.goal.substitute(terms))
        if setting.is_known(e := setting.unpinned(e)):
            yield Known(Fact(e, signs), lambda: Link("lemma", (used, terms), (0,)), cases)


def unit_variables(setting: Setting) -> Iterator[tuple[str, Expr, Expr, tuple[Known, ...]]]:
    """Each bounded variable, its width, itself rescaled to [0, 1], and the case that the width is not zero."""
    for x in sorted(setting.random):
        for low, high in product(setting.ends(x, NEG), setting.ends(x, POS)):
            if (width := factor(high - low)).terms:
                cases = () if setting.given.sign(width) == POS else (generic_case(setting, Fact(width, POS)),)
                yield x, width, factor(variable(x) - low) / width, cases


def hoeffding(setting: Setting) -> Iterator[Known]:
    """For each exponential of something that is affine in a bounded variable."""
    for f, (x, width, unit, cases) in product(map(setting.integrand, setting.moments), unit_variables(setting)):
        exponential = all(atom.kind == "exp" for atom, _ in factors(f)) and f.variables & setting.random == {x}
        if exponential and (parts := affine_parts(log(f), x)):
            yield from instance(setting, HOEFFDING, {"k": factor(parts[0]) * width, "U": unit}, cases)


def divergence_bounds(setting: Setting) -> Iterator[Known]:
    """For each positive variable with mean 1."""
    densities = [variable(x) for x in sorted(setting.random) if setting.mean(variable(x)) == ONE]
    for density, used in product(densities, DERIVED):
        if setting.given.sign(density) == POS and "U" not in used.random:
            yield from instance(setting, used, {"R": density}, ())
        elif setting.given.sign(density) == POS:
            for x, _, unit, cases in unit_variables(setting):
                if x not in density.variables:
                    yield from instance(setting, used, {"R": density, "U": unit}, cases)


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
    smooth = [
        f for f in dict.fromkeys([*setting.written, *functions, *[c.function for c in [linear] if c]]) if not f.kinked
    ]
    for atom in dict.fromkeys(atom for f in functions for atom in atoms(f, "abs")):
        for x, f in product(sorted(atom.variables & setting.random), smooth):
            if f.variables & setting.random == atom.variables & setting.random == {x}:
                for kink in setting.solutions(atom.args[0], x):
                    with suppress(Rejected):
                        yield from pade_bound(setting, f, x, kink)


def classical_facts(setting: Setting) -> Iterator[Known]:
    return chain(hoeffding(setting), kemperman(setting), divergence_bounds(setting))
