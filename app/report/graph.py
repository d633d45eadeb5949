"""Lays out the dependency graph, as panels that are each small enough to read. Steps stand left of their uses."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import accumulate, combinations, pairwise
from statistics import fmean
from typing import NamedTuple

MOST_COLUMNS, MOST_STATEMENTS = 6, 36  # in one panel
LONGEST_LABEL = 34
# In pixels.
LETTER, PADDING, HEIGHT, ROW_GAP, LANE, COLUMN_GAP, MARGIN = 6.7, 16, 34, 8, 2, 46, 4

Steps = Mapping[str, Sequence[str]]  # for each id, the ids that it uses


class Slot(NamedTuple):
    """A statement's place in a column. To the right of its box, its longer edges share one lane."""

    id: str
    column: int


@dataclass
class Node:
    id: str
    label: str
    x: float
    y: float
    width: float
    borrowed: bool  # it belongs to another panel


class Edge(NamedTuple):
    step: str
    use: str
    path: str


@dataclass
class Panel:
    nodes: list[Node]
    edges: list[Edge]
    width: float
    height: float

    @cached_property
    def paths_at(self) -> Mapping[str, str]:
        paths: defaultdict[str, str] = defaultdict(str)
        for step, use, path in self.edges:
            paths[step] += path
            paths[use] += path
        return paths


def panels(steps: Steps, own: Sequence[str]) -> list[Panel]:
    """The statements in `own`, with their steps. One that is tied to no other has a panel to itself."""
    found, mine = [], set(own)
    for component in _components({id: steps[id] for id in own}):
        for piece in _cut({id: steps[id] for id in component if id in mine}):
            for part in _components({id: steps[id] for id in piece}):
                found.append(_draw({id: steps[id] if id in piece else () for id in part}, piece))
    return found


def around(id: str, steps: Sequence[str], uses: Sequence[str]) -> Panel:
    """One statement between its steps and its uses."""
    nearby = {**dict.fromkeys(steps, ()), id: steps, **dict.fromkeys(uses, (id,))}
    return _draw(nearby, nearby)


def _components(steps: Steps) -> Iterator[list[str]]:
    neighbours: dict[str, list[str]] = defaultdict(list, {id: [] for id in steps})
    for id in steps:
        for step in steps[id]:
            neighbours[id].append(step)
            neighbours[step].append(id)
    place = {id: index for index, id in enumerate(neighbours)}
    for start in place:
        if start in neighbours:
            queue = [start]
            for id in queue:
                queue += neighbours.pop(id, [])
            yield sorted(set(queue), key=place.__getitem__)


def _in_order(steps: Steps) -> list[str]:
    """The paper's order, except that a statement comes after its steps."""
    order: dict[str, None] = {}
    stack = [(id, False) for id in reversed([*steps])]
    while stack:
        id, ready = stack.pop()
        if ready:
            order[id] = None
        elif id in steps and id not in order:
            stack += [(id, True), *((step, False) for step in reversed(steps[id]))]
    return list(order)


def _cut(steps: Steps) -> list[dict[str, int]]:
    """Pieces that each fit a panel, with the depth of each statement in its piece."""
    pieces: list[dict[str, int]] = [{}]
    for id in _in_order(steps):
        depth = max((pieces[-1].get(step, 0) + 1 for step in steps[id]), default=0)
        if depth == MOST_COLUMNS or len(pieces[-1]) == MOST_STATEMENTS:
            pieces.append({})
            depth = min(depth, 1)
        pieces[-1][id] = depth
    return pieces


