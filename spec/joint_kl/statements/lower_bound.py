"""Theorem 3.2: the lower bound for proper learners."""

from lemmacheck.spec import Paper, use

from ..derivations import HADAMARD
from .notation import bernoulli_kl, logistic

PACKING = ["V^2 == 1", "W^2 == 1", "E[V] == 0", "E[W] == 0", "E[V*W] == 0"]
DENSITIES = {"Z": HADAMARD.normaliser, "P": "exp(eps*V)/Z", "Q": "exp(eps*W)/Z"}
DERIVED = {"pair": HADAMARD.pair, "uniform": HADAMARD.uniform}
CHOICE = {"eps": "H*G/4*sqrt(log(N)/n)"}
RANGE = ["H >= 1", "0 < G <= 1", "N >= 4", "n >= 1"]
# However large the paper's c_0 is, this sample size exceeds c_0 * log(N) once H is large.
ENOUGH_DATA = [*RANGE, "n >= sqrt(H)*log(N)"]
PRINTED_RATE = "H^2*G^2*log(N)/n"


def state(paper: Paper) -> None:
    packing(paper)
    fano(paper)
    theorem(paper)
    rare_contexts(paper)


def packing(paper: Paper) -> None:
    paper.section(
        "The Hadamard packing",
        "`V` and `W` are the entries of two of the vectors at a uniform position among `d`. Balance and "
        "orthogonality are then conditions on moments, so each claim holds for every size.",
    )
    paper.claim(
        "hadamard-dimension",
        "N + 1 <= d",
        given=["N >= 4", "d >= N"],
        integers="N, d",
        erratum="refuted",
        title="The packing needs only N tokens",
        note="Balanced vectors are orthogonal to the constant one too, so the paper's `d >= N` is not enough.",
    )
    paper.result(
        "hadamard-dimension-repaired",
        "N == d - 1",
        title="N + 1 tokens are enough, at a power of two",
        note="`N` counts the balanced rows of a Sylvester matrix that are orthogonal to all the others.",
    )
    paper.claim(
        "hadamard-normaliser",
        "E[exp(eps*V)] == Z",
        given=PACKING[:3:2],
        random="V",
        where=DENSITIES,
        title="The normaliser",
    )
    paper.claim(
        "hadamard-log-ratio",
        ["log(P/Q) == eps*(V - W)", "(V - W)*((V - W)^2 - 4) == 0"],
        given=PACKING[:2],
        where=DENSITIES,
        title="The log ratio takes three values",
    )
    paper.claim(
        "hadamard-kl-pair",
        "E[P*log(P/Q)] == pair",
        given=PACKING,
        random="V, W",
        where=DENSITIES | DERIVED,
        derivation=HADAMARD.pair_derivation,
        title="The KL between two members",
    )
    paper.claim(
        "hadamard-kl-uniform",
        "E[P*log(P)] == uniform",
        given=PACKING[:3:2],
        random="V",
        where=DENSITIES | DERIVED,
        derivation=HADAMARD.uniform_derivation,
        title="The KL from a member to the uniform law",
    )
    paper.result(
        "hadamard-average",
        "average == 1/d",
        erratum="refuted",
        title="The class average is uniform",
        note="Orthogonal vectors cannot sum to zero, so the average is never uniform. `average` is the mean over "
        "the class of the probability of one token.",
    )
    paper.result(
        "hadamard-average-repaired",
        "distance == tanh(eps)^2/N",
        title="How far the class average is from uniform",
        note="`distance` is the chi-squared divergence of the class average from the uniform law, so the two differ "
        "for every such family. The proof can take the uniform law as its reference instead.",
    )
    paper.result(
        "hadamard-kl-average",
        "KL == uniform",
        where=DERIVED,
        rests_on="hadamard-average",
        erratum="refuted",
        repair="hadamard-kl-uniform",
        title="The KL from a member to the class average",
        note="The formula is the divergence to the uniform law, which is not the class average. `KL` is the "
        "divergence from a member to that average.",
    )
    paper.claim("tanh-half", "tanh(x) >= x/2", given="0 < x <= 1", title="A lower bound on tanh")
    paper.claim("log-cosh", "log(cosh(x)) <= x^2/2", given="0 < x <= 1", title="An upper bound on log cosh")
    paper.claim(
        "eq-11",
        ["pair >= eps^2/2", "uniform <= eps^2/2"],
        given="0 < eps <= 1",
        where=DERIVED,
        rests_on=["hadamard-kl-pair", "hadamard-kl-uniform"],
        title="Both divergences are quadratic in the tilt",
    )
    paper.claim(
        "eq-11-argument",
        "x*T - L <= x^2/2",
        given=["0 < x <= 1", "x/2 <= T <= x", "0 <= L <= x^2/2"],
        erratum="refuted",
        repair="eq-11",
        title="The reason given for (11)",
        note="The two cited bounds point the wrong way for the second half of (11). `T` and `L` stand for "
        "`tanh(x)` and `log(cosh(x))`.",
    )


