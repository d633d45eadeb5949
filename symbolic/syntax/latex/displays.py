"""Divides a display into its statements and its printed conditions, and drops its annotations."""

import re
from dataclasses import dataclass, field

from ..plain import BadInput
from .names import symbol
from .nodes import Node, at, excerpt, source, split, walk
from .symbols import ALL_RELATIONS, OPERATORS

_CONDITION = re.compile(
    r"((which )?holds |valid )?(for( all| any| every| each)?|if|when(ever)?|where|with|given( that)?|"
    r"provided( that)?|assuming|as long as|such that)( fixed)?( real)?( (real|integer|number|constant|scalar)s?)?"
)
_JOINING = re.compile(r"and|then|so( that)?|hence|thus|therefore|(and|and so|and thus|and hence|we have)")
_REASON = re.compile(r"[(\[].*|(by|since|because|as|using|from|due to|via|a\.s|almost surely)\b.*")
_QUALIFIER = re.compile(r"(with (high )?probability|w\.(h\.)?p|for|if|when|whenever|on|near)\b.*")
_UNCHECKABLE = re.compile(
    r"(or|iff|(if and )?only if|implies|not|is false|fails|otherwise|else|unless|s\.t|subject to|for some|"
    r"there (is|exists))\b.*"
)
_JOINS = OPERATORS | ALL_RELATIONS
_GAPS = frozenset((r"\quad", "&"))
_ROW = "\\\\"


@dataclass
class Piece:
    """A stretch between commas, gaps or words."""

    nodes: list[Node]
    row: int
    introduced: str = ""  # "if" after a word such as `for all`; "more" after the comma or `and` that follows one
    condition: bool = False
    joined: bool = False  # by a word such as `and` to the piece before it
    listed: bool = False  # a comma follows it
    apart: bool = False  # a gap comes before it


@dataclass
class Display:
    statements: list[tuple[list[Node], list[list[Node]]]] = field(default_factory=list)  # each with its conditions
    doubts: list[str] = field(default_factory=list)


def _has_relation(nodes: list[Node]) -> bool:
    return any(node.among(ALL_RELATIONS) for node in nodes)


def _prose(node: Node) -> str:
    worded = node.kind == "text" or node.kind == "word" and node.bare and node.typed in (r"\text", r"\mathrm")
    return node.text.lower().strip(" ,;:.") if worded else ""


def _keyword(node: Node) -> str:
    prose = _prose(node).removeprefix("(").strip()
    if node.is_sign(r"\forall") or _CONDITION.fullmatch(prose):
        return "if"
    return "and" if _JOINING.fullmatch(prose) or node.kind == "text" and _prose(node) in ("", ")") else ""


def _is_divider(node: Node) -> bool:
    return node.is_sign(",", ";", ":", ".", r"\quad", "&") or bool(_keyword(node))


def _is_worded(node: Node) -> bool:
    inside = node.inside if node.opens("(", "[") else []
    return any(part.kind == "text" or _REASON.fullmatch(_prose(part)) for part in inside)


def _is_aside(node: Node) -> bool:
    """Whether a bracket beside a formula holds words or a tag."""
    inside = node.inside if node.opens("(", "[") else []
    tag = re.fullmatch(r"[a-zA-Z*]|[0-9. ]+[a-z]?|[ivxIVX ]+|\\dagger|\\mathrm\{.*\}", source(inside))
    return bool(tag) or _has_relation(inside) or _is_worded(node)


def _are_bounds(nodes: list[Node]) -> bool:
    """Whether these are ranges of names, and not a fact that is quoted as a reason."""
    return all(
        _is_name(part) or _is_range(part) or _is_open_range(part) for part in split(nodes, _is_divider)[0] if part
    )


