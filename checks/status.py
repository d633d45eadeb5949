"""Computes a statement's verdict from the kernel's answers, its evidence and the verdicts of its steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from lemmacheck.spec import Derivation, Paper, Plot, Statement
from lemmacheck.symbolic.deduce import Assumed, Deduction, Premise, assumed_by
from lemmacheck.symbolic.kernel.claims import ABSURD, Claim
from lemmacheck.symbolic.result import Result

from .outcome import FALLEN, STANDING, Link, Outcome, Trial, worst
from .workers import Failed, Finished

TOOTHLESS = 1e-3  # a property whose value stays below this share of its bound tests nothing
Outcomes = Mapping[str, Outcome]


@dataclass
class Findings:
    """The answers of a statement's tasks, by index."""

    deductions: dict[int, Deduction] = field(default_factory=dict)
    properties: dict[int, Trial] = field(default_factory=dict)
    counterexamples: dict[int, Trial] = field(default_factory=dict)
    derivation: Derivation | None = None
    plots: dict[int, Plot] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    seconds: float = 0.0

    def record(self, statement: Statement, finished: Finished) -> None:
        (_, kind, number), answer, seconds = finished
        self.seconds += seconds
        cause = answer.cause if isinstance(answer, Failed) else ""
        if kind == "link":
            failed = Result(statement.claims[number], seconds=seconds, open_goal=cause)
            self.deductions[number] = Deduction(failed) if cause else answer
        elif kind == "property":
            self.properties[number] = Trial(statement.properties[number].name, failure=cause) if cause else answer
        elif kind == "counterexample":
            name = statement.counterexamples[number].run.__name__
            self.counterexamples[number] = Trial(name, failure=cause) if cause else answer
        elif cause:
            self.errors.append(f"its {kind} could not be made: {cause}")
        elif kind == "derivation":
            self.derivation = answer
        else:
            self.plots[number] = answer


def premises(paper: Paper, statement: Statement, outcomes: Outcomes) -> list[Premise]:
    """What a deduction may use. A step that is not proved is assumed, so that the rest is still checked."""
    found = []
    for used in statement.uses:
        source, indices = paper.links(used.id)
        claims, links = tuple(source.claims[i] for i in indices), [outcomes[source.id].links[i] for i in indices]
        if links and all(link.result.verdict == "proved" for link in links):
            proofs = tuple(link.result for link in links)
            found.append(Premise(used.id, claims, used.substitution, proofs, outcomes[source.id].assumed))
        elif goals := tuple(claim.goal for claim in claims if claim.kind in ("scalar", "moment")):
            found.append(
                Premise(used.id, claims, used.substitution, (), (Assumed(used.id, goals, source.probability),))
            )
    return found


def speaks_for_itself(paper: Paper, statement: Statement) -> bool:
    """Whether its variables are free. If its proof assumes something of them, they name particular quantities."""
    seen, queue = {statement.id}, [statement]
    for step in queue:
        if step.kind != "claim":
            return False
        for source in (paper.links(used.id)[0] for used in step.uses):
            if source.id not in seen:
                seen.add(source.id)
                queue.append(source)
    return True


def conclude(paper: Paper, statement: Statement, findings: Findings, outcomes: Outcomes) -> Outcome:
    return replace(
        (_of_group if statement.kind == "group" else _of_statement)(paper, statement, findings, outcomes),
        derivation=statement.derivation if isinstance(statement.derivation, Derivation) else findings.derivation,
        plots=tuple(plot for _, plot in sorted(findings.plots.items())),
    )


def _of_group(paper: Paper, statement: Statement, findings: Findings, outcomes: Outcomes) -> Outcome:
    parts = tuple(_referred(paper, reference, outcomes) for reference in statement.rests_on)
    verdict = worst([*(part.verdict for part in parts), *["unknown"] * len(findings.errors)])
    if verdict == "cited" and any(part.stands for part in parts):
        verdict = worst(["conditional", *(part.verdict for part in parts if part.stands)])
    counted = [part for part in parts if part.verdict == verdict or verdict in STANDING]
    assumes = [item for part in counted for item in (*part.assumes, *[part.id] * (part.verdict == "cited" != verdict))]
    causes = [f"its part {part.id} is {_a(verdict)}" for part in counted if verdict not in STANDING] + findings.errors
    return Outcome(
        paper,
        statement,
        verdict,
        findings.seconds,
        (),
        (*dict.fromkeys(assumes),),
        cause="; ".join(causes),
        parts=parts,
    )


def _a(verdict: str) -> str:
    return "a gap" if verdict == "gap" else verdict


def _referred(paper: Paper, reference: str, outcomes: Outcomes) -> Outcome:
    source, indices = paper.links(reference)
    return outcomes[source.id] if reference == source.id else outcomes[source.id].of_link(indices[0])


