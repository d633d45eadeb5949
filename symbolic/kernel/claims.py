"""What is claimed, and the evidence that a search may offer for or against it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from .terms import Term, number, require

OPPOSITE = {"<": ">=", "<=": ">", "==": "!=", "!=": "==", ">=": "<", ">": "<="}


@dataclass(frozen=True)
class Relation:
    """`left op right`, where op is a comparison or `<~`."""

    left: Term
    op: str
    right: Term

    def __post_init__(self) -> None:
        require(self.op in OPPOSITE or self.op == "<~", f"unknown relation {self.op!r}")

    @property
    def variables(self) -> frozenset[str]:
        return self.left.variables | self.right.variables

    def substitute(self, values: Mapping[str, Term]) -> Relation:
        return Relation(self.left.substitute(values), self.op, self.right.substitute(values))

    def negated(self) -> Relation:
        require(self.op in OPPOSITE, "a rate has no opposite relation")
        return Relation(self.left, OPPOSITE[self.op], self.right)


ABSURD = Relation(number(0), "<", number(0))


@dataclass(frozen=True)
class Claim:
    """`goal` is defined and true wherever all of `given` is. A chain is one claim for each link."""

    goal: Relation
    given: tuple[Relation, ...] = ()
    integers: frozenset[str] = frozenset()
    random: frozenset[str] = frozenset()
    minimize: str | None = None
    maximize: str | None = None

    def __post_init__(self) -> None:
        require(all(hypothesis.op != "<~" for hypothesis in self.given), "a hypothesis cannot be a rate (<~)")
        require(isinstance(self.given, tuple) and isinstance(self.integers | self.random, frozenset), "malformed claim")
        names = self.variables | self.integers | self.random  # the kernel's own, such as "E[X]", are no identifiers
        require(all(name.isidentifier() for name in names), "a variable's name must be an identifier")
        require(self.variables.isdisjoint(("e", "pi")), "e and pi are constants, and cannot name a variable")
        require(None in (self.minimize, self.maximize), "a claim can minimize or maximize, not both")
        if self.constant is not None:
            require(self.constant in self.variables, f"the constant {self.constant} does not occur in the claim")
            require(self.constant not in self.integers | self.random, "the constant cannot be an integer or random")
            require(self.goal.op != "<~", "a rate has no best constant: write <= with the constant in it")

    @property
    def variables(self) -> frozenset[str]:
        return self.goal.variables.union(*(hypothesis.variables for hypothesis in self.given))

    @property
    def constant(self) -> str | None:
        return self.maximize if self.minimize is None else self.minimize

    @property
    def kind(self) -> str:
        """One of "constant", "rate", "moment" and "scalar"."""
        if self.constant:
            return "constant"
        return "rate" if self.goal.op == "<~" else "moment" if self.random & self.variables else "scalar"

    def assuming(self, *more: Relation) -> Claim:
        return replace(self, given=(*self.given, *more))

    def with_goal(self, goal: Relation) -> Claim:
        return replace(self, goal=goal)

    def at_constant(self, value: Term) -> Claim:
        """The ordinary claim that a constant claim becomes at one value of its constant."""
        values = {str(self.constant): value}
        given = tuple(hypothesis.substitute(values) for hypothesis in self.given)
        return Claim(self.goal.substitute(values), given, self.integers, self.random)


@dataclass(frozen=True, eq=False)
class Step:
    """A rule, its arguments, and a proof of each goal that it leaves. None stands for "evident"."""

    rule: str
    arguments: tuple[Any, ...] = ()
    premises: tuple[Step | None, ...] = ()


@dataclass(frozen=True)
class Witness:
    """Values for a claim's variables. Random ones take `atoms[i]` with probability `probs[i]`.

    A value may mention `t`, an integer that tends to infinity: the witness is then a path, and must do its job for
    all large t. Against a constant claim, it may also mention the constant and the parameters of the bounds, and
    `lemmas` are proved relations among those that help to read off signs.
    """

    values: Mapping[str, Term] = field(default_factory=dict)
    atoms: tuple[Mapping[str, Term], ...] = ()
    probs: tuple[Term, ...] = ()
    lemmas: tuple[tuple[Relation, Step], ...] = ()


@dataclass(frozen=True)
class Certificate:
    """A verdict that is proposed for a claim. It means nothing until `verdicts.check` accepts it.

    proved     `proof` proves the claim, and `witness`, if there is one, is a point of its domain.
    vacuous    `proof` proves ABSURD from the hypotheses.
    refuted    `witness` meets the hypotheses and breaks the goal.
    undefined  `witness` meets the hypotheses and leaves a side of the goal undefined.

    A constant claim is proved by `proof` at the value `holds_at`, with a `witness` that breaks it at every value
    strictly beyond `fails_beyond`.
    """

    claim: Claim
    verdict: str
    proof: Step | None = None
    witness: Witness | None = None
    holds_at: Term | None = None
    fails_beyond: Term | None = None
