"""Rigorous enclosures in Arb's ball arithmetic. Precision changes their width, never their truth."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

from flint import arb, ctx

from .algebra import CACHE, Atom, Expr, Rational, is_zero
from .signs import ANY, NEG, NIL, POS
from .terms import Rejected, require

PRECISIONS = (64, 256, 1024, 4096, 16384)


def monotone_image(function: Callable[[arb], arb], x: arb) -> arb:
    """Arb is loose on wide balls, so evaluate at the two exact ends."""
    return function(x) if x.rel_accuracy_bits() > 20 else function(x.lower()).union(function(x.upper()))


def ball_sign(x: arb) -> int:
    return POS if x > 0 else NEG if x < 0 else ANY


class Enclosure:
    """Encloses expressions over a box, at those of its points where they are defined.

    If `smooth`, it refuses a root that comes near zero, so that success shows every root, quotient and logarithm
    to be analytic on the whole box.
    """

    def __init__(self, box: Mapping[str, arb], smooth: bool = False) -> None:
        self.box, self.smooth = box, smooth
        self.seen: dict[tuple[Atom, Rational], arb] = {}

    def __call__(self, e: Expr) -> arb:
        result = arb(0)
        for monomial, c in e.ordered:
            term = arb(c)
            for power in monomial.powers:
                if power not in self.seen:
                    ball = self.power(*power)
                    require(ball.is_finite(), "no finite enclosure")
                    self.seen[power] = ball
                term *= self.seen[power]
            result += term
        return result

    def power(self, atom: Atom, k: Rational) -> arb:
        if atom.kind == "exp":
            return monotone_image(arb.exp, self(atom.args[0]) * k)
        if k == 1:
            return self.atom(atom)
        x = self(atom**1)
        if x > 0 or (x < 0 and k.denominator == 1):
            return monotone_image(lambda y: y**k, x)
        require(k > 0 and (k.denominator == 1 or not self.smooth), "a power is not smooth on the box")
        top = x.abs_upper() ** k
        return top.union(-top if k.denominator == 1 and k % 2 else arb(0))

    def atom(self, atom: Atom) -> arb:
        if atom.kind == "var":
            require(atom.key in self.box, f"{atom.key} has no bounds")
            return self.box[atom.key]
        if atom.kind == "pi":
            return arb.pi()
        require(atom.kind != "pow", "a power whose base has no known sign cannot be enclosed")
        x = self(atom.args[0])
        if atom.kind == "log":
            require(x > 0 or x < 0, "a logarithm is not smooth on the box")
            return monotone_image(arb.log, abs(x))
        if atom.kind == "factorial":
            return (x + 1).gamma()
        if atom.kind == "abs":
            return x.abs_lower().union(x.abs_upper())
        return x if atom.kind == "base" else getattr(x, atom.kind)()


def sharpening(constant: Expr) -> Iterator[arb]:
    """Enclosures of a constant at rising precision."""
    for precision in PRECISIONS:
        with suppress(Rejected):
            with ctx.workprec(precision):
                ball = Enclosure({})(constant)
            yield ball


def constant_floor(constant: Expr) -> Rational | None:
    """The floor, if an enclosure settles it. The caller's precision plays no part, so every process agrees."""
    for ball in sharpening(constant):
        with ctx.workprec(PRECISIONS[-1]):
            low = ball.floor().unique_fmpz() if abs(ball) < 2**1000 else None
        if low is not None:
            return low
    return None


@lru_cache(CACHE)
def constant_sign(constant: Expr) -> int:
    for ball in sharpening(constant):
        if ball_sign(ball) != ANY:
            return ball_sign(ball)
        if is_zero(constant):
            return NIL
    return ANY
