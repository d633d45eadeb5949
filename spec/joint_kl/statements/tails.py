"""Appendix A.1, second part: from the variance bound to the tails of a sample mean."""

from lemmacheck.spec import Paper, use

from ..derivations import BERNSTEIN
from .notation import LOG_RATIO
from .variance import LINEAR, PRINTED

SAMPLE = ["n >= 1", "k >= 1", "L > 0"]
SLOPES = {"room": "lam^2/(2*(1 - lam*B/3))", "down": "lam*(1 - lam*C/2)", "up": "lam + room*C"}


def state(paper: Paper) -> None:
    tails(paper)
    bernstein_inequality(paper)


def tails(paper: Paper) -> None:
    paper.section(
        "Tail bounds",
        "`fit` is the mean of `Y` over the sample. The repairs use the linear constant `B + 2`, and hold for `k` "
        "policies at once.",
    )
    gauge = {"y": "Y", "phi": BERNSTEIN.gauge}
    paper.claim(
        "exponential-scaled",
        "exp(-lam*y) - 1 + lam*y <= lam^2*max(y^2/2, phi)",
        given="0 <= lam <= 1",
        where={"phi": BERNSTEIN.gauge},
        title="Scaling the exponential's remainder",
    )
    paper.claim(
        "larger-remainder",
        "x <= lam^2*C/2*phi",
        given=["C >= 2", "y^2 <= C*phi", "x <= lam^2*max(y^2/2, phi)"],
        title="The pointwise bound covers both cases",
    )
    paper.claim(
        "mgf-lower-pointwise",
        "exp(-lam*y) - 1 + lam*y <= lam^2*C/2*phi",
        given=["C >= 2", "y^2 <= C*phi", "0 <= lam <= 1"],
        where={"phi": BERNSTEIN.gauge},
        uses=["exponential-scaled", use("larger-remainder", x="exp(-lam*y) - 1 + lam*y", phi="phi")],
        title="The scaled remainder is within the original one",
    )
    paper.claim(
        "mgf-lower",
        "E[exp(-lam*Y)] <= 1 - down*E[Y]",
        given=["C >= 2", "Y^2 <= C*phi", "E[exp(-Y)] <= 1", "0 <= lam <= 1"],
        random="Y",
        where=gauge | SLOPES,
        uses=use("mgf-lower-pointwise", y="Y"),
        lemmas=[
            "E[exp(-lam*Y) - 1 + lam*Y] <= E[lam^2*C/2*phi]",
        ],
        title="The generating function, for the lower tail",
        note="The sharp constant meets these hypotheses, and so does any larger one.",
    )
    paper.claim(
        "exponential-quadratic",
        "exp(x) <= 1 + x + x^2/(2*(1 - b/3))",
        given=["x <= b", "0 <= b < 3"],
        title="Bernstein's bound on the exponential",
    )
    paper.claim(
        "mgf-upper",
        "E[exp(lam*Y)] <= 1 + up*E[Y]",
        given=["B > 0", "Y <= B", "E[Y^2] <= C*E[Y]", "lam >= 0", "lam*B < 3"],
        random="Y",
        where=SLOPES,
        uses=use("exponential-quadratic", x="lam*Y", b="lam*B"),
        lemmas="E[exp(lam*Y)] <= E[1 + lam*Y + room*Y^2]",
        title="The generating function, for the upper tail",
    )
    paper.claim("log-tangent", "log(x) <= x - 1", given="x > 0", title="The logarithm is below its tangent")

    paper.claim(
        "lower-tail",
        "down*E[Y] <= lam*fit + L/n",
        given=[*LOG_RATIO, "0 <= lam <= 1", *SAMPLE],
        random="Y",
        where=LINEAR | SLOPES,
        probability="1 - k*exp(-L)",
        uses=[
            use("chernoff", X="-lam*Y", average="-lam*fit"),
            use("log-tangent", x="E[exp(-lam*Y)]"),
            use("bernstein-pointwise-linear", y="Y"),
            use("mgf-lower", C="C"),
        ],
        title="The lower tail of the sample mean",
    )
    paper.claim(
        "upper-tail",
        "lam*fit <= up*E[Y] + L/n",
        given=[*LOG_RATIO, "lam >= 0", "lam*B < 3", *SAMPLE],
        random="Y",
        where=LINEAR | SLOPES,
        probability="1 - k*exp(-L)",
        uses=[
            use("chernoff", X="lam*Y", average="lam*fit"),
            use("log-tangent", x="E[exp(lam*Y)]"),
            "second-moment-linear",
            use("mgf-upper", C="C"),
        ],
        title="The upper tail of the sample mean",
    )


def bernstein_inequality(paper: Paper) -> None:
    printed = {"B": "H*G", **PRINTED}
    paper.result(
        "eq-6",
        "mu <= fit + sqrt(2*C*mu*L/n) + 4*G*L/(3*n)",
        given=["H >= 1", "G > 0", "n >= 1", "0 < delta < 1", "mu >= 0"],
        where={**printed, "L": "log(1/delta)"},
        probability="1 - delta",
        rests_on=["bernstein-variance", "log-ratio-two-sided"],
        erratum="refuted",
        title="Bernstein's inequality, as printed",
        note="The variance bound is false, and Bernstein's range term would need a lower bound on `Y`. Here `mu` "
        "is `E[Y]`.",
    )
    tuned = {**LINEAR, "s": "sqrt(2*L/(n*C*E[Y]))"}
    positive = [*LOG_RATIO, "E[Y] > 0", *SAMPLE]
    paper.claim(
        "eq-6-repaired",
        "E[Y] <= fit + sqrt(2*C*E[Y]*L/n) + L/n",
        given=positive,
        random="Y",
        where=tuned,
        probability="1 - k*exp(-L)",
        uses=use("lower-tail", lam="s/(1 + s)"),
        title="Bernstein's inequality under a one-sided bound",
        note="`Y` belongs to any one of `k` policies. If `E[Y] == 0`, then `Y` is 0 and there is nothing to prove.",
    )
    paper.claim(
        "tune-upper-tail",
        "fit <= mu + sqrt(2*C*mu*L/n) + B*L/(3*n)",
        given=["B > 0", "C > 0", "mu > 0", "L > 0", "n >= 1", "lam*fit <= up*mu + L/n"],
        where={"s": "sqrt(2*L/(n*C*mu))", "lam": "s/(1 + s*B/3)", **SLOPES},
        title="The best multiplier for the upper tail",
    )
    paper.claim(
        "eq-6-reversed",
        "fit <= E[Y] + sqrt(2*C*E[Y]*L/n) + B*L/(3*n)",
        given=positive,
        random="Y",
        where=tuned,
        probability="1 - k*exp(-L)",
        uses=[use("upper-tail", lam="s/(1 + s*B/3)"), use("tune-upper-tail", mu="E[Y]", C="C")],
        title="The opposite tail, which (7) needs for the comparator",
    )
