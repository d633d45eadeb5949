"""Hypotheses and formulas that several sections share."""

SIZES = ["H >= 1", "n >= 1", "N >= 1", "G > 0"]
CONFIDENCE = [*SIZES, "0 < delta < 1"]
LOG_RATIO = ["B > 0", "Y <= B", "E[exp(-Y)] <= 1"]

# A bound with hidden logarithms is read in its weakest form: see the statement "hidden-logarithms".
HIDDEN = "logs >= (H*n)^(1/4)"


def logistic(x: str) -> str:
    return f"(1/(1 + exp(-({x}))))"


def bernoulli_kl(p: str, q: str) -> str:
    return f"(({p})*log(({p})/({q})) + (1 - ({p}))*log((1 - ({p}))/(1 - ({q}))))"
