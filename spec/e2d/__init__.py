"""Estimation-to-Decisions."""
