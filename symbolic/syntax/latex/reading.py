"""Puts a formula and its declarations together as claims."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from ...kernel.claims import Claim, Relation
from ...kernel.terms import Term, call, number
from ..fields import as_relations, averages, listed, read_claims
from ..plain import CONSTANTS, MAX_LEVELS, BadInput, read_relations
from .displays import listed_relations, read_display
from .expander import Expander
from .fragments import Fragment
from .layout import read_nodes
from .names import Names, symbol
from .nodes import Node, excerpt, items, too_deep
from .relations import Facts, Link, read_facts, read_links
from .scope import Scope
from .symbols import LINKS, SYNONYMS
from .tokens import is_command


@dataclass(frozen=True)
class Reading:
    claims: list[Claim]  # one for each link
    lines: list[int]
    fragments: dict[str, str]  # the variables that stand for pieces of LaTeX
    caveats: tuple[str, ...] = ()

    def doubts(self, claim: Claim) -> tuple[str, ...]:
        """Why a witness against this link may be impossible in the paper."""
        opaque = sorted(claim.variables & self.fragments.keys())
        return (
            *(f"{name} stands for {self.fragments[name]}, taken as a free variable" for name in opaque),
            *self.caveats,
        )


@dataclass
class Declarations:
    given: list[Relation] = field(default_factory=list)
    integers: set[str] = field(default_factory=set)
    random: set[str] = field(default_factory=set)
    minimize: set[str] = field(default_factory=set)
    maximize: set[str] = field(default_factory=set)


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 12 * MAX_LEVELS)
    try:
        yield
    except RecursionError:
        raise too_deep() from None
    finally:
        sys.setrecursionlimit(limit)


class Reader:
    """Reads one formula. Declare its names first; the formula and its hypotheses may come in any order."""

    def __init__(self, expand: Callable[[str], list[str]], names: Names | None = None) -> None:
        self.expand = expand
        self.scope = Scope(names or Names())
        self.declared = Declarations()
        self.links: list[tuple[Link, Facts]] = []
        self.caveats: list[str] = []
        self.borrowed: set[str] = set()  # the variables of the statements that this one uses

    @_room_to_recurse()
    def names(self, text: str) -> list[str]:
        r"""The names in a list such as `n, \hat\theta`, where one may also be given as it is shown: `theta_hat`."""
        found = []
        if "\\" not in text and "{" not in text and all(map(str.isidentifier, text.replace(",", " ").split())):
            found = text.replace(",", " ").split()
        else:
            for item in items(read_nodes(self.expand(text))):
                name = symbol(item[0]) if len(item) == 1 else None
                if name is None or name.power:
                    raise BadInput(f"`{excerpt(item)}` is not the name of a variable")
                constant = name.plain and name.head in CONSTANTS
                found.append(name.head if constant else self.scope.names.of_symbol(name))
        if not found:
            raise BadInput("a name is missing")
        return found

    def variables(self, text: str) -> list[str]:
        names = self.names(text)
        if constants := CONSTANTS.intersection(names):
            raise BadInput(f"{min(constants)} is a constant, not a variable")
        self.scope.scalars.update(names)
        return names

    @_room_to_recurse()
    def hypotheses(self, text: str) -> Facts:
        """LaTeX; or plain syntax, where that names only what the formula names, or is no LaTeX."""
        text = re.sub(r"(?<=\s)and(?=\s)", ",", text)
        try:
            plain = None if "\\" in text else read_relations(text)
        except BadInput:
            plain = None
        facts = Facts(plain or [])
        if not plain or not self.scope.names.taken.issuperset(_variables(plain)):
            try:
                parts = [read_facts(nodes, self.scope) for nodes in listed_relations(read_nodes(self.expand(text)))]
                facts = Facts(
                    [r for part in parts for r in part.relations], {n for part in parts for n in part.integers}
                )
            except BadInput:
                if not plain:
                    raise
            else:
                if not parts:
                    raise BadInput("a hypothesis is missing")
                return facts
        self.scope.scalars |= _variables(facts.relations)
        return facts

    @_room_to_recurse()
    def substitution(self, text: str) -> dict[str, Term]:
        r"""`x = \eta B, n = 2`"""
        equations = self.hypotheses(text).relations
        if any(equation.op != "==" or equation.left.op != "var" for equation in equations):
            raise BadInput(f"a substitution has the form `x = 2t`, not `{text:.60}`")
        return {equation.left.name: equation.right for equation in equations}

    def assume(self, facts: Facts) -> None:
        self.declared.given += facts.relations
        self.declared.integers |= facts.integers

    @_room_to_recurse()
    def formula(self, tokens: list[str], line: int = 1) -> None:
        display = read_display(read_nodes(tokens, line))
        self.caveats += display.doubts
        known: dict[int, Facts] = {}
        for statement, conditions in display.statements:
            links, facts = read_links(statement, self.scope), Facts()
            for condition in conditions:
                if id(condition) not in known:
                    known[id(condition)] = self._printed(condition)
                facts.relations += known[id(condition)].relations
                facts.integers |= known[id(condition)].integers
            self.links += [(link, facts) for link in links]

    def _printed(self, condition: list[Node]) -> Facts:
        """Leaving out a condition cannot make a proof wrong."""
        try:
            return read_facts(condition, self.scope)
        except BadInput:
            self.caveats.append(f"the printed condition `{excerpt(condition)}` could not be read")
            return Facts()

    def learn(self, other: Reader, names: Iterable[str]) -> None:
        """Take over what another reader knows of these variables."""
        self.scope.fragments |= {name: other.scope.fragments[name] for name in names if name in other.scope.fragments}
        self.scope.averages |= other.scope.averages

    def borrow(self, other: Reader, reading: Reading, substitution: Mapping[str, Term]) -> None:
        """Make room for the variables of a statement that this one uses, and keep their kinds."""
        for claim in reading.claims:
            kept = claim.variables - substitution.keys()
            self.learn(other, kept)
            self.borrowed |= kept.union(*(value.variables for value in substitution.values()))
            self.declared.integers |= claim.integers & kept
            self.declared.random |= claim.random & kept
        self.caveats += reading.caveats

    def keep_links(self, numbers: set[int]) -> None:
        """Claim only these links, counted from 1. Definitions are not counted, and stay."""
        claimed = [i for i, (link, _) in enumerate(self.links) if not link.defines]
        if not numbers <= set(range(1, len(claimed) + 1)):
            raise BadInput(f"the formula has links 1 to {len(claimed)}")
        kept = {claimed[number - 1] for number in numbers}
        self.links = [pair for i, pair in enumerate(self.links) if i in kept or pair[0].defines]

    def links_to(self, row: int) -> list[int]:
        """The numbers of the links that a label on this row stands for: its chain, as far as that row."""
        claimed = [pair for pair in self.links if not pair[0].defines]
        reached = [(number, facts) for number, (link, facts) in enumerate(claimed, 1) if link.row <= row]
        return [number for number, facts in reached if facts is reached[-1][1]]

    def only_defines(self) -> bool:
        return all(link.defines for link, _ in self.links)

    def repeats_hypotheses(self) -> bool:
        given = set(map(_facing_left, self.declared.given))
        return bool(self.links) and all(_facing_left(link.relation) in given for link, _ in self.links)

    @property
    def mentioned(self) -> set[str]:
        """The variables of the formula and of its hypotheses so far."""
        printed = {id(facts): facts.relations for _, facts in self.links}
        own = [link.relation for link, _ in self.links]
        return self.borrowed | _variables([*own, *self.declared.given, *chain(*printed.values())])

    @_room_to_recurse()
    def finish(self) -> Reading:
        self.scope.confirm_factors()
        definitions = [] if self.only_defines() else [link.relation for link, _ in self.links if link.defines]
        links = [(link, facts) for link, facts in self.links if not (definitions and link.defines)]
        goals = [link.relation for link, _ in links]
        random = self._random(goals, [*self.declared.given, *definitions])
        declared, claims = self.declared, []
        for link, facts in links:
            goal, *given = (
                self._settle(r, random) for r in (link.relation, *declared.given, *definitions, *facts.relations)
            )
            present = _variables([goal, *given]) | self.borrowed
            given += [bound for name in sorted(present) for bound in _bounds(name, self.scope.fragments.get(name))]
            least, greatest = (names & present for names in (declared.minimize, declared.maximize))
            integers = (declared.integers | facts.integers) & present
            claims += read_claims(goal, list(dict.fromkeys(given)), integers, random & present, least, greatest)
        present = {name for claim in claims for name in claim.variables}
        if missing := (declared.minimize | declared.maximize) - present:
            raise BadInput(f"the constant {min(missing)} does not occur in the claim")
        fragments = {name: self.scope.fragments[name].latex for name in sorted(present & self.scope.fragments.keys())}
        return Reading(claims, [link.line for link, _ in links], fragments, tuple(dict.fromkeys(self.caveats)))

    def _random(self, goals: list[Relation], given: list[Relation]) -> set[str]:
        """The declared names, or else those that occur only inside expectations; and fragments that may vary."""
        given = given + [
            relation for facts in {id(f): f for _, f in self.links}.values() for relation in facts.relations
        ]
        fragments, random = self.scope.fragments, set(self.declared.random)
        inside = {name for term in averages([*goals, *given]) for name in term.variables} - _unaveraged(goals)
        if not random and (random := inside - fragments.keys()):
            if random & _unaveraged(given):
                raise BadInput(f"declare which of {', '.join(sorted(random)):.80} are random")
            if len(random) > 1:
                self.caveats.append(f"{', '.join(sorted(random))} were all taken to be random")
        heads = {name.partition("_")[0] for name in random}
        return random | {name for name, fragment in fragments.items() if name in inside or fragment.free & heads}

    def _settle(self, relation: Relation, random: set[str]) -> Relation:
        """An expectation is a fragment unless it is known what is random in it."""

        def settle(term: Term) -> Term:
            nodes = self.scope.averages.get(term) if term.op in ("E", "Var") else None
            fixed = term.variables - random
            if nodes and term.variables and (fixed == term.variables or fixed & self.scope.fragments.keys()):
                return self.scope.fragment(nodes, term.op == "Var" or None)
            return call(term.op, *map(settle, term.args)) if term.args else term

        return Relation(settle(relation.left), relation.op, settle(relation.right)) if self.scope.averages else relation


def states_relation(tokens: list[str]) -> bool:
    """Whether a sign such as `\\le` or `=` stands outside all braces."""
    depth = 0
    for token in tokens:
        depth += (token == "{") - (token == "}")
        signs = [token] if is_command(token) else token
        if not depth and any(SYNONYMS.get(sign, sign) in LINKS for sign in signs):
            return True
    return False


def _facing_left(relation: Relation) -> Relation:
    turned = {">": "<", ">=": "<="}.get(relation.op)
    return Relation(relation.right, turned, relation.left) if turned else relation


def _variables(relations: Iterable[Relation]) -> set[str]:
    return {name for relation in relations for name in relation.variables}


def _unaveraged(relations: Iterable[Relation]) -> set[str]:
    return {name for relation in relations for side in (relation.left, relation.right) for name in side.unaveraged()}


def _bounds(name: str, fragment: Fragment | None) -> Iterator[Relation]:
    if fragment and fragment.nonnegative:
        yield Relation(Term("var", name=name), ">=", number(0))
    if fragment and fragment.at_most_one:
        yield Relation(Term("var", name=name), "<=", number(1))


def read_latex(
    claim: str,
    given: Any = (),
    integers: Any = (),
    random: Any = (),
    minimize: Any = None,
    maximize: Any = None,
    preamble: Path | str | None = None,
) -> Reading:
    """`preamble` is a file, or the text of one. A whole paper will do: it is read for its macros."""
    expander = Expander()
    if isinstance(preamble, Path):
        expander.load(preamble)
    else:
        expander.open(preamble or "", expander.place)
    while expander.next() not in ("", r"\end{document}"):
        pass
    reader = Reader(expander.expand)
    for kind, names in {"integers": integers, "random": random, "minimize": minimize, "maximize": maximize}.items():
        getattr(reader.declared, kind).update(name for text in listed(names) for name in reader.variables(str(text)))
    reader.formula(expander.expand(claim))
    for hypothesis in listed(given):
        reader.assume(reader.hypotheses(hypothesis) if isinstance(hypothesis, str) else Facts(as_relations(hypothesis)))
    return reader.finish()
