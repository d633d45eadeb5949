"""Theorems 3.1 and A.1: the upper bound for ERM."""

from lemmacheck.spec import Paper, use
from lemmacheck.spec.statement import Use

from ..derivations import BERNSTEIN
from .notation import CONFIDENCE, HIDDEN, LOG_RATIO, SIZES
from .tails import SLOPES

PRINTED = {"B": "H*G", "V": BERNSTEIN.printed}
LINEAR = {"B": "H*G", "C": BERNSTEIN.linear}
PRINTED_BOUND = "(1 + eps)*mu_star + (1 + eps)/eps*(H^2*G^2 + 1)*log(N/delta)/n"
ORACLE_BOUND = "(1 + eps)*mu_star + 4*(1 + 1/eps)*C*log((N + 1)/delta)/n"
BOTH_LOG_RATIOS = [*LOG_RATIO, "Z <= B", "E[exp(-Z)] <= 1"]


def state(paper: Paper) -> None:
    covers(paper)
    printed_proof(paper)
    theorems(paper)
    realizable(paper)


def oracle_on_sequences(mu: str = "KL", mu_star: str = "mu_star", **fits: str) -> list[Use]:
    """The oracle inequality for the log ratios of whole sequences, with `N` candidates and one comparator."""
    return [
        use("sequence-log-ratio", mu=mu),
        use("sequence-log-ratio", Y="Z", mu=mu_star),
        use("oracle-inequality", B="H*G", k="N", j=1, L="log((N + 1)/delta)", **fits),
    ]


def covers(paper: Paper) -> None:
    paper.section("Covers", "A subscript `r` marks a policy's representative in a cover of radius `r`.")
    paper.claim(
        "eq-5",
        "abs(log(p/q)) <= r",
        given=["0 < p < 1", "0 < q < 1", "r > 0", "log(p/q) <= r", "log((1 - p)/(1 - q)) <= r"],
        erratum="refuted",
        title="A cover bounds the log ratio on both sides",
        note="Definition A.1 is one-sided, and (5) is two-sided. Here are two coins and one step.",
    )
    paper.assumption(
        "eq-5-repaired",
        "abs(mu - mu_r) <= H*r",
        rests_on="eq-8",
        title="A two-sided cover moves a mean log ratio by at most Hr",
        note="With the two-sided cover from the proof of Theorem A.2, (5) is a sum of `H` terms. Then (8) applies to "
        "the mean under any law on sequences, be it the truth or the sample.",
    )
    paper.claim(
        "eq-8",
        "abs(E[Y] - E[Y_r]) <= H*r",
        given="abs(Y - Y_r) <= H*r",
        random="Y, Y_r",
        title="A bounded difference has a bounded mean",
    )
    paper.claim(
        "eq-9",
        "fit_r - least <= H*r <= 2*H*r",
        given=["abs(fit - fit_r) <= H*r", "fit <= least"],
        title="ERM's representative almost minimises the loss in the cover",
        note="`least` is the best fit within the cover. Given (8), half the printed bound is enough.",
    )


