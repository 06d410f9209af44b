"""Users' files, from bytes to records."""
