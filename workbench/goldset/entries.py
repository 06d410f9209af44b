"""A record's keyphrases, however they are written, each with its forms."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from workbench.errors import WorkbenchError
from workbench.io.cells import split_cell
from workbench.io.markers import split_at_markers
from workbench.text.matching import Matcher

# What a keyphrase that is itself a list holds: its words in OpenKP, its variants in KPTimes.
NESTED = WORDS, VARIANTS = "words", "variants"
Entry: TypeAlias = str | tuple[str, ...]

_STRAY_SHARE = 0.02  # of word lists that may hold a space all the same
_CHANCE_SHARE = 0.1  # of lists of variants that may stand in the text in a row


def read_entries(value: object, separator: str, place: str, lang: str = "") -> list[Entry]:
    """A string for each keyphrase, or a tuple if it is a list itself. A blank one stays."""
    if isinstance(value, str):
        value = split_cell(value, separator, place) if value.strip() else []
    if value is None:
        return []
    entries: list[Entry] = []
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, list):
            entries.append(tuple(filter(None, (_phrase(form, place) for form in each))))
        elif isinstance(each, dict) and not each.keys().isdisjoint(("uri", "label", "labels")):
            entries.append(_label(each, lang, place))
        else:
            entries.append(_phrase(each, place))
    return entries


def forms_of(entries: Iterable[Entry], nested: str, spaced: bool = True) -> list[tuple[str, ...]]:
    """The forms of each keyphrase: one, several, or none if it is blank."""
    space = " " if spaced else ""
    joined = (
        space.join(each) if isinstance(each, tuple) and nested == WORDS else each
        for each in entries
    )
    return [each if isinstance(each, tuple) else tuple(filter(None, [each])) for each in joined]


def cut_at_markers(entries: Iterable[Entry]) -> list[Entry]:
    cut: list[Entry] = []
    for each in entries:
        if isinstance(each, str):
            cut += split_at_markers(each)
        else:
            cut.append(tuple(filter(None, (" ".join(split_at_markers(f)).strip() for f in each))))
    return cut


def tell_nested(documents: Sequence[tuple[str, list[Entry]]], matcher: Matcher, name: str) -> str:
    """Whether inner lists hold words or variants, by a file's first texts and their entries."""
    entries = [entry for _, each in documents for entry in each if entry]
    several = [each for each in entries if isinstance(each, tuple) and len(each) > 1]
    not_words = sum(isinstance(each, str) or " " in "".join(each) for each in entries)
    if not several or not_words > _STRAY_SHARE * len(entries):
        return VARIANTS
    votes: Counter[str] = Counter()
    for text, own in documents:
        lists = [each for each in own if isinstance(each, tuple) and len(each) > 1]
        keys = {each: list(map(matcher.key, (" ".join(each), *each))) for each in lists}
        wanted = list({key for each in keys.values() for key in each})
        found = dict(zip(wanted, matcher.present(wanted, text), strict=True))
        for whole, *parts in keys.values():
            if found[whole]:
                votes[WORDS] += 1
            elif len(set(parts)) == 1 or 0 < sum(map(found.__getitem__, parts)) < len(parts):
                votes[VARIANTS] += 1
    if votes[WORDS] > votes[VARIANTS]:
        return WORDS
    if votes[WORDS] < _CHANCE_SHARE * votes[VARIANTS]:
        return VARIANTS
    raise WorkbenchError(
        f"{name} has keyphrases that are lists, such as {str(list(several[0]))[:80]}, and the "
        "texts don't show whether such a list holds the words of one phrase or its variants. "
        f"Say which: --nested {WORDS} or --nested {VARIANTS}."
    )


def _phrase(value: object, place: str) -> str:
    if type(value) not in (str, int, type(None)):
        raise WorkbenchError(f'{place}: keyphrases must be strings, as in ["sea ice", "fjord"].')
    return "" if value is None else str(value).strip()


def _label(subject: dict[str, object], lang: str, place: str) -> str:
    """Of a subject as Annif writes it."""
    labels = subject.get("labels")
    label = labels.get(lang) if isinstance(labels, dict) else None
    if not (label := _phrase(label or subject.get("label"), place)):
        raise WorkbenchError(f'{place} has a subject with no label in {lang}. Add its "label".')
    return label
