"""Which of a list of phrases hit a document's gold."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress

from workbench.evaluation.metrics import WHOLE_LIST, Matches
from workbench.goldset.model import GoldKeys
from workbench.text.characters import INVISIBLE_CHARACTERS, marks_for
from workbench.text.matching import DOT_NET, NAME_SIGN, Matcher
from workbench.text.words import Break, classify_gap

Span = tuple[int, int]


def match(
    gold: GoldKeys, phrases: Sequence[str], depth: int, shown: int = 0, judged: int = 0
) -> Matches:
    """The matches of the first `depth` distinct phrases.

    The share that the text lacks is of the first `shown`, and the unjudged share of the `judged`.
    """
    distinct = dict.fromkeys(gold.matcher.keys(phrases[:depth]))
    if len(distinct) < depth < len(phrases):
        distinct |= dict.fromkeys(gold.matcher.keys(phrases[depth:]))
    keys = list(distinct)[:depth]
    ranks, present = gold.hits(keys), gold.present
    hits = tuple(sorted(ranks.values()))
    in_text = tuple(sorted([rank for entry, rank in ranks.items() if present[entry]]))
    parts = _present_and_absent(gold, keys) if depth == WHOLE_LIST else None
    absent = unjudged = None
    if top := keys[:shown]:
        absent = (len(top) - sum(map(gold.is_in_text, top))) / len(top)
    if gold.rejected is not None and (top := keys[:judged]):
        unjudged = len(set(top) - gold.entries.keys() - gold.rejected - {""}) / len(top)
    return Matches(len(gold), sum(present), len(keys), hits, in_text, parts, absent, unjudged)


def _present_and_absent(gold: GoldKeys, keys: Sequence[str]) -> dict[str, Matches]:
    """The matches of both parts. A form of gold is present if any form of its entry is."""
    found = zip(keys, map(gold.is_in_text, keys), strict=True)
    flags = [gold.present[gold.entries[key][0]] if key in gold.entries else it for key, it in found]
    parts = {}
    for name, is_present in ("present", True), ("absent", False):
        kept = list(compress(keys, (flag == is_present for flag in flags)))
        ranks = gold.hits(kept).items()
        hits = tuple(sorted(rank for entry, rank in ranks if gold.present[entry] == is_present))
        parts[name] = Matches(gold.present.count(is_present), 0, len(kept), hits, ())
    return parts


def distinct_phrases(phrases: Iterable[str], matcher: Matcher, depth: int) -> dict[str, str]:
    """The first `depth` phrases that differ under the matching rule, by their keys."""
    seen: dict[str, str] = {}
    for phrase in phrases:
        seen.setdefault(matcher.key(phrase), phrase)
        if len(seen) == depth:
            break
    return seen


def locate(
    keys: Iterable[str], text: str, matcher: Matcher, phrases: Iterable[str] = ()
) -> dict[str, list[Span]]:
    """Where the matching rule finds each key in a text. Runs and gold come without spans.

    A place stays inside a sentence, unless one of the key's `phrases` has a stop, as E. coli does.
    """
    has_stop = {matcher.key(phrase) for phrase in phrases if classify_gap(phrase) >= Break.SENTENCE}
    found: dict[str, list[Span]] = {key: [] for key in keys}
    beginnings = {key[:end] for key in found for end in range(1, len(key) + 1)}
    marks = f"{marks_for(text)}{INVISIBLE_CHARACTERS}"
    unit = rf"\w[\w{marks}]*" if matcher.spaced else rf"\w[{marks}]*"
    unit = rf"{DOT_NET.pattern}|{unit}(?:{NAME_SIGN})?"
    units = [(key, m.span()) for m in re.finditer(unit, text) if (key := matcher.key(m[0]))]
    for first, (key, (start, end)) in enumerate(units):
        for following in range(first + 1, len(units) + 1):
            if key not in beginnings:
                break
            if key in found and (key in has_stop or classify_gap(text[start:end]) < Break.SENTENCE):
                found[key].append((start, end))
            if following < len(units):
                word, (_, end) = units[following]
                key += f" {word}" if matcher.spaced else word
    return found
