"""One statement of a paper, as it was written down. Its verdict is computed elsewhere."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from lemmacheck.symbolic.kernel.claims import Claim
from lemmacheck.symbolic.kernel.terms import Term
from lemmacheck.symbolic.result import Hints
from lemmacheck.symbolic.syntax.fields import Value, as_term

from .evidence import Counterexample, Property
from .exhibits import Derivation, Plot


@dataclass(frozen=True)
class Use:
    """The conclusion of statement `id`, or of one link `id#2`, with its variables replaced."""

    id: str
    substitution: Mapping[str, Term] = field(default_factory=dict)


def use(id: str, /, **substitution: Value) -> Use:
    return Use(id, {name: as_term(value) for name, value in substitution.items()})


@dataclass(frozen=True)
class Section:
    title: str
    note: str = ""


@dataclass(eq=False)
class Statement:
    id: str
    kind: str  # "claim", "assumption", "result", "group", "cited" or "unchecked"
    claims: tuple[Claim, ...] = ()  # one for each link of its formula
    hints: Hints = Hints()
    uses: tuple[Use, ...] = ()
    rests_on: tuple[str, ...] = ()  # of a group, its parts
    probability: Term | None = None
    title: str = ""
    note: str = ""
    section: Section | None = None
    source: str = ""  # of a cited result
    reason: str = ""  # why it is unchecked
    erratum: str | None = None  # the verdict that it must get
    repair: str | None = None
    place: str = ""  # "file:line"
    places: tuple[str, ...] = ()  # the same for each link
    fragments: Mapping[str, str] = field(default_factory=dict)  # variables that stand for pieces of LaTeX
    doubts: tuple[tuple[str, ...], ...] = ()  # for each link, the readings that a witness would rest on
    derivation: Derivation | Callable[[], Derivation] | None = None
    properties: list[Property] = field(default_factory=list)
    counterexamples: list[Counterexample] = field(default_factory=list)
    plots: list[Callable[[], Plot]] = field(default_factory=list)

    @property
    def left(self) -> Term:
        """The first term of its formula."""
        return self.claims[0].goal.left

    @property
    def right(self) -> Term:
        """The last term of its formula."""
        return self.claims[-1].goal.right
