"""What several sections refer to."""

from lemmacheck.spec import Statement, use
from lemmacheck.spec.statement import Use
from lemmacheck.symbolic.kernel.claims import Relation
from lemmacheck.symbolic.kernel.terms import Term
from lemmacheck.symbolic.syntax.fields import Value, as_term

SMALL_STEP = "2^16*eta*(Lam + 1) < 1"


def at[Formula: (Term, Relation)](formula: Formula, **values: Value) -> Formula:
    return formula.substitute({name: as_term(value) for name, value in values.items()})


def conclusion(statement: Statement, **values: Value) -> Relation:
    return at(statement.claims[-1].goal, **values)


def regret_bound(n: str) -> Use:
    """Theorem B.1, with values measured from the optimal one. `J` is the total shortfall of the predicted optimum."""
    return use("theorem-B.1", n=n, best=0, earned=f"-Reg/({n})", predicted="-J", D="OptEst - J/gamma")
