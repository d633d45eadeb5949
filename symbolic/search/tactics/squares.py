"""Writing a polynomial as a sum of squares, each times a fact, with a Gram matrix for each fact."""

from collections import defaultdict
from functools import reduce
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat

from ...kernel.algebra import ONE, Atom, Expr, Monomial, Rational, add, expand, lift
from ...kernel.signs import NONNEG, POS, Fact
from ..plans import Plans, View
from ..samples import Array, as_float
from ..semidefinite import central_solution, completed_squares, nearby_solutions, row_space
from .linear import monomial_fact, oriented, product, summed

MOST_GENERATORS, MOST_DEGREE, MOST_CANDIDATES, MOST_SIZE = 6, 8, 130, 45
Generators = dict[Atom, Rational]


class Block(NamedTuple):
    """A fact, which is to be multiplied by squares of combinations of `basis`."""

    fact: Fact
    basis: list[Expr]


def generators(view: View) -> Generators:
    """The atoms in which the goal may be a polynomial, each with its unit exponent.

    The normal form rewrites the square of a root or a cosine, so that those identities come for free.
    """
    found: Generators = {Atom("var", name=x): 1 for x in sorted(view.sequent.variables)}
    for atom, k in (power for monomial, _ in expand(view.expr).ordered for power in monomial.powers):
        if atom.variables and (k.denominator == 2 or atom.kind in ("sin", "cos")):
            found[atom] = fmpq(1, k.denominator)
    angles = {x for atom in found if atom.kind in ("sin", "cos") for x in atom.variables}
    return {atom: unit for atom, unit in found.items() if atom.key not in angles}


def degree(e: Expr, units: Generators) -> int | None:
    """None for anything but a polynomial in the generators."""
    exponents = [[fmpq(k) / units.get(atom, -k) for atom, k in m.powers] for m in expand(e).terms]
    plain = all(k > 0 and k.q == 1 for ks in exponents for k in ks)
    return max((int(sum(ks)) for ks in exponents), default=0) if plain else None


