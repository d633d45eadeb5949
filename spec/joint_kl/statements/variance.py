"""Appendix A.1, first part: the Bernstein variance bound and the tail bounds that follow from it."""

import sympy

from lemmacheck.spec import Paper, use

from ..derivations import BERNSTEIN, y
from .notation import LOG_RATIO

TWO_SIDED = ["B > 0", "-B <= Y <= B", "E[exp(-Y)] == 1"]
SHARP, LINEAR, PRINTED = {"C": BERNSTEIN.sharp}, {"C": BERNSTEIN.linear}, {"C": BERNSTEIN.printed}
THRESHOLD_DECIMALS = 9


def state(paper: Paper) -> None:
    printed_argument(paper)
    sharp_constant(paper)
    tails(paper)


def printed_argument(paper: Paper) -> None:
    paper.section(
        "The Bernstein variance bound",
        "`Y` is the log ratio of the truth to a policy on one sequence, and `B` stands for `H*G`.",
    )
    paper.result(
        "likelihood-ratio-mean",
        "mass == 1",
        erratum="refuted",
        repair="sequence-log-ratio",
        title="The likelihood ratio has mean 1",
        note="The mean is below 1 if the policy has a larger support than the truth. `mass` is `E[exp(-Y)]`. The "
        "slip is harmless, because every later step needs only that it is at most 1.",
    )
    paper.claim(
        "log-ratio-two-sided",
        "abs(log(p/q)) <= G",
        given=["0 < p < 1", "0 < q < 1", "log(p/q) <= G", "log((1 - p)/(1 - q)) <= G"],
        erratum="refuted",
        repair="sequence-log-ratio",
        title="The log ratio is bounded on both sides",
        note="The proof bounds `abs(Y)`, but Assumption 1 bounds `Y` only from above. Here are two coins and one step.",
    )
    paper.claim("taylor-cubic", "exp(-y) - 1 >= T", where={"T": BERNSTEIN.taylor}, title="The cubic Taylor bound")
    paper.claim(
        "taylor-moments",
        "E[Y^2] <= 2*E[Y] + E[Y^3]/3",
        given=TWO_SIDED,
        random="Y",
        title="The Taylor bound in expectation",
    )
    paper.claim(
        "third-moment",
        "E[Y^3] <= B^2*E[Y]",
        given=TWO_SIDED,
        random="Y",
        erratum="refuted",
        title="The third moment",
        note="A law with a rare atom at `B` breaks this bound, whatever `B` is.",
    )
    paper.claim(
        "third-moment-repaired",
        "E[Y^3] <= B*C*E[Y]",
        given=LOG_RATIO,
        random="Y",
        where=SHARP,
        title="The third moment, with the sharp constant",
        note="The law that makes the variance bound sharp does the same here. Since the sharp constant exceeds `B`, "
        "the printed bound fails for every `B`.",
    )
    paper.claim(
        "bernstein-variance",
        "Var[Y] <= C*E[Y]",
        given=TWO_SIDED,
        random="Y",
        where=PRINTED,
        erratum="refuted",
        derivation=BERNSTEIN.printed_derivation,
        title="The printed variance bound",
        note="The printed constant is too small for `B` below about 2.32, because it comes from the false bound on "
        "the third moment.",
    )


def sharp_constant(paper: Paper) -> None:
    paper.claim(
        "bernstein-pointwise",
        "y^2 <= C*phi",
        given=["B > 0", "y <= B"],
        where={**SHARP, "phi": BERNSTEIN.gauge},
        title="The pointwise bound behind the sharp constant",
    )
    paper.claim(
        "bernstein-variance-repaired",
        "Var[Y] <= C*E[Y]",
        given=LOG_RATIO,
        random="Y",
        where=SHARP,
        derivation=BERNSTEIN.derivation,
        title="The sharp constant, which needs no lower bound on the log ratio",
    )
    paper.claim(
        "second-moment",
        "E[Y^2] <= C*E[Y]",
        given=LOG_RATIO,
        random="Y",
        where=SHARP,
        title="The sharp constant bounds the second moment too",
    )
    paper.claim(
        "mean-nonnegative", "E[Y] >= 0", given="E[exp(-Y)] <= 1", random="Y", title="A KL divergence is not negative"
    )

    law = BERNSTEIN.extreme_law
    extreme = {"b": BERNSTEIN.other_atom, **SHARP, "mu": law.mean(y)}
    small = ["B > 0", "0 < p <= 1/3"]
    paper.claim(
        "bernstein-extreme-law",
        ["p*exp(-B) + (1 - p)*exp(-b) == 1", "-B <= b <= 0"],
        given=small,
        where=extreme,
        title="A two-point law that meets the hypotheses, even the two-sided ones",
    )
    paper.claim(
        "bernstein-extreme-mean",
        "0 <= (1 - p)*mu <= p*(1 + p)*phi",
        given=small,
        where={**extreme, "phi": BERNSTEIN.gauge.subs(y, sympy.Symbol("B"))},
        title="The mean of that law",
    )
    paper.claim(
        "bernstein-sharp",
        "p*(1 - p)*(B - b)^2 >= (1 - 3*p)*C*mu",
        given=small,
        where=extreme,
        uses=["bernstein-extreme-law#3", "bernstein-extreme-mean"],
        lemmas=["(1 - p)*C*mu <= p*(1 + p)*B^2", "(1 - 3*p)*C*mu <= p*(1 - p)*B^2"],
        title="No smaller constant works, for any B",
        note="The left side is the variance of that law, the last factor is its mean, and `p` may tend to 0.",
    )
    paper.claim(
        "bernstein-linear",
        "max(2 + 2*B/3, 1 + B) <= C <= linear",
        given="B > 0",
        where={**SHARP, "linear": BERNSTEIN.linear},
        title="The sharp constant is linear in B",
    )

    paper.claim(
        "bernstein-pointwise-linear",
        "y^2 <= C*phi",
        given=["B > 0", "y <= B"],
        where={**LINEAR, "phi": BERNSTEIN.gauge},
        title="The pointwise bound, with the linear constant",
    )
    paper.claim(
        "second-moment-linear",
        "E[Y^2] <= C*E[Y]",
        given=LOG_RATIO,
        random="Y",
        where=LINEAR,
        title="The second moment, with the linear constant",
    )

    scale = 10**THRESHOLD_DECIMALS
    below = sympy.Rational(int(BERNSTEIN.threshold * scale), scale)
    crossing = {**SHARP, "printed": BERNSTEIN.printed, "below": below, "above": below + sympy.Rational(1, scale)}
    paper.claim(
        "bernstein-printed-fails",
        "printed < C",
        given="0 < B <= below",
        where=crossing,
        title="The range where the printed constant is too small",
    )
    paper.claim(
        "bernstein-printed-holds",
        "printed >= C",
        given="B >= above",
        where=crossing,
        title="The range where the printed constant is large enough",
    )


