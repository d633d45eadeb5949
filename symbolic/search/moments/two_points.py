"""The last step of a proof whose extremal law has two points, restated in that law's own place and weight."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from ...kernel.algebra import ONE, Expr, factor, variable
from ...kernel.claims import Claim
from ...kernel.signs import NEG, NIL, NONNEG, POS, Fact
from ...kernel.terms import Rejected
from ..terms import to_relation, to_term
from .guides import Chord, Eliminate, Opening, Script
from .routes import Known, Link
from .setting import Setting, moments_in, substituted
from .support import Pool, bounded_moments, support
from .touching import TwoPoints


def by_extremal_law(setting: Setting, bound: Known, law: TwoPoints, pool: Pool) -> Iterator[Known]:
    """The goal, from a scalar lemma in which the place t and the weight p are free and the moments follow from them."""
    stem = "_" * max(map(len, setting.claim.variables))
    names = {moment: variable(f"m{index}{stem}") for index, moment in enumerate(setting.moments)}
    t, p = variable("t" + stem), variable("p" + stem)

    def plain(e: Expr) -> Expr:
        return substituted(setting.context, e, names)

    def mean(f: Expr) -> Expr:
        return p * setting.at(f, {law.x: law.anchor}) + (ONE - p) * substituted(setting.context, f, {law.x: t})

    with suppress(Rejected):
        there, here = (setting.at(law.basis[0].centred, {law.x: point}) for point in (law.other, law.anchor))
        values = {t.key: law.other, p.key: factor(there) / (there - here)}
        walls = [fact for fact in setting.context.facts if fact.expr.variables & setting.random == {law.x}]
        ranges = [Fact(substituted(setting.context, e, {law.x: t}), signs) for e, signs in walls if not e.kinked]
        ranges += [Fact(p, NONNEG), Fact(ONE - p, NONNEG)]
        needs = [bound]
        for e, signs in ranges:
            needs += support(setting, Fact(substituted(setting.context, e, values), signs), pool) or []
        for moment, (slope, _) in bounded_moments(setting, [bound]).items():
            limit, fixed = mean(setting.integrand(moment)), {c.level: mean(c.function) for c in law.basis}
            given = [*ranges, *(Fact(level - value, NIL) for level, value in fixed.items())]
            ends = product(setting.ends(law.x, NEG)[:1], setting.ends(law.x, POS)[:1])
            given += [fact for fact in setting.context.facts if not setting.is_random(fact.expr)]
            given.append(Fact(variable(moment) - limit, setting.guess(slope) | NIL))
            goal, *hypotheses = (to_relation(Fact(plain(e), signs)) for e, signs in (setting.goal, *given))
            used = Claim(goal, tuple(hypotheses))
            terms = {name: to_term(e) for name, e in (values | {n.key: variable(m) for m, n in names.items()}).items()}
            script: Script = (
                *(Opening("substitute", (plain(level), e)) for level, e in fixed.items() if moments_in(level)),
                Eliminate(names[moment].key, limit),
                Opening(
                    "weaken",
                    (*ranges, *(fact for fact in setting.given.facts if fact.expr.variables <= setting.parameters)),
                ),
                *(Chord(t.key, low, high) for low, high in ends),
            )
            arguments = used, {name: terms[name] for name in terms if name in used.variables}
            yield Known(setting.goal, partial(Link, "lemma", arguments, script=script), tuple(needs))
