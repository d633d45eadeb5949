"""A paper: a list of statements, and the evidence that is attached to them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypedDict, Unpack
lazy from difflib import get_close_matches

from lemmacheck.symbolic.kernel.claims import Claim
from lemmacheck.symbolic.kernel.terms import Term
from lemmacheck.symbolic.result import Hints
from lemmacheck.symbolic.syntax.fields import (
    Formula,
    Names,
    Value,
    as_relations,
    as_term,
    listed,
    read_claims,
    read_hints,
)
from lemmacheck.symbolic.syntax.plain import BadInput

from .evidence import Counterexample, Property
from .exhibits import Derivation
from .statement import Section, Statement, Use

ERRATA = ("refuted", "gap", "undefined", "vacuous")


class Details(TypedDict, total=False):
    """What a statement may carry. docs/spec.md explains each."""

    given: Formula
    integers: Names
    random: Names
    minimize: Names
    maximize: Names
    where: Mapping[str, Value]
    probability: Value
    uses: str | Use | Iterable[str | Use]
    rests_on: str | Iterable[str]
    lemmas: Formula
    substitutions: Any
    splits: Formula
    title: str
    note: str
    erratum: str
    repair: str
    derivation: Derivation | Callable[[], Derivation]
    place: str


class Paper:
    def __init__(self, name: str, title: str = "", note: str = "") -> None:
        self.name, self.title, self.note = name, title or name, note
        self.statements: dict[str, Statement] = {}
        self.aliases: dict[str, str] = {}  # the other labels of a display, each with its id
        self._section: Section | None = None

    def __iter__(self) -> Iterator[Statement]:
        return iter(self.statements.values())

    def __getitem__(self, id: str) -> Statement:
        if id not in self.statements:
            advice = "".join(f"; did you mean {near!r}?" for near in get_close_matches(id, self.statements, n=1))
            raise BadInput(f"{self.name} has no statement {id!r}{advice}")
        return self.statements[id]

    def section(self, title: str, note: str = "") -> None:
        """Put the statements that follow under a heading."""
        self._section = Section(title, note)

    def claim(self, id: str, formula: Formula, **details: Unpack[Details]) -> Statement:
        """A formula for the kernel to decide. With `uses`, it is deduced from other statements."""
        return self._add(id, "claim", formula, details)

    def assumption(self, id: str, formula: Formula = None, **details: Unpack[Details]) -> Statement:
        """An argument outside the kernel's language. Nothing that rests on it stands unless its property passes."""
        return self._add(id, "assumption", formula, details)

    def result(self, id: str, formula: Formula = None, **details: Unpack[Details]) -> Statement:
        """A result of the paper that is not deduced, but judged by its evidence and by the steps that it rests on."""
        return self._add(id, "result", formula, details)

    def cited(self, id: str, formula: Formula = None, *, source: str, **details: Unpack[Details]) -> Statement:
        return self._add(id, "cited", formula, details, source=source)

    def unchecked(self, id: str, formula: Formula = None, *, reason: str, **details: Unpack[Details]) -> Statement:
        return self._add(id, "unchecked", formula, details, reason=reason)

    def group(self, id: str, parts: Iterable[str], **details: Unpack[Details]) -> Statement:
        """A result in several parts, each a statement with its own hypotheses. It has the worst of their verdicts."""
        if not (ids := listed(parts)) or "rests_on" in details:
            raise BadInput(f"{id}: a group has one or more parts, and rests on nothing else")
        return self._add(id, "group", None, {**details, "rests_on": ids})

    def add(self, statement: Statement) -> Statement:
        if statement.id in self.statements:
            first = self.statements[statement.id].place
            raise _error(statement, "this id is used twice" + (f", first at {first}" if first else ""))
        self.statements[statement.id] = statement
        return statement

    def property[Function: Callable[..., Any]](
        self, *ids: str, instances: Any, examples: int = 100, pinned: Iterable[Any] = (), tolerance: float = 1e-9
    ) -> Callable[[Function], Function]:
        """Test statements on the values that the decorated function measures on each generated instance."""

        def attach(measure: Function) -> Function:
            for id in ids:
                if any(claim.kind in ("rate", "constant") for claim in self[id].claims):
                    raise _error(
                        self[id], "no instance can break an unnamed constant; test a bound with an explicit one"
                    )
                self._with_formula(id).properties.append(Property(measure, instances, examples, (*pinned,), tolerance))
            return measure

        return attach

    def counterexample[Function: Callable[..., Any]](
        self, id: str, *, instance: str, exact: Mapping[str, Value], at: Iterable[Any] = (), via: str | None = None
    ) -> Callable[[Function], Function]:
        """Refute a statement at `exact` values, which the decorated function measures by running the learner."""
        values = {name: as_term(value) for name, value in exact.items()}
        points = tuple(point if isinstance(point, Mapping) else {"t": point} for point in at) or ({},)

        def attach(run: Function) -> Function:
            statement = self[id] if via else self._with_formula(id)
            statement.counterexamples.append(Counterexample(instance, values, run, points, via))
            return run

        return attach

    def plot[Function: Callable[..., Any]](self, id: str) -> Callable[[Function], Function]:
        """Show the Plot that the decorated function returns. It is called only for a report."""

        def attach(draw: Function) -> Function:
            self[id].plots.append(draw)
            return draw

        return attach

    def links(self, reference: str) -> tuple[Statement, range]:
        """The statement that `ID` or `ID#2` names, and the indices of the links that are meant."""
        reference = reference if reference in self.statements else self.aliases.get(reference, reference)
        id, _, link = reference.rpartition("#")
        if reference not in self.statements and id in self.statements:
            numbers = [str(i + 1) for i in range(len(self[id].claims))]
            if link in numbers:
                return self[id], range(int(link) - 1, int(link))
        return self[reference], range(len(self[reference].claims))

    def steps(self, statement: Statement) -> list[str]:
        """The ids of the statements that its proof uses or rests on."""
        references = [*(used.id for used in statement.uses), *statement.rests_on]
        return list(dict.fromkeys(self.links(reference)[0].id for reference in references))

    def needs(self, statement: Statement) -> list[str]:
        """The ids of the statements whose verdicts its own verdict depends on."""
        return self.steps(statement) + [self[case.via].id for case in statement.counterexamples if case.via]

    def repair_of(self, statement: Statement) -> Statement | None:
        return self[statement.repair] if statement.repair else self.statements.get(f"{statement.id}-repaired")

    def validate(self) -> None:
        """Refuse unknown ids, substitutions for variables that do not exist, and cycles."""
        graph = {}
        for statement in self:
            try:
                graph[statement.id] = self.needs(statement)
                self.repair_of(statement)
                for used in statement.uses:
                    self._check_use(used)
            except BadInput as error:
                raise _error(statement, error) from None
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            raise _error(self[cycle[0]], f"its proof is a cycle: {' uses '.join(cycle)}") from None

    def _check_use(self, used: Use) -> None:
        source = self.links(used.id)[0]
        if source.kind != "claim" and any(claim.kind in ("rate", "constant") for claim in source.claims):
            raise BadInput(f"{used.id} can be assumed only with an explicit constant; state one, or write `rests_on`")
        known = {name for claim in source.claims for name in claim.variables}
        known |= source.probability.variables if source.probability else set()
        # A deduction also passes on the variables of its assumptions.
        if (strangers := used.substitution.keys() - known) and not source.uses:
            raise BadInput(f"{used.id} has no variable {', '.join(sorted(strangers))}")

    def _with_formula(self, id: str) -> Statement:
        if not self[id].claims:
            raise _error(self[id], "evidence needs a formula to evaluate, and this statement has none")
        return self[id]

    def _inherited_random(self, details: Details) -> list[str]:
        """A variable that stands for itself in an earlier statement that is used stays random."""
        return [
            name
            for used in _uses(details)
            if (source := self.statements.get(used.id) or self.statements.get(used.id.rpartition("#")[0]))
            for claim in source.claims
            for name in claim.random.difference(used.substitution)
        ]

    def _add(self, id: str, kind: str, formula: Formula, details: Details, **fields: Any) -> Statement:
        statement = Statement(id, kind, section=self._section, **fields)
        for name in ("title", "note", "erratum", "repair", "derivation", "place"):
            setattr(statement, name, details.get(name, getattr(statement, name)))
        try:
            _read_into(statement, formula, details, self._inherited_random(details))
        except BadInput as error:
            raise _error(statement, error) from None
        return self.add(statement)


