"""Moved to `workbench.wiki.live`."""

from workbench.wiki.live import find_topics

__all__ = ["find_topics"]
