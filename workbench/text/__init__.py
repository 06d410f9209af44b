"""Tokenizers, candidates and the matching rule."""
