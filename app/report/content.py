"""What a report says about one statement."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath

from lemmacheck.checks.describe import trial_text
from lemmacheck.checks.outcome import Link, Outcome, Trial
from lemmacheck.spec import Derivation, Statement
from lemmacheck.symbolic.deduce import explicit
from lemmacheck.symbolic.explain import Part, explain
from lemmacheck.symbolic.kernel.claims import Claim, Relation, Witness
from lemmacheck.symbolic.kernel.terms import Term, var
from lemmacheck.symbolic.result import Result
from lemmacheck.symbolic.syntax.plain import show

from .document import (
    Block,
    Code,
    Equation,
    Figure,
    Heading,
    Inline,
    Item,
    Items,
    Paragraph,
    Proof,
    Reference,
    Varying,
    Verdict,
    chain,
    formula,
    from_latex,
    listing,
    paragraphs,
    prose,
    sentence,
)

# In the order in which a report lists them.
MEANINGS = {
    "refuted": "The kernel confirmed a counterexample.",
    "undefined": "A side is undefined at a point that meets the hypotheses.",
    "vacuous": "The hypotheses contradict each other.",
    "gap": "A step of its proof fails. It may still be true.",
    "unknown": "Neither proved nor refuted.",
    "proved": "The kernel replayed a proof that assumes nothing.",
    "conditional": "The kernel replayed a proof from the listed assumptions.",
    "tested": "It held on every generated instance. It is not proved.",
    "cited": "Taken from a named source.",
    "unchecked": "Out of reach, for the stated reason.",
}
LONGEST_IN_PROOF = 600  # characters; nobody follows a longer formula
RESTS_ON = re.compile(r"it rests on (.+?), which is (a gap|\w+)(?:; |$)")
DOUBTED = "The step does not follow from the stated hypotheses. The values may be impossible for its quantities."


def meaning(outcome: Outcome) -> str:
    doubts = zip(outcome.links, outcome.statement.doubts, strict=False)
    doubted = [bool(doubt) for link, doubt in doubts if link.verdict == outcome.verdict]
    in_doubt = outcome.verdict in ("refuted", "undefined") and doubted and all(doubted)
    return DOUBTED if in_doubt else MEANINGS[outcome.verdict]


def gist(statement: Statement) -> list[Inline]:
    """Its title, or else its formula with its hypotheses."""
    if statement.title or not statement.claims:
        return prose(statement.title or _opening(statement.note))
    text: list[Inline] = []
    for links in _alike(statement.claims):
        text += [*listing(map(chain, _chains(link.goal for link in links))), ". ", *_conditions(links)]
    return text


def why(outcome: Outcome) -> list[Inline]:
    """In a sentence, why it does not stand."""
    statement = outcome.statement
    if outcome.verdict in ("gap", "unknown") or statement.reason or outcome.parts:
        return _cause(outcome.cause if len(outcome.cause) < 400 else f"{outcome.cause[:300]}…")
    if meaning(outcome) == DOUBTED:
        return [DOUBTED]
    return prose(_opening(statement.note)) if statement.title or statement.claims else []


def _opening(note: str) -> str:
    return re.split(r"(?<=[.?!])(?<!\b[a-z]\.[a-z]\.)\s+(?=[A-Z`])", note.strip(), maxsplit=1)[0]


def blocks(outcome: Outcome, outcomes: Mapping[str, Outcome], plots: str) -> list[Block]:
    """`outcomes` are those of the same paper, by id. The paths of its plots start with `plots`."""
    statement = outcome.statement
    sections: dict[str, Sequence[Block]] = {
        "Parts": [*_parts(outcome, outcomes)],
        "Witness": [block for index, link in enumerate(outcome.links) for block in _witness(outcome, index, link)],
        "Repair": [*_repair(outcome, outcomes)],
        "Assumptions": [*_assumptions(outcome, outcomes)],
        "Steps that it uses": [] if outcome.parts else [*_steps(outcome, outcomes)],
        "Derivation": [*_derivation(outcome.derivation)],
        "Constant": [*_derived_constant(outcome.derivation), *(b for link in outcome.links for b in _constant(link))],
        "Proof": [*_proofs(outcome, outcomes)],
        "Tests": [Varying([Items([*map(_trial, outcome.trials)])])] if outcome.trials else [],
        "Plots": [Figure(f"{plots}.{number}.svg", plot) for number, plot in enumerate(outcome.plots, 1)],
    }
    found = [*_stated(statement), *_notation(statement), *paragraphs(statement.note), *_findings(outcome)]
    for title, body in sections.items():
        found += [Heading(title), *body] if body else []
        found += _mends(outcome) if title == "Repair" else []
    return found


def _stated(statement: Statement) -> Iterator[Block]:
    """Its formula and its hypotheses."""
    for links in _alike(statement.claims):
        yield from _claim(links)
    if statement.probability:
        yield Paragraph(["Stated with probability at least ", formula(statement.probability), "."])


def _claim(links: Sequence[Claim]) -> Iterator[Block]:
    """Links that have the same hypotheses."""
    yield from map(Equation, map(chain, _chains(link.goal for link in links)))
    if conditions := _conditions(links):
        yield Paragraph(conditions)


def _alike(links: Sequence[Claim]) -> list[Sequence[Claim]]:
    """The links together if they have the same hypotheses, or else one by one."""
    return [links] if len({link.with_goal(links[0].goal) for link in links}) == 1 else [[link] for link in links]


def _chains(relations: Iterable[Relation]) -> list[list[Relation]]:
    """`0 < p` and `p < 1` are shown as `0 < p < 1`."""
    chains: list[list[Relation]] = []
    for link in relations:
        last = chains[-1][-1] if chains else None
        if not (last and last.right == link.left and link.left.variables and {last.op[0], link.op[0]} != {"<", ">"}):
            chains.append([])
        chains[-1].append(link)
    return chains


def _conditions(links: Sequence[Claim]) -> list[Inline]:
    claim, shown = links[0], frozenset().union(*(link.variables for link in links))
    text: list[Inline] = ["Given ", *listing(map(chain, _chains(claim.given))), ". "] if claim.given else []
    for declared, one, many in ((claim.integers, "an integer", "integers"), (claim.random, "random", "random")):
        if names := declared & shown:
            text += [*listing(formula(var(name)) for name in sorted(names))]
            text += [f" are {many}. " if len(names) > 1 else f" is {one}. "]
    if claim.constant:
        text += [f"Sought: the {'least' if claim.minimize else 'greatest'} ", formula(var(claim.constant)), "."]
    return text


def _notation(statement: Statement) -> Iterator[Block]:
    if names := statement.fragments.items():
        yield Items([Item([formula(var(name)), " stands for ", from_latex(tex, tex), "."]) for name, tex in names])


def _findings(outcome: Outcome) -> Iterator[Block]:
    statement = outcome.statement
    if len({link.verdict for link in outcome.links}) > 1:
        links = zip(outcome.links, statement.claims, strict=True)
        yield Items([Item([Verdict(link.verdict), " ", formula(claim.goal)]) for link, claim in links], numbered=True)
    if statement.erratum not in (None, outcome.verdict):
        yield Paragraph([f"It is recorded as an erratum with the verdict {statement.erratum}, but was not found so."])
    place = PurePath(statement.place).name  # a report is shared, so it names no folder
    if statement.source:
        yield Paragraph(["Source: ", *prose(statement.source.replace(statement.place, place))])
    if outcome.cause and outcome.verdict not in ("refuted", "undefined"):
        reason = Paragraph(_cause(outcome.cause))
        yield Varying([reason]) if outcome.trials and outcome.verdict in ("unknown", "unchecked") else reason
    for result in (link.result for link in outcome.links):
        if result.verdict == "unknown" and result.slack is not None:
            yield Paragraph([f"The smallest slack seen was {result.slack:.3g}."])
        yield from (Varying([Paragraph([f"Warning: {sentence(warning)}"])]) for warning in result.warnings)
    if place:
        yield Paragraph(["Stated at ", Code(place), "."])


def _cause(cause: str) -> list[Inline]:
    """With a reference for each statement that it rests on."""
    if causes := RESTS_ON.findall(cause):
        others = RESTS_ON.sub("", cause).strip("; ")
        steps = listing([Reference(id), f" ({verdict.removeprefix('a ')})"] for id, verdict in causes)
        return [*([*_cause(others), " "] if others else []), "It rests on ", *steps, "."]
    text = prose(sentence(cause))
    return text if cause[:1].isupper() else ["Reason: ", *text]


def _witness(outcome: Outcome, index: int, link: Link) -> Iterator[Block]:
    result = link.result
    witness = result.judgement and result.judgement.certificate.witness
    if not witness or result.verdict not in ("refuted", "undefined") or link.verdict == "unknown":
        return
    statement = outcome.statement
    found: list[Block] = []
    trial = next((trial for trial in outcome.trials if trial.refutation is result), None)
    if link.cause and link.verdict != "gap" and not trial:
        found += paragraphs(sentence(link.cause))
    if case := next((case for case in statement.counterexamples if case.via and case.instance == link.cause), None):
        found.append(Paragraph(["There ", *listing(_assignments(case.exact)), "."]))
        found.append(Paragraph(["So the statement implies ", Reference(str(case.via)), ", which fails:"]))
        found.append(Equation(formula(result.claim.goal)))
    elif link.verdict == "gap" or result.claim.goal != statement.claims[index].goal or len(outcome.links) > 1:
        found += [Paragraph(["The step that fails:"]), Equation(formula(result.claim.goal))]
    found += _values(witness)
    if statement.probability and "chance" in witness.values:
        found.append(
            Paragraph([*prose("`chance`"), " is the probability of this outcome, and is more than is allowed."])
        )
    if result.sides:
        found.append(Paragraph(["There the left side is {} and the right side is {}.".format(*result.sides)]))
    if link.verdict != "gap" and link.assumes:
        found.append(Paragraph([f"This assumes: {sentence('; '.join(link.assumes))}"]))
    yield from [Varying(found)] if trial else found


def _values(witness: Witness) -> Iterator[Block]:
    items = [Item(listing(_assignments(witness.values)))] if witness.values else []
    for atom, chance in zip(witness.atoms, witness.probs, strict=True):
        items.append(Item([*listing(_assignments(atom)), " with probability ", formula(chance)]))
    points = (witness.values, *witness.atoms)
    if any(term.variables for term in (*witness.probs, *(term for point in points for term in point.values()))):
        yield Paragraph(["It fails along this path, as the integer ", formula(var("t")), " grows:"])
    yield Items(items) if items else Paragraph(["The claim has no variables."])


def _assignments(values: Mapping[str, Term]) -> list[Inline]:
    return [formula(Relation(var(name), "==", values[name])) for name in sorted(values)]


def _mention(reference: str, outcome: Outcome, outcomes: Mapping[str, Outcome]) -> list[Inline]:
    """Another statement, or one of its links: the id, the verdict and the title."""
    statement, indices = outcome.paper.links(reference)
    text: list[Inline] = [Reference(statement.id)]
    if reference != statement.id:
        text.append(f", link {indices[0] + 1}")
    if other := outcomes.get(statement.id):
        text += [" ", Verdict((other if reference == other.id else other.links[indices[0]]).verdict)]
    return [*text, " ", *prose(statement.title)] if statement.title else text


def _parts(outcome: Outcome, outcomes: Mapping[str, Outcome]) -> Iterator[Block]:
    for part in outcome.parts:
        yield Paragraph(_mention(part.id, outcome, outcomes))
        yield from _stated(part.statement)


def _repair(outcome: Outcome, outcomes: Mapping[str, Outcome]) -> Iterator[Block]:
    if repair := outcome.paper.repair_of(outcome.statement):
        yield Paragraph(_mention(repair.id, outcome, outcomes))
        yield from _stated(repair)


def _mends(outcome: Outcome) -> Iterator[Block]:
    """The search's own repairs, where the paper offers none."""
    mends = [block for link in outcome.links for mend in link.result.mends for block in _claim([mend.claim])]
    if mends and not outcome.paper.repair_of(outcome.statement):
        yield Varying([Heading("Proved instead"), *mends])


