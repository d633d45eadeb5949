"""Lemmas C.6 to C.10 and C.12 to C.17: one round of Algorithm 5."""

from lemmacheck.spec import Paper, use

from .shared import at, conclusion

ONE_LAYER = ["0 <= Y <= 1", "0 <= g <= 1", "E[Y] == m"]
OFFSET = {"offset": "(g - Y)^2 - (m - Y)^2"}
INNER = ["0 < lam <= 1/8"]
OUTER = [*INNER, "H >= 1", "0 < eta <= 1/240", "0 < beta < 1"]


def state(paper: Paper) -> None:
    paper.section(
        "The offset loss",
        "For hypotheses g and f, `u` is the squared error, and `M` and `D2` are the conditional means of "
        "`exp(-c*offset)` and `offset^2`. With one layer, `Y` is the target and `g` the prediction.",
    )
    _offset_loss(paper)
    paper.section(
        "One round",
        "Quantities are conditional means, with f drawn from the outer weights and g from the inner ones. `A` and `Eg` "
        "are the squared errors of f and of g. `Z` and `Z2` are the inner mix loss and its square, and `W2` is the "
        "square of the outer one. Every bound is linear, so it holds for any other law of f too.",
    )
    _inner_mix_loss(paper)
    _term_two(paper)
    _term_one(paper)


def _offset_loss(paper: Paper) -> None:
    paper.claim(
        "eq-24", "E[offset] == (g - m)^2", given=ONE_LAYER, random="Y", where=OFFSET, title="The mean offset loss"
    )
    paper.assumption(
        "hoeffding-lemma",
        "M <= exp(-c*u + c^2*r^2*u/(2*H))",
        given=["H >= 1", "r > 0"],
        rests_on="eq-24",
        title="Hoeffding's lemma for independent layers",
        note="The targets lie between 0 and `r`.",
    )
    paper.claim(
        "lemma-C.6",
        "M <= exp(-c*(1 - 2*c)*u)",
        given=["H >= 1", "0 < r <= 2", "u >= 0"],
        uses="hoeffding-lemma",
        lemmas="c^2*r^2*u/(2*H) <= 2*c^2*u",
        title="The exponential moments of the offset loss",
        note="The paper has `r = 1`, but there is room for `r = 2`. For `0 < c < 1/2` the bound is at most 1.",
    )
    chord = paper.claim(
        "lemma-C.6-chord",
        "exp(k*u) <= 1 + (exp(k) - 1)*u",
        given="0 <= u <= 1",
        title="The exponential lies below its chord",
    )
    paper.assumption(
        "lemma-C.6-averaged",
        ["M <= chord", "0 <= u <= 1"],
        where={"chord": at(chord.right, k="-c*(1 - 2*c)")},
        rests_on=["lemma-C.6", "lemma-C.6-chord"],
        title="Lemma C.6, averaged over hypotheses",
    )
    paper.assumption(
        "noise-variance",
        ["D2 - U2 <= u/H", "0 <= U2 <= u"],
        given="H >= 1",
        rests_on="eq-24",
        title="The variance of a mean of independent layers",
        note="`U2` is `u^2`, or its average over hypotheses. A target has variance at most 1/4.",
    )
    paper.claim("lemma-C.7-sharper", "D2 <= 2*u", given="H >= 1", uses="noise-variance", title="Lemma C.7 with 2 for 5")
    paper.claim(
        "lemma-C.7", "D2 <= 5*u", given="H >= 1", uses="lemma-C.7-sharper", title="The square of the offset loss"
    )
    paper.claim(
        "lemma-C.7-sharp",
        "(g - m)^2 + 4*m*(1 - m) <= C",
        given=["0 <= g <= 1", "0 <= m <= 1"],
        minimize="C",
        title="The best constant in Lemma C.7, for one layer",
        note="The left side is `D2/u` for a Bernoulli target, which has the largest variance.",
    )
    paper.claim("lemma-C.10", "offset == 0", given="g == m", where=OFFSET, title="A backup has no offset loss")


