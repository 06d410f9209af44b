"""Moved to `workbench.methods.qpp.features`."""

from workbench.methods.qpp.features import most_promising

__all__ = ["most_promising"]
