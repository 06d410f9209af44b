"""The two papers' experiments, as files for `evaluate --experiment`."""