def _inner_mix_loss(paper: Paper) -> None:
    paper.assumption(
        "inner-jensen",
        "exp(-lam*Z) <= Mq",
        given="lam > 0",
        title="Jensen's inequality over the outcomes",
        note="`Mq` is `M` at `c = lam`, which is the mean of the exponential of `-lam` times the inner mix loss.",
    )
    paper.claim(
        "lemma-C.8-exponentials",
        ["1 - lam*Z <= exp(-lam*Z)", "(exp(-lam*(1 - 2*lam)) - 1)*Eg <= -lam*Eg/4"],
        given=[*INNER, "Eg >= 0"],
        title="Both exponentials, made linear",
    )
    paper.claim(
        "lemma-C.8",
        ["Eg <= 4*Z", "0 <= Z"],
        given=INNER,
        uses=["inner-jensen", use("lemma-C.6-averaged", M="Mq", u="Eg", c="lam"), "lemma-C.8-exponentials"],
        title="The inner mix loss bounds the inner error",
        note="The text has no proof, and allows `lam = 0`, where the mix loss is undefined.",
    )
    mix_loss = {"mix": "-log(E[exp(-lam*X)])/lam"}
    paper.claim(
        "lemma-C.9",
        ["mix <= E[X]", "abs(mix) <= 9*E[abs(X)]/8"],
        given=[*INNER, "-1 <= X <= 1"],
        random="X",
        where=mix_loss,
        title="The size of a mix loss",
        note="`X` is the offset loss of g. The lemma is stated below 1/8 and used at 1/8, where it also holds.",
    )
    paper.assumption(
        "lemma-C.9-averaged",
        "0 <= Z2 <= (9/8)^2*Dg2",
        given=INNER,
        rests_on="lemma-C.9",
        title="Lemma C.9, squared and averaged",
        note="`Dg2` is `D2` for g against f.",
    )
    inner = {"D2": "Dg2", "U2": "Ug2", "u": "Eg"}
    for id, lemma, constant, title in (
        ("lemma-C.15", "lemma-C.7", "40", "The square of the inner mix loss"),
        ("lemma-C.15-sharper", "lemma-C.7-sharper", "81/8", "Lemma C.15 from the sharper Lemma C.7"),
    ):
        uses = [use("lemma-C.9-averaged"), use(lemma, **inner), use("lemma-C.8")]
        paper.claim(id, f"Z2 <= {constant}*Z", given=[*INNER, "H >= 1"], uses=uses, title=title)


def _term_two(paper: Paper) -> None:
    outer_mix = "abs(log(E[exp(-eta*X)])/eta)"
    paper.claim(
        "lemma-C.16-jensen",
        f"{outer_mix} <= E[abs(X)]",
        given=["-3 <= X <= 3", "0 < eta <= 1/240"],
        random="X",
        erratum="refuted",
        title="Jensen's inequality bounds the size of a mix loss",
        note="For negative losses Jensen's inequality points the other way.",
    )
    paper.claim(
        "lemma-C.16-jensen-repaired",
        f"{outer_mix} <= (1 + 3*eta)*E[abs(X)]",
        given=["-3 <= X <= 3", "0 < eta <= 1/24"],
        random="X",
        title="The size of the outer mix loss",
    )
    printed = "10*A + 80*Z + 3*beta^2"
    paper.claim(
        "lemma-C.16-constants",
        f"3*(beta^2 + Df2 + Z2) <= {printed}",
        given=[conclusion(paper["lemma-C.7"], D2="Df2", u="A"), conclusion(paper["lemma-C.15"]), "A >= 0", "Z >= 0"],
        erratum="refuted",
        repair="lemma-C.16",
        title="The constants of Lemma C.16 follow from Lemmas C.7 and C.15",
        note="Three times 5 and 40 are 15 and 120, not 10 and 80. The sharper forms of those lemmas restore the "
        "printed constants.",
    )
    paper.claim(
        "lemma-C.16-squares",
        "(a + b + c)^2 <= 7*a^2/3 + 7*b^2/2 + 7*c^2/2",
        title="The square of a sum of three",
    )
    paper.assumption(
        "lemma-C.16-averaged",
        "W2 <= (9/8)^2*squares",
        given=[*INNER, "0 < eta <= 1/24", "0 < beta < 1"],
        where={"squares": "7*beta^2/3 + 7*Df2/2 + 7*Z2/2"},
        rests_on=["lemma-C.16-jensen-repaired", "lemma-C.16-squares"],
        title="Those two steps, averaged",
        note="`Df2` is `D2` for f against itself.",
    )
    diagonal = {"D2": "Df2", "U2": "Uf2", "u": "A"}
    paper.claim(
        "lemma-C.16",
        f"W2 <= {printed}",
        given=[*INNER, "H >= 1", "0 < eta <= 1/24", "0 < beta < 1"],
        uses=["lemma-C.16-averaged", use("lemma-C.7-sharper", **diagonal), "lemma-C.15-sharper"],
        title="The square of the outer mix loss",
        note="It needs a bound on `eta`, which the statement omits.",
    )
    paper.claim(
        "lemma-C.13-growth", "abs(exp(x) - 1) <= 2*abs(x)", given="-1 <= x <= 1", title="The growth of one weight"
    )
    paper.claim("lemma-C.13-young", "2*(a + b + c + d)*c <= a^2 + b^2 + 5*c^2 + d^2", title="Young's inequality")
    paper.assumption(
        "lemma-C.13-averaged",
        "abs(T2) <= eta*(beta^2 + Df2 + 5*Z2 + W2)",
        given=OUTER,
        rests_on=["lemma-C.13-growth", "lemma-C.13-young"],
        title="Those two steps, averaged",
    )
    paper.claim(
        "lemma-C.13",
        "abs(T2) <= eta*(15*A + 280*Z) + 4*eta*beta^2",
        given=OUTER,
        uses=["lemma-C.13-averaged", use("lemma-C.7", **diagonal), "lemma-C.15", "lemma-C.16"],
        lemmas="beta^2 + Df2 + 5*Z2 + W2 <= 15*A + 280*Z + 4*beta^2",
        title="Term II",
        note="The statement bounds the term. Lemma C.5 needs its negative, and the proof bounds its size.",
    )