def _draw(steps: Steps, own: Container[str]) -> Panel:
    column_of, edges = _columns(steps)
    routes = {
        (step, use): [*(Slot(step, c) for c in range(column_of[step], column_of[use])), Slot(use, column_of[use])]
        for step, use in edges
    }
    columns: list[list[Slot]] = [[] for _ in range(max(column_of.values()) + 1)]
    for slot in dict.fromkeys([*map(Slot._make, column_of.items()), *(slot for r in routes.values() for slot in r)]):
        columns[slot.column].append(slot)
    sizes = {slot: HEIGHT if column_of[slot.id] == slot.column else LANE for column in columns for slot in column}
    y = _heights(columns, sizes, list(dict.fromkeys(hop for route in routes.values() for hop in pairwise(route))))

    labels = {id: id if len(id) <= LONGEST_LABEL else f"{id[: LONGEST_LABEL - 13]}…{id[-12:]}" for id in steps}
    widths = [
        round(PADDING + LETTER * max(10, *(_length(labels[slot.id]) * (sizes[slot] == HEIGHT) for slot in column)))
        for column in columns
    ]
    x = list(accumulate((width + COLUMN_GAP for width in widths), initial=MARGIN))

    def path(route: list[Slot]) -> str:
        text = f"M{x[route[0].column] + widths[route[0].column]} {y[route[0]]}"
        for a, b in pairwise(route):
            middle = x[b.column] - COLUMN_GAP // 2
            text += f"C{middle} {y[a]} {middle} {y[b]} {x[b.column] - 5} {y[b]}"
            text += "h5" if b == route[-1] else f"h{widths[b.column] + 5}"
        return text

    nodes = [
        Node(id, labels[id], x[c], y[Slot(id, c)] - HEIGHT // 2, widths[c], id not in own)
        for id, c in column_of.items()
    ]
    lines = [Edge(*edge, path(route)) for edge, route in routes.items()]
    return Panel(nodes, lines, x[-1] - COLUMN_GAP + MARGIN, max(y.values()) + HEIGHT // 2 + MARGIN)


def _length(label: str) -> int:
    return sum(2 if ord(letter) > 0x2E7F else 1 for letter in label)  # East Asian letters are wide


def _columns(steps: Steps) -> tuple[dict[str, int], list[tuple[str, str]]]:
    """Each statement as near its uses as it can be, and the edges that no longer route implies."""
    order = list(TopologicalSorter(steps).static_order())
    column: dict[str, int] = {}
    behind: dict[str, set[str]] = {}
    uses: dict[str, list[str]] = defaultdict(list)
    for id in order:
        column[id] = max((column[step] + 1 for step in steps[id]), default=0)
        implied = set().union(*(behind[step] for step in steps[id]))
        behind[id] = implied.union(steps[id])
        for step in steps[id]:
            uses[step] += [id] * (step not in implied)
    for id in reversed(order):
        column[id] = min((column[use] - 1 for use in uses[id]), default=column[id])
    return {id: column[id] for id in steps}, [(id, use) for id in steps for use in uses[id]]


def _heights(
    columns: list[list[Slot]], sizes: Mapping[Slot, int], hops: Sequence[tuple[Slot, Slot]]
) -> dict[Slot, int]:
    """Sweep to and fro, moving each slot toward its neighbours, and keep the order with the fewest crossings."""
    before, after = defaultdict(list), defaultdict(list)
    for a, b in hops:
        before[b].append(a)
        after[a].append(b)
    y: dict[Slot, float] = {}
    for column in columns:
        y |= _spread(column, dict.fromkeys(column, 0.0), sizes)
    attempts = []
    for sweep in range(8):
        for column in columns[:: 1 if sweep % 2 else -1]:
            wanted = {slot: fmean(y[n] for n in (before if sweep % 2 else after)[slot] or [slot]) for slot in column}
            column.sort(key=wanted.__getitem__)
            y |= _spread(column, wanted, sizes)
        attempts.append(dict(y))
    y = min(attempts, key=lambda y: _crossings(hops, y))
    for column in columns * 12:
        column.sort(key=y.__getitem__)
        y |= _spread(
            column, {slot: fmean(y[n] for n in before[slot] + after[slot] or [slot]) for slot in column}, sizes
        )
    top = min(y[slot] - sizes[slot] / 2 for slot in y)
    return {slot: round(y[slot] - top) + MARGIN for slot in y}


def _crossings(hops: Iterable[tuple[Slot, Slot]], y: Mapping[Slot, float]) -> int:
    # A slot that shares an end with very many others would make this quadratic, so only a sample is counted.
    pairs = combinations(list(hops)[:200], 2)
    return sum(a.column == c.column and (y[a] - y[c]) * (y[b] - y[d]) < 0 for (a, b), (c, d) in pairs)


def _spread(column: Sequence[Slot], wanted: Mapping[Slot, float], sizes: Mapping[Slot, int]) -> dict[Slot, float]:
    """The nearest heights, in least squares, at which the slots keep their order and do not touch."""
    offsets = list(accumulate(((sizes[a] + sizes[b]) / 2 + ROW_GAP for a, b in pairwise(column)), initial=0.0))
    pools: list[tuple[float, int]] = []  # adjacent violators: the mean and the number of slots
    for slot, offset in zip(column, offsets, strict=True):
        mean, count = wanted[slot] - offset, 1
        while pools and pools[-1][0] > mean:
            other, others = pools.pop()
            mean, count = (mean * count + other * others) / (count + others), count + others
        pools.append((mean, count))
    means = (mean for mean, count in pools for _ in range(count))
    return {slot: mean + offset for slot, mean, offset in zip(column, means, offsets, strict=True)}
