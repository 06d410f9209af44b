"""The nine QPP features, slowly and literally: the yardstick for the fast code."""

from collections import Counter
from functools import cached_property
from itertools import combinations
from math import ceil, log, log2, sqrt
from statistics import fmean

import numpy as np


def cosine(a, b):
    norms = sqrt(sum(x * x for x in a.values()) * sum(x * x for x in b.values()))
    return sum(x * b.get(term, 0) for term, x in a.items()) / norms if norms else 0.0


def runs(tokenizer, text):
    """The stretches between boundaries, as stems. A stop word's ends in an underscore."""
    tokens = tokenizer.tokenize(text)
    stretches = []
    for kind, boundary in zip(tokens.types, tokens.breaks, strict=True):
        if boundary:
            stretches.append([])
        stretches[-1].append(tokens.stems[kind])
    return stretches


def bag(stretches):
    return Counter(stem for run in stretches for stem in run if not stem.endswith("_"))


def occurrences(phrase, stretches):
    size = len(phrase)
    return sum(run[i : i + size] == phrase for run in stretches for i in range(len(run)))


class PlainCollection:
    def __init__(self, tokenizer, texts):
        self.articles = [runs(tokenizer, text) for text in texts]
        self.bags = list(map(bag, self.articles))
        self.size = len(texts)
        self.holders = Counter(term for bag in self.bags for term in bag)
        self.background = sum(self.bags, Counter())

    @cached_property
    def total(self):
        return self.background.total()

    def retrieve(self, phrase, excluded=()):
        """df and D."""
        scored = []
        for number, article in enumerate(self.articles):
            if number not in excluded and (count := occurrences(phrase, article)):
                relative = self.bags[number].total() / (self.total / self.size)
                scored.append((-count * 3 / (count + 2 * (0.25 + 0.75 * relative)), number))
        return len(scored), sorted(number for _, number in sorted(scored)[:20])

    def vector(self, counts):
        return {t: n * log(self.size / self.holders.get(t, 1)) for t, n in counts.items()}

    def smoothed(self, term, counts, length):
        return 0.6 * counts[term] / length + 0.4 * self.background[term] / self.total

    def features(self, phrase, document, excluded=()):
        """The seven that need no chance. `document` is in the form that `runs` gives."""
        frequency, found = self.retrieve(phrase, excluded)
        words, first = 0, None
        for run in document:
            for i in range(len(run)):
                if first is None and run[i : i + len(phrase)] == phrase:
                    first = words + i
            words += len(run)
        idf = log((self.size + 1) / (frequency + 1))
        in_document = {
            "first_position": None if first is None else first / words,
            "tfidf": occurrences(phrase, document) / words * idf,
        }
        return in_document | self.set_features([self.bags[n] for n in found], bag(document))

    def set_features(self, bags, own):
        names = ("cos_centroid", "avg_cos", "inter_sim", "clarity", "kl_from_document")
        if not bags:
            return dict.fromkeys(names)
        vectors, own_vector = list(map(self.vector, bags)), self.vector(own)
        centroid = Counter()
        for vector in vectors:
            centroid.update({term: weight / len(bags) for term, weight in vector.items()})
        lengths, own_length = [bag.total() for bag in bags], own.total()
        model = {
            term: fmean(self.smoothed(term, b, n) for b, n in zip(bags, lengths, strict=True))
            for term in set().union(*bags)
        }
        values = (
            cosine(own_vector, centroid),
            fmean(cosine(own_vector, vector) for vector in vectors),
            fmean(cosine(a, b) for a, b in combinations(vectors, 2)) if len(bags) > 1 else None,
            sum(p * log2(p / (self.background[t] / self.total)) for t, p in model.items()),
            sum(p * log2(p / self.smoothed(t, own, own_length)) for t, p in model.items()),
        )
        return dict(zip(names, values, strict=True))

    def random_features(self, bags, random):
        """cox_lewis and doc_perturb, with noise on every word of D."""
        vectors = list(map(self.vector, bags))
        terms = sorted(set().union(*bags))
        matrix = np.array([[vector.get(term, 0) for term in terms] for vector in vectors])
        units = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
        ratios = []
        for _ in range(ceil(len(bags) / 2)):
            skeleton = matrix[random.integers(len(bags))] > 0
            point = skeleton * random.uniform(0, matrix.max(), len(terms))
            cosines = units @ point / np.linalg.norm(point)
            nearest = cosines.argmax()
            ratios.append(np.delete(units @ units[nearest], nearest).max() / cosines[nearest])
        levels, changes = [0.1, 1, 10, 100], []
        for level in levels:
            ranks = []
            for number, vector in enumerate(matrix):
                dots = (vector + random.normal(0, level, (10, len(terms)))) @ units.T
                ranks += (dots > dots[:, [number]]).sum(axis=1).tolist()
            changes.append(fmean(ranks))
        slope = np.polyfit(np.log10(levels), changes, 1)[0]
        return {"cox_lewis": fmean(ratios), "doc_perturb": slope}