def fano(paper: Paper) -> None:
    paper.section(
        "Fano's argument",
        "The truth is uniform on the packing. `I` is the information about it in the sample, and `error` is a "
        "selector's chance of missing it.",
    )
    paper.cited(
        "eq-12",
        "error >= 1 - (I + log(2))/log(N)",
        given="N >= 2",
        source="Fano's inequality",
        title="Fano's inequality",
    )
    paper.assumption(
        "information-radius",
        "I <= n*uniform",
        where=DERIVED,
        rests_on="hadamard-kl-uniform",
        title="The information is at most n times the largest KL to any one reference law",
    )
    paper.claim(
        "eq-13",
        "I <= n*eps^2/2",
        given=["0 < eps <= 1", "n >= 1"],
        uses=["information-radius", "eq-11#2"],
        title="The information in the sample",
    )
    paper.claim(
        "hadamard-ratio-bound",
        "2*eps <= G",
        given=["H >= 1", "0 < G <= 1", "0 < eps <= H*G/2"],
        erratum="refuted",
        title="The packing meets Assumption 1",
        note="The model has one token, so Assumption 1 must hold within one step.",
    )
    paper.claim(
        "hadamard-ratio-bound-repaired",
        "0 < 2*eps <= G",
        given=[*RANGE, "n >= H^2*log(N)/4"],
        where=CHOICE,
        title="It does once n is of order H squared",
    )
    paper.claim(
        "tilt-at-most-one",
        "eps <~ 1",
        given=ENOUGH_DATA,
        where=CHOICE,
        erratum="refuted",
        repair="hadamard-ratio-bound-repaired",
        title="The chosen tilt is bounded",
        note="No absolute `c_0` makes `n >= c_0*log(N)` bound the tilt.",
    )
    bound = {"bound": "1 - H^2*G^2/32 - log(2)/log(N)"}
    paper.claim(
        "eq-14",
        "bound >= 1/2",
        given=RANGE[:3],
        integers="H, N",
        where=bound,
        erratum="refuted",
        title="Fano's bound is at least a half",
        note="The bound is below a half for a class of four, and for every class once `H*G >= 4`.",
    )
    paper.claim(
        "eq-14-large-class",
        "bound >= 1/2",
        given=[*RANGE[:2], "N >= 10^6"],
        integers="H, N",
        where=bound,
        erratum="refuted",
        repair="eq-14-repaired",
        title="The same, for a large class",
        note="Taking the class large enough, as the proof does, cannot offset the term in `H*G`.",
    )
    paper.result(
        "eq-14-error",
        "error >= 1/2",
        given=[*RANGE, "n >= log(N)", "tilt == eps <= 1"],
        where=CHOICE,
        erratum="refuted",
        repair="eq-14-repaired",
        title="The conclusion of (14) fails too",
        note="The best selector can be right more often than not, within the proof's own range of tilts.",
    )
    short = [*RANGE, "N >= 7", "H*G <= 2", "n >= H^2*log(N)/4"]
    paper.claim(
        "eq-14-repaired",
        "error >= bound >= 1/2",
        given=short,
        where=CHOICE | bound,
        uses=["hadamard-ratio-bound-repaired", use("eq-13", eps="eps"), "eq-12"],
        title="The error is at least a half, if HG is at most 2",
    )
    paper.claim(
        "final-constant",
        f"1/4*eps^2/2 == {PRINTED_RATE}/64",
        given=RANGE,
        where=CHOICE,
        erratum="refuted",
        title="The final constant",
        note="The left side gives 1/128, because it has 1/4 where (14) gives 1/2.",
    )
    paper.claim(
        "final-constant-repaired",
        f"1/2*eps^2/2 == {PRINTED_RATE}/64",
        given=RANGE,
        where=CHOICE,
        title="The final constant, with the error probability of (14)",
    )
    paper.assumption(
        "packing-risk",
        "risk == error*pair",
        where=DERIVED,
        rests_on="hadamard-kl-pair",
        title="Every wrong choice costs the same",
    )
    paper.claim(
        "theorem-3.2-short-horizon",
        f"risk >= {PRINTED_RATE}/64",
        given=short,
        where=CHOICE | DERIVED,
        uses=[
            "hadamard-ratio-bound-repaired",
            "eq-14-repaired",
            use("eq-11#1", eps="eps"),
            use("packing-risk", eps="eps"),
            use("product-monotone", x="error", y="pair", u="1/2", v="eps^2/2"),
        ],
        title="What the printed argument does prove",
    )


