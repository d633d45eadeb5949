"""Appendices C.1 and C.2, and the concentration inequalities that several proofs share."""

from lemmacheck.spec import Paper, use


def state(paper: Paper) -> None:
    paper.section("Elementary bounds")
    paper.claim(
        "lemma-C.1",
        ["exp(-x) <= 1 - (1 - 1/e)*x <= 1 - x/2", "exp(x) <= 1 + (e - 1)*x <= 1 + 2*x"],
        given="0 <= x <= 1",
        title="Chords of the exponential",
    )
    paper.claim("lemma-C.2", "exp(-x) <= 1 - x + x^2", given="x >= -1/8", title="A parabola above the exponential")
    paper.claim(
        "lemma-C.2-sharp",
        "exp(-x) <= 1 - x + C*x^2",
        given="x >= -1/8",
        minimize="C",
        title="The best constant in Lemma C.2",
    )
    _exponential_weights(paper)


def _exponential_weights(paper: Paper) -> None:
    paper.section(
        "Exponential weights",
        "`X` is the loss of a hypothesis drawn from the weights, in a round drawn uniformly from the `T` rounds. "
        "`best` is the total loss of the best of the `G` hypotheses, so regret is `T*E[X] - best`.",
    )
    sizes = ["eta > 0", "T >= 1", "G >= 1"]
    paper.assumption(
        "eq-20",
        "-best <= (T*log(E[exp(-eta*X)]) + log(G))/eta",
        given=sizes,
        random="X",
        title="The normalisers telescope",
        note="This is (20), with Jensen's inequality over the rounds. For losses less their round's mean it is (21).",
    )
    paper.claim(
        "lemma-C.3-logarithm",
        "log(x) <= x - 1",
        given="x >= 0",
        erratum="undefined",
        title="A tangent of the logarithm, at 0",
        note="The proof allows `x = 0`, where the logarithm is undefined. It is only used at positive x.",
    )
    paper.claim("lemma-C.3-logarithm-repaired", "log(x) <= x - 1", given="x > 0", title="A tangent of the logarithm")
    paper.claim(
        "eq-18-step",
        "log(E[exp(-eta*X)]) <= -eta*E[X] + eta^2*E[X^2]/2",
        given=["eta > 0", "X >= 0"],
        random="X",
        title="One round with nonnegative losses",
    )
    paper.claim(
        "eq-18",
        "T*E[X] - best <= eta*T*E[X^2]/2 + log(G)/eta",
        given=[*sizes, "X >= 0"],
        random="X",
        uses=["eq-20", "eq-18-step"],
        title="Regret for nonnegative losses",
    )
    paper.claim(
        "eq-19-step",
        "log(E[exp(-eta*X)]) <= 2*eta^2*E[X^2]",
        given=["-1 <= eta*X <= 1", "E[X] == 0"],
        random="X",
        title="One round with centred losses",
    )
    paper.claim(
        "eq-19",
        "T*E[X] - best <= 2*eta*T*E[(X - M)^2] + log(G)/eta <= 4*eta*T*E[X^2] + log(G)/eta",
        given=[*sizes, "-L <= X <= L", "-L <= M <= L", "2*eta*L <= 1", "E[X - M] == 0", "E[M*(X - M)] == 0"],
        random=["X", "M"],
        uses=[use("eq-20", X="X - M", best="best - T*E[X]"), use("eq-19-step", X="X - M")],
        title="Regret for bounded losses",
        note="`M` is the mean loss of the round. The two hypotheses on it say that it is a conditional mean.",
    )
    paper.group("lemma-C.3", ["eq-18", "eq-19"], title="Regret of exponential weights")
    paper.claim(
        "freedman-step",
        "E[exp(-X)] <= exp(-E[X]/2)",
        given="0 <= X <= 1",
        random="X",
        title="One step of the multiplicative bound",
    )
    paper.assumption(
        "freedman",
        "Means <= 2*Draws + 2*B*log(1/delta)",
        given=["B > 0", "0 < delta < 1"],
        probability="1 - delta",
        rests_on="freedman-step",
        title="Freedman's inequality, in multiplicative form",
        note="`Draws` is a sum of adapted variables between 0 and `B`, and `Means` sums their conditional means.",
    )
