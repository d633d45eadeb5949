"""Section 2.4 and Appendix D.1: estimation, the optimistic DEC and regret for bilinear classes."""

from lemmacheck.spec import Paper, use
from lemmacheck.symbolic.kernel.claims import Relation
from lemmacheck.symbolic.kernel.terms import var
from lemmacheck.symbolic.syntax.plain import read_term

from .rates import state_rate
from .shared import at, conclusion, regret_bound

BATCHES = ["G >= 2", "K >= 1", "H >= 1", "L >= 1", "n >= 1", "0 < delta < 1"]
PROOF_RATE = "min(8*gamma*sqrt(log(G)/K), 1/(16*(H*L^2 + 1/(8*gamma))))"
GOOD_RATE = [
    "0 < eta <= 8*gamma*sqrt(log(G)/K)",
    "16*eta*(H*L^2 + 1/(8*gamma)) <= 1",
    "1 <= eta*(sqrt(K/log(G))/(8*gamma) + 18*H*L^2)",
]
PRINTED_RATES = {"on-policy": "(H^2*d*L^2*Lam)^(1/2)*T^(3/4)", "off-policy": "(H^6*d^2*L^4*Lam^3)^(1/6)*T^(5/6)"}
LOGARITHM = "Lam >= log(G*K*H/delta)"


def state(paper: Paper) -> None:
    _estimation(paper)
    _repaired_estimation(paper)
    _coefficient(paper)
    _regret(paper)


def _estimation(paper: Paper) -> None:
    paper.section(
        "Estimation for bilinear classes",
        "Algorithm 6 weighs `G` functions over `K` epochs of `n` episodes. Under its weights, `Ah` sums the squared "
        "batch means, `A` the divergences at the policies played, and `J` the shortfalls of the predicted optimum. "
        "`As` is `Ah` for Q* alone.",
    )
    paper.claim(
        "proposition-2.1-cancellation",
        "E[X^2]/2 <= E[X]^2",
        given="-1 <= X <= 1",
        random="X",
        erratum="refuted",
        repair="batch-means",
        title="The batch mean sees each policy's residual",
        note="With a fresh policy in each episode, residuals of opposite signs cancel in the batch mean. `X` is the "
        "mean residual of a policy drawn from p. The proof treats the epoch as if it had one policy.",
    )
    printed = paper.result(
        "proposition-2.1",
        "OptEst <~ sqrt(K*log(G))/gamma + H*L^2*log(G*K*H/delta)*(1 + K/n)",
        given=[*BATCHES, "gamma >= 1"],
        probability="1 - delta",
        rests_on=["proposition-2.1-cancellation", "lemma-D.1"],
        erratum="refuted",
        title="Estimation error of Algorithm 6",
        note="With a fresh policy in each episode, as Algorithms 3 and 6 are printed, the error can grow linearly in "
        "`K` at every learning rate. This is (11).",
    )
    paper.claim(
        "proposition-2.1-on-the-cancellation-bandit",
        conclusion(printed, G=3, H=1, L=1, n="K", gamma=2, delta="1/2", OptEst="K/12"),
        given="K >= 1",
        erratum="refuted",
        repair="proposition-2.1-repaired",
        title="Proposition 2.1 against an error of 1/12 in each epoch",
        note="No constant brings a linear error within the printed bound.",
    )
    paper.claim(
        "lemma-D.1-tails",
        "2*exp(-n*eps^2/(2*L^2)) <= delta",
        given=["L > 0", "n >= 1", "0 < delta < 1"],
        where={"eps": "L*sqrt(2*log(1/delta)/n)"},
        erratum="refuted",
        title="Hoeffding's inequality at the printed radius",
        note="The radius is that of one tail, and it is used for two.",
    )
    paper.result(
        "lemma-D.1",
        "a^2/2 - eps2 <= ahat^2 <= 2*a^2 + 2*eps2",
        given=["G >= 1", *BATCHES[1:]],
        where={"eps2": "2*L^2*log(G*K*H/delta)/n"},
        probability="1 - delta",
        rests_on="lemma-D.1-tails",
        erratum="refuted",
        title="Batch means are near their expectations",
        note="The logarithm lacks a factor 2, which matters when `delta` is large. This is (30). No rate changes.",
    )


