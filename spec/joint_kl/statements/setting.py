"""Sections 1 to 3.1: the definitions, the chain rules, and the standard facts that the repaired proofs assume."""

from lemmacheck.spec import Paper, use


def state(paper: Paper) -> None:
    definitions(paper)
    standard_facts(paper)
    hellinger(paper)


def definitions(paper: Paper) -> None:
    paper.section("Definitions and notation")
    for id, title, code in [
        ("eq-1", "The objective", "joint_kl"),
        ("assumption-1", "The bound on log ratios", "log_ratio_bound"),
        ("definition-A.1", "A one-sided cover", "log_ratio_distance"),
        ("algorithm-1", "ERM", "joint_erm and per_step_erm"),
        ("algorithm-2", "The posterior", "joint_posterior and per_step_posterior"),
        ("algorithm-3", "Fixed-Share", "fixed_share"),
    ]:
        paper.unchecked(id, title=title, reason=f"It is a definition and asserts nothing. It runs as {code}.")
    paper.unchecked(
        "transcription",
        reason="These are slips of notation, not of mathematics. Theorem 3.2 never ties M to the size of the class, "
        "Theorem A.3 has S for K twice and reuses the truth's symbol for the minimiser, (25) has a product sign for "
        "'of the order of', Proposition 1 never uses its second constant, and a few stray words occur.",
        title="Slips of notation",
    )
    paper.claim(
        "hidden-logarithms",
        "p*log(log(x)) <= p*log(4*p/e) + log(x)/4",
        given=["x > 1", "p > 0"],
        title="Every power of the logarithm is within a constant of the fourth root",
        note="Where the paper hides logarithms, the spec writes a factor `logs` of at least `(H*n)^(1/4)`. In each "
        "counterexample every parameter is bounded by a power of `H*n`, so it beats any power of their logarithms.",
    )


def standard_facts(paper: Paper) -> None:
    paper.section("Standard facts", "The repaired upper bounds assume these, and each is tested on the learners.")
    paper.claim("product-monotone", "x*y >= u*v", given=["x >= u >= 0", "y >= v >= 0"], title="Lower bounds multiply")
    paper.assumption(
        "chain-rule", "KL == steps", title="The joint KL is the sum over the steps of the expected conditional KL"
    )
    log_ratio = (
        "Draw a policy from weights on the class, and let `Y` be the log ratio of the truth to it on {}. "
        "`mu` is the weighted mean of the joint KL. The second link can be strict if the policy has a larger support."
    )
    paper.assumption(
        "sequence-log-ratio",
        ["Y <= H*G", "E[exp(-Y)] <= 1", "E[Y] == mu"],
        random="Y",
        title="The log ratio of a sequence, under Assumption 1",
        note=log_ratio.format("a fresh sequence"),
    )
    paper.assumption(
        "step-log-ratio",
        ["Y <= G", "E[exp(-Y)] <= 1", "H*E[Y] == mu"],
        random="Y",
        rests_on="chain-rule",
        title="The log ratio of a step, under Assumption 1",
        note=log_ratio.format("a uniformly random step of a fresh sequence. The weights may depend on the step"),
    )
    paper.assumption(
        "convexity", "KL <= mu", title="The KL of a mixture is at most the weighted mean of the members' KL"
    )
    paper.cited(
        "chernoff",
        "average <= log(E[exp(X)]) + L/n",
        given=["n >= 1", "k >= 1", "L > 0"],
        random="X",
        probability="1 - k*exp(-L)",
        source="Chernoff's bound, with a union bound",
        title="Chernoff's bound, for k variables at once",
        note="Fix `k` random variables, each observed in `n` independent samples. `X` is one of them, or a mixture, "
        "chosen after seeing the samples, and `average` is its sample mean. Mixtures follow by Jensen's inequality.",
    )
    paper.assumption(
        "eq-2",
        "fit <= fit_star",
        title="ERM fits the sample at least as well as any policy",
        note="`fit` is the sample mean of the log ratio for ERM's choice, and `fit_star` that for another policy.",
    )
    paper.assumption(
        "posterior-fit",
        "fit <= fit_star + cost/n",
        given="n >= 1",
        title="A posterior fits the sample almost as well as any policy",
        note="This is the Gibbs variational principle. `fit` is the posterior mean of the sample's mean log ratio, and "
        "`cost` is the negative log prior of the policy or path whose fit is `fit_star`.",
    )


def hellinger(paper: Paper) -> None:
    paper.section(
        "The Hellinger chain rule",
        "`D` is the squared Hellinger distance between two laws on sequences, and `steps` is the expected sum of "
        "the squared distances between their next-token laws.",
    )
    paper.cited(
        "hellinger-chain-left",
        "D/7 <= steps",
        source="Foster, Han, Qian and Rakhlin (2024), as the paper cites it",
        title="The steps control the joint distance",
    )
    paper.result(
        "hellinger-chain-right",
        "steps <= H*D",
        given="H >= 1",
        erratum="refuted",
        title="The joint distance controls the steps, with factor H",
        note="The factor `H` is too small: a prefix that one law avoids can count almost twice at every later step.",
    )
    paper.claim(
        "hellinger-prefix",
        "P*(1 - R) <= P + Q - 2*R*sqrt(P*Q)",
        given=["P >= 0", "Q >= 0", "0 <= R <= 1"],
        title="One prefix's share of a step's distance",
        note="A prefix has masses `P` and `Q` under the two laws, and their next-token laws there have affinity `R`.",
    )
    paper.assumption(
        "hellinger-marginals",
        [
            *("P >= 0", "Q >= 0", "0 <= R <= 1"),
            "steps == first + (H - 1)*E[P*(1 - R)]",
            "first <= D",
            "E[P + Q - 2*R*sqrt(P*Q)] <= 2*D",
        ],
        given="H >= 2",
        random="P, Q, R",
        title="Dropping later tokens does not increase the distance",
        note="Draw a step after the first, and a prefix for it, uniformly. `P` and `Q` are the two densities of that "
        "prefix, and `first` is the distance at the first step. The last two links are the data-processing inequality.",
    )
    paper.claim(
        "hellinger-chain-right-repaired",
        "steps <= (2*H - 1)*D",
        given="H >= 2",
        uses=["hellinger-marginals", use("hellinger-prefix")],
        title="The factor is 2H - 1",
        note="The order in `H` is as printed. At `H == 1` the two sides are the same quantity.",
    )
    paper.claim(
        "hellinger-chain-sharp",
        "D + (H - 1)*p >= (1 + (H - 1)*(2 - p))*D",
        given=["H >= 1", "0 < p < 1"],
        where={"D": "1 - sqrt(1 - p)"},
        title="The factor 2H - 1 is sharp",
        note="Let a first token have masses `p` and 0, and let the laws be disjoint at every step after it. "
        "The left side is then `steps`, and `p` may tend to 0.",
    )
