import random
from itertools import combinations

import pytest

from lemmacheck.report import graph


def random_steps(count, seed):
    rng = random.Random(seed)
    ids = [f"lemma-{index}" for index in range(count)]
    steps = {id: rng.sample(ids[max(i - 20, 0) : i], min(i, rng.randrange(4))) for i, id in enumerate(ids)}
    return dict(rng.sample(list(steps.items()), count)) if seed else steps


SHAPES = {
    "random": random_steps(150, 0),
    "shuffled": random_steps(150, 1),
    "chain": {str(i): [str(i - 1)] * bool(i) for i in range(1500)},
    "fan in": {**{str(i): [] for i in range(150)}, "theorem": [str(i) for i in range(150)]},
    "fan out": {"lemma": [], **{str(i): ["lemma"] for i in range(150)}},
    "complete": {str(i): [str(j) for j in range(i)] for i in range(30)},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_large_graph_is_complete_and_legible(shape):
    steps = SHAPES[shape]
    panels = graph.panels(steps, list(steps))
    assert sorted(node.id for panel in panels for node in panel.nodes if not node.borrowed) == sorted(steps)
    for panel in panels:
        nodes = {node.id: node for node in panel.nodes}
        assert panel.width <= 1200
        assert all(n.x >= 0 and n.x + n.width <= panel.width for n in panel.nodes)
        assert all(0 <= n.y <= panel.height - graph.HEIGHT for n in panel.nodes)
        assert all(a.x != b.x or abs(a.y - b.y) > graph.HEIGHT for a, b in combinations(panel.nodes, 2))
        reaches = {id: set() for id in nodes}
        for step, use, _ in sorted(panel.edges, key=lambda edge: nodes[edge.use].x):
            assert step in steps[use] and nodes[step].x + nodes[step].width < nodes[use].x
            reaches[use] |= {step} | reaches[step]
        assert all(node.borrowed or reaches[node.id] >= set(steps[node.id]) for node in panel.nodes)


def test_a_section_borrows_the_steps_that_it_uses():
    (panel,) = graph.panels({"a": [], "b": ["a"], "c": ["b"], "d": ["b", "c"]}, ["c", "d"])
    assert {node.id: node.borrowed for node in panel.nodes} == {"b": True, "c": False, "d": False}
    assert {edge[:2] for edge in panel.edges} == {("b", "c"), ("c", "d")}


def test_lines_do_not_cross_where_they_need_not():
    (panel,) = graph.panels({"a": [], "b": [], "c": [], "x": ["a", "c"], "y": ["b"], "z": ["y", "x"]}, "abcxyz")
    y = {node.id: node.y for node in panel.nodes}
    assert (y["a"] < y["b"]) == (y["c"] < y["b"]) == (y["x"] < y["y"])
