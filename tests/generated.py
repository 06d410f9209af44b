"""Seeded text in an invented vocabulary, with topics, stop words and punctuation."""

import random
from itertools import product

WORDS = ["".join(letters) for letters in product("bdgkmn", "ao", "lrt", "aiu", "xz")]


def text(seed, words=120):
    chance = random.Random(seed)
    topic = random.Random(seed % 5).sample(WORDS, 12)
    pools = [["the", "of", "and"], topic, WORDS[:8], WORDS]
    return " ".join(
        chance.choice(chance.choice(pools)) + chance.choice([""] * 10 + [".", ","])
        for _ in range(words)
    )


def texts(count):
    return [text(seed, 60 + seed * 37 % 140) for seed in range(count)]


HAN_WORDS = [chr(0x5000 + 2 * n) + chr(0x5001 + 2 * n) for n in range(40)]


def unspaced(seed, words=120):
    """Words of two characters, and now and then a particle or a full stop."""
    chance = random.Random(seed)
    pools = [["的"], HAN_WORDS, HAN_WORDS, HAN_WORDS]
    return "".join(
        chance.choice(chance.choice(pools)) + chance.choice([""] * 10 + ["。"])
        for _ in range(words)
    )
