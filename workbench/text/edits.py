"""Moved to `workbench.text.cleaning`."""

from workbench.text.cleaning import Edited

__all__ = ["Edited"]
