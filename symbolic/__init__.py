"""Mathematics that knows no paper and no learner."""
