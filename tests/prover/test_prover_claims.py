"""The labelled claim files, through `decide`: no verdict may contradict a label, and nearly all must be decided."""

import json
from decimal import Decimal
from pathlib import Path

import pytest

from lemmacheck.symbolic.decide import decide
from lemmacheck.symbolic.kernel.certificates import dumps, verify
from lemmacheck.symbolic.syntax.fields import read_row

DATA = Path(__file__).parent.parent / "data"
VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined"}
SECONDS = 10  # room for a slow machine; only the few undecided claims use it up


def rows(name, kind):
    found = [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]
    return [(row, claim) for row in found for claim in read_row(row) if claim.kind == kind]


@pytest.mark.parametrize(
    ("name", "share"),
    [
        ("claims/scalar.jsonl", 0.98),
        ("claims/reports.jsonl", 1),
        ("joint-kl/claims.jsonl", 0.95),
        ("e2d/claims.jsonl", 0.95),
    ],
)
def test_scalar_claims(name, share):
    claims, unknown = rows(name, "scalar"), []
    for row, claim in claims:
        result = decide(claim, SECONDS)
        if result.judgement:
            assert result.verdict == VERDICTS[row["truth"]], row["id"]
            (replayed,) = verify(dumps([result.judgement.certificate]))
            assert (replayed.verdict, replayed.certificate.claim) == (result.verdict, claim)
        else:
            unknown.append(row["id"])
    assert len(unknown) <= (1 - share) * len(claims), unknown


def test_best_constants():
    names = ("claims/constant.jsonl", "joint-kl/claims.jsonl", "e2d/claims.jsonl")
    claims, unknown = [pair for name in names for pair in rows(name, "constant")], []
    for row, claim in claims:
        result = decide(claim, SECONDS)
        if result.judgement:
            best, (low, high) = Decimal(row["value"]), map(Decimal, result.enclosure)
            assert low <= best <= high and high - low <= abs(best) * Decimal("1e-12"), row["id"]
            assert abs(Decimal(result.value) - best) <= abs(best) * Decimal("1e-35"), row["id"]
            assert verify(dumps([result.judgement.certificate]))[0].verdict == "proved"
        else:
            unknown.append(row["id"])
    assert len(unknown) <= 0.1 * len(claims), unknown
