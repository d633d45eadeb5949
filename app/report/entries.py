"""The outcomes of one paper, arranged for reading."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import PurePath

from lemmacheck.checks.outcome import FALLEN, Outcome
from lemmacheck.spec import Paper
from lemmacheck.spec.statement import Section

from . import content
from .document import Block, Inline, Paragraph, Reference, listing, prose, slugs

RESULT = re.compile(
    r"(theorem|thm|proposition|prop|corollary|cor|lemma|lem)(?![a-z])(\W?[a-z]?[\d.]+$)?", re.IGNORECASE
)


@dataclass
class Entry:
    """One statement of a report."""

    outcome: Outcome
    slug: str
    blocks: list[Block] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)  # ids, of those that are in the report
    used_by: list[str] = field(default_factory=list)
    repair: Entry | None = None

    @property
    def id(self) -> str:
        return self.outcome.id

    @property
    def verdict(self) -> str:
        return self.outcome.verdict

    @property
    def title(self) -> list[Inline]:
        return prose(self.outcome.statement.title)

    @property
    def fallen(self) -> bool:
        return self.verdict in FALLEN

    @cached_property
    def gist(self) -> list[Inline]:
        return content.gist(self.outcome.statement)

    @property
    def why(self) -> list[Inline]:
        return content.why(self.outcome)

    @property
    def meaning(self) -> str:
        return content.meaning(self.outcome)


class Report:
    def __init__(self, paper: Paper, slug: str, outcomes: Sequence[Outcome]) -> None:
        self.paper, self.slug = paper, slug
        self.title = paper.title if paper.title != paper.name else PurePath(paper.name).name
        by_id = {outcome.id: outcome for outcome in outcomes}
        self.entries = {id: Entry(by_id[id], name) for id, name in zip(by_id, slugs(by_id), strict=True)}
        repairs: defaultdict[str, list[str]] = defaultdict(list)
        for entry in self:
            entry.steps = [id for id in paper.needs(entry.outcome.statement) if id in by_id]
            for id in entry.steps:
                self.entries[id].used_by.append(entry.id)
            if repair := paper.repair_of(entry.outcome.statement):
                entry.repair = self.entries.get(repair.id)
                repairs[repair.id].append(entry.id)
        for entry in self:
            if entry.id in repairs:
                entry.blocks.append(Paragraph(["It repairs ", *listing(map(Reference, repairs[entry.id])), "."]))
            entry.blocks += content.blocks(entry.outcome, by_id, plots=f"{slug}/plots/{entry.slug}")

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries.values())

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(entry.verdict for entry in self)
        return {verdict: counts[verdict] for verdict in content.MEANINGS if counts[verdict]}

    @property
    def scope(self) -> str:
        checked, total = len(self.entries), len(self.paper.statements)
        return f"{checked}{f' of {total}' * (checked < total)} statement{'s' * (total != 1)}"

    @property
    def errata(self) -> list[Entry]:
        """The statements that do not stand, whether or not the spec expects it. Theorems come before steps."""
        return sorted((entry for entry in self if entry.fallen), key=_prominence)

    @property
    def undecided(self) -> list[Entry]:
        return [entry for entry in self if entry.verdict in ("unknown", "unchecked")]

    @cached_property
    def sections(self) -> list[tuple[Section, list[Entry]]]:
        groups = groupby(self, lambda entry: entry.outcome.statement.section)
        return [(section or Section("Statements"), list(entries)) for section, entries in groups]


def _prominence(entry: Entry) -> int:
    """`theorem-3.1`, then `thm:main` or `lemma-2-tails`, then the rest."""
    result = RESULT.match(entry.id)
    return 2 if not result else 0 if result[2] else 1


def arrange(outcomes: Sequence[Outcome]) -> list[Report]:
    papers: defaultdict[Paper, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        papers[outcome.paper].append(outcome)
    names = slugs((PurePath(paper.name).name for paper in papers), taken=["index"])
    return [Report(paper, name, papers[paper]) for paper, name in zip(papers, names, strict=True)]
