"""Moved to `workbench.wiki.live`."""

from workbench.wiki.live import PastWiki

__all__ = ["PastWiki"]
