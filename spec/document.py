"""Reads a .tex file as a paper, whose statements are the formulas that `% lemmacheck:` comments mark."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from lemmacheck.symbolic.kernel.claims import Relation
from lemmacheck.symbolic.result import Hints
from lemmacheck.symbolic.syntax.latex.expander import Expander
from lemmacheck.symbolic.syntax.latex.names import Names
from lemmacheck.symbolic.syntax.latex.reading import Reader, Reading, states_relation
from lemmacheck.symbolic.syntax.latex.tokens import Place
from lemmacheck.symbolic.syntax.plain import BadInput

from .document_advice import MOST_DISPLAYS, advice
from .document_directives import Clause, Directive
from .document_scanner import Formula, Heading, Stray, scan
from .document_standing import Standing
from .paper import Paper
from .statement import Section, Statement, Use

_MOST_ERRORS = 20


@dataclass(eq=False)
class _Entry:
    """A formula, where it stands, and what has been read of it."""

    formula: Formula
    position: int
    standing: Standing
    section: Section | None
    id: str = ""
    source: str = ""  # of a formula that is assumed
    reader: Reader | None = None
    uses: list[tuple[Use, Place]] = field(default_factory=list)
    hints: dict[str, list[Relation]] = field(default_factory=dict)
    reading: Reading | None = None


def read_document(path: Path) -> Paper:
    """Raises BadInput with a `file:line: cause` line for each error, or with advice if no formula is marked."""
    document = _Document(path)
    document.read()
    if not document.errors and not document.marked:
        raise BadInput(advice(str(path), document.displays))
    paper = document.paper() if not document.errors else None
    if paper is None or document.errors:
        raise BadInput("\n".join(document.errors))
    if all(statement.kind == "cited" for statement in paper):
        raise BadInput(f"{path}: every marked formula is cited or is a definition, so nothing was checked")
    return paper


class _Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.source = Expander()
        self.names = Names()
        self.position = 0  # the number of formulas so far
        self.displays: list[Formula] = []  # the first ones, for advice
        self.marked: dict[str, _Entry] = {}
        self.labels: dict[str, _Entry] = {}
        self.errors: list[str] = []

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Note an error and go on, so that one run shows them all."""
        try:
            yield
        except BadInput as error:
            self.errors.append(f"{place}: {error}")
            if len(self.errors) >= _MOST_ERRORS:
                raise BadInput("\n".join(self.errors)) from None

    def read(self) -> None:
        self.source.load(self.path)
        standing, section = Standing(), None
        waiting: list[Directive] = []
        for item in scan(self.source):
            if isinstance(item, Heading):
                self.refuse_unattached(waiting)
                standing = standing.enter(item.level)
                section = Section(item.title) if item.level <= 2 else section
            elif isinstance(item, Stray):
                self.refuse_stray(item, waiting)
            elif isinstance(item, Directive) and item.standing:
                self.stand(item, standing)
            elif isinstance(item, Directive):
                waiting.append(item)
            else:
                for directive in item.directives:
                    self.stand(directive, standing) if directive.standing else waiting.append(directive)
                entry = _Entry(item, self.position, standing, section)
                if waiting and self.mark(entry, [clause for directive in waiting for clause in directive.clauses]):
                    waiting = []
                if entry.id or not item.inline:
                    self.position += 1
                    self.labels |= dict.fromkeys(item.labels, entry)
                if not item.inline and len(self.displays) <= MOST_DISPLAYS:
                    self.displays.append(item)
        self.refuse_unattached(waiting)

    def refuse_unattached(self, waiting: list[Directive]) -> None:
        if waiting:
            with self.at(waiting[0].place):
                raise BadInput(
                    "no formula follows this directive in its section; "
                    "for hypotheses that hold in a whole section, write `% lemmacheck: standing given ...`"
                )
        waiting.clear()

    def refuse_stray(self, stray: Stray, waiting: list[Directive]) -> None:
        if waiting:
            with self.at(stray.place):
                raise BadInput(
                    f"the marked formula stands in `{stray.environment:.40}`, which is not read as mathematics; "
                    "put it in `equation`, `align` or dollar signs"
                )
        waiting.clear()

    def reader(self, standing: Standing, position: int, clauses: list[Clause]) -> Reader:
        reader = Reader(self.source.expand, self.names)
        reader.scope.standing = lambda kind, name: standing.declares(kind, name, position)
        for clause in clauses:
            with self.at(clause.place):
                if clause.keyword == "function":
                    reader.scope.functions.update(reader.names(clause.text))
                elif clause.keyword == "real":
                    reader.scope.reals.update(reader.variables(clause.text))
        return reader

    def declare(self, reader: Reader, clauses: list[Clause]) -> None:
        for keyword, text, place in clauses:
            with self.at(place):
                if keyword == "given":
                    reader.assume(reader.hypotheses(text))
                elif keyword in ("integer", "random", "minimize", "maximize"):
                    getattr(reader.declared, keyword.replace("integer", "integers")).update(reader.variables(text))

    def stand(self, directive: Directive, standing: Standing) -> None:
        position = self.position
        reader = self.reader(standing, position, directive.clauses)
        self.declare(reader, directive.clauses)
        reader.scope.scalars |= {name for name in reader.scope.factors if standing.declares("scalar", name, position)}
        with self.at(directive.place):
            reader.scope.confirm_factors()
        standing.add(reader, position)

    def mark(self, entry: _Entry, clauses: list[Clause]) -> bool:
        """False for inline mathematics that is not the formula meant, such as `$x$`, or a hypothesis in the prose."""
        formula = entry.formula
        if formula.inline and not states_relation(formula.tokens):
            return False
        reader = entry.reader = self.reader(entry.standing, entry.position, clauses)
        with self.at(formula.place):
            reader.formula(formula.tokens, formula.place.line)
        self.declare(reader, clauses)
        if formula.inline:
            entry.standing.apply(reader, entry.position)
            if reader.repeats_hypotheses():
                return False
        for keyword, text, place in clauses:
            with self.at(place):
                if keyword == "label":
                    formula.labels.insert(0, text)
                elif keyword == "cited":
                    entry.source = text
                elif keyword in ("lemma", "split"):
                    entry.hints.setdefault(keyword, []).extend(reader.hypotheses(text).relations)
                elif keyword == "links" and reader.links:
                    if not re.fullmatch(r"[0-9]{1,6}(\s*,\s*[0-9]{1,6})*", text):
                        raise BadInput("`links` takes numbers, as in `links 2, 3`")
                    reader.keep_links({int(number) for number in text.split(",")})
                elif keyword == "uses":
                    entry.uses += [(used, place) for used in _uses(text, reader)]
        self.name(entry)
        return True

    def name(self, entry: _Entry) -> None:
        formula = entry.formula
        if formula.theorem and formula.theorem not in self.labels:
            formula.labels.append(formula.theorem)
        entry.id = next(iter(formula.labels), f"{Path(formula.place.file).stem}-{formula.place.line}")
        if entry.id in self.marked and not formula.labels:
            entry.id += f"-{len(self.marked) + 1}"
        with self.at(formula.place):
            if entry.id in self.marked:
                raise BadInput(f"the label {entry.id} is used twice, first at {self.marked[entry.id].formula.place}")
        self.marked[entry.id] = entry

    def used(self, label: str, user: _Entry) -> tuple[_Entry, list[str]]:
        """The formula that `LABEL` or `LABEL#2` names, and the ids of what is meant of it.

        One that is not marked is assumed.
        """
        name, mark, link = (label, "", "") if label in self.labels else label.partition("#")
        entry = self.labels.get(name) or self.marked.get(name)
        if entry is None:
            near = "".join(f"; did you mean {other}?" for other in get_close_matches(name, self.labels, n=1))
            raise BadInput(f"no formula has the label {name:.80}{near}")
        if entry.reader is None:
            entry.source = f"{entry.formula.place}, which is not marked, and so is assumed"
            entry.reader = self.reader(entry.standing, entry.position, [])
            entry.reader.scope.functions |= user.reader.scope.functions if user.reader else set()
            with self.at(entry.formula.place):
                entry.reader.formula(entry.formula.tokens, entry.formula.place.line)
            self.name(entry)
        rows = entry.formula.rows
        if not mark and name in rows and len(rows) > 1 and len(entry.reader.links) > 1:
            return entry, [f"{entry.id}#{number}" for number in entry.reader.links_to(rows[name])] or [entry.id]
        return entry, [entry.id + mark + link]

    def paper(self) -> Paper | None:
        steps: dict[_Entry, list[tuple[_Entry, Use]]] = {}
        for entry in list(self.marked.values()):
            steps[entry] = []
            for used, place in entry.uses:
                with self.at(place):
                    step, ids = self.used(used.id, entry)
                    steps[entry] += [(step, Use(id, used.substitution)) for id in ids]
        try:
            order = list(TopologicalSorter({e: [step for step, _ in used] for e, used in steps.items()}).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
            raise cycle[0].formula.place.error(f"a cycle: {' uses '.join(e.id for e in cycle):.400}") from None
        for entry in order if not self.errors else ():
            with self.at(entry.formula.place):
                _finish(entry, steps.get(entry, []))
        paper = Paper(self.path.stem)
        for entry in sorted(order, key=lambda entry: entry.position):
            if entry.reading:
                paper.add(_statement(entry, entry.reading, [used for _, used in steps.get(entry, [])]))
                paper.aliases |= dict.fromkeys(entry.formula.labels[1:], entry.id)
        if not self.errors:
            paper.validate()
        return paper


def _uses(text: str, reader: Reader) -> list[Use]:
    """`A, B`, or `A with x = 2t`."""
    labels, *substitution = re.split(r"\s+with\s+", text, maxsplit=1)
    names = [re.sub(r"\\[a-zA-Z]*ref\{(.*)\}", r"\1", label.strip()) for label in labels.split(",")]
    if not all(names):
        raise BadInput("a label is missing after `uses`")
    values = reader.substitution(substitution[0]) if substitution else {}
    return [Use(name, values) for name in names]


def _finish(entry: _Entry, steps: list[tuple[_Entry, Use]]) -> None:
    assert entry.reader
    for step, used in steps:
        if step.reading is None or step.reader is None:
            return
        if used.substitution and step.source and step.reading.fragments:
            raise BadInput(f"`with` cannot reach inside {next(iter(step.reading.fragments.values())):.80} in {step.id}")
        entry.reader.borrow(step.reader, step.reading, used.substitution)
    if entry.reader.only_defines():
        entry.source = entry.source or "a definition"
    if steps and (entry.source or entry.reader.declared.minimize or entry.reader.declared.maximize):
        raise BadInput("`uses` cannot go with `cited`, `minimize`, `maximize` or a definition")
    entry.standing.apply(entry.reader, entry.position)
    entry.reading = entry.reader.finish()


def _statement(entry: _Entry, reading: Reading, uses: list[Use]) -> Statement:
    place = entry.formula.place
    return Statement(
        entry.id,
        "cited" if entry.source else "claim",
        tuple(reading.claims),
        Hints(lemmas=tuple(entry.hints.get("lemma", ())), splits=tuple(entry.hints.get("split", ()))),
        uses=tuple(uses),
        section=entry.section,
        source=entry.source,
        place=str(place),
        places=tuple(str(place._replace(line=line) if len(reading.lines) > 1 else place) for line in reading.lines),
        fragments=reading.fragments,
        doubts=tuple(map(reading.doubts, reading.claims)),
    )
