"""Moved to `workbench.arrays`."""

from workbench.arrays import extend_hashes, hash_strings

__all__ = ["extend_hashes", "hash_strings"]
