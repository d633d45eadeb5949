"""Hypotheses and declarations that hold from their directive to the end of its section."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from lemmacheck.symbolic.kernel.claims import Relation
from lemmacheck.symbolic.syntax.latex.reading import Reader


def _kinds(reader: Reader) -> dict[str, set[str]]:
    scope, declared = reader.scope, reader.declared
    return {
        "function": scope.functions,
        "real": scope.reals,
        "scalar": scope.scalars,
        "integer": declared.integers,
        "random": declared.random,
    }


@dataclass
class Standing:
    """Those of one section. Each is kept with the number of formulas that came before it."""

    level: int = -1
    outer: Standing | None = None
    kinds: dict[tuple[str, str], int] = field(default_factory=dict)
    given: dict[str, list[tuple[int, Relation, Reader]]] = field(default_factory=lambda: defaultdict(list))

    def enter(self, level: int) -> Standing:
        """The section that a heading of this level starts."""
        return Standing(level, next(section for section in self._sections() if section.level < level))

    def add(self, reader: Reader, position: int) -> None:
        for kind, names in _kinds(reader).items():
            for name in names:
                self.kinds.setdefault((kind, name), position)
        for relation in reader.declared.given:
            for name in relation.variables:
                self.given[name].append((position, relation, reader))

    def declares(self, kind: str, name: str, position: int) -> bool:
        return any(section.kinds.get((kind, name), position + 1) <= position for section in self._sections())

    def apply(self, reader: Reader, position: int) -> None:
        """Add what bears on the formula's variables, directly or through another hypothesis."""
        names = sorted(reader.mentioned)
        seen, taken = set(names), set()
        for name in names:
            for section in self._sections():
                for start, relation, origin in section.given.get(name, ()):
                    if start > position:
                        break
                    if id(relation) not in taken:
                        taken.add(id(relation))
                        reader.declared.given.append(relation)
                        reader.learn(origin, relation.variables)
                        names += sorted(relation.variables - seen)
                        seen |= relation.variables
        for kind, known in _kinds(reader).items():
            known.update(name for name in names if self.declares(kind, name, position))
        # A random name may occur only inside a fragment, which then varies with it.
        inner = {name for fragment in reader.scope.fragments.values() for name in fragment.free}
        reader.declared.random.update(name for name in inner if self.declares("random", name, position))

    def _sections(self) -> Iterator[Standing]:
        section: Standing | None = self
        while section:
            yield section
            section = section.outer
