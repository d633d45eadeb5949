"""The entry point of the search for witnesses."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice, repeat, takewhile

from flint import arb, ctx

from ...kernel import verdicts
from ...kernel.claims import ABSURD, Certificate, Claim, Relation, Witness
from ...kernel.terms import Rejected
from ...kernel.verdicts import Judgement
from ...kernel.witnesses import confirm_domain
from .balls import value_of
from .chart import Atlas
from .definedness import conditions
from .landscape import PRECISION
from .laws import Laws, averaged
from .linear import LinearHunt
from .paths import PathHunt
from .points import ROUNDS, Finds, Hunt
from .simplest import Values
from .tidy import NAUGHT, is_integer

# Witnesses for the kernel to judge, with None wherever the search can be paused.
Proposals = Iterator[Witness | None]
ATOMS = (1, 2, 3, 4)
MANY = 8  # variables
QUICK_PIVOTS, ATTEMPTS = 100, 40  # for linear systems
TURN = 50  # the pauses that one hunt runs through before the next has its turn
HEAD_START, DOMAIN_EFFORT = 1000, 3000  # likewise in pauses


class Refuter:
    """Looks for a witness that a claim is false or undefined. What it finds does not depend on the machine's speed."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.exhausted = False
        self._fronts: dict[int, _Front] = {}
        self._judged: set[object] = set()
        self._counts = ATOMS if claim.random & claim.variables else (0,)
        self._deep = self._judgements(_interleaved(self._each_front(_Front.pursue, HEAD_START)))
        self._found: Judgement | None = None

    def quick(self) -> Judgement | None:
        """Try the simplest witnesses. This takes a few milliseconds, unless one works."""
        glances = (self._front(count).glance() for count in self._counts[:2])
        with ctx.workprec(PRECISION):
            return next(filter(None, self._judgements(chain.from_iterable(glances))), None)

    def search(self, deadline: float) -> Judgement | None:
        """Go on from where the last call stopped, until `time.monotonic()` passes the deadline."""
        with ctx.workprec(PRECISION):
            for judgement in self._deep:
                if judgement or time.monotonic() >= deadline:
                    return judgement
        self.exhausted = True
        return self._found

    def domain_point(self, deadline: float = math.inf) -> Witness | None:
        """A point or a law that meets the hypotheses, as the kernel confirms."""
        proposals = islice(_interleaved(self._each_front(_Front.inside, 0)), DOMAIN_EFFORT)
        with ctx.workprec(PRECISION):
            for witness in filter(None, takewhile(lambda found: found or time.monotonic() < deadline, proposals)):
                with suppress(Rejected):
                    confirm_domain(self.claim, witness)
                    return witness
        return None

    @property
    def slack(self) -> float | None:
        """The smallest margin of the goal at any point tried. A rate has none."""
        least = min((front.hunt.slack for front in self._fronts.values()), default=arb.pos_inf())
        return float(least) if least.is_finite() and self.claim.kind != "rate" else None

    def _front(self, count: int) -> _Front:
        if count not in self._fronts:
            self._fronts[count] = _Front(self.claim, count)
        return self._fronts[count]

    def _each_front(self, hunt: Callable[[_Front], Proposals], turn: int) -> list[Proposals]:
        """A hunt on each front. Each atom past the second joins `turn` pauses later, so that small laws come first."""

        def begin(count: int) -> Proposals:
            yield from repeat(None, turn * max(count - 2, 0))
            yield from hunt(self._front(count))

        return [begin(count) for count in self._counts]

    def _judgements(self, proposals: Proposals) -> Iterator[Judgement | None]:
        """Ends with the first judgement. A refutation waits for a look at whether the goal is defined."""
        for witness in proposals:
            judgement = witness and self._judge(witness, ("undefined", "refuted"))
            if judgement and judgement.verdict == "refuted":
                self._found = judgement
                for other in self._front(max(self._counts[0], len(witness.atoms) if witness else 0)).gaps(range(2)):
                    if other and (better := self._judge(other, ("undefined",))):
                        judgement = better
                        break
            self._found = judgement or self._found
            yield self._found
            if self._found:
                return

    def _judge(self, witness: Witness, options: tuple[str, ...]) -> Judgement | None:
        for verdict in options:
            key = (verdict, *(tuple(part.items()) for part in (witness.values, *witness.atoms)), witness.probs)
            if key not in self._judged:
                self._judged.add(key)
                with suppress(Rejected):
                    return verdicts.check(Certificate(self.claim, verdict, witness=witness))
        return None


