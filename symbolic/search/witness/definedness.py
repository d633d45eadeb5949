"""What must hold for a term to be defined."""

from collections.abc import Iterable, Iterator

from ...kernel.claims import Relation
from ...kernel.terms import Term, call
from .tidy import NAUGHT, rational

# A relation, and the case in which it is needed.
Condition = tuple[Relation, tuple[Relation, ...]]


def conditions(terms: Iterable[Term]) -> list[Condition]:
    """Innermost first, each once."""
    return list(dict.fromkeys(need for term in terms for node in term.subterms() for need in _needs(node)))


def _needs(node: Term) -> Iterator[Condition]:
    if node.op in ("log", "sqrt"):
        yield Relation(node.args[0], ">" if node.op == "log" else ">=", NAUGHT), ()
    elif node.op == "div":
        yield from ((Relation(factor, "!=", NAUGHT), ()) for factor in _factors(node.args[1]))
    elif node.op == "pow":
        base, exponent = node.args
        power = rational(exponent)
        if power is None or power.denominator > 1:
            yield Relation(base, ">=", NAUGHT), () if power else (_whole(exponent).negated(),)
        if power is None or power < 0:
            yield Relation(base, "!=", NAUGHT), () if power else (Relation(exponent, "<", NAUGHT),)
    elif node.op in ("factorial", "binomial"):
        for count in node.args:
            yield from ((_whole(count), ()), (Relation(count, ">=", NAUGHT), ()))
        if node.op == "binomial":
            yield Relation(node.args[0], ">=", node.args[1]), ()


def _whole(term: Term) -> Relation:
    return Relation(term, "==", call("floor", term))


def _factors(term: Term) -> list[Term]:
    """Terms of which one is zero wherever this one is."""
    if term.op in ("mul", "neg", "div", "pow", "sqrt", "abs"):
        return [factor for arg in (term.args if term.op == "mul" else term.args[:1]) for factor in _factors(arg)]
    return [] if term.op == "num" and term.value else [term]