def candidates(facts: list[Fact], units: Generators, top: int) -> list[Block]:
    blocks = []
    for fact in facts:
        if (own := degree(fact.expr, units)) is not None and own <= top:
            halves = (c for k in range((top - own) // 2, -1, -1) for c in combinations_with_replacement(units, k))
            basis = (lift(Monomial((atom, units[atom]) for atom in half)) for half in halves)
            blocks.append(Block(fact, [e for e in basis if expand(e) == e]))
    return blocks


def equations(blocks: list[Block]) -> dict[Monomial, dict[tuple[int, int, int], Rational]]:
    """For each monomial, what entry (i, j) of each block's matrix adds to its coefficient."""
    rows: dict[Monomial, dict[tuple[int, int, int], Rational]] = defaultdict(dict)
    for b, (fact, basis) in enumerate(blocks):
        multiplier = expand(fact.expr)
        for i, j in combinations_with_replacement(range(len(basis)), 2):
            for monomial, c in expand(basis[i] * basis[j] * multiplier).terms.items():
                rows[monomial][b, i, j] = c if i == j else 2 * c
    return dict(sorted(rows.items(), key=lambda row: row[0].key))


def pruned(blocks: list[Block], goal: Expr) -> list[Block]:
    """A square that nothing can cancel, and that the goal lacks, has weight zero."""
    rows = [row for monomial, row in equations(blocks).items() if monomial not in goal.terms]
    unused: set[tuple[int, int]] = set()
    before = -1
    while len(unused) > before:
        before = len(unused)
        for row in rows:
            live = {(b, i, j): c > 0 for (b, i, j), c in row.items() if unused.isdisjoint([(b, i), (b, j)])}
            if all(i == j for _, i, j in live) and len(set(live.values())) == 1:
                unused.update((b, i) for b, i, _ in live)
    kept = (Block(f, [e for i, e in enumerate(basis) if (b, i) not in unused]) for b, (f, basis) in enumerate(blocks))
    return [block for block in kept if block.basis]


def gram_matrices(blocks: list[Block], goal: Expr) -> list[Array] | None:
    rows, starts = equations(blocks), np.cumsum([0, *(len(block.basis) for block in blocks)])
    if starts[-1] > MOST_SIZE or not goal.terms.keys() <= rows.keys():
        return None
    tensor = np.zeros((len(rows), starts[-1], starts[-1]))
    for matrix, row in zip(tensor, rows.values(), strict=True):
        for (b, i, j), c in row.items():
            matrix[starts[b] + i, starts[b] + j] = as_float(c) / 2
    values = np.array([as_float(goal.terms.get(monomial, 0)) for monomial in rows])
    scale = np.abs(values).max()
    x = central_solution(tensor + tensor.transpose(0, 2, 1), values / scale)
    return None if x is None else [x[a:b, a:b] * scale for a, b in zip(starts, starts[1:], strict=False)]


def combined(weights: list[Rational], basis: list[Expr]) -> Expr:
    return add(e * weight for weight, e in zip(weights, basis, strict=True))


def exact_parts(blocks: list[Block], matrices: list[Array], goal: Expr, floor: float) -> list[Fact] | None:
    spaces = [row_space(matrix, floor) for matrix in matrices]
    blocks = [
        Block(f, [combined(row, basis) for row in s.values()]) for (f, basis), s in zip(blocks, spaces, strict=True)
    ]
    guess = {
        (b, i, j): matrices[b][p, q]
        for b, space in enumerate(spaces)
        for (i, p), (j, q) in combinations_with_replacement(enumerate(space), 2)
    }
    rows = dict.fromkeys(goal.terms, dict[tuple[int, int, int], Rational]()) | equations(blocks)
    system = fmpq_mat([[*(row.get(entry, 0) for entry in guess), goal.terms.get(m, 0)] for m, row in rows.items()])
    for solution in nearby_solutions(system, list(guess.values())):
        exact, parts = dict(zip(guess, solution, strict=True)), []
        for b, (fact, basis) in enumerate(blocks):
            span = range(len(basis))
            squares = completed_squares([[exact[b, min(i, j), max(i, j)] for j in span] for i in span])
            if squares is None:
                break
            roots = ((weight, combined(row, basis)) for weight, row in squares)
            parts += [product(fact, Fact(e**2 * weight, NONNEG if e.variables else POS)) for weight, e in roots]
        else:
            return parts
    return None


def by_squares(view: View) -> Plans:
    units = generators(view)
    top = degree(view.expr, units) if 3 <= len(units) <= MOST_GENERATORS else None
    if view.signs not in (POS, NONNEG) or not top or not 2 <= top <= MOST_DEGREE:
        return
    curved = any((degree(fact.expr, units) or 0) > 1 for fact in view.context.facts)
    signed = [fact for power in units.items() if (fact := monomial_fact(view, Monomial([power])))]
    signs = [reduce(product, some, Fact(ONE, POS)) for k in range(top + 1) for some in combinations(signed, k)]
    for facts in dict.fromkeys([(signs[0],), (*signs, *oriented(view))]):
        yield from decompositions(view, candidates(list(facts), units, top + curved * (top % 2)))


def decompositions(view: View, blocks: list[Block]) -> Plans:
    if sum(len(block.basis) for block in blocks) > MOST_CANDIDATES:
        return
    goal = expand(view.expr)
    blocks = pruned(blocks, goal)
    matrices = gram_matrices(blocks, goal) or []
    for share in (1e-4, 1e-7) if matrices else ():
        parts = exact_parts(blocks, matrices, goal, share * max(np.abs(matrix).max() for matrix in matrices))
        if parts and (view.signs == NONNEG or any(part.signs == POS for part in parts)):
            yield summed(tuple(parts))
            return