def _open_asides(row: list[Node]) -> list[Node]:
    r"""`\quad (x > 0)` and `(\text{for } x > 0)` are conditions."""
    opened: list[Node] = []
    for i, node in enumerate(row):
        apart = node.spaced or _is_divider(at(row, i - 1))
        relation = node.opens("(") and node.bare and _has_relation(node.inside)
        if relation and (_keyword(node.inside[0]) == "if" or apart and _are_bounds(node.inside)):
            opened += [Node("sign", r"\forall"), *node.inside]
        else:
            opened.append(node)
    return opened


def _spell_integers(row: list[Node]) -> list[Node]:
    r"""`\text{for all integers } m, n` says that each lies in Z."""
    spelled: list[Node] = []
    whole = Node("command", r"\mathbb", parts=[[Node("letter", "Z")]])
    for i, node in enumerate(row):
        if "integer" in _prose(node) and _keyword(node):
            for j in range(i + 1, len(row), 2):
                if _is_name([row[j]]):
                    spelled += [Node("sign", r"\forall"), row[j], Node("sign", r"\in"), whole]
                if not (_is_name([row[j]]) and at(row, j + 1).is_sign(",")):
                    break
        spelled.append(node)
    return spelled


def _without_annotations(row: list[Node], doubts: list[str]) -> list[Node]:
    kept: list[Node] = []
    index, first_relation = 0, next((i for i, node in enumerate(row) if node.among(ALL_RELATIONS)), len(row))
    while index < len(row):
        node, before, after = row[index], at(kept, len(kept) - 1), at(row, index + 1)
        prose = "" if _keyword(node) else _prose(node)
        apart = not kept or _is_divider(before)
        if not (prose or node.opens("(", "[") or node.is_sign(r"\exists")):
            kept.append(node)
            index += 1
            continue
        if _UNCHECKABLE.fullmatch(prose) or node.is_sign(r"\exists"):
            raise BadInput(f"`{excerpt([node])}` makes this more than a relation under hypotheses")
        alone = not after.text or _is_divider(after)
        reason = _REASON.fullmatch(prose) or _QUALIFIER.fullmatch(prose)
        remark = node.kind == "text" and prose and not after.among(_JOINS) or (prose or _is_aside(node)) and alone
        worded = alone and (_is_worded(node) or node.spaced and node.opens("(") and _has_relation(node.inside))
        operand_due = at([n for n in kept[-3:] if not n.among(_GAPS)][::-1], 0).among(_JOINS)
        subject = index < first_relation and at(row, index + 2).among(_JOINS) and not reason
        if operand_due or subject or not (reason or worded or apart and remark):
            kept.append(node)
            index += 1
            continue
        end = index + 1
        while end < len(row) and not row[end].among(_GAPS):
            end += 1
        dropped, index = row[index:end], end
        if _has_relation(dropped) and not (reason and kept):
            raise BadInput(f"the words in `{excerpt(dropped)}` cannot be read")
        tag = node.kind == "bracket" or _REASON.fullmatch(prose) or len(dropped) == 1 and len(prose.split()) < 3
        if _QUALIFIER.fullmatch(prose) or not tag or _has_relation(list(walk(dropped))):
            doubts.append(f"the remark `{excerpt(dropped)}` was not used")
    return kept


def _join_rows(rows: list[list[Node]]) -> list[list[Node]]:
    """One list for each statement that starts a row."""
    joined: list[list[Node]] = []
    complete = aligned = False
    for row in rows:
        printed = [node for node in row if not node.among(_GAPS)]
        while printed and printed[-1].is_sign("."):
            printed.pop()
        if not printed:
            continue
        first, last = printed[0], at(joined[-1], len(joined[-1]) - 1) if joined else None
        goes_on = last is not None and (first.among(_JOINS) or last.among(_JOINS))
        if last and first.is_sign("-") and complete and not last.among(_JOINS) and _has_relation(printed):
            indented = row[0].among(_GAPS)
            if not aligned and not (last.is_sign(",") or row[0].is_sign(r"\quad")):
                raise BadInput(
                    f"the row `{excerpt(printed)}` may go on from the last, or be a statement by itself; "
                    "end the last row with a comma, or with the minus sign"
                )
            goes_on = indented and not last.is_sign(",")
        while row[-1].among(_GAPS) or row[-1].is_sign("."):
            row = row[:-1]
        if goes_on:
            start = next(i for i, node in enumerate(row) if node is first)
            if last and last.among(_JOINS) and last.text == first.text:  # some print the sign on both rows
                if first.text == "-":
                    raise BadInput(f"a minus sign ends the row before `{excerpt(printed)}`; keep one of the two")
                start += 1
            joined[-1] += [Node("sign", _ROW), *row[start:]]
            complete = complete or _has_relation(row)
        else:
            joined.append(list(row))
            complete, aligned = _has_relation(row), not row[0].among(_GAPS) and any(n.is_sign("&") for n in row)
    return joined


