"""Polite requests, and downloads that resume."""