def _repaired_estimation(paper: Paper) -> None:
    paper.claim(
        "lemma-D.1-tails-repaired",
        "2*exp(-n*eps^2/(2*L^2)) <= delta",
        given=["L > 0", "n >= 1", "0 < delta < 1"],
        where={"eps": "L*sqrt(2*log(2/delta)/n)"},
        title="Hoeffding's inequality for two tails",
    )
    hoeffding = paper.assumption(
        "hoeffding-batches",
        "Dev2 <= 2*L^2*log(2*G*K*H/delta)/n",
        given=["G >= 1", *BATCHES[1:]],
        probability="1 - delta",
        rests_on="lemma-D.1-tails-repaired",
        title="Hoeffding's inequality and a union bound",
        note="`Dev2` is the largest squared error of a batch mean, over functions, epochs and layers.",
    )
    squares = "a^2/2 - Dev2 <= ahat^2 <= 2*a^2 + 2*Dev2"
    paper.claim("lemma-D.1-squares", squares, given="(a - ahat)^2 <= Dev2", title="Squares of near numbers")
    paper.claim(
        "lemma-D.1-repaired",
        squares.replace("Dev2", "eps2"),
        given=["G >= 1", *BATCHES[1:], "(a - ahat)^2 <= Dev2"],
        where={"eps2": hoeffding.right},
        probability="1 - delta",
        uses=["hoeffding-batches", "lemma-D.1-squares"],
        title="Batch means are near their expectations, with both tails",
    )
    paper.assumption(
        "batch-means",
        ["A/2 - H*K*Dev2 <= Ah", "0 <= As <= H*K*Dev2"],
        rests_on="lemma-D.1-squares",
        title="Lemma D.1, summed over an epoch with one policy",
        note="This is where the sampler matters. The mean discrepancy of Q* is 0.",
    )
    paper.claim(
        "eq-25-square",
        "(s - alpha*f)^2 <= 2*B*s + 2*alpha^2",
        given=["0 <= s <= B", "-1 <= f <= 1"],
        title="The square of Algorithm 6's loss",
    )
    shared = ["H >= 1", "L >= 1", "alpha > 0", "eta > 0"]
    paper.assumption(
        "eq-25",
        ["Ah + alpha*J - As <= 4*eta*S2 + log(G)/eta", "S2 <= 2*H*L^2*Ah + 2*alpha^2*K", "0 <= Ah"],
        given=[*shared, "G >= 1", "2*eta*(H*L^2 + alpha) <= 1"],
        rests_on=["eq-19", "eq-25-square"],
        title="Lemma C.3 on the losses of Algorithm 6",
        note="`S2` sums the mean squared losses. Predicted values must be at most 1 in size.",
    )
    paper.claim(
        "eq-32",
        "A/4 + alpha*J <= 8*eta*alpha^2*K + log(G)/eta + 3*H*K*Dev2/2",
        given=[*shared, "G >= 1", "16*eta*(H*L^2 + alpha) <= 1"],
        uses=["eq-25", "batch-means"],
        lemmas=["8*eta*H*L^2*Ah <= Ah/2", "4*eta*S2 <= 8*eta*H*L^2*Ah + 8*eta*alpha^2*K"],
        title="Steps (26) to (32)",
        note="The printed coefficient 3 of the last term may be 3/2.",
    )
    halved = {"delta": "delta/2"}
    paper.claim(
        "proposition-2.1-explicit",
        "OptEst <= eta*K/gamma^2 + 8*log(G)/eta + 24*H*L^2*K*log(4*G*K*H/delta)/n + 2*H*L^2*log(2/delta)",
        given=[*BATCHES, "gamma >= 1", "eta > 0", "16*eta*(H*L^2 + 1/(8*gamma)) <= 1"],
        probability="1 - delta",
        uses=[
            use("eq-32", alpha="1/(8*gamma)"),
            use("hoeffding-batches", **halved),
            use("freedman", Means="OptEst - J/gamma", Draws="A", B="H*L^2", **halved),
        ],
        lemmas="H*K*Dev2 <= 2*H*L^2*K*log(4*G*K*H/delta)/n",
        title="Estimation error with one policy an epoch, at any admissible rate",
    )
    paper.claim(
        "proposition-2.1-learning-rate",
        GOOD_RATE,
        given=["G >= 2", "K >= 1", "H >= 1", "L >= 1", "gamma >= 1"],
        where={"eta": PROOF_RATE},
        title="The proof's learning rate lies within three limits",
    )
    paper.claim(
        "proposition-2.1-logarithms",
        "H*L^2*(144*log(G) + 2*log(2/delta) + 24*K*log(4*G*K*H/delta)/n) <= H*L^2*Lam*(146 + 72*K/n)",
        given=[*BATCHES, LOGARITHM],
        lemmas=["log(G) <= Lam", "log(2/delta) <= Lam", "log(4*G*K*H/delta) <= 3*Lam"],
        title="One logarithm bounds the others",
    )
    balanced = paper.claim(
        "proposition-2.1-balanced",
        "OptEst <= 9*sqrt(K*log(G))/gamma + H*L^2*Lam*(146 + 72*K/n)",
        given=[*BATCHES, "gamma >= 1", LOGARITHM, *GOOD_RATE],
        probability="1 - delta",
        uses=["proposition-2.1-explicit", "proposition-2.1-logarithms"],
        lemmas=[
            "eta*K/gamma^2 <= 8*sqrt(K*log(G))/gamma",
            "8*log(G)/eta <= sqrt(K*log(G))/gamma + 144*H*L^2*log(G)",
        ],
        title="Estimation error at a rate within those limits",
    )
    paper.claim(
        "proposition-2.1-repaired",
        conclusion(balanced),
        given=[*BATCHES, "gamma >= 1", LOGARITHM],
        probability="1 - delta",
        uses=["proposition-2.1-learning-rate", use(balanced.id, eta=PROOF_RATE)],
        title="Estimation error of Algorithm 6, with one policy an epoch",
        note="Draw one policy from p and play it `n` times. The printed rate then holds, with these constants.",
    )


