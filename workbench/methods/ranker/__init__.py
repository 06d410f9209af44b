"""A gradient-boosted ranker over language-neutral features."""
