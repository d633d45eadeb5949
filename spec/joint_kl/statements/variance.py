"""Appendix A.1, first part: the Bernstein variance bound."""

import sympy

from lemmacheck.spec import Paper, use

from ..derivations import BERNSTEIN, B, y
from .notation import LOG_RATIO

TWO_SIDED = ["B > 0", "-B <= Y <= B", "E[exp(-Y)] == 1"]
SHARP, LINEAR, PRINTED = {"C": BERNSTEIN.sharp}, {"C": BERNSTEIN.linear}, {"C": BERNSTEIN.printed}
THRESHOLD_DECIMALS = 9


def state(paper: Paper) -> None:
    printed_argument(paper)
    sharp_constant(paper)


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
    extreme = {"b": BERNSTEIN.other_atom, **SHARP, "mu": law.mean(y), "phi": BERNSTEIN.gauge.subs(y, B)}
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
        "(1 - p)*mu <= p*(1 + p)*phi",
        given=small,
        where=extreme,
        title="The mean of that law",
    )
    paper.claim(
        "bernstein-extreme-ratio",
        "p*(1 - p)*(B - b)^2 >= (1 - 3*p)*(B^2/phi)*mu",
        given=[*small, "b <= 0", "phi > 0", "(1 - p)*mu <= p*(1 + p)*phi"],
        title="The variance of a two-point law against such a mean",
    )
    paper.claim(
        "bernstein-sharp",
        "p*(1 - p)*(B - b)^2 >= (1 - 3*p)*C*mu",
        given=small,
        where=extreme,
        uses=[
            "bernstein-extreme-law#3",
            "bernstein-extreme-mean",
            use("bernstein-extreme-ratio", b="b", mu="mu", phi="phi"),
        ],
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
