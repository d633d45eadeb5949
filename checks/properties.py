"""Runs a property against a statement, with Hypothesis."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import hypothesis
from hypothesis.errors import HypothesisException, Unsatisfiable
from hypothesis.internal.conjecture import providers

from lemmacheck.spec import Statement
from lemmacheck.spec.evidence import Property

from .instances import Broken, Closeness, compare
from .outcome import Trial
from .workers import describe_error

_SETTINGS = hypothesis.settings(
    database=None,
    deadline=None,
    derandomize=False,
    phases=[phase for phase in hypothesis.Phase if phase.name not in ("reuse", "explain")],
    print_blob=False,
    report_multiple_bugs=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


def run_property(statement: Statement, property: Property, seed: int = 0) -> Trial:
    """Runs in this process. The trial passed if its `failure` is empty."""
    seen: list[list[Closeness]] = []  # for each instance before the first failure
    failed: list[Any] = []

    def test(instance: Any) -> None:
        try:
            measured = property.measure(instance)
            samples = measured if isinstance(measured, list | tuple | Iterator) else [measured]
            found = [close for sample in samples if (close := compare(statement, sample, property.tolerance))]
        except HypothesisException:
            raise
        except Exception:
            failed[:] = [instance]
            raise
        if not failed:
            seen.append(found)
        if not found:
            hypothesis.reject()
        hypothesis.target(max(close.score for close in found))

    search = hypothesis.given(property.instances)(test)
    for instance in property.pinned:
        search = hypothesis.example(instance)(search)
    search = hypothesis.seed(seed)(hypothesis.settings(_SETTINGS, max_examples=property.examples)(search))
    trial = Trial(property.name)
    # Hypothesis draws on the literals of whichever modules are loaded, so a seed would not fix the instances.
    providers.CONSTANTS_CACHE.cache.clear()
    with patch.object(providers, "_get_local_constants", providers.Constants):
        try:
            search()
        except Unsatisfiable:
            pass
        except Broken as error:
            trial = Trial(property.name, failure=str(error), link=error.link, refutation=error.refutation)
        except MemoryError:
            raise
        except Exception as error:
            trial = Trial(property.name, failure=describe_error(error))
    count = sum(map(bool, seen))
    ratio = max((close.ratio for found in seen for close in found), default=-math.inf)
    slack = min((close.slack for found in seen for close in found), default=math.inf)
    return replace(
        trial,
        count=count,
        discarded=len(seen) - count,
        ratio=ratio if math.isfinite(ratio) else None,
        slack=slack if math.isfinite(slack) else None,
        failure=trial.failure or ("" if count else "no generated instance met the hypotheses"),
        instance=" ".join(repr(failed[0]).split())[:2000] if failed else "",
    )
