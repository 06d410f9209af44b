"""Moved to `workbench.wiki.markup`."""

from workbench.wiki.markup import import_template_parser

__all__ = ["import_template_parser"]