class _Front:
    """The hunts for a point, or for a law on `count` atoms."""

    def __init__(self, claim: Claim, count: int) -> None:
        laws = Laws(claim, count) if count else None
        self.witness: Callable[[Values], Witness] = laws.witness if laws else Witness
        claim = laws.claim if laws else claim
        self.goal, self.atlas = claim.goal, Atlas(claim, laws.weights if laws else ())
        self._rounds = 4 if count == 1 or self.goal.op == "<~" else ROUNDS
        self._is_law = bool(count)
        self._paths = PathHunt(self.atlas) if self.goal.op == "<~" else None
        if self._paths:  # A rate fails at a point only where left > 0 >= right.
            positive = self.atlas.within(Relation(self.goal.left, ">", NAUGHT))
            self.hunt = Hunt(positive, Relation(self.goal.right, ">", NAUGHT))
        else:
            self.hunt = Hunt(self.atlas, self.goal)

    def glance(self) -> Proposals:
        if self._paths:
            return _as(self.witness, self._paths.glance())
        if len(self.atlas.claim.variables) <= MANY or self._is_law:
            return _as(self.witness, self.hunt.glance())
        linear = LinearHunt(self.atlas.claim, self.goal)  # With this many variables a chart is slow to make.
        return _as(self.witness, islice(linear.finds(len(linear.fixed) <= MANY), QUICK_PIVOTS))

    def pursue(self) -> Proposals:
        hunts = [self._thorough(self.hunt, self._rounds)]
        if self._paths:
            hunts.append(chain(self._paths.glance(), self._paths.pursue()))
        return _interleaved([*(_as(self.witness, finds) for finds in hunts), self.gaps(range(5))])

    def _thorough(self, hunt: Hunt, rounds: int) -> Finds:
        claim = hunt.atlas.claim
        linear = LinearHunt(claim, hunt.goal)
        attempts = linear.finds(0 if self._is_law or len(linear.free) < 3 else ATTEMPTS)
        if len(claim.variables) > MANY:
            yield from attempts
        yield from chain(hunt.glance(150), attempts, hunt.pursue(range(rounds)))

    def gaps(self, rounds: range) -> Proposals:
        """Look for a point at which a side is undefined."""
        hunts = []
        for need, case in conditions([self.goal.left, self.goal.right]):
            whole = need.op == "==" and is_integer(need.left, self.atlas.claim.integers)
            if not whole and not self.atlas.ranges.shows(need):
                hunts.append(Hunt(self.atlas.within(*case), need))
                yield from _as(self.witness, hunts[-1].glance())
        for hunt in hunts:
            yield from _as(self.witness, hunt.pursue(rounds))

    def inside(self) -> Proposals:
        """Points of the domain."""
        return _as(self.witness, self._thorough(Hunt(self.atlas, ABSURD), ROUNDS))


def _as(witness: Callable[[Values], Witness], finds: Finds) -> Proposals:
    return (None if values is None else witness(values) for values in finds)


def _interleaved(hunts: list[Proposals]) -> Proposals:
    while hunts:
        for hunt in list(hunts):
            for _ in range(TURN):
                try:
                    yield next(hunt)
                except StopIteration:
                    hunts.remove(hunt)
                    break


def sides(claim: Claim, witness: Witness) -> tuple[str, str] | None:
    """Both sides of the goal at a point or a law, with enough digits to tell them apart.

    None for a path, and where a side is undefined.
    """
    terms = [averaged(side, witness.atoms, witness.probs) for side in (claim.goal.left, claim.goal.right)]
    terms = [term.substitute({**witness.values, **next(iter(witness.atoms), {})}) for term in terms]
    if any(term.variables for term in terms):
        return None
    with ctx.workprec(32 * PRECISION):
        left, right = map(value_of, terms)
        if not (left.is_finite() and right.is_finite()):
            return None
        shared = ((abs(left) + abs(right)) / abs(left - right)).log() / arb(10).log() if left != right else arb(0)
        digits = max(int(float(shared)) + 3, 6)
        return _decimal(left, digits), _decimal(right, digits)


def _decimal(value: arb, digits: int) -> str:
    mantissa, mark, exponent = (value.mid().str(digits, radius=False) if value != 0 else "0").partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + mark + exponent
