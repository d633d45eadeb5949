"""The paper's statements. `lemmacheck.checks.e2d` attaches the evidence."""

from lemmacheck.spec import Paper

from . import bilinear, completeness, one_round, optimism, regret, separations, tools, two_timescale

paper = Paper(
    "e2d",
    title="Model-Free Reinforcement Learning with the Decision-Estimation Coefficient",
    note="Foster, Golowich, Qian, Rakhlin and Sekhari, NeurIPS 2023. The text that was read came through OCR, "
    "and the typeset paper may differ. Classes and decision spaces are finite here. "
    "Where a step of a proof fails but a local repair leaves the statement as it is, the step is listed as an erratum "
    "and the statement is deduced from the repair.",
)
for part in regret, bilinear, optimism, separations, completeness, tools, one_round, two_timescale:
    part.state(paper)