def _close_gaps(nodes: list[Node]) -> list[Node]:
    """A gap beside an operator is only alignment."""
    kept: list[Node] = []
    gap, complete, ahead = None, False, _relation_ahead(nodes)
    for i, node in enumerate(nodes):
        if node.among(_GAPS):
            gap = node
            continue
        before = at(kept, len(kept) - 1)
        if before.is_sign(".") and not (gap or node.is_sign(_ROW) or _is_divider(node)):
            raise BadInput(rf"a full stop stands before `{excerpt([node])}`; for a product, write `\cdot`")
        signed = gap and node.is_sign("-") and complete and ahead[i]
        if gap and kept and not before.among(_JOINS) and (signed or not node.among(_JOINS)):
            kept.append(gap)
            complete = False
        kept.append(node)
        gap, complete = None, complete and not _is_divider(node) or node.among(ALL_RELATIONS)
    return kept


def _relation_ahead(nodes: list[Node]) -> list[bool]:
    """For each node, whether a relation comes before the next punctuation mark, word or row."""
    ahead = [False]
    for node in reversed(nodes):
        ends = node.is_sign(_ROW) or _is_divider(node) and not node.among(_GAPS)
        ahead.append(node.among(ALL_RELATIONS) or ahead[-1] and not ends)
    return ahead[::-1]


def _end_of_statement(row: list[Node], begun: bool) -> int:
    """Where the first relation that is not a condition ends."""
    start, conditional, introduced = 0, False, False
    for i, node in enumerate(row):
        if not _is_divider(node):
            continue
        stretch, start = row[start:i], i + 1
        if begun or _has_relation(stretch) and not introduced and not (conditional and _is_range(stretch)):
            return i
        introduced = _keyword(node) == "if" or introduced and not stretch
        conditional = conditional or introduced
    return len(row)


def _conditions_last(nodes: list[Node]) -> list[Node]:
    """A condition that is printed beside one row of a chain goes to the end of the chain."""
    rows = split(nodes, lambda node: node.is_sign(_ROW))[0]
    chain: list[Node] = []
    aside: list[Node] = []
    for i, row in enumerate(rows):
        end = _end_of_statement(row, begun=bool(i)) if i < len(rows) - 1 else len(row)
        row, aside = row[:end], aside + row[end:]
        chain += row
    if any(_has_relation(part) for part in split(aside, lambda node: _keyword(node) == "if")[0][:1]):
        raise BadInput("the display has several columns of chains; mark them in separate displays")
    return chain + aside


def _pieces(nodes: list[Node], row: int) -> list[Piece]:
    pieces: list[Piece] = []
    introduced, joined, apart = "", False, False
    stretches, dividers = split(nodes, _is_divider)
    for stretch, divider in zip(stretches, [*dividers, None], strict=True):
        if stretch:
            listed = bool(divider and divider.is_sign(","))
            pieces.append(Piece(stretch, row, introduced, joined=joined, listed=listed, apart=apart))
            introduced, joined, apart = "more" if introduced else "", False, False
        apart = apart or bool(divider and divider.among(_GAPS))
        joined = joined or bool(divider and _keyword(divider) == "and" and _prose(divider).isalpha())
        if divider and _keyword(divider) == "if":
            introduced = "if"
        elif divider and (divider.is_sign(":", ".") or _keyword(divider) and _prose(divider) not in ("and", "")):
            introduced = ""
    return _join_lists(pieces)


