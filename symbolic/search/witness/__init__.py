"""The search for counterexamples. It proposes witnesses, and the kernel confirms them.

- `refuter` is the entry point. It takes turns among the hunts and submits what they find.
- `points` hunts for a point, `paths` for a path, and `laws` makes a moment claim scalar so that they apply to it.
- `linear` solves for the variables that a claim is linear in, when they are many.
- `definedness` and `faces` give the conditions and the thin sets that get hunts of their own.
- `chart` covers the domain, with bounds from `isolate`. `landscape` scores its points, and `optimise` descends.
- `simplest` turns a numeric point into an exact one, with candidates from `numerals`.
- `balls` evaluates terms, `ranges` bounds them roughly, and `tidy` shortens them.
"""
