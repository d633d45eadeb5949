"""Outcomes as JSON rows and as lines of text."""

from collections.abc import Iterator, Mapping
from typing import Any
lazy from decimal import ROUND_CEILING, Context, Decimal

from lemmacheck.symbolic.kernel.claims import Certificate, Claim, Witness
from lemmacheck.symbolic.kernel.terms import Term
from lemmacheck.symbolic.result import Result
from lemmacheck.symbolic.syntax.printing import show
lazy from lemmacheck.symbolic.explain import explain
lazy from lemmacheck.symbolic.numeric import precise

from .outcome import Link, Outcome, Trial

Row = dict[str, Any]


def certificates(outcome: Outcome) -> list[Certificate]:
    """What the kernel accepted about the statement itself. The proved part of one that is open would mislead."""
    if outcome.verdict in ("gap", "unknown"):
        return []
    decided = (link.result.judgement for link in outcome.links if link.verdict not in ("gap", "unknown"))
    own = [judgement.certificate for judgement in decided if judgement]
    return own + [certificate for part in outcome.parts for certificate in certificates(part)]


def witness_fields(witness: Witness) -> Row:
    def plain(point: Mapping[str, Term]) -> dict[str, str]:
        return {name: show(point[name]) for name in sorted(point)}

    if not witness.atoms:
        return plain(witness.values)
    return {
        "params": plain(witness.values),
        "atoms": [*map(plain, witness.atoms)],
        "probs": [*map(show, witness.probs)],
    }


def witness_text(witness: Witness) -> str:
    def plain(point: Mapping[str, Term]) -> str:
        return ", ".join(f"{name} = {show(point[name])}" for name in sorted(point))

    law = [f"{plain(atom)} with probability {show(p)}" for atom, p in zip(witness.atoms, witness.probs, strict=True)]
    terms = [*witness.values.values(), *witness.probs, *(term for atom in witness.atoms for term in atom.values())]
    path = any("t" in term.variables for term in terms)
    return "; ".join(filter(None, [plain(witness.values), *law])) + ", as the integer t grows" * path


def trial_text(trial: Trial) -> str:
    """How many instances a property saw, and how close the bound came."""
    parts = [f"{trial.count} instance{'s' * (trial.count != 1)}"]
    if trial.discarded:
        parts.append(f"{trial.discarded} more outside the hypotheses")
    if trial.ratio is not None:
        parts.append(f"largest ratio of value to bound {trial.ratio:.4g}")
    elif trial.slack is not None:
        parts.append(f"smallest slack {trial.slack:.3g}")
    return ", ".join(parts)


def claim_fields(claim: Claim) -> Row:
    return {
        "reading": show(claim.goal),
        "given": [*map(show, claim.given)],
        "integers": sorted(claim.integers),
        "random": sorted(claim.random),
        "minimize": claim.minimize,
        "maximize": claim.maximize,
    }


def result_fields(result: Result, verdict: str) -> Row:
    witness = result.judgement and result.judgement.certificate.witness
    role = "point" if result.verdict == "proved" else "witness" if verdict == result.verdict else "failing_point"
    form = result.closed_form or result.constant
    return {
        role: witness_fields(witness) if witness and not result.claim.constant else None,
        "sides": result.sides,
        "value": result.value or (_decimal(result.constant) if result.constant else None),
        "enclosure": result.enclosure,
        "closed_form": form and show(form),
        "open_goal": result.open_goal,
        "slack": result.slack if result.slack is not None and abs(result.slack) < float("inf") else None,
        "mends": [show(mend.claim) for mend in result.mends],
        "warnings": result.warnings,
    }


def _decimal(constant: Term) -> str:
    """A rate's constant, rounded up so that the bound still holds with it."""
    parts = constant.args if constant.op == "div" else (constant,)
    if all(part.op == "num" for part in parts):
        value = parts[0].value / (parts[1].value if parts[1:] else 1)
        return f"{Context(20, ROUND_CEILING).divide(value.numerator, value.denominator):f}"
    return f"{Context(20, ROUND_CEILING).plus(Decimal(str(precise(constant)))).next_plus(Context(15)):f}"


def present(row: Row) -> Row:
    """Without the fields that do not apply. The witness of a claim with no variables is `{}`, and stays."""
    return {key: value for key, value in row.items() if value not in (None, "", (), [])}