def printed_proof(paper: Paper) -> None:
    paper.section(
        "The printed proof for ERM",
        "`mu` and `fit` are the true and the sample mean of a policy's log ratio, and a star marks the comparator.",
    )
    widths = {**PRINTED, "L": "log(N/delta)", "a": "sqrt(2*V*L/n)", "b": "4*G*L/(3*n)"}
    means = [*CONFIDENCE, "mu >= mu_star >= 0"]
    paper.result(
        "eq-7",
        "mu - mu_star <= fit - fit_star + a*(sqrt(mu) + sqrt(mu_star)) + 2*b",
        given=means,
        where=widths,
        probability="1 - delta",
        rests_on="eq-6",
        erratum="refuted",
        title="Uniform deviation over the cover",
        note="It inherits the fault of (6), and also needs the opposite tail. The paper does not define "
        "`fit_star`, so it is read as the comparator's sample mean, which the argument needs.",
    )
    paper.claim(
        "eq-7-repaired",
        "E[Y] - E[Z] <= fit - fit_star + sqrt(2*C*E[Y]*L/n) + sqrt(2*C*E[Z]*L/n) + (1 + B/3)*L/n",
        given=[*BOTH_LOG_RATIOS, "E[Y] > 0", "E[Z] > 0", "n >= 1", "N >= 1", "L > 0"],
        random="Y, Z",
        where={"C": BERNSTEIN.linear},
        probability="1 - (N + 1)*exp(-L)",
        uses=[use("eq-6-repaired", k="N"), use("eq-6-reversed", Y="Z", fit="fit_star", k=1)],
        title="Uniform deviation, from both tails",
    )
    paper.claim(
        "sqrt-subadditive",
        "sqrt(x + y) <= sqrt(x) + sqrt(y)",
        given=["x >= 0", "y >= 0"],
        title="The square root is subadditive",
    )
    paper.claim(
        "eq-10-algebra",
        "x <= a*(sqrt(x) + 2*sqrt(m)) + c",
        given=["x >= 0", "m >= 0", "a >= 0", "x <= a*(sqrt(x + m) + sqrt(m)) + c"],
        uses=use("sqrt-subadditive", y="m"),
        title="The algebra from (7) to (10) is right",
    )
    paper.claim(
        "eq-10",
        "x <= a*(sqrt(x) + 2*sqrt(mu_star)) + 2*b + 2*H*r",
        given=[*means, "fit - fit_star <= 2*H*r"],
        where={**widths, "x": "mu - mu_star"},
        probability="1 - delta",
        uses=["eq-7", use("eq-10-algebra", x="x", m="mu_star", a="a", c="2*b + 2*H*r")],
        erratum="gap",
        repair="oracle-inequality",
        title="The excess KL bounds itself",
        note="Its algebra is right, but it starts from (7).",
    )
    paper.claim(
        "solve-quadratic",
        "x <= a^2 + 2*c <= 2*a^2 + 2*c",
        given=["x >= 0", "a >= 0", "x <= a*sqrt(x) + c"],
        title="Solving for the excess KL",
    )
    paper.claim(
        "leave-cover",
        "mu - mu_star <= mu_r - least + 2*H*r",
        given=["abs(mu - mu_r) <= H*r", "least <= mu_star + H*r"],
        title="From the cover back to the class",
        note="`least` is the least KL within the cover. The paper cites (9) for this step, which follows from (8).",
    )
    paper.claim(
        "substitute-widths",
        "2*a^2 + 4*a*sqrt(m) + 4*b == 4*V*L/n + 4*sqrt(2)*sqrt(V*m*L/n) + 16*G*L/(3*n)",
        given=["V > 0", "L > 0", "n >= 1", "m >= 0"],
        where={"a": widths["a"], "b": widths["b"]},
        title="Substituting the widths",
    )
    paper.claim(
        "am-gm",
        "2*sqrt(x*y) <= eps*x + y/eps",
        given=["x >= 0", "y >= 0", "eps > 0"],
        title="The inequality of the means",
    )
    collected, free = "4*V + 8*V/eps + 16*G/3", ["H >= 1", "G > 0", "eps > 0"]
    paper.claim(
        "collect-terms",
        f"{collected} <~ (H^2*G^2 + 1)/eps",
        given=free,
        where=PRINTED,
        erratum="refuted",
        title="Collecting the estimation terms",
        note="The last display of the proof drops the terms that do not shrink as `eps` grows.",
    )
    paper.claim(
        "collect-terms-repaired",
        f"{collected} <~ (1 + eps)/eps*(H^2*G^2 + 1)",
        given=free,
        where=PRINTED,
        title="Collecting them as the theorem does",
    )
    paper.claim(
        "collect-cover-terms",
        "(6 + eps)*H*r <~ H*r",
        given=["H >= 1", "r > 0", "eps > 0"],
        erratum="refuted",
        repair="theorem-A.1-repaired",
        title="Collecting the cover's terms",
        note="The last display of the proof gives `H*r` a universal constant, but its factor grows with `eps`.",
    )


