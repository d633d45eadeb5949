"""Autoregressive learning under joint KL."""
