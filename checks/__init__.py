"""Runs a paper's statements and properties."""
