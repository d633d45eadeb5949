"""The only trusted code."""
