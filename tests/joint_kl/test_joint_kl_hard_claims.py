"""The claims of tests/data/joint-kl/claims.jsonl that need help: each is proved from intermediate lemmas."""

import json
from pathlib import Path

from lemmacheck.checks.runner import run
from lemmacheck.spec import Paper, use
from lemmacheck.spec.joint_kl import statements
from lemmacheck.spec.joint_kl.statements.notation import bernoulli_kl

LINES = (Path(__file__).parents[1] / "data/joint-kl/claims.jsonl").read_text().splitlines()
ROWS = {row["id"]: row for row in map(json.loads, LINES)}
SHARP, KL = "B^2/(exp(-B) - 1 + B)", bernoulli_kl("p", "q")
USES = {
    "jkl-mgf-lower-sharp": [use("bernstein-pointwise", y="Y"), "bernstein-linear#1", use("mgf-lower", C=SHARP)],
    "jkl-mgf-upper": ["second-moment", use("mgf-upper", C=SHARP)],
    "jkl-eq6-instance-fixed": [
        "coin-kl",
        use("rare-token", mu=KL, a="log(p)", b="log(q)", c="log((1 - p)/(1 - q))"),
        use("geometric-mean", mu=KL, x=f"{KL} + log(q)"),
    ],
}


def test_the_hard_claims_follow_from_lemmas():
    paper = Paper("hard")
    for statement in statements.paper:
        paper.add(statement)
    paper.claim("coin-kl", [f"{KL} >= 0", "log(p) <= p - 1"], given=["0 < p < 1", "0 < q < 1"])
    paper.claim(
        "rare-token",
        "mu + b <= G*L",
        given=["0 < p < 1", "G > 0", "a <= p - 1", "b <= 0", "c <= G", "L > -a", "mu == p*(a - b) + (1 - p)*c"],
    )
    paper.claim(
        "geometric-mean", "x <= sqrt(2*(2 + G)*mu*L)", given=["G > 0", "L > 0", "mu >= 0", "x <= mu", "x <= G*L"]
    )
    for id, uses in USES.items():
        paper.claim(id, ROWS[id]["claim"], given=ROWS[id]["given"], random=ROWS[id].get("random"), uses=uses)
    assert [(each.verdict, each.cause) for each in run(paper, only=USES, timeout=60)] == [("proved", "")] * len(USES)
