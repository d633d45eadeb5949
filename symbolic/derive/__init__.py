"""Derivations with sympy, sharp constants and the tuning of rates."""