def _coefficient(paper: Paper) -> None:
    paper.section(
        "The optimistic DEC of a bilinear class",
        "`odec` is the coefficient at any one law over Q-functions. `Gap` is how far a drawn function "
        "overrates its greedy policy, and `Cross` sums the mean squares of the bilinear form over the layers.",
    )
    sizes = ["H >= 1", "d >= 1"]
    paper.assumption(
        "decoupling",
        "Gap <= H*d/(2*eta) + eta*Cross/2",
        given=[*sizes, "eta > 0"],
        title="Decoupling",
        note="The paper takes this from the proof of Theorem 7.1 in Foster et al. (2021).",
    )
    paper.claim(
        "proposition-2.2-on-policy",
        "odec <= H*d/(4*gamma)",
        given=[*sizes, "gamma > 0"],
        uses=[use("dual-optimal", value="odec"), use("decoupling", Cross="D", eta="2*gamma")],
        title="Posterior sampling, on-policy",
    )
    switch = ["0 < alpha <= 1/2", "-1 <= a <= 1", "-1 <= b <= 1"]
    paper.claim(
        "proposition-2.2-switch",
        "alpha*b^2 <= ((1 - alpha)*a + alpha*b)^2",
        given=switch,
        erratum="refuted",
        title="One randomized policy sees the switched error",
        note="If the switches are part of one randomized policy, their probability lands inside the square. Here "
        "`H = 1`, and `a` and `b` are the mean discrepancies without and with the switch.",
    )
    paper.claim(
        "proposition-2.2-switch-repaired",
        "alpha*b^2 <= (1 - alpha)*a^2 + alpha*b^2",
        given=switch,
        title="The switches are drawn as part of p",
    )
    paper.assumption(
        "switching",
        ["SwitchedGap <= Gap + alpha", "0 <= Cross", "(alpha/H)*(1 - alpha/H)^(H - 1)*Cross <= D"],
        given=["H >= 1", "0 < alpha <= 1/2"],
        rests_on="proposition-2.2-switch-repaired",
        title="The cost and the gain of switching",
        note="Some layer switches with probability at most `alpha`, and returns lie in [0, 1]. "
        "The divergence is at least its part from the patterns that switch one layer.",
    )
    paper.claim(
        "proposition-2.2-one-switch",
        "1/2 <= (1 - alpha/H)^(H - 1)",
        given=["H >= 1", "0 < alpha <= 1/2"],
        title="The chance that no other layer switches",
    )
    paper.claim(
        "proposition-2.2-switched",
        "odec <= alpha + H^2*d/(2*gamma*alpha)",
        given=[*sizes, "gamma > 0", "0 < alpha <= 1/2"],
        uses=[
            use("dual-optimal", value="odec", Gap="SwitchedGap"),
            use("decoupling", eta="gamma*alpha/H"),
            "switching",
            "proposition-2.2-one-switch",
        ],
        lemmas=["alpha*Cross/(2*H) <= D", "gamma*alpha*Cross/(2*H) <= gamma*D"],
        title="Posterior sampling with switches",
    )
    paper.claim(
        "proposition-2.2-off-policy",
        "odec <= 3*H*sqrt(d/gamma)/2",
        given=[*sizes, "gamma >= H^2*d"],
        uses=[use("proposition-2.2-switched", alpha="H*sqrt(d/gamma)/2")],
        title="Posterior sampling, off-policy",
    )
    paper.group(
        "proposition-2.2",
        ["proposition-2.2-on-policy", "proposition-2.2-off-policy"],
        title="The optimistic DEC of a bilinear class",
    )


