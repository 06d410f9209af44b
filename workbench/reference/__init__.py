"""N-gram counts of a reference corpus."""