def rows(outcome: Outcome) -> list[Row]:
    """One row for a statement. A chain has one for each link first."""
    statement = outcome.statement
    links = [
        {
            "id": f"{outcome.id}#{index + 1}",
            "verdict": link.verdict,
            "seconds": round(link.result.seconds, 4),
            **claim_fields(statement.claims[index]),
            **result_fields(link.result, link.verdict),
            "assumes": link.assumes,
            "cause": link.cause,
            "place": _place(outcome, index),
        }
        for index, link in enumerate(outcome.links)
    ]
    pieces = links or [rows(part)[-1] for part in outcome.parts]
    deciding = next((row for row in pieces if row["verdict"] == outcome.verdict), {})
    whole = {
        **(links[0] if len(links) == 1 else {}),
        "id": outcome.id,
        "verdict": outcome.verdict,
        "seconds": round(outcome.seconds, 4),
        "witness": deciding.get("witness"),
        "assumes": outcome.assumes,
        "cause": outcome.cause,
        "place": statement.place,
        "fragments": dict(statement.fragments) or None,
        "source": statement.source,
        "erratum": statement.erratum,
        "repair": (repair := outcome.paper.repair_of(statement)) and repair.id,
        "properties": [*map(_trial_fields, outcome.trials)],
    }
    if outcome.derivation and outcome.derivation.constant and not whole.get("value"):
        whole["closed_form"] = show(outcome.derivation.constant)
        whole["value"], whole["at"] = outcome.derivation.value, witness_fields(Witness(outcome.derivation.at)) or None
    return [present(row) for row in (*(links if len(links) > 1 else ()), whole)]


def _trial_fields(trial: Trial) -> Row:
    kept = {name: getattr(trial, name) for name in ("discarded", "ratio", "slack", "failure", "instance")}
    return present({"name": trial.name, "instances": trial.count, **kept})


def _place(outcome: Outcome, index: int) -> str:
    return outcome.statement.places[index] if outcome.statement.places else outcome.statement.place


def lines(outcome: Outcome, steps: bool = False, named: bool = True) -> list[str]:
    """For a person, or for an editor that reads `file:line: verdict`."""
    statement, text = outcome.statement, []

    def heading(place: str, verdict: str, id: str, formula: str = "") -> str:
        return ": ".join(filter(None, [place, verdict, id * named, formula]))

    for index, link in enumerate(outcome.links):
        id = f"{outcome.id}#{index + 1}" if len(outcome.links) > 1 else outcome.id
        text.append(heading(_place(outcome, index), link.verdict, id, show(statement.claims[index])))
        doubted = bool(statement.doubts and statement.doubts[index])
        text += ["  " + line for line in _link_lines(link, doubted, steps)]
    if len(outcome.links) != 1:
        text.append(heading(statement.place, outcome.verdict, outcome.id, "the whole chain" * bool(outcome.links)))
    text += ["  " + line for line in _statement_lines(outcome)]
    return [printable(line) for line in text]


def printable(line: str) -> str:
    """A user's text must not steer the terminal."""
    return line if line.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def _link_lines(link: Link, doubted: bool, steps: bool) -> Iterator[str]:
    result = link.result
    certificate = result.judgement and result.judgement.certificate
    if doubted and link.verdict in ("refuted", "undefined"):
        yield "the step does not follow from the stated hypotheses; these values may be impossible for its quantities"
    if link.cause:
        yield link.cause
    if certificate and certificate.witness and result.verdict != "proved":
        label = "witness" if link.verdict == result.verdict else "fails at"
        yield f"{label}: {witness_text(certificate.witness) or 'the claim has no variables'}"
    elif certificate and certificate.witness and not result.claim.constant and result.claim.given and steps:
        yield f"the hypotheses hold at {witness_text(certificate.witness)}"
    if link.verdict == "vacuous" and not link.cause:
        yield "the hypotheses contradict each other"
    if result.sides:
        yield f"there the left side is {result.sides[0]} and the right side is {result.sides[1]}"
    if result.constant:
        yield f"holds with the constant {show(result.constant)}"
    if best := [*([show(result.closed_form)] if result.closed_form else []), *filter(None, [result.value])]:
        yield f"{result.claim.constant or 'constant'} = {' = '.join(dict.fromkeys(best))}"
    if result.enclosure:
        yield f"certified to lie in [{', '.join(result.enclosure)}]"
    if result.slack is not None:
        yield f"smallest slack seen: {result.slack:.3g}"
    yield from (f"assumes: {item}" for item in link.assumes)
    yield from (f"this is proved instead: {show(mend.claim)}" for mend in result.mends)
    yield from (f"warning: {warning}" for warning in result.warnings)
    if steps and certificate:
        for depth, parts in explain(certificate):
            yield "  " * depth + "".join(part if isinstance(part, str) else show(part) for part in parts)


def _statement_lines(outcome: Outcome) -> Iterator[str]:
    statement = outcome.statement
    if not outcome.links:
        yield from filter(None, [outcome.cause])
        yield from (f"assumes: {item}" for item in outcome.assumes)
    if statement.probability:
        yield f"stated with probability at least {show(statement.probability)}"
    meanings = (f"{name} stands for {latex}" for name, latex in statement.fragments.items())
    yield from (meaning for meaning in meanings if not any(meaning in item for item in outcome.assumes))
    for trial in outcome.trials:
        if not trial.failure or trial.failure_text not in outcome.cause:
            yield trial.failure_text if trial.failure else f"property {trial.name}: {trial_text(trial)}"
    if statement.source:
        yield f"source: {statement.source}"
    if statement.erratum == outcome.verdict:
        repair = outcome.paper.repair_of(statement)
        yield "a recorded erratum" + (f", repaired by {repair.id}" if repair else "")
    elif statement.erratum:
        yield f"recorded as an erratum with the verdict {statement.erratum}, but not found so"
