"""Workers, clusters and progress bars."""
