"""The evidence for the Estimation-to-Decisions paper."""
