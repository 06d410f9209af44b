"""Moved to `workbench.text.morphology`."""

from workbench.text.morphology import SNOWBALL_NAMES, STEMMER_VERSION

__all__ = ["SNOWBALL_NAMES", "STEMMER_VERSION"]
