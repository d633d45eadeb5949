"""Theorem C.1: its printed proof through Lemmas C.4, C.5 and C.11, and a direct one."""

from lemmacheck.spec import Paper, use

from .shared import SMALL_STEP, at, conclusion

SIZES = ["G >= 1", "T >= 1"]
STEPS = ["eta > 0", "0 < beta < 1"]
CONFIDENCE = ["0 < delta < 1", "Lam >= log(G*T/delta)"]
SETTING = [*SIZES, *STEPS, *CONFIDENCE, SMALL_STEP]


def state(paper: Paper) -> None:
    paper.section(
        "Two-timescale exponential weights",
        "Algorithm 5 weighs `G` hypotheses for `T` rounds. Under its outer weights, `A` sums the squared errors, `I` "
        "the excess secondary losses, and `Z` the conditional means of the inner mix losses. `T1` and `T2` are Terms "
        "I and II.",
    )
    _printed_proof(paper)
    _in_expectation(paper)
    _constants(paper)
    _direct_proof(paper)


def _printed_proof(paper: Paper) -> None:
    paper.unchecked(
        "eq-23",
        reason="its update of q has a symbol that is defined nowhere; the proof of Lemma C.11 has the right one",
        title="The updates as recursions",
    )
    paper.result(
        "eq-23-repaired",
        ["log(q_next) == log(q) - lam*(offset - Z)", "log(p_next) == log(p) - eta*(beta*iota + own - Z - W)"],
        title="Both updates as recursions",
        note="`own` is the offset loss of f against itself, and `Z` and `W` are the inner and outer mix losses.",
    )
    paper.result(
        "lemma-C.4",
        "A + 6*beta*I <= 64*Z + 18*eta*beta^2*T + 6*log(G)/eta",
        given=[*SIZES, *STEPS, "eta <= 1/24"],
        rests_on="lemma-C.4-exponential",
        erratum="refuted",
        title="The outer weights",
        note="The proof replaces the terms of a pathwise inequality by their conditional means, which is valid only "
        "in expectation. The statement also allows `eta = 0`, where it is undefined.",
    )
    paper.result(
        "lemma-C.11",
        "Z <= T1/lam - T2 + log(G)/lam",
        given=["G >= 1", "lam > 0"],
        erratum="refuted",
        title="The inner weights",
        note="Conditional means of a potential's increments do not telescope, so this holds in expectation and not "
        "almost surely. The scan lost the statement, which is taken from its use in Lemma C.5.",
    )
    paper.result(
        "lemma-C.5",
        "Z <= A/128 + (48*eta^2*beta^2 + 8*eta*beta)*Lam*T + 8*eta*beta^2*T + 16*log(G)",
        given=SETTING,
        probability="1 - delta",
        rests_on=["lemma-C.11", "lemma-C.12", "lemma-C.13", "lemma-C.5-constants"],
        erratum="refuted",
        repair="theorem-C.1-repaired",
        title="The inner mix losses are small",
        note="The bound hardly grows as `delta` falls, because `eta*Lam` is tiny, so an unlikely path breaks it. "
        "The direct proof of Theorem C.1 does without this lemma.",
    )
    paper.claim(
        "theorem-C.1",
        "A + 12*beta*I <= 2^16*(eta*beta*Lam*T + log(G)/eta + beta^2*T)",
        given=SETTING,
        probability="1 - delta",
        uses=["lemma-C.4", "lemma-C.5"],
        erratum="gap",
        title="Regret of Algorithm 5",
        note="Its proof uses Lemmas C.4 and C.5, which are false. The statement holds by a direct argument.",
    )


