"""The candidates of the supervised methods. Phrases with the same stems are one candidate."""

from workbench.text.phrases import Phrases, ngrams
from workbench.text.tokens import Tokens

MAX_WORDS = 4
MAX_WORDS_EXHAUSTIVE = 6


def content_ngrams(tokens: Tokens, max_words: int = MAX_WORDS, min_count: int = 1) -> Phrases:
    """N-grams that neither begin nor end with a stop word or a number."""
    edges = tokens.is_stop | tokens.is_number
    return ngrams(tokens, tokens.stem_hashes, max_words, edges, min_count)


def all_ngrams(tokens: Tokens) -> Phrases:
    """The QPP paper's exhaustive baseline."""
    return ngrams(tokens, tokens.stem_hashes, MAX_WORDS_EXHAUSTIVE, tokens.is_elided)
