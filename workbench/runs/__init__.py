"""Open, train and call methods, for every command, and keep what they answer."""