def _in_expectation(paper: Paper) -> None:
    exponent = ["0 < eta <= 1/24", "0 <= u <= 1"]
    paper.claim(
        "lemma-C.4-exponential",
        "exp(-eta*(1 - 6*eta)*u) <= 1 - eta*(1 - 6*eta)*u",
        given=exponent,
        erratum="refuted",
        title="The step of Lemma C.4 that cites Lemma C.1",
        note="The exponential lies above its tangent. Lemma C.6 gives three times this exponent, which is enough.",
    )
    paper.claim(
        "lemma-C.4-exponential-repaired",
        "(exp(-3*eta*(1 - 6*eta)) - 1)*u <= -eta*u/2",
        given=exponent,
        title="That step, with the exponent of Lemma C.6",
    )
    paper.assumption(
        "outer-potential",
        "-3*log(G)/T <= (-3*eta*beta*I + 9*eta^2*beta^2) + (M - 1) + (3*eta*Z + 9*eta^2*Z2)",
        given=[*SIZES, *STEPS, "eta <= 1/24"],
        rests_on=["lemma-C.2", "lemma-C.8", "lemma-C.10"],
        title="Telescoping and Hölder's inequality, in expectation",
        note="Each quantity is a mean over paths and rounds. `M` is that of the exponential of `-3*eta` times the "
        "offset loss.",
    )
    paper.claim(
        "lemma-C.4-repaired",
        conclusion(paper["lemma-C.4"], A="T*A", I="T*I", Z="T*Z"),
        given=[*SIZES, *STEPS, "eta <= 1/24", "H >= 1"],
        uses=[
            "outer-potential",
            use("lemma-C.6-averaged", c="3*eta", u="A"),
            use("lemma-C.4-exponential-repaired", u="A"),
            use("lemma-C.15", lam="1/8"),
            use("lemma-C.8", lam="1/8"),
        ],
        lemmas=["eta*Z2 <= 5*Z/3", "9*eta^2*Z2 <= 15*eta*Z", "0 <= eta*Z"],
        title="The outer weights, in expectation",
        note="Here `A`, `I` and `Z` are means over paths and rounds.",
    )
    paper.result(
        "lemma-C.11-repaired",
        conclusion(paper["lemma-C.11"]),
        given=["G >= 1", "lam > 0"],
        title="The inner weights, in expectation",
    )


def _constants(paper: Paper) -> None:
    """Whether the printed constants would follow if the lemmas held. The hypotheses are the lemmas' own terms."""
    means = {"A": "T*A", "Z": "T*Z", "T1": "T*T1", "T2": "T*T2"}
    ranges = [*SIZES, *STEPS, "Lam >= 0", SMALL_STEP, "A >= 0", "Z >= 0"]
    lemmas = [
        conclusion(paper["lemma-C.11"], lam="1/8", **means),
        conclusion(paper["lemma-C.12"]),
        conclusion(paper["lemma-C.13"]),
    ]
    paper.claim(
        "lemma-C.5-constants",
        conclusion(paper["lemma-C.5"], **means),
        given=[*ranges, *lemmas],
        erratum="refuted",
        title="The constants of Lemma C.5 follow from Lemmas C.11 to C.13",
        note="Term I is divided by `lam = 1/8`, and its part that is free of `A` and `Z` is not. Here the quantities "
        "are means over the rounds.",
    )
    slow = "(384*eta^2*beta^2 + 64*eta*beta)*Lam + 8*eta*beta^2"
    corrected = paper.claim(
        "lemma-C.5-constants-repaired",
        f"T*Z <= T*A/128 + ({slow})*T + 16*log(G)",
        given=[*ranges, *lemmas],
        lemmas=[
            "eta*(Lam + 1)*(Z + A) <= (Z + A)/2^16",
            "0 <= eta*A",
            f"8*T1 - T2 <= (Z + A)/256 + 24*eta*Z + ({slow})/2",
            "eta*Z <= Z/2^16",
            f"8*T1 - T2 <= Z/2 + A/256 + ({slow})/2",
        ],
        title="The constants that do follow",
    )
    paper.claim(
        "theorem-C.1-constants",
        "T*A + 12*beta*T*I <= 8193*eta*beta*Lam*T + 13*log(G)/eta + beta^2*T",
        given=[*ranges, conclusion(paper["lemma-C.4"], I="T*I", **means), conclusion(corrected)],
        title="The constants of Theorem C.1 follow from Lemmas C.4 and C.5",
        note="With the corrected constants of Lemma C.5 they are still below the printed `2^16`.",
    )


