"""The rules that reduce a whole claim: to other claims, or at last to sequents."""

from dataclasses import replace

from .claims import Claim, Relation
from .context import Context
from .sequents import Reader, Sequent
from .terms import Term, call, number, require, total, var

PARTIAL = ("div", "pow", "log", "sqrt", "factorial", "binomial")


def defined(term: Term) -> Relation:
    return Relation(term, "==", term)


def bare_random(claim: Claim, *terms: Term) -> bool:
    return any(term.unaveraged() & claim.random for term in terms)


def hypotheses_of(claim: Claim) -> Reader:
    """A reader whose context holds the hypotheses, and so also whatever makes them defined."""
    reader = Reader(Context(claim.integers), claim.random)
    for hypothesis in claim.given:
        reader.assume(reader.fact(hypothesis))
    reader.needs.clear()
    return reader


def unfold(claim: Claim) -> list[Sequent]:
    """Both sides are defined, and the relation holds. Random variables stand at any one atom of their law."""
    reader = hypotheses_of(claim)
    goal = reader.fact(claim.goal)
    return [*reader.needs, Sequent(reader.context, goal)]


def given(claim: Claim) -> list[Claim]:
    """The goal is one of the hypotheses."""
    require(claim.goal in claim.given, "the goal is not a hypothesis")
    return []


def split(claim: Claim, case: Relation) -> list[Claim]:
    """A relation is defined, and either holds or does not. It cannot be random, as it might do both.

    A rate cannot be split: where its right side is negative, the larger of two constants does not serve for both.
    """
    require(claim.goal.op != "<~", "a rate needs its constant before a split")
    require(not bare_random(claim, case.left, case.right), "cannot split on a random event")
    return [claim.with_goal(defined(case.left - case.right)), claim.assuming(case), claim.assuming(case.negated())]


def lemma(claim: Claim, used: Claim, values: dict[str, Term]) -> list[Claim]:
    """Use another claim at these values of its variables; a variable without one stands for itself.

    The goals are: the used claim; its hypotheses at the values; that integers get integers, and that any value which
    might not be is defined; and this claim, given the conclusion. A claim about expectations holds for fixed
    parameters only, so those must not become random.
    """
    require(used.kind in ("scalar", "moment"), "only a scalar or moment claim can be used")
    relations = (used.goal, *used.given)
    averages = any(part.op in ("E", "Var") for r in relations for part in (r.left - r.right).subterms())
    needs = [hypothesis.substitute(values) for hypothesis in used.given]
    for name in sorted(used.variables):
        value = values.get(name, var(name))
        require(name in used.random or not averages or not bare_random(claim, value), f"{name} cannot be random")
        if name in used.integers and not (value.op == "var" and value.name in claim.integers):
            needs.append(Relation(call("floor", value), "==", value))
        elif any(part.op in PARTIAL for part in value.subterms()):
            needs.append(defined(value))
    return [used, *map(claim.with_goal, needs), claim.assuming(used.goal.substitute(values))]


def have_claim(claim: Claim, step: Relation) -> list[Claim]:
    """Prove a relation, then use it."""
    return [claim.with_goal(step), claim.assuming(step)]


def average(claim: Claim, pointwise: Relation) -> list[Claim]:
    """What holds at every atom of a finite law holds on average. That is not so of `!=`."""
    require(pointwise.op not in ("!=", "<~"), f"{pointwise.op} cannot be averaged")
    means = Relation(call("E", pointwise.left), pointwise.op, call("E", pointwise.right))
    return [claim.with_goal(pointwise), claim.assuming(means)]


def vanishing(claim: Claim, term: Term) -> list[Claim]:
    """Every atom has positive probability, so what is never negative and has no positive mean is zero at each."""
    zero = number(0)
    return [
        claim.with_goal(Relation(term, ">=", zero)),
        claim.with_goal(Relation(call("E", term), "<=", zero)),
        claim.assuming(Relation(term, "==", zero)),
    ]


def average_pairs(claim: Claim, op: str, *terms: Term) -> list[Claim]:
    """For an independent copy X' of the random variables: if the sum of f(X) g(X') is `op` 0, so is that of E[f] E[g].

    The terms are f, g, f, g and so on. The copy meets the same hypotheses and has the same expectations.
    """
    require(op not in ("!=", "<~") and len(terms) % 2 == 0, "expected an order relation and pairs of terms")
    copies = {name: var(name + "_copy") for name in claim.random}
    names = frozenset(copy.name for copy in copies.values())
    require(
        names.isdisjoint(claim.variables.union(claim.integers, claim.random, *(t.variables for t in terms))), "in use"
    )

    def copied(term: Term) -> Term:
        if term.op in ("E", "Var") or not term.args:
            return copies.get(term.name, term)
        return call(term.op, *map(copied, term.args))

    pairs = list(zip(terms[::2], terms[1::2], strict=True))
    again = [
        Relation(copied(h.left), h.op, copied(h.right)) for h in claim.given if bare_random(claim, h.left, h.right)
    ]
    pointwise = Relation(total([f * copied(g) for f, g in pairs]), op, number(0))
    means = Relation(total([call("E", f) * call("E", g) for f, g in pairs]), op, number(0))
    return [replace(claim.assuming(*again), goal=pointwise, random=claim.random | names), claim.assuming(means)]


def constant(claim: Claim, value: Term) -> list[Claim]:
    """A rate holds with this absolute constant, which is positive."""
    require(claim.goal.op == "<~" and not value.variables, "expected a rate, and a constant without variables")
    explicit = Relation(claim.goal.left, "<=", call("mul", value, claim.goal.right))
    return [Claim(Relation(value, ">", number(0))), claim.with_goal(explicit)]
