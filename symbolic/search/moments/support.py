"""Which known facts an inequality needs, judged on samples. The moments are sampled as if they were free reals."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ...kernel.algebra import Expr, factor
from ...kernel.context import Context
from ...kernel.functions import conditions
from ...kernel.signs import ANY, NEG, NIL, NONZERO, POS, Fact
from ...kernel.terms import Rejected
from ..samples import ROUNDING, Samples, affine_parts
from ..terms import to_relation
from .guides import Eliminate, Script
from .routes import Known, Link, in_order
from .setting import Setting, as_fraction, is_linear, moments_in

Pool = Callable[[], Sequence[Known]]
MOST_FACTS = 6


def broken(samples: Samples, fact: Fact) -> NDArray[np.bool_]:
    signs = samples.signs(fact.expr)
    return (signs < 0) & (not fact.signs & NEG) | (signs > 0) & (not fact.signs & POS)


def bounded_moments(setting: Setting, facts: Sequence[Known]) -> dict[str, tuple[Expr, Expr]]:
    """For each fact, the hardest moment in which it is affine, with the slope and the rest. Harder ones come first."""
    found = {}
    for known in facts:
        free = (m for m in moments_in(known.fact.expr) if m not in found)
        for moment in sorted(free, key=setting.difficulty, reverse=True):
            if parts := affine_parts(known.fact.expr, moment):
                found[moment] = parts
                break
    return {moment: found[moment] for moment in sorted(found, key=setting.difficulty, reverse=True)}


def elimination(setting: Setting, facts: Sequence[Known]) -> Script:
    """A script for the last goal, which replaces moments by their bounds."""
    moves: Iterator[Script] = (
        (Eliminate(moment, as_fraction(-factor(rest) / slope)), setting.forget)
        for moment, (slope, rest) in bounded_moments(setting, facts).items()
        if setting.guess(slope) in (POS, NEG)
    )
    return (*setting.clearing[:-1], *chain.from_iterable(moves))


def made_tight(setting: Setting, samples: Samples, facts: Sequence[Known], context: Context) -> Samples:
    """The samples with a moment moved until each fact is an equation: that is where a goal would fail."""
    points = dict(samples.points)
    for moment, parts in reversed(bounded_moments(setting, facts).items()):
        (slope, slope_error), (rest, rest_error) = map(Samples(points, samples.on_wall).estimate, parts)
        value = -rest / slope
        points[moment] = value, (rest_error + np.abs(value) * slope_error) / np.abs(slope) + np.abs(value) * ROUNDING
    tight = Samples(points, np.ones(samples.count, bool))
    return tight.select(tight.meets((*context.facts, *(known.fact for known in facts))))


def remedy(samples: Samples, goal: Fact, pool: Pool) -> list[Known] | None:
    """Nothing, if the samples meet the goal; else the fact that rules out most failures; None if some would stay."""
    failing = broken(samples, goal)
    if not failing.any():
        return []
    excluded = np.array([broken(samples, known.fact)[failing] for known in pool()]).reshape(-1, failing.sum())
    return [pool()[int(excluded.sum(axis=1).argmax())]] if excluded.any(axis=0).all() else None


def support(setting: Setting, goal: Fact, pool: Pool, chosen: Sequence[Known] = ()) -> list[Known] | None:
    """The chosen facts, and as few from the pool as make the goal seem true."""
    facts = list(chosen)
    if facts and remedy(made_tight(setting, setting.samples, facts, setting.context), goal, pool) is None:
        return None
    while len(facts) <= MOST_FACTS:
        context = setting.context.assuming(*(known.fact for known in in_order(facts)))
        samples = setting.sampled(context)
        more = remedy(samples, goal, pool)
        if more == [] and facts:
            more = remedy(made_tight(setting, samples, facts, context), goal, pool)
        if not more:
            return None if more is None else facts
        facts += more
    return None


def basics_for(setting: Setting, *expressions: Expr) -> list[Known]:
    """The basic facts about the moments in these expressions, and those about parameters alone."""
    wanted = {moment for e in expressions for moment in moments_in(e)}
    return [known for known in setting.basics if wanted.issuperset(moments_in(known.fact.expr))]


def needs_no_basics(setting: Setting, used: Sequence[Known]) -> bool:
    """Whether a goal that is linear in the moments seems to follow from these facts alone, for a shorter proof."""
    facts = [known.fact for known in in_order([*basics_for(setting), *used])]
    if not all(is_linear(e, moments_in(e)) for e, _ in (setting.goal, *facts)):
        return False
    samples = setting.sampled(setting.given.assuming(*facts))
    return bool(samples.count) and not broken(samples, setting.goal).any()


def generic_case(setting: Setting, fact: Fact, *needs: Known) -> Known:
    """A fact that fails only for degenerate laws or parameters, which get a proof of their own."""
    return Known(fact, partial(case_link, setting, Fact(fact.expr, ANY & ~fact.signs)), needs)


def case_link(setting: Setting, case: Fact) -> Link:
    return Link("split", (to_relation(case, setting.context),), (1,))


def vetted(setting: Setting, pointwise: Fact, pool: Pool, script: Script = ()) -> Known | None:
    """The average of a pointwise relation, if that seems true, with all that makes it so and makes it defined."""
    with suppress(Rejected):
        if not setting.is_known(pointwise.expr) or (needs := support(setting, pointwise, pool)) is None:
            return None
        needs = [*basics_for(setting, pointwise.expr), *needs]
        for condition, signs in conditions(pointwise.expr):
            e = condition.powers[-1][0].value if condition == condition.powers[-1][0] ** 1 else condition
            if setting.is_random(e) or setting.context.shows(Fact(e, signs)):
                continue
            signs &= setting.context.sign(e) & (setting.guess(e) or NONZERO) | NIL
            if not signs & NONZERO:
                return None
            if signs != NONZERO:
                if (more := support(setting, Fact(e, signs | NIL), pool)) is None:
                    return None
                needs += more
            if not signs & NIL:
                needs.append(generic_case(setting, Fact(e, signs)))
        return setting.averaged(pointwise, needs, (*setting.clearing, *script))
    return None
