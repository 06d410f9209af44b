"""Open a method with its stored model, and run it on users' texts."""
