"""The search for counterexamples. It proposes witnesses, and the kernel confirms them.

refuter     the entry point: schedules the hunts and submits what they find
points      hunts for a point that breaks a scalar claim
laws        turns a moment claim into a scalar one, about a law on a few atoms
paths       hunts for a path on which a rate fails
definedness the claims that a goal's sides are defined
simplest    turns a numeric point into the simplest exact one, with candidates from `numerals`
landscape   scores the points of a `chart`, which covers the domain with bounds from `isolate`
optimise    local descent at any precision
balls, ranges, tidy    evaluate terms, bound them roughly, and shorten them
"""
