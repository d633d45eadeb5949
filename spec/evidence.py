"""Evidence from running code: properties that test a statement, and instances that break it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lemmacheck.symbolic.kernel.terms import Term

if TYPE_CHECKING:
    from lemmacheck.symbolic.numeric import Law


@dataclass(frozen=True)
class Sample:
    """The values of a statement's variables on one instance. Arrays broadcast, and every entry must pass."""

    values: Mapping[str, Any]
    law: Law | None = None


@dataclass(frozen=True)
class Enumeration:
    """Every outcome of an experiment, for a statement with a `probability`: entry i has probability `probs[i]`."""

    values: Mapping[str, Any]
    probs: Any
    law: Law | None = None


@dataclass(frozen=True)
class Simulation:
    """Independent runs of an experiment, for a statement with a `probability`: entry i comes from run i."""

    values: Mapping[str, Any]
    law: Law | None = None


@dataclass(frozen=True)
class Property:
    """`measure` takes an instance from the Hypothesis strategy `instances` and gives the statement's values on it."""

    measure: Callable[[Any], Any]
    instances: Any
    examples: int
    pinned: tuple[Any, ...]  # instances that are always tried
    tolerance: float

    @property
    def name(self) -> str:
        return self.measure.__name__


@dataclass(frozen=True)
class Counterexample:
    """Exact values that break a statement, and `run`, which measures them on the real learner at each point of `at`."""

    instance: str
    exact: Mapping[str, Term]
    run: Callable[..., Mapping[str, float]]
    at: tuple[Mapping[str, Any], ...]
    via: str | None  # a claim whose refutation stands in for the kernel's check of `exact`
