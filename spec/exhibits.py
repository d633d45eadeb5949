"""What a report shows beside a statement."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

lazy import mpmath
lazy import sympy

from lemmacheck.symbolic.kernel.claims import Relation
from lemmacheck.symbolic.kernel.terms import Term
from lemmacheck.symbolic.syntax.fields import Value, as_relations, as_term
from lemmacheck.symbolic.syntax.plain import BadInput
lazy from lemmacheck.symbolic.numeric import precise

DIGITS = 50


class Display(NamedTuple):
    """A formula outside the claim language, such as a limit or an integral."""

    latex: str
    plain: str


class DerivationStep(NamedTuple):
    text: str
    formula: Term | Relation | Display | None


class Derivation:
    """How a constant or a bound was found. Each step is a sentence, or a sentence and a formula.

    `value` is `constant` to 50 digits, with its parameters set as in `at`.
    """

    def __init__(
        self, steps: Iterable[str | tuple[str, Any]], constant: Value = None, at: Mapping[str, Value] | None = None
    ) -> None:
        pairs = ((step, None) if isinstance(step, str) else step for step in steps)
        self.steps = tuple(DerivationStep(text, _formula(formula)) for text, formula in pairs)
        self.constant = None if constant is None else as_term(constant)
        self.at = {name: as_term(value) for name, value in (at or {}).items()}

    @property
    def value(self) -> str | None:
        if self.constant is None or not self.constant.variables <= self.at.keys():
            return None
        return mpmath.nstr(precise(self.constant, self.at, digits=3 * DIGITS), DIGITS, strip_zeros=False)


def _formula(formula: Any) -> Term | Relation | Display | None:
    if formula is None or isinstance(formula, Term | Relation | Display):
        return formula
    with suppress(BadInput, ValueError):
        (relation,) = as_relations(formula)
        return relation
    try:
        return as_term(formula)
    except BadInput:
        if isinstance(formula, str):
            raise
        return Display(sympy.latex(formula), str(formula))


@dataclass(frozen=True)
class Curve:
    label: str
    x: Any  # a sequence or an array
    y: Any
    dashed: bool = False  # for a bound, as against a measured value


@dataclass(frozen=True)
class Plot:
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    log_x: bool = False
    log_y: bool = False
    caption: str = ""
