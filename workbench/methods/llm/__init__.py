"""Keyphrases from a language model, through any server of OpenAI's chat API."""
