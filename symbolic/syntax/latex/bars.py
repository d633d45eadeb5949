"""Pairs up vertical bars, which look the same whether they open or close."""

from .nodes import Node, at
from .symbols import ALL_RELATIONS, OPERATORS

_OPENERS = {"|": r"\lvert", r"\|": r"\lVert"}
_NO_OPERAND = ALL_RELATIONS | (OPERATORS - {"-"}) | {"", ",", ";", ".", ":", "!", "&", "\\\\", r"\quad"}
_MAX_NESTING = 4
_Choices = tuple[bool, "_Choices"] | None  # whether each bar opens, the last one first


def pair_bars(nodes: list[Node]) -> list[Node]:
    """Bars that pair up in exactly one way become brackets. Others stay signs, as in `P(A|B)` and `|a|b|c|`."""
    if not any(node.among(_OPENERS) for node in nodes):
        return nodes
    opens = _only_pairing(nodes, eager=False) or _only_pairing(nodes, eager=True)
    if opens is None:
        return nodes
    levels: list[list[Node]] = [[]]
    for node in nodes:
        if not node.among(_OPENERS):
            levels[-1].append(node)
        elif opens.pop():
            levels.append([node])
        else:
            opener, *inside = levels.pop()
            bracket = _OPENERS[node.text]
            if node.text == "|" and len(inside) == 1 and inside[0].typed == "|" and inside[0].bare:
                bracket, inside = r"\lVert", inside[0].inside
            levels[-1].append(Node("bracket", bracket, opener.line, [inside], node.sub, node.sup, typed=node.text))
    return levels[0]


def _only_pairing(nodes: list[Node], eager: bool) -> list[bool] | None:
    """If `eager`, the first of two adjacent bars closes where it can, as in `|a||b||c|`."""
    # A state is the bars that are open, and whether the last one opened. It maps to its number of ways, and one way.
    states: dict[tuple[tuple[str, ...], bool], tuple[int, _Choices]] = {((), False): (1, None)}
    for i, node in enumerate(nodes):
        if node.among(ALL_RELATIONS):
            states = {state: way for state, way in states.items() if not state[0]}
        if not node.among(_OPENERS):
            continue
        before, after = at(nodes, i - 1), at(nodes, i + 1)
        following: dict[tuple[tuple[str, ...], bool], tuple[int, _Choices]] = {}
        for (unclosed, just_opened), (ways, choices) in states.items():
            complete = not just_opened if before.among(_OPENERS) else before.ends_operand
            closes = complete and unclosed[-1:] == (node.text,)
            must_close = closes and (after.is_sign("-") or eager and after.is_sign(node.text))
            opens = node.bare and not after.among(_NO_OPERAND) and not must_close
            moves = [(unclosed[:-1], False)] * closes + [((*unclosed, node.text), True)] * opens
            for state in moves:
                if len(state[0]) <= _MAX_NESTING:
                    following[state] = (min(ways + following.get(state, (0,))[0], 2), (state[1], choices))
        states = following
    ways, choices = states.get(((), False), (0, None))
    answers = []
    while choices:
        answers.append(choices[0])
        choices = choices[1]
    return answers if ways == 1 else None
