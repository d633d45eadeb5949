"""Theorems 3.3 and A.2, and the remarks on the posterior."""

from lemmacheck.spec import Paper, use
from lemmacheck.spec.statement import Use

from ..derivations import BERNSTEIN
from .erm import LINEAR, ORACLE_BOUND, oracle_on_sequences
from .notation import CONFIDENCE, HIDDEN, SIZES

STEP_LINEAR = {"B": "G", "C": BERNSTEIN.linear}
STEP_BOUND = "(1 + eps)*mu_star + 4*(1 + 1/eps)*H*C*log(H*(N + 1)/delta)/n"
PRINTED_BOUND = "mu_star + logs*H*G*(log(N) + log(1/delta))/n"
ANY_EPS = [*CONFIDENCE, "eps > 0"]


def state(paper: Paper) -> None:
    in_sample(paper)
    generalisation(paper)
    theorems(paper)
    averaged(paper)
    remarks(paper)


def oracle_on_steps(cost: str) -> list[Use]:
    """The oracle inequality for the log ratio at a random step, when the fits differ by at most `cost`/n."""
    return [
        use("convexity"),
        use("step-log-ratio"),
        use("step-log-ratio", Y="Z", mu="mu_star"),
        use(
            "oracle-inequality",
            B="G",
            k="H*N",
            j="H",
            L="log(H*(N + 1)/delta)",
            fit="fit/H",
            fit_star="fit_star/H",
            gamma=f"({cost})/(H*n)",
        ),
    ]


def in_sample(paper: Paper) -> None:
    paper.section(
        "The posterior on its own sample",
        "`loss` is the predictor's log loss on the sample that it was trained on, and `loss_pi` is that of a policy. "
        "`fit` and `fit_star` are the corresponding mean log ratios to the truth.",
    )
    paper.result(
        "eq-15",
        "loss <= loss_pi + log(N)",
        given="N >= 1",
        title="The loss at one step",
        note="This is for one step. Mixability concerns the sequential predictor, but the bound holds for the final "
        "posterior too, by Jensen's inequality and posterior-fit.",
    )
    paper.assumption(
        "eq-16", "fit <= fit_r + H*log(N)/n", given=SIZES[:3], rests_on="eq-15", title="The sum over the steps"
    )
    paper.claim(
        "eq-17",
        "fit <= fit_star + H*r + H*log(N)/n",
        given=SIZES[:3],
        uses=["eq-16", use("eq-5-repaired", mu="fit_star", mu_r="fit_r")],
        title="From the cover to the class",
    )