def tails(paper: Paper) -> None:
    paper.section(
        "Tail bounds",
        "`fit` is the mean of `Y` over the sample. The repairs use the linear constant `B + 2`, and hold for `k` "
        "policies at once.",
    )
    gauge = {"y": "Y", "phi": BERNSTEIN.gauge}
    slopes = {"room": "lam^2/(2*(1 - lam*B/3))", "down": "lam*(1 - lam*C/2)", "up": "lam + room*C"}
    paper.claim(
        "exponential-scaled",
        "exp(-lam*y) - 1 + lam*y <= lam^2*C/2*phi",
        given=["0 <= lam <= 1", "C >= 2", "y^2 <= C*phi"],
        where={"phi": BERNSTEIN.gauge},
        lemmas="exp(-lam*y) - 1 + lam*y <= lam^2*max(y^2/2, phi)",
        title="Scaling the exponential's remainder",
    )
    paper.claim(
        "mgf-lower",
        "E[exp(-lam*Y)] <= 1 - down*E[Y]",
        given=["C >= 2", "Y^2 <= C*phi", "E[exp(-Y)] <= 1", "0 <= lam <= 1"],
        random="Y",
        where=gauge | slopes,
        uses=use("exponential-scaled", y="Y"),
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
        where=slopes,
        uses=use("exponential-quadratic", x="lam*Y", b="lam*B"),
        lemmas="E[exp(lam*Y)] <= E[1 + lam*Y + room*Y^2]",
        title="The generating function, for the upper tail",
    )
    paper.claim("log-tangent", "log(x) <= x - 1", given="x > 0", title="The logarithm is below its tangent")

    sample = ["n >= 1", "k >= 1", "L > 0"]
    paper.claim(
        "lower-tail",
        "down*E[Y] <= lam*fit + L/n",
        given=[*LOG_RATIO, "0 <= lam <= 1", *sample],
        random="Y",
        where=LINEAR | slopes,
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
        given=[*LOG_RATIO, "lam >= 0", "lam*B < 3", *sample],
        random="Y",
        where=LINEAR | slopes,
        probability="1 - k*exp(-L)",
        uses=[
            use("chernoff", X="lam*Y", average="lam*fit"),
            use("log-tangent", x="E[exp(lam*Y)]"),
            "second-moment-linear",
            use("mgf-upper", C="C"),
        ],
        title="The upper tail of the sample mean",
    )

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
    positive = [*LOG_RATIO, "E[Y] > 0", *sample]
    paper.claim(
        "eq-6-repaired",
        "E[Y] <= fit + sqrt(2*C*E[Y]*L/n) + L/n",
        given=positive,
        random="Y",
        where=tuned,
        probability="1 - k*exp(-L)",
        uses=use("lower-tail", lam="s/(1 + s)"),
        title="Bernstein's inequality under a one-sided bound",
        note="If `E[Y] == 0`, then `Y` is 0 and there is nothing to prove.",
    )
    paper.claim(
        "eq-6-reversed",
        "fit <= E[Y] + sqrt(2*C*E[Y]*L/n) + B*L/(3*n)",
        given=positive,
        random="Y",
        where=tuned,
        probability="1 - k*exp(-L)",
        uses=use("upper-tail", lam="s/(1 + s*B/3)"),
        title="The opposite tail, which (7) needs for the comparator",
    )
