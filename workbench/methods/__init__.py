"""Extraction methods, one a file."""