def _is_name(nodes: list[Node]) -> bool:
    return len(nodes) == 1 and (name := symbol(nodes[0])) is not None and not name.power and not _is_constant(nodes)


def _is_constant(nodes: list[Node]) -> bool:
    letters = (node for node in walk(nodes) if node.kind in ("letter", "word", "text", "block"))
    return all(node.text in ("e", r"\pi") and not node.sub for node in letters)


def _sides(nodes: list[Node]) -> list[list[Node]]:
    return split(nodes, lambda node: node.among(ALL_RELATIONS))[0]


def _join_lists(pieces: list[Piece]) -> list[Piece]:
    r"""Spell out `a, b > 0` and `t = 1, \dots, T`."""
    joined: list[Piece] = []
    names: list[Piece] = []
    index = 0
    while index < len(pieces):
        piece, ahead = pieces[index], pieces[index + 1 : index + 5]
        index += 1
        sides = _sides(piece.nodes)
        if _is_name(piece.nodes) and (piece.listed or (names or [piece])[0].introduced == "if"):
            names.append(piece)
            continue
        dots = next((i for i, other in enumerate(ahead[:3]) if source(other.nodes) == r"\dots"), None)
        if dots is not None and at(piece.nodes, 1).is_sign("=") and len(sides) == 2:
            count = dots + 1 + (len(ahead) > dots + 1 and not _has_relation(ahead[dots + 1].nodes))
            members = [*sides[1], *(node for other in ahead[:count] for node in (Node("sign", ","), *other.nodes))]
            piece.nodes = [piece.nodes[0], Node("sign", r"\in"), Node("bracket", r"\{", parts=[members])]
            index += count
        quantified = bool(names) and names[0].introduced == "if"
        claim = quantified and index == len(pieces) and not joined and not _is_range(piece.nodes)
        if names and names[-1].listed and _is_name(sides[0]) and not claim:
            piece.introduced = names[0].introduced
            joined += [Piece([*name.nodes, *piece.nodes[1:]], piece.row, piece.introduced) for name in names]
        elif names and quantified:
            piece.introduced = ""
        else:
            joined += names
        if joined and not names:
            _refuse_shared_bounds(joined[-1].nodes, piece.nodes)
        joined.append(piece)
        names = []
    return joined + ([] if names and names[0].introduced == "if" else names)


def _refuse_shared_bounds(first: list[Node], second: list[Node]) -> None:
    left, right = _sides(first), _sides(second)
    if len(left) == len(right) == 2 and _is_constant(left[0]) and _is_name(left[1]) and _is_name(right[0]):
        x, y, low, high = source(left[1]), source(right[0]), first[:-1], second[1:]
        if x != y and {low[-1].text, high[0].text} <= {"<", r"\le"}:
            raise BadInput(
                f"`{excerpt(first)}, {excerpt(second)}` is ambiguous; give {x} and {y} both bounds, as in "
                f"`{excerpt(first)} {excerpt(high)}`, or write the first the other way round"
            )


def _is_bounded(side: list[Node]) -> bool:
    """A bare name, or its absolute value."""
    return _is_name(side) or len(side) == 1 and side[0].opens(r"\lvert") and side[0].bare and _is_name(side[0].inside)


def _is_open_range(nodes: list[Node]) -> bool:
    r"""A name between a number and anything else, as in `0 < \lambda < 1/b`."""
    sides = _sides(nodes)
    ordered = not any(node.is_sign("=") for node in nodes)
    return len(sides) == 3 and ordered and _is_bounded(sides[1]) and any(map(_is_constant, sides[::2]))


def _letters(nodes: list[Node]) -> set[str]:
    return {node.text for node in walk(nodes) if node.kind in ("letter", "word")}


