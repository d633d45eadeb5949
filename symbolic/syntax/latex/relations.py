"""Reads chains of relations, rates, and memberships such as `x \\in [0, 1]`."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...kernel.claims import Relation
from ...kernel.terms import Term, call, number, total
from ..plain import BadInput
from .expressions import read_expression
from .fragments import has_separator
from .names import symbol
from .nodes import GROUPING, ROUND_OR_SQUARE, Node, at, excerpt, is_only, items, source, split, summands
from .scope import Scope
from .symbols import ALL_RELATIONS, LANDAU, LATTICE, LINKS, RELATIONS

_SIGNED_SETS = {"+": (">=", 0), r"\ge 0": (">=", 0), r"\ge 1": (">=", 1), "> 0": (">", 0), "+ +": (">", 0)}
_POSITIVE_INTEGERS = ("N_+", "N^+", "N^*", "Z^+")


class Link(NamedTuple):
    relation: Relation
    line: int
    row: int
    defines: bool = False  # written with :=


@dataclass
class Facts:
    """What hypotheses say."""

    relations: list[Relation] = field(default_factory=list)
    integers: set[str] = field(default_factory=set)


class _Side(NamedTuple):
    """`rest + O(term)`, `rest - O(term)`, or just `term`."""

    term: Term
    landau: str = ""
    rest: Term | None = None
    subtracted: bool = False


def _landau(nodes: list[Node]) -> str:
    """The O of `O(...)`, if that is all there is."""
    name = symbol(nodes[0]) if len(nodes) == 2 and nodes[1].opens(*GROUPING) and nodes[1].bare else None
    if not name or name.head not in LANDAU or not nodes[0].bare or has_separator(nodes[1].inside):
        return ""
    return name.head if set(name.marks) <= {"cal", "scr"} else ""


def _side(nodes: list[Node], scope: Scope) -> _Side:
    if is_only(nodes, r"\dots"):
        raise BadInput("a chain with steps left out cannot be checked")
    if _landau(nodes) not in ("", "o"):
        return _Side(read_expression(nodes[1].inside, scope), _landau(nodes))
    terms = summands(nodes)
    orders = {i: term for i, term in enumerate(terms) if _landau(term[term[0].is_sign("+", "-") :]) == "O"}
    subtracted = {term[0].is_sign("-") for term in orders.values()}
    rest = [node for i, term in enumerate(terms) if i not in orders for node in term]
    if len(subtracted) != 1 or True in subtracted and not rest:
        return _Side(read_expression(nodes, scope))
    order = total([read_expression(term[-1].inside, scope) for term in orders.values()])
    return _Side(order, "O", read_expression(rest, scope) if rest else None, True in subtracted)


def _rates(left: _Side, sign: str, right: _Side) -> list[Relation]:
    a, b = left.term, right.term
    upper, lower = Relation(a, "<~", b), Relation(b, "<~", a)
    equal, below, above = sign in ("=", r"\in"), sign in (r"\le", "<"), sign in (r"\ge", ">")
    if right.rest is not None and not left.landau and (equal or (above if right.subtracted else below)):
        excess = right.rest - a if above else a - right.rest
        return [Relation(call("abs", excess) if equal else excess, "<~", b)]
    if left.rest is None and right.rest is None:
        if right.landau == "O" and left.landau != "Omega" and (equal or below or sign == r"\lesssim"):
            return [upper]
        if right.landau == "Omega" and left.landau != "O" and (equal or above or sign == r"\gtrsim"):
            return [lower]
        if right.landau == "Theta" and left.landau in ("", "Theta") and equal:
            return [upper, lower]
    raise BadInput(f"`{sign}` beside `{right.landau or left.landau}(...)` is not a rate that can be read")


def _is_checkable(sign: Node) -> bool:
    """A script may be a tag such as (a). Any other makes it another relation."""
    return (sign.text in LINKS or sign.text == r"\in") and all(node.opens("(") for node in sign.sub + sign.sup)


def _defines(name: Term, value: Term) -> bool:
    return name.op == "var" and name.name not in value.variables


def _refuse_conjunction(nodes: list[Node]) -> None:
    r"""`x > 0 \wedge y > 0` joins two bounds far more often than it takes a minimum."""
    parts, signs = split(nodes, lambda node: node.among(LATTICE))
    if signs and all(
        len(part) == 3 and symbol(part[0]) and part[1].among(LINKS) and part[2].kind == "number" for part in parts
    ):
        raise BadInput(
            f"`{excerpt(nodes)}` is ambiguous; write a comma between bounds that both hold, "
            "or put brackets round a minimum or a maximum"
        )


def read_links(nodes: list[Node], scope: Scope) -> list[Link]:
    stretches, signs = split(nodes, lambda node: node.among(ALL_RELATIONS))
    if not signs:
        read_expression(nodes, scope)
        raise BadInput(f"`{excerpt(nodes)}` is not a relation")
    if not all(stretches):
        raise BadInput(f"a side is missing in `{excerpt(nodes)}`")
    if stranger := next((sign for sign in signs if not _is_checkable(sign)), None):
        raise BadInput(f"`{excerpt([stranger])}` is not a relation that can be checked")
    if is_only(stretches[-1], r"\infty") and signs[-1].text == "<" and len(signs) > 1:
        del stretches[-1], signs[-1]
    if source(stretches[0]) == r"- \infty" and signs[0].text == "<" and len(signs) > 1:
        del stretches[0], signs[0]
    _refuse_conjunction(nodes)
    sides = [_side(stretch, scope) for stretch in stretches]
    links = []
    for left, sign, right in zip(sides, signs, sides[1:], strict=False):
        a, b = left.term, right.term
        if left.landau or right.landau:
            relations = _rates(left, sign.text, right)
        elif sign.text == r"\in":
            raise BadInput(f"`{excerpt(nodes)}` is not a relation that can be checked")
        elif sign.text in (r"\gtrsim", r"\asymp"):
            relations = [Relation(a, "<~", b)] * (sign.text == r"\asymp") + [Relation(b, "<~", a)]
        else:
            relations = [Relation(a, RELATIONS.get(sign.text, "=="), b)]
        defines = sign.text == r"\coloneqq" and (_defines(a, b) or _defines(b, a))
        links += [Link(relation, sign.line, sign.row, defines) for relation in relations]
    return links


def read_facts(nodes: list[Node], scope: Scope) -> Facts:
    sides, signs = split(nodes, lambda node: node.is_sign(r"\in"))
    if len(signs) == 1 and len(sides[1]) == 1:
        return _membership(read_expression(sides[0], scope), sides[1][0], scope)
    relations = [link.relation for link in read_links(nodes, scope)]
    if any(relation.op == "<~" for relation in relations):
        raise BadInput(f"a hypothesis cannot be a rate, as `{excerpt(nodes)}` is")
    return Facts(relations)


def _membership(member: Term, where: Node, scope: Scope) -> Facts:
    def whole(*relations: Relation) -> Facts:
        if member.op != "var":
            raise BadInput(f"only a variable can be declared to lie in `{excerpt([where])}`")
        return Facts(list(relations), {member.name})

    script = source(where.sub + where.sup)
    field_name = source(where.inside) if where.text in (r"\mathbb", r"\mathbf") else ""
    if source([Node("letter", field_name, sub=where.sub, sup=where.sup)]) in _POSITIVE_INTEGERS:
        script = "> 0"
    if field_name in ("R", "Z", "N") and (not script or script in _SIGNED_SETS):
        sign, least = _SIGNED_SETS[script or "+"]
        bound = [Relation(member, sign, number(least))] if script or field_name == "N" else []
        return Facts(bound) if field_name == "R" else whole(*bound)
    if where.opens(*GROUPING) and where.bare:
        parts = items(where.inside)
        if where.opens("[") and len(parts) == 1:
            return whole(Relation(number(1), "<=", member), Relation(member, "<=", read_expression(parts[0], scope)))
        if where.opens(*ROUND_OR_SQUARE) and len(parts) == 2:
            return _interval(member, where, parts, scope)
        texts = [source(part) for part in parts]
        if where.opens(r"\{") and r"\dots" not in texts:
            if texts == [r"\pm 1"]:
                return Facts([Relation(member**2, "==", number(1))])
            gaps = [scope.repeat(member) - read_expression(part, scope) for part in parts]
            return Facts([Relation(call("mul", *gaps) if gaps[1:] else gaps[0], "==", number(0))])
        first = texts[: texts.index(r"\dots")] if where.opens(r"\{") else []
        start = int(first[0]) if first and first[0].isdigit() and len(first[0]) < 10 else None
        if start is not None and first == [str(start + i) for i in range(len(first))] and len(parts) <= len(first) + 2:
            last = [Relation(member, "<=", read_expression(part, scope)) for part in parts[len(first) + 1 :]]
            return whole(Relation(number(start), "<=", member), *last)
    raise BadInput(f"the set `{excerpt([where])}` cannot be read; give an interval, or bounds")


def _interval(member: Term, where: Node, ends: list[list[Node]], scope: Scope) -> Facts:
    low, high = ends
    closed_above = (where.closer or {"(": ")", "[": "]"}[where.text]) == "]"
    relations = []
    if not at(low, len(low) - 1).is_sign(r"\infty"):
        relations.append(Relation(read_expression(low, scope), "<=" if where.text == "[" else "<", member))
    if not at(high, len(high) - 1).is_sign(r"\infty"):
        relations.append(Relation(member, "<=" if closed_above else "<", read_expression(high, scope)))
    return Facts(relations)
