"""Laws on finitely many points whose atoms and probabilities are sympy expressions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy

Atom = Mapping[sympy.Symbol, sympy.Expr]


def only_solution(equations: Sequence[sympy.Expr], unknowns: Sequence[sympy.Symbol]) -> dict[sympy.Symbol, sympy.Expr]:
    """The values at which every expression is zero. A derivation may not pick among several, so that is an error."""
    solutions = sympy.solve(equations, unknowns, dict=True, simplify=False)
    if len(solutions) != 1 or solutions[0].keys() != set(unknowns):
        raise ValueError(f"the equations {list(equations)} do not have exactly one solution in {list(unknowns)}")
    return solutions[0]


@dataclass(frozen=True)
class FiniteLaw:
    """The random variables take the values `atoms[i]` with probability `probs[i]`."""

    atoms: Sequence[Atom]
    probs: Sequence[sympy.Expr]

    @classmethod
    def from_moments(cls, atoms: Sequence[Atom], means: Mapping[sympy.Expr, sympy.Expr]) -> FiniteLaw:
        """The one law on these atoms under which each expression has the given mean."""
        unknown = cls(atoms, [sympy.Dummy("p") for _ in atoms])
        equations = [sum(unknown.probs) - 1, *(unknown.mean(function) - mean for function, mean in means.items())]
        return unknown.substitute(only_solution(equations, unknown.probs))

    def substitute(self, values: Atom) -> FiniteLaw:
        atoms = [{name: sympy.S(value).subs(values) for name, value in atom.items()} for atom in self.atoms]
        return FiniteLaw(atoms, [sympy.S(prob).subs(values) for prob in self.probs])

    def mean(self, function: sympy.Expr) -> sympy.Expr:
        return sympy.Add(*(prob * function.subs(atom) for atom, prob in zip(self.atoms, self.probs, strict=True)))

    def variance(self, function: sympy.Expr) -> sympy.Expr:
        return self.mean(function**2) - self.mean(function) ** 2

    def divergence(self, density: sympy.Expr, other: sympy.Expr) -> sympy.Expr:
        """The KL divergence between the two laws that have these densities with respect to this one."""
        return self.mean(density * sympy.expand_log(sympy.log(density / other)))