def generalisation(paper: Paper) -> None:
    paper.section("From the sample to the KL")
    paper.result(
        "fast-concentration",
        "abs(fit - mu) <~ logs*H*G*log(1/delta)/n",
        given=[*CONFIDENCE, HIDDEN],
        probability="1 - delta",
        erratum="refuted",
        repair="eq-6-repaired",
        title="The fit concentrates at a fast rate",
        note="A sample mean deviates by the order of its standard error, which is not `G/n`. The predictor also "
        "depends on the sample.",
    )
    paper.claim(
        "deviation-rate",
        "G*sqrt(L/n) <~ G*L*n^(1/4)/n",
        given=["G > 0", "L >= 1", "n >= 1"],
        erratum="refuted",
        title="No power of the logarithm turns Bernstein's deviation into a fast rate",
        note="The deviation shrinks only as `1/sqrt(n)`.",
    )
    paper.claim(
        "deviation-rate-repaired",
        "sqrt((B + 2)*mu*L/n) <= eps*mu + (B + 2)*L/(4*eps*n)",
        given=["B > 0", "mu >= 0", "L > 0", "n >= 1", "eps > 0"],
        title="What a fast rate costs",
        note="A fast rate costs a factor `1 + eps` on the approximation error.",
    )
    paper.result(
        "expected-fit",
        "mean_fit == risk",
        erratum="refuted",
        repair="averaged-per-step-posterior",
        title="The expected fit is the risk",
        note="A posterior fits its own sample better than a fresh one. The proofs of Theorems A.2 and A.3 take the "
        "two to be equal in expectation.",
    )
    wrong_coin = {"p": "1/2 + 1/(4*t)", "q": "(3 + 9^t)/(4*(1 + 9^t))"}
    paper.claim(
        "wrong-coin-is-fast",
        "p*log(3/(4*q)) + (1 - p)*log(1/(4*(1 - q))) <~ n^(1/4)/n",
        given="t >= 3",
        where={**wrong_coin, "n": "2*t^2"},
        erratum="refuted",
        repair="theorem-3.3-repaired",
        title="The wrong coin costs only a fast rate",
        note="The cost is of order `1/sqrt(n)`. The left side is the final posterior's excess KL on the instance "
        "that refutes the next statement.",
    )
    paper.result(
        "leading-constant-one",
        "KL - mu_star <~ H*log(N)/n + logs*H*G*log(1/delta)/n",
        given=[*CONFIDENCE, HIDDEN],
        probability="1 - delta",
        rests_on=["eq-17", "fast-concentration", "expected-fit"],
        erratum="refuted",
        repair="theorem-3.3-repaired",
        title="The final posterior has leading constant 1",
        note="The final posterior can prefer the wrong policy, at a cost of order `1/sqrt(n)`. This is the last "
        "display of the proof of Theorem A.2, for a finite class.",
    )
    absorbed = ["H >= 1", "G > 0", "L >= 1", "n >= 1"]
    paper.claim(
        "absorb-constants",
        "H*L/n <~ H*G*L/n",
        given=absorbed,
        erratum="refuted",
        title="Absorbing the model count into the term with G",
        note="The model count does not shrink with `G`, so it cannot be absorbed.",
    )
    paper.claim(
        "absorb-constants-repaired", "H*L/n + H*G*L/n <= H*(G + 2)*L/n", given=absorbed, title="Absorbing it into G + 2"
    )
    paper.unchecked(
        "unstated-assumption",
        reason="Theorems A.2 and A.3 use Assumption 1 without stating it, which is no formula to check. "
        "They are read with it, since nothing else defines G.",
        title="The hypotheses of Theorems A.2 and A.3",
    )


def theorems(paper: Paper) -> None:
    paper.section("Theorems 3.3 and A.2")
    steps = ["leading-constant-one", "absorb-constants"]
    paper.result(
        "theorem-3.3",
        f"KL <~ {PRINTED_BOUND}",
        given=[*CONFIDENCE, HIDDEN],
        probability="1 - delta",
        rests_on=steps,
        erratum="refuted",
        title="The per-step posterior",
        note="It fails as `G` tends to 0, and holds when `G` is bounded below.",
    )
    paper.claim(
        "theorem-3.3-repaired",
        f"KL <= {STEP_BOUND} + 2*H*log(N)/n",
        given=ANY_EPS,
        where=STEP_LINEAR,
        probability="1 - delta",
        uses=[use("posterior-fit", cost="H*log(N)"), *oracle_on_steps("H*log(N)")],
        title="The per-step posterior, for every G",
        note="`G + 2` takes the place of `G`. Here `mu_star` may be the least KL in the whole lifted class.",
    )
    paper.claim(
        "theorem-3.3-large-G",
        "KL <= 2*mu_star + 26*H*G*log(H*(N + 1)/delta)/n",
        given=[*CONFIDENCE, "G >= 1"],
        probability="1 - delta",
        uses=use("theorem-3.3-repaired", eps=1),
        title="The printed rate, when G is at least 1",
    )
    paper.claim(
        "per-step-erm",
        f"KL <= {STEP_BOUND}",
        given=ANY_EPS,
        where=STEP_LINEAR,
        probability="1 - delta",
        uses=["eq-2", *oracle_on_steps("0")],
        title="Per-step ERM has the same rate",
    )
    paper.result(
        "theorem-A.2",
        f"KL <~ {PRINTED_BOUND} + H*r",
        given=[*CONFIDENCE, "r > 0", HIDDEN],
        probability="1 - delta",
        rests_on=steps,
        erratum="refuted",
        title="The per-step posterior on a cover",
        note="Like Theorem 3.3, it fails as `G` tends to 0. `N` is the largest size of a step's two-sided cover.",
    )
    paper.claim(
        "theorem-A.2-repaired",
        f"KL <= {STEP_BOUND} + 2*H*log(N)/n + (1 + eps)*H*r",
        given=[*ANY_EPS, "r >= 0"],
        where=STEP_LINEAR,
        probability="1 - delta",
        uses=[use("theorem-3.3-repaired", mu_star="mu_r"), use("eq-5-repaired", mu="mu_star")],
        title="The per-step posterior on a cover, for every G",
    )


