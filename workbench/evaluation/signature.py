"""One line that holds all that could change a figure."""

from collections.abc import Iterable, Mapping

from workbench.evaluation.settings import TEXT, Settings
from workbench.store.slots import hash_json

_DIGITS = 8


def hashed(name: object, digest: str) -> str:
    return f"{name}@{digest[:_DIGITS]}"


def signature(fields: Mapping[str, str], settings: Settings) -> str:
    """`fields` say what was scored, and the settings how."""
    scoring = {
        "field": settings.field if settings.field != TEXT else "",
        "link-texts": "yes" if settings.link_texts else "",
        "match": settings.match,
        "precision": settings.precision if settings.precision != "k" else "",
        "k": ",".join(map(str, settings.cutoffs)),
        "limit": str(settings.limit or "none"),
        "seed": str(settings.seed),
        "version": settings.version,
    }
    return "|".join(f"{name}:{value}" for name, value in {**fields, **scoring}.items() if value)


def table_signature(
    names: Mapping[str, Iterable[str]], signatures: Iterable[str], settings: Settings
) -> str:
    """`names` are for the reader; the hash of the results' own signatures covers the rest."""
    fields = {name: ",".join(dict.fromkeys(values)) for name, values in names.items()}
    return signature(fields | {"inputs": hash_json(sorted(signatures))}, settings)