def _regret(paper: Paper) -> None:
    paper.section("Regret for bilinear classes", "`Lam` bounds `log(G*T*H/delta)`, and the batch size `n` divides `T`.")
    sizes = ["H >= 1", "d >= 1", "L >= 1", "T >= 1", "Lam >= 1"]
    setting = ["G >= 2", "0 < delta < 1", "Lam >= log(G*T*H/delta)"]
    paper.result(
        "corollary-2.1",
        rests_on=["theorem-B.1", "proposition-2.1", "proposition-2.2"],
        erratum="gap",
        title="Regret for bilinear classes",
        note="It rests on Proposition 2.1. With the printed sampler and the proof's tuning, regret on the "
        "cancellation bandit is `T/4`; other batch sizes are not ruled out. The printed rates are "
        f"`{PRINTED_RATES['on-policy']}` on-policy and `{PRINTED_RATES['off-policy']}` off-policy.",
    )
    setting += ["1 <= n <= T"]
    epochs = paper.claim(
        "corollary-2.1-epochs",
        Relation(
            read_term("gamma*n") * at(paper["proposition-2.1-repaired"].right, K="T/n"),
            "<=",
            read_term("9*sqrt(n*T*Lam) + gamma*H*L^2*Lam*(146*n + 72*T/n)"),
        ),
        given=["G >= 2", "log(G) <= Lam", "gamma > 0", "1 <= n <= T"],
        title="The estimation term of Theorem B.1",
    )
    estimation = paper.claim(
        "corollary-2.1-estimation",
        Relation(var("Reg"), "<=", read_term("odec*T") + epochs.right),
        given=[*sizes, *setting, "gamma >= 1"],
        probability="1 - delta",
        uses=[regret_bound(n="n"), use("proposition-2.1-repaired", K="T/n"), epochs.id],
        lemmas=Relation(read_term("gamma*n*OptEst"), "<=", epochs.left),
        title="Theorem B.1 with Algorithm 6",
    )
    parts = []
    for case, admissible in ("on-policy", "gamma >= 1"), ("off-policy", "gamma >= H^2*d"):
        coefficient = paper[f"proposition-2.2-{case}"]
        id, title = f"corollary-2.1-{case}", f"Regret, {case}"
        bound = paper.claim(
            f"{id}-bound",
            conclusion(estimation, odec=coefficient.right),
            given=[*sizes, *setting, *dict.fromkeys(["gamma >= 1", admissible])],
            probability="1 - delta",
            uses=[estimation.id, coefficient.id],
            title=f"{title}, at any gamma and n",
        )
        parts += state_rate(paper, id, bound, title=title, free=["gamma", "n"], sizes=sizes, admissible=admissible)
    paper.claim(
        "corollary-2.1-printed",
        [Relation(paper[f"corollary-2.1-{case}"].right, "<~", read_term(rate)) for case, rate in PRINTED_RATES.items()],
        given=sizes,
        title="The derived rates are within the printed ones",
    )
    paper.group(
        "corollary-2.1-repaired",
        parts,
        title="Regret for bilinear classes, with one policy an epoch",
        note="The rates are derived by tuning `gamma` and `n`, taking `T` to be a square. "
        "Off-policy, the logarithm has a smaller power than printed.",
    )
