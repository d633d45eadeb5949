"""From a regret bound with free parameters to a rate. Tuning proposes the parameters, and the kernel checks them."""

from collections.abc import Sequence

from lemmacheck.spec import Derivation, Paper, Statement
from lemmacheck.spec.statement import Use
from lemmacheck.symbolic.derive.tuning import tune
from lemmacheck.symbolic.kernel.claims import Relation
from lemmacheck.symbolic.kernel.terms import var
from lemmacheck.symbolic.syntax.plain import read_relation


def state_rate(
    paper: Paper, id: str, bound: Statement, *, title: str, free: Sequence[str], sizes: list[str], admissible: str
) -> list[str]:
    """State the tuned rate, both where the best parameters are admissible and where they are not. Returns those ids."""
    # Few rounds would split the proposal into cases. The claims below do not assume that there are many.
    tuning = tune(bound.right, free, [*sizes, "Lam^2 <= T"])
    choices = tuning.choices
    regime = read_relation(admissible).substitute(choices)
    paper.claim(
        f"{id}-tuning",
        Relation(bound.right.substitute(choices), "<~", tuning.rate),
        given=[*sizes, regime],
        derivation=lambda: Derivation(tuning.steps),
        title=f"{title}: the bound at the best {' and '.join(free)}",
    )
    paper.claim(
        f"{id}-best",
        Relation(tuning.rate, "<~", bound.right),
        given=[*sizes, *(f"{name} > 0" for name in free)],
        title=f"{title}: no choice does better",
    )
    setting = [hypothesis for hypothesis in bound.claims[0].given if hypothesis.variables.isdisjoint(free)]
    paper.claim(
        f"{id}-admissible",
        [hypothesis.substitute(choices) for hypothesis in bound.claims[0].given if hypothesis not in setting],
        given=[*sizes, regime],
        title=f"{title}: that choice is allowed",
    )
    paper.claim(
        id,
        Relation(var("Reg"), "<~", tuning.rate),
        given=[*setting, regime],
        probability=bound.probability,
        uses=[f"{id}-admissible", Use(bound.id, choices), f"{id}-tuning"],
        title=title,
    )
    paper.claim(
        f"{id}-short",
        Relation(var("T"), "<~", tuning.rate),
        given=[*sizes, regime.negated()],
        title=f"{title}, when T is too small for that choice",
        note="Regret is at most `T`.",
    )
    return [id, f"{id}-short"]
