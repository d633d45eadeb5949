"""Section 3: for symmetric divergences, optimism and randomization gain only constants."""

from lemmacheck.spec import Paper, use


def state(paper: Paper) -> None:
    paper.section(
        "When optimism helps",
        "The paper compares suprema. Each statement here is stronger: its smaller side is taken at any reference, and "
        "its larger side at the law over models that is optimal in the smaller side's game.",
    )
    _flip(paper)
    _randomization(paper)
    paper.result(
        "section-3-lipschitz",
        "Shift^2 <~ H^2*D",
        given="H >= 1",
        erratum="refuted",
        title="The bilinear divergence meets Assumption 3.1",
        note="Two models can share Q*, so that the divergence is 0, and still differ in the value of a policy. "
        "No numbered result uses this remark.",
    )
    paper.result(
        "section-3-lipschitz-repaired",
        "Shift^2 <= H*D",
        title="Assumption 3.1 at the estimate's own optimal policy",
        note="`Shift` is the difference between the two models' values, and the discrepancy is the Bellman residual.",
    )


def _flip(paper: Paper) -> None:
    lipschitz = ["gamma > 0", "L > 0", "Shift^2 <= L^2*D"]
    paper.claim(
        "proposition-3.1-shift",
        "abs(Shift) <= L^2/(2*gamma) + gamma*D/2",
        given=lipschitz,
        title="Assumption 3.1 and the AM-GM inequality",
        note="`Shift` is the mean difference between the values that the two drawn models give the drawn decision.",
    )
    paper.claim(
        "eq-34",
        "flipped - L^2/(2*gamma) <= odec",
        given=lipschitz,
        uses=[
            use("dual-optimal", value="flipped", gamma="3*gamma/2"),
            use("primal-optimal", value="odec", Gap="Gap + Shift"),
            "proposition-3.1-shift",
        ],
        title="The lower bound of Proposition 3.1",
        note="`flipped` is the randomized DEC of the flipped divergence, at scale `3*gamma/2`.",
    )
    paper.claim(
        "eq-33",
        "odec <= flipped + L^2/(2*gamma)",
        given=lipschitz,
        uses=[
            use("dual-optimal", value="odec", Gap="Gap + Shift"),
            use("primal-optimal", value="flipped", gamma="gamma/2"),
            "proposition-3.1-shift",
        ],
        title="The upper bound of Proposition 3.1",
        note="`flipped` is the randomized DEC of the flipped divergence, at scale `gamma/2`.",
    )
    paper.group("proposition-3.1", ["eq-34", "eq-33"], title="Optimism is randomization with the divergence flipped")


def _randomization(paper: Paper) -> None:
    paper.claim(
        "section-3-convexity",
        "rdec <= dec",
        given=["gamma > 0", "Dmix <= Dmean"],
        uses=[use("dual-optimal", value="rdec", D="Dmean"), use("primal-optimal", value="dec", D="Dmix")],
        title="Randomization does not hurt a convex divergence",
        note="`Dmix` is the divergence from a mixture, and `Dmean` the mean of those from its parts.",
    )
    paper.claim(
        "proposition-3.2",
        "dec <= rdec",
        given=["gamma > 0", "C > 0", "Dpair <= 2*C*Dref"],
        uses=[
            use("dual-optimal", value="dec", D="Dref"),
            use("primal-optimal", value="rdec", gamma="gamma/(2*C)", D="Dpair"),
        ],
        title="Randomization gains at most a constant",
        note="`rdec` is at scale `gamma/(2*C)`. `Dpair` is the mean divergence between two independent draws, and "
        "`Dref` that from the reference to one; the hypothesis is the triangle inequality, averaged.",
    )
    paper.claim(
        "hellinger-triangle",
        "(sqrt(a) - sqrt(b))^2 <= 2*(sqrt(c) - sqrt(a))^2 + 2*(sqrt(c) - sqrt(b))^2",
        given=["a >= 0", "b >= 0", "c >= 0"],
        title="The triangle inequality at one outcome",
    )
    paper.assumption(
        "hellinger-distance",
        ["Shift^2 <= D", "Dmix <= Dmean", "Dpair <= 4*Dref"],
        rests_on="hellinger-triangle",
        title="Three facts about the squared Hellinger distance",
        note="For rewards in [0, 1] it bounds the squared difference of means. It is convex, and `C = 2`.",
    )
    paper.claim(
        "corollary-3.1",
        "odec_large - 1/gamma <= dec <= odec_small + 3/gamma",
        given="gamma > 0",
        uses=[
            use("hellinger-distance#1", Shift="Shift1", D="D1"),
            use("eq-33", odec="odec_large", flipped="rdec1", gamma="2*gamma", L=1, Gap="Gap1", Shift="Shift1", D="D1"),
            "hellinger-distance#2",
            use("section-3-convexity", rdec="rdec1", Gap="Gap2"),
            "hellinger-distance#3",
            use("proposition-3.2", rdec="rdec2", C=2, Gap="Gap3"),
            "hellinger-distance#1",
            use("eq-34", odec="odec_small", flipped="rdec2", gamma="gamma/6", L=1),
        ],
        title="For Hellinger distance, optimism gains only constants",
        note="`odec_large` is at scale `2*gamma`, and `odec_small` at `gamma/6`.",
    )
