"""`tune`, for Python and the command line."""

from pathlib import Path
from typing import Any

from lemmacheck.checks import describe
from lemmacheck.checks.outcome import Link, Outcome, exit_status, worst
from lemmacheck.spec import Paper, Statement
from lemmacheck.symbolic.derive import tuning
from lemmacheck.symbolic.kernel.certificates import dumps
from lemmacheck.symbolic.kernel.claims import Claim
from lemmacheck.symbolic.result import Result
from lemmacheck.symbolic.syntax.fields import Formula, Names, Value, listed
from lemmacheck.symbolic.syntax.plain import BadInput, show

from .api import Answer, decide_statement, declared_by
from .files import check_certificate_path, write_certificate


class Tuned:
    """What `tune` found. It is true only if the rate is proved at the choices, and they are within their limits."""

    def __init__(self, found: tuning.Tuning) -> None:
        attained = [_answer(result) for result in (found.upper, *found.limits)]
        self.verdict = worst(answer.verdict for answer in attained)
        self.choices = {name: show(value) for name, value in found.choices.items()}
        self.rate, self.needs = show(found.rate), [show(need) for need in found.needs]
        self.constant, self.optimal = attained[0].closed_form, found.optimal
        exact = found.minimum if all(result.verdict == "proved" for result in found.exact) else None
        self.minimum = exact and show(exact.value)
        self.minimizer = exact and {name: show(value) for name, value in exact.choices.items()}
        self.answers = [*attained, *map(_answer, (found.lower, *found.exact))]
        self.status = exit_status(answer.outcome for answer in attained)
        self._failures = [answer for answer in attained if not answer]

    @property
    def row(self) -> dict[str, Any]:
        names = ("verdict", "choices", "rate", "needs", "constant", "optimal", "minimum", "minimizer")
        return describe.present({name: getattr(self, name) for name in names})

    @property
    def certificate(self) -> str | None:
        """Every claim that was proved on the way, as `lemmacheck verify` replays them."""
        proved = [each for answer in self.answers if answer for each in describe.certificates(answer.outcome)]
        return dumps(proved) if proved else None

    def steps(self) -> str:
        return "\n".join([repr(self), *(answer.steps() for answer in self.answers)])

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        lines = [f"{self.verdict}: the rate {self.rate}", *(f"  at {n} = {value}" for n, value in self.choices.items())]
        lines += [f"  provided that {need}" for need in self.needs]
        if self:
            lines.append(f"  there the bound is at most {self.constant} times the rate")
            better = "no choice does better by more than a constant factor"
            lines.append(f"  {better}" if self.optimal else f"  it is not proved that {better}")
        if self.minimizer:
            point = ", ".join(f"{name} = {value}" for name, value in self.minimizer.items())
            lines.append(f"  the exact minimum is {self.minimum}, at {point}")
        return "\n".join([*map(describe.printable, lines), *map(repr, self._failures)])


def _decide(claim: Claim, timeout: float) -> Result:
    return decide_statement(Statement("claim", "claim", (claim,)), timeout).links[0].result


def _answer(result: Result) -> Answer:
    statement, link = Statement("claim", "claim", (result.claim,)), Link(result.verdict, result)
    return Answer(Outcome(Paper("claim"), statement, result.verdict, result.seconds, (link,)))


def tune(
    bound: Value,
    free: Names,
    given: Formula = (),
    *,
    integers: Names = (),
    timeout: float = 10,
    certificate: str | Path | None = None,
) -> Tuned:
    """Choose the free parameters that make a bound least, and prove the rate. Raises BadInput if there is no way to."""
    if not timeout > 0:
        raise BadInput(f"the timeout must be a positive number of seconds, not {timeout}")
    if certificate:
        check_certificate_path(Path(certificate))
    signs, whole = declared_by([bound, *listed(given)])
    tuned = Tuned(tuning.tune(bound, free, listed(given) + signs, listed(integers) + whole, timeout, _decide))
    if certificate and (text := tuned.certificate):
        write_certificate(Path(certificate), text)
    return tuned