def _assumptions(outcome: Outcome, outcomes: Mapping[str, Outcome]) -> Iterator[Block]:
    if outcome.verdict in ("refuted", "undefined") or not outcome.assumes:
        return
    items = []
    for id in outcome.assumes:
        items.append(Item(_mention(id, outcome, outcomes)))
        for assumed in outcome.assumed:
            if outcome.paper.links(assumed.source)[0].id == id:
                chance = [" with probability at least ", formula(assumed.probability)] if assumed.probability else []
                items.append(Item([*listing(map(formula, assumed.relations)), *chance], depth=1))
    yield Items(items)


def _steps(outcome: Outcome, outcomes: Mapping[str, Outcome]) -> Iterator[Block]:
    items = []
    for used in outcome.statement.uses:
        items.append(Item(_mention(used.id, outcome, outcomes)))
        if used.substitution:
            items.append(Item(["with ", *listing(_assignments(used.substitution))], depth=1))
    items += [Item(_mention(reference, outcome, outcomes)) for reference in outcome.statement.rests_on]
    if items:
        yield Items(items)


def _derivation(derivation: Derivation | None) -> Iterator[Block]:
    if derivation and derivation.steps:
        yield Items(
            [Item(prose(text), formula(shown) if shown else None) for text, shown in derivation.steps], numbered=True
        )


