"""Articles, and their sources: wikitext, dumps, the live API and JSON Lines."""
