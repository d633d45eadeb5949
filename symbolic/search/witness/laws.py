"""A moment claim, restricted to laws on a few atoms, is a scalar claim about the atoms and their probabilities."""

from collections.abc import Mapping, Sequence

from ...kernel.claims import Claim, Relation, Witness
from ...kernel.terms import Term, call, total, var
from .isolate import isolate
from .numerals import written
from .ranges import Ranges
from .tidy import NAUGHT, UNIT, tidy


def averaged(term: Term, atoms: Sequence[Mapping[str, Term]], probs: Sequence[Term]) -> Term:
    """The term with each expectation and variance written out under a law."""
    if not term.args:
        return term
    args = [averaged(arg, atoms, probs) for arg in term.args]
    if term.op not in ("E", "Var"):
        return call(term.op, *args)

    def mean(inner: Term) -> Term:
        return total([prob * inner.substitute(atom) for atom, prob in zip(atoms, probs, strict=True)])

    return mean(args[0]) if term.op == "E" else mean(args[0] ** 2) - mean(args[0]) ** 2


class Laws:
    """The laws on `count` atoms. `claim` is the scalar claim, and `weights` names its free probabilities."""

    def __init__(self, claim: Claim, count: int) -> None:
        self._parameters = sorted(claim.variables - claim.random)
        prefix = "_" * max(map(len, claim.variables))  # longer than any name of the claim's own
        random = sorted(claim.random & claim.variables)
        self._atoms = [{name: var(f"{prefix}{name}_{index}") for name in random} for index in range(count)]
        self.weights = [f"{prefix}{index}" for index in range(count - 1)]
        free = [var(name) for name in self.weights]
        self._probs = [*free, UNIT - total(free)] if free else [UNIT]
        given = [Relation(prob, ">", NAUGHT) for prob in self._probs if free]
        given += [Relation(prob, "<", UNIT) for prob in free]
        given += self._spread_over_roots(claim)
        means = {old.left: old.right for old in claim.given if old.op == "==" and old.left.op == "E"}
        for hypothesis in claim.given:
            given += self.instances(Relation(_centred(hypothesis.left, means), hypothesis.op, hypothesis.right))
        integers = [atom[name].name for atom in self._atoms for name in claim.integers & atom.keys()]
        self.claim = Claim(self.instances(claim.goal)[0], tuple(given), claim.integers.union(integers))

    def _spread_over_roots(self, claim: Claim) -> list[Relation]:
        """Where an equation such as V^2 == 1 leaves a variable two values, the atoms take each combination in turn."""
        ranges, pinned, bit = Ranges(claim.given), [], 0
        for equation in claim.given:
            bare = (equation.left - equation.right).unaveraged() & claim.random
            if equation.op == "==" and len(bare) == 1 and len(self._atoms) > 1:
                (name,) = bare
                solutions = (isolate(equation, name, ranges, branch) or () for branch in (0, 1))
                roots = list(dict.fromkeys(tidy(bound.value) for bounds in solutions for bound in bounds))
                if len(roots) == 2:
                    shift, bit = bit % (len(self._atoms) - 1).bit_length(), bit + 1
                    pinned += [Relation(atom[name], "==", roots[i >> shift & 1]) for i, atom in enumerate(self._atoms)]
        return pinned

    def instances(self, relation: Relation) -> list[Relation]:
        """The relation at each atom, or just once if it speaks only of averages."""
        left, right = (averaged(side, self._atoms, self._probs) for side in (relation.left, relation.right))
        relation = Relation(left, relation.op, right)
        bare = relation.variables & self._atoms[0].keys()
        return [relation.substitute(atom) for atom in self._atoms] if bare else [relation]

    def point(self, witness: Witness) -> dict[str, Term]:
        """The inverse of `witness`, and empty if the law has another number of atoms."""
        if len(witness.atoms) != len(self._atoms):
            return {}
        pairs = zip(self._atoms, witness.atoms, strict=True)
        values = {ours[name].name: theirs[name] for ours, theirs in pairs for name in ours}
        return {**witness.values, **values, **dict(zip(self.weights, witness.probs, strict=False))}

    def witness(self, values: Mapping[str, Term]) -> Witness:
        shares: dict[tuple[Term, ...], Term] = {}
        for atom, prob in zip(self._atoms, self._probs, strict=True):
            place = tuple(values[part.name] for part in atom.values())
            shares[place] = shares.get(place, NAUGHT) + prob.substitute(values)
        atoms = tuple(dict(zip(self._atoms[0], place, strict=True)) for place in shares)
        probs = tuple(written(tidy(share)) for share in shares.values())
        return Witness({name: values[name] for name in self._parameters}, atoms, probs)


def _centred(term: Term, means: Mapping[Term, Term]) -> Term:
    """A variance whose mean is given, as an expectation: that is linear in the probabilities."""
    mean = means.get(call("E", *term.args)) if term.op == "Var" else None
    return term if mean is None else call("E", (term.args[0] - mean) ** 2)
