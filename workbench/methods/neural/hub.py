"""Moved to `workbench.methods.neural.encoder`."""

from workbench.methods.neural.encoder import model_files, require

__all__ = ["model_files", "require"]
