"""Confirming a witness: a point, a finite law, or a path of either."""

from collections.abc import Iterator
from contextlib import suppress

from .algebra import ONE, Expr, add, variable
from .claims import Claim, Relation, Witness
from .context import Context
from .functions import floor
from .limits import FAR, Eventually, T
from .sequents import Reader
from .signs import NIL, NONNEG, POS, Fact
from .terms import Rejected, Term, require

ANY_CONSTANT = variable("C>0")


class Evaluation(Reader):
    """Reads terms at a witness, which must give every variable of the claim a value of its kind.

    The variables in `free` stay as they are, and all that is known of them is in `context`.
    """

    def __init__(self, claim: Claim, witness: Witness, context: Context, free: frozenset[str] = frozenset()) -> None:
        path = {} if "t" in free else {"t": T}
        super().__init__(Eventually(context.changed(integers=context.integers | {FAR})), values=path)
        random, fixed = claim.variables & claim.random, claim.variables - claim.random - free
        require(witness.values.keys() == fixed, f"the witness must give a value to exactly {sorted(fixed)}")
        require(all(atom.keys() == random for atom in witness.atoms), f"each atom must assign {sorted(random)}")
        require(len(witness.atoms) == len(witness.probs) and (witness.atoms or not random), "the law is incomplete")

        def value(term: Term, name: str = "") -> Expr:
            require(term.variables <= free | {"t"}, "a value of the witness mentions a variable")
            require(all(part.op not in ("E", "Var") for part in term.subterms()), "a value holds an expectation")
            result = self(term)
            if name in claim.integers:
                self.need(result - floor(self.context, result), NIL)
            return result

        shared = {name: value(term, name) for name, term in witness.values.items()}
        self.atoms = [
            {**shared, **{name: value(term, name) for name, term in a.items()}} for a in witness.atoms or [{}]
        ]
        self.probs = [value(term) for term in witness.probs] or [ONE]
        for probability in self.probs:
            self.need(probability, POS)
        self.need(add(self.probs) - 1, NIL)
        self.confirm("the witness is not made of numbers, integers and probabilities where it should be")
        for hypothesis in claim.given:
            for fact in self.at_each_atom(hypothesis):
                self.need(*fact)
        self.confirm("the witness does not evidently meet the hypotheses")

    def assume(self, fact: Fact) -> None:
        """Nothing is assumed at a witness: every need must be evident by itself."""

    def confirm(self, failure: str) -> None:
        require(all(need.evident for need in self.needs), failure)
        self.needs.clear()

    def visit(self, needed: bool = True) -> Iterator[None]:
        """Stand at each atom in turn, or only at the first."""
        outer = self.values
        for self.values in self.atoms if needed else self.atoms[:1]:  # noqa: B020
            yield
        self.values = outer

    def mean(self, term: Term) -> Expr:
        values = [self(term) for _ in self.visit()]
        return add(probability * value for probability, value in zip(self.probs, values, strict=True))

    def at_each_atom(self, relation: Relation) -> list[Fact]:
        bare = (relation.left - relation.right).unaveraged()
        varies = any(atom.get(name) != self.atoms[0].get(name) for atom in self.atoms for name in bare)
        if relation.op == "<~":
            return [Fact(self(relation.right) * ANY_CONSTANT - self(relation.left), NONNEG) for _ in self.visit(varies)]
        return [self.fact(relation) for _ in self.visit(varies)]


def breaks(context: Context, fact: Fact) -> bool:
    return not context.sign(fact.expr) & fact.signs


def confirm_domain(claim: Claim, witness: Witness) -> None:
    Evaluation(claim, witness, Context())


def confirm_refutation(claim: Claim, witness: Witness, context: Context, free: frozenset[str] = frozenset()) -> None:
    """The goal is defined and false at some atom; for a rate, whatever the constant."""
    evaluation = Evaluation(claim, witness, context.assuming(Fact(ANY_CONSTANT, POS)), free)
    facts = evaluation.at_each_atom(claim.goal)
    evaluation.confirm("the goal is not evidently defined at the witness")
    require(any(breaks(evaluation.context, fact) for fact in facts), "the goal does not evidently fail")


def confirm_undefined(claim: Claim, witness: Witness) -> None:
    """The first thing that the goal needs, and that is not evident, is evidently false."""
    evaluation = Evaluation(claim, witness, Context())
    with suppress(Rejected):  # reading cannot go on past a division by zero, but the need is on record by then
        evaluation.at_each_atom(claim.goal)
    unmet = next((need for need in evaluation.needs if not need.evident), None)
    require(
        unmet and unmet.context is evaluation.context and breaks(unmet.context, unmet.goal),  # not just in some case
        "the goal is not evidently undefined",
    )