def _derived_constant(derivation: Derivation | None) -> Iterator[Block]:
    if derivation and derivation.constant:
        yield Equation(formula(derivation.constant))
        if value := derivation.value:
            at = [" at ", *listing(_assignments(derivation.at))] if derivation.at else []
            yield Paragraph(["Its value", *at, " is ", Code(value), "."])


def _constant(link: Link) -> Iterator[Block]:
    result: Result = link.result
    if result.constant:
        yield Paragraph(["The bound holds with the constant ", formula(result.constant), "."])
    if result.closed_form and result.claim.constant:
        yield Equation(formula(Relation(var(result.claim.constant), "==", result.closed_form)))
    if result.value:
        yield Paragraph(["The best constant is ", Code(result.value), "."])
    if result.enclosure:
        low, high = map(Code, result.enclosure)
        yield Paragraph(["It is certified to lie between ", low, " and ", high, "."])


def _proofs(outcome: Outcome, outcomes: Mapping[str, Outcome]) -> Iterator[Block]:
    steps = [outcomes[id] for id in outcome.paper.steps(outcome.statement) if id in outcomes]
    known = {
        explicit(link.result).claim: step.id for step in steps for link in step.links if link.result.verdict == "proved"
    }

    def shown(part: Part) -> Inline:
        if isinstance(part, str):
            return Reference(part) if part in known.values() else part
        length = len(show(part))
        return formula(part) if length <= LONGEST_IN_PROOF else f"(a formula of {length} characters)"

    for number, link in enumerate(outcome.links, 1):
        judgement = link.result.judgement
        if judgement and link.verdict in ("proved", "conditional", "vacuous"):
            lines = [Item([*map(shown, parts)], depth=depth) for depth, parts in explain(judgement.certificate, known)]
            yield Proof(f"Link {number}" if len(outcome.links) > 1 else "The kernel's proof", lines)


def _trial(trial: Trial) -> Item:
    text: list[Inline] = [Code(trial.name), ": "]
    if not trial.failure:
        return Item([*text, sentence(trial_text(trial))])
    text.append(sentence(trial.failure))
    if trial.count:
        text.append(f" It had passed on {trial.count} instance{'s' * (trial.count != 1)}.")
    return Item([*text, " Shrunk instance: ", Code(sentence(trial.instance)[:-1])] if trial.instance else text)
