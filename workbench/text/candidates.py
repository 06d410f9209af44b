"""Moved to `workbench.text.phrases`."""

from workbench.text.phrases import MAX_WORDS, all_ngrams, content_ngrams, tagged_runs

__all__ = ["MAX_WORDS", "all_ngrams", "content_ngrams", "tagged_runs"]
