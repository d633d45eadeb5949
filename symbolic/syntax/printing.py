"""Writes terms in the plain syntax, so that reading the text gives the same term."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from ..kernel.claims import Claim, Relation
from ..kernel.terms import Term

SUM, SIGNED, PRODUCT, POWER, ATOM = range(5)
_BINDING = {"add": SUM, "neg": SIGNED, "mul": PRODUCT, "div": PRODUCT, "pow": POWER}


def show(subject: Term | Relation | Claim) -> str:
    """A claim is shown as `GOAL given A, B; integer n; random Y; minimize C`."""
    if isinstance(subject, Term):
        return _show(subject, SUM)
    if isinstance(subject, Relation):
        return f"{show(subject.left)} {subject.op} {show(subject.right)}"
    declared = {
        "integer": ", ".join(sorted(subject.integers)),
        "random": ", ".join(sorted(subject.random)),
        "minimize": subject.minimize,
        "maximize": subject.maximize,
    }
    given = " given " + ", ".join(map(show, subject.given)) if subject.given else ""
    return show(subject.goal) + given + "".join(f"; {word} {names}" for word, names in declared.items() if names)


def _decimal(value: Fraction) -> str:
    places = value.denominator.bit_length() - 1
    scaled = value * 10**places
    if scaled.denominator != 1 or value < 0:
        return f"({Decimal(value.numerator)}/{Decimal(value.denominator)})"
    digits = str(Decimal(scaled.numerator)).zfill(places + 1)  # str(int) refuses long numbers
    return f"{digits[:-places]}.{digits[-places:].rstrip('0')}" if places else digits


def with_signs(term: Term, write: Callable[[Term, int], str]) -> str:
    """A sum or a negation. `write` takes each part and its context."""
    first, *others = term.args
    if term.op == "neg":
        return "-" + write(first, PRODUCT)
    rest = [f" - {write(a.args[0], PRODUCT)}" if a.op == "neg" else f" + {write(a, PRODUCT)}" for a in others]
    return "".join([write(first, SIGNED), *rest])


def _show(term: Term, context: int) -> str:
    """Bracket the term if it binds more loosely than its context."""
    op, args = term.op, term.args
    if op == "num":
        text = _decimal(term.value)
    elif not args:
        text = term.name or op
    elif op in ("add", "neg"):
        text = with_signs(term, _show)
    elif op == "mul":
        first = _show(args[0], PRODUCT if args[0].op == "div" else POWER)
        text = "*".join([first, *(_show(arg, POWER) for arg in args[1:])])
    elif op == "div":
        text = f"{_show(args[0], PRODUCT)}/{_show(args[1], POWER)}"
    elif op == "pow":
        text = f"{_show(args[0], ATOM)}^{_show(args[1], ATOM)}"
    elif op in ("E", "Var"):
        text = f"{op}[{_show(args[0], SUM)}]"
    else:
        text = f"{op}({', '.join([_show(arg, SUM) for arg in args])})"
    return f"({text})" if _BINDING.get(op, ATOM) < context else text