def _direct_proof(paper: Paper) -> None:
    paper.section(
        "A direct proof of Theorem C.1",
        "This argument is not in the paper. It compares Algorithm 5 with plain exponential weights on the offset "
        "losses, which only the analysis can run. `A0` and `I0` are `A` and `I` under those weights, and `W` sums "
        "their mix losses. `b` is the largest value of -log q(Tf | f).",
    )
    paper.assumption(
        "tilt",
        ["0 <= A0", "A <= exp(kappa)*A0", "I <= I0 + (exp(kappa) - 1)*T"],
        given=["eta > 0", "lam > 0", "eta*b <= lam*kappa"],
        rests_on="lemma-C.10",
        title="The inner normalisers only tilt the outer weights",
        note="They telescope, so each outer weight is within a factor `exp(eta*b/lam)` of the plain one.",
    )
    paper.assumption(
        "mix-loss",
        "W <= log(G)/eta",
        given=["G >= 1", "eta > 0"],
        rests_on="lemma-C.10",
        title="Mix losses telescope",
        note="This is the identity behind (20), and the offset loss of f* is 0.",
    )
    step = paper.claim(
        "direct-step",
        "exp(-u/8 - beta*iota/4) <= 1 - (3*u/32 + beta*iota/4 - beta^2/8)",
        given=["0 <= u <= 1", "0 < beta < 1", "-1 <= iota <= 1"],
        title="One round, after Lemma C.6 at c = 1/4",
    )
    paper.assumption(
        "drift",
        "T*(1 - mean) <= Drift",
        where={"mean": at(step.right, u="A0/T", iota="I0/T")},
        given=[*STEPS, "T >= 1", "eta <= 1/4"],
        rests_on=["lemma-C.6", "direct-step"],
        title="That round, averaged and summed",
        note="`Drift` sums -log E exp(-W/4) over the rounds, given the past. Jensen's inequality passes from the mix "
        "loss to the losses.",
    )
    paper.assumption(
        "supermartingale",
        "Drift - W/4 <= log(1/delta)",
        given="0 < delta < 1",
        probability="1 - delta",
        title="Markov's inequality for an exponential martingale",
    )
    paper.claim(
        "direct-plain",
        "9*A0/2 + 12*beta*I0 <= 12*log(G)/eta + 6*beta^2*T + 48*log(1/delta)",
        given=[*SIZES, *STEPS, "eta <= 1/4", "0 < delta < 1"],
        probability="1 - delta",
        uses=["mix-loss", "drift", "supermartingale"],
        title="The plain weights",
    )
    setting = ["G >= 2", *SETTING[1:]]
    paper.claim(
        "direct-small-step",
        ["eta <= 1/4", "log(2*G^2/delta) <= 3*Lam", "48*log(2/delta) <= log(G)/eta"],
        given=setting,
        title="What the small learning rate gives",
    )
    paper.claim(
        "direct-tilt",
        "A + 12*beta*I <= 9*A0/2 + 12*beta*I0 + 576*eta*beta*Lam*T",
        given=[*STEPS, "T >= 1", "Lam >= 0", SMALL_STEP, "b <= 3*Lam"],
        uses=[use("tilt", kappa="24*eta*Lam", lam="1/8")],
        lemmas=["exp(24*eta*Lam) - 1 <= 48*eta*Lam <= 1", "A <= 2*A0", "I <= I0 + 48*eta*Lam*T"],
        title="The price of the tilt",
    )
    paper.claim(
        "theorem-C.1-repaired",
        "A + 12*beta*I <= 576*eta*beta*Lam*T + 13*log(G)/eta + 6*beta^2*T",
        given=setting,
        probability="1 - delta",
        uses=[
            "direct-small-step",
            use("inner-surprise", delta="delta/2", lam="1/8"),
            "direct-tilt",
            use("direct-plain", delta="delta/2"),
        ],
        title="Regret of Algorithm 5, by the direct argument",
        note="Targets may lie in [0, 2]. With one hypothesis the left side is 0.",
    )
    paper.claim(
        "theorem-C.1-printed",
        "repaired <= printed",
        where={"repaired": paper["theorem-C.1-repaired"].right, "printed": paper["theorem-C.1"].right},
        given=[*SIZES, *STEPS, "Lam >= 0"],
        title="That bound is within the printed one",
    )
