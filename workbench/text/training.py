"""Moved to `workbench.text.survey`."""

from workbench.text.survey import sample_text, train_pieces

__all__ = ["sample_text", "train_pieces"]
