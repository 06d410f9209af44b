"""Stored things: manifests, atomic builds, checksums and arrays on disk."""