def _is_range(nodes: list[Node]) -> bool:
    r"""`x \in S`, or a bare name between numbers."""
    sides = _sides(nodes)
    variable = [side for side in sides if not _is_constant(side)]
    bounded = len(sides) > 1 and len(variable) == 1 and _is_bounded(variable[0]) and not at(nodes, 1).is_sign("=")
    return bounded or at(nodes, 1).is_sign(r"\in")


def _mark_conditions(pieces: list[Piece], doubts: list[str]) -> None:
    leading = pieces[0].introduced == "if"
    for i, piece in enumerate(pieces):
        after = pieces[i + 1] if i + 1 < len(pieces) else None
        own_condition = after is not None and after.introduced == "if" and after.row == piece.row and not leading
        close = not piece.apart or any(map(_is_bounded, _sides(piece.nodes)))
        listed = piece.introduced == "more" and close and not own_condition
        piece.condition = piece.introduced == "if" or listed and not leading
    claims = [piece for piece in pieces if not piece.condition and not _is_range(piece.nodes)]
    letters = _letters([node for piece in claims for node in piece.nodes])
    earlier: set[str] = set()
    for before, piece in zip([None, *pieces], pieces, strict=False):
        beside = before is not None and before.row == piece.row and (before.condition or not piece.joined)
        member = at(piece.nodes, 1).is_sign(r"\in")
        own, sides = _letters(piece.nodes), _sides(piece.nodes)
        mentioned = not letters.isdisjoint(own)
        ranged = _is_range(piece.nodes) and (mentioned and (beside or member) or claims and piece.introduced)
        if ranged or beside and _is_open_range(piece.nodes) and _letters(sides[1]) <= earlier:
            piece.condition = True
        elif not piece.condition:
            simple = any(_is_bounded(side) or _is_constant(side) for side in sides)
            if beside and piece.apart and simple and own <= earlier:
                doubts.append(f"`{excerpt(piece.nodes)}` was taken for a claim, not for a condition")
            earlier |= own


def _all_pieces(nodes: list[Node], doubts: list[str]) -> list[Piece]:
    rows = split(nodes, lambda node: node.is_sign(_ROW))[0]
    rows = [_without_annotations(_spell_integers(_open_asides(row)), doubts) for row in rows]
    statements = (_conditions_last(_close_gaps(row)) for row in _join_rows(rows))
    return [piece for i, statement in enumerate(statements) for piece in _pieces(statement, i)]


def listed_relations(nodes: list[Node]) -> list[list[Node]]:
    """The items of a list of hypotheses."""
    return [piece.nodes for piece in _pieces(_close_gaps(nodes), 0)]


def read_display(nodes: list[Node]) -> Display:
    display = Display()
    parts = split(nodes, lambda node: node.is_sign(r"\implies"))[0]
    if len(parts) > 2:
        raise BadInput("a chain of implications cannot be read; state one at a time")
    premises = [piece.nodes for piece in _all_pieces(parts[0], display.doubts)] if parts[1:] else []
    pieces = _all_pieces(parts[-1], display.doubts)
    if pieces:
        _mark_conditions(pieces, display.doubts)
    claims = [i for i, piece in enumerate(pieces) if not piece.condition]
    if not claims:
        raise BadInput("the formula states no relation" + ", only conditions" * bool(pieces))
    own: dict[int, list[list[Node]]] = {i: [] for i in claims}
    if claims[-1] - claims[0] + 1 == len(claims):
        premises += [piece.nodes for piece in pieces if piece.condition]
    else:
        waiting: list[list[Node]] = []
        last = None
        for i, piece in enumerate(pieces):
            if not piece.condition:
                own[i], waiting, last = waiting, [], i
            elif last is not None and (pieces[last].row == piece.row or i > claims[-1]):
                own[last].append(piece.nodes)
            else:
                waiting.append(piece.nodes)
        if not all(own.values()):
            display.doubts.append("each printed condition was applied only to the statement beside it")
    display.statements = [(pieces[i].nodes, premises + own[i]) for i in claims]
    return display