def _term_one(paper: Paper) -> None:
    paper.assumption(
        "ville",
        "exp(b) <= Peak <= G^2/delta",
        given=["G >= 1", "0 < delta < 1", "0 < lam < 1/2"],
        probability="1 - delta",
        rests_on=["lemma-C.6", "lemma-C.10"],
        title="Ville's inequality",
        note="`Peak` is the largest value over time of a supermartingale: the sum over f and g of the unnormalised "
        "inner weights. The paper calls its factors independent, which adaptive inputs need not be.",
    )
    paper.claim(
        "inner-surprise",
        "b <= log(G^2/delta)",
        given=["G >= 1", "0 < delta < 1", "0 < lam < 1/2"],
        probability="1 - delta",
        uses="ville",
        title="The inner weight of a backup stays large",
        note="`b` is the largest value of -log q(Tf | f), over hypotheses and rounds.",
    )
    confidence = ["G >= 1", "T >= 1", "0 < delta < 1", "Lam >= log(G*T/delta)"]
    paper.claim(
        "lemma-C.14",
        "b <= 2*Lam",
        given=[*confidence, *INNER],
        probability="1 - delta",
        uses="inner-surprise",
        title="The inner weight of a backup",
    )
    paper.assumption(
        "lemma-C.17-averaged",
        "6*Growth <= 2*(exp(6*eta*beta) - 1) + (Mb - 1) + (Mc - 1) + (Me - 1) + (-6*eta*Z + 36*eta^2*Z2)",
        given=OUTER,
        rests_on=["lemma-C.2", "lemma-C.9"],
        title="Jensen's and the AM-GM inequality split the growth into six terms",
        note="`Growth` is the mean relative change in the weight of a given hypothesis, whose own quantities end in r. "
        "`Mb`, `Mc` and `Me` are the `M` of terms (b), (c) and (e).",
    )
    step = "0 < eta <= 1/240"
    paper.claim(
        "lemma-C.17-a",
        "exp(6*eta*beta) - 1 <= 6*eta*beta + 36*eta^2*beta^2",
        given=[step, "0 < beta < 1"],
        title="Terms (a) and (d)",
    )
    paper.claim(
        "lemma-C.17-b",
        "Mb <= 1",
        given=step,
        uses=[use("lemma-C.6-averaged", M="Mb", u="Ar", c="6*eta")],
        title="Term (b)",
    )
    paper.claim(
        "lemma-C.17-e",
        ["Me <= 1 + 16*eta*A", "0 <= eta*A"],
        given=step,
        uses=[use("lemma-C.6-averaged", M="Me", u="A", c="-6*eta")],
        lemmas="exp(6*eta*(1 + 12*eta)) - 1 <= 16*eta",
        title="Term (e)",
    )
    paper.claim(
        "lemma-C.17-c",
        ["Mc <= 1 + 64*eta*Zr", "0 <= Zr"],
        given=[step, *INNER],
        uses=[use("lemma-C.17-e", Me="Mc", A="Er"), use("lemma-C.8", Z="Zr", Eg="Er", Mq="Mr")],
        title="Term (c)",
        note="The scan lost this display.",
    )
    paper.claim(
        "lemma-C.17-f",
        "36*eta^2*Z2 <= 6*eta*Z",
        given=[step, *INNER, "H >= 1"],
        uses=["lemma-C.15", "lemma-C.8"],
        title="Term (f)",
        note="This needs exactly the stated bound on `eta`.",
    )
    paper.claim(
        "lemma-C.17",
        "Growth <= 16*eta*Zr + 4*eta*A + 12*eta^2*beta^2 + 2*eta*beta",
        given=OUTER,
        uses=["lemma-C.17-averaged", *(f"lemma-C.17-{term}" for term in "abcef")],
        title="The growth of an outer weight",
    )
    paper.assumption(
        "lemma-C.12-weighted",
        ["T1 == bmean*Growth", "bmean*Zr <= b*Z", "0 <= bmean <= b"],
        given=INNER,
        rests_on="lemma-C.8",
        title="Term I as a mean growth",
        note="Draw the hypothesis in proportion to its weight times -log q(Tf | f), whose mean is `bmean`.",
    )
    paper.claim(
        "lemma-C.12",
        "T1 <= 32*eta*(Z + A)*Lam + (24*eta^2*beta^2 + 4*eta*beta)*Lam",
        given=[*OUTER, *confidence],
        probability="1 - delta",
        uses=["lemma-C.12-weighted", "lemma-C.17", "lemma-C.17-e#2", "lemma-C.14", "lemma-C.8"],
        where={"rest": "4*eta*A + 12*eta^2*beta^2 + 2*eta*beta"},
        lemmas=[
            "T1 <= 16*eta*bmean*Zr + bmean*rest",
            "b*Z <= 2*Lam*Z",
            "eta*bmean*Zr <= 2*eta*Lam*Z",
            "bmean*rest <= 2*Lam*rest",
            "0 <= eta*A*Lam",
        ],
        title="Term I",
    )
