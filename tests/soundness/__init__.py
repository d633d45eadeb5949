"""The soundness campaign: generated claims, certificates proposed for them, and an oracle that judges the verdicts."""
