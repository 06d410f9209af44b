"""Metrics, folds and significance."""
