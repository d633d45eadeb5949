"""Propositions 3.3 and 3.4: the combination lock and the revealing tree."""

from lemmacheck.spec import Paper, use

from .shared import regret_bound


def state(paper: Paper) -> None:
    _lock(paper)
    _tree_estimation(paper)
    _tree_regret(paper)


def _lock(paper: Paper) -> None:
    paper.section("The combination lock", "There are `N = 2^H` locks, each with the prize `Delta`.")
    paper.assumption(
        "tabular-rank",
        "1 <= d <= S*A",
        title="The dimension of a tabular MDP",
        note="A mean residual is linear in the law of the state and the action.",
    )
    paper.assumption(
        "lock-symmetry",
        ["Gap == Delta*(1 - 1/N)", "D <= Delta^2/N"],
        given=["N >= 2", "0 < Delta <= 1"],
        title="Every policy opens a random lock with probability 1/N",
        note="The reference predicts 0 everywhere, so only the prize shows a residual.",
    )
    paper.claim(
        "proposition-3.3-lock",
        "Delta*(1 - 1/N) - gamma*Delta^2/N <= dec",
        given=["N >= 2", "0 < Delta <= 1", "gamma > 0"],
        uses=[use("primal-optimal", value="dec"), "lock-symmetry"],
        title="The DEC of the locks",
        note="Among deterministic policies this is an equality. More models can only raise the DEC.",
    )
    prize = {"Delta": "min(1, N/(4*gamma))"}
    paper.claim(
        "proposition-3.3-prize",
        "min(1/4, N/(16*gamma)) <= Delta*(1 - 1/N) - gamma*Delta^2/N",
        given=["N >= 2", "gamma > 0"],
        where=prize,
        title="The choice of the prize",
    )
    paper.claim(
        "proposition-3.3",
        ["odec <= H/gamma", "min(1/4, 2^H/(16*gamma)) <= dec"],
        given=["H >= 1", "gamma > 0"],
        uses=[
            use("tabular-rank", S=2, A=2),
            "proposition-2.2-on-policy",
            use("proposition-3.3-lock", N="2^H", Delta="min(1, 2^H/(4*gamma))", Gap="LockGap", D="LockD"),
            use("proposition-3.3-prize", N="2^H"),
        ],
        title="The DEC is exponentially larger than the optimistic DEC",
        note="For MDPs with two states and two actions, under the bilinear divergence.",
    )


def _tree_estimation(paper: Paper) -> None:
    paper.section(
        "The revealing tree",
        "There are `N` models and `S = 3*N` states. The construction has two actions, where the statement says three.",
    )
    paper.result(
        "proposition-3.4-oracle",
        "OptEst <= log(S/delta)",
        given=["S >= 3", "0 < delta < 1"],
        probability="1 - delta",
        erratum="refuted",
        title="Estimation error of the proof's estimator",
        note="The bound holds only up to a constant, which the scanned text may have lost.",
    )
    paper.assumption(
        "mismatches",
        "Draws <= Draws/2 + log(N)",
        given="N >= 1",
        rests_on="eq-18",
        title="Lemma C.3 on losses of 0 and 1",
        note="`Draws` sums the weights of the models that mispredict. The true model never does.",
    )
    paper.claim(
        "proposition-3.4-oracle-repaired",
        "OptEst <= 8*log(N) + 4*log(1/delta)",
        given=["N >= 1", "0 < delta < 1"],
        probability="1 - delta",
        uses=["mismatches", use("freedman", Means="OptEst/2", B=1)],
        title="Estimation error on the tree",
        note="A mismatch has squared Hellinger distance 2, and every model has the optimal value 1.",
    )


def _tree_regret(paper: Paper) -> None:
    paper.result(
        "proposition-3.4-sampling",
        "S <~ Reg",
        given="S >= 3",
        erratum="refuted",
        title="Expected regret of posterior sampling",
        note="Regret is at most `T`, and the statement does not ask `T` to be large.",
    )
    paper.assumption(
        "leaf-search",
        "m - m*(m + 1)/(2*N) <= Reg",
        given=["1 <= m <= T", "m <= N - 1"],
        integers="m",
        title="Guessing among N leaves",
        note="A learner that never reveals has found the paying leaf by round t with probability at most t/N.",
    )
    paper.claim(
        "proposition-3.4-sampling-repaired",
        "min(T, N - 1)/2 <= Reg",
        given=["T >= 1", "N >= 2"],
        integers=["T", "N"],
        uses=[use("leaf-search", m="min(T, N - 1)")],
        title="Expected regret of posterior sampling, for every T",
    )
    paper.assumption(
        "tree-exploration",
        ["Gap == eps + (1 - eps)*miss", "2*eps*miss <= D", "0 <= miss"],
        given="0 <= eps <= 1",
        title="Revealing with probability eps, and otherwise sampling",
        note="`miss` is the weight on the wrong models.",
    )
    paper.claim(
        "proposition-3.4-coefficient",
        "odec <= 1/gamma",
        given="gamma >= 1",
        uses=[use("dual-optimal", value="odec"), use("tree-exploration", eps="1/gamma")],
        title="The optimistic DEC of the tree",
    )
    paper.result(
        "proposition-3.4-coefficient-sharp",
        "odec <= 0",
        given="gamma >= 1",
        title="The optimistic DEC of the tree is not positive",
        note="Play the heaviest leaf if it has half the weight, and otherwise reveal. So regret is logarithmic in `N`.",
    )
    error = paper["proposition-3.4-oracle-repaired"].right
    paper.claim(
        "proposition-3.4-regret",
        "Reg <= T/gamma + gamma*B",
        given=["N >= 1", "T >= 1", "0 < delta < 1", "gamma >= 1"],
        where={"B": error},
        probability="1 - delta",
        uses=[regret_bound(n="1"), "proposition-3.4-coefficient", "proposition-3.4-oracle-repaired"],
        title="Regret of Algorithm 2 on the tree",
        note="Taking `delta = 1/T` gives a bound in expectation.",
    )
    paper.claim(
        "proposition-3.4-rate",
        ["T/gamma + gamma*B == 2*sqrt(T*B)", "gamma >= 1"],
        given="0 < B <= T",
        where={"gamma": "sqrt(T/B)"},
        title="Balancing the two terms gives the printed square root",
    )
    paper.result(
        "proposition-3.4",
        rests_on=["proposition-3.4-oracle", "proposition-3.4-sampling", "proposition-3.4-regret"],
        erratum="gap",
        title="Posterior sampling can be exponentially worse",
        note="The lower bound needs `T` to be of order `S`, and the estimation error needs a constant.",
    )
    paper.group(
        "proposition-3.4-repaired",
        ["proposition-3.4-oracle-repaired", "proposition-3.4-sampling-repaired", "proposition-3.4-regret"],
        title="Posterior sampling can be exponentially worse, for large T",
    )