def _error(statement: Statement, cause: object) -> BadInput:
    return BadInput(": ".join(filter(None, (statement.place, statement.id, str(cause)))))


def _uses(details: Details) -> list[Use]:
    return [Use(used) if isinstance(used, str) else used for used in listed(details.get("uses"))]


def _read_into(statement: Statement, formula: Formula, details: Details, random: list[str]) -> None:
    details = {**details, "random": [*listed(details.get("random")), *random]}
    if strangers := details.keys() - Details.__annotations__.keys():
        raise BadInput(f"unknown argument {min(strangers)}; the choices are {', '.join(Details.__annotations__)}")
    if statement.erratum not in (None, *ERRATA):
        raise BadInput(f"erratum is the verdict to expect, one of {', '.join(ERRATA)}")
    where: dict[str, Term] = {}
    for name, value in details.get("where", {}).items():
        where[name] = as_term(value).substitute(where)
    statement.claims = _claims(formula, details, where) if formula is not None or statement.kind == "claim" else ()
    hints = read_hints(details.get("lemmas"), details.get("substitutions"), details.get("splits"))
    statement.hints = Hints(
        tuple(lemma.substitute(where) for lemma in hints.lemmas),
        tuple((name, term.substitute(where)) for name, term in hints.substitutions),
        tuple(split.substitute(where) for split in hints.splits),
    )
    uses = _uses(details)
    statement.uses = tuple(Use(u.id, {x: term.substitute(where) for x, term in u.substitution.items()}) for u in uses)
    statement.rests_on = tuple(listed(details.get("rests_on")))
    if "probability" in details:
        statement.probability = as_term(details["probability"]).substitute(where)
    if statement.uses and (statement.kind != "claim" or any(claim.constant for claim in statement.claims)):
        raise BadInput("only a claim with no constant to optimize is deduced with `uses`; write `rests_on`")


def _claims(formula: Formula, details: Details, where: Mapping[str, Term]) -> tuple[Claim, ...]:
    goals, given = ([link.substitute(where) for link in as_relations(part)] for part in (formula, details.get("given")))
    return tuple(read_claims(goals, given, *map(details.get, ("integers", "random", "minimize", "maximize"))))