def theorems(paper: Paper) -> None:
    paper.section("Theorems 3.1 and A.1")
    given = [*CONFIDENCE, "eps > 0"]
    steps = ["bernstein-variance", "eq-10", "solve-quadratic", "substitute-widths", "am-gm", "collect-terms"]
    paper.result(
        "theorem-3.1",
        f"KL <~ {PRINTED_BOUND}",
        given=given,
        probability="1 - delta",
        rests_on=steps,
        erratum="gap",
        title="ERM under joint KL",
        note="The printed proof has false steps. The statement itself follows from the repair, as eq-3 shows.",
    )
    oracle = {"C": BERNSTEIN.linear, "lam": "eps/((1 + eps)*C)"}
    paper.claim(
        "combine-tails",
        "mu <= (1 + eps)*mu_star + 4*(1 + 1/eps)*C*L/n + 2*gamma",
        given=[
            *("B > 0", "n >= 1", "L > 0", "eps > 0", "gamma >= 0", "mu_star >= 0"),
            "fit <= fit_star + gamma",
            "down*mu <= lam*fit + L/n",
            "lam*fit_star <= up*mu_star + L/n",
        ],
        where=oracle | SLOPES,
        title="Both tails at one multiplier",
    )
    paper.claim(
        "oracle-inequality",
        "E[Y] <= (1 + eps)*E[Z] + 4*(1 + 1/eps)*C*L/n + 2*gamma",
        given=[
            *BOTH_LOG_RATIOS,
            *("n >= 1", "k >= 1", "j >= 1", "L > 0", "eps > 0", "gamma >= 0"),
            "fit <= fit_star + gamma",
        ],
        random="Y, Z",
        where=oracle,
        probability="1 - (k + j)*exp(-L)",
        uses=[
            use("mean-nonnegative", Y="Z"),
            use("lower-tail", lam="lam"),
            use("upper-tail", Y="Z", fit="fit_star", k="j", lam="lam"),
            use("combine-tails", mu="E[Y]", mu_star="E[Z]"),
        ],
        title="Whatever fits the sample almost as well as a comparator is almost as good",
        note="`Y` is chosen among `k` log ratios and `Z` among `j`. The repaired high-probability bounds for ERM "
        "and the posteriors are cases of this.",
    )
    paper.claim(
        "theorem-3.1-repaired",
        f"KL <= {ORACLE_BOUND}",
        given=given,
        where=LINEAR,
        probability="1 - delta",
        uses=["eq-2", *oracle_on_sequences(gamma="0")],
        title="ERM's estimation error is linear in H",
    )
    paper.claim(
        "repaired-within-printed",
        f"{ORACLE_BOUND} <= 18*({PRINTED_BOUND})",
        given=[*given, "N >= 2", "mu_star >= 0"],
        where=LINEAR,
        lemmas=["log((N + 1)/delta) <= 2*log(N/delta)", "C*log((N + 1)/delta) <= 9/2*(H^2*G^2 + 1)*log(N/delta)"],
        title="The repaired bound is within a constant of the printed one",
    )
    paper.claim(
        "eq-3",
        f"KL <= 18*({PRINTED_BOUND})",
        given=[*given, "N >= 2", "mu_star >= 0"],
        probability="1 - delta",
        uses=["repaired-within-printed", "theorem-3.1-repaired"],
        title="The printed bound, with an explicit constant, from the repaired one",
        note="As printed, the hidden constant also multiplies `mu_star`. The repair has exactly `1 + eps`.",
    )
    paper.result(
        "theorem-A.1",
        f"KL <~ {PRINTED_BOUND} + H*r",
        given=[*given, "r > 0"],
        probability="1 - delta",
        rests_on=["eq-5", "eq-9", "leave-cover", *steps, "collect-cover-terms"],
        erratum="refuted",
        title="ERM on an infinite class",
        note="A one-sided cover can be too small to control ERM. `N` is the covering number of Definition A.1.",
    )
    paper.claim(
        "theorem-A.1-repaired",
        f"KL <= {ORACLE_BOUND} + (4 + eps)*H*r",
        given=[*given, "r >= 0"],
        where=LINEAR,
        probability="1 - delta",
        uses=[
            use("eq-2", fit_star="fit_r_star"),
            use("eq-5-repaired", mu="fit", mu_r="fit_r"),
            use("eq-5-repaired", mu="KL", mu_r="mu_r"),
            use("eq-5-repaired", mu="mu_star", mu_r="mu_r_star"),
            *oracle_on_sequences("mu_r", "mu_r_star", fit="fit_r", fit_star="fit_r_star", gamma="H*r"),
        ],
        title="ERM on an infinite class, with a two-sided cover",
        note="`N` is the size of a two-sided cover within the class.",
    )
    paper.result(
        "joint-erm-horizon-free",
        "KL <~ mu_star + logs*log(N/delta)/n",
        given=[*CONFIDENCE, "G <= 2", HIDDEN],
        probability="1 - delta",
        erratum="refuted",
        repair="theorem-3.1-repaired",
        title="Joint ERM pays no factor H",
        note="A rare context makes joint ERM pay a factor `H`, although Appendix B says that it pays only for the "
        "size of the class.",
    )


def realizable(paper: Paper) -> None:
    paper.section("ERM when the truth is in the class", "These bounds show how far any lower bound can go.")
    paper.claim(
        "realizable-erm",
        "KL <= 2*C*log(N/delta)/n",
        given=CONFIDENCE,
        where=LINEAR,
        probability="1 - delta",
        uses=[
            use("eq-2", fit_star=0),
            use("sequence-log-ratio", mu="KL"),
            use("lower-tail", B="B", lam="1/C", k="N", L="log(N/delta)"),
        ],
        title="With high probability",
    )
    paper.result(
        "realizable-erm-risk",
        "risk <= 2*C*(1 + log(N))/n",
        given=SIZES,
        where=LINEAR,
        rests_on="realizable-erm",
        title="In expectation",
        note="This is the integral of the tail bound over `delta`, which is outside the kernel's language.",
    )
    paper.claim(
        "two-sided-kl-cap",
        "E[Y] <= G*tanh(G/2)",
        given=["G > 0", "-G <= Y <= G", "E[exp(-Y)] == 1"],
        random="Y",
        title="The KL of one step, if its log ratio is bounded on both sides",
    )
    paper.result(
        "realizable-erm-two-sided",
        "risk <= 4*(3 + G + H*G*tanh(G/2))*(1 + log(N))/n",
        given=SIZES,
        rests_on=["two-sided-kl-cap", "second-moment"],
        title="In expectation, with two-sided log ratios",
        note="Here Assumption 1 holds between any two members. The proof writes the log ratio as a martingale plus "
        "the sum of the steps' KL, which is outside the kernel's language.",
    )
