"""The method `ranker+tags`: the ranker, with the tags of its training and a vocabulary."""
