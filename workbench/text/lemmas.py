"""Moved to `workbench.text.morphology`."""

from workbench.text.morphology import has_lemmas

__all__ = ["has_lemmas"]
