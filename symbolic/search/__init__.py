"""Untrusted search: it proposes, and the kernel decides."""
