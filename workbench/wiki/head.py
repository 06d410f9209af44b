"""Moved to `workbench.wiki.dump`."""

from workbench.wiki.dump import copy_head

__all__ = ["copy_head"]
