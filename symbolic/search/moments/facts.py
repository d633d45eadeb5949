"""Facts about moments that are found without regard to the goal: ranges, variances, tangents and chords."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, combinations_with_replacement, islice, product

from ...kernel.algebra import ONE, ZERO, Expr, expand, factor, variable
from ...kernel.functions import derivative
from ...kernel.signs import NEG, NIL, NONNEG, NONZERO, POS, Fact
from ...kernel.terms import Rejected
from ..plans import atoms
from .guides import Script
from .routes import Known
from .setting import Constraint, Setting
from .support import Pool, vetted
from .touching import patterns, touching

MOST_FUNCTIONS = 24


def signed(setting: Setting, e: Expr, script: Script = (), pool: Pool = tuple) -> Iterator[Known]:
    """The average of `e`, if that seems to keep one sign and says something new about the known moments."""
    if (way := setting.guess(e)) in (POS, NEG):
        mean = setting.mean(e)
        if setting.is_known(mean) and not setting.context.shows(Fact(mean, way | NIL)):
            yield from filter(None, [vetted(setting, Fact(e, way | NIL), pool, script)])


def extremes(setting: Setting, f: Expr) -> Iterator[Expr]:
    """Values that may bound a function: at the ends of any of its variables, and where it is flat."""
    names = sorted(setting.random & f.variables)[:3]
    places = [[variable(x), *setting.ends(x, NEG), *setting.ends(x, POS)] for x in names]
    for piece in setting.pieces(f, names) if len(names) == 1 else ():
        with suppress(Rejected):
            places[0] += setting.solutions(derivative(piece, names[0]), names[0])
    for place in list(product(*places))[1:]:
        with suppress(Rejected):
            yield setting.at(f, dict(zip(names, place, strict=True)))
    yield from (ZERO, ONE, -ONE)


def simple_facts(setting: Setting) -> Iterator[Known]:
    """Ranges, variances, the hypotheses and their products averaged, and comparisons between two moments."""
    functions = [setting.integrand(moment) for moment in (*setting.moments, *setting.pinned)][:MOST_FUNCTIONS]
    walls = [e for e, signs in setting.hypotheses if signs != NONZERO and setting.is_random(e)]
    found = [f - value for f in functions for value in extremes(setting, f)]
    walls += [factor(a) * factor(b) for a, b in combinations_with_replacement(walls[:6], 2)]
    found += [wall * f for f in (ONE, *functions) for wall in walls]
    found += [f + g * way for f, g in combinations(functions[:8], 2) for way in (1, -1)]
    found += [f + atom.args[0] * way for f in functions for atom in atoms(f, "abs") for way in (1, -1)]
    for f in functions:
        if setting.is_known(setting.mean(square := factor(f - setting.mean(f)) ** 2)):
            yield setting.averaged(Fact(square, NONNEG))
    seen = set()
    for e in found:
        if (form := expand(e)) not in seen:
            seen.add(form)
            yield from signed(setting, e)


def convexity_facts(setting: Setting, pool: Pool) -> Iterator[list[Known]]:
    """Tangents, chords and parabolas for each function, in terms of the plain means and of one other moment."""
    constraints = [Constraint(setting.integrand(m), variable(m)) for m in setting.moments]
    constraints += setting.equations
    for own in constraints:
        names = sorted(setting.random & own.function.variables)
        plain = tuple(Constraint(variable(x), setting.mean(variable(x))) for x in names)
        others = [(c,) for c in constraints if c is not own and c.function.variables & setting.random == set(names)]
        seconds = [(*plain, c) for (c,) in others[:4] if len(plain) == 1 and c.function != plain[0].function]
        for basis in dict.fromkeys([plain, *others[:4], *seconds]):
            for pattern in patterns(setting, own.function, basis):
                if not pattern.cost:
                    with suppress(Rejected):
                        for e, script, _ in islice(touching(setting, own.function, basis, pattern), 1):
                            yield list(signed(setting, e, script, pool))
