"""The release, as signatures and manifests record it."""

VERSION = "0.2.0"
