"""Appendix B.2: estimation and regret under Bellman completeness."""

from lemmacheck.spec import Paper, use
from lemmacheck.symbolic.kernel.claims import Relation
from lemmacheck.symbolic.kernel.terms import var
from lemmacheck.symbolic.syntax.plain import read_term

from .rates import state_rate
from .shared import SMALL_STEP, at, conclusion, regret_bound

ESTIMATION_ERROR = "13*H*capacity/eta + 48*eta*Lam*K/gamma + K/(24*gamma^2*H)"


def state(paper: Paper) -> None:
    paper.section(
        "Bellman completeness",
        "Algorithm 4 weighs `G` functions over `K = T/H` epochs, and `Lam` bounds `log(G*K/delta)`.",
    )
    _estimation(paper)
    _coefficient(paper)
    _regret(paper)


def _estimation(paper: Paper) -> None:
    paper.claim(
        "proposition-B.1-targets",
        "r + v <= 1",
        given=["0 <= r <= 1", "0 <= v <= 1"],
        erratum="refuted",
        repair="lemma-C.6",
        title="Bellman targets lie in [0, 1]",
        note="A reward plus a predicted value may reach 2. Lemma C.6 holds for that range too.",
    )
    paper.assumption(
        "bellman-reduction",
        "OptEst == H*A + I/gamma",
        given=["H >= 1", "gamma > 0"],
        title="Algorithm 4 is Algorithm 5",
        note="`A` and `I` are the sums of Theorem C.1, averaged over the states and actions that are drawn.",
    )
    setting = ["H >= 1", "K >= 1", "G >= 2", "0 < delta < 1", "Lam >= log(G*K/delta)", "gamma >= 1", "eta > 0"]
    paper.result(
        "proposition-B.1",
        "OptEst <~ H*log(G)/eta + eta*Lam*K/gamma + K/(gamma^2*H)",
        given=[*setting, SMALL_STEP],
        probability="1 - delta",
        rests_on=["theorem-C.1", "proposition-B.1-targets"],
        erratum="gap",
        title="Estimation error of Algorithm 4",
        note="It rests on Theorem C.1, whose printed proof fails. This is (15), and it holds by the direct argument.",
    )
    paper.claim(
        "proposition-B.1-repaired",
        f"OptEst <= {ESTIMATION_ERROR}",
        where={"capacity": "log(G)"},
        given=[*setting, SMALL_STEP],
        probability="1 - delta",
        uses=["bellman-reduction", use("theorem-C.1-repaired", T="K", beta="1/(12*gamma*H)")],
        title="Estimation error of Algorithm 4, with constants",
        note="The Q-functions must also be nonnegative.",
    )


def _coefficient(paper: Paper) -> None:
    paper.result(
        "section-B.2-comparison",
        "odec_sbe <= odec_bi/2",
        erratum="refuted",
        title="The squared Bellman error halves the optimistic DEC",
        note="The factor 1/2 is wrong, and may come from the scan: on a bandit the two divergences are equal.",
    )
    paper.claim("bellman-jensen-step", "E[X]^2 <= E[X^2]", random="X", title="Jensen's inequality for the square")
    paper.assumption(
        "bellman-jensen",
        "Dbi <= Dsbe",
        rests_on="bellman-jensen-step",
        title="The squared Bellman error bounds the bilinear divergence",
    )
    paper.claim(
        "section-B.2-comparison-repaired",
        "odec_sbe <= odec_bi",
        given="gamma > 0",
        uses=[
            use("dual-optimal", value="odec_sbe", Gap="BellmanGap", D="Dsbe"),
            use("primal-optimal", value="odec_bi", Gap="BellmanGap", D="Dbi"),
            "bellman-jensen",
        ],
        title="The squared Bellman error does not raise the optimistic DEC",
    )


def _regret(paper: Paper) -> None:
    last_term = ["gamma >= 1", "H >= 1", "K >= 1"]
    paper.claim(
        "corollary-B.1-last-term",
        "gamma*H*K/(gamma^2*H) <= K/gamma^2",
        given=last_term,
        erratum="refuted",
        title="The last term of the regret",
        note="One power of `gamma` is lost. The true term is still below the first one, so the rate is unchanged.",
    )
    paper.claim(
        "corollary-B.1-last-term-repaired",
        "gamma*H*K/(gamma^2*H) == K/gamma",
        given=last_term,
        title="The last term of the regret, corrected",
    )
    sizes = ["H >= 1", "d >= 1", "T >= H", "Lam >= 1"]
    paper.result(
        "corollary-B.1",
        "Reg <~ H*d^(1/3)*Lam^(4/5)*T^(2/3)",
        given=sizes,
        rests_on=["theorem-B.1", "proposition-B.1", "section-B.2-comparison", "corollary-B.1-last-term"],
        erratum="gap",
        title="Regret under completeness",
        note="It rests on Proposition B.1. This is (16); the repaired rate is smaller, so it holds.",
    )
    small_step = "2^17*eta*Lam < 1"
    estimation = at(read_term(ESTIMATION_ERROR), K="T/H", capacity="Lam")
    bound = paper.claim(
        "corollary-B.1-bound",
        conclusion(paper["theorem-B.1"], odec=paper["proposition-2.2-on-policy"].right, OptEst=estimation, n="H"),
        given=[*sizes, "G >= 2", "0 < delta < 1", "Lam >= log(G*T/(H*delta))", "gamma >= 1", "eta > 0", small_step],
        probability="1 - delta",
        lemmas=["log(G) <= Lam", Relation(var("OptEst"), "<=", estimation)],
        uses=[
            regret_bound(n="H"),
            use("proposition-B.1-repaired", K="T/H"),
            use("section-B.2-comparison-repaired", odec_sbe="odec"),
            use("proposition-2.2-on-policy", odec="odec_bi"),
        ],
        title="Regret under completeness, at any gamma and eta",
    )
    parts = state_rate(
        paper,
        "corollary-B.1-tuned",
        bound,
        title="Regret under completeness",
        free=["gamma", "eta"],
        sizes=sizes,
        admissible=small_step,
    )
    paper.claim(
        "corollary-B.1-printed",
        Relation(paper["corollary-B.1-tuned"].right, "<~", paper["corollary-B.1"].right),
        given=sizes,
        title="The derived rate is within the printed one",
    )
    paper.group(
        "corollary-B.1-repaired",
        parts,
        title="Regret under completeness, retuned",
        note="The rate is derived by tuning `gamma` and `eta`. The logarithm has a smaller power than printed.",
    )
