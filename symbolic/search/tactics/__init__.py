"""Tactics. Each takes a `View` of a sequent and yields plans for it, the most promising first."""
