"""Moved to `workbench.wiki.article`."""

from workbench.wiki.article import Record

__all__ = ["Record"]