def averaged(paper: Paper) -> None:
    paper.section(
        "Averaged posteriors",
        "The mean of the posteriors after 0 to `n` sequences has leading constant 1 in expectation, without "
        "Assumption 1. `R` is the regret in log loss against a comparator, over `n + 1` sequences in turn.",
    )
    paper.assumption(
        "mixture-regret",
        "R <= cost",
        random="R",
        title="Mixability",
        note="The losses add up to the negative log evidence. `cost` is the comparator's negative log prior.",
    )
    paper.assumption(
        "online-to-batch",
        "risk <= mu_star + E[R]/(n + 1)",
        given="n >= 0",
        random="R",
        rests_on="convexity",
        title="Online-to-batch conversion",
        note="Each posterior is independent of the next sequence, so its expected log ratio there is its KL.",
    )
    paper.claim(
        "averaged-posterior",
        "risk <= mu_star + cost/(n + 1)",
        given="n >= 0",
        uses=["mixture-regret", "online-to-batch"],
        lemmas="E[R] <= E[cost]",
        title="The average pays the comparator's cost once",
    )
    for kind, cost in [("joint", "log(N)"), ("per-step", "H*log(N)")]:
        paper.claim(
            f"averaged-{kind}-posterior",
            f"risk <= mu_star + {cost}/(n + 1)",
            given=["n >= 0", "N >= 1"],
            uses=use("averaged-posterior", cost=cost),
            title=f"The averaged {kind} posterior has leading constant 1",
        )


def remarks(paper: Paper) -> None:
    paper.section("The remarks in Section 3.2 and Appendices A to C")
    paper.result(
        "remark-joint-posterior",
        "KL <~ mu_star + log(N)/n + logs*H*G*log(1/delta)/n",
        given=[*CONFIDENCE, HIDDEN],
        probability="1 - delta",
        rests_on=["fast-concentration", "expected-fit"],
        erratum="gap",
        title="The joint posterior pays for the class once",
        note="The remark that ends Appendix A repeats the faulty argument for Theorem A.2, with one prior on the "
        "whole class.",
    )
    paper.claim(
        "remark-joint-posterior-repaired",
        f"KL <= {ORACLE_BOUND} + 2*log(N)/n",
        given=ANY_EPS,
        where=LINEAR,
        probability="1 - delta",
        uses=["convexity", use("posterior-fit", cost="log(N)"), *oracle_on_sequences("mu", gamma="log(N)/n")],
        title="The joint posterior has ERM's rate",
    )
    paper.result(
        "joint-posterior-horizon-free",
        "KL <~ mu_star + logs*log(N/delta)/n",
        given=[*CONFIDENCE, "G <= 2", HIDDEN],
        probability="1 - delta",
        erratum="refuted",
        repair="averaged-joint-posterior",
        title="The joint posterior pays no factor H",
        note="One misleading sample costs the final joint posterior a factor `H`, against Section 3.2 and "
        "Appendices B and C. The claim holds in expectation for the averaged posterior.",
    )
    paper.result(
        "mixing-avoids-selection-noise",
        "risk <= mu_star + log(N)/n",
        given=["n >= 1", "N >= 1"],
        erratum="refuted",
        repair="averaged-joint-posterior",
        title="Mixing avoids the selection noise",
        note="The final posterior commits to one policy too early. This is Appendix C's contrast with Proposition "
        "1, read at the rate of (17).",
    )
    paper.claim(
        "erm-bound-no-worse",
        "erm <= posterior",
        given=ANY_EPS,
        where={"erm": paper["theorem-3.1-repaired"].right, "posterior": paper["theorem-3.3-repaired"].right},
        title="The repaired bound for ERM is at most the one for the per-step posterior",
        note="So these bounds do not show that the posterior improves on ERM. Both are linear in `H`.",
    )
    paper.unchecked(
        "efficient-algorithms-pay-H",
        reason="Section 3.2 says that efficient algorithms necessarily pay a factor H. The paper gives no model of "
        "computation and no argument for it, so there is no step to check.",
        title="Efficient algorithms must pay a factor H",
    )
