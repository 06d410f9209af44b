"""Moved to `workbench.extraction.detection`."""

from workbench.extraction.detection import LanguageCheck

__all__ = ["LanguageCheck"]
