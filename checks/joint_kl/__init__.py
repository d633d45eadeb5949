"""The joint-KL paper with its evidence attached."""
