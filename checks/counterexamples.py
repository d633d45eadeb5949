"""Checks a counterexample: the learner really has the exact values, and they break the statement."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lemmacheck.spec import Statement
from lemmacheck.spec.evidence import Counterexample
from lemmacheck.symbolic.kernel.claims import Relation, Witness
from lemmacheck.symbolic.kernel.terms import Rejected, Term, number, var
from lemmacheck.symbolic.numeric import precise
from lemmacheck.symbolic.syntax.fields import as_term

from .instances import refute_at
from .outcome import Trial


def run_counterexample(statement: Statement, case: Counterexample) -> Trial:
    """With `via`, only the learner's values are checked here. `failure` says why the counterexample is not one."""
    trial = Trial(case.run.__name__, count=len(case.at), instance=case.instance)
    if mismatch := _mismatch(statement, case):
        return replace(trial, failure=mismatch)
    if case.via:
        return trial
    reasons = []
    for link, claim in enumerate(statement.claims):
        if statement.probability is not None:
            claim = claim.assuming(Relation(var("chance"), ">", number(1) - statement.probability))
        try:
            if missing := claim.variables.difference(case.exact):
                raise Rejected(f"there is no exact value for {', '.join(sorted(missing))}")
            witness = Witness({name: case.exact[name] for name in sorted(claim.variables)})
            return replace(trial, link=link, refutation=refute_at(claim, witness))
        except Rejected as error:
            reasons.append(str(error))
    return replace(trial, failure=f"the kernel does not accept the exact values: {'; '.join(dict.fromkeys(reasons))}")


def _mismatch(statement: Statement, case: Counterexample) -> str:
    for point in case.at:
        measured = case.run(**point)
        shared = sorted(case.exact.keys() & measured.keys())
        if not shared:
            return "the run measures none of the exact values"
        if case.via and statement.probability and not _likely(statement.probability, case, point, measured):
            return f"the run must give a chance above what the statement allows, at {point}"
        for name in shared:
            if free := case.exact[name].variables.difference(point):
                return f"`at` gives no value for {', '.join(sorted(free))}"
            exact = float(precise(case.exact[name], _terms(point)))
            if not math.isclose(measured[name], exact, rel_tol=1e-7, abs_tol=0 if exact else 1e-12):
                return f"the run gives {name} = {measured[name]:.10g}, not {exact:.10g}" + f", at {point}" * bool(point)
    return ""


def _terms(point: Mapping[str, Any]) -> dict[str, Term]:
    return {name: as_term(value) for name, value in point.items()}


def _likely(probability: Term, case: Counterexample, point: Mapping[str, Any], measured: Mapping[str, float]) -> bool:
    """Whether the outcome is more probable than the statement allows a failure to be."""
    values = _terms({**measured, **point})
    allowed = (number(1) - probability).substitute(case.exact)
    return "chance" in measured and allowed.variables <= values.keys() and measured["chance"] > precise(allowed, values)