def _of_statement(paper: Paper, statement: Statement, findings: Findings, outcomes: Outcomes) -> Outcome:
    trials = tuple(trial for _, trial in sorted(findings.properties.items()))
    steps = _steps(paper, statement, outcomes)
    assumes = tuple(dict.fromkeys(id for _, _, ids in steps for id in ids))
    free = speaks_for_itself(paper, statement)
    refutations, doubts = _refutations(statement, findings, outcomes, free)
    broken = [f"it rests on {id}, which is {_a(v)}" for id, v, _ in steps if v in FALLEN]
    doubts += [f"it rests on {id}, which is {v}" for id, v, _ in steps if v in ("unknown", "unchecked")]

    def settle(index: int, verdict: str, cause: str, result: Result) -> Link:
        if verdict in ("refuted", "undefined"):
            return Link(verdict, result, statement.doubts[index] if statement.doubts else (), cause)
        if index in refutations:
            return refutations[index]
        if broken:
            rest = result if result.verdict == "proved" else Result(result.claim, seconds=result.seconds)
            return Link("gap", rest, assumes, "; ".join(broken))
        if doubts and verdict not in FALLEN:
            return Link("unknown", result, assumes, "; ".join(filter(None, [cause * (verdict == "unknown"), *doubts])))
        if refutations and verdict == "tested":
            return Link("unknown", result, assumes, "testing stopped at the link that failed")
        return Link("conditional" if verdict == "proved" and assumes else verdict, result, assumes, cause)

    links = []
    for index in range(max(len(statement.claims), 1)):
        if statement.kind == "claim":
            deduction = findings.deductions[index]
            links.append(settle(index, *_of_deduction(deduction, free), deduction.result))
        else:
            blank = Result(statement.claims[index] if statement.claims else Claim(ABSURD))
            links.append(settle(index, *_of_evidence(statement, trials), blank))
    verdict = worst(link.verdict for link in links)
    deciding = [link for link in links if link.verdict == verdict]
    return Outcome(
        paper,
        statement,
        verdict,
        findings.seconds,
        tuple(links[: len(statement.claims)]),
        assumes=tuple(dict.fromkeys(item for link in deciding for item in link.assumes)),
        assumed=assumed_by(premises(paper, statement, outcomes)),
        trials=trials,
        cause="; ".join(dict.fromkeys(link.cause for link in deciding if link.cause)),
    )


def _steps(paper: Paper, statement: Statement, outcomes: Outcomes) -> list[tuple[str, str, tuple[str, ...]]]:
    """For each step of its proof: the id, the verdict, and the assumptions that it brings."""
    steps = []
    for reference in dict.fromkeys((*(used.id for used in statement.uses), *statement.rests_on)):
        source, part = paper.links(reference)[0], _referred(paper, reference, outcomes)
        inherited = () if part.verdict in ("refuted", "undefined") else part.assumes
        steps.append((reference, part.verdict, (*inherited, *[source.id] * (part.verdict in ("cited", "tested")))))
    return steps


def _refutations(
    statement: Statement, findings: Findings, outcomes: Outcomes, free: bool
) -> tuple[dict[int, Link], list[str]]:
    """The links that evidence refutes, and what else went wrong with the evidence."""
    refutations: dict[int, Link] = {}
    doubts = sorted(findings.errors)
    for index, trial in sorted(findings.counterexamples.items()):
        via = statement.counterexamples[index].via
        result = trial.refutation
        if via and not trial.failure:
            result = next((link.result for link in outcomes[via].links if link.result.verdict == "refuted"), None)
        if result:
            ran = f"the exact values are the learner's, as checked by running {trial.name}"
            reading = [f"on these instances the statement implies {via}"] if via else []
            refutations.setdefault(trial.link, Link("refuted", result, (ran, *reading), trial.instance))
        else:
            doubts.append(
                f"the counterexample {trial.name} is not confirmed: {trial.failure or f'{via} is not refuted'}"
            )
    for _, trial in sorted(findings.properties.items()):
        result, cause = trial.refutation, trial.failure_text
        if result and (not free or result.claim == statement.claims[trial.link]):
            measured = f"the values are those that {trial.name} measured, in floating point"
            refutations.setdefault(trial.link, Link(result.verdict, result, (measured,), cause))
        elif trial.failure:
            doubts.append(cause)
    return refutations, doubts


def _of_deduction(deduction: Deduction, free: bool) -> tuple[str, str]:
    result = deduction.result
    if result.verdict == "unknown":
        return "unknown", "; ".join(filter(None, [deduction.step, f"not decided: {result.open_goal}"]))
    if result.verdict == "vacuous":
        return "vacuous", "" if free else "its hypotheses and assumptions contradict each other"
    if deduction.step:
        return "gap", f"{deduction.step}, which does not follow"
    if result.verdict != "proved" and not free:
        return "gap", "it does not follow from what it uses"
    return result.verdict, ""


def _of_evidence(statement: Statement, trials: Sequence[Trial]) -> tuple[str, str]:
    if statement.kind in ("cited", "unchecked"):
        return statement.kind, statement.reason
    if not trials:
        return "unknown", "it is not deduced, and it carries no property"
    if all(trial.ratio is not None and trial.ratio < TOOTHLESS for trial in trials):
        closest = max(trial.ratio or 0 for trial in trials)
        return "unchecked", f"its property could hardly fail: the largest ratio of value to bound was {closest:.3g}"
    return "tested", ""
