"""The paper's statements, in the order of the report. `lemmacheck.checks.joint_kl` attaches the evidence."""

from lemmacheck.spec import Paper

from . import erm, lower_bound, posterior, setting, sharpness, switching, tails, variance

paper = Paper(
    "joint-kl",
    title="Autoregressive Learning under Joint KL Analysis",
    note="The paper is by Xu, Yuan and Zhan (NeurIPS 2025 workshop MLxOR). This spec follows an OCR transcription, so "
    "a slip of one symbol may not be in the original. Throughout, `H` is the horizon, `n` the sample size, `N` the "
    "size of the class and `G` the bound of Assumption 1. `KL` is the joint KL of the learner's output, `risk` is its "
    "expectation over data sets, and `mu_star` is the least joint KL in the class.",
)
for part in (setting, variance, tails, erm, lower_bound, posterior, switching, sharpness):
    part.state(paper)
paper.validate()
