"""Sections 1 and 2.2, and Appendix B.1: regret splits into the values of the games and the estimation error."""

from lemmacheck.spec import Paper, use


def state(paper: Paper) -> None:
    paper.section(
        "The minimax game",
        "Each coefficient is the value of a game between a law p over decisions and a law over models. "
        "`Gap` and `D` are the means of the payoff's two parts under a pair of strategies.",
    )
    paper.assumption(
        "primal-optimal",
        "Gap - gamma*D <= value",
        given="gamma > 0",
        title="A minimiser concedes at most the value",
        note="This holds against every law over models, and so for sums over rounds.",
    )
    paper.assumption(
        "dual-optimal",
        "value <= Gap - gamma*D",
        given="gamma > 0",
        title="The minimax theorem",
        note="One law over models earns at least the value against every p.",
    )
    paper.unchecked(
        "definitions",
        title="Definitions and hypotheses",
        reason="(1), (2), (4) to (6), (8) to (10), (13), (14), (17), (22), (35), Definition 2.1 and the numbered "
        "assumptions assert nothing; they are implemented in lemmacheck.spec.e2d",
    )
    paper.unchecked(
        "transcription",
        title="Slips of notation",
        reason="These are slips of notation, not of mathematics. The scan lost the minus signs in the games of "
        "Algorithms 1 and 3, Section 1.2 lacks a 'not' in 'do contain', and Section 2.4 cites (14) for (10)",
    )

    paper.section(
        "Regret of E2D",
        "`best`, `earned` and `predicted` are sums over epochs: of the optimal value, of the mean reward under p, and "
        "of the optimal value that the estimate predicts. `dec` and `odec` are at least the mean of the games' values, "
        "as the suprema in the paper are.",
    )
    paper.claim(
        "theorem-1.1",
        "Reg <= dec*T + gamma*Est",
        given=["gamma > 0", "T >= 1", "Reg == T*E[Gap]", "Est == T*E[D]", "value <= dec"],
        random=["Gap", "D", "value"],
        uses="primal-optimal",
        title="Regret of Algorithm 1",
        note="Draw a round uniformly. `value` is that of its game, and `Gap` and `D` are those of the true model, "
        "which is one row of it. The paper takes this from Foster et al. (2021).",
    )
    paper.cited(
        "eq-3",
        "Reg <~ dec*T + gamma*log(M/delta)",
        given=["gamma > 0", "M >= 1", "0 < delta < 1"],
        probability="1 - delta",
        source="Foster, Kakade, Qian and Rakhlin (2021), as quoted in the paper",
        title="Regret with Hellinger estimation",
    )
    definitions = ["Reg == n*(best - earned)", "OptEst == D + (best - predicted)/gamma"]
    paper.claim(
        "theorem-B.1",
        "Reg <= odec*T + gamma*n*OptEst",
        given=["gamma > 0", "n >= 1", *definitions],
        uses=[use("primal-optimal", Gap="predicted - earned", value="odec*T/n")],
        title="Regret of Algorithm 3",
        note="It holds on every path and for both samplers, so a bound on `OptEst` passes on with its probability. "
        "The supremum in `odec` must range over laws on the statistics, which may be more than those on the models.",
    )
    paper.claim(
        "theorem-2.1",
        "Reg <= odec*T + gamma*OptEst",
        given=["gamma > 0", "Reg == best - earned", definitions[1]],
        uses=[use("theorem-B.1", n=1)],
        title="Regret of Algorithm 2",
        note="This is (7), on every path.",
    )
    paper.result(
        "sufficient-statistic",
        "f_psi == f_M",
        erratum="refuted",
        title="Q* determines the value of every policy",
        note="Section 2.1 asks a sufficient statistic to fix the value of each decision, and Q* does not. "
        "The proofs use only its optimal value.",
    )
    paper.result("sufficient-statistic-repaired", "f_psi == f_M", title="Q* determines the optimal value")