def theorem(paper: Paper) -> None:
    paper.section("Theorem 3.2", "`risk` is the worst expected KL of a selector, over the truths in the class.")
    paper.claim(
        "kl-cap",
        "KL <= H*G",
        uses=use("sequence-log-ratio", mu="KL"),
        title="Assumption 1 caps the KL of every member of every class",
    )
    paper.claim(
        "quadratic-within-cap",
        f"{PRINTED_RATE} <~ H*G",
        given=ENOUGH_DATA,
        erratum="refuted",
        repair="theorem-3.2-repaired",
        title="The quadratic rate is below the cap",
        note="The quadratic rate outgrows the largest KL that Assumption 1 allows. Theorem 3.2 would imply this "
        "claim, whichever class it constructs.",
    )
    paper.result(
        "theorem-3.2",
        f"{PRINTED_RATE} <~ risk",
        given=ENOUGH_DATA,
        rests_on=["kl-cap", "hadamard-ratio-bound", "hadamard-average", "tilt-at-most-one", "eq-14", "final-constant"],
        erratum="refuted",
        title="The quadratic lower bound",
        note="Under Assumption 1 no selector's KL exceeds `H*G`, which the claimed bound does for long horizons. "
        "Without the assumption, nothing ties `G` to the class and the statement is empty.",
    )
    paper.claim(
        "quadratic-within-erm-bound",
        f"{PRINTED_RATE} <~ erm",
        given=[*RANGE, "n >= H^3*log(N)"],
        where={"erm": paper["realizable-erm-risk"].right},
        erratum="refuted",
        repair="theorem-3.2-repaired",
        title="The quadratic rate is below ERM's bound",
        note="More data do not help (4): the right side bounds ERM's risk on every class.",
    )
    paper.result(
        "eq-4",
        f"{PRINTED_RATE} <~ risk",
        given=ENOUGH_DATA,
        rests_on="kl-cap",
        erratum="refuted",
        repair="theorem-3.2-repaired",
        title="The quadratic rate is unimprovable",
        note="The display of Theorem 3.2 is false, and ERM's own bound is linear in `H`.",
    )


def rare_contexts(paper: Paper) -> None:
    paper.section(
        "The lower bound that holds",
        "The first token is one of `m` rare contexts, with probability `1/(n + 1)` each, or else 0. After a rare "
        "context the other tokens are bits with log odds `G` or `-G`, by one of the policy's `m` signs. So `N == 2^m`, "
        "and Assumption 1 holds between any two members.",
    )
    opposite = {"opposite": bernoulli_kl(logistic("G"), logistic("-G"))}
    paper.claim("opposite-coins", "opposite == G*tanh(G/2)", where=opposite, title="The KL between opposite coins")
    paper.claim("context-unseen", "(n/(n + 1))^n >= 1/e", given="n >= 1", title="A rare context is often unseen")
    paper.cited(
        "assouad",
        "risk >= m*cost*overlap/2",
        source="Assouad's lemma",
        title="Assouad's lemma",
        note="Each wrong sign adds `cost` to the KL, and the laws of the sample under two policies that differ in one "
        "sign share mass `overlap`.",
    )
    sizes = ["H >= 2", "G > 0", "1 <= m <= n + 1", "n >= 1"]
    paper.assumption(
        "rare-context-family",
        ["cost == (H - 1)*opposite/(n + 1)", "overlap >= (n/(n + 1))^n"],
        given=sizes,
        where=opposite,
        rests_on="chain-rule",
        title="What a sign costs, and how well it is hidden",
        note="A sign matters only after its context, and a sample that misses the context says nothing about it.",
    )
    paper.claim(
        "theorem-3.2-repaired",
        "risk >= (H - 1)*G*tanh(G/2)*m/(2*e*(n + 1))",
        given=sizes,
        uses=["opposite-coins", "context-unseen", "rare-context-family", "assouad"],
        title="Proper learners pay a factor that is linear in H",
    )
    paper.claim(
        "bounds-match",
        "upper <~ lower",
        given=["H >= 2", "G > 0", "H*G^2 >= 1", "m >= 1", "n >= 1"],
        where={
            "N": "2^m",
            "upper": paper["realizable-erm-two-sided"].right,
            "lower": paper["theorem-3.2-repaired"].right,
        },
        title="The lower bound matches ERM's upper bound up to a constant",
    )
